//! `Boolean`. <https://tc39.es/ecma262/#sec-boolean-objects>

use crate::prelude::*;

pub static CONSTRUCTOR: BuiltinSpec = class("Boolean", 1, construct, &[prototype(Builtin::BooleanPrototype)]);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec {
    body: Body::Custom(|rt, prototype| rt.new_custom(prototype, PrimitiveWrapper(Value::FALSE)).object()),
    ..BuiltinSpec::object(
        Builtin::ObjectPrototype,
        &[constructor(Builtin::Boolean), method("toString", 0, to_string), method("valueOf", 0, value_of)],
    )
};

/// <https://tc39.es/ecma262/#sec-boolean-constructor-boolean-value>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    let value = call.arg(0).is_truthy().into();
    if call.new_target.is_undefined() {
        return Ok(value);
    }
    construct_instance(rt, call, Builtin::BooleanPrototype, PrimitiveWrapper(value)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.tostring>
fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    value_of(rt, call).map(|value| rt.primitive_to_string(value).into())
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.valueof>
fn value_of(rt: &mut Runtime, call: &Call) -> JsResult {
    let value = call.this.data::<PrimitiveWrapper>().map_or(call.this, |wrapper| wrapper.0);
    value.as_bool().map(Value::from).ok_or_else(|| incompatible_receiver(rt, call, "Boolean"))
}
