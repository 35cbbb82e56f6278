//! `Number`, `parseInt` and `parseFloat`.

use super::digits;
use super::this_primitive;
use crate::prelude::*;
use dashu_int::UBig;

/// <https://tc39.es/ecma262/#sec-number-constructor>
pub static NUMBER: BuiltinSpec = BuiltinSpec::function(
    NativeSpec::constructor("Number", 1, construct),
    &[
        prototype(Builtin::NumberPrototype),
        method("isFinite", 1, |_, call| is_number_that(call, f64::is_finite)),
        method("isInteger", 1, |_, call| is_number_that(call, is_integer)),
        method("isNaN", 1, |_, call| is_number_that(call, f64::is_nan)),
        method("isSafeInteger", 1, |_, call| is_number_that(call, |x| x.abs() <= MAX_SAFE && is_integer(x))),
        alias("parseFloat", Builtin::ParseFloat),
        alias("parseInt", Builtin::ParseInt),
        constant("MAX_VALUE", f64::MAX),
        constant("MIN_VALUE", f64::from_bits(1)),
        constant("NaN", f64::NAN),
        constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        constant("POSITIVE_INFINITY", f64::INFINITY),
        constant("MAX_SAFE_INTEGER", MAX_SAFE),
        constant("MIN_SAFE_INTEGER", -MAX_SAFE),
        constant("EPSILON", f64::EPSILON),
    ],
);

/// <https://tc39.es/ecma262/#sec-properties-of-the-number-prototype-object>
pub static PROTOTYPE: BuiltinSpec = BuiltinSpec {
    body: Body::Custom(|rt, parent| rt.wrap_primitive(Value::int(0), parent.expect("the table names one"))),
    ..BuiltinSpec::object(
        Builtin::ObjectPrototype,
        &[
            constructor(Builtin::Number),
            method("toExponential", 1, to_exponential),
            method("toFixed", 1, to_fixed),
            method("toPrecision", 1, to_precision),
            method("toString", 1, to_string),
            method("valueOf", 0, |rt, call| this_number(rt, call).map(Value::from)),
            method("toLocaleString", 0, to_locale_string),
        ],
    )
};

pub static PARSE_INT: BuiltinSpec = shared_method("parseInt", 2, parse_int);
pub static PARSE_FLOAT: BuiltinSpec = shared_method("parseFloat", 1, parse_float);

const MAX_SAFE: f64 = MAX_SAFE_INTEGER as f64;

pub fn is_integer(number: f64) -> bool {
    // Every finite number that is too large for the cast is whole.
    number as i64 as f64 == number || number.is_finite() && number.abs() > MAX_SAFE
}

#[inline]
fn is_number_that(call: &Call, test: impl FnOnce(f64) -> bool) -> JsResult {
    Ok(call.arg(0).as_number().is_some_and(test).into())
}

/// <https://tc39.es/ecma262/#sec-thisnumbervalue>
fn this_number(rt: &mut Runtime, call: &Call) -> JsResult<f64> {
    this_primitive(rt, call, "Number", Value::as_number)
}

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    let numeric = rt.to_numeric(call.args.first().copied().unwrap_or(Value::int(0)))?;
    let number = numeric.as_bigint().map_or(numeric, |bigint| bigint.to_number().into());
    super::wrap_if_constructing(rt, call, number, Builtin::NumberPrototype)
}

