//! `match`, `replace`, `search` and `split` where no script can watch: with no lookups and no result arrays.

use super::RegExpObject;
use super::exec::{builtin_exec, named_groups, step};
use super::pattern::Pattern;
use super::protocol::advance;
use crate::prelude::*;
use crate::text::string::replacement::{Group, Replacement, Splicer, Template, call_replacer};
use kickdown_regexp::Flags;
use std::ops::Range;

/// The first match of a global pattern, or the only one of another.
#[inline(always)]
fn first_match(rt: &mut Runtime, regexp: RegExpObject, string: Str) -> JsResult<Option<Range<usize>>> {
    let pattern = regexp.pattern.get();
    if !pattern.has(Flags::GLOBAL) {
        return step(rt, regexp, string);
    }
    regexp.set_last_index(rt, 0)?;
    pattern.find(rt, string, 0, pattern.has(Flags::STICKY))
}

#[inline(always)]
fn next_match(rt: &mut Runtime, pattern: Pattern, string: Str, last: Range<usize>) -> JsResult<Option<Range<usize>>> {
    if !pattern.has(Flags::GLOBAL) {
        return Ok(None);
    }
    let is_unicode = pattern.regex.flags().is_unicode();
    let start = if last.is_empty() { advance(string.units(rt), last.end, is_unicode) } else { last.end };
    pattern.find(rt, string, start, pattern.has(Flags::STICKY))
}

pub fn match_(rt: &mut Runtime, regexp: RegExpObject, string: Str) -> JsResult {
    let pattern = regexp.pattern.get();
    if !pattern.has(Flags::GLOBAL) {
        return builtin_exec(rt, regexp, string);
    }
    let (mut matches, mut next) = (List::new(), first_match(rt, regexp, string)?);
    while let Some(matched) = next {
        rt.check_stack()?;
        let text = rt.substring(string, matched.start, matched.end);
        matches.push(rt, text)?;
        next = next_match(rt, pattern, string, matched)?;
    }
    Ok(if matches.is_empty() { Value::NULL } else { rt.array_from_list(matches).into() })
}

pub fn search(rt: &mut Runtime, pattern: Pattern, string: Str) -> JsResult {
    let matched = pattern.find(rt, string, 0, pattern.has(Flags::STICKY))?;
    Ok(matched.map_or(Value::int(-1), |matched| matched.start.into()))
}

pub fn replace(rt: &mut Runtime, regexp: RegExpObject, string: Str, replacement: Replacement) -> JsResult {
    let (pattern, mut next) = (regexp.pattern.get(), first_match(rt, regexp, string)?);
    if next.is_none() {
        return Ok(string.into());
    }
    let (text, count) = (string.units(rt), pattern.regex.capture_count());
    let mut splicer = Splicer::new(rt, string);
    match replacement {
        Replacement::Function(function) => {
            let mut args = List::new();
            args.reserve(rt, count + 3)?;
            while let Some(matched) = next {
                args.truncate(0);
                for number in 0..count {
                    let capture = pattern.last_match().group_value(rt, number);
                    args.push(rt, capture)?;
                }
                let rest = [matched.start.into(), string.into(), named_groups(rt, pattern, &args)];
                args.extend(rt, &rest[..3 - usize::from(pattern.names.is_empty())])?;
                splicer.remove(rt, matched.clone())?.push_units(call_replacer(rt, function, &args)?);
                next = next_match(rt, pattern, string, matched)?;
            }
        }
        Replacement::Text(template) => {
            let template = Template::new(template.units(rt), count, !pattern.names.is_empty());
            while let Some(matched) = next {
                let out = splicer.remove(rt, matched.clone())?;
                template.expand(out, text, matched.clone(), |group| {
                    Ok(text.slice(locate(pattern, group).unwrap_or(0..0)))
                })?;
                next = next_match(rt, pattern, string, matched)?;
            }
        }
    }
    splicer.finish(rt)
}

#[inline]
fn locate(pattern: Pattern, group: Group) -> Option<Range<usize>> {
    pattern.last_match().group(match group {
        Group::Numbered(number) => number,
        Group::Named(name) => {
            pattern.named_group(pattern.regex.group_names().iter().position(|group| Units::Utf16(&group.name) == name)?)
        }
    })
}

/// One search replaces the specification's sticky attempt at each position.
pub fn split(rt: &mut Runtime, pattern: Pattern, string: Str, limit: usize) -> JsResult {
    if limit == 0 || string.is_empty() && pattern.find(rt, string, 0, true)?.is_some() {
        return Ok(rt.new_array(&[]).into());
    }
    let (mut pieces, mut start, mut at) = (List::new(), 0, 0);
    while at < string.len() && pieces.len() < limit {
        rt.check_stack()?;
        let Some(matched) = pattern.find(rt, string, at, false)?.filter(|at| at.start < string.len()) else { break };
        if matched.end == start {
            at = advance(string.units(rt), at, pattern.regex.flags().is_unicode());
            continue;
        }
        let piece = rt.substring(string, start, matched.start.max(start));
        pieces.push(rt, piece)?;
        for number in (1..pattern.regex.capture_count()).take(limit - pieces.len()) {
            let capture = pattern.last_match().group_value(rt, number);
            pieces.push(rt, capture)?;
        }
        (start, at) = (matched.end, matched.end);
    }
    finish_split(rt, pieces, string, start, limit)
}

/// Adds the rest of the string, if there is room for it.
pub fn finish_split(rt: &mut Runtime, mut pieces: List, string: Str, start: usize, limit: usize) -> JsResult {
    if pieces.len() < limit {
        let rest = rt.substring(string, start, string.len());
        pieces.push(rt, rest)?;
    }
    Ok(rt.array_from_list(pieces).into())
}
