//! Leaving statements early, and the code that must run on the way: `finally`, closing iterators, disposal.

use super::Argument::{Flag, Reg as R};
use super::patterns::Mode;
use super::*;
use kickdown_syntax::ast::{Block, Catch, Statement};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To a label, leaving all but this many entries of the control stack.
    Jump {
        depth: usize,
        label: Label,
    },
    Return,
}

pub(super) enum Control {
    Break {
        names: Vec<Name>,
        label: Label,
        takes_unnamed: bool,
    },
    Continue {
        names: Vec<Name>,
        label: Label,
    },
    /// Each exit that passes here jumps to its own label first. A returned value waits in `value`.
    Guard {
        exits: Vec<(Exit, Label)>,
        value: Reg,
    },
}

/// The ways out of some guarded code, other than its end.
pub(super) struct Guarded {
    pub exits: Vec<(Exit, Label)>,
    pub handler: Label,
    /// Holds the exception or the returned value.
    pub value: Reg,
}

/// How the `try` block of a `finally` ended.
const THROWN: i32 = -1;
const COMPLETED: i32 = 0;

impl<'a> Emitter<'a> {
    fn jump_target(&self, is_break: bool, name: Option<Name>) -> Option<Exit> {
        self.controls.iter().enumerate().rev().find_map(|(depth, control)| {
            let (names, label, takes_unnamed) = match control {
                Control::Break { names, label, takes_unnamed } if is_break => (names, *label, *takes_unnamed),
                Control::Continue { names, label } if !is_break => (names, *label, true),
                _ => return None,
            };
            name.map_or(takes_unnamed, |name| names.contains(&name)).then_some(Exit::Jump { depth, label })
        })
    }

    pub(super) fn jump_statement(&mut self, is_break: bool, name: Option<Name>) {
        if let Some(exit) = self.jump_target(is_break, name) {
            self.exit(exit, Reg::CALLEE);
        }
    }

    /// Where a statement goes, if all it does is jump.
    pub(super) fn direct_jump(&self, statement: &Statement) -> Option<Label> {
        let only = if let Statement::Block(Block { body: [only], .. }) = statement { only } else { statement };
        let (Statement::Break(name) | Statement::Continue(name)) = *only else { return None };
        let Exit::Jump { depth, label } = self.jump_target(matches!(only, Statement::Break(_)), name)? else {
            return None;
        };
        self.controls[depth..].iter().all(|control| !matches!(control, Control::Guard { .. })).then_some(label)
    }

    /// Heads for `exit` by way of the innermost guard. Only a return reads `result`.
    pub(super) fn exit(&mut self, exit: Exit, result: Reg) {
        if !self.out.is_reachable {
            return;
        }
        let depth = if let Exit::Jump { depth, .. } = exit { depth } else { 0 };
        let guard = self.controls[depth..].iter_mut().rev().find_map(|control| match control {
            Control::Guard { exits, value } => Some((exits, *value)),
            _ => None,
        });
        match (guard, exit) {
            (Some((exits, value)), _) => {
                let index = exits.iter().position(|known| known.0 == exit).unwrap_or_else(|| {
                    exits.push((exit, self.out.label()));
                    exits.len() - 1
                });
                let label = exits[index].1;
                if exit == Exit::Return {
                    self.copy(value, result);
                }
                self.out.jump(label);
            }
            (None, Exit::Jump { label, .. }) => self.out.jump(label),
            (None, Exit::Return) => self.return_from_function(result),
        }
    }

    /// Emits `body`, and collects the exits from it. A returned value waits in `value`.
    pub(super) fn intercept_exits(&mut self, value: Reg, body: impl FnOnce(&mut Self)) -> Vec<(Exit, Label)> {
        self.controls.push(Control::Guard { exits: Vec::new(), value });
        body(self);
        if let Some(Control::Guard { exits, .. }) = self.controls.pop() { exits } else { Vec::new() }
    }

    pub(super) fn guard(&mut self, body: impl FnOnce(&mut Self)) -> Guarded {
        let (value, start) = (self.out.temporary(), self.out.try_start());
        let exits = self.intercept_exits(value, body);
        Guarded { exits, handler: self.out.try_end(start, value), value }
    }

    /// Emits `clean`, which is told if an exception is passing, on each early way out of guarded code.
    pub(super) fn clean_up(&mut self, Guarded { exits, handler, value }: Guarded, clean: impl Fn(&mut Self, bool)) {
        let end = self.out.label();
        self.out.jump(end);
        self.out.bind(handler);
        clean(self, true);
        self.emit(I::Rethrow { src: value });
        for (exit, label) in exits {
            self.out.bind(label);
            clean(self, false);
            self.exit(exit, value);
        }
        self.out.bind(end);
    }

