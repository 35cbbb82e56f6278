//! From a tree to a program for one subject width.
//!
//! Most of the speed comes from choices that are never pushed. Each node is compiled knowing what must come after it,
//! so a choice whose branches need different next units is made by looking at that unit.

mod assertions;
mod choices;
mod classes;
mod facts;
mod plan;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::Error;
use crate::char_set::ByteSet;
use crate::error::check_stack;
use crate::program::{FAIL, Instruction, Program, Register, Target, Test};
use crate::text::Width;
use crate::tree::{Node, NodeId, Tree};
use classes::Classes;
use facts::{Atom, Facts, Next};

type Result<T> = std::result::Result<T, Error>;

const MAX_INSTRUCTIONS: usize = 1 << 22;

/// A fixed count of a character up to this is written out.
const MAX_UNROLLED: u32 = 8;

pub fn compile(tree: &Tree, width: Width, stack_limit: usize) -> Result<Program> {
    let mut classes = Classes::new(width);
    let anything = Next::anything(width);
    let mut compiler = Compiler {
        tree,
        facts: facts::analyze(tree, &mut classes),
        classes,
        anything,
        stack_limit,
        instructions: vec![Instruction::Fail],
        tests: Vec::new(),
        labels: vec![FAIL],
        register_count: 2 * tree.group_count,
        open_groups: Vec::new(),
    };
    let plan = compiler.plan()?;
    if compiler.facts(tree.root).before(anything).high != ByteSet::EMPTY {
        compiler.require_whole_code_point();
    }
    let context = Context { follow: anything, backward: false, optional: false, leading: !tree.has_back_references };
    compiler.node(tree.root, context)?;
    compiler.emit(Instruction::Match);
    compiler.resolve_labels();
    Ok(Program {
        width,
        unicode: tree.unicode,
        instructions: compiler.instructions,
        tests: compiler.tests,
        classes: compiler.classes.finish(),
        capture_registers: 2 * tree.group_count as usize,
        register_count: compiler.register_count as usize,
        plan,
    })
}

/// Where a node stands in the pattern.
#[derive(Clone, Copy)]
struct Context {
    /// What must come after the node for the match to succeed. It means nothing when reading backward.
    follow: Next,
    backward: bool,
    /// Some way through the enclosing iteration, or the whole pattern, avoids the node.
    optional: bool,
    /// The node is the first to consume, on every path, and nothing later depends on where it began.
    leading: bool,
}

struct Compiler<'a> {
    tree: &'a Tree,
    facts: Vec<Facts>,
    classes: Classes,
    anything: Next,
    stack_limit: usize,
    /// Until the end, their targets are indices into `labels`.
    instructions: Vec<Instruction>,
    tests: Vec<Test>,
    labels: Vec<Target>,
    register_count: u32,
    /// In increasing order.
    open_groups: Vec<u32>,
}

