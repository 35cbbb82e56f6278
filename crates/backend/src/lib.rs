//! Instruction selection, register allocation, the assembler and code memory.
