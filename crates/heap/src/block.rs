//! Aligned blocks of equal cells, and the chunks that they are cut from.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::cell::Cell;
use std::ptr::NonNull;

pub const BLOCK_SIZE: usize = 32 * 1024;
const GRANULE: usize = 8;
const MARK_WORDS: usize = BLOCK_SIZE / GRANULE / 64;
/// The offset of a block's first cell.
pub const FIRST_CELL: usize = size_of::<Metadata>();
const MAX_CHUNK_BLOCKS: usize = 128;

#[repr(C, align(64))]
pub struct Metadata {
    /// Zero in a free block.
    pub cell_size: Cell<u32>,
    pub marked_count: Cell<u32>,
    /// Every unmarked cell below this offset was allocated since the last collection.
    pub allocated_end: Cell<u32>,
    pub class: Cell<u8>,
    marks: [Cell<u64>; MARK_WORDS],
}

/// A block of a live heap.
#[derive(Clone, Copy)]
pub struct Block(NonNull<Metadata>);

impl std::ops::Deref for Block {
    type Target = Metadata;

    #[inline]
    fn deref(&self) -> &Metadata {
        // SAFETY: a `Block` is made only from an initialized block, which lasts as long as its heap.
        unsafe { self.0.as_ref() }
    }
}

impl Block {
    /// # Safety
    /// `address` lies in a block that `Chunks::take_block` gave out.
    #[inline]
    pub unsafe fn containing(address: usize) -> Block {
        // SAFETY: a block is not at address zero.
        Block(unsafe { NonNull::new_unchecked((address & !(BLOCK_SIZE - 1)) as *mut Metadata) })
    }

    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// The offset past the last whole cell.
    pub fn cells_end(self) -> usize {
        BLOCK_SIZE - (BLOCK_SIZE - FIRST_CELL) % self.cell_size.get() as usize
    }

    #[inline]
    fn mark_bit(&self, address: usize) -> (&Cell<u64>, u64) {
        let granule = address % BLOCK_SIZE / GRANULE;
        (&self.marks[granule / 64], 1 << (granule % 64))
    }

    #[inline]
    pub fn is_marked(self, address: usize) -> bool {
        let (word, bit) = self.mark_bit(address);
        word.get() & bit != 0
    }

    /// Returns whether the cell was unmarked.
    #[inline]
    pub fn mark(self, address: usize) -> bool {
        let (word, bit) = self.mark_bit(address);
        let was_unmarked = word.get() & bit == 0;
        if was_unmarked {
            word.set(word.get() | bit);
            self.marked_count.set(self.marked_count.get() + 1);
        }
        was_unmarked
    }

    pub fn clear_marks(self) {
        self.marks.iter().for_each(|word| word.set(0));
        self.marked_count.set(0);
    }

    /// The offset of the first marked cell at or after `offset`.
    fn next_marked(self, offset: usize) -> Option<usize> {
        let granule = offset / GRANULE;
        let mut index = granule / 64;
        let mut word = self.marks[index].get() & (u64::MAX << (granule % 64));
        while word == 0 {
            index += 1;
            word = self.marks.get(index)?.get();
        }
        Some((index * 64 + word.trailing_zeros() as usize) * GRANULE)
    }

    /// The first run of unmarked cells from the cell at `offset` on, as offsets.
    pub fn free_run(self, mut offset: usize) -> Option<(usize, usize)> {
        let (size, end) = (self.cell_size.get() as usize, self.cells_end());
        if self.marked_count.get() == 0 {
            return (offset < end).then_some((offset, end));
        }
        while offset < end && self.is_marked(offset) {
            offset += size;
        }
        (offset < end).then(|| (offset, self.next_marked(offset).unwrap_or(end)))
    }

    /// The address of each cell.
    pub fn cells(self) -> impl Iterator<Item = usize> {
        (self.address() + FIRST_CELL..self.address() + self.cells_end()).step_by(self.cell_size.get() as usize)
    }

    /// The start of the live cell that `address` points into.
    pub fn live_cell_at(self, address: usize) -> Option<usize> {
        let size = self.cell_size.get() as usize;
        let index = (address % BLOCK_SIZE).checked_sub(FIRST_CELL)?.checked_div(size)?;
        let offset = FIRST_CELL + index * size;
        (self.is_marked(offset) || offset < self.allocated_end.get() as usize).then(|| self.address() + offset)
    }
}

struct Chunk {
    start: usize,
    /// Blocks from here on have never been touched.
    used_end: usize,
    layout: Layout,
}

/// The memory behind a heap's blocks.
#[derive(Default)]
pub struct Chunks {
    /// In order of address.
    chunks: Vec<Chunk>,
    newest: usize,
}

impl Chunks {
    /// A block that has never been used, with no marks.
    pub fn take_block(&mut self) -> Block {
        if self.chunks.get(self.newest).is_none_or(|chunk| chunk.used_end == chunk.start + chunk.layout.size()) {
            self.add_chunk();
        }
        let chunk = &mut self.chunks[self.newest];
        let address = chunk.used_end;
        chunk.used_end += BLOCK_SIZE;
        // SAFETY: the block lies in the chunk, and zeroes are valid metadata.
        unsafe {
            (address as *mut Metadata).write_bytes(0, 1);
            Block::containing(address)
        }
    }

    fn add_chunk(&mut self) {
        // Doubling keeps a small heap small, and a large one in few pieces.
        let blocks = (16 << self.chunks.len().min(8)).min(MAX_CHUNK_BLOCKS);
        let layout = Layout::from_size_align(blocks * BLOCK_SIZE, BLOCK_SIZE).expect("a valid layout");
        // SAFETY: the size is not zero.
        let start = unsafe { alloc(layout) } as usize;
        if start == 0 {
            handle_alloc_error(layout);
        }
        #[cfg(target_os = "linux")]
        if blocks == MAX_CHUNK_BLOCKS {
            // SAFETY: advice about memory that we own. A heap this big gains from fewer faults and TLB misses.
            unsafe { libc::madvise(start as *mut _, layout.size(), libc::MADV_HUGEPAGE) };
        }
        self.newest = self.chunks.partition_point(|chunk| chunk.start < start);
        self.chunks.insert(self.newest, Chunk { start, used_end: start, layout });
    }

    pub fn block_at(&self, address: usize) -> Option<Block> {
        let chunk = self.chunks[..self.chunks.partition_point(|chunk| chunk.start <= address)].last()?;
        // SAFETY: every block below `used_end` was given out.
        (address < chunk.used_end).then(|| unsafe { Block::containing(address) })
    }

    /// Every block that holds cells.
    pub fn blocks_in_use(&self) -> impl Iterator<Item = Block> {
        let addresses = self.chunks.iter().flat_map(|chunk| (chunk.start..chunk.used_end).step_by(BLOCK_SIZE));
        // SAFETY: every block below `used_end` was given out.
        addresses.map(|address| unsafe { Block::containing(address) }).filter(|block| block.cell_size.get() != 0)
    }
}

impl Drop for Chunks {
    fn drop(&mut self) {
        for chunk in &self.chunks {
            // SAFETY: allocated in `add_chunk` with this layout.
            unsafe { dealloc(chunk.start as *mut u8, chunk.layout) };
        }
    }
}