fn digit_count(rt: &mut Runtime, call: &Call, count: f64, least: u8) -> JsResult<u8> {
    if (least.into()..=100.0).contains(&count) {
        return Ok(count as u8);
    }
    Err(rt.range_error(format!("{}() argument must be between {least} and 100", call.callee.spec.name)))
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(rt: &mut Runtime, call: &Call) -> JsResult {
    let (number, places) = (this_number(rt, call)?, rt.to_integer(call.arg(0))?);
    if !number.is_finite() {
        return Ok(rt.number_to_string(number).into());
    }
    let count = usize::from(digit_count(rt, call, places, 0)?) + 1;
    let decimal = digits::Decimal::new(number, (!call.arg(0).is_undefined()).then_some(count));
    Ok(rt.new_string(&decimal.exponential()).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(rt: &mut Runtime, call: &Call) -> JsResult {
    let (number, places) = (this_number(rt, call)?, rt.to_integer(call.arg(0))?);
    let places = digit_count(rt, call, places, 0)?;
    Ok(rt.new_string(ryu_js::Buffer::new().format_to_fixed(number, places)).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(rt: &mut Runtime, call: &Call) -> JsResult {
    let (number, count) = (this_number(rt, call)?, rt.to_integer(call.arg(0))?);
    if call.arg(0).is_undefined() || !number.is_finite() {
        return Ok(rt.number_to_string(number).into());
    }
    let count = digit_count(rt, call, count, 1)?;
    let decimal = digits::Decimal::new(number, Some(count.into()));
    let is_positional = (-6..count.into()).contains(&decimal.exponent);
    Ok(rt.new_string(&if is_positional { decimal.positional() } else { decimal.exponential() }).into())
}

/// The argument of `toString`.
pub fn to_radix(rt: &mut Runtime, value: Value) -> JsResult<u32> {
    match if value.is_undefined() { 10 } else { rt.to_number(value)? as u32 } {
        radix @ 2..=36 => Ok(radix),
        _ => Err(rt.range_error("toString() radix must be between 2 and 36")),
    }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    let (number, radix) = (this_number(rt, call)?, to_radix(rt, call.arg(0))?);
    if radix == 10 || !number.is_finite() {
        return Ok(rt.number_to_string(number).into());
    }
    Ok(rt.string_from_units(Units::Latin1(&digits::in_radix(number, radix))).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tolocalestring>, in American English.
fn to_locale_string(rt: &mut Runtime, call: &Call) -> JsResult {
    let number = this_number(rt, call)?;
    let text = match number {
        f64::INFINITY => "∞".into(),
        f64::NEG_INFINITY => "-∞".into(),
        _ if number.is_nan() || is_integer(number) => digits::grouped(&number.to_string()),
        _ => {
            let rounded = ryu_js::Buffer::new().format_to_fixed(number, 3).to_owned();
            digits::grouped(rounded.trim_end_matches('0').trim_end_matches('.'))
        }
    };
    Ok(rt.new_string(&text).into())
}

/// The first argument as text, without its leading white space, and with whether a minus sign was taken off it.
fn unsigned_text<'a>(rt: &mut Runtime, call: &Call) -> JsResult<(bool, Units<'a>)> {
    let text = rt.to_string(call.arg(0))?.units(rt).trim(true, false);
    let [is_negative, is_positive] = [b'-', b'+'].map(|sign| text.get(0) == Some(sign.into()));
    Ok((is_negative, text.slice(usize::from(is_negative || is_positive)..text.len())))
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
fn parse_int(rt: &mut Runtime, call: &Call) -> JsResult {
    let is_decimal = call.arg(1).is_undefined() || call.arg(1) == Value::int(10);
    if let Some(number) = call.arg(0).as_number().filter(|number| is_decimal && (1.0..9e15).contains(&number.abs())) {
        return Ok((number as i64).into());
    }
    let (is_negative, mut text) = unsigned_text(rt, call)?;
    let has_prefix = text.len() >= 2 && text.at(0) == b'0'.into() && text.at(1) | 0x20 == b'x'.into();
    let radix = match if call.arg(1).is_undefined() { 0 } else { rt.to_int32(call.arg(1))? } {
        0 | 16 if has_prefix => {
            text = text.slice(2..text.len());
            16
        }
        0 => 10,
        radix @ 2..=36 => radix as u32,
        _ => return Ok(Value::NAN),
    };
    let mut digits = text.iter().map_while(|unit| char::from_u32(unit.into())?.to_digit(radix)).peekable();
    if digits.peek().is_none() {
        return Ok(Value::NAN);
    }
    let append = |sum: u64, digit: u32| sum.checked_mul(radix.into())?.checked_add(digit.into());
    let magnitude = digits.clone().try_fold(0, append).map(|small| small as f64).unwrap_or_else(|| {
        // In any radix, this many digits are infinite.
        let significant = digits.skip_while(|&digit| digit == 0).take(f64::MAX_EXP as usize + 1);
        significant.fold(UBig::ZERO, |sum, digit| sum * radix + digit).to_f64().value()
    });
    Ok(if is_negative { -magnitude } else { magnitude }.into())
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
fn parse_float(rt: &mut Runtime, call: &Call) -> JsResult {
    if let Some(number) = call.arg(0).as_number() {
        return Ok((number + 0.0).into());
    }
    let (is_negative, text) = unsigned_text(rt, call)?;
    let may_belong = |byte: &u8| b"0123456789.eE+-Infinity".contains(byte);
    let narrowed: Vec<u8>;
    let bytes = match text {
        Units::Latin1(bytes) => bytes,
        Units::Utf16(units) => {
            narrowed = units.iter().map_while(|&unit| u8::try_from(unit).ok().filter(may_belong)).collect();
            &narrowed
        }
    };
    let magnitude = match bytes {
        [b'0'..=b'9' | b'.', ..] => fast_float2::parse_partial(bytes).map_or(f64::NAN, |(number, _)| number),
        _ if bytes.starts_with(b"Infinity") => f64::INFINITY,
        _ => f64::NAN,
    };
    Ok(if is_negative { -magnitude } else { magnitude }.into())
}
