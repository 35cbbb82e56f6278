//! `Promise.all`, `allSettled`, `any` and `race`.

use super::Capability;
use crate::prelude::*;
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combinator {
    /// <https://tc39.es/ecma262/#sec-promise.all>
    All,
    /// <https://tc39.es/ecma262/#sec-promise.allsettled>
    AllSettled,
    /// <https://tc39.es/ecma262/#sec-promise.any>
    Any,
    /// <https://tc39.es/ecma262/#sec-promise.race>
    Race,
}

/// The outcomes gathered so far.
struct Tally {
    combinator: Combinator,
    outcomes: Gc<ArrayObject>,
    /// It counts the iteration itself as one.
    remaining: Cell<usize>,
    /// The function that gets the outcomes.
    finish: Value,
}

object_data!(Tally, outcomes, finish);

impl Tally {
    /// What to finish with, if that was the last.
    fn count_down(&self, rt: &mut Runtime) -> JsResult<Option<Value>> {
        self.remaining.update(|remaining| remaining - 1);
        match self.combinator {
            _ if self.remaining.get() > 0 => Ok(None),
            Combinator::Race => Ok(None),
            Combinator::Any => crate::error::new_aggregate(rt, self.outcomes.into()).map(Some),
            _ => Ok(Some(self.outcomes.into())),
        }
    }
}

/// The handlers of one element capture the tally, until either is called, and the element's index.
fn record(rt: &mut Runtime, call: &Call, is_rejected: bool) -> JsResult {
    let Some(tally) = captured(call).element(0).data::<Tally>() else { return Ok(Value::UNDEFINED) };
    captured(call).store(rt, 0, Value::UNDEFINED);
    let mut outcome = call.arg(0);
    if tally.combinator == Combinator::AllSettled {
        let (status, key) = if is_rejected { ("rejected", rt.key("reason")) } else { ("fulfilled", names::VALUE) };
        let properties = [(rt.key("status"), rt.key(status).to_value()), (key, outcome)];
        outcome = new_record(rt, &properties)?;
    }
    tally.outcomes.put(rt, captured(call).element(1).as_int().expect("it is an index") as u32, outcome);
    tally.count_down(rt)?.map_or(Ok(Value::UNDEFINED), |result| rt.call(tally.finish, Value::UNDEFINED, &[result]))
}

static RECORDERS: [NativeSpec; 2] = [
    NativeSpec::new("", 1, |rt, call| record(rt, call, false)),
    NativeSpec::new("", 1, |rt, call| record(rt, call, true)),
];

fn subscribe(rt: &mut Runtime, call: &Call, combinator: Combinator, settlers: [Value; 2]) -> JsResult<()> {
    let coerce = rt.get_cached(call.this, names::RESOLVE).and_then(|coerce| rt.expect_callable(coerce))?;
    let (outcomes, finish) = (rt.new_rest_array(&[]), settlers[usize::from(combinator == Combinator::Any)]);
    let tally = rt.new_custom(None, Tally { combinator, outcomes, remaining: Cell::new(1), finish });
    let records = match combinator {
        Combinator::All => [true, false],
        Combinator::AllSettled => [true, true],
        Combinator::Any => [false, true],
        Combinator::Race => [false, false],
    };
    rt.for_each_value(call.arg(0), |rt, value| {
        let promise = rt.call(coerce, call.this, &[value])?;
        let element = rt.storage_from(&[tally.into(), outcomes.length().into()]).into();
        let handlers = [0, 1]
            .map(|side| if records[side] { rt.new_native(&RECORDERS[side], element).into() } else { settlers[side] });
        rt.append(outcomes, Value::UNDEFINED)?;
        tally.remaining.update(|remaining| remaining + 1);
        invoke(rt, promise, names::THEN, &handlers).map(drop)
    })?;
    match tally.count_down(rt)? {
        Some(error) if combinator == Combinator::Any => Err(rt.throw(error)),
        Some(outcomes) => rt.call(finish, Value::UNDEFINED, &[outcomes]).map(drop),
        None => Ok(()),
    }
}

pub fn combine(rt: &mut Runtime, call: &Call, combinator: Combinator) -> JsResult {
    let [promise, resolve, reject] = Capability::new(rt, call.this)?.into_parts(rt);
    if let Err(throw) = subscribe(rt, call, combinator, [resolve, reject]) {
        rt.catch(throw).and_then(|error| rt.call(reject, Value::UNDEFINED, &[error]))?;
    }
    Ok(promise)
}
