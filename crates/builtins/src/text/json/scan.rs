//! Finding, a word at a time, the units that a JSON string cannot hold as they are.

use crate::prelude::*;

pub trait Unit: bytemuck::Pod + Eq + Into<u16> {
    /// A word with a one in each unit.
    const ONES: u64;

    fn units(slice: &[Self]) -> Units<'_>;
}

impl Unit for u8 {
    const ONES: u64 = 0x0101_0101_0101_0101;

    #[inline]
    fn units(slice: &[u8]) -> Units<'_> {
        Units::Latin1(slice)
    }
}

impl Unit for u16 {
    const ONES: u64 = 0x0001_0001_0001_0001;

    #[inline]
    fn units(slice: &[u16]) -> Units<'_> {
        Units::Utf16(slice)
    }
}

/// How many units precede the first quote, backslash or control character, or if asked the first surrogate.
#[inline]
pub fn plain_length<U: Unit>(text: &[U], stop_at_surrogates: bool) -> usize {
    let (bits, stop_at_surrogates) = (8 * size_of::<U>(), stop_at_surrogates && size_of::<U>() == 2);
    // A borrow can flag a unit wrongly, but only after one that is flagged rightly.
    let below = |word: u64, limit: u64| word.wrapping_sub(U::ONES * limit) & !word & U::ONES << (bits - 1);
    let equal = |word: u64, unit: u64| below(word ^ U::ONES.wrapping_mul(unit), 1);
    let is_special = |&unit: &U| {
        let unit: u16 = unit.into();
        (unit < 0x20) | (unit == 0x22) | (unit == 0x5c) | (stop_at_surrogates & (unit >> 11 == 0x1b))
    };
    let lanes = 64 / bits;
    let Some(last) = text.len().checked_sub(lanes) else {
        return text.iter().position(is_special).unwrap_or(text.len());
    };
    let mut length = 0;
    loop {
        // The last word overlaps the one before it.
        let at = length.min(last);
        let word = text[at..at + lanes].iter().rev().fold(0, |word, &unit| word << bits | u64::from(unit.into()));
        let surrogates = if stop_at_surrogates { equal(word & U::ONES.wrapping_mul(0xf800), 0xd800) } else { 0 };
        let special = below(word, 0x20) | equal(word, b'"'.into()) | equal(word, b'\\'.into()) | surrogates;
        if special != 0 {
            return at + special.trailing_zeros() as usize / bits;
        } else if at == last {
            return text.len();
        }
        length += lanes;
    }
}
