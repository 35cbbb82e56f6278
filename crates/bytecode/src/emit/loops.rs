//! Loops. Each has its test at the top and one `JumpBack` at the bottom.

use super::Argument::{Flag, Reg as R};
use super::control::Control;
use super::patterns::Mode;
use super::*;
use kickdown_syntax::ast::{DeclarationKind, For, ForEach, Iteration, Statement, VariableKind};

impl<'a> Emitter<'a> {
    /// Emits a loop around `body`. A generator that resumes inside it passes through its header.
    pub(super) fn repeat(&mut self, suspends: bool, body: impl FnOnce(&mut Self)) {
        let header = self.out.loop_header();
        if suspends {
            self.with_resume_dispatch(body);
        } else {
            body(self);
        }
        self.out.jump_back(header);
    }

    fn loop_body(&mut self, body: &Statement<'a>, names: Vec<Name>) {
        let label = self.out.label();
        self.controls.push(Control::Continue { names, label });
        self.statement(body);
        self.controls.pop();
        self.out.bind(label);
    }

    pub(super) fn for_statement(&mut self, head: &For<'a>, mut names: Vec<Name>) {
        self.enter_scope(&head.scope);
        let is_per_iteration = head.scope.variables.iter().any(|variable| variable.kind == VariableKind::Let);
        let mut run = |this: &mut Self| {
            let end = this.out.label();
            if is_per_iteration {
                this.renew_context();
            }
            this.repeat(head.suspends, |this| {
                if let Some(test) = head.test {
                    this.branch(test, false, end);
                }
                this.loop_body(&head.body, std::mem::take(&mut names));
                if is_per_iteration {
                    this.renew_context();
                }
                if let Some(update) = head.update {
                    this.effect(update);
                }
            });
            this.out.bind(end);
        };
        match head.init {
            Statement::Declaration(declaration) if declaration.kind.is_using() => {
                self.using_declaration(declaration, &mut run)
            }
            Statement::Expression(init) => {
                self.effect(init);
                run(self);
            }
            ref init => {
                self.statement(init);
                run(self);
            }
        }
        self.leave_scope();
    }

    pub(super) fn do_statement(&mut self, body: &Statement<'a>, test: Expr<'a>, suspends: bool, names: Vec<Name>) {
        let end = self.out.label();
        self.repeat(suspends, |this| {
            this.loop_body(body, names);
            this.branch(test, false, end);
        });
        self.out.bind(end);
    }

    pub(super) fn for_each(&mut self, head: &ForEach<'a>, names: Vec<Name>) {
        if let Some(initializer) = head.initializer {
            self.with_temporaries(|this| this.assignment(None, None, head.target, initializer));
        }
        // The source sees the loop's variables, uninitialized.
        let source = self.out.temporary();
        self.enter_scope(&head.scope);
        self.value_into(head.source, source);
        self.leave_scope();

        let (value, end) = (self.out.temporary(), self.out.label());
        self.out.position = head.source.start;
        match head.iteration {
            Iteration::In => {
                self.out.jump_if_nullish(source, true, end);
                self.intrinsic_into(source, Intrinsic::ToObject, &[R(source)]);
                let keys = self.produce(|dst| I::ForInOpen { dst, object: source });
                let index = self.produce(|dst| I::LoadInt { dst, value: 0 });
                self.repeat(head.suspends, |this| {
                    this.emit(I::ForInNext { dst: value, object: source, keys, index });
                    this.out.jump_if_hole(value, true, end);
                    this.iteration(head, value, names);
                });
            }
            Iteration::Of => {
                let iterator = self.open_iterator(source, head.source);
                let step = |this: &mut Self| this.step_iterator(value, iterator, end);
                self.closing_loop(head, value, names, step, |this, throwing| this.close_iterator(iterator, throwing));
            }
            Iteration::AwaitOf => {
                self.intrinsic_into(source, Intrinsic::GetIterator, &[R(source), Flag(true)]);
                let next = self.get_named(source, b"next");
                let step = |this: &mut Self| {
                    this.call_method(value, next, source, Uses::NONE);
                    this.await_into(value, value);
                    this.jump_if_done(value, end);
                    this.get(value, value, references::PropertyKey::Named(b"value"));
                };
                self.closing_loop(head, value, names, step, |this, throwing| {
                    this.close_iterator_object(source, true, throwing)
                });
            }
        }
        self.out.bind(end);
    }

    /// A loop that closes its iterator when the body leaves it.
    fn closing_loop(
        &mut self,
        head: &ForEach<'a>,
        value: Reg,
        names: Vec<Name>,
        step: impl FnOnce(&mut Self),
        close: impl Fn(&mut Self, bool),
    ) {
        let mut guarded = None;
        self.repeat(head.suspends, |this| {
            step(this);
            guarded = Some(this.guard(|this| this.iteration(head, value, names)));
        });
        if let Some(guarded) = guarded {
            self.out.position = head.source.start;
            self.clean_up(guarded, close);
        }
    }

    fn iteration(&mut self, head: &ForEach<'a>, value: Reg, mut names: Vec<Name>) {
        // A lone variable that lives in a register is the register that the value arrives in.
        let mut plans: Vec<_> = head.scope.variables.iter().map(scopes::Plan::of).collect();
        if let ([plan], false) = (&mut plans[..], head.target.is_pattern()) {
            plan.register = Some(value);
        }
        self.enter_planned_scope(plans, false);
        let mut body = |this: &mut Self| this.loop_body(&head.body, std::mem::take(&mut names));
        match head.declares {
            Some(kind) if kind.is_using() => {
                self.using(head.target, value, kind == DeclarationKind::AwaitUsing, &mut body)
            }
            kind => {
                let is_lexical = kind.is_some_and(|kind| kind != DeclarationKind::Var);
                self.bind(head.target, value, if is_lexical { Mode::Initialize } else { Mode::Assign });
                body(self);
            }
        }
        self.leave_scope();
    }
}
