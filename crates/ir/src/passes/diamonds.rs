//! Turns a branch whose arms only pick among cheap values into selects, which cannot be mispredicted.
//!
//! It runs last, because a node taken out of its arm keeps a type that held only there.

use super::cleanup;
use crate::{BlockId, Graph, MachineOp, Op, Rep};

const MAX_SELECTS: usize = 2;
const MAX_NODES: usize = 2;

pub fn run(graph: &mut Graph) {
    let mut changed = false;
    for block in graph.order.clone() {
        if let Some(merge) = diamond_below(graph, block) {
            flatten(graph, block, merge);
            changed = true;
        }
    }
    if changed {
        graph.reorder();
        cleanup::merge_blocks(graph);
    }
}

fn diamond_below(graph: &Graph, top: BlockId) -> Option<BlockId> {
    use MachineOp::*;
    let &[left, right] = &graph[top].successors[..] else { return None };
    let &[merge] = &graph[left].successors[..] else { return None };
    let branch = &graph[graph.terminator(top)];
    let (condition, _) = super::narrowing::without_negation(graph, branch.inputs[0], true);
    // A branch on data is the kind that is hard to predict; one on a type or a shape is not.
    let on_data = matches!(graph[condition].op, Op::Machine(Int32Compare(_) | Uint32Compare(_) | Float64Compare(_)));
    let mut cost = 0;
    for &value in graph[left].nodes.iter().chain(&graph[right].nodes) {
        cost += match graph[value].op {
            Op::Jump | Op::Refine(_) | Op::Machine(Reinterpret) => 0,
            Op::Machine(Int32Add | Int32Sub | Int32And | Int32Or | Int32Xor | Int32Shl | Int32Sar | Int32Shr) => 1,
            _ => return None,
        };
    }
    let phis = &graph[merge].phis;
    let fits = branch.op == Op::Branch
        && graph[right].successors[..] == [merge]
        && graph[merge].predecessors.len() == 2
        && (phis.is_empty() || on_data && !graph[left].cold && !graph[right].cold)
        && cost <= MAX_NODES
        && phis.len() <= MAX_SELECTS
        && phis.iter().all(|&phi| !matches!(graph[phi].rep, Rep::F32 | Rep::F64));
    fits.then_some(merge)
}

fn flatten(graph: &mut Graph, top: BlockId, merge: BlockId) {
    let arms = std::mem::take(&mut graph[top].successors);
    let branch = graph[top].nodes.pop().expect("it ends in a branch");
    let condition = graph[branch].inputs[0];
    let edges = [0, 1].map(|arm| graph.predecessor_index(arms[arm], merge));
    for arm in arms {
        let mut nodes = std::mem::take(&mut graph[arm]).nodes;
        nodes.pop();
        graph[top].nodes.extend(nodes);
    }
    for phi in std::mem::take(&mut graph[merge].phis) {
        let node = &mut graph[phi];
        (node.op, node.inputs) = (Op::Select, [condition, node.inputs[edges[0]], node.inputs[edges[1]]][..].into());
        graph[top].nodes.push(phi);
    }
    graph[branch].op = Op::Jump;
    graph[branch].inputs.clear();
    graph[top].nodes.push(branch);
    graph[merge].predecessors.clear();
    graph.add_edge(top, merge);
}
