//! Promises. <https://tc39.es/ecma262/#sec-promise-objects>
//!
//! A promise that only the library settles needs no resolving functions, and an `await` needs no handlers.

mod combinators;
pub(crate) mod jobs;
pub(crate) mod methods;
pub(crate) mod task;

use crate::prelude::*;
use jobs::Job;
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Status {
    Pending,
    Fulfilled,
    Rejected,
}

pub struct Promise {
    status: Cell<Status>,
    is_handled: Cell<bool>,
    /// The result, or until there is one the newest reaction.
    value: Field<Value>,
}

object_data!(Promise, value);

pub type Handle = Gc<Custom<Promise>>;

impl Promise {
    fn pending() -> Promise {
        Promise {
            status: Cell::new(Status::Pending),
            is_handled: Cell::new(false),
            value: Field::new(Value::UNDEFINED),
        }
    }

    /// The status, with the result or `undefined`.
    pub fn state(&self) -> (Status, Value) {
        (self.status.get(), if self.status.get() == Status::Pending { Value::UNDEFINED } else { self.value.get() })
    }
}

/// What happens when a promise settles. While it waits, it is a storage of these three and the next reaction.
#[derive(Clone, Copy)]
pub struct Reaction {
    /// A function, or `undefined` to pass the result on. So is the next.
    pub on_fulfilled: Value,
    pub on_rejected: Value,
    /// What gets the outcome: a promise, a [`Capability`], a generator that awaits, or `undefined`.
    pub target: Value,
}

const NEXT_REACTION: usize = 3;

impl Reaction {
    pub fn forwarding_to(target: Value) -> Reaction {
        Reaction { on_fulfilled: Value::UNDEFINED, on_rejected: Value::UNDEFINED, target }
    }

    #[inline]
    fn enqueue(self, rt: &mut Runtime, status: Status, argument: Value) {
        let is_rejected = status == Status::Rejected;
        let handler = if is_rejected { self.on_rejected } else { self.on_fulfilled };
        jobs::enqueue(rt, Job::React { handler, argument, target: self.target, is_rejected });
    }
}

/// Keeps a promise's rejection from counting as unhandled.
pub fn mark_handled(promise: Handle) {
    promise.is_handled.set(true);
}

/// A pending promise.
#[inline]
pub fn new(rt: &mut Runtime) -> Handle {
    new_instance(rt, Builtin::PromisePrototype, Promise::pending())
}

/// <https://tc39.es/ecma262/#sec-performpromisethen>
pub fn react(rt: &mut Runtime, promise: Handle, reaction: Reaction) {
    promise.is_handled.set(true);
    if promise.status.get() != Status::Pending {
        return reaction.enqueue(rt, promise.status.get(), promise.value.get());
    }
    let link = rt.storage_from(&[reaction.on_fulfilled, reaction.on_rejected, reaction.target, promise.value.get()]);
    promise.value.set(rt, promise, link.into());
}

/// <https://tc39.es/ecma262/#sec-triggerpromisereactions>
fn settle(rt: &mut Runtime, promise: Handle, status: Status, value: Value) {
    let (mut link, mut count) = (promise.value.get(), 0);
    promise.status.set(status);
    promise.value.store(rt, promise, value);
    while let Some(stored) = link.to::<Storage>() {
        let [on_fulfilled, on_rejected, target] = [0, 1, 2].map(|index| stored.element(index));
        Reaction { on_fulfilled, on_rejected, target }.enqueue(rt, status, value);
        (link, count) = (stored.element(NEXT_REACTION), count + 1);
    }
    if count > 1 {
        jobs::reverse_newest(rt, count);
    }
}

/// For a promise that is not yet resolved. <https://tc39.es/ecma262/#sec-rejectpromise>
pub fn reject(rt: &mut Runtime, promise: Handle, reason: Value) -> JsResult<()> {
    settle(rt, promise, Status::Rejected, reason);
    if promise.is_handled.get() { Ok(()) } else { jobs::track_rejection(rt, promise) }
}

/// For a promise that is not yet resolved. <https://tc39.es/ecma262/#sec-promise-resolve-functions>
pub fn resolve(rt: &mut Runtime, promise: Handle, value: Value) -> JsResult<()> {
    let then = match value.is_object() {
        true if value == promise.into() => Err(rt.type_error("Chaining cycle detected for promise #<Promise>")),
        true => rt.get_cached(value, names::THEN),
        false => Ok(Value::UNDEFINED),
    };
    match then {
        Ok(then) if then.is_callable() => jobs::enqueue(rt, Job::Adopt { promise, thenable: value, then }),
        Ok(_) => settle(rt, promise, Status::Fulfilled, value),
        Err(throw) => return rt.catch(throw).and_then(|error| reject(rt, promise, error)),
    }
    Ok(())
}

/// Resolves with a result, or rejects with an exception.
pub fn complete(rt: &mut Runtime, promise: Handle, result: JsResult) -> JsResult<()> {
    Capability(promise.into()).complete(rt, result)
}

