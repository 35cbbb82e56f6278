//! The iterator that `matchAll` gives.

use super::exec::exec;
use super::{as_pristine, protocol};
use crate::prelude::*;
use kickdown_regexp::Flags;
use std::cell::Cell;

/// <https://tc39.es/ecma262/#sec-%regexpstringiteratorprototype%-object>
pub static PROTOTYPE: BuiltinSpec =
    BuiltinSpec::object(Builtin::IteratorPrototype, &[next_method(next), to_string_tag("RegExp String Iterator")]);

struct Matches {
    regexp: Obj,
    string: Str,
    is_global: bool,
    is_unicode: bool,
    is_done: Cell<bool>,
}

impl ObjectData for Matches {}

impl Trace for Matches {
    fn trace(&self, tracer: &mut Tracer) {
        self.regexp.trace(tracer);
        self.string.trace(tracer);
    }
}

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
pub fn match_all(rt: &mut Runtime, object: Obj, string: Value) -> JsResult {
    let string = rt.to_string(string)?;
    let (regexp, is_global, is_unicode) = match as_pristine(rt, object).map(|regexp| regexp.pattern.get()) {
        Some(pattern) => (rt.new_regexp(None, pattern), pattern.has(Flags::GLOBAL), pattern.regex.flags().is_unicode()),
        None => {
            let (copy, flags) = protocol::copy_by_species(rt, object, None)?;
            (copy, flags.has(rt, b'g'), flags.is_unicode(rt))
        }
    };
    let start = protocol::last_index(rt, object)?;
    rt.set(regexp, names::LAST_INDEX, start.into())?;
    let matches = Matches { regexp, string, is_global, is_unicode, is_done: Cell::new(false) };
    Ok(new_instance(rt, Builtin::RegExpStringIteratorPrototype, matches).into())
}

/// <https://tc39.es/ecma262/#sec-%regexpstringiteratorprototype%.next>
fn next(rt: &mut Runtime, call: &Call) -> JsResult {
    let matches = this_data::<Matches>(rt, call, "RegExp String Iterator")?;
    let result = if matches.is_done.get() { None } else { exec(rt, matches.regexp, matches.string)? };
    match result.filter(|_| matches.is_global) {
        Some(result) => drop(protocol::step_past(rt, matches.regexp, result, matches.string, matches.is_unicode)?),
        None => matches.is_done.set(true),
    }
    Ok(result.map_or(Value::HOLE, Value::from))
}
