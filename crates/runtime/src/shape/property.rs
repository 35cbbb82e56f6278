//! What a shape knows of one property.

use crate::{Key, Object, Storage, Value};
use std::ops::BitOr;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Attributes(u8);

impl Attributes {
    pub const NONE: Attributes = Attributes(0);
    pub const WRITABLE: Attributes = Attributes(1);
    pub const ENUMERABLE: Attributes = Attributes(2);
    pub const CONFIGURABLE: Attributes = Attributes(4);
    /// The value is an [`crate::AccessorPair`].
    pub const ACCESSOR: Attributes = Attributes(8);
    /// A built-in's property that nothing has used yet. The value is its index in the built-in's table.
    pub(crate) const LAZY: Attributes = Attributes(16);

    /// What an assignment creates.
    pub const DEFAULT: Attributes = Attributes(7);
    /// What a built-in method has.
    pub const HIDDEN: Attributes = Attributes(5);

    #[inline]
    pub const fn has(self, other: Attributes) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn with(self, other: Attributes, present: bool) -> Attributes {
        Attributes(if present { self.0 | other.0 } else { self.0 & !other.0 })
    }
}

impl BitOr for Attributes {
    type Output = Attributes;

    fn bitor(self, other: Attributes) -> Attributes {
        self.with(other, true)
    }
}

/// What every value that a field has held, in any object of its shape, has in common. It only ever widens.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Representation {
    Int32,
    /// Always in a double's encoding, even for an integer.
    Double,
    /// In either encoding.
    Number,
    /// A cell.
    Reference,
    Any,
}

impl Representation {
    pub fn of(value: Value) -> Representation {
        if value.as_exact_int().is_some() {
            Representation::Int32
        } else if value.is_number() {
            Representation::Double
        } else if value.is_cell() {
            Representation::Reference
        } else {
            Representation::Any
        }
    }

    /// The narrowest representation that describes the slots of both, as they are.
    pub fn join(self, other: Representation) -> Representation {
        use Representation::*;
        match (self, other) {
            _ if self == other => self,
            (Int32 | Double | Number, Int32 | Double | Number) => Number,
            _ => Any,
        }
    }

    /// `value` as a slot of this representation holds it, if it can.
    #[inline]
    pub fn encode(self, value: Value) -> Option<Value> {
        match self {
            Representation::Any => Some(value),
            Representation::Reference => value.is_cell().then_some(value),
            Representation::Int32 => value.as_exact_int().map(Value::int),
            Representation::Number => value.is_number().then_some(value),
            Representation::Double => value.as_number().map(Value::computed),
        }
    }
}

/// Where a property's value is: a byte offset, into the object or (with the low bit) into its out-of-line slots.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Slot(pub(crate) u32);

impl Slot {
    pub const fn inline(index: u32) -> Slot {
        Slot(size_of::<Object>() as u32 + index * 8)
    }

    /// The out-of-line slots start with the object's elements.
    pub const fn out_of_line(index: u32) -> Slot {
        Slot((Storage::DATA_OFFSET as u32 + (index + 1) * 8) | 1)
    }

    #[inline]
    pub const fn is_inline(self) -> bool {
        self.0 & 1 == 0
    }

    #[inline]
    pub const fn offset(self) -> usize {
        (self.0 & !1) as usize
    }

    /// The capacity that the out-of-line slots need to hold this one.
    #[inline]
    pub const fn needed_capacity(self) -> usize {
        self.offset() / 8
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub key: Key,
    pub slot: Slot,
    pub attributes: Attributes,
    pub representation: Representation,
    /// No object of the shape has had it overwritten.
    pub is_constant: bool,
}

const _: () = assert!(size_of::<Property>() == 16);
