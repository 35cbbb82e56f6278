//! Checks a loop phi's first value before the loop, where the loop checks the phi and only feeds it such values.
//! The phi then has that type, so it is unboxed and its checks go.

use crate::{BlockId, ExitReason, Graph, Kinds, Node, NumberOp, Op, Relation, Type, Value, effects, infer_type};

/// What a phi is checked for.
#[derive(Clone, Copy, PartialEq)]
enum Checked {
    Never,
    Kinds(Kinds),
    Int32,
}

pub fn run(graph: &mut Graph) {
    if graph.order.iter().all(|&block| graph[block].header.is_none()) {
        return;
    }
    let checked = find_checks(graph);
    let fed = find_fed_types(graph, &checked);
    for block in graph.order.clone().into_iter() {
        if !may_guard(graph, block) {
            continue;
        }
        for phi in graph[block].phis.clone() {
            let (entry, fed) = (graph[phi].inputs[0], fed[phi.index()]);
            let kinds = match checked[phi.index()] {
                Checked::Never => continue,
                Checked::Kinds(kinds) => kinds,
                Checked::Int32 => Kinds::NUMBER,
            };
            if fed.is_none() || !fed.kinds.is(kinds) {
                continue;
            }
            let mut preheader = Preheader { graph, header: block };
            let value = match kinds {
                Kinds::NUMBER if fed.is(Type::INT32) => preheader.add(Op::CheckInt32, &[entry]),
                Kinds::NUMBER if fed.is(Type::UINT32) => preheader.check_uint32(entry),
                _ => preheader.add(Op::CheckKind(kinds), &[entry]),
            };
            graph[phi].inputs[0] = value;
        }
    }
}

fn may_guard(graph: &Graph, block: BlockId) -> bool {
    graph[block].header.as_ref().is_some_and(|header| header.entry_state.is_some())
}

/// A check of a phi also counts for the phis that flow into it.
fn find_checks(graph: &Graph) -> Vec<Checked> {
    let mut pending = Vec::new();
    for &block in graph.order.iter().filter(|&&block| !graph[block].cold) {
        for node in graph[block].nodes.iter().map(|&value| &graph[value]) {
            match node.op {
                Op::CheckInt32 => pending.push((node.inputs[0], Checked::Int32)),
                Op::CheckKind(kinds) => pending.push((node.inputs[0], Checked::Kinds(kinds))),
                _ => {}
            }
        }
    }
    let mut checked = vec![Checked::Never; graph.nodes.len()];
    while let Some((value, check)) = pending.pop() {
        let phi = graph.identity(value);
        let known = &mut checked[phi.index()];
        let stronger = *known == Checked::Never || *known == Checked::Kinds(Kinds::NUMBER) && check == Checked::Int32;
        if graph[phi].op == Op::Phi && stronger {
            *known = check;
            pending.extend(graph[phi].inputs.iter().map(|&input| (input, check)));
        }
    }
    checked
}

/// The type of each phi if first values of which little is known turn out to be like the later ones.
fn find_fed_types(graph: &Graph, checked: &[Checked]) -> Vec<Type> {
    /// Enough for loops nested this deep. Stopping early only leaves a guess that may not pay.
    const ROUNDS: usize = 8;
    let mut fed = vec![Type::NONE; graph.nodes.len()];
    for _ in 0..ROUNDS {
        let mut changed = false;
        for &block in &graph.order {
            for &phi in &graph[block].phis {
                for (edge, &input) in graph[phi].inputs.iter().enumerate() {
                    let source = graph.identity(input);
                    let is_phi = graph[source].op == Op::Phi;
                    let ty = if is_phi { fed[source.index()].intersect(graph[input].ty) } else { graph[input].ty };
                    let vague =
                        ty.may_be(Kinds::SYMBOL) || ty == Type::NUMBER && checked[phi.index()] == Checked::Int32;
                    if !(edge == 0 && vague && may_guard(graph, block) || ty.is(fed[phi.index()])) {
                        fed[phi.index()] = fed[phi.index()].union(ty);
                        changed = true;
                    }
                }
            }
        }
        if !changed {
            break;
        }
    }
    fed
}

struct Preheader<'a> {
    graph: &'a mut Graph,
    header: BlockId,
}

impl Preheader<'_> {
    fn add(&mut self, op: Op, inputs: &[Value]) -> Value {
        let mut node = Node::new(op, inputs, Type::ANY);
        node.ty = infer_type(self.graph, &node);
        if effects(self.graph, &node).exits {
            node.guard_loop_entry(self.graph[self.header].header.as_ref().expect("it is a header"));
        }
        let value = self.graph.add_node(node);
        self.graph.insert_before_terminator(self.graph[self.header].predecessors[0], value);
        value
    }

    fn check_uint32(&mut self, value: Value) -> Value {
        if self.graph[value].ty.is(Type::UINT32) {
            return value;
        }
        let check = Op::Check { expected: true, reason: ExitReason::Hoisted };
        let (zero, one) = (self.graph.number(0.0), self.graph.number(1.0));
        let number = self.add(Op::CheckKind(Kinds::NUMBER), &[value]);
        let wrapped = self.add(Op::Number(NumberOp::Shr), &[number, zero]);
        let unchanged = self.add(Op::NumberCompare(Relation::Equal), &[number, wrapped]);
        self.add(check, &[unchanged]);
        // This tells 0 from -0.
        let reciprocal = self.add(Op::Number(NumberOp::Div), &[one, number]);
        let positive = self.add(Op::NumberCompare(Relation::Greater), &[reciprocal, zero]);
        self.add(check, &[positive]);
        wrapped
    }
}
