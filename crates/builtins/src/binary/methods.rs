//! `%TypedArray%.prototype`. <https://tc39.es/ecma262/#sec-properties-of-the-%typedarrayprototype%-object>

use super::create::{NAMES, allocate, assign, assign_values, create_species};
use super::{bulk, require_same_content, this_array, this_view, valid_length};
use crate::array::callbacks::{self, Visit};
use crate::array::items::Items;
use crate::array::iterator::{self, Yields};
use crate::array::sort::{expect_comparator, sorted_elements};
use crate::array::{join, search};
use crate::prelude::*;

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::TypedArray),
        getter("get buffer", buffer),
        getter("get byteLength", byte_length),
        getter("get byteOffset", byte_offset),
        PropertySpec::accessor(NativeSpec::new("get length", 0, length).inline(Inline::TypedArrayLength), None),
        method("entries", 0, |rt, call| iterator::create::<true>(rt, call, Yields::Entries)),
        method("keys", 0, |rt, call| iterator::create::<true>(rt, call, Yields::Keys)),
        alias("values", Builtin::TypedArrayValues),
        method("at", 1, search::at::<true>),
        method("copyWithin", 2, copy_within),
        method("every", 1, callbacks::every::<true>),
        method("fill", 1, fill),
        method("find", 1, callbacks::find::<true>),
        method("findIndex", 1, callbacks::find_index::<true>),
        method("findLast", 1, callbacks::find_last::<true>),
        method("findLastIndex", 1, callbacks::find_last_index::<true>),
        method("includes", 1, search::includes::<true>),
        method("indexOf", 1, search::index_of::<true>),
        method("join", 1, join::join::<true>),
        method("lastIndexOf", 1, search::last_index_of::<true>),
        method("reverse", 0, reverse),
        method("set", 1, set),
        method("slice", 2, slice),
        method("some", 1, callbacks::some::<true>),
        method("sort", 1, sort::<false>),
        method("subarray", 2, subarray),
        method("toReversed", 0, to_reversed),
        method("toSorted", 1, sort::<true>),
        method("with", 2, with),
        method("filter", 1, filter),
        method("forEach", 1, callbacks::for_each::<true>),
        method("map", 1, map),
        method("reduce", 1, callbacks::reduce::<true>),
        method("reduceRight", 1, callbacks::reduce_right::<true>),
        method("toLocaleString", 0, join::to_locale_string::<true>),
        alias("toString", Builtin::ArrayToString),
        getter("get [Symbol.toStringTag]", tag).key(names::SYMBOL_TO_STRING_TAG),
        alias("", Builtin::TypedArrayValues).key(names::SYMBOL_ITERATOR),
    ],
);

