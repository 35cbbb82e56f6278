//! What each node can match, worked out bottom-up.

use super::classes::Classes;
use crate::char_set::{ByteSet, CharSet};
use crate::program::{ClassId, Test};
use crate::text::{ASTRAL_START, CODE_POINTS_END, LEAD_START, SURROGATES_END, Width, split_pair};
use crate::tree::{Assertion, Node, NodeId, Tree};

/// A superset of what can come next in the subject.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Next {
    /// Exactly the units below 256.
    pub low: ByteSet,
    /// The low bytes of the other units.
    pub high: ByteSet,
    /// The end of the subject.
    pub end: bool,
}

impl Next {
    pub const NOTHING: Next = Next { low: ByteSet::EMPTY, high: ByteSet::EMPTY, end: false };

    pub fn anything(width: Width) -> Next {
        Next { low: ByteSet::ALL, high: if width == Width::Utf16 { ByteSet::ALL } else { ByteSet::EMPTY }, end: true }
    }

    pub fn unit(unit: u32) -> Next {
        let byte = ByteSet::of(&[unit as u8]);
        if unit < 256 { Next { low: byte, ..Next::NOTHING } } else { Next { high: byte, ..Next::NOTHING } }
    }

    /// The units of the set that a subject of this width can hold.
    pub fn units(set: &CharSet, width: Width) -> Next {
        let mut next = Next::NOTHING;
        set.ranges_within(0..256).for_each(|range| next.low.insert_low_bytes(range));
        set.ranges_within(256..width.units_end()).for_each(|range| next.high.insert_low_bytes(range));
        next
    }

    pub fn union(self, other: Next) -> Next {
        Next { low: self.low.union(other.low), high: self.high.union(other.high), end: self.end || other.end }
    }

    pub fn intersection(self, other: Next) -> Next {
        let (low, high) = (self.low.intersection(other.low), self.high.intersection(other.high));
        Next { low, high, end: self.end && other.end }
    }

    pub fn overlaps(self, other: Next) -> bool {
        self.intersection(other) != Next::NOTHING
    }

    /// Whether a quick check for one could pass on the other. Quick checks treat all units from 256 up alike.
    pub fn resembles(self, other: Next) -> bool {
        self.overlaps(other) || (self.high != ByteSet::EMPTY && other.high != ByteSet::EMPTY)
    }
}

/// How a node of one character is matched.
#[derive(Clone, Copy)]
pub enum Atom {
    Unit(Test),
    /// One particular surrogate pair.
    Pair([u32; 2]),
    CodePoint(ClassId),
}

/// `consumes` and `passes` describe reading forward, and mean nothing inside a lookbehind.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// The first unit of a match that is not empty.
    pub consumes: Next,
    /// What can follow an empty match.
    pub passes: Next,
    /// In units, saturating. A node that can never match has the largest minimum.
    pub min_length: u32,
    pub max_length: u32,
    /// Every match passes the start, or the end, of the subject.
    pub touches_start: bool,
    pub touches_end: bool,
    pub atom: Option<Atom>,
}

impl Facts {
    /// What can come next for this node to match, and then something that needs `follow`.
    pub fn before(&self, follow: Next) -> Next {
        self.consumes.union(self.passes.intersection(follow))
    }

    fn then(self, next: &Facts) -> Facts {
        Facts {
            consumes: self.before(next.consumes),
            passes: self.passes.intersection(next.passes),
            min_length: self.min_length.saturating_add(next.min_length),
            max_length: self.max_length.saturating_add(next.max_length),
            touches_start: self.touches_start || next.touches_start,
            touches_end: self.touches_end || next.touches_end,
            atom: None,
        }
    }

    fn or(self, other: Facts) -> Facts {
        Facts {
            consumes: self.consumes.union(other.consumes),
            passes: self.passes.union(other.passes),
            min_length: self.min_length.min(other.min_length),
            max_length: self.max_length.max(other.max_length),
            touches_start: self.touches_start && other.touches_start,
            touches_end: self.touches_end && other.touches_end,
            atom: None,
        }
    }

