//! The methods that copy elements into a new array.

use super::callbacks::Visit;
use super::items::{Items, Output, checked_length};
use super::mutate::spliced_range;
use super::search::relative_index;
use crate::prelude::*;

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
fn is_spreadable(rt: &mut Runtime, value: Value) -> JsResult<bool> {
    if !value.is_object() {
        return Ok(false);
    }
    match rt.get_cached(value, names::SYMBOL_IS_CONCAT_SPREADABLE)? {
        Value::UNDEFINED => rt.is_array(value),
        flag => Ok(flag.is_truthy()),
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.concat>
pub fn concat(rt: &mut Runtime, call: &Call) -> JsResult {
    let object = rt.to_object(call.this)?;
    let (output, mut length) = (Output::species(rt, object, 0)?, 0);
    let parts = std::iter::once(object.into()).chain(call.args.iter().copied());
    let size = |part| rt.as_dense_array(part).map_or(1, |array| array.length().into());
    let expected = parts.clone().map(size).sum();
    output.reserve_exactly(rt, expected);
    for part in parts {
        let items = is_spreadable(rt, part)?.then(|| Items::of(rt, part)).transpose()?;
        let end = checked_length(rt, length + items.map_or(1, |items| items.length))?;
        match items {
            Some(items) => output.copy(rt, length, items, 0..items.length, false)?,
            None => output.define(rt, length, part)?,
        }
        length = end;
    }
    output.finish(rt, length)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.slice>
pub fn slice(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of(rt, call.this)?;
    let range = clamped_range(rt, call, 0, items.length)?;
    copy_to_species(rt, items, range)
}

pub fn copy_to_species(rt: &mut Runtime, items: Items, range: std::ops::Range<u64>) -> JsResult {
    let length = range.end - range.start;
    let output = Output::species(rt, items.object, length)?;
    output.copy(rt, 0, items, range, false)?;
    output.finish(rt, length)
}

/// Adds a value at `length`, or if it is an array its elements. <https://tc39.es/ecma262/#sec-flattenintoarray>
fn add_flattened(rt: &mut Runtime, output: Output, length: &mut u64, value: Value, depth: f64) -> JsResult<()> {
    if depth > 0.0 && rt.is_array(value)? {
        let items = Items::of(rt, value)?;
        return flatten(rt, output, length, items, depth - 1.0);
    }
    *length += 1;
    output.define(rt, *length - 1, value)
}

fn flatten(rt: &mut Runtime, output: Output, length: &mut u64, items: Items, depth: f64) -> JsResult<()> {
    rt.check_stack()?;
    (0..items.length).try_for_each(|index| {
        items.present(rt, index)?.map_or(Ok(()), |value| add_flattened(rt, output, length, value, depth))
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flat>
pub fn flat(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of(rt, call.this)?;
    let depth = if call.arg(0).is_undefined() { 1.0 } else { rt.to_integer(call.arg(0))? };
    let output = Output::species(rt, items.object, 0)?;
    flatten(rt, output, &mut 0, items, depth).map(|()| output.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flatmap>
pub fn flat_map(rt: &mut Runtime, call: &Call) -> JsResult {
    let visit = Visit::new::<false>(rt, call)?;
    let (output, mut length) = (Output::species(rt, visit.items.object, 0)?, 0);
    visit.all(rt, |rt, _, _, result| add_flattened(rt, output, &mut length, result, 1.0).map(|()| true))?;
    Ok(output.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.toreversed>
pub fn to_reversed(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of(rt, call.this)?;
    let output = Output::plain(rt, items.length)?;
    output.reserve(rt, items, items.length);
    for (to, from) in (0..items.length).rev().enumerate() {
        items.get(rt, from).and_then(|value| output.define(rt, to as u64, value))?;
    }
    Ok(output.value())
}

/// A copy with no holes, in which `inserted` takes the place of `removed`.
fn replaced(rt: &mut Runtime, items: Items, removed: std::ops::Range<u64>, inserted: &[Value]) -> JsResult {
    let resumes_at = removed.start + inserted.len() as u64;
    let length = checked_length(rt, resumes_at + items.length - removed.end)?;
    let output = Output::plain(rt, length)?;
    output.reserve(rt, items, length);
    output.copy(rt, 0, items, 0..removed.start, true)?;
    (removed.start..).zip(inserted).try_for_each(|(index, &value)| output.define(rt, index, value))?;
    output.copy(rt, resumes_at, items, removed.end..items.length, true)?;
    Ok(output.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tospliced>
pub fn to_spliced(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of(rt, call.this)?;
    spliced_range(rt, call, items.length).and_then(|removed| replaced(rt, items, removed, call.rest(2)))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.with>
pub fn with(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of(rt, call.this)?;
    match relative_index(rt, call.arg(0), items.length)? {
        index if index < items.length => replaced(rt, items, index..index + 1, &[call.arg(1)]),
        _ => Err(rt.range_error("Invalid index")),
    }
}
