//! The entry points: from source text to functions.
//!
//! Each gives a function of kind `TopLevel`, already compiled. To run it, call a closure of it with no arguments; the
//! result is the completion value. Only a direct `eval` reads its closure's context. Inner functions are compiled by
//! [`FunctionInfo::bytecode`].

use crate::emit::{self, ScopeLink, Unit};
use crate::{Bytecode, ErrorKind, EvalSite, FunctionInfo, Module, Options, Source};
use kickdown_syntax::{Arena, Goal, Outline};
use std::fmt;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

/// A `SyntaxError`, unless its kind says that a limit was reached.
#[derive(Clone, Debug)]
pub struct CompileError {
    pub kind: ErrorKind,
    pub message: String,
    pub source: Arc<Source>,
    pub span: Range<u32>,
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CompileError {}

fn in_source(source: &Arc<Source>) -> impl Fn(Box<kickdown_syntax::Error>) -> CompileError {
    |error| CompileError {
        kind: error.kind,
        span: error.start..error.end,
        message: error.message,
        source: source.clone(),
    }
}

/// A function's code, or the way to it.
pub(crate) enum Body {
    Compiled(Arc<Bytecode>),
    Lazy { outline: Arc<Outline>, parameters_start: u32, outer: Option<ScopeLink>, compiled: OnceLock<Arc<Bytecode>> },
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Body::Compiled(_)) { "Compiled" } else { "Lazy" })
    }
}

impl FunctionInfo {
    /// The function's code, compiled on the first call. That can fail only with `ErrorKind::TooDeep`: when the
    /// native stack would pass the address `stack_limit`, or the function needs too many registers.
    pub fn bytecode(&self, stack_limit: &AtomicUsize) -> Result<&Arc<Bytecode>, CompileError> {
        match &self.body {
            Body::Compiled(bytecode) => Ok(bytecode),
            Body::Lazy { outline, parameters_start, outer, compiled } => {
                if let Some(bytecode) = compiled.get() {
                    return Ok(bytecode);
                }
                let (arena, source) = (Arena::new(), &self.source);
                let bytecode =
                    kickdown_syntax::parse_function(&arena, &source.text, outline, *parameters_start, stack_limit)
                        .and_then(|tree| {
                            emit::lazy_function(Unit { source, tree: &tree, stack_limit }, outer.clone(), &self.name)
                        })
                        .map_err(in_source(source))?;
                Ok(compiled.get_or_init(|| Arc::new(bytecode)))
            }
        }
    }
}

fn compile<T>(
    source: &Arc<Source>,
    goal: Goal,
    options: Options,
    emit: impl FnOnce(Unit) -> kickdown_syntax::Result<T>,
) -> Result<T, CompileError> {
    let arena = Arena::new();
    kickdown_syntax::parse(&arena, &source.text, goal, options)
        .and_then(|tree| emit(Unit { source, tree: &tree, stack_limit: options.stack_limit }))
        .map_err(in_source(source))
}

pub fn compile_script(source: &Arc<Source>, options: Options) -> Result<Arc<FunctionInfo>, CompileError> {
    compile(source, Goal::Script, options, emit::script)
}

/// Compiles the argument of `eval`. A direct call has a `site`.
pub fn compile_eval(
    source: &Arc<Source>,
    site: Option<&EvalSite>,
    options: Options,
) -> Result<Arc<FunctionInfo>, CompileError> {
    let EvalSite { outer, context } = site.cloned().unwrap_or_default();
    let has_private_name = &|name: &[u8]| outer.as_ref().is_some_and(|outer| outer.declares(name));
    compile(source, Goal::Eval { context, has_private_name }, options, |unit| emit::eval(unit, outer.clone()))
}

/// Compiles a script that evaluates to what `Function(…)` makes. `keywords` is `function`, `function*`,
/// `async function` or `async function*`; `parameters` are already joined by commas. The text is WTF-8.
pub fn compile_dynamic_function(
    keywords: &str,
    parameters: &[u8],
    body: &[u8],
    options: Options,
) -> Result<Arc<FunctionInfo>, CompileError> {
    let head = [keywords.as_bytes(), b" anonymous(", parameters, b"\n"].concat();
    let text = [&head[..], b") {\n", body, b"\n}"].concat().into();
    let source = Source::new("<anonymous>".into(), text);
    compile(&source, Goal::Function { parameters_end: head.len() as u32 }, options, emit::script)
}

pub fn compile_module(source: &Arc<Source>, options: Options) -> Result<Module, CompileError> {
    compile(source, Goal::Module, options, emit::module)
}
