//! Async iterators, and those that wrap a synchronous one.

use crate::prelude::*;
use crate::promise::task::{Progress, Task, spawn};

/// <https://tc39.es/ecma262/#sec-asynciteratorprototype>
pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        method("[Symbol.asyncIterator]", 0, |_, call| Ok(call.this)).key(names::SYMBOL_ASYNC_ITERATOR),
        method("[Symbol.asyncDispose]", 0, |rt, call| spawn(rt, Ok(Dispose { iterator: Some(call.this) })))
            .key(names::SYMBOL_ASYNC_DISPOSE),
    ],
);

/// <https://tc39.es/ecma262/#sec-%asyncfromsynciteratorprototype%-object>
pub static FROM_SYNC_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::AsyncIteratorPrototype,
    &[
        method("next", 1, |rt, call| forward(rt, call, Resumption::Next)),
        method("return", 1, |rt, call| forward(rt, call, Resumption::Return)),
        method("throw", 1, |rt, call| forward(rt, call, Resumption::Throw)),
    ],
);

/// <https://tc39.es/ecma262/#sec-%asynciteratorprototype%-%symbol.asyncdispose%>
#[derive(Clone, Copy)]
struct Dispose {
    iterator: Option<Value>,
}

trace_fields!(Dispose, iterator);

impl Task for Dispose {
    fn resume(&mut self, rt: &mut Runtime, awaited: JsResult) -> JsResult<Progress> {
        if let Some(iterator) = self.iterator.take()
            && let Some(method) = rt.get_method(iterator, names::RETURN)?
        {
            return rt.call(method, iterator, &[]).map(Progress::Await);
        }
        awaited.map(|_| Progress::Done(Value::UNDEFINED))
    }
}

struct FromSync {
    record: IteratorRecord,
}

object_data!(FromSync, record);

/// <https://tc39.es/ecma262/#sec-createasyncfromsynciterator>
pub fn wrap_sync(rt: &mut Runtime, iterator: Value) -> JsResult {
    let record = direct_iterator(rt, iterator)?;
    Ok(new_instance(rt, Builtin::AsyncFromSyncIteratorPrototype, FromSync { record }).into())
}

/// <https://tc39.es/ecma262/#sec-getiterator>, for `async`.
pub fn get_iterator(rt: &mut Runtime, source: Value) -> JsResult {
    if source.is_nullish() {
        return Err(rt.subject_is_not(source, "async iterable"));
    }
    match rt.get_method(source, names::SYMBOL_ASYNC_ITERATOR)? {
        Some(method) => rt.call_iterator_method(method, source),
        None => rt.get_iterator_object(source).and_then(|iterator| wrap_sync(rt, iterator)),
    }
}

/// <https://tc39.es/ecma262/#sec-asyncfromsynciteratorcontinuation>
#[derive(Clone, Copy)]
struct Forward {
    record: IteratorRecord,
    resumption: Resumption,
    argument: Option<Value>,
    /// What the synchronous iterator said, once it has been asked.
    is_done: Option<bool>,
}

trace_fields!(Forward, record, argument);

impl Task for Forward {
    fn resume(&mut self, rt: &mut Runtime, awaited: JsResult) -> JsResult<Progress> {
        let finish = |rt: &mut Runtime, value, is_done| Progress::Done(rt.iterator_result(value, is_done).into());
        match (self.is_done, awaited) {
            (Some(is_done), Ok(value)) => return Ok(finish(rt, value, is_done)),
            (Some(false), Err(throw)) if self.resumption != Resumption::Return => {
                return Err(rt.close_iterator_and_throw(self.record, throw));
            }
            (_, awaited) => awaited?,
        };
        let method = match self.resumption {
            Resumption::Next => Some(self.record.cursor),
            Resumption::Return => rt.get_method(self.record.iterator, names::RETURN)?,
            Resumption::Throw => rt.get_method(self.record.iterator, names::THROW)?,
        };
        let Some(method) = method else {
            if self.resumption == Resumption::Return {
                return Ok(finish(rt, self.argument.unwrap_or(Value::UNDEFINED), true));
            }
            rt.close_iterator(self.record)?;
            return Err(rt.type_error("The iterator does not provide a 'throw' method"));
        };
        let result = rt.call(method, self.record.iterator, self.argument.as_slice())?;
        rt.check_iterator_result(result)?;
        self.is_done = Some(rt.get_cached(result, names::DONE)?.is_truthy());
        rt.get_cached(result, names::VALUE).map(Progress::Await)
    }
}

fn forward(rt: &mut Runtime, call: &Call, resumption: Resumption) -> JsResult {
    let record = this_data::<FromSync>(rt, call, "Async-from-Sync Iterator")?.record;
    spawn(rt, Ok(Forward { record, resumption, argument: call.args.first().copied(), is_done: None }))
}
