//! Reading and writing the elements of array-like objects, directly where that cannot be told apart.

use crate::prelude::*;
use std::ops::Range;

/// An array-like object, with the length that a method read at its start.
#[derive(Clone, Copy)]
pub struct Items {
    pub object: Obj,
    pub length: u64,
    /// For the methods of typed arrays, which see `undefined` where those of arrays see a hole.
    is_typed: bool,
}

impl Items {
    #[inline]
    pub fn of(rt: &mut Runtime, value: Value) -> JsResult<Items> {
        let object = rt.to_object(value)?;
        Ok(Items { object, length: rt.length_of(object)?, is_typed: false })
    }

    #[inline]
    pub fn of_receiver<const TYPED: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Items> {
        if !TYPED {
            return Items::of(rt, call.this);
        }
        let array = crate::binary::this_array(rt, call)?;
        Ok(Items { object: array.object(), length: array.len() as u64, is_typed: true })
    }

    #[inline]
    pub fn value(self) -> Value {
        self.object.into()
    }

    /// The dense array that this is, if it still has its length.
    #[inline]
    pub fn dense(self, rt: &Runtime) -> Option<Gc<ArrayObject>> {
        rt.as_dense_array(self.value()).filter(|array| u64::from(array.length()) == self.length)
    }

    /// Like [`Items::dense`], for an array that may be changed directly and has room for `added` more elements.
    #[inline]
    pub fn writable(self, rt: &Runtime, added: usize) -> Option<Gc<ArrayObject>> {
        let has_room = self.length + added as u64 <= Storage::MAX_CAPACITY as u64;
        rt.as_writable_array(self.value()).filter(|array| has_room && u64::from(array.length()) == self.length)
    }

    #[inline]
    pub fn get(self, rt: &mut Runtime, index: u64) -> JsResult {
        rt.get_index(self.object, index)
    }

    /// HasProperty, and then Get.
    #[inline]
    pub fn present(self, rt: &mut Runtime, index: u64) -> JsResult<Option<Value>> {
        let array = self.object.to::<ArrayObject>().filter(|array| array.elements_kind().is_array());
        match array.map(|array| array.element(index as usize)) {
            Some(value) if !value.is_hole() => Ok(Some(value)),
            _ => self.look_up(rt, index),
        }
    }

    fn look_up(self, rt: &mut Runtime, index: u64) -> JsResult<Option<Value>> {
        rt.check_stack()?;
        if self.is_typed {
            return self.get(rt, index).map(Some);
        }
        let inherits_nothing =
            rt.as_dense_array(self.value()).is_some() && rt.is_intact(Protector::NoInheritedElements);
        if inherits_nothing && index < u64::from(u32::MAX) {
            return Ok(None);
        }
        let key = rt.index_key(index);
        if !self.object.kind().is_exotic()
            && let Some(Descriptor { value: value @ Some(_), .. }) = rt.get_own_property(self.object, key)?
        {
            return Ok(value);
        }
        rt.has_property(self.object, key)?.then(|| rt.get(self.object, key)).transpose()
    }

    /// Assigns an element, or with `None` deletes it.
    pub fn put(self, rt: &mut Runtime, index: u64, value: Option<Value>) -> JsResult<()> {
        rt.check_stack()?;
        match value {
            Some(value) => rt.set_keyed(None, self.value(), index.into(), value, true),
            None => {
                let key = rt.index_key(index);
                rt.delete_or_throw(self.object, key)
            }
        }
    }

    pub fn set_length(self, rt: &mut Runtime, length: u64) -> JsResult<()> {
        rt.set(self.object, names::LENGTH, length.into())
    }
}

/// Throws if an array-like object would grow past the safe integers.
pub fn checked_length(rt: &mut Runtime, length: u64) -> JsResult<u64> {
    if length > MAX_SAFE_INTEGER { Err(rt.type_error("Invalid array length")) } else { Ok(length) }
}

/// The array that a method makes.
#[derive(Clone, Copy)]
pub struct Output {
    object: Obj,
    /// No script can see it yet. So it starts empty, whatever its length is to be, and stays packed as it fills.
    is_private: bool,
}

trace_fields!(Output, object);

impl Output {
    /// <https://tc39.es/ecma262/#sec-arraycreate>
    #[inline]
    pub fn plain(rt: &mut Runtime, length: u64) -> JsResult<Output> {
        if length > u64::from(u32::MAX) {
            return Err(rt.range_error("Invalid array length"));
        }
        Ok(Output { object: rt.new_array(&[]).object(), is_private: true })
    }

