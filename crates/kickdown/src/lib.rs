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
mod files;
mod inspect;

pub use builder::{Builder, Dump, Stress, Tier};
pub use console::Stream;
pub use error::{Error, Position};
pub use files::FileLoader;
pub use kickdown_builtins::modules::{ModuleKind, ModuleLoader};

use kickdown_builtins::{atomics, modules};
use kickdown_bytecode::Source;
use kickdown_runtime::{JsResult, Value};
use std::sync::Arc;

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
    /// A promise that is rejected and still has no handler after those jobs counts as an uncaught exception.
    pub fn run_script(&mut self, name: &str, source: impl Into<String>) -> Result<(), Error> {
        self.run(name, source.into(), |_, _| Ok(()))
    }

    /// Like [`Runtime::run_script`], and gives the script's last value as `console.log` would show it.
    pub fn evaluate_to_text(&mut self, name: &str, source: impl Into<String>) -> Result<String, Error> {
        self.run(name, source.into(), |rt, value| inspect::format_arguments(rt, &[value]))
    }

    /// Like [`Runtime::run_script`], for a module and all that it imports. It returns when their top-level `await`s
    /// have finished. An import that the loader resolves to `name` gets this module.
    pub fn run_module(&mut self, name: &str, source: impl Into<String>) -> Result<(), Error> {
        self.with_source(name, source.into(), |rt, source| {
            let module = modules::parse(rt, source)?;
            modules::link(rt, module)?;
            modules::run(rt, module, run_pending_work)
        })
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
        self.with_source(name, text, |rt, source| {
            let result = rt.run_script(source).and_then(|value| convert(rt, value))?;
            run_pending_work(rt).map(|()| result)
        })
    }

    fn with_source<T>(
        &mut self,
        name: &str,
        text: String,
        work: impl FnOnce(&mut kickdown_runtime::Runtime, &Arc<Source>) -> JsResult<T>,
    ) -> Result<T, Error> {
        let source = Source::new(name.into(), text.into_bytes().into());
        self.engine.enter(|rt| work(rt, &source).map_err(|throw| Error::from_throw(rt, throw)))
    }
}

/// Runs promise jobs, and waits for each `Atomics.waitAsync` that has a timeout.
fn run_pending_work(rt: &mut kickdown_runtime::Runtime) -> JsResult<()> {
    loop {
        kickdown_builtins::run_jobs(rt)?;
        if let Some(reason) = kickdown_builtins::take_unhandled_rejection(rt) {
            return Err(rt.rethrow_at(reason, None));
        } else if atomics::next_async_timeout(rt).is_none() {
            return Ok(());
        }
        atomics::settle_async_waits(rt, None)?;
    }
}

impl Default for Runtime {
    fn default() -> Runtime {
        Runtime::new()
    }
}
