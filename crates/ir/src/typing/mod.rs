//! The type of each operator's result. Every rule is monotonic in its inputs' types.

pub mod ranges;

use crate::{Generic, Graph, Kinds, MachineOp, Memory, Node, NumberOp, NumberUnary, Op, Stage, Type};

/// The type that a node's inputs give it, within its declared type if it has one.
pub fn infer_type(graph: &Graph, node: &Node) -> Type {
    let input = |index: usize| graph[node.inputs[index]].ty;
    match node.op {
        Op::Constant(_) | Op::Parameter(_) | Op::Allocate(_) | Op::CallScript(_) | Op::CallRuntime(_) => node.ty,
        Op::VirtualCell { .. } => node.ty,
        Op::Runtime => Type::INTERNAL,
        Op::Load(field) | Op::LoadElement(field) => field.memory.loaded_type().intersect(node.ty),
        Op::Phi => node.inputs.iter().fold(Type::NONE, |ty, &input| ty.union(graph[input].ty)),
        Op::Select => input(1).union(input(2)),
        Op::Refine(_) => input(0).intersect(node.ty),
        Op::CheckShape(_) => input(0).intersect(node.ty).intersect(Type::of(Kinds::CELL)),
        Op::Check { .. } if node.inputs.len() == 2 => input(1).intersect(node.ty),
        Op::Narrow { relation, holds } => ranges::narrow(input(0), relation, holds, input(1)),
        Op::CheckKind(kinds) => input(0).intersect(Type::of(kinds)),
        Op::CheckInt32 => input(0).intersect(Type::INT32),
        Op::CheckBounds => input(0).intersect(Type::integers(0.0, input(1).max.min(i32::MAX.into()) - 1.0)),
        Op::Generic(op, _) => generic(op, input(0), input(node.inputs.len() - 1)),
        Op::Number(op) | Op::VirtualNumber(op) => ranges::binary(op, input(0), input(1)),
        Op::NumberUnary(op) => ranges::unary(op, input(0)),
        Op::SpeculateInt32(op) => {
            let exact = ranges::binary(op, input(0), input(1));
            if graph.stage == Stage::Speculative { ranges::to_int32(exact) } else { exact.intersect(Type::INT32) }
        }
        Op::OddballToNumber => to_number(input(0)),
        Op::NumberCompare(_)
        | Op::ToBoolean
        | Op::StrictEqual
        | Op::SameBits
        | Op::IsKind(_)
        | Op::IsBoxedInt32
        | Op::HasShape(_)
        | Op::Not
        | Op::IsHoleNan
        | Op::Threw => Type::BOOLEAN,
        Op::Machine(op) => machine(op, input(0), input(node.inputs.len() - 1)),
        Op::Check { .. }
        | Op::Store { .. }
        | Op::StoreElement { .. }
        | Op::StoreShape(_)
        | Op::Poll
        | Op::Jump
        | Op::Branch
        | Op::Switch { .. }
        | Op::Return
        | Op::Unwind
        | Op::Exit(_) => Type::NONE,
    }
}

impl Memory {
    pub fn loaded_type(self) -> Type {
        match self {
            Memory::Tagged | Memory::Word => Type::ANY,
            Memory::TaggedInt32 | Memory::I32 => Type::INT32,
            Memory::TaggedDouble | Memory::TaggedNumber | Memory::Double | Memory::F32 | Memory::F64 => Type::NUMBER,
            Memory::I8 => Type::integers(i8::MIN.into(), i8::MAX.into()),
            Memory::U8 => Type::integers(0.0, u8::MAX.into()),
            Memory::I16 => Type::integers(i16::MIN.into(), i16::MAX.into()),
            Memory::U16 => Type::integers(0.0, u16::MAX.into()),
            Memory::U32 => Type::UINT32,
        }
    }
}

fn to_number(ty: Type) -> Type {
    if ty.may_be(Kinds::STRING | Kinds::OBJECT) {
        return Type::NUMBER;
    }
    [(Kinds::UNDEFINED, f64::NAN), (Kinds::NULL | Kinds::FALSE | Kinds::HOLE, 0.0), (Kinds::TRUE, 1.0)]
        .into_iter()
        .filter(|&(kinds, _)| ty.may_be(kinds))
        .fold(ty.intersect(Type::NUMBER), |ty, (_, number)| ty.union(Type::of_number(number)))
}

fn generic(op: Generic, a: Type, b: Type) -> Type {
    let only_if = |condition: bool, kinds| Type::of(if condition { kinds } else { Kinds::NONE });
    let bigint = only_if([a, b].iter().all(|ty| ty.may_be(Kinds::BIGINT | Kinds::OBJECT)), Kinds::BIGINT);
    let (x, y, one) = (to_number(a), to_number(b), Type::of_number(1.0));
    match op {
        Generic::Binary(NumberOp::Add) => {
            let string = only_if(a.union(b).may_be(Kinds::STRING | Kinds::OBJECT), Kinds::STRING);
            let [x, y] = [a, b].map(|ty| to_number(ty.intersect(Type::of(Kinds::ANY.without(Kinds::STRING)))));
            ranges::binary(NumberOp::Add, x, y).union(bigint).union(string)
        }
        Generic::Binary(NumberOp::Shr) => ranges::binary(NumberOp::Shr, x, y),
        Generic::Binary(op) => ranges::binary(op, x, y).union(bigint),
        Generic::Compare(_) => Type::BOOLEAN,
        Generic::Negate => ranges::unary(NumberUnary::Negate, x).union(bigint),
        Generic::BitNot => Type::INT32.union(bigint),
        Generic::Increment => ranges::binary(NumberOp::Add, x, one).union(bigint),
        Generic::Decrement => ranges::binary(NumberOp::Sub, x, one).union(bigint),
        Generic::ToNumber => x,
        Generic::ToNumeric => x.union(bigint),
        Generic::ToString => Type::STRING,
    }
}

/// For machine operators that stand in a graph before representations are selected.
fn machine(op: MachineOp, a: Type, b: Type) -> Type {
    use MachineOp::*;
    let signed = |op| ranges::to_int32(ranges::binary(op, ranges::to_int32(a), ranges::to_int32(b)));
    let unsigned = |op| ranges::to_uint32(ranges::binary(op, ranges::to_uint32(a), ranges::to_uint32(b)));
    match op {
        Int32Add => signed(NumberOp::Add),
        Int32Sub => signed(NumberOp::Sub),
        Int32Mul => signed(NumberOp::Mul),
        Int32Div => signed(NumberOp::Div),
        Int32Mod => signed(NumberOp::Mod),
        Int32And => signed(NumberOp::BitAnd),
        Int32Sar => signed(NumberOp::Sar),
        Int32Shr => unsigned(NumberOp::Shr),
        Uint32Div => unsigned(NumberOp::Div),
        Uint32Mod => unsigned(NumberOp::Mod),
        _ => op.signature().1.widest_type(),
    }
}
