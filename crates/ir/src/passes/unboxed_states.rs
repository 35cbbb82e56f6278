//! Makes frame states name the unboxed form of a number that is needed in no other, so that it is held only once.

use crate::cfg::Cfg;
use crate::{BlockId, Graph, MachineOp, Op, Value};

/// A block, and how many of its nodes have run.
type Point = (BlockId, usize);

pub fn run(graph: &mut Graph) {
    let mut unboxed: Vec<Option<(Value, Point)>> = vec![None; graph.nodes.len()];
    let mut needed_boxed = vec![false; graph.nodes.len()];
    // For each state, a point that dominates all its uses.
    let mut earliest: Vec<Option<Point>> = vec![None; graph.states.len()];
    let cfg = Cfg::of(graph);
    for &block in &graph.order {
        let phis = graph[block].phis.iter().flat_map(|&phi| &graph[phi].inputs);
        phis.for_each(|&input| needed_boxed[graph.identity(input).index()] = true);
        for (index, &value) in graph[block].nodes.iter().enumerate() {
            let node = &graph[value];
            for source in node.inputs.iter().map(|&input| graph.identity(input)) {
                match node.op {
                    Op::CheckInt32 | Op::Machine(MachineOp::CheckedUnboxFloat64) => {
                        unboxed[source.index()].get_or_insert((value, (block, index + 1)));
                    }
                    Op::Refine(_) => {}
                    _ => needed_boxed[source.index()] = true,
                }
            }
            for state in std::iter::successors(node.state, |&state| graph[state].parent) {
                let point = earliest[state.index()].get_or_insert((block, index));
                while !cfg.dominates(point.0, block) {
                    *point = (cfg.dominator(point.0), usize::MAX);
                }
            }
        }
    }
    for (state, point) in earliest.into_iter().enumerate() {
        let Some(point) = point else { continue };
        for index in 0..graph.states[state].values.len() {
            let source = graph.identity(graph.states[state].values[index].1);
            let Some((number, (block, ready))) = unboxed[source.index()] else { continue };
            let available = if block == point.0 { ready <= point.1 } else { cfg.dominates(block, point.0) };
            if available && !needed_boxed[source.index()] {
                graph.states[state].values[index].1 = number;
            }
        }
    }
}
