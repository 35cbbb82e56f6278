//! Repairs SSA after some blocks are copied.
//!
//! Each *exit* of such a region then merges the copies, and gets a phi for each value that is used below it. So a
//! region can be copied only if each outside use lies below a single exit.

use crate::cfg::Cfg;
use crate::{BlockId, FrameState, Graph, Node, Op, StateId, Type, Value};
use rustc_hash::FxHashMap;

/// What holds a value of a region, outside it.
#[derive(Clone, Copy)]
enum Use {
    Input(Value, usize),
    State(Value),
    EntryState(BlockId),
}

/// Each use, with the exit above it.
pub struct OutsideUses(Vec<(BlockId, Use)>);

/// For each of some disjoint regions, its outside uses if it can be copied. Copy them in the graph's order.
pub fn outside_uses(graph: &Graph, cfg: &Cfg, regions: &[&[BlockId]]) -> Vec<Option<OutsideUses>> {
    let (mut region_of, mut owners) = (vec![None; graph.blocks.len()], vec![None; graph.nodes.len()]);
    for (index, region) in regions.iter().enumerate() {
        for &block in *region {
            region_of[block.index()] = Some(index);
            graph[block].phis.iter().chain(&graph[block].nodes).for_each(|value| owners[value.index()] = Some(index));
        }
    }
    let mut uses: Vec<_> = regions.iter().map(|_| Some(OutsideUses(Vec::new()))).collect();
    for node in graph.nodes.iter().filter(|node| node.op.is_virtual()) {
        node.inputs.iter().filter_map(|input| owners[input.index()]).for_each(|owner| uses[owner] = None);
    }
    let mut note = |owner: usize, place: BlockId, held| {
        if region_of[place.index()] != Some(owner) {
            let mut successors = regions[owner].iter().flat_map(|&block| &graph[block].successors);
            let exit = successors.find(|&&next| region_of[next.index()] != Some(owner) && cfg.dominates(next, place));
            match (exit, &mut uses[owner]) {
                (Some(&exit), Some(uses)) => uses.0.push((exit, held)),
                _ => uses[owner] = None,
            }
        }
    };
    let owners_in = |state: &FrameState| state.values.iter().filter_map(|entry| owners[entry.1.index()]).collect();
    let in_states: Vec<Vec<usize>> = graph.states.iter().map(owners_in).collect();
    for &id in &graph.order {
        let block = &graph[id];
        let entry =
            block.header.as_ref().map(|header| (header.entry_state, block.predecessors[0], Use::EntryState(id)));
        let states = block.nodes.iter().map(|&value| (graph[value].state, id, Use::State(value)));
        for (state, place, held) in states.chain(entry) {
            for state in std::iter::successors(state, |&state| graph[state].parent) {
                in_states[state.index()].iter().for_each(|&owner| note(owner, place, held));
            }
        }
        for &user in block.phis.iter().chain(&block.nodes) {
            for (index, input) in graph[user].inputs.iter().enumerate() {
                let place = if graph[user].op == Op::Phi { block.predecessors[index] } else { id };
                owners[input.index()].into_iter().for_each(|owner| note(owner, place, Use::Input(user, index)));
            }
        }
    }
    uses
}

/// The copies made of a region's values.
#[derive(Default)]
pub struct Copies(pub FxHashMap<Value, Value>);

impl Copies {
    pub fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }
}

/// A chain of states with other values. `done` keeps shared states shared.
pub fn rename_state(
    graph: &mut Graph,
    state: Option<StateId>,
    done: &mut FxHashMap<StateId, StateId>,
    mut rename: impl FnMut(&mut Graph, Value) -> Value,
) -> Option<StateId> {
    let chain: Vec<_> = std::iter::successors(state, |&state| graph[state].parent).collect();
    chain.into_iter().rev().fold(None, |parent, id| {
        Some(*done.entry(id).or_insert_with(|| {
            let mut state = FrameState { parent, ..graph[id].clone() };
            state.values.iter_mut().for_each(|entry| entry.1 = rename(graph, entry.1));
            let unchanged = (state.parent, &state.values) == (graph[id].parent, &graph[id].values);
            if unchanged { id } else { graph.add_state(state) }
        }))
    })
}

impl OutsideUses {
    /// `copies` go with the predecessors of each exit. `known` may give a value that needs no phi at some exit.
    pub fn redirect(self, graph: &mut Graph, copies: &[Copies], known: impl Fn(BlockId, Value) -> Option<Value>) {
        let (mut phis, mut states) = (FxHashMap::default(), FxHashMap::<_, FxHashMap<_, _>>::default());
        for (exit, held) in self.0 {
            let mut rename = |graph: &mut Graph, value| {
                if copies.iter().all(|copies| copies.of(value) == value) {
                    return value;
                }
                *phis.entry((exit, value)).or_insert_with(|| {
                    known(exit, value).unwrap_or_else(|| {
                        let inputs: Vec<_> = copies.iter().map(|copies| copies.of(value)).collect();
                        let phi = graph.add_node(Node::new(Op::Phi, &inputs, graph[value].ty));
                        graph[exit].phis.push(phi);
                        phi
                    })
                })
            };
            let done = states.entry(exit).or_default();
            match held {
                Use::Input(user, index) => graph[user].inputs[index] = rename(graph, graph[user].inputs[index]),
                Use::State(user) => graph[user].state = rename_state(graph, graph[user].state, done, rename),
                Use::EntryState(block) => {
                    let mut header = graph[block].header.take().expect("it is a header");
                    header.entry_state = rename_state(graph, header.entry_state, done, rename);
                    graph[block].header = Some(header);
                }
            }
        }
    }
}

/// A new block that jumps to `exit`, so that the edge from a branch is not critical.
pub fn edge_to(graph: &mut Graph, from: BlockId, exit: BlockId) -> BlockId {
    let (edge, jump) = (graph.add_block(), graph.add_node(Node::new(Op::Jump, &[], Type::NONE)));
    graph[edge].nodes.push(jump);
    graph[edge].cold = graph[exit].cold;
    graph[edge].predecessors.push(from);
    graph.add_edge(edge, exit);
    edge
}
