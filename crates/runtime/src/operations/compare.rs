//! Equality, order and `instanceof`.

use crate::{BigInt, BoundFunction, Builtin, Hint, JsResult, Runtime, Value, names};
use kickdown_bytecode::Comparison;
use std::cmp::Ordering;

impl Runtime {
    /// `===`
    #[inline]
    pub fn strict_equals(&mut self, a: Value, b: Value) -> bool {
        if let Some(number) = a.as_number() {
            return b.as_number() == Some(number);
        }
        a == b
            || a.as_string().zip(b.as_string()).is_some_and(|(a, b)| a.equals(self, b))
            || a.as_bigint().zip(b.as_bigint()).is_some_and(|(a, b)| a.value == b.value)
    }

    /// <https://tc39.es/ecma262/#sec-samevaluezero>
    #[inline]
    pub fn same_value_zero(&mut self, a: Value, b: Value) -> bool {
        let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
        self.strict_equals(a, b) || is_nan(a) && is_nan(b)
    }

    /// `Object.is`
    pub fn same_value(&mut self, a: Value, b: Value) -> bool {
        let is_minus_zero = |value: Value| value == Value::double(-0.0);
        self.same_value_zero(a, b) && is_minus_zero(a) == is_minus_zero(b)
    }

    /// `==`
    pub fn loose_equals(&mut self, a: Value, b: Value) -> JsResult<bool> {
        if a.is_nullish() || b.is_nullish() {
            return Ok(a.is_nullish() && b.is_nullish());
        } else if a.is_object() && b.is_object() {
            return Ok(a == b);
        }
        let (a, b) = (self.to_primitive(a, Hint::Default)?, self.to_primitive(b, Hint::Default)?);
        if a.is_nullish()
            || b.is_nullish()
            || a.as_symbol().is_some()
            || b.as_symbol().is_some()
            || a.is_string() && b.is_string()
        {
            return Ok(self.strict_equals(a, b));
        }
        Ok(self.order_primitives(a, b)? == Some(Ordering::Equal))
    }

    /// <https://tc39.es/ecma262/#sec-islessthan>
    fn order_primitives(&mut self, a: Value, b: Value) -> JsResult<Option<Ordering>> {
        if let Some((a, b)) = a.as_string().zip(b.as_string()) {
            return Ok(Some(a.compare(self, b)));
        }
        let Some(bigint) = a.as_bigint() else {
            if b.as_bigint().is_some() {
                return Ok(self.order_primitives(b, a)?.map(Ordering::reverse));
            }
            return Ok(self.to_number(a)?.partial_cmp(&self.to_number(b)?));
        };
        Ok(match (b.as_bigint(), b.as_string()) {
            (Some(other), _) => Some(bigint.value.cmp(&other.value)),
            (_, Some(string)) => BigInt::parse(string.units(self)).map(|other| bigint.value.cmp(&other)),
            _ => bigint.compare_number(self.to_number(b)?),
        })
    }

    pub fn compare(&mut self, op: Comparison, a: Value, b: Value) -> JsResult<bool> {
        let holds = match op {
            Comparison::StrictEqual => return Ok(self.strict_equals(a, b)),
            Comparison::Equal => return self.loose_equals(a, b),
            Comparison::Less => Ordering::is_lt,
            Comparison::LessEqual => Ordering::is_le,
            Comparison::Greater => Ordering::is_gt,
            Comparison::GreaterEqual => Ordering::is_ge,
        };
        let (a, b) = (self.to_primitive(a, Hint::Number)?, self.to_primitive(b, Hint::Number)?);
        Ok(self.order_primitives(a, b)?.is_some_and(holds))
    }

    /// <https://tc39.es/ecma262/#sec-instanceofoperator>
    pub fn instance_of(&mut self, value: Value, constructor: Value) -> JsResult<bool> {
        if !constructor.is_object() {
            return Err(self.type_error("Right-hand side of 'instanceof' is not an object"));
        }
        let method = self.get_cached(constructor, names::SYMBOL_HAS_INSTANCE)?;
        if !method.is_nullish() && method != self.builtin(Builtin::FunctionHasInstance).into() {
            return Ok(self.call(method, constructor, &[value])?.is_truthy());
        } else if method.is_nullish() && !constructor.is_callable() {
            return Err(self.type_error("Right-hand side of 'instanceof' is not callable"));
        }
        self.ordinary_has_instance(constructor, value)
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
    pub fn ordinary_has_instance(&mut self, constructor: Value, value: Value) -> JsResult<bool> {
        if let Some(bound) = constructor.to::<BoundFunction>() {
            return self.check_stack().and_then(|()| self.instance_of(value, bound.target.into()));
        } else if !constructor.is_callable() || !value.is_object() {
            return Ok(false);
        }
        let prototype = self.get_cached(constructor, names::PROTOTYPE)?;
        if !prototype.is_object() {
            let message =
                format!("Function has non-object prototype '{}' in instanceof check", self.describe_text(prototype));
            return Err(self.type_error(message));
        }
        self.inherits_from(value, prototype)
    }

    /// Whether `ancestor` is on the prototype chain of `value`.
    pub fn inherits_from(&mut self, value: Value, ancestor: Value) -> JsResult<bool> {
        let Some(mut object) = value.as_object() else { return Ok(false) };
        while let Some(prototype) = self.get_prototype_of(object)? {
            if ancestor == prototype.into() {
                return Ok(true);
            }
            object = prototype;
        }
        Ok(false)
    }
}
