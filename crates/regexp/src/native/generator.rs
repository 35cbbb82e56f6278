//! Translates a program to x86-64, one instruction at a time, inside the search loop.
//!
//! A stack entry holds the address of its handler. The bottom entry leads to the next start.

use std::mem::offset_of;

use kickdown_backend::x64::assembler::Size::{S8, S32, S64};
use kickdown_backend::x64::assembler::*;

use super::characters::Tables;
use super::{Frame, OUTCOMES, equal_ignoring_case};
use crate::program::{ENTRY, FAIL, Instruction, Program, Register, Scan, Target, Test};
use crate::scratch::Entry;
use crate::text::Width;
use crate::tree::UNBOUNDED;
use crate::{INTERRUPT_REQUESTED, Outcome, UNSET};

// rax, rcx and rdx are temporaries.
pub const TEXT: Gpr = RDI;
pub const LENGTH: Gpr = RSI;
const REGISTERS: Gpr = R8;
/// The last start that the current attempt stands for.
pub const START: Gpr = R9;
pub const POSITION: Gpr = R10;
/// The next free entry.
const STACK: Gpr = R11;
const FRAME: Gpr = RBX;
pub const TABLES: Gpr = RBP;
const INTERRUPT: Gpr = R12;

/// An odd number, which aligns the native stack for calls.
const CALLEE_SAVED: [Gpr; 3] = [FRAME, TABLES, INTERRUPT];
/// An even number, which keeps it aligned.
const CALLER_SAVED: [Gpr; 6] = [TEXT, LENGTH, REGISTERS, START, POSITION, STACK];

pub const LAST_START: Mem = Mem::base(FRAME, offset_of!(Frame, last_start) as i32);
const STACK_START: Mem = Mem::base(FRAME, offset_of!(Frame, stack_start) as i32);
const STACK_END: Mem = Mem::base(FRAME, offset_of!(Frame, stack_end) as i32);

const ENTRY_SIZE: i32 = size_of::<Entry>() as i32;
const HANDLER: Mem = Mem::base(STACK, offset_of!(Entry, handler) as i32);
const FIRST_VALUE: Mem = Mem::base(STACK, offset_of!(Entry, values) as i32);
const SECOND_VALUE: Mem = FIRST_VALUE.offset(4);

fn register(index: Register) -> Mem {
    Mem::base(REGISTERS, 4 * index as i32)
}

/// Code that goes after the program.
enum Handler {
    Restore(Register),
    Retreat { test: Test, resume: Label },
    JumpTable(Vec<Label>),
}

pub struct Generator<'a> {
    pub asm: Assembler,
    pub program: &'a Program,
    pub tables: Tables,
    /// By instruction. The label of [`FAIL`] changes once the stack can hold something.
    labels: Vec<Label>,
    handlers: Vec<(Label, Handler)>,
    /// In the order of [`OUTCOMES`].
    exits: [Label; 4],
}

pub fn generate(program: &Program) -> Vec<u8> {
    let mut asm = Assembler::new();
    let labels = program.instructions.iter().map(|_| asm.new_label()).collect();
    let exits = OUTCOMES.map(|_| asm.new_label());
    let tables = Tables::new(&mut asm, program);
    let mut generator = Generator { asm, program, tables, labels, handlers: Vec::new(), exits };
    generator.function();
    generator.asm.finish()
}

