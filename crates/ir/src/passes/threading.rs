//! Jump threading: a block that only merges a condition and branches on it is copied into its predecessors.
//!
//! This is what inlined predicates, `&&` and `||` leave. Each copy branches on its own input, which is often known.

use super::cleanup;
use super::regions::{Copies, OutsideUses, edge_to, outside_uses};
use crate::cfg::Cfg;
use crate::{Access, BlockId, Graph, Op, Type, Value, effects, infer_type, simplify};

const MAX_NODES: usize = 4;
const MAX_PREDECESSORS: usize = 16;

pub fn run(graph: &mut Graph) {
    let candidates: Vec<_> = graph.order.iter().copied().filter(|&block| merges_a_condition(graph, block)).collect();
    if !candidates.is_empty() {
        let regions: Vec<_> = candidates.chunks(1).collect();
        for (&block, uses) in candidates.iter().zip(outside_uses(graph, &Cfg::of(graph), &regions)) {
            uses.into_iter().for_each(|uses| thread(graph, block, uses));
        }
        cleanup::run(graph);
    }
}

fn merges_a_condition(graph: &Graph, id: BlockId) -> bool {
    let block = &graph[id];
    let (&terminator, body) = block.nodes.split_last().expect("a block has a terminator");
    let is_pure = |&value: &Value| {
        let effects = effects(graph, &graph[value]);
        !effects.is_required() && !effects.pinned && effects.reads == Access::None
    };
    // Only a branch that some predecessor decides is worth copying.
    let tested = |phi: Value| block.nodes.iter().any(|&value| graph[value].inputs.contains(&phi));
    let decides = |&phi: &Value| {
        let has_constant = graph[phi].inputs.iter().any(|&input| graph[input].op.floats());
        tested(phi) && (graph[phi].ty.is(Type::BOOLEAN) || has_constant)
    };
    graph[terminator].op == Op::Branch
        && block.header.is_none()
        && (2..=MAX_PREDECESSORS).contains(&block.predecessors.len())
        && block.nodes.len() + block.phis.len() <= MAX_NODES + 1
        && block.phis.iter().any(decides)
        && body.iter().all(is_pure)
        && block.successors.iter().all(|&next| graph[next].phis.is_empty())
}

fn thread(graph: &mut Graph, id: BlockId, uses: OutsideUses) {
    let condition = graph[graph.terminator(id)].inputs[0];
    let block = std::mem::take(&mut graph[id]);
    block.successors.iter().for_each(|&next| graph[next].predecessors.clear());
    let mut all_copies = Vec::new();
    for (edge, &from) in block.predecessors.iter().enumerate() {
        let mut copies = Copies(block.phis.iter().map(|&phi| (phi, graph[phi].inputs[edge])).collect());
        graph[from].nodes.pop();
        for &value in &block.nodes {
            let mut node = graph[value].clone();
            node.inputs.iter_mut().for_each(|input| *input = copies.of(*input));
            node.ty = infer_type(graph, &node);
            let copy = simplify(graph, &node).unwrap_or_else(|| {
                let copy = graph.add_node(node);
                graph[from].nodes.push(copy);
                copy
            });
            copies.0.insert(value, copy);
        }
        all_copies.push(copies);
        graph[from].successors = block.successors.iter().map(|&next| edge_to(graph, from, next)).collect();
    }
    let answers = [false, true].map(|answer| graph.boolean(answer));
    uses.redirect(graph, &all_copies, |arm, value| {
        (value == condition).then(|| answers[usize::from(arm == block.successors[0])])
    });
}
