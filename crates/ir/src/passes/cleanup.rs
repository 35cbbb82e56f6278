//! Removes branches on constants, unreachable blocks and redundant phis, and merges blocks that follow each other.

use crate::edit::Replacements;
use crate::{BlockId, Graph, Kinds, Op, Stage, Value};

pub fn run(graph: &mut Graph) {
    loop {
        graph.reorder();
        remove_redundant_phis(graph);
        if !fold_branches(graph) {
            break;
        }
    }
    merge_blocks(graph);
    spread_cold(graph);
}

fn fold_branches(graph: &mut Graph) -> bool {
    let mut folded = false;
    for block in graph.order.clone() {
        let terminator = graph.terminator(block);
        let Some(&input) = graph[terminator].inputs.first() else { continue };
        let last = graph[block].successors.len().saturating_sub(1);
        let taken = match (graph[terminator].op, graph[input].ty.kinds, graph.as_number(input)) {
            (Op::Branch, Kinds::TRUE, _) => 0,
            (Op::Branch, Kinds::FALSE, _) => 1,
            (Op::Switch { first }, _, Some(value)) => last.min((value as i32).wrapping_sub(first) as u32 as usize),
            _ => continue,
        };
        // The others become unreachable, since each has only this predecessor.
        graph[block].successors = [graph[block].successors[taken]][..].into();
        graph[terminator].op = Op::Jump;
        graph[terminator].inputs.clear();
        folded = true;
    }
    folded
}

fn remove_redundant_phis(graph: &mut Graph) {
    let mut replacements = Replacements::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for position in 0..graph.order.len() {
            let block = graph.order[position];
            let mut phis = std::mem::take(&mut graph[block].phis);
            let count = phis.len();
            phis.retain(|&phi| !replace_phi(graph, &mut replacements, block, phi));
            changed |= phis.len() != count;
            graph[block].phis = phis;
        }
    }
    replacements.apply(graph);
}

fn replace_phi(graph: &mut Graph, replacements: &mut Replacements, block: BlockId, phi: Value) -> bool {
    replacements.resolve_inputs(&mut graph[phi]);
    let (first, inputs) = (graph[phi].inputs[0], &graph[phi].inputs);
    // The value under all refinements, or `stop` if that is on the way.
    let mut unwrap = |mut value, stop| {
        while let Some(input) = graph.refined(value).filter(|_| value != stop) {
            value = replacements.resolve(input);
        }
        value
    };
    let (common, is_header) = (unwrap(first, phi), graph[block].header.is_some());
    let alike =
        inputs.iter().all(|&input| unwrap(input, phi) == if is_header && input != first { phi } else { common });
    if !alike {
        return false;
    }
    let mut least_refined = inputs.iter().copied().take(2);
    let source = least_refined.find(|&source| is_header || inputs.iter().all(|&input| unwrap(input, source) == source));
    if let Some(source) = source {
        replacements.set(phi, source);
        return true;
    }
    // One value that was refined on each path keeps its identity, and stays behind those paths.
    let refined = graph.stage != Stage::Machine;
    if refined {
        graph[phi].op = Op::Refine(None);
        graph[phi].inputs = [common][..].into();
        graph[block].nodes.insert(0, phi);
    }
    refined
}

pub fn merge_blocks(graph: &mut Graph) {
    let mut order = std::mem::take(&mut graph.order);
    order.retain(|&block| {
        let &[above] = &graph[block].predecessors[..] else { return true };
        if graph[above].successors.len() != 1 {
            return true;
        }
        let merged = std::mem::take(&mut graph[block]);
        for &next in &merged.successors {
            let index = graph.predecessor_index(block, next);
            graph[next].predecessors[index] = above;
        }
        graph[above].nodes.pop();
        graph[above].nodes.extend(merged.nodes);
        graph[above].successors = merged.successors;
        false
    });
    graph.order = order;
}

fn spread_cold(graph: &mut Graph) {
    for position in 1..graph.order.len() {
        let block = graph.order[position];
        let entries = if graph[block].header.is_some() { 1 } else { graph[block].predecessors.len() };
        let leaves = matches!(graph[graph.terminator(block)].op, Op::Exit(_) | Op::Unwind);
        graph[block].cold |= leaves || graph[block].predecessors[..entries].iter().all(|&from| graph[from].cold);
    }
}
