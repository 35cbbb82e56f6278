//! Objects: their layout, their elements and their internal methods.

mod arguments;
mod array;
mod buffer;
mod custom;
mod descriptor;
mod elements;
mod elements_kind;
mod internal;
mod keys;
mod lookup;
mod regexp;
mod shared_memory;
mod typed_array;
mod wrapper;

pub use arguments::ArgumentsObject;
pub use array::{ArrayObject, ArraySites};
pub use buffer::ArrayBuffer;
pub use custom::{Class, Custom, ExoticMethods, ObjectData};
pub use descriptor::{AccessorPair, Descriptor};
pub use elements::MAX_GAP;
pub(crate) use elements::SparseElements;
pub use elements_kind::{ElementType, ElementsKind};
pub(crate) use lookup::{Own, is_lazy_function_key};
pub use regexp::RegExpSlots;
pub use shared_memory::{SharedMemory, Waiter};
pub use typed_array::{TypedArray, clamp_to_uint8};
pub use wrapper::PrimitiveWrapper;

use crate::memory::{Static, cell_type};
use crate::shape::RootKey;
use crate::{Builtin, Field, Gc, Kind, Property, Runtime, ShapeId, Slot, Storage, Value};
use kickdown_heap::Header;

pub type Obj = Gc<Object>;

/// What every object starts with. A plain object's inline slots follow; other kinds have fields of their own.
/// The header's `detail` byte is the [`ElementsKind`].
#[repr(C)]
pub struct Object {
    header: Header,
    /// The elements of any object but an array or an arguments object, and then the out-of-line slots.
    slots: Field<Gc<Storage>>,
}

cell_type!(
    Object,
    Kind::Object
        | Kind::Array
        | Kind::Arguments
        | Kind::Error
        | Kind::StringWrapper
        | Kind::TypedArray
        | Kind::Custom
        | Kind::Exotic
        | Kind::Closure
        | Kind::Native
        | Kind::Bound
        | Kind::CallableExotic
);

#[repr(C)]
struct NoSlots {
    header: Header,
    elements: Gc<Storage>,
}

static NO_SLOTS: Static<NoSlots> =
    Static(NoSlots { header: Header::new(1, Kind::Values as u8, 0, Header::STATIC), elements: Storage::EMPTY });

impl Object {
    // SAFETY: it is laid out as a storage of one value.
    pub const NO_SLOTS: Gc<Storage> = unsafe { Gc::from_cell(NO_SLOTS.gc().cell()) };
    pub const SLOTS_OFFSET: usize = std::mem::offset_of!(Object, slots);
    /// Room for a few properties in an object that starts with none.
    pub const DEFAULT_CAPACITY: u8 = 4;

    // Header flags. With any of them, a store of an element takes the slow path.
    /// Its elements are shared with a literal.
    pub const COPY_ON_WRITE: u8 = 1;
    /// Some shape has had it as its prototype.
    pub const PROTOTYPE: u8 = 2;
    pub const NOT_EXTENSIBLE: u8 = 4;
    /// Its dense elements are not configurable.
    pub const SEALED: u8 = 8;
    /// Its dense elements are not writable either.
    pub const FROZEN: u8 = 16;
    pub const LENGTH_READ_ONLY: u8 = 32;

    #[inline]
    pub(crate) fn new(shape: ShapeId, kind: Kind, elements: ElementsKind) -> Object {
        Object { header: Header::new(shape.0, kind as u8, elements.to_byte(), 0), slots: Field::new(Object::NO_SLOTS) }
    }

    #[inline]
    pub fn shape(&self) -> ShapeId {
        ShapeId(self.header.shape.get())
    }

    #[inline]
    pub(crate) fn set_shape(&self, shape: ShapeId) {
        self.header.shape.set(shape.0);
    }

    #[inline]
    pub fn slots(&self) -> Gc<Storage> {
        self.slots.get()
    }

    #[inline]
    pub fn elements_kind(&self) -> ElementsKind {
        ElementsKind::of(&self.header)
    }

    #[inline]
    pub(crate) fn set_elements_kind(&self, kind: ElementsKind) {
        self.header.detail.set(kind.to_byte());
    }
}

impl Obj {
    #[inline]
    pub fn is_callable(self) -> bool {
        self.kind() >= Kind::FIRST_CALLABLE
    }

    #[inline]
    pub(crate) fn has_room_for(self, slot: Slot) -> bool {
        slot.is_inline() || slot.needed_capacity() <= self.slots().capacity()
    }

