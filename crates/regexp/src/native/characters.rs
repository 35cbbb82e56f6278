//! Machine code that tests characters. Testing a unit clobbers rax only.

use kickdown_backend::x64::assembler::Size::{S8, S16, S32, S64};
use kickdown_backend::x64::assembler::*;

use super::generator::{Generator, LENGTH, POSITION, TABLES, TEXT};
use crate::char_set::ByteSet;
use crate::program::{ClassId, Program, Test};
use crate::text::{ASTRAL_START, CODE_POINTS_END, LEAD_START, TRAIL_START, Width};

/// Data and subroutines that go after the code, made as they are asked for.
pub struct Tables {
    pub label: Label,
    /// Each table has a byte for each unit below 256, and serves eight classes, one in each bit.
    bytes: Vec<u8>,
    slots_used: usize,
    /// By class: its bit among the tables, and the subroutine that tests its members from 256 up.
    slots: Vec<Option<usize>>,
    searches: Vec<Option<Label>>,
    pub vectors: Vec<(Label, [u8; 32])>,
}

impl Tables {
    pub fn new(asm: &mut Assembler, program: &Program) -> Tables {
        let count = program.classes.len();
        let (slots, searches) = (vec![None; count], vec![None; count]);
        Tables { label: asm.new_label(), bytes: Vec::new(), slots_used: 0, slots, searches, vectors: Vec::new() }
    }

    /// The table's offset and the class's mask.
    fn slot(&mut self, class: ClassId, members: ByteSet) -> (i32, u8) {
        let place = |slot: usize| (slot / 8 * 256, 1u8 << (slot % 8));
        let slot = *self.slots[class as usize].get_or_insert_with(|| {
            let (table, mask) = place(self.slots_used);
            self.bytes.resize(table + 256, 0);
            members.members().for_each(|byte| self.bytes[table + usize::from(byte)] |= mask);
            self.slots_used += 1;
            self.slots_used - 1
        });
        (place(slot).0 as i32, place(slot).1)
    }
}

