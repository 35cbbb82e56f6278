//! Moves invariant nodes to their loop's preheader, innermost loops first.
//!
//! Guards and loads come only from the loop's *spine*: the blocks that every iteration runs unless it goes cold or
//! leaves. A load is safe to move along with the guards that it depends on, but a branch may protect it too, and
//! no input says so. So past a branch that could be such, only loads that name a guard of their own move.

use super::loop_writes::{Writes, loop_writes};
use crate::cfg::{Cfg, Loop};
use crate::{Access, BlockId, Graph, MachineOp, Node, Op, Value, effects};

pub fn run(graph: &mut Graph) {
    if graph.order.iter().all(|&block| graph[block].header.is_none()) {
        return;
    }
    let (cfg, homes) = (Cfg::of(graph), graph.homes());
    let writes = loop_writes(graph, &cfg, &homes);
    let mut hoister = Hoister { graph, cfg: &cfg, homes, on_spine: vec![false; cfg.preorder.len()] };
    for (index, writes) in writes.iter().enumerate().rev() {
        hoister.hoist_from(index, writes);
    }
    // No guard will need them again, and they keep values alive.
    graph.blocks.iter_mut().filter_map(|block| block.header.as_mut()).for_each(|header| header.entry_state = None);
}

struct Hoister<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    homes: Vec<BlockId>,
    /// By position, for the current loop.
    on_spine: Vec<bool>,
}

/// Where in its loop a node stands.
#[derive(Clone, Copy)]
struct Place {
    in_header: bool,
    on_spine: bool,
    /// Behind a test that may be what makes a load safe.
    protected: bool,
}

impl Hoister<'_> {
    fn hoist_from(&mut self, index: usize, writes: &Writes) {
        let (cfg, around) = (self.cfg, &self.cfg.loops[index]);
        let header = self.graph[around.header].header.clone().expect("it is a header");
        // The last test that matters for the rest of the iteration, and whether one matters until the next merge.
        let (mut protected_for_good, mut protected_for_now) = (false, false);
        for position in around.positions.clone() {
            let block = self.graph.order[position];
            if cfg.loop_of(block) != Some(index) || self.graph[block].cold {
                self.on_spine[position] = false;
                protected_for_good |= self.graph[block].successors.iter().any(|&next| !cfg.contains(around, next));
                continue;
            }
            let always = cfg.dominates(block, around.latch);
            protected_for_now &= !always;
            let on_spine = always || self.continues_spine(around, block);
            self.on_spine[position] = on_spine;
            let mut nodes = std::mem::take(&mut self.graph[block].nodes);
            nodes.retain(|&value| {
                let node = &self.graph[value];
                let place = Place {
                    in_header: block == around.header,
                    on_spine,
                    protected: protected_for_good || protected_for_now,
                };
                let invariant = node.inputs.iter().all(|&input| !self.varies(around, input));
                let guard = effects(self.graph, node).exits;
                if invariant && (!guard || header.entry_state.is_some()) && self.may_move(node, place, writes) {
                    if guard {
                        self.graph[value].guard_loop_entry(&header);
                    }
                    self.graph.insert_before_terminator(around.preheader, value);
                    self.homes[value.index()] = around.preheader;
                    return false;
                }
                if matches!(node.op, Op::Branch | Op::Switch { .. } | Op::Check { .. })
                    && !self.is_counting(around, node)
                {
                    let leaves = self.graph[block].successors.iter().any(|&next| !cfg.contains(around, next));
                    protected_for_good |= leaves && !guard || guard && node.inputs.len() == 1;
                    protected_for_now = true;
                }
                true
            });
            self.graph[block].nodes = nodes;
        }
    }

    fn varies(&self, around: &Loop, value: Value) -> bool {
        self.cfg.contains(around, self.homes[value.index()])
    }

    /// Whether `block` is the only hot way on from a block of the spine.
    fn continues_spine(&self, around: &Loop, block: BlockId) -> bool {
        let above = self.cfg.dominator(block);
        let is_detour =
            |&other: &BlockId| other == block || self.graph[other].cold || !self.cfg.contains(around, other);
        self.on_spine[self.cfg.position(above)] && self.graph[above].successors.iter().all(is_detour)
    }

    /// A comparison of integers that change, which says nothing about the layout of an invariant cell.
    fn is_counting(&self, around: &Loop, test: &Node) -> bool {
        let (condition, _) = super::narrowing::without_negation(self.graph, test.inputs[0], true);
        let condition = &self.graph[condition];
        let is_loaded = |input| matches!(self.graph[self.graph.identity(input)].op, Op::Load(_));
        matches!(
            condition.op,
            Op::Machine(MachineOp::Int32Compare(_) | MachineOp::Uint32Compare(_) | MachineOp::Float64Compare(_))
        ) && condition.inputs.iter().any(|&input| self.varies(around, input) && !is_loaded(input))
    }

    fn may_move(&self, node: &Node, place: Place, writes: &Writes) -> bool {
        use MachineOp::*;
        let (graph, effects) = (&*self.graph, effects(self.graph, node));
        if effects.pinned {
            return false;
        }
        match node.op {
            // Cheaper than the register that they would hold.
            Op::Machine(BoxInt32 | BoxBool) => false,
            Op::Machine(Int32ToFloat64 | Uint32ToFloat64 | UnboxFloat64 | UnboxTruncateToInt32 | Reinterpret) => true,
            _ if !place.on_spine => false,
            Op::Load(field) => {
                let base = &graph[node.inputs[0]];
                let named = base.op.floats()
                    || matches!(base.op, Op::CheckShape(_) | Op::Refine(_) | Op::Check { .. } | Op::Load(_));
                (named || !place.protected) && !writes.overlaps(field.class, Some(field.offset))
            }
            Op::LoadElement(field) => {
                let named = graph[node.inputs[2]].op == Op::CheckBounds;
                (named || place.in_header) && !place.protected && !writes.overlaps(field.class, None)
            }
            Op::CallRuntime(_) | Op::HasShape(_) if place.protected => false,
            _ => {
                effects.reads != Access::All
                    && !effects.reads.classes().iter().any(|&class| writes.overlaps(class, None))
            }
        }
    }
}
