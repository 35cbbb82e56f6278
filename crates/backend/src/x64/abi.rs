//! The calling convention.
//!
//! A frame is `push rbp; mov rbp, rsp; sub rsp, N`: spill slots below the frame pointer, and the outgoing arguments
//! at the stack pointer, which stays fixed and 16-aligned. Argument `i` of a script call has the slot `[rsp + 8 * i]`.
//! The first four travel in registers and leave their slots to the callee. A script call preserves only the pinned
//! registers, and returns its result in rax, or zero if it threw.

use super::assembler::*;

pub const RUNTIME: Gpr = R13;
/// Holds `tagged::NUMBER_TAG`.
pub const TAG: Gpr = R14;
/// Never allocated: any instruction may overwrite these two.
pub const SCRATCH: Gpr = R11;
pub const FLOAT_SCRATCH: Xmm = Xmm(15);

pub const CALLEE: Gpr = RDI;
pub const THIS: Gpr = RSI;
pub const ARGUMENT_COUNT: Gpr = RAX;
pub const ARGUMENTS: [Gpr; 4] = [RDX, RCX, R8, R9];

pub const C_ARGUMENTS: [Gpr; 6] = [RDI, RSI, RDX, RCX, R8, R9];
/// The allocatable registers that a C function may overwrite, and those that it keeps.
pub const C_VOLATILE: [Gpr; 8] = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10];
pub const C_PRESERVED: [Gpr; 3] = [RBX, R12, R15];

pub fn allocatable_floats() -> impl Iterator<Item = Xmm> {
    (0..FLOAT_SCRATCH.0).map(Xmm)
}

pub fn incoming_argument(index: usize) -> Mem {
    Mem::base(RBP, 16 + 8 * index as i32)
}

pub fn outgoing_argument(index: usize) -> Mem {
    Mem::base(RSP, 8 * index as i32)
}

pub fn runtime_field(offset: i32) -> Mem {
    Mem::base(RUNTIME, offset)
}

impl Assembler {
    pub(super) fn enter_frame(&mut self) {
        self.push(RBP);
        self.mov(Size::S64, RBP, RSP);
    }

    pub(super) fn leave_frame(&mut self) {
        self.mov(Size::S64, RSP, RBP);
        self.pop(RBP);
    }
}
