//! The global object.

use crate::prelude::*;

/// <https://tc39.es/ecma262/#sec-global-object>
pub static GLOBAL: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constant("Infinity", f64::INFINITY),
        constant("NaN", f64::NAN),
        PropertySpec::new("undefined", SpecValue::Computed(|_| Value::UNDEFINED)).attributes(Attributes::NONE),
        method("isFinite", 1, is_finite),
        method("isNaN", 1, is_nan),
        alias("Object", Builtin::Object),
        alias("Function", Builtin::Function),
        alias("Array", Builtin::Array),
        alias("Number", Builtin::Number),
        alias("parseFloat", Builtin::ParseFloat),
        alias("parseInt", Builtin::ParseInt),
        alias("Boolean", Builtin::Boolean),
        alias("String", Builtin::String),
        alias("Symbol", Builtin::Symbol),
        alias("Date", Builtin::Date),
        alias("Promise", Builtin::Promise),
        alias("RegExp", Builtin::RegExp),
        alias("Error", Builtin::Error),
        alias("AggregateError", Builtin::AggregateError),
        alias("EvalError", Builtin::EvalError),
        alias("RangeError", Builtin::RangeError),
        alias("ReferenceError", Builtin::ReferenceError),
        alias("SyntaxError", Builtin::SyntaxError),
        alias("TypeError", Builtin::TypeError),
        alias("URIError", Builtin::UriError),
        alias("JSON", Builtin::Json),
        alias("Math", Builtin::Math),
        alias("ArrayBuffer", Builtin::ArrayBuffer),
        alias("SharedArrayBuffer", Builtin::SharedArrayBuffer),
        alias("Atomics", Builtin::Atomics),
        alias("Int8Array", Builtin::Int8Array),
        alias("Uint8Array", Builtin::Uint8Array),
        alias("Uint8ClampedArray", Builtin::Uint8ClampedArray),
        alias("Int16Array", Builtin::Int16Array),
        alias("Uint16Array", Builtin::Uint16Array),
        alias("Int32Array", Builtin::Int32Array),
        alias("Uint32Array", Builtin::Uint32Array),
        alias("Float32Array", Builtin::Float32Array),
        alias("Float64Array", Builtin::Float64Array),
        alias("Float16Array", Builtin::Float16Array),
        alias("BigInt64Array", Builtin::BigInt64Array),
        alias("BigUint64Array", Builtin::BigUint64Array),
        alias("DataView", Builtin::DataView),
        alias("Map", Builtin::Map),
        alias("BigInt", Builtin::BigInt),
        alias("Set", Builtin::Set),
        alias("WeakMap", Builtin::WeakMap),
        alias("WeakSet", Builtin::WeakSet),
        alias("Proxy", Builtin::Proxy),
        alias("Reflect", Builtin::Reflect),
        alias("FinalizationRegistry", Builtin::FinalizationRegistry),
        alias("WeakRef", Builtin::WeakRef),
        alias("Iterator", Builtin::Iterator),
        alias("SuppressedError", Builtin::SuppressedError),
        alias("DisposableStack", Builtin::DisposableStack),
        alias("AsyncDisposableStack", Builtin::AsyncDisposableStack),
        #[cfg(feature = "temporal")]
        alias("Temporal", Builtin::Temporal),
        alias("decodeURI", Builtin::DecodeUri),
        alias("decodeURIComponent", Builtin::DecodeUriComponent),
        alias("encodeURI", Builtin::EncodeUri),
        alias("encodeURIComponent", Builtin::EncodeUriComponent),
        alias("escape", Builtin::Escape),
        alias("unescape", Builtin::Unescape),
        alias("eval", Builtin::Eval),
        alias("globalThis", Builtin::Global),
    ],
);

/// <https://tc39.es/ecma262/#sec-isfinite-number>
fn is_finite(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(rt.to_number(call.arg(0))?.is_finite().into())
}

/// <https://tc39.es/ecma262/#sec-isnan-number>
fn is_nan(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(rt.to_number(call.arg(0))?.is_nan().into())
}

pub static EVAL: BuiltinSpec = shared_method("eval", 1, eval);

/// <https://tc39.es/ecma262/#sec-eval-x>
fn eval(rt: &mut Runtime, call: &Call) -> JsResult {
    call.arg(0).as_string().map_or(Ok(call.arg(0)), |text| rt.eval(text))
}
