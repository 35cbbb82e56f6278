//! Instruction selection.
//!
//! The graph is walked backwards, and a node without effects gets code only if a later one asked for its register.
//! So a user folds an input into its own instruction simply by not asking.

mod boxing;
mod calls;
mod conditions;
mod control;
mod division;
mod float;
mod inputs;
mod integer;
mod memory;
mod predicates;

use super::abi::*;
use super::assembler::{Precision::*, Size::*, *};
use super::emit::Emitter;
use super::operands::*;
use super::program::{self, Instruction, Kind, Program, ProgramBlock};
use super::stubs::Stub;
use crate::exits::LayoutBuilder;
use crate::uses::Uses;
use crate::{CompileError, Options};
use kickdown_ir::{BlockId, ExitReason, Graph, Kinds, MachineOp, Node, Op, Rep, Type, Value, effects, tagged};
use regalloc2::{Operand, RegClass, VReg};

struct Selector<'a> {
    graph: &'a Graph,
    options: &'a Options,
    uses: Uses,
    program: Program,
    layouts: LayoutBuilder,
    /// For each block, its place in the order.
    positions: Vec<usize>,
    /// For each root that has been asked for, its register.
    vregs: Vec<Option<VReg>>,
    /// What arrives in each general register, if it has been asked for.
    incoming: [Option<VReg>; 16],
    /// The node being selected, and the operands of its next instruction.
    current: Value,
    pending: Vec<Operand>,
    too_large: bool,
}

pub fn select(graph: &Graph, options: &Options) -> Result<Program, CompileError> {
    let mut positions = vec![0; graph.blocks.len()];
    for (position, block) in graph.order.iter().enumerate() {
        positions[block.index()] = position;
    }
    let mut selector = Selector {
        graph,
        options,
        uses: Uses::of(graph),
        program: Program::default(),
        layouts: LayoutBuilder::default(),
        positions,
        vregs: vec![None; graph.nodes.len()],
        incoming: [None; 16],
        current: Value(0),
        pending: Vec::new(),
        too_large: false,
    };
    for &block in graph.order.iter().rev() {
        selector.block(block);
    }
    if selector.too_large {
        return Err(CompileError::TooLarge);
    }
    let mut program = Program { exits: selector.layouts.exits, ..selector.program };
    let total = program.instructions.len();
    program.instructions.reverse();
    program.blocks.reverse();
    for block in &mut program.blocks {
        block.instructions = total - block.instructions.end..total - block.instructions.start;
    }
    Ok(program)
}

impl<'a> Selector<'a> {
    fn block(&mut self, id: BlockId) {
        let (graph, start) = (self.graph, self.program.instructions.len());
        let block = &graph[id];
        let numbered = |block: &BlockId| regalloc2::Block::new(self.positions[block.index()]);
        self.program.blocks.push(ProgramBlock {
            predecessors: block.predecessors.iter().map(numbered).collect(),
            successors: block.successors.iter().map(numbered).collect(),
            cold: block.cold,
            is_loop_header: block.header.is_some(),
            ..ProgramBlock::default()
        });
        for &value in block.nodes.iter().rev() {
            let effects = effects(graph, &graph[value]);
            if effects.is_required() || self.vregs[value.index()].is_some() {
                let first = self.program.instructions.len();
                self.current = value;
                if effects.exits {
                    self.force_exit();
                }
                self.node(id, &graph[value]);
                self.program.instructions[first..].reverse();
            }
        }
        if id == graph.order[0] {
            self.receive_parameters();
        }
        let parameters = block.phis.iter().map(|&phi| self.vreg(phi)).collect();
        let selected = self.program.blocks.last_mut().expect("it was pushed above");
        selected.parameters = parameters;
        selected.instructions = start..self.program.instructions.len();
    }

