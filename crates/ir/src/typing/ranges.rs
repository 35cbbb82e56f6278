//! Arithmetic on numeric types. Rounding is monotonic, so bounds computed in floating point hold.

use crate::{Kinds, NumberOp, NumberUnary, Relation, Type};

const INFINITY: f64 = f64::INFINITY;

impl Type {
    /// The least and greatest number, with -0 as 0. Empty if there is only NaN.
    pub(crate) fn span(self) -> (f64, f64) {
        if self.may_be(Kinds::MINUS_ZERO) { (self.min.min(0.0), self.max.max(0.0)) } else { (self.min, self.max) }
    }

    pub(crate) fn magnitude(self) -> f64 {
        (-self.min).max(self.max).max(0.0)
    }

    pub(crate) fn may_be_zero(self) -> bool {
        self.may_be(Kinds::MINUS_ZERO) || self.min <= 0.0 && self.max >= 0.0
    }

    fn may_have_sign(self) -> bool {
        self.may_be(Kinds::MINUS_ZERO) || self.min < 0.0
    }

    fn may_be_infinite(self) -> bool {
        self.magnitude() == INFINITY
    }

    fn with(self, kinds: Kinds, condition: bool) -> Type {
        if condition { Type { kinds: self.kinds | kinds, ..self } } else { self }
    }
}

fn between(min: f64, max: f64, fractions: bool) -> Type {
    // Adding zero turns -0 into 0.
    let ty = Type::integers(min + 0.0, max + 0.0);
    ty.with(Kinds::FRACTION, fractions && !ty.is_none())
}

/// For an operator that is monotonic in each input.
fn corners(a: Type, b: Type, fractions: bool, op: impl Fn(f64, f64) -> f64) -> Type {
    let ((a0, a1), (b0, b1)) = (a.span(), b.span());
    if a0 > a1 || b0 > b1 {
        return Type::NONE;
    }
    let results = [op(a0, b0), op(a0, b1), op(a1, b0), op(a1, b1)];
    if results.iter().any(|result| result.is_nan()) {
        return between(-INFINITY, INFINITY, fractions);
    }
    between(results.into_iter().fold(INFINITY, f64::min), results.into_iter().fold(-INFINITY, f64::max), fractions)
}

fn wrap(ty: Type, whole: Type) -> Type {
    let (min, max) = (ty.min.trunc(), ty.max.trunc());
    if min < whole.min || max > whole.max {
        return whole;
    }
    let zero = if ty.may_be(Kinds::NAN | Kinds::MINUS_ZERO) { Type::of_number(0.0) } else { Type::NONE };
    between(min, max, false).union(zero)
}

pub fn to_int32(ty: Type) -> Type {
    wrap(ty, Type::INT32)
}

pub fn to_uint32(ty: Type) -> Type {
    wrap(ty, Type::UINT32)
}

pub fn binary(op: NumberOp, a: Type, b: Type) -> Type {
    let (a, b) = (a.intersect(Type::NUMBER), b.intersect(Type::NUMBER));
    if a.is_none() || b.is_none() {
        return Type::NONE;
    }
    let either = a.union(b);
    let (fractions, minus_zero) = (either.may_be(Kinds::FRACTION), |ty: Type| ty.may_be(Kinds::MINUS_ZERO));
    let both_infinite = a.may_be_infinite() && b.may_be_infinite();
    let result = match op {
        NumberOp::Add => corners(a, b, fractions, |a, b| a + b)
            .with(Kinds::MINUS_ZERO, minus_zero(a) && minus_zero(b))
            .with(Kinds::NAN, both_infinite),
        NumberOp::Sub => corners(a, b, fractions, |a, b| a - b)
            .with(Kinds::MINUS_ZERO, minus_zero(a) && b.may_be_zero())
            .with(Kinds::NAN, both_infinite),
        NumberOp::Mul => {
            let vanishes = |a: Type, b: Type| (a.may_be_zero() || a.may_be(Kinds::FRACTION)) && b.may_have_sign();
            let undefined = |a: Type, b: Type| a.may_be_zero() && b.may_be_infinite();
            corners(a, b, fractions, |a, b| a * b)
                .with(Kinds::MINUS_ZERO, minus_zero(either) || vanishes(a, b) || vanishes(b, a))
                .with(Kinds::NAN, undefined(a, b) || undefined(b, a))
        }
        NumberOp::Div if b.may_be_zero() || both_infinite => Type::NUMBER,
        NumberOp::Div => corners(a, b, true, |a, b| a / b).with(Kinds::MINUS_ZERO, either.may_have_sign()),
        NumberOp::Mod => {
            let limit = (b.magnitude() - f64::from(!fractions)).max(0.0);
            between(a.min.clamp(-limit, 0.0), a.max.clamp(0.0, limit), fractions)
                .with(Kinds::MINUS_ZERO, a.may_have_sign())
                .with(Kinds::NAN, a.may_be_infinite() || b.may_be_zero())
        }
        NumberOp::Pow => Type::NUMBER,
        NumberOp::Min => corners(a, b, fractions, f64::min).with(Kinds::MINUS_ZERO, minus_zero(either)),
        NumberOp::Max => corners(a, b, fractions, f64::max).with(Kinds::MINUS_ZERO, minus_zero(either)),
        NumberOp::Imul => return to_int32(corners(to_int32(a), to_int32(b), false, |a, b| a * b)),
        NumberOp::Shl | NumberOp::Sar | NumberOp::Shr => return shift(op, a, b),
        NumberOp::BitAnd | NumberOp::BitOr | NumberOp::BitXor => return bitwise(op, to_int32(a), to_int32(b)),
    };
    result.with(Kinds::NAN, either.may_be(Kinds::NAN))
}

