//! Handles of objects, arrays and functions.

use crate::{Context, FromJs, IntoArguments, IntoJs, Raw, Result, Value};
use kickdown_runtime::{Handle, JsResult, Key, List, Obj};
use smallvec::SmallVec;

/// A handle of any object. Two are equal if they are of the same one.
///
/// ```
/// let mut rt = kickdown::Runtime::new();
/// let point: kickdown::Object = rt.eval("({ x: 3, y: 4, norm() { return Math.hypot(this.x, this.y) } })")?;
/// point.set(&mut rt, "x", 0)?;
/// assert_eq!(point.call_method::<f64>(&mut rt, "norm", ())?, 4.0);
/// # Ok::<(), kickdown::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Object(pub(crate) Handle);

/// Declares a handle of some kind of object.
macro_rules! object_handle {
    ($(#[$doc:meta])* $name:ident $(<$parameter:ident: $bound:path>)?, $expected:expr, $test:expr) => {
        $(#[$doc])*
        pub struct $name $(<$parameter>)? (pub(crate) $crate::Object $(, pub(crate) std::marker::PhantomData<fn() -> $parameter>)?);

        impl $(<$parameter>)? $name $(<$parameter>)? {
            pub(crate) fn assume(object: $crate::Object) -> Self {
                Self(object $(, std::marker::PhantomData::<fn() -> $parameter>)?)
            }
        }

        impl $(<$parameter>)? Clone for $name $(<$parameter>)? {
            fn clone(&self) -> Self {
                Self::assume(self.0.clone())
            }
        }

        impl $(<$parameter>)? std::fmt::Debug for $name $(<$parameter>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0.0).finish()
            }
        }

        impl $(<$parameter>)? std::ops::Deref for $name $(<$parameter>)? {
            type Target = $crate::Object;

            fn deref(&self) -> &$crate::Object {
                &self.0
            }
        }

        impl $(<$parameter>)? $crate::IntoJs for $name $(<$parameter>)? {
            fn into_js(self, _: &mut $crate::Context) -> $crate::Result<$crate::Value> {
                Ok($crate::Value::Object(self.0))
            }
        }

        impl $(<$parameter>)? $crate::IntoJs for &$name $(<$parameter>)? {
            fn into_js(self, _: &mut $crate::Context) -> $crate::Result<$crate::Value> {
                Ok($crate::Value::Object(self.0.clone()))
            }
        }

        impl $(<$parameter: $bound>)? $crate::FromJs for $name $(<$parameter>)? {
            fn from_js(value: $crate::Value, cx: &mut $crate::Context) -> $crate::Result<Self> {
                let test: fn($crate::Raw) -> bool = $test;
                match (test(cx.unwrap(&value)?), value) {
                    (true, $crate::Value::Object(object)) => Ok(Self::assume(object)),
                    (_, value) => Err($crate::Error::conversion(&$expected, &value)),
                }
            }
        }
    };
}
pub(crate) use object_handle;

object_handle! {
    /// A handle of an array.
    Array, "an array", |raw| raw.kind() == Some(kickdown_runtime::Kind::Array)
}

object_handle! {
    /// A handle of anything that can be called.
    Function, "a function", Raw::is_callable
}

impl Object {
    pub(crate) fn of(cx: &mut Context, object: Obj) -> Object {
        Object(cx.engine().handle(object.into()))
    }

    #[inline]
    pub(crate) fn raw(&self, cx: &Context) -> Result<Obj> {
        Ok(cx.open(&self.0)?.as_object().expect("the handle is an object's"))
    }

    /// Does something with this object and a key, which is converted as `object[key]` would.
    fn with_key<T>(
        &self,
        cx: &mut Context,
        key: impl IntoJs,
        work: impl FnOnce(&mut Context, Obj, Key) -> Result<T>,
    ) -> Result<T> {
        cx.enter(|cx| {
            let (object, key) = (self.raw(cx)?, key.into_js(cx)?);
            let key = cx.unwrap(&key)?;
            let key = cx.attempt(|rt| rt.to_key(key))?;
            work(cx, object, key)
        })
    }

    /// `object[key]`
    pub fn get<T: FromJs>(&self, cx: &mut Context, key: impl IntoJs) -> Result<T> {
        self.with_key(cx, key, |cx, object, key| {
            cx.convert(|rt| rt.get(object, key)).map_err(|error| error.within(key))
        })
    }

    /// `object[key] = value`, as strict code does it.
    pub fn set(&self, cx: &mut Context, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        self.with_key(cx, key, |cx, object, key| {
            let value = cx.raw_from(value)?;
            cx.attempt(|rt| rt.set(object, key, value))
        })
    }

    /// `key in object`
    pub fn has(&self, cx: &mut Context, key: impl IntoJs) -> Result<bool> {
        self.with_key(cx, key, |cx, object, key| cx.attempt(|rt| rt.has_property(object, key)))
    }

    /// `delete object[key]`, as strict code does it.
    pub fn delete(&self, cx: &mut Context, key: impl IntoJs) -> Result<()> {
        self.with_key(cx, key, |cx, object, key| cx.attempt(|rt| rt.delete_or_throw(object, key)))
    }

    /// `Object.entries(object)`
    pub fn entries<T: FromJs>(&self, cx: &mut Context) -> Result<Vec<(String, T)>> {
        cx.enter(|cx| {
            let object = self.raw(cx)?;
            let keys = cx.attempt(|rt| enumerable_keys(rt, object))?;
            let entry = |key: Key| {
                Ok((key.to_string(), cx.convert(|rt| rt.get(object, key)).map_err(|error| error.within(key))?))
            };
            keys.iter().map(|&key| Key::listed(key)).map(entry).collect()
        })
    }

