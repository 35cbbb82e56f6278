//! Unary and binary operators, for their values.

use super::conditions::comparison;
use super::*;
use kickdown_syntax::ast::{BinaryOp, UnaryOp};

/// How deep `fold` looks, which keeps it constant-time.
const FOLD_DEPTH: u32 = 3;

/// The right side of a binary operator.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Expression(Expr<'a>),
    Int(i32),
}

/// The value of arithmetic on number literals.
pub(super) fn fold(expression: Expr) -> Option<f64> {
    fold_within(expression, FOLD_DEPTH)
}

fn fold_within(expression: Expr, depth: u32) -> Option<f64> {
    let inner = |operand| fold_within(operand, depth.checked_sub(1)?);
    match expression.kind {
        ExprKind::Number(value) => Some(value),
        ExprKind::Unary { op: UnaryOp::Negate, operand } => Some(-inner(operand)?),
        ExprKind::Unary { op: UnaryOp::Plus, operand } => inner(operand),
        ExprKind::Unary { op: UnaryOp::BitNot, operand } => Some((!as_int(inner(operand)?)?).into()),
        ExprKind::Binary { op, left, right, .. } => {
            let (right, left) = (inner(right)?, inner(left)?);
            let value = match op {
                BinaryOp::Add => left + right,
                BinaryOp::Sub => left - right,
                BinaryOp::Mul => left * right,
                BinaryOp::Div => left / right,
                BinaryOp::BitOr => (as_int(left)? | as_int(right)?).into(),
                BinaryOp::Shl => as_int(left)?.wrapping_shl(as_int(right)? as u32).into(),
                _ => return None,
            };
            // The bits of a computed NaN depend on the machine.
            Some(value).filter(|value| !value.is_nan())
        }
        _ => None,
    }
}

pub(super) fn as_int(value: f64) -> Option<i32> {
    Some(value as i32).filter(|&int| f64::from(int).to_bits() == value.to_bits())
}

pub(super) fn int_literal(expression: Expr) -> Option<i32> {
    as_int(fold(expression)?)
}

/// Whether the value is surely not an object.
pub(super) fn is_primitive(expression: Expr) -> bool {
    match expression.kind {
        ExprKind::Binary { op, .. } => !op.is_logical(),
        ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Template(_) | ExprKind::PrivateName(_) => true,
        ExprKind::Unary { .. } | ExprKind::Update { .. } => true,
        _ => false,
    }
}

fn with_immediate(op: BinaryOp, dst: Reg, lhs: Reg, rhs: i32) -> Option<I> {
    Some(match op {
        BinaryOp::Add => I::AddInt { dst, lhs, rhs },
        BinaryOp::Sub => I::SubInt { dst, lhs, rhs },
        BinaryOp::Mul => I::MulInt { dst, lhs, rhs },
        BinaryOp::BitAnd => I::BitAndInt { dst, lhs, rhs },
        BinaryOp::BitOr => I::BitOrInt { dst, lhs, rhs },
        BinaryOp::Shl => I::ShlInt { dst, lhs, rhs },
        BinaryOp::Sar => I::SarInt { dst, lhs, rhs },
        BinaryOp::Shr => I::ShrInt { dst, lhs, rhs },
        _ => return None,
    })
}

/// One operator of a left-leaning chain, with its right side and its position.
pub(super) type Link<'a> = (BinaryOp, Expr<'a>, u32);

/// Flattens the left spine while `accepts` takes its nodes. Gives the leftmost operand, and the links last first.
pub(super) fn flatten<'a>(
    mut expression: Expr<'a>,
    mut accepts: impl FnMut(BinaryOp, Expr<'a>) -> bool,
) -> (Expr<'a>, Vec<Link<'a>>) {
    let mut links = Vec::new();
    while let ExprKind::Binary { op, left, right, at } = expression.kind
        && accepts(op, expression)
    {
        links.push((op, right, at));
        expression = left;
    }
    (expression, links)
}

impl<'a> Emitter<'a> {
    pub(super) fn load_number(&mut self, dst: Reg, number: f64) {
        let instruction = match as_int(number) {
            Some(value) => I::LoadInt { dst, value },
            None => I::LoadConstant { dst, constant: self.out.number(number) },
        };
        self.emit(instruction);
    }

    /// The operand of `typeof`, where an undeclared name is `undefined`.
    pub(super) fn typeof_operand(&mut self, operand: Expr<'a>) -> Reg {
        match operand.kind {
            ExprKind::Identifier(name) if self.existing_register(operand).is_none() => {
                self.out.position = operand.start;
                let (dst, reference) = (self.out.temporary(), self.name_reference(name, None));
                self.load_for(dst, reference, true);
                dst
            }
            _ => self.value(operand),
        }
    }

