//! The internal methods of objects. <https://tc39.es/ecma262/#sec-ordinary-object-internal-methods-and-internal-slots>

use super::Own;
use crate::shape::Naming;
use crate::{
    AccessorPair, ArrayObject, Attributes, Builtin, Descriptor, Gc, Integrity, JsResult, Key, Kind, Obj, Object,
    Runtime, ShapeId, Throw, TypedArray, Value, names,
};

impl Runtime {
    #[inline]
    pub fn get_prototype_of(&mut self, object: Obj) -> JsResult<Option<Obj>> {
        match object.exotic_methods() {
            Some(methods) => self.check_stack().and_then(|()| (methods.get_prototype_of)(self, object)),
            None => Ok(self.shapes.prototype(object.shape())),
        }
    }

    pub fn set_prototype_of(&mut self, object: Obj, prototype: Option<Obj>) -> JsResult<bool> {
        if let Some(methods) = object.exotic_methods() {
            return self.check_stack().and_then(|()| (methods.set_prototype_of)(self, object, prototype));
        }
        if prototype == self.shapes.prototype(object.shape()) {
            return Ok(true);
        }
        let is_immutable = self.builtin_identity(object) == Some(Builtin::ObjectPrototype);
        let mut chain = std::iter::successors(prototype, |ancestor| self.shapes.prototype(ancestor.shape()));
        let is_cycle =
            prototype == Some(object) || object.header().has(Object::PROTOTYPE) && chain.any(|link| link == object);
        if is_immutable || is_cycle || object.header().has(Object::NOT_EXTENSIBLE) {
            return Ok(false);
        }
        self.replace_prototype(object, prototype);
        Ok(true)
    }

    pub fn is_extensible(&mut self, object: Obj) -> JsResult<bool> {
        match object.exotic_methods() {
            Some(methods) => self.check_stack().and_then(|()| (methods.is_extensible)(self, object)),
            None => Ok(!object.header().has(Object::NOT_EXTENSIBLE)),
        }
    }

    pub fn prevent_extensions(&mut self, object: Obj) -> JsResult<bool> {
        if let Some(methods) = object.exotic_methods() {
            return self.check_stack().and_then(|()| (methods.prevent_extensions)(self, object));
        }
        let is_possible = object.to::<TypedArray>().is_none_or(|array| array.has_fixed_length());
        if is_possible {
            self.restrict(object, Integrity::NotExtensible);
        }
        Ok(is_possible)
    }

    pub fn get_own_property(&mut self, object: Obj, key: Key) -> JsResult<Option<Descriptor>> {
        match self.lookup_own(object, key) {
            Own::Exotic(methods) => self.check_stack().and_then(|()| (methods.get_own_property)(self, object, key)),
            own => Ok(own.stored(object).map(|(value, attributes)| Descriptor::new(value, attributes))),
        }
    }

    pub fn has_own_property(&mut self, object: Obj, key: Key) -> JsResult<bool> {
        match self.lookup_own(object, key) {
            Own::Exotic(_) => Ok(self.get_own_property(object, key)?.is_some()),
            own => Ok(matches!(own, Own::Named(_) | Own::Other(..))),
        }
    }

    /// The first object from `object` up that has, or stands in the way of, the key.
    #[inline]
    pub(crate) fn lookup(&mut self, mut object: Obj, key: Key) -> (Obj, Own) {
        loop {
            let own = self.lookup_own(object, key);
            match self.shapes.prototype(object.shape()) {
                Some(prototype) if matches!(own, Own::Absent) && !key.is_private() => object = prototype,
                _ => return (object, own),
            }
        }
    }

    pub fn has_property(&mut self, object: Obj, key: Key) -> JsResult<bool> {
        match self.lookup(object, key) {
            (holder, Own::Exotic(methods)) => {
                self.check_stack().and_then(|()| (methods.has_property)(self, holder, key))
            }
            (_, own) => Ok(matches!(own, Own::Named(_) | Own::Other(..))),
        }
    }

    #[inline]
    pub fn get(&mut self, object: Obj, key: Key) -> JsResult {
        self.get_with_receiver(object, key, object.into())
    }

