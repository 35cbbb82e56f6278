//! The methods that call a function for each element.

use super::items::{Items, Output};
use crate::prelude::*;

/// A method's elements and its callback.
#[derive(Clone, Copy)]
pub struct Visit {
    pub items: Items,
    callback: Value,
    this: Value,
}

impl Visit {
    #[inline]
    pub fn new<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Visit> {
        let items = Items::of_receiver::<TYPED>(rt, call)?;
        Ok(Visit { items, callback: rt.expect_callable(call.arg(0))?, this: call.arg(1) })
    }

    #[inline]
    pub fn call(&self, rt: &mut Runtime, value: Value, index: u64) -> JsResult {
        rt.call(self.callback, self.this, &[value, index.into(), self.items.value()])
    }

    /// Gives `take` each present element's index, value and callback result, until it returns false. Returns whether
    /// it never did.
    #[inline]
    pub fn all(
        &self,
        rt: &mut Runtime,
        mut take: impl FnMut(&mut Runtime, u64, Value, Value) -> JsResult<bool>,
    ) -> JsResult<bool> {
        for index in 0..self.items.length {
            if let Some(value) = self.items.present(rt, index)? {
                let result = self.call(rt, value, index)?;
                if !take(rt, index, value, result)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-findviapredicate>, which gives the index and the value.
    fn find(&self, rt: &mut Runtime, backwards: bool) -> JsResult<(Value, Value)> {
        for index in self.indices(backwards) {
            let value = self.items.get(rt, index)?;
            if self.call(rt, value, index)?.is_truthy() {
                return Ok((index.into(), value));
            }
        }
        Ok((Value::int(-1), Value::UNDEFINED))
    }

    fn reduce(&self, rt: &mut Runtime, mut total: Option<Value>, backwards: bool) -> JsResult {
        for index in self.indices(backwards) {
            if let Some(value) = self.items.present(rt, index)? {
                total = Some(total.map_or(Ok(value), |total| {
                    rt.call(self.callback, Value::UNDEFINED, &[total, value, index.into(), self.items.value()])
                })?);
            }
        }
        total.ok_or_else(|| rt.type_error("Reduce of empty array with no initial value"))
    }

    fn indices(&self, backwards: bool) -> impl Iterator<Item = u64> {
        let length = self.items.length;
        (0..length).map(move |step| if backwards { length - 1 - step } else { step })
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.every>
pub fn every<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Visit::new::<TYPED>(rt, call)?.all(rt, |_, _, _, result| Ok(result.is_truthy())).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.some>
pub fn some<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok((!Visit::new::<TYPED>(rt, call)?.all(rt, |_, _, _, result| Ok(!result.is_truthy()))?).into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.foreach>
pub fn for_each<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Visit::new::<TYPED>(rt, call)?.all(rt, |_, _, _, _| Ok(true)).map(|_| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.map>
pub fn map(rt: &mut Runtime, call: &Call) -> JsResult {
    let visit @ Visit { items, .. } = Visit::new::<false>(rt, call)?;
    let output = Output::species(rt, items.object, items.length)?;
    output.reserve(rt, items, items.length);
    visit.all(rt, |rt, index, _, result| output.define(rt, index, result).map(|()| true))?;
    output.finish_as_made(rt, items.length)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.filter>
pub fn filter(rt: &mut Runtime, call: &Call) -> JsResult {
    let visit = Visit::new::<false>(rt, call)?;
    let (output, mut length) = (Output::species(rt, visit.items.object, 0)?, 0);
    visit.all(rt, |rt, _, value, result| {
        if result.is_truthy() {
            output.define(rt, length, value)?;
            length += 1;
        }
        Ok(true)
    })?;
    Ok(output.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.find>
pub fn find<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(Visit::new::<TYPED>(rt, call)?.find(rt, false)?.1)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findindex>
pub fn find_index<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(Visit::new::<TYPED>(rt, call)?.find(rt, false)?.0)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findlast>
pub fn find_last<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(Visit::new::<TYPED>(rt, call)?.find(rt, true)?.1)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findlastindex>
pub fn find_last_index<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(Visit::new::<TYPED>(rt, call)?.find(rt, true)?.0)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reduce>
pub fn reduce<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Visit::new::<TYPED>(rt, call)?.reduce(rt, call.args.get(1).copied(), false)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reduceright>
pub fn reduce_right<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Visit::new::<TYPED>(rt, call)?.reduce(rt, call.args.get(1).copied(), true)
}
