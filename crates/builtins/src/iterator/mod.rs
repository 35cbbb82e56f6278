//! `Iterator` and its prototype. <https://tc39.es/ecma262/#sec-iterator-objects>

mod adapters;
pub mod asynchronous;
mod consumers;
pub mod helper;
mod joining;

use crate::prelude::*;

pub static CONSTRUCTOR: BuiltinSpec = class(
    "Iterator",
    0,
    construct,
    &[
        prototype(Builtin::IteratorPrototype),
        method("concat", 0, joining::concat),
        method("from", 1, from),
        method("zip", 1, joining::zip::<false>),
        method("zipKeyed", 1, joining::zip::<true>),
    ],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        PropertySpec::accessor(
            NativeSpec::new("get constructor", 0, |rt, _| Ok(rt.builtin(Builtin::Iterator).into())),
            Some(NativeSpec::new("set constructor", 1, |rt, call| set_own(rt, call, names::CONSTRUCTOR))),
        ),
        method("chunks", 1, adapters::chunks),
        method("drop", 1, adapters::drop),
        method("every", 1, consumers::every),
        method("filter", 1, adapters::filter),
        method("find", 1, consumers::find),
        method("flatMap", 1, adapters::flat_map),
        method("forEach", 1, consumers::for_each),
        method("includes", 1, consumers::includes),
        method("map", 1, adapters::map),
        method("reduce", 1, consumers::reduce),
        method("some", 1, consumers::some),
        method("take", 1, adapters::take),
        method("toArray", 0, consumers::to_array),
        method("windows", 1, adapters::windows),
        method("[Symbol.iterator]", 0, |_, call| Ok(call.this)).key(names::SYMBOL_ITERATOR),
        method("[Symbol.dispose]", 0, dispose).key(names::SYMBOL_DISPOSE),
        PropertySpec::accessor(
            NativeSpec::new("get [Symbol.toStringTag]", 0, |rt, _| Ok(rt.new_string("Iterator").into())),
            Some(NativeSpec::new("set [Symbol.toStringTag]", 1, |rt, call| {
                set_own(rt, call, names::SYMBOL_TO_STRING_TAG)
            })),
        )
        .key(names::SYMBOL_TO_STRING_TAG),
    ],
);

/// <https://tc39.es/ecma262/#sec-%wrapforvaliditeratorprototype%-object>
pub static WRAPPER_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::IteratorPrototype,
    &[method("next", 0, wrapped_next), method("return", 0, wrapped_return)],
);

/// <https://tc39.es/ecma262/#sec-iterator>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    require_new(rt, call)?;
    if call.new_target == call.callee.into() {
        return Err(rt.type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = rt.prototype_from_constructor(call.new_target, Builtin::IteratorPrototype)?;
    Ok(rt.new_object_with_prototype(Some(prototype)).into())
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn set_own(rt: &mut Runtime, call: &Call, key: Key) -> JsResult {
    match expect_object(rt, call.this)? {
        object if object == rt.builtin(Builtin::IteratorPrototype) => {
            Err(rt.type_error(format!("Cannot assign to read only property '{key}' of Iterator.prototype")))
        }
        object if rt.has_own_property(object, key)? => rt.set(object, key, call.arg(0)),
        object => rt.create_data_property_or_throw(object, key, call.arg(0)),
    }
    .map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%iteratorprototype%-%symbol.dispose%>
fn dispose(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.get_method(call.this, names::RETURN)?.map(|method| rt.call(method, call.this, &[])).transpose()?;
    Ok(Value::UNDEFINED)
}

/// An iterable's iterator, or else the object itself. <https://tc39.es/ecma262/#sec-getiteratorflattenable>
fn open_flattenable(rt: &mut Runtime, source: Value, accepts_strings: bool) -> JsResult<IteratorRecord> {
    if !(accepts_strings && source.is_string()) {
        expect_object(rt, source)?;
    }
    let iterator = iterator_method(rt, source)?.map_or(Ok(source), |method| rt.call(method, source, &[]))?;
    expect_object(rt, iterator).and_then(|_| direct_iterator(rt, iterator))
}

/// The receiver as an iterator, and its method's arguments. If `read_arguments` throws, the receiver is closed.
fn open_receiver<T>(
    rt: &mut Runtime,
    call: &Call,
    read_arguments: impl FnOnce(&mut Runtime) -> JsResult<T>,
) -> JsResult<(IteratorRecord, T)> {
    if !call.this.is_object() {
        return Err(incompatible_receiver(rt, call, "Iterator"));
    }
    let unopened = IteratorRecord { iterator: call.this, cursor: Value::UNDEFINED };
    let arguments = read_arguments(rt).map_err(|throw| rt.close_iterator_and_throw(unopened, throw))?;
    Ok((direct_iterator(rt, call.this)?, arguments))
}

fn open_with_callback(rt: &mut Runtime, call: &Call) -> JsResult<(IteratorRecord, Value)> {
    open_receiver(rt, call, |rt| rt.expect_callable(call.arg(0)))
}

/// A count of values, which may be infinite.
fn checked_count(rt: &mut Runtime, number: f64) -> JsResult<u64> {
    if number == f64::INFINITY || number > -1.0 && number <= MAX_SAFE_INTEGER as f64 {
        return Ok(number as u64);
    }
    let message = format!("{} is not a valid count", rt.describe_value(number.into()));
    Err(rt.range_error(message))
}

struct Wrapper {
    record: IteratorRecord,
}

object_data!(Wrapper, record);

/// <https://tc39.es/ecma262/#sec-iterator.from>
fn from(rt: &mut Runtime, call: &Call) -> JsResult {
    let (record, ancestor) = (open_flattenable(rt, call.arg(0), true)?, rt.builtin(Builtin::IteratorPrototype));
    if rt.inherits_from(record.iterator, ancestor.into())? {
        return Ok(record.iterator);
    }
    Ok(new_instance(rt, Builtin::WrapForValidIteratorPrototype, Wrapper { record }).into())
}

fn wrapped_next(rt: &mut Runtime, call: &Call) -> JsResult {
    let record = this_data::<Wrapper>(rt, call, "Iterator")?.record;
    rt.call(record.cursor, record.iterator, &[])
}

fn wrapped_return(rt: &mut Runtime, call: &Call) -> JsResult {
    let iterator = this_data::<Wrapper>(rt, call, "Iterator")?.record.iterator;
    match rt.get_method(iterator, names::RETURN)? {
        Some(method) => rt.call(method, iterator, &[]),
        None => Ok(rt.iterator_result(Value::UNDEFINED, true).into()),
    }
}
