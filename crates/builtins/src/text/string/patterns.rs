//! The methods that take a pattern: a string, a regular expression, or any object with the right symbol.

use super::replacement::{Replacement, Splicer, Template, call_replacer};
use super::search::find;
use super::{require_receiver, this_string};
use crate::prelude::*;
use crate::text::regexp::{self, protocol};

/// The pattern's own answer, if it has a method for `symbol`. `builtin` is that method of a regular expression.
#[inline]
fn delegate(
    rt: &mut Runtime,
    call: &Call,
    symbol: Key,
    args: &[Value],
    builtin: impl FnOnce(&mut Runtime, Obj) -> JsResult,
) -> JsResult<Option<Value>> {
    require_receiver(rt, call)?;
    let Some(pattern) = call.arg(0).as_object() else { return Ok(None) };
    if regexp::is_pristine(rt, pattern) {
        return builtin(rt, pattern).map(Some);
    }
    rt.get_method(pattern.into(), symbol)?.map(|method| rt.call(method, pattern.into(), args)).transpose()
}

/// Delegates to the pattern, or else to a regular expression made from it.
#[inline]
fn delegate_or_compile(
    rt: &mut Runtime,
    call: &Call,
    symbol: Key,
    flags: Str,
    builtin: fn(&mut Runtime, Obj, Value) -> JsResult,
) -> JsResult {
    if let Some(result) = delegate(rt, call, symbol, &[call.this], |rt, pattern| builtin(rt, pattern, call.this))? {
        return Ok(result);
    }
    let (string, compiled) = (this_string(rt, call)?, regexp::create(rt, call.arg(0), flags.into())?);
    invoke(rt, compiled, symbol, &[string.into()])
}

/// Throws for a regular expression that is not global.
fn require_global(rt: &mut Runtime, call: &Call) -> JsResult<()> {
    require_receiver(rt, call)?;
    match call.arg(0).as_object() {
        Some(pattern) if regexp::is_regexp(rt, pattern.into())? && !protocol::has_global_flag(rt, pattern)? => {
            let name = call.callee.spec.name;
            Err(rt.type_error(format!("String.prototype.{name} called with a non-global RegExp argument")))
        }
        _ => Ok(()),
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.match>
pub fn match_(rt: &mut Runtime, call: &Call) -> JsResult {
    delegate_or_compile(rt, call, names::SYMBOL_MATCH, JsString::EMPTY, protocol::match_)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.matchall>
pub fn match_all(rt: &mut Runtime, call: &Call) -> JsResult {
    require_global(rt, call)?;
    delegate_or_compile(rt, call, names::SYMBOL_MATCH_ALL, JsString::single(b'g'), regexp::iterator::match_all)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.search>
pub fn search(rt: &mut Runtime, call: &Call) -> JsResult {
    delegate_or_compile(rt, call, names::SYMBOL_SEARCH, JsString::EMPTY, protocol::search)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replace> and
/// <https://tc39.es/ecma262/#sec-string.prototype.replaceall>
pub fn replace(rt: &mut Runtime, call: &Call, all: bool) -> JsResult {
    if all {
        require_global(rt, call)?;
    }
    let builtin = |rt: &mut Runtime, pattern| protocol::replace(rt, pattern, call.this, call.arg(1));
    if let Some(result) = delegate(rt, call, names::SYMBOL_REPLACE, &[call.this, call.arg(1)], builtin)? {
        return Ok(result);
    }
    let (string, needle) = (this_string(rt, call)?, rt.to_string(call.arg(0))?);
    let replacement = Replacement::new(rt, call.arg(1))?;
    let (text, sought) = (string.units(rt), needle.units(rt));
    let Some(first) = find(text, sought, 0) else { return Ok(string.into()) };
    let next = |&at: &usize| if all { find(text, sought, at + sought.len().max(1)) } else { None };
    let matches = std::iter::successors(Some(first), next).map(|at| at..at + sought.len());
    let mut splicer = Splicer::new(rt, string);
    match replacement {
        Replacement::Function(function) => {
            for range in matches {
                let args = [needle.into(), range.start.into(), string.into()];
                splicer.remove(rt, range)?.push_units(call_replacer(rt, function, &args)?);
            }
        }
        Replacement::Text(template) => {
            let template = Template::new(template.units(rt), 1, false);
            for range in matches {
                template.expand(splicer.remove(rt, range.clone())?, text, range, |_| Ok(sought))?;
            }
        }
    }
    splicer.finish(rt)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
pub fn split(rt: &mut Runtime, call: &Call) -> JsResult {
    let builtin = |rt: &mut Runtime, pattern| protocol::split(rt, pattern, call.this, call.arg(1));
    if let Some(result) = delegate(rt, call, names::SYMBOL_SPLIT, &[call.this, call.arg(1)], builtin)? {
        return Ok(result);
    }
    let (string, limit) = (this_string(rt, call)?, protocol::split_limit(rt, call.arg(1))?);
    let separator = rt.to_string(call.arg(0))?.units(rt);
    let (text, mut pieces, mut start) = (string.units(rt), List::new(), 0);
    if separator.is_empty() {
        pieces.reserve(rt, text.len().min(limit))?;
        for unit in text.iter().take(limit) {
            let piece = rt.string_from_unit(unit);
            pieces.push(rt, piece)?;
        }
        return Ok(rt.array_from_list(pieces).into());
    }
    while pieces.len() < limit {
        rt.check_stack()?;
        let end = find(text, separator, start).filter(|_| !call.arg(0).is_undefined());
        let piece = rt.substring(string, start, end.unwrap_or(text.len()));
        pieces.push(rt, piece)?;
        let Some(end) = end else { break };
        start = end + separator.len();
    }
    Ok(rt.array_from_list(pieces).into())
}
