//! The ways to ask for an expression, and assignment.

use super::Argument::Reg as R;
use super::functions::FunctionName;
use super::operators::{Operand, fold};
use super::patterns::Mode;
use super::references::{Reference, position_of};
use super::*;
use kickdown_syntax::ast::{BinaryOp, UnaryOp};

impl<'a> Emitter<'a> {
    /// The value in a new register, or in that of a variable, which must be read before anything assigns it.
    pub(super) fn value(&mut self, expression: Expr<'a>) -> Reg {
        self.value_in(expression, None)
    }

    /// As `value`, but using `spare` in place of a new register if no variable owns it.
    pub(super) fn value_in(&mut self, expression: Expr<'a>, spare: Option<Reg>) -> Reg {
        if let Some(reg) = self.existing_register(expression) {
            return reg;
        }
        if let ExprKind::Optional(inner) = expression.kind {
            let src = self.value_in(inner, spare);
            self.leave_chain_if_nullish(src);
            return src;
        }
        if let ExprKind::Assign { target, .. } | ExprKind::Update { target, prefix: true, .. } = expression.kind
            && let Some(reg) = self.assignable_register(target)
        {
            self.effect(expression);
            return reg;
        }
        let dst = match spare {
            Some(spare) => self.out.scratch(spare),
            None => self.out.temporary(),
        };
        self.value_into(expression, dst);
        dst
    }

    /// The register that already holds the expression's value.
    pub(super) fn existing_register(&mut self, expression: Expr<'a>) -> Option<Reg> {
        let binding = match expression.kind {
            ExprKind::This => self.binding(Name::THIS),
            ExprKind::Identifier(name) => Some(self.resolve(name)).filter(|found| found.objects.is_empty())?.binding,
            _ => return None,
        };
        match (binding.location, binding.state) {
            (scopes::Location::Register(reg), scopes::State::Initialized) => Some(reg),
            _ => None,
        }
    }

    fn assignable_register(&mut self, target: Expr<'a>) -> Option<Reg> {
        let ExprKind::Identifier(name) = target.kind else { return None };
        let found = self.resolve(name);
        Reference::Variable(found.binding).plain_register().filter(|_| found.objects.is_empty())
    }

    /// The value in a register that keeps it while the source up to `until` is evaluated.
    pub(super) fn operand(&mut self, expression: Expr<'a>, until: u32, spare: Option<Reg>) -> Reg {
        let src = self.value_in(expression, spare);
        self.preserve(src, expression.end, until)
    }

    /// `src`, or a copy if it is a variable that the source in `from..=until` assigns.
    pub(super) fn preserve(&mut self, src: Reg, from: u32, until: u32) -> Reg {
        let assignments = &self.unit.tree.assignments;
        let is_assigned = self.out.owner(src).is_some_and(|name| {
            let next = assignments.get(assignments.partition_point(|&entry| entry < (name, from)));
            next.is_some_and(|&entry| entry <= (name, until))
        });
        if is_assigned { self.produce(|dst| I::Move { dst, src }) } else { src }
    }

