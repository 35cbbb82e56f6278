//! Folds that replace a node by a constant or by a value that exists already.

use crate::typing::ranges;
use crate::{Generic, Graph, Kinds, Node, NumberOp, NumberUnary, Op, Rep, Stage, Type, Value, infer_type, tagged};

/// What replaces `node`, guard and all. For a guard without a result, any value says that it cannot fail.
pub fn simplify(graph: &mut Graph, node: &Node) -> Option<Value> {
    let (&a, &b) = (node.inputs.first()?, node.inputs.last()?);
    // An input of no type is never computed: some guard before it always fails, and must stay.
    if node.op == Op::Phi || node.inputs.iter().any(|&input| graph[input].ty.is_none()) {
        return None;
    }
    if let Some(answer) = decide(graph, node.op, a, b) {
        return Some(graph.boolean(answer));
    }
    let (ty, exact) = (graph[a].ty, graph.stage != Stage::Speculative);
    let (x, y) = (graph.as_number(a), graph.as_number(b));
    match node.op {
        Op::Select => match truth(graph, a) {
            Some(answer) => Some(node.inputs[if answer { 1 } else { 2 }]),
            None if node.inputs[1] == b => Some(b),
            None => (graph[node.inputs[1]].ty.kinds == Kinds::TRUE && graph[b].ty.kinds == Kinds::FALSE).then_some(a),
        },
        Op::Number(op) | Op::SpeculateInt32(op) => match x.zip(y).and_then(|(x, y)| op.evaluate(x, y)) {
            Some(result) if node.op == Op::Number(op) || Type::of_number(result).is(Type::INT32) => {
                Some(graph.number(result))
            }
            _ if exact => neutral(graph, op, a, b).or_else(|| neutral(graph, commutative(op)?, b, a)),
            _ => None,
        },
        Op::NumberUnary(op) => match x {
            Some(x) => Some(graph.number(op.evaluate(x))),
            None => {
                (exact && changes_nothing(op, ty) || op == NumberUnary::Fround && graph[a].op == node.op).then_some(a)
            }
        },
        Op::OddballToNumber | Op::Generic(Generic::ToNumber | Generic::ToNumeric, _) => match ty.kinds {
            kinds if kinds.is(Kinds::NUMBER) => Some(a),
            Kinds::UNDEFINED => Some(graph.number(f64::NAN)),
            Kinds::NULL | Kinds::FALSE => Some(graph.number(0.0)),
            Kinds::TRUE => Some(graph.number(1.0)),
            _ => None,
        },
        Op::Generic(Generic::ToString, _) => ty.is(Type::STRING).then_some(a),
        Op::ToBoolean => ty.is(Type::BOOLEAN).then_some(a),
        Op::StrictEqual | Op::SameBits => (ty.is(Type::BOOLEAN) && graph[b].ty.kinds == Kinds::TRUE).then_some(a),
        Op::Not => (graph[a].op == Op::Not).then(|| graph[a].inputs[0]),
        Op::CheckKind(kinds) => ty.kinds.is(kinds).then_some(a),
        Op::CheckInt32 => ty.is(Type::INT32).then_some(a),
        Op::CheckBounds => {
            ((exact || x.is_some() && y.is_some()) && ty.min >= 0.0 && ty.max < graph[b].ty.min).then_some(a)
        }
        Op::Check { expected, .. } => {
            let adds_nothing = node.inputs.len() == 1 || graph[b].ty.is(infer_type(graph, node));
            (truth(graph, a) == Some(expected) && adds_nothing).then_some(b)
        }
        _ => None,
    }
}

/// The constant that is the only value of a type.
pub(crate) fn singleton(graph: &mut Graph, ty: Type) -> Option<Value> {
    let bits = match ty.kinds {
        Kinds::UNDEFINED => tagged::UNDEFINED,
        Kinds::NULL => tagged::NULL,
        Kinds::FALSE => tagged::FALSE,
        Kinds::TRUE => tagged::TRUE,
        Kinds::HOLE => tagged::HOLE,
        Kinds::INTEGER | Kinds::FRACTION if ty.min == ty.max && graph.stage == Stage::Exact => {
            return Some(graph.number(ty.min));
        }
        _ => return None,
    };
    Some(graph.constant(bits, Rep::Tagged, ty))
}

