//! Arrays: their layout, changes of elements kind, and the direct operations that built-ins use.

use crate::memory::cell_type;
use crate::realm::CommonShape;
use crate::{
    Assumption, Attributes, ElementsKind, Field, Gc, HOLE_NAN, Kind, List, Obj, Object, Protector, Runtime, Storage,
    Value,
};
use std::cell::Cell;

/// `new Array(n)` and assigning to `length` keep elements dense up to this length.
const MAX_PREALLOCATED: u32 = 1 << 25;

/// An array, or the start of an arguments object. Dense elements have a capacity of at least the length, and are
/// holes from there on.
#[repr(C)]
pub struct ArrayObject {
    object: Object,
    storage: Field<Gc<Storage>>,
    length: Cell<u32>,
    /// The allocation site that learns from this array's changes of kind, or zero.
    site: Cell<u32>,
}

cell_type!(ArrayObject, Kind::Array | Kind::Arguments);

#[derive(Clone, Copy)]
struct ArraySite {
    kind: ElementsKind,
    /// One of its arrays started empty and then grew.
    grows: bool,
}

impl ArraySite {
    const NEW: ArraySite = ArraySite { kind: ElementsKind::PackedInt32, grows: false };
}

/// What each allocation site has learned of its arrays. An array may outlive its site, and then
/// misinforms another, which costs only speed.
#[derive(Default)]
pub struct ArraySites {
    sites: Vec<ArraySite>,
    free: Vec<u32>,
}

impl ArraySites {
    pub(crate) fn add(&mut self) -> u32 {
        let site = self.free.pop().unwrap_or_else(|| {
            self.sites.push(ArraySite::NEW);
            self.sites.len() as u32
        });
        self.sites[site as usize - 1] = ArraySite::NEW;
        site
    }

    pub(crate) fn remove(&mut self, site: u32) {
        self.free.push(site);
    }

    #[inline]
    fn get(&self, site: u32) -> ArraySite {
        self.sites.get((site as usize).wrapping_sub(1)).copied().unwrap_or(ArraySite::NEW)
    }

    /// The kind that its arrays should start with.
    #[inline]
    pub fn kind(&self, site: u32) -> ElementsKind {
        self.get(site).kind
    }

    /// Whether its empty arrays should start with room for some elements.
    pub fn grows(&self, site: u32) -> bool {
        self.get(site).grows
    }

    pub(crate) fn note_growth(&mut self, array: Gc<ArrayObject>) {
        if let Some(site) = self.sites.get_mut((array.site.get() as usize).wrapping_sub(1)) {
            site.grows = true;
        }
    }
}

impl ArrayObject {
    pub const STORAGE_OFFSET: usize = std::mem::offset_of!(ArrayObject, storage);
    pub const LENGTH_OFFSET: usize = std::mem::offset_of!(ArrayObject, length);
    pub const SITE_OFFSET: usize = std::mem::offset_of!(ArrayObject, site);
    /// Up to this length, `shift` moves the elements down.
    pub const MAX_SHIFT_BY_MOVING: u32 = 16;

    #[inline]
    pub(crate) fn new(object: Object, storage: Gc<Storage>, length: usize, site: u32) -> ArrayObject {
        ArrayObject { object, storage: Field::new(storage), length: Cell::new(length as u32), site: Cell::new(site) }
    }

    #[inline]
    pub fn length(&self) -> u32 {
        self.length.get()
    }

    #[inline]
    pub(crate) fn set_length(&self, length: u32) {
        self.length.set(length);
    }

    #[inline]
    pub fn storage(&self) -> Gc<Storage> {
        self.storage.get()
    }

    #[inline]
    pub fn elements_kind(&self) -> ElementsKind {
        self.object.elements_kind()
    }

    /// A dense element, or the hole.
    #[inline]
    pub fn element(&self, index: usize) -> Value {
        self.storage().element(index)
    }
}

impl Gc<ArrayObject> {
    #[inline]
    pub fn object(self) -> Obj {
        // SAFETY: an array starts with an object.
        unsafe { self.cast() }
    }

    #[inline]
    pub(crate) fn set_storage(self, rt: &mut Runtime, storage: Gc<Storage>) {
        self.storage.set(rt, self, storage);
        self.header().remove(Object::COPY_ON_WRITE);
    }

