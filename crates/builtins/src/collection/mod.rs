//! What `Map`, `Set`, `WeakMap` and `WeakSet` share. <https://tc39.es/ecma262/#sec-keyed-collections>

pub mod iterator;
pub mod map;
pub mod set;
pub mod table;

use crate::prelude::*;
use table::{Collection, Flavor, Table};

/// A [`NativeFn`] that runs a function of a collection on a receiver of the flavor.
macro_rules! on {
    ($flavor:ident, $function:expr) => {
        |rt, call| super::this_collection(rt, call, Flavor::$flavor).and_then(|this| $function(rt, call, this))
    };
}
use on;

fn prototype_of(flavor: Flavor) -> Builtin {
    [Builtin::MapPrototype, Builtin::SetPrototype, Builtin::WeakMapPrototype, Builtin::WeakSetPrototype]
        [flavor as usize]
}

#[inline]
fn this_collection(rt: &mut Runtime, call: &Call, flavor: Flavor) -> JsResult<Collection> {
    let table = call.this.data::<Table>().filter(|table| table.flavor == flavor);
    table.map(Collection).ok_or_else(|| incompatible_receiver(rt, call, flavor.name()))
}

/// The first argument, if the collection can hold it as a key.
#[inline]
fn key_argument(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    if this.0.flavor.is_weak() { crate::weak::expect_weak_target(rt, call.arg(0)) } else { Ok(call.arg(0)) }
}

/// <https://tc39.es/ecma262/#sec-map-iterable>, <https://tc39.es/ecma262/#sec-set-iterable>
fn construct(rt: &mut Runtime, call: &Call, flavor: Flavor) -> JsResult {
    let (this, source) = (construct_instance(rt, call, prototype_of(flavor), Table::new(flavor))?.into(), call.arg(0));
    if source.is_nullish() {
        return Ok(this);
    }
    let is_map = matches!(flavor, Flavor::Map | Flavor::WeakMap);
    let adder = rt.get_cached(this, if is_map { names::SET } else { names::ADD })?;
    rt.expect_callable(adder)?;
    match is_map {
        true => for_each_entry(rt, source, |rt, key, value| rt.call(adder, this, &[key, value]).map(drop))?,
        false => rt.for_each_value(source, |rt, value| rt.call(adder, this, &[value]).map(drop))?,
    }
    Ok(this)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.clear>
fn clear(rt: &mut Runtime, _: &Call, this: Collection) -> JsResult {
    this.clear(rt);
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.delete>
fn delete(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    this.delete(rt, call.arg(0)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.foreach>
fn for_each(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let callback = rt.expect_callable(call.arg(0))?;
    this.cursor().try_for_each(|(key, value)| rt.call(callback, call.arg(1), &[value, key, call.this]).map(drop))?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.has>
fn has(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    Ok(this.has(rt, call.arg(0)).into())
}

/// <https://tc39.es/ecma262/#sec-get-map.prototype.size>
fn size(_: &mut Runtime, _: &Call, this: Collection) -> JsResult {
    Ok(this.size().into())
}
