//! Handles to an instruction's operands, and what each becomes once registers are allocated.

use super::abi::RUNTIME;
use super::assembler::*;
use super::emit::Emitter;
use kickdown_ir::{ExitReason, Origin};

pub trait Resolve: 'static {
    type Output;

    fn resolve(self, e: &mut Emitter) -> Self::Output;
}

/// A general register.
#[derive(Clone, Copy)]
pub enum General {
    Operand(u32),
    Runtime,
    StackPointer,
}

impl Resolve for General {
    type Output = Gpr;

    fn resolve(self, e: &mut Emitter) -> Gpr {
        match self {
            General::Operand(index) => Gpr(e.register_number(index)),
            General::Runtime => RUNTIME,
            General::StackPointer => RSP,
        }
    }
}

/// A float register.
#[derive(Clone, Copy)]
pub struct Float(pub u32);

impl Resolve for Float {
    type Output = Xmm;

    fn resolve(self, e: &mut Emitter) -> Xmm {
        Xmm(e.register_number(self.0))
    }
}

#[derive(Clone, Copy)]
pub struct Address {
    pub base: General,
    pub index: Option<(General, u8)>,
    pub offset: i32,
}

impl Resolve for Address {
    type Output = Mem;

    fn resolve(self, e: &mut Emitter) -> Mem {
        let base = self.base.resolve(e);
        match self.index {
            Some((index, scale)) => Mem::indexed(base, index.resolve(e), scale, self.offset),
            None => Mem::base(base, self.offset),
        }
    }
}

/// Something to read or write that may be in memory.
#[derive(Clone, Copy)]
pub enum Anywhere {
    /// A register or a spill slot.
    Operand(u32),
    Memory(Address),
    /// In the constant pool.
    Constant(u64),
}

impl Anywhere {
    fn resolve_with<R>(self, e: &mut Emitter, register: fn(u8) -> R) -> RegOrMem<R> {
        match self {
            Anywhere::Operand(index) => match e.spill_slot(index) {
                Some(slot) => slot.into(),
                None => RegOrMem::Reg(register(e.register_number(index))),
            },
            Anywhere::Memory(address) => address.resolve(e).into(),
            Anywhere::Constant(bits) => e.constant(bits).into(),
        }
    }
}

impl Resolve for Anywhere {
    type Output = GprOrMem;

    fn resolve(self, e: &mut Emitter) -> GprOrMem {
        self.resolve_with(e, Gpr)
    }
}

#[derive(Clone, Copy)]
pub struct FloatAnywhere(pub Anywhere);

impl Resolve for FloatAnywhere {
    type Output = XmmOrMem;

    fn resolve(self, e: &mut Emitter) -> XmmOrMem {
        self.0.resolve_with(e, Xmm)
    }
}

/// The right operand of integer arithmetic.
#[derive(Clone, Copy)]
pub enum OrImmediate<T> {
    Immediate(i32),
    Other(T),
}

impl<T: Resolve> Resolve for OrImmediate<T> {
    type Output = OrImmediate<T::Output>;

    fn resolve(self, e: &mut Emitter) -> Self::Output {
        match self {
            OrImmediate::Immediate(value) => OrImmediate::Immediate(value),
            OrImmediate::Other(other) => OrImmediate::Other(other.resolve(e)),
        }
    }
}

/// The operands that hold a frame state's values. It resolves to the label that takes the exit.
#[derive(Clone, Copy)]
pub struct ExitOperands {
    pub first: u32,
    pub count: u32,
    pub layout: u32,
    pub reason: ExitReason,
    pub origin: Origin,
    pub forced: bool,
}

impl Resolve for ExitOperands {
    type Output = Label;

    fn resolve(self, e: &mut Emitter) -> Label {
        e.exit_label(self)
    }
}

/// A block, by its place in the order.
#[derive(Clone, Copy)]
pub struct Destination(pub usize);

impl Resolve for Destination {
    type Output = Label;

    fn resolve(self, e: &mut Emitter) -> Label {
        e.block_label(self.0)
    }
}

impl<T: Resolve> Resolve for Option<T> {
    type Output = Option<T::Output>;

    fn resolve(self, e: &mut Emitter) -> Self::Output {
        self.map(|operand| operand.resolve(e))
    }
}

impl Resolve for () {
    type Output = ();

    fn resolve(self, _: &mut Emitter) {}
}

macro_rules! tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        impl<$($name: Resolve),*> Resolve for ($($name,)*) {
            type Output = ($($name::Output,)*);

            fn resolve(self, e: &mut Emitter) -> Self::Output {
                ($(self.$index.resolve(e),)*)
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
