//! Cells too big for a block. Each has an allocation of its own: a prefix, the cell, and perhaps cards.

use crate::header::{CARD_SHIFT, CellPointer};
use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ptr::NonNull;

const MAX_PAGE_SIZE: usize = 64 << 10;

#[repr(C, align(16))]
pub struct Prefix {
    pub size: usize,
    pub marked: Cell<bool>,
    pub has_cards: bool,
}

impl Prefix {
    /// # Safety
    /// `cell` is a large cell that has not been freed.
    pub unsafe fn of<'a>(cell: CellPointer) -> &'a Prefix {
        // SAFETY: the prefix lies just before the cell.
        unsafe { cell.cast::<Prefix>().sub(1).as_ref() }
    }

    pub fn cards(&self) -> &[Cell<u8>] {
        let start = std::ptr::from_ref(self) as usize + size_of::<Prefix>() + self.size;
        // SAFETY: `allocate` put this many cards after the cell.
        unsafe { std::slice::from_raw_parts(start as *const Cell<u8>, card_count(self.size, self.has_cards)) }
    }
}

fn card_count(size: usize, has_cards: bool) -> usize {
    if has_cards { size.div_ceil(1 << CARD_SHIFT) } else { 0 }
}

fn layout(size: usize, has_cards: bool) -> Layout {
    let total = size_of::<Prefix>() + size + card_count(size, has_cards);
    Layout::from_size_align(total, align_of::<Prefix>()).expect("cell sizes are limited")
}

#[derive(Default)]
pub struct LargeSpace {
    cells: BTreeSet<CellPointer>,
    young: Vec<CellPointer>,
    pub bytes: usize,
}

impl LargeSpace {
    pub fn allocate(&mut self, size: usize, has_cards: bool) -> CellPointer {
        let layout = layout(size, has_cards);
        // SAFETY: the size is not zero.
        let Some(prefix) = NonNull::new(unsafe { alloc(layout) }.cast::<Prefix>()) else { handle_alloc_error(layout) };
        // SAFETY: the layout has room for the prefix, the cell and the cards.
        let cell = unsafe {
            prefix.write(Prefix { size, marked: Cell::new(false), has_cards });
            prefix.add(1).cast::<u8>().add(size).write_bytes(0, card_count(size, has_cards));
            prefix.add(1).cast()
        };
        self.cells.insert(cell);
        self.young.push(cell);
        self.bytes += size;
        cell
    }

    pub fn cell_at(&self, address: usize) -> Option<CellPointer> {
        let cell = *self.cells.range(..=NonNull::new(address as *mut _)?).next_back()?;
        // SAFETY: the set holds only live cells.
        (address < cell.as_ptr() as usize + unsafe { Prefix::of(cell) }.size).then_some(cell)
    }

    pub fn cells(&self) -> impl Iterator<Item = (CellPointer, &Prefix)> {
        // SAFETY: the set holds only live cells.
        self.cells.iter().map(|&cell| (cell, unsafe { Prefix::of(cell) }))
    }

    /// Frees the unmarked cells: the young ones, or with `all` any. With `releases`, the allocator keeps none of their
    /// pages, as it otherwise may.
    pub fn sweep(&mut self, all: bool, releases: bool) {
        let young = std::mem::take(&mut self.young);
        for cell in if all { self.cells.iter().copied().collect() } else { young } {
            // SAFETY: the cell is live until it is freed here, with the layout that it was allocated with.
            unsafe {
                let prefix = Prefix::of(cell);
                if !prefix.marked.get() {
                    self.cells.remove(&cell);
                    self.bytes -= prefix.size;
                    let (start, layout) = (cell.as_ptr() as usize, layout(prefix.size, prefix.has_cards));
                    let pages = start.next_multiple_of(MAX_PAGE_SIZE)..(start + prefix.size) & !(MAX_PAGE_SIZE - 1);
                    if releases && !pages.is_empty() {
                        crate::system::release(pages);
                    }
                    dealloc(cell.cast::<Prefix>().sub(1).as_ptr().cast(), layout);
                }
            }
        }
    }
}

impl Drop for LargeSpace {
    fn drop(&mut self) {
        self.cells().for_each(|(_, prefix)| prefix.marked.set(false));
        self.sweep(true, false);
    }
}
