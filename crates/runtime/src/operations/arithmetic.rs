//! The arithmetic and bit operators.

use crate::{Hint, JsResult, Runtime, Value, float_mod, float_pow, number_to_int32};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Sar,
    Shr,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Unary {
    Negate,
    BitNot,
    Increment,
    Decrement,
    ToNumber,
    ToNumeric,
}

impl Arithmetic {
    /// The result for two int32s, if it is one too.
    #[inline(always)]
    pub fn on_ints(self, a: i32, b: i32) -> Option<i32> {
        match self {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Sub => a.checked_sub(b),
            Arithmetic::Mul => a.checked_mul(b).filter(|&product| product != 0 || a | b >= 0),
            Arithmetic::Div => (a.checked_rem(b)? == 0 && (a != 0 || b > 0)).then(|| a / b),
            Arithmetic::Mod => a.checked_rem(b).filter(|&remainder| remainder != 0 || a >= 0),
            Arithmetic::Pow => a.checked_pow(b.try_into().ok()?),
            Arithmetic::BitAnd => Some(a & b),
            Arithmetic::BitOr => Some(a | b),
            Arithmetic::BitXor => Some(a ^ b),
            Arithmetic::Shl => Some(a.wrapping_shl(b as u32)),
            Arithmetic::Sar => Some(a.wrapping_shr(b as u32)),
            Arithmetic::Shr => (a as u32).wrapping_shr(b as u32).try_into().ok(),
        }
    }

    #[inline(always)]
    pub fn on_numbers(self, a: f64, b: f64) -> Value {
        match self {
            Arithmetic::Add => Value::computed(a + b),
            Arithmetic::Sub => Value::computed(a - b),
            Arithmetic::Mul => Value::computed(a * b),
            Arithmetic::Div => (a / b).into(),
            Arithmetic::Mod => float_mod(a, b).into(),
            Arithmetic::Pow => float_pow(a, b).into(),
            Arithmetic::Shr => (number_to_int32(a) as u32).wrapping_shr(number_to_int32(b) as u32).into(),
            _ => self.on_ints(number_to_int32(a), number_to_int32(b)).map_or(Value::NAN, Value::int),
        }
    }
}

impl Unary {
    /// The binary operation that this is on numbers.
    pub const fn as_binary(self) -> (Arithmetic, i32) {
        match self {
            Unary::Negate => (Arithmetic::Mul, -1),
            Unary::BitNot => (Arithmetic::BitXor, -1),
            Unary::Increment => (Arithmetic::Add, 1),
            Unary::Decrement => (Arithmetic::Sub, 1),
            Unary::ToNumber | Unary::ToNumeric => (Arithmetic::Sub, 0),
        }
    }
}

impl Runtime {
    /// <https://tc39.es/ecma262/#sec-applystringornumericbinaryoperator>
    pub fn arithmetic(&mut self, op: Arithmetic, mut a: Value, mut b: Value) -> JsResult {
        if op == Arithmetic::Add {
            a = self.to_primitive(a, Hint::Default)?;
            b = self.to_primitive(b, Hint::Default)?;
            if a.is_string() || b.is_string() {
                let (a, b) = (self.to_string(a)?, self.to_string(b)?);
                return self.concat(a, b).map(Value::from);
            }
        }
        let (a, b) = (self.to_numeric(a)?, self.to_numeric(b)?);
        if let Some(result) = a.as_int().zip(b.as_int()).and_then(|(a, b)| op.on_ints(a, b)) {
            Ok(Value::int(result))
        } else if let Some((a, b)) = a.as_number().zip(b.as_number()) {
            Ok(op.on_numbers(a, b))
        } else if let Some((a, b)) = a.as_bigint().zip(b.as_bigint()) {
            // Their digits are outside the heap, and the result's allocation comes after the last use.
            self.bigint_arithmetic(op, &a.value, &b.value)
        } else {
            Err(self.type_error("Cannot mix BigInt and other types, use explicit conversions"))
        }
    }

    pub fn unary(&mut self, op: Unary, value: Value) -> JsResult {
        let numeric = if op == Unary::ToNumber { self.to_number(value)?.into() } else { self.to_numeric(value)? };
        let (op, constant) = op.as_binary();
        match numeric.as_bigint() {
            Some(bigint) => self.bigint_arithmetic(op, &bigint.value, &constant.into()),
            None => self.arithmetic(op, numeric, Value::int(constant)),
        }
    }
}
