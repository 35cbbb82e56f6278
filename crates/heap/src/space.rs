//! Allocation and the write barrier.

use crate::block::{BLOCK_SIZE, Block, Chunks, FIRST_CELL};
use crate::header::{Barrier, CARD_SHIFT, CellPointer, Header};
use crate::large::{LargeSpace, Prefix};
use std::ptr::NonNull;

const CLASS_SIZES: [u16; 32] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 112, 128, 144, 160, 192, 224, 256, 304, 368, 448, 544, 680, 864, 1104,
    1456, 1888, 2472, 3216, 4024, 5360, 8048,
];
pub const MAX_SMALL_SIZE: usize = CLASS_SIZES[CLASS_SIZES.len() - 1] as usize;
const _: () = assert!(4 * MAX_SMALL_SIZE <= BLOCK_SIZE - FIRST_CELL);

const CLASS_BY_WORDS: [u8; MAX_SMALL_SIZE / 8 + 1] = {
    let mut table = [0; MAX_SMALL_SIZE / 8 + 1];
    let (mut words, mut class) = (0, 0);
    while words < table.len() {
        if words * 8 > CLASS_SIZES[class] as usize {
            class += 1;
        }
        table[words] = class as u8;
        words += 1;
    }
    table
};

/// Under stress, a run has at most this many cells, so that compiled code too reaches the collector often.
const STRESS_RUN_CELLS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SizeClass(u8);

impl SizeClass {
    /// The smallest class that holds `size` bytes.
    #[inline]
    pub const fn of(size: usize) -> Option<SizeClass> {
        if size <= MAX_SMALL_SIZE { Some(SizeClass(CLASS_BY_WORDS[size.div_ceil(8)])) } else { None }
    }

    #[inline]
    pub const fn size(self) -> usize {
        CLASS_SIZES[self.index()] as usize
    }

    /// Where a [`Heap`] keeps this class's cursor. The next word is its limit.
    pub const fn cursor_offset(self) -> usize {
        std::mem::offset_of!(Heap, runs) + self.index() * size_of::<Run>()
    }

    #[inline]
    const fn index(self) -> usize {
        self.0 as usize % CLASS_SIZES.len()
    }
}

/// Free cells that allocation bumps through.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Run {
    pub cursor: usize,
    pub limit: usize,
}

pub(crate) struct Finalizer {
    pub cell: CellPointer,
    pub run: unsafe fn(CellPointer),
}

#[derive(Default)]
#[repr(C)]
pub struct Heap {
    pub(crate) runs: [Run; CLASS_SIZES.len()],
    /// For each class, blocks with free cells that allocation has not entered since the last collection.
    pub(crate) partial_blocks: [Vec<Block>; CLASS_SIZES.len()],
    pub(crate) free_blocks: Vec<Block>,
    /// Free blocks whose memory has gone back to the system.
    pub(crate) released_blocks: Vec<Block>,
    pub(crate) used_block_count: usize,
    /// The blocks that allocation has entered since the last collection.
    pub(crate) young_blocks: Vec<Block>,
    pub(crate) chunks: Chunks,
    pub(crate) large: LargeSpace,
    pub(crate) remembered: Vec<CellPointer>,
    /// Oldest first. Those from `old_finalizers` on belong to young cells.
    pub(crate) finalizers: Vec<Finalizer>,
    pub(crate) old_finalizers: usize,
    /// Bytes allocated since the last collection, outside memory included.
    pub(crate) young_bytes: usize,
    pub(crate) young_budget: usize,
    /// Bytes in marked cells, and outside memory that only a full collection can free.
    pub(crate) old_bytes: usize,
    pub(crate) old_budget: usize,
    /// Outside memory, as of the last full collection and as counted since.
    pub(crate) outside_bytes: usize,
    /// The part of that which young cells hold.
    pub(crate) young_outside_bytes: usize,
    pub(crate) limit: usize,
    /// The footprint at which a full collection is to find out whether the limit holds.
    pub(crate) footprint_budget: usize,
    /// How many more short runs are worth a full collection, which may find that what splits them has died.
    pub(crate) short_run_budget: isize,
    pub(crate) collections: u64,
    /// A bit for each kind of cell that a pointer just past its end keeps alive.
    pub(crate) sliced_kinds: u64,
    pub(crate) stress: bool,
}

impl Heap {
    /// `sliced_kinds` has a bit for each kind of cell that native code takes slices of, since a slice may be held as
    /// its end. Under `stress`, the heap asks for collections very often and poisons dead cells.
    pub fn new(sliced_kinds: u64, limit: usize, stress: bool) -> Heap {
        let mut heap = Heap::default();
        (heap.sliced_kinds, heap.limit, heap.stress) = (sliced_kinds, limit, stress);
        heap.set_budgets(None, 0);
        heap
    }

