//! Lays out the allocated program: entries, hot blocks, cold blocks, slow paths, exits, then data.

use super::abi::*;
use super::assembler::{Precision::F64, Size::*, *};
use super::operands::{ExitOperands, OrImmediate};
use super::program::{Emit, FrameNeeds, Kind, Program};
use super::stubs::Stub;
use crate::exits::{FIRST_FLOAT, FIRST_SLOT, slot_offset};
use crate::{CompiledCode, Exit, Patch};
use kickdown_ir::{Graph, Origin, Target, tagged};
use regalloc2::{Allocation, Block, Edit, InstOrEdit, Output, RegClass};
use rustc_hash::FxHashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

const CALL_LENGTH: usize = 5;
/// A function that calls nothing may use this much stack unchecked.
const UNCHECKED_FRAME: u32 = 256;
const LOOP_ALIGNMENT: usize = 32;

pub struct Emitter {
    assembler: Assembler,
    pub target: Arc<Target>,
    /// Returns the sentinel.
    pub unwind: Label,
    code: CompiledCode,
    allocations: Vec<Allocation>,
    first_operand: usize,
    block_labels: Vec<Label>,
    next_block: Option<Label>,
    slow_paths: Vec<(Label, Emit)>,
    eager_exits: Vec<(Label, Exit)>,
    pool: Vec<(Label, u64)>,
    pool_labels: FxHashMap<u64, Label>,
    jump_tables: Vec<(Label, Vec<Label>)>,
}

impl Deref for Emitter {
    type Target = Assembler;

    fn deref(&self) -> &Assembler {
        &self.assembler
    }
}

impl DerefMut for Emitter {
    fn deref_mut(&mut self) -> &mut Assembler {
        &mut self.assembler
    }
}

pub fn emit(graph: &Graph, mut program: Program, mut output: Output) -> CompiledCode {
    let mut assembler = Assembler::new();
    let frame_size = (8 * (output.num_spillslots + program.frame.outgoing_slots)).next_multiple_of(16) as u32;
    let (block_labels, layout) = arrange(&mut assembler, &program, &output);
    let mut e = Emitter {
        target: graph.target.clone(),
        unwind: assembler.new_label(),
        assembler,
        code: CompiledCode { frame_size, exits: std::mem::take(&mut program.exits), ..CompiledCode::default() },
        allocations: std::mem::take(&mut output.allocs),
        first_operand: 0,
        block_labels,
        next_block: None,
        slow_paths: Vec::new(),
        eager_exits: Vec::new(),
        pool: Vec::new(),
        pool_labels: FxHashMap::default(),
        jump_tables: Vec::new(),
    };
    e.prologue(program.frame);
    let mut emitters: Vec<_> = program.instructions.iter_mut().map(|instruction| instruction.emit.take()).collect();
    for (position, &block) in layout.iter().enumerate() {
        if starts_innermost_loop(&program, block) && !program.blocks[block].cold {
            e.align(LOOP_ALIGNMENT);
        }
        e.assembler.bind(e.block_labels[block]);
        e.next_block = layout.get(position + 1).map(|&next| e.block_labels[next]);
        for step in output.block_insts_and_edits(&program, Block::new(block)) {
            match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => e.move_allocation(from, to),
                InstOrEdit::Inst(instruction) => {
                    e.first_operand = output.inst_alloc_offsets[instruction.index()] as usize;
                    emitters[instruction.index()].take().expect("an instruction is emitted once")(&mut e);
                }
            }
        }
    }
    e.finish()
}

fn starts_innermost_loop(program: &Program, index: usize) -> bool {
    let block = &program.blocks[index];
    block.is_loop_header
        && !program.blocks[index..=block.predecessors[1].index()][1..].iter().any(|inner| inner.is_loop_header)
}

