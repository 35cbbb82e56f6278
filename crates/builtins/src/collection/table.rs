//! The insertion-ordered hash table behind `Map`, `Set` and their weak kinds.
//!
//! Entries are appended to a storage, whose cards spare a young collection the rest, and a deleted one leaves holes.
//! An open-addressed index of hashes and positions finds them. Both live in the heap, so a dead table costs nothing.

use crate::prelude::*;
use std::cell::Cell;

/// Up to this many entries are searched one by one, with no index.
const MAX_UNINDEXED: usize = 8;
const MIN_CAPACITY: usize = 4;
const MAX_CAPACITY: usize = 1 << 25;
const EMPTY_SLOT: u64 = u64::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    Map,
    Set,
    WeakMap,
    WeakSet,
}

impl Flavor {
    pub fn name(self) -> &'static str {
        ["Map", "Set", "WeakMap", "WeakSet"][self as usize]
    }

    #[inline]
    pub fn is_weak(self) -> bool {
        matches!(self, Flavor::WeakMap | Flavor::WeakSet)
    }
}

/// The storage of a table's entries. Its first word comes before them: once the table has moved on, it leads to the
/// next storage, unless the table was cleared.
#[derive(Clone, Copy)]
struct Entries {
    storage: Gc<Storage>,
    /// 1 if a value follows each key, else 0.
    shift: u8,
}

impl Entries {
    #[inline]
    fn key(self, position: usize) -> Value {
        self.storage.values()[(position + 1) << self.shift].get()
    }

    /// A set's value is its key.
    #[inline]
    fn value(self, position: usize) -> Value {
        self.storage.values()[((position + 2) << self.shift) - 1].get()
    }

    #[inline]
    fn write(self, rt: &mut Runtime, position: usize, key: Value, value: Value) {
        self.storage.store(rt, (position + 1) << self.shift, key);
        self.write_value(rt, position, value);
    }

    #[inline]
    fn write_value(self, rt: &mut Runtime, position: usize, value: Value) {
        if self.shift == 1 {
            self.storage.store(rt, position * 2 + 3, value);
        }
    }

    fn count_before(self, end: usize) -> usize {
        (0..end).filter(|&position| !self.key(position).is_hole()).count()
    }
}

pub struct Table {
    storage: Field<Gc<Storage>>,
    /// Twice the capacity in slots, each a hash above a position. A deleted entry keeps its slot.
    index: Field<Gc<Storage>>,
    capacity: Cell<u32>,
    /// No entry is live before this position, so that taking the oldest is quick.
    first: Cell<u32>,
    end: Cell<u32>,
    /// For a weak table, it also counts entries that the collector has removed.
    size: Cell<u32>,
    pub flavor: Flavor,
}

object_data!(Table, storage, index);

/// One encoding for each number, with no -0.
#[inline]
pub fn canonical(key: Value) -> Value {
    if key.is_int() { key } else { key.as_number().map_or(key, |number| (number + 0.0).into()) }
}

/// Whether a key can equal another with different bits.
#[inline]
fn has_content(key: Value) -> bool {
    matches!(key.kind(), Some(Kind::String | Kind::BigInt))
}

