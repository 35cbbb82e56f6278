//! Rewrites frame states so that they describe removed cells as they are at that moment.

use super::cells::Cells;
use super::plan::Contents;
use crate::{Allocation, AllocationId, Graph, Node, Op, Rep, StateId, Value};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Keeps these identities apart from those that a front end gives out.
const FIRST_IDENTITY: u32 = 1 << 31;

pub struct Snapshots {
    /// States that name no removed cell.
    plain: Vec<bool>,
    /// These two hold until a cell changes.
    states: FxHashMap<StateId, StateId>,
    cells: FxHashMap<usize, Value>,
    allocations: FxHashMap<Allocation, AllocationId>,
}

impl Snapshots {
    pub fn new(graph: &Graph) -> Snapshots {
        let (states, cells, allocations) = Default::default();
        Snapshots { plain: vec![false; graph.states.len()], states, cells, allocations }
    }

    pub fn expire(&mut self) {
        self.states.clear();
        self.cells.clear();
    }

    pub fn state(
        &mut self,
        graph: &mut Graph,
        cells: &Cells,
        current: &[Option<Rc<Contents>>],
        id: StateId,
    ) -> StateId {
        let chain: Vec<_> = std::iter::successors(Some(id), |&id| graph[id].parent).collect();
        let mut parent = None;
        for &id in chain.iter().rev() {
            parent = Some(match self.states.get(&id) {
                _ if self.plain[id.index()] => id,
                Some(&rewritten) => rewritten,
                None => self.frame(graph, cells, current, id, parent),
            });
        }
        parent.unwrap_or(id)
    }

    fn frame(
        &mut self,
        graph: &mut Graph,
        cells: &Cells,
        current: &[Option<Rc<Contents>>],
        id: StateId,
        parent: Option<StateId>,
    ) -> StateId {
        if parent == graph[id].parent && graph[id].values.iter().all(|entry| cells.virtual_cell(entry.1).is_none()) {
            self.plain[id.index()] = true;
            return id;
        }
        let mut unfinished = Vec::new();
        let mut describe = |graph: &mut Graph, value, unfinished: &mut Vec<Value>| {
            let Some(cell) = cells.virtual_cell(value) else { return value };
            *self.cells.entry(cell).or_insert_with(|| {
                let contents = current[cell].as_ref().expect("an allocation dominates its uses");
                let (fields, inputs): (_, Vec<_>) = contents.slots.iter().copied().unzip();
                let mut layout = Allocation { fields, ..graph[contents.allocation] };
                if let Some(shape) = contents.shape {
                    layout.header = layout.header >> 32 << 32 | u64::from(shape);
                }
                let allocation =
                    *self.allocations.entry(layout).or_insert_with_key(|new| graph.add_allocation(new.clone()));
                let op = Op::VirtualCell { allocation, identity: FIRST_IDENTITY + cell as u32 };
                let ty = graph[cells.cells[cell].allocation].ty;
                let node = graph.add_node(Node { rep: Rep::Tagged, ..Node::new(op, &inputs, ty) });
                unfinished.push(node);
                node
            })
        };
        let mut state = graph[id].clone();
        state.parent = parent;
        state.values.iter_mut().for_each(|entry| entry.1 = describe(graph, entry.1, &mut unfinished));
        while let Some(node) = unfinished.pop() {
            for index in 0..graph[node].inputs.len() {
                graph[node].inputs[index] = describe(graph, graph[node].inputs[index], &mut unfinished);
            }
        }
        let rewritten = graph.add_state(state);
        self.states.insert(id, rewritten);
        rewritten
    }
}
