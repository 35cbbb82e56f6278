//! Generators. <https://tc39.es/ecma262/#sec-generator-objects>

pub mod async_function;
pub mod asynchronous;

use crate::function::create_dynamic;
use crate::prelude::*;
use crate::promise::{self, Reaction};

pub type Frame = Gc<Custom<Generator>>;

/// A constructor of functions other than `Function`.
const fn function_class(name: &'static str, call: NativeFn, properties: &'static [PropertySpec]) -> BuiltinSpec {
    BuiltinSpec { prototype: Some(Builtin::Function), ..class(name, 1, call, properties) }
}

/// The links among these built-ins are not writable.
const fn read_only(property: PropertySpec) -> PropertySpec {
    property.attributes(Attributes::CONFIGURABLE)
}

pub static FUNCTION: BuiltinSpec = function_class(
    "GeneratorFunction",
    |rt, call| create_dynamic(rt, call, "function*", Builtin::GeneratorFunctionPrototype),
    &[prototype(Builtin::GeneratorFunctionPrototype)],
);

pub static FUNCTION_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::FunctionPrototype,
    &[
        read_only(prototype(Builtin::GeneratorPrototype)),
        read_only(constructor(Builtin::GeneratorFunction)),
        to_string_tag("GeneratorFunction"),
    ],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::IteratorPrototype,
    &[
        read_only(constructor(Builtin::GeneratorFunctionPrototype)),
        PropertySpec::function(NativeSpec {
            step: Some(step),
            ..NativeSpec::new("next", 1, |rt, call| resume_for_result(rt, call, Resumption::Next))
        }),
        method("return", 1, |rt, call| resume_for_result(rt, call, Resumption::Return)),
        method("throw", 1, |rt, call| resume_for_result(rt, call, Resumption::Throw)),
        to_string_tag("Generator"),
    ],
);

/// The `CreateGenerator` intrinsic.
pub fn create(rt: &mut Runtime, closure: Gc<Closure>) -> JsResult {
    let (default, outlet) = match (closure.code.info.is_generator, closure.code.info.is_async) {
        (true, false) => (Some(Builtin::GeneratorPrototype), Value::UNDEFINED),
        (true, true) => (Some(Builtin::AsyncGeneratorPrototype), rt.new_rest_array(&[]).into()),
        (false, _) => (None, promise::new(rt).into()),
    };
    let prototype = default.map(|default| rt.prototype_from_constructor(closure.into(), default)).transpose()?;
    Ok(rt.new_generator(closure, prototype, outlet).into())
}

/// The `Await` intrinsic.
pub fn await_value(rt: &mut Runtime, frame: Frame, value: Value) -> JsResult<()> {
    promise::await_value(rt, value, Reaction::forwarding_to(frame.into())).map(|()| frame.pause.set(Pause::Await))
}

/// Goes on with an async function or generator.
#[inline]
pub fn continue_after_await(rt: &mut Runtime, frame: Frame, value: Value, is_rejected: bool) -> JsResult<()> {
    let resumption = if is_rejected { Resumption::Throw } else { Resumption::Next };
    match asynchronous::AsyncGenerator::of(frame.into()) {
        Some(generator) => generator.continue_after_await(rt, resumption, value),
        None => frame.resume(rt, resumption, value).map(drop),
    }
}

/// <https://tc39.es/ecma262/#sec-generatorresume>, <https://tc39.es/ecma262/#sec-generatorresumeabrupt>
#[inline]
fn resume(rt: &mut Runtime, call: &Call, resumption: Resumption) -> JsResult<(Value, Pause)> {
    let frame = call.this.data::<Generator>().filter(|frame| !frame.is_async);
    let frame = frame.ok_or_else(|| incompatible_receiver(rt, call, "Generator"))?;
    let result = match (frame.pause.get(), resumption) {
        _ if frame.is_busy.get() => Err(rt.type_error("Generator is already running")),
        (Pause::Finished, Resumption::Next) => Ok(Value::UNDEFINED),
        (Pause::Finished, Resumption::Return) => Ok(call.arg(0)),
        (Pause::Finished, Resumption::Throw) => Err(rt.throw(call.arg(0))),
        _ => {
            frame.is_busy.set(true);
            let result = frame.resume(rt, resumption, call.arg(0));
            frame.is_busy.set(false);
            result
        }
    };
    Ok((result?, frame.pause.get()))
}

fn resume_for_result(rt: &mut Runtime, call: &Call, resumption: Resumption) -> JsResult {
    Ok(match resume(rt, call, resumption)? {
        (result, Pause::YieldResult) => result,
        (value, pause) => rt.iterator_result(value, pause == Pause::Finished).into(),
    })
}

fn step(rt: &mut Runtime, call: &Call) -> JsResult {
    match resume(rt, call, Resumption::Next)? {
        (result, Pause::YieldResult) => rt.iterator_result_value(result),
        (_, Pause::Finished) => Ok(Value::HOLE),
        (value, _) => Ok(value),
    }
}
