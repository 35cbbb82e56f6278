//! Anchors, word boundaries and lookarounds.

use super::facts::{Atom, Next};
use super::{Compiler, Context, Result};
use crate::char_set::CharSet;
use crate::program::{FAIL, Instruction, Target};
use crate::text::Width;
use crate::tree::{Assertion, Look};

const AHEAD: bool = false;
const BEHIND: bool = true;

impl Compiler<'_> {
    pub(super) fn assertion(&mut self, assertion: Assertion, context: Context) {
        match assertion {
            Assertion::Start => self.peek_not(CharSet::all(), BEHIND),
            Assertion::End => self.peek_not(CharSet::all(), AHEAD),
            Assertion::LineStart => self.peek_not(CharSet::line_terminators().complement(), BEHIND),
            Assertion::LineEnd => self.peek_not(CharSet::line_terminators().complement(), AHEAD),
            Assertion::WordBoundary { negated, folded } => self.word_boundary(negated, &CharSet::word(folded), context),
        }
    }

    /// Requires that the neighbouring unit is in the set.
    fn peek(&mut self, set: &CharSet, backward: bool, otherwise: Target) {
        let test = self.classes.exactly(set);
        self.emit(Instruction::Peek { test, backward, or_edge: false, otherwise });
    }

    /// Requires that there is no neighbouring unit in the set.
    fn peek_not(&mut self, set: CharSet, backward: bool) {
        let test = self.classes.exactly(&set.complement());
        self.emit(Instruction::Peek { test, backward, or_edge: true, otherwise: FAIL });
    }

    fn peek_whether(&mut self, is_member: bool, set: &CharSet, backward: bool) {
        if is_member { self.peek(set, backward, FAIL) } else { self.peek_not(set.clone(), backward) }
    }

    fn word_boundary(&mut self, negated: bool, word: &CharSet, context: Context) {
        let ascii_word = Next::units(word, Width::Latin1);
        if !context.backward && context.follow.union(ascii_word) == ascii_word {
            return self.peek_whether(negated, word, BEHIND);
        }
        let (after_other, done) = (self.new_label(), self.new_label());
        self.peek(word, BEHIND, after_other);
        self.peek_whether(negated, word, AHEAD);
        self.emit(Instruction::Jump(done));
        self.bind(after_other);
        self.peek_whether(!negated, word, AHEAD);
        self.bind(done);
    }

    pub(super) fn look(&mut self, look: &Look) -> Result<()> {
        if let (Some(Atom::Unit(_)), Some(set)) = (self.facts(look.body).atom, self.tree.char_set(look.body)) {
            self.peek_whether(!look.negated, &set, look.behind);
            return Ok(());
        }
        let (mark, done) = (self.new_register_pair(), self.new_label());
        // The cut drops the body's own saves.
        self.clear_groups(&look.groups);
        self.emit(Instruction::Mark(mark));
        if look.negated {
            if !look.behind {
                self.require_next(self.facts(look.body).before(self.anything), done);
            }
            self.emit(Instruction::Fork(done));
        }
        let context = Context { follow: self.anything, backward: look.behind, optional: look.negated, leading: false };
        self.node(look.body, context)?;
        self.emit(Instruction::Cut(mark));
        if look.negated {
            self.emit(Instruction::Jump(FAIL));
        }
        self.bind(done);
        Ok(())
    }
}
