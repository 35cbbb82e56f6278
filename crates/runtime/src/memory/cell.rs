//! Pointers to cells, and the kinds of cell.

use crate::{Runtime, Value};
use kickdown_heap::{CellPointer, Header};
use std::cell::Cell;
use std::ptr::NonNull;

/// What a cell is. Objects come last, and callable ones last of those, so that each test is one comparison.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[repr(u8)]
pub enum Kind {
    String,
    Symbol,
    BigInt,
    /// The characters of flattened ropes.
    StringBuffer,
    /// A [`crate::Storage`] of values.
    Values,
    /// A [`crate::Storage`] of raw doubles.
    Doubles,
    /// A [`crate::Storage`] with the keys that `for…in` visits.
    KeyList,
    SparseElements,
    AccessorPair,
    Context,
    Code,

    /// An object with inline slots and nothing else.
    Object,
    Array,
    Arguments,
    Error,
    StringWrapper,
    TypedArray,
    /// An ordinary object with [`crate::ObjectData`].
    Custom,
    /// An object with [`crate::ObjectData`] that has its own internal methods.
    Exotic,

    Closure,
    Native,
    Bound,
    CallableExotic,
}

impl Kind {
    pub const FIRST_OBJECT: Kind = Kind::Object;
    pub const FIRST_CALLABLE: Kind = Kind::Closure;

    pub fn is_exotic(self) -> bool {
        matches!(self, Kind::Exotic | Kind::CallableExotic)
    }
}

/// The layout of some kinds of cell.
///
/// # Safety
/// Every cell that `matches` accepts starts with a valid `Self`.
pub unsafe trait CellType {
    fn matches(cell: Gc<Header>) -> bool;
}

/// Declares which kinds of cell a `repr(C)` struct describes.
macro_rules! cell_type {
    ($type:ty, $kinds:pat) => {
        // SAFETY: cells of these kinds are only ever allocated with this layout.
        unsafe impl $crate::CellType for $type {
            #[inline]
            fn matches(cell: $crate::Gc<kickdown_heap::Header>) -> bool {
                matches!(cell.kind(), $kinds)
            }
        }
    };
}
pub(crate) use cell_type;

/// A pointer to a live cell.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// `cell` is a live or static cell that starts with a `T`.
    #[inline]
    pub const unsafe fn from_cell(cell: CellPointer) -> Gc<T> {
        Gc(cell.cast())
    }

    #[inline]
    pub const fn cell(self) -> CellPointer {
        self.0.cast()
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// The cell, for as long as the caller keeps the reference: the stack scan sees it.
    #[inline]
    pub fn get<'a>(self) -> &'a T {
        // SAFETY: the cell is live, and cells do not move.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub fn header<'a>(self) -> &'a Header {
        // SAFETY: every cell starts with a header.
        unsafe { self.cell().as_ref() }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        // SAFETY: headers are only made from a `Kind`.
        unsafe { std::mem::transmute::<u8, Kind>(self.header().kind) }
    }

    /// The same cell, if it is a `U`.
    #[inline]
    pub fn to<U: CellType>(self) -> Option<Gc<U>> {
        U::matches(Gc(self.cell())).then_some(Gc(self.0.cast()))
    }

    /// # Safety
    /// The cell starts with a `U`.
    #[inline]
    pub unsafe fn cast<U>(self) -> Gc<U> {
        Gc(self.0.cast())
    }

    /// Whether the cell has survived a collection, or during one whether it has been reached.
    #[inline]
    pub fn is_marked(self) -> bool {
        // SAFETY: a `Gc` is live, or is a weak reference that the current collection is about to clear.
        unsafe { kickdown_heap::Heap::is_marked(self.cell()) }
    }

    /// The `count` items that follow the `T`.
    ///
    /// # Safety
    /// The cell was allocated with room for them, and they are initialized before they are read.
    #[inline]
    pub(crate) unsafe fn tail<'a, U>(self, count: usize) -> &'a [U] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.tail_pointer(), count) }
    }

    #[inline]
    pub(crate) fn tail_pointer<U>(self) -> *mut U {
        self.0.as_ptr().wrapping_add(1).cast()
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> std::hash::Hash for Gc<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> std::fmt::Debug for Gc<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Value::from(*self).fmt(f)
    }
}

impl<T> std::ops::Deref for Gc<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.get()
    }
}

/// A mutable field of a cell that may point to other cells. Writing it takes the barrier.
#[repr(transparent)]
pub struct Field<T>(Cell<T>);

impl<T: Copy> Field<T> {
    #[inline]
    pub const fn new(value: T) -> Field<T> {
        Field(Cell::new(value))
    }

    #[inline]
    pub fn get(&self) -> T {
        self.0.get()
    }

    /// `owner` is the cell that this field is part of.
    #[inline]
    pub fn set<O>(&self, rt: &mut Runtime, owner: Gc<O>, value: T) {
        self.0.set(value);
        rt.barrier(owner, self.0.as_ptr() as usize, size_of::<T>());
    }

    /// For a value that points to no cell of the heap, or an owner allocated since the last possible collection.
    #[inline]
    pub(crate) fn set_without_barrier(&self, value: T) {
        self.0.set(value);
    }
}

impl Field<Value> {
    /// Like [`Field::set`], but skips the barrier for a value that is no cell.
    #[inline]
    pub fn store<O>(&self, rt: &mut Runtime, owner: Gc<O>, value: Value) {
        if value.is_cell() { self.set(rt, owner, value) } else { self.0.set(value) }
    }
}

/// A cell in the program's own data, which all runtimes share.
#[repr(transparent)]
pub(crate) struct Static<T>(pub T);

// SAFETY: a static cell is complete from the start (its hash included), so nothing writes to it.
unsafe impl<T> Sync for Static<T> {}

impl<T> Static<T> {
    pub(crate) const fn gc(&'static self) -> Gc<T> {
        Gc(NonNull::from_ref(&self.0))
    }
}
