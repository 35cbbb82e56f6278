//! The `Object` constructor. <https://tc39.es/ecma262/#sec-object-objects>

pub mod descriptor;
mod methods;

pub use methods::{PROTOTYPE, to_string};

use crate::prelude::*;

pub static CONSTRUCTOR: BuiltinSpec = class(
    "Object",
    1,
    construct,
    &[
        prototype(Builtin::ObjectPrototype),
        method("assign", 2, assign),
        method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        method("getOwnPropertyNames", 1, get_own_property_names),
        method("getOwnPropertySymbols", 1, get_own_property_symbols),
        method("hasOwn", 2, has_own),
        method("is", 2, is),
        method("preventExtensions", 1, prevent_extensions),
        method("seal", 1, |rt, call| set_integrity_level(rt, call.arg(0), Integrity::Sealed)),
        method("create", 2, create),
        method("defineProperties", 2, define_properties),
        method("defineProperty", 3, define_property),
        method("freeze", 1, |rt, call| set_integrity_level(rt, call.arg(0), Integrity::Frozen)),
        method("getPrototypeOf", 1, get_prototype_of),
        method("setPrototypeOf", 2, set_prototype_of),
        method("isExtensible", 1, is_extensible),
        method("isFrozen", 1, |rt, call| test_integrity_level(rt, call.arg(0), Integrity::Frozen)),
        method("isSealed", 1, |rt, call| test_integrity_level(rt, call.arg(0), Integrity::Sealed)),
        method("keys", 1, keys),
        method("entries", 1, entries),
        method("fromEntries", 1, from_entries),
        method("values", 1, values),
        method("groupBy", 2, group_by),
    ],
);

/// <https://tc39.es/ecma262/#sec-object-value>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    if !call.new_target.is_undefined() && call.new_target != call.callee.into() {
        let prototype = rt.prototype_from_constructor(call.new_target, Builtin::ObjectPrototype)?;
        return Ok(rt.new_object_with_prototype(Some(prototype)).into());
    }
    Ok(if call.arg(0).is_nullish() { rt.new_object() } else { rt.to_object(call.arg(0))? }.into())
}

/// Visits each own key that is enumerable when its turn comes.
pub fn for_each_enumerable(
    rt: &mut Runtime,
    object: Obj,
    with_symbols: bool,
    mut visit: impl FnMut(&mut Runtime, Key) -> JsResult<()>,
) -> JsResult<()> {
    for key in rt.own_keys(object)?.iter().map(|&key| Key::listed(key)) {
        if (with_symbols || key.as_symbol().is_none()) && rt.is_own_enumerable(object, key)? == Some(true) {
            visit(rt, key)?;
        }
    }
    Ok(())
}

fn listed_count(keys: Gc<Storage>) -> usize {
    keys.element(KeyListLayout::COUNT).as_int().unwrap_or(0) as usize
}

