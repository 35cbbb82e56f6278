//! Code that all the compiled functions of a runtime share.
//!
//! The slow paths take their arguments in the two scratch registers, give their result in the general one, and keep
//! every other register. They keep them on the stack, where the collector sees them.

use super::abi::*;
use super::assembler::{Precision::F64, Size::*, *};
use crate::SavedRegisters;
use kickdown_ir::{STUB_SLOTS, Target, tagged};
use std::mem::offset_of;

/// `(runtime, entry, callee, this, arguments, count) -> result`. The caller has checked that the stack has room
/// for the arguments.
pub type Enter = unsafe extern "C" fn(*mut u8, usize, u64, u64, *const u64, usize) -> u64;

/// Position-independent code, and offsets into it.
pub struct Stubs {
    pub bytes: Vec<u8>,
    /// An [`Enter`].
    pub enter: usize,
    /// The entry point of whatever has no optimized code.
    pub call: usize,
    /// The addresses of these belong in the runtime, at `Target::stubs_offset`.
    pub table: [usize; STUB_SLOTS],
}

/// An index into the table.
#[derive(Clone, Copy)]
pub(super) enum Stub {
    Call,
    Exit,
    Allocate,
    Barrier,
    Interrupt,
    StrictEqual,
    ToBoolean,
    ToInt32,
    DoubleToInt32,
}

impl Stub {
    pub fn address(self, target: &Target) -> Mem {
        runtime_field(target.stubs_offset + 8 * self as i32)
    }
}

pub fn stubs(target: &Target) -> Stubs {
    let mut assembler = Assembler::new();
    enter(&mut assembler);
    let mut table = [0; STUB_SLOTS];
    let mut add = |stub: Stub, emit: &dyn Fn(&mut Assembler)| {
        assembler.align(16);
        table[stub as usize] = assembler.offset();
        emit(&mut assembler);
    };
    let hooks = &target.hooks;
    add(Stub::Call, &|a| call(a, target));
    add(Stub::Exit, &|a| exit(a, target));
    add(Stub::Allocate, &|a| preserving(a, hooks.allocate, with_runtime));
    add(Stub::Barrier, &|a| barrier(a, target));
    add(Stub::Interrupt, &|a| preserving(a, hooks.interrupt, with_runtime));
    add(Stub::StrictEqual, &|a| preserving(a, hooks.strict_equal, with_runtime));
    add(Stub::ToBoolean, &|a| preserving(a, hooks.to_boolean, |a| a.mov(S64, RDI, SCRATCH)));
    add(Stub::ToInt32, &|a| preserving(a, hooks.to_int32, |a| a.mov_xmm(Xmm(0), FLOAT_SCRATCH)));
    add(Stub::DoubleToInt32, &double_to_int32);
    Stubs { bytes: assembler.finish(), enter: 0, call: table[Stub::Call as usize], table }
}

fn enter(a: &mut Assembler) {
    const SAVED: [Gpr; 5] = [RBX, R12, R13, R14, R15];
    let (arguments, entry) = (RBX, R10);
    a.enter_frame();
    SAVED.iter().for_each(|&register| a.push(register));
    a.mov(S64, RUNTIME, RDI);
    a.mov_imm(TAG, tagged::NUMBER_TAG);
    a.mov(S64, entry, RSI);
    a.mov(S64, CALLEE, RDX);
    a.mov(S64, THIS, RCX);
    a.mov(S64, arguments, R8);
    a.mov(S64, ARGUMENT_COUNT, R9);
    a.lea(S64, SCRATCH, Mem::scaled(ARGUMENT_COUNT, 8, 8 * ARGUMENTS.len() as i32));
    a.alu(Alu::Sub, S64, RSP, SCRATCH);
    a.alu_imm(Alu::And, S64, RSP, -16);
    // A direct entry may be given too, so missing arguments are filled in.
    ARGUMENTS.iter().for_each(|&register| a.mov_imm(register, tagged::UNDEFINED));
    let ready = a.new_label();
    for (index, &register) in ARGUMENTS.iter().enumerate() {
        a.cmp_imm(S32, ARGUMENT_COUNT, index as i32);
        a.jcc(Cond::Equal, ready);
        a.mov(S64, register, Mem::base(arguments, 8 * index as i32));
    }
    a.mov_imm(R12, ARGUMENTS.len() as u64);
    let next = a.here();
    a.cmp(S32, R12, ARGUMENT_COUNT);
    a.jcc(Cond::Equal, ready);
    a.mov(S64, SCRATCH, Mem::indexed(arguments, R12, 8, 0));
    a.store(S64, Mem::indexed(RSP, R12, 8, 0), SCRATCH);
    a.alu_imm(Alu::Add, S32, R12, 1);
    a.jmp(next);
    a.bind(ready);
    a.call_indirect(entry);
    a.lea(S64, RSP, Mem::base(RBP, -8 * SAVED.len() as i32));
    SAVED.iter().rev().for_each(|&register| a.pop(register));
    a.pop(RBP);
    a.ret();
}

