//! Typed lowering: replaces each operator by the cheapest one that its inputs' types allow.

use crate::edit::{Editor, rewrite};
use crate::simplify::{singleton, truth};
use crate::{
    Generic, Graph, Kinds, MachineOp, Node, NumberOp, NumberUnary, Op, Relation, RuntimeFunction, Stage, Type, Value,
    effects, infer_type, simplify,
};

/// These convert to numbers without a call.
const NUMERIC: Kinds = Kinds::NUMBER.or(Kinds::ODDBALL);
/// These convert to numbers and strings without running script code or throwing.
const PLAIN: Kinds = NUMERIC.or(Kinds::STRING);

pub fn run(graph: &mut Graph) {
    let homes = graph.homes();
    rewrite(graph, |editor, value| {
        let node = &editor.graph[value];
        if node.op == Op::Threw {
            return editor.replacements.has(node.inputs[0]).then(|| editor.graph.boolean(false));
        }
        // A back edge's value has not been visited, but its old type holds.
        editor.graph[value].ty = infer_type(editor.graph, node).intersect(node.ty);
        let node = editor.graph[value].clone();
        if let Some(simpler) = simplify(editor.graph, &node) {
            return Some(simpler);
        }
        if !effects(editor.graph, &node).is_required()
            && let Some(constant) = singleton(editor.graph, node.ty)
        {
            return Some(constant);
        }
        let (&a, &b) = (node.inputs.first()?, node.inputs.last()?);
        match node.op {
            Op::Generic(op, _) => generic(editor, value, op, a, b),
            Op::StrictEqual => strict_equal(editor, a, b),
            Op::ToBoolean | Op::OddballToNumber => {
                push_through(editor, &homes, &node).or_else(|| conversion(editor, node.op, a))
            }
            Op::SpeculateInt32(op) => {
                let exact = infer_type(editor.graph, &Node::new(Op::Number(op), &[a, b], Type::ANY));
                (exact.is(Type::INT32) && !exact.is_none()).then(|| editor.emit(Op::Number(op), &[a, b]))
            }
            Op::Number(op) => number(editor, op, a, b),
            Op::NumberUnary(op @ (NumberUnary::Floor | NumberUnary::Trunc)) => integer_quotient(editor, op, a),
            Op::Check { expected, .. } if node.inputs.len() == 2 && truth(editor.graph, a) == Some(expected) => {
                Some(editor.insert(Node::new(Op::Refine(None), &[b], node.ty)))
            }
            _ => None,
        }
    });
}

fn call(editor: &mut Editor, routine: &RuntimeFunction, inputs: &[Value], ty: Type) -> Value {
    let function = editor.graph.function(routine);
    editor.insert(Node::new(Op::CallRuntime(function), inputs, ty))
}

fn to_number(editor: &mut Editor, value: Value) -> Value {
    if editor.ty(value).kinds.is(NUMERIC) {
        return conversion(editor, Op::OddballToNumber, value)
            .unwrap_or_else(|| editor.emit(Op::OddballToNumber, &[value]));
    }
    let routine = editor.graph.target.routines.primitive_to_number.clone();
    call(editor, &routine, &[value], Type::NUMBER)
}

fn to_string(editor: &mut Editor, value: Value) -> Value {
    if editor.ty(value).is(Type::STRING) {
        return value;
    }
    let routine = editor.graph.target.routines.primitive_to_string.clone();
    call(editor, &routine, &[value], Type::STRING)
}

fn on_numbers(editor: &mut Editor, op: Op, a: Value, b: Value) -> Value {
    let inputs = [to_number(editor, a), to_number(editor, b)];
    editor.emit(op, &inputs)
}

