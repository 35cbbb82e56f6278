//! NaN-boxed values.
//!
//! | High 15 bits | Meaning |
//! |---|---|
//! | all set | an int32 in the low half |
//! | some set | a double, offset by 2^49 |
//! | none set | a pointer to a cell, or with bit 1 set an oddball |
//!
//! An integer may be in either numeric encoding.

use crate::{BigInt, Gc, JsString, Kind, Obj, Str, Symbol};
use kickdown_heap::{CellPointer, Header};
use std::num::NonZeroU64;

/// `==` compares bits, which suits oddballs and objects. For anything else see [`crate::Runtime::strict_equals`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// Proof that the runtime holds an exception.
#[derive(Debug)]
pub struct Throw(pub(crate) ());

/// With a `Value`, this is one word.
pub type JsResult<T = Value> = Result<T, Throw>;

const _: () = assert!(size_of::<JsResult>() == 8);

impl Value {
    pub const NUMBER_TAG: u64 = 0xfffe_0000_0000_0000;
    const NOT_CELL_MASK: u64 = Value::NUMBER_TAG | 0x2;

    pub const NULL: Value = Value::immediate(0x2);
    pub const FALSE: Value = Value::immediate(0x6);
    pub const TRUE: Value = Value::immediate(0x7);
    pub const UNDEFINED: Value = Value::immediate(0xa);
    /// An absent element, an uninitialized binding or the end of an iteration. Scripts never see it.
    pub const HOLE: Value = Value::immediate(0x12);
    pub const NAN: Value = Value::double(f64::NAN);

    #[inline]
    const fn immediate(bits: u64) -> Value {
        // SAFETY: every caller sets a tag bit.
        Value(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    /// # Safety
    /// `bits` came from [`Value::bits`], or from compiled code, and a cell that it points to is alive.
    #[inline]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value::immediate(bits)
    }

    #[inline]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline]
    pub const fn int(value: i32) -> Value {
        Value::immediate(Value::NUMBER_TAG | value as u32 as u64)
    }

    /// Always in a double's encoding. `Value::from` prefers an int32.
    #[inline]
    pub const fn double(value: f64) -> Value {
        Value::computed(if value.is_nan() { f64::NAN } else { value })
    }

    /// For the result of arithmetic on other values, which cannot be a NaN with a payload.
    #[inline]
    pub(crate) const fn computed(value: f64) -> Value {
        Value::immediate(value.to_bits().wrapping_sub(Value::NUMBER_TAG))
    }

    #[inline]
    pub const fn is_int(self) -> bool {
        self.bits() >= Value::NUMBER_TAG
    }

    #[inline]
    pub const fn is_number(self) -> bool {
        self.bits() & Value::NUMBER_TAG != 0
    }

    /// Only for the int32 encoding; see [`Value::as_exact_int`].
    #[inline]
    pub const fn as_int(self) -> Option<i32> {
        if self.is_int() { Some(self.bits() as i32) } else { None }
    }

    /// An int32 in either encoding.
    #[inline]
    pub fn as_exact_int(self) -> Option<i32> {
        self.as_int().or_else(|| exact_int(self.as_number()?))
    }

    #[inline]
    pub const fn as_number(self) -> Option<f64> {
        if self.is_int() {
            Some(self.bits() as i32 as f64)
        } else if self.is_number() {
            Some(f64::from_bits(self.bits().wrapping_add(Value::NUMBER_TAG)))
        } else {
            None
        }
    }

    #[inline]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    #[inline]
    pub fn is_nullish(self) -> bool {
        self.bits() & !0x8 == Value::NULL.bits()
    }

    #[inline]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self.bits() & !1 == Value::FALSE.bits()).then_some(self == Value::TRUE)
    }

    #[inline]
    pub const fn is_cell(self) -> bool {
        self.bits() & Value::NOT_CELL_MASK == 0
    }

    #[inline]
    pub fn as_cell(self) -> Option<Gc<Header>> {
        // SAFETY: such a value is the address of a live cell.
        self.is_cell().then(|| unsafe { Gc::from_cell(CellPointer::new_unchecked(self.bits() as *mut Header)) })
    }

    #[inline]
    pub fn kind(self) -> Option<Kind> {
        self.as_cell().map(Gc::kind)
    }

    /// The cell, if it is a `T`.
    #[inline]
    pub fn to<T: crate::CellType>(self) -> Option<Gc<T>> {
        self.as_cell()?.to()
    }

    #[inline]
    pub fn as_object(self) -> Option<Obj> {
        self.to()
    }

    #[inline]
    pub fn as_string(self) -> Option<Str> {
        self.to::<JsString>()
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.to()
    }

    #[inline]
    pub fn as_bigint(self) -> Option<Gc<BigInt>> {
        self.to()
    }

    #[inline]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline]
    pub fn is_callable(self) -> bool {
        self.kind().is_some_and(|kind| kind >= Kind::FIRST_CALLABLE)
    }

    /// <https://tc39.es/ecma262/#sec-toboolean>
    #[inline]
    pub fn is_truthy(self) -> bool {
        if let Some(cell) = self.as_cell() {
            cell.kind() >= Kind::FIRST_OBJECT
                || !(self.as_string().is_some_and(|string| string.is_empty())
                    || self.as_bigint().is_some_and(|bigint| bigint.is_zero()))
        } else if let Some(number) = self.as_number() {
            number.abs() > 0.0
        } else {
            self == Value::TRUE
        }
    }

    /// `undefined` in place of the hole.
    #[inline]
    pub fn or_undefined(self) -> Value {
        if self.is_hole() { Value::UNDEFINED } else { self }
    }
}

/// The int32 that `number` is exactly. -0 is none.
#[inline]
pub fn exact_int(number: f64) -> Option<i32> {
    let int = number as i32;
    (f64::from(int).to_bits() == number.to_bits()).then_some(int)
}

impl From<bool> for Value {
    #[inline]
    fn from(value: bool) -> Value {
        Value::immediate(Value::FALSE.bits() | u64::from(value))
    }
}

impl From<i32> for Value {
    #[inline]
    fn from(value: i32) -> Value {
        Value::int(value)
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(value: f64) -> Value {
        exact_int(value).map_or_else(|| Value::double(value), Value::int)
    }
}

macro_rules! from_wide_integers {
    ($($int:ty),*) => {$(
        impl From<$int> for Value {
            #[inline]
            fn from(value: $int) -> Value {
                i32::try_from(value).map_or_else(|_| Value::computed(value as f64), Value::int)
            }
        }
    )*};
}
from_wide_integers!(u32, i64, u64, usize);

impl<T> From<Gc<T>> for Value {
    #[inline]
    fn from(cell: Gc<T>) -> Value {
        Value::immediate(cell.address() as u64)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.as_number(), self.kind()) {
            (Some(number), _) => number.fmt(f),
            (_, Some(kind)) => write!(f, "{kind:?}@{:x}", self.bits()),
            _ => write!(f, "oddball {:x}", self.bits()),
        }
    }
}
