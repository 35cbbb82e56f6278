//! Picks a machine operator for each source-level one, by the types of its inputs and its result.

use crate::MachineOp::*;
use crate::edit::{Editor, rewrite};
use crate::typing::ranges;
use crate::{Graph, Kinds, MachineOp, Node, NumberOp, NumberUnary, Op, Relation, Type, Value};

pub fn run(graph: &mut Graph) {
    rewrite(graph, |editor, value| {
        let node = &editor.graph[value];
        let (&a, &b) = (node.inputs.first()?, node.inputs.last()?);
        let both = editor.ty(a).union(editor.ty(b));
        let op = match node.op {
            Op::Narrow { .. } => return change(editor, value, Op::Refine(None), &[a]),
            Op::Generic(_, function) => Op::CallRuntime(function),
            Op::Number(op) => return binary(editor, value, op, a, b),
            Op::NumberUnary(op) => return unary(editor, value, op, a),
            Op::SpeculateInt32(op) => Op::Machine(match op {
                NumberOp::Add => Int32AddWithOverflow,
                NumberOp::Sub => Int32SubWithOverflow,
                NumberOp::Mul => {
                    let exact = ranges::binary(op, editor.ty(a), editor.ty(b));
                    Int32MulWithOverflow { check_minus_zero: exact.may_be(Kinds::MINUS_ZERO) && a != b }
                }
                NumberOp::Div => Int32DivExact,
                NumberOp::Mod => Int32ModExact,
                _ => unreachable!("{op:?} is never speculative"),
            }),
            Op::NumberCompare(relation) => Op::Machine(comparison(relation, both)),
            Op::ToBoolean if both.is(Type::NUMBER) => Op::Machine(Float64ToBoolean),
            op => op,
        };
        editor.graph[value].op = op;
        None
    });
}

fn change(editor: &mut Editor, value: Value, op: Op, inputs: &[Value]) -> Option<Value> {
    editor.change(value, op, inputs);
    None
}

fn add(editor: &mut Editor, op: MachineOp, inputs: &[Value]) -> Value {
    editor.emit(Op::Machine(op), inputs)
}

fn is_32_bits(ty: Type) -> bool {
    ty.is(Type::INT32) || ty.is(Type::UINT32)
}

/// The type with -0 counted as 0.
fn unsigned_zero(ty: Type) -> Type {
    let zero = if ty.may_be(Kinds::MINUS_ZERO) { Type::of_number(0.0) } else { Type::NONE };
    Type { kinds: ty.kinds.without(Kinds::MINUS_ZERO), ..ty }.union(zero)
}

fn comparison(relation: Relation, both: Type) -> MachineOp {
    match both {
        _ if both.is(Type::INT32) => Int32Compare(relation),
        _ if both.is(Type::UINT32) => Uint32Compare(relation),
        _ => Float64Compare(relation),
    }
}

