//! `RegExp.$1` and its kin. <https://github.com/tc39/proposal-regexp-legacy-features>

use super::pattern::Matcher;
use crate::prelude::*;
use std::ops::Range;
use std::rc::Rc;

pub const fn input_property(getter: &'static str, setter: &'static str) -> PropertySpec {
    let get = NativeSpec::new(getter, 0, |rt, call| Ok(last_match(rt, call)?.input.get().into()));
    let set = NativeSpec::new(setter, 1, |rt, call| {
        last_match(rt, call)?.input.set(rt.to_string(call.arg(0))?);
        Ok(Value::UNDEFINED)
    });
    PropertySpec::accessor(get, Some(set))
}

fn last_match(rt: &mut Runtime, call: &Call) -> JsResult<Rc<Matcher>> {
    if call.this != rt.builtin(Builtin::RegExp).into() {
        return Err(bad_value(rt, call.this, "is not the RegExp constructor"));
    }
    Ok(Matcher::of(rt))
}

/// The part of the last subject that `select` chooses, or the empty string.
fn part(rt: &mut Runtime, call: &Call, select: impl FnOnce(&Matcher) -> Option<Range<usize>>) -> JsResult {
    let last = last_match(rt, call)?;
    let range = select(&last).unwrap_or(0..0);
    Ok(rt.substring(last.subject.get(), range.start, range.end).into())
}

pub fn group<const NUMBER: usize>(rt: &mut Runtime, call: &Call) -> JsResult {
    part(rt, call, |last| (NUMBER < last.group_count.get()).then(|| last.group(NUMBER))?)
}

pub fn last_group(rt: &mut Runtime, call: &Call) -> JsResult {
    part(rt, call, |last| last.group((1..last.group_count.get()).next_back()?))
}

pub fn left_context(rt: &mut Runtime, call: &Call) -> JsResult {
    part(rt, call, |last| Some(0..last.group(0)?.start))
}

pub fn right_context(rt: &mut Runtime, call: &Call) -> JsResult {
    part(rt, call, |last| Some(last.group(0)?.end..last.subject.get().len()))
}
