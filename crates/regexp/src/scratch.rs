//! The memory that a runtime's regular expressions share.

use std::sync::atomic::AtomicUsize;

use crate::UNSET;
use crate::native::SharedCodeMemory;
use crate::program::Program;

const INITIAL_ENTRIES: usize = 256;
/// A stack that grew past this is given back after the match.
const RETAINED_ENTRIES: usize = 1 << 16;
const DEFAULT_MAX_STACK_BYTES: usize = 128 << 20;

/// When patterns are translated to machine code, on systems that allow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeCode {
    Never,
    WhenWarm,
    Always,
}

/// An entry of the backtrack stack.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Entry {
    /// Who handles it: an instruction's index, or a code address.
    pub handler: u64,
    /// A position and a scan's minimum position, or a saved pair of registers.
    pub values: [u32; 2],
}

/// One call of an executor.
pub(crate) struct Search<'a, U> {
    pub text: &'a [U],
    /// The range of starts to try, from [`Program::start_range`].
    pub first: usize,
    pub last: usize,
    pub interrupt: &'a AtomicUsize,
}

/// One for each runtime. It allocates nothing until it is used.
pub struct Scratch {
    pub(crate) registers: Vec<u32>,
    /// The registers of the last search that succeeded.
    pub(crate) matched: Vec<u32>,
    pub(crate) stack: Vec<Entry>,
    max_entries: usize,
    pub(crate) native_code: NativeCode,
    pub(crate) code_memory: Option<SharedCodeMemory>,
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch::new(NativeCode::WhenWarm)
    }
}

impl Scratch {
    pub fn new(native_code: NativeCode) -> Scratch {
        let max_entries = DEFAULT_MAX_STACK_BYTES / size_of::<Entry>();
        Scratch {
            registers: Vec::new(),
            matched: Vec::new(),
            stack: Vec::new(),
            max_entries,
            native_code,
            code_memory: None,
        }
    }

    /// Starts with the start and end of each group of the last match. It is empty before the first.
    #[inline]
    pub fn captures(&self) -> &[u32] {
        &self.matched
    }

    /// Bounds the backtrack stack, between 4 KB and 2 GB. The default is 128 MB.
    pub fn set_max_stack_bytes(&mut self, bytes: usize) {
        self.max_entries = (bytes.min(i32::MAX as usize) / size_of::<Entry>()).max(INITIAL_ENTRIES);
        self.stack = Vec::new();
    }

    /// The stack, the registers and the machine code of all live patterns.
    pub fn heap_size(&self) -> usize {
        size_of_val(&self.stack[..])
            + size_of_val(&self.registers[..])
            + size_of_val(self.captures())
            + self.code_size()
    }

    pub fn code_size(&self) -> usize {
        self.code_memory.as_ref().map_or(0, |memory| memory.lock().bytes_in_use())
    }

    #[inline]
    pub(crate) fn prepare(&mut self, program: &Program) {
        if self.registers.len() < program.register_count {
            self.registers.resize(program.register_count, UNSET);
        }
        if self.stack.is_empty() {
            self.stack.resize(INITIAL_ENTRIES, Entry::default());
        }
    }

    /// False at the limit. The old entries are dropped.
    #[cold]
    pub(crate) fn grow_stack(&mut self) -> bool {
        let entries = (self.stack.len() * 4).min(self.max_entries);
        if entries <= self.stack.len() {
            return false;
        }
        self.stack = Vec::new();
        let is_granted = self.stack.try_reserve_exact(entries).is_ok();
        if is_granted {
            self.stack.resize(entries, Entry::default());
        }
        is_granted
    }

    #[inline]
    pub(crate) fn trim_stack(&mut self) {
        if self.stack.len() > RETAINED_ENTRIES {
            self.stack = Vec::new();
        }
    }
}