impl Generator<'_> {
    pub fn unit_size(&self) -> Size {
        if self.program.width == Width::Latin1 { S8 } else { S16 }
    }

    /// The unit `offset` places after `index`.
    pub fn unit(&self, index: Gpr, offset: i32) -> Mem {
        let bytes = self.program.width.bytes();
        Mem::indexed(TEXT, index, bytes as u8, offset * bytes as i32)
    }

    pub fn load_unit(&mut self, register: Gpr, unit: Mem) {
        self.asm.movzx(self.unit_size(), register, unit);
    }

    /// Jumps if the unit in rax is 256 or more.
    pub fn jump_unless_byte(&mut self, target: Label) {
        if self.program.width == Width::Utf16 {
            self.asm.cmp_imm(S32, RAX, 0xff);
            self.asm.jcc(Cond::Above, target);
        }
    }

    /// Jumps unless `count` units lie next to the position.
    pub fn require_units(&mut self, count: i32, backward: bool, otherwise: Label) {
        if backward {
            self.asm.cmp_imm(S32, POSITION, count);
            self.asm.jcc(Cond::Below, otherwise);
        } else if count == 1 {
            self.jump_if(POSITION, Cond::AboveOrEqual, LENGTH, otherwise);
        } else {
            self.asm.lea(S64, RAX, Mem::base(POSITION, count));
            self.jump_if(RAX, Cond::Above, LENGTH, otherwise);
        }
    }

    pub fn peek(&mut self, test: Test, backward: bool, at_edge: Option<Label>, otherwise: Label) {
        if let (Test::Class(class), Some(_)) = (test, at_edge)
            && let class = &self.program.classes[class as usize]
            && class.low == ByteSet::EMPTY
            && class.high.is_empty()
        {
            if backward {
                self.asm.test(S32, POSITION, POSITION);
            } else {
                self.asm.cmp(S32, POSITION, LENGTH);
            }
            return self.asm.jcc(Cond::NotEqual, otherwise);
        }
        self.require_units(1, backward, at_edge.unwrap_or(otherwise));
        self.test_unit(test, self.unit(POSITION, -i32::from(backward)), otherwise);
    }

    /// Tests the units from `offset` on, comparing up to four bytes of literals at once, and those before the classes.
    pub fn test_text(&mut self, tests: &[Test], offset: i32, otherwise: Label) {
        let unit_bytes = self.program.width.bytes();
        let mut index = 0;
        while index < tests.len() {
            let literals = tests[index..].iter().take(4 / unit_bytes).map_while(|test| match *test {
                Test::Masked { value, ignored } => Some((u32::from(value), u32::from(ignored))),
                Test::Class(_) => None,
            });
            let Some(count) = literals.clone().count().checked_ilog2().map(|log| 1 << log) else {
                index += 1;
                continue;
            };
            let (value, ignored) = literals
                .take(count)
                .zip((0..).step_by(8 * unit_bytes))
                .fold((0, 0), |(values, masks), ((value, ignored), shift)| {
                    (values | value << shift, masks | ignored << shift)
                });
            let size = [S8, S16, S32][(count * unit_bytes).ilog2() as usize];
            self.test_masked(size, self.unit(POSITION, offset + index as i32), value, ignored, otherwise);
            index += count;
        }
        for (&test, offset) in tests.iter().zip(offset..).filter(|(test, _)| matches!(test, Test::Class(_))) {
            self.test_unit(test, self.unit(POSITION, offset), otherwise);
        }
    }

    fn test_masked(&mut self, size: Size, units: Mem, value: u32, ignored: u32, otherwise: Label) {
        // A 16-bit immediate stalls the decoder.
        if ignored == 0 && size != S16 {
            self.asm.cmp_imm(size, units, value as i32);
        } else {
            self.asm.movzx(size, RAX, units);
            if ignored != 0 {
                self.asm.alu_imm(Alu::Or, S32, RAX, ignored as i32);
            }
            self.asm.cmp_imm(S32, RAX, value as i32);
        }
        self.asm.jcc(Cond::NotEqual, otherwise);
    }

    pub fn test_unit(&mut self, test: Test, unit: Mem, otherwise: Label) {
        match (test, self.few_failing_units(test).as_deref()) {
            (Test::Masked { value, ignored }, _) => {
                self.test_masked(self.unit_size(), unit, value.into(), ignored.into(), otherwise);
            }
            (_, Some([])) => {}
            (_, Some(&[excluded])) => {
                self.load_unit(RAX, unit);
                self.asm.cmp_imm(S32, RAX, excluded.into());
                self.asm.jcc(Cond::Equal, otherwise);
            }
            (Test::Class(class), _) => {
                self.load_unit(RAX, unit);
                self.test_class(class, self.program.width.units_end(), otherwise);
            }
        }
    }

    /// The units that fail the test, if they are few enough to look for one by one.
    pub fn few_failing_units(&self, test: Test) -> Option<Vec<u16>> {
        const FEW: usize = 4;
        let Test::Class(class) = test else { return None };
        let class = &self.program.classes[class as usize];
        if class.low.count() as usize + FEW < 256 || class.high.boundaries().len() > 2 * FEW + 2 {
            return None;
        }
        let missing = class.high.clone().complement();
        let high = missing.ranges_within(256..self.program.width.units_end()).flatten().map(|unit| unit as u16);
        let failing = Vec::from_iter(class.low.complement().members().map(u16::from).chain(high).take(FEW + 1));
        (failing.len() <= FEW).then_some(failing)
    }

    /// Tests the character in rax, which is below `end`.
    fn test_class(&mut self, id: ClassId, end: u32, otherwise: Label) {
        let class = &self.program.classes[id as usize];
        let passed = self.asm.new_label();
        let run = class.low.as_run();
        if class.high.is_empty() {
            if run.is_none() {
                self.jump_unless_byte(otherwise);
            }
        } else if class.high.contains_range(256..end) {
            self.jump_unless_byte(passed);
        } else {
            let is_byte = self.asm.new_label();
            let search = *self.tables.searches[id as usize].get_or_insert_with(|| self.asm.new_label());
            self.asm.cmp_imm(S32, RAX, 0xff);
            self.asm.jcc(Cond::BelowOrEqual, is_byte);
            self.asm.call(search);
            self.asm.jcc(Cond::Equal, otherwise);
            self.asm.jmp(passed);
            self.asm.bind(is_byte);
        }
        if let Some((first, last)) = run {
            self.asm.alu_imm(Alu::Sub, S32, RAX, first.into());
            self.asm.cmp_imm(S32, RAX, (last - first).into());
            self.asm.jcc(Cond::Above, otherwise);
        } else {
            let (table, mask) = self.tables.slot(id, class.low);
            self.asm.test_imm(S8, Mem::indexed(TABLES, RAX, 1, table), mask.into());
            self.asm.jcc(Cond::Equal, otherwise);
        }
        self.asm.bind(passed);
    }

    /// Jumps unless the unit in `register` is a surrogate of the kind that begins at `first`. Clobbers rcx.
    fn require_surrogate(&mut self, register: Gpr, first: u32, otherwise: Label) {
        self.asm.lea(S32, RCX, Mem::base(register, -(first as i32)));
        self.asm.cmp_imm(S32, RCX, 0x3ff);
        self.asm.jcc(Cond::Above, otherwise);
    }

    /// Moves over the next code point if it is in the class. At least one unit is there. Clobbers rax and rcx.
    pub fn consume_code_point(&mut self, class: ClassId, backward: bool, otherwise: Label) {
        let [single, test] = [(); 2].map(|()| self.asm.new_label());
        let (near, far, step) = if backward { (-1, -2, -1) } else { (0, 1, 1) };
        let (near_kind, far_kind) = if backward { (TRAIL_START, LEAD_START) } else { (LEAD_START, TRAIL_START) };
        self.load_unit(RAX, self.unit(POSITION, near));
        self.require_surrogate(RAX, near_kind, single);
        // Unsigned, so this also catches an index before the start.
        self.asm.lea(S64, RCX, Mem::base(POSITION, far));
        self.jump_if(RCX, Cond::AboveOrEqual, LENGTH, single);
        self.load_unit(RCX, self.unit(POSITION, far));
        self.require_surrogate(RCX, far_kind, single);
        self.asm.alu_imm(Alu::Sub, S32, RAX, near_kind as i32);
        self.asm.shift_imm(Shift::Shl, S32, if backward { RCX } else { RAX }, 10);
        self.asm.lea(S32, RAX, Mem::indexed(RAX, RCX, 1, ASTRAL_START as i32));
        self.asm.lea(S64, RCX, Mem::base(POSITION, 2 * step));
        self.asm.jmp(test);
        self.asm.bind(single);
        self.asm.lea(S64, RCX, Mem::base(POSITION, step));
        self.asm.bind(test);
        self.test_class(class, CODE_POINTS_END, otherwise);
        self.asm.mov(S32, POSITION, RCX);
    }

    pub fn fail_inside_pair(&mut self, fail: Label) {
        let outside = self.asm.new_label();
        for (backward, kind) in [(false, TRAIL_START), (true, LEAD_START)] {
            self.require_units(1, backward, outside);
            self.load_unit(RAX, self.unit(POSITION, -i32::from(backward)));
            self.require_surrogate(RAX, kind, outside);
        }
        self.asm.jmp(fail);
        self.asm.bind(outside);
    }

    pub fn emit_tables(&mut self) {
        // A search returns with the zero flag set if rax is not a member.
        let outside = self.asm.here();
        self.asm.alu(Alu::Xor, S32, RAX, RAX);
        self.asm.ret();
        let inside = self.asm.here();
        self.asm.test(S64, RSP, RSP);
        self.asm.ret();
        for (class, search) in self.program.classes.iter().zip(std::mem::take(&mut self.tables.searches)) {
            if let Some(search) = search {
                self.asm.bind(search);
                self.bisect(class.high.boundaries(), [outside, inside]);
            }
        }
        self.asm.align(32);
        for (label, bytes) in &self.tables.vectors {
            self.asm.bind(*label);
            self.asm.bytes(bytes);
        }
        self.asm.bind(self.tables.label);
        self.asm.bytes(&self.tables.bytes);
    }

    /// Jumps to the first target if an even number of boundaries are at or below rax, else to the second.
    fn bisect(&mut self, boundaries: &[u32], targets: [Label; 2]) {
        if boundaries.is_empty() {
            return self.asm.jmp(targets[0]);
        }
        let middle = boundaries.len() / 2;
        let lower = if middle == 0 { targets[0] } else { self.asm.new_label() };
        self.asm.cmp_imm(S32, RAX, boundaries[middle] as i32);
        self.asm.jcc(Cond::Below, lower);
        self.bisect(&boundaries[middle + 1..], [targets[(middle + 1) % 2], targets[middle % 2]]);
        if middle > 0 {
            self.asm.bind(lower);
            self.bisect(&boundaries[..middle], targets);
        }
    }
}
