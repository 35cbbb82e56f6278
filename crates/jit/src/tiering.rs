//! When to compile.
//!
//! A function's budget counts bytes of interpreted bytecode: a call costs its whole length, and a back edge its
//! loop's. Compiling takes time in proportion to that length too, so the budget is a multiple of it.

use crate::{Jit, compilation, pipeline};
use kickdown_runtime::{Closure, Code, CodeState, Gc, Runtime};

const BUDGET_PER_BYTE: usize = 250;
/// Stands for the part of a compilation's cost that does not depend on the function's size.
const FIXED_COST_BYTES: usize = 120;
/// How much is interpreted between looks for finished code.
const POLL_BYTES: i32 = 8000;

// Larger functions stay in the interpreter.
const MAX_BYTECODE_BYTES: usize = 256 << 10;
const MAX_REGISTERS: u16 = 4096;

pub fn initial_budget(rt: &mut Runtime, code: Gc<Code>) -> i32 {
    budget(Jit::of(rt), code, 0)
}

/// The budget of a function that has had this many compilations discarded. Each doubling bounds the time that goes
/// to compiling again and again.
pub fn budget(jit: &Jit, code: Gc<Code>, discards: u32) -> i32 {
    let size = code.linked().code.len() + FIXED_COST_BYTES;
    let budget = match discards {
        0..3 if jit.options.eager => 0,
        _ if jit.options.eager => size << (discards - 3).min(20),
        0 => size * BUDGET_PER_BYTE,
        _ => (size * BUDGET_PER_BYTE / 4) << (discards / 2).min(12),
    };
    budget.try_into().unwrap_or(i32::MAX)
}

/// Whether a compilation of this function can start now. If not, the budget says when to ask again.
fn is_ready(rt: &mut Runtime, code: Gc<Code>) -> bool {
    pipeline::install_finished(rt);
    let (linked, jit) = (code.get().linked(), Jit::of(rt));
    let is_unavailable = jit.compilations.is_refused;
    let history = jit.history.of(code);
    history.is_uncompilable |=
        is_unavailable || linked.code.len() > MAX_BYTECODE_BYTES || linked.register_count > MAX_REGISTERS;
    if history.is_uncompilable || history.is_compiling {
        code.budget.set(if history.is_uncompilable { i32::MAX } else { POLL_BYTES });
    }
    !history.is_uncompilable && !history.is_compiling
}

fn start(rt: &mut Runtime, code: Gc<Code>, entry: crate::builder::Entry) {
    code.budget.set(POLL_BYTES);
    pipeline::start(rt, code, entry);
}

pub fn function_is_hot(rt: &mut Runtime, closure: Gc<Closure>) {
    // Installing sets a new budget, as does dropping what was compiled.
    if is_ready(rt, closure.code) && closure.code.budget.get() == i32::MAX {
        start(rt, closure.code, crate::builder::Entry::Call(closure));
    }
}

pub fn loop_is_hot(rt: &mut Runtime, code: Gc<Code>, back_edge: u32, registers: *const u64) -> Option<usize> {
    if let Some(entry) = compilation::loop_entry(rt, code, back_edge) {
        return Some(entry);
    }
    if is_ready(rt, code) && code.budget.get() < 0 {
        // SAFETY: the interpreter passes its frame, whose first register holds the closure unless an exit cleared it.
        let closure = unsafe { kickdown_runtime::Value::from_bits(registers.read()) }.to::<Closure>();
        // A function that is called again and again will soon start afresh, which gives better code.
        let is_first_try = code.state.get() != CodeState::Optimized && code.call_count.get() > 2;
        match closure.filter(|_| is_first_try && !Jit::of(rt).options.eager) {
            Some(closure) => start(rt, code, crate::builder::Entry::Call(closure)),
            None => start(rt, code, crate::builder::Entry::Loop { back_edge, closure }),
        }
    }
    compilation::loop_entry(rt, code, back_edge)
}