    fn character(atom: Atom, consumes: Next) -> Facts {
        let (min_length, max_length) = match atom {
            _ if consumes == Next::NOTHING => (u32::MAX, 2),
            Atom::Unit(_) => (1, 1),
            Atom::Pair(_) => (2, 2),
            Atom::CodePoint(_) => (1, 2),
        };
        Facts { consumes, min_length, max_length, atom: Some(atom), ..Facts::default() }
    }
}

/// The facts of every node, by index.
pub fn analyze(tree: &Tree, classes: &mut Classes) -> Vec<Facts> {
    let width = classes.width;
    let anything = Next::anything(width);
    let empty = Facts { passes: anything, ..Facts::default() };
    let at_end = Next { end: true, ..Next::NOTHING };
    let mut all: Vec<Facts> = Vec::with_capacity(tree.nodes.len());
    for (index, node) in tree.nodes.iter().enumerate() {
        let of = |id: &NodeId| &all[id.0 as usize];
        let facts = match node {
            &Node::Char { code, ignore_case } if let Some(facts) = plain_character(code, ignore_case, tree, width) => {
                facts
            }
            Node::Char { .. } => {
                set_facts(&tree.char_set(NodeId(index as u32)).expect("it is a character"), tree.unicode, classes)
            }
            Node::Set(set) => set_facts(set, tree.unicode, classes),
            Node::Sequence(terms) => terms.iter().map(of).fold(empty, Facts::then),
            Node::Alternation(alternatives) => alternatives.iter().map(of).copied().reduce(Facts::or).unwrap_or(empty),
            Node::Group { body, .. } => Facts { atom: None, ..*of(body) },
            Node::Repeat(repeat) => {
                let body = of(&repeat.body);
                let repeated = Facts {
                    min_length: body.min_length.saturating_mul(repeat.min),
                    max_length: body.max_length.saturating_mul(repeat.max),
                    atom: None,
                    ..*body
                };
                if repeat.min == 0 { repeated.or(empty) } else { repeated }
            }
            Node::Look(look) if !look.behind && !look.negated => {
                Facts { passes: of(&look.body).before(anything), ..empty }
            }
            Node::Assertion(Assertion::Start) => Facts { touches_start: true, ..empty },
            Node::Assertion(Assertion::End) => Facts { passes: at_end, touches_end: true, ..empty },
            Node::Assertion(Assertion::LineEnd) => {
                Facts { passes: Next::units(&CharSet::line_terminators(), width).union(at_end), ..empty }
            }
            Node::Look(_) | Node::Assertion(_) => empty,
            Node::BackReference { .. } => {
                Facts { consumes: Next { end: false, ..anything }, max_length: u32::MAX, ..empty }
            }
        };
        all.push(facts);
    }
    all
}

/// The common characters, which need no set.
fn plain_character(code: u32, ignore_case: bool, tree: &Tree, width: Width) -> Option<Facts> {
    const CASE_BIT: u32 = 0x20;
    let ignored = match char::from_u32(code)? {
        _ if !ignore_case => 0,
        'k' | 's' if tree.unicode => return None,
        'a'..='z' | 'A'..='Z' => CASE_BIT,
        '\0'..='\x7f' => 0,
        _ => return None,
    };
    if code >= ASTRAL_START && width == Width::Utf16 {
        let pair = split_pair(code);
        return Some(Facts::character(Atom::Pair(pair), Next::unit(pair[0])));
    }
    let test = Test::Masked { value: (code | ignored) as u16, ignored: ignored as u16 };
    let consumes = Next::unit(code).union(Next::unit(code ^ ignored));
    (code < width.units_end()).then(|| Facts::character(Atom::Unit(test), consumes))
}

fn set_facts(set: &CharSet, unicode: bool, classes: &mut Classes) -> Facts {
    let mut consumes = Next::units(set, classes.width);
    let has_pairs = unicode && classes.width == Width::Utf16;
    if has_pairs && (set.overlaps(LEAD_START..SURROGATES_END) || set.overlaps(ASTRAL_START..CODE_POINTS_END)) {
        for range in set.ranges_within(ASTRAL_START..CODE_POINTS_END) {
            consumes.high.insert_low_bytes(split_pair(range.start)[0]..split_pair(range.end - 1)[0] + 1);
        }
        return Facts::character(Atom::CodePoint(classes.code_points(set)), consumes);
    }
    Facts::character(Atom::Unit(classes.exactly(set)), consumes)
}
