//! `String`.

pub mod iterator;
mod patterns;
pub mod replacement;
pub mod search;
pub mod unicode;

use super::this_primitive;
use crate::prelude::*;
use smallvec::SmallVec;

/// <https://tc39.es/ecma262/#sec-string-constructor>
pub static STRING: BuiltinSpec = BuiltinSpec::function(
    NativeSpec::constructor("String", 1, construct),
    &[
        prototype(Builtin::StringPrototype),
        inlined("fromCharCode", 1, from_char_code, Inline::StringFromCharCode),
        method("fromCodePoint", 1, from_code_point),
        method("raw", 1, raw),
    ],
);

/// <https://tc39.es/ecma262/#sec-properties-of-the-string-prototype-object>
pub static PROTOTYPE: BuiltinSpec = BuiltinSpec {
    body: Body::Custom(|rt, parent| rt.wrap_primitive(JsString::EMPTY.into(), parent.expect("the table names one"))),
    ..BuiltinSpec::object(
        Builtin::ObjectPrototype,
        &[
            constructor(Builtin::String),
            method("at", 1, at),
            inlined("charAt", 1, char_at, Inline::StringCharAt),
            inlined("charCodeAt", 1, char_code_at, Inline::StringCharCodeAt),
            method("codePointAt", 1, code_point_at),
            method("concat", 1, concat),
            method("endsWith", 1, search::ends_with),
            method("includes", 1, search::includes),
            method("indexOf", 1, search::index_of),
            method("isWellFormed", 0, unicode::is_well_formed),
            method("lastIndexOf", 1, search::last_index_of),
            method("localeCompare", 1, unicode::locale_compare),
            method("match", 1, patterns::match_),
            method("matchAll", 1, patterns::match_all),
            method("normalize", 0, unicode::normalize),
            method("padEnd", 1, |rt, call| pad(rt, call, false)),
            method("padStart", 1, |rt, call| pad(rt, call, true)),
            method("repeat", 1, repeat),
            method("replace", 2, |rt, call| patterns::replace(rt, call, false)),
            method("replaceAll", 2, |rt, call| patterns::replace(rt, call, true)),
            method("search", 1, patterns::search),
            method("slice", 2, slice),
            method("split", 2, patterns::split),
            method("startsWith", 1, search::starts_with),
            method("substr", 2, substr),
            method("substring", 2, substring),
            method("toLocaleLowerCase", 0, unicode::change_case::<false>),
            method("toLocaleUpperCase", 0, unicode::change_case::<true>),
            method("toLowerCase", 0, unicode::change_case::<false>),
            method("toString", 0, value_of),
            method("toUpperCase", 0, unicode::change_case::<true>),
            method("toWellFormed", 0, unicode::to_well_formed),
            method("trim", 0, |rt, call| trim(rt, call, true, true)),
            alias("trimEnd", Builtin::StringTrimEnd),
            alias("trimLeft", Builtin::StringTrimStart),
            alias("trimRight", Builtin::StringTrimEnd),
            alias("trimStart", Builtin::StringTrimStart),
            method("valueOf", 0, value_of),
            method("anchor", 1, |rt, call| html(rt, call, "a", Some("name"))),
            method("big", 0, |rt, call| html(rt, call, "big", None)),
            method("blink", 0, |rt, call| html(rt, call, "blink", None)),
            method("bold", 0, |rt, call| html(rt, call, "b", None)),
            method("fixed", 0, |rt, call| html(rt, call, "tt", None)),
            method("fontcolor", 1, |rt, call| html(rt, call, "font", Some("color"))),
            method("fontsize", 1, |rt, call| html(rt, call, "font", Some("size"))),
            method("italics", 0, |rt, call| html(rt, call, "i", None)),
            method("link", 1, |rt, call| html(rt, call, "a", Some("href"))),
            method("small", 0, |rt, call| html(rt, call, "small", None)),
            method("strike", 0, |rt, call| html(rt, call, "strike", None)),
            method("sub", 0, |rt, call| html(rt, call, "sub", None)),
            method("sup", 0, |rt, call| html(rt, call, "sup", None)),
            method("[Symbol.iterator]", 0, iterator::create).key(names::SYMBOL_ITERATOR),
        ],
    )
};

pub static TRIM_START: BuiltinSpec = shared_method("trimStart", 0, |rt, call| trim(rt, call, true, false));
pub static TRIM_END: BuiltinSpec = shared_method("trimEnd", 0, |rt, call| trim(rt, call, false, true));

