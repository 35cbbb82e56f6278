//! `ArrayBuffer` and `SharedArrayBuffer`. <https://tc39.es/ecma262/#sec-arraybuffer-objects>

use super::data_view::DataView;
use super::{Buffer, detached};
use crate::prelude::*;

const INVALID_LENGTH: &str = "Invalid array buffer length";

pub static CONSTRUCTOR: BuiltinSpec = class(
    "ArrayBuffer",
    1,
    construct::<false>,
    &[prototype(Builtin::ArrayBufferPrototype), method("isView", 1, is_view), species()],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::ArrayBuffer),
        getter("get byteLength", byte_length::<false>),
        method("slice", 2, slice::<false>),
        getter("get maxByteLength", max_byte_length::<false>),
        getter("get resizable", is_resizable::<false>),
        method("resize", 1, resize::<false>),
        method("transfer", 0, |rt, call| transfer(rt, call, true)),
        method("transferToFixedLength", 0, |rt, call| transfer(rt, call, false)),
        getter("get detached", is_detached),
        to_string_tag("ArrayBuffer"),
    ],
);

pub static SHARED_CONSTRUCTOR: BuiltinSpec =
    class("SharedArrayBuffer", 1, construct::<true>, &[prototype(Builtin::SharedArrayBufferPrototype), species()]);

pub static SHARED_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::SharedArrayBuffer),
        getter("get byteLength", byte_length::<true>),
        method("slice", 2, slice::<true>),
        getter("get maxByteLength", max_byte_length::<true>),
        getter("get growable", is_resizable::<true>),
        method("grow", 1, resize::<true>),
        to_string_tag("SharedArrayBuffer"),
    ],
);

/// A plain buffer of zeroes.
pub fn allocate(rt: &mut Runtime, length: u64, max_length: Option<u64>) -> JsResult<Buffer> {
    let prototype = rt.builtin(Builtin::ArrayBufferPrototype);
    rt.new_array_buffer(prototype, length, max_length)
}

/// <https://tc39.es/ecma262/#sec-arraybuffer-length>, <https://tc39.es/ecma262/#sec-sharedarraybuffer-length>
fn construct<const SHARED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    require_new(rt, call)?;
    let length = rt.to_index(call.arg(0), INVALID_LENGTH)?;
    let maximum =
        if call.arg(1).is_object() { get_by_name(rt, call.arg(1), "maxByteLength")? } else { Value::UNDEFINED };
    let maximum = (!maximum.is_undefined()).then(|| rt.to_index(maximum, INVALID_LENGTH)).transpose()?;
    if maximum.is_some_and(|maximum| length > maximum) {
        return Err(rt.range_error(INVALID_LENGTH));
    }
    let default = if SHARED { Builtin::SharedArrayBufferPrototype } else { Builtin::ArrayBufferPrototype };
    let prototype = instance_prototype(rt, call, default)?;
    if !SHARED {
        return rt.new_array_buffer(prototype, length, maximum).map(Value::from);
    }
    rt.reserve_buffer(length)?;
    let memory = SharedMemory::new(length, maximum).ok_or_else(|| rt.range_error("Array buffer allocation failed"))?;
    Ok(rt.new_shared_buffer(prototype, memory).into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.isview>
fn is_view(_: &mut Runtime, call: &Call) -> JsResult {
    Ok((call.arg(0).to::<TypedArray>().is_some() || call.arg(0).data::<DataView>().is_some()).into())
}

fn as_buffer<const SHARED: bool>(value: Value) -> Option<Buffer> {
    value.data::<ArrayBuffer>().filter(|buffer| buffer.is_shared() == SHARED)
}

fn this_buffer<const SHARED: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Buffer> {
    let class = if SHARED { "SharedArrayBuffer" } else { "ArrayBuffer" };
    as_buffer::<SHARED>(call.this).ok_or_else(|| incompatible_receiver(rt, call, class))
}

/// The length of a buffer that is not detached.
pub fn attached_length(rt: &mut Runtime, buffer: Buffer) -> JsResult<u64> {
    if buffer.is_detached() { Err(detached(rt)) } else { Ok(buffer.byte_length() as u64) }
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.bytelength>
fn byte_length<const SHARED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_buffer::<SHARED>(rt, call)?.byte_length().into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.maxbytelength>
fn max_byte_length<const SHARED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let buffer = this_buffer::<SHARED>(rt, call)?;
    Ok(buffer.max_byte_length().unwrap_or(buffer.byte_length()).into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.resizable>
fn is_resizable<const SHARED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_buffer::<SHARED>(rt, call)?.max_byte_length().is_some().into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.detached>
fn is_detached(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_buffer::<false>(rt, call)?.is_detached().into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.resize>, and a shared buffer's `grow`.
fn resize<const SHARED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let buffer = this_buffer::<SHARED>(rt, call)?;
    let maximum = buffer.max_byte_length().ok_or_else(|| bad_value(rt, call.this, "is not resizable"))?;
    let (length, old) = (rt.to_index(call.arg(0), INVALID_LENGTH)?, attached_length(rt, buffer)?);
    if length <= maximum as u64 {
        rt.reserve_buffer(length.saturating_sub(old))?;
    }
    match buffer.shared_memory() {
        Some(memory) if memory.grow(length as usize) => {}
        None if length <= maximum as u64 => buffer.resize(rt, length as usize),
        _ => return Err(rt.range_error(INVALID_LENGTH)),
    }
    rt.count_outside_bytes(length.saturating_sub(old) as usize);
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
fn slice<const SHARED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let buffer = this_buffer::<SHARED>(rt, call)?;
    let range = attached_length(rt, buffer).and_then(|length| clamped_range(rt, call, 0, length))?;
    let (default, count) =
        (if SHARED { Builtin::SharedArrayBuffer } else { Builtin::ArrayBuffer }, range.end - range.start);
    let constructor = constructor_for_species(rt, call.this, default)?;
    let result = rt.construct(constructor, &[count.into()], constructor)?;
    match as_buffer::<SHARED>(result) {
        Some(copy) if attached_length(rt, copy)? >= count && !copy.is_same_memory(&buffer) => {
            attached_length(rt, buffer)?;
            let source = buffer.bytes(rt).get(range.start as usize..).unwrap_or_default();
            ArrayBuffer::copy_bytes(&copy.bytes(rt)[..count as usize], source);
            Ok(result)
        }
        _ => Err(rt.type_error("The species constructor did not make a new buffer that is large enough")),
    }
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer(rt: &mut Runtime, call: &Call, stays_resizable: bool) -> JsResult {
    let buffer = this_buffer::<false>(rt, call)?;
    let length = match call.arg(0) {
        Value::UNDEFINED => buffer.byte_length() as u64,
        length => rt.to_index(length, INVALID_LENGTH)?,
    };
    attached_length(rt, buffer)?;
    let maximum = buffer.max_byte_length().filter(|_| stays_resizable).map(|maximum| maximum as u64);
    if maximum.is_some_and(|maximum| length > maximum) {
        return Err(rt.range_error(INVALID_LENGTH));
    }
    let copy = allocate(rt, length, maximum)?;
    ArrayBuffer::copy_bytes(copy.bytes(rt), buffer.bytes(rt));
    buffer.detach(rt);
    Ok(copy.into())
}
