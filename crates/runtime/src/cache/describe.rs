//! What an access to a named property does, for every receiver of a shape.

use crate::assumptions::{MAX_FLUSHES, filter_bit};
use crate::object::is_lazy_function_key;
use crate::{Attributes, Context, Gc, Key, Kind, Obj, Property, Representation, Runtime, ShapeId, Slot, names};
use smallvec::SmallVec;

/// A longer prototype chain is not worth caching through.
const MAX_CHAIN_LENGTH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AccessMode {
    Load,
    Store,
    /// CreateDataProperty, which ignores the prototypes.
    Define,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Action {
    /// Only the full algorithm will do.
    Slow,
    /// From a receiver with a shared shape.
    LoadOwn(Slot),
    /// Into a receiver with a shared shape, if the value fits the representation.
    StoreOwn(Slot, Representation),
    /// From the cell of an initialized export, for a module namespace.
    LoadBinding(Gc<Context>),
    ArrayLength,
    StringLength,
    // The rest rely on unique shapes.
    /// From a prototype, or from a receiver with a unique shape.
    LoadFrom(Obj, Slot),
    StoreUnique(Slot, Representation),
    Absent,
    /// Calls the getter or setter of the pair in this object, or else in the receiver.
    Accessor(Option<Obj>, Slot),
    /// Moves the receiver to this shape.
    Add(ShapeId, Slot, Representation),
}

pub struct Access {
    pub action: Action,
    /// The property that the action reads or writes, and the shape that has it.
    pub field: Option<(ShapeId, Property)>,
    /// The action holds while each of these unique shapes has or lacks the key as it does now.
    pub relies_on: SmallVec<[ShapeId; 4]>,
}

impl Access {
    pub fn new(action: Action) -> Access {
        Access { action, field: None, relies_on: SmallVec::new() }
    }
}

/// Where a lookup ended.
enum Found {
    Nowhere,
    At(ShapeId, Property),
}

impl Runtime {
    /// `key` is no index, and `shape` is alive. It runs no script.
    pub fn describe_access(&mut self, mode: AccessMode, shape: ShapeId, key: Key) -> Access {
        let mut access = Access::new(Action::Slow);
        access.action = self.choose_action(mode, shape, key, &mut access).unwrap_or(Action::Slow);
        if access.action == Action::Slow {
            access.relies_on.clear();
        }
        access
    }

    fn choose_action(&mut self, mode: AccessMode, shape: ShapeId, key: Key, access: &mut Access) -> Option<Action> {
        let is_array = !shape.is_primitive() && self.shapes[shape].kind == Kind::Array;
        if key == names::LENGTH && (is_array || shape == ShapeId::STRING) {
            return (mode == AccessMode::Load).then_some(if is_array {
                Action::ArrayLength
            } else {
                Action::StringLength
            });
        } else if shape.is_primitive() && (mode != AccessMode::Load || key.is_private()) {
            return None;
        } else if mode == AccessMode::Load && !shape.is_primitive() && self.shapes[shape].kind == Kind::Exotic {
            let object = self.shapes[shape].owner()?;
            let cell = (object.exotic_methods()?.binding)(object, key)?;
            return (!cell.slot(0).is_hole()).then_some(Action::LoadBinding(cell));
        }
        let start = if shape.is_primitive() { self.primitive_prototype(shape)?.shape() } else { shape };
        let inherits = mode != AccessMode::Define && !key.is_private();
        let Found::At(holder, property) = self.search(start, key, inherits, &mut access.relies_on)? else {
            return match mode {
                AccessMode::Load | AccessMode::Store if key.is_private() => None,
                AccessMode::Load => Some(Action::Absent),
                AccessMode::Store | AccessMode::Define => {
                    self.add_by_transition(shape, key, Attributes::DEFAULT, access)
                }
            };
        };
        access.field = Some((holder, property));
        let (Property { slot, attributes, representation, .. }, owner) = (property, self.shapes[holder].owner());
        match mode {
            AccessMode::Define if attributes != Attributes::DEFAULT || key.is_private() => None,
            _ if attributes.has(Attributes::ACCESSOR) => (!key.is_private()).then_some(Action::Accessor(owner, slot)),
            AccessMode::Load => Some(owner.map_or(Action::LoadOwn(slot), |owner| Action::LoadFrom(owner, slot))),
            _ if !attributes.has(Attributes::WRITABLE) => None,
            _ if holder != shape => self.add_by_transition(shape, key, Attributes::DEFAULT, access),
            // The slow path records that it is constant no more.
            _ if property.is_constant => None,
            _ if owner.is_some() => Some(Action::StoreUnique(slot, representation)),
            _ => Some(Action::StoreOwn(slot, representation)),
        }
    }

    /// `None` where shapes alone cannot tell.
    fn search(
        &mut self,
        mut shape: ShapeId,
        key: Key,
        inherits: bool,
        relies_on: &mut SmallVec<[ShapeId; 4]>,
    ) -> Option<Found> {
        for _ in 0..MAX_CHAIN_LENGTH {
            let is_special = match self.shapes[shape].kind {
                Kind::Array => key == names::LENGTH,
                Kind::TypedArray => self.is_numeric_key(key),
                Kind::Exotic | Kind::CallableExotic => true,
                _ => self.shapes[shape].is_lazy_function && is_lazy_function_key(key),
            };
            let unique = self.shapes[shape].unique.as_ref().map(|unique| (unique.owner, unique.flush_count));
            if is_special || unique.is_some_and(|(_, flush_count)| flush_count >= MAX_FLUSHES) {
                return None;
            }
            relies_on.extend(unique.map(|_| shape));
            let property = match unique {
                Some((owner, _)) => self.find_named(owner, key),
                None => self.shapes[shape].find(key),
            };
            match (property, self.shapes.prototype(shape)) {
                (Some(property), _) => return Some(Found::At(shape, property)),
                (None, Some(prototype)) if inherits => shape = prototype.shape(),
                (None, _) => return Some(Found::Nowhere),
            }
        }
        None
    }

    /// What adding a property with unusual attributes does, for a receiver that lacks it.
    pub fn describe_addition(&self, shape: ShapeId, key: Key, attributes: Attributes) -> Access {
        let mut access = Access::new(Action::Slow);
        access.action = self.add_by_transition(shape, key, attributes, &mut access).unwrap_or(Action::Slow);
        access
    }

    fn add_by_transition(
        &self,
        shape: ShapeId,
        key: Key,
        attributes: Attributes,
        access: &mut Access,
    ) -> Option<Action> {
        // A private name may have given a non-extensible shape a transition, but no other key has.
        let target = self.existing_transition(shape, key, attributes)?;
        let property = self.shapes[target].find(key)?;
        access.field = Some((target, property));
        Some(Action::Add(target, property.slot, property.representation))
    }

    /// Has the epoch advance when what an access relies on changes.
    pub(super) fn rely_on(&mut self, access: &Access, key: Key) {
        for &shape in &access.relies_on {
            self.shapes[shape].unique.as_mut().expect("only unique shapes are relied on").cached_keys |=
                filter_bit(key);
        }
    }

    pub(crate) fn advance_cache_epoch(&mut self) {
        self.cache_epoch = self.cache_epoch.checked_add(1).unwrap_or_else(|| {
            self.megamorphic.clear();
            for linked in self.linked_code.iter().map(|code| code.linked()) {
                linked
                    .named_sites
                    .iter()
                    .chain(linked.keyed_sites.iter().filter_map(|site| site.named()))
                    .for_each(|site| site.retain(|_| false));
            }
            1
        });
    }
}