    /// Overwrites the element at an index up to the length, which appends. See [`Runtime::as_writable_array`].
    #[inline]
    pub fn put(self, rt: &mut Runtime, index: u32, value: Value) {
        debug_assert!(index <= self.length() && !value.is_hole());
        match self.elements_kind().encode(value) {
            Some(word) if (index as usize) < self.storage().capacity() && self.header().flags.get() == 0 => {
                self.set_length(self.length().max(index + 1));
                self.storage().write_element(rt, index as usize, word, value);
            }
            _ => rt.store_element(self.object(), index, value, Attributes::DEFAULT),
        }
    }

    /// Appends to an array shorter than `u32::MAX`. See [`Runtime::as_writable_array`].
    #[inline]
    pub fn push(self, rt: &mut Runtime, value: Value) {
        self.put(rt, self.length(), value);
    }

    /// Removes the last element, and gives it or `undefined`. See [`Runtime::as_writable_array`].
    #[inline]
    pub fn pop(self, rt: &mut Runtime) -> Value {
        let Some(last) = self.length().checked_sub(1) else { return Value::UNDEFINED };
        let value = self.element(last as usize).or_undefined();
        rt.reserve_elements(self.object(), 0);
        self.storage().fill_holes(last as usize..last as usize + 1);
        self.set_length(last);
        value
    }

    /// Removes the first element in constant time. See [`Runtime::as_writable_array`].
    pub fn shift(self, rt: &mut Runtime) -> Value {
        let (value, length) = (self.element(0).or_undefined(), self.length());
        if length > ArrayObject::MAX_SHIFT_BY_MOVING {
            rt.reserve_elements(self.object(), 0);
            self.storage.set_without_barrier(self.storage().without_first());
            self.set_length(length - 1);
        } else if length > 0 {
            self.splice(rt, 0, 1, &[]);
        }
        value
    }

    /// Replaces `removed` elements at `start` by `items`, which may be holes. The new length must be at most
    /// [`Storage::MAX_CAPACITY`]. See [`Runtime::as_writable_array`].
    pub fn splice(self, rt: &mut Runtime, start: usize, removed: usize, items: &[Value]) {
        let old_length = self.length() as usize;
        let length = old_length - removed + items.len();
        rt.transition_elements(self, join_values(self.elements_kind(), items));
        let must_grow = length > self.storage().capacity();
        rt.reserve_elements(self.object(), if must_grow { Storage::grown_capacity(length) } else { 0 });
        let storage = self.storage();
        if removed != items.len() {
            storage.copy_from(rt, start + items.len(), storage, start + removed, old_length - start - removed);
        }
        write_values(rt, storage, self.elements_kind(), start, items);
        storage.fill_holes(length..old_length.max(length));
        self.set_length(length as u32);
    }

    /// Appends a range of a dense array's elements, holes included, with the limit of [`Gc::splice`].
    pub fn extend_from(self, rt: &mut Runtime, source: Gc<ArrayObject>, range: std::ops::Range<usize>) {
        if range.is_empty() {
            return;
        }
        let (start, kind) = (self.length() as usize, self.elements_kind().join(source.elements_kind()));
        rt.transition_elements(self, kind);
        let length = start + range.len();
        let must_grow = start > 0 && length > self.storage().capacity();
        rt.reserve_elements(self.object(), if must_grow { Storage::grown_capacity(length) } else { length });
        if kind.is_double() == source.elements_kind().is_double() {
            self.storage().copy_from(rt, start, source.storage(), range.start, range.len());
        } else {
            for (offset, index) in range.enumerate() {
                write_values(rt, self.storage(), kind, start + offset, &[source.element(index)]);
            }
        }
        self.set_length(length as u32);
    }

    /// Overwrites a range of elements below the length. See [`Runtime::as_writable_array`].
    pub fn fill(self, rt: &mut Runtime, range: std::ops::Range<usize>, value: Value) {
        let kind = self.elements_kind().join(ElementsKind::for_value(value));
        rt.transition_elements(self, kind);
        rt.reserve_elements(self.object(), 0);
        let (words, word) = (&self.storage().words()[range], kind.encode(value).expect("the kind was widened"));
        words.iter().for_each(|slot| slot.set(word));
        if value.is_cell() && !words.is_empty() {
            rt.barrier(self.storage(), words.as_ptr() as usize, size_of_val(words));
        }
    }