fn shift(op: NumberOp, a: Type, count: Type) -> Type {
    let count = wrap(count, Type::integers(0.0, 31.0));
    let power = |count: f64| f64::from(1u32 << count as u32);
    match op {
        NumberOp::Shl => to_int32(corners(to_int32(a), count, false, |a, count| a * power(count))),
        NumberOp::Sar => corners(to_int32(a), count, false, |a, count| (a / power(count)).floor()),
        _ => corners(to_uint32(a), count, false, |a, count| (a / power(count)).floor()),
    }
}

fn bitwise(op: NumberOp, a: Type, b: Type) -> Type {
    let either = a.union(b);
    // All inputs, and so all results, lie in `-limit..limit`.
    let limit = ((-either.min).max(either.max + 1.0) as u64).next_power_of_two() as f64;
    let natural_max = |ty: Type| if ty.min >= 0.0 { ty.max } else { limit - 1.0 };
    match op {
        NumberOp::BitAnd if a.min >= 0.0 || b.min >= 0.0 => Type::integers(0.0, natural_max(a).min(natural_max(b))),
        NumberOp::BitOr if b == Type::of_number(0.0) => a,
        _ => Type::integers(if either.min >= 0.0 { 0.0 } else { -limit }, limit - 1.0),
    }
}

pub fn unary(op: NumberUnary, a: Type) -> Type {
    let a = a.intersect(Type::NUMBER);
    if a.is_none() {
        return Type::NONE;
    }
    let ((min, max), fractions) = (a.span(), a.may_be(Kinds::FRACTION));
    let minus_zero = a.may_be(Kinds::MINUS_ZERO);
    let monotonic = |fractions| between(op.evaluate(min), op.evaluate(max), fractions);
    let result = match op {
        NumberUnary::Negate => between(-max, -min, fractions).with(Kinds::MINUS_ZERO, a.may_be_zero()),
        NumberUnary::Abs => between(min.max(-max).max(0.0), a.magnitude(), fractions),
        NumberUnary::Sqrt => {
            between(0.0, max.max(0.0).sqrt(), true).with(Kinds::MINUS_ZERO, minus_zero).with(Kinds::NAN, min < 0.0)
        }
        NumberUnary::Floor => monotonic(false).with(Kinds::MINUS_ZERO, minus_zero),
        NumberUnary::Ceil | NumberUnary::Trunc | NumberUnary::Round | NumberUnary::Fround => {
            monotonic(fractions && op == NumberUnary::Fround)
                .with(Kinds::MINUS_ZERO, minus_zero || fractions && min < 0.0)
        }
        NumberUnary::Clz32 => return Type::integers(0.0, 32.0),
        NumberUnary::ToInt32 => return to_int32(a),
        NumberUnary::ClampToUint8 => return Type::integers(0.0, 255.0),
    };
    result.with(Kinds::NAN, a.may_be(Kinds::NAN))
}

/// What is left of `value` once `value relation bound` is known to be `holds`.
pub fn narrow(value: Type, relation: Relation, holds: bool, bound: Type) -> Type {
    let (relation, kinds) = match relation.opposite() {
        _ if holds => (relation, Kinds::NUMBER.without(Kinds::NAN)),
        Some(opposite) if !bound.may_be(Kinds::NAN) => (opposite, Kinds::NUMBER),
        _ => return value,
    };
    let (least, most) = bound.span();
    let step = f64::from(!value.union(bound).may_be(Kinds::FRACTION));
    let (min, max) = match relation {
        Relation::Less => (-INFINITY, most - step),
        Relation::LessEqual => (-INFINITY, most),
        Relation::Greater => (least + step, INFINITY),
        Relation::GreaterEqual => (least, INFINITY),
        Relation::Equal => (least, most),
    };
    value.intersect(Type { kinds, min, max })
}

/// The result of a comparison, if the ranges decide it.
pub fn compare(relation: Relation, a: Type, b: Type) -> Option<bool> {
    let ((a0, a1), (b0, b1)) = (a.span(), b.span());
    let (always, never) = match relation {
        Relation::Less => (a1 < b0, a0 >= b1),
        Relation::LessEqual => (a1 <= b0, a0 > b1),
        Relation::Greater | Relation::GreaterEqual => return compare(relation.commuted(), b, a),
        Relation::Equal => (a0 == b1 && a1 == b0, a1 < b0 || a0 > b1),
    };
    if never { Some(false) } else { (always && !a.union(b).may_be(Kinds::NAN)).then_some(true) }
}
