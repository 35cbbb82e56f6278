//! The weak table of interned strings.

use super::{JsString, Str, Units};
use crate::{Runtime, names};
use hashbrown::HashTable;

#[derive(Default)]
pub(crate) struct NameTable {
    /// With each string's hash, so that growing touches no cell.
    strings: HashTable<(Str, u32)>,
    /// What was added since the last collection, so that a young one need not walk the table.
    young: Vec<Str>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_0000_0001)
}

impl NameTable {
    fn find(&self, units: Units, hash: u32) -> Option<Str> {
        match units.len() {
            0 => Some(JsString::EMPTY),
            1 if units.at(0) < 256 => Some(JsString::single(units.at(0) as u8)),
            _ => {
                let is_same = |&(string, known): &(Str, u32)| known == hash && string.flat_units() == Some(units);
                self.strings.find(spread(hash), is_same).map(|entry| entry.0).or_else(|| names::find(units, hash))
            }
        }
    }

    fn insert(&mut self, string: Str, units: Units, hash: u32) {
        string.hash.set(hash);
        string.header.insert(JsString::INTERNED | if units.to_array_index().is_none() { JsString::NAME } else { 0 });
        self.strings.insert_unique(spread(hash), (string, hash), |entry| spread(entry.1));
        self.young.push(string);
    }

    pub(crate) fn sweep(&mut self, is_full: bool) {
        if is_full {
            self.young.clear();
            return self.strings.retain(|entry| entry.0.is_marked());
        }
        for string in self.young.drain(..).filter(|string| !string.is_marked()) {
            if let Ok(entry) = self.strings.find_entry(spread(string.hash.get()), |entry| entry.0 == string) {
                entry.remove();
            }
        }
    }
}

impl Runtime {
    /// The one interned string that equals `string`.
    #[inline]
    pub fn intern(&mut self, string: Str) -> Str {
        if string.is_interned() { string } else { self.intern_slow(string) }
    }

    fn intern_slow(&mut self, string: Str) -> Str {
        let (units, composite) = (string.units(self), string.composite());
        if let Some(known) = composite.and_then(|composite| composite.right.get().as_string()) {
            return known;
        }
        let hash = string.hash_code(self);
        let interned = self.names.find(units, hash).unwrap_or_else(|| {
            // A name lives long, so a slice must not keep its base alive.
            let own = if composite.is_some() { self.string_from_units(units) } else { string };
            self.names.insert(own, units, hash);
            own
        });
        if let Some(composite) = composite {
            composite.right.set(self, composite, interned.into());
        }
        interned
    }

    pub fn intern_units(&mut self, units: Units) -> Str {
        let hash = units.hash_code();
        self.names.find(units, hash).unwrap_or_else(|| {
            let string = self.string_from_units(units);
            self.names.insert(string, units, hash);
            string
        })
    }
}
