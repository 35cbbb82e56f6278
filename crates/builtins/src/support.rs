//! Steps that many built-ins share.

use kickdown_runtime::*;

/// The receiver, if it carries a `T`. `class` names its prototype's owner in the message.
#[inline]
pub fn this_data<T: ObjectData>(rt: &mut Runtime, call: &Call, class: &str) -> JsResult<Gc<Custom<T>>> {
    call.this.data().ok_or_else(|| incompatible_receiver(rt, call, class))
}

#[cold]
pub fn incompatible_receiver(rt: &mut Runtime, call: &Call, class: &str) -> Throw {
    let (name, receiver) = (call.callee.spec.name, rt.describe_value(call.this));
    let (prefix, name) = name.strip_prefix("get ").map_or(("", name), |name| ("get ", name));
    rt.type_error(format!("Method {prefix}{class}.prototype.{name} called on incompatible receiver {receiver}"))
}

/// Throws unless the function was called with `new`.
#[inline]
pub fn require_new(rt: &mut Runtime, call: &Call) -> JsResult<()> {
    if call.new_target.is_undefined() {
        return Err(rt.type_error(format!("Constructor {} requires 'new'", call.callee.spec.name)));
    }
    Ok(())
}

/// A TypeError that describes `value` and goes on with `complaint`.
#[cold]
pub fn bad_value(rt: &mut Runtime, value: Value, complaint: &str) -> Throw {
    let description = rt.describe_value(value);
    rt.type_error(format!("{description} {complaint}"))
}
