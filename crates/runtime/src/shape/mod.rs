//! Shapes: an object's kind, prototype and named properties.
//!
//! A *shared* shape is immutable but for its fields' representations, and sits in a tree of transitions. A *unique*
//! shape belongs to one object and changes in place. Prototypes, built-ins and objects used as tables have one.
//!
//! Shapes live in a table outside the heap and die only in a full collection. Whatever they point to is tenured.

mod property;
mod records;
mod table;
mod transitions;

pub use property::{Attributes, Property, Representation, Slot};
pub use transitions::Integrity;
pub(crate) use transitions::Naming;

use crate::{Builtin, Gc, Key, Kind, Obj, RealmId, Storage, Trace, Tracer, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;
use table::Table;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// No cell has this shape.
    pub const NONE: ShapeId = ShapeId(0);
    pub const STRING: ShapeId = ShapeId(1);
    pub const SYMBOL: ShapeId = ShapeId(2);
    pub const BIGINT: ShapeId = ShapeId(3);
    /// Numbers and booleans are no cells, but caches treat them as having these shapes.
    pub const NUMBER: ShapeId = ShapeId(4);
    pub const BOOLEAN: ShapeId = ShapeId(5);
    const FIRST_FREE: usize = 6;

    #[inline]
    pub fn of(value: Value) -> ShapeId {
        match value.as_cell() {
            Some(cell) => ShapeId(cell.shape.get()),
            None if value.is_number() => ShapeId::NUMBER,
            None if value.as_bool().is_some() => ShapeId::BOOLEAN,
            None => ShapeId::NONE,
        }
    }

    pub fn is_primitive(self) -> bool {
        self.index() < ShapeId::FIRST_FREE
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Shape {
    pub kind: Kind,
    /// Some object has gone from this shape to another.
    pub(crate) was_left: bool,
    pub(crate) is_extensible: bool,
    /// A function that does not have its `length`, `name` and `prototype` yet.
    pub(crate) is_lazy_function: bool,
    /// Optimized code may depend on it.
    pub(crate) is_watched: bool,
    pub(crate) has_enumerable: bool,
    /// It has had an accessor, or an enumerable symbol.
    pub(crate) has_unusual: bool,
    /// On a root: how many inline slots its objects have.
    inline_capacity: u8,
    /// On a root: how many more objects get generous inline slots before the capacity is cut to what they used.
    trials_left: u8,
    inline_used: u8,
    out_of_line_used: u32,
    /// How many of the table's entries it has.
    count: u32,
    table: Option<Rc<RefCell<Table>>>,
    root: ShapeId,
    parent: ShapeId,
    children: SmallVec<[ShapeId; 4]>,
    /// The cached keys for `for…in`.
    pub(crate) key_list: Option<Gc<Storage>>,
    pub(crate) unique: Option<Box<Unique>>,
    /// For the shape of a scope's contexts: a bit for each slot that has been reassigned in any of them.
    pub(crate) reassigned: SmallVec<[u64; 1]>,
}

pub(crate) struct Unique {
    pub owner: Obj,
    free_slots: Vec<Slot>,
    /// A Bloom filter of the keys whose presence or absence here some cache relies on.
    pub cached_keys: u64,
    /// How often a change here has flushed the caches.
    pub flush_count: u8,
    pub builtin: Option<(Builtin, RealmId)>,
    /// Arrays, arguments objects or strings inherit from the owner.
    pub is_array_ancestor: bool,
    /// Among `roots`, the one for what constructors make, once there is one.
    pub instance_shape: Option<ShapeId>,
    /// If the owner is a prototype: the roots of its heirs' shapes.
    roots: SmallVec<[(RootKey, ShapeId); 2]>,
}

/// What tells apart the root shapes of one prototype.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RootKey {
    /// Plain objects whose size is learned.
    Instance,
    /// Plain objects with this many inline slots.
    Sized(u8),
    LazyFunction(Kind),
    /// See [`crate::RegExpSlots`].
    RegExp,
    Other(Kind),
}

impl Shape {
    fn new(kind: Kind) -> Shape {
        Shape {
            kind,
            was_left: false,
            is_extensible: true,
            is_lazy_function: false,
            is_watched: false,
            has_enumerable: false,
            has_unusual: false,
            inline_capacity: 0,
            trials_left: 0,
            inline_used: 0,
            out_of_line_used: 0,
            count: 0,
            table: None,
            root: ShapeId::NONE,
            parent: ShapeId::NONE,
            children: SmallVec::new(),
            key_list: None,
            unique: None,
            reassigned: SmallVec::new(),
        }
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<Property> {
        let table = self.table.as_ref()?.borrow();
        table.position(key).filter(|&position| position < self.count as usize).map(|position| table.entries[position])
    }

    /// In order of creation. The keys stay alive only while an object has them.
    pub fn properties(&self) -> Vec<Property> {
        self.table.as_ref().map_or_else(Vec::new, |table| table.borrow().first(self.count as usize).collect())
    }

    pub fn has_properties(&self) -> bool {
        self.count != 0
    }

    #[inline]
    pub fn is_unique(&self) -> bool {
        self.unique.is_some()
    }

    /// The one object that has this shape, if it is unique.
    pub fn owner(&self) -> Option<Obj> {
        self.unique.as_ref().map(|unique| unique.owner)
    }

    /// Whether every object that has had this shape still has it.
    pub fn is_stable(&self) -> bool {
        !self.was_left
    }

    pub fn is_slot_reassigned(&self, slot: u32) -> bool {
        self.reassigned.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 != 0)
    }

    fn update(&self, key: Key, change: impl FnOnce(&mut Property)) {
        let table = &mut *self.table.as_ref().expect("the shape has the key").borrow_mut();
        let position = table.position(key).expect("the shape has the key");
        change(&mut table.entries[position]);
    }

    fn trace_properties(&self, tracer: &mut Tracer) {
        let Some(table) = self.table.as_ref().map(|table| table.borrow()) else { return };
        if self.is_unique() {
            table.first(usize::MAX).for_each(|property| property.key.trace(tracer));
        } else if let Some(last) = self.count.checked_sub(1) {
            // Its ancestors trace the others.
            table.entries[last as usize].key.trace(tracer);
        }
    }

    fn approximate_bytes(&self) -> usize {
        size_of::<Shape>() + if self.is_unique() { 160 + self.count as usize * BYTES_PER_PROPERTY } else { 192 }
    }
}

/// What a property of a unique shape takes outside the heap, in its table and among the names, as those grow.
const BYTES_PER_PROPERTY: usize = 64;

#[repr(C)]
pub struct Shapes {
    /// The start of `prototypes`, for compiled code.
    prototypes_address: *const Value,
    /// For each shape, an object or null. For an exotic object it is the hole.
    prototypes: Vec<Value>,
    shapes: Vec<Shape>,
    free: Vec<ShapeId>,
    /// Weak. A change of integrity has a reserved index as its key.
    transitions: FxHashMap<(ShapeId, Key, Attributes), ShapeId>,
    /// The roots for objects with no prototype.
    orphan_roots: SmallVec<[(RootKey, ShapeId); 2]>,
    records: records::RecordCache,
}

impl Shapes {
    pub const PROTOTYPES_OFFSET: usize = std::mem::offset_of!(Shapes, prototypes_address);

    pub(crate) fn new() -> Shapes {
        let prototypes = vec![Value::NULL; ShapeId::FIRST_FREE];
        Shapes {
            prototypes_address: prototypes.as_ptr(),
            prototypes,
            shapes: (0..ShapeId::FIRST_FREE).map(|_| Shape::new(Kind::String)).collect(),
            free: Vec::new(),
            transitions: FxHashMap::default(),
            orphan_roots: SmallVec::new(),
            records: Default::default(),
        }
    }

    /// What the shape records, which an exotic object's own method may override.
    #[inline]
    pub fn prototype(&self, shape: ShapeId) -> Option<Obj> {
        self.prototypes[shape.index()].as_object()
    }

    pub(crate) fn id_limit(&self) -> usize {
        self.shapes.len()
    }

    fn insert(&mut self, shape: Shape, prototype: Option<Obj>) -> ShapeId {
        let prototype = if shape.kind.is_exotic() { Value::HOLE } else { prototype.map_or(Value::NULL, Value::from) };
        if let Some(id) = self.free.pop() {
            (self.shapes[id.index()], self.prototypes[id.index()]) = (shape, prototype);
            return id;
        }
        self.shapes.push(shape);
        self.prototypes.push(prototype);
        self.prototypes_address = self.prototypes.as_ptr();
        ShapeId(self.shapes.len() as u32 - 1)
    }

    pub(crate) fn trace_roots(&self, tracer: &mut Tracer) {
        (0..ShapeId::FIRST_FREE).for_each(|id| tracer.shape(ShapeId(id as u32)));
        self.orphan_roots.iter().for_each(|&(_, root)| tracer.shape(root));
    }

    pub(crate) fn trace(&self, id: ShapeId, tracer: &mut Tracer) {
        let shape = &self[id];
        self.prototypes[id.index()].trace(tracer);
        tracer.shape(shape.parent);
        tracer.shape(shape.root);
        shape.key_list.trace(tracer);
        shape.trace_properties(tracer);
        if let Some(unique) = &shape.unique {
            unique.owner.trace(tracer);
            unique.roots.iter().for_each(|&(_, root)| tracer.shape(root));
        }
    }

    /// Frees the unmarked shapes, and returns the size of the rest.
    pub(crate) fn sweep(&mut self, tracer: &Tracer) -> usize {
        self.transitions.retain(|_, target| tracer.is_shape_marked(*target));
        self.free.clear();
        let mut bytes = 0;
        for (index, shape) in self.shapes.iter_mut().enumerate().rev() {
            if tracer.is_shape_marked(ShapeId(index as u32)) {
                shape.children.retain(|child| tracer.is_shape_marked(*child));
                bytes += shape.approximate_bytes();
            } else {
                *shape = Shape::new(Kind::String);
                self.prototypes[index] = Value::NULL;
                self.free.push(ShapeId(index as u32));
            }
        }
        bytes
    }
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.index()]
    }
}

impl std::ops::IndexMut<ShapeId> for Shapes {
    #[inline]
    fn index_mut(&mut self, id: ShapeId) -> &mut Shape {
        &mut self.shapes[id.index()]
    }
}
