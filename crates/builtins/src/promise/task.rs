//! Built-in async functions, written as state machines.

use super::{Handle, Reaction};
use crate::prelude::*;

pub enum Progress {
    Await(Value),
    Done(Value),
}

pub trait Task: Trace + Copy + 'static {
    /// Runs up to the next `await`, given the outcome of the last one. The first call gets `undefined`.
    fn resume(&mut self, rt: &mut Runtime, awaited: JsResult) -> JsResult<Progress>;
}

struct Running<T> {
    task: Field<T>,
    promise: Handle,
}

impl<T: Task> ObjectData for Running<T> {}

impl<T: Task> Trace for Running<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.task.trace(tracer);
        self.promise.trace(tracer);
    }
}

impl<T: Task> Running<T> {
    const HANDLERS: &[NativeSpec; 2] = &[
        NativeSpec::new("", 1, |rt, call| Running::<T>::advance(rt, call.callee.data.get(), Ok(call.arg(0)))),
        NativeSpec::new("", 1, |rt, call| {
            let throw = rt.throw(call.arg(0));
            Running::<T>::advance(rt, call.callee.data.get(), Err(throw))
        }),
    ];

    fn advance(rt: &mut Runtime, this: Value, mut awaited: JsResult) -> JsResult {
        let running = this.data::<Running<T>>().expect("the handlers capture it");
        let mut task = running.task.get();
        let result = loop {
            let value = match task.resume(rt, awaited) {
                Ok(Progress::Await(value)) => value,
                Ok(Progress::Done(value)) => break Ok(value),
                Err(throw) => break Err(throw),
            };
            running.task.set(rt, running, task);
            let [on_fulfilled, on_rejected] = Self::HANDLERS.each_ref().map(|spec| rt.new_native(spec, this).into());
            match super::await_value(rt, value, Reaction { on_fulfilled, on_rejected, target: Value::UNDEFINED }) {
                Ok(()) => return Ok(Value::UNDEFINED),
                Err(throw) => awaited = Err(throw),
            }
        };
        super::complete(rt, running.promise, result).map(|()| Value::UNDEFINED)
    }
}

/// Starts a task, unless setting it up has thrown, and gives the promise of its result.
pub fn spawn<T: Task>(rt: &mut Runtime, task: JsResult<T>) -> JsResult {
    let promise = super::new(rt);
    match task {
        Ok(task) => {
            let running = rt.new_custom(None, Running { task: Field::new(task), promise });
            Running::<T>::advance(rt, running.into(), Ok(Value::UNDEFINED))?;
        }
        Err(throw) => super::complete(rt, promise, Err(throw))?,
    }
    Ok(promise.into())
}
