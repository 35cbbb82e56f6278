//! Stored elements, dense or sparse. What a store is *allowed* to do is the internal methods' concern.

use crate::memory::cell_type;
use crate::{
    ArrayObject, Attributes, ElementsKind, Gc, HOLE_NAN, Integrity, Kind, Obj, Object, Runtime, Storage, Trace, Tracer,
    Value,
};
use foldhash::HashMap;
use kickdown_heap::Header;
use std::cell::{Cell, RefCell};

/// A store further than this past the dense elements makes them sparse.
pub const MAX_GAP: usize = 1024;
/// Sparse elements become dense when at least one index in this many is used.
const MIN_DENSITY: usize = 16;

/// With the table's spare room, and its copy as it grows.
const BYTES_PER_ENTRY: usize = 52;

/// Packed, so that with its index it takes 16 bytes.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Entry(Value, Attributes);

/// It takes the place of a storage, with a capacity of zero.
#[repr(C)]
pub(crate) struct SparseElements {
    header: Header,
    entries: RefCell<HashMap<u32, Entry>>,
    /// No index is as high as this.
    limit: Cell<u32>,
    must_stay_sparse: Cell<bool>,
    /// How many entries the collector has counted.
    counted: Cell<usize>,
}

cell_type!(SparseElements, Kind::SparseElements);

impl Trace for SparseElements {
    fn trace(&self, tracer: &mut Tracer) {
        let entries = self.entries.borrow();
        // A young collection traces an old table again each time that it is written.
        let counted = self.counted.replace(entries.len());
        tracer
            .outside_bytes(entries.len().saturating_sub(if tracer.is_full() { 0 } else { counted }) * BYTES_PER_ENTRY);
        entries.values().for_each(|&Entry(value, _)| value.trace(tracer));
    }
}

impl Gc<Storage> {
    /// The value at an index, or the hole.
    #[inline]
    pub fn element(self, index: usize) -> Value {
        match self.words().get(index).map(Cell::get) {
            None | Some(HOLE_NAN) => Value::HOLE,
            Some(bits) if self.kind() == Kind::Doubles => Value::computed(f64::from_bits(bits)),
            // SAFETY: the storage holds values.
            Some(bits) => unsafe { Value::from_bits(bits) },
        }
    }

    /// Writes a word from [`ElementsKind::encode`].
    #[inline]
    pub(crate) fn write_element(self, rt: &mut Runtime, index: usize, word: u64, value: Value) {
        let slot = &self.words()[index];
        slot.set(word);
        if value.is_cell() {
            rt.barrier(self, slot.as_ptr() as usize, 8);
        }
    }
}

impl Obj {
    #[inline]
    pub(crate) fn elements(self) -> Gc<Storage> {
        match self.to::<ArrayObject>() {
            Some(array) => array.storage(),
            // SAFETY: the first of the slots always points to the elements.
            None => unsafe { self.slots().cell().add(1).cast::<Gc<Storage>>().read() },
        }
    }

    pub(crate) fn may_have_elements(self) -> bool {
        let wrapped = Value::from(self).data::<crate::PrimitiveWrapper>().and_then(|wrapper| wrapper.0.as_string());
        match (self.to::<ArrayObject>(), wrapped) {
            (Some(array), _) => array.length() != 0,
            (_, Some(string)) => !string.is_empty() || self.elements() != Storage::EMPTY,
            _ => self.elements_kind() != ElementsKind::None,
        }
    }

    fn dense_attributes(self) -> Attributes {
        let header = self.header();
        let attributes = Attributes::DEFAULT.with(Attributes::CONFIGURABLE, !header.has(Object::SEALED));
        attributes.with(Attributes::WRITABLE, !header.has(Object::FROZEN))
    }

