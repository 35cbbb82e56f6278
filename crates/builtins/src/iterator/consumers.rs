//! The methods of iterators that give a single result.

use super::{checked_count, open_receiver, open_with_callback};
use crate::prelude::*;

/// The first value that `stops` accepts, given its index. The iterator is then closed, as it is if `stops` throws.
fn search(
    rt: &mut Runtime,
    mut record: IteratorRecord,
    mut stops: impl FnMut(&mut Runtime, Value, u64) -> JsResult<bool>,
) -> JsResult<Option<Value>> {
    let mut index = 0;
    while let Some(value) = rt.step_iterator(&mut record)? {
        if stops(rt, value, index).map_err(|throw| rt.close_iterator_and_throw(record, throw))? {
            return rt.close_iterator(record).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

fn search_by_callback(rt: &mut Runtime, call: &Call, stops: fn(Value) -> bool) -> JsResult<Option<Value>> {
    let (record, callback) = open_with_callback(rt, call)?;
    search(rt, record, |rt, value, index| rt.call(callback, Value::UNDEFINED, &[value, index.into()]).map(stops))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.every>
pub fn every(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(search_by_callback(rt, call, |result| !result.is_truthy())?.is_none().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.find>
pub fn find(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(search_by_callback(rt, call, Value::is_truthy)?.unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.foreach>
pub fn for_each(rt: &mut Runtime, call: &Call) -> JsResult {
    search_by_callback(rt, call, |_| false).map(|_| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.some>
pub fn some(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(search_by_callback(rt, call, Value::is_truthy)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.includes>
pub fn includes(rt: &mut Runtime, call: &Call) -> JsResult {
    let (record, skipped) = open_receiver(rt, call, |rt| match call.arg(1).as_number() {
        None if call.arg(1).is_undefined() => Ok(0),
        Some(number) if number.trunc() == number => checked_count(rt, number),
        _ => Err(rt.value_is_not(call.arg(1), "an integer")),
    })?;
    let found = search(rt, record, |rt, value, index| Ok(index >= skipped && rt.same_value_zero(value, call.arg(0))))?;
    Ok(found.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.reduce>
pub fn reduce(rt: &mut Runtime, call: &Call) -> JsResult {
    let ((record, callback), mut total) = (open_with_callback(rt, call)?, call.args.get(1).copied());
    search(rt, record, |rt, value, index| {
        total =
            Some(total.map_or(Ok(value), |total| rt.call(callback, Value::UNDEFINED, &[total, value, index.into()]))?);
        Ok(false)
    })?;
    total.ok_or_else(|| rt.type_error("Reduce of a done iterator with no initial value"))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.toarray>
pub fn to_array(rt: &mut Runtime, call: &Call) -> JsResult {
    let (record, ()) = open_receiver(rt, call, |_| Ok(()))?;
    collect(rt, record).map(|list| rt.array_from_list(list).into())
}