/// Like [`for_each_enumerable`] and with each value, for an object whose shape has given this list of keys.
#[inline]
fn for_each_listed(
    rt: &mut Runtime,
    object: Obj,
    keys: Gc<Storage>,
    mut visit: impl FnMut(&mut Runtime, Key, Value) -> JsResult<()>,
) -> JsResult<()> {
    let shape = object.shape();
    for index in 0..listed_count(keys) {
        let name = || Key::listed(KeyListLayout::key(keys, index as i32));
        if (object.shape() == shape || rt.is_own_enumerable(object, name())? == Some(true))
            && let Some((key, value)) = rt.listed_entry(object, keys, index)?
        {
            visit(rt, key, value)?;
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-object.assign>
fn assign(rt: &mut Runtime, call: &Call) -> JsResult {
    let target = rt.to_object(call.arg(0))?.into();
    for &source in call.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = rt.to_object(source)?;
        if let Some(keys) = rt.plain_key_list(source)? {
            for_each_listed(rt, source, keys, |rt, key, value| rt.set_named(None, target, key, value, true, true))?;
            continue;
        }
        for_each_enumerable(rt, source, true, |rt, key| {
            rt.get(source, key).and_then(|value| rt.set_keyed(None, target, key.to_value(), value, true))
        })?;
    }
    Ok(target)
}

/// An object, or `None` for `null`.
pub fn expect_prototype(rt: &mut Runtime, value: Value) -> JsResult<Option<Obj>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    let message = format!("Object prototype may only be an Object or null: {}", rt.describe_text(value));
    Err(rt.type_error(message))
}

/// <https://tc39.es/ecma262/#sec-object.create>
fn create(rt: &mut Runtime, call: &Call) -> JsResult {
    let prototype = expect_prototype(rt, call.arg(0))?;
    let object = rt.new_object_with_prototype(prototype);
    if call.arg(1).is_undefined() { Ok(object.into()) } else { define_all(rt, object, call.arg(1)) }
}

/// <https://tc39.es/ecma262/#sec-object.defineproperties>
fn define_properties(rt: &mut Runtime, call: &Call) -> JsResult {
    let object = expect_object(rt, call.arg(0))?;
    define_all(rt, object, call.arg(1))
}

fn define_all(rt: &mut Runtime, object: Obj, properties: Value) -> JsResult {
    let (properties, mut descriptors, mut roots) = (rt.to_object(properties)?, Vec::new(), List::new());
    for_each_enumerable(rt, properties, true, |rt, key| {
        let descriptor = rt.get(properties, key).and_then(|value| descriptor::from_value(rt, value))?;
        let cells = [Some(key.to_value()), descriptor.value, descriptor.get, descriptor.set];
        cells.into_iter().flatten().try_for_each(|cell| roots.push(rt, cell))?;
        descriptors.push((key, descriptor));
        Ok(())
    })?;
    descriptors.iter().try_for_each(|(key, descriptor)| rt.define_property_or_throw(object, *key, descriptor))?;
    std::hint::black_box(&roots);
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.defineproperty>
fn define_property(rt: &mut Runtime, call: &Call) -> JsResult {
    let (object, key) = (expect_object(rt, call.arg(0))?, rt.to_key(call.arg(1))?);
    let descriptor = descriptor::from_value(rt, call.arg(2))?;
    rt.define_property_or_throw(object, key, &descriptor).map(|()| object.into())
}

/// <https://tc39.es/ecma262/#sec-object.keys>
fn keys(rt: &mut Runtime, call: &Call) -> JsResult {
    let (object, mut list) = (rt.to_object(call.arg(0))?, List::new());
    if let Some(keys) = rt.own_key_list(object)? {
        let (pairs, count) = (keys.values()[KeyListLayout::FIRST_PAIR..].as_chunks().0, listed_count(keys));
        list.reserve(rt, count)?;
        pairs[..count].iter().try_for_each(|[name, _]| list.push(rt, name.get()))?;
    } else {
        for_each_enumerable(rt, object, false, |rt, key| {
            let name = rt.key_to_script(key);
            list.push(rt, name)
        })?;
    }
    Ok(rt.array_from_list(list).into())
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>
fn map_enumerable(rt: &mut Runtime, call: &Call, map: impl Fn(&mut Runtime, Key, Value) -> Value) -> JsResult {
    let (object, mut list) = (rt.to_object(call.arg(0))?, List::new());
    let keys = rt.own_key_list(object)?;
    list.reserve(rt, keys.map_or(0, listed_count))?;
    let mut add = |rt: &mut Runtime, key, value| {
        let item = map(rt, key, value);
        list.push(rt, item)
    };
    match keys {
        Some(keys) => for_each_listed(rt, object, keys, add)?,
        None => {
            for_each_enumerable(rt, object, false, |rt, key| rt.get(object, key).and_then(|value| add(rt, key, value)))?
        }
    }
    Ok(rt.array_from_list(list).into())
}

/// <https://tc39.es/ecma262/#sec-object.values>
fn values(rt: &mut Runtime, call: &Call) -> JsResult {
    map_enumerable(rt, call, |_, _, value| value)
}

/// <https://tc39.es/ecma262/#sec-object.entries>
fn entries(rt: &mut Runtime, call: &Call) -> JsResult {
    map_enumerable(rt, call, |rt, key, value| {
        let entry = [rt.key_to_script(key), value];
        rt.new_rest_array(&entry).into()
    })
}

/// <https://tc39.es/ecma262/#sec-object.fromentries>
fn from_entries(rt: &mut Runtime, call: &Call) -> JsResult {
    let object = rt.new_object();
    for_each_entry(rt, call.arg(0), |rt, key, value| {
        let key = rt.to_key(key)?;
        rt.create_data_property_or_throw(object, key, value)
    })?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptor>
fn get_own_property_descriptor(rt: &mut Runtime, call: &Call) -> JsResult {
    let (object, key) = (rt.to_object(call.arg(0))?, rt.to_key(call.arg(1))?);
    rt.get_own_property(object, key).and_then(|property| descriptor::to_value(rt, property))
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptors>
fn get_own_property_descriptors(rt: &mut Runtime, call: &Call) -> JsResult {
    let (object, descriptors) = (rt.to_object(call.arg(0))?, rt.new_object());
    for key in rt.own_keys(object)?.iter().map(|&key| Key::listed(key)) {
        if let property @ Some(_) = rt.get_own_property(object, key)? {
            let descriptor = descriptor::to_value(rt, property)?;
            rt.create_data_property_or_throw(descriptors, key, descriptor)?;
        }
    }
    Ok(descriptors.into())
}

/// An array of the own keys that `is_wanted` accepts.
pub fn own_keys_array(rt: &mut Runtime, object: Obj, is_wanted: fn(Key) -> bool) -> JsResult {
    let mut list = List::new();
    for key in rt.own_keys(object)?.iter().map(|&key| Key::listed(key)).filter(|&key| is_wanted(key)) {
        let key = rt.key_to_script(key);
        list.push(rt, key)?;
    }
    Ok(rt.array_from_list(list).into())
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertynames>
fn get_own_property_names(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.to_object(call.arg(0)).and_then(|object| own_keys_array(rt, object, |key| key.as_symbol().is_none()))
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertysymbols>
fn get_own_property_symbols(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.to_object(call.arg(0)).and_then(|object| own_keys_array(rt, object, |key| key.as_symbol().is_some()))
}

/// The prototype, or `null`.
pub fn prototype_value(rt: &mut Runtime, object: Obj) -> JsResult {
    Ok(rt.get_prototype_of(object)?.map_or(Value::NULL, Value::from))
}

/// <https://tc39.es/ecma262/#sec-object.getprototypeof>
fn get_prototype_of(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.to_object(call.arg(0)).and_then(|object| prototype_value(rt, object))
}

/// <https://tc39.es/ecma262/#sec-groupby>. `group_of` gives the array for a key, making it if need be.
pub fn group(rt: &mut Runtime, call: &Call, mut group_of: impl FnMut(&mut Runtime, Value) -> JsResult) -> JsResult<()> {
    let (callback, mut index) = (rt.expect_callable(call.arg(1))?, 0_u64);
    rt.for_each_value(call.arg(0), |rt, value| {
        let key = rt.call(callback, Value::UNDEFINED, &[value, index.into()])?;
        index += 1;
        let group = group_of(rt, key)?.to().expect("a group is an array");
        rt.append(group, value)
    })
}

/// <https://tc39.es/ecma262/#sec-object.groupby>
fn group_by(rt: &mut Runtime, call: &Call) -> JsResult {
    let groups = rt.new_object_with_prototype(None);
    group(rt, call, |rt, key| {
        let key = rt.to_key(key)?;
        if !rt.has_own_property(groups, key)? {
            let group = rt.new_array(&[]);
            rt.create_data_property_or_throw(groups, key, group.into())?;
        }
        rt.get(groups, key)
    })?;
    Ok(groups.into())
}

/// <https://tc39.es/ecma262/#sec-object.hasown>
fn has_own(rt: &mut Runtime, call: &Call) -> JsResult {
    let (object, key) = (rt.to_object(call.arg(0))?, rt.to_key(call.arg(1))?);
    rt.has_own_property(object, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.is>
fn is(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(rt.same_value(call.arg(0), call.arg(1)).into())
}

/// <https://tc39.es/ecma262/#sec-object.isextensible>
fn is_extensible(rt: &mut Runtime, call: &Call) -> JsResult {
    call.arg(0).as_object().map_or(Ok(false), |object| rt.is_extensible(object)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.preventextensions>
fn prevent_extensions(rt: &mut Runtime, call: &Call) -> JsResult {
    set_integrity_level(rt, call.arg(0), Integrity::NotExtensible)
}

/// `Object.seal` and `Object.freeze`. <https://tc39.es/ecma262/#sec-setintegritylevel>
fn set_integrity_level(rt: &mut Runtime, value: Value, level: Integrity) -> JsResult {
    let Some(object) = value.as_object() else { return Ok(value) };
    if !object.kind().is_exotic() && object.kind() != Kind::TypedArray {
        rt.restrict(object, level);
        return Ok(value);
    } else if !rt.prevent_extensions(object)? {
        return Err(bad_value(rt, value, "cannot be made non-extensible"));
    } else if level == Integrity::NotExtensible {
        return Ok(value);
    }
    for key in rt.own_keys(object)?.iter().map(|&key| Key::listed(key)) {
        let mut descriptor = Descriptor { configurable: Some(false), ..Default::default() };
        if level == Integrity::Frozen {
            let Some(current) = rt.get_own_property(object, key)? else { continue };
            descriptor.writable = current.writable.map(|_| false);
        }
        rt.define_property_or_throw(object, key, &descriptor)?;
    }
    Ok(value)
}

/// `Object.isSealed` and `Object.isFrozen`. <https://tc39.es/ecma262/#sec-testintegritylevel>
fn test_integrity_level(rt: &mut Runtime, value: Value, level: Integrity) -> JsResult {
    let Some(object) = value.as_object().filter(|object| !object.header().has(Object::FROZEN)) else {
        return Ok(Value::TRUE);
    };
    if rt.is_extensible(object)? {
        return Ok(Value::FALSE);
    }
    for key in rt.own_keys(object)?.iter().map(|&key| Key::listed(key)) {
        if let Some(property) = rt.get_own_property(object, key)?
            && (property.configurable == Some(true) || level == Integrity::Frozen && property.writable == Some(true))
        {
            return Ok(Value::FALSE);
        }
    }
    Ok(Value::TRUE)
}

fn require_coercible(rt: &mut Runtime, value: Value) -> JsResult<()> {
    if value.is_nullish() { rt.to_object(value).map(drop) } else { Ok(()) }
}

fn set_prototype_or_throw(rt: &mut Runtime, value: Value, prototype: Option<Obj>) -> JsResult<()> {
    match value.as_object() {
        Some(object) if !rt.set_prototype_of(object, prototype)? => {
            Err(bad_value(rt, value, "cannot take that prototype: it is not extensible, or the chain would be cyclic"))
        }
        _ => Ok(()),
    }
}

/// <https://tc39.es/ecma262/#sec-object.setprototypeof>
fn set_prototype_of(rt: &mut Runtime, call: &Call) -> JsResult {
    require_coercible(rt, call.arg(0))?;
    let prototype = expect_prototype(rt, call.arg(1))?;
    set_prototype_or_throw(rt, call.arg(0), prototype).map(|()| call.arg(0))
}
