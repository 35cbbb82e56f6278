//! Objects that carry Rust data: dates, maps, regular expressions, proxies and the like.

use crate::{
    CellType, Descriptor, ElementsKind, Gc, JsResult, Key, Kind, List, Obj, Object, RealmId, Runtime, Trace, Tracer,
    Value,
};
use kickdown_heap::Header;
use std::any::TypeId;

/// The internal slots of a class of objects. Use [`crate::Field`] for what changes and points to cells. If the type
/// needs dropping, it is dropped when the object dies, and must then touch no cell.
pub trait ObjectData: Trace + Sized + 'static {
    /// The object's own internal methods, if it has any.
    const EXOTIC: Option<&'static ExoticMethods> = None;
}

/// <https://tc39.es/ecma262/#table-essential-internal-methods>. Private names never reach these.
pub struct ExoticMethods {
    pub get_prototype_of: fn(&mut Runtime, Obj) -> JsResult<Option<Obj>>,
    pub set_prototype_of: fn(&mut Runtime, Obj, Option<Obj>) -> JsResult<bool>,
    pub is_extensible: fn(&mut Runtime, Obj) -> JsResult<bool>,
    pub prevent_extensions: fn(&mut Runtime, Obj) -> JsResult<bool>,
    pub get_own_property: fn(&mut Runtime, Obj, Key) -> JsResult<Option<Descriptor>>,
    pub define_own_property: fn(&mut Runtime, Obj, Key, &Descriptor) -> JsResult<bool>,
    pub has_property: fn(&mut Runtime, Obj, Key) -> JsResult<bool>,
    /// The last argument is the receiver, as for `set`.
    pub get: fn(&mut Runtime, Obj, Key, Value) -> JsResult,
    pub set: fn(&mut Runtime, Obj, Key, Value, Value) -> JsResult<bool>,
    pub delete: fn(&mut Runtime, Obj, Key) -> JsResult<bool>,
    /// See [`Runtime::own_keys`].
    pub own_keys: fn(&mut Runtime, Obj) -> JsResult<List>,
    /// With the receiver and the arguments.
    pub call: fn(&mut Runtime, Obj, Value, &[Value]) -> JsResult,
    /// With the arguments and `new.target`.
    pub construct: fn(&mut Runtime, Obj, &[Value], Value) -> JsResult,
    pub is_constructor: fn(Obj) -> bool,
    pub is_array: fn(&mut Runtime, Obj) -> JsResult<bool>,
    /// For an object with a unique shape: the cell that reading this key will always read, which the object keeps
    /// alive. Caches use it in place of `get`.
    pub binding: fn(Obj, Key) -> Option<Gc<crate::Context>>,
    pub function_realm: fn(&mut Runtime, Obj) -> JsResult<RealmId>,
}

pub struct Class {
    type_id: TypeId,
    pub(crate) trace: fn(Obj, &mut Tracer),
    exotic: Option<&'static ExoticMethods>,
}

/// It dereferences to its data.
#[repr(C)]
pub struct Custom<T> {
    object: Object,
    class: &'static Class,
    data: T,
}

impl<T: ObjectData> Custom<T> {
    pub const DATA_OFFSET: usize = std::mem::offset_of!(Custom<T>, data);

    const CLASS: &'static Class = &Class {
        type_id: TypeId::of::<T>(),
        // SAFETY: only a `Custom<T>` has this class.
        trace: |object, tracer| unsafe { object.cast::<Custom<T>>() }.data.trace(tracer),
        exotic: T::EXOTIC,
    };
}

// SAFETY: the class records the type of the data.
unsafe impl<T: ObjectData> CellType for Custom<T> {
    #[inline]
    fn matches(cell: Gc<Header>) -> bool {
        cell.to::<Object>().and_then(Obj::class).is_some_and(|class| class.type_id == TypeId::of::<T>())
    }
}

impl<T> std::ops::Deref for Custom<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T> Gc<Custom<T>> {
    #[inline]
    pub fn object(self) -> Obj {
        // SAFETY: it starts with an object.
        unsafe { self.cast() }
    }
}

impl Value {
    /// The object, if it carries a `T`.
    #[inline]
    pub fn data<T: ObjectData>(self) -> Option<Gc<Custom<T>>> {
        self.to()
    }
}

impl Obj {
    #[inline]
    pub(crate) fn class(self) -> Option<&'static Class> {
        let has_class = matches!(self.kind(), Kind::StringWrapper | Kind::Custom | Kind::Exotic | Kind::CallableExotic);
        // SAFETY: the class has the same place whatever the data is.
        has_class.then(|| unsafe { self.cast::<Custom<()>>() }.class)
    }

    #[inline]
    pub fn exotic_methods(self) -> Option<&'static ExoticMethods> {
        if self.kind().is_exotic() { self.class()?.exotic } else { None }
    }
}

impl Runtime {
    /// An object with no properties that carries `data`. Cells that `data` points to from outside memory are not
    /// safe from this allocation: add them afterwards.
    pub fn new_custom<T: ObjectData>(&mut self, prototype: Option<Obj>, data: T) -> Gc<Custom<T>> {
        self.new_custom_of_kind(prototype, if T::EXOTIC.is_some() { Kind::Exotic } else { Kind::Custom }, data)
    }

    /// An exotic object that can be called.
    pub fn new_callable_exotic<T: ObjectData>(&mut self, data: T) -> Gc<Custom<T>> {
        assert!(T::EXOTIC.is_some());
        self.new_custom_of_kind(None, Kind::CallableExotic, data)
    }

    pub(super) fn new_custom_of_kind<T: ObjectData>(
        &mut self,
        prototype: Option<Obj>,
        kind: Kind,
        data: T,
    ) -> Gc<Custom<T>> {
        let elements = if kind == Kind::Custom { ElementsKind::None } else { ElementsKind::Special };
        let object = self.object_base(prototype, kind, elements);
        self.allocate_custom(object, data)
    }

    /// `object` is of a kind that has a class.
    #[inline]
    pub(super) fn allocate_custom<T: ObjectData>(&mut self, object: Object, data: T) -> Gc<Custom<T>> {
        // SAFETY: the layout of these kinds.
        unsafe { self.allocate(Custom { object, class: Custom::<T>::CLASS, data }) }
    }
}
