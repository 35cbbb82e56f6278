//! How an object keeps its indexed properties.
//!
//! The kind is a byte of the header, apart from the shape. So arrays of all kinds share a shape, and one comparison
//! on any cell selects the code for an element access.

use crate::{Kind, Value};
use kickdown_heap::Header;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum ElementType {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float32,
    Float64,
    Float16,
    BigInt64,
    BigUint64,
}

impl ElementType {
    pub const ALL: [ElementType; 12] = {
        use ElementType::*;
        [Int8, Uint8, Uint8Clamped, Int16, Uint16, Int32, Uint32, Float32, Float64, Float16, BigInt64, BigUint64]
    };

    #[inline]
    pub const fn size(self) -> usize {
        use ElementType::*;
        match self {
            Int8 | Uint8 | Uint8Clamped => 1,
            Int16 | Uint16 | Float16 => 2,
            Int32 | Uint32 | Float32 => 4,
            Float64 | BigInt64 | BigUint64 => 8,
        }
    }

    #[inline]
    pub fn is_bigint(self) -> bool {
        matches!(self, ElementType::BigInt64 | ElementType::BigUint64)
    }
}

/// An array's kind only ever becomes more general. In a *packed* one, no index below the length is a hole.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
#[repr(u8)]
pub enum ElementsKind {
    /// No elements. Cells that are not objects have this too.
    None,
    // The kinds from here to `HoleyDouble` belong to arrays and arguments objects.
    /// Boxed, so that becoming `PackedAny` changes no element.
    PackedInt32,
    HoleyInt32,
    PackedAny,
    HoleyAny,
    PackedDouble,
    HoleyDouble,
    /// Values and holes on any other object, bounded only by their storage.
    Dense,
    /// A table, for scattered indices and for elements with unusual attributes.
    Sparse,
    /// Never accessed inline: proxies, string wrappers, aliased arguments and views of resizable buffers.
    Special,
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float32,
    Float64,
    Float16,
    BigInt64,
    BigUint64,
}

impl ElementsKind {
    pub const COUNT: u8 = ElementsKind::BigUint64 as u8 + 1;

    #[inline]
    pub fn of(header: &Header) -> ElementsKind {
        // SAFETY: the byte is only ever set from a kind.
        unsafe { std::mem::transmute::<u8, ElementsKind>(header.detail.get()) }
    }

    pub fn from_byte(byte: u8) -> ElementsKind {
        assert!(byte < ElementsKind::COUNT);
        ElementsKind::of(&Header::new(0, 0, byte, 0))
    }

    #[inline]
    pub const fn to_byte(self) -> u8 {
        self as u8
    }

    pub fn typed(element: ElementType) -> ElementsKind {
        ElementsKind::from_byte(ElementsKind::Int8 as u8 + element as u8)
    }

    #[inline]
    pub fn element_type(self) -> Option<ElementType> {
        ElementType::ALL.get(usize::from((self as u8).wrapping_sub(ElementsKind::Int8 as u8))).copied()
    }

    /// Whether the object is laid out as an array with dense elements.
    #[inline]
    pub fn is_array(self) -> bool {
        (ElementsKind::PackedInt32..=ElementsKind::HoleyDouble).contains(&self)
    }

    #[inline]
    pub fn is_int32(self) -> bool {
        matches!(self, ElementsKind::PackedInt32 | ElementsKind::HoleyInt32)
    }

    #[inline]
    pub fn is_double(self) -> bool {
        matches!(self, ElementsKind::PackedDouble | ElementsKind::HoleyDouble)
    }

    #[inline]
    pub fn is_packed(self) -> bool {
        matches!(self, ElementsKind::PackedInt32 | ElementsKind::PackedAny | ElementsKind::PackedDouble)
    }

    #[inline]
    pub fn holey(self) -> ElementsKind {
        if self.is_packed() { ElementsKind::from_byte(self as u8 + 1) } else { self }
    }

    /// The narrowest array kind that holds `value`.
    #[inline]
    pub fn for_value(value: Value) -> ElementsKind {
        if value.as_exact_int().is_some() {
            ElementsKind::PackedInt32
        } else if value.is_number() {
            ElementsKind::PackedDouble
        } else if value.is_hole() {
            ElementsKind::HoleyInt32
        } else {
            ElementsKind::PackedAny
        }
    }

    /// The narrowest array kind that holds what both do.
    #[inline]
    pub fn join(self, other: ElementsKind) -> ElementsKind {
        let is_numeric = |kind: ElementsKind| kind.is_int32() || kind.is_double();
        let packed = if self.is_int32() && other.is_int32() {
            ElementsKind::PackedInt32
        } else if is_numeric(self) && is_numeric(other) {
            ElementsKind::PackedDouble
        } else {
            ElementsKind::PackedAny
        };
        if self.is_packed() && other.is_packed() { packed } else { packed.holey() }
    }

    /// The word that dense elements of this kind hold for `value`, if they can hold it. It is not the hole.
    #[inline]
    pub(crate) fn encode(self, value: Value) -> Option<u64> {
        if self.is_int32() {
            value.as_exact_int().map(|int| Value::int(int).bits())
        } else if self.is_double() {
            value.as_number().map(f64::to_bits)
        } else {
            Some(value.bits())
        }
    }

    pub fn storage_kind(self) -> Kind {
        if self.is_double() { Kind::Doubles } else { Kind::Values }
    }
}