fn generic(editor: &mut Editor, value: Value, op: Generic, a: Value, b: Value) -> Option<Value> {
    let (x, y) = (editor.ty(a).kinds, editor.ty(b).kinds);
    if op == Generic::Compare(Relation::Equal) {
        return loose_equal(editor, a, b);
    }
    if !(x | y).is(PLAIN) {
        return None;
    }
    let with_constant = |editor: &mut Editor, op, constant| {
        let constant = editor.graph.number(constant);
        on_numbers(editor, Op::Number(op), a, constant)
    };
    Some(match op {
        Generic::Binary(NumberOp::Add) if x == Kinds::STRING || y == Kinds::STRING => {
            // It can still throw, so it keeps its state and its handler.
            let (target, strings) = (editor.graph.target.clone(), [to_string(editor, a), to_string(editor, b)]);
            let concat = editor.graph.function(&target.routines.string_concat);
            editor.change(value, Op::CallRuntime(concat), &strings);
            return None;
        }
        Generic::Binary(NumberOp::Add) if (x | y).overlaps(Kinds::STRING) => return None,
        Generic::Binary(op) => on_numbers(editor, Op::Number(op), a, b),
        Generic::Compare(relation) if x | y == Kinds::STRING => {
            let routine = editor.graph.target.routines.string_compare.clone();
            let inputs = [call(editor, &routine, &[a, b], Type::INT32), editor.graph.number(0.0)];
            editor.emit(Op::NumberCompare(relation), &inputs)
        }
        Generic::Compare(_) if x.and(y).overlaps(Kinds::STRING) => return None,
        Generic::Compare(relation) => on_numbers(editor, Op::NumberCompare(relation), a, b),
        Generic::Negate => {
            let number = to_number(editor, a);
            editor.emit(Op::NumberUnary(NumberUnary::Negate), &[number])
        }
        Generic::BitNot => with_constant(editor, NumberOp::BitXor, -1.0),
        Generic::Increment => with_constant(editor, NumberOp::Add, 1.0),
        Generic::Decrement => with_constant(editor, NumberOp::Sub, 1.0),
        Generic::ToNumber | Generic::ToNumeric => to_number(editor, a),
        Generic::ToString => to_string(editor, a),
    })
}

fn loose_equal(editor: &mut Editor, a: Value, b: Value) -> Option<Value> {
    let (x, y) = (editor.ty(a).kinds, editor.ty(b).kinds);
    let is_nullish = |editor: &mut Editor, value| editor.emit(Op::IsKind(Kinds::NULLISH), &[value]);
    let alike = [Kinds::STRING, Kinds::OBJECT, Kinds::SYMBOL, Kinds::BIGINT, Kinds::BOOLEAN];
    if x.is(Kinds::NULLISH) || y.is(Kinds::NULLISH) {
        Some(is_nullish(editor, if x.is(Kinds::NULLISH) { b } else { a }))
    } else if alike.iter().any(|&kinds| (x | y).is(kinds | Kinds::NULLISH)) {
        let same = strict_equal(editor, a, b).unwrap_or_else(|| editor.emit(Op::StrictEqual, &[a, b]));
        if !(x.overlaps(Kinds::NULLISH) && y.overlaps(Kinds::NULLISH)) {
            return Some(same);
        }
        let inputs = [is_nullish(editor, a), is_nullish(editor, b), same];
        Some(editor.emit(Op::Select, &inputs))
    } else if (x | y).is(PLAIN.without(Kinds::NULLISH)) && !x.and(y).overlaps(Kinds::STRING) {
        Some(on_numbers(editor, Op::NumberCompare(Relation::Equal), a, b))
    } else {
        None
    }
}

fn strict_equal(editor: &mut Editor, a: Value, b: Value) -> Option<Value> {
    let (x, y) = (editor.ty(a), editor.ty(b));
    let by_value = [Kinds::NUMBER, Kinds::STRING, Kinds::BIGINT];
    if x.union(y).is(Type::NUMBER) {
        Some(editor.emit(Op::NumberCompare(Relation::Equal), &[a, b]))
    } else {
        (!by_value.iter().any(|&kinds| x.may_be(kinds) && y.may_be(kinds))).then(|| editor.emit(Op::SameBits, &[a, b]))
    }
}