/// What a value converts to as a condition, if that is known.
pub(crate) fn truth(graph: &Graph, value: Value) -> Option<bool> {
    let ty = graph[value].ty;
    if let Some(number) = graph.as_number(value) {
        return Some(number != 0.0 && !number.is_nan());
    }
    let never_zero = graph.stage != Stage::Speculative && !ty.may_be_zero();
    let numbers = if never_zero { Kinds::INTEGER | Kinds::FRACTION } else { Kinds::NONE };
    membership(ty.kinds, Kinds::TRUE | Kinds::OBJECT | Kinds::SYMBOL | numbers)
        .filter(|&truthy| truthy)
        .or(ty.kinds.is(Kinds::FALSE | Kinds::NULLISH).then_some(false))
}

fn membership(actual: Kinds, wanted: Kinds) -> Option<bool> {
    if actual.is(wanted) { Some(true) } else { (!actual.overlaps(wanted)).then_some(false) }
}

/// The answer of a predicate.
fn decide(graph: &Graph, op: Op, a: Value, b: Value) -> Option<bool> {
    let (x, y) = (graph[a].ty, graph[b].ty);
    let compare = |relation: crate::Relation| match graph.as_number(a).zip(graph.as_number(b)) {
        Some((a, b)) => Some(relation.evaluate(a, b)),
        None if graph.stage == Stage::Speculative => None,
        None => ranges::compare(relation, x, y),
    };
    match op {
        Op::NumberCompare(relation) => compare(relation),
        Op::ToBoolean => truth(graph, a),
        Op::Not => truth(graph, a).map(|answer| !answer),
        Op::IsKind(kinds) => membership(x.kinds, kinds),
        Op::IsBoxedInt32 => (!x.may_be(Kinds::NUMBER)).then_some(false),
        Op::IsHoleNan => match graph[a].op {
            Op::Constant(bits) => Some(bits == tagged::HOLE_NAN && graph[a].rep == Rep::F64),
            Op::Number(_) | Op::NumberUnary(_) | Op::SpeculateInt32(_) | Op::CheckInt32 | Op::CheckKind(_) => {
                Some(false)
            }
            _ => None,
        },
        Op::StrictEqual if x.union(y).is(Type::NUMBER) => compare(crate::Relation::Equal),
        Op::StrictEqual | Op::SameBits => {
            let both = |kinds| x.may_be(kinds) && y.may_be(kinds);
            let (a, b) = (graph.identity(a), graph.identity(b));
            let constants =
                [a, b].map(|value| if let Op::Constant(bits) = graph[value].op { Some(bits) } else { None });
            if both(Kinds::NUMBER) {
                None
            } else if !x.may_be(y.kinds) {
                Some(false)
            } else if a == b {
                Some(true)
            } else if op == Op::StrictEqual && (both(Kinds::STRING) || both(Kinds::BIGINT)) {
                None
            } else {
                Some(constants[0]? == constants[1]?)
            }
        }
        _ => None,
    }
}

fn commutative(op: NumberOp) -> Option<NumberOp> {
    use NumberOp::*;
    matches!(op, Add | Mul | BitAnd | BitOr | BitXor | Imul).then_some(op)
}

/// `a`, if `b` leaves it as it is.
fn neutral(graph: &Graph, op: NumberOp, a: Value, b: Value) -> Option<Value> {
    use NumberOp::*;
    let (ty, constant) = (graph[a].ty, graph.as_number(b)?);
    let zero = constant.to_bits() == 0;
    let unchanged = match op {
        Add => zero && !ty.may_be(Kinds::MINUS_ZERO),
        Sub => zero,
        Mul | Div => constant == 1.0,
        BitOr | BitXor | Shl | Sar => zero && ty.is(Type::INT32),
        Shr => zero && ty.is(Type::UINT32),
        BitAnd => match crate::to_int32(constant) {
            -1 => ty.is(Type::INT32),
            mask => (mask as u32 + 1).is_power_of_two() && ty.is(Type::integers(0.0, mask.into())),
        },
        Mod => ty.is(Type::integers(0.0, constant - 1.0)),
        Pow | Imul | Min | Max => false,
    };
    unchanged.then_some(a)
}

fn changes_nothing(op: NumberUnary, ty: Type) -> bool {
    use NumberUnary::*;
    match op {
        Floor | Ceil | Trunc | Round => !ty.may_be(Kinds::FRACTION),
        Abs => ty.min >= 0.0 && !ty.may_be(Kinds::MINUS_ZERO),
        ToInt32 => ty.is(Type::INT32),
        ClampToUint8 => ty.is(Type::integers(0.0, 255.0)),
        Negate | Sqrt | Fround | Clz32 => false,
    }
}
