//! Operators. Feedback chooses the guards; typed lowering later uses what those, or anything else, prove.

use super::{Builder, Built};
use crate::routines;
use kickdown_bytecode::{Comparison, TypeName};
use kickdown_ir::{ExitReason, Generic, Kinds, NumberOp, NumberUnary, Op, Relation, RuntimeFunction, Type, Value};
use kickdown_runtime::{Arithmetic, Seen, Unary, Value as JsValue};

/// What converts to a number or a string with no call and no error.
const PLAIN_PRIMITIVE: Kinds = Kinds::NUMBER.or(Kinds::ODDBALL).or(Kinds::STRING);

fn number_op(op: Arithmetic) -> NumberOp {
    match op {
        Arithmetic::Add => NumberOp::Add,
        Arithmetic::Sub => NumberOp::Sub,
        Arithmetic::Mul => NumberOp::Mul,
        Arithmetic::Div => NumberOp::Div,
        Arithmetic::Mod => NumberOp::Mod,
        Arithmetic::Pow => NumberOp::Pow,
        Arithmetic::BitAnd => NumberOp::BitAnd,
        Arithmetic::BitOr => NumberOp::BitOr,
        Arithmetic::BitXor => NumberOp::BitXor,
        Arithmetic::Shl => NumberOp::Shl,
        Arithmetic::Sar => NumberOp::Sar,
        Arithmetic::Shr => NumberOp::Shr,
    }
}

pub fn kinds_named(name: TypeName) -> Kinds {
    match name {
        TypeName::Undefined => Kinds::UNDEFINED,
        TypeName::Object => Kinds::OTHER_OBJECT | Kinds::NULL,
        TypeName::Boolean => Kinds::BOOLEAN,
        TypeName::Number => Kinds::NUMBER,
        TypeName::String => Kinds::STRING,
        TypeName::Symbol => Kinds::SYMBOL,
        TypeName::BigInt => Kinds::BIGINT,
        TypeName::Function => Kinds::CALLABLE,
    }
}

fn kinds_seen(seen: Seen) -> Kinds {
    let table = [
        (Seen::NUMBER, Kinds::NUMBER),
        (Seen::NULLISH, Kinds::NULLISH),
        (Seen::BOOLEAN, Kinds::BOOLEAN),
        (Seen::STRING, Kinds::STRING),
        (Seen::OBJECT, Kinds::OBJECT),
        (Seen::OTHER, Kinds::SYMBOL | Kinds::BIGINT),
    ];
    table.into_iter().filter(|&(bit, _)| seen.has(bit)).fold(Kinds::NONE, |kinds, (_, more)| kinds | more)
}

