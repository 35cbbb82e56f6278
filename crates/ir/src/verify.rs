//! Checks the invariants that passes and the back end rely on:
//!
//! - Those of the block order, listed in `graph.rs`. Edges are listed at both ends.
//! - A block ends in its only terminator, and each phi has an input for each predecessor.
//! - A value is placed once, and dominates its uses, those in frame states included.
//! - Whatever can exit has a state.
//! - An element access's owner is its storage, the cell that the storage's address was loaded from, or a constant.
//! - Once representations are selected, each input has the one that its user takes.

use crate::cfg::Cfg;
use crate::signature::input_rep;
use crate::{BlockId, Graph, Node, OnThrow, Op, Stage, StateId, Value, effects};
use rustc_hash::FxHashSet;

type Verdict = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

struct Verifier<'a> {
    graph: &'a Graph,
    cfg: Cfg,
    /// Each value's block, and its place there.
    places: Vec<Option<(BlockId, usize)>>,
    /// For each state, a block where it was found to be available.
    verified: Vec<Option<BlockId>>,
}

pub fn verify(graph: &Graph) -> Verdict {
    let mut places = vec![None; graph.nodes.len()];
    for &block in &graph.order {
        for (index, value) in graph[block].phis.iter().chain(&graph[block].nodes).enumerate() {
            ensure!(places[value.index()].replace((block, index)).is_none(), "v{} is placed twice", value.0);
        }
    }
    let mut verifier = Verifier { graph, cfg: Cfg::of(graph), places, verified: vec![None; graph.states.len()] };
    for &block in &graph.order {
        verifier.edges(block).map_err(|message| format!("b{}: {message}", block.0))?;
        for (index, &value) in graph[block].phis.iter().chain(&graph[block].nodes).enumerate() {
            let verdict = verifier.node(&graph[value], block, index);
            verdict.map_err(|message| format!("v{} ({:?}): {message}", value.0, graph[value].op))?;
        }
    }
    Ok(())
}

impl Verifier<'_> {
    fn edges(&mut self, id: BlockId) -> Verdict {
        let (graph, block) = (self.graph, &self.graph[id]);
        let successors = block.successors.len();
        let ends_well = block.nodes.last().is_some_and(|&last| match graph[last].op {
            Op::Jump => successors == 1,
            Op::Branch => successors == 2,
            Op::Switch { .. } => successors > 0,
            Op::Return | Op::Unwind | Op::Exit(_) => successors == 0,
            _ => false,
        });
        ensure!(ends_well, "its terminator does not fit its {successors} successors");
        for &next in &block.successors {
            ensure!(graph[next].predecessors.contains(&id), "b{} does not list it", next.0);
            ensure!(successors == 1 || graph[next].predecessors.len() == 1, "its edge to b{} is critical", next.0);
        }
        for (index, &from) in block.predecessors.iter().enumerate() {
            ensure!(graph[from].successors.contains(&id), "b{} does not list it", from.0);
            let backward = self.cfg.position(from) >= self.cfg.position(id);
            ensure!(backward == (block.header.is_some() && index == 1), "b{} is out of order", from.0);
            ensure!(!backward || self.cfg.dominates(id, from), "its loop has another entry");
        }
        match &block.header {
            Some(header) => {
                ensure!(block.predecessors.len() == 2, "a header has two predecessors");
                self.state(header.entry_state, block.predecessors[0], usize::MAX)
            }
            None => Ok(()),
        }
    }

    fn node(&mut self, node: &Node, block: BlockId, index: usize) -> Verdict {
        let (graph, predecessors) = (self.graph, &self.graph[block].predecessors);
        let is_phi = node.op == Op::Phi;
        ensure!(!node.op.floats() && is_phi == (index < graph[block].phis.len()), "it does not belong here");
        ensure!(!is_phi || node.inputs.len() == predecessors.len(), "it needs an input for each predecessor");
        for (number, &input) in node.inputs.iter().enumerate() {
            let (block, index) = if is_phi { (predecessors[number], usize::MAX) } else { (block, index) };
            ensure!(!graph[input].op.is_virtual(), "v{} is virtual", input.0);
            self.available(input, block, index)?;
            if graph.stage == Stage::Machine {
                let (actual, wanted) = (graph[input].rep, input_rep(graph, node, number));
                ensure!(actual.serves_as(wanted), "v{} is {actual:?}, not {wanted:?}", input.0);
            }
        }
        let exits = effects(graph, node).exits || matches!(node.op, Op::Exit(_)) || node.on_throw == OnThrow::Exit;
        ensure!(!exits || node.state.is_some(), "it has no state");
        if let Op::LoadElement(_) | Op::StoreElement { .. } = node.op {
            ensure!(self.owns(node.inputs[0], node.inputs[1]), "v{} does not own the storage", node.inputs[0].0);
        }
        self.state(node.state, block, index)
    }

    /// A pointer that was stored, merged or returned has no load left to tell its owner.
    fn owns(&self, owner: Value, base: Value) -> bool {
        let graph = self.graph;
        let (owner, mut base) = (graph.identity(owner), graph.identity(base));
        let is_raw = |base: Value| matches!(graph[base].op, Op::Load(field) if field.memory == crate::Memory::Word);
        if graph[owner].op.floats() || !is_raw(base) {
            return true;
        }
        while base != owner && matches!(graph[base].op, Op::Load(_)) {
            base = graph.identity(graph[base].inputs[0]);
        }
        base == owner
    }

    fn available(&self, value: Value, block: BlockId, index: usize) -> Verdict {
        let before = |(home, place)| if home == block { place < index } else { self.cfg.dominates(home, block) };
        let available = self.graph[value].op.floats() || self.places[value.index()].is_some_and(before);
        ensure!(available, "v{} does not dominate its use", value.0);
        Ok(())
    }

    fn state(&mut self, mut next: Option<StateId>, block: BlockId, index: usize) -> Verdict {
        let mut pending = Vec::new();
        while let Some(state) = next {
            // A header's state is checked at the end of an earlier block, after all of that block's nodes.
            if self.verified[state.index()].is_some_and(|above| self.cfg.dominates(above, block)) {
                break;
            }
            self.verified[state.index()] = Some(block);
            pending.extend(self.graph[state].values.iter().map(|entry| entry.1));
            next = self.graph[state].parent;
        }
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if self.graph[value].op.is_virtual() && seen.insert(value) {
                pending.extend(&self.graph[value].inputs);
            }
            self.available(value, block, index)?;
        }
        Ok(())
    }
}
