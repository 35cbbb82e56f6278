//! Source-level arithmetic.

/// The bit operations and `Imul` apply ToInt32 to their inputs themselves.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum NumberOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Sar,
    Shr,
    Imul,
    Min,
    Max,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum NumberUnary {
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// `Math.round`
    Round,
    Fround,
    Clz32,
    ToInt32,
    /// What a store into a `Uint8ClampedArray` does.
    ClampToUint8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Relation {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
}

/// An operator that may convert objects, and so run script code. Its result is `Tagged`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Generic {
    /// One of the language's binary operators.
    Binary(NumberOp),
    /// `Equal` is `==`.
    Compare(Relation),
    Negate,
    BitNot,
    Increment,
    Decrement,
    ToNumber,
    ToNumeric,
    ToString,
}
