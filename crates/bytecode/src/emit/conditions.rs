//! Expressions as jumps.

use super::operators::flatten;
use super::scopes::Location;
use super::*;
use crate::{Comparison, TypeName};
use kickdown_syntax::ast::{BinaryOp, UnaryOp};

/// The comparison that an operator makes, and the outcome for which it is true.
pub(super) fn comparison(op: BinaryOp) -> Option<(Comparison, bool)> {
    Some(match op {
        BinaryOp::Less => (Comparison::Less, true),
        BinaryOp::LessEqual => (Comparison::LessEqual, true),
        BinaryOp::Greater => (Comparison::Greater, true),
        BinaryOp::GreaterEqual => (Comparison::GreaterEqual, true),
        BinaryOp::Equal | BinaryOp::NotEqual => (Comparison::Equal, op == BinaryOp::Equal),
        BinaryOp::StrictEqual | BinaryOp::StrictNotEqual => (Comparison::StrictEqual, op == BinaryOp::StrictEqual),
        _ => return None,
    })
}

fn type_name(text: &[u8]) -> Option<TypeName> {
    Some(match text {
        b"undefined" => TypeName::Undefined,
        b"object" => TypeName::Object,
        b"boolean" => TypeName::Boolean,
        b"number" => TypeName::Number,
        b"string" => TypeName::String,
        b"symbol" => TypeName::Symbol,
        b"bigint" => TypeName::BigInt,
        b"function" => TypeName::Function,
        _ => return None,
    })
}

/// An equality with a literal that has an instruction of its own.
#[derive(Clone, Copy)]
enum Test {
    Undefined,
    Null,
    Nullish,
    TypeOf(TypeName),
}

impl<'a> Emitter<'a> {
    fn is_undefined(&mut self, expression: Expr<'a>) -> bool {
        match expression.kind {
            ExprKind::Unary { op: UnaryOp::Void, operand } => matches!(operand.kind, ExprKind::Number(_)),
            ExprKind::Identifier(Name::UNDEFINED) => {
                let found = self.resolve(Name::UNDEFINED);
                found.objects.is_empty() && found.binding.location == Location::Global
            }
            _ => false,
        }
    }

    /// The test, its subject, and the outcome for which the expression is true.
    fn dedicated_test(&mut self, expression: Expr<'a>) -> Option<(Test, Expr<'a>, bool)> {
        let ExprKind::Binary { op, left, right, .. } = expression.kind else { return None };
        let (equality @ (Comparison::Equal | Comparison::StrictEqual), sense) = comparison(op)? else { return None };
        [(left, right), (right, left)].into_iter().find_map(|(subject, literal)| {
            let test = match (subject.kind, literal.kind) {
                (ExprKind::Unary { op: UnaryOp::TypeOf, operand }, ExprKind::String(text)) => {
                    return Some((Test::TypeOf(type_name(text)?), operand, sense));
                }
                (_, ExprKind::Null) => Test::Null,
                _ if self.is_undefined(literal) => Test::Undefined,
                _ => return None,
            };
            Some((if equality == Comparison::Equal { Test::Nullish } else { test }, subject, sense))
        })
    }

    pub(super) fn has_dedicated_test(&mut self, expression: Expr<'a>) -> bool {
        self.dedicated_test(expression).is_some()
    }

    pub(super) fn boolean_from_branch(&mut self, dst: Reg, expression: Expr<'a>) {
        let (is_false, end) = (self.out.label(), self.out.label());
        self.branch(expression, false, is_false);
        self.emit(I::LoadBoolean { dst, value: true });
        self.out.jump(end);
        self.out.bind(is_false);
        self.emit(I::LoadBoolean { dst, value: false });
        self.out.bind(end);
    }

    /// Emits a chain of conditional expressions, and each of its arms with `arm`.
    pub(super) fn conditional(&mut self, mut expression: Expr<'a>, arm: impl Fn(&mut Self, Expr<'a>)) {
        let end = self.out.label();
        while let ExprKind::Conditional { test, then, otherwise } = expression.kind {
            let next = self.out.label();
            self.branch(test, false, next);
            arm(self, then);
            self.out.jump(end);
            self.out.bind(next);
            expression = otherwise;
        }
        arm(self, expression);
        self.out.bind(end);
    }

    /// Jumps to `label` if the expression's truthiness is `sense`.
    pub(super) fn branch(&mut self, expression: Expr<'a>, sense: bool, label: Label) {
        if self.has_failed() {
            return;
        }
        self.with_temporaries(|this| match expression.kind {
            ExprKind::Boolean(value) if value == sense => this.out.jump(label),
            ExprKind::Number(value) if (value != 0.0) == sense => this.out.jump(label),
            ExprKind::Boolean(_) | ExprKind::Number(_) => {}
            ExprKind::Unary { op: UnaryOp::Not, operand } => this.branch(operand, !sense, label),
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), .. } => {
                this.branch_logical(expression, op, sense, label)
            }
            ExprKind::Conditional { .. } => this.conditional(expression, |this, arm| this.branch(arm, sense, label)),
            ExprKind::Sequence([rest @ .., last]) => {
                rest.iter().for_each(|item| this.effect(item));
                this.branch(last, sense, label);
            }
            _ => {
                let instruction = this.conditional_jump(expression, sense);
                this.out.jump_with(label, instruction);
            }
        });
    }

    fn branch_logical(&mut self, expression: Expr<'a>, op: BinaryOp, sense: bool, label: Label) {
        let (mut operand, links) = flatten(expression, |other, _| other == op);
        let (decisive, end) = (op == BinaryOp::Or, self.out.label());
        for &(_, right, _) in links.iter().rev() {
            self.branch(operand, decisive, if decisive == sense { label } else { end });
            operand = right;
        }
        self.branch(operand, sense, label);
        self.out.bind(end);
    }

    /// Emits the operands of the jump that tests `expression`, and gives that jump.
    fn conditional_jump(&mut self, expression: Expr<'a>, sense: bool) -> I {
        let target = 0;
        if let Some((test, subject, outcome)) = self.dedicated_test(expression) {
            let src = if let Test::TypeOf(_) = test { self.typeof_operand(subject) } else { self.value(subject) };
            let sense = sense == outcome;
            return match test {
                Test::Undefined => I::JumpIfUndefined { src, sense, target },
                Test::Null => I::JumpIfNull { src, sense, target },
                Test::Nullish => I::JumpIfNullish { src, sense, target },
                Test::TypeOf(name) => I::JumpIfTypeOf { src, name, sense, target },
            };
        }
        if let ExprKind::Binary { op, left, right, at } = expression.kind
            && let Some((op, outcome)) = comparison(op)
        {
            let (lhs, rhs, sense) = (self.operand(left, right.end, None), self.value(right), sense == outcome);
            self.out.position = at;
            return match op {
                Comparison::Less => I::JumpIfLess { lhs, rhs, sense, target },
                Comparison::LessEqual => I::JumpIfLessEqual { lhs, rhs, sense, target },
                Comparison::Greater => I::JumpIfGreater { lhs, rhs, sense, target },
                Comparison::GreaterEqual => I::JumpIfGreaterEqual { lhs, rhs, sense, target },
                Comparison::Equal => I::JumpIfEqual { lhs, rhs, sense, target },
                Comparison::StrictEqual => I::JumpIfStrictEqual { lhs, rhs, sense, target },
            };
        }
        I::JumpIfTruthy { src: self.value(expression), sense, target }
    }
}
