//! Turns a function's tree into bytecode, in one pass.
//!
//! Registers are handed out as a stack: a scope's variables, then temporaries. An expression is emitted for its value
//! in any register (`value`), in a given one (`value_into`), for its effects (`effect`) or as a jump (`branch`). `value_into`
//! writes a variable's register only as its last step, so `x = f(x)` needs no copy.
//!
//! A failure is recorded and ends the recursion; emission goes on harmlessly until `finish` reports it.

mod builder;
mod calls;
mod chain;
mod classes;
mod conditions;
mod control;
mod expressions;
mod functions;
mod generators;
mod literals;
mod loops;
mod modules;
mod operators;
mod patterns;
mod programs;
mod references;
mod scopes;
mod statements;

pub use chain::EvalSite;
pub(crate) use chain::ScopeLink;
pub(crate) use functions::lazy_function;
pub(crate) use modules::module;
pub(crate) use programs::{eval, script};

use crate::{Bytecode, Constant, Instruction as I, Intrinsic, Reg, Source, Text, Uses};
use builder::{Builder, Label};
use kickdown_syntax::ast::{Expr, ExprKind};
use kickdown_syntax::{Error, ErrorKind, Name, Result, Tree};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// One parse, from which several functions may be emitted.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub source: &'a Arc<Source>,
    pub tree: &'a Tree<'a>,
    pub stack_limit: &'a AtomicUsize,
}

/// An argument of an intrinsic.
#[derive(Clone, Copy)]
enum Argument<'a> {
    Reg(Reg),
    Text(&'a [u8]),
    Flag(bool),
    Int(u32),
}

struct Emitter<'a> {
    unit: Unit<'a>,
    out: Builder<'a>,
    scopes: scopes::Scopes<'a>,
    controls: Vec<control::Control>,
    coroutine: Option<generators::Coroutine>,
    is_strict: bool,
    is_function_strict: bool,
    /// Where the statements of a script or `eval` leave their value.
    completion: Option<Reg>,
    /// Where the enclosing optional chain goes on meeting a nullish value.
    chain_exit: Option<Label>,
    error: Option<Box<Error>>,
}

impl<'a> Emitter<'a> {
    fn new(unit: Unit<'a>, outer: Option<ScopeLink>, is_strict: bool) -> Emitter<'a> {
        Emitter {
            unit,
            out: Builder::new(),
            scopes: scopes::Scopes::new(outer),
            controls: Vec::new(),
            coroutine: None,
            is_strict,
            is_function_strict: is_strict,
            completion: None,
            chain_exit: None,
            error: None,
        }
    }

    fn finish(self) -> Result<Bytecode> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let at = self.out.position;
        let message = || "Function is too large to compile".into();
        self.out
            .finish()
            .ok_or_else(|| Box::new(Error { kind: ErrorKind::TooDeep, message: message(), start: at, end: at }))
    }

    /// Whether to stop recursing.
    #[inline]
    fn has_failed(&mut self) -> bool {
        if let Err(error) = kickdown_syntax::check_stack(self.unit.stack_limit, self.out.position) {
            self.error.get_or_insert(error);
        }
        self.error.is_some()
    }

    fn text(&self, name: Name) -> &'a [u8] {
        self.unit.tree.names.text(name)
    }

    #[inline]
    fn emit(&mut self, instruction: I) {
        self.out.emit(instruction);
    }

    /// Emits an instruction that may throw at the source position `at`.
    #[inline]
    fn emit_at(&mut self, at: u32, instruction: I) {
        self.out.position = at;
        self.out.emit(instruction);
    }

    /// Emits an instruction whose errors name `subject`.
    fn emit_about(&mut self, at: u32, subject: Expr, instruction: I) {
        self.out.subject = subject.start..subject.end;
        self.emit_at(at, instruction);
        self.out.subject = 0..0;
    }

    fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(I::Move { dst, src });
        }
    }

    /// Runs `emit`, and frees the registers that it took.
    #[inline]
    fn with_temporaries<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.out.next_register;
        let result = emit(self);
        self.out.next_register = mark;
        result
    }

    /// A new register, written by the instruction that `make` gives.
    fn produce(&mut self, make: impl FnOnce(Reg) -> I) -> Reg {
        let dst = self.out.temporary();
        self.emit(make(dst));
        dst
    }

    fn load_text(&mut self, dst: Reg, text: &'a [u8]) {
        let constant = self.out.string(text);
        self.emit(I::LoadConstant { dst, constant });
    }

    fn intrinsic_into(&mut self, dst: Reg, intrinsic: Intrinsic, arguments: &[Argument<'a>]) {
        self.with_temporaries(|this| {
            let args = match *arguments {
                [Argument::Reg(first)] => Uses { first, count: 1 },
                _ => this.out.temporaries(arguments.len()),
            };
            for (dst, argument) in args.iter().zip(arguments) {
                match *argument {
                    Argument::Reg(src) => this.copy(dst, src),
                    Argument::Text(text) => this.load_text(dst, text),
                    Argument::Flag(value) => this.emit(I::LoadBoolean { dst, value }),
                    Argument::Int(value) => this.emit(I::LoadInt { dst, value: value as i32 }),
                }
            }
            this.emit(I::CallIntrinsic { dst, args, intrinsic });
        });
    }

    /// Calls an intrinsic for its result, in a new register.
    fn intrinsic_value(&mut self, intrinsic: Intrinsic, arguments: &[Argument<'a>]) -> Reg {
        let dst = self.out.temporary();
        self.intrinsic_into(dst, intrinsic, arguments);
        dst
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Argument<'a>]) {
        self.with_temporaries(|this| this.intrinsic_value(intrinsic, arguments));
    }

    /// Calls `ThrowTypeError` or `ThrowReferenceError`.
    fn throw_error(&mut self, thrower: Intrinsic, message: &str) {
        self.with_temporaries(|this| {
            let constant = this.out.constant(Constant::String(Text::from_wtf8(message.as_bytes())));
            let src = this.produce(|dst| I::LoadConstant { dst, constant });
            this.intrinsic_into(src, thrower, &[Argument::Reg(src)]);
            // Never reached; it shows that control ends here.
            this.emit(I::Throw { src });
        });
    }
}
