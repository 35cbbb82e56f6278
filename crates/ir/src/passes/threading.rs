//! Jump threading: a block that only merges a condition and branches on it is copied into its predecessors.
//!
//! This is what inlined predicates, `&&` and `||` leave. Each copy branches on its own input, which is often known.
//! The branch's two arms then merge the copies, and get phis for the values that are used in them.

use super::cleanup;
use crate::cfg::Cfg;
use crate::{Access, BlockId, Graph, Node, Op, StateId, Type, Value, effects, infer_type, simplify};
use rustc_hash::FxHashMap;

const MAX_NODES: usize = 4;
const MAX_PREDECESSORS: usize = 16;

/// What holds a value of a candidate block, outside that block.
#[derive(Clone, Copy)]
enum Use {
    Input(Value, usize),
    State(Value),
    EntryState(BlockId),
}

/// Each value of the threaded block, with what stands for it somewhere else.
type Renaming = Vec<(Value, Value)>;

fn rename(renaming: &Renaming, value: Value) -> Value {
    renaming.iter().find(|pair| pair.0 == value).map_or(value, |pair| pair.1)
}

pub fn run(graph: &mut Graph) {
    let candidates: Vec<_> = graph.order.iter().copied().filter(|&block| merges_a_condition(graph, block)).collect();
    if !candidates.is_empty() {
        let cfg = Cfg::of(graph);
        for (&block, uses) in candidates.iter().zip(find_uses(graph, &candidates)) {
            let arm = |place| graph[block].successors.iter().position(|&arm| cfg.dominates(arm, place));
            let uses: Option<Vec<_>> = uses.into_iter().map(|found| Some((arm(found?.0)?, found?.1))).collect();
            if let Some(uses) = uses {
                let renamings = thread(graph, block);
                redirect(graph, &renamings, &uses);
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

/// For each candidate, where its values are used. `None` is a use that cannot be redirected.
fn find_uses(graph: &Graph, candidates: &[BlockId]) -> Vec<Vec<Option<(BlockId, Use)>>> {
    let mut owners = vec![None; graph.nodes.len()];
    for (index, &block) in candidates.iter().enumerate() {
        graph[block].phis.iter().chain(&graph[block].nodes).for_each(|value| owners[value.index()] = Some(index));
    }
    let owners_in =
        |state: &crate::FrameState| state.values.iter().filter_map(|entry| owners[entry.1.index()]).collect();
    let in_states: Vec<Vec<usize>> = graph.states.iter().map(owners_in).collect();
    let mut uses = vec![Vec::new(); candidates.len()];
    for node in graph.nodes.iter().filter(|node| node.op.is_virtual()) {
        node.inputs.iter().filter_map(|input| owners[input.index()]).for_each(|owner| uses[owner].push(None));
    }
    for &id in &graph.order {
        let block = &graph[id];
        let entry =
            block.header.as_ref().map(|header| (header.entry_state, block.predecessors[0], Use::EntryState(id)));
        for (state, place, held) in
            block.nodes.iter().map(|&value| (graph[value].state, id, Use::State(value))).chain(entry)
        {
            for state in std::iter::successors(state, |&state| graph[state].parent) {
                in_states[state.index()].iter().for_each(|&owner| uses[owner].push(Some((place, held))));
            }
        }
        for &user in block.phis.iter().chain(&block.nodes) {
            for (index, input) in graph[user].inputs.iter().enumerate() {
                let place = if graph[user].op == Op::Phi { block.predecessors[index] } else { id };
                if let Some(owner) = owners[input.index()].filter(|&owner| candidates[owner] != place) {
                    uses[owner].push(Some((place, Use::Input(user, index))));
                }
            }
        }
    }
    uses
}

/// Gives the renaming for each arm.
fn thread(graph: &mut Graph, id: BlockId) -> Vec<Renaming> {
    let block = std::mem::take(&mut graph[id]);
    block.successors.iter().for_each(|&next| graph[next].predecessors.clear());
    let mut copies = Vec::new();
    for (edge, &from) in block.predecessors.iter().enumerate() {
        let mut renaming: Renaming = block.phis.iter().map(|&phi| (phi, graph[phi].inputs[edge])).collect();
        graph[from].nodes.pop();
        graph[from].successors.clear();
        for &value in &block.nodes {
            let mut node = graph[value].clone();
            node.inputs.iter_mut().for_each(|input| *input = rename(&renaming, *input));
            node.ty = infer_type(graph, &node);
            let copy = simplify(graph, &node).unwrap_or_else(|| {
                let copy = graph.add_node(node);
                graph[from].nodes.push(copy);
                copy
            });
            renaming.push((value, copy));
        }
        copies.push(renaming);
        for &next in &block.successors {
            let (edge, jump) = (graph.add_block(), graph.add_node(Node::new(Op::Jump, &[], Type::NONE)));
            graph[edge].nodes.push(jump);
            graph[edge].cold = graph[next].cold;
            graph.add_edge(from, edge);
            graph.add_edge(edge, next);
        }
    }
    let (&branch, body) = block.nodes.split_last().expect("it ends in a branch");
    let mut merge = |arm: BlockId, value: Value| {
        if value == graph[branch].inputs[0] {
            return (value, graph.boolean(arm == block.successors[0]));
        }
        let inputs: Vec<_> = copies.iter().map(|renaming| rename(renaming, value)).collect();
        let phi = graph.add_node(Node::new(Op::Phi, &inputs, graph[value].ty));
        graph[arm].phis.push(phi);
        (value, phi)
    };
    block
        .successors
        .iter()
        .map(|&arm| block.phis.iter().chain(body).map(|&value| merge(arm, value)).collect())
        .collect()
}

fn redirect(graph: &mut Graph, renamings: &[Renaming], uses: &[(usize, Use)]) {
    let mut renamed = FxHashMap::default();
    for &(arm, held) in uses {
        let mut rename_state = |graph: &mut Graph, state: Option<StateId>| {
            let chain: Vec<_> = std::iter::successors(state, |&state| graph[state].parent).collect();
            chain.into_iter().rev().fold(None, |parent, id| {
                Some(*renamed.entry((arm, id)).or_insert_with(|| {
                    let mut state = crate::FrameState { parent, ..graph[id].clone() };
                    state.values.iter_mut().for_each(|entry| entry.1 = rename(&renamings[arm], entry.1));
                    if (state.parent, &state.values) == (graph[id].parent, &graph[id].values) {
                        id
                    } else {
                        graph.add_state(state)
                    }
                }))
            })
        };
        match held {
            Use::Input(user, index) => graph[user].inputs[index] = rename(&renamings[arm], graph[user].inputs[index]),
            Use::State(user) => graph[user].state = rename_state(graph, graph[user].state),
            Use::EntryState(block) => {
                let mut header = graph[block].header.take().expect("it is a header");
                header.entry_state = rename_state(graph, header.entry_state);
                graph[block].header = Some(header);
            }
        }
    }
}
