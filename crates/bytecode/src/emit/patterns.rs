//! Binding and assigning through patterns.

use super::references::{Reference, position_of};
use super::scopes::{Location, State};
use super::*;
use kickdown_syntax::ast::Property;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// The first write of lexical bindings and parameters.
    Initialize,
    /// Assignment, and `var`.
    Assign,
}

#[derive(Clone, Copy)]
pub(super) struct OpenIterator {
    pub iterator: Reg,
    pub cursor: Reg,
}

/// An element of a pattern, whose target has been evaluated but not yet written.
struct Element<'a> {
    target: Expr<'a>,
    default: Option<Expr<'a>>,
    reference: Option<Reference<'a>>,
    mode: Mode,
    /// Where the value is to be put.
    value: Reg,
}

impl<'a> Emitter<'a> {
    /// The register of a variable that is about to be initialized, if nothing can see it written early.
    pub(super) fn unwritten_register(&mut self, target: Expr<'a>) -> Option<Reg> {
        let ExprKind::Identifier(name) = target.kind else { return None };
        let binding = self.binding(name);
        if let (Location::Register(reg), State::Unwritten) = (binding.location, binding.state) {
            Some(reg)
        } else {
            None
        }
    }

    /// Evaluates an element's target. The value goes in `value`, if given, which a default overwrites.
    fn element(&mut self, element: Expr<'a>, mode: Mode, value: Option<Reg>) -> Element<'a> {
        let (target, default) = match element.kind {
            ExprKind::Assign { target, value, .. } => (target, Some(value)),
            ExprKind::Spread(target) => (target, None),
            _ => (element, None),
        };
        let is_reference = mode == Mode::Assign && !target.is_pattern();
        let reference = is_reference.then(|| self.reference(target, element.end, false, None));
        let own = if mode == Mode::Initialize { self.unwritten_register(target) } else { None };
        let value = value.or(own).unwrap_or_else(|| self.out.temporary());
        Element { target, default, reference, mode, value }
    }

    fn finish_element(&mut self, Element { target, default, reference, mode, value }: Element<'a>) {
        if let Some(default) = default {
            let present = self.out.label();
            self.out.jump_if_undefined(value, false, present);
            self.assigned_into(target, default, value);
            self.out.bind(present);
        }
        match (reference, target.kind) {
            (Some(reference), _) => self.store(reference, value, position_of(target)),
            (None, ExprKind::Identifier(name)) => self.initialize(name, value),
            (None, _) => self.destructure(target, value, mode, target),
        }
    }

    /// Writes `value` to a target, which may have a default.
    pub(super) fn bind(&mut self, target: Expr<'a>, value: Reg, mode: Mode) {
        self.with_temporaries(|this| {
            let element = this.element(target, mode, Some(value));
            this.finish_element(element);
        });
    }

    /// Errors name `subject`.
    pub(super) fn destructure(&mut self, pattern: Expr<'a>, source: Reg, mode: Mode, subject: Expr<'a>) {
        if self.has_failed() {
            return;
        }
        self.with_temporaries(|this| match pattern.kind {
            ExprKind::Array { elements, .. } => {
                let iterator = this.open_iterator(source, subject);
                match elements.iter().all(|element| this.cannot_throw(element, mode)) {
                    true => this.plain_array_pattern(elements, iterator, mode),
                    false => this.array_pattern(elements, iterator, mode),
                }
            }
            ExprKind::Object { properties, .. } => {
                this.emit_about(pattern.start, subject, I::CheckCoercible { src: source });
                this.object_pattern(properties, source, mode, pattern.end);
            }
            _ => unreachable!("the parser checks patterns"),
        });
    }

    fn object_pattern(&mut self, properties: &[Property<'a>], source: Reg, mode: Mode, end: u32) {
        // The arguments of `CopyDataProperties`, if there is a rest: its object, the source, and each key.
        let has_rest = matches!(properties.last(), Some(Property::Spread(_)));
        let args = self.out.temporaries(if has_rest { properties.len() + 1 } else { 0 });
        let mut excluded = args.iter().skip(2);
        for property in properties {
            self.with_temporaries(|this| {
                let (key, target) = match *property {
                    Property::Value(key, target) => (Some(this.property_key(key, end)), target),
                    Property::Prototype(target) => (Some(this.text_key(b"__proto__")), target),
                    Property::Spread(target) => (None, target),
                    Property::Method(..) => unreachable!("the parser checks patterns"),
                };
                let element = this.element(target, mode, None);
                this.out.position = target.start;
                if let Some(key) = key {
                    if let Some(dst) = excluded.next() {
                        let src = this.key_register(key);
                        this.copy(dst, src);
                    }
                    this.get(element.value, source, key);
                } else {
                    this.object(element.value, &[]);
                    args.iter().zip([element.value, source]).for_each(|(dst, src)| this.copy(dst, src));
                    this.emit(I::CallIntrinsic { dst: args.first, args, intrinsic: Intrinsic::CopyDataProperties });
                }
                this.finish_element(element);
            });
        }
    }

    pub(super) fn open_iterator(&mut self, source: Reg, subject: Expr) -> OpenIterator {
        let (iterator, cursor) = (self.out.temporary(), self.out.temporary());
        self.emit(I::IteratorCursor { cursor, source });
        self.emit_about(subject.start, subject, I::IteratorOpen { iterator, source, cursor });
        self.emit_about(subject.start, subject, I::IteratorMethod { dst: cursor, iterator, cursor });
        OpenIterator { iterator, cursor }
    }

    pub(super) fn step_iterator(&mut self, dst: Reg, OpenIterator { iterator, cursor }: OpenIterator, done: Label) {
        let site = self.out.keyed_site();
        self.emit(I::IteratorNext { dst, iterator, cursor, site });
        self.out.jump_if_hole(dst, true, done);
    }

    pub(super) fn close_iterator(&mut self, OpenIterator { iterator, cursor }: OpenIterator, throwing: bool) {
        self.emit(I::IteratorClose { iterator, cursor, throwing });
    }

    fn cannot_throw(&mut self, element: Expr<'a>, mode: Mode) -> bool {
        let ExprKind::Identifier(name) = element.kind else { return matches!(element.kind, ExprKind::Hole) };
        let found = self.resolve(name);
        mode == Mode::Initialize || found.objects.is_empty() && found.binding.is_plain()
    }

    /// A pattern of plain names, which needs no handler to close its iterator.
    fn plain_array_pattern(&mut self, elements: &[Expr<'a>], iterator: OpenIterator, mode: Mode) {
        let (spare, end) = (self.out.temporary(), self.out.label());
        let bind = |this: &mut Self, element: Expr<'a>, value| {
            if !matches!(element.kind, ExprKind::Hole) {
                this.bind(element, value, mode);
            }
        };
        let mut exhausted = Vec::new();
        for element in elements {
            let own = if mode == Mode::Initialize { self.unwritten_register(element) } else { None };
            let (value, done) = (own.unwrap_or(spare), self.out.label());
            self.step_iterator(value, iterator, done);
            bind(self, element, value);
            exhausted.push((value, done));
        }
        self.close_iterator(iterator, false);
        self.out.jump(end);
        for (element, (dst, done)) in elements.iter().zip(exhausted) {
            self.out.bind(done);
            self.emit(I::LoadUndefined { dst });
            bind(self, element, dst);
        }
        self.out.bind(end);
    }

    fn array_pattern(&mut self, elements: &[Expr<'a>], iterator: OpenIterator, mode: Mode) {
        // It is set around each step, because an iterator that throws is not closed.
        let is_done = self.produce(|dst| I::LoadBoolean { dst, value: false });
        let close = |this: &mut Self, throwing: bool| {
            let end = this.out.label();
            this.out.jump_if_truthy(is_done, true, end);
            this.close_iterator(iterator, throwing);
            this.out.bind(end);
        };
        let guarded = self.guard(|this| {
            for item in elements {
                this.with_temporaries(|this| this.array_element(item, iterator, is_done, mode));
            }
        });
        close(self, false);
        self.clean_up(guarded, close);
    }

    fn array_element(&mut self, item: Expr<'a>, iterator: OpenIterator, is_done: Reg, mode: Mode) {
        let element = (!matches!(item.kind, ExprKind::Hole)).then(|| self.element(item, mode, None));
        let value = element.as_ref().map_or_else(|| self.out.temporary(), |element| element.value);
        let (done, end) = (self.out.label(), self.out.label());
        if item.is_spread() {
            self.array(value, &[]);
        }
        self.out.jump_if_truthy(is_done, true, done);
        self.emit(I::LoadBoolean { dst: is_done, value: true });
        if item.is_spread() {
            let (header, next) = (self.out.loop_header(), self.out.temporary());
            self.step_iterator(next, iterator, done);
            self.emit(I::Append { array: value, value: next });
            self.out.jump_back(header);
            self.out.bind(done);
        } else {
            self.step_iterator(value, iterator, done);
            self.emit(I::LoadBoolean { dst: is_done, value: false });
            self.out.jump(end);
            self.out.bind(done);
            self.emit(I::LoadUndefined { dst: value });
            self.out.bind(end);
        }
        if let Some(element) = element {
            self.finish_element(element);
        }
    }
}
