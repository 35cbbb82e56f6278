//! Gives each value a representation, and converts it at each use that takes another.
//! Hoisting and value numbering then move and merge the conversions.

use crate::MachineOp::*;
use crate::edit::{Editor, rewrite};
use crate::signature::{input_rep, result_rep};
use crate::typing::ranges;
use crate::{Graph, Kinds, Node, Op, Rep, Stage, Type, Value, tagged, to_int32};

pub fn run(graph: &mut Graph) {
    graph.stage = Stage::Machine;
    graph.nodes.iter_mut().filter(|node| node.op == Op::Runtime).for_each(|node| node.rep = Rep::Word);
    let values: Vec<_> = graph.placed().collect();
    for &value in &values {
        graph[value].rep = result_rep(graph, &graph[value]).unwrap_or(Rep::Tagged);
    }
    unbox_choices(graph, &values);
    let floats = wanted_as_floats(graph, &values);
    let mut converter = Converter { unboxed: vec![None; graph.nodes.len()] };
    let mut late_inputs = Vec::new();
    rewrite(graph, |editor, value| {
        let node = &editor.graph[value];
        match node.op {
            Op::Phi => return None,
            Op::Jump => converter.phi_inputs(editor, &mut late_inputs),
            Op::Machine(Reinterpret) => {
                let (input, rep) = (node.inputs[0], node.rep);
                return Some(converter.convert(editor, input, rep));
            }
            Op::CheckInt32 if editor.graph[node.inputs[0]].rep == Rep::I32 => return Some(node.inputs[0]),
            Op::Select if is_boolean_as_number(editor.graph, node) => {
                let (input, ty) = (node.inputs[0], node.ty);
                let condition = converter.convert(editor, input, Rep::Bool);
                return Some(
                    editor.insert(Node { rep: Rep::I32, ..Node::new(Op::Machine(Reinterpret), &[condition], ty) }),
                );
            }
            _ => {}
        }
        for index in 0..editor.graph[value].inputs.len() {
            let node = &editor.graph[value];
            let (input, rep) = (node.inputs[index], input_rep(editor.graph, node, index));
            editor.graph[value].inputs[index] = converter.convert(editor, input, rep);
        }
        if let Some(input) = editor.graph.refined(value) {
            editor.graph[value].rep = editor.graph[input].rep;
            converter.unboxed[value.index()] = converter.unboxed.get(input.index()).copied().flatten();
        }
        if editor.graph[value].op == Op::CheckKind(Kinds::NUMBER) && floats[value.index()] {
            converter.fuse_check(editor, value);
        }
        None
    });
    for (phi, edge, input) in late_inputs {
        graph[phi].inputs[edge] = input;
    }
}

fn is_boolean_as_number(graph: &Graph, select: &Node) -> bool {
    select.ty.is(Type::INT32)
        && graph.as_number(select.inputs[1]) == Some(1.0)
        && graph.as_number(select.inputs[2]) == Some(0.0)
}

fn narrowest(ty: Type) -> Rep {
    let mut reps = [Rep::Bool, Rep::I32, Rep::U32, Rep::F64].into_iter();
    reps.find(|rep| ty.is(rep.widest_type()) && !ty.is_none()).unwrap_or(Rep::Tagged)
}

/// A phi or select is unboxed if its type allows and it is connected to a value or use that is unboxed anyway.
fn unbox_choices(graph: &mut Graph, values: &[Value]) {
    let is_choice = |value: Value| matches!(graph[value].op, Op::Phi | Op::Select);
    let is_unboxed = |rep: Rep| !rep.serves_as(Rep::Tagged);
    let (mut pending, mut edges) = (Vec::new(), Vec::new());
    for &user in values {
        let node = &graph[user];
        for (index, &input) in node.inputs.iter().enumerate() {
            let source = graph.identity(input);
            if !is_choice(user) || node.op == Op::Select && index == 0 {
                let unboxes = match node.op {
                    Op::Machine(_) | Op::CheckInt32 => true,
                    _ => is_unboxed(input_rep(graph, node, index)),
                };
                pending.extend(Some(source).filter(|&source| unboxes && is_choice(source)));
            } else if is_choice(source) {
                edges.extend([(source, user), (user, source)]);
            } else if is_unboxed(graph[source].rep) || node.op == Op::Select {
                pending.push(user);
            }
        }
    }
    edges.sort_unstable();
    while let Some(choice) = pending.pop() {
        let rep = narrowest(graph[choice].ty);
        if std::mem::replace(&mut graph[choice].rep, rep) != rep {
            let first = edges.partition_point(|edge| edge.0 < choice);
            pending.extend(edges[first..].iter().take_while(|edge| edge.0 == choice).map(|edge| edge.1));
        }
    }
}

fn wanted_as_floats(graph: &Graph, values: &[Value]) -> Vec<bool> {
    let mut wanted = vec![false; graph.nodes.len()];
    for node in values.iter().map(|&value| &graph[value]) {
        for index in (0..node.inputs.len()).filter(|&index| input_rep(graph, node, index) == Rep::F64) {
            let mut next = Some(node.inputs[index]);
            while let Some(value) = next.filter(|value| !std::mem::replace(&mut wanted[value.index()], true)) {
                next = graph.refined(value);
            }
        }
    }
    wanted
}

struct Converter {
    /// For a tagged number whose check unboxed it, the float.
    unboxed: Vec<Option<Value>>,
}

