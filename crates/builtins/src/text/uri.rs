//! Percent-encoding: the URI functions, `escape` and `unescape`.

use crate::prelude::*;

const fn function(name: &'static str, call: NativeFn) -> BuiltinSpec {
    shared_method(name, 1, call)
}

pub static DECODE_URI: BuiltinSpec = function("decodeURI", |rt, call| decode(rt, call, RESERVED));
pub static DECODE_COMPONENT: BuiltinSpec = function("decodeURIComponent", |rt, call| decode(rt, call, AsciiSet(0)));
pub static ENCODE_URI: BuiltinSpec =
    function("encodeURI", |rt, call| encode(rt, call, AsciiSet(UNRESERVED.0 | RESERVED.0)));
pub static ENCODE_COMPONENT: BuiltinSpec = function("encodeURIComponent", |rt, call| encode(rt, call, UNRESERVED));
pub static ESCAPE: BuiltinSpec = function("escape", escape);
pub static UNESCAPE: BuiltinSpec = function("unescape", unescape);

#[derive(Clone, Copy)]
struct AsciiSet(u128);

const WORD: AsciiSet = AsciiSet(0).with(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
const UNRESERVED: AsciiSet = WORD.with(b"-.!~*'()");
const RESERVED: AsciiSet = AsciiSet(0).with(b";/?:@&=+$,#");
const UNESCAPED: AsciiSet = WORD.with(b"@*+-./");
const PERCENT: u16 = b'%' as u16;

impl AsciiSet {
    const fn with(self, members: &[u8]) -> AsciiSet {
        match members {
            [] => self,
            [first, rest @ ..] => AsciiSet(self.0 | 1 << *first).with(rest),
        }
    }

    fn contains(self, code: u32) -> bool {
        code < 128 && self.0 >> code & 1 != 0
    }
}

fn malformed(rt: &mut Runtime) -> Throw {
    rt.throw_error(ErrorKind::Uri, "URI malformed")
}

fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}

fn push_escaped(out: &mut StringBuilder, byte: u8) {
    let [high, low] = hex_digits(byte);
    out.push_units(Units::Latin1(&[b'%', high, low]));
}

/// The value of `count` hexadecimal digits at `start`.
pub fn read_hex(text: Units, start: usize, count: usize) -> Option<u16> {
    let digit = |at| char::from_u32(text.get(at)?.into())?.to_digit(16);
    (start..start + count).try_fold(0, |sum, at| Some(sum << 4 | digit(at)? as u16))
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(rt: &mut Runtime, call: &Call, kept: AsciiSet) -> JsResult {
    let string = rt.to_string(call.arg(0))?;
    let text = string.units(rt);
    if text.iter().all(|unit| kept.contains(unit.into())) {
        return Ok(string.into());
    }
    let mut out = StringBuilder::new(rt, text.len() * 2);
    for decoded in char::decode_utf16(text.iter()) {
        match decoded.map_err(|_| malformed(rt))? {
            character if kept.contains(character.into()) => out.push(character as u16),
            character => character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push_escaped(&mut out, byte)),
        }
    }
    out.finish(rt).map(Value::from)
}

/// The character that escaped UTF-8 at `start` stands for.
fn read_escaped(text: Units, start: usize) -> Option<char> {
    let byte = |index: usize| {
        let at = start + index * 3;
        read_hex(text, at + 1, 2).filter(|_| text.at(at) == PERCENT).map(|byte| byte as u8)
    };
    let mut buffer = [byte(0)?; 4];
    let length = buffer[0].leading_ones().max(1) as usize;
    for (index, continuation) in buffer.get_mut(..length)?.iter_mut().enumerate().skip(1) {
        *continuation = byte(index)?;
    }
    std::str::from_utf8(&buffer[..length]).ok()?.chars().next()
}

/// Copies the first argument. At each `%`, `replace` appends something and gives the number of units that it took.
fn replace_escapes(
    rt: &mut Runtime,
    call: &Call,
    replace: impl Fn(&mut StringBuilder, Units, usize) -> Option<usize>,
) -> JsResult {
    let string = rt.to_string(call.arg(0))?;
    let text = string.units(rt);
    if text.iter().all(|unit| unit != PERCENT) {
        return Ok(string.into());
    }
    let (mut out, mut at) = (StringBuilder::new(rt, text.len()), 0);
    while let Some(unit) = text.get(at) {
        if unit == PERCENT {
            at += replace(&mut out, text, at).ok_or_else(|| malformed(rt))?;
        } else {
            out.push(unit);
            at += 1;
        }
    }
    out.finish(rt).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(rt: &mut Runtime, call: &Call, preserved: AsciiSet) -> JsResult {
    replace_escapes(rt, call, |out, text, at| {
        let character = read_escaped(text, at)?;
        if preserved.contains(character.into()) {
            out.push_units(text.slice(at..at + 3));
        } else {
            out.push_code_point(character.into());
        }
        Some(character.len_utf8() * 3)
    })
}

/// <https://tc39.es/ecma262/#sec-escape-string>
fn escape(rt: &mut Runtime, call: &Call) -> JsResult {
    let text = rt.to_string(call.arg(0))?.units(rt);
    let mut out = StringBuilder::new(rt, text.len());
    for unit in text.iter() {
        match unit.to_be_bytes() {
            _ if UNESCAPED.contains(unit.into()) => out.push(unit),
            [0, low] => push_escaped(&mut out, low),
            [high, low] => out.push_units(Units::Latin1([*b"%u", hex_digits(high), hex_digits(low)].as_flattened())),
        }
    }
    out.finish(rt).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
fn unescape(rt: &mut Runtime, call: &Call) -> JsResult {
    replace_escapes(rt, call, |out, text, at| {
        let (prefix, digits) = if text.get(at + 1) == Some(b'u'.into()) { (2, 4) } else { (1, 2) };
        let unit = read_hex(text, at + prefix, digits);
        out.push(unit.unwrap_or(PERCENT));
        Some(if unit.is_some() { prefix + digits } else { 1 })
    })
}
