//! Escaping text for patterns, and patterns for literals.

use crate::prelude::*;

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub fn escape_pattern(rt: &mut Runtime, source: Str) -> JsResult<Str> {
    if source.is_empty() {
        return Ok(rt.new_string("(?:)"));
    }
    let (mut out, mut is_escaped, mut in_class) = (StringBuilder::new(rt, source.len()), false, false);
    for unit in source.units(rt).iter() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let escape = match character {
            '/' if !in_class => Some("\\/"),
            '\n' => Some("\\n"),
            '\r' => Some("\\r"),
            '\u{2028}' => Some("\\u2028"),
            '\u{2029}' => Some("\\u2029"),
            _ => None,
        };
        match escape {
            Some(escape) => out.push_str(&escape[usize::from(is_escaped)..]),
            None => out.push(unit),
        }
        if !is_escaped {
            in_class = character == '[' || in_class && character != ']';
        }
        is_escaped = !is_escaped && character == '\\';
    }
    if out.units() == source.units(rt) { Ok(source) } else { out.finish(rt) }
}

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub fn escape(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = call.arg(0).as_string().ok_or_else(|| bad_value(rt, call.arg(0), "is not a string"))?;
    let mut out = StringBuilder::new(rt, string.len());
    for (index, decoded) in char::decode_utf16(string.units(rt).iter()).enumerate() {
        let code = decoded.clone().map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from);
        let is_space = u16::try_from(code).is_ok_and(|unit| Units::Utf16(&[unit]).trim(true, false).is_empty());
        let is_special =
            |plain: char| ",-=<>#&!%:;@~'`\"".contains(plain) || index == 0 && plain.is_ascii_alphanumeric();
        match decoded {
            Ok(syntax) if "^$\\.*+?()[]{}|/".contains(syntax) => out.push_units(Units::Latin1(&[b'\\', syntax as u8])),
            Ok('\t'..='\r') => out.push_units(Units::Latin1(&[b'\\', b"tnvfr"[code as usize - 9]])),
            Ok(plain) if !is_space && !is_special(plain) => out.push_code_point(code),
            _ if code <= 0xff => out.push_str(&format!("\\x{code:02x}")),
            _ => out.push_str(&format!("\\u{code:04x}")),
        }
    }
    out.finish(rt).map(Value::from)
}