    /// `object[name](…arguments)`
    pub fn call_method<T: FromJs>(
        &self,
        cx: &mut Context,
        name: impl IntoJs,
        arguments: impl IntoArguments,
    ) -> Result<T> {
        cx.enter(|cx| self.get::<Function>(cx, name)?.call_on(cx, self, arguments))
    }
}

/// The keys of `Object.keys`, as [`Key::listed`] reads them.
pub(crate) fn enumerable_keys(rt: &mut crate::Engine, object: Obj) -> JsResult<List> {
    let mut keys = List::new();
    for &key in rt.own_keys(object)?.iter().filter(|key| key.as_symbol().is_none()) {
        if rt.is_own_enumerable(object, Key::listed(key))? == Some(true) {
            keys.push(rt, key)?;
        }
    }
    Ok(keys)
}

impl Array {
    /// Its `length`.
    pub fn length(&self, cx: &mut Context) -> Result<usize> {
        Ok(self.raw(cx)?.to::<kickdown_runtime::ArrayObject>().map_or(0, |array| array.length() as usize))
    }

    /// Adds an element at the end.
    pub fn push(&self, cx: &mut Context, value: impl IntoJs) -> Result<()> {
        let length = self.length(cx)?;
        self.set(cx, length, value)
    }

    /// Converts each element.
    pub fn to_vec<T: FromJs>(&self, cx: &mut Context) -> Result<Vec<T>> {
        cx.enter(|cx| {
            let (array, length) = (self.raw(cx)?, self.length(cx)?);
            // A sparse array takes no memory for its length, but the vector would.
            cx.attempt(|rt| rt.reserve_memory(length.saturating_mul(size_of::<T>())))?;
            let element = |index| {
                cx.convert(|rt| rt.check_stack().and_then(|()| rt.get_index(array, index)))
                    .map_err(|error| error.within(format_args!("element {index}")))
            };
            (0..length as u64).map(element).collect()
        })
    }
}

impl Function {
    /// Calls it, with `undefined` as `this`.
    #[inline]
    pub fn call<T: FromJs>(&self, cx: &mut Context, arguments: impl IntoArguments) -> Result<T> {
        self.call_on(cx, (), arguments)
    }

    /// Calls it with this receiver.
    #[inline]
    pub fn call_on<T: FromJs>(&self, cx: &mut Context, this: impl IntoJs, arguments: impl IntoArguments) -> Result<T> {
        cx.enter(|cx| {
            let this = cx.raw_from(this)?;
            self.invoke(cx, arguments, |rt, function, arguments| rt.call(function, this, arguments))
        })
    }

    /// `new function(…arguments)`
    pub fn construct<T: FromJs>(&self, cx: &mut Context, arguments: impl IntoArguments) -> Result<T> {
        cx.enter(|cx| self.invoke(cx, arguments, |rt, function, arguments| rt.construct(function, arguments, function)))
    }

    #[inline]
    fn invoke<T: FromJs>(
        &self,
        cx: &mut Context,
        arguments: impl IntoArguments,
        invoke: impl FnOnce(&mut crate::Engine, Raw, &[Raw]) -> JsResult,
    ) -> Result<T> {
        let (function, values) = (cx.open(&self.0.0)?, arguments.into_arguments(cx)?);
        // The handles in `values` keep these alive.
        let (values, mut raw) = (values.as_ref(), SmallVec::<[Raw; 8]>::new());
        for value in values {
            raw.push(cx.unwrap(value)?);
        }
        cx.convert(|rt| invoke(rt, function, &raw))
    }
}

impl Context {
    /// Converts what something of the engine's gives.
    #[inline]
    pub(crate) fn convert<T: FromJs>(&mut self, work: impl FnOnce(&mut crate::Engine) -> JsResult) -> Result<T> {
        let raw = self.attempt(work)?;
        if let Some(promise) = raw.data() {
            // Rust has it now, and answers for its rejection.
            kickdown_builtins::promise::mark_handled(promise);
        }
        T::from_js(self.wrap(raw), self)
    }

    /// Only within [`Context::enter`].
    #[inline]
    pub(crate) fn raw_from(&mut self, value: impl IntoJs) -> Result<Raw> {
        let value = value.into_js(self)?;
        self.unwrap(&value)
    }

    /// `{}`
    pub fn new_object(&mut self) -> Result<Object> {
        self.new_object_from::<&str, Value>([])
    }

    /// An object with these properties. A key such as `__proto__` is a property like any other.
    pub fn new_object_from<K: AsRef<str>, T: IntoJs>(
        &mut self,
        entries: impl IntoIterator<Item = (K, T)>,
    ) -> Result<Object> {
        self.enter(|cx| {
            let object = cx.engine().new_object();
            for (key, value) in entries {
                let (key, value) = (cx.raw_from(key.as_ref())?, cx.raw_from(value)?);
                cx.attempt(|rt| rt.define_keyed(None, object.into(), key, value))?;
            }
            Ok(Object::of(cx, object))
        })
    }

    /// An array of these values.
    pub fn new_array<T: IntoJs>(&mut self, values: impl IntoIterator<Item = T>) -> Result<Array> {
        self.enter(|cx| {
            let mut list = List::new();
            for value in values {
                let value = cx.raw_from(value)?;
                cx.attempt(|rt| list.push(rt, value))?;
            }
            let array = cx.engine().array_from_list(list).object();
            Ok(Array::assume(Object::of(cx, array)))
        })
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Value {
        Value::Object(object)
    }
}
