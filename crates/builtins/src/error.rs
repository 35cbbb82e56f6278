//! `Error` and its kinds. <https://tc39.es/ecma262/#sec-error-objects>

use crate::prelude::*;

const fn text(name: &'static str, value: &'static str) -> PropertySpec {
    PropertySpec::new(name, SpecValue::Text(value))
}

pub static CONSTRUCTOR: BuiltinSpec = class(
    "Error",
    1,
    |rt, call| construct(rt, call, Builtin::ErrorPrototype),
    &[
        prototype(Builtin::ErrorPrototype),
        method("captureStackTrace", 2, capture_stack_trace),
        method("isError", 1, is_error),
        PropertySpec::new("stackTraceLimit", SpecValue::Number(10.0)).attributes(Attributes::DEFAULT),
    ],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[constructor(Builtin::Error), text("name", "Error"), text("message", ""), method("toString", 0, to_string)],
);

/// The tables of a constructor that inherits from `Error`, and of its prototype.
macro_rules! subclass {
    ($name:literal, $constructor:ident, $prototype:ident) => {
        subclass!($name, $constructor, $prototype, 1, |rt, call| construct(rt, call, Builtin::$prototype))
    };
    ($name:literal, $constructor:ident, $prototype:ident, $length:literal, $call:expr) => {
        [
            BuiltinSpec {
                prototype: Some(Builtin::Error),
                ..class($name, $length, $call, &[prototype(Builtin::$prototype)])
            },
            BuiltinSpec::object(
                Builtin::ErrorPrototype,
                &[constructor(Builtin::$constructor), text("name", $name), text("message", "")],
            ),
        ]
    };
}

/// In the order of [`Builtin`], from [`Builtin::EvalError`] on.
pub static SUBCLASSES: [[BuiltinSpec; 2]; 8] = [
    subclass!("EvalError", EvalError, EvalErrorPrototype),
    subclass!("RangeError", RangeError, RangeErrorPrototype),
    subclass!("ReferenceError", ReferenceError, ReferenceErrorPrototype),
    subclass!("SyntaxError", SyntaxError, SyntaxErrorPrototype),
    subclass!("TypeError", TypeError, TypeErrorPrototype),
    subclass!("URIError", UriError, UriErrorPrototype),
    subclass!("AggregateError", AggregateError, AggregateErrorPrototype, 2, construct_aggregate),
    subclass!("SuppressedError", SuppressedError, SuppressedErrorPrototype, 3, construct_suppressed),
];

/// An error with its `message`, `cause` and `stack`.
fn create(rt: &mut Runtime, new_target: Value, default: Builtin, message: Value, options: Value) -> JsResult<Obj> {
    let prototype = rt.prototype_from_constructor(new_target, default)?;
    let error = rt.new_error_object(prototype);
    // It comes first among the keys, but its text starts with the message.
    rt.init_property(error, names::STACK, JsString::EMPTY.into(), Attributes::HIDDEN);
    if !message.is_undefined() {
        let message = rt.to_string(message)?;
        rt.init_property(error, names::MESSAGE, message.into(), Attributes::HIDDEN);
    }
    if let Some(options) = options.as_object()
        && rt.has_property(options, names::CAUSE)?
    {
        let cause = rt.get(options, names::CAUSE)?;
        rt.init_property(error, names::CAUSE, cause, Attributes::HIDDEN);
    }
    // A subclass's constructors are no part of the trace.
    rt.capture_stack(error, new_target.to::<Closure>().map(|closure| closure.code))?;
    Ok(error)
}

fn with_properties(rt: &mut Runtime, error: Obj, properties: &[(&str, Value)]) -> Value {
    for &(name, value) in properties {
        let key = rt.key(name);
        rt.init_property(error, key, value, Attributes::HIDDEN);
    }
    error.into()
}

/// <https://tc39.es/ecma262/#sec-error-message>, <https://tc39.es/ecma262/#sec-nativeerror>
fn construct(rt: &mut Runtime, call: &Call, default: Builtin) -> JsResult {
    create(rt, call.new_target, default, call.arg(0), call.arg(1)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-aggregate-error>
fn construct_aggregate(rt: &mut Runtime, call: &Call) -> JsResult {
    let error = create(rt, call.new_target, Builtin::AggregateErrorPrototype, call.arg(1), call.arg(2))?;
    let errors = rt.open_iterator(call.arg(0)).and_then(|record| collect(rt, record))?;
    let errors = rt.array_from_list(errors).into();
    Ok(with_properties(rt, error, &[("errors", errors)]))
}

/// <https://tc39.es/ecma262/#sec-suppressederror>
fn construct_suppressed(rt: &mut Runtime, call: &Call) -> JsResult {
    let error = create(rt, call.new_target, Builtin::SuppressedErrorPrototype, call.arg(2), Value::UNDEFINED)?;
    Ok(with_properties(rt, error, &[("error", call.arg(0)), ("suppressed", call.arg(1))]))
}

/// What `Promise.any` rejects with.
pub fn new_aggregate(rt: &mut Runtime, errors: Value) -> JsResult {
    let message = rt.new_string("All promises were rejected").into();
    let error = create(rt, Value::UNDEFINED, Builtin::AggregateErrorPrototype, message, Value::UNDEFINED)?;
    Ok(with_properties(rt, error, &[("errors", errors)]))
}

/// For an error in disposing of a resource while another was on its way.
pub fn new_suppressed(rt: &mut Runtime, error: Value, suppressed: Value) -> JsResult {
    let (constructor, message) =
        (rt.builtin(Builtin::SuppressedError), rt.new_string("An error was suppressed during disposal"));
    rt.call(constructor.into(), Value::UNDEFINED, &[error, suppressed, message.into()])
}

/// <https://v8.dev/docs/stack-trace-api>
fn capture_stack_trace(rt: &mut Runtime, call: &Call) -> JsResult {
    let object = expect_object(rt, call.arg(0))?;
    rt.capture_stack(object, call.arg(1).to::<Closure>().map(|closure| closure.code)).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-error.iserror>
fn is_error(_: &mut Runtime, call: &Call) -> JsResult {
    Ok((call.arg(0).kind() == Some(Kind::Error)).into())
}

/// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    let error = call.this.as_object().ok_or_else(|| incompatible_receiver(rt, call, "Error"))?;
    let mut part = |key, default| match rt.get(error, key)? {
        Value::UNDEFINED => Ok(rt.new_string(default)),
        value => rt.to_string(value),
    };
    let (name, message) = (part(names::NAME, "Error")?, part(names::MESSAGE, "")?);
    let separator = rt.new_string(if name.is_empty() || message.is_empty() { "" } else { ": " });
    rt.concat(name, separator).and_then(|head| rt.concat(head, message)).map(Value::from)
}
