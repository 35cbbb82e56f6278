//! The lazy methods of iterators.

use super::helper::{self, Advance, Helper};
use super::{checked_count, open_flattenable, open_receiver, open_with_callback};
use crate::prelude::*;

/// The receiver is the first source. There is room for a second.
fn adapt(rt: &mut Runtime, record: IteratorRecord, argument: Value, count: u64, advance: Advance) -> Value {
    helper::create(rt, &[record.iterator, record.cursor, Value::HOLE, Value::HOLE], argument, count, advance)
}

fn with_callback(rt: &mut Runtime, call: &Call, advance: Advance) -> JsResult {
    open_with_callback(rt, call).map(|(record, callback)| adapt(rt, record, callback, 0, advance))
}

fn with_limit(rt: &mut Runtime, call: &Call, advance: Advance) -> JsResult {
    let read_limit = |rt: &mut Runtime| rt.to_number(call.arg(0)).and_then(|limit| checked_count(rt, limit));
    open_receiver(rt, call, read_limit).map(|(record, limit)| adapt(rt, record, Value::UNDEFINED, limit, advance))
}

/// The next value, and what the callback makes of it.
#[inline]
fn pull_and_call(rt: &mut Runtime, helper: &Helper) -> JsResult<Option<(Value, Value)>> {
    let Some(value) = helper.sources.pull(rt, 0)? else { return Ok(None) };
    let index = helper.count.replace(helper.count.get() + 1);
    Ok(Some((value, rt.call(helper.argument, Value::UNDEFINED, &[value, index.into()])?)))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.map>
pub fn map(rt: &mut Runtime, call: &Call) -> JsResult {
    with_callback(rt, call, |rt, helper| Ok(pull_and_call(rt, helper)?.map(|(_, mapped)| mapped)))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.filter>
pub fn filter(rt: &mut Runtime, call: &Call) -> JsResult {
    with_callback(rt, call, |rt, helper| {
        while let Some((value, is_kept)) = pull_and_call(rt, helper)? {
            if is_kept.is_truthy() {
                return Ok(Some(value));
            }
        }
        Ok(None)
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.flatmap>
pub fn flat_map(rt: &mut Runtime, call: &Call) -> JsResult {
    with_callback(rt, call, |rt, helper| {
        loop {
            if let value @ Some(_) = helper.sources.pull(rt, 1)? {
                return Ok(value);
            }
            let Some((_, mapped)) = pull_and_call(rt, helper)? else { return Ok(None) };
            let inner = open_flattenable(rt, mapped, false)?;
            helper.sources.set(rt, 1, inner);
        }
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.take>
pub fn take(rt: &mut Runtime, call: &Call) -> JsResult {
    with_limit(rt, call, |rt, helper| match helper.count.replace(helper.count.get().saturating_sub(1)) {
        0 => Ok(None),
        _ => helper.sources.pull(rt, 0),
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.drop>
pub fn drop(rt: &mut Runtime, call: &Call) -> JsResult {
    with_limit(rt, call, |rt, helper| {
        let mut remaining = helper.count.take();
        while remaining > 0 && helper.sources.skip(rt, 0)? {
            remaining -= 1;
        }
        helper.sources.pull(rt, 0)
    })
}

fn group_size(rt: &mut Runtime, value: Value) -> JsResult<u64> {
    match value.as_number().filter(|size| size.fract() == 0.0) {
        Some(size) if (1.0..=u32::MAX.into()).contains(&size) => Ok(size as u64),
        Some(_) => Err(rt.range_error("The size must be from 1 to 2 ** 32 - 1")),
        None => Err(rt.value_is_not(value, "an integer")),
    }
}

/// Adds values to a group until it has the helper's count of them. Returns whether it got there.
fn fill_group(rt: &mut Runtime, helper: &Helper, group: Gc<ArrayObject>) -> JsResult<bool> {
    while u64::from(group.length()) < helper.count.get() {
        let Some(value) = helper.sources.pull(rt, 0)? else { return Ok(false) };
        rt.append(group, value)?;
    }
    Ok(true)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.chunks>
pub fn chunks(rt: &mut Runtime, call: &Call) -> JsResult {
    let (record, size) = open_receiver(rt, call, |rt| group_size(rt, call.arg(0)))?;
    Ok(adapt(rt, record, Value::UNDEFINED, size, |rt, helper| {
        let chunk = rt.new_array(&[]);
        fill_group(rt, helper, chunk).map(|_| (chunk.length() > 0).then(|| chunk.into()))
    }))
}

fn next_window<const ALLOWS_PARTIAL: bool>(rt: &mut Runtime, helper: &Helper) -> JsResult<Option<Value>> {
    let window = helper.argument.to::<ArrayObject>().expect("the argument is the last window");
    let is_first = window.length() == 0;
    window.shift(rt);
    if !(fill_group(rt, helper, window)? || ALLOWS_PARTIAL && is_first && window.length() > 0) {
        return Ok(None);
    }
    let copy = rt.new_array(&[]);
    copy.extend_from(rt, window, 0..window.length() as usize);
    Ok(Some(copy.into()))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.windows>
pub fn windows(rt: &mut Runtime, call: &Call) -> JsResult {
    let read = |rt: &mut Runtime| {
        Ok((group_size(rt, call.arg(0))?, choose(rt, call.arg(1), &["only-full", "allow-partial"])?))
    };
    let ((record, (size, choice)), window) = (open_receiver(rt, call, read)?, rt.new_array(&[]));
    Ok(adapt(rt, record, window.into(), size, [next_window::<false>, next_window::<true>][choice]))
}
