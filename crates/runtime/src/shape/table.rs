//! Properties in order of creation, with an index by key.

use super::Property;
use crate::Key;
use hashbrown::HashTable;

/// Up to this many properties, a scan beats hashing.
const MAX_UNINDEXED: usize = 8;
/// Stands for the key of a deleted property. Shapes hold no other index.
const DELETED: Key = Key::index(0);

/// A chain of shapes shares one table, each seeing a prefix. Keys are never dereferenced here, since those past
/// the longest live prefix may be dead.
#[derive(Default)]
pub(crate) struct Table {
    pub entries: Vec<Property>,
    index: HashTable<u32>,
    deleted: usize,
}

#[inline]
fn hash(key: Key) -> u64 {
    key.bits().wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
}

impl Table {
    pub fn from_entries(entries: Vec<Property>) -> Table {
        let mut table = Table { entries, index: HashTable::new(), deleted: 0 };
        table.update_index(0);
        table
    }

    /// Indexes the entries from `start` on, or all of them if none were.
    fn update_index(&mut self, start: usize) {
        if self.entries.len() <= MAX_UNINDEXED {
            return;
        }
        let Table { entries, index, .. } = self;
        let start = if index.is_empty() { 0 } else { start };
        let rehash = |&position: &u32| hash(entries[position as usize].key);
        index.reserve(entries.len() - start, rehash);
        for (position, property) in entries.iter().enumerate().skip(start).filter(|(_, entry)| entry.key != DELETED) {
            index.insert_unique(hash(property.key), position as u32, rehash);
        }
    }

    #[inline]
    pub fn position(&self, key: Key) -> Option<usize> {
        if self.entries.len() <= MAX_UNINDEXED {
            return self.entries.iter().position(|property| property.key == key);
        }
        self.index.find(hash(key), |&at| self.entries[at as usize].key == key).map(|&at| at as usize)
    }

    pub fn push(&mut self, property: Property) {
        self.entries.push(property);
        self.update_index(self.entries.len() - 1);
    }

    pub fn remove(&mut self, position: usize) {
        let key = std::mem::replace(&mut self.entries[position].key, DELETED);
        if let Ok(entry) = self.index.find_entry(hash(key), |&at| at as usize == position) {
            entry.remove();
        }
        self.deleted += 1;
        if self.deleted * 2 > self.entries.len() {
            *self = Table::from_entries(self.first(usize::MAX).collect());
        }
    }

    /// The properties among the first `count` entries.
    pub fn first(&self, count: usize) -> impl Iterator<Item = Property> {
        self.entries.iter().take(count).copied().filter(|property| property.key != DELETED)
    }
}
