//! The pattern grammar, with Annex B's leniency when neither `u` nor `v` is set.
//!
//! <https://tc39.es/ecma262/#sec-patterns>

mod class;
mod escape;

use rustc_hash::FxHashMap;

use crate::char_set::CharSet;
use crate::error::check_stack;
use crate::text::code_point_at;
use crate::tree::{Assertion, Look, Node, NodeId, Repeat, Tree, UNBOUNDED};
use crate::{Error, Flags, GroupName};

type Result<T> = std::result::Result<T, Error>;

const MAX_GROUPS: u32 = 1 << 15;
const MAX_NODES: usize = 1 << 21;
/// Over all the sets of a pattern. The largest property has about a thousand.
const MAX_RANGES: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Only errors matter: properties stay empty and nothing is folded or simplified.
    Validate,
    Compile,
}

pub fn parse(pattern: &[u16], flags: Flags, goal: Goal, stack_limit: usize) -> Result<Tree> {
    let (total_groups, has_names) = survey_groups(pattern, flags);
    let nodes = Vec::with_capacity(pattern.len().min(32));
    let mut parser = Parser {
        pattern,
        position: 0,
        flags,
        goal,
        stack_limit,
        backward: false,
        total_groups,
        has_names,
        range_count: 0,
        tree: Tree { nodes, group_count: 1, unicode: flags.is_unicode(), ..Tree::default() },
        name_indices: FxHashMap::default(),
        named_references: Vec::new(),
        passed_alternatives: Vec::new(),
    };
    parser.tree.root = parser.disjunction()?;
    if parser.position < pattern.len() {
        return syntax("Unmatched ')'");
    }
    parser.resolve_named_references()?;
    Ok(parser.tree)
}

fn syntax<T>(message: &'static str) -> Result<T> {
    Err(Error::Syntax(message))
}

/// Counts the capturing groups and sees whether any is named: `\1` and `\k` depend on groups that come later.
fn survey_groups(pattern: &[u16], flags: Flags) -> (u32, bool) {
    let byte = |index: usize| pattern.get(index).and_then(|&unit| u8::try_from(unit).ok());
    let (mut count, mut has_names, mut class_depth, mut index) = (0, false, 0usize, 0);
    while index < pattern.len() {
        match byte(index) {
            Some(b'\\') => index += 1,
            Some(b'[') if class_depth == 0 || flags.contains(Flags::UNICODE_SETS) => class_depth += 1,
            Some(b']') => class_depth = class_depth.saturating_sub(1),
            Some(b'(') if class_depth == 0 => match [1, 2, 3].map(|ahead| byte(index + ahead)) {
                [Some(b'?'), Some(b'<'), Some(b'=' | b'!')] => {}
                [Some(b'?'), Some(b'<'), _] => (count, has_names) = (count + 1, true),
                [Some(b'?'), ..] => {}
                _ => count += 1,
            },
            _ => {}
        }
        index += 1;
    }
    (count, has_names)
}

struct Parser<'a> {
    pattern: &'a [u16],
    position: usize,
    /// As changed by the enclosing modifiers.
    flags: Flags,
    goal: Goal,
    stack_limit: usize,
    /// Whether the nearest enclosing lookaround looks behind.
    backward: bool,
    total_groups: u32,
    has_names: bool,
    range_count: usize,
    tree: Tree,
    name_indices: FxHashMap<Vec<u16>, usize>,
    named_references: Vec<(NodeId, Vec<u16>)>,
    /// For each open disjunction, the groups in its finished alternatives. Their names may be used again.
    passed_alternatives: Vec<std::ops::Range<u32>>,
}

