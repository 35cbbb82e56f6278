//! The machine-code executor: owning the code and calling it.

mod characters;
mod generator;
mod vectors;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kickdown_backend::memory::{CodeBlock, CodeMemory};

use crate::program::Program;
use crate::scratch::{Entry, Scratch, Search};
use crate::text::{Unit, Width};
use crate::{Outcome, case};

/// Larger programs stay in the interpreter.
const MAX_PROGRAM_BYTES: usize = 8 << 20;

/// Generated code returns an index into this.
const OUTCOMES: [Outcome; 4] = [Outcome::Match, Outcome::NoMatch, Outcome::Interrupted, Outcome::OutOfStack];

/// Shared so that a pattern can free its code when it is dropped, with no access to the scratch.
#[derive(Clone, Default)]
pub struct SharedCodeMemory(Arc<Mutex<CodeMemory>>);

impl SharedCodeMemory {
    pub fn lock(&self) -> MutexGuard<'_, CodeMemory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The arguments that generated code leaves in memory.
#[repr(C)]
struct Frame {
    last_start: usize,
    stack_start: *mut Entry,
    stack_end: *mut Entry,
}

type Function = unsafe extern "C" fn(
    text: *const u8,
    length: usize,
    frame: *const Frame,
    interrupt: *const AtomicUsize,
    registers: *mut u32,
    first_start: usize,
) -> usize;

#[derive(Default)]
pub enum State {
    #[default]
    Untried,
    Refused,
    Installed(Code),
}

pub struct Code {
    /// Taken only when dropped.
    block: Option<CodeBlock>,
    memory: SharedCodeMemory,
    width: Width,
    register_count: usize,
    min_length: usize,
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            self.memory.lock().free(block);
        }
    }
}

impl State {
    /// Code may run only with the scratch that installed it, whose other installations unprotect its pages.
    #[inline]
    fn code_for(&self, scratch: &Scratch) -> Option<&Code> {
        match (self, &scratch.code_memory) {
            (State::Installed(code), Some(memory)) if Arc::ptr_eq(&code.memory.0, &memory.0) => Some(code),
            _ => None,
        }
    }

    /// Whether there is nothing left to gain by compiling.
    #[inline]
    pub fn is_settled(&self, scratch: &Scratch) -> bool {
        self.code_for(scratch).is_some() || matches!(self, State::Refused)
    }

    #[cold]
    pub fn compile(&mut self, program: &Program, scratch: &mut Scratch) {
        *self = State::Refused;
        if !kickdown_backend::x64::is_supported() || program.heap_size() > MAX_PROGRAM_BYTES {
            return;
        }
        let memory = scratch.code_memory.get_or_insert_default();
        if let Some(block) = memory.lock().install(&generator::generate(program)) {
            *self = State::Installed(Code {
                block: Some(block),
                memory: memory.clone(),
                width: program.width,
                register_count: program.register_count,
                min_length: program.plan.min_length as usize,
            });
        }
    }

    /// `None` if there is no code to run.
    #[inline]
    pub fn run<U: Unit>(&self, search: &Search<'_, U>, scratch: &mut Scratch) -> Option<Outcome> {
        let code = self.code_for(scratch)?;
        let &Search { text, first, last, interrupt } = search;
        assert!(code.width == U::WIDTH && last + code.min_length <= text.len());
        assert!(code.register_count <= scratch.registers.len() && !scratch.stack.is_empty());
        let stack = scratch.stack.as_mut_ptr_range();
        let frame = Frame { last_start: last, stack_start: stack.start, stack_end: stack.end };
        // SAFETY: the block is live and holds a `Function`, and only this scratch, which we borrow, can unprotect it.
        // The code checks its reads against the length and its pushes against the stack's end; the assertions above
        // are all else that it relies on.
        let outcome = unsafe {
            let function = std::mem::transmute::<*const u8, Function>(code.block.as_ref()?.as_ptr());
            function(text.as_ptr().cast(), text.len(), &frame, interrupt, scratch.registers.as_mut_ptr(), first)
        };
        Some(OUTCOMES[outcome])
    }
}

/// Called by generated code.
///
/// # Safety
/// Both pointers lead to `length` units.
unsafe extern "C" fn equal_ignoring_case<U: Unit>(
    left: *const U,
    right: *const U,
    length: usize,
    unicode: bool,
) -> bool {
    // SAFETY: the caller's promise.
    let [left, right] = [left, right].map(|units| unsafe { std::slice::from_raw_parts(units, length) });
    case::equal_ignoring_case(left, right, unicode)
}
