//! Works out where a match can start, so that the search can pass over the rest.

use super::facts::{Atom, Next};
use super::{Compiler, Result};
use crate::char_set::ByteSet;
use crate::error::check_stack;
use crate::program::{Filter, Plan};
use crate::text::Width;
use crate::tree::{Node, NodeId};

/// How many leading units are considered.
const WINDOW: usize = 16;
const MAX_FILTERS: usize = 3;

/// Bit n is set if the match may have consumed n units so far.
type Offsets = u16;

struct Prefix {
    units: [Next; WINDOW],
    /// Nested loops would otherwise take exponential time.
    fuel: usize,
}

impl Prefix {
    fn consume(&mut self, offsets: Offsets, unit: Next) -> Offsets {
        for offset in (0..WINDOW).filter(|offset| offsets & (1 << offset) != 0) {
            self.units[offset] = self.units[offset].union(unit);
        }
        offsets << 1
    }

    /// Gives up on everything from the first of the offsets on.
    fn consume_unknown(&mut self, offsets: Offsets, anything: Next) -> Offsets {
        self.consume(offsets | offsets.wrapping_neg(), anything);
        0
    }
}

impl Compiler<'_> {
    pub(super) fn plan(&mut self) -> Result<Plan> {
        let root = *self.facts(self.tree.root);
        let mut plan = Plan {
            min_length: root.min_length,
            only_at_start: root.touches_start,
            max_distance_from_end: root.touches_end.then_some(root.max_length),
            ..Plan::default()
        };
        if plan.only_at_start || plan.min_length == 0 {
            return Ok(plan);
        }
        let mut prefix = Prefix { units: [Next::NOTHING; WINDOW], fuel: 200 + 4 * self.tree.nodes.len() };
        self.trace(self.tree.root, 1, &mut prefix)?;
        prefix.units[0] = root.consumes;
        let known = prefix.units.into_iter().take(plan.min_length as usize);
        let mut candidates = Vec::from_iter(known.zip(0..).map(|(next, offset)| (frequency(next), offset, next)));
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut density = 1.0;
        for (frequency, offset, next) in candidates.into_iter().take(MAX_FILTERS) {
            if frequency > if plan.filters.is_empty() { 0.95 } else { 0.5 } || density < 0.0005 {
                break;
            }
            density *= frequency;
            plan.filters.push(Filter {
                offset,
                test: self.classes.at_least(next),
                low_bytes: next.low.union(next.high),
            });
        }
        plan.is_sparse = density < 0.3;
        Ok(plan)
    }

    /// Records what the node may consume when it starts at `offsets`, and returns where it may end.
    fn trace(&self, id: NodeId, mut offsets: Offsets, prefix: &mut Prefix) -> Result<Offsets> {
        check_stack(self.stack_limit)?;
        let facts = self.facts(id);
        if offsets == 0 || facts.max_length == 0 {
            return Ok(offsets);
        }
        prefix.fuel = prefix.fuel.saturating_sub(1);
        Ok(match (&self.tree[id], facts.atom) {
            (_, Some(Atom::Unit(_))) => prefix.consume(offsets, facts.consumes),
            (_, Some(Atom::Pair(pair))) => pair.iter().fold(offsets, |at, &unit| prefix.consume(at, Next::unit(unit))),
            (_, Some(Atom::CodePoint(_))) => {
                let after_one = prefix.consume(offsets, facts.consumes);
                after_one | prefix.consume(after_one, Next { low: ByteSet::EMPTY, ..Next::anything(Width::Utf16) })
            }
            _ if prefix.fuel == 0 => prefix.consume_unknown(offsets, self.anything),
            (Node::Sequence(terms), _) => terms.iter().try_fold(offsets, |at, &term| self.trace(term, at, prefix))?,
            (Node::Alternation(alternatives), _) => {
                alternatives.iter().try_fold(0, |ends, &id| self.trace(id, offsets, prefix).map(|end| ends | end))?
            }
            (Node::Group { body, .. }, _) => self.trace(*body, offsets, prefix)?,
            (Node::Repeat(repeat), _) => {
                // After this many rounds every path has left the window or stands still.
                let rounds = WINDOW as u32;
                for _ in 0..repeat.min.min(rounds) {
                    offsets = self.trace(repeat.body, offsets, prefix)?;
                }
                let mut fresh = offsets;
                for _ in 0..(repeat.max - repeat.min).min(rounds) {
                    fresh = self.trace(repeat.body, fresh, prefix)? & !offsets;
                    offsets |= fresh;
                }
                offsets
            }
            _ => prefix.consume_unknown(offsets, self.anything),
        })
    }
}

/// A guess at the share of ordinary text, prose or code, that is in the set.
fn frequency(next: Next) -> f32 {
    const WEIGHTS: [(ByteSet, f32); 5] = [
        (ByteSet::of(b" "), 0.14),
        (ByteSet::of(b"etaoinsr"), 0.05),
        (ByteSet::of(b"lhdcumpf\n"), 0.02),
        (ByteSet::of(b"gwybvk.,01\"/-=()"), 0.008),
        (ByteSet::of(b"xjqz23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ<>_:;'{}[]\t"), 0.002),
    ];
    let common: f32 = WEIGHTS.iter().map(|&(bytes, weight)| weight * next.low.intersection(bytes).count() as f32).sum();
    common + 0.0002 * next.low.count() as f32 + 0.001 * next.high.count() as f32
}
