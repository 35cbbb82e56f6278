//! `DataView`. <https://tc39.es/ecma262/#sec-dataview-objects>

use super::buffer::attached_length;
use super::{Buffer, detached};
use crate::prelude::*;

const OUT_OF_BOUNDS: &str = "Offset is outside the bounds of the DataView";

pub struct DataView {
    buffer: Buffer,
    offset: usize,
    /// `None` if it tracks the length of its buffer.
    length: Option<usize>,
}

object_data!(DataView, buffer);

impl DataView {
    /// The length, if the view still lies in its buffer.
    #[inline]
    fn valid_length(&self, rt: &mut Runtime) -> JsResult<usize> {
        let available = self.buffer.byte_length().checked_sub(self.offset).filter(|_| !self.buffer.is_detached());
        let length = self.length.or(available).filter(|&length| Some(length) <= available);
        length.ok_or_else(|| detached(rt))
    }

    #[inline]
    fn bytes_at<'a>(&self, rt: &'a mut Runtime, index: u64, size: usize) -> JsResult<&'a mut [u8]> {
        if index + size as u64 > self.valid_length(rt)? as u64 {
            return Err(rt.range_error(OUT_OF_BOUNDS));
        }
        Ok(&mut self.buffer.bytes_mut(rt)[self.offset + index as usize..][..size])
    }
}

pub static CONSTRUCTOR: BuiltinSpec = class("DataView", 1, construct, &[prototype(Builtin::DataViewPrototype)]);

macro_rules! prototype_with_accessors {
    ($($element:ident)*) => {
        &[
            constructor(Builtin::DataView),
            getter("get buffer", buffer),
            getter("get byteLength", byte_length),
            getter("get byteOffset", byte_offset),
            $(
                method(concat!("get", stringify!($element)), 1, |rt, call| get(rt, call, ElementType::$element)),
                method(concat!("set", stringify!($element)), 2, |rt, call| set(rt, call, ElementType::$element)),
            )*
            to_string_tag("DataView"),
        ]
    };
}

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    prototype_with_accessors!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64),
);

/// <https://tc39.es/ecma262/#sec-dataview-buffer-byteoffset-bytelength>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    require_new(rt, call)?;
    let buffer = call.arg(0).data::<ArrayBuffer>().ok_or_else(|| rt.value_is_not(call.arg(0), "an ArrayBuffer"))?;
    let (offset, available) = (rt.to_index(call.arg(1), OUT_OF_BOUNDS)?, attached_length(rt, buffer)?);
    let check = |rt: &mut Runtime, length: Option<u64>, available| match offset + length.unwrap_or(0) <= available {
        true => Ok(()),
        false => Err(rt.range_error("The DataView would lie outside the bounds of its buffer")),
    };
    check(rt, None, available)?;
    let length = match call.arg(2) {
        Value::UNDEFINED => buffer.max_byte_length().is_none().then_some(available - offset),
        length => Some(rt.to_index(length, "Invalid DataView length")?),
    };
    check(rt, length, available)?;
    let view = DataView { buffer, offset: offset as usize, length: length.map(|length| length as usize) };
    let view = construct_instance(rt, call, Builtin::DataViewPrototype, view)?;
    attached_length(rt, buffer).and_then(|available| check(rt, length, available)).map(|()| view.into())
}

#[inline]
fn this_view(rt: &mut Runtime, call: &Call) -> JsResult<Gc<Custom<DataView>>> {
    this_data(rt, call, "DataView")
}

/// <https://tc39.es/ecma262/#sec-get-dataview.prototype.buffer>
fn buffer(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_view(rt, call)?.buffer.into())
}

/// <https://tc39.es/ecma262/#sec-get-dataview.prototype.bytelength>
fn byte_length(rt: &mut Runtime, call: &Call) -> JsResult {
    this_view(rt, call)?.valid_length(rt).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-get-dataview.prototype.byteoffset>
fn byte_offset(rt: &mut Runtime, call: &Call) -> JsResult {
    let view = this_view(rt, call)?;
    view.valid_length(rt).map(|_| view.offset.into())
}

#[inline]
fn to_offset(rt: &mut Runtime, value: Value) -> JsResult<u64> {
    value.as_int().and_then(|int| int.try_into().ok()).map_or_else(|| rt.to_index(value, OUT_OF_BOUNDS), Ok)
}

/// Converts between little-endian bits and those that a view is asked for.
#[inline]
fn in_byte_order(bits: u64, element: ElementType, is_little_endian: Value) -> u64 {
    if is_little_endian.is_truthy() { bits } else { bits.swap_bytes() >> (64 - element.size() * 8) }
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
#[inline(always)]
fn get(rt: &mut Runtime, call: &Call, element: ElementType) -> JsResult {
    let (view, index, mut bytes) = (this_view(rt, call)?, to_offset(rt, call.arg(0))?, [0; 8]);
    bytes[..element.size()].copy_from_slice(view.bytes_at(rt, index, element.size())?);
    Ok(element.decode(rt, in_byte_order(u64::from_le_bytes(bytes), element, call.arg(1))))
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
#[inline(always)]
fn set(rt: &mut Runtime, call: &Call, element: ElementType) -> JsResult {
    let (view, index) = (this_view(rt, call)?, to_offset(rt, call.arg(0))?);
    let bytes = in_byte_order(element.encode(rt, call.arg(1))?, element, call.arg(2)).to_le_bytes();
    view.bytes_at(rt, index, element.size())?.copy_from_slice(&bytes[..element.size()]);
    Ok(Value::UNDEFINED)
}
