//! Iteration over a string's code points.

use super::{this_string, unicode};
use crate::prelude::*;
use std::cell::Cell;

/// <https://tc39.es/ecma262/#sec-%stringiteratorprototype%-object>
pub static PROTOTYPE: BuiltinSpec =
    BuiltinSpec::object(Builtin::IteratorPrototype, &[next_method(next), to_string_tag("String Iterator")]);

struct StringIterator {
    string: Str,
    position: Cell<usize>,
}

impl ObjectData for StringIterator {}

impl Trace for StringIterator {
    fn trace(&self, tracer: &mut Tracer) {
        self.string.trace(tracer);
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype-%symbol.iterator%>
pub fn create(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    Ok(new_instance(rt, Builtin::StringIteratorPrototype, StringIterator { string, position: Cell::new(0) }).into())
}

/// <https://tc39.es/ecma262/#sec-%stringiteratorprototype%.next>
fn next(rt: &mut Runtime, call: &Call) -> JsResult {
    let iterator = this_data::<StringIterator>(rt, call, "String Iterator")?;
    let (units, start) = (iterator.string.units(rt), iterator.position.get());
    if start == units.len() {
        return Ok(Value::HOLE);
    }
    iterator.position.set(unicode::next_boundary(units, start));
    Ok(rt.string_from_units(units.slice(start..iterator.position.get())).into())
}