fn call(a: &mut Assembler, target: &Target) {
    for (index, &register) in ARGUMENTS.iter().enumerate() {
        a.store(S64, outgoing_argument(index + 1), register);
    }
    a.mov(S32, R8, ARGUMENT_COUNT);
    a.mov(S64, RDX, THIS);
    a.mov(S64, RSI, CALLEE);
    become_hook(a, target, target.hooks.call);
}

/// Jumps to a hook that returns to our caller, with the runtime first and the caller's stack pointer fourth.
fn become_hook(a: &mut Assembler, target: &Target, hook: usize) {
    a.lea(S64, RCX, Mem::base(RSP, 8));
    a.store(S64, runtime_field(target.exit_stack_offset), RCX);
    a.mov(S64, RDI, RUNTIME);
    a.mov_imm(RAX, hook as u64);
    a.jmp_indirect(RAX);
}

fn exit(a: &mut Assembler, target: &Target) {
    let size = size_of::<SavedRegisters>() as i32 + 8;
    a.alu_imm(Alu::Sub, S64, RSP, size);
    for number in 0..16 {
        let at = |array: usize| Mem::base(RSP, array as i32 + 8 * i32::from(number));
        a.store(S64, at(offset_of!(SavedRegisters, general)), Gpr(number));
        a.store_float(F64, at(offset_of!(SavedRegisters, float)), Xmm(number));
    }
    a.mov(S64, RDI, RUNTIME);
    a.mov(S64, RSI, RSP);
    a.mov(S64, RDX, Mem::base(RSP, size));
    a.mov(S64, RCX, RBP);
    a.mov_imm(RAX, target.hooks.deoptimize as u64);
    a.call_indirect(RAX);
    a.leave_frame();
    become_hook(a, target, target.hooks.resume);
}

/// Takes the cell, then the slot's address.
fn barrier(a: &mut Assembler, target: &Target) {
    let remember = a.new_label();
    a.cmp_imm(S8, Mem::base(SCRATCH, target.barrier_offset), target.barrier_carded.into());
    a.jcc(Cond::NotEqual, remember);
    a.push(RAX);
    a.mov_from_xmm(S64, RAX, FLOAT_SCRATCH);
    a.alu(Alu::Sub, S64, RAX, SCRATCH);
    a.shift_imm(Shift::Shr, S64, RAX, target.card_shift);
    a.alu(Alu::Add, S64, RAX, SCRATCH);
    a.mov(S32, SCRATCH, Mem::base(SCRATCH, 0));
    a.store_imm(S8, Mem::indexed(RAX, SCRATCH, 8, 8), 1);
    a.pop(RAX);
    a.ret();
    a.bind(remember);
    preserving(a, target.hooks.barrier, with_runtime);
}

/// Takes a tagged value that is not encoded as an int32. `Equal` if it is one all the same: only those survive the
/// round trip, since what is no number unboxes to a NaN.
fn double_to_int32(a: &mut Assembler) {
    a.alu(Alu::Add, S64, SCRATCH, TAG);
    a.push(RAX);
    a.mov_to_xmm(S64, FLOAT_SCRATCH, SCRATCH);
    a.truncate_to_int(S32, F64, RAX, FLOAT_SCRATCH);
    a.int_to_float(F64, S32, FLOAT_SCRATCH, FLOAT_SCRATCH, RAX);
    a.xchg(S64, RAX, SCRATCH);
    a.push(RCX);
    a.mov_from_xmm(S64, RCX, FLOAT_SCRATCH);
    a.cmp(S64, RAX, RCX);
    a.pop(RCX);
    a.pop(RAX);
    a.ret();
}

fn with_runtime(a: &mut Assembler) {
    a.mov(S64, RDI, RUNTIME);
    a.mov(S64, RSI, SCRATCH);
    a.mov_from_xmm(S64, RDX, FLOAT_SCRATCH);
}

fn preserving(a: &mut Assembler, hook: usize, pass_arguments: impl Fn(&mut Assembler)) {
    // Fifteen floats, eight general registers and the return address keep the stack aligned.
    let floats = 8 * allocatable_floats().count() as i32;
    let slot = |register: Xmm| Mem::base(RSP, 8 * i32::from(register.0));
    C_VOLATILE.iter().for_each(|&register| a.push(register));
    a.alu_imm(Alu::Sub, S64, RSP, floats);
    allocatable_floats().for_each(|register| a.store_float(F64, slot(register), register));
    pass_arguments(a);
    a.mov_imm(RAX, hook as u64);
    a.call_indirect(RAX);
    a.mov(S64, SCRATCH, RAX);
    allocatable_floats().for_each(|register| a.load_float(F64, register, slot(register)));
    a.alu_imm(Alu::Add, S64, RSP, floats);
    C_VOLATILE.iter().rev().for_each(|&register| a.pop(register));
    a.ret();
}
