//! What the back end is asked for, and what it gives back.

use crate::Exits;
use kickdown_ir::Origin;
use std::fmt;

#[derive(Clone, Debug)]
pub struct Options {
    /// Makes each guard first count down the word at `Target::forced_exit_offset`, and exit when that runs out. The
    /// seed gives each guard a step of 1 or 2, so that a fixed count does not always end at the same guard.
    pub forced_exits: Option<u64>,
    /// Off only to show that element accesses need their owners.
    pub keep_owners_alive: bool,
    /// Runs the register allocator's checker.
    pub check_allocation: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { forced_exits: None, keep_owners_alive: true, check_allocation: cfg!(debug_assertions) }
    }
}

#[derive(Clone, Debug)]
pub enum CompileError {
    /// The function has more values, or more of them live at once, than the tables can number.
    TooLarge,
    RegisterAllocation(String),
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            CompileError::TooLarge => f.write_str("the function is too large to compile"),
            CompileError::RegisterAllocation(reason) => write!(f, "register allocation failed: {reason}"),
        }
    }
}

impl std::error::Error for CompileError {}

/// Bytes to write over installed code.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub offset: u32,
    pub bytes: [u8; 5],
}

/// Position-independent code. Offsets count from its start, which is the entry that checks the argument count.
#[derive(Debug, Default)]
pub struct CompiledCode {
    /// Nothing else here needs them, so they may be taken once installed.
    pub bytes: Vec<u8>,
    /// Where the instructions end and the tables and constants start.
    pub instructions_end: u32,
    /// The entry for callers that fill the argument registers themselves.
    pub direct_entry: u32,
    /// The frame pointer minus the stack pointer. The caller's stack pointer is 16 above the frame pointer.
    pub frame_size: u32,
    pub exits: Exits,
    /// Once these are applied, each frame leaves as soon as a call that may have invalidated the code returns.
    pub invalidation_patches: Vec<Patch>,
    /// The return offset and origin of each call that can throw or run script code, in order.
    pub call_sites: Vec<(u32, Origin)>,
}

impl CompiledCode {
    pub fn call_origin(&self, return_offset: u32) -> Option<Origin> {
        let index = self.call_sites.binary_search_by_key(&return_offset, |site| site.0).ok()?;
        Some(self.call_sites[index].1)
    }
}
