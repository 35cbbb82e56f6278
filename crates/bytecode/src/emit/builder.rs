//! The code and tables of the function being emitted: registers, labels, constants and sites.
//!
//! Instructions that control cannot reach are dropped.

use crate::instructions::Flow;
use crate::*;
use kickdown_syntax::Name;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(u32);

#[derive(Clone, Copy, Default)]
struct LabelState {
    offset: u32,
    is_used: bool,
}

/// Where a range of code that a handler covers began.
#[derive(Clone, Copy)]
pub(super) struct TryStart {
    offset: u32,
    throwing_count: u32,
}

/// A `SwitchInt` whose cases can still be added.
#[derive(Clone, Copy)]
pub(super) struct OpenSwitch(usize);

struct PendingSwitch {
    next: u32,
    cases: Vec<(i32, Label)>,
}

#[derive(Default)]
pub(super) struct Builder<'a> {
    /// The finished function's counts and flags.
    pub header: Bytecode,
    pub next_register: u16,
    pub is_too_large: bool,
    pub is_reachable: bool,
    pub position: u32,
    pub subject: Range<u32>,
    pub functions: Vec<Arc<FunctionInfo>>,
    pub contexts: Vec<ContextLayout>,
    pub object_literals: Vec<Box<[u32]>>,
    pub constant_arrays: Vec<Box<[Constant]>>,
    pub regexps: Vec<RegExpLiteral>,
    pub templates: Vec<Box<[TemplateString]>>,
    pub eval_sites: Vec<EvalSite>,
    pub resume_points: Vec<Label>,
    code: Vec<u8>,
    /// The variable in each register.
    owners: Vec<Option<Name>>,
    labels: Vec<LabelState>,
    /// The start and end of each forward jump, whose last operand is its target.
    jumps: Vec<(u32, u32, Label)>,
    switches: Vec<PendingSwitch>,
    handlers: Vec<(Range<u32>, Label, Reg)>,
    throwing_count: u32,
    last_header: Option<u32>,
    positions: Vec<Position>,
    constants: Vec<Constant>,
    strings: FxHashMap<&'a [u8], u32>,
    numbers: FxHashMap<u64, u32>,
    named_sites: Vec<u32>,
}

/// Adds an entry to a table, and gives its index.
pub(super) fn add<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}

fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}

