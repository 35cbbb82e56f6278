//! Instruction selection, register allocation, the assembler and code memory.

mod code;
mod exits;
pub mod memory;
mod uses;
pub mod x64;

pub use code::*;
pub use exits::*;
pub use x64::{Stubs, compile, stubs};
