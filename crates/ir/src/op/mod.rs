//! The operators.
//!
//! A front end emits *source-level* operators, whose values have a type but no representation yet. Representation
//! selection replaces the arithmetic among them by *machine* operators, and inserts conversions. The others
//! (guards, memory, calls, control) are the same at both levels; each says what representations it then has.
//!
//! A *guard* has a `Before` state and leaves optimized code when it fails. It returns the value that it refined,
//! so that whatever relies on it depends on it and can never move above it.

mod calls;
mod machine;
mod memory;
mod number;

pub use calls::*;
pub use machine::*;
pub use memory::*;
pub use number::*;

use crate::{AllocationId, ExitReason, FunctionId, Kinds, ShapeSetId};

/// How a value is held.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rep {
    /// No value.
    None,
    /// See [`crate::tagged`]. A pointer to a cell is also a valid `Word`.
    Tagged,
    /// 0 or 1, zero-extended.
    Bool,
    /// Zero-extended to 64 bits, like `U32`, from which it differs only in what the bits mean.
    I32,
    U32,
    I64,
    F32,
    F64,
    /// A raw pointer or size.
    Word,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    /// Bits in the node's representation. Constants are interned, and stand in no block.
    Constant(u64),
    /// Parameters come first in the entry block.
    Parameter(Parameter),
    /// The address of the runtime, as a `Word`. Like a constant, it stands in no block.
    Runtime,
    Phi,
    /// `(value)`: the same value, known from the branches taken to have the node's declared type and, if given,
    /// one of these shapes. It never moves out of its block.
    Refine(Option<ShapeSetId>),
    /// `(condition: Bool, if true, if false)`
    Select,

    // Source level only.
    /// `(number, bound)`: the same number, known from a branch to stand in this relation to the bound, or not to.
    Narrow {
        relation: Relation,
        holds: bool,
    },
    /// A JavaScript operator on any values. It has an `After` state, and becomes a call of the function unless typed
    /// lowering finds something better.
    Generic(Generic, FunctionId),
    /// `(number, number)`, with JavaScript's result.
    Number(NumberOp),
    NumberUnary(NumberUnary),
    /// `(int32, int32)`: a guard that the result is an int32 too. For `Add`, `Sub`, `Mul`, `Div` and `Mod`.
    SpeculateInt32(NumberOp),
    /// `(number, number) -> Bool`
    NumberCompare(Relation),

    // Operators on `Tagged` values that neither throw nor call out.
    /// `(number or oddball) -> F64`
    OddballToNumber,
    /// `(value) -> Bool`
    ToBoolean,
    /// `(value, value) -> Bool`
    StrictEqual,
    /// `(value, value) -> Bool`: equal bits.
    SameBits,
    /// `(value) -> Bool`. The kinds have all of `NUMBER` or none, and never split `INTERNAL` from `CELL`.
    IsKind(Kinds),
    /// `(value) -> Bool`: whether it is *encoded* as an int32. For dispatch; a false result proves nothing.
    IsBoxedInt32,
    /// `(cell) -> Bool`
    HasShape(ShapeSetId),
    /// `(Bool) -> Bool`
    Not,
    /// `(F64) -> Bool`, straight from a load of `Memory::Double`.
    IsHoleNan,
    /// `(call) -> Bool`: whether a node with `OnThrow::Branch` threw. The branch on it ends that node's block.
    Threw,

    // Guards.
    /// `(Tagged) -> Tagged`, with kinds as for `IsKind`.
    CheckKind(Kinds),
    /// `(Tagged, F64 or U32) -> I32`: an integer in range, in either encoding. -0 fails.
    CheckInt32,
    /// `(cell) -> cell`
    CheckShape(ShapeSetId),
    /// `(index: I32, length: I32) -> I32`, compared without sign. A length is never negative.
    CheckBounds,
    /// `(condition: Bool)` or `(condition, value) -> value`: the condition equals `expected`.
    Check {
        expected: bool,
        reason: ExitReason,
    },

    // Memory.
    /// `(base)`
    Load(Field),
    /// `(base, value)`. The barrier is on `base`, which is then a cell.
    Store {
        field: Field,
        barrier: bool,
    },
    /// `(owner, base, index: I32)`: the element at `base + field.offset + index * size`. The index is not negative.
    /// `owner` is the cell that keeps the storage at `base` alive: it must be in a register or on the stack until
    /// the access is done.
    LoadElement(Field),
    /// `(owner, base, index, value)`
    StoreElement {
        field: Field,
        barrier: bool,
    },
    /// `(cell)`: writes this shape into the header.
    StoreShape(u32),
    /// A new cell, with an input for each of the allocation's fields. It may collect garbage.
    Allocate(AllocationId),

    // Calls.
    /// `(callee, this, arguments…) -> Tagged`, with an `After` state.
    CallScript(Callee),
    /// A call of a routine of the runtime.
    CallRuntime(FunctionId),
    /// Checks for an interrupt. It runs no script and collects no garbage, so it has no state; when it throws, it
    /// unwinds, since interrupts cannot be caught.
    Poll,

    // Machine level only.
    Machine(MachineOp),

    // Virtual nodes stand in no block. Only states and other virtual nodes use them, and an exit computes them.
    /// A cell whose allocation was removed, with an input for each field. Nodes with one `identity` in a chain of
    /// states are one cell.
    VirtualCell {
        allocation: AllocationId,
        identity: u32,
    },
    /// `(number, number)`: an exact result whose real uses only needed it truncated. See [`NumberOp::evaluate`].
    VirtualNumber(NumberOp),

    // Each block ends in one of these.
    Jump,
    /// `(Bool)`: to the first successor if true.
    Branch,
    /// `(I32)`: to successor `value - first` where there is one, else to the last.
    Switch {
        first: i32,
    },
    /// `(Tagged)`
    Return,
    /// Returns the sentinel: the runtime already holds the exception.
    Unwind,
    /// Leaves through its `Before` state.
    Exit(ExitReason),
}

impl Op {
    pub fn is_virtual(self) -> bool {
        matches!(self, Op::VirtualCell { .. } | Op::VirtualNumber(_))
    }

    /// Whether nodes of this kind stand in no block.
    pub fn floats(self) -> bool {
        self.is_virtual() || matches!(self, Op::Constant(_) | Op::Runtime)
    }
}
