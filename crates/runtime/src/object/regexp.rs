//! The layouts of regular expressions and their results, which get their final shapes in one step.

use crate::shape::RootKey;
use crate::{
    ArrayObject, Attributes, CommonShape, Custom, ElementsKind, Field, Gc, JsResult, Kind, List, Obj, Object,
    ObjectData, Runtime, ShapeId, Slot, Trace, Tracer, Value, names,
};

/// A regular expression's data. Its shape describes `last_index` as an inline slot, so the object is one cell.
#[repr(C)]
pub struct RegExpSlots<T> {
    last_index: Field<Value>,
    pub pattern: Field<T>,
}

impl<T: Trace + Copy + 'static> ObjectData for RegExpSlots<T> {}

impl<T: Trace + Copy> Trace for RegExpSlots<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.last_index.trace(tracer);
        self.pattern.trace(tracer);
    }
}

impl<T> Gc<Custom<RegExpSlots<T>>> {
    /// The property cannot be deleted, so it is always here.
    #[inline]
    pub fn last_index(self) -> Value {
        self.last_index.get()
    }

    /// Assigns to the property, which throws if it is read-only.
    #[inline]
    pub fn set_last_index(self, rt: &mut Runtime, index: usize) -> JsResult<()> {
        if self.object().shape() != rt.common_shape(CommonShape::RegExp) {
            return rt.set(self.object(), names::LAST_INDEX, index.into());
        }
        self.last_index.set_without_barrier(index.into());
        Ok(())
    }
}

impl Runtime {
    pub(crate) fn regexp_shape(&mut self, prototype: Obj) -> ShapeId {
        let root = self.root_shape(Some(prototype), RootKey::RegExp);
        let shape = self.transition(root, names::LAST_INDEX, Attributes::WRITABLE, Value::UNDEFINED);
        self.widen_field(shape, names::LAST_INDEX, Value::UNDEFINED, true);
        shape
    }

    /// With `RegExp.prototype`, unless another is given.
    #[inline]
    pub fn new_regexp<T: Trace + Copy + 'static>(&mut self, prototype: Option<Obj>, pattern: T) -> Obj {
        const { assert!(Custom::<RegExpSlots<T>>::DATA_OFFSET == Slot::inline(1).offset()) };
        let shape = match prototype {
            Some(prototype) => self.regexp_shape(prototype),
            None => self.common_shape(CommonShape::RegExp),
        };
        let slots = RegExpSlots { last_index: Field::new(Value::int(0)), pattern: Field::new(pattern) };
        self.allocate_custom(Object::new(shape, Kind::Custom, ElementsKind::None), slots).object()
    }

    /// An array of captures, with the properties `index`, `input` and `groups`.
    #[inline]
    pub fn new_match_array(&mut self, captures: List, [index, input, groups]: [Value; 3]) -> Obj {
        // The first slot is for the elements of objects that are not arrays.
        let slots = self.storage_from(&[crate::Storage::EMPTY.into(), index, input, groups]);
        let object = Object::new(self.common_shape(CommonShape::MatchArray), Kind::Array, ElementsKind::PackedAny);
        object.slots.set_without_barrier(slots);
        // SAFETY: the layout of an array.
        unsafe { self.allocate(ArrayObject::new(object, captures.storage, captures.len(), 0)) }.object()
    }
}