impl Parser<'_> {
    fn unicode(&self) -> bool {
        self.tree.unicode
    }

    fn folds_case(&self) -> bool {
        self.goal == Goal::Compile && self.flags.contains(Flags::IGNORE_CASE)
    }

    /// The unit `ahead` places on, for matching against syntax. All units past ASCII read as 0xff.
    fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.pattern.get(self.position + ahead).map(|&unit| if unit < 0x80 { unit as u8 } else { 0xff })
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn sees(&self, text: &str) -> bool {
        text.bytes().enumerate().all(|(ahead, byte)| self.peek_at(ahead) == Some(byte))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        if found {
            self.position += text.len();
        }
        found
    }

    /// Takes one character, which in a Unicode pattern may be a surrogate pair.
    fn next_character(&mut self) -> Option<u32> {
        if self.unicode() {
            return self.next_code_point();
        }
        let unit = *self.pattern.get(self.position)?;
        self.position += 1;
        Some(unit.into())
    }

    fn next_code_point(&mut self) -> Option<u32> {
        let (code, end) = code_point_at(self.pattern, self.position)?;
        self.position = end;
        Some(code)
    }

    /// Runs `parse`, and goes back if it finds nothing.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = parse(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    /// From one to `max_digits` digits. The value saturates.
    fn number(&mut self, radix: u32, max_digits: usize) -> Option<u64> {
        let (start, mut value) = (self.position, 0u64);
        while self.position - start < max_digits
            && let Some(digit) = self.peek().and_then(|byte| char::from(byte).to_digit(radix))
        {
            value = value.saturating_mul(radix.into()).saturating_add(digit.into());
            self.position += 1;
        }
        (self.position > start).then_some(value)
    }

    fn check_size(&self) -> Result<()> {
        if self.tree.nodes.len() > MAX_NODES || self.range_count > MAX_RANGES { Err(Error::TOO_LARGE) } else { Ok(()) }
    }

    fn disjunction(&mut self) -> Result<NodeId> {
        check_stack(self.stack_limit)?;
        let first_group = self.tree.group_count;
        let first = self.alternative()?;
        if !self.sees("|") {
            return Ok(first);
        }
        let mut alternatives = vec![first];
        while self.eat("|") {
            self.passed_alternatives.push(first_group..self.tree.group_count);
            alternatives.push(self.alternative()?);
            self.passed_alternatives.pop();
        }
        Ok(match self.goal {
            Goal::Validate => first,
            Goal::Compile => self.tree.alternation(alternatives, self.backward),
        })
    }

    fn alternative(&mut self) -> Result<NodeId> {
        let mut terms = Vec::new();
        loop {
            self.check_size()?;
            if matches!(self.peek(), None | Some(b'|' | b')')) {
                return Ok(self.tree.sequence(terms));
            }
            let term = self.term()?;
            // Splicing in only short groups keeps deep nesting linear.
            match self.tree.terms(&term) {
                inner if inner.len() <= 32 => terms.extend(inner),
                _ => terms.push(term),
            }
        }
    }

    fn term(&mut self) -> Result<NodeId> {
        if let Some(assertion) = self.assertion() {
            return Ok(self.tree.add(Node::Assertion(assertion)));
        }
        let first_group = self.tree.group_count;
        let is_lookahead = self.sees("(?=") || self.sees("(?!");
        let is_quantifiable = !(self.sees("(?<=") || self.sees("(?<!") || (is_lookahead && self.unicode()));
        let body = self.atom()?;
        let Some((min, max)) = self.quantifier()? else { return Ok(body) };
        if !is_quantifiable {
            return syntax("Invalid quantifier");
        }
        let greedy = !self.eat("?");
        Ok(self.tree.add(Node::Repeat(Repeat { body, min, max, greedy, groups: first_group..self.tree.group_count })))
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let multiline = self.flags.contains(Flags::MULTILINE);
        let (assertion, length) = match (self.peek()?, self.peek_at(1)) {
            (b'^', _) => (if multiline { Assertion::LineStart } else { Assertion::Start }, 1),
            (b'$', _) => (if multiline { Assertion::LineEnd } else { Assertion::End }, 1),
            (b'\\', Some(letter @ (b'b' | b'B'))) => {
                (Assertion::WordBoundary { negated: letter == b'B', folded: self.unicode() && self.folds_case() }, 2)
            }
            _ => return None,
        };
        self.position += length;
        Some(assertion)
    }

    fn quantifier(&mut self) -> Result<Option<(u32, u32)>> {
        let bounds = match self.peek() {
            Some(b'*') => (0, UNBOUNDED),
            Some(b'+') => (1, UNBOUNDED),
            Some(b'?') => (0, 1),
            Some(b'{') => {
                let clamp = |count: u64| count.min(UNBOUNDED.into()) as u32;
                return match self.attempt(Self::braced_bounds) {
                    Some((min, max)) if min > max => syntax("numbers out of order in {} quantifier"),
                    Some((min, max)) => Ok(Some((clamp(min), clamp(max)))),
                    None if self.unicode() => syntax("Incomplete quantifier"),
                    None => Ok(None),
                };
            }
            _ => return Ok(None),
        };
        self.position += 1;
        Ok(Some(bounds))
    }

    fn braced_bounds(&mut self) -> Option<(u64, u64)> {
        self.position += 1;
        let min = self.number(10, usize::MAX)?;
        let max = if self.eat(",") { self.number(10, usize::MAX).unwrap_or(u64::MAX) } else { min };
        self.eat("}").then_some((min, max))
    }

    fn atom(&mut self) -> Result<NodeId> {
        match self.peek() {
            Some(b'(') => self.group(),
            Some(b'[') => self.class(),
            Some(b'\\') => self.atom_escape(),
            Some(b'.') => {
                self.position += 1;
                let dot_all = self.flags.contains(Flags::DOT_ALL);
                let set = if dot_all { CharSet::all() } else { CharSet::line_terminators().complement() };
                Ok(self.tree.add(Node::Set(set)))
            }
            Some(b'*' | b'+' | b'?') => syntax("Nothing to repeat"),
            Some(b'{') if self.unicode() || self.attempt(Self::braced_bounds).is_some() => syntax("Nothing to repeat"),
            Some(b'}' | b']') if self.unicode() => syntax("Lone quantifier brackets"),
            _ => {
                let code = self.next_character().expect("a term starts with a character");
                Ok(self.tree.character(code, self.folds_case()))
            }
        }
    }

    fn group(&mut self) -> Result<NodeId> {
        let outer = (self.flags, self.backward);
        let first_group = self.tree.group_count;
        self.position += 1;
        let node = if let Some(opener) = ["?=", "?!", "?<=", "?<!"].into_iter().find(|opener| self.eat(opener)) {
            let (behind, negated) = (opener.contains('<'), opener.contains('!'));
            self.backward = behind;
            let body = self.disjunction()?;
            self.tree.add(Node::Look(Look { body, behind, negated, groups: first_group..self.tree.group_count }))
        } else if self.sees("?") && !self.sees("?<") {
            self.position += 1;
            self.modifiers()?;
            self.disjunction()?
        } else {
            if first_group >= MAX_GROUPS {
                return syntax("Too many captures");
            }
            if self.eat("?<") {
                self.name_group(first_group)?;
            }
            self.tree.group_count += 1;
            let body = self.disjunction()?;
            self.tree.add(Node::Group { index: first_group, body })
        };
        (self.flags, self.backward) = outer;
        if self.eat(")") { Ok(node) } else { syntax("Unterminated group") }
    }

    /// Applies the `ims-ims:` of a group that does not capture.
    fn modifiers(&mut self) -> Result<()> {
        let (mut seen, mut removing) = (Flags::default(), false);
        while !self.eat(":") {
            match self.peek() {
                Some(b'-') if removing => return syntax("Multiple dashes in flag group"),
                Some(b'-') => removing = true,
                Some(letter @ (b'i' | b'm' | b's')) => {
                    let flag = Flags::from_letter(letter.into()).expect("modifiers are flags");
                    if seen.contains(flag) {
                        return syntax("Repeated flag in flag group");
                    }
                    seen = seen | flag;
                    self.flags = if removing { self.flags.without(flag) } else { self.flags | flag };
                }
                _ => return syntax("Invalid group"),
            }
            self.position += 1;
        }
        if removing && seen == Flags::default() { syntax("Invalid flag group") } else { Ok(()) }
    }

    fn name_group(&mut self, group: u32) -> Result<()> {
        let name = self.group_name()?;
        let names = &mut self.tree.names;
        let index = *self.name_indices.entry(name).or_insert_with_key(|name| {
            names.push(GroupName { name: name.clone(), groups: Vec::new() });
            names.len() - 1
        });
        // A group that excludes the latest namesake excludes the earlier ones too.
        if let Some(latest) = names[index].groups.last()
            && !self.passed_alternatives.iter().any(|passed| passed.contains(latest))
        {
            return syntax("Duplicate capture group name");
        }
        names[index].groups.push(group);
        Ok(())
    }

    fn resolve_named_references(&mut self) -> Result<()> {
        for (id, name) in std::mem::take(&mut self.named_references) {
            let Some(&index) = self.name_indices.get(&name) else { return syntax("Invalid named capture referenced") };
            if let Node::BackReference { groups, .. } = &mut self.tree.nodes[id.0 as usize] {
                groups.clone_from(&self.tree.names[index].groups);
                self.range_count += groups.len();
            }
            self.check_size()?;
        }
        Ok(())
    }
}