    /// Copies a range of elements, holes included, to `to`. See [`Runtime::as_writable_array`].
    pub fn copy_within(self, rt: &mut Runtime, range: std::ops::Range<usize>, to: usize) {
        rt.reserve_elements(self.object(), 0);
        self.storage().copy_from(rt, to, self.storage(), range.start, range.len());
    }

    /// See [`Runtime::as_writable_array`].
    pub fn reverse(self, rt: &mut Runtime) {
        rt.reserve_elements(self.object(), 0);
        let words = &self.storage().words()[..self.length() as usize];
        words
            .iter()
            .zip(words.iter().rev())
            .take(words.len() / 2)
            .for_each(|(low, high)| high.set(low.replace(high.get())));
        if !self.elements_kind().is_double() && !self.elements_kind().is_int32() && !words.is_empty() {
            rt.barrier(self.storage(), words.as_ptr() as usize, size_of_val(words));
        }
    }

    /// Sets the length of an array whose length is writable. Returns false if an element could not be deleted.
    pub fn resize(self, rt: &mut Runtime, length: u32) -> bool {
        let (old, object) = (self.length(), self.object());
        if !self.elements_kind().is_array()
            || length > old.max(MAX_PREALLOCATED.min(rt.max_storage_capacity() as u32))
            || self.header().has(Object::SEALED)
        {
            let reached = rt.truncate_sparse(object, length..old.max(length));
            self.set_length(reached);
            return reached == length;
        }
        if length > old {
            rt.transition_elements(self, self.elements_kind().holey());
            let is_step = length as usize > self.storage().capacity() && length - old <= old / 8;
            rt.reserve_elements(
                object,
                if is_step { Storage::grown_capacity(length as usize) } else { length as usize },
            );
        } else if self.header().has(Object::COPY_ON_WRITE) || length as usize * 4 + 1024 < self.storage().capacity() {
            let kept = &self.storage().words()[..length as usize];
            let storage = rt.new_storage_with(self.elements_kind().storage_kind(), 0, kept);
            self.set_storage(rt, storage);
        } else {
            self.storage().fill_holes(length as usize..old as usize);
        }
        self.set_length(length);
        true
    }
}

fn join_values(kind: ElementsKind, values: &[Value]) -> ElementsKind {
    values.iter().fold(kind, |kind, &value| kind.join(ElementsKind::for_value(value)))
}

