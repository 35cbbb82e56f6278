//! Text, numbers and time: every [`Builtin`] from [`Builtin::String`] on.

mod bigint;
pub mod date;
mod digits;
pub mod json;
mod number;
mod regexp;
mod string;
mod uri;

use crate::prelude::*;
pub use regexp::pattern::{compile_regexp, instantiate_regexp, validate_regexp};

/// Reached as `crate::state::of(rt).text`.
#[derive(Default)]
pub struct State {
    patterns: regexp::pattern::Patterns,
    collators: string::unicode::Collators,
    zone: Option<date::zone::Zone>,
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.patterns.trace(tracer);
    }
}

pub fn describe(builtin: Builtin) -> &'static BuiltinSpec {
    static PLAIN: BuiltinSpec = BuiltinSpec::object(Builtin::ObjectPrototype, &[]);
    match builtin {
        Builtin::String => &string::STRING,
        Builtin::StringPrototype => &string::PROTOTYPE,
        Builtin::StringIteratorPrototype => &string::iterator::PROTOTYPE,
        Builtin::StringTrimStart => &string::TRIM_START,
        Builtin::StringTrimEnd => &string::TRIM_END,
        Builtin::RegExp => &regexp::REGEXP,
        Builtin::RegExpPrototype => &regexp::PROTOTYPE,
        Builtin::RegExpStringIteratorPrototype => &regexp::iterator::PROTOTYPE,
        Builtin::Json => &json::JSON,
        Builtin::Date => &date::DATE,
        Builtin::DatePrototype => &date::PROTOTYPE,
        Builtin::DateToUtcString => &date::TO_UTC_STRING,
        Builtin::BigInt => &bigint::BIGINT,
        Builtin::BigIntPrototype => &bigint::PROTOTYPE,
        Builtin::Number => &number::NUMBER,
        Builtin::NumberPrototype => &number::PROTOTYPE,
        Builtin::ParseInt => &number::PARSE_INT,
        Builtin::ParseFloat => &number::PARSE_FLOAT,
        Builtin::DecodeUri => &uri::DECODE_URI,
        Builtin::DecodeUriComponent => &uri::DECODE_COMPONENT,
        Builtin::EncodeUri => &uri::ENCODE_URI,
        Builtin::EncodeUriComponent => &uri::ENCODE_COMPONENT,
        Builtin::Escape => &uri::ESCAPE,
        Builtin::Unescape => &uri::UNESCAPE,
        _ => &PLAIN,
    }
}

/// What `Object.prototype.toString` gives by default for a date or a regular expression.
pub fn builtin_tag(object: Obj) -> Option<Key> {
    let date = object.to::<Custom<date::Date>>().map(|_| names::TAG_DATE);
    date.or(object.to::<Custom<regexp::RegExp>>().map(|_| names::TAG_REGEXP))
}

/// The primitive that the receiver is or wraps, if `cast` accepts it.
#[inline]
fn this_primitive<T>(rt: &mut Runtime, call: &Call, class: &str, cast: impl Fn(Value) -> Option<T>) -> JsResult<T> {
    let primitive = cast(call.this).or_else(|| cast(call.this.data::<PrimitiveWrapper>()?.0));
    primitive.ok_or_else(|| incompatible_receiver(rt, call, class))
}

#[inline]
fn wrap_if_constructing(rt: &mut Runtime, call: &Call, primitive: Value, default: Builtin) -> JsResult {
    if call.new_target.is_undefined() {
        return Ok(primitive);
    }
    let prototype = rt.prototype_from_constructor(call.new_target, default)?;
    Ok(rt.wrap_primitive(primitive, prototype).into())
}