impl<'a> Builder<'a> {
    pub fn new() -> Builder<'a> {
        let mut builder = Builder { is_reachable: true, code: Vec::with_capacity(256), ..Builder::default() };
        builder.temporaries(Reg::FIRST_PARAMETER.index());
        builder
    }

    pub fn temporary(&mut self) -> Reg {
        self.temporaries(1).first
    }

    pub fn temporaries(&mut self, count: usize) -> Uses {
        let first = usize::from(self.next_register);
        let Ok(end) = u16::try_from(first + count) else {
            self.is_too_large = true;
            return Uses::NONE;
        };
        self.next_register = end;
        self.header.register_count = self.header.register_count.max(end);
        self.owners.truncate(first);
        self.owners.resize(end.into(), None);
        Uses { first: Reg(first as u16), count: count as u16 }
    }

    pub fn set_owner(&mut self, reg: Reg, name: Option<Name>) {
        if let Some(owner) = self.owners.get_mut(reg.index()) {
            *owner = name;
        }
    }

    pub fn owner(&self, reg: Reg) -> Option<Name> {
        self.owners.get(reg.index()).copied().flatten()
    }

    /// A register for the steps towards a value that ends in `dst`: itself, unless it is a variable's.
    pub fn scratch(&mut self, dst: Reg) -> Reg {
        if self.owner(dst).is_some() { self.temporary() } else { dst }
    }

    fn offset(&self) -> u32 {
        self.code.len() as u32
    }

    pub fn emit(&mut self, instruction: Instruction) {
        if !self.is_reachable {
            return;
        }
        let opcode = instruction.opcode();
        if opcode.effect() == Effect::Throws {
            self.throwing_count += 1;
            if self.positions.last().is_none_or(|last| last.at != self.position || last.subject != self.subject) {
                self.positions.push(Position { pc: self.offset(), at: self.position, subject: self.subject.clone() });
            }
        }
        instruction.encode(&mut self.code);
        self.is_reachable = opcode.flow() == Flow::Next;
    }

    pub fn label(&mut self) -> Label {
        Label(add(&mut self.labels, LabelState::default()))
    }

    pub fn is_used(&self, label: Label) -> bool {
        self.labels[label.0 as usize].is_used
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize].offset = self.offset();
        self.is_reachable |= self.is_used(label);
    }

    /// Emits a forward jump, whose `target` operand is filled in later.
    pub fn jump_with(&mut self, label: Label, instruction: Instruction) {
        if self.is_reachable {
            let start = self.offset();
            self.emit(instruction);
            self.labels[label.0 as usize].is_used = true;
            self.jumps.push((start, self.offset(), label));
        }
    }

    pub fn jump(&mut self, label: Label) {
        self.jump_with(label, Instruction::Jump { target: 0 });
    }

    pub fn jump_if_truthy(&mut self, src: Reg, sense: bool, label: Label) {
        self.jump_with(label, Instruction::JumpIfTruthy { src, sense, target: 0 });
    }

    pub fn jump_if_undefined(&mut self, src: Reg, sense: bool, label: Label) {
        self.jump_with(label, Instruction::JumpIfUndefined { src, sense, target: 0 });
    }

    pub fn jump_if_nullish(&mut self, src: Reg, sense: bool, label: Label) {
        self.jump_with(label, Instruction::JumpIfNullish { src, sense, target: 0 });
    }

    pub fn jump_if_hole(&mut self, src: Reg, sense: bool, label: Label) {
        self.jump_with(label, Instruction::JumpIfHole { src, sense, target: 0 });
    }

    pub fn jump_if_object(&mut self, src: Reg, sense: bool, label: Label) {
        self.jump_with(label, Instruction::JumpIfObject { src, sense, target: 0 });
    }

    /// Starts a loop, at an offset that no other loop has.
    pub fn loop_header(&mut self) -> u32 {
        if self.last_header == Some(self.offset()) {
            let next = self.label();
            self.jump(next);
            self.bind(next);
        }
        *self.last_header.insert(self.offset())
    }

    pub fn jump_back(&mut self, header: u32) {
        self.emit(Instruction::JumpBack { target: header.wrapping_sub(self.offset()) as i32 });
    }

    /// Emits a `SwitchInt`, unless it is unreachable.
    pub fn switch(&mut self, src: Reg) -> Option<OpenSwitch> {
        self.is_reachable.then(|| {
            self.emit(Instruction::SwitchInt { src, table: self.switches.len() as u32 });
            self.switches.push(PendingSwitch { next: self.offset(), cases: Vec::new() });
            OpenSwitch(self.switches.len() - 1)
        })
    }

    /// The first case for a value wins.
    pub fn add_case(&mut self, switch: Option<OpenSwitch>, value: i32, label: Label) {
        if let Some(OpenSwitch(index)) = switch {
            self.labels[label.0 as usize].is_used = true;
            self.switches[index].cases.push((value, label));
        }
    }

    pub fn try_start(&self) -> TryStart {
        TryStart { offset: self.offset(), throwing_count: self.throwing_count }
    }

    /// Ends a covered range, and gives the label of its handler, which is unused if nothing in the range can throw.
    pub fn try_end(&mut self, start: TryStart, exception: Reg) -> Label {
        let handler = self.label();
        if self.throwing_count != start.throwing_count {
            self.labels[handler.0 as usize].is_used = true;
            self.handlers.push((start.offset..self.offset(), handler, exception));
        }
        handler
    }

    pub fn constant(&mut self, constant: Constant) -> u32 {
        add(&mut self.constants, constant)
    }

    pub fn string(&mut self, text: &'a [u8]) -> u32 {
        *self.strings.entry(text).or_insert_with(|| add(&mut self.constants, Constant::String(Text::from_wtf8(text))))
    }

    pub fn number(&mut self, value: f64) -> u32 {
        *self.numbers.entry(value.to_bits()).or_insert_with(|| add(&mut self.constants, Constant::Number(value)))
    }

    pub fn named_site(&mut self, name: &'a [u8]) -> u32 {
        let constant = self.string(name);
        add(&mut self.named_sites, constant)
    }

    pub fn keyed_site(&mut self) -> u32 {
        next(&mut self.header.keyed_site_count)
    }

    pub fn call_site(&mut self) -> u32 {
        next(&mut self.header.call_site_count)
    }

    pub fn array_site(&mut self) -> u32 {
        next(&mut self.header.array_site_count)
    }

    /// `None` if the function outgrew what operands can name.
    pub fn finish(mut self) -> Option<Bytecode> {
        if self.is_too_large || self.code.len() > i32::MAX as usize {
            return None;
        }
        let offset = |label: Label| self.labels[label.0 as usize].offset;
        for &(start, end, label) in &self.jumps {
            let distance = offset(label).wrapping_sub(start).to_ne_bytes();
            self.code[end as usize - distance.len()..end as usize].copy_from_slice(&distance);
        }
        let switch_table = |PendingSwitch { next, cases }: &PendingSwitch| {
            let first_case = cases.iter().map(|case| case.0).min().unwrap_or(0);
            let length = cases.iter().map(|case| case.0.abs_diff(first_case) + 1).max().unwrap_or(0);
            let mut targets = vec![*next; length as usize];
            for &(value, label) in cases.iter().rev() {
                targets[value.abs_diff(first_case) as usize] = offset(label);
            }
            SwitchTable { first_case, targets: targets.into() }
        };
        let handler = |(covers, label, exception)| Handler { covers, target: offset(label), exception };
        let resume_point = |label| ResumePoint { target: offset(label), live: Box::default() };
        let mut bytecode = Bytecode {
            code: self.code.into(),
            constants: self.constants.into(),
            functions: self.functions.into(),
            contexts: self.contexts.into(),
            named_sites: self.named_sites.into(),
            object_literals: self.object_literals.into(),
            constant_arrays: self.constant_arrays.into(),
            regexps: self.regexps.into(),
            templates: self.templates.into(),
            eval_sites: self.eval_sites.into(),
            switch_tables: self.switches.iter().map(switch_table).collect(),
            handlers: self.handlers.into_iter().map(handler).collect(),
            resume_points: self.resume_points.into_iter().map(resume_point).collect(),
            positions: self.positions.into(),
            ..self.header
        };
        if !bytecode.resume_points.is_empty() {
            super::generators::complete_resume_points(&mut bytecode);
        }
        debug_assert_eq!(bytecode.verify(), Ok(()), "in\n{bytecode}");
        Some(bytecode)
    }
}
