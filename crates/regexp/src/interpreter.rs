//! The portable executor.

use std::sync::atomic::Ordering;

use crate::program::{ENTRY, FAIL, Instruction, Program, Scan};
use crate::scratch::{Entry, Scratch, Search};
use crate::text::{Unit, code_point_at, code_point_before, is_inside_pair};
use crate::{INTERRUPT_REQUESTED, Outcome, UNSET, case};

#[inline(never)]
pub fn run<U: Unit>(program: &Program, search: &Search<'_, U>, scratch: &mut Scratch) -> Outcome {
    let registers = &mut scratch.registers[..];
    registers[2..program.capture_registers].fill(UNSET);
    let mut machine = Machine { program, search, registers, stack: &mut scratch.stack, height: 0, start: search.first };
    while let Some(start) = next_candidate(program, search.text, machine.start, search.last) {
        machine.start = start;
        match machine.attempt() {
            Outcome::NoMatch => machine.start += 1,
            outcome => return outcome,
        }
    }
    Outcome::NoMatch
}

/// The first start in `from..=last` that passes the plan's filters.
fn next_candidate<U: Unit>(program: &Program, text: &[U], mut from: usize, last: usize) -> Option<usize> {
    let Some((rarest, others)) = program.plan.filters.split_first() else { return (from <= last).then_some(from) };
    loop {
        let window = text.get(from + rarest.offset as usize..=last + rarest.offset as usize)?;
        let mut bytes = rarest.low_bytes.members();
        from += match (U::as_latin1(window), bytes.next(), bytes.next(), bytes.next()) {
            (Some(window), Some(only), None, _) => memchr::memchr(only, window),
            (Some(window), Some(first), Some(second), None) => memchr::memchr2(first, second, window),
            _ => window.iter().position(|&unit| rarest.low_bytes.contains(unit.into() as u8)),
        }?;
        if others.iter().all(|filter| program.passes(filter.test, text[from + filter.offset as usize].into())) {
            return Some(from);
        }
        from += 1;
    }
}

struct Machine<'a, U> {
    program: &'a Program,
    search: &'a Search<'a, U>,
    registers: &'a mut [u32],
    stack: &'a mut [Entry],
    height: usize,
    /// The last start that the current attempt stands for.
    start: usize,
}

