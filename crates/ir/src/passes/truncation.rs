//! Makes arithmetic wrap where all its real uses apply ToInt32, which drops its overflow check or its floats.
//!
//! Sums and products commute with ToInt32 as long as every exact result along the way is an integer that a double
//! holds. Frame states still need the exact result, and get a virtual node that recomputes it.

use crate::typing::ranges;
use crate::{Graph, Kinds, MachineOp, Memory, Node, NumberOp, NumberUnary, Op, Rep, Stage, Type, Value, infer_type};

const MAX_EXACT: f64 = (1u64 << 53) as f64;
/// Bounds the work of recomputing one value at an exit.
const MAX_TREE_SIZE: u32 = 200;

/// How much of a value its uses need.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// They apply ToInt32 to it.
    Truncated,
    /// It is added or multiplied first, so a fraction or NaN would matter.
    Congruent,
    Exact,
}

/// A node that can wrap.
#[derive(Clone, Copy)]
struct Candidate {
    op: NumberOp,
    wrapping: MachineOp,
    /// The most that its uses may need.
    gives: Need,
    /// Its type if neither it nor its inputs are checked.
    unchecked: Type,
    tree_size: u32,
}

pub fn run(graph: &mut Graph) {
    let values: Vec<_> = graph.placed().collect();
    let mut candidates = vec![None; graph.nodes.len()];
    for &value in &values {
        candidates[value.index()] = candidate(graph, &candidates, &graph[value]);
    }
    let mut needs = vec![Need::Truncated; graph.nodes.len()];
    // An input over a back edge comes after its phi, so these cannot wait for the sweep.
    for &phi in values.iter().filter(|&&value| graph[value].op == Op::Phi) {
        graph[phi].inputs.iter().for_each(|input| needs[input.index()] = Need::Exact);
    }
    // An exit could not put a result that overflowed into a field for integers.
    for node in &graph.nodes {
        if let Op::VirtualCell { allocation, .. } = node.op {
            let narrow = graph[allocation]
                .fields
                .iter()
                .zip(&node.inputs)
                .filter(|(field, _)| !Type::NUMBER.is(field.memory.loaded_type()));
            narrow.for_each(|(_, input)| needs[input.index()] = Need::Exact);
        }
    }
    for &value in values.iter().rev() {
        let slot = &mut candidates[value.index()];
        *slot = slot.filter(|candidate| needs[value.index()] <= candidate.gives);
        for (index, input) in graph[value].inputs.iter().enumerate() {
            let need = match slot {
                Some(Candidate { op: NumberOp::Add | NumberOp::Sub | NumberOp::Mul, .. }) => Need::Congruent,
                _ if truncates(graph[value].op, index) => Need::Truncated,
                _ => Need::Exact,
            };
            needs[input.index()] = needs[input.index()].max(need);
        }
    }
    graph.stage = Stage::Exact;
    let existing = graph.nodes.len();
    let mut exact: Vec<_> = (0..existing as u32).map(Value).collect();
    for &value in &values {
        let Some(Candidate { op, wrapping, unchecked, .. }) = candidates[value.index()] else { continue };
        if !unchecked.is(Type::INT32) {
            let inputs = [0, 1].map(|index| exact[graph[value].inputs[index].index()]);
            let node = Node { rep: Rep::Tagged, ..Node::new(Op::VirtualNumber(op), &inputs, unchecked) };
            exact[value.index()] = graph.add_node(node);
        }
        (graph[value].op, graph[value].state) = (Op::Machine(wrapping), None);
        graph[value].ty = infer_type(graph, &graph[value]);
    }
    let in_cells =
        graph.nodes[..existing].iter_mut().filter(|node| node.op.is_virtual()).flat_map(|node| &mut node.inputs);
    let in_states = graph.states.iter_mut().flat_map(|state| &mut state.values).map(|entry| &mut entry.1);
    in_states.chain(in_cells).for_each(|value| *value = exact[value.index()]);
}

fn truncates(op: Op, input: usize) -> bool {
    use Memory::*;
    let is_integer = |memory| matches!(memory, I8 | U8 | I16 | U16 | I32 | U32);
    match op {
        Op::Number(op) => op.truncates(),
        Op::NumberUnary(op) => matches!(op, NumberUnary::ToInt32 | NumberUnary::Clz32),
        Op::Store { field, .. } => input == 1 && is_integer(field.memory),
        Op::StoreElement { field, .. } => input == 3 && is_integer(field.memory),
        _ => false,
    }
}

fn candidate(graph: &Graph, candidates: &[Option<Candidate>], node: &Node) -> Option<Candidate> {
    let (Op::Number(op) | Op::SpeculateInt32(op)) = node.op else { return None };
    let (a, b) = (graph[node.inputs[0]].ty, graph[node.inputs[1]].ty);
    let wrapping = match op {
        NumberOp::Add => MachineOp::Int32Add,
        NumberOp::Sub => MachineOp::Int32Sub,
        NumberOp::Mul => MachineOp::Int32Mul,
        NumberOp::Div | NumberOp::Mod => {
            // The builder has relied on a speculative result being whole, and not NaN.
            if node.op != Op::Number(op) && (op == NumberOp::Div || b.may_be_zero()) {
                return None;
            }
            let wrapping = match (op, a.union(b)) {
                (NumberOp::Div, both) if both.is(Type::INT32) => MachineOp::Int32Div,
                (NumberOp::Mod, both) if both.is(Type::INT32) => MachineOp::Int32Mod,
                (NumberOp::Div, both) if both.is(Type::UINT32) => MachineOp::Uint32Div,
                (NumberOp::Mod, both) if both.is(Type::UINT32) => MachineOp::Uint32Mod,
                _ => return None,
            };
            let unchecked = ranges::binary(op, a, b);
            let gives = if is_whole(unchecked) { Need::Congruent } else { Need::Truncated };
            return Some(Candidate { op, wrapping, gives, unchecked, tree_size: 1 });
        }
        _ => return None,
    };
    let [(a, a_size), (b, b_size)] = [0, 1].map(|index| {
        let input = node.inputs[index];
        candidates[input.index()].map_or((graph[input].ty, 0), |input| (input.unchecked, input.tree_size))
    });
    let (unchecked, tree_size) = (ranges::binary(op, a, b), a_size + b_size + 1);
    let fits = is_whole(a.union(b).union(unchecked)) && tree_size <= MAX_TREE_SIZE;
    fits.then_some(Candidate { op, wrapping, gives: Need::Congruent, unchecked, tree_size })
}

fn is_whole(ty: Type) -> bool {
    ty.kinds.is(Kinds::INTEGER | Kinds::MINUS_ZERO) && ty.magnitude() < MAX_EXACT
}
