//! Listing and copying properties.

use super::Own;
use crate::{
    ArrayObject, Attributes, JsResult, Key, Kind, List, Obj, PrimitiveWrapper, Runtime, TypedArray, Value, names,
};

impl Runtime {
    /// `[[OwnPropertyKeys]]`. Each value is a [`Key::to_value`], so indices are numbers: read them with [`Key::listed`].
    pub fn own_keys(&mut self, object: Obj) -> JsResult<List> {
        if let Some(methods) = object.exotic_methods() {
            return self.check_stack().and_then(|()| (methods.own_keys)(self, object));
        }
        self.reify_function(object);
        let mut keys = List::new();
        let implicit_count = match Value::from(object).data::<PrimitiveWrapper>() {
            Some(wrapper) => wrapper.0.as_string().map_or(0, |string| string.len()),
            None => object.to::<TypedArray>().map_or(0, |array| array.len()),
        };
        let (indices, properties) = (object.stored_indices(), self.shapes[object.shape()].properties());
        keys.reserve(self, implicit_count + indices.len() + properties.len() + 1)?;
        for index in (0..implicit_count as u32).chain(indices) {
            keys.push(self, index)?;
        }
        if object.kind() == Kind::Array {
            keys.push(self, names::LENGTH.to_value())?;
        }
        let named = properties.iter().map(|property| property.key).filter(|key| !key.is_private());
        for key in
            named.clone().filter(|key| key.as_name().is_some()).chain(named.filter(|key| key.as_name().is_none()))
        {
            keys.push(self, key.to_value())?;
        }
        Ok(keys)
    }

    /// Whether an own property is enumerable, or `None` if there is none.
    pub fn is_own_enumerable(&mut self, object: Obj, key: Key) -> JsResult<Option<bool>> {
        // Asking must not make a built-in's lazy properties.
        if let Some(property) = key.as_index().is_none().then(|| self.shapes[object.shape()].find(key)).flatten() {
            return Ok(Some(property.attributes.has(Attributes::ENUMERABLE)));
        }
        Ok(match self.lookup_own(object, key) {
            Own::Exotic(_) => self.get_own_property(object, key)?.map(|property| property.enumerable == Some(true)),
            own => own.stored(object).map(|(_, attributes)| attributes.has(Attributes::ENUMERABLE)),
        })
    }

    /// <https://tc39.es/ecma262/#sec-copydataproperties>
    pub fn copy_data_properties(&mut self, target: Obj, source: Value, excluded: &[Value]) -> JsResult<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = self.to_object(source)?;
        let mut excluded_keys = List::new();
        for &value in excluded {
            let key = self.to_key(value)?;
            excluded_keys.push(self, key.to_value())?;
        }
        if let Some(keys) = self.plain_key_list(source)? {
            // Neither reading nor defining runs a script: the target is a literal's.
            for index in 0.. {
                let Some((key, value)) = self.listed_entry(source, keys, index)? else { break };
                if !excluded_keys.contains(&key.to_value()) {
                    self.define_named(None, target.into(), key, value)?;
                }
            }
            return Ok(());
        }
        for key in self.own_keys(source)?.iter().map(|&key| Key::listed(key)) {
            if !excluded_keys.contains(&key.to_value()) && self.is_own_enumerable(source, key)? == Some(true) {
                let value = self.get(source, key)?;
                self.create_data_property_or_throw(target, key, value)?;
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-lengthofarraylike>
    #[inline]
    pub fn length_of(&mut self, object: Obj) -> JsResult<u64> {
        if let Some(array) = object.to::<ArrayObject>().filter(|_| object.kind() == Kind::Array) {
            return Ok(array.length().into());
        }
        let length = self.get_cached(object.into(), names::LENGTH)?;
        self.to_length(length)
    }

    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>
    pub fn list_from_array_like(&mut self, value: Value) -> JsResult<List> {
        let (object, length) = self.array_like(value)?;
        self.list_from_elements(object, length)
    }

    fn array_like(&mut self, value: Value) -> JsResult<(Obj, u64)> {
        match value.as_object() {
            Some(object) => Ok((object, self.length_of(object)?)),
            None => Err(self.type_error("CreateListFromArrayLike called on non-object")),
        }
    }

    /// Gives `work` the arguments for `apply` and its like. A few need no allocation.
    pub fn with_arguments(
        &mut self,
        array_like: Value,
        work: impl FnOnce(&mut Runtime, &[Value]) -> JsResult,
    ) -> JsResult {
        let ((object, length), mut few) = (self.array_like(array_like)?, [Value::UNDEFINED; 8]);
        if let Some(args) = few.get_mut(..length as usize) {
            for (index, argument) in args.iter_mut().enumerate() {
                *argument = self.get_index(object, index as u64)?;
            }
            return work(self, args);
        } else if length > Runtime::MAX_ARGUMENTS as u64 {
            return Err(self.range_error("Too many arguments in function call"));
        }
        let args = self.list_from_elements(object, length)?;
        work(self, &args)
    }

    fn list_from_elements(&mut self, object: Obj, length: u64) -> JsResult<List> {
        let mut list = List::new();
        list.reserve(self, length as usize)?;
        for index in 0..length {
            let element = self.get_index(object, index)?;
            list.push(self, element)?;
        }
        Ok(list)
    }
}
