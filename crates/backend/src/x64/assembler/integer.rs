//! Instructions on general registers.

use super::Size::{S8, S16, S32, S64};
use super::{Assembler, Cond, Gpr, GprOrMem, Map, Mem, Prefix, Size, Vex, needs_rex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alu {
    Add,
    Or,
    Adc,
    Sbb,
    And,
    Sub,
    Xor,
    Cmp,
}

/// One-operand arithmetic. The multiplications and divisions also use rdx:rax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not = 2,
    Neg,
    Mul,
    Imul,
    Div,
    Idiv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Rol = 0,
    Ror = 1,
    Shl = 4,
    Shr = 5,
    Sar = 7,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitCount {
    Bsf,
    Bsr,
    Tzcnt,
    Lzcnt,
    Popcnt,
}

/// Most opcodes come in pairs: the byte form, then the form for the other sizes.
fn sized(byte_opcode: u16, size: Size) -> u16 {
    byte_opcode | u16::from(size != S8)
}

impl Assembler {
    /// A register move or a load.
    pub fn mov(&mut self, size: Size, dst: Gpr, src: impl Into<GprOrMem>) {
        self.binary(size, sized(0x8a, size), dst, src.into());
    }

    pub fn store(&mut self, size: Size, dst: Mem, src: Gpr) {
        self.binary(size, sized(0x88, size), src, dst.into());
    }

    /// A 64-bit store sign-extends `imm`.
    pub fn store_imm(&mut self, size: Size, dst: Mem, imm: i32) {
        self.extended_imm(size, sized(0xc6, size), 0, dst.into(), size, imm);
    }

    /// Sets all 64 bits with the shortest instruction that leaves the flags alone.
    pub fn mov_imm(&mut self, dst: Gpr, imm: u64) {
        if let Ok(imm) = u32::try_from(imm) {
            self.short_form(false, 0xb8, dst);
            self.bytes(&imm.to_le_bytes());
        } else if let Ok(imm) = i32::try_from(imm as i64) {
            self.extended_imm(S64, 0xc7, 0, dst.into(), S32, imm);
        } else {
            self.mov_imm64(dst, imm);
        }
    }

    /// Always ten bytes, of which the last eight are `imm`, so that it can be patched.
    pub fn mov_imm64(&mut self, dst: Gpr, imm: u64) {
        self.short_form(true, 0xb8, dst);
        self.bytes(&imm.to_le_bytes());
    }

    /// Zero-extends a value of size `from` to 64 bits.
    pub fn movzx(&mut self, from: Size, dst: Gpr, src: impl Into<GprOrMem>) {
        let src = src.into();
        match from {
            S8 | S16 => self.legacy(S32, needs_rex(from, src), sized(0x0fb6, from), dst.0, src, 0),
            S32 | S64 => self.mov(from, dst, src),
        }
    }

    /// Sign-extends a value of size `from` to size `to`.
    pub fn movsx(&mut self, to: Size, from: Size, dst: Gpr, src: impl Into<GprOrMem>) {
        debug_assert!(from <= to);
        let src = src.into();
        match from {
            _ if from == to => self.mov(to, dst, src),
            S8 | S16 => self.legacy(to, needs_rex(from, src), sized(0x0fbe, from), dst.0, src, 0),
            S32 | S64 => self.binary(S64, 0x63, dst, src),
        }
    }

    pub fn lea(&mut self, size: Size, dst: Gpr, address: Mem) {
        debug_assert!(size != S8);
        self.binary(size, 0x8d, dst, address.into());
    }

    /// Swaps two registers.
    pub fn xchg(&mut self, size: Size, a: Gpr, b: Gpr) {
        self.binary(size, sized(0x86, size), b, a.into());
    }

    pub fn alu(&mut self, op: Alu, size: Size, dst: Gpr, src: impl Into<GprOrMem>) {
        self.binary(size, sized(op as u16 * 8 + 2, size), dst, src.into());
    }

    /// Arithmetic whose left operand and destination is memory.
    pub fn alu_mem(&mut self, op: Alu, size: Size, dst: Mem, src: Gpr) {
        self.binary(size, sized(op as u16 * 8, size), src, dst.into());
    }

    /// `imm` is truncated or sign-extended to `size`.
    pub fn alu_imm(&mut self, op: Alu, size: Size, dst: impl Into<GprOrMem>, imm: i32) {
        let short = size != S8 && i8::try_from(imm).is_ok();
        let (opcode, imm_size) = if short { (0x83, S8) } else { (sized(0x80, size), size) };
        self.extended_imm(size, opcode, op as u8, dst.into(), imm_size, imm);
    }

    pub fn cmp(&mut self, size: Size, left: Gpr, right: impl Into<GprOrMem>) {
        self.alu(Alu::Cmp, size, left, right);
    }

    pub fn cmp_imm(&mut self, size: Size, left: impl Into<GprOrMem>, imm: i32) {
        self.alu_imm(Alu::Cmp, size, left, imm);
    }

    pub fn test(&mut self, size: Size, left: impl Into<GprOrMem>, right: Gpr) {
        self.binary(size, sized(0x84, size), right, left.into());
    }

    pub fn test_imm(&mut self, size: Size, left: impl Into<GprOrMem>, imm: i32) {
        self.extended_imm(size, sized(0xf6, size), 0, left.into(), size, imm);
    }

    pub fn imul(&mut self, size: Size, dst: Gpr, src: impl Into<GprOrMem>) {
        debug_assert!(size != S8);
        self.binary(size, 0x0faf, dst, src.into());
    }

    /// `dst = src * imm`
    pub fn imul_imm(&mut self, size: Size, dst: Gpr, src: impl Into<GprOrMem>, imm: i32) {
        debug_assert!(size != S8);
        let (opcode, imm_size) = if i8::try_from(imm).is_ok() { (0x6b, S8) } else { (0x69, size) };
        self.extended_imm(size, opcode, dst.0, src.into(), imm_size, imm);
    }

    pub fn unary(&mut self, op: Unary, size: Size, operand: impl Into<GprOrMem>) {
        self.extended(size, sized(0xf6, size), op as u8, operand.into());
    }

    /// Fills edx with the sign of eax.
    pub fn cdq(&mut self) {
        self.bytes(&[0x99]);
    }

    /// Fills rdx with the sign of rax.
    pub fn cqo(&mut self) {
        self.bytes(&[0x48, 0x99]);
    }

    pub fn shift_imm(&mut self, op: Shift, size: Size, dst: impl Into<GprOrMem>, count: u8) {
        self.extended_imm(size, sized(0xc0, size), op as u8, dst.into(), S8, count.into());
    }

    pub fn shift_cl(&mut self, op: Shift, size: Size, dst: impl Into<GprOrMem>) {
        self.extended(size, sized(0xd2, size), op as u8, dst.into());
    }

    /// BMI2's shlx, shrx and sarx: any registers, 32 or 64 bits, flags untouched. There is no such rotation.
    pub fn shiftx(&mut self, op: Shift, size: Size, dst: Gpr, src: impl Into<GprOrMem>, count: Gpr) {
        debug_assert!(size >= S32);
        let prefix = match op {
            Shift::Shl => Prefix::P66,
            Shift::Sar => Prefix::PF3,
            Shift::Shr => Prefix::PF2,
            Shift::Rol | Shift::Ror => unreachable!("rotations take their count in cl"),
        };
        self.vex(Vex::new(prefix, Map::M0F38, 0xf7).w(size == S64), dst.0, count.0, src.into().raw(), None);
    }

    /// Rotates right into another register, flags untouched.
    pub fn rorx(&mut self, size: Size, dst: Gpr, src: impl Into<GprOrMem>, count: u8) {
        debug_assert!(size >= S32);
        self.vex(Vex::new(Prefix::PF2, Map::M0F3A, 0xf0).w(size == S64), dst.0, 0, src.into().raw(), Some(count));
    }

    /// Copies a bit to the carry flag ([`Cond::Below`]).
    pub fn bt(&mut self, size: Size, bits: impl Into<GprOrMem>, index: Gpr) {
        debug_assert!(size != S8);
        self.binary(size, 0x0fa3, index, bits.into());
    }

    pub fn bt_imm(&mut self, size: Size, bits: impl Into<GprOrMem>, index: u8) {
        debug_assert!(size != S8);
        self.extended_imm(size, 0x0fba, 4, bits.into(), S8, index.into());
    }

    pub fn bit_count(&mut self, op: BitCount, size: Size, dst: Gpr, src: impl Into<GprOrMem>) {
        debug_assert!(size != S8);
        if !matches!(op, BitCount::Bsf | BitCount::Bsr) {
            self.bytes(&[0xf3]);
        }
        let opcode = match op {
            BitCount::Bsf | BitCount::Tzcnt => 0x0fbc,
            BitCount::Bsr | BitCount::Lzcnt => 0x0fbd,
            BitCount::Popcnt => 0x0fb8,
        };
        self.binary(size, opcode, dst, src.into());
    }

    /// Writes the low byte only.
    pub fn setcc(&mut self, cond: Cond, dst: impl Into<GprOrMem>) {
        self.extended(S8, 0x0f90 | cond as u16, 0, dst.into());
    }

    pub fn cmov(&mut self, cond: Cond, size: Size, dst: Gpr, src: impl Into<GprOrMem>) {
        debug_assert!(size != S8);
        self.binary(size, 0x0f40 | cond as u16, dst, src.into());
    }

    pub fn push(&mut self, src: impl Into<GprOrMem>) {
        match src.into() {
            GprOrMem::Reg(register) => self.short_form(false, 0x50, register),
            memory => self.extended(S32, 0xff, 6, memory),
        }
    }

    /// Pushes `imm`, sign-extended to 64 bits.
    pub fn push_imm(&mut self, imm: i32) {
        if let Ok(imm) = i8::try_from(imm) {
            self.bytes(&[0x6a, imm as u8]);
        } else {
            self.bytes(&[0x68]);
            self.bytes(&imm.to_le_bytes());
        }
    }

    pub fn pop(&mut self, dst: impl Into<GprOrMem>) {
        match dst.into() {
            GprOrMem::Reg(register) => self.short_form(false, 0x58, register),
            memory => self.extended(S32, 0x8f, 0, memory),
        }
    }
}