/// Each block's label, and the blocks to emit. A block that only jumps shares its successor's label.
fn arrange(assembler: &mut Assembler, program: &Program, output: &Output) -> (Vec<Label>, Vec<usize>) {
    let mut labels: Vec<_> = program.blocks.iter().map(|_| assembler.new_label()).collect();
    let mut layout = Vec::new();
    for (index, block) in program.blocks.iter().enumerate().rev() {
        let first = output.block_insts_and_edits(program, Block::new(index)).next();
        let only_jumps =
            matches!(first, Some(InstOrEdit::Inst(i)) if program.instructions[i.index()].kind == Kind::Jump);
        if only_jumps && !block.is_loop_header && index != 0 {
            labels[index] = labels[block.successors[0].index()];
        } else {
            layout.push(index);
        }
    }
    layout.reverse();
    layout.sort_by_key(|&index| index != 0 && program.blocks[index].cold);
    (labels, layout)
}

impl Emitter {
    fn prologue(&mut self, needs: FrameNeeds) {
        let read = &ARGUMENTS[..needs.register_arguments];
        let direct = self.new_label();
        if !read.is_empty() {
            let fill = self.slow_path(direct, move |e| {
                e.mov_imm(SCRATCH, tagged::UNDEFINED);
                for (index, &register) in read.iter().enumerate() {
                    e.cmp_imm(S32, ARGUMENT_COUNT, index as i32);
                    e.cmov(Cond::BelowOrEqual, S64, register, SCRATCH);
                }
            });
            self.cmp_imm(S32, ARGUMENT_COUNT, read.len() as i32);
            self.jcc(Cond::Below, fill);
        }
        self.bind(direct);
        self.code.direct_entry = self.offset() as u32;
        self.enter_frame();
        let frame_size = self.code.frame_size;
        if frame_size != 0 {
            self.alu_imm(Alu::Sub, S64, RSP, frame_size as i32);
        }
        if needs.makes_calls || frame_size > UNCHECKED_FRAME {
            self.compare_stack_limit();
            // The frame may not fit, so the hook runs without it, as if our caller had called it.
            self.slow_path_if(Cond::Below, move |e| {
                e.mov(S64, SCRATCH, RSP);
                e.mov(S64, RSP, RBP);
                e.lea(S64, R10, incoming_argument(0));
                e.set_exit_stack(R10);
                e.call_stub(Stub::Interrupt);
                e.unwind_if_zero(SCRATCH);
                e.alu_imm(Alu::Sub, S64, RSP, frame_size as i32);
            });
        }
        if needs.spills_arguments {
            for (index, &register) in ARGUMENTS.iter().enumerate() {
                self.store(S64, incoming_argument(index), register);
            }
        }
    }

    fn finish(mut self) -> CompiledCode {
        self.next_block = None;
        while !self.slow_paths.is_empty() {
            for (label, emit) in std::mem::take(&mut self.slow_paths) {
                self.bind(label);
                emit(&mut self);
            }
        }
        let Emitter { assembler: mut a, mut code, .. } = self;
        a.bind(self.unwind);
        a.mov_imm(RAX, tagged::EXCEPTION);
        a.leave_frame();
        a.ret();
        let tail_offset = a.offset() as u32;
        let tail = a.here();
        a.jmp_indirect(Stub::Exit.address(&self.target));
        for patch in &mut code.invalidation_patches {
            let distance = tail_offset - (patch.offset + CALL_LENGTH as u32);
            patch.bytes[1..].copy_from_slice(&distance.to_le_bytes());
        }
        for (label, exit) in self.eager_exits {
            a.bind(label);
            a.call(tail);
            code.exits.exits.push(Exit { return_offset: a.offset() as u32, ..exit });
        }
        // The last return address must lie inside the code.
        a.ud2();
        code.instructions_end = a.offset() as u32;
        for (table, targets) in &self.jump_tables {
            a.jump_table(*table, targets);
        }
        if !self.pool.is_empty() {
            a.align(8);
            for (label, bits) in self.pool {
                a.bind(label);
                a.bytes(&bits.to_le_bytes());
            }
            // Bit operations on floats read 16 bytes.
            a.bytes(&[0; 8]);
        }
        code.bytes = a.finish();
        code.exits.exits.shrink_to_fit();
        code.exits.places.shrink_to_fit();
        code
    }