/// `resolve` and `reject`. <https://tc39.es/ecma262/#sec-createresolvingfunctions>
fn resolving_functions(rt: &mut Runtime, promise: Handle) -> [Value; 2] {
    fn once(rt: &mut Runtime, call: &Call, settle: fn(&mut Runtime, Handle, Value) -> JsResult<()>) -> JsResult {
        let promise = captured(call).element(0).data();
        captured(call).store(rt, 0, Value::UNDEFINED);
        promise.map_or(Ok(()), |promise| settle(rt, promise, call.arg(0))).map(|()| Value::UNDEFINED)
    }
    static FUNCTIONS: [NativeSpec; 2] = [
        NativeSpec::new("", 1, |rt, call| once(rt, call, resolve)),
        NativeSpec::new("", 1, |rt, call| once(rt, call, reject)),
    ];
    let shared = rt.storage_from(&[promise.into()]).into();
    FUNCTIONS.each_ref().map(|spec| rt.new_native(spec, shared).into())
}

/// Calls an executor or a `then` with a promise's resolving functions, and rejects if it throws.
fn call_with_resolvers(rt: &mut Runtime, promise: Handle, function: Value, this: Value) -> JsResult<()> {
    let functions @ [_, reject] = resolving_functions(rt, promise);
    let result = rt.call(function, this, &functions);
    result.or_else(|throw| rt.catch(throw).and_then(|error| rt.call(reject, Value::UNDEFINED, &[error]))).map(drop)
}

/// The means to settle a promise once: the promise itself, or a storage of any object and two functions.
#[derive(Clone, Copy)]
pub struct Capability(Value);

impl Capability {
    /// <https://tc39.es/ecma262/#sec-newpromisecapability>
    fn new(rt: &mut Runtime, constructor: Value) -> JsResult<Capability> {
        static EXECUTOR: NativeSpec = NativeSpec::new("", 2, |rt, call| {
            let record = captured(call);
            if !record.element(1).is_undefined() || !record.element(2).is_undefined() {
                return Err(rt.type_error("Promise executor has already been invoked with non-undefined arguments"));
            }
            (0..2).for_each(|index| record.store(rt, index + 1, call.arg(index)));
            Ok(Value::UNDEFINED)
        });
        if constructor == rt.builtin(Builtin::Promise).into() {
            return Ok(Capability(new(rt).into()));
        }
        let record = rt.storage_from(&[Value::UNDEFINED; 3]);
        let executor = rt.new_native(&EXECUTOR, record.into());
        let promise = rt.construct(constructor, &[executor.into()], constructor)?;
        if !record.element(1).is_callable() || !record.element(2).is_callable() {
            return Err(rt.type_error("Promise resolve or reject function is not callable"));
        }
        record.store(rt, 0, promise);
        Ok(Capability(record.into()))
    }

    /// The promise, `resolve` and `reject`, which then take this capability's place.
    fn into_parts(self, rt: &mut Runtime) -> [Value; 3] {
        if let Some(record) = self.0.to::<Storage>() {
            return [0, 1, 2].map(|index| record.element(index));
        }
        let [resolve, reject] = resolving_functions(rt, self.0.data().expect("it is one or the other"));
        [self.0, resolve, reject]
    }

    fn promise(self) -> Value {
        self.0.to::<Storage>().map_or(self.0, |record| record.element(0))
    }

    fn settle(self, rt: &mut Runtime, value: Value, is_rejected: bool) -> JsResult<()> {
        match (self.0.data(), self.0.to::<Storage>()) {
            (Some(promise), _) if is_rejected => reject(rt, promise, value),
            (Some(promise), _) => resolve(rt, promise, value),
            (_, Some(record)) => {
                rt.call(record.element(1 + usize::from(is_rejected)), Value::UNDEFINED, &[value]).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn complete(self, rt: &mut Runtime, result: JsResult) -> JsResult<()> {
        let is_rejected = result.is_err();
        result.or_else(|throw| rt.catch(throw)).and_then(|value| self.settle(rt, value, is_rejected))
    }
}

/// <https://tc39.es/ecma262/#sec-promise-resolve>
fn coerce(rt: &mut Runtime, constructor: Value, value: Value) -> JsResult {
    if value.data::<Promise>().is_some() && rt.get_cached(value, names::CONSTRUCTOR)? == constructor {
        return Ok(value);
    }
    let capability = Capability::new(rt, constructor)?;
    capability.settle(rt, value, false).map(|()| capability.promise())
}

/// Reacts when `value` settles. <https://tc39.es/ecma262/#await>
pub fn await_value(rt: &mut Runtime, value: Value, reaction: Reaction) -> JsResult<()> {
    if value.is_object() {
        let constructor = rt.builtin(Builtin::Promise).into();
        let promise = coerce(rt, constructor, value)?.data().expect("the constructor is the built-in one");
        react(rt, promise, reaction);
    } else {
        reaction.enqueue(rt, Status::Fulfilled, value);
    }
    Ok(())
}
