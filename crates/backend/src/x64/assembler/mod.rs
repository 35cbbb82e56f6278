//! An x86-64 encoder. Operands are in Intel order, destination first, and the output is position independent.
//!
//! This file has the buffer, labels, control flow and the two encodings (legacy and VEX) that all instructions share.

mod float;
mod integer;
mod operands;
#[cfg(test)]
mod tests;

pub use float::{FloatLogic, FloatOp, Precision, Rounding};
pub use integer::{Alu, BitCount, Shift, Unary};
pub use operands::*;

const UNBOUND: u32 = u32::MAX;

/// The mandatory prefix that selects among instructions with one opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    None,
    P66,
    PF3,
    PF2,
}

/// The opcode map of a VEX instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Map {
    M0F = 1,
    M0F38,
    M0F3A,
}

/// A VEX opcode, as Intel's manual writes it: `VEX.L.prefix.map.W opcode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vex {
    prefix: Prefix,
    map: Map,
    opcode: u8,
    w: bool,
    l: bool,
}

impl Vex {
    /// The 128-bit or scalar form, with W clear.
    pub const fn new(prefix: Prefix, map: Map, opcode: u8) -> Vex {
        Vex { prefix, map, opcode, w: false, l: false }
    }

    pub const fn w(self, w: bool) -> Vex {
        Vex { w, ..self }
    }

    /// The 256-bit form.
    pub const fn ymm(self) -> Vex {
        Vex { l: true, ..self }
    }
}

/// A 32-bit field to which a label's offset is still to be added.
struct Fixup {
    at: u32,
    label: Label,
}

#[derive(Default)]
pub struct Assembler {
    code: Vec<u8>,
    labels: Vec<u32>,
    fixups: Vec<Fixup>,
}

impl Assembler {
    pub fn new() -> Assembler {
        Assembler { code: Vec::with_capacity(1024), ..Assembler::default() }
    }

    /// Where the next instruction will start.
    pub fn offset(&self) -> usize {
        self.code.len()
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        debug_assert!(self.label_offset(label).is_none(), "label bound twice");
        self.labels[label.0 as usize] = self.code.len() as u32;
    }

    /// A new label, bound at the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    /// Where the label is, once bound. Code never moves, so this is final.
    pub fn label_offset(&self, label: Label) -> Option<usize> {
        let offset = self.labels[label.0 as usize];
        (offset != UNBOUND).then_some(offset as usize)
    }

    /// The machine code. Every label that was used must be bound.
    pub fn finish(mut self) -> Vec<u8> {
        for fixup in &self.fixups {
            let target = self.label_offset(fixup.label).expect("a used label is bound") as i32;
            let field = self.code[fixup.at as usize..].first_chunk_mut().expect("a fixup is inside the code");
            *field = i32::from_le_bytes(*field).wrapping_add(target).to_le_bytes();
        }
        self.code
    }

