//! A borrowed run of code units in either width.

use kickdown_bytecode::Text;
use std::cmp::Ordering;
use std::fmt::Write;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// Evaluates an expression with the slice of either width.
#[macro_export]
macro_rules! with_units {
    ($units:expr, |$slice:ident| $body:expr) => {
        match $units {
            $crate::Units::Latin1($slice) => $body,
            $crate::Units::Utf16($slice) => $body,
        }
    };
}

/// Hashes four units at a step, as 16-bit lanes, so that both widths agree.
macro_rules! hash_units {
    ($units:expr) => {{
        let (units, mut hash, mut at) = ($units, $units.len() as u64, 0);
        while at < units.len() {
            let mut word = 0;
            if at + 4 <= units.len() {
                word = units[at] as u64 | (units[at + 1] as u64) << 16 | (units[at + 2] as u64) << 32;
                word |= (units[at + 3] as u64) << 48;
                at += 4;
            } else {
                while at < units.len() {
                    word = word << 16 | units[at] as u64;
                    at += 1;
                }
            }
            let product = (hash ^ word ^ 0x2d35_8dcc_aa6c_78a5) as u128 * 0x9e37_79b9_7f4a_7c15;
            hash = product as u64 ^ (product >> 64) as u64;
        }
        (hash ^ hash >> 32) as u32 | 1 << 31
    }};
}

pub(crate) const fn hash_latin1(units: &[u8]) -> u32 {
    hash_units!(units)
}

impl<'a> Units<'a> {
    #[inline]
    pub fn len(self) -> usize {
        with_units!(self, |units| units.len())
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Units::Latin1(units) => units[index].into(),
            Units::Utf16(units) => units[index],
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<u16> {
        (index < self.len()).then(|| self.at(index))
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(units) => Units::Latin1(&units[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            Units::Utf16(units) => units.iter().fold(0, |bits, unit| bits | unit) < 256,
        }
    }

    pub fn hash_code(self) -> u32 {
        match self {
            Units::Latin1(units) => hash_latin1(units),
            Units::Utf16(units) => hash_units!(units),
        }
    }

    pub fn compare(self, other: Units) -> Ordering {
        match (self, other) {
            (Units::Latin1(a), Units::Latin1(b)) => a.cmp(b),
            _ => self.iter().cmp(other.iter()),
        }
    }

    /// The array index that these units spell in its canonical form.
    pub fn to_array_index(self) -> Option<u32> {
        if !(1..=10).contains(&self.len()) || self.len() > 1 && self.at(0) == u16::from(b'0') {
            return None;
        }
        let digit = |unit: u16| u64::from(unit).checked_sub(u64::from(b'0')).filter(|&digit| digit < 10);
        let index = self.iter().try_fold(0, |index, unit| Some(index * 10 + digit(unit)?))?;
        u32::try_from(index).ok().filter(|&index| index != u32::MAX)
    }

    /// Without the white space and line terminators at the chosen ends.
    #[inline]
    pub fn trim(self, start: bool, end: bool) -> Units<'a> {
        let is_space = |&unit: &u16| matches!(unit, 9..=13 | 32 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000 | 0xfeff);
        let rest = self.slice(if start { self.iter().take_while(is_space).count() } else { 0 }..self.len());
        rest.slice(0..rest.len() - if end { rest.iter().rev().take_while(is_space).count() } else { 0 })
    }

    /// UTF-8 in which a lone surrogate is encoded like any other code point.
    pub fn to_wtf8(self) -> Vec<u8> {
        if let Units::Latin1(units) = self
            && units.is_ascii()
        {
            return units.to_vec();
        }
        let mut bytes = Vec::with_capacity(self.len());
        for decoded in char::decode_utf16(self.iter()) {
            match decoded.map_err(|error| error.unpaired_surrogate()) {
                Ok(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(unit) => bytes.extend([0xed, 0x80 | (unit >> 6 & 0x3f) as u8, 0x80 | (unit & 0x3f) as u8]),
            }
        }
        bytes
    }

    pub(super) fn as_ptr(self) -> *const u8 {
        with_units!(self, |units| units.as_ptr().cast())
    }

    /// # Safety
    /// `target` has room for the units at that width, and they fit in it.
    #[inline(always)]
    pub(super) unsafe fn copy_to(self, target: *mut u8, wide: bool) {
        // SAFETY: the caller's promise.
        unsafe {
            match (self, wide) {
                (Units::Latin1(units), false) => copy_bytes(units, target),
                (Units::Utf16(units), true) => {
                    target.cast::<u16>().copy_from_nonoverlapping(units.as_ptr(), units.len())
                }
                (Units::Latin1(units), true) => {
                    units.iter().enumerate().for_each(|(i, &unit)| target.cast::<u16>().add(i).write(unit.into()));
                }
                (Units::Utf16(units), false) => {
                    units.iter().enumerate().for_each(|(i, &unit)| target.add(i).write(unit as u8));
                }
            }
        }
    }
}

/// Most copies are short, and for those two overlapping moves beat a call.
///
/// # Safety
/// `target` has room for the bytes.
#[inline(always)]
pub(super) unsafe fn copy_bytes(bytes: &[u8], target: *mut u8) {
    // SAFETY: each arm below passes a size of at most the length, so both moves stay within it.
    let copy_ends = |size: usize| unsafe {
        target.copy_from_nonoverlapping(bytes.as_ptr(), size);
        target.add(bytes.len() - size).copy_from_nonoverlapping(bytes.as_ptr().add(bytes.len() - size), size);
    };
    match bytes.len() {
        0 => {}
        1 => copy_ends(1),
        2..4 => copy_ends(2),
        4..8 => copy_ends(4),
        8..16 => copy_ends(8),
        16..=32 => copy_ends(16),
        // SAFETY: the caller's promise.
        length => unsafe { target.copy_from_nonoverlapping(bytes.as_ptr(), length) },
    }
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Units) -> bool {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => a.first() == b.first() && a == b,
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            (a, b) => a.len() == b.len() && a.iter().eq(b.iter()),
        }
    }
}

impl<'a> From<&'a [u8]> for Units<'a> {
    #[inline]
    fn from(units: &'a [u8]) -> Units<'a> {
        Units::Latin1(units)
    }
}

impl<'a> From<&'a [u16]> for Units<'a> {
    #[inline]
    fn from(units: &'a [u16]) -> Units<'a> {
        Units::Utf16(units)
    }
}

impl<'a> From<&'a Text> for Units<'a> {
    fn from(text: &'a Text) -> Units<'a> {
        match text {
            Text::Latin1(units) => Units::Latin1(units),
            Text::Utf16(units) => Units::Utf16(units),
        }
    }
}

impl std::fmt::Display for Units<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Units::Latin1(units) = self
            && units.is_ascii()
            && let Ok(text) = std::str::from_utf8(units)
        {
            return f.write_str(text);
        }
        char::decode_utf16(self.iter()).try_for_each(|c| f.write_char(c.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}
