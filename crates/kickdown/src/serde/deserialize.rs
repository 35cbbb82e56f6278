//! From JavaScript to Rust.
//!
//! Getters may run meanwhile, and so collections. A `Deserialize` may keep our state anywhere, so each value that is
//! being read stays in one list on the stack of [`from_raw`].

use crate::object::enumerable_keys;
use crate::{Context, Engine, Error, Raw, Result};
use kickdown_runtime::{ArrayObject, ElementType, Gc, Key, List, MAX_SAFE_INTEGER, Obj, Storage, TypedArray, Units};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

pub fn from_raw<T: DeserializeOwned>(cx: &mut Context, value: Raw) -> Result<T> {
    let mut reader = Reader { cx, open: List::new() };
    reader.read(value, std::marker::PhantomData)
}

struct Reader<'a> {
    cx: &'a mut Context,
    open: List,
}

impl<'a> Reader<'a> {
    /// Does `work` with `value` kept alive.
    fn holding<T>(&mut self, value: Raw, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.open.len();
        if value.is_cell() {
            self.cx.attempt(|rt| rt.check_stack().and_then(|()| self.open.push(rt, value)))?;
        }
        let result = work(self);
        self.open.truncate(depth);
        result
    }

    fn read<'de, T: DeserializeSeed<'de>>(&mut self, value: Raw, seed: T) -> Result<T::Value> {
        self.holding(value, |reader| seed.deserialize(Deserializer { reader, value, is_key: false }))
    }

    /// Visits an object's enumerable properties.
    fn with_entries<T>(&mut self, object: Obj, visit: impl FnOnce(Entries<'_, 'a>) -> Result<T>) -> Result<T> {
        let keys = self.cx.attempt(|rt| match rt.own_key_list(object)? {
            Some(list) => Ok(Keys::Listed(list)),
            None => enumerable_keys(rt, object).map(|keys| Keys::Collected(rt.array_from_list(keys))),
        })?;
        let kept = match keys {
            Keys::Listed(list) => list.into(),
            Keys::Collected(array) => array.into(),
        };
        // The second place is for the value between its key and itself.
        self.holding(kept, |reader| {
            reader.holding(kept, |reader| {
                visit(Entries { place: reader.open.len() - 1, reader, object, keys, next: 0, key: None })
            })
        })
    }
}

struct Deserializer<'r, 'a> {
    reader: &'r mut Reader<'a>,
    value: Raw,
    /// It is a property's name, which may stand for a number.
    is_key: bool,
}

