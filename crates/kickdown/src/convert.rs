//! Conversions between Rust and JavaScript values. None of them coerces: a string is no number.

use crate::{Array, BigInt, Context, Error, ErrorKind, JsString, Object, Result, Symbol, Value};
use kickdown_runtime::{MAX_SAFE_INTEGER, StringBuilder};
use std::collections::{BTreeMap, HashMap};

/// A Rust value that can become a JavaScript one.
///
/// | Rust | JavaScript |
/// |---|---|
/// | `()` | `undefined` |
/// | `None` | `null` |
/// | Floats, and integers up to 64 bits | A number. An integer that a number cannot hold exactly is an error. |
/// | `i128`, `u128` | A BigInt |
/// | `Vec`, arrays and slices | An array |
/// | Maps with string keys | An object |
/// | `Err` | An exception |
pub trait IntoJs {
    /// Converts.
    fn into_js(self, cx: &mut Context) -> Result<Value>;
}

/// A Rust type that a JavaScript value can become, the reverse of [`IntoJs`]. `()` takes any value, `Option` takes
/// `null` and `undefined`, and an integer takes a number or a BigInt that it can hold exactly.
pub trait FromJs: Sized {
    /// Converts, or fails with [`Error::conversion`].
    fn from_js(value: Value, cx: &mut Context) -> Result<Self>;
}

/// The arguments of a call: a tuple of [`IntoJs`] values, or a `Vec<Value>`.
pub trait IntoArguments {
    /// Where the converted values are kept.
    type Values: AsRef<[Value]>;

    /// Converts each.
    fn into_arguments(self, cx: &mut Context) -> Result<Self::Values>;
}

impl IntoArguments for Vec<Value> {
    type Values = Vec<Value>;

    fn into_arguments(self, _: &mut Context) -> Result<Vec<Value>> {
        Ok(self)
    }
}

/// Calls a macro with each list of up to eight type names and variable names.
macro_rules! for_each_arity {
    ($apply:ident) => {
        $apply!();
        $apply!(A a);
        $apply!(A a, B b);
        $apply!(A a, B b, C c);
        $apply!(A a, B b, C c, D d);
        $apply!(A a, B b, C c, D d, E e);
        $apply!(A a, B b, C c, D d, E e, F f);
        $apply!(A a, B b, C c, D d, E e, F f, G g);
        $apply!(A a, B b, C c, D d, E e, F f, G g, H h);
    };
}
pub(crate) use for_each_arity;

macro_rules! tuple_arguments {
    ($($type:ident $name:ident),*) => {
        impl<$($type: IntoJs),*> IntoArguments for ($($type,)*) {
            type Values = [Value; <[&str]>::len(&[$(stringify!($name)),*])];

            #[inline]
            fn into_arguments(self, _cx: &mut Context) -> Result<Self::Values> {
                let ($($name,)*) = self;
                Ok([$($name.into_js(_cx)?),*])
            }
        }
    };
}
for_each_arity!(tuple_arguments);

impl IntoJs for Value {
    #[inline]
    fn into_js(self, _: &mut Context) -> Result<Value> {
        Ok(self)
    }
}

impl FromJs for Value {
    #[inline]
    fn from_js(value: Value, _: &mut Context) -> Result<Value> {
        Ok(value)
    }
}

impl IntoJs for &Value {
    fn into_js(self, _: &mut Context) -> Result<Value> {
        Ok(self.clone())
    }
}

impl IntoJs for () {
    #[inline]
    fn into_js(self, _: &mut Context) -> Result<Value> {
        Ok(Value::Undefined)
    }
}

impl FromJs for () {
    #[inline]
    fn from_js(_: Value, _: &mut Context) -> Result<()> {
        Ok(())
    }
}

macro_rules! variants {
    ($($type:ty => $variant:ident, $expected:literal;)*) => {$(
        impl IntoJs for $type {
            #[inline]
            fn into_js(self, _: &mut Context) -> Result<Value> {
                Ok(Value::$variant(self))
            }
        }

        impl IntoJs for &$type {
            #[inline]
            fn into_js(self, cx: &mut Context) -> Result<Value> {
                <$type>::clone(self).into_js(cx)
            }
        }

        impl FromJs for $type {
            #[inline]
            fn from_js(value: Value, _: &mut Context) -> Result<$type> {
                if let Value::$variant(inner) = value { Ok(inner) } else { Err(Error::conversion($expected, &value)) }
            }
        }
    )*};
}

variants! {
    bool => Bool, "a boolean";
    f64 => Number, "a number";
    JsString => String, "a string";
    Symbol => Symbol, "a symbol";
    BigInt => BigInt, "a BigInt";
    Object => Object, "an object";
}

impl IntoJs for f32 {
    #[inline]
    fn into_js(self, _: &mut Context) -> Result<Value> {
        Ok(Value::Number(self.into()))
    }
}