    pub fn get_with_receiver(&mut self, object: Obj, key: Key, receiver: Value) -> JsResult {
        let (holder, own) = self.lookup(object, key);
        match (own.stored(holder), own) {
            (Some((value, attributes)), _) if !attributes.has(Attributes::ACCESSOR) => Ok(value),
            (Some((pair, _)), _) if !AccessorPair::stored(pair).getter.is_undefined() => {
                self.call(AccessorPair::stored(pair).getter, receiver, &[])
            }
            (_, Own::Exotic(methods)) => self.check_stack().and_then(|()| (methods.get)(self, holder, key, receiver)),
            (None, _) if key.is_private() => Err(self
                .type_error(format!("Cannot read private member {key} from an object whose class did not declare it"))),
            _ if key.is_private() => Err(self.type_error(format!("'{key}' was defined without a getter"))),
            _ => Ok(Value::UNDEFINED),
        }
    }

    /// An element of an array-like object.
    #[inline]
    pub fn get_index(&mut self, object: Obj, index: u64) -> JsResult {
        if object.elements_kind().is_array() {
            let value = object.elements().element(index as usize);
            if !value.is_hole() {
                return Ok(value);
            }
        } else if let Some(array) = object.to::<TypedArray>() {
            return Ok(array.element(self, index as usize).unwrap_or(Value::UNDEFINED));
        }
        self.check_stack()?;
        let key = self.index_key(index);
        self.get(object, key)
    }

