//! Arrays as text.

use super::items::Items;
use crate::prelude::*;

/// Joins the text of each element. An array that is already being joined gives nothing, as in every engine.
fn join_with(
    rt: &mut Runtime,
    items: Items,
    separator: Str,
    convert: impl Fn(&mut Runtime, Value) -> JsResult,
) -> JsResult {
    let separators = (items.length.saturating_sub(1) as usize).saturating_mul(separator.len());
    if separators > JsString::MAX_LENGTH {
        return Err(rt.string_too_long());
    } else if crate::state::of(rt).joining.contains(&items.object) {
        return Ok(JsString::EMPTY.into());
    }
    crate::state::of(rt).joining.push(items.object);
    let (mut text, separator) = (StringBuilder::new(rt, separators + 64), separator.units(rt));
    let joined = (0..items.length).try_for_each(|index| {
        if index > 0 && !separator.is_empty() {
            text.push_units(separator);
        }
        let element = items.get(rt, index)?;
        if !element.is_nullish() {
            let part = convert(rt, element)?;
            match part.as_int() {
                Some(int) => text.push_units(Units::Latin1(itoa::Buffer::new().format(int).as_bytes())),
                None => text.push_units(rt.to_string(part)?.units(rt)),
            }
        }
        if text.is_too_long() { Err(rt.string_too_long()) } else { Ok(()) }
    });
    crate::state::of(rt).joining.pop();
    joined.and_then(|()| text.finish(rt)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.join>
pub fn join<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of_receiver::<TYPED>(rt, call)?;
    let separator = if call.arg(0).is_undefined() { JsString::single(b',') } else { rt.to_string(call.arg(0))? };
    join_with(rt, items, separator, |_, element| Ok(element))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tolocalestring>
pub fn to_locale_string<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (items, key) = (Items::of_receiver::<TYPED>(rt, call)?, rt.key("toLocaleString"));
    join_with(rt, items, JsString::single(b','), |rt, element| invoke(rt, element, key, &[]))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tostring>
pub fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    let this = rt.to_object(call.this)?.into();
    let join = rt.get_cached(this, names::JOIN)?;
    if join.is_callable() { rt.call(join, this, &[]) } else { crate::object::to_string(rt, &Call { this, ..*call }) }
}
