//! Property keys and symbols.

use crate::memory::{Static, cell_type};
use crate::{Gc, JsResult, JsString, Kind, Runtime, ShapeId, Str, Units, Value};
use kickdown_heap::{CellPointer, Header};
use std::num::NonZeroUsize;

/// An array index, a symbol, or an interned string that is not an array index. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Key(CellPointer);

impl Key {
    /// `cell` is a symbol, or a string with the flag [`JsString::NAME`].
    #[inline]
    pub(crate) const fn from_cell<T>(cell: Gc<T>) -> Key {
        Key(cell.cell())
    }

    /// `index` is below `u32::MAX`.
    #[inline]
    pub const fn index(index: u32) -> Key {
        debug_assert!(index != u32::MAX);
        Key(CellPointer::without_provenance(NonZeroUsize::MIN.saturating_add((index as usize) << 1)))
    }

    /// The key that `value` is as it stands, with no conversion or lookup.
    #[inline]
    pub fn from_value(value: Value) -> Option<Key> {
        match value.as_cell() {
            Some(cell) => (cell.kind() == Kind::String && cell.has(JsString::NAME) || cell.kind() == Kind::Symbol)
                .then_some(Key::from_cell(cell)),
            None => {
                let number = value.as_number()?;
                (f64::from(number as u32) == number && number as u32 != u32::MAX).then(|| Key::index(number as u32))
            }
        }
    }

    /// # Safety
    /// `value` came from a key that is no index.
    #[inline]
    pub unsafe fn from_name(value: Value) -> Key {
        // SAFETY: such a key is a cell.
        Key::from_cell(unsafe { value.as_cell().unwrap_unchecked() })
    }

    /// The inverse of [`Key::to_value`], for lists of keys.
    pub fn listed(value: Value) -> Key {
        Key::from_value(value).expect("the value came from a key")
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0.as_ptr() as u64
    }

    #[inline]
    pub fn as_index(self) -> Option<u32> {
        (self.bits() & 1 != 0).then_some((self.bits() >> 1) as u32)
    }

    /// A string, a symbol, or for an index a number. Scripts must get [`Runtime::key_to_script`] instead.
    #[inline]
    pub fn to_value(self) -> Value {
        // SAFETY: a key that is no index is a live cell.
        self.as_index().map_or_else(|| unsafe { Gc::<Header>::from_cell(self.0) }.into(), Value::from)
    }

    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.to_value().as_symbol()
    }

    /// The string, unless this is a symbol or an index.
    pub fn as_name(self) -> Option<Str> {
        self.to_value().as_string()
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.header.has(Symbol::PRIVATE))
    }
}

impl From<Gc<Symbol>> for Key {
    fn from(symbol: Gc<Symbol>) -> Key {
        Key::from_cell(symbol)
    }
}

/// For messages.
impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = |string: Option<Str>| string.and_then(Str::flat_units).unwrap_or(Units::Latin1(b""));
        match (self.as_index(), self.as_symbol()) {
            (Some(index), _) => index.fmt(f),
            (_, Some(symbol)) if self.is_private() => text(symbol.description).fmt(f),
            (_, Some(symbol)) => write!(f, "Symbol({})", text(symbol.description)),
            _ => text(self.as_name()).fmt(f),
        }
    }
}

impl std::fmt::Debug for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

#[repr(C)]
pub struct Symbol {
    header: Header,
    description: Option<Str>,
}

cell_type!(Symbol, Kind::Symbol);

impl Symbol {
    /// Header flag: a class's private name. It is only ever an own key, and reflection and proxies never see it.
    pub const PRIVATE: u8 = 1;
    /// Header flag: made by `Symbol.for`.
    pub const REGISTERED: u8 = 2;

    const fn new(description: Option<Str>, flags: u8) -> Symbol {
        Symbol { header: Header::new(ShapeId::SYMBOL.0, Kind::Symbol as u8, 0, flags), description }
    }

    pub(crate) const fn constant(description: Str) -> Static<Symbol> {
        Static(Symbol::new(Some(description), Header::STATIC))
    }

    pub fn description(&self) -> Option<Str> {
        self.description
    }
}

impl Runtime {
    /// `flags` is zero, [`Symbol::PRIVATE`] or [`Symbol::REGISTERED`].
    pub fn new_symbol(&mut self, description: Option<Str>, flags: u8) -> Gc<Symbol> {
        // Flat, so that messages can show it without allocating.
        description.map(|string| string.units(self));
        // SAFETY: the layout of a symbol.
        unsafe { self.allocate(Symbol::new(description, flags)) }
    }

    #[inline]
    pub fn string_to_key(&mut self, string: Str) -> Key {
        if string.header().has(JsString::NAME) {
            return Key::from_cell(string);
        }
        string.units(self).to_array_index().map_or_else(|| Key::from_cell(self.intern(string)), Key::index)
    }

    pub fn units_to_key(&mut self, units: Units) -> Key {
        units.to_array_index().map_or_else(|| Key::from_cell(self.intern_units(units)), Key::index)
    }

    pub fn key(&mut self, text: &str) -> Key {
        if text.is_ascii() {
            return self.units_to_key(Units::Latin1(text.as_bytes()));
        }
        let string = self.new_string(text);
        self.string_to_key(string)
    }

    /// The key for an index of an array-like object, which may be past the array indices.
    #[inline]
    pub fn index_key(&mut self, index: u64) -> Key {
        if index < u64::from(u32::MAX) { Key::index(index as u32) } else { self.key(&index.to_string()) }
    }

    /// <https://tc39.es/ecma262/#sec-topropertykey>
    #[inline]
    pub fn to_key(&mut self, value: Value) -> JsResult<Key> {
        if let Some(key) = Key::from_value(value) {
            return Ok(key);
        }
        let primitive = self.to_primitive(value, crate::Hint::String)?;
        if let Some(symbol) = primitive.as_symbol() {
            return Ok(symbol.into());
        }
        let string = self.to_string(primitive)?;
        Ok(self.string_to_key(string))
    }

    /// The string or symbol that a script sees for a key.
    pub fn key_to_script(&mut self, key: Key) -> Value {
        key.as_index().map_or(key.to_value(), |index| self.number_to_string(index.into()).into())
    }
}
