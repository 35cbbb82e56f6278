//! Removes the nodes that nothing needs, and the states that no exit can use.
//!
//! Guards stay, since types may have been drawn from them. Truncation has dropped those that only guard arithmetic.

use crate::{Access, Graph, OnThrow, Op, effects};

pub fn run(graph: &mut Graph) {
    let (mut pending, mut stateless) = (Vec::new(), Vec::new());
    for value in graph.placed() {
        let (node, effects) = (&graph[value], effects(graph, &graph[value]));
        if effects.is_required() {
            pending.push(value);
        }
        let leaves = matches!(node.op, Op::Exit(_)) || effects.control && node.on_throw == OnThrow::Exit;
        if node.state.is_some() && !(leaves || effects.exits || effects.writes == Access::All) {
            stateless.push(value);
        }
    }
    for value in stateless {
        graph[value].state = None;
        if graph[value].on_throw == OnThrow::Exit {
            graph[value].on_throw = OnThrow::Unwind;
        }
    }
    let mut live = vec![false; graph.nodes.len()];
    let mut mark = |value: crate::Value, pending: &mut Vec<_>| {
        if !std::mem::replace(&mut live[value.index()], true) {
            pending.push(value);
        }
    };
    std::mem::take(&mut pending).into_iter().for_each(|value| mark(value, &mut pending));
    graph.for_each_state_value(|value| mark(value, &mut pending));
    while let Some(value) = pending.pop() {
        graph[value].inputs.iter().for_each(|&input| mark(input, &mut pending));
    }
    for &block in &graph.order {
        let block = &mut graph.blocks[block.index()];
        block.phis.retain(|phi| live[phi.index()]);
        block.nodes.retain(|value| live[value.index()]);
    }
}
