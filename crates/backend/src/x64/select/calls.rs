//! Parameters, calls and returns.

use super::conditions::Test;
use super::*;
use kickdown_ir::{CallEffects, Callee, Failure, Memory, OnThrow, Parameter, RuntimeFunction};

pub fn parameter_register(parameter: Parameter) -> Option<Gpr> {
    match parameter {
        Parameter::Callee => Some(CALLEE),
        Parameter::This => Some(THIS),
        Parameter::ArgumentCount => Some(ARGUMENT_COUNT),
        Parameter::Argument(index) => ARGUMENTS.get(usize::from(index)).copied(),
        Parameter::Arguments => None,
    }
}

/// Registers that a call sets itself, once the allocator has filled the others.
#[derive(Default)]
struct Constants(Vec<(Gpr, u64)>);

impl Constants {
    fn set(self, e: &mut Emitter) {
        self.0.into_iter().for_each(|(register, bits)| e.set(register, bits));
    }
}

impl Selector<'_> {
    /// The function's first instruction.
    pub(super) fn receive_parameters(&mut self) {
        for (number, vreg) in self.incoming.into_iter().enumerate() {
            if let Some(vreg) = vreg {
                self.operand(Operand::reg_fixed_def(vreg, program::general(Gpr(number as u8))));
            }
        }
        let last = ARGUMENTS.iter().rposition(|register| self.incoming[usize::from(register.0)].is_some());
        self.program.frame.register_arguments = last.map_or(0, |last| last + 1);
        self.emit((), |_, ()| {});
    }

    pub(super) fn stack_parameter(&mut self, parameter: Parameter) {
        let out = self.early_result();
        let Parameter::Argument(index) = parameter else {
            self.program.frame.spills_arguments = true;
            return self.emit(out, |e, out| e.lea(S64, out, incoming_argument(0)));
        };
        let count = self.incoming(ARGUMENT_COUNT);
        let count = Anywhere::Operand(self.operand(Operand::any_use(count)));
        self.emit((out, count), move |e, (out, count)| {
            e.cmp_imm(S32, count, index.into());
            let missing = move |e: &mut Emitter| e.set(out, tagged::UNDEFINED);
            e.either(Cond::BelowOrEqual, missing, |e| e.mov(S64, out, incoming_argument(index.into())));
        });
    }

    fn pass(&mut self, value: Value, register: Gpr, constants: &mut Constants) {
        match self.constant(value) {
            Some(bits) => constants.0.push((register, bits)),
            None => _ = self.operand_for(value, |vreg| Operand::reg_fixed_use(vreg, program::general(register))),
        }
    }

    /// Gives each value a slot, and writes those from `first` on.
    fn pass_on_stack(&mut self, values: &[Value], first: usize) {
        let frame = &mut self.program.frame;
        frame.makes_calls = true;
        frame.outgoing_slots = frame.outgoing_slots.max(values.len()).max(first);
        for (index, &value) in values.iter().enumerate().skip(first) {
            let address = Address { base: General::StackPointer, index: None, offset: 8 * index as i32 };
            self.store(Memory::Tagged, value, false, |_| address);
        }
    }

    fn result_in(&mut self, register: regalloc2::PReg) {
        self.operand_for(self.current, |vreg| Operand::reg_fixed_def(vreg, register));
    }

    pub(super) fn call_script(&mut self, callee: Callee, node: &Node) {
        let (arguments, origin) = (&node.inputs[2..], node.origin);
        self.pass_on_stack(arguments, ARGUMENTS.len());
        let mut constants = Constants(vec![(ARGUMENT_COUNT, arguments.len() as u64)]);
        for (&value, register) in node.inputs.iter().zip([CALLEE, THIS].into_iter().chain(ARGUMENTS)) {
            self.pass(value, register, &mut constants);
        }
        if let Callee::Known { parameter_count, .. } = callee {
            let missing = ARGUMENTS.iter().take(parameter_count.into()).skip(arguments.len());
            constants.0.extend(missing.map(|&register| (register, tagged::UNDEFINED)));
        }
        self.result_in(program::general(RAX));
        let is_cell = self.graph[node.inputs[0]].ty.kinds.is(Kinds::CELL);
        self.emit_as(Kind::ScriptCall, (), move |e, ()| {
            constants.set(e);
            match callee {
                Callee::Known { entry, .. } => {
                    e.mov_imm(SCRATCH, entry as u64);
                    e.call_indirect(Mem::base(SCRATCH, 0));
                }
                Callee::Unknown => call_unknown(e, is_cell),
            }
            e.record_call(origin);
        });
        self.after_call(node, true, true);
    }

    pub(super) fn call_runtime(&mut self, function: &RuntimeFunction, node: &Node) {
        let (fixed, rest) = node.inputs.split_at(function.parameters.len());
        self.pass_on_stack(rest, 0);
        let mut registers = C_ARGUMENTS.into_iter().skip(function.takes_runtime.into());
        let mut next_register = || registers.next().expect("a routine's parameters fit in registers");
        let (mut constants, mut floats) = (Constants::default(), 0);
        for &value in fixed {
            if self.class(value) == RegClass::Float {
                self.operand_for(value, |vreg| Operand::reg_fixed_use(vreg, program::float(Xmm(floats))));
                floats += 1;
            } else {
                self.pass(value, next_register(), &mut constants);
            }
        }
        let list = function.variadic.then(|| {
            let list = next_register();
            constants.0.push((next_register(), rest.len() as u64));
            list
        });
        let returns_float = self.class(self.current) == RegClass::Float;
        self.result_in(if returns_float { program::float(Xmm(0)) } else { program::general(RAX) });
        let (invalidates, throws) = (function.effects == CallEffects::Anything, function.failure == Failure::Throws);
        let (RuntimeFunction { address, takes_runtime, result, .. }, origin) = (function.clone(), node.origin);
        self.emit_as(if returns_float { Kind::FloatCCall } else { Kind::CCall }, (), move |e, ()| {
            constants.set(e);
            if takes_runtime {
                e.mov(S64, C_ARGUMENTS[0], RUNTIME);
            }
            if let Some(list) = list {
                e.mov(S64, list, RSP);
            }
            if invalidates || throws {
                e.set_exit_stack(RSP);
            }
            e.mov_imm(RAX, address as u64);
            e.call_indirect(RAX);
            if invalidates || throws {
                e.record_call(origin);
            }
            if matches!(result, Rep::Bool | Rep::I32 | Rep::U32) {
                e.mov(S32, RAX, RAX);
            }
        });
        if let Failure::Exits(reason) = function.failure {
            let result = self.general(self.current);
            self.guard(Test::flags(result, Cond::NotEqual, |e, result| e.test(S64, result, result)), reason);
        } else {
            self.after_call(node, invalidates, throws);
        }
    }

    /// An instruction of its own, so that the state's values are live across the call.
    fn after_call(&mut self, node: &Node, invalidates: bool, throws: bool) {
        let on_throw = if throws { node.on_throw } else { OnThrow::Branch };
        let invalidates = invalidates && node.state.is_some();
        if !invalidates && on_throw == OnThrow::Branch {
            return;
        }
        let is_float = self.class(self.current) == RegClass::Float;
        let register = if is_float { program::float(Xmm(0)) } else { program::general(RAX) };
        self.operand_for(self.current, |vreg| Operand::reg_fixed_use(vreg, register));
        let state = (invalidates || on_throw == OnThrow::Exit).then(|| self.exit(ExitReason::Exception));
        self.emit(state.filter(|_| on_throw == OnThrow::Exit), move |e, exception| {
            let check = |e: &mut Emitter| {
                if on_throw != OnThrow::Branch {
                    let threw = exception.unwrap_or(e.unwind);
                    e.test(S64, RAX, RAX);
                    e.jcc(Cond::Equal, threw);
                }
            };
            match state.filter(|_| invalidates) {
                Some(state) => e.patchable(ExitOperands { reason: ExitReason::Invalidated, ..state }, check),
                None => check(e),
            }
        });
    }

    pub(super) fn return_value(&mut self, value: Value) {
        let mut constants = Constants::default();
        self.pass(value, RAX, &mut constants);
        self.emit_as(Kind::Return, (), |e, ()| {
            constants.set(e);
            e.leave_frame();
            e.ret();
        });
    }
}

/// Both paths share one call, and so one return address.
fn call_unknown(e: &mut Emitter, is_cell: bool) {
    let (target, call) = (e.target.clone(), e.new_label());
    let stub = Stub::Call.address(&target);
    let not_closure = e.slow_path(call, move |e| e.mov(S64, SCRATCH, stub));
    if !is_cell {
        e.test_cell(CALLEE);
        e.jcc(Cond::NotEqual, not_closure);
    }
    e.compare_kind(CALLEE, target.closure_kind);
    e.jcc(Cond::NotEqual, not_closure);
    e.mov(S64, SCRATCH, Mem::base(CALLEE, target.closure_code_offset));
    e.mov(S64, SCRATCH, Mem::base(SCRATCH, target.code_entry_offset));
    e.bind(call);
    e.call_indirect(SCRATCH);
}
