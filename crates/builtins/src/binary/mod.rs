//! Buffers, and the views of them. <https://tc39.es/ecma262/#sec-typedarray-objects>

pub mod buffer;
pub mod bulk;
pub mod create;
pub mod data_view;
mod encoding;
pub mod methods;

use crate::prelude::*;

type Buffer = Gc<Custom<ArrayBuffer>>;

#[cold]
fn detached(rt: &mut Runtime) -> Throw {
    rt.type_error("Cannot use a detached or out-of-bounds ArrayBuffer")
}

/// The length of a view that still lies in its buffer.
#[inline]
pub fn valid_length(rt: &mut Runtime, array: Gc<TypedArray>) -> JsResult<usize> {
    array.checked_len().ok_or_else(|| detached(rt))
}

/// The receiver, whatever has become of its buffer.
#[inline]
fn this_view(rt: &mut Runtime, call: &Call) -> JsResult<Gc<TypedArray>> {
    call.this.to().ok_or_else(|| incompatible_receiver(rt, call, "%TypedArray%"))
}

/// <https://tc39.es/ecma262/#sec-validatetypedarray>
#[inline]
pub fn this_array(rt: &mut Runtime, call: &Call) -> JsResult<Gc<TypedArray>> {
    let array = this_view(rt, call)?;
    valid_length(rt, array).map(|_| array)
}

fn require_same_content(rt: &mut Runtime, a: ElementType, b: ElementType) -> JsResult<()> {
    if a.is_bigint() == b.is_bigint() {
        return Ok(());
    }
    Err(rt.type_error("Cannot mix BigInt and other types, use explicit conversions"))
}
