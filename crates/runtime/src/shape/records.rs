//! Plain objects made from, and read as, all of their keys at once.

use super::{Naming, RootKey};
use crate::{Attributes, Builtin, Key, Kind, Obj, ObjectLiteral, Runtime, ShapeId, Slot, Value};

/// Objects with more properties are more likely tables than records.
const MAX_FIELDS: usize = 96;
const CACHE_BITS: u32 = 9;

/// The last shape made for each hash of a list of keys. Entries are checked on use, so they may be stale.
#[derive(Default)]
pub(crate) struct RecordCache(Vec<ShapeId>);

impl RecordCache {
    #[inline]
    fn entry(&mut self, fields: &[(Key, Value)]) -> &mut ShapeId {
        if self.0.is_empty() {
            self.0.resize(1 << CACHE_BITS, ShapeId::NONE);
        }
        let hash = fields.iter().fold(0u64, |hash, (key, _)| hash.rotate_left(7).wrapping_add(key.bits()));
        &mut self.0[(hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize]
    }
}

impl Runtime {
    /// What a literal with these keys and values would make. The caller keeps them alive.
    #[inline]
    pub fn new_record(&mut self, fields: &[(Key, Value)]) -> Obj {
        let prototype = self.builtin(Builtin::ObjectPrototype);
        let shape = *self.shapes.records.entry(fields);
        self.record_with_shape(shape, prototype, fields).unwrap_or_else(|| self.record_by_transitions(fields))
    }

    #[inline]
    fn record_with_shape(&mut self, id: ShapeId, prototype: Obj, fields: &[(Key, Value)]) -> Option<Obj> {
        let count = fields.len();
        let is_candidate = |rt: &Runtime| {
            let shape = &rt.shapes[id];
            (shape.kind, shape.count as usize, usize::from(shape.inline_used)) == (Kind::Object, count, count)
                && shape.is_extensible
                && !shape.is_unique()
                && rt.shapes.prototype(id) == Some(prototype)
        };
        if !is_candidate(self) {
            return None;
        }
        let object = self.allocate_object(id, self.inline_capacity(id));
        let Some(table) = &self.shapes[id].table else { return Some(object) };
        for ((property, &(key, value)), index) in table.borrow().entries.iter().zip(fields).zip(0..) {
            if property.key != key || property.attributes != Attributes::DEFAULT {
                return None;
            }
            object.slot(Slot::inline(index)).set_without_barrier(property.representation.encode(value)?);
        }
        Some(object)
    }

    /// `{}`, laid out as a literal of this many named properties.
    pub fn new_object_with_room(&mut self, count: usize) -> Obj {
        let prototype = Some(self.builtin(Builtin::ObjectPrototype));
        if count > MAX_FIELDS {
            return self.new_unique_object(prototype);
        }
        let capacity = ObjectLiteral::capacity(count);
        let root = self.root_shape(prototype, RootKey::Sized(capacity as u8));
        self.allocate_object(root, capacity)
    }

    fn record_by_transitions(&mut self, fields: &[(Key, Value)]) -> Obj {
        let object = self.new_object_with_room(fields.iter().filter(|(key, _)| key.as_index().is_none()).count());
        for &(key, value) in fields {
            match key.as_index() {
                Some(index) => self.store_element(object, index, value, Attributes::DEFAULT),
                None => match self.shapes[object.shape()].find(key) {
                    Some(repeated) => self.overwrite_property(object, repeated, value),
                    None => self.add_property(object, key, value, Attributes::DEFAULT, Naming::Computed),
                },
            }
        }
        *self.shapes.records.entry(fields) = object.shape();
        object
    }
}