impl Builder<'_> {
    /// The current instruction's feedback, if there is any to go by.
    fn usable_feedback(&mut self) -> Built<Option<Seen>> {
        Ok(self.speculates(self.seen() != Seen::NOTHING)?.then(|| self.seen()))
    }

    /// An operand as a number, given that the operands have been numbers and oddballs.
    fn numeric_operand(&mut self, value: Value, seen: Seen) -> Built {
        if seen.is_within(Seen::INT32 | Seen::OVERFLOW) {
            return self.check_int32(value);
        }
        let checked = self
            .check_kind(value, if seen.has(Seen::ODDBALL) { Kinds::NUMBER | Kinds::ODDBALL } else { Kinds::NUMBER })?;
        Ok(self.emit(Op::OddballToNumber, &[checked]))
    }

    /// Like [`Builder::numeric_operand`], for an operator that gains nothing from a number being an int32.
    fn any_number(&mut self, value: Value, seen: Seen) -> Built {
        if self.is(value, Kinds::NUMBER) { Ok(value) } else { self.numeric_operand(value, seen) }
    }

    fn generic(&mut self, op: Generic, routine: RuntimeFunction, inputs: &[Value]) -> Built {
        let op = Op::Generic(op, self.graph.function(&routine));
        self.emit_call(op, inputs, Type::VALUE, None)
    }

    fn on_numbers(&mut self, op: NumberOp, a: Value, b: Value, seen: Seen) -> Built {
        use NumberOp::*;
        let truncates = matches!(op, BitAnd | BitOr | BitXor | Shl | Sar | Shr);
        let operand = if truncates { Builder::any_number } else { Builder::numeric_operand };
        let (a, b) = (operand(self, a, seen)?, operand(self, b, seen)?);
        if seen == Seen::INT32 && matches!(op, Add | Sub | Mul | Div | Mod) {
            return Ok(self.emit(Op::SpeculateInt32(op), &[a, b]));
        }
        let result = self.number(op, a, b);
        // Whoever uses the result of `>>>` checks that it is an int32, if that matters to them.
        if op == Pow && seen == Seen::INT32 { self.check_int32(result) } else { Ok(result) }
    }

    pub(super) fn binary(&mut self, op: Arithmetic, mut a: Value, mut b: Value) -> Built {
        match self.usable_feedback()? {
            Some(seen) if seen.is_within(Seen::NUMBER | Seen::ODDBALL) => {
                return self.on_numbers(number_op(op), a, b, seen);
            }
            Some(Seen::STRING) => (a, b) = (self.check_kind(a, Kinds::STRING)?, self.check_kind(b, Kinds::STRING)?),
            Some(seen)
                if !seen.has(Seen::OBJECT | Seen::OTHER)
                    && (self.is(a, Kinds::STRING) || self.is(b, Kinds::STRING)) =>
            {
                (a, b) = (self.check_kind(a, PLAIN_PRIMITIVE)?, self.check_kind(b, PLAIN_PRIMITIVE)?);
            }
            _ => {}
        }
        self.generic(Generic::Binary(number_op(op)), routines::arithmetic(op), &[a, b])
    }

    pub(super) fn unary(&mut self, op: Unary, value: Value) -> Built {
        let Some(seen) = self.usable_feedback()?.filter(|seen| seen.is_within(Seen::NUMBER | Seen::ODDBALL)) else {
            let generic = match op {
                Unary::Negate => Generic::Negate,
                Unary::BitNot => Generic::BitNot,
                Unary::Increment => Generic::Increment,
                Unary::Decrement => Generic::Decrement,
                Unary::ToNumber => Generic::ToNumber,
                Unary::ToNumeric => Generic::ToNumeric,
            };
            return self.generic(generic, routines::unary(op), &[value]);
        };
        match op {
            Unary::ToNumber | Unary::ToNumeric => self.any_number(value, seen),
            Unary::Negate if seen != Seen::INT32 => {
                let number = self.any_number(value, seen)?;
                Ok(self.emit(Op::NumberUnary(NumberUnary::Negate), &[number]))
            }
            _ => {
                let constant = self.int(op.as_binary().1);
                self.on_numbers(number_op(op.as_binary().0), value, constant, seen)
            }
        }
    }

    pub(super) fn convert_to_string(&mut self, mut value: Value) -> Built {
        if let Some(seen) = self.usable_feedback()?.filter(|seen| !seen.has(Seen::OBJECT | Seen::OTHER)) {
            value = self.check_kind(value, if seen == Seen::STRING { Kinds::STRING } else { PLAIN_PRIMITIVE })?;
        }
        self.generic(Generic::ToString, routines::to_string(), &[value])
    }

    pub(super) fn convert_to_key(&mut self, value: Value, object: Value) -> Built {
        match self.usable_feedback()? {
            _ if !self.ty(value).may_be(Kinds::OBJECT) => Ok(value),
            Some(Seen::INT32) => self.check_int32(value),
            Some(seen) if !seen.has(Seen::OBJECT) => {
                let is_object = self.is_kind(value, Kinds::OBJECT);
                self.check(is_object, false, ExitReason::WrongType).map(|()| value)
            }
            _ => self.call_runtime(routines::to_primitive_key(), &[value, object], Type::VALUE),
        }
    }

    pub(super) fn type_of(&mut self, value: Value) -> Built {
        match TypeName::ALL.iter().find(|&&name| self.is(value, kinds_named(name))) {
            Some(&name) => Ok(self.constant(JsValue::of_type_name(name))),
            None => self.call_runtime(routines::type_of(), &[value], Type::STRING),
        }
    }

    pub(super) fn truthiness(&mut self, value: Value) -> Built {
        let checked = match self.seen() {
            _ if self.is_generic()
                || self.is(value, Kinds::NUMBER)
                || self.is(value, Kinds::ODDBALL | Kinds::OBJECT) =>
            {
                value
            }
            Seen::INT32 => self.check_int32(value)?,
            seen @ (Seen::BOOLEAN | Seen::STRING) => self.check_kind(value, kinds_seen(seen))?,
            _ => value,
        };
        Ok(self.emit(Op::ToBoolean, &[checked]))
    }

    pub(super) fn comparison(&mut self, op: Comparison, mut a: Value, mut b: Value) -> Built {
        let relation = match op {
            Comparison::Less => Relation::Less,
            Comparison::LessEqual => Relation::LessEqual,
            Comparison::Greater => Relation::Greater,
            Comparison::GreaterEqual => Relation::GreaterEqual,
            Comparison::Equal | Comparison::StrictEqual => Relation::Equal,
        };
        let by_identity = Kinds::OBJECT | Kinds::ODDBALL | Kinds::SYMBOL;
        if op == Comparison::StrictEqual && (self.is(a, by_identity) || self.is(b, by_identity)) {
            return Ok(self.emit(Op::StrictEqual, &[a, b]));
        }
        let convertible = match op {
            Comparison::StrictEqual => Seen::NOTHING,
            Comparison::Equal => Seen::BOOLEAN,
            _ => Seen::ODDBALL,
        };
        match self.usable_feedback()? {
            Some(seen) if seen.is_within(Seen::NUMBER | convertible) => {
                let (a, b) = (self.comparable_number(op, a, seen)?, self.comparable_number(op, b, seen)?);
                return Ok(self.compare(relation, a, b));
            }
            Some(Seen::STRING) => (a, b) = (self.check_kind(a, Kinds::STRING)?, self.check_kind(b, Kinds::STRING)?),
            Some(seen) if op == Comparison::StrictEqual && seen.is_within(Seen::OBJECT | Seen::ODDBALL) => {
                b = self.check_kind(b, Kinds::OBJECT | Kinds::ODDBALL)?;
            }
            Some(seen) if op == Comparison::Equal => {
                let is_only = |&class: &Seen| seen.is_within(class | Seen::NULLISH);
                if let Some(class) = [Seen::OBJECT, Seen::STRING, Seen::NUMBER, Seen::BOOLEAN].into_iter().find(is_only)
                {
                    return self.loose_equality_within(a, b, kinds_seen(class), seen.has(Seen::NULLISH));
                }
            }
            _ => {}
        }
        if op == Comparison::StrictEqual {
            return Ok(self.emit(Op::StrictEqual, &[a, b]));
        }
        self.generic(Generic::Compare(relation), routines::compare(op), &[a, b])
    }

    fn comparable_number(&mut self, op: Comparison, value: Value, seen: Seen) -> Built {
        if self.ty(value).is(Type::UINT32) {
            // It compares as well without a check.
            return Ok(value);
        }
        // Nullish values equal no number, though they convert to one.
        let is_loose = op == Comparison::Equal && seen.has(Seen::BOOLEAN);
        let value = if is_loose { self.check_kind(value, Kinds::NUMBER | Kinds::BOOLEAN)? } else { value };
        self.numeric_operand(value, seen)
    }

    /// `==` on two values of one type, or perhaps nullish ones.
    fn loose_equality_within(&mut self, a: Value, b: Value, class: Kinds, may_be_nullish: bool) -> Built {
        let kinds = if may_be_nullish { class | Kinds::NULLISH } else { class };
        let (a, b) = (self.check_kind(a, kinds)?, self.check_kind(b, kinds)?);
        let inputs =
            [self.is_kind(a, Kinds::NULLISH), self.is_kind(b, Kinds::NULLISH), self.emit(Op::StrictEqual, &[a, b])];
        Ok(self.emit(Op::Select, &inputs))
    }
}
