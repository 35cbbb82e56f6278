//! `Math`. <https://tc39.es/ecma262/#sec-math-object>

use crate::prelude::*;
use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

#[inline]
fn canonical(number: f64) -> f64 {
    if number.is_nan() { f64::NAN } else { number }
}

/// A function of one number. Unless the compiler has an operator for it, compiled code calls the same routine.
macro_rules! unary {
    ($name:literal, $function:expr) => {
        const {
            extern "C" fn routine(x: f64) -> f64 {
                canonical($function(x))
            }
            unary!($name, routine, Inline::MathUnary(routine))
        }
    };
    ($name:literal, $function:expr, $inline:expr) => {
        inlined($name, 1, |rt, call| Ok($function(rt.to_number(call.arg(0))?).into()), $inline)
    };
}

pub static MATH: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        unary!("abs", f64::abs, Inline::MathAbs),
        unary!("acos", libm::acos),
        unary!("acosh", acosh),
        unary!("asin", libm::asin),
        unary!("asinh", libm::asinh),
        unary!("atan", libm::atan),
        unary!("atanh", libm::atanh),
        inlined("atan2", 2, |rt, call| binary(rt, call, atan2), Inline::MathBinary(atan2)),
        unary!("ceil", f64::ceil, Inline::MathCeil),
        unary!("cbrt", libm::cbrt),
        unary!("expm1", libm::expm1),
        unary!("clz32", |x| number_to_int32(x).leading_zeros(), Inline::MathClz32),
        unary!("cos", libm::cos),
        unary!("cosh", libm::cosh),
        unary!("exp", exp),
        unary!("floor", f64::floor, Inline::MathFloor),
        unary!("fround", |x| f64::from(x as f32), Inline::MathFround),
        unary!("f16round", |x| ElementType::Float16.decode_number(ElementType::Float16.encode_number(x))),
        method("hypot", 2, hypot),
        inlined("imul", 2, imul, Inline::MathImul),
        unary!("log", libm::log),
        unary!("log1p", libm::log1p),
        unary!("log2", libm::log2),
        unary!("log10", libm::log10),
        inlined("max", 2, extreme::<true>, Inline::MathMax),
        inlined("min", 2, extreme::<false>, Inline::MathMin),
        inlined("pow", 2, |rt, call| binary(rt, call, float_pow), Inline::MathPow),
        inlined("random", 0, |rt, _| Ok(Value::double(random(rt))), Inline::MathRandom(random)),
        unary!("round", round, Inline::MathRound),
        unary!("sign", |x: f64| if x == 0.0 { x } else { x.signum() }),
        unary!("sin", libm::sin),
        unary!("sinh", libm::sinh),
        unary!("sqrt", f64::sqrt, Inline::MathSqrt),
        method("sumPrecise", 1, sum_precise),
        unary!("tan", libm::tan),
        unary!("tanh", libm::tanh),
        unary!("trunc", f64::trunc, Inline::MathTrunc),
        constant("E", consts::E),
        constant("LN10", consts::LN_10),
        constant("LN2", consts::LN_2),
        constant("LOG10E", consts::LOG10_E),
        constant("LOG2E", consts::LOG2_E),
        constant("PI", consts::PI),
        constant("SQRT1_2", consts::FRAC_1_SQRT_2),
        constant("SQRT2", consts::SQRT_2),
        to_string_tag("Math"),
    ],
);

fn binary(rt: &mut Runtime, call: &Call, routine: extern "C" fn(f64, f64) -> f64) -> JsResult {
    Ok(routine(rt.to_number(call.arg(0))?, rt.to_number(call.arg(1))?).into())
}

/// <https://tc39.es/ecma262/#sec-math.acosh>. `libm` gives numbers for some negative inputs.
fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// <https://tc39.es/ecma262/#sec-math.atan2>
extern "C" fn atan2(y: f64, x: f64) -> f64 {
    canonical(libm::atan2(y, x))
}

