//! Sets of code points.

use std::ops::Range;

use crate::text::CODE_POINTS_END;

/// Sorted boundaries: membership flips at each, starting from outside.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CharSet(Vec<u32>);

impl CharSet {
    pub fn range(range: Range<u32>) -> CharSet {
        CharSet(if range.is_empty() { Vec::new() } else { vec![range.start, range.end] })
    }

    pub fn single(code: u32) -> CharSet {
        CharSet::range(code..code + 1)
    }

    pub fn all() -> CharSet {
        CharSet::range(0..CODE_POINTS_END)
    }

    pub fn digits() -> CharSet {
        CharSet::range(0x30..0x3a)
    }

    /// With `i` and a Unicode flag, the long s and the Kelvin sign fold into ASCII and count as well.
    pub fn word(folded: bool) -> CharSet {
        let boundaries = [0x30, 0x3a, 0x41, 0x5b, 0x5f, 0x60, 0x61, 0x7b, 0x17f, 0x180, 0x212a, 0x212b];
        CharSet(boundaries[..if folded { 12 } else { 8 }].to_vec())
    }

    pub fn line_terminators() -> CharSet {
        CharSet(vec![0x0a, 0x0b, 0x0d, 0x0e, 0x2028, 0x202a])
    }

    pub fn white_space() -> CharSet {
        CharSet(vec![
            0x09, 0x0e, 0x20, 0x21, 0xa0, 0xa1, 0x1680, 0x1681, 0x2000, 0x200b, 0x2028, 0x202a, 0x202f, 0x2030, 0x205f,
            0x2060, 0x3000, 0x3001, 0xfeff, 0xff00,
        ])
    }

    pub fn boundaries(&self) -> &[u32] {
        &self.0
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        self.0.chunks_exact(2).map(|pair| pair[0]..pair[1])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, code: u32) -> bool {
        self.0.partition_point(|&boundary| boundary <= code) % 2 == 1
    }

    pub fn contains_range(&self, range: Range<u32>) -> bool {
        let next = self.0.partition_point(|&boundary| boundary <= range.start);
        next % 2 == 1 && self.0[next] >= range.end
    }

    pub fn overlaps(&self, range: Range<u32>) -> bool {
        self.ranges_within(range).next().is_some()
    }

    pub fn ranges_within(&self, window: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        let first = self.0.partition_point(|&boundary| boundary <= window.start) & !1;
        let clip = move |pair: &[u32]| pair[0].max(window.start)..pair[1].min(window.end);
        self.0[first..].chunks_exact(2).map(clip).take_while(|range| !range.is_empty())
    }

    pub fn complement(mut self) -> CharSet {
        if self.0.first() == Some(&0) {
            self.0.remove(0);
        } else {
            self.0.insert(0, 0);
        }
        if self.0.pop_if(|last| *last == CODE_POINTS_END).is_none() {
            self.0.push(CODE_POINTS_END);
        }
        self
    }

    pub fn intersection(&self, other: &CharSet) -> CharSet {
        self.ranges().flat_map(|range| other.ranges_within(range)).collect()
    }

    pub fn heap_size(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// The union of non-empty ranges, in any order.
impl FromIterator<Range<u32>> for CharSet {
    fn from_iter<I: IntoIterator<Item = Range<u32>>>(ranges: I) -> CharSet {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_unstable_by_key(|range| range.start);
        let mut boundaries = Vec::with_capacity(2 * ranges.len());
        for range in ranges {
            match boundaries.last_mut() {
                Some(end) if range.start <= *end => *end = range.end.max(*end),
                _ => boundaries.extend([range.start, range.end]),
            }
        }
        CharSet(boundaries)
    }
}

/// A set of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    pub const EMPTY: ByteSet = ByteSet([0; 4]);
    pub const ALL: ByteSet = ByteSet([u64::MAX; 4]);

    pub const fn of(bytes: &[u8]) -> ByteSet {
        let (mut set, mut index) = (ByteSet::EMPTY, 0);
        while index < bytes.len() {
            set.insert(bytes[index]);
            index += 1;
        }
        set
    }

    pub const fn insert(&mut self, byte: u8) {
        self.0[byte as usize / 64] |= 1 << (byte % 64);
    }

    /// Adds the low byte of every number in the range.
    pub fn insert_low_bytes(&mut self, range: Range<u32>) {
        let (mut at, end) = (range.start, range.end.min(range.start + 256));
        while at < end {
            let count = (end - at).min(64 - at % 64);
            self.0[at as usize / 64 % 4] |= (u64::MAX >> (64 - count)) << (at % 64);
            at += count;
        }
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        (self.0[usize::from(byte / 64)] >> (byte % 64)) & 1 != 0
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn members(self) -> impl Iterator<Item = u8> {
        let mut words = self.0;
        std::iter::from_fn(move || {
            let index = words.iter().position(|&word| word != 0)?;
            let bit = words[index].trailing_zeros();
            words[index] &= words[index] - 1;
            Some(index as u8 * 64 + bit as u8)
        })
    }

    /// The first and last member, if the set is one unbroken run.
    pub fn as_run(self) -> Option<(u8, u8)> {
        let first = self.members().next()?;
        let mut run = ByteSet::EMPTY;
        run.insert_low_bytes(first.into()..u32::from(first) + self.count());
        (run == self).then(|| (first, first + (self.count() - 1) as u8))
    }

    pub fn union(self, other: ByteSet) -> ByteSet {
        ByteSet(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    pub fn intersection(self, other: ByteSet) -> ByteSet {
        ByteSet(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }

    pub fn complement(self) -> ByteSet {
        ByteSet(self.0.map(|word| !word))
    }
}
