//! The language's conversions and operators, for every tier.

mod arithmetic;
mod compare;
mod convert;
mod number;

pub use arithmetic::{Arithmetic, Unary};
pub use convert::{Hint, MAX_SAFE_INTEGER};
pub use number::{float_mod, float_pow, number_to_int32, split_radix_prefix, string_to_number};
