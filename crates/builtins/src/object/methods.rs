//! `Object.prototype`.

use super::{prototype_value, require_coercible, set_prototype_or_throw};
use crate::prelude::*;
use kickdown_bytecode::TypeName;

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec {
    prototype: None,
    ..BuiltinSpec::object(
        Builtin::ObjectPrototype,
        &[
            constructor(Builtin::Object),
            method("__defineGetter__", 2, define_accessor::<true>),
            method("__defineSetter__", 2, define_accessor::<false>),
            inlined("hasOwnProperty", 1, has_own_property, Inline::HasOwnProperty),
            method("__lookupGetter__", 1, lookup_accessor::<true>),
            method("__lookupSetter__", 1, lookup_accessor::<false>),
            method("isPrototypeOf", 1, is_prototype_of),
            method("propertyIsEnumerable", 1, property_is_enumerable),
            method("toString", 0, to_string),
            method("valueOf", 0, value_of),
            PropertySpec::accessor(
                NativeSpec::new("get __proto__", 0, get_proto),
                Some(NativeSpec::new("set __proto__", 1, set_proto)),
            ),
            method("toLocaleString", 0, to_locale_string),
        ],
    )
};

/// <https://tc39.es/ecma262/#sec-object.prototype.hasownproperty>
fn has_own_property(rt: &mut Runtime, call: &Call) -> JsResult {
    let (key, object) = (rt.to_key(call.arg(0))?, rt.to_object(call.this)?);
    rt.has_own_property(object, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.isprototypeof>
fn is_prototype_of(rt: &mut Runtime, call: &Call) -> JsResult {
    if !call.arg(0).is_object() {
        return Ok(Value::FALSE);
    }
    let ancestor = rt.to_object(call.this)?;
    rt.inherits_from(call.arg(0), ancestor.into()).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.propertyisenumerable>
fn property_is_enumerable(rt: &mut Runtime, call: &Call) -> JsResult {
    let (key, object) = (rt.to_key(call.arg(0))?, rt.to_object(call.this)?);
    Ok((rt.is_own_enumerable(object, key)? == Some(true)).into())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tolocalestring>
fn to_locale_string(rt: &mut Runtime, call: &Call) -> JsResult {
    invoke(rt, call.this, names::TO_STRING, &[])
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
pub fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    if call.this.is_nullish() {
        return Ok(if call.this.is_null() { names::TAG_NULL } else { names::TAG_UNDEFINED }.to_value());
    }
    let object = rt.to_object(call.this)?;
    let wrapped = Value::from(object).data::<PrimitiveWrapper>().map(|wrapper| wrapper.0.type_name());
    let default = match (object.kind(), wrapped) {
        _ if rt.is_array(call.this)? => names::TAG_ARRAY,
        _ if object.is_callable() => names::TAG_FUNCTION,
        (Kind::Arguments, _) => names::TAG_ARGUMENTS,
        (Kind::Error, _) => names::TAG_ERROR,
        (_, Some(TypeName::Boolean)) => names::TAG_BOOLEAN,
        (_, Some(TypeName::Number)) => names::TAG_NUMBER,
        (_, Some(TypeName::String)) => names::TAG_STRING,
        _ => crate::text::builtin_tag(object).unwrap_or(names::TAG_OBJECT),
    };
    let Some(tag) = rt.get_cached(object.into(), names::SYMBOL_TO_STRING_TAG)?.as_string() else {
        return Ok(default.to_value());
    };
    let mut text = StringBuilder::new(rt, tag.len() + "[object ]".len());
    text.push_str("[object ");
    text.push_string(rt, tag);
    text.push_str("]");
    text.finish(rt).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.valueof>
fn value_of(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.to_object(call.this).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-get-object.prototype.__proto__>
fn get_proto(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.to_object(call.this).and_then(|object| prototype_value(rt, object))
}

/// <https://tc39.es/ecma262/#sec-set-object.prototype.__proto__>
fn set_proto(rt: &mut Runtime, call: &Call) -> JsResult {
    require_coercible(rt, call.this)?;
    if call.arg(0).is_object() || call.arg(0).is_null() {
        set_prototype_or_throw(rt, call.this, call.arg(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineGetter__>, and the same for a setter.
fn define_accessor<const GETTER: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (object, function, key) = (rt.to_object(call.this)?, rt.expect_callable(call.arg(1))?, rt.to_key(call.arg(0))?);
    let (get, set) = (GETTER.then_some(function), (!GETTER).then_some(function));
    let descriptor = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Default::default() };
    rt.define_property_or_throw(object, key, &descriptor).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupGetter__>, and the same for a setter.
fn lookup_accessor<const GETTER: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (mut holder, key) = (Some(rt.to_object(call.this)?), rt.to_key(call.arg(0))?);
    while let Some(object) = holder {
        if let Some(property) = rt.get_own_property(object, key)? {
            return Ok(if GETTER { property.get } else { property.set }.unwrap_or(Value::UNDEFINED));
        }
        holder = rt.get_prototype_of(object)?;
    }
    Ok(Value::UNDEFINED)
}
