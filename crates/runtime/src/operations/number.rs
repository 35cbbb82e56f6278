//! Operations on numbers that need no runtime.

use crate::Units;

/// <https://tc39.es/ecma262/#sec-toint32>
#[inline]
pub extern "C" fn number_to_int32(number: f64) -> i32 {
    if number.abs() < 9e18 {
        return number as i64 as i32;
    }
    let (bits, shift) = (number.to_bits(), (number.to_bits() >> 52 & 0x7ff) as u32 - 1075);
    let magnitude = (bits as u32).checked_shl(shift).unwrap_or(0) as i32;
    if number < 0.0 { magnitude.wrapping_neg() } else { magnitude }
}

/// `%`
pub extern "C" fn float_mod(a: f64, b: f64) -> f64 {
    let (dividend, divisor) = (a as i64, b as i64);
    // Far quicker than fmod, and most operands are whole.
    if divisor > 0 && a.abs() < 9e18 && dividend as f64 == a && divisor as f64 == b {
        return ((dividend % divisor) as f64).copysign(a);
    }
    let remainder = a % b;
    if remainder.is_nan() { f64::NAN } else { remainder }
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-exponentiate>
pub extern "C" fn float_pow(base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || base.is_nan() && exponent != 0.0 || base.abs() == 1.0 && exponent.is_infinite() {
        f64::NAN
    } else if exponent == 2.0 {
        base * base
    } else {
        // The system's is several times quicker than the `libm` crate's, and rounds better.
        Some(base.powf(exponent)).filter(|power| !power.is_nan()).unwrap_or(f64::NAN)
    }
}

/// The digits after `0x`, `0o` or `0b`, and their radix.
pub fn split_radix_prefix(text: &str) -> Option<(&str, u32)> {
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => return None,
    };
    Some((&text[2..], radix))
}

/// <https://tc39.es/ecma262/#sec-stringtonumber>
pub fn string_to_number(units: Units) -> f64 {
    let units = units.trim(true, true);
    let widened;
    let text = match units {
        Units::Latin1([]) | Units::Utf16([]) => return 0.0,
        Units::Latin1(bytes) => std::str::from_utf8(bytes).unwrap_or("?"),
        Units::Utf16(_) => {
            widened = units.to_string();
            &widened
        }
    };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if split_radix_prefix(text).is_some() {
        crate::BigInt::parse(units).map_or(f64::NAN, |integer| integer.to_f64().value())
    } else if unsigned == "Infinity" || unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        fast_float2::parse(text).unwrap_or(f64::NAN)
    } else {
        f64::NAN
    }
}
