//! AVX2 loops that pass over 32 bytes at a time. They never read outside the subject: scalar loops take the rest.

use kickdown_backend::x64::assembler::Size::{S32, S64};
use kickdown_backend::x64::assembler::*;

use super::generator::{Generator, LAST_START, POSITION, START};
use crate::char_set::ByteSet;
use crate::text::Width;

const fn avx2(map: Map, opcode: u8) -> Vex {
    Vex::new(Prefix::P66, map, opcode).ymm()
}

const LOAD: Vex = Vex::new(Prefix::PF3, Map::M0F, 0x6f).ymm();
const AND: Vex = avx2(Map::M0F, 0xdb);
const OR: Vex = avx2(Map::M0F, 0xeb);
const XOR: Vex = avx2(Map::M0F, 0xef);
const EQUAL_BYTES: Vex = avx2(Map::M0F, 0x74);
const EQUAL_WORDS: Vex = avx2(Map::M0F, 0x75);
const MIN_BYTES: Vex = avx2(Map::M0F, 0xda);
const SHUFFLE_BYTES: Vex = avx2(Map::M0F38, 0x00);
const SIGN_BITS: Vex = avx2(Map::M0F, 0xd7);
/// With 2 in the `reg` field, and the destination in `vvvv`.
const SHIFT_WORDS_RIGHT: Vex = avx2(Map::M0F, 0x71);

const RESULT: Xmm = Xmm(0);
const INPUT: Xmm = Xmm(1);
const FIRST: Xmm = Xmm(2);
const SECOND: Xmm = Xmm(3);

impl Generator<'_> {
    fn lanes(&self) -> i32 {
        32 / self.program.width.bytes() as i32
    }

    fn vector(&mut self, op: Vex, dst: Xmm, left: Xmm, right: impl Into<RawOperand>) {
        self.asm.vex(op, dst.0, left.0, right, None);
    }

    fn load_vector(&mut self, dst: Xmm, source: Mem) {
        self.asm.vex(LOAD, dst.0, 0, source, None);
    }

    /// A vector that repeats `pattern`.
    fn constant(&mut self, pattern: &[u8]) -> Mem {
        const RECENT: usize = 32;
        let bytes = std::array::from_fn(|index| pattern[index % pattern.len()]);
        let known =
            self.tables.vectors.iter().rev().take(RECENT).find(|(_, known)| *known == bytes).map(|entry| entry.0);
        Mem::label(known.unwrap_or_else(|| {
            let label = self.asm.new_label();
            self.tables.vectors.push((label, bytes));
            label
        }))
    }

    pub fn leave_vectors(&mut self) {
        if !self.tables.vectors.is_empty() {
            self.asm.vzeroupper();
        }
    }

    /// Adds to `index` the number of units before the first set bit of rax, which has a bit for each byte.
    fn advance_to_first_bit(&mut self, index: Gpr) {
        self.asm.bit_count(BitCount::Tzcnt, S32, RAX, RAX);
        if self.program.width == Width::Utf16 {
            self.asm.shift_imm(Shift::Shr, S32, RAX, 1);
        }
        self.asm.alu(Alu::Add, S64, index, RAX);
    }

    /// Moves `START` to a position whose low bytes may pass the filters, or to where too few starts are left.
    pub fn filter_by_vectors(&mut self, found: Label, too_few: Label) {
        let (program, lanes) = (self.program, self.lanes());
        self.add(START, -lanes);
        let step = self.asm.here();
        self.add(START, lanes);
        self.asm.lea(S64, RAX, Mem::base(START, lanes - 1));
        self.jump_if(RAX, Cond::Above, LAST_START, too_few);
        for (index, filter) in program.plan.filters.iter().enumerate() {
            self.load_vector(INPUT, self.unit(START, filter.offset as i32));
            self.mark_members(if index == 0 { RESULT } else { INPUT }, filter.low_bytes);
            if index > 0 {
                self.vector(MIN_BYTES, RESULT, RESULT, INPUT);
            }
        }
        self.vector(XOR, INPUT, INPUT, INPUT);
        self.vector(EQUAL_BYTES, RESULT, RESULT, INPUT);
        self.asm.vex(SIGN_BITS, RAX.0, 0, RESULT, None);
        self.asm.alu_imm(Alu::Xor, S32, RAX, -1);
        if program.width == Width::Utf16 {
            self.asm.alu_imm(Alu::And, S32, RAX, 0x5555_5555);
        }
        self.asm.jcc(Cond::Equal, step);
        self.advance_to_first_bit(START);
        self.asm.jmp(found);
    }

    /// Makes a byte of `dst` non-zero wherever that of `INPUT` is in the set, and perhaps elsewhere.
    fn mark_members(&mut self, dst: Xmm, set: ByteSet) {
        if let (1, Some(only)) = (set.count(), set.members().next()) {
            let only = self.constant(&[only]);
            return self.vector(EQUAL_BYTES, dst, INPUT, only);
        }
        // Each nibble selects a mask, and a member's masks share a bit. This is exact for sets within ASCII.
        let (mut by_low, mut by_high) = ([0; 16], [0; 16]);
        for byte in set.members().map(usize::from) {
            by_low[byte % 16] |= 1 << (byte / 16 % 8);
            by_high[byte / 16] = 1 << (byte / 16 % 8);
        }
        let nibble = self.constant(&[0x0f]);
        self.asm.vex(SHIFT_WORDS_RIGHT, 2, FIRST.0, INPUT, Some(4));
        for (nibbles, table) in [(INPUT, by_low), (FIRST, by_high)] {
            let table = self.constant(&table);
            self.vector(AND, nibbles, nibbles, nibble);
            self.load_vector(SECOND, table);
            self.vector(SHUFFLE_BYTES, nibbles, SECOND, nibbles);
        }
        self.vector(AND, dst, INPUT, FIRST);
    }

    /// Jumps to `stopped` with the position at the first of the `stops`, or falls through when `limit` is near.
    pub fn scan_by_vectors(&mut self, stops: &[u16], limit: Gpr, stopped: Label) {
        let (width, lanes) = (self.program.width, self.lanes());
        let too_few = self.asm.new_label();
        self.add(POSITION, -lanes);
        let step = self.asm.here();
        self.add(POSITION, lanes);
        self.asm.lea(S64, RAX, Mem::base(POSITION, lanes));
        self.jump_if(RAX, Cond::Above, limit, too_few);
        self.load_vector(INPUT, self.unit(POSITION, 0));
        for (index, stop) in stops.iter().enumerate() {
            let stop = self.constant(&stop.to_le_bytes()[..width.bytes()]);
            let equal = if width == Width::Latin1 { EQUAL_BYTES } else { EQUAL_WORDS };
            self.vector(equal, if index == 0 { RESULT } else { FIRST }, INPUT, stop);
            if index > 0 {
                self.vector(OR, RESULT, RESULT, FIRST);
            }
        }
        self.asm.vex(SIGN_BITS, RAX.0, 0, RESULT, None);
        self.asm.test(S32, RAX, RAX);
        self.asm.jcc(Cond::Equal, step);
        self.advance_to_first_bit(POSITION);
        self.asm.jmp(stopped);
        self.asm.bind(too_few);
    }
}
