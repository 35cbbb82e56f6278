//! A parsed pattern, and the constructors that keep it simple.
//!
//! Nodes live in one table, children before parents, so that analysing and dropping a tree need no recursion.

use std::ops::{Index, Range};

use crate::char_set::CharSet;
use crate::{GroupName, case};

/// A repetition's `max` when it has none. Larger counts are clamped to it: no subject is that long.
pub const UNBOUNDED: u32 = i32::MAX as u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeId(pub u32);

#[derive(Debug)]
pub enum Node {
    /// With `ignore_case`, the code is canonical.
    Char {
        code: u32,
        ignore_case: bool,
    },
    /// Already closed under case where that is ignored.
    Set(CharSet),
    Sequence(Vec<NodeId>),
    Alternation(Vec<NodeId>),
    Group {
        index: u32,
        body: NodeId,
    },
    Repeat(Repeat),
    Look(Look),
    Assertion(Assertion),
    /// A duplicated name refers to several groups.
    BackReference {
        groups: Vec<u32>,
        ignore_case: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Repeat {
    pub body: NodeId,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The groups inside the body.
    pub groups: Range<u32>,
}

#[derive(Debug)]
pub struct Look {
    pub body: NodeId,
    pub behind: bool,
    pub negated: bool,
    /// The groups inside the body.
    pub groups: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Assertion {
    Start,
    End,
    LineStart,
    LineEnd,
    WordBoundary { negated: bool, folded: bool },
}

#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub root: NodeId,
    /// Counts the whole match.
    pub group_count: u32,
    pub names: Vec<GroupName>,
    pub unicode: bool,
    pub has_back_references: bool,
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Tree {
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn character(&mut self, code: u32, ignore_case: bool) -> NodeId {
        let code = if ignore_case { case::canonicalize(code, self.unicode) } else { code };
        self.add(Node::Char { code, ignore_case })
    }

    /// The node's terms if it is a sequence, else the node alone.
    pub fn terms<'a>(&'a self, id: &'a NodeId) -> &'a [NodeId] {
        if let Node::Sequence(terms) = &self[*id] { terms } else { std::slice::from_ref(id) }
    }

    /// What the node matches, if that is always one character.
    pub fn char_set(&self, id: NodeId) -> Option<CharSet> {
        match self[id] {
            Node::Char { code, ignore_case: false } => Some(CharSet::single(code)),
            Node::Char { code, ignore_case: true } => Some(case::close(&CharSet::single(code), self.unicode)),
            Node::Set(ref set) => Some(set.clone()),
            _ => None,
        }
    }

    pub fn sequence(&mut self, terms: Vec<NodeId>) -> NodeId {
        if let [only] = terms[..] { only } else { self.add(Node::Sequence(terms)) }
    }

    /// Turns `for|let|fun` into `f(?:or|un)|let`, and `a|b` into `[ab]`.
    pub fn alternation(&mut self, alternatives: Vec<NodeId>, backward: bool) -> NodeId {
        const SHARED_PREFIX_DEPTH: u32 = 6;
        // Reading backward, an alternative's first character is not the one that decides.
        self.factored_alternation(alternatives, if backward { 0 } else { SHARED_PREFIX_DEPTH })
    }

    fn factored_alternation(&mut self, mut alternatives: Vec<NodeId>, depth: u32) -> NodeId {
        if depth > 0 && alternatives.len() > 2 {
            alternatives = self.share_first_characters(&alternatives, depth);
        }
        if alternatives.len() > 1 {
            alternatives = self.merge_characters(&alternatives);
        }
        if let [only] = alternatives[..] { only } else { self.add(Node::Alternation(alternatives)) }
    }

    /// Neighbours that start with different characters exclude each other, so they may be reordered.
    fn share_first_characters(&mut self, alternatives: &[NodeId], depth: u32) -> Vec<NodeId> {
        let first_character = |id: &NodeId| match self[*self.terms(id).first()?] {
            Node::Char { code, ignore_case } => Some((ignore_case, code)),
            _ => None,
        };
        let mut keyed = Vec::from_iter(alternatives.iter().map(|id| (first_character(id), *id)));
        for run in keyed.chunk_by_mut(|a, b| a.0.map(|key| key.0) == b.0.map(|key| key.0)) {
            run.sort_by_key(|&(key, _)| key);
        }
        let mut factored = Vec::new();
        for run in keyed.chunk_by(|a, b| a.0.is_some() && a.0 == b.0) {
            if let [(_, only)] = run {
                factored.push(*only);
                continue;
            }
            let mut terms = vec![self.terms(&run[0].1)[0]];
            let tails = run.iter().map(|(_, id)| self.sequence(self.terms(id)[1..].to_vec())).collect();
            let rest = self.factored_alternation(tails, depth - 1);
            terms.extend(self.terms(&rest));
            factored.push(self.sequence(terms));
        }
        factored
    }

    fn merge_characters(&mut self, alternatives: &[NodeId]) -> Vec<NodeId> {
        let is_character = |id: &NodeId| matches!(self[*id], Node::Char { .. } | Node::Set(_));
        let runs = Vec::from_iter(alternatives.chunk_by(|a, b| is_character(a) && is_character(b)));
        let merge = |run: &[NodeId]| {
            if let [only] = run {
                return *only;
            }
            let sets = Vec::from_iter(run.iter().filter_map(|&id| self.char_set(id)));
            self.add(Node::Set(sets.iter().flat_map(CharSet::ranges).collect()))
        };
        runs.into_iter().map(merge).collect()
    }

    pub fn heap_size(&self) -> usize {
        let owned = |node: &Node| match node {
            Node::Set(set) => set.heap_size(),
            Node::Sequence(children) | Node::Alternation(children) => size_of_val(&children[..]),
            _ => 0,
        };
        self.nodes.capacity() * size_of::<Node>() + self.nodes.iter().map(owned).sum::<usize>()
    }
}