    /// Raw data, such as constants.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.code.extend_from_slice(bytes);
    }

    /// `length` bytes of padding, in as few instructions as possible.
    pub fn nop(&mut self, mut length: usize) {
        const NOPS: [&[u8]; 9] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0],
            &[0x0f, 0x1f, 0x40, 0],
            &[0x0f, 0x1f, 0x44, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
            &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
            &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        ];
        while length > 0 {
            let nop = NOPS[length.min(NOPS.len()) - 1];
            self.bytes(nop);
            length -= nop.len();
        }
    }

    /// Pads with nops to a multiple of `alignment`.
    pub fn align(&mut self, alignment: usize) {
        self.nop(self.offset().next_multiple_of(alignment) - self.offset());
    }

    /// Two bytes when the target is bound and near, else five.
    pub fn jmp(&mut self, target: Label) {
        self.branch(0xeb, &[0xe9], target);
    }

    /// Two bytes when the target is bound and near, else six.
    pub fn jcc(&mut self, cond: Cond, target: Label) {
        self.branch(0x70 | cond as u8, &[0x0f, 0x80 | cond as u8], target);
    }

    pub fn call(&mut self, target: Label) {
        self.code.push(0xe8);
        self.relative(target, 0);
    }

    pub fn jmp_indirect(&mut self, target: impl Into<GprOrMem>) {
        self.extended(Size::S32, 0xff, 4, target.into());
    }

    pub fn call_indirect(&mut self, target: impl Into<GprOrMem>) {
        self.extended(Size::S32, 0xff, 2, target.into());
    }

    pub fn ret(&mut self) {
        self.code.push(0xc3);
    }

    pub fn ud2(&mut self) {
        self.bytes(&[0x0f, 0x0b]);
    }

    /// Jumps to entry `index` (64 bits, in range) of a [`jump_table`](Self::jump_table). Clobbers both registers.
    pub fn jmp_through_table(&mut self, table: Label, index: Gpr, scratch: Gpr) {
        self.lea(Size::S64, scratch, Mem::label(table));
        self.movsx(Size::S64, Size::S32, index, Mem::indexed(scratch, index, 4, 0));
        self.alu(Alu::Add, Size::S64, scratch, index);
        self.jmp_indirect(scratch);
    }

    /// Binds `table` to a list of 32-bit distances from it to the targets.
    pub fn jump_table(&mut self, table: Label, targets: &[Label]) {
        self.align(4);
        self.bind(table);
        let start = self.offset() as i32;
        for &target in targets {
            self.label_field(target, -start);
        }
    }

    /// Any VEX instruction. `reg` and `vvvv` are register numbers; `vvvv` is 0 where the instruction has none.
    pub fn vex(&mut self, op: Vex, reg: u8, vvvv: u8, rm: impl Into<RawOperand>, imm: Option<u8>) {
        self.encode_vex(op, reg, vvvv, rm.into(), imm);
    }

    fn encode_vex(&mut self, op: Vex, reg: u8, vvvv: u8, rm: RawOperand, imm: Option<u8>) {
        let rxb = extension_bits(reg, rm);
        let tail = ((!vvvv & 15) << 3) | (u8::from(op.l) << 2) | op.prefix as u8;
        if rxb & 3 == 0 && !op.w && op.map == Map::M0F {
            self.bytes(&[0xc5, ((!rxb & 4) << 5) | tail, op.opcode]);
        } else {
            self.bytes(&[0xc4, (!rxb << 5) | op.map as u8, (u8::from(op.w) << 7) | tail, op.opcode]);
        }
        self.modrm(reg, rm, usize::from(imm.is_some()));
        self.code.extend(imm);
    }

    fn branch(&mut self, short: u8, near: &[u8], target: Label) {
        let distance = self.label_offset(target).map(|offset| offset as isize - (self.offset() as isize + 2));
        if let Some(Ok(distance)) = distance.map(i8::try_from) {
            self.bytes(&[short, distance as u8]);
        } else {
            self.bytes(near);
            self.relative(target, 0);
        }
    }

    /// The distance from the end of this field to the label, plus `addend`.
    fn relative(&mut self, label: Label, addend: i32) {
        self.label_field(label, addend.wrapping_sub(self.offset() as i32 + 4));
    }

    fn label_field(&mut self, label: Label, addend: i32) {
        self.fixups.push(Fixup { at: self.offset() as u32, label });
        self.bytes(&addend.to_le_bytes());
    }

    /// An instruction whose ModRM `reg` field is a register.
    fn binary(&mut self, size: Size, opcode: u16, reg: Gpr, rm: GprOrMem) {
        let rex = needs_rex(size, reg.into()) || needs_rex(size, rm);
        self.legacy(size, rex, opcode, reg.0, rm, 0);
    }

    /// An instruction whose ModRM `reg` field is part of the opcode.
    fn extended(&mut self, size: Size, opcode: u16, extension: u8, rm: GprOrMem) {
        self.legacy(size, needs_rex(size, rm), opcode, extension, rm, 0);
    }

    /// As [`extended`](Self::extended), followed by an immediate of `imm_size`, which is at most 32 bits.
    fn extended_imm(&mut self, size: Size, opcode: u16, extension: u8, rm: GprOrMem, imm_size: Size, imm: i32) {
        let length = imm_size.bytes().min(4);
        self.legacy(size, needs_rex(size, rm), opcode, extension, rm, length);
        self.bytes(&imm.to_le_bytes()[..length]);
    }

    fn legacy(&mut self, size: Size, force_rex: bool, opcode: u16, reg: u8, rm: GprOrMem, imm_length: usize) {
        let rm = rm.raw();
        if size == Size::S16 {
            self.code.push(0x66);
        }
        let rex = (u8::from(size == Size::S64) << 3) | extension_bits(reg, rm);
        if rex != 0 || force_rex {
            self.code.push(0x40 | rex);
        }
        if opcode > 0xff {
            self.code.push((opcode >> 8) as u8);
        }
        self.code.push(opcode as u8);
        self.modrm(reg, rm, imm_length);
    }

    /// An instruction with its register in the opcode's low bits.
    fn short_form(&mut self, w: bool, opcode: u8, register: Gpr) {
        let rex = (u8::from(w) << 3) | (register.0 >> 3);
        if rex != 0 {
            self.code.push(0x40 | rex);
        }
        self.code.push(opcode | (register.0 & 7));
    }

    fn modrm(&mut self, reg: u8, rm: RawOperand, imm_length: usize) {
        // In the address fields, rsp's number means "a SIB byte" or "no index", and rbp's means "no base".
        const ESCAPE: u8 = 4;
        const NO_BASE: u8 = 5;
        let reg = (reg & 7) << 3;
        let mem = match rm {
            RegOrMem::Reg(number) => return self.code.push(0xc0 | reg | (number & 7)),
            RegOrMem::Mem(mem) => mem,
        };
        let scaled_index = (mem.scale_log2 << 6) | (mem.index.map_or(ESCAPE, |index| index.0 & 7) << 3);
        match mem.base {
            Base::Label(label) => {
                self.code.push(reg | NO_BASE);
                self.relative(label, mem.disp.wrapping_sub(imm_length as i32));
            }
            Base::None => {
                self.bytes(&[reg | ESCAPE, scaled_index | NO_BASE]);
                self.bytes(&mem.disp.to_le_bytes());
            }
            Base::Register(base) => {
                let base = base.0 & 7;
                let mode = match mem.disp {
                    0 if base != NO_BASE => 0,
                    -128..=127 => 0x40,
                    _ => 0x80,
                };
                if mem.index.is_some() || base == ESCAPE {
                    self.bytes(&[mode | reg | ESCAPE, scaled_index | base]);
                } else {
                    self.code.push(mode | reg | base);
                }
                match mode {
                    0 => {}
                    0x40 => self.code.push(mem.disp as u8),
                    _ => self.bytes(&mem.disp.to_le_bytes()),
                }
            }
        }
    }
}

/// The R, X and B bits: the fourth bit of each register number.
fn extension_bits(reg: u8, rm: RawOperand) -> u8 {
    let (index, base) = match rm {
        RegOrMem::Reg(number) => (0, number),
        RegOrMem::Mem(mem) => {
            (mem.index.map_or(0, |index| index.0), if let Base::Register(base) = mem.base { base.0 } else { 0 })
        }
    };
    ((reg >> 3) << 2) | ((index >> 3) << 1) | (base >> 3)
}

/// Without a REX prefix, byte registers 4 to 7 are ah, ch, dh and bh.
fn needs_rex(size: Size, operand: GprOrMem) -> bool {
    size == Size::S8 && matches!(operand, RegOrMem::Reg(Gpr(4..=7)))
}
