//! From source text to a running script.

use crate::{ErrorKind, JsResult, Location, Runtime, Str, Throw, Value};
use kickdown_bytecode::{CompileError, EvalSite, FunctionInfo, Options, Source};
use std::sync::Arc;

impl Runtime {
    /// Runs one of the compiler's entry points, and throws its error.
    pub fn compile<T>(&mut self, entry: impl FnOnce(Options) -> Result<T, CompileError>) -> JsResult<T> {
        self.compile_without_throwing(entry).map_err(|error| self.throw_compile_error(error))
    }

    /// Runs one of the compiler's entry points within the limits. After an error, a poll tells whether one was reached.
    pub fn compile_without_throwing<T>(
        &mut self,
        entry: impl FnOnce(Options) -> Result<T, CompileError>,
    ) -> Result<T, CompileError> {
        let (stack_limit, validate) = (self.stack_limit(), self.library.validate_regexp);
        let validate_regexp = &|pattern: &[u8], flags: &str| validate(pattern, flags, stack_limit);
        // The tree is soon gone, so it may use some of what lies beyond the limit.
        let memory_limit = self.memory_limit().saturating_sub(self.memory_in_use()) / 2 + self.memory_limit() / 4;
        let result = entry(Options { stack_limit: self.interrupt_word(), memory_limit, validate_regexp });
        if result.as_ref().is_err_and(|error| error.kind == kickdown_bytecode::ErrorKind::TooLarge) {
            self.terminate(crate::Termination::OutOfMemory);
        }
        result
    }

    pub(super) fn throw_compile_error(&mut self, error: CompileError) -> Throw {
        // To the compiler, an interrupt looks like a full stack.
        if let Err(throw) = self.check_stack() {
            return throw;
        }
        let kind = match error.kind {
            kickdown_bytecode::ErrorKind::Syntax => ErrorKind::Syntax,
            kickdown_bytecode::ErrorKind::TooDeep | kickdown_bytecode::ErrorKind::TooLarge => ErrorKind::Range,
        };
        self.throw_error_at(kind, &error.message, Some(Location { source: error.source, at: error.span.start }))
    }

    /// Runs a classic script, and gives its completion value.
    pub fn run_script(&mut self, source: &Arc<Source>) -> JsResult {
        let info = self.compile(|options| kickdown_bytecode::compile_script(source, options))?;
        self.run_top_level(info, Value::UNDEFINED)
    }

    /// An indirect `eval`.
    pub fn eval(&mut self, text: Str) -> JsResult {
        self.eval_at(text, None, Value::UNDEFINED)
    }

    pub(crate) fn eval_at(&mut self, text: Str, site: Option<&EvalSite>, context: Value) -> JsResult {
        let source = Source::new("<eval>".into(), text.units(self).to_wtf8().into());
        let info = self.compile(|options| kickdown_bytecode::compile_eval(&source, site, options))?;
        self.run_generated(info, context)
    }

    /// Runs what `eval` or `Function` compiled. Its imports count as those of the calling script or module.
    pub fn run_generated(&mut self, info: Arc<FunctionInfo>, context: Value) -> JsResult {
        if let Some((caller, _)) = self.current_instruction() {
            info.source.set_creator(&caller.info.source);
        }
        self.run_top_level(info, context)
    }

    pub fn run_top_level(&mut self, info: Arc<FunctionInfo>, context: Value) -> JsResult {
        self.heap.count_old_bytes(info.source.text.len());
        let (code, global) = (self.new_code(info), self.global());
        let closure = self.new_closure(code, context);
        self.call(closure.into(), global.into(), &[])
    }
}
