//! The iterator protocol, and the keys of `for…in`.

use crate::{
    ArrayObject, Attributes, Builtin, Call, ElementsKind, Gc, JsResult, Key, KeyedSite, Kind, List, NativeFunction,
    Obj, Profile, Protector, Runtime, ShapeId, Storage, Throw, Trace, Tracer, TypedArray, Value, names,
};
use rustc_hash::FxHashSet;

/// An open iterator. An array that iterates as the built-ins say needs no iterator object.
#[derive(Clone, Copy)]
pub struct IteratorRecord {
    /// The iterator, or that array.
    pub iterator: Value,
    /// The `next` method, or as an int32 the array's next index.
    pub cursor: Value,
}

impl Trace for IteratorRecord {
    fn trace(&self, tracer: &mut Tracer) {
        [self.iterator, self.cursor].trace(tracer);
    }
}

/// The words of a list of keys for `for…in`.
pub struct KeyListLayout;

impl KeyListLayout {
    /// An int32: while the object has this shape, it has every key, in the slot that the list gives.
    pub const SHAPE: usize = 0;
    /// An int32.
    pub const COUNT: usize = 1;
    /// Pairs of a string and an int32 [`crate::Slot`], which is negative for an accessor.
    pub const FIRST_PAIR: usize = 2;

    /// The key with this index, or past the last one the hole.
    pub fn key(keys: Gc<Storage>, index: i32) -> Value {
        keys.element(KeyListLayout::FIRST_PAIR + index as usize * 2)
    }
}

pub(crate) fn key_list_shape(keys: Gc<Storage>) -> ShapeId {
    keys.element(KeyListLayout::SHAPE).as_int().map_or(ShapeId::NONE, |shape| ShapeId(shape as u32))
}

impl Runtime {
    /// Zero for an array or typed array that can be stepped by index, else `undefined`.
    #[inline]
    pub fn iterator_cursor(&mut self, source: Value) -> Value {
        let is_plain = source.as_object().is_some_and(|object| match object.elements_kind().element_type() {
            Some(element) => {
                let prototype = self.existing_builtin(Builtin::typed_array_prototype(element));
                !self.shapes[object.shape()].has_properties()
                    && prototype.is_some()
                    && self.shapes.prototype(object.shape()) == prototype
            }
            None => {
                self.has_plain_array_shape(object)
                    || object.kind() == Kind::Array
                        && object.shape() == self.common_shape(crate::CommonShape::MatchArray)
            }
        });
        if is_plain && self.is_intact(Protector::ArrayIteration) { Value::int(0) } else { Value::UNDEFINED }
    }

    /// The checked result of `source[Symbol.iterator]()`.
    pub fn get_iterator_object(&mut self, source: Value) -> JsResult {
        let method = if source.is_nullish() { source } else { self.get_cached(source, names::SYMBOL_ITERATOR)? };
        if !method.is_callable() {
            return Err(self.subject_is_not(source, "iterable"));
        }
        self.call_iterator_method(method, source)
    }

    /// Calls what `source` has for `Symbol.iterator`, and checks the result.
    pub fn call_iterator_method(&mut self, method: Value, source: Value) -> JsResult {
        let iterator = self.call(method, source, &[])?;
        if iterator.is_object() {
            Ok(iterator)
        } else {
            Err(self.type_error("Result of the Symbol.iterator method is not an object"))
        }
    }

    /// `iterator.next`, as a cursor that cannot be taken for an index.
    pub fn get_next_method(&mut self, iterator: Value) -> JsResult {
        self.get_cached(iterator, names::NEXT).map(|next| if next.is_number() { Value::NULL } else { next })
    }

    /// <https://tc39.es/ecma262/#sec-getiterator>
    pub fn open_iterator(&mut self, source: Value) -> JsResult<IteratorRecord> {
        let cursor = self.iterator_cursor(source);
        if cursor.is_int() {
            return Ok(IteratorRecord { iterator: source, cursor });
        }
        let iterator = self.get_iterator_object(source)?;
        Ok(IteratorRecord { iterator, cursor: self.get_next_method(iterator)? })
    }

    /// <https://tc39.es/ecma262/#sec-iteratorstepvalue>
    pub fn step_iterator(&mut self, record: &mut IteratorRecord) -> JsResult<Option<Value>> {
        let cursor = record.cursor;
        record.cursor = Runtime::advance_cursor(cursor);
        self.iterator_value_at(None, record.iterator, cursor).map(|value| (!value.is_hole()).then_some(value))
    }

