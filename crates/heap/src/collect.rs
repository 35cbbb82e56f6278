//! The steps of a collection, and when to have one.
//!
//! The user calls [`Heap::begin`], visits its roots, traces [`Heap::drain_remembered`] and the [`Marker`], clears its
//! weak references with [`Heap::is_marked`], and calls [`Heap::finish`].

use crate::block::{BLOCK_SIZE, Block, FIRST_CELL};
use crate::header::{Barrier, CARD_SHIFT, CellPointer, Header};
use crate::large::Prefix;
use crate::{Heap, Marker};
use std::ops::Range;
use std::ptr::NonNull;

const MIN_YOUNG_BUDGET: usize = 4 << 20;
const MAX_YOUNG_BUDGET: usize = 64 << 20;
const MIN_OLD_BUDGET: usize = 32 << 20;
/// Finding a run takes about as long as marking this much.
const MARKED_BYTES_PER_RUN: usize = 16;
/// As a word it is neither a number nor a mapped address, and as a header it has no valid kind.
const POISON: u64 = 0x0001_3dd0_dead_bad0;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Collection {
    Young,
    Full,
}

impl Heap {
    #[inline]
    pub fn wanted_collection(&self) -> Option<Collection> {
        if self.old_bytes > self.old_budget || self.footprint() > self.footprint_budget {
            Some(Collection::Full)
        } else if self.young_bytes > self.young_budget {
            let is_full = self.short_run_budget < 0 || self.stress && self.collections % 8 == 7;
            Some(if is_full { Collection::Full } else { Collection::Young })
        } else {
            None
        }
    }

    /// Starts a collection. Each of `words` that points into a live cell is a root.
    pub fn begin(&mut self, collection: Collection, words: impl Iterator<Item = usize>) -> Marker {
        for run in &mut self.runs {
            if run.limit != 0 {
                // SAFETY: a run that is not empty ends in or just past its block.
                let block = unsafe { Block::containing(run.limit - 1) };
                block.allocated_end.set((run.cursor - block.address()) as u32);
            }
            *run = Default::default();
        }
        let mut marker = Marker::default();
        for word in words.filter(|&word| word >> 48 == 0 && word > BLOCK_SIZE) {
            // SAFETY: the cell is live.
            let is_sliced = |cell: &CellPointer| self.sliced_kinds >> unsafe { cell.as_ref() }.kind & 1 != 0;
            for cell in [self.live_cell_at(word), self.live_cell_at(word - 1).filter(is_sliced)].into_iter().flatten() {
                // SAFETY: the cell is live.
                unsafe { marker.visit(cell) };
            }
        }
        if collection == Collection::Full {
            self.drain_remembered(|_, _| {});
            self.chunks.blocks_in_use().for_each(Block::clear_marks);
            self.large.cells().for_each(|(_, prefix)| prefix.marked.set(false));
            self.old_bytes = 0;
            self.old_finalizers = 0;
            (self.outside_bytes, self.young_outside_bytes) = (0, 0);
        }
        marker
    }

    fn live_cell_at(&self, address: usize) -> Option<CellPointer> {
        match self.chunks.block_at(address) {
            Some(block) => NonNull::new(block.live_cell_at(address)? as *mut Header),
            None => self.large.cell_at(address),
        }
    }

    /// Gives each old cell that was written to, with the offsets that may have changed.
    pub fn drain_remembered(&mut self, mut trace: impl FnMut(CellPointer, Range<usize>)) {
        for cell in self.remembered.drain(..) {
            // SAFETY: a remembered cell is marked, so it has not been freed.
            let (barrier, size) = unsafe { (&cell.as_ref().barrier, size_of_cell(cell)) };
            if barrier.get() != Barrier::Carded {
                barrier.set(Barrier::Old);
                trace(cell, 0..size);
                continue;
            }
            barrier.set(Barrier::OldCarded);
            // SAFETY: only large cells have cards.
            for (index, card) in unsafe { Prefix::of(cell) }.cards().iter().enumerate() {
                if card.replace(0) != 0 {
                    trace(cell, index << CARD_SHIFT..size.min((index + 1) << CARD_SHIFT));
                }
            }
        }
    }

    /// Whether a cell has survived a collection, or during one whether it has been reached.
    ///
    /// # Safety
    /// `cell` is static, or was live when the last collection began, or was allocated since.
    #[inline]
    pub unsafe fn is_marked(cell: CellPointer) -> bool {
        // SAFETY: the cell's memory has not been reused, and its flags say where its mark is.
        unsafe {
            let (header, address) = (cell.as_ref(), cell.as_ptr() as usize);
            if !header.has(Header::LARGE | Header::STATIC) {
                return Block::containing(address).is_marked(address);
            }
            header.has(Header::STATIC) || Prefix::of(cell).marked.get()
        }
    }

    /// Gives each marked cell with its size, for verification.
    pub fn for_each_marked(&self, mut visit: impl FnMut(CellPointer, usize)) {
        for block in self.chunks.blocks_in_use() {
            let cells = block.cells().filter(|&cell| block.is_marked(cell));
            for cell in cells.filter_map(|cell| NonNull::new(cell as *mut Header)) {
                visit(cell, block.cell_size.get() as usize);
            }
        }
        self.large
            .cells()
            .filter(|(_, prefix)| prefix.marked.get())
            .for_each(|(cell, prefix)| visit(cell, prefix.size));
    }

