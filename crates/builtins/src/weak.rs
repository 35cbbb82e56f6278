//! `WeakRef` and `FinalizationRegistry`. <https://tc39.es/ecma262/#sec-managing-memory>

use crate::collection::table::{Collection, Flavor};
use crate::prelude::*;
use std::cell::Cell;

#[derive(Default)]
pub struct State {
    /// The targets that the running job has seen through a `WeakRef`.
    kept: List,
    /// Changes whenever `kept` is emptied.
    epoch: u64,
    registrations: List,
    /// How many full collections there had been when the registrations were last examined.
    examined_at: u64,
}

trace_fields!(State, kept, registrations);

/// Whether there is nothing to release or clean up.
#[inline]
pub fn is_idle(rt: &mut Runtime) -> bool {
    state(rt).kept.is_empty() && state(rt).examined_at == rt.collector_stats.full_count
}

#[inline]
fn state(rt: &mut Runtime) -> &mut State {
    &mut crate::state::of(rt).weak
}

/// Adds to one of the state's lists, which the stack keeps alive meanwhile.
fn push_to(rt: &mut Runtime, list: fn(&mut State) -> &mut List, value: Value) -> JsResult<()> {
    let mut taken = std::mem::take(list(state(rt)));
    let pushed = taken.push(rt, value);
    *list(state(rt)) = taken;
    pushed
}

/// <https://tc39.es/ecma262/#sec-canbeheldweakly>
pub fn expect_weak_target(rt: &mut Runtime, value: Value) -> JsResult {
    if value.is_object() || value.as_symbol().is_some_and(|symbol| !symbol.header().has(Symbol::REGISTERED)) {
        return Ok(value);
    }
    Err(bad_value(rt, value, "cannot be held weakly"))
}

struct WeakRef {
    /// A weak pair whose key is the target.
    pair: Gc<Storage>,
    kept_in_epoch: Cell<Option<u64>>,
}

object_data!(WeakRef, pair);

impl WeakRef {
    /// <https://tc39.es/ecma262/#sec-weakrefderef>
    fn target(&self, rt: &mut Runtime) -> JsResult {
        let (target, epoch) = (self.pair.element(0).or_undefined(), Some(state(rt).epoch));
        if !target.is_undefined() && self.kept_in_epoch.replace(epoch) != epoch {
            push_to(rt, |state| &mut state.kept, target)?;
        }
        Ok(target)
    }
}

/// <https://tc39.es/ecma262/#sec-clear-kept-objects>
#[inline]
pub fn release_kept(rt: &mut Runtime) {
    let state = state(rt);
    if !state.kept.is_empty() {
        (state.kept, state.epoch) = (List::new(), state.epoch + 1);
    }
}

pub static REFERENCE: BuiltinSpec = class("WeakRef", 1, construct_reference, &[prototype(Builtin::WeakRefPrototype)]);

pub static REFERENCE_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[constructor(Builtin::WeakRef), method("deref", 0, deref), to_string_tag("WeakRef")],
);

/// <https://tc39.es/ecma262/#sec-weak-ref-target>
fn construct_reference(rt: &mut Runtime, call: &Call) -> JsResult {
    let (target, pair) = (expect_weak_target(rt, call.arg(0))?, rt.new_weak_pairs(2));
    let reference =
        construct_instance(rt, call, Builtin::WeakRefPrototype, WeakRef { pair, kept_in_epoch: Cell::new(None) })?;
    pair.store(rt, 0, target);
    reference.target(rt).map(|_| reference.into())
}

/// <https://tc39.es/ecma262/#sec-weak-ref.prototype.deref>
fn deref(rt: &mut Runtime, call: &Call) -> JsResult {
    this_data::<WeakRef>(rt, call, "WeakRef")?.target(rt)
}

struct Registry {
    callback: Value,
    /// From a token to the newest registration with it.
    tokens: Gc<Custom<crate::collection::table::Table>>,
}

object_data!(Registry, callback, tokens);

struct Registration {
    /// Two weak pairs: the target, and the registry with the held value. It is over once the second is gone.
    pairs: Gc<Storage>,
    /// The registration before this one that has the same token.
    previous: Option<Value>,
}

