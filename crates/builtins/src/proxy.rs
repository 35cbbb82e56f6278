//! `Proxy`. <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>

use crate::object::{descriptor, expect_prototype};
use crate::prelude::*;
use rustc_hash::FxHashSet;
use std::cell::Cell;

pub static CONSTRUCTOR: BuiltinSpec = class(
    "Proxy",
    2,
    |rt, call| require_new(rt, call).and_then(|()| create(rt, call)),
    &[method("revocable", 2, revocable)],
);

struct Proxy {
    /// The target and the handler, until it is revoked.
    parts: Cell<Option<[Obj; 2]>>,
    is_constructor: bool,
}

impl Trace for Proxy {
    fn trace(&self, tracer: &mut Tracer) {
        self.parts.get().inspect(|parts| parts.trace(tracer));
    }
}

impl ObjectData for Proxy {
    const EXOTIC: Option<&'static ExoticMethods> = Some(&ExoticMethods {
        get_prototype_of,
        set_prototype_of,
        is_extensible,
        prevent_extensions,
        get_own_property,
        define_own_property,
        has_property,
        get,
        set,
        delete,
        own_keys,
        call,
        construct,
        is_constructor: |proxy| data(proxy).is_constructor,
        is_array: |rt, proxy| parts(rt, proxy).and_then(|[target, _]| rt.is_array(target.into())),
        binding: |_, _| None,
        function_realm: |rt, proxy| parts(rt, proxy).and_then(|[target, _]| rt.function_realm(target)),
    });
}