impl<U: Unit> Machine<'_, U> {
    fn attempt(&mut self) -> Outcome {
        let (program, text) = (self.program, self.search.text);
        let (mut next, mut position) = (ENTRY, self.start);
        self.registers[0] = position as u32;
        loop {
            let current = next;
            next += 1;
            macro_rules! push {
                ($values:expr) => {{
                    let values = $values;
                    let Some(entry) = self.stack.get_mut(self.height) else { return Outcome::OutOfStack };
                    *entry = Entry { handler: current.into(), values };
                    self.height += 1;
                }};
            }
            match program.instructions[current as usize] {
                Instruction::Fail | Instruction::Loop(_) if self.is_interrupted() => return Outcome::Interrupted,
                Instruction::Fail => match self.backtrack() {
                    Some(resumed) => (next, position) = resumed,
                    None => return Outcome::NoMatch,
                },
                Instruction::Match => {
                    self.registers[1] = position as u32;
                    return Outcome::Match;
                }
                Instruction::Jump(target) | Instruction::Loop(target) => next = target,
                Instruction::Fork(_) => push!([position as u32, 0]),
                Instruction::Text { ref tests, backward, consume, otherwise } => {
                    let tests = program.tests(tests);
                    match span(text, position, tests.len(), backward) {
                        Some((units, end)) if tests.iter().zip(units).all(|(&t, &u)| program.passes(t, u.into())) => {
                            position = if consume { end } else { position };
                        }
                        _ => next = otherwise,
                    }
                }
                Instruction::Advance(distance) => position = position.wrapping_add_signed(distance as isize),
                Instruction::Peek { test, backward, or_edge, otherwise } => {
                    let unit = text.get(position.wrapping_sub(backward.into()));
                    if !unit.map_or(or_edge, |&unit| program.passes(test, unit.into())) {
                        next = otherwise;
                    }
                }
                Instruction::CodePoint { class, backward } => {
                    match if backward { code_point_before(text, position) } else { code_point_at(text, position) } {
                        Some((code, end)) if program.classes[class as usize].contains(code) => position = end,
                        _ => next = FAIL,
                    }
                }
                Instruction::NotInsidePair if is_inside_pair(text, position) => next = FAIL,
                Instruction::NotInsidePair => {}
                Instruction::Scan(ref scan) => {
                    let floor = position + scan.min as usize;
                    position = self.scan(scan, position);
                    if scan.skips_starts {
                        self.start = position;
                    }
                    if position < floor {
                        next = FAIL;
                    } else if position > floor && scan.retreat_to.is_some() {
                        push!([position as u32, floor as u32]);
                    }
                }
                Instruction::Switch(ref targets) => {
                    if let Some(&target) = text.get(position).and_then(|&unit| targets.get(unit.into() as usize)) {
                        next = target;
                    }
                }
                Instruction::Save { pair, clear } => {
                    push!(*self.pair(pair));
                    if clear {
                        *self.pair(pair) = [UNSET; 2];
                    }
                }
                Instruction::StorePosition(register) => self.registers[register as usize] = position as u32,
                Instruction::ResetCounter(counter) => self.registers[counter as usize] = 0,
                Instruction::Increment(counter) => self.registers[counter as usize] += 1,
                Instruction::JumpIfBelow { counter, bound, target } => {
                    if self.registers[counter as usize] < bound {
                        next = target;
                    }
                }
                Instruction::RequireProgress(register) => {
                    if self.registers[register as usize] == position as u32 {
                        next = FAIL;
                    }
                }
                Instruction::Mark(pair) => *self.pair(pair) = [self.height as u32, position as u32],
                Instruction::Cut(pair) => [self.height, position] = self.pair(pair).map(|value| value as usize),
                Instruction::BackReference { group, backward, ignore_case } => {
                    let [from, to] = *self.pair(group);
                    let captured = if from == UNSET { &[] } else { &text[from as usize..to as usize] };
                    let is_same = |units: &[U]| {
                        units == captured
                            || (ignore_case && case::equal_ignoring_case(units, captured, program.unicode))
                    };
                    match span(text, position, captured.len(), backward) {
                        Some((units, end)) if is_same(units) => position = end,
                        _ => next = FAIL,
                    }
                }
            }
        }
    }

    fn is_interrupted(&self) -> bool {
        self.search.interrupt.load(Ordering::Relaxed) == INTERRUPT_REQUESTED
    }

    fn pair(&mut self, first: u32) -> &mut [u32; 2] {
        self.registers[first as usize..].first_chunk_mut().expect("registers come in pairs")
    }

    /// Where the longest run from `position` ends.
    fn scan(&self, scan: &Scan, mut position: usize) -> usize {
        let (program, text) = (self.program, self.search.text);
        if scan.pairs {
            while let Some((code, end)) = code_point_at(text, position)
                && program.passes(scan.test, code)
            {
                position = end;
            }
            return position;
        }
        let window = &text[position..text.len().min(position + scan.max as usize)];
        position + window.iter().position(|&unit| !program.passes(scan.test, unit.into())).unwrap_or(window.len())
    }

    /// Unwinds to the latest choice, and gives its instruction and position.
    fn backtrack(&mut self) -> Option<(u32, usize)> {
        loop {
            self.height = self.height.checked_sub(1)?;
            let Entry { handler, values } = self.stack[self.height];
            let [position, floor] = values.map(|value| value as usize);
            match self.program.instructions[handler as usize] {
                Instruction::Fork(target) => return Some((target, position)),
                Instruction::Save { pair, .. } => *self.pair(pair) = values,
                Instruction::Scan(Scan { retreat_to: Some(test), .. }) => {
                    let run = &self.search.text[floor..position];
                    let kept = run.iter().rposition(|&unit| self.program.passes(test, unit.into())).unwrap_or(0);
                    if kept > 0 {
                        self.stack[self.height].values[0] = (floor + kept) as u32;
                        self.height += 1;
                    }
                    return Some((handler as u32 + 1, floor + kept));
                }
                _ => unreachable!("no other instruction pushes"),
            }
        }
    }
}

/// The `length` units next to `position`, and the position beyond them.
#[inline]
fn span<U>(text: &[U], position: usize, length: usize, backward: bool) -> Option<(&[U], usize)> {
    let from = if backward { position.checked_sub(length)? } else { position };
    Some((text.get(from..from + length)?, if backward { from } else { from + length }))
}