    /// The memory that cells take and hold, garbage and gaps included.
    #[inline]
    pub fn footprint(&self) -> usize {
        self.used_block_count * BLOCK_SIZE + self.large.bytes + self.outside_bytes
    }

    /// The heap collects so as to keep its footprint below this. Whether it could is for its user to check.
    #[inline]
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Takes a cell from the class's current run, if that has one.
    #[inline]
    pub fn allocate_fast(&mut self, class: SizeClass) -> Option<CellPointer> {
        let run = &mut self.runs[class.index()];
        let (cell, next) = (run.cursor, run.cursor + class.size());
        if next > run.limit {
            return None;
        }
        run.cursor = next;
        // SAFETY: the run is not empty, so it lies in a block.
        Some(unsafe { NonNull::new_unchecked(cell as *mut Header) })
    }

    /// Takes a cell from a new run. The caller first collects if [`Heap::wanted_collection`] says so.
    pub fn allocate_slow(&mut self, class: SizeClass) -> CellPointer {
        loop {
            if let Some(cell) = self.allocate_fast(class) {
                return cell;
            }
            let limit = self.runs[class.index()].limit;
            // SAFETY: a run that is not empty ends in or just past its block.
            let current = (limit != 0).then(|| unsafe { Block::containing(limit - 1) });
            let next = current.and_then(|block| Some((block, block.free_run(limit - block.address())?)));
            let (block, (start, mut end)) = next.unwrap_or_else(|| {
                let block = self.enter_block(class);
                (block, block.free_run(FIRST_CELL).expect("the block has a free cell"))
            });
            self.short_run_budget -= isize::from(block.marked_count.get() != 0);
            if self.stress {
                end = end.min(start + STRESS_RUN_CELLS * class.size());
            }
            block.allocated_end.set(end as u32);
            self.young_bytes += end - start;
            self.runs[class.index()] = Run { cursor: block.address() + start, limit: block.address() + end };
        }
    }

    fn enter_block(&mut self, class: SizeClass) -> Block {
        let block = self.partial_blocks[class.index()].pop().unwrap_or_else(|| {
            let block = self
                .free_blocks
                .pop()
                .or_else(|| self.released_blocks.pop())
                .unwrap_or_else(|| self.chunks.take_block());
            self.used_block_count += 1;
            block.cell_size.set(class.size() as u32);
            block.class.set(class.0);
            block
        });
        self.young_blocks.push(block);
        block
    }

    /// A cell of more than [`MAX_SMALL_SIZE`] bytes. Its header must get the flag [`Header::LARGE`].
    pub fn allocate_large(&mut self, size: usize, has_cards: bool) -> CellPointer {
        self.young_bytes += size;
        self.large.allocate(size, has_cards)
    }

    /// Has `run` called once `cell` is dead, or when the heap is dropped.
    ///
    /// # Safety
    /// `cell` is live, and `run` touches no other cell.
    pub unsafe fn add_finalizer(&mut self, cell: CellPointer, run: unsafe fn(CellPointer)) {
        self.finalizers.push(Finalizer { cell, run });
    }

    /// Counts outside memory that a young cell holds, so that collections keep pace with it.
    pub fn count_young_bytes(&mut self, bytes: usize) {
        self.young_bytes += bytes;
        self.young_outside_bytes += bytes;
        self.outside_bytes += bytes;
    }

    /// Counts outside memory that only a full collection can free.
    pub fn count_old_bytes(&mut self, bytes: usize) {
        self.old_bytes += bytes;
        self.outside_bytes += bytes;
    }

    /// The slow path of the barrier, for a store to the `length` bytes at `slot` in `cell`.
    ///
    /// # Safety
    /// `cell` is live, and holds those bytes.
    #[cold]
    pub unsafe fn remember(&mut self, cell: CellPointer, slot: usize, length: usize) {
        // SAFETY: the cell is live.
        let barrier = unsafe { &cell.as_ref().barrier };
        match barrier.get() {
            Barrier::None => return,
            Barrier::Old => {
                barrier.set(Barrier::None);
                return self.remembered.push(cell);
            }
            Barrier::OldCarded => {
                barrier.set(Barrier::Carded);
                self.remembered.push(cell);
            }
            Barrier::Carded => {}
        }
        let offset = slot - cell.as_ptr() as usize;
        // SAFETY: only large cells have cards.
        let cards = unsafe { Prefix::of(cell) }.cards();
        cards[offset >> CARD_SHIFT..(offset + length).div_ceil(1 << CARD_SHIFT)].iter().for_each(|card| card.set(1));
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for finalizer in &self.finalizers {
            // SAFETY: the cell has not been finalized, and its memory is still there.
            unsafe { (finalizer.run)(finalizer.cell) };
        }
    }
}
