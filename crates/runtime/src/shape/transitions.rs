//! Making shapes, and changing the shape of an object.

use super::{Attributes, Property, Representation, RootKey, Shape, ShapeId, Slot, Table, Unique};
use crate::{Assumption, Key, Kind, Obj, Object, Protector, Runtime, Value};
use std::cell::RefCell;
use std::rc::Rc;

/// A prototype's first few heirs get this many inline slots. Later ones get as many as those used.
const TRIAL_CAPACITY: u8 = 64;
const TRIAL_COUNT: u8 = 8;

/// How the program named a new property, which says how likely its object is to be a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    Written,
    Computed,
}

impl Naming {
    /// The most properties, and the most transitions from one shape, that this adds before it gives up on sharing.
    fn limits(self) -> (u32, usize) {
        match self {
            Naming::Written => (1024, 4096),
            Naming::Computed => (96, 256),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Integrity {
    NotExtensible,
    Sealed,
    Frozen,
}

impl Integrity {
    pub(crate) fn apply(self, attributes: Attributes) -> Attributes {
        let attributes =
            if self >= Integrity::Sealed { attributes.with(Attributes::CONFIGURABLE, false) } else { attributes };
        if self == Integrity::Frozen { attributes.with(Attributes::WRITABLE, false) } else { attributes }
    }
}

impl Runtime {
    fn add_shape(&mut self, shape: Shape, prototype: Option<Obj>) -> ShapeId {
        self.heap.count_old_bytes(shape.approximate_bytes());
        self.shapes.insert(shape, prototype)
    }

    /// A shape for the contexts of one scope.
    pub(crate) fn new_scope_shape(&mut self) -> ShapeId {
        self.add_shape(Shape::new(Kind::Context), None)
    }

    /// The shape with no properties.
    pub(crate) fn root_shape(&mut self, prototype: Option<Obj>, key: RootKey) -> ShapeId {
        if let Some(prototype) = prototype.filter(|prototype| !prototype.header().has(Object::PROTOTYPE)) {
            self.make_prototype(prototype);
        }
        if let Some(&(_, root)) = self.roots_of(prototype).iter().find(|(known, _)| *known == key) {
            return root;
        }
        let shape = match key {
            RootKey::Instance => {
                Shape { inline_capacity: TRIAL_CAPACITY, trials_left: TRIAL_COUNT, ..Shape::new(Kind::Object) }
            }
            RootKey::Sized(inline_capacity) => Shape { inline_capacity, ..Shape::new(Kind::Object) },
            RootKey::LazyFunction(kind) => Shape { is_lazy_function: true, ..Shape::new(kind) },
            // The class takes the place of the first inline slot.
            RootKey::RegExp => Shape { inline_capacity: 2, inline_used: 1, ..Shape::new(Kind::Custom) },
            RootKey::Other(kind) => Shape::new(kind),
        };
        if matches!(key, RootKey::Other(Kind::Array | Kind::Arguments)) {
            self.mark_array_ancestors(prototype);
        }
        let root = self.add_shape(shape, prototype);
        self.shapes[root].root = root;
        self.roots_of(prototype).push((key, root));
        root
    }

    #[inline]
    fn roots_of(&mut self, prototype: Option<Obj>) -> &mut smallvec::SmallVec<[(RootKey, ShapeId); 2]> {
        match prototype {
            Some(prototype) => {
                &mut self.shapes[prototype.shape()].unique.as_mut().expect("a prototype is unique").roots
            }
            None => &mut self.shapes.orphan_roots,
        }
    }

    /// The first shape of the plain objects that a constructor with this prototype makes.
    pub fn instance_shape(&mut self, prototype: Option<Obj>) -> ShapeId {
        let identity = prototype.map(|prototype| self.builtin_identity(prototype));
        // Null and the built-ins have heirs of every size, so there is nothing to learn.
        let key = if identity == Some(None) { RootKey::Instance } else { RootKey::Sized(Object::DEFAULT_CAPACITY) };
        let shape = self.root_shape(prototype, key);
        if let Some(unique) = prototype.and_then(|prototype| self.shapes[prototype.shape()].unique.as_mut()) {
            unique.instance_shape = Some(shape);
        }
        shape
    }

    /// How many inline slots a new object of this shape needs.
    #[inline]
    pub fn inline_capacity(&self, shape: ShapeId) -> usize {
        self.shapes[self.shapes[shape].root].inline_capacity.into()
    }

    /// Counts an object made with a root shape toward learning its size.
    #[inline]
    pub(crate) fn count_instance(&mut self, root: ShapeId) {
        match &mut self.shapes[root].trials_left {
            0 => {}
            1 => self.settle_inline_capacity(root),
            left => *left -= 1,
        }
    }

    /// Fixes a root's inline capacity at what its objects have used so far.
    pub fn settle_inline_capacity(&mut self, root: ShapeId) {
        if std::mem::take(&mut self.shapes[root].trials_left) != 0 {
            let used = self.descendants(root).iter().map(|&shape| self.shapes[shape].inline_used).max();
            self.shapes[root].inline_capacity = used.unwrap_or(0);
        }
    }

    /// The shape and all that its transitions lead to.
    fn descendants(&self, shape: ShapeId) -> Vec<ShapeId> {
        let (mut shapes, mut next) = (vec![shape], 0);
        while let Some(&shape) = shapes.get(next) {
            shapes.extend_from_slice(&self.shapes[shape].children);
            next += 1;
        }
        shapes
    }

    fn make_prototype(&mut self, object: Obj) {
        self.make_unique(object);
        object.header().insert(Object::PROTOTYPE);
        if object.may_have_elements() {
            self.note_prototype_elements(object);
        }
    }

    /// Records that arrays or strings inherit from a chain of prototypes.
    pub(crate) fn mark_array_ancestors(&mut self, mut chain: Option<Obj>) {
        while let Some(ancestor) = chain {
            self.shapes[ancestor.shape()].unique.as_mut().expect("a prototype is unique").is_array_ancestor = true;
            self.make_prototype(ancestor);
            chain = self.shapes.prototype(ancestor.shape());
        }
    }

    fn is_array_ancestor(&self, object: Obj) -> bool {
        self.shapes[object.shape()].unique.as_ref().is_some_and(|unique| unique.is_array_ancestor)
    }

    /// A prototype has, or is about to have, an element.
    pub(crate) fn note_prototype_elements(&mut self, prototype: Obj) {
        self.break_protector(Protector::NoPrototypeElements);
        if self.is_array_ancestor(prototype) {
            self.break_protector(Protector::NoInheritedElements);
        }
    }

    /// Records that an object is going from `shape` to another.
    pub(crate) fn leave(&mut self, shape: ShapeId) {
        if !std::mem::replace(&mut self.shapes[shape].was_left, true) && self.shapes[shape].is_watched {
            self.invalidate(Assumption::Stable(shape));
        }
    }

    /// A copy of `from` with no table and no transitions.
    fn derived_shape(&self, from: ShapeId) -> Shape {
        let Shape {
            kind, is_extensible, has_enumerable, has_unusual, inline_used, out_of_line_used, count, root, ..
        } = self.shapes[from];
        Shape {
            is_extensible,
            has_enumerable,
            has_unusual,
            inline_used,
            out_of_line_used,
            count,
            root,
            ..Shape::new(kind)
        }
    }

    /// Gives the object a shape of its own.
    pub fn make_unique(&mut self, object: Obj) {
        self.reify_function(object);
        let from = object.shape();
        if self.shapes[from].is_unique() {
            return;
        }
        self.leave(from);
        self.tenure(object.into());
        let mut shape = self.derived_shape(from);
        let mut properties = self.shapes[from].properties();
        // What other objects of the old shape did says nothing of this one.
        properties.iter_mut().for_each(|property| property.is_constant = true);
        shape.table = Some(Rc::new(RefCell::new(Table::from_entries(properties))));
        let (free_slots, roots) = Default::default();
        shape.unique = Some(Box::new(Unique {
            owner: object,
            free_slots,
            cached_keys: 0,
            flush_count: 0,
            builtin: None,
            instance_shape: None,
            is_array_ancestor: false,
            roots,
        }));
        object.set_shape(self.add_shape(shape, self.shapes.prototype(from)));
    }

    pub(crate) fn existing_transition(&self, from: ShapeId, key: Key, attributes: Attributes) -> Option<ShapeId> {
        self.shapes.transitions.get(&(from, key, attributes)).copied()
    }

    fn link_transition(&mut self, from: ShapeId, key: Key, attributes: Attributes, mut shape: Shape) -> ShapeId {
        self.leave(from);
        shape.parent = from;
        let target = self.add_shape(shape, self.shapes.prototype(from));
        self.shapes[from].children.push(target);
        self.shapes.transitions.insert((from, key, attributes), target);
        target
    }

    /// The shared shape that has one more property than `from`, able to hold `value`.
    pub(crate) fn transition(&mut self, from: ShapeId, key: Key, attributes: Attributes, value: Value) -> ShapeId {
        if let Some(target) = self.existing_transition(from, key, attributes) {
            self.widen_field(target, key, value, false);
            return target;
        }
        let mut shape = self.derived_shape(from);
        shape.table =
            self.shapes[from].table.clone().filter(|table| table.borrow().entries.len() == shape.count as usize);
        if shape.table.is_none() {
            self.heap.count_old_bytes(shape.count as usize * super::BYTES_PER_PROPERTY);
            shape.table = Some(Rc::new(RefCell::new(Table::from_entries(self.shapes[from].properties()))));
        }
        let slot = shape.take_slot(self.inline_capacity(from));
        shape.append(key, slot, attributes, value);
        self.tenure(key.to_value());
        self.link_transition(from, key, attributes, shape)
    }

    /// Adds a named property that the object does not have.
    pub(crate) fn add_property(&mut self, object: Obj, key: Key, value: Value, attributes: Attributes, naming: Naming) {
        self.reify_function(object);
        let from = object.shape();
        let (shape, (max_count, max_children)) = (&self.shapes[from], naming.limits());
        let is_crowded = shape.count >= max_count || shape.children.len() >= max_children;
        if !shape.is_unique() && (!is_crowded || self.existing_transition(from, key, attributes).is_some()) {
            // Growing may collect, and until an object has the new shape nothing keeps it alive.
            let next = self.shapes[from].next_slot(self.inline_capacity(from));
            self.reserve_slot(object, next);
            let target = self.transition(from, key, attributes, value);
            let property = self.shapes[target].find(key).expect("just added");
            object.set_shape(target);
            return object.write_field(self, property, value);
        }
        self.make_unique(object);
        self.note_change(object.shape(), key);
        self.tenure(key.to_value());
        self.heap.count_old_bytes(super::BYTES_PER_PROPERTY);
        let shape = &mut self.shapes[object.shape()];
        let slot =
            shape.unique.as_mut().and_then(|unique| unique.free_slots.pop()).unwrap_or_else(|| shape.take_slot(0));
        self.reserve_slot(object, slot);
        let property = self.shapes[object.shape()].append(key, slot, attributes, value);
        object.write_field(self, property, value);
    }

    /// Overwrites an own data property.
    #[inline]
    pub(crate) fn overwrite_property(&mut self, object: Obj, mut property: Property, value: Value) {
        if property.is_constant || property.representation.encode(value).is_none() {
            let old = object.slot(property.slot).get();
            // A global is declared before it gets its value, which then may well be its only one.
            let is_placeholder = property.is_constant && (old.is_hole() || old.is_undefined() && !value.is_undefined());
            if is_placeholder && self.shapes[object.shape()].is_unique() {
                return self.redefine_property(object, property.key, value, property.attributes);
            }
            property = self.widen_field(object.shape(), property.key, value, true);
        }
        object.write_field(self, property, value);
    }

    /// Makes a field able to hold `value`, in every shape that has it.
    pub(crate) fn widen_field(&mut self, shape: ShapeId, key: Key, value: Value, overwrites: bool) -> Property {
        let old = self.shapes[shape].find(key).expect("the shape has the key");
        let mut new = Property { is_constant: old.is_constant && !overwrites, ..old };
        if old.representation.encode(value).is_none() {
            new.representation = old.representation.join(Representation::of(value));
        } else if new.is_constant == old.is_constant {
            return old;
        }
        let ancestors = std::iter::successors(Some(shape), |&shape| Some(self.shapes[shape].parent));
        let first = ancestors.take_while(|&shape| self.shapes[shape].find(key).is_some()).last().unwrap_or(shape);
        for shape in self.descendants(first) {
            self.shapes[shape].update(key, |property| {
                (property.representation, property.is_constant) = (new.representation, new.is_constant);
            });
            self.note_field_change(shape, key, new.representation != old.representation);
        }
        new
    }

    /// Gives an own property a new value and attributes.
    pub(crate) fn redefine_property(&mut self, object: Obj, key: Key, value: Value, attributes: Attributes) {
        self.make_unique(object);
        let old = self.shapes[object.shape()].find(key).expect("the object has the key");
        // Store caches exist only for fields that are not constant, and hold their representation.
        if old.attributes != attributes || !old.is_constant {
            self.note_change(object.shape(), key);
        } else {
            self.note_field_change(object.shape(), key, true);
        }
        let new = Property { attributes, representation: Representation::of(value), ..old };
        let shape = &mut self.shapes[object.shape()];
        shape.has_enumerable |= attributes.has(Attributes::ENUMERABLE);
        shape.update(key, |property| *property = new);
        object.write_field(self, new, value);
    }

    /// Puts a built-in's real value in place of its lazy one. Nothing can have relied on that.
    pub(crate) fn fill_lazy_property(&mut self, object: Obj, lazy: Property, value: Value) -> Property {
        let attributes = lazy.attributes.with(Attributes::LAZY, false);
        let filled = Property { attributes, representation: Representation::of(value), ..lazy };
        self.shapes[object.shape()].update(lazy.key, |property| *property = filled);
        object.write_field(self, filled, value);
        filled
    }

    pub(crate) fn remove_property(&mut self, object: Obj, property: Property) {
        self.make_unique(object);
        self.note_change(object.shape(), property.key);
        object.slot(property.slot).set_without_barrier(Value::UNDEFINED);
        let shape = &mut self.shapes[object.shape()];
        let table = &mut *shape.table.as_ref().expect("the object has the key").borrow_mut();
        table.remove(table.position(property.key).expect("the object has the key"));
        shape.count = table.entries.len() as u32;
        shape.unique.as_mut().expect("just made unique").free_slots.push(property.slot);
    }

    /// Changes the prototype of an ordinary object, with no checks.
    pub(crate) fn replace_prototype(&mut self, object: Obj, prototype: Option<Obj>) {
        self.reify_function(object);
        let from = object.shape();
        let kind = self.shapes[from].kind;
        let key = match self.inline_capacity(from) {
            capacity if kind == Kind::Object => RootKey::Sized(capacity as u8),
            0 => RootKey::Other(kind),
            _ => RootKey::RegExp,
        };
        let root = self.root_shape(prototype, key);
        if self.shapes[from].is_unique() || !self.shapes[from].is_extensible {
            self.make_unique(object);
            self.shapes.prototypes[object.shape().index()] = prototype.map_or(Value::NULL, Value::from);
            self.mark_array_ancestors(prototype.filter(|_| self.is_array_ancestor(object)));
            return self.note_total_change(object.shape());
        }
        // The same properties, added in the same order with the same room, get the same slots.
        self.leave(from);
        let properties = self.shapes[from].properties();
        let add = |shape, old: &Property| self.transition(shape, old.key, old.attributes, object.slot(old.slot).get());
        let target = properties.iter().fold(root, add);
        object.set_shape(target);
        for (old, new) in properties.iter().zip(self.shapes[target].properties()) {
            object.write_field(self, new, object.slot(old.slot).get());
        }
    }

    /// Restricts the object's named properties. Its elements are the caller's concern.
    pub(crate) fn restrict_shape(&mut self, object: Obj, integrity: Integrity) {
        self.reify_function(object);
        let from = object.shape();
        let restrict = |property: Property| {
            let attributes =
                if property.key.is_private() { property.attributes } else { integrity.apply(property.attributes) };
            Property { attributes, ..property }
        };
        let old = self.shapes[from].properties();
        if !self.shapes[from].is_extensible && old.iter().all(|&old| restrict(old).attributes == old.attributes) {
            return;
        }
        let key = Key::index(integrity as u32 + 1);
        if let Some(target) = self.existing_transition(from, key, Attributes::NONE) {
            return object.set_shape(target);
        }
        let (count, table) = (old.len() as u32, Table::from_entries(old.into_iter().map(restrict).collect()));
        let table = Some(Rc::new(RefCell::new(table)));
        if self.shapes[from].is_unique() {
            let shape = &mut self.shapes[from];
            (shape.table, shape.count, shape.is_extensible) = (table, count, false);
            return self.note_total_change(from);
        }
        let shape = Shape { table, is_extensible: false, ..self.derived_shape(from) };
        object.set_shape(self.link_transition(from, key, Attributes::NONE, shape));
    }
}

impl Shape {
    fn next_slot(&self, inline_capacity: usize) -> Slot {
        if usize::from(self.inline_used) < inline_capacity {
            Slot::inline(self.inline_used.into())
        } else {
            Slot::out_of_line(self.out_of_line_used)
        }
    }

    fn take_slot(&mut self, inline_capacity: usize) -> Slot {
        let slot = self.next_slot(inline_capacity);
        if slot.is_inline() {
            self.inline_used += 1;
        } else {
            self.out_of_line_used += 1;
        }
        slot
    }

    fn append(&mut self, key: Key, slot: Slot, attributes: Attributes, value: Value) -> Property {
        let property = Property { key, slot, attributes, representation: Representation::of(value), is_constant: true };
        self.table.as_ref().expect("the caller gave it a table").borrow_mut().push(property);
        self.count += 1;
        self.has_unusual |= attributes.has(Attributes::ACCESSOR)
            || attributes.has(Attributes::ENUMERABLE) && key.as_symbol().is_some() && !key.is_private();
        self.has_enumerable |= attributes.has(Attributes::ENUMERABLE);
        property
    }
}