/// Cells do not move, so an object's address will do.
#[inline]
fn hash_of(rt: &mut Runtime, key: Value) -> u32 {
    let bits = match (key.as_string(), key.as_bigint()) {
        (Some(string), _) => string.hash_code(rt).into(),
        (_, Some(bigint)) => std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &bigint.value),
        _ => key.bits(),
    };
    let product = u128::from(bits) * 0x9e37_79b9_7f4a_7c15;
    (((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

/// The slots in the order that a hash tries them. It starts from the high bits, so that growing keeps slots in order.
#[inline]
fn probe(slots: &[Cell<u64>], hash: u32) -> impl Iterator<Item = &Cell<u64>> {
    let start = ((u64::from(hash) * slots.len() as u64) >> 32) as usize;
    (start..).map(move |slot| &slots[slot & (slots.len() - 1)])
}

fn insert_slot(slots: &[Cell<u64>], word: u64) {
    probe(slots, (word >> 32) as u32).find(|slot| slot.get() == EMPTY_SLOT).expect("half are empty").set(word);
}

enum Lookup<'a> {
    Found(usize),
    /// With the slot to use for the key and its hash, if there is an index.
    Absent(Option<(&'a Cell<u64>, u32)>),
}

#[derive(Clone, Copy)]
pub struct Collection(pub Gc<Custom<Table>>);

impl Table {
    pub fn new(flavor: Flavor) -> Table {
        let ([storage, index], [capacity, first, end, size]) =
            ([Storage::EMPTY; 2].map(Field::new), [0; 4].map(Cell::new));
        Table { storage, index, capacity, first, end, size, flavor }
    }

    #[inline]
    fn entries(&self) -> Entries {
        Entries { storage: self.storage.get(), shift: u8::from(self.flavor != Flavor::Set) }
    }

    #[inline]
    fn slots<'a>(&self) -> &'a [Cell<u64>] {
        self.index.get().raw_words().get(..self.capacity.get() as usize * 2).unwrap_or_default()
    }

    /// `key` is canonical.
    #[inline(always)]
    fn look_up<'a>(&self, rt: &mut Runtime, key: Value) -> Lookup<'a> {
        let (entries, slots, has_content) = (self.entries(), self.slots(), has_content(key));
        let is_key = |rt: &mut Runtime, other: Value| other == key || has_content && rt.strict_equals(key, other);
        if slots.is_empty() {
            let found = (0..self.end.get() as usize).find(|&position| is_key(rt, entries.key(position)));
            return found.map_or(Lookup::Absent(None), Lookup::Found);
        }
        let (hash, mut deleted) = (hash_of(rt, key), None);
        for slot in probe(slots, hash) {
            let position = slot.get() as u32 as usize;
            if slot.get() == EMPTY_SLOT {
                // Reusing the slot keeps a key that comes and goes from growing a chain.
                return Lookup::Absent(Some((deleted.unwrap_or(slot), hash)));
            } else if (slot.get() >> 32) as u32 == hash {
                match entries.key(position) {
                    other if is_key(rt, other) => return Lookup::Found(position),
                    Value::HOLE => deleted = Some(slot),
                    _ => {}
                }
            }
        }
        unreachable!("the probe has no end")
    }

    #[inline]
    fn find(&self, rt: &mut Runtime, key: Value) -> Option<usize> {
        if let Lookup::Found(position) = self.look_up(rt, canonical(key)) { Some(position) } else { None }
    }
}

impl Collection {
    pub fn new(rt: &mut Runtime, flavor: Flavor) -> Collection {
        Collection(new_instance(rt, super::prototype_of(flavor), Table::new(flavor)))
    }

    #[inline]
    pub fn size(self) -> usize {
        self.0.size.get() as usize
    }

    #[inline]
    pub fn get(self, rt: &mut Runtime, key: Value) -> Option<Value> {
        self.0.find(rt, key).map(|position| self.0.entries().value(position))
    }

    #[inline]
    pub fn has(self, rt: &mut Runtime, key: Value) -> bool {
        self.0.find(rt, key).is_some()
    }

    /// A set ignores `value`.
    pub fn set(self, rt: &mut Runtime, key: Value, value: Value) -> JsResult<()> {
        let (table, key) = (self.0, canonical(key));
        let end = table.end.get();
        match table.look_up(rt, key) {
            Lookup::Found(position) => table.entries().write_value(rt, position, value),
            Lookup::Absent(_) if end == table.capacity.get() => {
                return self.rebuild(rt).and_then(|()| self.set(rt, key, value));
            }
            Lookup::Absent(slot) => {
                slot.inspect(|(slot, hash)| slot.set(u64::from(*hash) << 32 | u64::from(end)));
                table.entries().write(rt, end as usize, key, value);
                table.end.set(end + 1);
                table.size.update(|size| size + 1);
            }
        }
        Ok(())
    }

    pub fn add(self, rt: &mut Runtime, key: Value) -> JsResult<()> {
        self.set(rt, key, Value::UNDEFINED)
    }

    /// Returns whether the key was there.
    pub fn delete(self, rt: &mut Runtime, key: Value) -> JsResult<bool> {
        let table = self.0;
        let Some(position) = table.find(rt, key) else { return Ok(false) };
        table.entries().write(rt, position, Value::HOLE, Value::HOLE);
        table.size.update(|size| size - 1);
        while table.first.get() < table.end.get() && table.entries().key(table.first.get() as usize).is_hole() {
            table.first.update(|first| first + 1);
        }
        if table.size.get() < table.capacity.get() / 8 && table.capacity.get() > 32 {
            self.rebuild(rt)?;
        }
        Ok(true)
    }

    pub fn clear(self, rt: &mut Runtime) {
        let table = self.0;
        [&table.storage, &table.index].iter().for_each(|field| field.set(rt, table, Storage::EMPTY));
        [&table.capacity, &table.first, &table.end, &table.size].iter().for_each(|count| count.set(0));
    }

    /// Moves the live entries to a storage that they fill from a third to two thirds.
    #[inline(never)]
    fn rebuild(self, rt: &mut Runtime) -> JsResult<()> {
        let (table, old, old_end) = (self.0, self.0.entries(), self.0.end.get() as usize);
        let size = if table.flavor.is_weak() { old.count_before(old_end) } else { self.size() };
        let capacity = (size + size / 2 + 1).next_power_of_two().max(MIN_CAPACITY);
        if capacity > MAX_CAPACITY {
            return Err(rt.range_error(format!("{} maximum size exceeded", table.flavor.name())));
        }
        let words = (capacity + 1) << old.shift;
        rt.reserve_memory((words + capacity * 2) * size_of::<Value>())?;
        let index = if capacity > MAX_UNINDEXED { rt.new_raw_storage(capacity * 2) } else { Storage::EMPTY };
        let storage = if table.flavor.is_weak() { rt.new_weak_pairs(words) } else { rt.new_storage(words) };
        let (new, old_slots, mut end) = (Entries { storage, ..old }, table.slots(), 0);
        for position in (0..old_end).filter(|&position| !old.key(position).is_hole()) {
            new.write(rt, end, old.key(position), old.value(position));
            end += 1;
        }
        if let Some(slots) = index.raw_words().get(..capacity * 2) {
            if end == old_end && !old_slots.is_empty() {
                old_slots
                    .iter()
                    .map(Cell::get)
                    .filter(|&word| word != EMPTY_SLOT)
                    .for_each(|word| insert_slot(slots, word));
            } else {
                (0..end).for_each(|position| {
                    insert_slot(slots, u64::from(hash_of(rt, new.key(position))) << 32 | position as u64)
                });
            }
        }
        if old_end > 0 && !table.flavor.is_weak() {
            old.storage.store(rt, 0, storage.into());
        }
        table.storage.set(rt, table, storage);
        table.index.set(rt, table, index);
        table.capacity.set(capacity as u32);
        table.first.set(0);
        [&table.end, &table.size].iter().for_each(|count| count.set(end as u32));
        Ok(())
    }

    #[inline]
    pub fn cursor(self) -> Cursor {
        Cursor { collection: self, storage: Cell::new(self.0.storage.get()), position: Cell::new(0) }
    }
}

/// A place among a table's entries, which stays valid whatever happens to the table.
pub struct Cursor {
    pub collection: Collection,
    storage: Cell<Gc<Storage>>,
    position: Cell<usize>,
}

impl Trace for Cursor {
    fn trace(&self, tracer: &mut Tracer) {
        self.collection.0.trace(tracer);
        self.storage.trace(tracer);
    }
}

impl Cursor {
    /// Whether the next step will change what this points to.
    #[inline]
    pub fn is_behind(&self) -> bool {
        self.storage.get() != self.collection.0.storage.get()
    }

    #[cold]
    fn catch_up(&self) {
        let current = self.collection.0.entries();
        while self.is_behind() {
            let old = Entries { storage: self.storage.get(), ..current };
            let next = old.storage.element(0).to();
            self.position.update(|position| next.map_or(0, |_| old.count_before(position)));
            self.storage.set(next.unwrap_or(current.storage));
        }
    }

    /// The next key and its value.
    #[inline]
    pub fn advance(&self) -> Option<(Value, Value)> {
        if self.is_behind() {
            self.catch_up();
        }
        let (table, entries) = (self.collection.0, self.collection.0.entries());
        let mut rest = self.position.get().max(table.first.get() as usize)..table.end.get() as usize;
        let position = rest.find(|&position| !entries.key(position).is_hole())?;
        self.position.set(position + 1);
        Some((entries.key(position), entries.value(position)))
    }
}

impl Iterator for Cursor {
    type Item = (Value, Value);

    #[inline]
    fn next(&mut self) -> Option<(Value, Value)> {
        self.advance()
    }
}
