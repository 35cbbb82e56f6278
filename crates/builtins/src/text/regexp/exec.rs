//! Running a regular expression once, from its `lastIndex`.

use super::pattern::Pattern;
use super::{RegExpObject, as_pristine};
use crate::prelude::*;
use kickdown_regexp::Flags;
use std::ops::Range;

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>, up to where it makes the array.
#[inline(always)]
pub fn step(rt: &mut Runtime, regexp: RegExpObject, string: Str) -> JsResult<Option<Range<usize>>> {
    let last_index = match regexp.last_index().as_int() {
        Some(index) => index.max(0) as usize,
        None => rt.to_length(regexp.last_index())? as usize,
    };
    let pattern = regexp.pattern.get();
    let is_stateful = pattern.has(Flags::GLOBAL) || pattern.has(Flags::STICKY);
    let matched = pattern.find(rt, string, if is_stateful { last_index } else { 0 }, pattern.has(Flags::STICKY))?;
    if is_stateful {
        regexp.set_last_index(rt, matched.as_ref().map_or(0, |matched| matched.end))?;
    }
    Ok(matched)
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>
#[inline]
pub fn builtin_exec(rt: &mut Runtime, regexp: RegExpObject, string: Str) -> JsResult {
    let Some(matched) = step(rt, regexp, string)? else { return Ok(Value::NULL) };
    let (pattern, mut captures) = (regexp.pattern.get(), List::new());
    captures.reserve(rt, pattern.regex.capture_count())?;
    for number in 0..pattern.regex.capture_count() {
        let capture = pattern.last_match().group_value(rt, number);
        captures.push(rt, capture)?;
    }
    let groups = named_groups(rt, pattern, &captures);
    let result = rt.new_match_array(captures, [matched.start.into(), string.into(), groups]);
    if pattern.has(Flags::HAS_INDICES) {
        let indices = indices(rt, pattern)?;
        rt.init_property(result, names::INDICES, indices, Attributes::DEFAULT);
    }
    Ok(result.into())
}

/// The `groups` of the last match, given a value for each numbered group.
#[inline]
pub fn named_groups(rt: &mut Runtime, pattern: Pattern, values: &[Value]) -> Value {
    if pattern.names.is_empty() {
        return Value::UNDEFINED;
    }
    let groups = rt.new_object_with_prototype(None);
    for (index, &name) in pattern.names.iter().enumerate() {
        rt.init_property(groups, Key::listed(name), values[pattern.named_group(index)], Attributes::DEFAULT);
    }
    groups.into()
}

/// <https://tc39.es/ecma262/#sec-makematchindicesindexpairarray>
fn indices(rt: &mut Runtime, pattern: Pattern) -> JsResult {
    let mut pairs = List::new();
    for number in 0..pattern.regex.capture_count() {
        let group = pattern.last_match().group(number);
        let pair = group.map_or(Value::UNDEFINED, |at| rt.new_array(&[at.start.into(), at.end.into()]).into());
        pairs.push(rt, pair)?;
    }
    let groups = named_groups(rt, pattern, &pairs);
    let indices = rt.array_from_list(pairs).object();
    rt.init_property(indices, names::GROUPS, groups, Attributes::DEFAULT);
    Ok(indices.into())
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
pub fn exec(rt: &mut Runtime, object: Obj, string: Str) -> JsResult<Option<Obj>> {
    rt.check_stack()?;
    let method =
        if as_pristine(rt, object).is_some() { Value::UNDEFINED } else { rt.get_cached(object.into(), names::EXEC)? };
    let result = match object.to() {
        _ if method.is_callable() => rt.call(method, object.into(), &[string.into()])?,
        Some(regexp) => builtin_exec(rt, regexp, string)?,
        None => return Err(bad_value(rt, object.into(), "is not a regular expression")),
    };
    if result.is_object() || result.is_null() {
        Ok(result.as_object())
    } else {
        Err(bad_value(rt, result, "is not an object or null"))
    }
}
