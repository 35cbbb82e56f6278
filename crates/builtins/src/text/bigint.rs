//! `BigInt`.

use super::{digits, number, this_primitive};
use crate::prelude::*;
use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign};

/// <https://tc39.es/ecma262/#sec-bigint-constructor>
pub static BIGINT: BuiltinSpec = BuiltinSpec::function(
    NativeSpec::constructor("BigInt", 1, construct),
    &[
        prototype(Builtin::BigIntPrototype),
        method("asUintN", 2, |rt, call| truncate(rt, call, false)),
        method("asIntN", 2, |rt, call| truncate(rt, call, true)),
    ],
);

/// <https://tc39.es/ecma262/#sec-properties-of-the-bigint-prototype-object>
pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::BigInt),
        method("toLocaleString", 0, to_locale_string),
        method("toString", 0, to_string),
        method("valueOf", 0, |rt, call| this_bigint(rt, call).map(Value::from)),
        to_string_tag("BigInt"),
    ],
);

/// <https://tc39.es/ecma262/#sec-thisbigintvalue>
fn this_bigint(rt: &mut Runtime, call: &Call) -> JsResult<Gc<BigInt>> {
    this_primitive(rt, call, "BigInt", Value::as_bigint)
}

/// <https://tc39.es/ecma262/#sec-bigint-constructor-number-value>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    if !call.new_target.is_undefined() {
        return Err(rt.type_error("BigInt is not a constructor"));
    }
    let primitive = rt.to_primitive(call.arg(0), Hint::Number)?;
    let integer = match (primitive.as_int(), primitive.as_number()) {
        (Some(int), _) => int.into(),
        (_, None) => return rt.to_bigint(primitive).map(Value::from),
        (_, Some(number)) if number::is_integer(number) => BigInt::from_integral(number),
        _ => {
            let number = rt.describe_value(primitive);
            let message = format!("The number {number} cannot be converted to a BigInt because it is not an integer");
            return Err(rt.range_error(message));
        }
    };
    Ok(rt.new_bigint(integer).into())
}

/// <https://tc39.es/ecma262/#sec-bigint.asintn> and <https://tc39.es/ecma262/#sec-bigint.asuintn>
fn truncate(rt: &mut Runtime, call: &Call, is_signed: bool) -> JsResult {
    let bits = rt.to_index(call.arg(0), "Invalid value: not (convertible to) a safe integer")? as usize;
    let bigint = rt.to_bigint(call.arg(1))?;
    let value = &bigint.get().value;
    let result = match bits {
        0 => IBig::ZERO,
        1..=64 if is_signed => ((bigint.low_bits() << (64 - bits)) as i64 >> (64 - bits)).into(),
        1..=64 => (bigint.low_bits() << (64 - bits) >> (64 - bits)).into(),
        _ if (is_signed || value.sign() == Sign::Positive) && value.unsigned_abs().bit_len() < bits => {
            return Ok(bigint.into());
        }
        _ => {
            rt.check_bigint_bits(bits)?;
            let modulus = IBig::ONE << bits;
            let low = value & (&modulus - IBig::ONE);
            if is_signed && low.bit(bits - 1) { low - modulus } else { low }
        }
    };
    Ok(rt.new_bigint(result).into())
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tostring>
fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    let (bigint, radix) = (this_bigint(rt, call)?, number::to_radix(rt, call.arg(0))?);
    let text = rt.bigint_to_text(&bigint.value, radix)?;
    Ok(rt.new_string(&text).into())
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tolocalestring>, in American English.
fn to_locale_string(rt: &mut Runtime, call: &Call) -> JsResult {
    let bigint = this_bigint(rt, call)?;
    let text = digits::grouped(&rt.bigint_to_text(&bigint.value, 10)?);
    Ok(rt.new_string(&text).into())
}