/// Writes values, and holes, that `kind` can hold.
#[inline]
fn write_values(rt: &mut Runtime, storage: Gc<Storage>, kind: ElementsKind, start: usize, values: &[Value]) {
    let hole = if kind.is_double() { HOLE_NAN } else { Value::HOLE.bits() };
    for (index, &value) in values.iter().enumerate() {
        storage.write_element(rt, start + index, kind.encode(value).unwrap_or(hole), value);
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn allocate_array(
        &mut self,
        kind: ElementsKind,
        storage: Gc<Storage>,
        length: usize,
        site: u32,
    ) -> Gc<ArrayObject> {
        let object = Object::new(self.common_shape(CommonShape::Array), Kind::Array, kind);
        // SAFETY: the layout of an array.
        unsafe { self.allocate(ArrayObject::new(object, storage, length, site)) }
    }

    /// An array of these values, which may be holes.
    #[inline]
    pub fn new_array(&mut self, values: &[Value]) -> Gc<ArrayObject> {
        self.new_array_at(0, values)
    }

    /// Like [`Runtime::new_array`], for an allocation site.
    pub fn new_array_at(&mut self, site: u32, values: &[Value]) -> Gc<ArrayObject> {
        let kind = join_values(self.array_sites.kind(site), values);
        self.teach_site(site, kind);
        let storage = if values.is_empty() {
            Storage::EMPTY
        } else {
            self.new_storage_with(kind.storage_kind(), values.len(), &[])
        };
        write_values(self, storage, kind, 0, values);
        self.allocate_array(kind, storage, values.len(), site)
    }

    /// The array of a rest parameter. Its kind is always the same, so that compiled code can make it.
    pub fn new_rest_array(&mut self, values: &[Value]) -> Gc<ArrayObject> {
        let storage = self.storage_from(values);
        self.allocate_array(ElementsKind::PackedAny, storage, values.len(), 0)
    }

    /// `new Array(length)`, for an allocation site or zero.
    pub fn new_array_with_length(&mut self, site: u32, length: u32) -> Gc<ArrayObject> {
        let array = self.allocate_array(self.array_sites.kind(site), Storage::EMPTY, 0, site);
        array.resize(self, length);
        array
    }

    /// Turns a list into an array, with no copy unless it holds doubles.
    pub fn array_from_list(&mut self, list: List) -> Gc<ArrayObject> {
        let is_packed_any = list.first().is_some_and(|first| first.is_cell()) && !list.contains(&Value::HOLE);
        let kind = if is_packed_any { ElementsKind::PackedAny } else { join_values(ElementsKind::PackedInt32, &list) };
        if kind.is_double() || kind.is_int32() && list.iter().any(|value| value.is_number() && !value.is_int()) {
            return self.new_array(&list);
        }
        self.allocate_array(kind, list.storage, list.len(), 0)
    }

    /// An empty array with another prototype.
    pub fn new_array_with_prototype(&mut self, prototype: Obj) -> Gc<ArrayObject> {
        let object = self.object_base(Some(prototype), Kind::Array, ElementsKind::PackedInt32);
        // SAFETY: the layout of an array.
        unsafe { self.allocate(ArrayObject::new(object, Storage::EMPTY, 0, 0)) }
    }

    /// An array with dense elements, whose holes inherit nothing.
    #[inline]
    pub fn as_dense_array(&self, value: Value) -> Option<Gc<ArrayObject>> {
        let array = value.to::<ArrayObject>().filter(|array| array.kind() == Kind::Array)?;
        let kind = array.elements_kind();
        (kind.is_packed() || kind.is_array() && self.is_intact(Protector::NoInheritedElements)).then_some(array)
    }

    /// A dense array whose elements can be written, added and removed with no effect that a script could see.
    #[inline]
    pub fn as_writable_array(&self, value: Value) -> Option<Gc<ArrayObject>> {
        let is_unrestricted = |array: &Gc<ArrayObject>| !array.header().has(!Object::COPY_ON_WRITE);
        self.as_dense_array(value).filter(is_unrestricted).filter(|_| self.is_intact(Protector::NoInheritedElements))
    }

    /// Whether this is an array of this realm with no named properties, so that the protectors speak for it.
    #[inline]
    pub fn has_plain_array_shape(&mut self, object: Obj) -> bool {
        object.shape() == self.common_shape(CommonShape::Array)
    }

    pub(crate) fn teach_site(&mut self, site: u32, kind: ElementsKind) {
        let known = self.array_sites.kind(site);
        if site != 0 && known.join(kind) != known {
            self.array_sites.sites[site as usize - 1].kind = known.join(kind);
            self.invalidate(Assumption::ArraySite(site));
        }
    }

    /// Changes a dense array to a kind at least as general.
    #[inline]
    pub fn transition_elements(&mut self, array: Gc<ArrayObject>, kind: ElementsKind) {
        if array.elements_kind() != kind {
            self.change_elements_kind(array, kind);
        }
    }

    fn change_elements_kind(&mut self, array: Gc<ArrayObject>, kind: ElementsKind) {
        self.teach_site(array.site.get(), kind);
        let old = array.storage();
        if array.elements_kind().is_double() != kind.is_double() && old != Storage::EMPTY {
            if array.header().has(Object::COPY_ON_WRITE) || old.whole() != old {
                let copy = self.new_storage_with(old.kind(), 0, old.words());
                array.set_storage(self, copy);
            }
            // Both encodings take a word, and no number needs a barrier.
            let storage = array.storage();
            for (index, word) in storage.words().iter().enumerate() {
                word.set(kind.encode(storage.element(index)).unwrap_or(HOLE_NAN));
            }
            storage.set_kind(kind.storage_kind());
        }
        array.object.set_elements_kind(kind);
    }

    /// Has an array that a call of `Array` just made start as its site has learned, and teach the site from now on.
    pub(crate) fn attach_to_site(&mut self, array: Gc<ArrayObject>, site: u32) {
        if array.elements_kind().is_array() {
            array.site.set(site);
            self.teach_site(site, array.elements_kind());
            self.transition_elements(array, self.array_sites.kind(site));
        }
    }
}
