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