impl Converter {
    /// The inputs are set later, so that the replacements of this pass do not touch them twice.
    fn phi_inputs(&mut self, editor: &mut Editor, late_inputs: &mut Vec<(Value, usize, Value)>) {
        let next = editor.graph[editor.block].successors[0];
        let phis = editor.graph[next].phis.clone();
        let edge = if phis.is_empty() { 0 } else { editor.graph.predecessor_index(editor.block, next) };
        for phi in phis {
            let (input, rep) = (editor.replacements.resolve(editor.graph[phi].inputs[edge]), editor.graph[phi].rep);
            late_inputs.push((phi, edge, self.convert(editor, input, rep)));
        }
    }

    /// The tagged value lives on as a refinement, for the uses that want it so.
    fn fuse_check(&mut self, editor: &mut Editor, check: Value) {
        let node = editor.graph[check].clone();
        let float = editor.insert(Node { op: Op::Machine(CheckedUnboxFloat64), rep: Rep::F64, ..node });
        (editor.graph[check].op, editor.graph[check].state) = (Op::Refine(None), None);
        self.unboxed[check.index()] = Some(float);
    }

    fn convert(&mut self, editor: &mut Editor, value: Value, to: Rep) -> Value {
        let Node { op: source, rep: from, ty, .. } = editor.graph[value];
        if from.serves_as(to) {
            return value;
        }
        let ty = match to {
            Rep::I32 if from != Rep::Bool => ranges::to_int32(ty),
            Rep::U32 if from != Rep::Bool => ranges::to_uint32(ty),
            Rep::I32 | Rep::U32 => Type::integers(0.0, 1.0),
            _ => ty,
        };
        if let Some(constant) = convert_constant(editor.graph, value, to) {
            return constant;
        }
        let op = match (from, to) {
            (Rep::Bool | Rep::I32 | Rep::U32, Rep::Bool | Rep::I32 | Rep::U32 | Rep::Word | Rep::I64) => Reinterpret,
            (Rep::Bool, Rep::Tagged) => BoxBool,
            (Rep::I32, Rep::Tagged) => BoxInt32,
            (Rep::U32, Rep::Tagged | Rep::F64) if ty.is(Type::INT32) => {
                return self.by_way_of(editor, value, Rep::I32, to);
            }
            (Rep::U32, Rep::Tagged) => BoxUint32,
            (Rep::I32, Rep::F64) => Int32ToFloat64,
            (Rep::U32, Rep::F64) => Uint32ToFloat64,
            (Rep::F64, Rep::Tagged) if ty.is(Type::INT32) => return self.by_way_of(editor, value, Rep::I32, to),
            (Rep::F64, Rep::Tagged) => {
                // Results of float arithmetic are seldom whole, and other floats often are.
                let computed =
                    matches!(source, Op::Machine(Float64Add | Float64Sub | Float64Mul | Float64Div | Float64Sqrt));
                let loaded = matches!(source, Op::Load(_) | Op::LoadElement(_));
                BoxFloat64 { prefer_int32: !(ty.may_be(Kinds::FRACTION) && (computed || loaded)) }
            }
            (Rep::F64, Rep::I32 | Rep::U32) => Float64TruncateToInt32,
            (Rep::F64, Rep::F32) => Float64ToFloat32,
            (Rep::F32, Rep::F64) => Float32ToFloat64,
            (Rep::F32, _) | (_, Rep::F32) => return self.by_way_of(editor, value, Rep::F64, to),
            (Rep::Tagged | Rep::Word | Rep::I64, Rep::Bool) => UnboxBool,
            (Rep::Tagged | Rep::Word | Rep::I64, Rep::I32 | Rep::U32) => UnboxTruncateToInt32,
            (Rep::Tagged | Rep::Word | Rep::I64, Rep::F64) => match self.unboxed.get(value.index()) {
                Some(&Some(float)) => return float,
                _ => UnboxFloat64,
            },
            (Rep::None, _) | (_, Rep::None) => unreachable!("{source:?} has no value"),
            // Only code behind a guard that always fails has such a use.
            _ => return self.by_way_of(editor, value, Rep::Tagged, to),
        };
        editor.insert(Node { rep: to, ..Node::new(Op::Machine(op), &[value], ty) })
    }

    fn by_way_of(&mut self, editor: &mut Editor, value: Value, middle: Rep, to: Rep) -> Value {
        let value = self.convert(editor, value, middle);
        self.convert(editor, value, to)
    }
}

fn convert_constant(graph: &mut Graph, value: Value, to: Rep) -> Option<Value> {
    let Node { op: Op::Constant(_), ty, .. } = graph[value] else { return None };
    if ty.is(Type::BOOLEAN) {
        let truth = ty.kinds == Kinds::TRUE;
        return match to {
            Rep::Bool => Some(graph.constant(truth.into(), to, ty)),
            Rep::Tagged => Some(graph.boolean(truth)),
            _ => None,
        };
    }
    let number = graph.as_number(value)?;
    let bits = to_int32(number) as u32;
    Some(match to {
        Rep::I32 => graph.constant(bits.into(), to, Type::of_number((bits as i32).into())),
        Rep::U32 => graph.constant(bits.into(), to, Type::of_number(bits.into())),
        Rep::F64 => graph.constant(number.to_bits(), to, ty),
        Rep::Tagged => graph.constant(tagged::from_number(number), to, ty),
        _ => return None,
    })
}
