//! Turns a phi of like allocations into one allocation of phis, which escape analysis may then remove.
//!
//! An inlined function with several `return { value, done }` leaves this.

use crate::{BlockId, Graph, Node, Op, Type, Value};

pub fn run(graph: &mut Graph) {
    let is_allocation = |&value: &Value| matches!(graph[value].op, Op::Allocate(_));
    let merges = graph.order.iter().filter(|&&block| graph[block].header.is_none());
    let phis = merges.flat_map(|&block| graph[block].phis.iter().map(move |&phi| (block, phi)));
    let candidates: Vec<_> = phis.filter(|&(_, phi)| graph[phi].inputs.iter().all(is_allocation)).collect();
    if candidates.is_empty() {
        return;
    }
    let (mut uses, homes) = (vec![0u32; graph.nodes.len()], graph.homes());
    graph.for_each_state_value(|value| uses[value.index()] += 1);
    let users = graph.placed().map(|user| &graph[user]).chain(graph.nodes.iter().filter(|node| node.op.is_virtual()));
    users.flat_map(|node| &node.inputs).for_each(|input| uses[input.index()] += 1);
    for (block, phi) in candidates {
        let cells = graph[phi].inputs.clone();
        let layout = |cell: Value| if let Op::Allocate(id) = graph[cell].op { Some(&graph[id]) } else { None };
        // One that was made before a loop around the merge is a single cell, however often it gets here.
        let is_fresh = |(cell, &from): (&Value, &BlockId)| uses[cell.index()] == 1 && homes[cell.index()] == from;
        let alike = cells.iter().all(|&cell| layout(cell) == layout(cells[0]));
        if alike && cells.iter().zip(&graph[block].predecessors).all(is_fresh) {
            merge(graph, block, phi, &cells);
        }
    }
}

/// The old allocations are left as dead code.
fn merge(graph: &mut Graph, block: BlockId, phi: Value, cells: &[Value]) {
    let mut allocation = graph[cells[0]].clone();
    for (index, field) in allocation.inputs.iter_mut().enumerate() {
        let inputs: Vec<_> = cells.iter().map(|&cell| graph[cell].inputs[index]).collect();
        if inputs.iter().any(|input| input != field) {
            let ty = inputs.iter().fold(Type::NONE, |ty, &input| ty.union(graph[input].ty));
            *field = graph.add_node(Node::new(Op::Phi, &inputs, ty));
            graph[block].phis.push(*field);
        }
    }
    graph[phi] = Node { ty: graph[phi].ty, ..allocation };
    graph[block].phis.retain(|&other| other != phi);
    graph[block].nodes.insert(0, phi);
}
