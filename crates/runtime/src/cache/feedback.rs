//! Sets of what an instruction has seen.

use crate::{ElementsKind, Kind, Value};
use std::ops::BitOr;

/// An instruction's feedback byte. For most it tells the types of the operands. Empty means that it never ran.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Seen(pub u8);

impl Seen {
    pub const NOTHING: Seen = Seen(0);
    pub const INT32: Seen = Seen(1);
    pub const DOUBLE: Seen = Seen(2);
    /// A result that is no int32.
    pub const OVERFLOW: Seen = Seen(4);
    pub const NULLISH: Seen = Seen(8);
    pub const BOOLEAN: Seen = Seen(16);
    pub const STRING: Seen = Seen(32);
    pub const OBJECT: Seen = Seen(64);
    /// A symbol or a BigInt.
    pub const OTHER: Seen = Seen(128);

    pub const NUMBER: Seen = Seen(1 | 2 | 4);
    pub const ODDBALL: Seen = Seen(8 | 16);

    // For instructions that have no types to record.
    pub const RAN: Seen = Seen(1);
    /// `StoreSlot`: the slot counts as reassigned. `IteratorCursor`, `CallApply` and `ForInNext`: not the quick case.
    pub const UNUSUAL: Seen = Seen(2);
    /// `IteratorCursor`: a typed array.
    pub const TYPED_ARRAY: Seen = Seen(4);

    #[inline]
    pub fn of(value: Value) -> Seen {
        match value.kind() {
            Some(Kind::String) => Seen::STRING,
            Some(kind) if kind >= Kind::FIRST_OBJECT => Seen::OBJECT,
            Some(_) => Seen::OTHER,
            None if value.is_int() => Seen::INT32,
            None if value.is_number() => Seen::DOUBLE,
            None if value.is_nullish() => Seen::NULLISH,
            None => Seen::BOOLEAN,
        }
    }

    pub fn has(self, any: Seen) -> bool {
        self.0 & any.0 != 0
    }

    pub fn is_within(self, all: Seen) -> bool {
        self.0 & !all.0 == 0
    }
}

impl BitOr for Seen {
    type Output = Seen;

    #[inline]
    fn bitor(self, other: Seen) -> Seen {
        Seen(self.0 | other.0)
    }
}

/// What a keyed access has seen: a bit for each elements kind that it indexed, and these flags.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Profile(u32);

impl Profile {
    pub const EMPTY: Profile = Profile(0);
    /// An index into a string.
    pub const STRING: Profile = Profile(1 << 24);
    /// An index past the end. For a store into an array, one that appended.
    pub const OUT_OF_BOUNDS: Profile = Profile(1 << 25);
    /// A load of a hole.
    pub const HOLE: Profile = Profile(1 << 26);
    /// A store into elements shared with a literal.
    pub const COPY_ON_WRITE: Profile = Profile(1 << 27);
    /// A name or symbol, the one that [`crate::KeyedSite::named`] has.
    pub const NAME: Profile = Profile(1 << 28);
    pub const MANY_NAMES: Profile = Profile(1 << 29);
    /// A store into a typed array of something other than a number.
    pub const ODDBALL_VALUE: Profile = Profile(1 << 30);
    /// Anything that is never compiled inline.
    pub const OTHER: Profile = Profile(1 << 31);

    #[inline]
    pub const fn of(kind: ElementsKind) -> Profile {
        Profile(1 << kind as u8)
    }

    pub fn has(self, any: Profile) -> bool {
        self.0 & any.0 != 0
    }

    pub fn kinds(self) -> impl Iterator<Item = ElementsKind> {
        (0..ElementsKind::COUNT).map(ElementsKind::from_byte).filter(move |&kind| self.has(Profile::of(kind)))
    }
}

impl BitOr for Profile {
    type Output = Profile;

    #[inline]
    fn bitor(self, other: Profile) -> Profile {
        Profile(self.0 | other.0)
    }
}

const _: () = assert!(ElementsKind::COUNT <= 24);
