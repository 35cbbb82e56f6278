//! The backtracking machine that both executors implement.
//!
//! Its state is a position, 32-bit registers (two for each group, then two for each loop or lookaround that needs
//! them) and a stack. Failing pops an entry and hands it back to the instruction that pushed it; with nothing to pop,
//! the search moves on to the next start.

use std::ops::Range;

use crate::char_set::{ByteSet, CharSet};
use crate::text::{Unit, Width, is_inside_pair};

/// An instruction's index.
pub type Target = u32;

/// Every program starts with [`Instruction::Fail`], so that failing is a branch like any other.
pub const FAIL: Target = 0;
pub const ENTRY: Target = 1;

/// The index of the first register of a pair.
pub type Register = u32;

/// An index into [`Program::classes`].
pub type ClassId = u32;

/// A condition on one code unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// `unit | ignored == value`: one character, or two that differ in one bit.
    Masked {
        value: u16,
        ignored: u16,
    },
    Class(ClassId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Class {
    pub low: ByteSet,
    /// The members from 256 up.
    pub high: CharSet,
}

impl Class {
    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        u8::try_from(code).map_or_else(|_| self.high.contains(code), |byte| self.low.contains(byte))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Instruction {
    Fail,
    Match,
    Jump(Target),
    /// A backward jump, which polls for interrupts.
    Loop(Target),
    /// Makes a later failure resume at the target, from this position.
    Fork(Target),
    /// Tests a run of units, given in text order in [`Program::tests`], and moves over them if `consume` is set.
    Text {
        tests: Range<u32>,
        backward: bool,
        consume: bool,
        otherwise: Target,
    },
    Advance(i32),
    /// Tests one unit without moving. Where there is none, `or_edge` decides.
    Peek {
        test: Test,
        backward: bool,
        or_edge: bool,
        otherwise: Target,
    },
    /// Consumes a code point of one or two units.
    CodePoint {
        class: ClassId,
        backward: bool,
    },
    /// Fails between the halves of a surrogate pair.
    NotInsidePair,
    Scan(Scan),
    /// Jumps by the next unit if there is one below 256, else goes on.
    Switch(Box<[Target; 256]>),
    /// Makes a later failure restore a pair of registers; then unsets them if `clear` is set.
    Save {
        pair: Register,
        clear: bool,
    },
    StorePosition(Register),
    ResetCounter(Register),
    Increment(Register),
    JumpIfBelow {
        counter: Register,
        bound: u32,
        target: Target,
    },
    /// Fails if the position is still the one stored in the register.
    RequireProgress(Register),
    /// Records the stack height and the position.
    Mark(Register),
    /// Returns to both, dropping every choice made since.
    Cut(Register),
    BackReference {
        group: Register,
        backward: bool,
        ignore_case: bool,
    },
}

/// A greedy loop over single characters, which needs one stack entry at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scan {
    pub test: Test,
    /// The test is a class of code points. Such a scan has no `max`, and a `min` of one at most.
    pub pairs: bool,
    pub min: u32,
    pub max: u32,
    /// On failure, retreat to a unit that passes this test, or to the minimum. `None` if retreating cannot help.
    pub retreat_to: Option<Test>,
    /// The scan opens the pattern, so if this attempt fails, so would any that starts inside the run.
    pub skips_starts: bool,
}

/// A necessary condition on the unit at a fixed distance from the start of a match.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// Less than the minimum length.
    pub offset: u32,
    pub test: Test,
    /// The low bytes of the units that can be there.
    pub low_bytes: ByteSet,
}

/// What is known about where a match can start.
#[derive(Debug, Default)]
pub struct Plan {
    pub min_length: u32,
    pub only_at_start: bool,
    /// The longest match, if all matches reach the end of the subject.
    pub max_distance_from_end: Option<u32>,
    /// Most selective first.
    pub filters: Vec<Filter>,
    /// Whether few positions are expected to pass the filters.
    pub is_sparse: bool,
}

#[derive(Debug)]
pub struct Program {
    pub width: Width,
    pub unicode: bool,
    pub instructions: Vec<Instruction>,
    pub tests: Vec<Test>,
    pub classes: Vec<Class>,
    pub capture_registers: usize,
    pub register_count: usize,
    pub plan: Plan,
}

impl Program {
    #[inline]
    pub fn passes(&self, test: Test, unit: u32) -> bool {
        match test {
            Test::Masked { value, ignored } => unit | u32::from(ignored) == u32::from(value),
            Test::Class(class) => self.classes[class as usize].contains(unit),
        }
    }

    pub fn tests(&self, range: &Range<u32>) -> &[Test] {
        &self.tests[range.start as usize..range.end as usize]
    }

    /// The first and last position worth trying. The minimum length fits after the last.
    #[inline]
    pub fn start_range<U: Unit>(&self, text: &[U], start: usize, sticky: bool) -> Option<(usize, usize)> {
        let mut first = start - usize::from(self.unicode && is_inside_pair(text, start));
        let mut last = text.len().checked_sub(self.plan.min_length as usize)?;
        if self.plan.only_at_start {
            last = 0;
        }
        if sticky {
            last = last.min(first);
        }
        if let Some(distance) = self.plan.max_distance_from_end {
            first = first.max(text.len().saturating_sub(distance as usize));
        }
        (first <= last).then_some((first, last))
    }

    pub fn heap_size(&self) -> usize {
        let switches = self.instructions.iter().filter(|instruction| matches!(instruction, Instruction::Switch(_)));
        size_of_val(&self.instructions[..])
            + switches.count() * size_of::<[Target; 256]>()
            + size_of_val(&self.tests[..])
            + self.classes.iter().map(|class| size_of::<Class>() + class.high.heap_size()).sum::<usize>()
    }
}
