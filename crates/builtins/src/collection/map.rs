//! `Map` and `WeakMap`. <https://tc39.es/ecma262/#sec-map-objects>

use super::table::{Collection, Flavor, canonical};
use super::{clear, construct, delete, for_each, has, iterator, key_argument, on, size};
use crate::prelude::*;

pub static CONSTRUCTOR: BuiltinSpec = class(
    "Map",
    0,
    |rt, call| construct(rt, call, Flavor::Map),
    &[prototype(Builtin::MapPrototype), method("groupBy", 2, group_by), species()],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::Map),
        method("get", 1, on!(Map, get)),
        method("set", 2, on!(Map, set)),
        method("has", 1, on!(Map, has)),
        method("delete", 1, on!(Map, delete)),
        method("clear", 0, on!(Map, clear)),
        alias("entries", Builtin::MapEntries),
        method("forEach", 1, on!(Map, for_each)),
        method("keys", 0, on!(Map, iterator::keys)),
        getter("get size", on!(Map, size)),
        method("values", 0, on!(Map, iterator::values)),
        method("getOrInsert", 2, on!(Map, get_or_insert)),
        method("getOrInsertComputed", 2, on!(Map, get_or_insert_computed)),
        to_string_tag("Map"),
        alias("", Builtin::MapEntries).key(names::SYMBOL_ITERATOR),
    ],
);

pub static ENTRIES: BuiltinSpec = shared_method("entries", 0, on!(Map, iterator::entries));

pub static WEAK_CONSTRUCTOR: BuiltinSpec =
    class("WeakMap", 0, |rt, call| construct(rt, call, Flavor::WeakMap), &[prototype(Builtin::WeakMapPrototype)]);

pub static WEAK_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::WeakMap),
        method("delete", 1, on!(WeakMap, delete)),
        method("get", 1, on!(WeakMap, get)),
        method("set", 2, on!(WeakMap, set)),
        method("has", 1, on!(WeakMap, has)),
        method("getOrInsert", 2, on!(WeakMap, get_or_insert)),
        method("getOrInsertComputed", 2, on!(WeakMap, get_or_insert_computed)),
        to_string_tag("WeakMap"),
    ],
);

/// <https://tc39.es/ecma262/#sec-map.prototype.get>
fn get(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    Ok(this.get(rt, call.arg(0)).unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.set>
fn set(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    key_argument(rt, call, this).and_then(|key| this.set(rt, key, call.arg(1))).map(|()| call.this)
}

/// The key's value. If it has none, it gets what `compute` gives.
pub fn get_or_compute(
    rt: &mut Runtime,
    this: Collection,
    key: Value,
    compute: impl FnOnce(&mut Runtime) -> JsResult,
) -> JsResult {
    if let Some(value) = this.get(rt, key) {
        return Ok(value);
    }
    let value = compute(rt)?;
    this.set(rt, key, value).map(|()| value)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsert>
fn get_or_insert(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    key_argument(rt, call, this).and_then(|key| get_or_compute(rt, this, key, |_| Ok(call.arg(1))))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsertcomputed>
fn get_or_insert_computed(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let (key, callback) = (key_argument(rt, call, this)?, rt.expect_callable(call.arg(1))?);
    get_or_compute(rt, this, key, |rt| rt.call(callback, Value::UNDEFINED, &[canonical(key)]))
}

/// <https://tc39.es/ecma262/#sec-map.groupby>
fn group_by(rt: &mut Runtime, call: &Call) -> JsResult {
    let groups = Collection::new(rt, Flavor::Map);
    crate::object::group(rt, call, |rt, key| get_or_compute(rt, groups, key, |rt| Ok(rt.new_array(&[]).into())))?;
    Ok(groups.0.into())
}
