//! Property descriptors as objects.

use crate::prelude::*;

/// <https://tc39.es/ecma262/#sec-topropertydescriptor>
pub fn from_value(rt: &mut Runtime, value: Value) -> JsResult<Descriptor> {
    let Some(object) = value.as_object() else {
        let message = format!("Property description must be an object: {}", rt.describe_text(value));
        return Err(rt.type_error(message));
    };
    let mut field = |key: Key| -> JsResult<Option<Value>> {
        let field = rt.has_property(object, key)?.then(|| rt.get_cached(value, key)).transpose()?;
        match field {
            Some(function) if (key == names::GET || key == names::SET) && !function.is_undefined() => {
                rt.expect_callable(function).map(Some)
            }
            _ => Ok(field),
        }
    };
    let descriptor = Descriptor {
        enumerable: field(names::ENUMERABLE)?.map(Value::is_truthy),
        configurable: field(names::CONFIGURABLE)?.map(Value::is_truthy),
        value: field(names::VALUE)?,
        writable: field(names::WRITABLE)?.map(Value::is_truthy),
        get: field(names::GET)?,
        set: field(names::SET)?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        let message = "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute";
        return Err(rt.type_error(message));
    }
    Ok(descriptor)
}

/// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
pub fn to_value(rt: &mut Runtime, descriptor: Option<Descriptor>) -> JsResult {
    let Some(descriptor) = descriptor else { return Ok(Value::UNDEFINED) };
    let record = rt.new_object().into();
    for (key, field) in [
        (names::VALUE, descriptor.value),
        (names::WRITABLE, descriptor.writable.map(Value::from)),
        (names::GET, descriptor.get),
        (names::SET, descriptor.set),
        (names::ENUMERABLE, descriptor.enumerable.map(Value::from)),
        (names::CONFIGURABLE, descriptor.configurable.map(Value::from)),
    ] {
        field.map_or(Ok(()), |field| rt.define_named(None, record, key, field))?;
    }
    Ok(record)
}
