//! Runs the first iteration of a small innermost loop ahead of the rest, if no guard may be hoisted out of it.
//!
//! Value numbering then finds the loop's invariant checks and loads already done, with nothing guessed: a loop
//! that runs zero times checks nothing.

use super::cleanup;
use super::regions::{Copies, OutsideUses, edge_to, outside_uses, rename_state};
use crate::cfg::Cfg;
use crate::{Access, BlockId, Graph, effects};
use rustc_hash::FxHashMap;

const MAX_NODES: usize = 200;

pub fn run(graph: &mut Graph) {
    let is_barred = |block: BlockId| graph[block].header.as_ref().is_some_and(|header| header.entry_state.is_none());
    if !graph.order.iter().any(|&block| is_barred(block)) {
        return;
    }
    let (cfg, order) = (Cfg::of(graph), graph.order.clone());
    let barred = cfg.loops.iter().filter(|around| is_barred(around.header));
    let loops: Vec<_> =
        barred.map(|around| &order[around.positions.clone()]).filter(|body| pays(graph, body)).collect();
    for (body, uses) in loops.iter().zip(outside_uses(graph, &cfg, &loops)) {
        uses.into_iter().for_each(|uses| peel(graph, body, uses));
    }
    cleanup::run(graph);
}

fn pays(graph: &Graph, body: &[BlockId]) -> bool {
    let effects = || body.iter().flat_map(|&block| &graph[block].nodes).map(|&value| effects(graph, &graph[value]));
    body[1..].iter().all(|&block| graph[block].header.is_none())
        && !graph[body[0]].cold
        && effects().nth(MAX_NODES).is_none()
        && effects().any(|effects| effects.exits)
        && effects().all(|effects| effects.writes != Access::All)
}

fn peel(graph: &mut Graph, body: &[BlockId], uses: OutsideUses) {
    let (header, preheader) = (body[0], graph[body[0]].predecessors[0]);
    let twins: FxHashMap<_, _> = body.iter().map(|&block| (block, graph.add_block())).collect();
    let mut copies = Copies(graph[header].phis.iter().map(|&phi| (phi, graph[phi].inputs[0])).collect());
    let mut states = FxHashMap::default();
    for &id in body {
        let mut block = graph[id].clone();
        if block.header.take().is_some() {
            block.phis.clear();
            block.predecessors.pop();
        } else {
            block.predecessors.iter_mut().for_each(|from| *from = twins[from]);
        }
        for value in block.phis.iter_mut().chain(&mut block.nodes) {
            let mut node = graph[*value].clone();
            node.inputs.iter_mut().for_each(|input| *input = copies.of(*input));
            node.state = rename_state(graph, node.state, &mut states, |_, value| copies.of(value));
            let copy = graph.add_node(node);
            copies.0.insert(std::mem::replace(value, copy), copy);
        }
        for (index, next) in block.successors.iter_mut().enumerate().filter(|next| *next.1 != header) {
            *next = twins.get(next).copied().unwrap_or_else(|| {
                graph[*next].predecessors.clear();
                graph[id].successors[index] = edge_to(graph, id, *next);
                edge_to(graph, twins[&id], *next)
            });
        }
        graph[twins[&id]] = block;
    }
    graph[preheader].successors[0] = twins[&header];
    graph[header].predecessors[0] = twins[&graph[header].predecessors[1]];
    for phi in graph[header].phis.clone() {
        graph[phi].inputs[0] = copies.of(graph[phi].inputs[1]);
    }
    uses.redirect(graph, &[Copies::default(), copies], |_, _| None);
}
