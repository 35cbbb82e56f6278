//! `Array.fromAsync`.

use super::items::{Items, Output};
use crate::iterator::asynchronous::wrap_sync;
use crate::prelude::*;
use crate::promise::task::{Progress, Task, spawn};

#[derive(Clone, Copy)]
enum Source {
    Iterator(IteratorRecord),
    ArrayLike(Items),
}

impl Trace for Source {
    fn trace(&self, tracer: &mut Tracer) {
        match self {
            Source::Iterator(record) => record.trace(tracer),
            Source::ArrayLike(items) => items.object.trace(tracer),
        }
    }
}

/// What was last awaited.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Nothing,
    Element,
    Mapped,
    Closing,
}

#[derive(Clone, Copy)]
struct FromAsync {
    source: Source,
    output: Output,
    mapper: Option<Value>,
    this: Value,
    index: u64,
    stage: Stage,
    /// Why the iterator is being closed.
    error: Value,
}

trace_fields!(FromAsync, source, output, mapper, this, error);

impl FromAsync {
    fn new(rt: &mut Runtime, call: &Call) -> JsResult<FromAsync> {
        let input = call.arg(0);
        let mapper = (!call.arg(1).is_undefined()).then(|| rt.expect_callable(call.arg(1))).transpose()?;
        let async_method = rt.get_method(input, names::SYMBOL_ASYNC_ITERATOR)?;
        let method = async_method.map_or_else(|| iterator_method(rt, input), |method| Ok(Some(method)))?;
        let (source, output) = if let Some(method) = method {
            let output = Output::construct(rt, call.this, None)?;
            let iterator = rt.call_iterator_method(method, input)?;
            let iterator = if async_method.is_some() { iterator } else { wrap_sync(rt, iterator)? };
            (Source::Iterator(direct_iterator(rt, iterator)?), output)
        } else {
            let items = Items::of(rt, input)?;
            (Source::ArrayLike(items), Output::construct(rt, call.this, Some(items.length))?)
        };
        Ok(FromAsync {
            source,
            output,
            mapper,
            this: call.arg(2),
            index: 0,
            stage: Stage::Nothing,
            error: Value::UNDEFINED,
        })
    }

    fn request_element(&mut self, rt: &mut Runtime) -> JsResult<Progress> {
        self.stage = Stage::Element;
        match self.source {
            Source::Iterator(record) => rt.call(record.cursor, record.iterator, &[]).map(Progress::Await),
            Source::ArrayLike(items) if self.index < items.length => items.get(rt, self.index).map(Progress::Await),
            Source::ArrayLike(_) => self.output.finish(rt, self.index).map(Progress::Done),
        }
    }

    fn add(&mut self, rt: &mut Runtime, value: JsResult) -> JsResult<Progress> {
        if let Err(throw) = value.and_then(|value| self.output.define(rt, self.index, value)) {
            return self.close(rt, throw);
        }
        self.index += 1;
        self.request_element(rt)
    }

    /// <https://tc39.es/ecma262/#sec-asynciteratorclose>
    fn close(&mut self, rt: &mut Runtime, throw: Throw) -> JsResult<Progress> {
        let Source::Iterator(IteratorRecord { iterator, .. }) = self.source else { return Err(throw) };
        (self.error, self.stage) = (rt.catch(throw)?, Stage::Closing);
        let method = rt.get_method(iterator, names::RETURN);
        match method.and_then(|method| method.map(|method| rt.call(method, iterator, &[])).transpose()) {
            Ok(Some(result)) => Ok(Progress::Await(result)),
            other => self.resume(rt, other.map(|_| Value::UNDEFINED)),
        }
    }
}

impl Task for FromAsync {
    fn resume(&mut self, rt: &mut Runtime, awaited: JsResult) -> JsResult<Progress> {
        let element = match (self.stage, self.source) {
            (Stage::Nothing, _) => return self.request_element(rt),
            (Stage::Mapped, _) => return self.add(rt, awaited),
            (Stage::Closing, _) => {
                return awaited.or_else(|throw| rt.catch(throw)).and_then(|_| Err(rt.throw(self.error)));
            }
            (Stage::Element, Source::Iterator(_)) => rt.iterator_result_value(awaited?)?,
            (Stage::Element, Source::ArrayLike(_)) => awaited?,
        };
        if element.is_hole() {
            return self.output.finish(rt, self.index).map(Progress::Done);
        }
        let Some(mapper) = self.mapper else { return self.add(rt, Ok(element)) };
        self.stage = Stage::Mapped;
        rt.call(mapper, self.this, &[element, self.index.into()])
            .map(Progress::Await)
            .or_else(|throw| self.close(rt, throw))
    }
}

/// <https://tc39.es/ecma262/#sec-array.fromasync>
pub fn from_async(rt: &mut Runtime, call: &Call) -> JsResult {
    let task = FromAsync::new(rt, call);
    spawn(rt, task)
}
