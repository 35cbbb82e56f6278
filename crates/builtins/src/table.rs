//! Shorthand for the rows of a built-in's table.

use kickdown_runtime::*;

pub const fn method(name: &'static str, length: u8, call: NativeFn) -> PropertySpec {
    PropertySpec::method(name, length, call)
}

/// A method that the compiler knows the meaning of.
pub const fn inlined(name: &'static str, length: u8, call: NativeFn, inline: Inline) -> PropertySpec {
    PropertySpec::function(NativeSpec::new(name, length, call).inline(inline))
}

/// `name` starts with `get `.
pub const fn getter(name: &'static str, call: NativeFn) -> PropertySpec {
    PropertySpec::accessor(NativeSpec::new(name, 0, call), None)
}

/// A property whose value is another built-in.
pub const fn alias(name: &'static str, builtin: Builtin) -> PropertySpec {
    PropertySpec::new(name, SpecValue::Builtin(builtin))
}

pub const fn constant(name: &'static str, value: f64) -> PropertySpec {
    PropertySpec::new(name, SpecValue::Number(value)).attributes(Attributes::NONE)
}

/// A constructor's `prototype`.
pub const fn prototype(builtin: Builtin) -> PropertySpec {
    alias("prototype", builtin).key(names::PROTOTYPE).attributes(Attributes::NONE)
}

/// A prototype's `constructor`.
pub const fn constructor(builtin: Builtin) -> PropertySpec {
    alias("constructor", builtin).key(names::CONSTRUCTOR)
}

pub const fn to_string_tag(tag: &'static str) -> PropertySpec {
    PropertySpec::new("", SpecValue::Text(tag)).key(names::SYMBOL_TO_STRING_TAG).attributes(Attributes::CONFIGURABLE)
}

/// `get [Symbol.species]`, which gives its receiver.
pub const fn species() -> PropertySpec {
    getter("get [Symbol.species]", |_, call| Ok(call.this)).key(names::SYMBOL_SPECIES)
}

/// An iterator's `next`, from a function that gives each value and then the hole.
pub const fn next_method(step: NativeFn) -> PropertySpec {
    fn next(rt: &mut Runtime, call: &Call) -> JsResult {
        let value = call.callee.spec.step.expect("it is set below")(rt, call)?;
        Ok(rt.iterator_result(value.or_undefined(), value.is_hole()).into())
    }
    PropertySpec::function(NativeSpec { step: Some(step), ..NativeSpec::new("next", 0, next) })
}

/// A method that is a built-in of its own, since more than one property holds it.
pub const fn shared_method(name: &'static str, length: u8, call: NativeFn) -> BuiltinSpec {
    BuiltinSpec::function(NativeSpec::new(name, length, call), &[])
}

/// A constructor that inherits from `Function.prototype`.
pub const fn class(name: &'static str, length: u8, call: NativeFn, properties: &'static [PropertySpec]) -> BuiltinSpec {
    BuiltinSpec::function(NativeSpec::constructor(name, length, call), properties)
}
