//! The eight bytes that every cell starts with.

use std::cell::Cell;
use std::ptr::NonNull;

pub type CellPointer = NonNull<Header>;

/// A card covers this power of two in bytes.
pub const CARD_SHIFT: u8 = 9;

/// What a store of a pointer into a cell must do.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Barrier {
    /// Nothing: the cell is young, or already remembered.
    None,
    /// Remember the cell.
    Old,
    /// Remember the cell and set the slot's card.
    OldCarded,
    /// Set the slot's card.
    Carded,
}

#[repr(C, align(8))]
pub struct Header {
    /// The user's. In a cell with cards, it is the number of words between the header and the cards.
    pub shape: Cell<u32>,
    /// The user's, below 64.
    pub kind: u8,
    pub barrier: Cell<Barrier>,
    /// The user's.
    pub detail: Cell<u8>,
    /// The user's, but for `LARGE` and `STATIC`.
    pub flags: Cell<u8>,
}

impl Header {
    /// The cell has an allocation of its own.
    pub const LARGE: u8 = 0x80;
    /// The cell is immutable, lies outside any heap, and points into none.
    pub const STATIC: u8 = 0x40;

    #[inline]
    pub const fn new(shape: u32, kind: u8, detail: u8, flags: u8) -> Header {
        let barrier = Cell::new(Barrier::None);
        Header { shape: Cell::new(shape), kind, barrier, detail: Cell::new(detail), flags: Cell::new(flags) }
    }

    /// The header as a little-endian word, for compiled code to store.
    pub fn to_bits(&self) -> u64 {
        let [a, b, c, d] = self.shape.get().to_le_bytes();
        u64::from_le_bytes([a, b, c, d, self.kind, self.barrier.get() as u8, self.detail.get(), self.flags.get()])
    }

    #[inline]
    pub fn has(&self, flags: u8) -> bool {
        self.flags.get() & flags != 0
    }

    #[inline]
    pub fn insert(&self, flags: u8) {
        self.flags.set(self.flags.get() | flags);
    }

    #[inline]
    pub fn remove(&self, flags: u8) {
        self.flags.set(self.flags.get() & !flags);
    }
}

const _: () = assert!(size_of::<Header>() == 8);
