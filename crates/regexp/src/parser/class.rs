//! Character classes, and the set expressions of the `v` flag.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Parser, Result, syntax};
use crate::char_set::CharSet;
use crate::error::check_stack;
use crate::tree::{Node, NodeId};
use crate::{Error, Flags};

const UNTERMINATED: Error = Error::Syntax("Unterminated character class");
const BAD_OPERATION: Error = Error::Syntax("Invalid set operation in character class");
const BAD_CHARACTER: Error = Error::Syntax("Invalid character in character class");
const BAD_RANGE: Error = Error::Syntax("Invalid character class");

/// Where case is ignored, the characters are closed under it and the strings are canonical.
#[derive(Default)]
pub struct ClassSet {
    pub characters: CharSet,
    /// Members whose length is not one.
    pub strings: BTreeSet<Vec<u32>>,
    /// Judged by syntax alone, as the rule against negating strings is.
    pub may_have_strings: bool,
}

impl From<CharSet> for ClassSet {
    fn from(characters: CharSet) -> ClassSet {
        ClassSet { characters, ..ClassSet::default() }
    }
}

enum Operand {
    Character(u32),
    Set(ClassSet),
}

/// Members that are gathered first and sorted once.
#[derive(Default)]
struct Union {
    /// Still without their case variants.
    literal: Vec<Range<u32>>,
    closed: Vec<Range<u32>>,
    strings: BTreeSet<Vec<u32>>,
    may_have_strings: bool,
}

impl Union {
    fn add(&mut self, operand: Operand) {
        match operand {
            Operand::Character(code) => self.literal.push(code..code + 1),
            Operand::Set(set) => {
                self.closed.extend(set.characters.ranges());
                self.strings.extend(set.strings);
                self.may_have_strings |= set.may_have_strings;
            }
        }
    }
}

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Result<NodeId> {
        let set = self.bracketed_set()?;
        Ok(self.class_node(set))
    }

    /// Longer members are tried first.
    pub(super) fn class_node(&mut self, set: ClassSet) -> NodeId {
        let characters = self.tree.add(Node::Set(set.characters));
        if set.strings.is_empty() {
            return characters;
        }
        let mut members = vec![(1, characters)];
        let ignore_case = self.folds_case();
        for string in set.strings {
            let terms = string.iter().map(|&code| self.tree.character(code, ignore_case)).collect();
            members.push((string.len(), self.tree.sequence(terms)));
        }
        members.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
        self.tree.alternation(members.into_iter().map(|(_, node)| node).collect(), self.backward)
    }

    fn bracketed_set(&mut self) -> Result<ClassSet> {
        check_stack(self.stack_limit)?;
        self.position += 1;
        let negated = self.eat("^");
        let set = self.class_contents()?;
        match negated {
            true if set.may_have_strings => syntax("Negated character class may contain strings"),
            true => Ok(set.characters.complement().into()),
            false => Ok(set),
        }
    }

    /// Up to and including the closing bracket.
    fn class_contents(&mut self) -> Result<ClassSet> {
        let has_operators = self.flags.contains(Flags::UNICODE_SETS);
        let mut union = Union::default();
        let start = self.position;
        while !self.eat("]") {
            let is_first = self.position == start;
            if has_operators && self.sees("--") {
                return Err(BAD_OPERATION);
            }
            let operand = self.operand()?;
            if has_operators && let Some(operator) = ["--", "&&"].into_iter().find(|operator| self.sees(operator)) {
                return if is_first { self.set_operation(operand, operator) } else { Err(BAD_OPERATION) };
            }
            if (!has_operators && self.sees("-]")) || !self.eat("-") {
                union.add(operand);
                continue;
            }
            match (operand, self.operand()?) {
                (Operand::Character(from), Operand::Character(to)) if from <= to => union.literal.push(from..to + 1),
                (Operand::Character(_), Operand::Character(_)) => {
                    return syntax("Range out of order in character class");
                }
                _ if self.unicode() => return Err(BAD_RANGE),
                (from, to) => [from, Operand::Character(b'-'.into()), to].into_iter().for_each(|part| union.add(part)),
            }
        }
        Ok(self.finish_union(union))
    }

    fn finish_union(&self, union: Union) -> ClassSet {
        let Union { literal, closed, strings, may_have_strings } = union;
        let mut characters = self.with_case_variants(literal.into_iter().collect());
        if !closed.is_empty() {
            characters = characters.ranges().chain(closed).collect();
        }
        ClassSet { characters, strings, may_have_strings }
    }

    fn set_operation(&mut self, first: Operand, operator: &str) -> Result<ClassSet> {
        let mut set = self.operand_set(first);
        while !self.eat("]") {
            if !self.eat(operator) {
                return Err(if self.peek().is_none() { UNTERMINATED } else { BAD_OPERATION });
            }
            let intersects = operator == "&&";
            if intersects && self.sees("&") {
                return Err(BAD_CHARACTER);
            }
            let operand = self.operand()?;
            let other = self.operand_set(operand);
            let kept = if intersects { other.characters } else { other.characters.complement() };
            set.characters = set.characters.intersection(&kept);
            set.strings.retain(|string| other.strings.contains(string) == intersects);
            set.may_have_strings &= other.may_have_strings || !intersects;
        }
        Ok(set)
    }

    fn operand_set(&self, operand: Operand) -> ClassSet {
        match operand {
            Operand::Character(code) => self.with_case_variants(CharSet::single(code)).into(),
            Operand::Set(set) => set,
        }
    }

    fn operand(&mut self) -> Result<Operand> {
        if let Some(set) = self.class_escape("Invalid property name in character class")? {
            return Ok(Operand::Set(set));
        }
        if self.flags.contains(Flags::UNICODE_SETS) {
            return match self.peek() {
                Some(b'[') => self.bracketed_set().map(Operand::Set),
                _ if self.eat("\\q{") => self.string_disjunction().map(Operand::Set),
                _ => self.set_character().map(Operand::Character),
            };
        }
        let code =
            if self.sees("\\") { self.character_escape(true) } else { self.next_character().ok_or(UNTERMINATED) };
        code.map(Operand::Character)
    }

    fn string_disjunction(&mut self) -> Result<ClassSet> {
        let mut union = Union::default();
        loop {
            let mut string = Vec::new();
            while !matches!(self.peek(), Some(b'|' | b'}')) {
                string.push(self.set_character()?);
            }
            if let [code] = string[..] {
                union.add(Operand::Character(code));
            } else {
                union.strings.insert(self.canonical_string(string));
                union.may_have_strings = true;
            }
            if self.eat("}") {
                return Ok(self.finish_union(union));
            }
            self.position += 1;
        }
    }

    /// One character of a `v` class, where most punctuation is reserved.
    fn set_character(&mut self) -> Result<u32> {
        match (self.peek(), self.peek_at(1)) {
            (Some(b'\\'), Some(punctuator)) if b"&-!#%,:;<=>@`~".contains(&punctuator) => {
                self.position += 2;
                Ok(punctuator.into())
            }
            (Some(b'\\'), _) => self.character_escape(true),
            (Some(first), _) if b"()[]{}/-|".contains(&first) => Err(BAD_CHARACTER),
            (Some(first), Some(second)) if first == second && b"&!#$%*+,.:;<=>?@^`~".contains(&first) => {
                Err(BAD_OPERATION)
            }
            _ => self.next_character().ok_or(UNTERMINATED),
        }
    }
}