/// <https://tc39.es/ecma262/#sec-math.exp>. `libm` is one unit off `Math.E`.
fn exp(x: f64) -> f64 {
    if x == 1.0 { consts::E } else { libm::exp(x) }
}

/// <https://tc39.es/ecma262/#sec-math.hypot>
fn hypot(rt: &mut Runtime, call: &Call) -> JsResult {
    call.args.iter().try_fold(0.0, |total, &value| Ok(libm::hypot(total, rt.to_number(value)?))).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-math.imul>
fn imul(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(rt.to_int32(call.arg(0))?.wrapping_mul(rt.to_int32(call.arg(1))?).into())
}

/// <https://tc39.es/ecma262/#sec-math.max>, <https://tc39.es/ecma262/#sec-math.min>
fn extreme<const MAX: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let mut best = if MAX { f64::NEG_INFINITY } else { f64::INFINITY };
    for &value in call.args {
        let number = rt.to_number(value)?;
        // The total order puts -0 below 0.
        if number.is_nan() || !best.is_nan() && number.total_cmp(&best).is_gt() == MAX {
            best = number;
        }
    }
    Ok(best.into())
}

/// <https://tc39.es/ecma262/#sec-math.round>
fn round(x: f64) -> f64 {
    let ceiling = x.ceil();
    if ceiling - 0.5 > x { ceiling - 1.0 } else { ceiling }
}

/// The state of a xorshift128+ generator.
pub struct Random([u64; 2]);

impl Default for Random {
    fn default() -> Random {
        let keys = RandomState::new();
        Random([keys.hash_one(0) | 1, keys.hash_one(1)])
    }
}

/// <https://tc39.es/ecma262/#sec-math.random>
extern "C" fn random(rt: &mut Runtime) -> f64 {
    let state = &mut crate::state::of(rt).random.0;
    let (mixed, last) = (state[0] ^ state[0] << 23, state[1]);
    *state = [last, mixed ^ last ^ mixed >> 17 ^ last >> 26];
    (state[1].wrapping_add(last) >> 11) as f64 / (1_u64 << 53) as f64
}

/// A sum of finite doubles with no rounding: digit `i` counts units of 2^(32i - 1074), and carries wait until the end.
struct ExactSum([i128; 68]);

impl ExactSum {
    fn add(&mut self, number: f64) {
        let (exponent, fraction) = (number.to_bits() >> 52 & 0x7ff, number.to_bits() & ((1 << 52) - 1));
        let (significand, shift) = (i128::from(fraction | u64::from(exponent > 0) << 52), exponent.saturating_sub(1));
        self.0[shift as usize / 32] += if number < 0.0 { -significand } else { significand } << (shift % 32);
    }

    fn round(self) -> f64 {
        let mut carry = 0;
        let digits = self.0.map(|digit| {
            let total = digit + carry;
            carry = total >> 32;
            total as u32
        });
        if carry < 0 {
            return -ExactSum(self.0.map(|digit| -digit)).round();
        }
        let low = digits.iter().rposition(|&digit| digit != 0).unwrap_or(0).saturating_sub(2);
        let top = digits[low..low + 3].iter().rev().fold(0, |top, &digit| top << 32 | u128::from(digit));
        let sticky = u128::from(digits[..low].iter().any(|&digit| digit != 0));
        libm::scalbn((top | sticky) as f64, low as i32 * 32 - 1074)
    }
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>
fn sum_precise(rt: &mut Runtime, call: &Call) -> JsResult {
    let (mut finite, mut non_finite, mut is_minus_zero) = (ExactSum([0; _]), 0.0, true);
    rt.for_each_value(call.arg(0), |rt, value| {
        let number = value.as_number().ok_or_else(|| rt.value_is_not(value, "a number"))?;
        is_minus_zero &= number == 0.0 && number.is_sign_negative();
        if number.is_finite() {
            finite.add(number);
        } else {
            non_finite += number;
        }
        Ok(())
    })?;
    Ok(Value::from(match non_finite {
        0.0 if is_minus_zero => -0.0,
        0.0 => finite.round(),
        _ => non_finite,
    }))
}
