//! Operators.

use super::{Interpreter, Step, entry};
use crate::{Arithmetic, JsResult, Runtime, Seen, Unary, Value};
use kickdown_bytecode::instructions::layout;
use kickdown_bytecode::{Comparison, Reg};

#[cfg_attr(not(unoptimized), inline(always))]
fn compare<T: PartialOrd>(op: Comparison, a: T, b: T) -> bool {
    match op {
        Comparison::Less => a < b,
        Comparison::LessEqual => a <= b,
        Comparison::Greater => a > b,
        Comparison::GreaterEqual => a >= b,
        Comparison::Equal | Comparison::StrictEqual => a == b,
    }
}

#[inline(never)]
fn seen_in(a: Value, b: Value) -> Seen {
    Seen::of(a) | Seen::of(b)
}

impl Interpreter<'_> {
    /// The result, if both are numbers.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn on_numbers(&mut self, op: Arithmetic, a: Value, b: Value) -> Option<Value> {
        let ints = a.as_int().zip(b.as_int());
        if let Some(result) = ints.and_then(|(a, b)| op.on_ints(a, b)) {
            self.note(Seen::INT32);
            return Some(Value::int(result));
        }
        let result = op.on_numbers(a.as_number()?, b.as_number()?);
        let overflow = if result.is_int() { Seen::NOTHING } else { Seen::OVERFLOW };
        self.note(overflow | if ints.is_some() { Seen::INT32 } else { Seen::DOUBLE });
        Some(result)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn binary(&mut self, op: Arithmetic, dst: Reg, a: Value, b: Value) -> Step {
        if let Some(result) = self.on_numbers(op, a, b) {
            return self.set(dst, result);
        }
        self.note(seen_in(a, b));
        let result = self.rt.arithmetic(op, a, b)?;
        self.set(dst, result)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn unary(&mut self, op: Unary, dst: Reg, src: Reg) -> Step {
        let (value, (binary, constant)) = (self.get(src), op.as_binary());
        if let Some(result) = self.on_numbers(binary, value, Value::int(constant)) {
            return self.set(dst, result);
        }
        self.note(seen_in(value, value));
        let result = self.rt.unary(op, value)?;
        self.set(dst, result)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn convert(
        &mut self,
        dst: Reg,
        src: Reg,
        convert: impl FnOnce(&mut Runtime, Value) -> JsResult,
    ) -> Step {
        let value = self.get(src);
        self.note(Seen::of(value));
        let result = convert(self.rt, value)?;
        self.set(dst, result)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn convert_key(&mut self, i: layout::ToPropertyKey) -> Step {
        let object = self.get(i.object);
        self.convert(i.dst, i.src, |rt, key| rt.to_primitive_key(key, object))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn compare(&mut self, op: Comparison, lhs: Reg, rhs: Reg) -> JsResult<bool> {
        let (a, b) = (self.get(lhs), self.get(rhs));
        if let Some((a, b)) = a.as_int().zip(b.as_int()) {
            self.note(Seen::INT32);
            return Ok(compare(op, a, b));
        } else if let Some((a, b)) = a.as_number().zip(b.as_number()) {
            self.note(Seen::DOUBLE);
            return Ok(compare(op, a, b));
        }
        self.note(seen_in(a, b));
        if op == Comparison::StrictEqual { Ok(self.rt.strict_equals(a, b)) } else { self.rt.compare(op, a, b) }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn branch(&mut self, op: Comparison, lhs: Reg, rhs: Reg, sense: bool, target: i32) -> Step {
        let holds = self.compare(op, lhs, rhs)?;
        self.jump_if(holds == sense, target)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn instance_of(&mut self, i: layout::InstanceOf) -> Step {
        let (value, constructor) = (self.get(i.value), self.get(i.constructor));
        entry(&self.linked().call_sites, i.site).record(self.rt, constructor);
        let result = self.rt.instance_of(value, constructor)?;
        self.set(i.dst, result)
    }
}