    pub(crate) fn stored_element(self, index: u32) -> Option<(Value, Attributes)> {
        let storage = self.elements();
        if let Some(sparse) = storage.to::<SparseElements>() {
            return sparse.entries.borrow().get(&index).map(|&Entry(value, attributes)| (value, attributes));
        }
        let value = storage.element(index as usize);
        (!value.is_hole()).then(|| (value, self.dense_attributes()))
    }

    /// In ascending order.
    pub(crate) fn stored_indices(self) -> Vec<u32> {
        let storage = self.elements();
        let Some(sparse) = storage.to::<SparseElements>() else {
            return (0..storage.capacity() as u32)
                .filter(|&index| !storage.element(index as usize).is_hole())
                .collect();
        };
        let mut indices: Vec<_> = sparse.entries.borrow().keys().copied().collect();
        indices.sort_unstable();
        indices
    }

    /// Sets the kind, unless the object is one whose elements are never accessed inline.
    fn update_elements_kind(self, kind: ElementsKind) {
        if self.elements_kind() != ElementsKind::Special {
            self.set_elements_kind(kind);
        }
    }
}

impl Runtime {
    fn set_elements(&mut self, object: Obj, storage: Gc<Storage>) {
        if let Some(array) = object.to::<ArrayObject>() {
            if array.storage() == Storage::EMPTY {
                self.array_sites.note_growth(array);
            }
            return array.set_storage(self, storage);
        }
        if object.slots() == Object::NO_SLOTS {
            self.grow_slots(object, 1);
        }
        object.slots().store(self, 0, storage.into());
    }

    /// Makes dense elements the object's own, with room for `capacity`.
    pub fn reserve_elements(&mut self, object: Obj, capacity: usize) {
        let old = object.elements();
        if capacity > old.capacity() || object.header().has(Object::COPY_ON_WRITE) {
            let used = object.to::<ArrayObject>().map_or(old.capacity(), |array| array.length() as usize);
            let storage = self.new_storage_with(object.elements_kind().storage_kind(), capacity, &old.words()[..used]);
            self.set_elements(object, storage);
        }
    }

    /// Adds or replaces an element. An array's length grows to cover it.
    pub(crate) fn store_element(&mut self, object: Obj, index: u32, value: Value, attributes: Attributes) {
        if object.header().has(Object::PROTOTYPE) {
            self.note_prototype_elements(object);
        }
        let (position, storage) = (index as usize, object.elements());
        let array = object.to::<ArrayObject>();
        let is_far = position >= Storage::MAX_CAPACITY.min(storage.capacity() + MAX_GAP);
        if storage.kind() == Kind::SparseElements || is_far || attributes != object.dense_attributes() {
            array.inspect(|array| array.set_length(array.length().max(index + 1)));
            return self.store_sparse(object, index, value, attributes);
        }
        match array.filter(|array| array.elements_kind().is_array()) {
            Some(array) => {
                let kind = array.elements_kind().join(ElementsKind::for_value(value));
                self.transition_elements(array, if index > array.length() { kind.holey() } else { kind });
            }
            None => object.update_elements_kind(ElementsKind::Dense),
        }
        let must_grow = position >= object.elements().capacity();
        self.reserve_elements(object, if must_grow { Storage::grown_capacity(position + 1) } else { 0 });
        array.inspect(|array| array.set_length(array.length().max(index + 1)));
        let word = object.elements_kind().encode(value).expect("the kind was widened for the value");
        object.elements().write_element(self, position, word, value);
    }

    pub(crate) fn make_sparse(&mut self, object: Obj) -> Gc<SparseElements> {
        let dense = object.elements();
        if let Some(sparse) = dense.to() {
            return sparse;
        }
        let sparse = SparseElements {
            header: Header::new(0, Kind::SparseElements as u8, 0, 0),
            entries: RefCell::default(),
            counted: Cell::new(0),
            limit: Cell::new(dense.capacity() as u32),
            must_stay_sparse: Cell::new(object.dense_attributes() != Attributes::DEFAULT),
        };
        // SAFETY: the layout of its kind.
        let sparse = unsafe { self.allocate(sparse) };
        let entry =
            |index: u32| object.stored_element(index).map(|(value, attributes)| (index, Entry(value, attributes)));
        sparse.entries.borrow_mut().extend((0..dense.capacity() as u32).filter_map(entry));
        self.set_elements(object, sparse.to().expect("it stands for a storage"));
        object.update_elements_kind(ElementsKind::Sparse);
        sparse
    }