    #[inline]
    pub fn advance_cursor(cursor: Value) -> Value {
        cursor.as_int().map_or(cursor, |index| Value::int(index.wrapping_add(1)))
    }

    /// The value that a step from `cursor` gives, or the hole.
    #[inline]
    pub fn iterator_value_at(&mut self, site: Option<&KeyedSite>, iterator: Value, cursor: Value) -> JsResult {
        let Some((index, object)) = cursor.as_int().zip(iterator.as_object()) else {
            site.inspect(|site| site.note(Profile::OTHER));
            return self.call_next(iterator, cursor);
        };
        site.inspect(|site| site.note(Profile::of(object.elements_kind())));
        let length = match object.to::<TypedArray>() {
            Some(array) => array.checked_len(),
            None => object.to::<ArrayObject>().map(|array| array.length() as usize),
        };
        match length {
            Some(length) if (index as u32 as usize) < length => self.get_keyed(site, iterator, (index as u32).into()),
            Some(_) => Ok(Value::HOLE),
            None => Err(self.type_error("Cannot iterate over a detached ArrayBuffer")),
        }
    }

    fn call_next(&mut self, iterator: Value, next: Value) -> JsResult {
        if let Some(callee) = next.to::<NativeFunction>()
            && let Some(step) = callee.spec.step
        {
            self.check_stack()?;
            let call = Call { callee, this: iterator, new_target: Value::UNDEFINED, args: &[] };
            return self.in_realm(callee.realm, |rt| step(rt, &call));
        }
        let result = self.call(next, iterator, &[])?;
        self.iterator_result_value(result)
    }

    /// The value of an iterator result, or the hole if it is done.
    pub fn iterator_result_value(&mut self, result: Value) -> JsResult {
        self.check_iterator_result(result)?;
        if self.get_cached(result, names::DONE)?.is_truthy() {
            Ok(Value::HOLE)
        } else {
            self.get_cached(result, names::VALUE)
        }
    }

    pub fn check_iterator_result(&mut self, result: Value) -> JsResult<()> {
        if result.is_object() {
            return Ok(());
        }
        let message = format!("Iterator result {} is not an object", self.describe_value(result));
        Err(self.type_error(message))
    }

    /// <https://tc39.es/ecma262/#sec-iteratorclose>, for a normal completion.
    pub fn close_iterator(&mut self, record: IteratorRecord) -> JsResult<()> {
        if record.cursor.is_int() {
            return Ok(());
        }
        let Some(method) = self.get_method(record.iterator, names::RETURN)? else { return Ok(()) };
        let result = self.call(method, record.iterator, &[])?;
        self.check_iterator_result(result)
    }

    /// Closes an iterator, dropping any error that causes but an interrupt.
    pub fn close_iterator_quietly(&mut self, record: IteratorRecord) -> JsResult<()> {
        let location = self.exception_location.take();
        self.close_iterator(record).or_else(|throw| self.catch(throw).map(drop))?;
        self.exception_location = location;
        Ok(())
    }

    /// Closes an iterator because of an exception, which then goes on.
    pub fn close_iterator_and_throw(&mut self, record: IteratorRecord, throw: Throw) -> Throw {
        let closed = self.catch(throw).and_then(|exception| self.close_iterator_quietly(record).map(|()| exception));
        closed.map_or_else(|interrupt| interrupt, |exception| self.rethrow(exception))
    }

