//! How a standard library describes itself: as constant tables, from which objects are made on first use.

use crate::{Attributes, Builtin, Integrity, JsResult, Key, NativeFn, NativeSpec, Obj, Runtime, Str, Trace, Value};
use std::any::Any;

pub struct Library {
    pub describe: fn(Builtin) -> &'static BuiltinSpec,
    /// Gives the message for an invalid literal, from its WTF-8 pattern, its flags and the stack limit.
    pub validate_regexp: fn(&[u8], &str, usize) -> Result<(), String>,
    /// From a literal's pattern and flags, makes what all of its objects share.
    pub compile_regexp: fn(&mut Runtime, Str, &str) -> JsResult,
    /// Makes a literal's object from that.
    pub instantiate_regexp: fn(&mut Runtime, Value) -> Obj,
    /// Runs the intrinsics of generators, promises, modules and disposal.
    pub intrinsic: fn(&mut Runtime, kickdown_bytecode::Intrinsic, &[Value]) -> JsResult,
}

/// A library's state in one runtime. It is a root of every collection, so keep it small.
pub trait LibraryState: Trace + Any {}

pub struct BuiltinSpec {
    pub prototype: Option<Builtin>,
    pub body: Body,
    /// Each value is made when something first uses it. A function gets `length` and `name` before these.
    pub properties: &'static [PropertySpec],
    pub integrity: Option<Integrity>,
}

pub enum Body {
    Plain,
    Function(NativeSpec),
    /// Makes the object, given its prototype.
    Custom(fn(&mut Runtime, Option<Obj>) -> Obj),
}

impl BuiltinSpec {
    pub const fn object(prototype: Builtin, properties: &'static [PropertySpec]) -> BuiltinSpec {
        BuiltinSpec { prototype: Some(prototype), body: Body::Plain, properties, integrity: None }
    }

    pub const fn function(native: NativeSpec, properties: &'static [PropertySpec]) -> BuiltinSpec {
        BuiltinSpec { body: Body::Function(native), ..BuiltinSpec::object(Builtin::FunctionPrototype, properties) }
    }
}

/// A key from [`crate::names`].
#[derive(Clone, Copy)]
pub struct StaticKey(pub(crate) Key);

// SAFETY: a constant expression can only name a static cell, which is immutable, and tables are constant.
unsafe impl Sync for StaticKey {}

#[derive(Clone, Copy)]
pub enum SpecKey {
    Name(&'static str),
    Static(StaticKey),
}

pub enum SpecValue {
    Function(NativeSpec),
    Accessor {
        get: Option<NativeSpec>,
        set: Option<NativeSpec>,
    },
    Builtin(Builtin),
    Number(f64),
    Text(&'static str),
    /// With [`Attributes::ACCESSOR`], it gives the pair.
    Computed(fn(&mut Runtime) -> Value),
}

pub struct PropertySpec {
    pub key: SpecKey,
    pub attributes: Attributes,
    pub value: SpecValue,
}

impl PropertySpec {
    /// Writable and configurable.
    pub const fn new(name: &'static str, value: SpecValue) -> PropertySpec {
        PropertySpec { key: SpecKey::Name(name), attributes: Attributes::HIDDEN, value }
    }

    pub const fn function(native: NativeSpec) -> PropertySpec {
        PropertySpec::new(native.name, SpecValue::Function(native))
    }

    pub const fn method(name: &'static str, length: u8, call: NativeFn) -> PropertySpec {
        PropertySpec::function(NativeSpec::new(name, length, call))
    }

    /// The getter's name is `get ` and the key.
    pub const fn accessor(get: NativeSpec, set: Option<NativeSpec>) -> PropertySpec {
        let attributes = Attributes::CONFIGURABLE.with(Attributes::ACCESSOR, true);
        PropertySpec::new(get.name.split_at("get ".len()).1, SpecValue::Accessor { get: Some(get), set })
            .attributes(attributes)
    }

    pub const fn attributes(self, attributes: Attributes) -> PropertySpec {
        PropertySpec { attributes, ..self }
    }

    /// For a key from [`crate::names`], such as a symbol.
    pub const fn key(self, key: Key) -> PropertySpec {
        PropertySpec { key: SpecKey::Static(StaticKey(key)), ..self }
    }
}