    pub(super) fn effect(&mut self, expression: Expr<'a>) {
        if self.has_failed() {
            return;
        }
        self.with_temporaries(|this| match expression.kind {
            ExprKind::Null | ExprKind::Boolean(_) | ExprKind::Number(_) | ExprKind::String(_) => {}
            ExprKind::Assign { op, target, value } => this.assignment(None, op, target, value),
            ExprKind::Update { increment, target, .. } => this.update(None, increment, true, target),
            ExprKind::Sequence(items) => items.iter().for_each(|item| this.effect(item)),
            ExprKind::Unary { op: UnaryOp::Void | UnaryOp::Not, operand } => this.effect(operand),
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right, .. } => {
                let end = this.out.label();
                this.branch(left, op == BinaryOp::Or, end);
                this.effect(right);
                this.out.bind(end);
            }
            ExprKind::Conditional { .. } => this.conditional(expression, Self::effect),
            _ => _ = this.value(expression),
        });
    }

    pub(super) fn value_into(&mut self, expression: Expr<'a>, dst: Reg) {
        if !self.has_failed() {
            self.with_temporaries(|this| this.evaluate(expression, dst));
        }
    }

    fn evaluate(&mut self, expression: Expr<'a>, dst: Reg) {
        if let Some(number) = fold(expression) {
            return self.load_number(dst, number);
        }
        self.out.position = expression.start;
        match expression.kind {
            ExprKind::Null => self.emit(I::LoadNull { dst }),
            ExprKind::Hole => self.emit(I::LoadHole { dst }),
            ExprKind::Boolean(value) => self.emit(I::LoadBoolean { dst, value }),
            ExprKind::String(text) => self.load_text(dst, text),
            ExprKind::BigInt(text) => self.bigint(dst, text),
            ExprKind::RegExp(regexp) => self.regexp(dst, regexp),
            ExprKind::Template(template) => self.template(dst, template),
            ExprKind::Array { elements, .. } => self.array(dst, elements),
            ExprKind::Object { properties, .. } => self.object(dst, properties),
            ExprKind::Function(_) | ExprKind::Class(_) => self.named_into(expression, FunctionName::Text(b""), dst),
            ExprKind::This => self.implicit_into(dst, Name::THIS),
            ExprKind::NewTarget => self.implicit_into(dst, Name::NEW_TARGET),
            ExprKind::PrivateName(name) => self.implicit_into(dst, name),
            ExprKind::ImportMeta => self.intrinsic_into(dst, Intrinsic::ImportMeta, &[R(Reg::CALLEE)]),
            ExprKind::Identifier(_) | ExprKind::Member { .. } | ExprKind::Index { .. } => {
                let reference = self.reference(expression, expression.end, false, Some(dst));
                self.load(dst, reference, position_of(expression));
            }
            ExprKind::Call { callee, arguments } => self.call(dst, callee, arguments, expression.end),
            ExprKind::EvalCall { call, context } => self.eval_call(dst, call, context),
            ExprKind::New { callee, arguments } => self.new_expression(dst, expression, callee, arguments),
            ExprKind::TaggedTemplate { tag, template } => self.tagged_template(dst, tag, template, expression.end),
            ExprKind::Import { specifier, options } => self.dynamic_import(dst, specifier, options),
            ExprKind::Chain(inner) => {
                self.chain(|this| this.value_into(inner, dst), |this| this.emit(I::LoadUndefined { dst }))
            }
            ExprKind::Unary { op, operand } => self.unary(dst, op, operand, expression.start),
            ExprKind::Binary { op, .. } if op.is_logical() => self.logical(dst, expression),
            ExprKind::Binary { .. } => self.binary(dst, expression),
            ExprKind::Update { increment, prefix, target } => self.update(Some(dst), increment, prefix, target),
            ExprKind::Assign { op, target, value } => self.assignment(Some(dst), op, target, value),
            ExprKind::Conditional { .. } => self.conditional(expression, |this, arm| this.value_into(arm, dst)),
            ExprKind::Sequence([rest @ .., last]) => {
                rest.iter().for_each(|item| self.effect(item));
                self.value_into(last, dst);
            }
            ExprKind::Await(operand) => {
                let value = self.value_in(operand, Some(dst));
                self.out.position = expression.start;
                self.await_into(dst, value);
            }
            ExprKind::Yield { operand, delegate } => self.yield_expression(dst, operand, delegate, expression.start),
            ExprKind::Number(_)
            | ExprKind::Optional(_)
            | ExprKind::Super
            | ExprKind::Spread(_)
            | ExprKind::Sequence([]) => {
                unreachable!("not an expression on its own")
            }
        }
    }

    fn implicit_into(&mut self, dst: Reg, name: Name) {
        let binding = self.binding(name);
        self.load_variable(dst, binding, false);
    }

    /// Emits an optional chain with `complete`, and what happens if it is cut short.
    pub(super) fn chain(&mut self, complete: impl FnOnce(&mut Self), cut_short: impl FnOnce(&mut Self)) {
        let (exit, end) = (self.out.label(), self.out.label());
        let outer = self.chain_exit.replace(exit);
        complete(self);
        self.chain_exit = outer;
        self.out.jump(end);
        self.out.bind(exit);
        cut_short(self);
        self.out.bind(end);
    }

    pub(super) fn leave_chain_if_nullish(&mut self, src: Reg) {
        if let Some(exit) = self.chain_exit {
            self.out.jump_if_nullish(src, true, exit);
        }
    }

    /// Emits `value`, which takes the name of `target` if it is an anonymous function.
    pub(super) fn assigned_into(&mut self, target: Expr<'a>, value: Expr<'a>, dst: Reg) {
        match target.kind {
            ExprKind::Identifier(name) if !target.parenthesized.get() => {
                self.named_into(value, FunctionName::Text(self.binding_text(name)), dst);
            }
            _ => self.value_into(value, dst),
        }
    }

    pub(super) fn assigned_value(&mut self, target: Expr<'a>, value: Expr<'a>, spare: Option<Reg>) -> Reg {
        if !matches!(value.kind, ExprKind::Function(_) | ExprKind::Class(_)) {
            return self.value_in(value, spare);
        }
        let dst = self.out.temporary();
        self.assigned_into(target, value, dst);
        dst
    }

    pub(super) fn assignment(&mut self, dst: Option<Reg>, op: Option<BinaryOp>, target: Expr<'a>, value: Expr<'a>) {
        let result = if target.is_pattern() {
            let source = self.value_in(value, dst);
            let source = self.preserve(source, target.start, value.end);
            self.destructure(target, source, Mode::Assign, value);
            source
        } else {
            let reference = self.reference(target, value.end, op.is_some(), None);
            match op {
                Some(op) if op.is_logical() => self.logical_assignment(op, reference, target, value),
                Some(op) => self.compound_assignment(op, reference, target, value),
                None => self.plain_assignment(reference, target, value, dst),
            }
        };
        if let Some(dst) = dst {
            self.copy(dst, result);
        }
    }

    fn plain_assignment(
        &mut self,
        reference: Reference<'a>,
        target: Expr<'a>,
        value: Expr<'a>,
        spare: Option<Reg>,
    ) -> Reg {
        if let Some(variable) = reference.plain_register() {
            self.assigned_into(target, value, variable);
            return variable;
        }
        let result = self.assigned_value(target, value, spare);
        self.store(reference, result, position_of(target));
        result
    }

    /// The value of a reference, and the register for its next value.
    fn current_value(&mut self, reference: Reference<'a>, target: Expr<'a>) -> Reg {
        reference.plain_register().unwrap_or_else(|| {
            let dst = self.out.temporary();
            self.load(dst, reference, position_of(target));
            dst
        })
    }

    fn compound_assignment(
        &mut self,
        op: BinaryOp,
        reference: Reference<'a>,
        target: Expr<'a>,
        value: Expr<'a>,
    ) -> Reg {
        let result = self.current_value(reference, target);
        let lhs = self.preserve(result, value.start, value.end);
        self.apply(result, op, lhs, Operand::Expression(value), target.end);
        self.store(reference, result, position_of(target));
        result
    }

    fn logical_assignment(&mut self, op: BinaryOp, reference: Reference<'a>, target: Expr<'a>, value: Expr<'a>) -> Reg {
        let (result, end) = (self.current_value(reference, target), self.out.label());
        self.short_circuit(op, result, end);
        self.assigned_into(target, value, result);
        self.store(reference, result, position_of(target));
        self.out.bind(end);
        result
    }

    fn update(&mut self, dst: Option<Reg>, increment: bool, prefix: bool, target: Expr<'a>) {
        let reference = self.reference(target, target.end, true, None);
        let current = self.current_value(reference, target);
        self.out.position = target.start;
        let mut src = current;
        if let Some(dst) = dst.filter(|_| !prefix) {
            src = self.out.scratch(dst);
            self.emit(I::ToNumeric { dst: src, src: current });
        }
        self.emit(if increment { I::Increment { dst: current, src } } else { I::Decrement { dst: current, src } });
        self.store(reference, current, position_of(target));
        if let Some(dst) = dst {
            self.copy(dst, src);
        }
    }
}
