//! Strings: Latin-1 or UTF-16, flat, sliced or ropes.

mod builder;
mod intern;
mod rope;
mod units;

pub use builder::StringBuilder;
pub(crate) use intern::NameTable;
pub use units::Units;
pub(crate) use units::hash_latin1;

use crate::memory::{Static, cell_type};
use crate::{Field, Gc, Kind, Runtime, ShapeId, Trace, Tracer, Value};
use kickdown_bytecode::Text;
use kickdown_heap::Header;
use std::cell::Cell;

pub type Str = Gc<JsString>;

/// A flat string's units follow this in its cell. Other forms are [`Composite`].
#[repr(C)]
pub struct JsString {
    header: Header,
    length: u32,
    /// Zero until it is needed.
    hash: Cell<u32>,
    /// Null in a rope.
    data: Cell<*const u8>,
}

cell_type!(JsString, Kind::String);

/// A rope, whose parts are `left` and `right`; or a string whose units lie in the cell `left`.
#[repr(C)]
struct Composite {
    string: JsString,
    left: Field<Value>,
    right: Field<Value>,
}

/// Shorter results are copied: a rope or a slice would be no smaller, and would keep more alive.
const MIN_COMPOSITE_LENGTH: usize = 17;

static LATIN1_UNITS: [u8; 256] = {
    let mut units = [0; 256];
    let mut unit = 0;
    while unit < 256 {
        units[unit] = unit as u8;
        unit += 1;
    }
    units
};

static SINGLE_UNITS: [Static<JsString>; 256] = {
    let mut strings = [const { JsString::constant(b"") }; 256];
    let mut unit = 0;
    while unit < 256 {
        strings[unit] = JsString::constant(std::slice::from_ref(&LATIN1_UNITS[unit]));
        unit += 1;
    }
    strings
};

static SINGLE_UNIT_TABLE: Static<[Str; 256]> = {
    let (mut table, mut unit) = ([JsString::EMPTY; 256], 0);
    while unit < 256 {
        table[unit] = SINGLE_UNITS[unit].gc();
        unit += 1;
    }
    Static(table)
};

static EMPTY: Static<JsString> = JsString::constant(b"");

impl JsString {
    pub const MAX_LENGTH: usize = (1 << 29) - 24;
    pub const EMPTY: Str = EMPTY.gc();

    /// Header flag: the units are 16 bits wide, though they may all fit in 8.
    pub const WIDE: u8 = 1;
    /// Header flag: no other string with this flag has the same units.
    pub const INTERNED: u8 = 2;
    /// Header flag: interned, and not an array index, so that it is a property key as it stands.
    pub const NAME: u8 = 4;
    const COMPOSITE: u8 = 8;

    pub const LENGTH_OFFSET: usize = std::mem::offset_of!(JsString, length);
    pub const DATA_OFFSET: usize = std::mem::offset_of!(JsString, data);

    /// An interned string for a static table. Of array indices, only single digits are allowed.
    pub(crate) const fn constant(units: &'static [u8]) -> Static<JsString> {
        let is_index = units.len() == 1 && units[0].is_ascii_digit();
        let flags = Header::STATIC | JsString::INTERNED | if is_index { 0 } else { JsString::NAME };
        let string = JsString::new(units.len(), flags, units.as_ptr());
        Static(JsString { hash: Cell::new(hash_latin1(units)), ..string })
    }

    #[inline]
    const fn new(length: usize, flags: u8, data: *const u8) -> JsString {
        let header = Header::new(ShapeId::STRING.0, Kind::String as u8, 0, flags);
        JsString { header, length: length as u32, hash: Cell::new(0), data: Cell::new(data) }
    }

    /// [`JsString::single`] of every unit.
    pub fn single_unit_table() -> &'static [Str; 256] {
        &SINGLE_UNIT_TABLE.0
    }

    /// The string of one Latin-1 unit.
    #[inline]
    pub fn single(unit: u8) -> Str {
        SINGLE_UNITS[usize::from(unit)].gc()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn is_wide(&self) -> bool {
        self.header.has(JsString::WIDE)
    }

    #[inline]
    pub fn is_interned(&self) -> bool {
        self.header.has(JsString::INTERNED)
    }
}

impl Str {
    /// The units, unless this is a rope. They stay valid while the caller holds them.
    #[inline]
    pub fn flat_units<'a>(self) -> Option<Units<'a>> {
        let data = self.data.get();
        // SAFETY: `data` points to `length` units in a cell, which the stack scan keeps alive through the slice.
        (!data.is_null()).then(|| unsafe {
            if self.is_wide() {
                Units::Utf16(std::slice::from_raw_parts(data.cast(), self.len()))
            } else {
                Units::Latin1(std::slice::from_raw_parts(data, self.len()))
            }
        })
    }

