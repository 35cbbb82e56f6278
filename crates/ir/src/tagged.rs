//! The encoding of [`Rep::Tagged`](crate::Rep::Tagged): NaN-boxing, with pointers to cells stored plain.

/// The high bits of an int32. A value is a number if it has any of these bits, and an int32 if it has them all.
/// A double is its bits minus this, wrapping. An integer may be in either encoding.
pub const NUMBER_TAG: u64 = 0xfffe_0000_0000_0000;
/// A value with none of these bits points to a cell.
pub const NOT_CELL_MASK: u64 = NUMBER_TAG | 0x2;
/// What a call returns when it throws.
pub const EXCEPTION: u64 = 0;
pub const NULL: u64 = 0x2;
pub const FALSE: u64 = 0x6;
pub const TRUE: u64 = 0x7;
pub const UNDEFINED: u64 = 0xa;
pub const HOLE: u64 = 0x12;
/// The NaN that marks a hole among raw doubles. No arithmetic on the engine's own NaNs yields it.
pub const HOLE_NAN: u64 = u64::MAX;

pub fn from_int32(value: i32) -> u64 {
    NUMBER_TAG | u64::from(value as u32)
}

pub fn from_double(value: f64) -> u64 {
    let canonical = if value.is_nan() { f64::NAN } else { value };
    canonical.to_bits().wrapping_sub(NUMBER_TAG)
}

/// Encodes as an int32 where that is exact.
pub fn from_number(value: f64) -> u64 {
    if f64::from(value as i32).to_bits() == value.to_bits() { from_int32(value as i32) } else { from_double(value) }
}

pub fn as_number(bits: u64) -> Option<f64> {
    match bits & NUMBER_TAG {
        0 => None,
        NUMBER_TAG => Some(f64::from(bits as i32)),
        _ => Some(f64::from_bits(bits.wrapping_add(NUMBER_TAG))),
    }
}
