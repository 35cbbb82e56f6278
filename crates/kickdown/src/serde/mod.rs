//! serde in both directions, straight to and from the heap.

mod deserialize;
mod serialize;

use crate::{Context, Error, ErrorKind, FromJs, IntoJs, Result, Value};
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::Display;

/// Converts with serde. Values take the form that they would have in JSON, except that bytes are a `Uint8Array`,
/// 128-bit integers are BigInts, and NaN and the infinities stay numbers.
///
/// ```
/// use kickdown::Serde;
///
/// #[derive(serde::Serialize, serde::Deserialize, PartialEq, Debug)]
/// struct Order { item: String, count: u32 }
///
/// let mut rt = kickdown::Runtime::new();
/// rt.set("order", Serde(Order { item: "tea".into(), count: 1 }))?;
/// let Serde(doubled): Serde<Order> = rt.eval("({ ...order, count: order.count * 2 })")?;
/// assert_eq!(doubled, Order { item: "tea".into(), count: 2 });
/// # Ok::<(), kickdown::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> IntoJs for Serde<T> {
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        cx.enter(|cx| serialize::to_raw(cx, &self.0).map(|raw| cx.wrap(raw)))
    }
}

impl<T: DeserializeOwned> FromJs for Serde<T> {
    fn from_js(value: Value, cx: &mut Context) -> Result<Serde<T>> {
        cx.enter(|cx| deserialize::from_raw(cx, cx.unwrap(&value)?).map(Serde))
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::of_kind(ErrorKind::Conversion, message.to_string())
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        serde::ser::Error::custom(message)
    }
}