object_data!(Registration, pairs, previous);

impl Registration {
    const TARGET: usize = 0;
    const REGISTRY: usize = 2;
    const HELD: usize = 3;

    /// Gives the registry and the held value, unless it was already over.
    fn end(&self, rt: &mut Runtime) -> Option<(Gc<Custom<Registry>>, Value)> {
        let parts = (self.pairs.element(Registration::REGISTRY).data()?, self.pairs.element(Registration::HELD));
        (0..=Registration::HELD).for_each(|index| self.pairs.store(rt, index, Value::HOLE));
        Some(parts)
    }
}

pub static REGISTRY: BuiltinSpec =
    class("FinalizationRegistry", 1, construct_registry, &[prototype(Builtin::FinalizationRegistryPrototype)]);

pub static REGISTRY_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::FinalizationRegistry),
        method("register", 2, register),
        method("unregister", 1, unregister),
        to_string_tag("FinalizationRegistry"),
    ],
);

/// <https://tc39.es/ecma262/#sec-finalization-registry-cleanup-callback>
fn construct_registry(rt: &mut Runtime, call: &Call) -> JsResult {
    let registry =
        Registry { callback: rt.expect_callable(call.arg(0))?, tokens: Collection::new(rt, Flavor::WeakMap).0 };
    construct_instance(rt, call, Builtin::FinalizationRegistryPrototype, registry).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.register>
fn register(rt: &mut Runtime, call: &Call) -> JsResult {
    let tokens = Collection(this_data::<Registry>(rt, call, "FinalizationRegistry")?.tokens);
    let (target, held) = (expect_weak_target(rt, call.arg(0))?, call.arg(1));
    if target == held {
        return Err(rt.type_error("The target and the held value must not be the same"));
    }
    let token = (!call.arg(2).is_undefined()).then(|| expect_weak_target(rt, call.arg(2))).transpose()?;
    let (pairs, previous) = (rt.new_weak_pairs(4), token.and_then(|token| tokens.get(rt, token)));
    for (index, value) in
        [(Registration::TARGET, target), (Registration::REGISTRY, call.this), (Registration::HELD, held)]
    {
        pairs.store(rt, index, value);
    }
    let registration = rt.new_custom(None, Registration { pairs, previous }).into();
    token.map_or(Ok(()), |token| tokens.set(rt, token, registration))?;
    push_to(rt, |state| &mut state.registrations, registration).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.unregister>
fn unregister(rt: &mut Runtime, call: &Call) -> JsResult {
    let tokens = Collection(this_data::<Registry>(rt, call, "FinalizationRegistry")?.tokens);
    let token = expect_weak_target(rt, call.arg(0))?;
    let (mut link, mut has_removed) = (tokens.get(rt, token), false);
    while let Some(registration) = link.and_then(Value::data::<Registration>) {
        has_removed |= registration.end(rt).is_some();
        link = registration.previous;
    }
    tokens.delete(rt, token).map(|_| has_removed.into())
}

/// Calls back for the targets that have died. Returns whether there was a full collection to examine.
/// <https://tc39.es/ecma262/#sec-cleanup-finalization-registry>
pub fn run_cleanups(rt: &mut Runtime) -> JsResult<bool> {
    let collections = rt.collector_stats.full_count;
    if std::mem::replace(&mut state(rt).examined_at, collections) == collections {
        return Ok(false);
    }
    let (all, mut outcome) = (std::mem::take(&mut state(rt).registrations), Ok(true));
    for registration in all.iter().filter_map(|value| value.data::<Registration>()) {
        let has = |index| !registration.pairs.element(index).is_hole();
        if outcome.is_err() || has(Registration::TARGET) && has(Registration::REGISTRY) {
            push_to(rt, |state| &mut state.registrations, registration.into())?;
        } else if let Some((registry, held)) = registration.end(rt) {
            outcome = rt.call(registry.callback, Value::UNDEFINED, &[held]).map(|_| true);
        }
    }
    outcome
}
