//! ECMAScript regular expressions over Latin-1 and UTF-16 text.
//!
//! ```text
//! pattern → parser → tree → compiler → program → interpreter
//!                                              └→ native code
//! ```
//!
//! [`Regex::new`] only parses. A program is compiled for each subject width on first use, because a Latin-1 subject
//! rules out much of a pattern, and is translated to machine code once it has done enough work to repay that.

#![deny(unsafe_code)]

mod case;
mod char_set;
mod compiler;
mod error;
mod flags;
mod interpreter;
#[allow(unsafe_code)]
mod native;
mod parser;
mod program;
mod properties;
mod scratch;
mod text;
mod tree;

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;

pub use error::Error;
pub use flags::Flags;
pub use scratch::{NativeCode, Scratch};

use program::Program;
use scratch::Search;
use text::{Unit, Width};
use tree::Tree;

/// Both ends of a group that took no part in the match.
pub const UNSET: u32 = u32::MAX;

/// The value of the interrupt word that stops a match.
pub const INTERRUPT_REQUESTED: usize = usize::MAX;

/// Text to search, of fewer than 2³¹ units.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// What can end a match early.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// Polled while matching; see [`INTERRUPT_REQUESTED`].
    pub interrupt: &'a AtomicUsize,
    /// The lowest native stack address that compiling may reach. Matching does not recurse.
    pub stack_limit: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    Match,
    NoMatch,
    /// Handle the interrupt, then call again to start over.
    Interrupted,
    /// The backtrack stack reached its limit, or the pattern was too deep or large to compile.
    OutOfStack,
}

/// A group name and, in order, the groups that bear it. At most one of them takes part in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: Vec<u16>,
    pub groups: Vec<u32>,
}

/// Reports a pattern's early errors, without building its character sets.
pub fn validate(pattern: &[u16], flags: Flags, stack_limit: usize) -> Result<(), Error> {
    parser::parse(pattern, flags, parser::Goal::Validate, stack_limit).map(drop)
}

pub struct Regex {
    flags: Flags,
    tree: Tree,
    /// By subject width.
    matchers: [RefCell<Option<Box<Matcher>>>; 2],
}

struct Matcher {
    program: Program,
    /// Work done in the interpreter, roughly in subject units.
    heat: usize,
    native: native::State,
}

impl Regex {
    /// `stack_limit` is the lowest native stack address that parsing may reach.
    pub fn new(pattern: &[u16], flags: Flags, stack_limit: usize) -> Result<Regex, Error> {
        let tree = parser::parse(pattern, flags, parser::Goal::Compile, stack_limit)?;
        Ok(Regex { flags, tree, matchers: Default::default() })
    }

    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, counting the whole match as group 0.
    pub fn capture_count(&self) -> usize {
        self.tree.group_count as usize
    }

    /// In order of first appearance.
    pub fn group_names(&self) -> &[GroupName] {
        &self.tree.names
    }

    /// An estimate of the memory held, which grows on first use. [`Scratch::heap_size`] counts the machine code.
    pub fn heap_size(&self) -> usize {
        let programs = self.matchers.iter().filter_map(|slot| Some(slot.borrow().as_ref()?.program.heap_size()));
        self.tree.heap_size() + programs.sum::<usize>()
    }

    /// Finds the first match at or after `start`, or only at `start` if the pattern is sticky.
    ///
    /// On a match, `captures[2 * n]` and `captures[2 * n + 1]` are group n's start and end, or [`UNSET`]; otherwise
    /// `captures` is untouched. It may be as short as the caller likes: only the slots that fit are written.
    #[inline]
    pub fn exec(
        &self,
        scratch: &mut Scratch,
        subject: Subject<'_>,
        start: usize,
        captures: &mut [u32],
        limits: Limits<'_>,
    ) -> Outcome {
        let outcome = self.find(self.flags.contains(Flags::STICKY), scratch, subject, start, limits);
        if outcome == Outcome::Match {
            let count = captures.len().min(2 * self.capture_count());
            captures[..count].copy_from_slice(&scratch.captures()[..count]);
        }
        outcome
    }

    /// As [`exec`](Self::exec), whatever the pattern's own sticky flag says, leaving the groups in
    /// [`Scratch::captures`].
    #[inline]
    pub fn find(
        &self,
        sticky: bool,
        scratch: &mut Scratch,
        subject: Subject<'_>,
        start: usize,
        limits: Limits<'_>,
    ) -> Outcome {
        let outcome = match subject {
            Subject::Latin1(text) => self.search(sticky, scratch, text, start, limits),
            Subject::Utf16(text) => self.search(sticky, scratch, text, start, limits),
        };
        if outcome == Outcome::Match {
            // A copy would load in wide words what was just stored in narrow ones, which stalls.
            std::mem::swap(&mut scratch.registers, &mut scratch.matched);
        }
        outcome
    }

    #[inline]
    fn search<U: Unit>(
        &self,
        sticky: bool,
        scratch: &mut Scratch,
        text: &[U],
        start: usize,
        limits: Limits<'_>,
    ) -> Outcome {
        assert!(text.len() <= i32::MAX as usize, "the subject is too long");
        let mut slot = self.matchers[U::WIDTH as usize].borrow_mut();
        if slot.is_none() {
            *slot = self.compile(U::WIDTH, limits.stack_limit);
        }
        let Some(matcher) = slot.as_deref_mut() else { return Outcome::OutOfStack };
        let Some((mut first, last)) = matcher.program.start_range(text, start, sticky) else { return Outcome::NoMatch };
        if !matcher.native.is_settled(scratch) {
            matcher.warm_up(text.len() - first, scratch);
        }
        loop {
            scratch.prepare(&matcher.program);
            let search = Search { text, first, last, interrupt: limits.interrupt };
            let outcome = match matcher.native.run(&search, scratch) {
                Some(outcome) => outcome,
                None => interpreter::run(&matcher.program, &search, scratch),
            };
            if outcome != Outcome::OutOfStack || !scratch.grow_stack() {
                scratch.trim_stack();
                return outcome;
            }
            // Repeating the attempt on a larger stack spares the executors from moving theirs.
            first = scratch.registers[0] as usize;
        }
    }

    #[cold]
    fn compile(&self, width: Width, stack_limit: usize) -> Option<Box<Matcher>> {
        let program = compiler::compile(&self.tree, width, stack_limit).ok()?;
        Some(Box::new(Matcher { program, heat: 0, native: native::State::default() }))
    }
}

impl Matcher {
    fn warm_up(&mut self, subject_length: usize, scratch: &mut Scratch) {
        const HEAT_PER_CALL: usize = 16;
        const HOT: usize = 2000;
        self.heat = self.heat.saturating_add(HEAT_PER_CALL + subject_length);
        match scratch.native_code {
            NativeCode::Never => {}
            NativeCode::WhenWarm if self.heat < HOT => {}
            NativeCode::WhenWarm | NativeCode::Always => self.native.compile(&self.program, scratch),
        }
    }
}