    fn node(&mut self, block: BlockId, node: &'a Node) {
        let inputs = &node.inputs[..];
        match node.op {
            Op::Parameter(parameter) => self.stack_parameter(parameter),
            Op::Select => self.choose(inputs[0], inputs[1], inputs[2]),
            Op::OddballToNumber => self.oddball_to_number(inputs[0]),
            Op::ToBoolean
            | Op::StrictEqual
            | Op::SameBits
            | Op::IsKind(_)
            | Op::IsBoxedInt32
            | Op::HasShape(_)
            | Op::Not
            | Op::IsHoleNan
            | Op::Threw => self.materialize_condition(),
            Op::CheckKind(kinds) => {
                let test = self.is_kind(inputs[0], kinds);
                self.guard(test, ExitReason::WrongType);
            }
            Op::CheckInt32 => self.check_int32(inputs[0]),
            Op::CheckShape(set) => {
                let test = self.has_shape(inputs[0], set);
                self.guard(test, ExitReason::WrongShape);
            }
            Op::CheckBounds => {
                let test = self.compare(S32, Cond::Below, inputs[0], inputs[1]);
                self.guard(test, ExitReason::OutOfBounds);
            }
            Op::Check { expected, reason } => {
                let test = self.condition(inputs[0]);
                self.guard(if expected { test } else { test.negated() }, reason);
            }
            Op::Load(field) | Op::LoadElement(field) => self.load(node, field.memory),
            Op::Store { field, barrier } | Op::StoreElement { field, barrier } => {
                let value = inputs[inputs.len() - 1];
                self.store(field.memory, value, barrier, |selector| selector.address(node));
            }
            Op::StoreShape(shape) => {
                let cell = self.general(inputs[0]);
                self.emit(cell, move |e, cell| e.store_imm(S32, Mem::base(cell, 0), shape as i32));
            }
            Op::Allocate(allocation) => self.allocate(&self.graph[allocation], inputs),
            Op::CallScript(callee) => self.call_script(callee, node),
            Op::CallRuntime(function) => self.call_runtime(&self.graph[function], node),
            Op::Poll => self.poll(block),
            Op::Machine(op) => self.machine(op, inputs),
            Op::Jump => self.jump(block),
            Op::Branch => self.branch(block, inputs[0]),
            Op::Switch { first } => self.switch(block, inputs[0], first),
            Op::Return => self.return_value(inputs[0]),
            Op::Unwind => self.emit_as(Kind::Return, (), |e, ()| {
                let unwind = e.unwind;
                e.jmp(unwind);
            }),
            Op::Exit(reason) => {
                let exit = self.exit(reason);
                self.emit_as(Kind::Return, exit, |e, exit| e.jmp(exit));
            }
            Op::Constant(_) | Op::Runtime | Op::Phi | Op::Refine(_) | Op::VirtualCell { .. } | Op::VirtualNumber(_) => {
                unreachable!("{:?} has no code", node.op)
            }
            Op::Narrow { .. }
            | Op::Generic(..)
            | Op::Number(_)
            | Op::NumberUnary(_)
            | Op::SpeculateInt32(_)
            | Op::NumberCompare(_) => {
                unreachable!("{:?} was not lowered", node.op)
            }
        }
    }

