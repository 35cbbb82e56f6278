//! From Rust to JavaScript.

use crate::convert::{exact_number, new_string};
use crate::{Context, Engine, Error, Raw, Result};
use kickdown_runtime::{ElementType, Key, List, Obj};
use serde::ser::{self, Serialize};

/// No script runs meanwhile. Nor does a collection, since a `Serialize` may keep our partial results anywhere.
pub fn to_raw(cx: &mut Context, value: &impl Serialize) -> Result<Raw> {
    cx.engine().collect_if_due();
    cx.engine().without_collecting(|rt| value.serialize(Serializer(Context::of(rt)))).map(|Made(raw)| raw)
}

/// A `Serialize` cannot look into this, and cannot keep it past its call, since it knows it only as `S::Ok`.
struct Made(Raw);

struct Serializer<'a>(&'a mut Context);

impl Serializer<'_> {
    fn nested(cx: &mut Context, value: &(impl Serialize + ?Sized)) -> Result<Raw> {
        cx.attempt(Engine::check_stack)?;
        value.serialize(Serializer(cx)).map(|Made(raw)| raw)
    }
}

fn define(cx: &mut Context, object: Obj, key: Key, value: Raw) -> Result<()> {
    cx.attempt(|rt| rt.define_keyed(None, object.into(), key.to_value(), value))
}

/// `{ variant: value }`, if there is a variant.
fn tagged(cx: &mut Context, variant: Option<&str>, value: Raw) -> Result<Made> {
    let Some(variant) = variant else { return Ok(Made(value)) };
    let (object, key) = (cx.engine().new_object(), cx.engine().key(variant));
    define(cx, object, key, value).map(|()| Made(object.into()))
}

macro_rules! numbers {
    ($convert:expr; $($method:ident $type:ty)*) => {$(
        fn $method(self, value: $type) -> Result<Made> {
            let convert: fn(&mut Context, $type) -> Result<Raw> = $convert;
            convert(self.0, value).map(Made)
        }
    )*};
}

impl<'a> ser::Serializer for Serializer<'a> {
    type Ok = Made;
    type Error = Error;
    type SerializeSeq = Sequence<'a>;
    type SerializeTuple = Sequence<'a>;
    type SerializeTupleStruct = Sequence<'a>;
    type SerializeTupleVariant = Sequence<'a>;
    type SerializeMap = Record<'a>;
    type SerializeStruct = Record<'a>;
    type SerializeStructVariant = Record<'a>;

    numbers!(|_, value| Ok(f64::from(value).into()); serialize_i8 i8 serialize_i16 i16 serialize_i32 i32 serialize_f32 f32);
    numbers!(|_, value| Ok(f64::from(value).into()); serialize_u8 u8 serialize_u16 u16 serialize_u32 u32);
    numbers!(|_, value| Ok(value.into()); serialize_bool bool serialize_f64 f64);
    numbers!(|_, value| exact_number(value.into()).map(Raw::from); serialize_i64 i64 serialize_u64 u64);
    numbers!(|cx, value| Ok(cx.engine().new_bigint(value.into()).into()); serialize_i128 i128 serialize_u128 u128);

    fn serialize_char(self, value: char) -> Result<Made> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Result<Made> {
        self.0.attempt(|rt| new_string(rt, value)).map(Made)
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<Made> {
        self.0
            .attempt(|rt| crate::typed_array::copy_into_array(rt, ElementType::Uint8, value))
            .map(|array| Made(array.into()))
    }

    fn serialize_none(self) -> Result<Made> {
        Ok(Made(Raw::NULL))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Made> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Made> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Made> {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Made> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<Made> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Made> {
        let value = Serializer::nested(self.0, value)?;
        tagged(self.0, Some(variant), value)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Sequence<'a>> {
        let mut items = List::new();
        self.0.attempt(|rt| items.reserve(rt, length.unwrap_or(0)))?;
        Ok(Sequence { cx: self.0, items, variant: None })
    }

    fn serialize_tuple(self, length: usize) -> Result<Sequence<'a>> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Result<Sequence<'a>> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Sequence<'a>> {
        Ok(Sequence { variant: Some(variant), ..self.serialize_seq(Some(length))? })
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Record<'a>> {
        let object = self.0.engine().new_object_with_room(length.unwrap_or(0));
        Ok(Record { cx: self.0, object, key: None, variant: None })
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Result<Record<'a>> {
        self.serialize_map(Some(length))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Record<'a>> {
        Ok(Record { variant: Some(variant), ..self.serialize_map(Some(length))? })
    }
}

struct Sequence<'a> {
    cx: &'a mut Context,
    items: List,
    variant: Option<&'static str>,
}

macro_rules! sequences {
    ($($trait:ident $method:ident)*) => {$(
        impl ser::$trait for Sequence<'_> {
            type Ok = Made;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                let value = Serializer::nested(self.cx, value)?;
                self.cx.attempt(|rt| self.items.push(rt, value))
            }

            fn end(self) -> Result<Made> {
                let array = self.cx.engine().array_from_list(self.items);
                tagged(self.cx, self.variant, array.into())
            }
        }
    )*};
}
sequences!(SerializeSeq serialize_element SerializeTuple serialize_element SerializeTupleStruct serialize_field SerializeTupleVariant serialize_field);

struct Record<'a> {
    cx: &'a mut Context,
    object: Obj,
    key: Option<Key>,
    variant: Option<&'static str>,
}

impl ser::SerializeMap for Record<'_> {
    type Ok = Made;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let key = Serializer::nested(self.cx, key)?;
        if key.is_object() {
            return Err(ser::Error::custom("a map's key must be a string or a number"));
        }
        self.key = Some(self.cx.attempt(|rt| rt.to_key(key))?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let key = self.key.take().ok_or_else(|| <Error as ser::Error>::custom("a map's value came before its key"))?;
        let value = Serializer::nested(self.cx, value).map_err(|error| error.within(key))?;
        define(self.cx, self.object, key, value)
    }

    fn end(self) -> Result<Made> {
        tagged(self.cx, self.variant, self.object.into())
    }
}

macro_rules! structs {
    ($($trait:ident)*) => {$(
        impl ser::$trait for Record<'_> {
            type Ok = Made;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
                self.key = Some(self.cx.engine().key(name));
                ser::SerializeMap::serialize_value(self, value)
            }

            fn end(self) -> Result<Made> {
                ser::SerializeMap::end(self)
            }
        }
    )*};
}
structs!(SerializeStruct SerializeStructVariant);
