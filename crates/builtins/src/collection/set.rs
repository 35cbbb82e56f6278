//! `Set` and `WeakSet`. <https://tc39.es/ecma262/#sec-set-objects>

use super::table::{Collection, Flavor};
use super::{clear, construct, delete, for_each, has, iterator, key_argument, on, size};
use crate::prelude::*;

pub static CONSTRUCTOR: BuiltinSpec =
    class("Set", 0, |rt, call| construct(rt, call, Flavor::Set), &[prototype(Builtin::SetPrototype), species()]);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::Set),
        method("has", 1, on!(Set, has)),
        method("add", 1, on!(Set, add)),
        method("delete", 1, on!(Set, delete)),
        method("clear", 0, on!(Set, clear)),
        method("entries", 0, on!(Set, iterator::entries)),
        method("forEach", 1, on!(Set, for_each)),
        getter("get size", on!(Set, size)),
        alias("values", Builtin::SetValues),
        alias("keys", Builtin::SetValues),
        method("union", 1, on!(Set, union)),
        method("intersection", 1, on!(Set, intersection)),
        method("difference", 1, on!(Set, difference)),
        method("symmetricDifference", 1, on!(Set, symmetric_difference)),
        method("isSubsetOf", 1, on!(Set, is_subset_of)),
        method("isSupersetOf", 1, on!(Set, is_superset_of)),
        method("isDisjointFrom", 1, on!(Set, is_disjoint_from)),
        to_string_tag("Set"),
        alias("", Builtin::SetValues).key(names::SYMBOL_ITERATOR),
    ],
);

pub static VALUES: BuiltinSpec = shared_method("values", 0, on!(Set, iterator::values));

pub static WEAK_CONSTRUCTOR: BuiltinSpec =
    class("WeakSet", 0, |rt, call| construct(rt, call, Flavor::WeakSet), &[prototype(Builtin::WeakSetPrototype)]);

pub static WEAK_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::WeakSet),
        method("delete", 1, on!(WeakSet, delete)),
        method("has", 1, on!(WeakSet, has)),
        method("add", 1, on!(WeakSet, add)),
        to_string_tag("WeakSet"),
    ],
);

/// <https://tc39.es/ecma262/#sec-set.prototype.add>
fn add(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    key_argument(rt, call, this).and_then(|key| this.add(rt, key)).map(|()| call.this)
}

/// Any object that acts as a set.
#[derive(Clone, Copy)]
struct SetLike {
    object: Value,
    size: usize,
    has: Value,
    keys: Value,
}

impl SetLike {
    /// <https://tc39.es/ecma262/#sec-getsetrecord>
    fn of(rt: &mut Runtime, object: Value) -> JsResult<SetLike> {
        expect_object(rt, object)?;
        let size = get_by_name(rt, object, "size").and_then(|size| rt.to_number(size))?;
        if size.is_nan() {
            return Err(rt.type_error("The 'size' property must be a number"));
        } else if size <= -1.0 {
            return Err(rt.range_error("The 'size' property must not be negative"));
        }
        let mut method = |name| get_by_name(rt, object, name).and_then(|method| rt.expect_callable(method));
        Ok(SetLike { object, size: size as usize, has: method("has")?, keys: method("keys")? })
    }

    fn has(self, rt: &mut Runtime, key: Value) -> JsResult<bool> {
        rt.call(self.has, self.object, &[key]).map(Value::is_truthy)
    }

    fn open(self, rt: &mut Runtime) -> JsResult<IteratorRecord> {
        rt.call_iterator_method(self.keys, self.object).and_then(|iterator| direct_iterator(rt, iterator))
    }

    /// Whether, for each key of `set`, this has it or lacks it as `expected` says.
    fn agrees_on_keys_of(self, rt: &mut Runtime, set: Collection, expected: bool) -> JsResult {
        for (key, _) in set.cursor() {
            if self.has(rt, key)? != expected {
                return Ok(Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }

    /// Whether, for each key of this, `set` has it or lacks it as `expected` says.
    fn keys_agree_with(self, rt: &mut Runtime, set: Collection, expected: bool) -> JsResult {
        let mut record = self.open(rt)?;
        while let Some(key) = rt.step_iterator(&mut record)? {
            if set.has(rt, key) != expected {
                return rt.close_iterator(record).map(|()| Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }
}

fn copy(rt: &mut Runtime, set: Collection) -> JsResult<Collection> {
    let copy = Collection::new(rt, Flavor::Set);
    set.cursor().try_for_each(|(key, _)| copy.add(rt, key)).map(|()| copy)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.union>
fn union(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let (keys, result) = (SetLike::of(rt, call.arg(0))?.open(rt)?, copy(rt, this)?);
    drain(rt, keys, |rt, key| result.add(rt, key)).map(|()| result.0.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.intersection>
fn intersection(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let (other, result) = (SetLike::of(rt, call.arg(0))?, Collection::new(rt, Flavor::Set));
    if this.size() <= other.size {
        this.cursor().try_for_each(|(key, _)| if other.has(rt, key)? { result.add(rt, key) } else { Ok(()) })?;
    } else {
        let keys = other.open(rt)?;
        drain(rt, keys, |rt, key| if this.has(rt, key) { result.add(rt, key) } else { Ok(()) })?;
    }
    Ok(result.0.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.difference>
fn difference(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let (other, result) = (SetLike::of(rt, call.arg(0))?, copy(rt, this)?);
    if this.size() <= other.size {
        result
            .cursor()
            .try_for_each(|(key, _)| if other.has(rt, key)? { result.delete(rt, key).map(drop) } else { Ok(()) })?;
    } else {
        let keys = other.open(rt)?;
        drain(rt, keys, |rt, key| result.delete(rt, key).map(drop))?;
    }
    Ok(result.0.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.symmetricdifference>
fn symmetric_difference(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let (keys, result) = (SetLike::of(rt, call.arg(0))?.open(rt)?, copy(rt, this)?);
    drain(rt, keys, |rt, key| if this.has(rt, key) { result.delete(rt, key).map(drop) } else { result.add(rt, key) })?;
    Ok(result.0.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issubsetof>
fn is_subset_of(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let other = SetLike::of(rt, call.arg(0))?;
    if this.size() > other.size { Ok(Value::FALSE) } else { other.agrees_on_keys_of(rt, this, true) }
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issupersetof>
fn is_superset_of(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let other = SetLike::of(rt, call.arg(0))?;
    if this.size() < other.size { Ok(Value::FALSE) } else { other.keys_agree_with(rt, this, true) }
}

/// <https://tc39.es/ecma262/#sec-set.prototype.isdisjointfrom>
fn is_disjoint_from(rt: &mut Runtime, call: &Call, this: Collection) -> JsResult {
    let other = SetLike::of(rt, call.arg(0))?;
    if this.size() <= other.size {
        other.agrees_on_keys_of(rt, this, false)
    } else {
        other.keys_agree_with(rt, this, false)
    }
}