    fn machine(&mut self, op: MachineOp, inputs: &[Value]) {
        use MachineOp::*;
        let (a, b) = (inputs[0], inputs[inputs.len() - 1]);
        match op {
            Int32Add => self.add(a, b),
            Int32Sub => self.subtract(a, b),
            Int32Mul => self.multiply(a, b),
            Int32And => self.and(a, b),
            Int32Or => self.combine_bits(Alu::Or, a, b),
            Int32Xor => self.combine_bits(Alu::Xor, a, b),
            Int32Shl => self.shift(Shift::Shl, a, b),
            Int32Sar => self.shift(Shift::Sar, a, b),
            Int32Shr => self.shift(Shift::Shr, a, b),
            Int32Div | Int32Mod | Uint32Div | Uint32Mod | Int32DivExact | Int32ModExact => self.divide(op, a, b),
            Int32Min => self.extremum(Cond::Greater, a, b),
            Int32Max => self.extremum(Cond::Less, a, b),
            Int32Abs => self.absolute(a),
            Int32Clz => self.leading_zeros(a),
            Int32ClampToUint8 => self.clamp(a),
            Int32AddWithOverflow => self.add_with_overflow(Alu::Add, a, b),
            Int32SubWithOverflow => self.add_with_overflow(Alu::Sub, a, b),
            Int32MulWithOverflow { check_minus_zero } => self.multiply_with_overflow(a, b, check_minus_zero),
            Int32Compare(_) | Uint32Compare(_) | Float64Compare(_) | Float64ToBoolean => self.materialize_condition(),
            Float64Add => self.float_arithmetic(FloatOp::Add, a, b),
            Float64Sub => self.float_arithmetic(FloatOp::Sub, a, b),
            Float64Mul => self.float_arithmetic(FloatOp::Mul, a, b),
            Float64Div => self.float_arithmetic(FloatOp::Div, a, b),
            Float64Min => self.float_extremum(FloatOp::Min, FloatLogic::Or, a, b),
            Float64Max => self.float_extremum(FloatOp::Max, FloatLogic::And, a, b),
            Float64Negate => self.change_sign(FloatLogic::Xor, 1 << 63, a),
            Float64Abs => self.change_sign(FloatLogic::And, u64::MAX >> 1, a),
            Float64Sqrt => self.float_unary(a, |e, out, a| e.sqrt(F64, out, a, a)),
            Float64Floor => self.float_unary(a, |e, out, a| e.round(Rounding::Down, F64, out, a, a)),
            Float64Ceil => self.float_unary(a, |e, out, a| e.round(Rounding::Up, F64, out, a, a)),
            Float64Trunc => self.float_unary(a, |e, out, a| e.round(Rounding::TowardZero, F64, out, a, a)),
            Float64Round => self.round_half_up(a),
            Float64ClampToUint8 => self.float_clamp(a),
            Float32ToFloat64 => self.float_unary(a, |e, out, a| e.f32_to_f64(out, a, a)),
            Float64ToFloat32 => self.float_unary(a, |e, out, a| e.f64_to_f32(out, a, a)),
            Int32ToFloat64 => self.integer_to_float(S32, a),
            Uint32ToFloat64 => self.integer_to_float(S64, a),
            Float64TruncateToInt32 => self.truncate(a),
            BoxBool | BoxInt32 | BoxUint32 => self.box_integer(op, a),
            BoxFloat64 { prefer_int32 } => self.box_float(a, prefer_int32),
            UnboxBool => self.unbox_bool(a),
            UnboxFloat64 => self.unbox_float(a, false),
            CheckedUnboxFloat64 => self.unbox_float(a, true),
            UnboxTruncateToInt32 => self.unbox_truncating(a),
            Reinterpret => unreachable!("it shares its input's register"),
        }
    }

    /// Ends an instruction, whose operands are those asked for since the last one.
    fn emit<T: Resolve>(&mut self, operands: T, emit: impl FnOnce(&mut Emitter, T::Output) + 'static) {
        self.emit_as(Kind::Plain, operands, emit);
    }

    fn emit_as<T: Resolve>(&mut self, kind: Kind, operands: T, emit: impl FnOnce(&mut Emitter, T::Output) + 'static) {
        let start = self.program.operands.len() as u32;
        self.program.operands.append(&mut self.pending);
        self.program.instructions.push(Instruction {
            kind,
            operands: start..self.program.operands.len() as u32,
            emit: Some(Box::new(move |e| {
                let operands = operands.resolve(e);
                emit(e, operands);
            })),
        });
    }

    fn force_exit(&mut self) {
        let Some(seed) = self.options.forced_exits else { return };
        let scrambled = (seed ^ u64::from(self.current.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let counter = runtime_field(self.graph.target.forced_exit_offset);
        let exit = ExitOperands { forced: true, ..self.exit(ExitReason::WrongValue) };
        self.emit(exit, move |e, exit| {
            e.alu_imm(Alu::Sub, S32, counter, 1 + (scrambled >> 63) as i32);
            e.jcc(Cond::BelowOrEqual, exit);
        });
    }
}
