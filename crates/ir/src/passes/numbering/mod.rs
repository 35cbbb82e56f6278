//! Value numbering, with the elimination of loads and checks whose outcome is known.
//!
//! Blocks are visited down the dominator tree. What holds for good (pure values, conditions, stable shapes) is in
//! tables whose entries count while their block dominates. What a write can undo is in [`Heap`], which flows along
//! the edges.

mod checks;
mod heap;
mod memory;

use super::loop_writes::{Writes, loop_writes};
use super::narrowing::condition_before;
use crate::cfg::Cfg;
use crate::edit::Replacements;
use crate::{Access, BlockId, Graph, Inputs, Kinds, Node, Op, Rep, Stage, Type, Value, effects, infer_type, simplify};
use heap::{Heap, ShapeFact};
pub use memory::{header_field, survives};
use rustc_hash::FxHashMap;

/// Where something came to be known.
#[derive(Clone, Copy, PartialEq)]
struct Proof {
    block: BlockId,
    /// The guard or refinement that carries it, if there is one.
    witness: Option<Value>,
}

struct Numbering<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    homes: Vec<BlockId>,
    /// When each value was visited. Of two values that both dominate a node, the later is the younger.
    ages: Vec<u32>,
    clock: u32,
    replacements: Replacements,
    values: FxHashMap<(Op, Rep, Inputs), Value>,
    conditions: FxHashMap<Value, (bool, Proof)>,
    /// Pairs of integers of which the first is less.
    less: FxHashMap<(Value, Value), Proof>,
    /// What branches have left of a value's kinds.
    kinds: FxHashMap<Value, Vec<(Kinds, Proof)>>,
    stable_shapes: FxHashMap<Value, Vec<ShapeFact>>,
    heap: Heap,
    block: BlockId,
    /// The current block's nodes so far.
    nodes: Vec<Value>,
}

pub fn run(graph: &mut Graph) {
    let (cfg, homes) = (Cfg::of(graph), graph.homes());
    let writes = loop_writes(graph, &cfg, &homes);
    let mut heaps = vec![Heap::default(); graph.blocks.len()];
    let mut numbering = Numbering {
        cfg: &cfg,
        homes,
        ages: vec![0; graph.nodes.len()],
        clock: 0,
        replacements: Replacements::default(),
        values: FxHashMap::with_capacity_and_hasher(graph.nodes.len() / 4, Default::default()),
        conditions: FxHashMap::default(),
        less: FxHashMap::default(),
        kinds: FxHashMap::default(),
        stable_shapes: FxHashMap::default(),
        heap: Heap::default(),
        block: graph.order[0],
        nodes: Vec::new(),
        graph,
    };
    for &block in &cfg.preorder {
        numbering.enter(block, &mut heaps, &writes);
        let mut old = std::mem::take(&mut numbering.graph[block].nodes);
        for value in old.drain(..) {
            match numbering.visit(value) {
                Some(known) => numbering.replacements.set(value, known),
                None => numbering.nodes.push(value),
            }
        }
        numbering.graph[block].nodes = std::mem::replace(&mut numbering.nodes, old);
        heaps[block.index()] = std::mem::take(&mut numbering.heap);
    }
    numbering.replacements.apply(numbering.graph);
}

