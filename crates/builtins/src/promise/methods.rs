//! The `Promise` constructor and its prototype.

use super::combinators::{Combinator, combine};
use super::{Capability, Handle, Promise, Reaction, call_with_resolvers, coerce, react};
use crate::prelude::*;

pub static CONSTRUCTOR: BuiltinSpec = class(
    "Promise",
    1,
    construct,
    &[
        prototype(Builtin::PromisePrototype),
        method("all", 1, |rt, call| combine(rt, call, Combinator::All)),
        method("allSettled", 1, |rt, call| combine(rt, call, Combinator::AllSettled)),
        method("any", 1, |rt, call| combine(rt, call, Combinator::Any)),
        method("resolve", 1, resolve),
        method("withResolvers", 0, with_resolvers),
        method("race", 1, |rt, call| combine(rt, call, Combinator::Race)),
        method("reject", 1, reject),
        method("try", 1, attempt),
        species(),
    ],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::Promise),
        alias("then", Builtin::PromiseThen),
        method("catch", 1, catch),
        method("finally", 1, finally),
        to_string_tag("Promise"),
    ],
);

pub static THEN: BuiltinSpec = shared_method("then", 2, then);

/// <https://tc39.es/ecma262/#sec-promise-executor>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    require_new(rt, call)?;
    let executor = rt.expect_callable(call.arg(0))?;
    let promise = construct_instance(rt, call, Builtin::PromisePrototype, Promise::pending())?;
    call_with_resolvers(rt, promise, executor, Value::UNDEFINED).map(|()| promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.resolve>
fn resolve(rt: &mut Runtime, call: &Call) -> JsResult {
    expect_object(rt, call.this).and_then(|_| coerce(rt, call.this, call.arg(0)))
}

/// <https://tc39.es/ecma262/#sec-promise.reject>
fn reject(rt: &mut Runtime, call: &Call) -> JsResult {
    let capability = Capability::new(rt, call.this)?;
    capability.settle(rt, call.arg(0), true).map(|()| capability.promise())
}

/// <https://tc39.es/ecma262/#sec-promise.try>
fn attempt(rt: &mut Runtime, call: &Call) -> JsResult {
    let capability = Capability::new(rt, call.this)?;
    let result = rt.call(call.arg(0), Value::UNDEFINED, call.rest(1));
    capability.complete(rt, result).map(|()| capability.promise())
}

/// <https://tc39.es/ecma262/#sec-promise.withResolvers>
fn with_resolvers(rt: &mut Runtime, call: &Call) -> JsResult {
    let [promise, resolve, reject] = Capability::new(rt, call.this)?.into_parts(rt);
    let properties = [(rt.key("promise"), promise), (names::RESOLVE, resolve), (rt.key("reject"), reject)];
    new_record(rt, &properties)
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
fn then(rt: &mut Runtime, call: &Call) -> JsResult {
    let promise = this_data(rt, call, "Promise")?;
    let capability =
        constructor_for_species(rt, call.this, Builtin::Promise).and_then(|species| Capability::new(rt, species))?;
    let [on_fulfilled, on_rejected] =
        [call.arg(0), call.arg(1)].map(|handler| if handler.is_callable() { handler } else { Value::UNDEFINED });
    react(rt, promise, Reaction { on_fulfilled, on_rejected, target: capability.0 });
    Ok(capability.promise())
}

/// Whether calling `then` on this promise would do nothing that a script could see but add a reaction.
pub fn has_plain_then(rt: &mut Runtime, promise: Handle, then: Value) -> bool {
    rt.is_intact(Protector::PromiseSpecies)
        && then == rt.builtin(Builtin::PromiseThen).into()
        && !rt.shapes[promise.object().shape()].has_properties()
        && rt.shapes.prototype(promise.object().shape()) == rt.existing_builtin(Builtin::PromisePrototype)
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.catch>
fn catch(rt: &mut Runtime, call: &Call) -> JsResult {
    invoke(rt, call.this, names::THEN, &[Value::UNDEFINED, call.arg(0)])
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
fn finally(rt: &mut Runtime, call: &Call) -> JsResult {
    fn run_callback(rt: &mut Runtime, call: &Call, restore: &'static NativeSpec) -> JsResult {
        let result = rt.call(captured(call).element(0), Value::UNDEFINED, &[])?;
        let (promise, restore) = (coerce(rt, captured(call).element(1), result)?, rt.new_native(restore, call.arg(0)));
        invoke(rt, promise, names::THEN, &[restore.into()])
    }
    static GIVE: NativeSpec = NativeSpec::new("", 0, |_, call| Ok(call.callee.data.get()));
    static THROW: NativeSpec = NativeSpec::new("", 0, |rt, call| Err(rt.throw(call.callee.data.get())));
    static HANDLERS: [NativeSpec; 2] = [
        NativeSpec::new("", 1, |rt, call| run_callback(rt, call, &GIVE)),
        NativeSpec::new("", 1, |rt, call| run_callback(rt, call, &THROW)),
    ];
    expect_object(rt, call.this)?;
    let (callback, species) = (call.arg(0), constructor_for_species(rt, call.this, Builtin::Promise)?);
    let handlers = match callback.is_callable() {
        true => HANDLERS.each_ref().map(|spec| new_capturing(rt, spec, &[callback, species])),
        false => [callback; 2],
    };
    invoke(rt, call.this, names::THEN, &handlers)
}
