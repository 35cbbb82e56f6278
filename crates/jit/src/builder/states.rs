//! Frame states, and the calls that can throw.

use super::{Builder, Built, Dead, Edge};
use crate::deoptimize::{UNMADE_ARGUMENTS, extra};
use crate::routines;
use kickdown_bytecode::{Flow, Handler, Reg};
use kickdown_ir::{
    CallEffects, Failure, FrameState, Kinds, Node, OnThrow, Op, Parameter, Resume, RuntimeFunction, StateId, Type,
    Value, infer_type, simplify,
};

impl Builder<'_> {
    /// Something has happened that must not happen twice.
    pub(super) fn note_effect(&mut self) {
        self.path().checkpoint = None;
        self.path().facts.fresh_arrays.clear();
    }

    fn state(&mut self, resume: Resume, live: impl Iterator<Item = Reg>, receiver: Option<Value>) -> StateId {
        let frame = self.frame();
        let mut values: Vec<_> = live.map(|reg| (reg.0, frame.registers[reg.index()])).collect();
        // An inlined constructor's frame returns this in place of a result that is no object.
        let constructed = frame.call.as_ref().and_then(|call| call.receiver);
        values.extend(
            constructed.filter(|_| values.iter().all(|&(reg, _)| reg != Reg::THIS.0)).map(|this| (Reg::THIS.0, this)),
        );
        values.extend(receiver.map(|receiver| (extra::RECEIVER, receiver)));

        let parent = frame.call.as_ref().map(|call| call.caller_state);
        let is_marker = |&(_, value): &(u16, Value)| self.graph[value].op == Op::Constant(UNMADE_ARGUMENTS);
        if let Some(callee) = frame.unmade_arguments.filter(|_| values.iter().any(is_marker)) {
            values.push((extra::CALLEE, callee));
            match &frame.call {
                Some(call) => values.extend((extra::FIRST_ARGUMENT..).zip(call.arguments.iter().copied())),
                None => {
                    values.push((extra::ARGUMENT_COUNT, self.parameter(Parameter::ArgumentCount)));
                    values.push((extra::ARGUMENTS_ADDRESS, self.parameter(Parameter::Arguments)));
                }
            }
        }
        self.graph.add_state(FrameState { parent, origin: self.origin(), resume, values })
    }

    /// A state that runs the current instruction again, perhaps starting from an earlier one.
    pub(super) fn state_before(&mut self) -> StateId {
        self.path().checkpoint.unwrap_or_else(|| {
            let (analysis, pc) = (self.frame().analysis.clone(), self.frame().pc);
            let state = self.state(Resume::Before, analysis.liveness.before(pc).iter(), None);
            *self.path().checkpoint.insert(state)
        })
    }

    /// A state that completes the current instruction, or unwinds from it.
    pub(super) fn state_after(&mut self, receiver: Option<Value>) -> StateId {
        let (analysis, pc, instruction) = (self.frame().analysis.clone(), self.frame().pc, self.frame().instruction);
        let next = (instruction.opcode().flow() == Flow::Next).then(|| self.next_pc());
        let successors = next.into_iter().chain(instruction.jump_target(pc)).map(|pc| (pc, instruction.destination()));
        let handler = self
            .linked()
            .bytecode
            .handler_at(pc as u32)
            .map(|handler| (handler.target as usize, Some(handler.exception)));
        let mut live: Vec<_> = successors
            .chain(handler)
            .flat_map(|(pc, written)| analysis.liveness.before(pc).iter().filter(move |&reg| Some(reg) != written))
            .collect();
        if let kickdown_bytecode::Instruction::ForInNext { keys, .. } = instruction {
            live.push(keys);
        }
        live.sort_unstable();
        live.dedup();
        self.state(Resume::After, live.into_iter(), receiver)
    }

    /// The handler that an exception goes to from here, and the depth of its frame.
    fn catcher<'b>(&self) -> Option<(usize, &'b Handler)> {
        let handler = |(depth, frame): (usize, &super::Frame)| {
            Some((depth, frame.code.get().linked().bytecode.handler_at(frame.pc as u32)?))
        };
        self.stack.iter().enumerate().rev().find_map(handler)
    }

    /// Appends a call that completes the current instruction.
    pub(super) fn emit_call(&mut self, op: Op, inputs: &[Value], declared: Type, receiver: Option<Value>) -> Built {
        let mut node = Node::new(op, inputs, declared);
        node.ty = infer_type(&self.graph, &node);
        if let Some(folded) = simplify(&mut self.graph, &node) {
            return Ok(folded);
        }
        let catcher = self.catcher();
        node.on_throw = match catcher {
            None => OnThrow::Unwind,
            Some((depth, handler))
                if self.stack[depth].code.linked().used_handlers.borrow().contains(&handler.target) =>
            {
                OnThrow::Branch
            }
            Some(_) => OnThrow::Exit,
        };
        node.state = Some(self.state_after(receiver));
        let on_throw = node.on_throw;
        let result = self.place(node);
        if !matches!(op, Op::CallRuntime(function) if self.graph[function].effects != CallEffects::Anything) {
            self.note_effect();
            self.forget_unstable_shapes();
        }
        if let Some((depth, handler)) = catcher.filter(|_| on_throw == OnThrow::Branch) {
            let threw = self.emit(Op::Threw, &[result]);
            let returned = self.fork(threw, true);
            self.enter_handler(depth, handler);
            self.path = returned;
        }
        Ok(result)
    }

    fn enter_handler(&mut self, depth: usize, handler: &Handler) {
        self.mark_cold();
        let function = self.graph.function(&routines::catch());
        let caught = self.emit_typed(Op::CallRuntime(function), &[], super::nodes::VALUE_OR_HOLE);
        let is_interrupt = self.is_kind(caught, Kinds::HOLE);
        let handled = self.fork(is_interrupt, true);
        self.terminate(Op::Unwind, &[]);
        self.path = handled;
        self.note_effect();
        let mut registers = self.stack[depth].registers.clone();
        registers[handler.exception.index()] = self.refine(caught, Type::VALUE);
        let path = self.path.take().expect("the test cannot fold");
        self.stack[depth].pending.entry(handler.target as usize).or_default().push(Edge { path, registers });
    }

    /// Calls a routine. One that can throw completes the current instruction.
    pub(super) fn call_runtime(&mut self, routine: RuntimeFunction, inputs: &[Value], ty: Type) -> Built {
        let op = Op::CallRuntime(self.graph.function(&routine));
        if routine.failure == Failure::Throws {
            self.emit_call(op, inputs, ty, None)
        } else {
            Ok(self.emit_typed(op, inputs, ty))
        }
    }

    /// Calls a routine that always throws.
    pub(super) fn throw(&mut self, routine: RuntimeFunction, input: Value) -> Dead {
        self.mark_cold();
        match self.call_runtime(routine, &[input], Type::VALUE) {
            Ok(_) => self.terminate(Op::Unwind, &[]),
            Err(dead) => dead,
        }
    }
}