    fn store_sparse(&mut self, object: Obj, index: u32, value: Value, attributes: Attributes) {
        let sparse = self.make_sparse(object);
        if sparse.entries.borrow_mut().insert(index, Entry(value, attributes)).is_none() {
            self.count_outside_bytes(BYTES_PER_ENTRY);
        }
        self.barrier_whole(sparse);
        sparse.limit.set(sparse.limit.get().max(index + 1));
        sparse.must_stay_sparse.set(sparse.must_stay_sparse.get() || attributes != Attributes::DEFAULT);

        let array = object.to::<ArrayObject>();
        let span = array.map_or(sparse.limit.get(), |array| array.length()) as usize;
        let is_dense = sparse.entries.borrow().len() * MIN_DENSITY >= span && span <= self.max_storage_capacity();
        if is_dense && !sparse.must_stay_sparse.get() {
            let storage = self.new_storage(span);
            sparse
                .entries
                .borrow()
                .iter()
                .for_each(|(&index, &Entry(value, _))| storage.store(self, index as usize, value));
            self.set_elements(object, storage);
            object.update_elements_kind(if array.is_some() { ElementsKind::HoleyAny } else { ElementsKind::Dense });
        }
    }

    pub(crate) fn remove_element(&mut self, object: Obj, index: u32) {
        if let Some(sparse) = object.elements().to::<SparseElements>() {
            sparse.entries.borrow_mut().remove(&index);
            return;
        }
        if let Some(array) = object.to::<ArrayObject>().filter(|array| array.elements_kind().is_array()) {
            self.transition_elements(array, array.elements_kind().holey());
        }
        self.reserve_elements(object, 0);
        object.elements().fill_holes(index as usize..index as usize + 1);
    }

    /// Removes sparse elements from the end of `range` down, stopping at one that is not configurable. Returns the
    /// index from which all are gone.
    pub(crate) fn truncate_sparse(&mut self, object: Obj, range: std::ops::Range<u32>) -> u32 {
        let sparse = self.make_sparse(object);
        let is_short = range.len() <= sparse.entries.borrow().len();
        let indices = if is_short { range.clone().collect() } else { object.stored_indices() };
        let entries = &mut *sparse.entries.borrow_mut();
        for index in indices.into_iter().rev().take_while(|&index| index >= range.start) {
            if entries.get(&index).is_some_and(|&Entry(_, attributes)| !attributes.has(Attributes::CONFIGURABLE)) {
                return index + 1;
            }
            entries.remove(&index);
        }
        range.start
    }

    /// Restricts an object that has no exotic internal methods, and is no typed array unless only its
    /// extensibility goes.
    pub fn restrict(&mut self, object: Obj, integrity: Integrity) {
        self.restrict_shape(object, integrity);
        object.header().insert(match integrity {
            Integrity::NotExtensible => Object::NOT_EXTENSIBLE,
            Integrity::Sealed => Object::NOT_EXTENSIBLE | Object::SEALED,
            Integrity::Frozen => Object::NOT_EXTENSIBLE | Object::SEALED | Object::FROZEN | Object::LENGTH_READ_ONLY,
        });
        if integrity == Integrity::Frozen {
            self.unmap_arguments(object);
        }
        if let Some(sparse) = object.elements().to::<SparseElements>() {
            sparse.must_stay_sparse.set(true);
            sparse
                .entries
                .borrow_mut()
                .values_mut()
                .for_each(|Entry(_, attributes)| *attributes = integrity.apply(*attributes));
        }
    }
}
