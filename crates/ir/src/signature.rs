//! The representations that each operator takes and gives, once they are selected.

use crate::{Graph, Kinds, MachineOp, Memory, Node, Op, Parameter, Rep, Type};

impl Rep {
    pub(crate) fn widest_type(self) -> Type {
        match self {
            Rep::None => Type::NONE,
            Rep::Tagged => Type::ANY,
            Rep::Bool => Type::BOOLEAN,
            Rep::I32 => Type::INT32,
            Rep::U32 => Type::UINT32,
            Rep::F32 | Rep::F64 => Type::NUMBER,
            Rep::I64 | Rep::Word => Type::INTERNAL,
        }
    }

    /// Whether a value in this representation can be used as one in `wanted`.
    pub(crate) fn serves_as(self, wanted: Rep) -> bool {
        let is_word = |rep| matches!(rep, Rep::Tagged | Rep::Word | Rep::I64);
        self == wanted || is_word(self) && is_word(wanted)
    }
}

impl Memory {
    pub fn rep(self) -> Rep {
        match self {
            Memory::Tagged | Memory::TaggedNumber => Rep::Tagged,
            Memory::TaggedInt32 | Memory::I8 | Memory::U8 | Memory::I16 | Memory::U16 | Memory::I32 => Rep::I32,
            Memory::U32 => Rep::U32,
            Memory::TaggedDouble | Memory::Double | Memory::F32 | Memory::F64 => Rep::F64,
            Memory::Word => Rep::Word,
        }
    }

    pub(crate) fn is_tagged(self) -> bool {
        matches!(self, Memory::Tagged | Memory::TaggedInt32 | Memory::TaggedDouble | Memory::TaggedNumber)
    }
}

impl MachineOp {
    /// The representation of its inputs, and of its result.
    pub(crate) fn signature(self) -> (Rep, Rep) {
        use MachineOp::*;
        match self {
            Int32Add | Int32Sub | Int32Mul | Int32And | Int32Or | Int32Xor | Int32Shl | Int32Sar | Int32Shr => {
                (Rep::I32, Rep::I32)
            }
            Int32Div | Int32Mod | Int32Min | Int32Max | Int32Abs | Int32Clz | Int32ClampToUint8 | Reinterpret => {
                (Rep::I32, Rep::I32)
            }
            Int32AddWithOverflow | Int32SubWithOverflow | Int32MulWithOverflow { .. } => (Rep::I32, Rep::I32),
            Int32DivExact | Int32ModExact => (Rep::I32, Rep::I32),
            Uint32Div | Uint32Mod => (Rep::U32, Rep::U32),
            Int32Compare(_) => (Rep::I32, Rep::Bool),
            Uint32Compare(_) => (Rep::U32, Rep::Bool),
            Float64Add | Float64Sub | Float64Mul | Float64Div | Float64Min | Float64Max => (Rep::F64, Rep::F64),
            Float64Negate | Float64Abs | Float64Sqrt => (Rep::F64, Rep::F64),
            Float64Floor | Float64Ceil | Float64Trunc | Float64Round => (Rep::F64, Rep::F64),
            Float64ClampToUint8 | Float64TruncateToInt32 => (Rep::F64, Rep::I32),
            Float64Compare(_) | Float64ToBoolean => (Rep::F64, Rep::Bool),
            Int32ToFloat64 => (Rep::I32, Rep::F64),
            Uint32ToFloat64 => (Rep::U32, Rep::F64),
            Float32ToFloat64 => (Rep::F32, Rep::F64),
            Float64ToFloat32 => (Rep::F64, Rep::F32),
            BoxBool => (Rep::Bool, Rep::Tagged),
            BoxInt32 => (Rep::I32, Rep::Tagged),
            BoxUint32 => (Rep::U32, Rep::Tagged),
            BoxFloat64 { .. } => (Rep::F64, Rep::Tagged),
            UnboxBool => (Rep::Tagged, Rep::Bool),
            UnboxFloat64 | CheckedUnboxFloat64 => (Rep::Tagged, Rep::F64),
            UnboxTruncateToInt32 => (Rep::Tagged, Rep::I32),
        }
    }
}

