//! Property descriptors and accessors.

use crate::memory::cell_type;
use crate::{Attributes, Gc, Kind, Runtime, Value};
use kickdown_heap::Header;

/// What an accessor property stores. It never changes.
#[repr(C)]
pub struct AccessorPair {
    header: Header,
    pub getter: Value,
    pub setter: Value,
}

cell_type!(AccessorPair, Kind::AccessorPair);

impl AccessorPair {
    pub const GETTER_OFFSET: usize = std::mem::offset_of!(AccessorPair, getter);
    pub const SETTER_OFFSET: usize = std::mem::offset_of!(AccessorPair, setter);

    /// The pair that an accessor property holds.
    #[inline]
    pub(crate) fn stored(value: Value) -> Gc<AccessorPair> {
        value.to().expect("an accessor property holds a pair")
    }
}

/// <https://tc39.es/ecma262/#sec-property-descriptor-specification-type>
#[derive(Clone, Copy, Default, Debug)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    /// The complete descriptor of a stored value, which with [`Attributes::ACCESSOR`] is an [`AccessorPair`].
    pub fn new(value: Value, attributes: Attributes) -> Descriptor {
        let has = |attribute| Some(attributes.has(attribute));
        let common = Descriptor {
            enumerable: has(Attributes::ENUMERABLE),
            configurable: has(Attributes::CONFIGURABLE),
            ..Default::default()
        };
        if attributes.has(Attributes::ACCESSOR) {
            let pair = AccessorPair::stored(value);
            Descriptor { get: Some(pair.getter), set: Some(pair.setter), ..common }
        } else {
            Descriptor { value: Some(value), writable: has(Attributes::WRITABLE), ..common }
        }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }
}

impl Runtime {
    pub fn new_accessor_pair(&mut self, getter: Value, setter: Value) -> Gc<AccessorPair> {
        // SAFETY: the layout of its kind.
        unsafe {
            self.allocate(AccessorPair { header: Header::new(0, Kind::AccessorPair as u8, 0, 0), getter, setter })
        }
    }

    /// Whether a property described by `current`, which is complete, may be changed as `new` says.
    /// <https://tc39.es/ecma262/#sec-iscompatiblepropertydescriptor>
    pub fn is_compatible_descriptor(&mut self, new: &Descriptor, current: &Descriptor) -> bool {
        if current.configurable == Some(true) {
            return true;
        }
        let mut keeps = |new: Option<Value>, old: Option<Value>| {
            new.is_none_or(|new| old.is_some_and(|old| self.same_value(new, old)))
        };
        let keeps_data =
            current.writable == Some(true) || new.writable != Some(true) && keeps(new.value, current.value);
        new.configurable != Some(true)
            && new.enumerable.is_none_or(|enumerable| Some(enumerable) == current.enumerable)
            && !(new.is_data() && current.is_accessor())
            && keeps(new.get, current.get)
            && keeps(new.set, current.set)
            && keeps_data
    }

    /// What to store for a property described by `current` (empty for a new one) once `new` is applied.
    pub(super) fn merge_descriptors(&mut self, new: &Descriptor, current: &Descriptor) -> (Value, Attributes) {
        let flag = |new: Option<bool>, old: Option<bool>| new.or(old).unwrap_or(false);
        let value = |new: Option<Value>, old: Option<Value>| new.or(old).unwrap_or(Value::UNDEFINED);
        let attributes = Attributes::NONE
            .with(Attributes::ENUMERABLE, flag(new.enumerable, current.enumerable))
            .with(Attributes::CONFIGURABLE, flag(new.configurable, current.configurable));
        if new.is_accessor() || current.is_accessor() && !new.is_data() {
            let pair = self.new_accessor_pair(value(new.get, current.get), value(new.set, current.set));
            (pair.into(), attributes | Attributes::ACCESSOR)
        } else {
            (
                value(new.value, current.value),
                attributes.with(Attributes::WRITABLE, flag(new.writable, current.writable)),
            )
        }
    }
}