    /// Visits each value of an iterable, and closes its iterator if `visit` throws.
    pub fn for_each_value(
        &mut self,
        iterable: Value,
        mut visit: impl FnMut(&mut Runtime, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        let mut record = self.open_iterator(iterable)?;
        while let Some(value) = self.step_iterator(&mut record)? {
            visit(self, value).map_err(|throw| self.close_iterator_and_throw(record, throw))?;
        }
        Ok(())
    }

    /// The keys of an object whose enumerable properties are all named, hold data, and are known from its shape.
    pub fn plain_key_list(&mut self, object: Obj) -> JsResult<Option<Gc<Storage>>> {
        if self.shapes[object.shape()].has_unusual { Ok(None) } else { self.own_key_list(object) }
    }

    /// The own enumerable names, as a [`KeyListLayout`], of an object that has no elements and a shared shape.
    pub fn own_key_list(&mut self, object: Obj) -> JsResult<Option<Gc<Storage>>> {
        let shape = object.shape();
        if object.elements_kind() != ElementsKind::None || self.shapes[shape].is_unique() {
            return Ok(None);
        } else if let Some(keys) = self.shapes[shape].key_list {
            return Ok(Some(keys));
        }
        let mut pairs = List::new();
        for property in self.shapes[shape].properties() {
            if property.attributes.has(Attributes::ENUMERABLE) && property.key.as_name().is_some() {
                let slot = if property.attributes.has(Attributes::ACCESSOR) { -1 } else { property.slot.0 as i32 };
                pairs.extend(self, &[property.key.to_value(), Value::int(slot)])?;
            }
        }
        let keys = self.new_key_list(shape, &pairs);
        self.tenure(keys.into());
        Ok(Some(*self.shapes[shape].key_list.insert(keys)))
    }

    /// The key with this index in a key list, and the object's value for it as of now.
    #[inline]
    pub fn listed_entry(&mut self, object: Obj, keys: Gc<Storage>, index: usize) -> JsResult<Option<(Key, Value)>> {
        let Some([name, slot, ..]) = keys.values().get(KeyListLayout::FIRST_PAIR + index * 2..) else {
            return Ok(None);
        };
        let Some((key, slot)) = Key::from_value(name.get()).zip(slot.get().as_int()) else { return Ok(None) };
        if slot >= 0 && object.shape() == key_list_shape(keys) {
            return Ok(Some((key, object.slot(crate::Slot(slot as u32)).get())));
        }
        self.get(object, key).map(|value| Some((key, value)))
    }

    fn new_key_list(&mut self, shape: ShapeId, pairs: &List) -> Gc<Storage> {
        let keys = self.new_storage_with(Kind::KeyList, KeyListLayout::FIRST_PAIR + pairs.len(), &[]);
        keys.store(self, KeyListLayout::SHAPE, Value::int(shape.0 as i32));
        keys.store(self, KeyListLayout::COUNT, (pairs.len() / 2).into());
        keys.copy_from(self, KeyListLayout::FIRST_PAIR, pairs.storage, 0, pairs.len());
        keys
    }

    /// Whether an object or its prototypes may have enumerable keys.
    fn may_enumerate(&self, first: Option<Obj>) -> bool {
        let mut chain = std::iter::successors(first, |object| self.shapes.prototype(object.shape()));
        chain.any(|object| self.shapes[object.shape()].has_enumerable || object.may_have_elements())
    }

    /// <https://tc39.es/ecma262/#sec-enumerate-object-properties>
    pub fn for_in_keys(&mut self, object: Obj) -> JsResult<Gc<Storage>> {
        if !self.may_enumerate(self.shapes.prototype(object.shape()))
            && let Some(keys) = self.own_key_list(object)?
        {
            return Ok(keys);
        }
        // `visited` keeps alive the keys of the objects passed so far. They go into `shadowing` only when a later
        // object has a key to test, which is rare.
        let (mut pairs, mut visited, mut shadowing) = (List::new(), List::new(), FxHashSet::default());
        let (mut holder, mut shadowing_count) = (Some(object), 0);
        while let Some(current) = holder.filter(|_| self.may_enumerate(holder)) {
            let keys = self.own_keys(current)?;
            for key in keys.iter().map(|&key| Key::listed(key)).filter(|key| key.as_symbol().is_none()) {
                if self.is_own_enumerable(current, key)? == Some(true) {
                    shadowing.extend(visited[std::mem::replace(&mut shadowing_count, visited.len())..].iter().copied());
                    if !shadowing.contains(&key.to_value()) {
                        let name = self.key_to_script(key);
                        pairs.extend(self, &[name, Value::int(-1)])?;
                    }
                }
            }
            visited.extend(self, &keys)?;
            holder = self.get_prototype_of(current)?;
        }
        Ok(self.new_key_list(ShapeId::NONE, &pairs))
    }

    /// The index of the first key from `index` on that the object still has, or one past the last.
    #[inline]
    pub fn for_in_next(&mut self, object: Obj, keys: Gc<Storage>, index: i32) -> JsResult<i32> {
        let count = keys.element(KeyListLayout::COUNT).as_int().unwrap_or(0);
        for index in index..count {
            let name = KeyListLayout::key(keys, index);
            if object.shape() == key_list_shape(keys) || self.has_keyed(None, object.into(), name)? {
                return Ok(index);
            }
        }
        Ok(count)
    }
}
