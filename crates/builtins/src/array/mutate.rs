//! The methods that change an array in place.

use super::copy::copy_to_species;
use super::items::{Items, checked_length};
use crate::prelude::*;
use std::ops::Range;

/// Copies elements, and holes, so that an overlap does no harm.
fn move_elements(rt: &mut Runtime, items: Items, from: Range<u64>, to: u64, backwards: bool) -> JsResult<()> {
    let count = from.end - from.start;
    for offset in (0..count).map(|step| if backwards { count - 1 - step } else { step }) {
        let value = items.present(rt, from.start + offset)?;
        items.put(rt, to + offset, value)?;
    }
    Ok(())
}

/// The steps that `push`, `shift`, `unshift` and `splice` share. Gives the new length.
fn replace(rt: &mut Runtime, items: Items, removed: Range<u64>, inserted: &[Value]) -> JsResult {
    let resumes_at = removed.start + inserted.len() as u64;
    let length = checked_length(rt, resumes_at + items.length - removed.end)?;
    if let Some(array) = items.writable(rt, inserted.len()) {
        array.splice(rt, removed.start as usize, (removed.end - removed.start) as usize, inserted);
        return Ok(length.into());
    } else if resumes_at != removed.end {
        move_elements(rt, items, removed.end..items.length, resumes_at, resumes_at > removed.end)?;
        (length..items.length).rev().try_for_each(|index| items.put(rt, index, None))?;
    }
    (removed.start..).zip(inserted).try_for_each(|(index, &value)| items.put(rt, index, Some(value)))?;
    items.set_length(rt, length).map(|()| length.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
pub fn push(rt: &mut Runtime, call: &Call) -> JsResult {
    if let (Some(array), &[value]) = (rt.as_writable_array(call.this), call.args) {
        array.push(rt, value);
        return Ok(array.length().into());
    }
    let items = Items::of(rt, call.this)?;
    replace(rt, items, items.length..items.length, call.args)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
pub fn unshift(rt: &mut Runtime, call: &Call) -> JsResult {
    Items::of(rt, call.this).and_then(|items| replace(rt, items, 0..0, call.args))
}

/// `pop` or `shift` of any array-like object.
fn remove_one(rt: &mut Runtime, receiver: Value, is_last: bool) -> JsResult {
    let items = Items::of(rt, receiver)?;
    if items.length == 0 {
        return items.set_length(rt, 0).map(|()| Value::UNDEFINED);
    }
    let index = if is_last { items.length - 1 } else { 0 };
    let value = items.get(rt, index)?;
    replace(rt, items, index..index + 1, &[]).map(|_| value)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
pub fn pop(rt: &mut Runtime, call: &Call) -> JsResult {
    match rt.as_writable_array(call.this) {
        Some(array) => Ok(array.pop(rt)),
        None => remove_one(rt, call.this, true),
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
pub fn shift(rt: &mut Runtime, call: &Call) -> JsResult {
    match rt.as_writable_array(call.this) {
        Some(array) => Ok(array.shift(rt)),
        None => remove_one(rt, call.this, false),
    }
}

/// The elements that the arguments of `splice` remove.
pub fn spliced_range(rt: &mut Runtime, call: &Call, length: u64) -> JsResult<Range<u64>> {
    let start = clamped_position(rt, call.arg(0), length, 0)?;
    let count = if call.args.len() == 1 { u64::MAX } else { rt.to_integer(call.arg(1))? as u64 };
    Ok(start..start + count.min(length - start))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
pub fn splice(rt: &mut Runtime, call: &Call) -> JsResult {
    let (items, inserted) = (Items::of(rt, call.this)?, call.rest(2));
    let range = spliced_range(rt, call, items.length)?;
    checked_length(rt, range.start + inserted.len() as u64 + items.length - range.end)?;
    let removed = copy_to_species(rt, items, range.clone())?;
    // Taking a few from the front is how some programs empty a queue.
    match items.writable(rt, 0).filter(|_| range.start == 0 && inserted.is_empty() && range.end * 16 < items.length) {
        Some(array) => range.for_each(|_| _ = array.shift(rt)),
        None => _ = replace(rt, items, range, inserted)?,
    }
    Ok(removed)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
pub fn reverse(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of(rt, call.this)?;
    if let Some(array) = items.writable(rt, 0) {
        array.reverse(rt);
        return Ok(call.this);
    }
    for (low, high) in (0..items.length / 2).zip((0..items.length).rev()) {
        let (low_value, high_value) = (items.present(rt, low)?, items.present(rt, high)?);
        if low_value.or(high_value).is_some() {
            items.put(rt, low, high_value)?;
            items.put(rt, high, low_value)?;
        }
    }
    Ok(items.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
pub fn fill(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of(rt, call.this)?;
    let mut range = clamped_range(rt, call, 1, items.length)?;
    match items.writable(rt, 0) {
        Some(array) => array.fill(rt, range.start as usize..range.end as usize, call.arg(0)),
        None => range.try_for_each(|index| items.put(rt, index, Some(call.arg(0))))?,
    }
    Ok(items.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
pub fn copy_within(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of(rt, call.this)?;
    let (to, from) = (clamped_position(rt, call.arg(0), items.length, 0)?, clamped_range(rt, call, 1, items.length)?);
    let from = from.start..from.end.min(from.start + items.length - to);
    match items.writable(rt, 0) {
        Some(array) => array.copy_within(rt, from.start as usize..from.end as usize, to as usize),
        None => move_elements(rt, items, from.clone(), to, from.start < to && to < from.end)?,
    }
    Ok(items.value())
}
