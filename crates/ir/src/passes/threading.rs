//! Jump threading: a block that only merges a condition and branches on it is copied into its predecessors.
//!
//! This is what inlined predicates, `&&` and `||` leave. Each copy branches on its own input, which is often known.

use super::cleanup;
use crate::{Access, BlockId, Graph, Node, Op, Type, Value, effects, infer_type, simplify};

const MAX_NODES: usize = 4;
const MAX_PREDECESSORS: usize = 16;

pub fn run(graph: &mut Graph) {
    let candidates: Vec<_> = graph.order.iter().copied().filter(|&block| merges_a_condition(graph, block)).collect();
    if !candidates.is_empty() {
        let homes = graph.homes();
        let mut used_elsewhere = vec![false; graph.nodes.len()];
        graph.for_each_state_value(|value| used_elsewhere[value.index()] = true);
        for user in graph.placed() {
            for input in &graph[user].inputs {
                used_elsewhere[input.index()] |= homes[input.index()] != homes[user.index()];
            }
        }
        for block in candidates {
            if !graph[block].phis.iter().chain(&graph[block].nodes).any(|value| used_elsewhere[value.index()]) {
                thread(graph, block);
            }
        }
    }
    cleanup::run(graph);
}

fn merges_a_condition(graph: &Graph, id: BlockId) -> bool {
    let block = &graph[id];
    let (&terminator, body) = block.nodes.split_last().expect("a block has a terminator");
    let is_pure = |&value: &Value| {
        let effects = effects(graph, &graph[value]);
        !effects.is_required() && !effects.pinned && effects.reads == Access::None
    };
    let decides = |&phi: &Value| {
        graph[phi].ty.is(Type::BOOLEAN) || graph[phi].inputs.iter().any(|&input| graph[input].op.floats())
    };
    graph[terminator].op == Op::Branch
        && block.header.is_none()
        && (2..=MAX_PREDECESSORS).contains(&block.predecessors.len())
        && block.nodes.len() + block.phis.len() <= MAX_NODES + 1
        && block.phis.iter().any(decides)
        && body.iter().all(is_pure)
        && block.successors.iter().all(|&next| graph[next].phis.is_empty())
}

fn thread(graph: &mut Graph, id: BlockId) {
    let block = std::mem::take(&mut graph[id]);
    block.successors.iter().for_each(|&next| graph[next].predecessors.clear());
    for (edge, &from) in block.predecessors.iter().enumerate() {
        let mut copies: Vec<_> = block.phis.iter().map(|&phi| (phi, graph[phi].inputs[edge])).collect();
        graph[from].nodes.pop();
        graph[from].successors.clear();
        for &value in &block.nodes {
            let mut node = graph[value].clone();
            for input in &mut node.inputs {
                *input = copies.iter().find(|copy| copy.0 == *input).map_or(*input, |copy| copy.1);
            }
            node.ty = infer_type(graph, &node);
            let copy = simplify(graph, &node).unwrap_or_else(|| {
                let copy = graph.add_node(node);
                graph[from].nodes.push(copy);
                copy
            });
            copies.push((value, copy));
        }
        for &next in &block.successors {
            let (edge, jump) = (graph.add_block(), graph.add_node(Node::new(Op::Jump, &[], Type::NONE)));
            graph[edge].nodes.push(jump);
            graph[edge].cold = graph[next].cold;
            graph.add_edge(from, edge);
            graph.add_edge(edge, next);
        }
    }
}
