//! The marking worklist.

use crate::block::Block;
use crate::header::{Barrier, CellPointer, Header};
use crate::large::Prefix;

/// How many cells are fetched ahead of the one being traced. Marking is bound by cache misses.
const PREFETCH_DEPTH: usize = 16;
const LONG_STACK: usize = 1 << 18;

#[derive(Default)]
pub struct Marker {
    stack: Vec<CellPointer>,
    fetching: [Option<CellPointer>; PREFETCH_DEPTH],
    head: usize,
    tail: usize,
    pub(crate) marked_bytes: usize,
}

impl Marker {
    /// # Safety
    /// `cell` is the start of a live or static cell.
    #[inline]
    pub unsafe fn visit(&mut self, cell: CellPointer) {
        if self.stack.len() == self.stack.capacity() {
            self.make_room();
        }
        self.stack.push(cell);
    }

    /// Cells are pushed unseen, so arrays full of marked ones could make the stack as large as the heap.
    #[cold]
    #[inline(never)]
    fn make_room(&mut self) {
        if self.stack.len() >= LONG_STACK {
            // SAFETY: `visit` takes only live cells.
            self.stack.retain(|&cell| !unsafe { crate::Heap::is_marked(cell) });
        }
        self.stack.reserve(self.stack.len() + 1);
    }

    /// Marks a visited cell that had no mark, for the caller to trace. Gives its size too.
    #[inline]
    pub fn next_to_trace(&mut self) -> Option<(CellPointer, usize)> {
        loop {
            while self.tail - self.head < PREFETCH_DEPTH
                && let Some(cell) = self.stack.pop()
            {
                prefetch(cell);
                self.fetching[self.tail % PREFETCH_DEPTH] = Some(cell);
                self.tail += 1;
            }
            let cell = self.fetching[self.head % PREFETCH_DEPTH].take()?;
            self.head += 1;
            // SAFETY: `visit` takes only live cells.
            if let Some(size) = unsafe { mark(cell) } {
                self.marked_bytes += size;
                return Some((cell, size));
            }
        }
    }
}

#[inline]
unsafe fn mark(cell: CellPointer) -> Option<usize> {
    // SAFETY: the cell is live, and its flags say where its mark is.
    unsafe {
        let (header, address) = (cell.as_ref(), cell.as_ptr() as usize);
        if !header.has(Header::LARGE | Header::STATIC) {
            let block = Block::containing(address);
            return block.mark(address).then(|| {
                header.barrier.set(Barrier::Old);
                block.cell_size.get() as usize
            });
        }
        if header.has(Header::STATIC) || Prefix::of(cell).marked.replace(true) {
            return None;
        }
        let prefix = Prefix::of(cell);
        header.barrier.set(if prefix.has_cards { Barrier::OldCarded } else { Barrier::Old });
        Some(prefix.size)
    }
}

#[inline]
fn prefetch(cell: CellPointer) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect on the program's state.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(cell.as_ptr().cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = cell;
}