    /// Emits `body`, and `handler` for an exception from it, which is put in `exception`.
    pub(super) fn try_catch(&mut self, exception: Reg, body: impl FnOnce(&mut Self), handler: impl FnOnce(&mut Self)) {
        let (start, end) = (self.out.try_start(), self.out.label());
        body(self);
        let caught = self.out.try_end(start, exception);
        if self.out.is_used(caught) {
            self.out.jump(end);
            self.out.bind(caught);
            handler(self);
        }
        self.out.bind(end);
    }

    /// Emits `finalizer` once, after every way out of `body`. It gets the registers that tell how `body` ended and
    /// with what value.
    fn try_finally(&mut self, body: impl FnOnce(&mut Self), finalizer: impl FnOnce(&mut Self, Reg, Reg)) {
        let (ending, finally, end) = (self.out.temporary(), self.out.label(), self.out.label());
        let Guarded { exits, handler, value } = self.guard(body);
        let completes = self.out.is_reachable;
        let arrive = |this: &mut Self, how: i32, has_value: bool| {
            if !has_value {
                this.emit(I::LoadUndefined { dst: value });
            }
            this.emit(I::LoadInt { dst: ending, value: how });
        };
        arrive(self, COMPLETED, false);
        for (&(exit, label), how) in exits.iter().zip(COMPLETED + 1..) {
            self.out.jump(finally);
            self.out.bind(label);
            arrive(self, how, exit == Exit::Return);
        }
        self.out.jump(finally);
        self.out.bind(handler);
        arrive(self, THROWN, true);
        self.out.bind(finally);
        finalizer(self, ending, value);

        let switch = self.out.switch(ending);
        self.emit(I::Rethrow { src: value });
        for (&(exit, _), how) in exits.iter().zip(COMPLETED + 1..) {
            let label = self.out.label();
            self.out.add_case(switch, how, label);
            self.out.bind(label);
            self.exit(exit, value);
        }
        if completes {
            self.out.add_case(switch, COMPLETED, end);
        }
        self.out.bind(end);
    }

    pub(super) fn try_statement(&mut self, block: &Block<'a>, catch: Option<&Catch<'a>>, finally: Option<&Block<'a>>) {
        let body = |this: &mut Self| match catch {
            Some(catch) => {
                let exception = this.out.temporary();
                this.try_catch(exception, |this| this.block(block), |this| this.catch_clause(catch, exception));
            }
            None => this.block(block),
        };
        let Some(finally) = finally else { return body(self) };
        self.try_finally(body, |this, _, _| {
            let saved = this.completion.map(|src| (src, this.produce(|dst| I::Move { dst, src })));
            this.clear_completion();
            this.block(finally);
            if let Some((completion, saved)) = saved {
                this.copy(completion, saved);
            }
        });
    }

    fn catch_clause(&mut self, catch: &Catch<'a>, exception: Reg) {
        self.clear_completion();
        self.enter_scope(&catch.scope);
        if let Some(parameter) = catch.parameter {
            self.bind(parameter, exception, Mode::Initialize);
        }
        self.block(catch.block);
        self.leave_scope();
    }

    /// Binds `target` to `resource`, emits `rest`, and disposes of the resource however that ends.
    pub(super) fn using(&mut self, target: Expr<'a>, resource: Reg, is_async: bool, rest: &mut dyn FnMut(&mut Self)) {
        let (method, ready) = (self.produce(|dst| I::LoadUndefined { dst }), self.out.label());
        self.out.jump_if_nullish(resource, true, ready);
        self.out.position = target.start;
        self.intrinsic_into(method, Intrinsic::GetDisposeMethod, &[R(resource), Flag(is_async)]);
        self.out.bind(ready);
        self.bind(target, resource, Mode::Initialize);
        self.try_finally(rest, |this, ending, pending| {
            let error = this.out.temporary();
            let dispose = |this: &mut Self| {
                let disposed = this.out.label();
                this.out.position = target.start;
                this.out.jump_if_undefined(method, true, disposed);
                this.call_method(method, method, resource, Uses::NONE);
                this.out.bind(disposed);
                if is_async {
                    this.await_into(method, method);
                }
            };
            this.try_catch(error, dispose, |this| {
                let (rhs, alone) = (this.produce(|dst| I::LoadInt { dst, value: THROWN }), this.out.label());
                this.out.jump_with(alone, I::JumpIfStrictEqual { lhs: ending, rhs, sense: false, target: 0 });
                this.intrinsic_into(error, Intrinsic::NewSuppressedError, &[R(error), R(pending)]);
                this.out.bind(alone);
                this.emit(I::Throw { src: error });
            });
        });
    }
}
