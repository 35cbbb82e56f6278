//! Cells that are only a run of words: elements, out-of-line slots and lists.

use super::{Static, cell_type};
use crate::{Field, Gc, Kind, Runtime, Value};
use kickdown_heap::{Barrier, CellPointer, Header, SizeClass};
use std::cell::Cell;

/// The NaN that marks a hole among raw doubles.
pub const HOLE_NAN: u64 = u64::MAX;

/// Its header holds its capacity in place of a shape. Unused words are holes.
///
/// `shift` drops the first word by writing a new header over it. Such a *view* lies inside the whole cell, and both
/// its header and the distance to the cell's start, which precedes it, look like numbers to the collector.
#[repr(C)]
pub struct Storage {
    header: Header,
}

cell_type!(Storage, Kind::Values | Kind::Doubles | Kind::KeyList | Kind::SparseElements);

/// Header flags of a view that directly follows the cell's header, and of one that follows its distance.
const FIRST_VIEW: u8 = 0x3e;
const LATER_VIEW: u8 = 0x3f;

static EMPTY: Static<Storage> = Static(Storage { header: Header::new(0, Kind::Values as u8, 0, Header::STATIC) });

impl Storage {
    /// The most words that a storage holds.
    pub const MAX_CAPACITY: usize = 1 << 27;
    /// Header flag: see [`Runtime::new_weak_pairs`].
    pub(super) const WEAK_PAIRS: u8 = 1;
    pub const DATA_OFFSET: usize = size_of::<Storage>();
    pub const EMPTY: Gc<Storage> = EMPTY.gc();

    #[inline]
    pub fn capacity(&self) -> usize {
        self.header.shape.get() as usize
    }

    /// The capacity that a request for `words` gives.
    #[inline]
    pub fn rounded_capacity(words: usize) -> usize {
        SizeClass::of(8 + words * 8).map_or(words, |class| class.size() / 8 - 1)
    }

    /// A capacity for `needed` words that makes repeated growth take linear time.
    pub fn grown_capacity(needed: usize) -> usize {
        let slack = if needed < 64 { needed + 2 } else { needed / 2 + 16 };
        (needed + slack).min(Storage::MAX_CAPACITY).max(needed)
    }
}

impl Gc<Storage> {
    #[inline]
    pub(crate) fn words<'a>(self) -> &'a [Cell<u64>] {
        // SAFETY: the capacity counts initialized words.
        unsafe { self.tail(self.capacity()) }
    }

    /// The words of a storage from [`Runtime::new_raw_storage`]. Any other has none.
    #[inline]
    pub fn raw_words<'a>(self) -> &'a [Cell<u64>] {
        if self.kind() == Kind::Doubles { self.words() } else { &[] }
    }

    /// Only for a storage of values.
    #[inline]
    pub fn values<'a>(self) -> &'a [Field<Value>] {
        debug_assert!(self.kind() != Kind::Doubles);
        // SAFETY: the capacity counts initialized values.
        unsafe { self.tail(self.capacity()) }
    }

    #[inline]
    pub fn store(self, rt: &mut Runtime, index: usize, value: Value) {
        self.values()[index].store(rt, self, value);
    }

    /// Copies `count` words from `source`, which may be this storage, and has the same encoding.
    #[inline]
    pub(crate) fn copy_from(self, rt: &mut Runtime, to: usize, source: Gc<Storage>, from: usize, count: usize) {
        let (target, source) = (&self.words()[to..to + count], &source.words()[from..from + count]);
        // SAFETY: both ranges were just checked, and the words are cells.
        unsafe { std::ptr::copy(source.as_ptr(), target.as_ptr().cast_mut(), count) };
        if self.kind() != Kind::Doubles && count > 0 {
            rt.barrier(self, target.as_ptr() as usize, count * 8);
        }
    }

    pub(crate) fn fill_holes(self, range: std::ops::Range<usize>) {
        let hole = hole_bits(self.kind());
        self.words()[range].iter().for_each(|word| word.set(hole));
    }

    /// Changes between values and doubles, once the words have been converted.
    pub(crate) fn set_kind(self, kind: Kind) {
        debug_assert!(self.whole() == self && self != Storage::EMPTY);
        // SAFETY: no reference to the header is held across this write.
        unsafe { (*self.cell().as_ptr()).kind = kind as u8 };
    }

    /// The cell that this is, or is a view into.
    #[inline]
    pub(crate) fn whole(self) -> Gc<Storage> {
        // SAFETY: `without_first` wrote the flags, and the distance before a later view.
        unsafe {
            let distance = match self.header.flags.get() {
                FIRST_VIEW => 1,
                LATER_VIEW => self.cell().cast::<u64>().sub(1).read() as u32 as usize,
                _ => return self,
            };
            Gc::from_cell(self.cell().sub(distance))
        }
    }

    /// A view of all but the first word. It takes this storage's place.
    pub(crate) fn without_first(self) -> Gc<Storage> {
        assert!(self.capacity() > 0);
        let distance = (self.address() - self.whole().address()) / 8 + 1;
        let flags = if distance == 1 { FIRST_VIEW } else { LATER_VIEW };
        let header = Header::new(self.capacity() as u32 - 1, self.header.kind, 0, flags);
        // Stores always reach the barrier's slow path, which finds the whole cell.
        header.barrier.set(Barrier::Old);
        // SAFETY: both words lie in the cell, and the old view is no longer used.
        unsafe {
            let view: CellPointer = self.cell().add(1);
            if distance > 1 {
                self.cell().cast().write(Value::int(distance as i32));
            }
            view.write(header);
            Gc::from_cell(view)
        }
    }
}

fn hole_bits(kind: Kind) -> u64 {
    if kind == Kind::Doubles { HOLE_NAN } else { Value::HOLE.bits() }
}

impl Runtime {
    /// A storage with room for at least `capacity` words. It starts with `first`, and the rest are holes.
    #[inline]
    pub(crate) fn new_storage_with(&mut self, kind: Kind, capacity: usize, first: &[Cell<u64>]) -> Gc<Storage> {
        let capacity = Storage::rounded_capacity(capacity.max(first.len()));
        let storage = Storage { header: Header::new(capacity as u32, kind as u8, 0, 0) };
        // SAFETY: every word is written here, and a new cell needs no barrier.
        unsafe {
            let storage = self.allocate_with_tail(storage, capacity * 8).0;
            let words = storage.tail_pointer::<u64>();
            words.copy_from_nonoverlapping(first.as_ptr().cast(), first.len());
            std::slice::from_raw_parts_mut(words.add(first.len()), capacity - first.len()).fill(hole_bits(kind));
            storage
        }
    }

    /// A storage of at least `capacity` holes.
    #[inline]
    pub fn new_storage(&mut self, capacity: usize) -> Gc<Storage> {
        self.new_storage_with(Kind::Values, capacity, &[])
    }

    /// A storage of at least `capacity` words that the collector does not read, each `u64::MAX`.
    pub fn new_raw_storage(&mut self, capacity: usize) -> Gc<Storage> {
        self.new_storage_with(Kind::Doubles, capacity, &[])
    }

    /// A storage that starts with `values`.
    #[inline]
    pub fn storage_from(&mut self, values: &[Value]) -> Gc<Storage> {
        if values.is_empty() {
            return Storage::EMPTY;
        }
        // SAFETY: a value is a word, and the slice is only read.
        let words = unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) };
        self.new_storage_with(Kind::Values, 0, words)
    }
}