    /// The cell that holds a slot.
    #[inline]
    fn slot_owner(self, slot: Slot) -> Gc<Header> {
        // SAFETY: every cell starts with a header.
        unsafe { Gc::from_cell(if slot.is_inline() { self.cell() } else { self.slots().cell() }) }
    }

    /// `slot` comes from this object's shape.
    #[inline]
    pub(crate) fn slot<'a>(self, slot: Slot) -> &'a Field<Value> {
        debug_assert!(self.has_room_for(slot));
        // SAFETY: an object has room for every slot of its shape.
        unsafe { self.slot_owner(slot).cell().byte_add(slot.offset()).cast().as_ref() }
    }

    /// `value` is in the field's representation.
    #[inline]
    pub(crate) fn write_slot(self, rt: &mut Runtime, slot: Slot, value: Value) {
        self.slot(slot).store(rt, self.slot_owner(slot), value);
    }

    #[inline]
    pub(crate) fn write_field(self, rt: &mut Runtime, property: Property, value: Value) {
        let encoded = property.representation.encode(value).expect("the field was widened for the value");
        self.write_slot(rt, property.slot, encoded);
    }
}

impl Runtime {
    /// A plain object whose slots are all `undefined`.
    #[inline]
    pub(crate) fn allocate_object(&mut self, shape: ShapeId, inline_capacity: usize) -> Obj {
        let object = Object::new(shape, Kind::Object, ElementsKind::None);
        // SAFETY: a plain object is followed by values.
        unsafe { self.allocate_with_values(object, inline_capacity, Value::UNDEFINED) }
    }

    /// `{}`
    pub fn new_object(&mut self) -> Obj {
        let shape = self.common_shape(crate::realm::CommonShape::Object);
        self.allocate_object(shape, Object::DEFAULT_CAPACITY.into())
    }

    /// A plain object with no properties.
    #[inline]
    pub fn new_object_with_prototype(&mut self, prototype: Option<Obj>) -> Obj {
        let shape = self.instance_shape(prototype);
        self.count_instance(shape);
        self.allocate_object(shape, self.inline_capacity(shape))
    }

    /// A plain object that is to be a prototype or a table, so that filling it leaves no trail of shared shapes.
    pub fn new_unique_object(&mut self, prototype: Option<Obj>) -> Obj {
        let shape = self.root_shape(prototype, RootKey::Sized(0));
        let object = self.allocate_object(shape, 0);
        self.make_unique(object);
        object
    }

    /// The start of a new object of a kind that has fields of its own.
    #[inline]
    pub(crate) fn object_base(&mut self, prototype: Option<Obj>, kind: Kind, elements: ElementsKind) -> Object {
        Object::new(self.root_shape(prototype, RootKey::Other(kind)), kind, elements)
    }

    /// An object that `Error.isError` accepts, with no properties.
    pub fn new_error_object(&mut self, prototype: Obj) -> Obj {
        let object = self.object_base(Some(prototype), Kind::Error, ElementsKind::None);
        // SAFETY: an error has no fields.
        unsafe { self.allocate(object) }
    }

    /// Makes room for a slot that the object is about to get.
    #[inline]
    pub fn reserve_slot(&mut self, object: Obj, slot: Slot) {
        if !object.has_room_for(slot) {
            self.grow_slots(object, slot.needed_capacity());
        }
    }

    #[inline(never)]
    pub(crate) fn grow_slots(&mut self, object: Obj, needed: usize) {
        let capacity = if needed <= 4 { 4 } else { Storage::grown_capacity(needed) };
        let slots = self.new_storage_with(Kind::Values, capacity, object.slots().words());
        object.slots.set(self, object, slots);
        if self.shapes[object.shape()].is_watched && self.shapes[object.shape()].is_unique() {
            self.invalidate(crate::Assumption::SlotsStorage(object.shape()));
        }
    }

    /// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>
    pub fn prototype_from_constructor(&mut self, new_target: Value, default: Builtin) -> crate::JsResult<Obj> {
        let Some(constructor) = new_target.as_object() else { return Ok(self.builtin(default)) };
        if let Some(prototype) = self.get_cached(new_target, crate::names::PROTOTYPE)?.as_object() {
            return Ok(prototype);
        }
        let realm = self.function_realm(constructor)?;
        Ok(self.in_realm(realm, |rt| rt.builtin(default)))
    }
}
