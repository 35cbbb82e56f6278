//! `JSON`.

pub mod parse;
mod revive;
mod scan;
mod stringify;

use crate::prelude::*;

/// <https://tc39.es/ecma262/#sec-json-object>
pub static JSON: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        method("parse", 2, parse),
        method("stringify", 3, stringify::stringify),
        method("rawJSON", 1, raw_json),
        method("isRawJSON", 1, |_, call| Ok(call.arg(0).data::<RawJson>().is_some().into())),
        to_string_tag("JSON"),
    ],
);

/// Text that `stringify` writes as it is.
struct RawJson(Str);

impl ObjectData for RawJson {}

impl Trace for RawJson {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

/// <https://tc39.es/ecma262/#sec-json.parse>
fn parse(rt: &mut Runtime, call: &Call) -> JsResult {
    let text = rt.to_string(call.arg(0))?;
    if call.arg(1).is_callable() { revive::parse(rt, text, call.arg(1)) } else { parse::parse(rt, text, &mut ()) }
}

/// <https://tc39.es/ecma262/#sec-json.rawjson>
fn raw_json(rt: &mut Runtime, call: &Call) -> JsResult {
    let text = rt.to_string(call.arg(0))?;
    if parse::parse(rt, text, &mut ())?.is_object() || text.units(rt).trim(true, true).len() != text.len() {
        return Err(rt.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let object = rt.new_custom(None, RawJson(text)).object();
    rt.init_property(object, names::RAW_JSON, text.into(), Attributes::DEFAULT);
    rt.restrict(object, Integrity::Frozen);
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>
fn enumerable_keys(rt: &mut Runtime, object: Obj) -> JsResult<List> {
    let mut keys = List::new();
    for &key in rt.own_keys(object)?.iter().filter(|key| key.as_symbol().is_none()) {
        if rt.is_own_enumerable(object, Key::listed(key))? == Some(true) {
            keys.push(rt, key)?;
        }
    }
    Ok(keys)
}
