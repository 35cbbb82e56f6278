//! Turns sets into the cheapest tests, and stores each class once.

use rustc_hash::FxHashMap;

use super::facts::Next;
use crate::char_set::{ByteSet, CharSet};
use crate::program::{Class, ClassId, Test};
use crate::text::{CODE_POINTS_END, Width};

pub struct Classes {
    pub width: Width,
    ids: FxHashMap<Class, ClassId>,
}

impl Classes {
    pub fn new(width: Width) -> Classes {
        Classes { width, ids: FxHashMap::default() }
    }

    pub fn finish(self) -> Vec<Class> {
        let mut classes = Vec::from_iter(self.ids);
        classes.sort_unstable_by_key(|&(_, id)| id);
        classes.into_iter().map(|(class, _)| class).collect()
    }

    /// Passes the units that are in the set.
    pub fn exactly(&mut self, set: &CharSet) -> Test {
        self.test(class_of(set, self.width.units_end()))
    }

    /// Passes at least the units of `next`, and exactly those below 256.
    pub fn at_least(&mut self, next: Next) -> Test {
        let high =
            if next.high == ByteSet::EMPTY { CharSet::default() } else { CharSet::range(256..self.width.units_end()) };
        self.test(Class { low: next.low, high })
    }

    /// Passes only units that are in the set and are not in `excluded`.
    pub fn at_most(&mut self, set: &CharSet, excluded: Next) -> Test {
        let class = class_of(set, if excluded.high == ByteSet::EMPTY { self.width.units_end() } else { 256 });
        self.test(Class { low: class.low.intersection(excluded.low.complement()), ..class })
    }

    pub fn code_points(&mut self, set: &CharSet) -> ClassId {
        self.intern(class_of(set, CODE_POINTS_END))
    }

    fn test(&mut self, class: Class) -> Test {
        let mut members = class.low.members().map(u32::from).chain(class.high.ranges().flatten());
        let (first, second, third) = (members.next(), members.next(), members.next());
        drop(members);
        match (first, second.or(first), third) {
            (Some(a), Some(b), None) if (a ^ b).count_ones() <= 1 => {
                Test::Masked { value: (a | b) as u16, ignored: (a ^ b) as u16 }
            }
            _ => Test::Class(self.intern(class)),
        }
    }

    fn intern(&mut self, class: Class) -> ClassId {
        let next_id = self.ids.len() as ClassId;
        *self.ids.entry(class).or_insert(next_id)
    }
}

fn class_of(set: &CharSet, end: u32) -> Class {
    Class { low: Next::units(set, Width::Latin1).low, high: set.ranges_within(256..end).collect() }
}
