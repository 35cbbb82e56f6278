//! Executable memory, owned by one runtime.
//!
//! A page is never writable and executable at once: it is opened for a write and closed again. That is sound because
//! the owner's thread is the only one that runs this code, and it is in Rust while it writes. Mappings are private, so
//! a forked child gets copies.

use std::collections::{BTreeMap, BTreeSet};

/// Every block starts at a multiple of this.
pub const CODE_ALIGNMENT: usize = 32;

/// A multiple of every page size.
const CHUNK_SIZE: usize = 256 * 1024;

/// Installed code. It stays valid until it is freed or its [`CodeMemory`] is dropped.
#[derive(Debug, PartialEq, Eq)]
pub struct CodeBlock {
    address: usize,
    size: usize,
}

impl CodeBlock {
    pub fn address(&self) -> usize {
        self.address
    }

    pub fn as_ptr(&self) -> *const u8 {
        std::ptr::with_exposed_provenance(self.address)
    }

    /// The length of the code, in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.address) < self.size
    }
}

#[derive(Default)]
pub struct CodeMemory {
    /// By start address.
    chunks: BTreeMap<usize, system::Mapping>,
    /// Unused ranges, each within one chunk: size by address, for merging.
    gaps: BTreeMap<usize, usize>,
    /// The same ranges as (size, address), for finding the best fit.
    gaps_by_size: BTreeSet<(usize, usize)>,
    bytes_in_use: usize,
}

impl CodeMemory {
    /// Maps nothing until the first installation.
    pub fn new() -> CodeMemory {
        CodeMemory::default()
    }

    /// Copies position-independent code into executable memory. `None` where the system refuses.
    pub fn install(&mut self, code: &[u8]) -> Option<CodeBlock> {
        let size = footprint(code.len());
        if self.gaps_by_size.last().is_none_or(|&(largest, _)| largest < size) {
            let chunk = system::Mapping::new(size.next_multiple_of(CHUNK_SIZE))?;
            self.add_gap(chunk.start(), chunk.size());
            self.chunks.insert(chunk.start(), chunk);
        }
        let &(available, address) = self.gaps_by_size.range((size, 0)..).next()?;
        if !self.chunk_of(address).write(address, code) {
            return None;
        }
        self.remove_gap(address);
        if available > size {
            self.add_gap(address + size, available - size);
        }
        self.bytes_in_use += size;
        Some(CodeBlock { address, size: code.len() })
    }

    /// Overwrites part of a block. False if the system refused.
    #[must_use]
    pub fn patch(&mut self, block: &CodeBlock, offset: usize, bytes: &[u8]) -> bool {
        assert!(offset <= block.size && bytes.len() <= block.size - offset, "a patch stays inside its block");
        self.chunk_of(block.address).write(block.address + offset, bytes)
    }

    /// Makes the block's memory available again. No frame may still return into it.
    pub fn free(&mut self, block: CodeBlock) {
        let chunk = self.chunk_of(block.address);
        let whole = (chunk.start(), chunk.start() + chunk.size());
        let (mut start, mut end) = (block.address, block.address + footprint(block.size));
        self.bytes_in_use -= end - start;
        if end < whole.1 {
            end += self.remove_gap(end);
        }
        if let Some((&address, &size)) = self.gaps.range(whole.0..start).next_back()
            && address + size == start
        {
            start -= self.remove_gap(address);
        }
        if (start, end) == whole && self.chunks.len() > 1 {
            self.chunks.remove(&start);
        } else {
            self.add_gap(start, end - start);
        }
    }

    /// The size of all live blocks, with their padding.
    pub fn bytes_in_use(&self) -> usize {
        self.bytes_in_use
    }

    fn chunk_of(&mut self, address: usize) -> &mut system::Mapping {
        let chunk = self.chunks.range_mut(..=address).next_back().map(|(_, chunk)| chunk);
        chunk.filter(|chunk| address - chunk.start() < chunk.size()).expect("the block is from this code memory")
    }

    fn add_gap(&mut self, address: usize, size: usize) {
        self.gaps.insert(address, size);
        self.gaps_by_size.insert((size, address));
    }

    /// Returns the size of the gap that started at `address`, or 0.
    fn remove_gap(&mut self, address: usize) -> usize {
        let size = self.gaps.remove(&address).unwrap_or(0);
        self.gaps_by_size.remove(&(size, address));
        size
    }
}

fn footprint(size: usize) -> usize {
    size.max(1).next_multiple_of(CODE_ALIGNMENT)
}

#[cfg(unix)]
mod system {
    use std::ptr;

