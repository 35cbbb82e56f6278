//! <https://tc39.es/ecma262/#sec-atomics-object>

mod waiting;

pub(crate) use waiting::State;
pub use waiting::{has_async_waits, next_async_timeout, set_can_block, settle_async_waits};

use crate::prelude::*;

pub(crate) static ATOMICS: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        method("add", 3, |rt, call| modify(rt, call, u64::wrapping_add)),
        method("and", 3, |rt, call| modify(rt, call, |old, operand| old & operand)),
        method("compareExchange", 4, compare_exchange),
        method("exchange", 3, |rt, call| modify(rt, call, |_, operand| operand)),
        method("isLockFree", 1, |rt, call| Ok([1.0, 2.0, 4.0, 8.0].contains(&rt.to_integer(call.arg(0))?).into())),
        method("load", 2, |rt, call| Place::of(rt, call, is_integer)?.update(rt, |_| None)),
        method("notify", 3, waiting::notify),
        method("or", 3, |rt, call| modify(rt, call, |old, operand| old | operand)),
        method("pause", 0, pause),
        method("store", 3, store),
        method("sub", 3, |rt, call| modify(rt, call, u64::wrapping_sub)),
        method("wait", 4, waiting::wait),
        method("waitAsync", 4, waiting::wait_async),
        method("xor", 3, |rt, call| modify(rt, call, |old, operand| old ^ operand)),
        to_string_tag("Atomics"),
    ],
);

const BAD_INDEX: &str = "Invalid atomic access index";

/// Tests a typed array, and says what it had to be.
type Requirement = fn(&TypedArray) -> Result<(), &'static str>;

fn is_integer(array: &TypedArray) -> Result<(), &'static str> {
    use ElementType::*;
    match array.element_type {
        Uint8Clamped | Float16 | Float32 | Float64 => Err("an integer typed array"),
        _ => Ok(()),
    }
}

/// The element that the first two arguments name.
struct Place {
    array: Gc<TypedArray>,
    index: usize,
}

impl Place {
    /// <https://tc39.es/ecma262/#sec-validateatomicaccessonintegertypedarray>
    fn of(rt: &mut Runtime, call: &Call, requirement: Requirement) -> JsResult<Place> {
        let array = call.arg(0).to::<TypedArray>().ok_or("a typed array");
        let array = array.and_then(|array| requirement(&array).map(|()| array));
        let array = array.map_err(|wanted| rt.value_is_not(call.arg(0), wanted))?;
        let length = array.checked_len().ok_or_else(|| out_of_bounds(rt))?;
        let index = rt.to_index(call.arg(1), BAD_INDEX)? as usize;
        if index < length { Ok(Place { array, index }) } else { Err(rt.range_error(BAD_INDEX)) }
    }

    /// The element's bits for a value, with no others set.
    fn encode(&self, rt: &mut Runtime, value: Value) -> JsResult<u64> {
        Ok(self.array.element_type.encode(rt, value)? & u64::MAX >> (64 - 8 * self.array.element_type.size()))
    }

    /// Gives the old value. Converting the operands may have shrunk or detached the buffer.
    /// <https://tc39.es/ecma262/#sec-revalidateatomicaccess>
    fn update(&self, rt: &mut Runtime, change: impl Fn(u64) -> Option<u64>) -> JsResult {
        match self.array.update_atomically(self.index, change) {
            Some(bits) => Ok(self.array.element_type.decode(rt, bits)),
            None if self.array.checked_len().is_none() => Err(out_of_bounds(rt)),
            None => Err(rt.range_error(BAD_INDEX)),
        }
    }
}

fn out_of_bounds(rt: &mut Runtime) -> Throw {
    rt.type_error("Cannot use Atomics on a detached or out-of-bounds typed array")
}

/// <https://tc39.es/ecma262/#sec-atomicreadmodifywrite>
fn modify(rt: &mut Runtime, call: &Call, operation: fn(u64, u64) -> u64) -> JsResult {
    let place = Place::of(rt, call, is_integer)?;
    let operand = place.encode(rt, call.arg(2))?;
    place.update(rt, |old| Some(operation(old, operand)))
}

/// <https://tc39.es/ecma262/#sec-atomics.compareexchange>
fn compare_exchange(rt: &mut Runtime, call: &Call) -> JsResult {
    let place = Place::of(rt, call, is_integer)?;
    let (expected, replacement) = (place.encode(rt, call.arg(2))?, place.encode(rt, call.arg(3))?);
    place.update(rt, |old| (old == expected).then_some(replacement))
}

/// <https://tc39.es/ecma262/#sec-atomics.store>
fn store(rt: &mut Runtime, call: &Call) -> JsResult {
    let place = Place::of(rt, call, is_integer)?;
    let value = match place.array.element_type.is_bigint() {
        true => rt.to_bigint(call.arg(2))?.into(),
        false => Value::from(rt.to_integer(call.arg(2))? + 0.0),
    };
    let bits = place.encode(rt, value)?;
    place.update(rt, |_| Some(bits)).map(|_| value)
}

/// <https://tc39.es/ecma262/#sec-atomics.pause>
fn pause(_: &mut Runtime, _: &Call) -> JsResult {
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}