    /// A property of any value. <https://tc39.es/ecma262/#sec-getv>
    pub fn get_value(&mut self, value: Value, key: Key) -> JsResult {
        if let Some(object) = value.as_object() {
            return self.get(object, key);
        }
        if let Some(string) = value.as_string() {
            if key == names::LENGTH {
                return Ok(string.len().into());
            } else if let Some(unit) = key.as_index().and_then(|index| string.units(self).get(index as usize)) {
                return Ok(self.string_from_unit(unit).into());
            }
        }
        match self.primitive_prototype(ShapeId::of(value)) {
            Some(prototype) => self.get_with_receiver(prototype, key, value),
            None => {
                let message = format!("Cannot read properties of {} (reading '{key}')", self.describe_value(value));
                Err(self.type_error(message))
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    pub fn get_method(&mut self, value: Value, key: Key) -> JsResult<Option<Value>> {
        let method = self.get_value(value, key)?;
        if method.is_nullish() { Ok(None) } else { self.expect_callable(method).map(Some) }
    }

    /// Assigns, and throws if that is refused.
    pub fn set(&mut self, object: Obj, key: Key, value: Value) -> JsResult<()> {
        self.set_value(object.into(), key, value, true, Naming::Computed)
    }

    /// Assigns to a property of any value. <https://tc39.es/ecma262/#sec-putvalue>
    pub(crate) fn set_value(
        &mut self,
        target: Value,
        key: Key,
        value: Value,
        strict: bool,
        naming: Naming,
    ) -> JsResult<()> {
        if target.is_nullish() {
            let message = format!("Cannot set properties of {} (setting '{key}')", self.describe_value(target));
            return Err(self.type_error(message));
        }
        let object = self.to_object(target)?;
        if self.set_named_as(object, key, value, target, naming)? || !strict && !key.is_private() {
            return Ok(());
        }
        Err(self.refused_assignment(object, key, target))
    }

    #[cold]
    fn refused_assignment(&mut self, object: Obj, key: Key, target: Value) -> Throw {
        let (holder, own) = self.lookup(object, key);
        let name = self.describe_value(target);
        self.type_error(match own.stored(holder) {
            None if key.is_private() => {
                format!("Cannot write private member {key} to an object whose class did not declare it")
            }
            Some((_, attributes)) if attributes.has(Attributes::ACCESSOR) => {
                format!("Cannot set property {key} of {name} which has only a getter")
            }
            Some((_, attributes)) if !attributes.has(Attributes::WRITABLE) => {
                format!("Cannot assign to read only property '{key}' of {name}")
            }
            _ if object.header().has(Object::NOT_EXTENSIBLE) => {
                format!("Cannot add property {key}, object is not extensible")
            }
            _ => format!("Cannot set property '{key}' on {name}"),
        })
    }

    /// `[[Set]]`
    pub fn set_with_receiver(&mut self, object: Obj, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        self.set_named_as(object, key, value, receiver, Naming::Computed)
    }

    fn set_named_as(&mut self, object: Obj, key: Key, value: Value, receiver: Value, naming: Naming) -> JsResult<bool> {
        let (holder, own) = self.lookup(object, key);
        let is_own = receiver == holder.into();
        if let Some(array) =
            holder.to::<TypedArray>().filter(|_| is_own && matches!(own, Own::Other(..) | Own::OutOfRange))
        {
            return array
                .set_element(self, key.as_index().map_or(usize::MAX, |index| index as usize), value)
                .map(|()| true);
        }
        match (own.stored(holder), &own) {
            (_, Own::Exotic(methods)) => {
                return self.check_stack().and_then(|()| (methods.set)(self, holder, key, value, receiver));
            }
            (_, Own::OutOfRange) => return Ok(true),
            (Some((pair, attributes)), _) if attributes.has(Attributes::ACCESSOR) => {
                let setter = AccessorPair::stored(pair).setter;
                return if setter.is_undefined() {
                    Ok(false)
                } else {
                    self.call(setter, receiver, &[value]).map(|_| true)
                };
            }
            (Some((_, attributes)), _) if !attributes.has(Attributes::WRITABLE) => return Ok(false),
            (_, &Own::Named(property)) if is_own => {
                self.overwrite_property(holder, property, value);
                return Ok(true);
            }
            (_, Own::Other(..))
                if is_own && key == names::LENGTH && value.as_int().is_some_and(|length| length >= 0) =>
            {
                let length = self.to_int32(value)? as u32;
                return Ok(holder.to::<ArrayObject>().is_some_and(|array| array.resize(self, length)));
            }
            (None, _) if key.is_private() => return Ok(false),
            _ => {}
        }
        let Some(target) = receiver.as_object() else { return Ok(false) };
        let current = if target == object && !is_own { None } else { self.get_own_property(target, key)? };
        match current {
            Some(current) if current.writable != Some(true) => Ok(false),
            Some(_) => self.define_own_property(target, key, &Descriptor { value: Some(value), ..Default::default() }),
            None if target == object => Ok(self.add_own(target, key, value, Attributes::DEFAULT, naming)),
            None => self.create_data_property(target, key, value),
        }
    }

    /// Adds a property that the object lacks, if it may have it.
    fn add_own(&mut self, object: Obj, key: Key, value: Value, attributes: Attributes, naming: Naming) -> bool {
        let header = object.header();
        if header.has(Object::NOT_EXTENSIBLE) && !key.is_private() {
            return false;
        }
        let Some(index) = key.as_index() else {
            self.add_property(object, key, value, attributes, naming);
            return true;
        };
        let is_past_end = object.to::<ArrayObject>().is_some_and(|array| index >= array.length());
        let is_allowed = !(is_past_end && header.has(Object::LENGTH_READ_ONLY));
        if is_allowed {
            self.store_element(object, index, value, attributes);
        }
        is_allowed
    }

    /// Adds a property to an extensible, ordinary object that lacks it. With [`Attributes::ACCESSOR`], `value` is a pair.
    pub fn init_property(&mut self, object: Obj, key: Key, value: Value, attributes: Attributes) {
        let added = self.add_own(object, key, value, attributes, Naming::Written);
        debug_assert!(added);
    }

    /// <https://tc39.es/ecma262/#sec-createdataproperty>
    pub fn create_data_property(&mut self, object: Obj, key: Key, value: Value) -> JsResult<bool> {
        if matches!(self.lookup_own(object, key), Own::Absent) {
            return Ok(self.add_own(object, key, value, Attributes::DEFAULT, Naming::Computed));
        }
        self.define_own_property(object, key, &Descriptor::new(value, Attributes::DEFAULT))
    }

    pub fn create_data_property_or_throw(&mut self, object: Obj, key: Key, value: Value) -> JsResult<()> {
        if self.create_data_property(object, key, value)? { Ok(()) } else { Err(self.refused_definition(object, key)) }
    }

    pub fn define_property_or_throw(&mut self, object: Obj, key: Key, descriptor: &Descriptor) -> JsResult<()> {
        if self.define_own_property(object, key, descriptor)? {
            Ok(())
        } else {
            Err(self.refused_definition(object, key))
        }
    }

    #[cold]
    fn refused_definition(&mut self, object: Obj, key: Key) -> Throw {
        match self.lookup_own(object, key) {
            Own::Absent => self.type_error(format!("Cannot define property {key}, object is not extensible")),
            _ => self.type_error(format!("Cannot redefine property: {key}")),
        }
    }

    pub fn define_own_property(&mut self, object: Obj, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        if let Some(array) = object.to::<ArrayObject>().filter(|_| object.kind() == Kind::Array && key == names::LENGTH)
        {
            return self.define_array_length(array, descriptor);
        }
        let own = self.lookup_own(object, key);
        let Some((old_value, old_attributes)) = own.stored(object) else {
            return match own {
                Own::Exotic(methods) => {
                    self.check_stack().and_then(|()| (methods.define_own_property)(self, object, key, descriptor))
                }
                Own::OutOfRange => Ok(false),
                _ => {
                    let (value, attributes) = self.merge_descriptors(descriptor, &Descriptor::default());
                    Ok(self.add_own(object, key, value, attributes, Naming::Written))
                }
            };
        };
        let current = Descriptor::new(old_value, old_attributes);
        if !self.is_compatible_descriptor(descriptor, &current) {
            return Ok(false);
        }
        let (value, attributes) = self.merge_descriptors(descriptor, &current);
        match (own, key.as_index(), object.to::<TypedArray>()) {
            (_, Some(_), Some(_)) if attributes != Attributes::DEFAULT => return Ok(false),
            (_, Some(index), Some(array)) => {
                descriptor.value.map_or(Ok(()), |value| array.set_element(self, index as usize, value))?
            }
            _ if value == old_value && attributes == old_attributes => {}
            (Own::Named(property), ..) if attributes == old_attributes => {
                self.overwrite_property(object, property, value)
            }
            (_, None, _) => self.redefine_property(object, key, value, attributes),
            // A string's characters cannot change, so this says what they already are.
            (_, Some(index), _) if object.stored_element(index).is_none() => {}
            (_, Some(index), _) => self.redefine_element(object, index, value, attributes),
        }
        Ok(true)
    }

    fn redefine_element(&mut self, object: Obj, index: u32, value: Value, attributes: Attributes) {
        self.store_element(object, index, value, attributes);
        if let Some((context, slot)) = object.aliased_parameter(index).filter(|_| !attributes.has(Attributes::ACCESSOR))
        {
            self.reassign_slot(context, slot, value);
        }
        if !attributes.has(Attributes::WRITABLE) {
            object.remove_alias(index);
        }
    }

    /// <https://tc39.es/ecma262/#sec-arraysetlength>
    fn define_array_length(&mut self, array: Gc<ArrayObject>, descriptor: &Descriptor) -> JsResult<bool> {
        let mut length = None;
        if let Some(value) = descriptor.value {
            let wrapped = self.to_int32(value)? as u32;
            if f64::from(wrapped) != self.to_number(value)? {
                return Err(self.range_error("Invalid array length"));
            }
            length = Some(wrapped);
        }
        let attributes = Attributes::NONE.with(Attributes::WRITABLE, !array.header().has(Object::LENGTH_READ_ONLY));
        let new = Descriptor { value: length.map(Value::from), ..*descriptor };
        if !self.is_compatible_descriptor(&new, &Descriptor::new(array.length().into(), attributes)) {
            return Ok(false);
        }
        let resized = length.is_none_or(|length| length == array.length() || array.resize(self, length));
        if descriptor.writable == Some(false) {
            array.header().insert(Object::LENGTH_READ_ONLY);
        }
        Ok(resized)
    }

    /// `[[Delete]]`
    pub fn delete(&mut self, object: Obj, key: Key) -> JsResult<bool> {
        let own = self.lookup_own(object, key);
        match (own.stored(object), own, key.as_index()) {
            (_, Own::Exotic(methods), _) => {
                return self.check_stack().and_then(|()| (methods.delete)(self, object, key));
            }
            (None, ..) => {}
            (Some((_, attributes)), ..) if !attributes.has(Attributes::CONFIGURABLE) => return Ok(false),
            (_, Own::Named(property), _) => self.remove_property(object, property),
            (_, _, Some(index)) if object.kind() != Kind::TypedArray => {
                object.remove_alias(index);
                self.remove_element(object, index);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn delete_or_throw(&mut self, object: Obj, key: Key) -> JsResult<()> {
        if self.delete(object, key)? {
            return Ok(());
        }
        let message = format!("Cannot delete property '{key}' of {}", self.describe_value(object.into()));
        Err(self.type_error(message))
    }

    /// <https://tc39.es/ecma262/#sec-isarray>
    pub fn is_array(&mut self, value: Value) -> JsResult<bool> {
        let Some(object) = value.as_object() else { return Ok(false) };
        match object.exotic_methods() {
            Some(methods) => self.check_stack().and_then(|()| (methods.is_array)(self, object)),
            None => Ok(object.kind() == Kind::Array),
        }
    }
}
