//! Running scripts.

use crate::{Context, Engine, Error, FromJs, Raw, Result};
use kickdown_builtins::atomics;
use kickdown_bytecode::{CompileError, FunctionInfo, Options, Source, compile_script};
use kickdown_runtime::Location;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// A classic script, parsed once, that any number of runtimes on any threads can run. They share its bytecode.
///
/// ```
/// let script = kickdown::Script::compile("rule.js", "price * 2")?;
/// for price in [1, 20] {
///     let mut rt = kickdown::Runtime::new();
///     rt.set("price", price)?;
///     assert_eq!(rt.run::<i32>(&script)?, price * 2);
/// }
/// # Ok::<(), kickdown::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Script(Arc<FunctionInfo>);

pub(crate) fn new_source(name: &str, text: impl Into<String>) -> Arc<Source> {
    Source::new(name.into(), text.into().into_bytes().into())
}

impl Script {
    /// `name` appears in stack traces. No runtime's limits apply: for source that you do not trust, see
    /// [`Context::compile`].
    pub fn compile(name: &str, source: impl Into<String>) -> Result<Script> {
        let stack_limit = Engine::thread_stack_limit();
        let validate_regexp =
            &|pattern: &[u8], flags: &str| (kickdown_builtins::LIBRARY.validate_regexp)(pattern, flags, stack_limit);
        let options =
            Options { stack_limit: &AtomicUsize::new(stack_limit), memory_limit: usize::MAX, validate_regexp };
        Script::from_compiled(compile_script(&new_source(name, source), options))
    }

    fn from_compiled(compiled: Result<Arc<FunctionInfo>, CompileError>) -> Result<Script> {
        compiled.map(Script).map_err(|error| {
            let name = if error.kind == kickdown_bytecode::ErrorKind::Syntax { "SyntaxError" } else { "RangeError" };
            Error::syntax(name, error.message, &Location { source: error.source, at: error.span.start })
        })
    }
}

impl Context {
    /// Like [`Script::compile`], within this runtime's limits.
    pub fn compile(&mut self, name: &str, source: impl Into<String>) -> Result<Script> {
        self.enter(|cx| {
            let source = new_source(name, source);
            let compiled =
                Script::from_compiled(cx.engine().compile_without_throwing(|options| compile_script(&source, options)));
            // To the parser, an interrupt looks like a full stack.
            cx.attempt(Engine::check_stack).and(compiled)
        })
    }

    /// Runs a script in the global scope, and converts its last value.
    pub fn run<T: FromJs>(&mut self, script: &Script) -> Result<T> {
        self.enter(|cx| cx.convert(|rt| rt.run_top_level(script.0.clone(), Raw::UNDEFINED)))
    }

    /// Compiles and runs a script named `<eval>`.
    pub fn eval<T: FromJs>(&mut self, source: &str) -> Result<T> {
        self.eval_named("<eval>", source)
    }

    /// Like [`Context::eval`]. `name` appears in stack traces.
    pub fn eval_named<T: FromJs>(&mut self, name: &str, source: impl Into<String>) -> Result<T> {
        self.enter(|cx| cx.compile(name, source).and_then(|script| cx.run(&script)))
    }

    /// Runs a script as a whole program: its last value is of no interest, and the call lasts until every
    /// `Atomics.waitAsync` with a timeout has ended.
    pub fn run_script(&mut self, name: &str, source: impl Into<String>) -> Result<()> {
        self.enter(|cx| {
            let script = cx.compile(name, source)?;
            cx.attempt(|rt| rt.run_top_level(script.0, Raw::UNDEFINED))?;
            cx.finish_program()
        })
    }

    pub(crate) fn finish_program(&mut self) -> Result<()> {
        self.finish_jobs()?;
        while atomics::next_async_timeout(self.engine()).is_some() {
            self.attempt(|rt| atomics::settle_async_waits(rt, None))?;
            self.finish_jobs()?;
        }
        Ok(())
    }
}