    fn move_allocation(&mut self, from: Allocation, to: Allocation) {
        let number = |register: regalloc2::PReg| register.hw_enc() as u8;
        let is_float = from.as_reg().or(to.as_reg()).is_some_and(|register| register.class() == RegClass::Float);
        let slot = |allocation| slot_address(allocation).expect("what is in no register is on the stack");
        match (from.as_reg().map(number), to.as_reg().map(number), is_float) {
            _ if from == to => {}
            (Some(from), Some(to), false) => self.mov(S64, Gpr(to), Gpr(from)),
            (Some(from), Some(to), true) => self.mov_xmm(Xmm(to), Xmm(from)),
            (Some(from), None, false) => self.store(S64, slot(to), Gpr(from)),
            (Some(from), None, true) => self.store_float(F64, slot(to), Xmm(from)),
            (None, Some(to), false) => self.mov(S64, Gpr(to), slot(from)),
            (None, Some(to), true) => self.load_float(F64, Xmm(to), slot(from)),
            (None, None, _) => unreachable!("the allocator moves between slots through a register"),
        }
    }

    pub fn register_number(&self, operand: u32) -> u8 {
        let allocation = self.allocations[self.first_operand + operand as usize];
        allocation.as_reg().expect("the operand asked for a register").hw_enc() as u8
    }

    pub fn spill_slot(&self, operand: u32) -> Option<Mem> {
        slot_address(self.allocations[self.first_operand + operand as usize])
    }

    pub fn block_label(&self, block: usize) -> Label {
        self.block_labels[block]
    }

    pub fn is_next(&self, label: Label) -> bool {
        self.next_block == Some(label)
    }

    /// Ends a block.
    pub fn go_to(&mut self, label: Label) {
        if !self.is_next(label) {
            self.jmp(label);
        }
    }

    pub fn constant(&mut self, bits: u64) -> Mem {
        Mem::label(*self.pool_labels.entry(bits).or_insert_with(|| {
            let label = self.assembler.new_label();
            self.pool.push((label, bits));
            label
        }))
    }

    pub fn float_constant(&mut self, value: f64) -> Mem {
        self.constant(value.to_bits())
    }

    pub fn add_jump_table(&mut self, targets: Vec<Label>) -> Label {
        let label = self.new_label();
        self.jump_tables.push((label, targets));
        label
    }

    /// Code to emit after all blocks. It must end in a jump.
    pub fn out_of_line(&mut self, emit: impl FnOnce(&mut Emitter) + 'static) -> Label {
        let label = self.new_label();
        self.slow_paths.push((label, Box::new(emit)));
        label
    }

    /// Out-of-line code that goes on at `resume`.
    pub fn slow_path(&mut self, resume: Label, emit: impl FnOnce(&mut Emitter) + 'static) -> Label {
        self.out_of_line(move |e| {
            emit(e);
            e.jmp(resume);
        })
    }

    pub fn slow_path_if(&mut self, condition: Cond, slow: impl FnOnce(&mut Emitter) + 'static) {
        self.either(condition, slow, |_| {});
    }

    /// Runs `slow`, out of line, if the condition holds, and else `fast`.
    pub fn either(
        &mut self,
        condition: Cond,
        slow: impl FnOnce(&mut Emitter) + 'static,
        fast: impl FnOnce(&mut Emitter),
    ) {
        let done = self.new_label();
        let slow = self.slow_path(done, slow);
        self.jcc(condition, slow);
        fast(self);
        self.bind(done);
    }

    fn describe_exit(&mut self, operands: ExitOperands) -> Exit {
        let places = &mut self.code.exits.places;
        let (start, count) = (places.len(), operands.count as usize);
        let allocations = &self.allocations[self.first_operand + operands.first as usize..][..count];
        places.extend(allocations.iter().map(|allocation| match allocation.as_reg() {
            Some(register) if register.class() == RegClass::Int => register.hw_enc() as u16,
            Some(register) => FIRST_FLOAT + register.hw_enc() as u16,
            None => FIRST_SLOT + allocation.index() as u16,
        }));
        // Neighbouring guards mostly find everything in the same places.
        if places[..start].ends_with(&places[start..]) {
            places.truncate(start);
        }
        let ExitOperands { reason, origin, forced, layout, .. } = operands;
        Exit { return_offset: 0, reason, origin, forced, layout, first_place: (places.len() - count) as u32 }
    }

