//! The walk over a function's bytecode: its jumps, merges and loops.
//!
//! Code entered in mid-loop starts inside loops that are not open. On reaching the back edge of one, the walk goes
//! back and builds that loop whole, so the graph stays reducible and the first partial iteration is peeled.

use super::{Builder, Built, Dead, Edge, OpenLoop, Path};
use crate::routines;
use kickdown_bytecode::{Instruction, Reg};
use kickdown_ir::{ExitReason, Op, Type, Value};
use kickdown_runtime::Seen;

/// How many compilations may fail at a guard moved out of a loop before none is moved. The first failure usually
/// only means that the feedback was incomplete.
const HOISTING_TRIES: u8 = 2;

impl Builder<'_> {
    /// Builds the top frame from its `pc` on.
    pub(super) fn walk(&mut self) {
        let bytecode = &self.linked().bytecode;
        loop {
            let (frame, is_dead) = (self.stack.last_mut().expect("a function is being walked"), self.path.is_none());
            if is_dead {
                let Some((&target, _)) = frame.pending.first_key_value() else { return };
                frame.pc = target;
            }
            let pc = frame.pc;
            frame.open_loops.retain(|open| open.back_edge >= pc);
            frame.instruction = Instruction::decode(&bytecode.code, pc);
            if let Some(edges) = frame.pending.remove(&pc) {
                self.merge_edges(edges);
            }
            self.frame_mut().is_generic = self.history().has_given_up(pc as u32);
            self.open_loops();
            let next = self.next_pc();
            if self.visit(self.frame().instruction).is_ok() {
                self.frame_mut().pc = next;
            }
        }
    }

    /// Sends a path to an instruction, with the registers as they are.
    pub(super) fn send(&mut self, path: Option<Path>, target: usize) {
        if let Some(path) = path {
            let frame = self.frame_mut();
            frame.pending.entry(target).or_default().push(Edge { path, registers: frame.registers.clone() });
        }
    }

    fn merge_edges(&mut self, mut edges: Vec<Edge>) {
        if let Some(path) = self.path.take() {
            edges.push(Edge { path, registers: std::mem::take(&mut self.frame_mut().registers) });
        }
        let (paths, mut environments): (Vec<_>, Vec<_>) =
            edges.into_iter().map(|edge| (edge.path, edge.registers)).unzip();
        let _ = self.merge(paths);
        if environments.len() == 1 {
            self.frame_mut().registers = environments.remove(0);
            return;
        }
        let (analysis, pc) = (self.frame().analysis.clone(), self.frame().pc);
        self.frame_mut().registers = vec![self.undefined(); environments[0].len()];
        let mut inputs = Vec::new();
        for reg in analysis.liveness.before(pc).iter() {
            inputs.clear();
            inputs.extend(environments.iter().map(|registers| registers[reg.index()]));
            let merged = self.phi(&inputs);
            self.set(reg, merged);
        }
    }

    fn open_loops(&mut self) {
        let (analysis, pc) = (self.frame().analysis.clone(), self.frame().pc);
        for found in analysis.loops.get(&(pc as u32)).into_iter().flatten() {
            let (back_edge, entered) = (found.back_edge as usize, self.frame().entered_loop);
            // An outer loop with the same header as the one being entered is peeled like any other.
            if pc <= entered && entered < back_edge {
                continue;
            }
            self.note_effect();
            let may_hoist = self.history().failures(pc as u32, ExitReason::Hoisted) < HOISTING_TRIES;
            let entry_state = may_hoist.then(|| self.state_before());
            let header = self.start_loop(entry_state);
            self.note_effect();
            self.forget_unstable_shapes();
            let changing = found.assigned.iter().filter(|&&reg| analysis.liveness.before(pc).contains(reg));
            let phis: Vec<_> = changing.map(|&reg| (reg, self.place_phi(&[self.get(reg)], Type::ANY))).collect();
            phis.iter().for_each(|&(reg, phi)| self.set(reg, phi));
            self.frame_mut().open_loops.push(OpenLoop { back_edge, header, phis });
        }
    }

    pub(super) fn jump_back(&mut self, target: usize) -> Dead {
        let pc = self.frame().pc;
        let Some(open) = self.frame_mut().open_loops.pop_if(|open| open.back_edge == pc) else {
            self.frame_mut().entered_loop = pc;
            return self.jump_forward(target);
        };
        self.emit(Op::Poll, &[]);
        for (reg, phi) in open.phis {
            let value = self.get(reg);
            self.graph[phi].inputs.push(value);
        }
        let last = self.path.take().expect("control gets here").block;
        self.jump(last, open.header);
        Dead
    }

    pub(super) fn jump_forward(&mut self, target: usize) -> Dead {
        let path = self.path.take();
        self.send(path, target);
        Dead
    }

    /// Jumps to the current instruction's target if the condition is `sense`.
    pub(super) fn jump_if(&mut self, condition: Value, sense: bool) -> Built<()> {
        let target = self.frame().instruction.jump_target(self.frame().pc).expect("it is a jump");
        let taken = self.fork(condition, !sense);
        self.send(taken, target);
        self.path.as_ref().map(drop).ok_or(Dead)
    }

    pub(super) fn switch(&mut self, src: Reg, table: u32) -> Built<()> {
        let (table, value) = (&self.linked().bytecode.switch_tables[table as usize], self.get(src));
        let case = if self.ty(value).is(Type::INT32)
            || self.speculates(self.seen() != Seen::NOTHING)? && self.seen() == Seen::INT32
        {
            self.check_int32(value)?
        } else {
            let otherwise = self.int(table.first_case.wrapping_sub(1));
            self.call_runtime(routines::switch_case(), &[value, otherwise], Type::INT32)?
        };
        if let Some(case) = self.as_constant(case).and_then(|case| case.as_int()) {
            let target = table.targets.get(case.wrapping_sub(table.first_case) as u32 as usize);
            return target.map_or(Ok(()), |&target| Err(self.jump_forward(target as usize)));
        }
        let mut paths = self.split(Op::Switch { first: table.first_case }, case, table.targets.len() + 1);
        let default = paths.pop();
        paths.into_iter().zip(&table.targets).for_each(|(path, &target)| self.send(Some(path), target as usize));
        self.path = default;
        Ok(())
    }

    pub(super) fn return_value(&mut self, value: Value) -> Dead {
        if self.frame().call.is_none() {
            return self.terminate(Op::Return, &[value]);
        }
        let path = self.path.take().expect("control gets here");
        self.frame_mut().returns.push((path, value));
        Dead
    }
}
