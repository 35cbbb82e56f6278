//! A JavaScript engine with a speculative optimizing JIT.
//!
//! ```
//! let mut rt = kickdown::Runtime::new();
//! assert_eq!(rt.evaluate_to_text("sum.js", "[1, 2, 3].reduce((a, b) => a + b)")?, "6");
//! # Ok::<(), kickdown::Error>(())
//! ```
#![forbid(unsafe_code)]

mod builder;
mod console;
mod error;
mod inspect;

pub use builder::{Builder, Dump, Stress, Tier};
pub use console::Stream;
pub use error::{Error, Position};

use kickdown_bytecode::Source;
use kickdown_runtime::{JsResult, Value};

/// An engine with one global scope.
pub struct Runtime {
    engine: Box<kickdown_runtime::Runtime>,
}

impl Runtime {
    pub fn new() -> Runtime {
        Runtime::builder().build()
    }

    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs a classic script, and then the promise jobs that it queued. `name` appears in stack traces.
    pub fn run_script(&mut self, name: &str, source: impl Into<String>) -> Result<(), Error> {
        self.run(name, source.into(), |_, _| Ok(()))
    }

    /// Like [`Runtime::run_script`], and gives the script's last value as `console.log` would show it.
    pub fn evaluate_to_text(&mut self, name: &str, source: impl Into<String>) -> Result<String, Error> {
        self.run(name, source.into(), |rt, value| inspect::format_arguments(rt, &[value]))
    }

    /// What the compiler and the collector have done so far, as a table to read.
    pub fn statistics(&self) -> String {
        let stats = self.engine.collector_stats;
        let collections = [("young", stats.young_count, stats.young_time), ("full", stats.full_count, stats.full_time)];
        let lines = collections
            .map(|(kind, count, time)| format!("{kind} collections: {count}, in {:.1} ms", time.as_secs_f64() * 1e3));
        kickdown_jit::stats(&self.engine).cloned().unwrap_or_default().to_string() + &lines.join("\n")
    }

    fn run<T>(
        &mut self,
        name: &str,
        text: String,
        convert: fn(&mut kickdown_runtime::Runtime, Value) -> JsResult<T>,
    ) -> Result<T, Error> {
        let source = Source::new(name.into(), text.into_bytes().into());
        self.engine.enter(|rt| {
            let result = rt.run_script(&source).and_then(|value| convert(rt, value));
            result
                .and_then(|result| kickdown_builtins::run_jobs(rt).map(|()| result))
                .map_err(|throw| Error::from_throw(rt, throw))
        })
    }
}

impl Default for Runtime {
    fn default() -> Runtime {
        Runtime::new()
    }
}