impl Compiler<'_> {
    fn facts(&self, id: NodeId) -> &Facts {
        &self.facts[id.0 as usize]
    }

    fn emit(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    fn new_label(&mut self) -> Target {
        self.labels.push(FAIL);
        self.labels.len() as Target - 1
    }

    fn bind(&mut self, label: Target) {
        self.labels[label as usize] = self.instructions.len() as Target;
    }

    fn new_register_pair(&mut self) -> Register {
        self.register_count += 2;
        self.register_count - 2
    }

    fn resolve_labels(&mut self) {
        let resolve = |label: &mut Target| *label = self.labels[*label as usize];
        for instruction in &mut self.instructions {
            match instruction {
                Instruction::Jump(target)
                | Instruction::Loop(target)
                | Instruction::Fork(target)
                | Instruction::Text { otherwise: target, .. }
                | Instruction::Peek { otherwise: target, .. }
                | Instruction::JumpIfBelow { target, .. } => resolve(target),
                Instruction::Switch(targets) => targets.iter_mut().for_each(resolve),
                _ => {}
            }
        }
    }

    fn node(&mut self, id: NodeId, context: Context) -> Result<()> {
        let tree = self.tree;
        self.terms(tree.terms(&id), context)
    }

    fn terms(&mut self, terms: &[NodeId], mut context: Context) -> Result<()> {
        check_stack(self.stack_limit)?;
        let mut follows = Vec::with_capacity(terms.len());
        terms.iter().rfold(context.follow, |follow, &term| {
            follows.push(follow);
            self.facts(term).before(follow)
        });
        let mut rest = terms;
        loop {
            if self.instructions.len() > MAX_INSTRUCTIONS {
                return Err(Error::TOO_LARGE);
            }
            let tests = self.take_text(&mut rest, context.backward);
            if !tests.is_empty() {
                self.emit(Instruction::Text { tests, backward: context.backward, consume: true, otherwise: FAIL });
                context.leading = false;
            }
            let Some(&term) = take_term(&mut rest, context.backward) else { return Ok(()) };
            self.term(term, Context { follow: follows[rest.len()], ..context })?;
            context.leading &= matches!(self.tree[term], Node::Assertion(_));
        }
    }

    /// Takes the next terms, as long as they are fixed runs of units, and returns their tests.
    fn take_text(&mut self, terms: &mut &[NodeId], backward: bool) -> Range<u32> {
        let start = self.tests.len();
        let mut rest = *terms;
        while let Some(&term) = take_term(&mut rest, backward) {
            let (id, count) = match &self.tree[term] {
                Node::Repeat(repeat) if repeat.min == repeat.max && (1..=MAX_UNROLLED).contains(&repeat.min) => {
                    (repeat.body, repeat.min as usize)
                }
                _ => (term, 1),
            };
            match self.facts(id).atom {
                Some(Atom::Unit(test)) => self.tests.extend(std::iter::repeat_n(test, count)),
                Some(Atom::Pair([lead, trail])) => {
                    let units = if backward { [trail, lead] } else { [lead, trail] };
                    let tests = units.map(|unit| Test::Masked { value: unit as u16, ignored: 0 });
                    self.tests.extend(std::iter::repeat_n(tests, count).flatten());
                }
                _ => break,
            }
            *terms = rest;
        }
        if backward {
            self.tests[start..].reverse();
        }
        start as u32..self.tests.len() as u32
    }

    /// A term that is not text.
    fn term(&mut self, id: NodeId, context: Context) -> Result<()> {
        let (tree, backward) = (self.tree, context.backward);
        match &tree[id] {
            Node::Char { .. } | Node::Set(_) => {
                let Some(Atom::CodePoint(class)) = self.facts(id).atom else { unreachable!("other atoms are text") };
                self.emit(Instruction::CodePoint { class, backward });
            }
            Node::Sequence(terms) => self.terms(terms, context)?,
            Node::Alternation(alternatives) => self.alternation(alternatives, context)?,
            Node::Group { index, body } => self.group(*index, *body, context)?,
            Node::Repeat(repeat) => self.repeat(repeat, context)?,
            Node::Look(look) => self.look(look)?,
            Node::Assertion(assertion) => self.assertion(*assertion, context),
            &Node::BackReference { ref groups, ignore_case } => {
                for group in groups {
                    // Seen from inside itself, a group is always unset.
                    if self.open_groups.binary_search(group).is_err() {
                        self.emit(Instruction::BackReference { group: 2 * group, backward, ignore_case });
                    }
                }
                self.require_whole_code_point();
            }
        }
        Ok(())
    }

    fn group(&mut self, index: u32, body: NodeId, context: Context) -> Result<()> {
        // A group that every path goes through is written again after any backtracking, so a stale value is never seen.
        if context.optional || self.tree.has_back_references {
            self.emit(Instruction::Save { pair: 2 * index, clear: false });
        }
        self.emit(Instruction::StorePosition(2 * index + u32::from(context.backward)));
        self.open_groups.push(index);
        self.node(body, context)?;
        self.open_groups.pop();
        self.emit(Instruction::StorePosition(2 * index + u32::from(!context.backward)));
        Ok(())
    }

    fn clear_groups(&mut self, groups: &Range<u32>) {
        self.instructions.extend(groups.clone().map(|group| Instruction::Save { pair: 2 * group, clear: true }));
    }

    fn require_whole_code_point(&mut self) {
        if self.tree.unicode && self.classes.width == Width::Utf16 {
            self.emit(Instruction::NotInsidePair);
        }
    }
}

fn take_term<'a>(terms: &mut &'a [NodeId], backward: bool) -> Option<&'a NodeId> {
    if backward { terms.split_off_last() } else { terms.split_off_first() }
}