fn binary(editor: &mut Editor, value: Value, op: NumberOp, a: Value, b: Value) -> Option<Value> {
    let (result, both) = (editor.ty(value), editor.ty(a).union(editor.ty(b)));
    // Wrapping arithmetic is exact if its result fits.
    let wraps_exactly = is_32_bits(result) && is_32_bits(editor.ty(a)) && is_32_bits(editor.ty(b));
    let either = |integer, float| if wraps_exactly { integer } else { float };
    let machine = match op {
        NumberOp::Add => either(Int32Add, Float64Add),
        NumberOp::Sub => either(Int32Sub, Float64Sub),
        NumberOp::Mul => either(Int32Mul, Float64Mul),
        NumberOp::Div => match editor.graph.as_number(b).filter(|&b| has_exact_reciprocal(b)) {
            Some(divisor) => {
                let reciprocal = editor.graph.number(1.0 / divisor);
                return change(editor, value, Op::Machine(Float64Mul), &[a, reciprocal]);
            }
            None => Float64Div,
        },
        NumberOp::Mod if is_32_bits(both) => {
            let op = if both.is(Type::INT32) { Int32Mod } else { Uint32Mod };
            if !is_32_bits(result) {
                return Some(float_remainder(editor, op, a, b));
            }
            op
        }
        NumberOp::Mod | NumberOp::Pow => {
            let target = editor.graph.target.clone();
            let routine = if op == NumberOp::Mod { &target.routines.float_mod } else { &target.routines.float_pow };
            editor.graph[value].op = Op::CallRuntime(editor.graph.function(routine));
            return None;
        }
        NumberOp::Min if both.is(Type::INT32) => Int32Min,
        NumberOp::Max if both.is(Type::INT32) => Int32Max,
        NumberOp::Min => Float64Min,
        NumberOp::Max => Float64Max,
        NumberOp::BitOr | NumberOp::Shr | NumberOp::Sar if editor.graph.as_number(b) == Some(0.0) => {
            return change(editor, value, Op::Machine(Reinterpret), &[a]);
        }
        NumberOp::BitAnd => Int32And,
        NumberOp::BitOr => Int32Or,
        NumberOp::BitXor => Int32Xor,
        NumberOp::Shl => Int32Shl,
        NumberOp::Sar => Int32Sar,
        NumberOp::Shr => Int32Shr,
        NumberOp::Imul => Int32Mul,
    };
    change(editor, value, Op::Machine(machine), &[a, b])
}

fn has_exact_reciprocal(value: f64) -> bool {
    let mantissa = value.to_bits() << 12;
    mantissa == 0 && value.is_normal() && value.recip().is_normal()
}

/// A remainder of integers that may be -0 or NaN.
fn float_remainder(editor: &mut Editor, op: MachineOp, a: Value, b: Value) -> Value {
    let (zero, nan) = (editor.graph.number(0.0), editor.graph.number(f64::NAN));
    let unless_zero = |editor: &mut Editor, tested, special, otherwise| {
        let is_zero = add(editor, Int32Compare(Relation::Equal), &[tested, zero]);
        editor.emit(Op::Select, &[is_zero, special, otherwise])
    };
    let mut result = add(editor, op, &[a, b]);
    if editor.ty(a).min < 0.0 {
        let signed_zero = add(editor, Float64Mul, &[a, zero]);
        result = unless_zero(editor, result, signed_zero, result);
    }
    if editor.ty(b).may_be_zero() { unless_zero(editor, b, nan, result) } else { result }
}

fn unary(editor: &mut Editor, value: Value, op: NumberUnary, a: Value) -> Option<Value> {
    let (input, result) = (editor.ty(a), editor.ty(value));
    let machine = match op {
        NumberUnary::Negate if input.union(result).is(Type::INT32) => {
            let zero = editor.graph.number(0.0);
            return change(editor, value, Op::Machine(Int32Sub), &[zero, a]);
        }
        NumberUnary::Negate => Float64Negate,
        // The magnitude of the least int32 is right as a uint32.
        NumberUnary::Abs if unsigned_zero(input).is(Type::INT32) => Int32Abs,
        NumberUnary::Abs => Float64Abs,
        NumberUnary::Sqrt => Float64Sqrt,
        NumberUnary::Floor | NumberUnary::Trunc if result.is(Type::NATURAL) && input.min >= 0.0 => Reinterpret,
        NumberUnary::Floor => Float64Floor,
        NumberUnary::Ceil => Float64Ceil,
        NumberUnary::Trunc => Float64Trunc,
        NumberUnary::Round => Float64Round,
        NumberUnary::Fround => {
            let single = editor.insert(Node::new(Op::Machine(Float64ToFloat32), &[a], result));
            return change(editor, value, Op::Machine(Float32ToFloat64), &[single]);
        }
        NumberUnary::Clz32 => Int32Clz,
        NumberUnary::ToInt32 => Reinterpret,
        NumberUnary::ClampToUint8 if input.is(Type::INT32) => Int32ClampToUint8,
        NumberUnary::ClampToUint8 => Float64ClampToUint8,
    };
    change(editor, value, Op::Machine(machine), &[a])
}