impl Generator<'_> {
    fn function(&mut self) {
        let program = self.program;
        let [next_start, search, backtrack] = [(); 3].map(|()| self.asm.new_label());
        self.prologue(next_start);
        self.asm.jmp(search);

        self.asm.bind(next_start);
        self.poll();
        self.add(START, 1);
        self.asm.bind(search);
        self.find_candidate();
        self.asm.mov(S64, STACK, STACK_START);
        self.add(STACK, ENTRY_SIZE);
        self.asm.mov(S32, POSITION, START);
        self.asm.store(S32, register(0), START);

        let first_with_entries = first_with_entries(program);
        for index in ENTRY as usize..program.instructions.len() {
            self.labels[FAIL as usize] = if index < first_with_entries { next_start } else { backtrack };
            self.asm.bind(self.labels[index]);
            self.instruction(index);
        }
        self.epilogues();

        self.asm.bind(backtrack);
        self.poll();
        self.pop_and_resume();
        for (label, handler) in std::mem::take(&mut self.handlers) {
            self.handler(label, handler);
        }
        self.emit_tables();
    }

    fn prologue(&mut self, next_start: Label) {
        let asm = &mut self.asm;
        CALLEE_SAVED.into_iter().for_each(|saved| asm.push(saved));
        asm.mov(S64, FRAME, RDX);
        asm.mov(S64, INTERRUPT, RCX);
        asm.lea(S64, TABLES, Mem::label(self.tables.label));
        asm.mov(S64, STACK, STACK_START);
        asm.lea(S64, RAX, Mem::label(next_start));
        asm.store(S64, HANDLER, RAX);
        for pair in (2..self.program.capture_registers as Register).step_by(2) {
            asm.store_imm(S64, register(pair), UNSET as i32);
        }
    }

    /// The first follows the program's last instruction, which is the match.
    fn epilogues(&mut self) {
        for (index, exit) in self.exits.into_iter().enumerate() {
            self.asm.bind(exit);
            self.asm.mov_imm(RAX, index as u64);
            self.leave_vectors();
            CALLEE_SAVED.into_iter().rev().for_each(|saved| self.asm.pop(saved));
            self.asm.ret();
        }
    }

    fn exit(&self, outcome: Outcome) -> Label {
        self.exits[OUTCOMES.iter().position(|&listed| listed == outcome).expect("all outcomes are listed")]
    }

    fn label(&self, target: Target) -> Label {
        self.labels[target as usize]
    }

    pub fn add(&mut self, register: Gpr, amount: i32) {
        self.asm.alu_imm(Alu::Add, S64, register, amount);
    }

    /// Jumps if `left cond right`, as 64-bit numbers.
    pub fn jump_if(&mut self, left: Gpr, cond: Cond, right: impl Into<GprOrMem>, target: Label) {
        self.asm.cmp(S64, left, right);
        self.asm.jcc(cond, target);
    }

    fn poll(&mut self) {
        self.asm.cmp_imm(S64, Mem::base(INTERRUPT, 0), INTERRUPT_REQUESTED as i32);
        self.asm.jcc(Cond::Equal, self.exit(Outcome::Interrupted));
    }

    /// Moves `START` to the next position that passes the filters, or leaves with no match.
    fn find_candidate(&mut self) {
        let plan = &self.program.plan;
        let [check, found] = [(); 2].map(|()| self.asm.new_label());
        if plan.is_sparse {
            self.filter_by_vectors(found, check);
        } else if !plan.filters.is_empty() {
            self.asm.jmp(check);
        }
        let rejected = self.asm.here();
        if !plan.filters.is_empty() {
            self.add(START, 1);
        }
        self.asm.bind(check);
        self.jump_if(START, Cond::Above, LAST_START, self.exit(Outcome::NoMatch));
        for filter in &plan.filters {
            self.test_unit(filter.test, self.unit(START, filter.offset as i32), rejected);
        }
        self.asm.bind(found);
    }

    /// Pushes an entry whose values `store_values` writes.
    fn push_entry(&mut self, handler: Label, store_values: impl FnOnce(&mut Assembler)) {
        self.jump_if(STACK, Cond::AboveOrEqual, STACK_END, self.exit(Outcome::OutOfStack));
        self.asm.lea(S64, RAX, Mem::label(handler));
        self.asm.store(S64, HANDLER, RAX);
        store_values(&mut self.asm);
        self.add(STACK, ENTRY_SIZE);
    }

    fn pop_and_resume(&mut self) {
        self.add(STACK, -ENTRY_SIZE);
        self.asm.mov(S32, POSITION, FIRST_VALUE);
        self.asm.jmp_indirect(HANDLER);
    }

    fn defer(&mut self, handler: Handler) -> Label {
        let label = self.asm.new_label();
        self.handlers.push((label, handler));
        label
    }

    fn handler(&mut self, label: Label, handler: Handler) {
        match handler {
            Handler::Restore(pair) => {
                self.asm.bind(label);
                self.asm.mov(S32, RAX, SECOND_VALUE);
                self.asm.store(S32, register(pair), POSITION);
                self.asm.store(S32, register(pair + 1), RAX);
                self.pop_and_resume();
            }
            Handler::Retreat { test, resume } => {
                self.asm.bind(label);
                self.asm.mov(S32, RDX, SECOND_VALUE);
                let step = self.asm.here();
                self.add(POSITION, -1);
                self.jump_if(POSITION, Cond::Equal, RDX, resume);
                self.test_unit(test, self.unit(POSITION, 0), step);
                self.asm.store(S32, FIRST_VALUE, POSITION);
                self.add(STACK, ENTRY_SIZE);
                self.asm.jmp(resume);
            }
            Handler::JumpTable(targets) => self.asm.jump_table(label, &targets),
        }
    }

    fn instruction(&mut self, index: usize) {
        let (program, fail) = (self.program, self.label(FAIL));
        match program.instructions[index] {
            Instruction::Fail => self.asm.jmp(fail),
            Instruction::Match => self.asm.store(S32, register(1), POSITION),
            Instruction::Jump(target) => self.asm.jmp(self.label(target)),
            Instruction::Loop(target) => {
                self.poll();
                self.asm.jmp(self.label(target));
            }
            Instruction::Fork(target) => {
                self.push_entry(self.label(target), |asm| asm.store(S32, FIRST_VALUE, POSITION))
            }
            Instruction::Text { ref tests, backward, consume, otherwise } => {
                let length = tests.len() as i32;
                self.require_units(length, backward, self.label(otherwise));
                self.test_text(program.tests(tests), if backward { -length } else { 0 }, self.label(otherwise));
                if consume {
                    self.add(POSITION, if backward { -length } else { length });
                }
            }
            Instruction::Advance(distance) => self.add(POSITION, distance),
            Instruction::Peek { test, backward, or_edge, otherwise } => {
                self.peek(test, backward, or_edge.then(|| self.labels[index + 1]), self.label(otherwise));
            }
            Instruction::CodePoint { class, backward } => {
                self.require_units(1, backward, fail);
                self.consume_code_point(class, backward, fail);
            }
            Instruction::NotInsidePair => self.fail_inside_pair(fail),
            Instruction::Scan(ref scan) => self.scan(scan, self.labels[index + 1]),
            Instruction::Switch(ref targets) => {
                let table = self.defer(Handler::JumpTable(targets.iter().map(|&target| self.label(target)).collect()));
                self.require_units(1, false, self.labels[index + 1]);
                self.load_unit(RAX, self.unit(POSITION, 0));
                self.jump_unless_byte(self.labels[index + 1]);
                self.asm.jmp_through_table(table, RAX, RCX);
            }
            Instruction::Save { pair, clear } => {
                let handler = self.defer(Handler::Restore(pair));
                // Halves, because a load that spans two recent stores would stall.
                self.push_entry(handler, |asm| {
                    for (value, source) in [(FIRST_VALUE, pair), (SECOND_VALUE, pair + 1)] {
                        asm.mov(S32, RAX, register(source));
                        asm.store(S32, value, RAX);
                    }
                });
                if clear {
                    self.asm.store_imm(S64, register(pair), UNSET as i32);
                }
            }
            Instruction::StorePosition(target) => self.asm.store(S32, register(target), POSITION),
            Instruction::ResetCounter(counter) => self.asm.store_imm(S32, register(counter), 0),
            Instruction::Increment(counter) => self.asm.alu_imm(Alu::Add, S32, register(counter), 1),
            Instruction::JumpIfBelow { counter, bound, target } => {
                self.asm.cmp_imm(S32, register(counter), bound as i32);
                self.asm.jcc(Cond::Below, self.label(target));
            }
            Instruction::RequireProgress(start) => {
                self.asm.cmp(S32, POSITION, register(start));
                self.asm.jcc(Cond::Equal, fail);
            }
            Instruction::Mark(pair) => {
                self.asm.mov(S64, RAX, STACK);
                self.asm.alu(Alu::Sub, S64, RAX, STACK_START);
                self.asm.store(S32, register(pair), RAX);
                self.asm.store(S32, register(pair + 1), POSITION);
            }
            Instruction::Cut(pair) => {
                self.asm.mov(S32, STACK, register(pair));
                self.asm.alu(Alu::Add, S64, STACK, STACK_START);
                self.asm.mov(S32, POSITION, register(pair + 1));
            }
            Instruction::BackReference { group, backward, ignore_case } => {
                self.back_reference(group, backward, ignore_case, self.labels[index + 1]);
            }
        }
    }

    fn scan(&mut self, scan: &Scan, next: Label) {
        const FLOOR: Gpr = RDX;
        if scan.min > 0 || scan.retreat_to.is_some() {
            self.asm.lea(S64, FLOOR, Mem::base(POSITION, scan.min as i32));
        }
        let stopped = self.asm.new_label();
        let limit = if scan.max == UNBOUNDED || scan.max == 1 { LENGTH } else { RCX };
        if limit == RCX {
            self.asm.lea(S64, RCX, Mem::base(POSITION, scan.max as i32));
            self.asm.cmp(S64, RCX, LENGTH);
            self.asm.cmov(Cond::Above, S64, RCX, LENGTH);
        }
        let stops = if scan.pairs || scan.max == 1 { None } else { self.few_failing_units(scan.test) };
        if stops.as_ref().is_some_and(Vec::is_empty) {
            self.asm.mov(S32, POSITION, limit);
        } else {
            if let Some(stops) = stops {
                self.scan_by_vectors(&stops, limit, stopped);
            }
            self.jump_if(POSITION, Cond::AboveOrEqual, limit, stopped);
            let step = self.asm.here();
            if let (Test::Class(class), true) = (scan.test, scan.pairs) {
                self.consume_code_point(class, false, stopped);
            } else {
                self.test_unit(scan.test, self.unit(POSITION, 0), stopped);
                self.add(POSITION, 1);
            }
            if scan.max > 1 {
                self.jump_if(POSITION, Cond::Below, limit, step);
            }
        }
        self.asm.bind(stopped);
        if scan.skips_starts {
            self.asm.mov(S32, START, POSITION);
        }
        if scan.min > 0 {
            self.jump_if(POSITION, Cond::Below, FLOOR, self.label(FAIL));
        }
        if let Some(test) = scan.retreat_to {
            self.jump_if(POSITION, Cond::Equal, FLOOR, next);
            let handler = self.defer(Handler::Retreat { test, resume: next });
            self.push_entry(handler, |asm| {
                asm.store(S32, FIRST_VALUE, POSITION);
                asm.store(S32, SECOND_VALUE, FLOOR);
            });
        }
    }

    fn back_reference(&mut self, group: Register, backward: bool, ignore_case: bool, next: Label) {
        const CAPTURED: Gpr = RCX;
        const COUNT: Gpr = RDX;
        let fail = self.label(FAIL);
        // An unset group has equal ends, like an empty one.
        self.asm.mov(S32, CAPTURED, register(group));
        self.asm.mov(S32, COUNT, register(group + 1));
        self.asm.alu(Alu::Sub, S32, COUNT, CAPTURED);
        self.asm.jcc(Cond::Equal, next);
        if backward {
            self.asm.alu(Alu::Sub, S64, POSITION, COUNT);
            self.asm.jcc(Cond::Below, fail);
        } else {
            self.asm.lea(S64, RAX, Mem::indexed(POSITION, COUNT, 1, 0));
            self.jump_if(RAX, Cond::Above, LENGTH, fail);
        }
        if ignore_case {
            self.call_equal_ignoring_case(CAPTURED);
            self.asm.jcc(Cond::Equal, fail);
            if !backward {
                self.step_over_group(Alu::Add, group);
            }
            return;
        }
        let step = self.asm.here();
        self.load_unit(RAX, self.unit(CAPTURED, 0));
        self.asm.cmp(self.unit_size(), RAX, self.unit(POSITION, 0));
        self.asm.jcc(Cond::NotEqual, fail);
        self.add(CAPTURED, 1);
        self.add(POSITION, 1);
        self.add(COUNT, -1);
        self.asm.jcc(Cond::NotEqual, step);
        if backward {
            self.step_over_group(Alu::Sub, group);
        }
    }

    /// Adds or subtracts the group's length.
    fn step_over_group(&mut self, op: Alu, group: Register) {
        self.asm.mov(S32, RAX, register(group + 1));
        self.asm.alu(Alu::Sub, S32, RAX, register(group));
        self.asm.alu(op, S32, POSITION, RAX);
    }

    /// Compares rdx units at `captured` and at the position. Sets the zero flag if they differ.
    fn call_equal_ignoring_case(&mut self, captured: Gpr) {
        let function = match self.program.width {
            Width::Latin1 => equal_ignoring_case::<u8> as *const (),
            Width::Utf16 => equal_ignoring_case::<u16> as *const (),
        };
        CALLER_SAVED.into_iter().for_each(|saved| self.asm.push(saved));
        self.asm.lea(S64, RSI, self.unit(captured, 0));
        self.asm.lea(S64, RDI, self.unit(POSITION, 0));
        self.asm.mov_imm(RCX, self.program.unicode.into());
        self.asm.mov_imm(RAX, function.expose_provenance() as u64);
        self.asm.vzeroupper();
        self.asm.call_indirect(RAX);
        CALLER_SAVED.into_iter().rev().for_each(|saved| self.asm.pop(saved));
        self.asm.test(S8, RAX, RAX);
    }
}

/// The first instruction that can run with something above the bottom entry. Earlier ones fail with a plain jump.
fn first_with_entries(program: &Program) -> usize {
    let pushes = |instruction: &Instruction| {
        matches!(
            instruction,
            Instruction::Fork(_) | Instruction::Save { .. } | Instruction::Scan(Scan { retreat_to: Some(_), .. })
        )
    };
    let Some(first_push) = program.instructions.iter().position(pushes) else { return program.instructions.len() };
    let loop_heads = program.instructions[first_push..].iter().filter_map(|instruction| match instruction {
        Instruction::Loop(head) => Some(*head as usize),
        _ => None,
    });
    loop_heads.fold(first_push + 1, usize::min)
}
