//! The methods behind `match`, `replace`, `search` and `split`, as the specification has them.
//!
//! Each hands a regular expression that nothing has changed to [`direct`].

use super::exec::exec;
use super::{as_pristine, direct};
use crate::prelude::*;
use crate::text::string::replacement::{Group, Replacement, Splicer, Template, call_replacer};
use crate::text::string::unicode::next_boundary;
use kickdown_regexp::Flags;

/// <https://tc39.es/ecma262/#sec-advancestringindex>
#[inline]
pub fn advance(text: Units, index: usize, is_unicode: bool) -> usize {
    if is_unicode { next_boundary(text, index) } else { index + 1 }
}

/// What an object's `flags` property says.
#[derive(Clone, Copy)]
pub struct Letters(pub Str);

impl Letters {
    pub fn of(rt: &mut Runtime, object: Obj) -> JsResult<Letters> {
        get_string(rt, object, names::FLAGS).map(Letters)
    }

    pub fn has(self, rt: &mut Runtime, letter: u8) -> bool {
        self.0.units(rt).iter().any(|unit| unit == letter.into())
    }

    pub fn is_unicode(self, rt: &mut Runtime) -> bool {
        self.has(rt, b'u') || self.has(rt, b'v')
    }
}

pub fn has_global_flag(rt: &mut Runtime, object: Obj) -> JsResult<bool> {
    match as_pristine(rt, object) {
        Some(regexp) => Ok(regexp.pattern.get().has(Flags::GLOBAL)),
        None => Ok(Letters::of(rt, object)?.has(rt, b'g')),
    }
}

pub fn get_string(rt: &mut Runtime, object: Obj, key: Key) -> JsResult<Str> {
    let value = rt.get(object, key)?;
    rt.to_string(value)
}

pub fn last_index(rt: &mut Runtime, object: Obj) -> JsResult<usize> {
    let value = rt.get(object, names::LAST_INDEX)?;
    Ok(rt.to_length(value)? as usize)
}

/// Gives a result's matched text, and steps past it if it is empty.
pub fn step_past(rt: &mut Runtime, object: Obj, result: Obj, string: Str, is_unicode: bool) -> JsResult<Str> {
    let matched = get_string(rt, result, Key::index(0))?;
    if matched.is_empty() {
        let next = advance(string.units(rt), last_index(rt, object)?, is_unicode);
        rt.set(object, names::LAST_INDEX, next.into())?;
    }
    Ok(matched)
}

