//! `Reflect`. <https://tc39.es/ecma262/#sec-reflect-object>

use crate::object::{descriptor, expect_prototype, own_keys_array, prototype_value};
use crate::prelude::*;

pub static REFLECT: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        method("defineProperty", 3, define_property),
        method("deleteProperty", 2, delete_property),
        method("apply", 3, apply),
        method("construct", 2, construct),
        method("get", 2, get),
        method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        method("getPrototypeOf", 1, get_prototype_of),
        method("has", 2, has),
        method("isExtensible", 1, is_extensible),
        method("ownKeys", 1, own_keys),
        method("preventExtensions", 1, prevent_extensions),
        method("set", 3, set),
        method("setPrototypeOf", 2, set_prototype_of),
        to_string_tag("Reflect"),
    ],
);

fn target_and_key(rt: &mut Runtime, call: &Call) -> JsResult<(Obj, Key)> {
    Ok((expect_object(rt, call.arg(0))?, rt.to_key(call.arg(1))?))
}

/// <https://tc39.es/ecma262/#sec-reflect.apply>
fn apply(rt: &mut Runtime, call: &Call) -> JsResult {
    let function = rt.expect_callable(call.arg(0))?;
    rt.with_arguments(call.arg(2), |rt, args| rt.call(function, call.arg(1), args))
}

/// <https://tc39.es/ecma262/#sec-reflect.construct>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    let (target, new_target) = (call.arg(0), call.args.get(2).copied().unwrap_or(call.arg(0)));
    match [target, new_target].into_iter().find(|value| !value.is_constructor()) {
        Some(other) => Err(rt.value_is_not(other, "a constructor")),
        None => rt.with_arguments(call.arg(1), |rt, args| rt.construct(target, args, new_target)),
    }
}

/// <https://tc39.es/ecma262/#sec-reflect.defineproperty>
fn define_property(rt: &mut Runtime, call: &Call) -> JsResult {
    let ((target, key), descriptor) = (target_and_key(rt, call)?, descriptor::from_value(rt, call.arg(2))?);
    rt.define_own_property(target, key, &descriptor).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.deleteproperty>
fn delete_property(rt: &mut Runtime, call: &Call) -> JsResult {
    target_and_key(rt, call).and_then(|(target, key)| rt.delete(target, key)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.get>
fn get(rt: &mut Runtime, call: &Call) -> JsResult {
    let (target, key) = target_and_key(rt, call)?;
    rt.get_with_receiver(target, key, call.args.get(2).copied().unwrap_or(target.into()))
}

/// <https://tc39.es/ecma262/#sec-reflect.getownpropertydescriptor>
fn get_own_property_descriptor(rt: &mut Runtime, call: &Call) -> JsResult {
    let (target, key) = target_and_key(rt, call)?;
    rt.get_own_property(target, key).and_then(|property| descriptor::to_value(rt, property))
}

/// <https://tc39.es/ecma262/#sec-reflect.getprototypeof>
fn get_prototype_of(rt: &mut Runtime, call: &Call) -> JsResult {
    expect_object(rt, call.arg(0)).and_then(|target| prototype_value(rt, target))
}

/// <https://tc39.es/ecma262/#sec-reflect.has>
fn has(rt: &mut Runtime, call: &Call) -> JsResult {
    target_and_key(rt, call).and_then(|(target, key)| rt.has_property(target, key)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.isextensible>
fn is_extensible(rt: &mut Runtime, call: &Call) -> JsResult {
    expect_object(rt, call.arg(0)).and_then(|target| rt.is_extensible(target)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.ownkeys>
fn own_keys(rt: &mut Runtime, call: &Call) -> JsResult {
    expect_object(rt, call.arg(0)).and_then(|target| own_keys_array(rt, target, |_| true))
}

/// <https://tc39.es/ecma262/#sec-reflect.preventextensions>
fn prevent_extensions(rt: &mut Runtime, call: &Call) -> JsResult {
    expect_object(rt, call.arg(0)).and_then(|target| rt.prevent_extensions(target)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.set>
fn set(rt: &mut Runtime, call: &Call) -> JsResult {
    let (target, key) = target_and_key(rt, call)?;
    rt.set_with_receiver(target, key, call.arg(2), call.args.get(3).copied().unwrap_or(target.into())).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.setprototypeof>
fn set_prototype_of(rt: &mut Runtime, call: &Call) -> JsResult {
    let (target, prototype) = (expect_object(rt, call.arg(0))?, expect_prototype(rt, call.arg(1))?);
    rt.set_prototype_of(target, prototype).map(Value::from)
}
