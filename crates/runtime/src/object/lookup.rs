//! Finding an own property, wherever its kind of object keeps it.

use crate::{
    ArrayObject, Attributes, ExoticMethods, Key, Kind, Obj, Object, PrimitiveWrapper, Property, Runtime, TypedArray,
    Value, names,
};

pub(crate) enum Own {
    Absent,
    /// In a slot.
    Named(Property),
    /// An element, or an array's length.
    Other(Value, Attributes),
    /// A numeric key that a typed array lacks. Its prototypes are not consulted.
    OutOfRange,
    Exotic(&'static ExoticMethods),
}

impl Own {
    /// The stored value, which for an accessor is its pair.
    #[inline]
    pub fn stored(&self, object: Obj) -> Option<(Value, Attributes)> {
        match *self {
            Own::Named(property) => Some((object.slot(property.slot).get(), property.attributes)),
            Own::Other(value, attributes) => Some((value, attributes)),
            Own::Absent | Own::OutOfRange | Own::Exotic(_) => None,
        }
    }
}

/// Whether a function's own property with this key is made on first use.
pub(crate) fn is_lazy_function_key(key: Key) -> bool {
    key == names::PROTOTYPE || key == names::LENGTH || key == names::NAME
}

impl Runtime {
    /// A property that the object's shape records, made real if it was lazy.
    #[inline]
    pub fn find_named(&mut self, object: Obj, key: Key) -> Option<Property> {
        let shape = &self.shapes[object.shape()];
        match shape.find(key) {
            Some(lazy) if lazy.attributes.has(Attributes::LAZY) => Some(self.materialize_property(object, lazy)),
            None if shape.is_lazy_function && is_lazy_function_key(key) => {
                self.reify_function(object);
                self.shapes[object.shape()].find(key)
            }
            found => found,
        }
    }

    /// The value of an own data property that the object's shape records. It runs no script.
    pub fn own_data(&mut self, object: Obj, key: Key) -> Option<Value> {
        let property =
            self.find_named(object, key).filter(|property| !property.attributes.has(Attributes::ACCESSOR))?;
        Some(object.slot(property.slot).get())
    }

    /// The value of a property that the object's shape records, which for an accessor is its pair.
    pub fn named_value(&self, object: Obj, key: Key) -> Option<Value> {
        let property =
            self.shapes[object.shape()].find(key).filter(|property| !property.attributes.has(Attributes::LAZY))?;
        Some(object.slot(property.slot).get())
    }

    #[inline]
    pub(crate) fn lookup_own(&mut self, object: Obj, key: Key) -> Own {
        if object.kind() != Kind::Object
            && let Some(own) = self.lookup_special(object, key)
        {
            return own;
        }
        match key.as_index() {
            Some(index) => {
                object.stored_element(index).map_or(Own::Absent, |(value, attributes)| Own::Other(value, attributes))
            }
            None => self.find_named(object, key).map_or(Own::Absent, Own::Named),
        }
    }

    fn lookup_special(&mut self, object: Obj, key: Key) -> Option<Own> {
        match object.kind() {
            Kind::Array if key == names::LENGTH => {
                let attributes =
                    Attributes::NONE.with(Attributes::WRITABLE, !object.header().has(Object::LENGTH_READ_ONLY));
                Some(Own::Other(object.to::<ArrayObject>()?.length().into(), attributes))
            }
            Kind::Arguments => {
                let (context, slot) = object.aliased_parameter(key.as_index()?)?;
                Some(Own::Other(context.slot(slot), object.stored_element(key.as_index()?)?.1))
            }
            Kind::StringWrapper => {
                let (index, string) = (key.as_index()?, Value::from(object).data::<PrimitiveWrapper>()?.0.as_string()?);
                let unit = string.units(self).get(index as usize)?;
                Some(Own::Other(self.string_from_unit(unit).into(), Attributes::ENUMERABLE))
            }
            Kind::TypedArray if self.is_numeric_key(key) => {
                let element = key.as_index().and_then(|index| object.to::<TypedArray>()?.element(self, index as usize));
                Some(element.map_or(Own::OutOfRange, |value| Own::Other(value, Attributes::DEFAULT)))
            }
            Kind::Exotic | Kind::CallableExotic if !key.is_private() => object.exotic_methods().map(Own::Exotic),
            _ => None,
        }
    }

    /// <https://tc39.es/ecma262/#sec-canonicalnumericindexstring>
    pub(crate) fn is_numeric_key(&mut self, key: Key) -> bool {
        let Some(name) = key.as_name() else { return key.as_index().is_some() };
        let units = name.units(self);
        if !units.get(0).is_some_and(|first| matches!(first, 0x2d | 0x30..=0x39 | 0x49 | 0x4e)) {
            return false;
        }
        units == crate::Units::Latin1(b"-0") || self.number_to_string(crate::string_to_number(units)).equals(self, name)
    }
}