    /// Constructs with the length, if there is one. Anything but a constructor stands for `Array`.
    pub fn construct(rt: &mut Runtime, constructor: Value, length: Option<u64>) -> JsResult<Output> {
        if constructor == rt.builtin(Builtin::Array).into() || !constructor.is_constructor() {
            return Output::plain(rt, length.unwrap_or(0));
        }
        let object = rt.construct(constructor, length.map(Value::from).as_slice(), constructor)?;
        Ok(Output { object: rt.to_object(object)?, is_private: false })
    }

    /// <https://tc39.es/ecma262/#sec-arrayspeciescreate>
    #[inline]
    pub fn species(rt: &mut Runtime, original: Obj, length: u64) -> JsResult<Output> {
        if rt.has_plain_array_shape(original) && rt.is_intact(Protector::ArraySpecies) {
            return Output::plain(rt, length);
        }
        match Output::species_constructor(rt, original.into())? {
            Value::UNDEFINED => Output::plain(rt, length),
            constructor if constructor.is_constructor() => Output::construct(rt, constructor, Some(length)),
            other => Err(rt.value_is_not(other, "a constructor")),
        }
    }

    fn species_constructor(rt: &mut Runtime, original: Value) -> JsResult {
        if !rt.is_array(original)? {
            return Ok(Value::UNDEFINED);
        }
        let constructor = rt.get_cached(original, names::CONSTRUCTOR)?;
        let Some(object) = constructor.as_object() else { return Ok(constructor) };
        let is_foreign = object.to::<NativeFunction>().is_some_and(|native| native.realm != rt.realm());
        if is_foreign && rt.builtin_identity(object) == Some(Builtin::Array) {
            return Ok(Value::UNDEFINED);
        }
        let species = rt.get_cached(constructor, names::SYMBOL_SPECIES)?;
        Ok(if species.is_null() { Value::UNDEFINED } else { species })
    }

    #[inline]
    pub fn value(self) -> Value {
        self.object.into()
    }

    /// The array, if elements can be appended to it directly from `index` on.
    #[inline]
    fn appendable(self, index: u64) -> Option<Gc<ArrayObject>> {
        let array = self.object.to::<ArrayObject>().filter(|_| self.is_private)?;
        (array.elements_kind().is_array() && u64::from(array.length()) == index).then_some(array)
    }

    /// Makes room for `count` elements that are to come from `source`, unless that may be sparse.
    #[inline]
    pub fn reserve(self, rt: &mut Runtime, source: Items, count: u64) {
        if count <= 1024 || source.dense(rt).is_some() {
            self.reserve_exactly(rt, count);
        }
    }

    #[inline]
    pub fn reserve_exactly(self, rt: &mut Runtime, count: u64) {
        if self.appendable(0).is_some() && count <= Storage::MAX_CAPACITY as u64 {
            rt.reserve_elements(self.object, count as usize);
        }
    }

    /// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    #[inline(always)]
    pub fn define(self, rt: &mut Runtime, index: u64, value: Value) -> JsResult<()> {
        let Some(array) = self.appendable(index) else { return self.define_property(rt, index, value) };
        array.push(rt, value);
        Ok(())
    }

    fn define_property(self, rt: &mut Runtime, index: u64, value: Value) -> JsResult<()> {
        let key = rt.index_key(index);
        rt.create_data_property_or_throw(self.object, key, value)
    }

    /// Defines a range of `source` from `to` on. Holes stay holes unless `fills_holes`.
    pub fn copy(self, rt: &mut Runtime, to: u64, source: Items, range: Range<u64>, fills_holes: bool) -> JsResult<()> {
        let count = range.end - range.start;
        let keeps_holes = !fills_holes && rt.is_intact(Protector::NoInheritedElements);
        if let Some((target, array)) = self.appendable(to).zip(source.object.to::<ArrayObject>())
            && (array.elements_kind().is_packed() || array.elements_kind().is_array() && keeps_holes)
            && range.end <= array.length().into()
            && to + count <= Storage::MAX_CAPACITY as u64
        {
            target.extend_from(rt, array, range.start as usize..range.end as usize);
            return Ok(());
        }
        self.reserve(rt, source, count);
        for (to, from) in (to..).zip(range) {
            let value = if fills_holes { Some(source.get(rt, from)?) } else { source.present(rt, from)? };
            value.map_or(Ok(()), |value| self.define(rt, to, value))?;
        }
        Ok(())
    }

    /// Gives the array, having assigned its length.
    #[inline]
    pub fn finish(self, rt: &mut Runtime, length: u64) -> JsResult {
        if self.appendable(length).is_none() {
            rt.set(self.object, names::LENGTH, length.into())?;
        }
        Ok(self.value())
    }

    /// Gives the array, whose constructor was told this length.
    #[inline]
    pub fn finish_as_made(self, rt: &mut Runtime, length: u64) -> JsResult {
        if self.is_private { self.finish(rt, length) } else { Ok(self.value()) }
    }
}
