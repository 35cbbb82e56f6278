//! Three-address bytecode: the instruction table, the emitter, liveness and the printer.
//!
//! Compiled functions are immutable and know nothing of a runtime, so they can be shared between runtimes.
//!
//! The optimizer relies on these properties of emitted code:
//! - The only backward jump is `JumpBack`. A loop has exactly one, as its last instruction, so a loop is the
//!   range from that jump's target to the jump. Loops nest properly and are entered only at their header.
//! - A handler lies after the range it covers.
//! - No register is read before it is written. On entry only the fixed registers and the parameters are set.
//! - `LoadNewTarget`, then `CreateArguments` and `CreateRest`, come before anything that can throw or call.
//! - An instruction writes its `dst` only when it completes, and `dst` may be one of its inputs.
#![forbid(unsafe_code)]

mod compile;
mod emit;
mod function;
pub mod instructions;
mod intrinsics;
mod liveness;
mod module;
mod operands;
mod print;
mod source;
mod verify;

pub use compile::*;
pub use emit::EvalSite;
pub use function::*;
pub use instructions::{Effect, Flow, Instruction, Opcode};
pub use intrinsics::Intrinsic;
pub use kickdown_syntax::{ErrorKind, Options, RegExpValidator};
pub use liveness::{Liveness, RegisterSet};
pub use module::*;
pub use operands::*;
pub use source::Source;
