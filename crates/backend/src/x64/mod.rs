//! The x86-64 target. It compiles on every host; [`is_supported`] says whether its output can run here.

pub mod assembler;
mod disassembler;

pub use disassembler::disassemble;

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
