//! Allocation and the barrier.

use crate::{Gc, Kind, Runtime, ShapeId, Storage, Value};
use kickdown_heap::{Barrier, CellPointer, Header, SizeClass};

impl Runtime {
    /// A cell that starts with `value`, which starts with a header, and has `extra` uninitialized bytes after it.
    /// Gives the number of bytes that really follow `value`, which may be more.
    ///
    /// # Safety
    /// `T` is the `repr(C)` layout of the header's kind. Whatever tracing reads is set before the next allocation.
    #[inline]
    pub(crate) unsafe fn allocate_with_tail<T>(&mut self, value: T, extra: usize) -> (Gc<T>, usize) {
        const { assert!(align_of::<T>() == 8) };
        let size = size_of::<T>() + extra;
        let class = SizeClass::of(size);
        // SAFETY: `T` starts with a header.
        let header = unsafe { &*(&raw const value).cast::<Header>() };
        let (kind, shape) = (header.kind, header.shape.get());
        let fast = class.and_then(|class| self.heap.allocate_fast(class));
        let cell = fast.unwrap_or_else(|| self.allocate_slow(size, kind, ShapeId(shape)));
        // SAFETY: the cell is fresh and big enough. Its finalizer drops what is written here, once.
        unsafe {
            cell.cast().write(value);
            if class.is_none() {
                cell.as_ref().insert(Header::LARGE);
            }
            if std::mem::needs_drop::<T>() {
                self.heap.add_finalizer(cell, |cell| cell.cast::<T>().drop_in_place());
            }
            (Gc::from_cell(cell), class.map_or(size, SizeClass::size) - size_of::<T>())
        }
    }

    /// # Safety
    /// `T` is the `repr(C)` layout of its header's kind.
    #[inline]
    pub(crate) unsafe fn allocate<T>(&mut self, value: T) -> Gc<T> {
        // SAFETY: there is no tail.
        unsafe { self.allocate_with_tail(value, 0).0 }
    }

    /// A cell whose tail is at least `count` values, all `fill`.
    ///
    /// # Safety
    /// `T` is the `repr(C)` layout of its header's kind, which is followed by values to the end of the cell.
    #[inline]
    pub(crate) unsafe fn allocate_with_values<T>(&mut self, value: T, count: usize, fill: Value) -> Gc<T> {
        // SAFETY: the whole tail is filled.
        unsafe {
            let (cell, bytes) = self.allocate_with_tail(value, count * 8);
            std::slice::from_raw_parts_mut(cell.tail_pointer::<u64>(), bytes / 8).fill(fill.bits());
            cell
        }
    }

    /// An uninitialized cell, for when no run has one. It must be initialized before the next allocation.
    #[cold]
    #[inline(never)]
    pub fn allocate_slow(&mut self, size: usize, kind: u8, shape: ShapeId) -> CellPointer {
        // The stack scan cannot tell a shape from any other integer.
        if kind >= Kind::Context as u8 {
            self.allocating_shape = shape;
        }
        self.collect_if_due();
        self.allocating_shape = ShapeId::NONE;
        match SizeClass::of(size) {
            Some(class) => self.heap.allocate_slow(class),
            None if kind == Kind::Values as u8 || kind == Kind::Doubles as u8 => {
                self.note_large_storage(size);
                self.heap.allocate_large(size, true)
            }
            None => self.heap.allocate_large(size, false),
        }
    }

    /// Must follow a write of pointers to the `length` bytes at `address` in `owner`.
    #[inline]
    pub fn barrier<O>(&mut self, owner: Gc<O>, address: usize, length: usize) {
        if owner.header().barrier.get() != Barrier::None {
            self.remember(owner.cell(), address, length);
        }
    }

    /// Must follow a write of pointers to outside memory that `owner` traces.
    #[inline]
    pub fn barrier_whole<O>(&mut self, owner: Gc<O>) {
        self.barrier(owner, owner.address(), 8);
    }

    #[inline(never)]
    fn remember(&mut self, cell: CellPointer, address: usize, length: usize) {
        // SAFETY: the cell is live, and the write was within it.
        unsafe {
            let owner = Gc::<Header>::from_cell(cell).to::<Storage>().map_or(cell, |storage| storage.whole().cell());
            self.heap.remember(owner, address, length);
        }
    }

    /// Keeps a value alive until the next full collection, for tables outside the heap that young collections skip.
    #[inline]
    pub fn tenure(&mut self, value: Value) {
        if value.as_cell().is_some_and(|cell| !cell.is_marked()) {
            self.tenured.push(value);
        }
    }

    /// Counts outside memory that only a full collection can free.
    pub fn count_tenured_bytes(&mut self, bytes: usize) {
        self.heap.count_old_bytes(bytes);
    }

    /// Counts outside memory that a cell has just come to hold, so that collections keep pace with it.
    pub fn count_outside_bytes(&mut self, bytes: usize) {
        self.heap.count_young_bytes(bytes);
    }
}