pub static VALUES: BuiltinSpec =
    shared_method("values", 0, |rt, call| iterator::create::<true>(rt, call, Yields::Values));

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype.buffer>
fn buffer(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_view(rt, call)?.buffer.into())
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype.bytelength>
fn byte_length(rt: &mut Runtime, call: &Call) -> JsResult {
    this_view(rt, call).map(|array| (array.len() * array.element_type.size()).into())
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype.byteoffset>
fn byte_offset(rt: &mut Runtime, call: &Call) -> JsResult {
    this_view(rt, call).map(|array| array.checked_len().map_or(0, |_| array.byte_offset()).into())
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype.length>
fn length(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_view(rt, call)?.len().into())
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype-%symbol.tostringtag%>
fn tag(rt: &mut Runtime, call: &Call) -> JsResult {
    let name = call.this.to::<TypedArray>().map(|array| NAMES[array.element_type as usize]);
    Ok(name.map_or(Value::UNDEFINED, |name| rt.new_string(name).into()))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.copywithin>
fn copy_within(rt: &mut Runtime, call: &Call) -> JsResult {
    let array = this_array(rt, call)?;
    let length = array.len() as u64;
    let (to, from) = (clamped_position(rt, call.arg(0), length, 0)?, clamped_range(rt, call, 1, length)?);
    let count = (from.end - from.start).min(length - to) as usize;
    if count > 0 {
        let (to, from) = (to as usize, from.start as usize);
        if let Some(room) = valid_length(rt, array)?.checked_sub(to.max(from)) {
            bulk::copy(rt, array, to, array, from..from + count.min(room));
        }
    }
    Ok(call.this)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.fill>
fn fill(rt: &mut Runtime, call: &Call) -> JsResult {
    let array = this_array(rt, call)?;
    let (length, bits) = (array.len() as u64, array.element_type.encode(rt, call.arg(0))?);
    let range = clamped_range(rt, call, 1, length)?;
    let end = valid_length(rt, array)?.min(range.end as usize);
    bulk::fill(rt, array, end.min(range.start as usize)..end, bits);
    Ok(call.this)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.filter>
fn filter(rt: &mut Runtime, call: &Call) -> JsResult {
    let (array, mut kept) = (this_view(rt, call)?, List::new());
    Visit::new::<true>(rt, call)?.all(rt, |rt, _, value, result| {
        if result.is_truthy() { kept.push(rt, value) } else { Ok(()) }.map(|()| true)
    })?;
    create_species(rt, array, &[kept.len().into()]).and_then(|result| assign_values(rt, result, &kept))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.map>
fn map(rt: &mut Runtime, call: &Call) -> JsResult {
    let (array, visit) = (this_view(rt, call)?, Visit::new::<true>(rt, call)?);
    let mapped = create_species(rt, array, &[visit.items.length.into()])?;
    visit.all(rt, |rt, index, _, result| mapped.set_element(rt, index as usize, result).map(|()| true))?;
    Ok(mapped.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.reverse>
fn reverse(rt: &mut Runtime, call: &Call) -> JsResult {
    this_array(rt, call).map(|array| bulk::reverse(rt, array)).map(|()| call.this)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.set>
fn set(rt: &mut Runtime, call: &Call) -> JsResult {
    let (target, offset) = (this_view(rt, call)?, rt.to_integer(call.arg(1))?);
    let require = |rt: &mut Runtime, fits| if fits { Ok(()) } else { Err(rt.range_error("offset is out of bounds")) };
    require(rt, offset >= 0.0)?;
    let room = valid_length(rt, target)? as f64 - offset;
    if let Some(source) = call.arg(0).to::<TypedArray>() {
        let length = valid_length(rt, source)?;
        require(rt, length as f64 <= room)?;
        require_same_content(rt, target.element_type, source.element_type)?;
        bulk::copy(rt, target, offset as usize, source, 0..length);
    } else {
        let source = Items::of(rt, call.arg(0))?;
        require(rt, source.length as f64 <= room)?;
        assign(rt, target, offset as usize, source)?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice>
fn slice(rt: &mut Runtime, call: &Call) -> JsResult {
    let array = this_array(rt, call)?;
    let range = clamped_range(rt, call, 0, array.len() as u64)?;
    let copy = create_species(rt, array, &[(range.end - range.start).into()])?;
    if !range.is_empty() {
        let end = valid_length(rt, array)?.min(range.end as usize);
        let range = end.min(range.start as usize)..end;
        if copy.buffer != array.buffer {
            bulk::copy(rt, copy, 0, array, range);
        } else {
            // Here an overlap shows: elements go one at a time, in order.
            range.enumerate().for_each(|(to, from)| bulk::copy(rt, copy, to, array, from..from + 1));
        }
    }
    Ok(copy.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray>
fn subarray(rt: &mut Runtime, call: &Call) -> JsResult {
    let array = this_view(rt, call)?;
    let range = clamped_range(rt, call, 0, array.len() as u64)?;
    let offset = array.byte_offset() + range.start as usize * array.element_type.size();
    let args = [array.buffer.into(), offset.into(), (range.end - range.start).into()];
    let tracks_length = array.tracks_length && call.arg(1).is_undefined();
    create_species(rt, array, &args[..if tracks_length { 2 } else { 3 }]).map(Value::from)
}

fn duplicate(rt: &mut Runtime, array: Gc<TypedArray>, length: usize) -> JsResult<Gc<TypedArray>> {
    let copy = allocate(rt, array.element_type, length)?;
    bulk::copy(rt, copy, 0, array, 0..length.min(array.len()));
    Ok(copy)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort>, and with `COPIES` `toSorted`.
fn sort<const COPIES: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (comparator, array) = (expect_comparator(rt, call.arg(0))?, this_array(rt, call)?);
    let target = if COPIES { duplicate(rt, array, array.len())? } else { array };
    if comparator.is_undefined() {
        bulk::sort(rt, target)?;
        return Ok(target.into());
    }
    let sorted =
        Items::of_receiver::<true>(rt, call).and_then(|items| sorted_elements(rt, items, comparator, false))?;
    assign_values(rt, target, &sorted)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.toreversed>
fn to_reversed(rt: &mut Runtime, call: &Call) -> JsResult {
    let copy = this_array(rt, call).and_then(|array| duplicate(rt, array, array.len()))?;
    bulk::reverse(rt, copy);
    Ok(copy.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.with>
fn with(rt: &mut Runtime, call: &Call) -> JsResult {
    let array = this_array(rt, call)?;
    let length = array.len();
    let index = search::relative_index(rt, call.arg(0), length as u64)?;
    let bits = array.element_type.encode(rt, call.arg(1))?;
    if index >= array.len() as u64 {
        return Err(rt.range_error("Invalid typed array index"));
    }
    let copy = duplicate(rt, array, length)?;
    (array.len()..length).try_for_each(|lost| copy.set_element(rt, lost, Value::UNDEFINED))?;
    copy.write(index as usize, bits);
    Ok(copy.into())
}
