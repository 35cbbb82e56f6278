//! The iterators of maps and sets. <https://tc39.es/ecma262/#sec-map-iterator-objects>

use super::table::{Collection, Cursor, Flavor};
use crate::array::iterator::Yields;
use crate::prelude::*;
use std::cell::Cell;

struct CollectionIterator {
    cursor: Cursor,
    is_done: Cell<bool>,
    yields: Yields,
}

object_data!(CollectionIterator, cursor);

pub static MAP_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::IteratorPrototype,
    &[next_method(|rt, call| step(rt, call, Flavor::Map)), to_string_tag("Map Iterator")],
);

pub static SET_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::IteratorPrototype,
    &[next_method(|rt, call| step(rt, call, Flavor::Set)), to_string_tag("Set Iterator")],
);

fn create(rt: &mut Runtime, this: Collection, yields: Yields) -> JsResult {
    let flavor = this.0.flavor;
    let prototype = if flavor == Flavor::Map { Builtin::MapIteratorPrototype } else { Builtin::SetIteratorPrototype };
    Ok(new_instance(rt, prototype, CollectionIterator { cursor: this.cursor(), is_done: Cell::new(false), yields })
        .into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.entries>
pub fn entries(rt: &mut Runtime, _: &Call, this: Collection) -> JsResult {
    create(rt, this, Yields::Entries)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.keys>
pub fn keys(rt: &mut Runtime, _: &Call, this: Collection) -> JsResult {
    create(rt, this, Yields::Keys)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.values>
pub fn values(rt: &mut Runtime, _: &Call, this: Collection) -> JsResult {
    create(rt, this, Yields::Values)
}

/// <https://tc39.es/ecma262/#sec-%mapiteratorprototype%.next>
fn step(rt: &mut Runtime, call: &Call, flavor: Flavor) -> JsResult {
    let Some(iterator) =
        call.this.data::<CollectionIterator>().filter(|iterator| iterator.cursor.collection.0.flavor == flavor)
    else {
        return Err(incompatible_receiver(rt, call, &format!("{} Iterator", flavor.name())));
    };
    if iterator.is_done.get() {
        return Ok(Value::HOLE);
    } else if iterator.cursor.is_behind() {
        rt.barrier_whole(iterator);
    }
    let entry = iterator.cursor.advance();
    iterator.is_done.set(entry.is_none());
    Ok(entry.map_or(Value::HOLE, |(key, value)| match iterator.yields {
        Yields::Keys => key,
        Yields::Values => value,
        Yields::Entries => rt.new_rest_array(&[key, value]).into(),
    }))
}