    /// Frees what was not marked. `outside_bytes` is the outside memory that the newly marked cells hold.
    pub fn finish(&mut self, collection: Collection, marker: &Marker, outside_bytes: usize) {
        // SAFETY: nothing has been freed yet.
        let is_dead = |cell| unsafe { !Heap::is_marked(cell) };
        for finalizer in self.finalizers.extract_if(self.old_finalizers.., |finalizer| is_dead(finalizer.cell)) {
            // SAFETY: the cell is dead, and this is its only finalizer.
            unsafe { (finalizer.run)(finalizer.cell) };
        }
        self.old_finalizers = self.finalizers.len();
        self.large.sweep(collection == Collection::Full, self.footprint() > self.limit / 2);

        let mut blocks = std::mem::take(&mut self.young_blocks);
        if collection == Collection::Full {
            self.partial_blocks.iter_mut().for_each(Vec::clear);
            blocks = self.chunks.blocks_in_use().collect();
        }
        blocks.drain(..).for_each(|block| self.recycle(block));
        self.young_blocks = blocks;

        self.old_bytes += marker.marked_bytes + outside_bytes;
        self.outside_bytes = self.outside_bytes - std::mem::take(&mut self.young_outside_bytes) + outside_bytes;
        self.young_bytes = 0;
        self.collections += 1;
        self.set_budgets(Some(collection), marker.marked_bytes);
        self.release_spare_blocks();
    }

    /// Gives back the free blocks that will not be needed before the next full collection, or that the limit needs.
    fn release_spare_blocks(&mut self) {
        let expected = self.old_budget.saturating_sub(self.old_bytes) + self.young_budget;
        let room = self.limit.saturating_sub(self.footprint() + self.young_budget) / 2;
        let kept = expected.min(room.max(self.young_budget)) / BLOCK_SIZE;
        // With slack, so that a steady heap does not keep giving back what it is about to touch again.
        if self.free_blocks.len() <= kept + kept / 4 {
            return;
        }
        let mut spare: Vec<_> = self.free_blocks.drain(..self.free_blocks.len() - kept).collect();
        spare.sort_unstable_by_key(|block| block.address());
        for run in spare.chunk_by(|a, b| a.address() + BLOCK_SIZE == b.address()) {
            // SAFETY: the blocks are free, and zeroes are what a free block's metadata holds.
            unsafe { crate::system::release(run[0].address()..run[0].address() + run.len() * BLOCK_SIZE) };
        }
        self.released_blocks.append(&mut spare);
    }

    fn recycle(&mut self, block: Block) {
        let size = block.cell_size.get() as usize;
        if self.stress {
            let end = block.address() + block.allocated_end.get() as usize;
            let may_have_died = |&cell: &usize| self.old_bytes == 0 || cell < end;
            for cell in block.cells().take_while(may_have_died).filter(|&cell| !block.is_marked(cell)) {
                // SAFETY: the cell is free, and lies in the block.
                unsafe { std::slice::from_raw_parts_mut(cell as *mut u64, size / 8) }.fill(POISON);
            }
        }
        block.allocated_end.set(0);
        let live_bytes = block.marked_count.get() as usize * size;
        if live_bytes == 0 {
            block.cell_size.set(0);
            self.free_blocks.push(block);
            self.used_block_count -= 1;
        } else if live_bytes <= (BLOCK_SIZE - FIRST_CELL) / 4 * 3 {
            // A fuller block has runs too short to be worth finding.
            self.partial_blocks[usize::from(block.class.get())].push(block);
        }
    }

    pub(crate) fn set_budgets(&mut self, finished: Option<Collection>, marked_bytes: usize) {
        if finished != Some(Collection::Young) {
            self.old_budget = MIN_OLD_BUDGET.max(self.old_bytes * 2);
            // Past the limit, the user is stopping its work, and should not pay for a collection at each step of that.
            self.footprint_budget = self.limit.max(self.footprint().saturating_add(self.limit / 16));
            self.short_run_budget = ((self.old_bytes + MIN_YOUNG_BUDGET) / MARKED_BYTES_PER_RUN) as isize;
        }
        self.young_budget = match finished {
            // Verifying takes time in proportion to the heap, so the interval grows with it.
            _ if self.stress => (self.old_bytes / 4).max(2048),
            None => MIN_YOUNG_BUDGET,
            Some(Collection::Full) => self.young_budget,
            // A small nursery stays in the cache; a larger one gives cells longer to die.
            Some(Collection::Young) if marked_bytes > self.young_budget / 32 => {
                MAX_YOUNG_BUDGET.min(self.young_budget * 2)
            }
            Some(Collection::Young) if marked_bytes < self.young_budget / 512 => {
                MIN_YOUNG_BUDGET.max(self.young_budget / 4 * 3)
            }
            Some(Collection::Young) => self.young_budget,
        }
        .min(self.limit / 8);
    }
}

unsafe fn size_of_cell(cell: CellPointer) -> usize {
    // SAFETY: the caller gives a live cell of a heap.
    unsafe {
        if cell.as_ref().has(Header::LARGE) {
            Prefix::of(cell).size
        } else {
            Block::containing(cell.as_ptr() as usize).cell_size.get() as usize
        }
    }
}
