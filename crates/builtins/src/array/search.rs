//! Finding elements by index or by value.

use super::items::Items;
use crate::prelude::*;
use std::ops::Range;

/// An index that counts from the end if it is negative. One before the start gives `u64::MAX`.
pub fn relative_index(rt: &mut Runtime, value: Value, length: u64) -> JsResult<u64> {
    let relative = rt.to_integer(value)? as i64;
    Ok(if relative < 0 { length.checked_add_signed(relative).unwrap_or(u64::MAX) } else { relative as u64 })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.at>
pub fn at<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let items = Items::of_receiver::<TYPED>(rt, call)?;
    let index = relative_index(rt, call.arg(0), items.length)?;
    if index < items.length { items.get(rt, index) } else { Ok(Value::UNDEFINED) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    First,
    Last,
    /// As `includes` does: NaN equals itself, and a hole is `undefined`.
    Any,
}

impl Search {
    /// The position of the item that this search stops at.
    #[inline]
    fn position<T>(self, items: &[T], is_match: impl FnMut(&T) -> bool) -> Option<usize> {
        if self == Search::Last { items.iter().rposition(is_match) } else { items.iter().position(is_match) }
    }

    /// Like [`Search::position`], for a test so cheap that a vector of them beats stopping at once.
    #[inline]
    pub fn position_in_blocks<T>(self, items: &[T], is_match: impl Fn(&T) -> bool) -> Option<usize> {
        const BLOCK: usize = 16;
        let lacks_match = |block: &&[T; BLOCK]| !block.iter().fold(false, |has_match, item| has_match | is_match(item));
        let rest = match self {
            Search::Last => 0..items.len() - items.as_rchunks().1.iter().rev().take_while(lacks_match).count() * BLOCK,
            _ => items.as_chunks().0.iter().take_while(lacks_match).count() * BLOCK..items.len(),
        };
        Some(rest.start + self.position(&items[rest], is_match)?)
    }

    fn matches(self, rt: &mut Runtime, value: Value, wanted: Value) -> bool {
        match self {
            Search::Any => rt.same_value_zero(value.or_undefined(), wanted),
            _ => rt.strict_equals(value, wanted),
        }
    }

    fn in_dense(self, rt: &mut Runtime, array: Gc<ArrayObject>, range: Range<usize>, wanted: Value) -> Option<usize> {
        let (kind, start) = (array.elements_kind(), range.start);
        let (doubles, values) =
            (|| &array.storage().raw_words()[range.clone()], || &array.storage().values()[range.clone()]);
        let offset = match wanted.as_number() {
            Some(number) if kind.is_double() && !number.is_nan() => {
                self.position_in_blocks(doubles(), |word| f64::from_bits(word.get()) == number)
            }
            _ if kind.is_double() => {
                let is_match = |index| self.matches(rt, array.element(index), wanted);
                // Only `includes` can match what is left: NaN, or a hole.
                range.clone().position(is_match)
            }
            _ if wanted.is_object() || kind.is_int32() && wanted.is_int() => {
                self.position(values(), |value| value.get() == wanted)
            }
            _ => self.position(values(), |value| self.matches(rt, value.get(), wanted)),
        };
        Some(start + offset?)
    }

    fn run<const TYPED: bool>(self, rt: &mut Runtime, call: &Call) -> JsResult<Option<u64>> {
        let (items, wanted) = (Items::of_receiver::<TYPED>(rt, call)?, call.arg(0));
        let range = match self {
            _ if items.length == 0 => return Ok(None),
            Search::Last if call.args.len() < 2 => 0..items.length,
            Search::Last => 0..relative_index(rt, call.arg(1), items.length)?.wrapping_add(1).min(items.length),
            _ => clamped_position(rt, call.arg(1), items.length, 0)?..items.length,
        };
        let direct_range = range.start as usize..range.end as usize;
        if let Some(array) = items.object.to::<TypedArray>().filter(|_| TYPED) {
            return Ok(crate::binary::bulk::search(rt, array, direct_range, wanted, self).map(|index| index as u64));
        } else if let Some(array) = items.dense(rt) {
            return Ok(self.in_dense(rt, array, direct_range, wanted).map(|index| index as u64));
        }
        for index in range.clone().map(|step| if self == Search::Last { range.end - 1 - step } else { step }) {
            let value = if self == Search::Any { Some(items.get(rt, index)?) } else { items.present(rt, index)? };
            if value.is_some_and(|value| self.matches(rt, value, wanted)) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.includes>
pub fn includes<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(Search::Any.run::<TYPED>(rt, call)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.indexof>
pub fn index_of<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(Search::First.run::<TYPED>(rt, call)?.map_or(Value::int(-1), Value::from))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.lastindexof>
pub fn last_index_of<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(Search::Last.run::<TYPED>(rt, call)?.map_or(Value::int(-1), Value::from))
}
