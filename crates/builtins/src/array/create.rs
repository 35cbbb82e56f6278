//! The `Array` constructor and its functions.

use super::items::{Items, Output};
use crate::prelude::*;

/// <https://tc39.es/ecma262/#sec-array>
pub fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    let array = if call.new_target.is_undefined() || call.new_target == call.callee.into() {
        rt.new_array(&[])
    } else {
        let prototype = rt.prototype_from_constructor(call.new_target, Builtin::ArrayPrototype)?;
        rt.new_array_with_prototype(prototype)
    };
    match call.arg(0).as_number().filter(|_| call.args.len() == 1) {
        Some(length) if f64::from(length as u32) != length => return Err(rt.range_error("Invalid array length")),
        Some(length) => drop(array.resize(rt, length as u32)),
        None => {
            rt.reserve_elements(array.object(), call.args.len());
            array.splice(rt, 0, 0, call.args);
        }
    }
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-array.isarray>
pub fn is_array(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.is_array(call.arg(0)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.from>
pub fn from(rt: &mut Runtime, call: &Call) -> JsResult {
    let source = call.arg(0);
    let mapper = (!call.arg(1).is_undefined()).then(|| rt.expect_callable(call.arg(1))).transpose()?;
    let add = |rt: &mut Runtime, output: Output, index: u64, value| {
        let value = mapper.map_or(Ok(value), |mapper| rt.call(mapper, call.arg(2), &[value, index.into()]))?;
        output.define(rt, index, value)
    };
    let Some(method) = iterator_method(rt, source)? else {
        let items = Items::of(rt, source)?;
        let output = Output::construct(rt, call.this, Some(items.length))?;
        output.reserve(rt, items, items.length);
        (0..items.length).try_for_each(|index| items.get(rt, index).and_then(|value| add(rt, output, index, value)))?;
        return output.finish(rt, items.length);
    };
    let (output, mut length) = (Output::construct(rt, call.this, None)?, 0);
    let record = open_with_method(rt, source, method)?;
    if record.cursor.is_int()
        && mapper.is_none()
        && call.this == rt.builtin(Builtin::Array).into()
        && rt.as_dense_array(source).is_some()
    {
        let items = Items::of(rt, source)?;
        return output.copy(rt, 0, items, 0..items.length, true).map(|()| output.value());
    }
    drain(rt, record, |rt, value| {
        length += 1;
        add(rt, output, length - 1, value)
    })?;
    output.finish(rt, length)
}

/// <https://tc39.es/ecma262/#sec-array.of>
pub fn of(rt: &mut Runtime, call: &Call) -> JsResult {
    let length = call.args.len() as u64;
    let output = Output::construct(rt, call.this, Some(length))?;
    (0..).zip(call.args).try_for_each(|(index, &value)| output.define(rt, index, value))?;
    output.finish(rt, length)
}