    /// The units, flattening a rope first.
    #[inline]
    pub fn units<'a>(self, rt: &mut Runtime) -> Units<'a> {
        self.flat_units().unwrap_or_else(|| rt.flatten(self))
    }

    /// Never zero, and the same for equal strings of either width.
    #[inline]
    pub fn hash_code(self, rt: &mut Runtime) -> u32 {
        if self.hash.get() == 0 {
            self.hash.set(self.units(rt).hash_code());
        }
        self.hash.get()
    }

    #[inline]
    pub fn equals(self, rt: &mut Runtime, other: Str) -> bool {
        self == other
            || self.len() == other.len()
                && !(self.is_interned() && other.is_interned())
                && self.units(rt) == other.units(rt)
    }

    pub fn compare(self, rt: &mut Runtime, other: Str) -> std::cmp::Ordering {
        self.units(rt).compare(other.units(rt))
    }

    /// Lone surrogates become U+FFFD.
    pub fn to_rust(self, rt: &mut Runtime) -> String {
        self.units(rt).to_string()
    }

    #[inline]
    fn composite(self) -> Option<Gc<Composite>> {
        // SAFETY: the flag marks this layout.
        self.header.has(JsString::COMPOSITE).then(|| unsafe { self.cast() })
    }

    pub(crate) fn trace_parts(self, tracer: &mut Tracer) {
        if let Some(composite) = self.composite() {
            composite.left.trace(tracer);
            composite.right.trace(tracer);
        }
    }
}

impl Runtime {
    /// A flat string whose units the caller writes before anything reads them.
    #[inline]
    fn uninitialized_string(&mut self, length: usize, wide: bool) -> (Str, *mut u8) {
        assert!(length <= JsString::MAX_LENGTH);
        let string = JsString::new(length, if wide { JsString::WIDE } else { 0 }, std::ptr::null());
        // SAFETY: tracing does not read the units.
        let string = unsafe { self.allocate_with_tail(string, length << usize::from(wide)).0 };
        string.data.set(string.tail_pointer());
        (string, string.tail_pointer())
    }

    /// A copy of at most [`JsString::MAX_LENGTH`] units, as narrow as they allow.
    #[inline(always)]
    pub fn string_from_units(&mut self, units: Units) -> Str {
        crate::with_units!(units, |units| self.copy_string(units))
    }

    /// A slice travels in registers, and each width gets code of its own.
    fn copy_string<'a, U>(&mut self, units: &'a [U]) -> Str
    where
        Units<'a>: From<&'a [U]>,
    {
        let units = Units::from(units);
        match units.len() {
            0 => return JsString::EMPTY,
            1 if units.at(0) < 256 => return JsString::single(units.at(0) as u8),
            _ => {}
        }
        let wide = !units.fits_latin1();
        let (string, data) = self.uninitialized_string(units.len(), wide);
        // SAFETY: the string has room for the units at this width.
        unsafe { units.copy_to(data, wide) };
        string
    }

    /// From text of at most [`JsString::MAX_LENGTH`] units.
    pub fn new_string(&mut self, text: &str) -> Str {
        if text.is_ascii() {
            self.string_from_units(Units::Latin1(text.as_bytes()))
        } else {
            self.string_from_units(Units::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
        }
    }

    #[inline]
    pub fn string_from_unit(&mut self, unit: u16) -> Str {
        u8::try_from(unit).map_or_else(|_| self.string_from_units(Units::Utf16(&[unit])), JsString::single)
    }

    /// The interned string for text from the compiler.
    pub fn intern_text(&mut self, text: &Text) -> Str {
        self.intern_units(text.into())
    }

    /// The units `start..end`, which share the string's memory if there are many.
    pub fn substring(&mut self, string: Str, start: usize, end: usize) -> Str {
        if end - start == string.len() {
            return string;
        }
        let units = string.units(self).slice(start..end);
        if units.len() < MIN_COMPOSITE_LENGTH {
            return self.string_from_units(units);
        }
        let base = string.composite().map_or(string.into(), |composite| composite.left.get());
        let flags = JsString::COMPOSITE | string.header.flags.get() & JsString::WIDE;
        self.new_composite(JsString::new(units.len(), flags, units.as_ptr()), base, Value::UNDEFINED)
    }

    #[inline]
    fn new_composite(&mut self, string: JsString, left: Value, right: Value) -> Str {
        // SAFETY: a composite starts with a string, whose flags say so.
        unsafe { self.allocate(Composite { string, left: Field::new(left), right: Field::new(right) }).cast() }
    }
}
