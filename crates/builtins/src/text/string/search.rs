//! Finding one string in another, in linear time.

use super::{clamped, this_string};
use crate::prelude::*;
use crate::text::regexp;
use bytemuck::cast_slice;
use memchr::memmem;
use smallvec::SmallVec;

/// Calls `search` with the bytes of both at the text's width. A needle that does not fit in it cannot occur.
#[inline]
fn at_same_width(text: Units, needle: Units, search: impl FnOnce(&[u8], &[u8]) -> Option<usize>) -> Option<usize> {
    let (narrow, wide): (SmallVec<[u8; 32]>, SmallVec<[u16; 32]>);
    let (text, needle): (&[u8], &[u8]) = match (text, needle) {
        _ if needle.len() > text.len() => return None,
        (Units::Latin1(text), Units::Latin1(needle)) => (text, needle),
        (Units::Utf16(text), Units::Utf16(needle)) => (cast_slice(text), cast_slice(needle)),
        (Units::Utf16(text), Units::Latin1(_)) => {
            wide = needle.iter().collect();
            (cast_slice(text), cast_slice(&wide))
        }
        (Units::Latin1(text), Units::Utf16(_)) => {
            narrow = needle.iter().map(|unit| u8::try_from(unit).ok()).collect::<Option<_>>()?;
            (text, &narrow)
        }
    };
    search(text, needle)
}

/// The first occurrence at a multiple of `width`, which is 1 or 2.
#[inline]
fn find_bytes(text: &[u8], needle: &[u8], width: usize) -> Option<usize> {
    /// Preparing a real search costs about as much as this many false starts.
    const MAX_FALSE_STARTS: usize = 6;
    let (starts, mut from) = (&text[..=text.len() - needle.len()], 0);
    for _ in 0..MAX_FALSE_STARTS {
        from += memchr::memchr(needle[0], &starts[from..])?;
        if from & (width - 1) == 0 && text[from..].starts_with(needle) {
            return Some(from);
        }
        from += 1;
    }
    let finder = memmem::Finder::new(needle);
    for _ in 0..=text.len() / needle.len() {
        from += finder.find(&text[from..])?;
        if from & (width - 1) == 0 {
            return Some(from);
        }
        from += 1;
    }
    find_realigned(text, needle, memmem::find).map(|at| at * 2)
}

/// The last resort of a UTF-16 search whose matches between units have cost as much as reading the text. It gives
/// an index of a unit, from an encoding in which only a unit's first byte has its high bit set.
#[cold]
fn find_realigned(text: &[u8], needle: &[u8], search: fn(&[u8], &[u8]) -> Option<usize>) -> Option<usize> {
    let spread = |&[a, b]: &[u8; 2]| [a | 0x80, b & 0x7f, a >> 7 | b >> 7 << 1];
    let [text, needle] = [text, needle].map(|bytes| bytes.as_chunks().0.iter().flat_map(spread).collect::<Vec<u8>>());
    search(&text, &needle).map(|at| at / 3)
}

fn unit_bytes(units: Units) -> usize {
    if matches!(units, Units::Utf16(_)) { 2 } else { 1 }
}

/// <https://tc39.es/ecma262/#sec-stringindexof>
#[inline]
pub fn find(text: Units, needle: Units, from: usize) -> Option<usize> {
    let offset = match (text, needle) {
        _ if from > text.len() => None,
        (Units::Latin1(text), Units::Latin1(&[unit])) => memchr::memchr(unit, &text[from..]),
        _ if needle.is_empty() => Some(0),
        _ => find_longer(text.slice(from..text.len()), needle),
    };
    Some(from + offset?)
}

fn find_longer(text: Units, needle: Units) -> Option<usize> {
    let width = unit_bytes(text);
    at_same_width(text, needle, |text, needle| Some(find_bytes(text, needle, width)? >> (width - 1)))
}

fn find_last(text: Units, needle: Units) -> Option<usize> {
    let width = unit_bytes(text);
    at_same_width(text, needle, |text, needle| {
        let mut rest = text;
        for _ in 0..=text.len() / needle.len().max(1) {
            let at = if let [unit] = needle { memchr::memrchr(*unit, rest) } else { memmem::rfind(rest, needle) }?;
            if at % width == 0 {
                return Some(at / width);
            }
            rest = &rest[..at + needle.len() - 1];
        }
        find_realigned(text, needle, memmem::rfind)
    })
}

fn position_value(position: Option<usize>) -> Value {
    Value::int(position.map_or(-1, |position| position as i32))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.indexof>
pub fn index_of(rt: &mut Runtime, call: &Call) -> JsResult {
    let (string, needle) = (this_string(rt, call)?, rt.to_string(call.arg(0))?);
    let from = clamped(rt, call.arg(1), 0, string.len())?;
    Ok(position_value(find(string.units(rt), needle.units(rt), from)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.lastindexof>
pub fn last_index_of(rt: &mut Runtime, call: &Call) -> JsResult {
    let (string, needle) = (this_string(rt, call)?, rt.to_string(call.arg(0))?);
    // `min` passes over a NaN.
    let latest = rt.to_number(call.arg(1))?.min(string.len() as f64) as usize;
    let end = (latest + needle.len()).min(string.len());
    Ok(position_value(find_last(string.units(rt).slice(0..end), needle.units(rt))))
}

/// The receiver, and a first argument that must not be a regular expression.
#[inline]
fn string_and_needle<'a>(rt: &mut Runtime, call: &Call) -> JsResult<(Units<'a>, Units<'a>)> {
    let string = this_string(rt, call)?;
    if regexp::is_regexp(rt, call.arg(0))? {
        let name = call.callee.spec.name;
        return Err(
            rt.type_error(format!("First argument to String.prototype.{name} must not be a regular expression"))
        );
    }
    Ok((string.units(rt), rt.to_string(call.arg(0))?.units(rt)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.includes>
pub fn includes(rt: &mut Runtime, call: &Call) -> JsResult {
    let (text, needle) = string_and_needle(rt, call)?;
    Ok(find(text, needle, clamped(rt, call.arg(1), 0, text.len())?).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.startswith>
pub fn starts_with(rt: &mut Runtime, call: &Call) -> JsResult {
    let (text, needle) = string_and_needle(rt, call)?;
    let start = clamped(rt, call.arg(1), 0, text.len())?;
    Ok((needle.len() <= text.len() - start && text.slice(start..start + needle.len()) == needle).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.endswith>
pub fn ends_with(rt: &mut Runtime, call: &Call) -> JsResult {
    let (text, needle) = string_and_needle(rt, call)?;
    let end = clamped(rt, call.arg(1), text.len(), text.len())?;
    Ok((needle.len() <= end && text.slice(end - needle.len()..end) == needle).into())
}