    const EXECUTABLE: libc::c_int = libc::PROT_READ | libc::PROT_EXEC;
    const WRITABLE: libc::c_int = libc::PROT_READ | libc::PROT_WRITE;

    pub struct Mapping {
        start: usize,
        size: usize,
        page_size: usize,
    }

    impl Mapping {
        pub fn new(size: usize) -> Option<Mapping> {
            // SAFETY: sysconf has no preconditions.
            let page_size = usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?;
            // SAFETY: a new anonymous mapping at an address of the system's choice overlaps nothing.
            let start =
                unsafe { libc::mmap(ptr::null_mut(), size, EXECUTABLE, libc::MAP_PRIVATE | libc::MAP_ANON, -1, 0) };
            (start != libc::MAP_FAILED).then(|| Mapping { start: start.expose_provenance(), size, page_size })
        }

        pub fn start(&self) -> usize {
            self.start
        }

        pub fn size(&self) -> usize {
            self.size
        }

        pub fn write(&mut self, address: usize, bytes: &[u8]) -> bool {
            let end = address + bytes.len();
            assert!(self.start <= address && end <= self.start + self.size);
            let first_page = address - address % self.page_size;
            let pages = ptr::with_exposed_provenance_mut(first_page);
            let length = end.next_multiple_of(self.page_size) - first_page;
            // SAFETY: the range is inside this mapping, and is written only once it is writable.
            unsafe {
                if libc::mprotect(pages, length, WRITABLE) != 0 {
                    return false;
                }
                ptr::copy(bytes.as_ptr(), ptr::with_exposed_provenance_mut(address), bytes.len());
                libc::mprotect(pages, length, EXECUTABLE) == 0
            }
        }
    }

    impl Drop for Mapping {
        fn drop(&mut self) {
            // SAFETY: this is the whole of a mapping that we own.
            unsafe { libc::munmap(ptr::with_exposed_provenance_mut(self.start), self.size) };
        }
    }
}

#[cfg(not(unix))]
mod system {
    /// There is no executable memory on this target.
    pub enum Mapping {}

    impl Mapping {
        pub fn new(_size: usize) -> Option<Mapping> {
            None
        }

        pub fn start(&self) -> usize {
            match *self {}
        }

        pub fn size(&self) -> usize {
            match *self {}
        }

        pub fn write(&mut self, _address: usize, _bytes: &[u8]) -> bool {
            match *self {}
        }
    }
}

#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::x64::assembler::{Assembler, RAX};

    fn returning(value: u32, padding: usize) -> Vec<u8> {
        let mut asm = Assembler::new();
        asm.mov_imm(RAX, value.into());
        asm.nop(padding);
        asm.ret();
        asm.finish()
    }

    fn run(block: &CodeBlock) -> u32 {
        // SAFETY: the block is live and holds the output of `returning`.
        unsafe { std::mem::transmute::<*const u8, extern "C" fn() -> u32>(block.as_ptr())() }
    }

    #[test]
    fn code_is_patched_moves_between_threads_and_is_left_unwritable() {
        let mut memory = CodeMemory::new();
        let block = memory.install(&returning(1, 0)).unwrap();
        assert_eq!(run(&block), 1);
        std::thread::scope(|scope| assert!(scope.spawn(|| memory.patch(&block, 1, &[2])).join().unwrap()));
        assert_eq!(run(&block), 2);
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let line = maps
            .lines()
            .rfind(|line| usize::from_str_radix(line.split('-').next().unwrap(), 16).unwrap() <= block.address());
        assert_eq!(line.unwrap().split(' ').nth(1), Some("r-xp"));
    }

    #[test]
    fn freed_blocks_are_merged_and_reused() {
        let mut memory = CodeMemory::new();
        let mut live = Vec::new();
        for value in 0..600 {
            let padding = if value % 100 == 99 { CHUNK_SIZE } else { value as usize * 7919 % 5000 };
            live.push((value, memory.install(&returning(value, padding)).unwrap()));
            if value % 3 == 2 {
                memory.free(live.swap_remove(value as usize * 31 % live.len()).1);
            }
        }
        for (value, block) in live {
            assert_eq!((run(&block), block.address() % CODE_ALIGNMENT), (value, 0));
            memory.free(block);
        }
        assert_eq!((memory.bytes_in_use(), memory.chunks.len(), memory.gaps.len()), (0, 1, 1));
        let chunk = *memory.chunks.keys().next().unwrap();
        assert_eq!(memory.install(&returning(0, 0)).unwrap().address(), chunk);
    }
}
