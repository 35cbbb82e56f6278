//! Alternatives and repetition.

use super::facts::{Atom, Next};
use super::{Compiler, Context, Result};
use crate::program::{FAIL, Instruction, Scan, Target, Test};
use crate::text::{ASTRAL_START, CODE_POINTS_END, LEAD_START, SURROGATES_END};
use crate::tree::{Node, NodeId, Repeat, UNBOUNDED};

/// From this many alternatives on, a jump table beats a chain of tests.
const MIN_SWITCH_CASES: usize = 6;

impl Compiler<'_> {
    /// A quick check, which jumps away only where the subject does not go on with `next`.
    pub(super) fn require_next(&mut self, next: Next, otherwise: Target) {
        if next != self.anything {
            let test = self.classes.at_least(next);
            self.emit(Instruction::Peek { test, backward: false, or_edge: next.end, otherwise });
        }
    }

    pub(super) fn alternation(&mut self, alternatives: &[NodeId], context: Context) -> Result<()> {
        let (tree, backward) = (self.tree, context.backward);
        let context = Context { optional: true, leading: false, ..context };
        let first = |&id: &NodeId| if backward { self.anything } else { self.facts(id).before(context.follow) };
        let firsts = Vec::from_iter(alternatives.iter().map(first));
        let mut needs_fork = vec![false; firsts.len()];
        firsts.iter().zip(&mut needs_fork).rfold(Next::NOTHING, |later, (first, needs_fork)| {
            *needs_fork = first.resembles(later);
            first.union(later)
        });
        let switch = (!backward && alternatives.len() >= MIN_SWITCH_CASES).then_some(self.instructions.len());
        if switch.is_some() {
            self.emit(Instruction::Switch(Box::new([FAIL; 256])));
        }
        let done = self.new_label();
        for (index, id) in alternatives.iter().enumerate() {
            let is_last = index + 1 == alternatives.len();
            let (case, next) = (self.new_label(), if is_last { FAIL } else { self.new_label() });
            let mut terms = tree.terms(id);
            // After a switch, a case that no other shares should fail outright, not try the rest in turn.
            let is_decided = is_last || (switch.is_some() && !needs_fork[index]);
            let tests = if is_decided { 0..0 } else { self.take_text(&mut terms, backward) };
            let length = tests.len() as i32;
            if length == 0 && !is_last {
                self.require_next(firsts[index], next);
            }
            self.bind(case);
            if length > 0 {
                self.emit(Instruction::Text { tests, backward, consume: !needs_fork[index], otherwise: next });
            }
            if needs_fork[index] {
                self.emit(Instruction::Fork(next));
                if length > 0 {
                    self.emit(Instruction::Advance(if backward { -length } else { length }));
                }
            }
            self.terms(terms, context)?;
            if !is_last {
                self.emit(Instruction::Jump(done));
                self.bind(next);
            }
            if let Some(Instruction::Switch(targets)) = switch.map(|at| &mut self.instructions[at]) {
                for byte in firsts[index].low.members().map(usize::from) {
                    if targets[byte] == FAIL {
                        targets[byte] = case;
                    }
                }
            }
        }
        self.bind(done);
        Ok(())
    }

    pub(super) fn repeat(&mut self, repeat: &Repeat, context: Context) -> Result<()> {
        let body = *self.facts(repeat.body);
        // Optional rounds may not be empty, and required empty rounds are all alike.
        if repeat.max == 0 || (body.max_length == 0 && repeat.min == 0) {
            return Ok(());
        }
        if body.max_length == 0 || (repeat.min, repeat.max) == (1, 1) {
            return self.node(repeat.body, context);
        }
        if context.backward {
            return self.general_loop(repeat, context);
        }
        let is_ambiguous = repeat.min < repeat.max && body.consumes.overlaps(context.follow);
        let scans = repeat.greedy || !is_ambiguous;
        match body.atom {
            Some(Atom::Unit(test)) if scans => self.scan(repeat, test, false, is_ambiguous, context),
            Some(Atom::Unit(test)) if repeat.min > 0 && repeat.max == UNBOUNDED => {
                self.scan(&Repeat { max: repeat.min, ..repeat.clone() }, test, false, false, context);
                self.general_loop(&Repeat { min: 0, ..repeat.clone() }, context)?;
            }
            Some(Atom::CodePoint(class)) if scans && repeat.min <= 1 && repeat.max == UNBOUNDED => {
                match &self.tree[repeat.body] {
                    // Such a run ends at the same place whether it is read by units or by code points.
                    Node::Set(set)
                        if set.contains_range(LEAD_START..SURROGATES_END)
                            && set.contains_range(ASTRAL_START..CODE_POINTS_END) =>
                    {
                        let test = self.classes.exactly(set);
                        self.scan(repeat, test, false, is_ambiguous, context);
                    }
                    _ => self.scan(repeat, Test::Class(class), true, is_ambiguous, context),
                }
                if is_ambiguous {
                    self.require_whole_code_point();
                }
            }
            _ => self.general_loop(repeat, context)?,
        }
        Ok(())
    }

    fn scan(&mut self, repeat: &Repeat, test: Test, pairs: bool, retreats: bool, context: Context) {
        let retreat_to = retreats.then(|| self.classes.at_least(context.follow));
        let skips_starts = context.leading && repeat.max == UNBOUNDED;
        self.emit(Instruction::Scan(Scan { test, pairs, min: repeat.min, max: repeat.max, retreat_to, skips_starts }));
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-repeatmatcher-abstract-operation>
    fn general_loop(&mut self, repeat: &Repeat, context: Context) -> Result<()> {
        let Repeat { body, min, max, .. } = *repeat;
        let facts = *self.facts(body);
        let (repeats, may_be_empty) = (max > 1, facts.min_length == 0);
        let is_counted = min > 1 || (min == 1 && may_be_empty) || (repeats && max < UNBOUNDED);
        // The pair holds the number of rounds begun and where the latest began.
        let counter = if is_counted || may_be_empty { self.new_register_pair() } else { 0 };
        let round_start = counter + 1;
        let [head, choice, round, round_end, done] = [(); 5].map(|()| self.new_label());

        if is_counted {
            self.emit(Instruction::Save { pair: counter, clear: false });
            self.emit(Instruction::ResetCounter(counter));
        } else if min == 1 {
            self.emit(Instruction::Jump(round));
        }
        self.bind(head);
        if is_counted && min > 0 {
            self.emit(Instruction::JumpIfBelow { counter, bound: min, target: round });
        }
        if is_counted && max < UNBOUNDED {
            self.emit(Instruction::JumpIfBelow { counter, bound: max, target: choice });
            self.emit(Instruction::Jump(done));
        }
        self.bind(choice);
        self.choose_round(repeat, round, done, context);

        self.bind(round);
        if is_counted || may_be_empty {
            self.emit(Instruction::Save { pair: counter, clear: false });
        }
        if is_counted {
            self.emit(Instruction::Increment(counter));
        }
        if may_be_empty {
            self.emit(Instruction::StorePosition(round_start));
        }
        if repeats {
            self.clear_groups(&repeat.groups);
        }
        let follow = if repeats { context.follow.union(facts.consumes) } else { context.follow };
        self.node(body, Context { follow, optional: !repeats, leading: false, ..context })?;
        if may_be_empty {
            if min > 0 {
                self.emit(Instruction::JumpIfBelow { counter, bound: min + 1, target: round_end });
            }
            self.emit(Instruction::RequireProgress(round_start));
        }
        self.bind(round_end);
        if repeats {
            self.emit(Instruction::Loop(head));
        }
        self.bind(done);
        Ok(())
    }

    /// Chooses between an optional round, which comes next, and leaving the loop.
    fn choose_round(&mut self, repeat: &Repeat, round: Target, done: Target, context: Context) {
        let facts = *self.facts(repeat.body);
        let (consumes, follow) =
            if context.backward { (self.anything, self.anything) } else { (facts.consumes, context.follow) };
        if repeat.greedy || !consumes.resembles(follow) {
            self.require_next(consumes, done);
            if consumes.resembles(follow) {
                self.emit(Instruction::Fork(done));
            }
            return;
        }
        if let (Some(Atom::Unit(_)), Some(set)) = (facts.atom, self.tree.char_set(repeat.body))
            && repeat.max == UNBOUNDED
            && follow != self.anything
        {
            // A lazy loop cannot stop before a unit that what follows rejects.
            let test = self.classes.at_most(&set, follow);
            self.scan(&Repeat { min: 0, ..repeat.clone() }, test, false, false, Context { leading: false, ..context });
        }
        self.require_next(follow, round);
        self.emit(Instruction::Fork(round));
        self.emit(Instruction::Jump(done));
    }
}
