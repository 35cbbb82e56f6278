//! Operators on machine representations. `I32` and `U32` inputs are interchangeable: the operator gives the sign.

use super::Relation;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MachineOp {
    // Wrapping arithmetic.
    Int32Add,
    Int32Sub,
    Int32Mul,
    Int32And,
    Int32Or,
    Int32Xor,
    /// Shifts take their count modulo 32.
    Int32Shl,
    Int32Sar,
    Int32Shr,
    /// Division and remainder never trap: by zero they give 0, and `MIN / -1` wraps.
    Int32Div,
    Int32Mod,
    Uint32Div,
    Uint32Mod,
    Int32Min,
    Int32Max,
    Int32Abs,
    Int32Clz,
    Int32ClampToUint8,
    Int32Compare(Relation),
    Uint32Compare(Relation),

    // Guards that the JavaScript result is an int32.
    Int32AddWithOverflow,
    Int32SubWithOverflow,
    Int32MulWithOverflow {
        check_minus_zero: bool,
    },
    /// Fails on a zero divisor, a remainder, overflow or -0.
    Int32DivExact,
    /// Fails on a zero divisor or -0.
    Int32ModExact,

    Float64Add,
    Float64Sub,
    Float64Mul,
    Float64Div,
    /// With JavaScript's treatment of NaN and -0.
    Float64Min,
    Float64Max,
    Float64Negate,
    Float64Abs,
    Float64Sqrt,
    Float64Floor,
    Float64Ceil,
    Float64Trunc,
    Float64Round,
    Float64ClampToUint8,
    /// False if either input is NaN.
    Float64Compare(Relation),
    Float64ToBoolean,

    Int32ToFloat64,
    Uint32ToFloat64,
    Float32ToFloat64,
    Float64ToFloat32,
    /// ToInt32.
    Float64TruncateToInt32,
    /// The same bits in the node's representation, among `Bool`, `I32` and `U32`. It costs nothing.
    Reinterpret,

    BoxBool,
    BoxInt32,
    BoxUint32,
    /// With `prefer_int32`, a value that is exactly an int32 gets that encoding.
    BoxFloat64 {
        prefer_int32: bool,
    },
    /// From a boolean.
    UnboxBool,
    /// From a number in either encoding.
    UnboxFloat64,
    /// ToInt32 of a number in either encoding.
    UnboxTruncateToInt32,
    /// A guard: `CheckKind(NUMBER)` and `UnboxFloat64` in one.
    CheckedUnboxFloat64,
}
