//! Jumps, branches, switches and polls.

use super::*;
use kickdown_ir::Origin;

fn interrupt(e: &mut Emitter, origin: Origin) {
    e.set_exit_stack(RSP);
    e.mov(S64, SCRATCH, RSP);
    e.call_stub(Stub::Interrupt);
    e.record_call(origin);
    e.unwind_if_zero(SCRATCH);
}

impl Selector<'_> {
    fn destination(&self, block: BlockId, successor: usize) -> Destination {
        Destination(self.positions[self.graph[block].successors[successor].index()])
    }

    /// The loop header that `block` jumps back to.
    fn header_after(&self, block: BlockId) -> Option<BlockId> {
        let &next = self.graph[block].successors.first()?;
        (self.positions[next.index()] <= self.positions[block.index()]).then_some(next)
    }

    /// A poll in a loop's first or last block is done by its back edge.
    pub(super) fn poll(&mut self, block: BlockId) {
        if self.graph[block].header.is_none() && self.header_after(block).is_none() {
            let origin = self.graph[self.current].origin;
            self.emit((), move |e, ()| {
                e.compare_stack_limit();
                e.slow_path_if(Cond::Below, move |e| interrupt(e, origin));
            });
        }
    }

    pub(super) fn jump(&mut self, block: BlockId) {
        let graph = self.graph;
        let next = graph[block].successors[0];
        if !graph[next].phis.is_empty() {
            let edge = graph.predecessor_index(block, next);
            let arguments = graph[next].phis.iter().map(|&phi| self.vreg(graph[phi].inputs[edge])).collect();
            self.program.blocks.last_mut().expect("a block is being selected").arguments = arguments;
        }
        let poll = self.header_after(block).and_then(|header| {
            graph[block].nodes.iter().rev().chain(&graph[header].nodes).find(|&&value| graph[value].op == Op::Poll)
        });
        let destination = self.destination(block, 0);
        match poll.map(|&poll| graph[poll].origin) {
            None => self.emit_as(Kind::Jump, destination, |e, next| e.go_to(next)),
            Some(origin) => self.emit_as(Kind::Branch, destination, move |e, header| {
                e.compare_stack_limit();
                e.jcc(Cond::AboveOrEqual, header);
                let slow = e.slow_path(header, move |e| interrupt(e, origin));
                e.jmp(slow);
            }),
        }
    }

    pub(super) fn branch(&mut self, block: BlockId, condition: Value) {
        let test = self.condition(condition);
        let destinations = (self.destination(block, 0), self.destination(block, 1));
        self.emit_as(Kind::Branch, destinations, |e, (yes, no)| test.branch(e, yes, no));
    }

    pub(super) fn switch(&mut self, block: BlockId, value: Value, first: i32) {
        let count = self.graph[block].successors.len() - 1;
        let cases: Vec<_> = (0..count).map(|case| self.destination(block, case)).collect();
        let index = General::Operand(self.temporary(RegClass::Int));
        let operands = (index, self.general(value), self.destination(block, count));
        self.emit_as(Kind::Branch, operands, move |e, (index, value, default)| {
            e.lea(S32, index, Mem::base(value, first.wrapping_neg()));
            e.cmp_imm(S32, index, count as i32);
            e.jcc(Cond::AboveOrEqual, default);
            let cases = cases.into_iter().map(|case| case.resolve(e)).collect();
            let table = e.add_jump_table(cases);
            e.jmp_through_table(table, index, SCRATCH);
        });
    }
}
