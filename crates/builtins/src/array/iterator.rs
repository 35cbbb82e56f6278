//! The iterator of arrays and typed arrays. <https://tc39.es/ecma262/#sec-array-iterator-objects>

use crate::prelude::*;
use std::cell::Cell;

#[derive(Clone, Copy)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

struct ArrayIterator {
    /// `None` once it is done.
    object: Cell<Option<Obj>>,
    index: Cell<u64>,
    yields: Yields,
}

object_data!(ArrayIterator, object);

pub static PROTOTYPE: BuiltinSpec =
    BuiltinSpec::object(Builtin::IteratorPrototype, &[next_method(step), to_string_tag("Array Iterator")]);

/// `keys`, `values` and `entries`. <https://tc39.es/ecma262/#sec-createarrayiterator>
pub fn create<const TYPED: bool>(rt: &mut Runtime, call: &Call, yields: Yields) -> JsResult {
    let object = if TYPED { crate::binary::this_array(rt, call)?.object() } else { rt.to_object(call.this)? };
    let iterator = ArrayIterator { object: Cell::new(Some(object)), index: Cell::new(0), yields };
    Ok(new_instance(rt, Builtin::ArrayIteratorPrototype, iterator).into())
}

/// <https://tc39.es/ecma262/#sec-%arrayiteratorprototype%.next>
fn step(rt: &mut Runtime, call: &Call) -> JsResult {
    let iterator = this_data::<ArrayIterator>(rt, call, "Array Iterator")?;
    let (Some(object), index) = (iterator.object.get(), iterator.index.get()) else { return Ok(Value::HOLE) };
    let length = match object.to::<TypedArray>() {
        Some(array) => crate::binary::valid_length(rt, array)? as u64,
        None => rt.length_of(object)?,
    };
    if index >= length {
        iterator.object.set(None);
        return Ok(Value::HOLE);
    }
    iterator.index.set(index + 1);
    match iterator.yields {
        Yields::Keys => Ok(index.into()),
        Yields::Values => rt.get_index(object, index),
        Yields::Entries => rt.get_index(object, index).map(|value| rt.new_rest_array(&[index.into(), value]).into()),
    }
}