    pub(super) fn unary(&mut self, dst: Reg, op: UnaryOp, operand: Expr<'a>, at: u32) {
        let src = match (op, operand.kind) {
            (UnaryOp::Delete, _) => return self.delete(dst, operand),
            (UnaryOp::Void, _) => {
                self.effect(operand);
                return self.emit(I::LoadUndefined { dst });
            }
            (UnaryOp::Not, ExprKind::Number(number)) => return self.emit(I::LoadBoolean { dst, value: number == 0.0 }),
            (UnaryOp::TypeOf, _) => self.typeof_operand(operand),
            _ => self.value_in(operand, Some(dst)),
        };
        let instruction = match op {
            UnaryOp::Negate => I::Negate { dst, src },
            UnaryOp::Plus => I::ToNumber { dst, src },
            UnaryOp::BitNot => I::BitNot { dst, src },
            UnaryOp::TypeOf => I::TypeOf { dst, src },
            _ => I::Not { dst, src },
        };
        self.emit_at(at, instruction);
    }

    pub(super) fn binary(&mut self, dst: Reg, expression: Expr<'a>) {
        if self.has_dedicated_test(expression) {
            return self.boolean_from_branch(dst, expression);
        }
        let (mut first, links) =
            flatten(expression, |op, node| !op.is_logical() && fold(node).is_none() && !self.has_dedicated_test(node));
        let mut links = links.into_iter().rev().map(|(op, right, at)| (op, Operand::Expression(right), at)).peekable();
        let mut until = first.end;
        if let Some((op, operand @ Operand::Expression(_), _)) = links.peek_mut()
            && let Operand::Expression(right) = *operand
        {
            until = right.end;
            if let (BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr, Some(int)) = (op, int_literal(first)) {
                (first, *operand) = (right, Operand::Int(int));
            }
        }
        let running = self.out.scratch(dst);
        let mut lhs = self.operand(first, until, Some(running));
        while let Some((op, right, at)) = links.next() {
            let result = if links.peek().is_some() { running } else { dst };
            self.apply(result, op, lhs, right, at);
            lhs = result;
        }
    }

    /// `dst = lhs op right`
    pub(super) fn apply(&mut self, dst: Reg, op: BinaryOp, lhs: Reg, right: Operand<'a>, at: u32) {
        let int = match right {
            Operand::Int(int) => Some(int),
            Operand::Expression(right) => int_literal(right),
        };
        if let Some(instruction) = int.and_then(|rhs| with_immediate(op, dst, lhs, rhs)) {
            return self.emit_at(at, instruction);
        }
        let Operand::Expression(right) = right else { unreachable!("a commuted operator has an immediate form") };
        let rhs = self.with_temporaries(|this| this.value(right));
        let instruction = match op {
            BinaryOp::Add => I::Add { dst, lhs, rhs },
            BinaryOp::Sub => I::Sub { dst, lhs, rhs },
            BinaryOp::Mul => I::Mul { dst, lhs, rhs },
            BinaryOp::Div => I::Div { dst, lhs, rhs },
            BinaryOp::Mod => I::Mod { dst, lhs, rhs },
            BinaryOp::Pow => I::Pow { dst, lhs, rhs },
            BinaryOp::BitAnd => I::BitAnd { dst, lhs, rhs },
            BinaryOp::BitOr => I::BitOr { dst, lhs, rhs },
            BinaryOp::BitXor => I::BitXor { dst, lhs, rhs },
            BinaryOp::Shl => I::Shl { dst, lhs, rhs },
            BinaryOp::Sar => I::Sar { dst, lhs, rhs },
            BinaryOp::Shr => I::Shr { dst, lhs, rhs },
            BinaryOp::In => I::HasKeyed { dst, object: rhs, key: lhs, site: self.out.keyed_site() },
            BinaryOp::InstanceOf => I::InstanceOf { dst, value: lhs, constructor: rhs, site: self.out.call_site() },
            _ => {
                let Some((op, sense)) = comparison(op) else { unreachable!("logical operators are jumps") };
                I::Compare { dst, lhs, rhs, op, sense }
            }
        };
        self.emit_at(at, instruction);
    }

    /// Jumps if `src` is the result of a logical operator that has it on the left.
    pub(super) fn short_circuit(&mut self, op: BinaryOp, src: Reg, end: Label) {
        match op {
            BinaryOp::Coalesce => self.out.jump_if_nullish(src, false, end),
            _ => self.out.jump_if_truthy(src, op == BinaryOp::Or, end),
        }
    }

    pub(super) fn logical(&mut self, dst: Reg, expression: Expr<'a>) {
        let (first, links) = flatten(expression, |op, _| op.is_logical());
        let result = self.out.scratch(dst);
        self.value_into(first, result);
        for run in links.chunk_by(|a, b| a.0 == b.0).rev() {
            let end = self.out.label();
            for &(op, right, _) in run.iter().rev() {
                self.short_circuit(op, result, end);
                self.value_into(right, result);
            }
            self.out.bind(end);
        }
        self.copy(dst, result);
    }
}
