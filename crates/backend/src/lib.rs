//! Instruction selection, register allocation, the assembler and code memory.

pub mod memory;
pub mod x64;
