//! The JSON parser.
//!
//! Nearly all that it allocates ends up in the result, so it runs with collection off and keeps values in plain
//! vectors. A container is made once all of its members are known, at its final size and shape.

use super::scan::{Unit, plain_length};
use crate::prelude::*;
use crate::text::uri::read_hex;
use std::ops::Range;

const GUESS_COUNT: usize = 64;

/// Hears of each key, of the start of each container, and of each value once it is complete.
pub trait Listener {
    fn value(&mut self, _value: Value, _source: Range<usize>) {}
    fn key(&mut self, _key: Key) {}
    fn open(&mut self) {}
}

impl Listener for () {}

/// The parser stopped at its position for this reason.
enum Failure {
    Syntax(&'static str),
    Thrown(Throw),
}

type Parsed<T = Value> = Result<T, Failure>;

struct Parser<'a, U, L> {
    rt: &'a mut Runtime,
    text: &'a [U],
    at: usize,
    listener: &'a mut L,
    /// The members so far of all open arrays, and of all open objects.
    elements: Vec<Value>,
    fields: Vec<(Key, Value)>,
    /// By the hash of a key: the one that last followed it, with its quoted text.
    guesses: [Option<(Key, &'a [U])>; GUESS_COUNT],
    last_key: Key,
}

pub fn parse(rt: &mut Runtime, string: Str, listener: &mut impl Listener) -> JsResult {
    let units = string.units(rt);
    rt.collect_if_due();
    let (result, at) = rt.without_collecting(|rt| with_units!(units, |text| Parser::run(rt, text, listener)));
    result.map_err(|failure| match failure {
        Failure::Thrown(throw) => throw,
        Failure::Syntax(reason) => rt.syntax_error(describe_failure(units, at, reason)),
    })
}

fn describe_failure(text: Units, at: usize, reason: &str) -> String {
    if at >= text.len() && reason == UNEXPECTED {
        return "Unexpected end of JSON input".into();
    }
    let before = text.slice(0..at.min(text.len()));
    let is_newline = |unit: &u16| *unit == b'\n'.into();
    let line = before.iter().filter(is_newline).count() + 1;
    let column = before.iter().rev().take_while(|unit| !is_newline(unit)).count() + 1;
    let token = match text.get(at).filter(|_| reason == UNEXPECTED) {
        Some(0xfeff) => " (a byte order mark)".into(),
        Some(unit) => format!(" '{}'", Units::Utf16(&[unit])),
        None => String::new(),
    };
    format!("{reason}{token} in JSON at position {at} (line {line} column {column})")
}

const UNEXPECTED: &str = "Unexpected token";

impl<'a, U: Unit, L: Listener> Parser<'a, U, L> {
    fn run(rt: &'a mut Runtime, text: &'a [U], listener: &'a mut L) -> (Parsed, usize) {
        let (elements, fields, guesses) = (Vec::new(), Vec::new(), [None; _]);
        let mut parser = Parser { rt, text, at: 0, listener, elements, fields, guesses, last_key: Key::index(0) };
        let result = parser.value().and_then(|value| {
            parser.next_token();
            if parser.at == text.len() { Ok(value) } else { Err(Failure::Syntax("Unexpected text after the value")) }
        });
        (result, parser.at)
    }

    /// The unit here if it is Latin-1, and zero past the end.
    #[inline]
    fn peek(&self) -> u8 {
        self.text.get(self.at).map_or(0, |&unit| unit.into().min(0xff) as u8)
    }

    #[inline]
    fn eat(&mut self, expected: u8) -> bool {
        let found = self.peek() == expected;
        if found {
            self.at += 1;
        }
        found
    }

    #[inline]
    fn next_token(&mut self) -> u8 {
        let mut at = self.at;
        let token = loop {
            match self.text.get(at).map_or(0, |&unit| unit.into().min(0xff) as u8) {
                token @ 0x21.. => break token,
                b' ' | b'\n' | b'\r' | b'\t' => at += 1,
                token => break token,
            }
        };
        self.at = at;
        token
    }

    #[inline]
    fn eat_token(&mut self, expected: u8) -> bool {
        let found = self.next_token() == expected;
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    fn value(&mut self) -> Parsed {
        let (token, start) = (self.next_token(), self.at);
        let value = match token {
            b'"' => self.string(|rt, units| rt.string_from_units(units))?.into(),
            b'-' | b'0'..=b'9' => self.number()?,
            b'{' => self.object()?,
            b'[' => self.array()?,
            b't' => self.word(b"true", Value::TRUE)?,
            b'f' => self.word(b"false", Value::FALSE)?,
            b'n' => self.word(b"null", Value::NULL)?,
            _ => return Err(Failure::Syntax(UNEXPECTED)),
        };
        self.listener.value(value, start..self.at);
        Ok(value)
    }

    #[inline]
    fn word(&mut self, word: &[u8], value: Value) -> Parsed {
        if word.iter().all(|&letter| self.eat(letter)) { Ok(value) } else { Err(Failure::Syntax(UNEXPECTED)) }
    }

    fn open(&mut self) -> Parsed<()> {
        self.at += 1;
        self.listener.open();
        self.rt.check_stack().map_err(Failure::Thrown)
    }

    fn array(&mut self) -> Parsed {
        self.open()?;
        let first = self.elements.len();
        if !self.eat_token(b']') {
            loop {
                let element = self.value()?;
                self.elements.push(element);
                if self.eat_token(b']') {
                    break;
                } else if !self.eat(b',') {
                    return Err(Failure::Syntax("Expected ',' or ']' after array element"));
                } else if self.elements.len() >= Storage::MAX_CAPACITY {
                    return Err(Failure::Thrown(self.rt.range_error("Invalid array length")));
                }
            }
        }
        let array = self.rt.new_array(&self.elements[first..]);
        self.elements.truncate(first);
        Ok(array.into())
    }

    fn object(&mut self) -> Parsed {
        self.open()?;
        let (first, outer_key) = (self.fields.len(), self.last_key);
        // The first key inside a property is guessed apart from the key after that property.
        self.last_key = Key::index((outer_key.bits() >> 1) as u32 >> 1);
        if !self.eat_token(b'}') {
            loop {
                let key = self.key()?;
                self.listener.key(key);
                if !self.eat_token(b':') {
                    return Err(Failure::Syntax("Expected ':' after property name"));
                }
                let value = self.value()?;
                self.fields.push((key, value));
                if self.eat_token(b'}') {
                    break;
                } else if !self.eat(b',') {
                    return Err(Failure::Syntax("Expected ',' or '}' after property value"));
                }
            }
        }
        let object = self.rt.new_record(&self.fields[first..]);
        self.fields.truncate(first);
        self.last_key = outer_key;
        Ok(object.into())
    }

    #[inline]
    fn key(&mut self) -> Parsed<Key> {
        if self.next_token() != b'"' {
            return Err(Failure::Syntax("Expected double-quoted property name"));
        }
        let index = (self.last_key.bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - GUESS_COUNT.ilog2())) as usize;
        let start = self.at;
        self.last_key = match self.guesses[index] {
            Some((key, quoted)) if self.text[start..].starts_with(quoted) => {
                self.at += quoted.len();
                key
            }
            _ => {
                let key = self.string(|rt, units| rt.units_to_key(units))?;
                self.guesses[index] = Some((key, &self.text[start..self.at]));
                key
            }
        };
        Ok(self.last_key)
    }

    /// Passes a string's units to `make`.
    #[inline]
    fn string<T>(&mut self, make: impl FnOnce(&mut Runtime, Units) -> T) -> Parsed<T> {
        self.at += 1;
        let plain = self.plain_run();
        if self.eat(b'"') {
            return Ok(make(self.rt, plain));
        }
        self.unescape(plain).map(|text| make(self.rt, text.units()))
    }

    #[inline]
    fn plain_run(&mut self) -> Units<'a> {
        let rest = &self.text[self.at..];
        let length = plain_length(rest, false);
        self.at += length;
        U::units(&rest[..length])
    }

    /// The rest of a string that starts with `plain`.
    fn unescape(&mut self, plain: Units) -> Parsed<StringBuilder> {
        let mut text = StringBuilder::new(self.rt, plain.len() + 64);
        text.push_units(plain);
        while self.eat(b'\\') {
            let unit = match self.peek() {
                same @ (b'"' | b'\\' | b'/') => same.into(),
                b'b' => 8,
                b't' => 9,
                b'n' => 10,
                b'f' => 12,
                b'r' => 13,
                b'u' => {
                    let unit =
                        read_hex(U::units(self.text), self.at + 1, 4).ok_or(Failure::Syntax("Bad Unicode escape"))?;
                    self.at += 4;
                    unit
                }
                _ => return Err(Failure::Syntax("Bad escaped character")),
            };
            self.at += 1;
            text.push(unit);
            text.push_units(self.plain_run());
        }
        match self.eat(b'"') {
            true => Ok(text),
            false if self.at == self.text.len() => Err(Failure::Syntax("Unterminated string")),
            false => Err(Failure::Syntax("Bad control character in string literal")),
        }
    }

    /// Adds at least one digit to `sum`, which wraps if there are many.
    #[inline]
    fn digits(&mut self, mut sum: u64, missing: &'static str) -> Parsed<u64> {
        let mut at = self.at;
        while let Some(digit @ 0..=9) = self.text.get(at).map(|&unit| unit.into().wrapping_sub(b'0'.into())) {
            sum = sum.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        if std::mem::replace(&mut self.at, at) == at { Err(Failure::Syntax(missing)) } else { Ok(sum) }
    }

    fn number(&mut self) -> Parsed {
        const POWERS: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let (start, is_negative) = (self.at, self.eat(b'-'));
        let mut significand = if self.eat(b'0') { 0 } else { self.digits(0, "No number after minus sign")? };
        let mut places = 0;
        if self.eat(b'.') {
            let first = self.at;
            significand = self.digits(significand, "Unterminated fractional number")?;
            places = self.at - first;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits(0, "Exponent part is missing a number")?;
        } else if places == 0 && self.at - start < 10 && (significand != 0 || !is_negative) {
            return Ok(Value::int(if is_negative { -(significand as i32) } else { significand as i32 }));
        } else if self.at - start < POWERS.len() {
            // Both operands are exact, so the quotient is rounded once.
            let magnitude = significand as i64 as f64 / POWERS[places];
            return Ok(if is_negative { -magnitude } else { magnitude }.into());
        }
        Ok(Value::from(match U::units(&self.text[start..self.at]) {
            Units::Latin1(bytes) => fast_float2::parse(bytes).unwrap_or(f64::NAN),
            wide => string_to_number(wide),
        }))
    }
}