impl FromJs for f32 {
    #[inline]
    fn from_js(value: Value, cx: &mut Context) -> Result<f32> {
        f64::from_js(value, cx).map(|number| number as f32)
    }
}

/// The number that an integer is exactly.
#[inline]
pub(crate) fn exact_number(integer: i128) -> Result<f64> {
    if integer.unsigned_abs() > MAX_SAFE_INTEGER.into() {
        return Err(Error::of_kind(
            ErrorKind::Conversion,
            format!("{integer} is too large for a number; use i128 for a BigInt"),
        ));
    }
    Ok(integer as i64 as f64)
}

macro_rules! integers {
    ($convert:expr; $($type:ty)*) => {$(
        impl IntoJs for $type {
            #[inline]
            fn into_js(self, cx: &mut Context) -> Result<Value> {
                let convert: fn($type, &mut Context) -> Result<Value> = $convert;
                convert(self, cx)
            }
        }

        impl FromJs for $type {
            #[inline]
            fn from_js(value: Value, cx: &mut Context) -> Result<$type> {
                let integer = match value {
                    Value::Number(number) if number.abs() <= MAX_SAFE_INTEGER as f64 && number as i64 as f64 == number => (number as i64).try_into().ok(),
                    Value::BigInt(_) => cx.unwrap(&value)?.as_bigint().and_then(|bigint| (&bigint.value).try_into().ok()),
                    _ => None,
                };
                integer.ok_or_else(|| Error::conversion(concat!("an integer that fits in ", stringify!($type)), &value))
            }
        }
    )*};
}

integers!(|integer, _| exact_number(integer as i128).map(Value::Number); i8 u8 i16 u16 i32 u32 i64 u64 isize usize);
integers!(|integer, cx| cx.make(|rt| Ok(rt.new_bigint(integer.into()).into())); i128 u128);

impl Context {
    /// Makes a value within the engine.
    #[inline]
    pub(crate) fn make(
        &mut self,
        make: impl FnOnce(&mut crate::Engine) -> kickdown_runtime::JsResult,
    ) -> Result<Value> {
        self.enter(|cx| cx.attempt(make).map(|raw| cx.wrap(raw)))
    }
}

/// A string from the host, which may be too long.
pub(crate) fn new_string(rt: &mut crate::Engine, text: &str) -> kickdown_runtime::JsResult {
    if text.len() <= rt.max_string_length() {
        return Ok(rt.new_string(text).into());
    }
    let mut builder = StringBuilder::new(rt, 0);
    builder.push_str(text);
    builder.finish(rt).map(Into::into)
}

impl IntoJs for &str {
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        cx.make(|rt| new_string(rt, self))
    }
}

impl IntoJs for String {
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        self.as_str().into_js(cx)
    }
}

impl IntoJs for &String {
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        self.as_str().into_js(cx)
    }
}

impl FromJs for String {
    fn from_js(value: Value, cx: &mut Context) -> Result<String> {
        cx.enter(|cx| match cx.unwrap(&value)?.as_string() {
            Some(string) => Ok(string.to_rust(cx.engine())),
            None => Err(Error::conversion("a string", &value)),
        })
    }
}

impl<T: IntoJs> IntoJs for Option<T> {
    #[inline]
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        self.map_or(Ok(Value::Null), |value| value.into_js(cx))
    }
}

impl<T: FromJs> FromJs for Option<T> {
    #[inline]
    fn from_js(value: Value, cx: &mut Context) -> Result<Option<T>> {
        if value.is_nullish() { Ok(None) } else { T::from_js(value, cx).map(Some) }
    }
}

impl<T: IntoJs, E: Into<Error>> IntoJs for Result<T, E> {
    #[inline]
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        self.map_err(Into::into)?.into_js(cx)
    }
}

impl<T: IntoJs> IntoJs for Vec<T> {
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        cx.new_array(self)?.into_js(cx)
    }
}

impl<T: IntoJs, const N: usize> IntoJs for [T; N] {
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        cx.new_array(self)?.into_js(cx)
    }
}

impl<T: IntoJs + Clone> IntoJs for &[T] {
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        cx.new_array(self.iter().cloned())?.into_js(cx)
    }
}

impl<T: FromJs> FromJs for Vec<T> {
    fn from_js(value: Value, cx: &mut Context) -> Result<Vec<T>> {
        Array::from_js(value, cx)?.to_vec(cx)
    }
}

macro_rules! maps {
    ($($map:ident)*) => {$(
        impl<K: AsRef<str>, T: IntoJs> IntoJs for $map<K, T> {
            fn into_js(self, cx: &mut Context) -> Result<Value> {
                cx.new_object_from(self).map(Value::Object)
            }
        }

        impl<T: FromJs> FromJs for $map<String, T> {
            fn from_js(value: Value, cx: &mut Context) -> Result<Self> {
                Ok(Object::from_js(value, cx)?.entries(cx)?.into_iter().collect())
            }
        }
    )*};
}
maps!(HashMap BTreeMap);
