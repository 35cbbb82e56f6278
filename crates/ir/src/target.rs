//! What the passes and the back end need to know of the runtime that the code will run in.

use crate::RuntimeFunction;
use std::ops::RangeInclusive;

/// Offsets are in bytes. A cell starts with a 32-bit shape.
#[derive(Clone, Debug)]
pub struct Target {
    /// The byte of a cell's header that says what it is, and its values. Callable kinds are among object kinds,
    /// which run to the highest value.
    pub kind_offset: i32,
    pub string_kind: u8,
    pub symbol_kind: u8,
    pub bigint_kind: u8,
    pub object_kinds: RangeInclusive<u8>,
    pub callable_kinds: RangeInclusive<u8>,
    /// The kind of a closure, whose code's entry point can be called directly.
    pub closure_kind: u8,
    pub closure_code_offset: i32,
    pub code_entry_offset: i32,

    /// The byte of a cell's header that is zero when a store into the cell needs no barrier.
    pub barrier_offset: i32,
    /// With this in that byte, the cell is already remembered and a store only sets its card: the byte at
    /// `cell + 8 + capacity * 8 + ((slot - cell) >> card_shift)`, where the capacity stands in place of a shape.
    pub barrier_carded: u8,
    pub card_shift: u8,

    /// A string's 32-bit length.
    pub string_length_offset: i32,
    /// Two different strings that both have this bit in the header byte at `flags_offset` are not equal.
    pub interned_flag: u8,
    pub flags_offset: i32,

    /// In the runtime: the lowest stack address that code may use, or `usize::MAX` to ask for an interrupt.
    pub stack_limit_offset: i32,
    /// In the runtime: where compiled code leaves its stack pointer before any call into the runtime that can throw
    /// or run script code. The return address into that code lies just below it.
    pub exit_stack_offset: i32,
    /// In the runtime: room for the back end's table of shared stubs, `STUB_SLOTS` words.
    pub stubs_offset: i32,
    /// In the runtime: the `u32` that guards count down in code compiled to force exits.
    pub forced_exit_offset: i32,

    pub routines: Routines,
    pub hooks: Hooks,
}

pub const STUB_SLOTS: usize = 12;

/// Routines that lowering may call.
#[derive(Clone, Debug)]
pub struct Routines {
    /// `(F64, F64) -> F64`
    pub float_mod: RuntimeFunction,
    pub float_pow: RuntimeFunction,
    /// `(string, string) -> string`, which throws if it is too long.
    pub string_concat: RuntimeFunction,
    /// `(string, string) -> I32`: negative, zero or positive.
    pub string_compare: RuntimeFunction,
    /// `(number, oddball or string) -> string`
    pub primitive_to_string: RuntimeFunction,
    /// `(string, number or oddball) -> F64`
    pub primitive_to_number: RuntimeFunction,
}

/// The addresses of System V C functions that the back end's slow paths and stubs call.
#[derive(Clone, Debug)]
pub struct Hooks {
    /// `(runtime, size: u32) -> cell`, when a size class's run is used up. It may collect garbage, so every live
    /// value must be on the stack or in a callee-saved register.
    pub allocate: usize,
    /// `(runtime, cell, slot address)`
    pub barrier: usize,
    /// `(runtime, stack pointer wanted) -> u64`, when the stack limit is crossed. Zero if it threw.
    pub interrupt: usize,
    /// `(runtime, Tagged, Tagged) -> u32`, for two cells that are strings or BigInts.
    pub strict_equal: usize,
    /// `(Tagged) -> u32`, for a BigInt.
    pub to_boolean: usize,
    /// `(f64) -> i32`, for what does not fit in an i64.
    pub to_int32: usize,
    /// `(runtime, callee, this, arguments, count: usize) -> Tagged`: calls whatever has no optimized code.
    pub call: usize,
    /// `(runtime, saved registers, return address, frame pointer)`: reads an exit's values while its frame stands.
    pub deoptimize: usize,
    /// `(runtime) -> Tagged`: entered in place of the frame that left, so it returns to that frame's caller.
    pub resume: usize,
}
