//! Frame states: what an exit needs to rebuild the interpreter's frames.

use crate::{StateId, Value};

/// A place in the source program. `frame` numbers the compiled function (0) and the calls inlined into it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Origin {
    pub frame: u32,
    pub pc: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Resume {
    /// Runs the instruction again. Nothing observable has happened since it started.
    Before,
    /// Completes the instruction with the result of a call, or unwinds from it. A parent state is always this.
    After,
}

/// One interpreter frame. Nodes share a state, and states share their parents.
#[derive(Clone, Debug)]
pub struct FrameState {
    pub parent: Option<StateId>,
    pub origin: Origin,
    pub resume: Resume,
    /// The live registers. A value may have any representation, and may be a virtual node.
    pub values: Vec<(u16, Value)>,
}

/// Why optimized code gave up.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
pub enum ExitReason {
    NeverRan,
    WrongType,
    NotInt32,
    Overflow,
    WrongShape,
    WrongElementsKind,
    WrongValue,
    WrongCallee,
    OutOfBounds,
    Hole,
    /// An assumption broke while the frame was in a call.
    Invalidated,
    /// A call threw to a handler that had never run.
    Exception,
    /// A guard that was moved out of a loop, or made for a loop's entry, failed. The origin is the loop's.
    Hoisted,
    /// Code entered in mid-loop ran past what was compiled.
    LeftLoop,
}
