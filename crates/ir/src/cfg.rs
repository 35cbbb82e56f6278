//! Block order, dominators and loops. Control flow is reducible.

use crate::{BlockId, Graph, Value};
use std::ops::Range;

const NOWHERE: u32 = u32::MAX;

impl Graph {
    /// Takes one predecessor away from `to`, with its inputs to the phis.
    pub(crate) fn remove_predecessor(&mut self, from: BlockId, to: BlockId) {
        let index = self.predecessor_index(from, to);
        self[to].predecessors.remove(index);
        for phi in 0..self[to].phis.len() {
            let phi = self[to].phis[phi];
            self[phi].inputs.remove(index);
        }
    }

    pub(crate) fn insert_before_terminator(&mut self, block: BlockId, value: Value) {
        let nodes = &mut self[block].nodes;
        nodes.insert(nodes.len() - 1, value);
    }

    /// For each value, its block. Those that stand in none get the entry.
    pub(crate) fn homes(&self) -> Vec<BlockId> {
        let mut homes = vec![self.order[0]; self.nodes.len()];
        for &block in &self.order {
            self[block].phis.iter().chain(&self[block].nodes).for_each(|value| homes[value.index()] = block);
        }
        homes
    }

    /// Drops unreachable blocks and headers without a back edge, and restores the invariants of `order`.
    pub(crate) fn reorder(&mut self) {
        let (order, reached) = self.reverse_postorder();
        for &block in &order {
            while let Some(&dead) = self[block].predecessors.iter().rfind(|block| !reached[block.index()]) {
                self.remove_predecessor(dead, block);
            }
            if self[block].predecessors.len() < 2 {
                self[block].header = None;
            }
        }
        self.order = self.gather_loops(&order);
    }

    fn reverse_postorder(&self) -> (Vec<BlockId>, Vec<bool>) {
        let entry = self.order.first().copied().unwrap_or(BlockId(0));
        let mut reached = vec![false; self.blocks.len()];
        reached[entry.index()] = true;
        // The last successor is searched first, so that the first comes first in the result.
        let mut stack = vec![(entry, self[entry].successors.iter().rev())];
        let mut order = Vec::new();
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|next| !std::mem::replace(&mut reached[next.index()], true)) {
                Some(&next) => stack.push((next, self[next].successors.iter().rev())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        (order, reached)
    }

    fn gather_loops(&self, order: &[BlockId]) -> Vec<BlockId> {
        // For each block, the header of the innermost loop around it, other than its own.
        let mut enclosing: Vec<Option<BlockId>> = vec![None; self.blocks.len()];
        for &header in order.iter().rev().filter(|&&block| self[block].header.is_some()) {
            let mut pending = vec![self[header].predecessors[1]];
            while let Some(mut block) = pending.pop() {
                while let Some(outer) = enclosing[block.index()] {
                    block = outer;
                }
                if block != header {
                    enclosing[block.index()] = Some(header);
                    pending.extend(&self[block].predecessors);
                }
            }
        }
        let mut members = vec![Vec::new(); self.blocks.len()];
        let mut stack = Vec::new();
        for &block in order.iter().rev() {
            enclosing[block.index()].map_or(&mut stack, |header| &mut members[header.index()]).push(block);
        }
        let mut gathered = Vec::with_capacity(order.len());
        while let Some(block) = stack.pop() {
            gathered.push(block);
            stack.append(&mut members[block.index()]);
        }
        gathered
    }
}

pub struct Loop {
    pub header: BlockId,
    pub preheader: BlockId,
    pub latch: BlockId,
    pub parent: Option<usize>,
    /// Its part of the order.
    pub positions: Range<usize>,
}

/// It stays valid while blocks and edges do not change.
pub struct Cfg {
    positions: Vec<u32>,
    dominators: Vec<BlockId>,
    /// Each block's subtree of the dominator tree, as a part of `preorder`.
    subtrees: Vec<Range<u32>>,
    /// A walk of the dominator tree in which each block also follows its forward predecessors.
    pub preorder: Vec<BlockId>,
    /// Outer loops come before those in them.
    pub loops: Vec<Loop>,
    innermost: Vec<Option<usize>>,
}

impl Cfg {
    pub fn of(graph: &Graph) -> Cfg {
        let count = graph.blocks.len();
        let mut cfg = Cfg {
            positions: vec![NOWHERE; count],
            dominators: vec![graph.order[0]; count],
            subtrees: vec![0..1; count],
            preorder: graph.order.clone(),
            loops: Vec::new(),
            innermost: vec![None; count],
        };
        for (position, block) in graph.order.iter().enumerate() {
            cfg.positions[block.index()] = position as u32;
        }
        cfg.find_dominators(graph);
        cfg.find_loops(graph);
        cfg
    }

    fn find_dominators(&mut self, graph: &Graph) {
        for &block in &graph.order[1..] {
            let forward = graph[block].predecessors.iter().filter(|&&from| self.position(from) < self.position(block));
            let common = forward.rev().copied().reduce(|mut a, mut b| {
                while a != b {
                    let later = if self.position(a) > self.position(b) { &mut a } else { &mut b };
                    *later = self.dominator(*later);
                }
                a
            });
            self.dominators[block.index()] = common.expect("a block follows one of its predecessors");
        }
        // Sizes first, then each subtree takes the next free part of its parent's.
        for &block in graph.order[1..].iter().rev() {
            self.subtrees[self.dominators[block.index()].index()].end += self.subtrees[block.index()].end;
        }
        let mut free = vec![1; graph.blocks.len()];
        for &block in &graph.order[1..] {
            let (parent, size) = (self.dominator(block).index(), self.subtrees[block.index()].end);
            let start = free[parent];
            free[parent] += size;
            free[block.index()] = start + 1;
            self.subtrees[block.index()] = start..start + size;
            self.preorder[start as usize] = block;
        }
    }

    fn find_loops(&mut self, graph: &Graph) {
        let mut current = None;
        for (position, &block) in graph.order.iter().enumerate() {
            if graph[block].header.is_some() {
                let (preheader, latch) = (graph[block].predecessors[0], graph[block].predecessors[1]);
                let positions = position..self.position(latch) + 1;
                self.loops.push(Loop { header: block, preheader, latch, parent: current, positions });
                current = Some(self.loops.len() - 1);
            }
            self.innermost[block.index()] = current;
            if let Some(ended) = current.map(|index| &self.loops[index]).filter(|inner| inner.latch == block) {
                current = ended.parent;
            }
        }
    }

    pub fn position(&self, block: BlockId) -> usize {
        self.positions[block.index()] as usize
    }

    /// The immediate one.
    pub fn dominator(&self, block: BlockId) -> BlockId {
        self.dominators[block.index()]
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.subtrees[above.index()].contains(&self.subtrees[below.index()].start)
    }

    /// The index of the innermost loop around a block.
    pub fn loop_of(&self, block: BlockId) -> Option<usize> {
        self.innermost[block.index()]
    }

    pub fn contains(&self, around: &Loop, block: BlockId) -> bool {
        around.positions.contains(&self.position(block))
    }
}