/// Conversions between booleans and integers, which need no tagged value.
fn conversion(editor: &mut Editor, op: Op, value: Value) -> Option<Value> {
    let (ty, zero) = (editor.ty(value), editor.graph.number(0.0));
    match op {
        Op::ToBoolean if ty.is(Type::NUMBER) && !ty.may_be(Kinds::NAN) => {
            let is_zero = editor.emit(Op::NumberCompare(Relation::Equal), &[value, zero]);
            Some(editor.emit(Op::Not, &[is_zero]))
        }
        Op::OddballToNumber if ty.is(Type::BOOLEAN) => {
            let one = editor.graph.number(1.0);
            Some(editor.emit(Op::Select, &[value, one, zero]))
        }
        _ => None,
    }
}

/// A conversion of a phi or select becomes a choice among converted inputs, if each of those folds.
fn push_through(editor: &mut Editor, homes: &[crate::BlockId], conversion: &Node) -> Option<Value> {
    let source = conversion.inputs[0];
    let mut choice = editor.graph[source].clone();
    let first = match choice.op {
        Op::Select => 1,
        Op::Phi if editor.graph[*homes.get(source.index())?].header.is_none() => 0,
        _ => return None,
    };
    for input in &mut choice.inputs[first..] {
        *input = simplify(editor.graph, &Node::new(conversion.op, &[*input], Type::ANY))?;
    }
    if choice.op == Op::Select {
        return Some(editor.emit(Op::Select, &choice.inputs));
    }
    choice.ty = infer_type(editor.graph, &choice);
    let phi = editor.graph.add_node(choice);
    editor.graph[homes[source.index()]].phis.push(phi);
    Some(phi)
}

fn number(editor: &mut Editor, op: NumberOp, a: Value, b: Value) -> Option<Value> {
    let (right, constant) = (&editor.graph[b], editor.graph.as_number(b));
    match op {
        // A shift masks its count itself.
        NumberOp::Shl | NumberOp::Sar | NumberOp::Shr if right.op == Op::Number(NumberOp::BitAnd) => {
            let (count, mask) = (right.inputs[0], editor.graph.as_number(right.inputs[1])?);
            (crate::to_int32(mask) & 31 == 31).then(|| editor.emit(Op::Number(op), &[a, count]))
        }
        NumberOp::Pow if constant == Some(2.0) => Some(editor.emit(Op::Number(NumberOp::Mul), &[a, a])),
        _ => None,
    }
}

/// `Math.floor(a / b)` on integers.
fn integer_quotient(editor: &mut Editor, rounding: NumberUnary, quotient: Value) -> Option<Value> {
    let node = &editor.graph[quotient];
    if node.op != Op::Number(NumberOp::Div) || editor.graph.stage == Stage::Speculative {
        return None;
    }
    let (a, b) = (node.inputs[0], node.inputs[1]);
    let (dividend, divisor) = (editor.ty(a), editor.ty(b));
    if !divisor.is(Type::UINT32) || divisor.min < 1.0 {
        None
    } else if dividend.is(Type::UINT32) {
        Some(editor.emit(Op::Machine(MachineOp::Uint32Div), &[a, b]))
    } else if dividend.is(Type::INT32) && rounding == NumberUnary::Floor {
        // Below zero, `floor(a / b)` is `~(~a / b)`.
        let constant = editor.graph.as_number(b).map(|b| b as u32).filter(|b| b.is_power_of_two());
        let count = editor.graph.number(constant.map_or(31, u32::trailing_zeros).into());
        let shifted = editor.emit(Op::Number(NumberOp::Sar), &[a, count]);
        if constant.is_some() {
            return Some(shifted);
        }
        let natural = editor.emit(Op::Number(NumberOp::BitXor), &[a, shifted]);
        let quotient = editor.emit(Op::Machine(MachineOp::Uint32Div), &[natural, b]);
        Some(editor.emit(Op::Number(NumberOp::BitXor), &[quotient, shifted]))
    } else {
        None
    }
}
