//! The type lattice: a bit set with a numeric range. Types speak of values, never of encodings.

use std::ops::BitOr;

/// Disjoint sets of values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Kinds(pub u16);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const UNDEFINED: Kinds = Kinds(1);
    pub const NULL: Kinds = Kinds(1 << 1);
    pub const FALSE: Kinds = Kinds(1 << 2);
    pub const TRUE: Kinds = Kinds(1 << 3);
    pub const HOLE: Kinds = Kinds(1 << 4);
    /// Whole numbers and the infinities, but not -0.
    pub const INTEGER: Kinds = Kinds(1 << 5);
    pub const FRACTION: Kinds = Kinds(1 << 6);
    pub const MINUS_ZERO: Kinds = Kinds(1 << 7);
    pub const NAN: Kinds = Kinds(1 << 8);
    pub const STRING: Kinds = Kinds(1 << 9);
    pub const SYMBOL: Kinds = Kinds(1 << 10);
    pub const BIGINT: Kinds = Kinds(1 << 11);
    /// Objects that can be called.
    pub const CALLABLE: Kinds = Kinds(1 << 12);
    pub const OTHER_OBJECT: Kinds = Kinds(1 << 13);
    /// Cells that scripts never see, such as contexts and storage, and raw pointers.
    pub const INTERNAL: Kinds = Kinds(1 << 14);

    pub const BOOLEAN: Kinds = Kinds::FALSE.or(Kinds::TRUE);
    pub const NULLISH: Kinds = Kinds::UNDEFINED.or(Kinds::NULL);
    pub const ODDBALL: Kinds = Kinds::BOOLEAN.or(Kinds::NULLISH);
    pub const NUMBER: Kinds = Kinds::INTEGER.or(Kinds::FRACTION).or(Kinds::MINUS_ZERO).or(Kinds::NAN);
    pub const OBJECT: Kinds = Kinds::CALLABLE.or(Kinds::OTHER_OBJECT);
    pub const CELL: Kinds = Kinds::STRING.or(Kinds::SYMBOL).or(Kinds::BIGINT).or(Kinds::OBJECT).or(Kinds::INTERNAL);
    /// Whatever a script can hold.
    pub const VALUE: Kinds = Kinds::ANY.without(Kinds::HOLE).without(Kinds::INTERNAL);
    pub const ANY: Kinds = Kinds((1 << 15) - 1);

    pub const fn or(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub const fn and(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }

    pub const fn without(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }

    pub const fn overlaps(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is(self, other: Kinds) -> bool {
        self.0 & !other.0 == 0
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        self.or(other)
    }
}

/// A set of values. `min..=max` bounds its integers and fractions; with neither, the range is empty (`min > max`).
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Type {
    pub kinds: Kinds,
    pub min: f64,
    pub max: f64,
}

const RANGED: Kinds = Kinds::INTEGER.or(Kinds::FRACTION);

impl Type {
    pub const NONE: Type = Type::of(Kinds::NONE);
    pub const ANY: Type = Type::of(Kinds::ANY);
    pub const VALUE: Type = Type::of(Kinds::VALUE);
    pub const BOOLEAN: Type = Type::of(Kinds::BOOLEAN);
    pub const NUMBER: Type = Type::of(Kinds::NUMBER);
    pub const STRING: Type = Type::of(Kinds::STRING);
    pub const OBJECT: Type = Type::of(Kinds::OBJECT);
    pub const INTERNAL: Type = Type::of(Kinds::INTERNAL);
    pub const INT32: Type = Type::integers(i32::MIN as f64, i32::MAX as f64);
    /// The same with and without sign.
    pub const NATURAL: Type = Type::integers(0.0, i32::MAX as f64);
    pub const UINT32: Type = Type::integers(0.0, u32::MAX as f64);

    pub const fn of(kinds: Kinds) -> Type {
        let bound = if kinds.overlaps(RANGED) { f64::INFINITY } else { f64::NEG_INFINITY };
        Type { kinds, min: -bound, max: bound }
    }

    pub const fn integers(min: f64, max: f64) -> Type {
        if min <= max { Type { kinds: Kinds::INTEGER, min, max } } else { Type::of(Kinds::NONE) }
    }

    pub fn of_number(value: f64) -> Type {
        if value.is_nan() {
            Type::of(Kinds::NAN)
        } else if value == 0.0 && value.is_sign_negative() {
            Type::of(Kinds::MINUS_ZERO)
        } else {
            let kinds = if value == value.trunc() { Kinds::INTEGER } else { Kinds::FRACTION };
            Type { kinds, min: value, max: value }
        }
    }

    pub fn union(self, other: Type) -> Type {
        Type { kinds: self.kinds | other.kinds, min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersect(self, other: Type) -> Type {
        let kinds = self.kinds.and(other.kinds);
        let (mut min, mut max) = (self.min.max(other.min), self.max.min(other.max));
        if !kinds.overlaps(Kinds::FRACTION) {
            // Adding zero turns -0 into 0.
            (min, max) = (min.ceil() + 0.0, max.floor());
        }
        if kinds.overlaps(RANGED) && min <= max { Type { kinds, min, max } } else { Type::of(kinds.without(RANGED)) }
    }

    /// Whether every value of this type belongs to `other`.
    pub fn is(self, other: Type) -> bool {
        self.kinds.is(other.kinds) && self.min >= other.min && self.max <= other.max
    }

    pub fn is_none(self) -> bool {
        self.kinds == Kinds::NONE
    }

    pub fn may_be(self, kinds: Kinds) -> bool {
        self.kinds.overlaps(kinds)
    }
}
