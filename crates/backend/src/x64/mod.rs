//! The x86-64 target. It compiles on every host; [`is_supported`] says whether its output can run here.

mod abi;
pub mod assembler;
mod disassembler;
mod emit;
mod operands;
mod program;
mod select;
mod spills;
mod stubs;

pub use disassembler::disassemble;
pub use stubs::{Enter, Stubs, stubs};

use crate::{CompileError, CompiledCode, Options};
use kickdown_ir::Graph;

/// Compiles a graph whose representations have been selected.
pub fn compile(graph: &Graph, options: &Options) -> Result<CompiledCode, CompileError> {
    let program = select::select(graph, options)?;
    let allocation = program.allocate_registers(options)?;
    Ok(emit::emit(graph, program, allocation))
}

/// Whether this machine runs our code: x86-64 with the System V convention, AVX2, BMI1, BMI2, LZCNT and POPCNT.
pub fn is_supported() -> bool {
    #[cfg(all(target_arch = "x86_64", unix))]
    {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
    }
    #[cfg(not(all(target_arch = "x86_64", unix)))]
    false
}
