//! Branches, merges and loops within one instruction, where no register changes.

use super::{Builder, Built, Dead, Path};
use kickdown_ir::{BlockId, LoopHeader, Node, Op, Type, Value};

/// Paths that are to meet, each with its result.
pub type Arms = Vec<(Path, Value)>;

impl Builder<'_> {
    pub(super) fn path(&mut self) -> &mut Path {
        self.path.as_mut().expect("nothing is emitted where control does not get")
    }

    pub(super) fn new_block(&mut self, cold: bool) -> BlockId {
        let block = self.graph.add_block();
        self.graph[block].cold = cold;
        self.graph.order.push(block);
        block
    }

    pub(super) fn mark_cold(&mut self) {
        let block = self.path().block;
        self.graph[block].cold |= block.index() != 0;
    }

    /// Ends the current path with `op`, and gives a path for each of its successors.
    pub(super) fn split(&mut self, op: Op, input: Value, count: usize) -> Vec<Path> {
        let path = self.path().clone();
        self.terminate(op, &[input]);
        let successor = |_| {
            let block = self.new_block(self.graph[path.block].cold);
            self.graph.add_edge(path.block, block);
            Path { block, ..path.clone() }
        };
        (0..count).map(successor).collect()
    }

    /// Goes on where the condition is `sense`, and gives the other path. Either may be dead.
    pub(super) fn fork(&mut self, condition: Value, sense: bool) -> Option<Path> {
        if let Some(known) = self.as_constant(condition).and_then(|condition| condition.as_bool()) {
            return self.path.take_if(|_| known != sense);
        }
        let mut paths = self.split(Op::Branch, condition, 2);
        self.path = Some(paths.remove(usize::from(!sense)));
        paths.pop()
    }

    /// Goes on if the condition holds, and adds the other path to `misses`.
    pub(super) fn require(&mut self, condition: Value, misses: &mut Vec<Path>) -> Built<()> {
        misses.extend(self.fork(condition, true));
        self.path.as_ref().map(drop).ok_or(Dead)
    }

    pub(super) fn jump(&mut self, from: BlockId, to: BlockId) {
        let jump = self.graph.add_node(Node { origin: self.origin(), ..Node::new(Op::Jump, &[], Type::NONE) });
        self.graph[from].nodes.push(jump);
        self.graph.add_edge(from, to);
    }

    /// Goes on where these paths meet.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) -> Built<()> {
        self.path = match paths.as_slice() {
            [] | [_] => paths.pop(),
            [first, others @ ..] => {
                let block = self.new_block(paths.iter().all(|path| self.graph[path.block].cold));
                paths.iter().for_each(|path| self.jump(path.block, block));
                let checkpoint =
                    first.checkpoint.filter(|_| others.iter().all(|other| other.checkpoint == first.checkpoint));
                Some(Path {
                    block,
                    facts: first.facts.shared_with(others.iter().map(|other| &other.facts)),
                    checkpoint,
                })
            }
        };
        self.path.as_ref().map(drop).ok_or(Dead)
    }

    /// What these values, one from each of the paths just merged, become.
    pub(super) fn phi(&mut self, inputs: &[Value]) -> Value {
        let identity = self.graph.identity(inputs[0]);
        if inputs.iter().all(|&input| input == inputs[0]) {
            return inputs[0];
        } else if inputs.iter().all(|&input| self.graph.identity(input) == identity)
            && self.ty(identity).is(Type::VALUE)
        {
            return identity;
        }
        let ty = inputs.iter().fold(Type::NONE, |ty, &input| ty.union(self.ty(input)));
        self.place_phi(inputs, ty)
    }

    pub(super) fn place_phi(&mut self, inputs: &[Value], ty: Type) -> Value {
        let phi = self.graph.add_node(Node { origin: self.origin(), ..Node::new(Op::Phi, inputs, ty) });
        let block = self.path().block;
        self.graph[block].phis.push(phi);
        phi
    }

    /// Builds the rest of the current path, if there is one, as an arm.
    pub(super) fn arm(&mut self, arms: &mut Arms, build: impl FnOnce(&mut Self) -> Built) {
        if self.path.is_some()
            && let Ok(value) = build(self)
        {
            arms.extend(self.path.take().map(|path| (path, value)));
        }
    }

    /// Builds an arm for whichever of these paths is taken.
    pub(super) fn arm_from(&mut self, paths: Vec<Path>, arms: &mut Arms, build: impl FnOnce(&mut Self) -> Built) {
        debug_assert!(self.path.is_none());
        let _ = self.merge(paths);
        self.arm(arms, build);
    }

    pub(super) fn join(&mut self, arms: Arms) -> Built {
        let (paths, values): (Vec<_>, Vec<_>) = arms.into_iter().unzip();
        self.merge(paths)?;
        Ok(self.phi(&values))
    }

    pub(super) fn choose(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Built,
        otherwise: impl FnOnce(&mut Self) -> Built,
    ) -> Built {
        let (mut arms, other) = (Arms::new(), self.fork(condition, true));
        self.arm(&mut arms, then);
        self.path = other;
        self.arm(&mut arms, otherwise);
        self.join(arms)
    }

    /// Does something rare unless the condition holds.
    pub(super) fn unless(&mut self, condition: Value, rare: impl FnOnce(&mut Self) -> Built) -> Built<()> {
        let nothing = self.undefined();
        let rare = |builder: &mut Self| {
            builder.mark_cold_if_alone();
            rare(builder).map(|_| nothing)
        };
        self.choose(condition, |_| Ok(nothing), rare).map(drop)
    }

    /// Marks the current block cold if a branch has just started it.
    pub(super) fn mark_cold_if_alone(&mut self) {
        let block = self.path().block;
        if self.graph[block].nodes.is_empty() {
            self.mark_cold();
        }
    }

    /// Tries `quick`, which adds to its argument the paths where it does not apply. Those do `slow`.
    pub(super) fn with_fallback(
        &mut self,
        quick: impl FnOnce(&mut Self, &mut Vec<Path>) -> Built,
        slow: impl FnOnce(&mut Self) -> Built,
    ) -> Built {
        let (mut arms, mut misses) = (Arms::new(), Vec::new());
        self.arm(&mut arms, |builder| quick(builder, &mut misses));
        self.arm_from(misses, &mut arms, slow);
        self.join(arms)
    }

    /// Ends the current path with a jump to a new loop header, and goes on there.
    pub(super) fn start_loop(&mut self, entry_state: Option<kickdown_ir::StateId>) -> BlockId {
        let preheader = self.path().block;
        let block = self.new_block(self.graph[preheader].cold);
        self.graph[block].header = Some(LoopHeader { origin: self.origin(), entry_state });
        self.jump(preheader, block);
        self.path().block = block;
        block
    }

    /// A loop with one variable and no calls. `body` gives its next value, and leaves by adding to the arms.
    pub(super) fn repeat(
        &mut self,
        initial: Value,
        ty: Type,
        body: impl FnOnce(&mut Self, Value, &mut Arms) -> Built,
    ) -> Built {
        let (header, mut arms) = (self.start_loop(None), Arms::new());
        let variable = self.place_phi(&[initial], ty);
        if let Ok(next) = body(self, variable, &mut arms) {
            self.graph[variable].inputs.push(next);
            let last = self.path.take().expect("the body went on").block;
            self.jump(last, header);
        }
        self.join(arms)
    }

    /// In [`Builder::repeat`], leaves with `result` if the condition holds.
    pub(super) fn leave_if(&mut self, condition: Value, result: Value, arms: &mut Arms) -> Built<()> {
        arms.extend(self.fork(condition, false).map(|path| (path, result)));
        self.path.as_ref().map(drop).ok_or(Dead)
    }
}
