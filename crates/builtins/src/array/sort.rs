//! A stable merge sort that uses the runs in its input, and that an inconsistent comparator cannot upset.

use super::items::{Items, Output};
use crate::prelude::*;

/// Shorter runs are extended by binary insertion, which needs the fewest comparisons.
const MIN_RUN: usize = 24;
/// How many units of text may be sorted, at most, with no look for an interrupt.
const UNPOLLED_UNITS: usize = 1 << 16;

/// Sorts a prefix of `values`, which is not empty, and gives its length.
fn next_run<T: Copy>(values: &mut [T], is_less: &mut impl FnMut(T, T) -> JsResult<bool>) -> JsResult<usize> {
    let [first, second, ..] = *values else { return Ok(1) };
    let (descends, mut length) = (is_less(second, first)?, 2);
    while length < values.len() && is_less(values[length], values[length - 1])? == descends {
        length += 1;
    }
    if descends {
        values[..length].reverse();
    }
    while length < values.len().min(MIN_RUN) {
        let (value, mut low, mut high) = (values[length], 0, length);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if is_less(value, values[middle])? { (low, middle) } else { (middle + 1, high) };
        }
        values.copy_within(low..length, low + 1);
        values[low] = value;
        length += 1;
    }
    Ok(length)
}

/// Merges the sorted runs that lie between `bounds`.
fn merge_runs<T: Copy>(
    values: &mut [T],
    bounds: &[usize],
    left: &mut Vec<T>,
    is_less: &mut impl FnMut(T, T) -> JsResult<bool>,
) -> JsResult<()> {
    let [start, _, .., end] = *bounds else { return Ok(()) };
    // Splitting by size, not by count, keeps one long run from being merged over and over.
    let split = bounds.partition_point(|&bound| bound < start.midpoint(end)).clamp(1, bounds.len() - 2);
    merge_runs(values, &bounds[..=split], left, is_less)?;
    merge_runs(values, &bounds[split..], left, is_less)?;
    merge(&mut values[start..end], bounds[split] - start, left, is_less)
}

fn merge<T: Copy>(
    values: &mut [T],
    middle: usize,
    left: &mut Vec<T>,
    is_less: &mut impl FnMut(T, T) -> JsResult<bool>,
) -> JsResult<()> {
    left.clear();
    left.extend_from_slice(&values[..middle]);
    let (mut taken, mut right) = (0, middle);
    while taken < middle && right < values.len() {
        let takes_right = is_less(values[right], left[taken])?;
        values[taken + right - middle] = if takes_right { values[right] } else { left[taken] };
        right += usize::from(takes_right);
        taken += usize::from(!takes_right);
    }
    values[taken + right - middle..right].copy_from_slice(&left[taken..]);
    Ok(())
}

fn sort_by_comparator(rt: &mut Runtime, values: &mut [Value], comparator: Value) -> JsResult<()> {
    let is_less = &mut |a, b| {
        let order = rt.call(comparator, Value::UNDEFINED, &[a, b])?;
        Ok(rt.to_number(order)? < 0.0)
    };
    let (mut bounds, mut end) = (vec![0], 0);
    while end < values.len() {
        end += next_run(&mut values[end..], is_less)?;
        bounds.push(end);
    }
    merge_runs(values, &bounds, &mut Vec::new(), is_less)
}

fn sort_as_text(rt: &mut Runtime, values: &mut [Value]) -> JsResult<()> {
    let (mut strings, mut keyed) = (List::new(), Vec::with_capacity(values.len()));
    let (mut bounds, mut units) = (vec![0], 0);
    strings.reserve(rt, values.len())?;
    for &value in &*values {
        let string = rt.to_string(value)?;
        strings.push(rt, string)?;
        keyed.push((string.units(rt), value));
        units += string.len() + 8;
        if units > UNPOLLED_UNITS || keyed.len() == values.len() {
            rt.check_stack()?;
            keyed[bounds[bounds.len() - 1]..].sort_by(|a, b| a.0.compare(b.0));
            bounds.push(keyed.len());
            units = 0;
        }
    }
    merge_runs(&mut keyed, &bounds, &mut Vec::new(), &mut |a, b| rt.check_stack().map(|()| a.0.compare(b.0).is_lt()))?;
    values.iter_mut().zip(keyed).for_each(|(slot, (_, value))| *slot = value);
    std::hint::black_box(&strings);
    Ok(())
}

/// A comparator, or `undefined`.
pub fn expect_comparator(rt: &mut Runtime, value: Value) -> JsResult {
    if value.is_undefined() || value.is_callable() {
        return Ok(value);
    }
    Err(rt.type_error("The comparison function must be either a function or undefined"))
}

/// <https://tc39.es/ecma262/#sec-sortindexedproperties>
pub fn sorted_elements(rt: &mut Runtime, items: Items, comparator: Value, skips_holes: bool) -> JsResult<List> {
    let (mut list, mut undefined_count) = (List::new(), 0);
    list.reserve(rt, items.dense(rt).map_or(0, |array| array.length() as usize))?;
    for index in 0..items.length {
        match if skips_holes { items.present(rt, index)? } else { Some(items.get(rt, index)?) } {
            Some(Value::UNDEFINED) => undefined_count += 1,
            Some(value) => list.push(rt, value)?,
            None => {}
        }
    }
    if list.len() > 1 {
        // The list keeps the values alive, so that they can be moved about with no barrier.
        rt.reserve_memory(list.len() * if comparator.is_undefined() { 56 } else { 16 })?;
        let mut values = list.to_vec();
        match comparator {
            Value::UNDEFINED => sort_as_text(rt, &mut values)?,
            _ => sort_by_comparator(rt, &mut values, comparator)?,
        }
        values.iter().enumerate().for_each(|(index, &value)| list.set(rt, index, value));
    }
    (0..undefined_count).try_for_each(|_: u64| list.push(rt, Value::UNDEFINED))?;
    Ok(list)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.sort>
pub fn sort(rt: &mut Runtime, call: &Call) -> JsResult {
    let (comparator, items) = (expect_comparator(rt, call.arg(0))?, Items::of(rt, call.this)?);
    let sorted = sorted_elements(rt, items, comparator, true)?;
    match items.writable(rt, 0).filter(|_| sorted.len() as u64 == items.length) {
        Some(array) => array.splice(rt, 0, sorted.len(), &sorted),
        None => (0..items.length).try_for_each(|index| items.put(rt, index, sorted.get(index as usize).copied()))?,
    }
    Ok(items.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tosorted>
pub fn to_sorted(rt: &mut Runtime, call: &Call) -> JsResult {
    let (comparator, items) = (expect_comparator(rt, call.arg(0))?, Items::of(rt, call.this)?);
    Output::plain(rt, items.length)?;
    let sorted = sorted_elements(rt, items, comparator, false)?;
    Ok(rt.array_from_list(sorted).into())
}