/// <https://tc39.es/ecma262/#sec-proxycreate>
fn create(rt: &mut Runtime, call: &Call) -> JsResult {
    let Some((target, handler)) = call.arg(0).as_object().zip(call.arg(1).as_object()) else {
        return Err(rt.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let proxy = Proxy { parts: Cell::new(Some([target, handler])), is_constructor: call.arg(0).is_constructor() };
    Ok(if target.is_callable() { rt.new_callable_exotic(proxy) } else { rt.new_custom(None, proxy) }.into())
}

/// <https://tc39.es/ecma262/#sec-proxy.revocable>
fn revocable(rt: &mut Runtime, call: &Call) -> JsResult {
    static REVOKE: NativeSpec = NativeSpec::new("", 0, |_, call| {
        call.callee.data.get().data::<Proxy>().inspect(|proxy| proxy.parts.set(None));
        Ok(Value::UNDEFINED)
    });
    let proxy = create(rt, call)?;
    let properties = [(rt.key("proxy"), proxy), (rt.key("revoke"), rt.new_native(&REVOKE, proxy).into())];
    new_record(rt, &properties)
}

#[inline]
fn data(proxy: Obj) -> Gc<Custom<Proxy>> {
    proxy.to().expect("only proxies have these methods")
}

#[inline]
fn parts(rt: &mut Runtime, proxy: Obj) -> JsResult<[Obj; 2]> {
    data(proxy).parts.get().ok_or_else(|| rt.type_error("Cannot perform an operation on a proxy that has been revoked"))
}

/// A handler's method.
#[derive(Clone, Copy)]
struct Trap {
    name: Key,
    handler: Value,
    function: Value,
}

/// The target, and the trap if the handler has it.
#[inline]
fn find_trap(rt: &mut Runtime, proxy: Obj, name: Key) -> JsResult<(Obj, Option<Trap>)> {
    let [target, handler] = parts(rt, proxy)?;
    let function = rt.get_cached(handler.into(), name)?;
    let function = (!function.is_nullish()).then(|| rt.expect_callable(function)).transpose()?;
    Ok((target, function.map(|function| Trap { name, handler: handler.into(), function })))
}

fn find_trap_named(rt: &mut Runtime, proxy: Obj, name: &str) -> JsResult<(Obj, Option<Trap>)> {
    let name = rt.key(name);
    find_trap(rt, proxy, name)
}

impl Trap {
    #[inline]
    fn call(self, rt: &mut Runtime, args: &[Value]) -> JsResult {
        rt.call(self.function, self.handler, args)
    }

    fn call_with_key(self, rt: &mut Runtime, target: Obj, key: Key) -> JsResult {
        let key = rt.key_to_script(key);
        self.call(rt, &[target.into(), key])
    }

    /// Throws unless what the trap said is `consistent` with the target.
    #[inline]
    fn require(self, rt: &mut Runtime, consistent: bool, key: Option<Key>) -> JsResult<()> {
        if consistent { Ok(()) } else { Err(self.contradiction(rt, key)) }
    }

    #[cold]
    fn contradiction(self, rt: &mut Runtime, key: Option<Key>) -> Throw {
        let subject = key.map_or(String::new(), |key| format!(" for property '{key}'"));
        rt.type_error(format!("'{}' on proxy: the trap's result{subject} contradicts the proxy's target", self.name))
    }

    /// For a trap that says that the target lacks a property, which is as `actual` says.
    fn require_removable(self, rt: &mut Runtime, target: Obj, key: Key, actual: Option<Descriptor>) -> JsResult<()> {
        let Some(actual) = actual else { return Ok(()) };
        let is_removable = actual.configurable == Some(true) && rt.is_extensible(target)?;
        self.require(rt, is_removable, Some(key))
    }

    /// For a trap that says that a property, which is as `actual` says, is or has become as `claimed` says.
    fn require_compatible(
        self,
        rt: &mut Runtime,
        key: Key,
        claimed: &Descriptor,
        actual: Option<Descriptor>,
        is_extensible: bool,
    ) -> JsResult<()> {
        let is_compatible = match actual {
            None => is_extensible && claimed.configurable != Some(false),
            Some(actual) if actual.configurable == Some(true) => claimed.configurable != Some(false),
            Some(actual) => {
                rt.is_compatible_descriptor(claimed, &actual)
                    && !(actual.writable == Some(true) && claimed.writable == Some(false))
            }
        };
        self.require(rt, is_compatible, Some(key))
    }
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-getprototypeof>
fn get_prototype_of(rt: &mut Runtime, proxy: Obj) -> JsResult<Option<Obj>> {
    let (target, trap) = find_trap_named(rt, proxy, "getPrototypeOf")?;
    let Some(trap) = trap else { return rt.get_prototype_of(target) };
    let prototype = trap.call(rt, &[target.into()]).and_then(|result| expect_prototype(rt, result))?;
    let is_possible = rt.is_extensible(target)? || rt.get_prototype_of(target)? == prototype;
    trap.require(rt, is_possible, None).map(|()| prototype)
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-setprototypeof-v>
fn set_prototype_of(rt: &mut Runtime, proxy: Obj, prototype: Option<Obj>) -> JsResult<bool> {
    let (target, trap) = find_trap_named(rt, proxy, "setPrototypeOf")?;
    let Some(trap) = trap else { return rt.set_prototype_of(target, prototype) };
    let is_done = trap.call(rt, &[target.into(), prototype.map_or(Value::NULL, Value::from)])?.is_truthy();
    let is_possible = !is_done || rt.is_extensible(target)? || rt.get_prototype_of(target)? == prototype;
    trap.require(rt, is_possible, None).map(|()| is_done)
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-isextensible>
fn is_extensible(rt: &mut Runtime, proxy: Obj) -> JsResult<bool> {
    let (target, trap) = find_trap_named(rt, proxy, "isExtensible")?;
    let Some(trap) = trap else { return rt.is_extensible(target) };
    let (claimed, actual) = (trap.call(rt, &[target.into()])?.is_truthy(), rt.is_extensible(target)?);
    trap.require(rt, claimed == actual, None).map(|()| actual)
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-preventextensions>
fn prevent_extensions(rt: &mut Runtime, proxy: Obj) -> JsResult<bool> {
    let (target, trap) = find_trap_named(rt, proxy, "preventExtensions")?;
    let Some(trap) = trap else { return rt.prevent_extensions(target) };
    let is_done = trap.call(rt, &[target.into()])?.is_truthy();
    let is_possible = !is_done || !rt.is_extensible(target)?;
    trap.require(rt, is_possible, None).map(|()| is_done)
}

/// <https://tc39.es/ecma262/#sec-completepropertydescriptor>
fn complete(descriptor: Descriptor) -> Descriptor {
    let (value, flag) =
        (|value: Option<Value>| value.or(Some(Value::UNDEFINED)), |flag: Option<bool>| flag.or(Some(false)));
    let common = Descriptor {
        enumerable: flag(descriptor.enumerable),
        configurable: flag(descriptor.configurable),
        ..descriptor
    };
    match descriptor.is_accessor() {
        true => Descriptor { get: value(descriptor.get), set: value(descriptor.set), ..common },
        false => Descriptor { value: value(descriptor.value), writable: flag(descriptor.writable), ..common },
    }
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-getownproperty-p>
fn get_own_property(rt: &mut Runtime, proxy: Obj, key: Key) -> JsResult<Option<Descriptor>> {
    let (target, trap) = find_trap_named(rt, proxy, "getOwnPropertyDescriptor")?;
    let Some(trap) = trap else { return rt.get_own_property(target, key) };
    let result = trap.call_with_key(rt, target, key)?;
    if !result.is_undefined() {
        expect_object(rt, result)?;
    }
    let actual = rt.get_own_property(target, key)?;
    if result.is_undefined() {
        return trap.require_removable(rt, target, key, actual).map(|()| None);
    }
    let (is_extensible, claimed) = (rt.is_extensible(target)?, complete(descriptor::from_value(rt, result)?));
    trap.require_compatible(rt, key, &claimed, actual, is_extensible).map(|()| Some(claimed))
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-defineownproperty-p-desc>
fn define_own_property(rt: &mut Runtime, proxy: Obj, key: Key, claimed: &Descriptor) -> JsResult<bool> {
    let (target, trap) = find_trap_named(rt, proxy, "defineProperty")?;
    let Some(trap) = trap else { return rt.define_own_property(target, key, claimed) };
    let args = [target.into(), rt.key_to_script(key), descriptor::to_value(rt, Some(*claimed))?];
    if !trap.call(rt, &args)?.is_truthy() {
        return Ok(false);
    }
    let (actual, is_extensible) = (rt.get_own_property(target, key)?, rt.is_extensible(target)?);
    trap.require_compatible(rt, key, claimed, actual, is_extensible).map(|()| true)
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-hasproperty-p>
fn has_property(rt: &mut Runtime, proxy: Obj, key: Key) -> JsResult<bool> {
    let (target, trap) = find_trap_named(rt, proxy, "has")?;
    let Some(trap) = trap else { return rt.has_property(target, key) };
    let has = trap.call_with_key(rt, target, key)?.is_truthy();
    let actual = if has { None } else { rt.get_own_property(target, key)? };
    trap.require_removable(rt, target, key, actual).map(|()| has)
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-delete-p>
fn delete(rt: &mut Runtime, proxy: Obj, key: Key) -> JsResult<bool> {
    let (target, trap) = find_trap_named(rt, proxy, "deleteProperty")?;
    let Some(trap) = trap else { return rt.delete(target, key) };
    let is_done = trap.call_with_key(rt, target, key)?.is_truthy();
    let actual = if is_done { rt.get_own_property(target, key)? } else { None };
    trap.require_removable(rt, target, key, actual).map(|()| is_done)
}

/// The target's property if it can never be redefined, or else a descriptor that says nothing.
fn fixed_property(rt: &mut Runtime, target: Obj, key: Key) -> JsResult<Descriptor> {
    Ok(rt.get_own_property(target, key)?.filter(|property| property.configurable == Some(false)).unwrap_or_default())
}

fn may_hold(rt: &mut Runtime, fixed: &Descriptor, value: Value) -> bool {
    fixed.writable != Some(false) || fixed.value.is_some_and(|constant| rt.same_value(constant, value))
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-get-p-receiver>
fn get(rt: &mut Runtime, proxy: Obj, key: Key, receiver: Value) -> JsResult {
    let (target, trap) = find_trap(rt, proxy, names::GET)?;
    let Some(trap) = trap else { return rt.get_with_receiver(target, key, receiver) };
    let args = [target.into(), rt.key_to_script(key), receiver];
    let (value, fixed) = (trap.call(rt, &args)?, fixed_property(rt, target, key)?);
    let is_possible = may_hold(rt, &fixed, value) && (fixed.get != Some(Value::UNDEFINED) || value.is_undefined());
    trap.require(rt, is_possible, Some(key)).map(|()| value)
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-set-p-v-receiver>
fn set(rt: &mut Runtime, proxy: Obj, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
    let (target, trap) = find_trap(rt, proxy, names::SET)?;
    let Some(trap) = trap else { return rt.set_with_receiver(target, key, value, receiver) };
    let args = [target.into(), rt.key_to_script(key), value, receiver];
    if !trap.call(rt, &args)?.is_truthy() {
        return Ok(false);
    }
    let fixed = fixed_property(rt, target, key)?;
    let is_possible = may_hold(rt, &fixed, value) && fixed.set != Some(Value::UNDEFINED);
    trap.require(rt, is_possible, Some(key)).map(|()| true)
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-ownpropertykeys>
fn own_keys(rt: &mut Runtime, proxy: Obj) -> JsResult<List> {
    let (target, trap) = find_trap_named(rt, proxy, "ownKeys")?;
    let Some(trap) = trap else { return rt.own_keys(target) };
    let (result, mut keys) =
        (trap.call(rt, &[target.into()]).and_then(|result| expect_object(rt, result))?, List::new());
    for index in 0..rt.length_of(result)? {
        let key = match rt.get_index(result, index)? {
            name if name.is_string() || name.as_symbol().is_some() => rt.to_key(name)?,
            other => return Err(rt.value_is_not(other, "a valid property name")),
        };
        keys.push(rt, key.to_value())?;
    }
    let mut unchecked: FxHashSet<Value> = keys.iter().copied().collect();
    if unchecked.len() != keys.len() {
        return Err(rt.type_error("'ownKeys' on proxy: the trap returned duplicate entries"));
    }
    let (is_extensible, mut missing) = (rt.is_extensible(target)?, None);
    for key in rt.own_keys(target)?.iter().map(|&key| Key::listed(key)) {
        let is_required = fixed_property(rt, target, key)?.configurable.is_some() || !is_extensible;
        if is_required && !unchecked.remove(&key.to_value()) {
            missing = missing.or(Some(key));
        }
    }
    trap.require(rt, missing.is_none() && (is_extensible || unchecked.is_empty()), missing).map(|()| keys)
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-call-thisargument-argumentslist>
fn call(rt: &mut Runtime, proxy: Obj, this: Value, args: &[Value]) -> JsResult {
    let (target, trap) = find_trap(rt, proxy, names::APPLY)?;
    let Some(trap) = trap else { return rt.call(target.into(), this, args) };
    let args = rt.new_rest_array(args).into();
    trap.call(rt, &[target.into(), this, args])
}

/// <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots-construct-argumentslist-newtarget>
fn construct(rt: &mut Runtime, proxy: Obj, args: &[Value], new_target: Value) -> JsResult {
    let (target, trap) = find_trap(rt, proxy, names::CONSTRUCT)?;
    let Some(trap) = trap else { return rt.construct(target.into(), args, new_target) };
    let args = rt.new_rest_array(args).into();
    trap.call(rt, &[target.into(), args, new_target]).and_then(|result| expect_object(rt, result)).map(Value::from)
}