impl Numbering<'_> {
    fn enter(&mut self, id: BlockId, heaps: &mut [Heap], writes: &[Writes]) {
        self.block = id;
        self.clock += 1;
        let block = &self.graph[id];
        block.phis.iter().for_each(|phi| self.ages[phi.index()] = self.clock);
        let Some((&first, others)) = block.predecessors.split_first() else { return };
        let heap = &mut heaps[first.index()];
        self.heap = if self.graph[first].successors.len() == 1 { std::mem::take(heap) } else { heap.clone() };
        match self.cfg.loop_of(id).filter(|_| block.header.is_some()) {
            Some(index) => self.heap.enter_loop(&writes[index]),
            None => others.iter().for_each(|other| self.heap.meet(&std::mem::take(&mut heaps[other.index()]), id)),
        }
        if let Some((condition, holds)) = condition_before(self.graph, id) {
            self.learn(condition, holds, None);
        }
    }

    fn here(&self, witness: Option<Value>) -> Proof {
        Proof { block: self.block, witness }
    }

    fn holds(&self, proof: Proof) -> bool {
        self.cfg.dominates(proof.block, self.block)
    }

    fn home(&self, value: Value) -> BlockId {
        self.homes.get(value.index()).copied().unwrap_or(self.graph.order[0])
    }

    /// What replaces a node, if it is redundant.
    fn visit(&mut self, value: Value) -> Option<Value> {
        self.clock += 1;
        self.ages[value.index()] = self.clock;
        self.replacements.resolve_inputs(&mut self.graph[value]);
        let mut node = self.graph[value].clone();
        // Forwarded loads make new folds possible. A call must stay for the sake of a `Threw`.
        if self.graph.stage != Stage::Machine && !matches!(node.op, Op::Generic(..)) {
            node.ty = infer_type(self.graph, &node).intersect(node.ty);
            self.graph[value].ty = node.ty;
            if let Some(simpler) = simplify(self.graph, &node) {
                return Some(simpler);
            }
        }
        match node.op {
            Op::Load(field) | Op::LoadElement(field) => self.load(value, &node, field),
            Op::Store { field, .. } | Op::StoreElement { field, .. } => self.store(&node, field),
            Op::Allocate(allocation) => self.allocate(value, &node, allocation),
            Op::StoreShape(shape) => self.store_shape(node.inputs[0], shape),
            Op::CheckShape(set) => self.check_shape(value, &node, set),
            Op::HasShape(set) => self.has_shape(node.inputs[0], set),
            Op::Refine(Some(set)) => {
                self.learn_shapes(node.inputs[0], set, self.here(Some(value)));
                None
            }
            Op::Check { expected, .. } => self.check(value, &node, expected),
            Op::IsKind(kinds) | Op::CheckKind(kinds) => self.test_kind(value, &node, kinds),
            Op::CheckBounds => self.check_bounds(value, &node),
            Op::Branch | Op::Select => self.decide(value, &node),
            _ => {
                let effects = effects(self.graph, &node);
                self.heap.forget(effects.writes);
                (!effects.pinned && effects.reads == Access::None).then(|| self.number(value, &node))?
            }
        }
    }

    /// An earlier node that computes the same.
    fn number(&mut self, value: Value, node: &Node) -> Option<Value> {
        let inputs = node.inputs.iter().map(|&input| self.graph.identity(input)).collect();
        let slot = self.values.entry((node.op, node.rep, inputs)).or_insert(value);
        let earlier = *slot;
        let home = self.homes[earlier.index()];
        if earlier == value || !self.cfg.dominates(home, self.block) {
            *slot = value;
            return None;
        }
        if let Some(input) = self.graph.refined(value) {
            return Some(self.vouch(input, node.ty, Proof { block: home, witness: Some(earlier) }));
        }
        Some(self.with_type(earlier, node.ty))
    }

    /// `value`, known here to have a type that it may not have everywhere.
    fn with_type(&mut self, value: Value, ty: Type) -> Value {
        if self.graph[value].ty.is(ty) || ty.is_none() { value } else { self.refine(value, ty, self.block) }
    }

    fn refine(&mut self, value: Value, ty: Type, block: BlockId) -> Value {
        let rep = if self.graph.stage == Stage::Machine { self.graph[value].rep } else { Rep::None };
        let ty = ty.intersect(self.graph[value].ty);
        let refined = self.graph.add_node(Node { rep, ..Node::new(Op::Refine(None), &[value], ty) });
        self.homes.resize(refined.index(), self.graph.order[0]);
        self.homes.push(block);
        if block == self.block {
            self.nodes.push(refined);
        } else {
            self.graph.insert_before_terminator(block, refined);
        }
        refined
    }

    /// What stands for the result of a redundant guard of `input`. It depends on both the input and the proof, so
    /// that nothing which relied on the guard can be hoisted above either.
    fn vouch(&mut self, input: Value, ty: Type, proof: Proof) -> Value {
        let refines =
            |value, source| std::iter::successors(Some(value), |&v| self.graph.refined(v)).any(|v| v == source);
        let both = proof.witness.and_then(|witness| match () {
            _ if refines(witness, input) => Some(witness),
            _ => refines(input, witness).then_some(input),
        });
        both.filter(|&both| self.graph[both].ty.is(ty)).unwrap_or_else(|| {
            let home = self.home(input);
            self.refine(input, ty, if self.cfg.dominates(home, proof.block) { proof.block } else { home })
        })
    }

    fn boolean(&mut self, answer: bool) -> Value {
        let tagged = self.graph.boolean(answer);
        let ty = self.graph[tagged].ty;
        if self.graph.stage == Stage::Machine { self.graph.constant(answer.into(), Rep::Bool, ty) } else { tagged }
    }
}
