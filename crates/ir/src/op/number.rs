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

/// The language's ToInt32.
pub fn to_int32(value: f64) -> i32 {
    // The remainder is exact, and a NaN converts to zero.
    (value % 4_294_967_296.0) as i64 as i32
}

impl NumberOp {
    /// JavaScript's result. `None` for `Pow`, whose rounding is up to the runtime's routine.
    pub fn evaluate(self, a: f64, b: f64) -> Option<f64> {
        let (x, y) = (to_int32(a), to_int32(b));
        Some(match self {
            NumberOp::Add => a + b,
            NumberOp::Sub => a - b,
            NumberOp::Mul => a * b,
            NumberOp::Div => a / b,
            NumberOp::Mod => a % b,
            NumberOp::Pow => return None,
            NumberOp::BitAnd => (x & y).into(),
            NumberOp::BitOr => (x | y).into(),
            NumberOp::BitXor => (x ^ y).into(),
            NumberOp::Shl => x.wrapping_shl(y as u32).into(),
            NumberOp::Sar => x.wrapping_shr(y as u32).into(),
            NumberOp::Shr => (x as u32).wrapping_shr(y as u32).into(),
            NumberOp::Imul => x.wrapping_mul(y).into(),
            NumberOp::Min | NumberOp::Max if a.is_nan() || b.is_nan() => f64::NAN,
            NumberOp::Min => std::cmp::min_by(a, b, f64::total_cmp),
            NumberOp::Max => std::cmp::max_by(a, b, f64::total_cmp),
        })
    }

    /// Whether it applies ToInt32 to its inputs.
    pub fn truncates(self) -> bool {
        use NumberOp::*;
        matches!(self, BitAnd | BitOr | BitXor | Shl | Sar | Shr | Imul)
    }
}

impl NumberUnary {
    pub fn evaluate(self, a: f64) -> f64 {
        match self {
            NumberUnary::Negate => -a,
            NumberUnary::Abs => a.abs(),
            NumberUnary::Sqrt => a.sqrt(),
            NumberUnary::Floor => a.floor(),
            NumberUnary::Ceil => a.ceil(),
            NumberUnary::Trunc => a.trunc(),
            NumberUnary::Round if a.ceil() - 0.5 > a => a.ceil() - 1.0,
            NumberUnary::Round => a.ceil(),
            NumberUnary::Fround => (a as f32).into(),
            NumberUnary::Clz32 => to_int32(a).leading_zeros().into(),
            NumberUnary::ToInt32 => to_int32(a).into(),
            NumberUnary::ClampToUint8 => (a.round_ties_even() as u8).into(),
        }
    }
}

impl Relation {
    pub fn evaluate(self, a: f64, b: f64) -> bool {
        match self {
            Relation::Less => a < b,
            Relation::LessEqual => a <= b,
            Relation::Greater => a > b,
            Relation::GreaterEqual => a >= b,
            Relation::Equal => a == b,
        }
    }

    /// The same relation with its sides swapped.
    pub fn commuted(self) -> Relation {
        match self {
            Relation::Less => Relation::Greater,
            Relation::LessEqual => Relation::GreaterEqual,
            Relation::Greater => Relation::Less,
            Relation::GreaterEqual => Relation::LessEqual,
            Relation::Equal => Relation::Equal,
        }
    }

    /// What holds between two numbers, neither NaN, when this does not.
    pub fn opposite(self) -> Option<Relation> {
        match self {
            Relation::Less => Some(Relation::GreaterEqual),
            Relation::LessEqual => Some(Relation::Greater),
            Relation::Greater => Some(Relation::LessEqual),
            Relation::GreaterEqual => Some(Relation::Less),
            Relation::Equal => None,
        }
    }
}
