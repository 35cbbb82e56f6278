//! Type conversions. <https://tc39.es/ecma262/#sec-type-conversion>

use crate::{JsResult, Key, Kind, Obj, Runtime, Str, Units, Value, names, number_to_int32, string_to_number};
use kickdown_bytecode::TypeName;

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

fn text_of(name: Key) -> Str {
    name.as_name().expect("a name is a string")
}

impl Value {
    #[inline]
    pub fn type_name(self) -> TypeName {
        match self.kind() {
            Some(Kind::String) => TypeName::String,
            Some(Kind::Symbol) => TypeName::Symbol,
            Some(Kind::BigInt) => TypeName::BigInt,
            Some(kind) if kind >= Kind::FIRST_CALLABLE => TypeName::Function,
            None if self.is_number() => TypeName::Number,
            None if self.is_undefined() => TypeName::Undefined,
            None if self.as_bool().is_some() => TypeName::Boolean,
            _ => TypeName::Object,
        }
    }

    /// The string that `typeof` gives.
    pub fn of_type_name(name: TypeName) -> Value {
        Key::to_value(match name {
            TypeName::Undefined => names::UNDEFINED,
            TypeName::Object => names::OBJECT,
            TypeName::Boolean => names::BOOLEAN,
            TypeName::Number => names::NUMBER,
            TypeName::String => names::STRING,
            TypeName::Symbol => names::SYMBOL,
            TypeName::BigInt => names::BIGINT,
            TypeName::Function => names::FUNCTION,
        })
    }
}

impl Runtime {
    #[inline]
    pub fn to_primitive(&mut self, value: Value, hint: Hint) -> JsResult {
        value.as_object().map_or(Ok(value), |object| self.object_to_primitive(object, hint))
    }

    fn object_to_primitive(&mut self, object: Obj, hint: Hint) -> JsResult {
        let Some(method) = self.get_method(object.into(), names::SYMBOL_TO_PRIMITIVE)? else {
            return self.ordinary_to_primitive(object, hint);
        };
        let name = [names::DEFAULT, names::NUMBER, names::STRING][hint as usize];
        let result = self.call(method, object.into(), &[name.to_value()])?;
        if result.is_object() { Err(self.type_error("Cannot convert object to primitive value")) } else { Ok(result) }
    }

    pub fn ordinary_to_primitive(&mut self, object: Obj, hint: Hint) -> JsResult {
        for name in
            if hint == Hint::String { [names::TO_STRING, names::VALUE_OF] } else { [names::VALUE_OF, names::TO_STRING] }
        {
            let method = self.get(object, name)?;
            if method.is_callable() {
                let result = self.call(method, object.into(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(self.type_error("Cannot convert object to primitive value"))
    }

    #[inline]
    pub fn to_number(&mut self, value: Value) -> JsResult<f64> {
        value.as_number().map_or_else(|| self.other_to_number(value), Ok)
    }

    fn other_to_number(&mut self, value: Value) -> JsResult<f64> {
        let primitive = self.to_primitive(value, Hint::Number)?;
        match primitive.kind() {
            Some(Kind::Symbol) => Err(self.type_error("Cannot convert a Symbol value to a number")),
            Some(Kind::BigInt) => Err(self.type_error("Cannot convert a BigInt value to a number")),
            _ => Ok(self.primitive_to_number(primitive)),
        }
    }

    /// For a string, a number or an oddball.
    pub fn primitive_to_number(&mut self, value: Value) -> f64 {
        match (value.as_string(), value.as_number()) {
            (Some(string), _) => string_to_number(string.units(self)),
            (_, Some(number)) => number,
            _ if value.is_undefined() => f64::NAN,
            _ => f64::from(value == Value::TRUE),
        }
    }

    /// A number or a BigInt.
    #[inline]
    pub fn to_numeric(&mut self, value: Value) -> JsResult {
        if value.is_number() {
            return Ok(value);
        }
        let primitive = self.to_primitive(value, Hint::Number)?;
        if primitive.as_bigint().is_some() { Ok(primitive) } else { self.to_number(primitive).map(Value::from) }
    }

    #[inline]
    pub fn to_int32(&mut self, value: Value) -> JsResult<i32> {
        value.as_int().map_or_else(|| Ok(number_to_int32(self.to_number(value)?)), Ok)
    }

    /// <https://tc39.es/ecma262/#sec-tointegerorinfinity>
    #[inline]
    pub fn to_integer(&mut self, value: Value) -> JsResult<f64> {
        if let Some(int) = value.as_int() {
            return Ok(int.into());
        }
        let number = self.to_number(value)?;
        Ok(if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    #[inline]
    pub fn to_length(&mut self, value: Value) -> JsResult<u64> {
        Ok((self.to_number(value)? as u64).min(MAX_SAFE_INTEGER))
    }

    /// <https://tc39.es/ecma262/#sec-toindex>, with the message for a value out of range.
    pub fn to_index(&mut self, value: Value, message: &str) -> JsResult<u64> {
        let integer = self.to_integer(value)?;
        if (0.0..=MAX_SAFE_INTEGER as f64).contains(&integer) {
            Ok(integer as u64)
        } else {
            Err(self.range_error(message))
        }
    }

    #[inline]
    pub fn to_string(&mut self, value: Value) -> JsResult<Str> {
        value.as_string().map_or_else(|| self.other_to_string(value), Ok)
    }

    fn other_to_string(&mut self, value: Value) -> JsResult<Str> {
        let primitive = self.to_primitive(value, Hint::String)?;
        if primitive.as_symbol().is_some() {
            return Err(self.type_error("Cannot convert a Symbol value to a string"));
        } else if let Some(bigint) = primitive.as_bigint() {
            return self.bigint_to_text(&bigint.value, 10).map(|text| self.new_string(&text));
        }
        Ok(self.primitive_to_string(primitive))
    }

    /// For any primitive but a symbol.
    pub fn primitive_to_string(&mut self, value: Value) -> Str {
        if let Some(number) = value.as_number() {
            return self.number_to_string(number);
        } else if let Some(bigint) = value.as_bigint() {
            return self.new_string(&bigint.value.to_string());
        }
        value.as_string().unwrap_or_else(|| {
            text_of(match value {
                Value::NULL => names::NULL,
                Value::TRUE => names::TRUE,
                Value::FALSE => names::FALSE,
                _ => names::UNDEFINED,
            })
        })
    }

    pub fn number_to_string(&mut self, number: f64) -> Str {
        match crate::exact_int(number) {
            Some(int) => self.string_from_units(Units::Latin1(itoa::Buffer::new().format(int).as_bytes())),
            None => self.string_from_units(Units::Latin1(ryu_js::Buffer::new().format(number).as_bytes())),
        }
    }

    /// What the `ToPropertyKey` instruction gives.
    pub fn to_primitive_key(&mut self, value: Value, object: Value) -> JsResult {
        if object.is_nullish() { Ok(value) } else { self.to_primitive(value, Hint::String) }
    }
}
