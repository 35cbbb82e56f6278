//! Scalar floating point, in VEX form.
//!
//! Where an instruction takes `upper`, the rest of the destination is copied from that register, so the result
//! waits for it: pass one that is ready.

use super::{Assembler, Gpr, GprOrMem, Map, Mem, Prefix, Size, Vex, Xmm, XmmOrMem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    F32,
    F64,
}

impl Precision {
    fn scalar(self, opcode: u8) -> Vex {
        Vex::new(if self == Precision::F32 { Prefix::PF3 } else { Prefix::PF2 }, Map::M0F, opcode)
    }

    fn packed(self, opcode: u8) -> Vex {
        Vex::new(if self == Precision::F32 { Prefix::None } else { Prefix::P66 }, Map::M0F, opcode)
    }
}

/// `Min` and `Max` give the right operand when either is NaN or both are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add = 0x58,
    Mul = 0x59,
    Sub = 0x5c,
    Min = 0x5d,
    Div = 0x5e,
    Max = 0x5f,
}

/// Bit operations on all 128 bits. `AndNot` inverts the left operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatLogic {
    And = 0x54,
    AndNot,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
}

impl Assembler {
    pub fn float_op(&mut self, op: FloatOp, precision: Precision, dst: Xmm, left: Xmm, right: impl Into<XmmOrMem>) {
        self.vex(precision.scalar(op as u8), dst.0, left.0, right.into().raw(), None);
    }

    /// A memory operand is 16 bytes, at any alignment.
    pub fn float_logic(&mut self, op: FloatLogic, dst: Xmm, left: Xmm, right: impl Into<XmmOrMem>) {
        self.vex(Precision::F32.packed(op as u8), dst.0, left.0, right.into().raw(), None);
    }

    pub fn sqrt(&mut self, precision: Precision, dst: Xmm, upper: Xmm, src: impl Into<XmmOrMem>) {
        self.vex(precision.scalar(0x51), dst.0, upper.0, src.into().raw(), None);
    }

    pub fn round(&mut self, mode: Rounding, precision: Precision, dst: Xmm, upper: Xmm, src: impl Into<XmmOrMem>) {
        const NO_INEXACT_EXCEPTION: u8 = 8;
        let op = Vex::new(Prefix::P66, Map::M0F3A, 0x0a + precision as u8);
        self.vex(op, dst.0, upper.0, src.into().raw(), Some(mode as u8 | NO_INEXACT_EXCEPTION));
    }

    /// Sets the flags as an unsigned comparison does; a NaN sets parity, zero and carry.
    pub fn ucomis(&mut self, precision: Precision, left: Xmm, right: impl Into<XmmOrMem>) {
        self.vex(precision.packed(0x2e), left.0, 0, right.into().raw(), None);
    }

    /// Converts a signed integer of 32 or 64 bits.
    pub fn int_to_float(&mut self, to: Precision, from: Size, dst: Xmm, upper: Xmm, src: impl Into<GprOrMem>) {
        self.vex(to.scalar(0x2a).w(is_wide(from)), dst.0, upper.0, src.into().raw(), None);
    }

    /// Rounds toward zero. NaN and values out of range give the smallest integer.
    pub fn truncate_to_int(&mut self, to: Size, from: Precision, dst: Gpr, src: impl Into<XmmOrMem>) {
        self.vex(from.scalar(0x2c).w(is_wide(to)), dst.0, 0, src.into().raw(), None);
    }

    /// As [`truncate_to_int`](Self::truncate_to_int), but to the nearest integer, ties to even.
    pub fn round_to_int(&mut self, to: Size, from: Precision, dst: Gpr, src: impl Into<XmmOrMem>) {
        self.vex(from.scalar(0x2d).w(is_wide(to)), dst.0, 0, src.into().raw(), None);
    }

    pub fn f32_to_f64(&mut self, dst: Xmm, upper: Xmm, src: impl Into<XmmOrMem>) {
        self.vex(Precision::F32.scalar(0x5a), dst.0, upper.0, src.into().raw(), None);
    }

    pub fn f64_to_f32(&mut self, dst: Xmm, upper: Xmm, src: impl Into<XmmOrMem>) {
        self.vex(Precision::F64.scalar(0x5a), dst.0, upper.0, src.into().raw(), None);
    }

    /// movd or movq: the bits, unconverted.
    pub fn mov_to_xmm(&mut self, size: Size, dst: Xmm, src: impl Into<GprOrMem>) {
        self.vex(Vex::new(Prefix::P66, Map::M0F, 0x6e).w(is_wide(size)), dst.0, 0, src.into().raw(), None);
    }

    pub fn mov_from_xmm(&mut self, size: Size, dst: impl Into<GprOrMem>, src: Xmm) {
        self.vex(Vex::new(Prefix::P66, Map::M0F, 0x7e).w(is_wide(size)), src.0, 0, dst.into().raw(), None);
    }

    /// Copies 128 bits, from a register or from memory at any alignment.
    pub fn mov_xmm(&mut self, dst: Xmm, src: impl Into<XmmOrMem>) {
        self.vex(Precision::F32.packed(0x10), dst.0, 0, src.into().raw(), None);
    }

    /// Stores 128 bits, at any alignment.
    pub fn store_xmm(&mut self, dst: Mem, src: Xmm) {
        self.vex(Precision::F32.packed(0x11), src.0, 0, dst, None);
    }

    pub fn load_float(&mut self, precision: Precision, dst: Xmm, src: Mem) {
        self.vex(precision.scalar(0x10), dst.0, 0, src, None);
    }

    pub fn store_float(&mut self, precision: Precision, dst: Mem, src: Xmm) {
        self.vex(precision.scalar(0x11), src.0, 0, dst, None);
    }

    pub fn vzeroupper(&mut self) {
        self.bytes(&[0xc5, 0xf8, 0x77]);
    }
}

fn is_wide(size: Size) -> bool {
    debug_assert!(size >= Size::S32);
    size == Size::S64
}