macro_rules! numeric_keys {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match self.value.as_string().filter(|_| self.is_key).and_then(|key| key.to_rust(self.reader.cx.engine()).parse().ok()) {
                Some(number) => visitor.$visit(number),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Deserializer<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (value, rt) = (self.value, self.reader.cx.engine());
        if let Some(number) = value.as_number() {
            let is_integer =
                number.abs() <= MAX_SAFE_INTEGER as f64 && (number as i64 as f64).to_bits() == number.to_bits();
            return if is_integer { visitor.visit_i64(number as i64) } else { visitor.visit_f64(number) };
        } else if let Some(string) = value.as_string() {
            return match string.units(rt) {
                Units::Latin1(bytes) if bytes.is_ascii() => {
                    visitor.visit_str(std::str::from_utf8(bytes).unwrap_or_default())
                }
                units => visitor.visit_string(units.to_string()),
            };
        } else if let Some(bigint) = value.as_bigint().map(Gc::get) {
            return match (
                (&bigint.value).try_into(),
                (&bigint.value).try_into(),
                (&bigint.value).try_into(),
                (&bigint.value).try_into(),
            ) {
                (Ok(integer), ..) => visitor.visit_i64(integer),
                (_, Ok(integer), ..) => visitor.visit_u64(integer),
                (_, _, Ok(integer), _) => visitor.visit_i128(integer),
                (.., Ok(integer)) => visitor.visit_u128(integer),
                _ => Err(de::Error::custom("the BigInt does not fit in 128 bits")),
            };
        }
        match (value.as_object().filter(|object| !object.is_callable()), value.as_bool()) {
            (_, Some(flag)) => visitor.visit_bool(flag),
            _ if value.is_nullish() => visitor.visit_unit(),
            (None, _) => Err(de::Error::invalid_type(de::Unexpected::Other(&rt.describe_value(value)), &visitor)),
            (Some(object), _)
                if object.to::<TypedArray>().is_some() || self.reader.cx.attempt(|rt| rt.is_array(value))? =>
            {
                let length = self.reader.cx.attempt(|rt| rt.length_of(object))?;
                // A sparse array takes no memory for its length, but its copy would.
                self.reader.cx.attempt(|rt| rt.reserve_memory((length as usize).saturating_mul(8)))?;
                let mut elements = Elements { reader: self.reader, object, indices: 0..length };
                let result = visitor.visit_seq(&mut elements)?;
                if elements.indices.is_empty() {
                    Ok(result)
                } else {
                    Err(de::Error::invalid_length(length as usize, &"fewer elements"))
                }
            }
            (Some(object), _) => self.reader.with_entries(object, |entries| visitor.visit_map(entries)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self
            .value
            .to::<TypedArray>()
            .filter(|array| array.element_type == ElementType::Uint8 && !array.buffer.is_shared())
        {
            Some(array) => visitor.visit_bytes(array.bytes_mut(self.reader.cx.engine())),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match (self.value.as_string(), self.value.as_object()) {
            (Some(name), _) => visitor.visit_enum(name.to_rust(self.reader.cx.engine()).into_deserializer()),
            (_, Some(object)) => self
                .reader
                .with_entries(object, |entries| visitor.visit_enum(de::value::MapAccessDeserializer::new(entries))),
            _ => self.deserialize_any(visitor),
        }
    }

    /// Skipping needs no look, so a function or a cycle in a property that is not wanted does no harm.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    numeric_keys! {
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64 deserialize_i128 visit_i128
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64 deserialize_u128 visit_u128
        deserialize_bool visit_bool
    }

    serde::forward_to_deserialize_any! { f32 f64 char str string unit unit_struct seq tuple tuple_struct map struct identifier }
}

struct Elements<'r, 'a> {
    reader: &'r mut Reader<'a>,
    object: Obj,
    indices: std::ops::Range<u64>,
}

impl<'de> de::SeqAccess<'de> for Elements<'_, '_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(index) = self.indices.next() else { return Ok(None) };
        let value = self.reader.cx.attempt(|rt| rt.check_stack().and_then(|()| rt.get_index(self.object, index)))?;
        self.reader.read(value, seed).map(Some).map_err(|error| error.within(format_args!("element {index}")))
    }

    fn size_hint(&self) -> Option<usize> {
        self.indices.size_hint().1
    }
}

#[derive(Clone, Copy)]
enum Keys {
    /// From the object's shape.
    Listed(Gc<Storage>),
    Collected(Gc<ArrayObject>),
}

struct Entries<'r, 'a> {
    reader: &'r mut Reader<'a>,
    object: Obj,
    keys: Keys,
    next: usize,
    /// The last key given, and where in the reader's list its value waits.
    key: Option<Key>,
    place: usize,
}

impl Entries<'_, '_> {
    fn entry(rt: &mut Engine, object: Obj, keys: Keys, index: usize) -> kickdown_runtime::JsResult<Option<(Key, Raw)>> {
        match keys {
            Keys::Listed(list) => rt.listed_entry(object, list, index),
            Keys::Collected(array) => {
                Key::from_value(array.element(index)).map(|key| Ok((key, rt.get(object, key)?))).transpose()
            }
        }
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        loop {
            let Some((key, value)) =
                self.reader.cx.attempt(|rt| Entries::entry(rt, self.object, self.keys, self.next))?
            else {
                return Ok(None);
            };
            self.next += 1;
            // As in JSON, such a property is not there.
            if !value.is_undefined() {
                self.key = Some(key);
                self.reader.open.set(self.reader.cx.engine(), self.place, value);
                let name = self.reader.cx.engine().key_to_script(key);
                // Reading a string neither allocates nor runs a script.
                return seed.deserialize(Deserializer { reader: self.reader, value: name, is_key: true }).map(Some);
            }
        }
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        let key = self
            .key
            .take()
            .ok_or_else(|| <Error as de::Error>::custom("a map's value was asked for before its key"))?;
        let value = self.reader.open[self.place];
        seed.deserialize(Deserializer { reader: self.reader, value, is_key: false }).map_err(|error| error.within(key))
    }
}
