//! The letters after a pattern.

use std::fmt::{self, Write};
use std::ops::BitOr;

/// In bit order, which is also the order in which they print.
const LETTERS: &[u8; 8] = b"dgimsuvy";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    pub const HAS_INDICES: Flags = Flags(1);
    pub const GLOBAL: Flags = Flags(1 << 1);
    pub const IGNORE_CASE: Flags = Flags(1 << 2);
    pub const MULTILINE: Flags = Flags(1 << 3);
    pub const DOT_ALL: Flags = Flags(1 << 4);
    pub const UNICODE: Flags = Flags(1 << 5);
    pub const UNICODE_SETS: Flags = Flags(1 << 6);
    pub const STICKY: Flags = Flags(1 << 7);

    /// `None` for an unknown or repeated letter, or for `u` with `v`.
    pub fn parse(letters: impl IntoIterator<Item = impl Into<u32>>) -> Option<Flags> {
        let mut flags = Flags::default();
        for letter in letters {
            flags = flags | Flags::from_letter(letter.into()).filter(|&flag| !flags.contains(flag))?;
        }
        (!flags.contains(Flags::UNICODE | Flags::UNICODE_SETS)).then_some(flags)
    }

    pub(crate) fn from_letter(letter: u32) -> Option<Flags> {
        LETTERS.iter().position(|&known| u32::from(known) == letter).map(|bit| Flags(1 << bit))
    }

    pub const fn bits(self) -> u8 {
        self.0
    }

    pub const fn from_bits(bits: u8) -> Flags {
        Flags(bits)
    }

    pub const fn contains(self, flags: Flags) -> bool {
        self.0 & flags.0 == flags.0
    }

    pub const fn without(self, flags: Flags) -> Flags {
        Flags(self.0 & !flags.0)
    }

    /// Whether the pattern works on code points: `u` or `v`.
    pub const fn is_unicode(self) -> bool {
        self.contains(Flags::UNICODE) || self.contains(Flags::UNICODE_SETS)
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..8).filter(|bit| self.contains(Flags(1 << bit))).try_for_each(|bit| f.write_char(LETTERS[bit].into()))
    }
}
