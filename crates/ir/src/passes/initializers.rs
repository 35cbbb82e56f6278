//! Folds the stores that follow an allocation into it, so that a constructor writes each word once.
//!
//! The allocation moves down to the last such store. Nothing in between may see the cell, not even a frame state.

use crate::{BlockId, Graph, Op, Value};

/// How far a store may be from the previous one.
const MAX_DISTANCE: usize = 24;

pub fn run(graph: &mut Graph) {
    for block in graph.order.clone() {
        // Backwards, so that an allocation which has moved is not met again.
        for index in (0..graph[block].nodes.len()).rev() {
            fold(graph, block, index);
        }
    }
}

fn in_state(graph: &Graph, user: Value, cell: Value) -> bool {
    let mut states = std::iter::successors(graph[user].state, |&state| graph[state].parent);
    let names = |value: Value| graph[value].op.is_virtual() || graph.identity(value) == cell;
    states.any(|state| graph[state].values.iter().any(|entry| names(entry.1)))
}

fn fold(graph: &mut Graph, block: BlockId, start: usize) {
    let cell = graph[block].nodes[start];
    let Op::Allocate(allocation) = graph[cell].op else { return };
    let (mut allocation, mut inputs) = (graph[allocation].clone(), graph[cell].inputs.clone());
    // Refinements of the cell move with it.
    let (mut moved, mut passed, mut result) = (vec![cell], Vec::new(), None);
    let mut end = start;
    for (index, &value) in graph[block].nodes.iter().enumerate().skip(start + 1) {
        let node = &graph[value];
        let uses = node.inputs.iter().filter(|&&input| graph.identity(input) == cell).count();
        let is_subject = uses == 1 && graph.identity(node.inputs[0]) == cell;
        match node.op {
            _ if index > end + MAX_DISTANCE || in_state(graph, value, cell) => break,
            _ if uses == 0 => {
                passed.push(value);
                continue;
            }
            Op::Refine(_) => {
                moved.push(value);
                continue;
            }
            Op::StoreShape(shape) if allocation.fields.iter().all(|field| field.offset >= 4) => {
                allocation.header = allocation.header >> 32 << 32 | u64::from(shape);
            }
            Op::Store { field, .. } if is_subject => {
                match allocation.fields.iter().position(|known| known.offset == field.offset) {
                    Some(slot) if allocation.fields[slot].memory.size() != field.memory.size() => break,
                    Some(slot) => (allocation.fields[slot], inputs[slot]) = (field, node.inputs[1]),
                    None => {
                        allocation.fields.push(field);
                        inputs.push(node.inputs[1]);
                    }
                }
            }
            _ => break,
        }
        (end, result) = (index, Some((passed.len(), moved.len())));
    }
    let Some((passed_count, moved_count)) = result else { return };
    (graph[cell].op, graph[cell].inputs) = (Op::Allocate(graph.add_allocation(allocation)), inputs);
    graph[block].nodes.splice(start..=end, passed[..passed_count].iter().chain(&moved[..moved_count]).copied());
}
