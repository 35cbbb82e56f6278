//! Building a string from pieces.

use super::{Str, Units};
use crate::{JsResult, Runtime};

/// It is Latin-1 until a unit does not fit. Past the longest string it stops growing, and `finish` throws.
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Once this is in use, `narrow` has no capacity.
    wide: Vec<u16>,
    max_length: usize,
    too_long: bool,
}

impl StringBuilder {
    #[inline]
    pub fn new(rt: &Runtime, capacity: usize) -> StringBuilder {
        let max_length = rt.max_string_length();
        StringBuilder {
            narrow: Vec::with_capacity(capacity.min(max_length)),
            wide: Vec::new(),
            max_length,
            too_long: false,
        }
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    /// Long loops should stop once this is true.
    #[inline]
    pub fn is_too_long(&self) -> bool {
        self.too_long
    }

    #[inline]
    pub fn push(&mut self, unit: u16) {
        if unit < 256 && self.narrow.len() < self.narrow.capacity() {
            self.narrow.push(unit as u8);
        } else {
            self.grow_and_push(Units::Utf16(&[unit]));
        }
    }

    pub fn push_code_point(&mut self, code_point: u32) {
        match code_point.checked_sub(0x10000) {
            Some(high) => {
                self.push_units(Units::Utf16(&[0xd800 | (high >> 10) as u16, 0xdc00 | (high & 0x3ff) as u16]))
            }
            None => self.push(code_point as u16),
        }
    }

    #[inline(always)]
    pub fn push_units(&mut self, units: Units) {
        match (units, self.narrow.spare_capacity_mut()) {
            // SAFETY: the bytes fit, and the length grows by just those that were written.
            (Units::Latin1(bytes), spare) if bytes.len() <= spare.len() => unsafe {
                super::units::copy_bytes(bytes, spare.as_mut_ptr().cast());
                self.narrow.set_len(self.narrow.len() + bytes.len());
            },
            _ => self.grow_and_push(units),
        }
    }

    fn grow_and_push(&mut self, units: Units) {
        if self.narrow.len() + self.wide.len() + units.len() > self.max_length {
            self.too_long = true;
            return;
        }
        match (units, self.wide.is_empty()) {
            (Units::Latin1(units), true) => self.narrow.extend_from_slice(units),
            (Units::Latin1(units), false) => self.wide.extend(units.iter().map(|&unit| u16::from(unit))),
            (Units::Utf16(wide), true) if units.fits_latin1() => {
                self.narrow.extend(wide.iter().map(|&unit| unit as u8))
            }
            (Units::Utf16(units), _) => {
                self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
                self.wide.extend_from_slice(units);
            }
        }
    }

    #[inline]
    pub fn push_string(&mut self, rt: &mut Runtime, string: Str) {
        self.push_units(string.units(rt));
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.push_wtf8(text.as_bytes());
    }

    /// See [`Units::to_wtf8`].
    pub fn push_wtf8(&mut self, mut bytes: &[u8]) {
        if bytes.is_ascii() {
            return self.push_units(Units::Latin1(bytes));
        }
        while let Some(&lead) = bytes.first() {
            let length = (lead.leading_ones() as usize).clamp(1, bytes.len());
            let first = u32::from(lead) & (0x7f >> lead.leading_ones());
            self.push_code_point(bytes[1..length].iter().fold(first, |bits, byte| bits << 6 | u32::from(byte & 0x3f)));
            bytes = &bytes[length..];
        }
    }

    pub fn finish(&self, rt: &mut Runtime) -> JsResult<Str> {
        if self.too_long || self.narrow.len() > self.max_length {
            Err(rt.string_too_long())
        } else {
            Ok(rt.string_from_units(self.units()))
        }
    }
}

impl std::fmt::Write for StringBuilder {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
