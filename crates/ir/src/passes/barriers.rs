//! Drops the barrier of a store whose value is no cell, or whose cell is too new for a collection to have seen.

use crate::{Graph, Kinds, Op, Value, effects};

pub fn run(graph: &mut Graph) {
    // At the end of each block, the cell allocated since the last possible collection.
    let mut newest: Vec<Option<Value>> = vec![None; graph.blocks.len()];
    for block in graph.order.clone() {
        let incoming = graph[block].predecessors.iter().map(|from| newest[from.index()]);
        let mut new = incoming.reduce(|a, b| a.filter(|_| a == b)).flatten();
        for index in 0..graph[block].nodes.len() {
            let value = graph[block].nodes[index];
            let node = &graph[value];
            if effects(graph, node).collects {
                new = matches!(node.op, Op::Allocate(_)).then_some(value);
            }
            let (cell, stored) = match (node.op, &node.inputs[..]) {
                (Op::Store { .. }, &[cell, stored]) | (Op::StoreElement { .. }, &[_, cell, _, stored]) => {
                    (cell, stored)
                }
                _ => continue,
            };
            let needed = graph[stored].ty.may_be(Kinds::CELL) && new != Some(graph.identity(cell));
            if let Op::Store { barrier, .. } | Op::StoreElement { barrier, .. } = &mut graph[value].op {
                *barrier &= needed;
            }
        }
        newest[block.index()] = new;
    }
}
