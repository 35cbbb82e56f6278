//! The iterator that lazy methods give. <https://tc39.es/ecma262/#sec-iterator-helper-objects>

use crate::prelude::*;
use std::cell::Cell;

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::IteratorPrototype,
    &[next_method(step), method("return", 0, stop), to_string_tag("Iterator Helper")],
);

/// Pairs of an iterator and its `next`. One that has finished or thrown leaves a hole, and is never closed.
#[derive(Clone, Copy)]
pub struct Sources(pub Gc<Storage>);

impl Sources {
    fn get(self, index: usize) -> Option<IteratorRecord> {
        let (iterator, cursor) = (self.0.element(index * 2), self.0.element(index * 2 + 1));
        (!iterator.is_hole()).then_some(IteratorRecord { iterator, cursor })
    }

    pub fn set(self, rt: &mut Runtime, index: usize, record: IteratorRecord) {
        self.0.store(rt, index * 2, record.iterator);
        self.0.store(rt, index * 2 + 1, record.cursor);
    }

    #[inline]
    fn advance<T>(
        self,
        rt: &mut Runtime,
        index: usize,
        step: impl FnOnce(&mut Runtime, IteratorRecord) -> JsResult<Option<T>>,
    ) -> JsResult<Option<T>> {
        let Some(record) = self.get(index) else { return Ok(None) };
        let result = step(rt, record);
        if !matches!(result, Ok(Some(_))) {
            self.0.store(rt, index * 2, Value::HOLE);
        }
        result
    }

    /// A source's next value.
    #[inline]
    pub fn pull(self, rt: &mut Runtime, index: usize) -> JsResult<Option<Value>> {
        self.advance(rt, index, |rt, mut record| rt.step_iterator(&mut record))
    }

    /// Steps a source without reading the value. Returns whether there was one.
    pub fn skip(self, rt: &mut Runtime, index: usize) -> JsResult<bool> {
        let skipped = self.advance(rt, index, |rt, record| {
            let result = rt.call(record.cursor, record.iterator, &[])?;
            rt.check_iterator_result(result)?;
            Ok((!rt.get_cached(result, names::DONE)?.is_truthy()).then_some(()))
        });
        Ok(skipped?.is_some())
    }

    /// <https://tc39.es/ecma262/#sec-iteratorcloseall>
    pub fn close(self, rt: &mut Runtime, outcome: JsResult<()>) -> JsResult<()> {
        let open = (0..self.0.capacity() / 2).rev().filter_map(|index| self.get(index));
        let mut outcome = outcome;
        for record in open {
            outcome = match outcome {
                Ok(()) => rt.close_iterator(record),
                Err(throw) => Err(rt.close_iterator_and_throw(record, throw)),
            };
        }
        outcome
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unstarted,
    Suspended,
    Running,
    Finished,
}

/// Gives the next value. When there is none, or it throws, the sources that are still open get closed.
pub type Advance = fn(&mut Runtime, &Helper) -> JsResult<Option<Value>>;

pub struct Helper {
    pub sources: Sources,
    /// These two are for `advance` to use as it likes.
    pub argument: Value,
    pub count: Cell<u64>,
    advance: Advance,
    status: Cell<Status>,
}

impl ObjectData for Helper {}

impl Trace for Helper {
    fn trace(&self, tracer: &mut Tracer) {
        [self.sources.0.into(), self.argument].trace(tracer);
    }
}

pub fn create(rt: &mut Runtime, sources: &[Value], argument: Value, count: u64, advance: Advance) -> Value {
    let (sources, status) = (Sources(rt.storage_from(sources)), Cell::new(Status::Unstarted));
    new_instance(
        rt,
        Builtin::IteratorHelperPrototype,
        Helper { sources, argument, count: Cell::new(count), advance, status },
    )
    .into()
}

fn this_helper(rt: &mut Runtime, call: &Call) -> JsResult<Gc<Custom<Helper>>> {
    let helper = this_data::<Helper>(rt, call, "Iterator Helper")?;
    if helper.status.get() == Status::Running { Err(rt.type_error("Generator is already running")) } else { Ok(helper) }
}

fn finish(rt: &mut Runtime, helper: &Helper, outcome: JsResult<()>) -> JsResult<()> {
    let outcome = helper.sources.close(rt, outcome);
    helper.status.set(Status::Finished);
    outcome
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.next>
fn step(rt: &mut Runtime, call: &Call) -> JsResult {
    let helper = this_helper(rt, call)?;
    if helper.status.get() == Status::Finished {
        return Ok(Value::HOLE);
    }
    helper.status.set(Status::Running);
    match (helper.advance)(rt, &helper) {
        Ok(Some(value)) => {
            helper.status.set(Status::Suspended);
            Ok(value)
        }
        other => finish(rt, &helper, other.map(drop)).map(|()| Value::HOLE),
    }
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.return>
fn stop(rt: &mut Runtime, call: &Call) -> JsResult {
    let helper = this_helper(rt, call)?;
    if helper.status.get() != Status::Finished {
        helper.status.update(|status| if status == Status::Unstarted { Status::Finished } else { Status::Running });
        finish(rt, &helper, Ok(()))?;
    }
    Ok(rt.iterator_result(Value::UNDEFINED, true).into())
}