/// Of each match from the start of the string, what `pick` chooses from its result and its text.
fn exec_all(rt: &mut Runtime, object: Obj, string: Str, flags: Letters, pick: fn(Obj, Str) -> Value) -> JsResult<List> {
    let (is_unicode, mut picked) = (flags.is_unicode(rt), List::new());
    rt.set(object, names::LAST_INDEX, Value::int(0))?;
    while let Some(result) = exec(rt, object, string)? {
        let matched = step_past(rt, object, result, string, is_unicode)?;
        picked.push(rt, pick(result, matched))?;
    }
    Ok(picked)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub fn match_(rt: &mut Runtime, object: Obj, string: Value) -> JsResult {
    let string = rt.to_string(string)?;
    if let Some(regexp) = as_pristine(rt, object) {
        return direct::match_(rt, regexp, string);
    }
    let flags = Letters::of(rt, object)?;
    if !flags.has(rt, b'g') {
        return Ok(exec(rt, object, string)?.map_or(Value::NULL, Value::from));
    }
    let matches = exec_all(rt, object, string, flags, |_, matched| matched.into())?;
    Ok(if matches.is_empty() { Value::NULL } else { rt.array_from_list(matches).into() })
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
pub fn replace(rt: &mut Runtime, object: Obj, string: Value, replacement: Value) -> JsResult {
    let (string, replacement) = (rt.to_string(string)?, Replacement::new(rt, replacement)?);
    if let Some(regexp) = as_pristine(rt, object) {
        return direct::replace(rt, regexp, string, replacement);
    }
    let flags = Letters::of(rt, object)?;
    let results = if flags.has(rt, b'g') {
        exec_all(rt, object, string, flags, |result, _| result.into())?
    } else {
        let result = exec(rt, object, string)?;
        List::from_slice(rt, result.map(Value::from).as_slice())
    };
    let mut splicer = Splicer::new(rt, string);
    for result in results.iter().filter_map(|result| result.as_object()) {
        replace_result(rt, &mut splicer, string, result, replacement)?;
    }
    splicer.finish(rt)
}

fn replace_result(
    rt: &mut Runtime,
    splicer: &mut Splicer,
    string: Str,
    result: Obj,
    with: Replacement,
) -> JsResult<()> {
    let (count, matched) = (rt.length_of(result)?, get_string(rt, result, Key::index(0))?);
    let start = rt.get(result, names::INDEX)?;
    let start = (rt.to_number(start)? as usize).min(string.len());
    let mut values = List::from_slice(rt, &[matched.into()]);
    for index in 1..count {
        rt.check_stack()?;
        let capture = rt.get_index(result, index)?;
        let capture = if capture.is_undefined() { capture } else { rt.to_string(capture)?.into() };
        values.push(rt, capture)?;
    }
    let (groups, range) = (rt.get(result, names::GROUPS)?, start..start + matched.len());
    // A script's `exec` may go backwards. Such a replacement is still worked out, and then dropped.
    let mut dropped = StringBuilder::new(rt, 0);
    let out = if start >= splicer.position { splicer.remove(rt, range.clone())? } else { &mut dropped };
    match with {
        Replacement::Function(function) => {
            values.extend(rt, &[start.into(), string.into(), groups][..3 - usize::from(groups.is_undefined())])?;
            call_replacer(rt, function, &values).map(|text| out.push_units(text))
        }
        Replacement::Text(template) => {
            let groups = if groups.is_undefined() { groups } else { rt.to_object(groups)?.into() };
            let template = Template::new(template.units(rt), values.len(), !groups.is_undefined());
            template.expand(out, string.units(rt), range, |group| {
                let value = match group {
                    Group::Numbered(number) => values[number],
                    Group::Named(name) => {
                        let key = rt.units_to_key(name);
                        rt.get_value(groups, key)?
                    }
                };
                Ok(if value.is_undefined() { JsString::EMPTY } else { rt.to_string(value)? }.units(rt))
            })
        }
    }
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub fn search(rt: &mut Runtime, object: Obj, string: Value) -> JsResult {
    let string = rt.to_string(string)?;
    if let Some(regexp) = as_pristine(rt, object) {
        return direct::search(rt, regexp.pattern.get(), string);
    }
    let ensure_last_index = |rt: &mut Runtime, wanted: Value| {
        let current = rt.get(object, names::LAST_INDEX)?;
        if !rt.same_value(current, wanted) {
            rt.set(object, names::LAST_INDEX, wanted)?;
        }
        Ok(current)
    };
    let previous = ensure_last_index(rt, Value::int(0))?;
    let result = exec(rt, object, string)?;
    ensure_last_index(rt, previous)?;
    result.map_or(Ok(Value::int(-1)), |result| rt.get(result, names::INDEX))
}

pub fn split_limit(rt: &mut Runtime, limit: Value) -> JsResult<usize> {
    Ok(if limit.is_undefined() { u32::MAX } else { rt.to_int32(limit)? as u32 } as usize)
}

/// A copy made by the object's species, with `extra` among its flags; and the flags that it had.
pub fn copy_by_species(rt: &mut Runtime, object: Obj, extra: Option<u8>) -> JsResult<(Obj, Letters)> {
    let constructor = constructor_for_species(rt, object.into(), Builtin::RegExp)?;
    let flags = Letters::of(rt, object)?;
    let added = extra.filter(|&letter| !flags.has(rt, letter)).map_or(JsString::EMPTY, JsString::single);
    let args = [object.into(), rt.concat(flags.0, added)?.into()];
    let copy = rt.construct(constructor, &args, constructor)?;
    Ok((rt.to_object(copy)?, flags))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
pub fn split(rt: &mut Runtime, object: Obj, string: Value, limit: Value) -> JsResult {
    let string = rt.to_string(string)?;
    if let Some(regexp) = as_pristine(rt, object).filter(|_| !limit.is_object()) {
        return split_limit(rt, limit).and_then(|limit| direct::split(rt, regexp.pattern.get(), string, limit));
    }
    let (splitter, flags) = copy_by_species(rt, object, Some(b'y'))?;
    let (limit, is_unicode) = (split_limit(rt, limit)?, flags.is_unicode(rt));
    let (mut pieces, mut start, mut at) = (List::new(), 0, 0);
    if limit == 0 || string.is_empty() && exec(rt, splitter, string)?.is_some() {
        return Ok(rt.new_array(&[]).into());
    }
    while at < string.len() && pieces.len() < limit {
        rt.set(splitter, names::LAST_INDEX, at.into())?;
        let result = exec(rt, splitter, string)?;
        let end = if result.is_some() { last_index(rt, splitter)?.min(string.len()) } else { start };
        let Some(result) = result.filter(|_| end != start) else {
            at = advance(string.units(rt), at, is_unicode);
            continue;
        };
        let piece = rt.substring(string, start, at);
        pieces.push(rt, piece)?;
        let room = (limit - pieces.len()) as u64;
        for index in 1..if room == 0 { 0 } else { rt.length_of(result)?.min(room + 1) } {
            let capture = rt.get_index(result, index)?;
            pieces.push(rt, capture)?;
        }
        (start, at) = (end, end);
    }
    direct::finish_split(rt, pieces, string, start, limit)
}