    pub fn exit_label(&mut self, operands: ExitOperands) -> Label {
        let (label, exit) = (self.new_label(), self.describe_exit(operands));
        self.eager_exits.push((label, exit));
        label
    }

    /// Emits code that invalidation overwrites with a call of the exit tail. It must bind no label.
    pub fn patchable(&mut self, operands: ExitOperands, emit: impl FnOnce(&mut Emitter)) {
        const CALL: u8 = 0xe8;
        let start = self.offset();
        let exit = self.describe_exit(operands);
        self.code.exits.exits.push(Exit { return_offset: (start + CALL_LENGTH) as u32, ..exit });
        self.code.invalidation_patches.push(Patch { offset: start as u32, bytes: [CALL, 0, 0, 0, 0] });
        emit(self);
        let missing = (start + CALL_LENGTH).saturating_sub(self.offset());
        self.nop(missing);
    }

    /// Notes that the call just emitted came from `origin`.
    pub fn record_call(&mut self, origin: Origin) {
        self.code.call_sites.push((self.assembler.offset() as u32, origin));
    }

    pub fn call_stub(&mut self, stub: Stub) {
        self.assembler.call_indirect(stub.address(&self.target));
    }

    pub fn set_exit_stack(&mut self, stack_pointer: Gpr) {
        self.assembler.store(S64, runtime_field(self.target.exit_stack_offset), stack_pointer);
    }

    /// `Below` if the limit is crossed.
    pub fn compare_stack_limit(&mut self) {
        self.assembler.cmp(S64, RSP, runtime_field(self.target.stack_limit_offset));
    }

    pub fn unwind_if_zero(&mut self, result: Gpr) {
        self.test(S64, result, result);
        self.assembler.jcc(Cond::Equal, self.unwind);
    }

    /// May change the flags.
    pub fn set(&mut self, register: Gpr, bits: u64) {
        match bits {
            0 => self.alu(Alu::Xor, S32, register, register),
            _ if bits.wrapping_sub(tagged::NUMBER_TAG) <= i32::MAX as u64 => {
                self.lea(S64, register, Mem::base(TAG, bits as i32));
            }
            _ => self.mov_imm(register, bits),
        }
    }

    pub fn set_float(&mut self, register: Xmm, bits: u64) {
        if bits == 0 {
            self.float_logic(FloatLogic::Xor, register, register, register);
        } else {
            let constant = self.constant(bits);
            self.load_float(F64, register, constant);
        }
    }

    /// Uses the scratch register.
    pub fn store_constant(&mut self, size: Size, address: Mem, bits: u64) {
        if size < S64 || i32::try_from(bits as i64).is_ok() {
            self.store_imm(size, address, bits as i32);
        } else {
            self.set(SCRATCH, bits);
            self.store(S64, address, SCRATCH);
        }
    }

    pub fn arithmetic(&mut self, op: Alu, size: Size, left: Gpr, right: OrImmediate<GprOrMem>) {
        match right {
            OrImmediate::Immediate(right) => self.alu_imm(op, size, left, right),
            OrImmediate::Other(right) => self.alu(op, size, left, right),
        }
    }

    /// `Equal` if the value is a cell. Uses the scratch register.
    pub fn test_cell(&mut self, value: Gpr) {
        self.lea(S64, SCRATCH, Mem::base(TAG, (tagged::NOT_CELL_MASK - tagged::NUMBER_TAG) as i32));
        self.test(S64, value, SCRATCH);
    }

    pub fn compare_kind(&mut self, cell: Gpr, kind: u8) {
        self.assembler.cmp_imm(S8, Mem::base(cell, self.target.kind_offset), kind.into());
    }
}

fn slot_address(allocation: Allocation) -> Option<Mem> {
    allocation.as_stack().map(|slot| Mem::base(RBP, slot_offset(slot.index())))
}
