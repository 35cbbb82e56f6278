//! BigInt values and their arithmetic.

use crate::memory::cell_type;
use crate::{Arithmetic, Gc, Hint, JsResult, Kind, Runtime, ShapeId, Units, Value};
use dashu_int::ops::{Abs, BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign};
use kickdown_heap::Header;
use std::cmp::Ordering;

#[repr(C, align(8))]
pub struct BigInt {
    header: Header,
    pub value: IBig,
}

cell_type!(BigInt, Kind::BigInt);

impl BigInt {
    /// The most bits that a result may have. No operation can be interrupted, and at this size each takes only a few
    /// milliseconds.
    pub const MAX_BITS: usize = 1 << 20;

    pub fn is_zero(&self) -> bool {
        self.value.is_zero()
    }

    pub(crate) fn outside_bytes(&self) -> usize {
        size_of_val(self.value.as_sign_words().1)
    }

    /// The value modulo 2^64.
    pub fn low_bits(&self) -> u64 {
        let (sign, words) = self.value.as_sign_words();
        let low = words.first().copied().unwrap_or(0);
        if sign == Sign::Negative { low.wrapping_neg() } else { low }
    }

    /// The nearest number.
    pub fn to_number(&self) -> f64 {
        self.value.to_f64().value()
    }

    /// The integer that a finite number with no fraction is.
    pub fn from_integral(number: f64) -> IBig {
        let (significand, exponent) = libm::frexp(number);
        let scaled = IBig::from(libm::scalbn(significand, 53) as i64);
        if exponent >= 53 { scaled << (exponent - 53) as usize } else { scaled >> (53 - exponent) as usize }
    }

    pub(crate) fn compare_number(&self, number: f64) -> Option<Ordering> {
        if !number.is_finite() {
            return 0.0.partial_cmp(&number);
        }
        Some(self.value.cmp(&BigInt::from_integral(number.floor())).then(number.floor().partial_cmp(&number)?))
    }

    /// <https://tc39.es/ecma262/#sec-stringtobigint>
    pub fn parse(units: Units) -> Option<IBig> {
        let text = units.trim(true, true).to_string();
        let (digits, radix, negative) = match crate::split_radix_prefix(&text) {
            _ if text.is_empty() => return Some(IBig::ZERO),
            Some((digits, radix)) => (digits, radix, false),
            None => (text.strip_prefix(['+', '-']).unwrap_or(&text), 10, text.starts_with('-')),
        };
        let is_plain = digits.len() <= BigInt::MAX_BITS && digits.chars().all(|digit| digit.is_digit(radix));
        let magnitude = is_plain.then(|| IBig::from_str_radix(digits, radix).ok())??;
        Some(if negative { -magnitude } else { magnitude })
    }
}

fn bit_length(value: &IBig) -> usize {
    let words = value.as_sign_words().1;
    words.last().map_or(0, |last| (words.len() - 1) * 64 + last.bit_len())
}

impl Runtime {
    pub fn new_bigint(&mut self, value: IBig) -> Gc<BigInt> {
        let bigint = BigInt { header: Header::new(ShapeId::BIGINT.0, Kind::BigInt as u8, 0, 0), value };
        self.count_outside_bytes(bigint.outside_bytes());
        // SAFETY: the layout of its kind.
        unsafe { self.allocate(bigint) }
    }

    /// Throws if a result would have more than [`BigInt::MAX_BITS`] bits.
    pub fn check_bigint_bits(&mut self, bits: usize) -> JsResult<()> {
        if bits > BigInt::MAX_BITS { Err(self.range_error("Maximum BigInt size exceeded")) } else { Ok(()) }
    }

    /// <https://tc39.es/ecma262/#sec-tobigint>
    pub fn to_bigint(&mut self, value: Value) -> JsResult<Gc<BigInt>> {
        let primitive = self.to_primitive(value, Hint::Number)?;
        if let Some(bigint) = primitive.as_bigint() {
            return Ok(bigint);
        }
        let parsed = primitive.as_string().and_then(|string| BigInt::parse(string.units(self)));
        if let Some(converted) = parsed.or(primitive.as_bool().map(IBig::from)) {
            return Ok(self.new_bigint(converted));
        }
        let message = format!("Cannot convert {} to a BigInt", self.describe_text(primitive));
        Err(if primitive.is_string() { self.syntax_error(message) } else { self.type_error(message) })
    }

    pub(crate) fn bigint_arithmetic(&mut self, op: Arithmetic, a: &IBig, b: &IBig) -> JsResult {
        let amount = || usize::try_from(b.unsigned_abs()).unwrap_or(usize::MAX);
        let result = match op {
            Arithmetic::Add => a + b,
            Arithmetic::Sub => a - b,
            Arithmetic::Mul => self.check_bigint_bits(bit_length(a) + bit_length(b)).map(|()| a * b)?,
            Arithmetic::Div | Arithmetic::Mod if b.is_zero() => return Err(self.range_error("Division by zero")),
            Arithmetic::Div => a / b,
            Arithmetic::Mod => a % b,
            Arithmetic::Pow if b.sign() == Sign::Negative => {
                return Err(self.range_error("Exponent must be non-negative"));
            }
            Arithmetic::Pow if b.is_zero() => IBig::ONE,
            Arithmetic::Pow if bit_length(a) <= 1 => {
                if b.bit(0) {
                    a.clone()
                } else {
                    a.clone().abs()
                }
            }
            Arithmetic::Pow => {
                self.check_bigint_bits((bit_length(a) - 1).saturating_mul(amount())).map(|()| a.pow(amount()))?
            }
            Arithmetic::BitAnd => a & b,
            Arithmetic::BitOr => a | b,
            Arithmetic::BitXor => a ^ b,
            Arithmetic::Shl | Arithmetic::Sar if a.is_zero() => IBig::ZERO,
            Arithmetic::Shl | Arithmetic::Sar if (op == Arithmetic::Shl) != (b.sign() == Sign::Negative) => {
                self.check_bigint_bits(bit_length(a).saturating_add(amount())).map(|()| a << amount())?
            }
            Arithmetic::Shl | Arithmetic::Sar => a >> amount().min(bit_length(a)),
            Arithmetic::Shr => return Err(self.type_error("BigInts have no unsigned right shift, use >> instead")),
        };
        self.check_bigint_bits(bit_length(&result))?;
        Ok(self.new_bigint(result).into())
    }
}

impl Runtime {
    /// A long one is written in pieces, so that an interrupt need not wait for it.
    pub fn bigint_to_text(&mut self, value: &IBig, radix: u32) -> JsResult<String> {
        const PIECE_DIGITS: usize = 16_384;
        const SHORT_BITS: usize = 1 << 17;
        if value.bit_len() <= SHORT_BITS || radix.is_power_of_two() {
            return Ok(value.in_radix(radix as _).to_string());
        }
        let (scale, mut rest, mut pieces) = (IBig::from(radix).pow(PIECE_DIGITS), value.clone(), Vec::new());
        while rest.bit_len() > SHORT_BITS {
            self.check_stack()?;
            let (quotient, piece) = dashu_int::ops::DivRem::div_rem(rest, &scale);
            pieces.push(format!("{:0PIECE_DIGITS$}", piece.into_parts().1.in_radix(radix as _)));
            rest = quotient;
        }
        pieces.push(rest.in_radix(radix as _).to_string());
        Ok(pieces.into_iter().rev().collect())
    }
}