#[inline]
fn require_receiver(rt: &mut Runtime, call: &Call) -> JsResult<()> {
    #[cold]
    fn missing(rt: &mut Runtime, call: &Call) -> Throw {
        rt.type_error(format!("String.prototype.{} called on null or undefined", call.callee.spec.name))
    }
    if call.this.is_nullish() { Err(missing(rt, call)) } else { Ok(()) }
}

#[inline]
fn this_string(rt: &mut Runtime, call: &Call) -> JsResult<Str> {
    call.this.as_string().map_or_else(|| require_receiver(rt, call).and_then(|()| rt.to_string(call.this)), Ok)
}

/// An integer argument, saturated far outside any string, or `default` for `undefined`.
#[inline]
fn integer_or(rt: &mut Runtime, value: Value, default: usize) -> JsResult<i64> {
    match value.as_int() {
        Some(int) => Ok(int.into()),
        None if value.is_undefined() => Ok(default as i64),
        None => Ok((rt.to_number(value)? as i32).into()),
    }
}

/// A position within `0..=length`.
#[inline]
fn clamped(rt: &mut Runtime, value: Value, default: usize, length: usize) -> JsResult<usize> {
    Ok((integer_or(rt, value, default)?.max(0) as usize).min(length))
}

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = match call.args.first() {
        None => JsString::EMPTY,
        Some(value) => match value.as_symbol().filter(|_| call.new_target.is_undefined()) {
            Some(symbol) => {
                let mut text = StringBuilder::new(rt, 0);
                text.push_str("Symbol(");
                text.push_string(rt, symbol.description().unwrap_or(JsString::EMPTY));
                text.push_str(")");
                text.finish(rt)?
            }
            None => rt.to_string(*value)?,
        },
    };
    super::wrap_if_constructing(rt, call, string.into(), Builtin::StringPrototype)
}

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
fn from_char_code(rt: &mut Runtime, call: &Call) -> JsResult {
    let mut units = SmallVec::<[u16; 32]>::with_capacity(call.args.len());
    for &code in call.args {
        units.push(rt.to_int32(code)? as u16);
    }
    Ok(rt.string_from_units(Units::Utf16(&units)).into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
fn from_code_point(rt: &mut Runtime, call: &Call) -> JsResult {
    let mut units = SmallVec::<[u16; 32]>::with_capacity(call.args.len());
    for &value in call.args {
        let number = rt.to_number(value)?;
        let code = number as u32;
        if f64::from(code) != number || code > char::MAX.into() {
            let message = format!("Invalid code point {}", rt.describe_text(value));
            return Err(rt.range_error(message));
        }
        match char::from_u32(code).filter(|_| code > 0xffff) {
            Some(astral) => units.extend_from_slice(astral.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    Ok(rt.string_from_units(Units::Utf16(&units)).into())
}

/// <https://tc39.es/ecma262/#sec-string.raw>
fn raw(rt: &mut Runtime, call: &Call) -> JsResult {
    let template = rt.to_object(call.arg(0))?;
    let literals = rt.get(template, names::RAW)?;
    let literals = rt.to_object(literals)?;
    let (count, mut text) = (rt.length_of(literals)?, StringBuilder::new(rt, 0));
    for index in 0..count {
        rt.check_stack()?;
        let literal = rt.get_index(literals, index)?;
        let substitution = call.args.get(index as usize + 1).filter(|_| index + 1 < count);
        for &piece in [Some(&literal), substitution].into_iter().flatten() {
            let piece = rt.to_string(piece)?;
            text.push_string(rt, piece);
        }
        if text.is_too_long() {
            break;
        }
    }
    text.finish(rt).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
fn at(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    let index = integer_or(rt, call.arg(0), 0)?;
    let unit = string.units(rt).get(if index < 0 { index + string.len() as i64 } else { index } as usize);
    Ok(unit.map_or(Value::UNDEFINED, |unit| rt.string_from_unit(unit).into()))
}

/// The receiver's units, and the first argument as an index, which is out of range if it was negative.
#[inline]
fn units_and_index<'a>(rt: &mut Runtime, call: &Call) -> JsResult<(Units<'a>, usize)> {
    let string = this_string(rt, call)?;
    let index = integer_or(rt, call.arg(0), 0)?;
    Ok((string.units(rt), index as usize))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charat>
fn char_at(rt: &mut Runtime, call: &Call) -> JsResult {
    let (units, index) = units_and_index(rt, call)?;
    Ok(units.get(index).map_or(JsString::EMPTY, |unit| rt.string_from_unit(unit)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charcodeat>
fn char_code_at(rt: &mut Runtime, call: &Call) -> JsResult {
    let (units, index) = units_and_index(rt, call)?;
    Ok(units.get(index).map_or(Value::NAN, |unit| Value::int(unit.into())))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.codepointat>
fn code_point_at(rt: &mut Runtime, call: &Call) -> JsResult {
    let (units, index) = units_and_index(rt, call)?;
    Ok(if index < units.len() { unicode::code_point_at(units, index).into() } else { Value::UNDEFINED })
}

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
fn concat(rt: &mut Runtime, call: &Call) -> JsResult {
    let mut string = this_string(rt, call)?;
    for &value in call.args {
        let next = rt.to_string(value)?;
        string = rt.concat(string, next)?;
    }
    Ok(string.into())
}

/// A string that is not empty, repeated up to `length`. A long result is a rope of doublings.
fn cycle(rt: &mut Runtime, string: Str, length: u64) -> JsResult<Str> {
    if length > JsString::MAX_LENGTH as u64 {
        return Err(rt.string_too_long());
    }
    let length = length as usize;
    if let (Units::Latin1(&[unit]), ..=64) = (string.flat_units().unwrap_or(Units::Latin1(&[])), length) {
        return Ok(rt.string_from_units(Units::Latin1(&[unit; 64][..length])));
    }
    let (mut result, mut power) = (rt.substring(string, 0, length % string.len()), string);
    let mut count = length / string.len();
    while count > 0 {
        if count & 1 != 0 {
            result = rt.concat(power, result)?;
        }
        count >>= 1;
        if count > 0 {
            power = rt.concat(power, power)?;
            // Short leaves would make flattening slow.
            if power.len() <= 256 {
                power.units(rt);
            }
        }
    }
    Ok(result)
}

/// <https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl>
fn pad(rt: &mut Runtime, call: &Call, at_start: bool) -> JsResult {
    let string = this_string(rt, call)?;
    let missing = rt.to_length(call.arg(0))?.saturating_sub(string.len() as u64);
    if missing == 0 {
        return Ok(string.into());
    }
    let filler = if call.arg(1).is_undefined() { JsString::single(b' ') } else { rt.to_string(call.arg(1))? };
    let padding = if filler.is_empty() { filler } else { cycle(rt, filler, missing)? };
    if at_start { rt.concat(padding, string) } else { rt.concat(string, padding) }.map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
fn repeat(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    let count = rt.to_integer(call.arg(0))?;
    if count < 0.0 || count.is_infinite() {
        let message = format!("Invalid count value: {}", rt.describe_text(call.arg(0)));
        return Err(rt.range_error(message));
    } else if string.is_empty() {
        return Ok(string.into());
    }
    cycle(rt, string, (count as u64).saturating_mul(string.len() as u64)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
fn slice(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    let range = clamped_range(rt, call, 0, string.len() as u64)?;
    Ok(rt.substring(string, range.start as usize, range.end as usize).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
fn substr(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    let start = clamped_position(rt, call.arg(0), string.len() as u64, 0)? as usize;
    let length = clamped(rt, call.arg(1), string.len(), string.len() - start)?;
    Ok(rt.substring(string, start, start + length).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
fn substring(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    let start = clamped(rt, call.arg(0), 0, string.len())?;
    let end = clamped(rt, call.arg(1), string.len(), string.len())?;
    Ok(rt.substring(string, start.min(end), start.max(end)).into())
}

/// <https://tc39.es/ecma262/#sec-trimstring>
#[inline]
fn trim(rt: &mut Runtime, call: &Call, at_start: bool, at_end: bool) -> JsResult {
    let string = this_string(rt, call)?;
    let rest = string.units(rt).trim(at_start, false);
    let start = string.len() - rest.len();
    Ok(rt.substring(string, start, start + rest.trim(false, at_end).len()).into())
}

/// <https://tc39.es/ecma262/#sec-thisstringvalue>
fn value_of(rt: &mut Runtime, call: &Call) -> JsResult {
    this_primitive(rt, call, "String", Value::as_string).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-createhtml>
fn html(rt: &mut Runtime, call: &Call, tag: &str, attribute: Option<&str>) -> JsResult {
    let (string, mut text) = (this_string(rt, call)?, StringBuilder::new(rt, 0));
    text.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        text.push_str(&format!(" {attribute}=\""));
        for unit in rt.to_string(call.arg(0))?.units(rt).iter() {
            if unit == b'"'.into() { text.push_str("&quot;") } else { text.push(unit) }
        }
        text.push_str("\"");
    }
    text.push_str(">");
    text.push_string(rt, string);
    text.push_str(&format!("</{tag}>"));
    text.finish(rt).map(Value::from)
}
