//! Any JavaScript value.

use crate::{Context, Error, ErrorKind, FromJs, Object, Raw, Result};
use kickdown_runtime::{Handle, Kind};

/// Any JavaScript value. Handles are equal when they are of the same thing in memory, so compare strings by
/// [converting](Value::to) them.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub enum Value {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(JsString),
    Symbol(Symbol),
    BigInt(BigInt),
    /// Also functions, arrays and promises.
    Object(Object),
}

/// A string that stays in the runtime, lone surrogates included. Converting it to a `String` replaces those.
#[derive(Clone, Debug, PartialEq)]
pub struct JsString(Handle);

/// A symbol.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol(Handle);

/// A BigInt. It converts to any integer type that can hold it.
#[derive(Clone, Debug, PartialEq)]
pub struct BigInt(Handle);

impl Value {
    /// Converts to a Rust type.
    pub fn to<T: FromJs>(self, cx: &mut Context) -> Result<T> {
        T::from_js(self, cx)
    }

    /// Whether it is `undefined` or `null`.
    pub fn is_nullish(&self) -> bool {
        matches!(self, Value::Undefined | Value::Null)
    }

    pub(crate) fn describe(&self) -> String {
        match self {
            Value::Undefined => "undefined".into(),
            Value::Null => "null".into(),
            Value::Bool(value) => value.to_string(),
            Value::Number(value) => value.to_string(),
            Value::String(_) => "a string".into(),
            Value::Symbol(_) => "a symbol".into(),
            Value::BigInt(_) => "a BigInt".into(),
            Value::Object(_) => "an object".into(),
        }
    }
}

impl Context {
    #[inline]
    pub(crate) fn wrap(&mut self, raw: Raw) -> Value {
        match raw.as_number() {
            Some(number) => Value::Number(number),
            None => self.wrap_other(raw),
        }
    }

    fn wrap_other(&mut self, raw: Raw) -> Value {
        let Some(kind) = raw.kind() else {
            return raw.as_bool().map_or(if raw.is_null() { Value::Null } else { Value::Undefined }, Value::Bool);
        };
        let handle = self.engine().handle(raw);
        match kind {
            Kind::String => Value::String(JsString(handle)),
            Kind::Symbol => Value::Symbol(Symbol(handle)),
            Kind::BigInt => Value::BigInt(BigInt(handle)),
            _ => Value::Object(Object(handle)),
        }
    }

    #[inline]
    pub(crate) fn unwrap(&self, value: &Value) -> Result<Raw> {
        match value {
            Value::Undefined => Ok(Raw::UNDEFINED),
            Value::Null => Ok(Raw::NULL),
            Value::Bool(value) => Ok((*value).into()),
            Value::Number(value) => Ok((*value).into()),
            Value::String(JsString(handle))
            | Value::Symbol(Symbol(handle))
            | Value::BigInt(BigInt(handle))
            | Value::Object(Object(handle)) => self.open(handle),
        }
    }

    #[inline]
    pub(crate) fn open(&self, handle: &Handle) -> Result<Raw> {
        handle
            .get(self.shared_engine())
            .ok_or_else(|| Error::of_kind(ErrorKind::WrongRuntime, "the value belongs to another runtime".into()))
    }

    /// A value as `console.log` shows it.
    pub fn inspect(&mut self, value: &Value) -> Result<String> {
        self.enter(|cx| {
            let raw = cx.unwrap(value)?;
            cx.attempt(|rt| crate::inspect::format_arguments(rt, &[raw]))
        })
    }
}