/// The representation of a result, or `None` where it follows from the inputs or is a free choice.
pub fn result_rep(graph: &Graph, node: &Node) -> Option<Rep> {
    Some(match node.op {
        Op::Phi | Op::Select | Op::Refine(_) => return None,
        Op::Check { .. } if node.inputs.len() == 2 => return None,
        Op::Constant(_) => node.rep,
        Op::Parameter(Parameter::ArgumentCount) | Op::CheckInt32 | Op::CheckBounds => Rep::I32,
        Op::Parameter(Parameter::Arguments) | Op::Runtime => Rep::Word,
        Op::Parameter(_) if node.rep != Rep::None => node.rep,
        Op::Parameter(_) | Op::CheckKind(_) | Op::CheckShape(_) | Op::Allocate(_) | Op::CallScript(_) => Rep::Tagged,
        Op::VirtualCell { .. } | Op::VirtualNumber(_) => Rep::Tagged,
        Op::OddballToNumber => Rep::F64,
        Op::ToBoolean | Op::StrictEqual | Op::SameBits | Op::IsKind(_) | Op::IsBoxedInt32 => Rep::Bool,
        Op::HasShape(_) | Op::Not | Op::IsHoleNan | Op::Threw => Rep::Bool,
        Op::Load(field) | Op::LoadElement(field) => field.memory.rep(),
        Op::CallRuntime(function) => graph[function].result,
        // The type says what 32 bits mean.
        Op::Machine(op) if op.signature().1 == Rep::I32 && !node.ty.is(Type::INT32) => Rep::U32,
        Op::Machine(op) => op.signature().1,
        Op::Check { .. } | Op::Store { .. } | Op::StoreElement { .. } | Op::StoreShape(_) | Op::Poll => Rep::None,
        Op::Jump | Op::Branch | Op::Switch { .. } | Op::Return | Op::Unwind | Op::Exit(_) => Rep::None,
        Op::Narrow { .. }
        | Op::Generic(..)
        | Op::Number(_)
        | Op::NumberUnary(_)
        | Op::SpeculateInt32(_)
        | Op::NumberCompare(_) => unreachable!("{:?} was not lowered", node.op),
    })
}

/// The representation that an input must be converted to. Converting a number to 32 bits applies ToInt32.
pub fn input_rep(graph: &Graph, node: &Node, index: usize) -> Rep {
    let actual = graph[node.inputs[index]].rep;
    // A whole number is boxed first, which gives it the encoding that its readers expect.
    let is_fractional = graph[node.inputs[index]].ty.may_be(Kinds::FRACTION);
    let stored = |memory: Memory| match actual {
        Rep::F64 if memory == Memory::TaggedNumber && is_fractional => actual,
        Rep::I32 if memory == Memory::TaggedNumber => actual,
        _ => memory.rep(),
    };
    match (node.op, index) {
        (Op::Select | Op::Check { .. } | Op::Not | Op::Branch, 0) => Rep::Bool,
        (Op::Phi | Op::Select, _) => node.rep,
        (Op::Refine(_) | Op::Check { .. } | Op::Threw | Op::Machine(MachineOp::Reinterpret), _) => actual,
        (Op::CheckInt32, _) if matches!(actual, Rep::F64 | Rep::U32) => actual,
        (Op::IsHoleNan, _) => Rep::F64,
        (Op::CheckBounds | Op::Switch { .. }, _) | (Op::LoadElement(_) | Op::StoreElement { .. }, 2) => Rep::I32,
        (Op::Store { field, .. }, 1) | (Op::StoreElement { field, .. }, 3) => stored(field.memory),
        (Op::Allocate(allocation), _) => stored(graph[allocation].fields[index].memory),
        (Op::CallRuntime(function), _) => graph[function].parameters.get(index).copied().unwrap_or(Rep::Tagged),
        (Op::Machine(op), _) => op.signature().0,
        _ => Rep::Tagged,
    }
}
