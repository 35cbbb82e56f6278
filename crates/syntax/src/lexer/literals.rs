//! The values of literals that the lexer has delimited.

use crate::text::push_code_point;

pub fn radix_of(text: &[u8]) -> u32 {
    match text {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => 10,
    }
}

pub fn is_legacy_octal(text: &[u8]) -> bool {
    text.len() > 1 && text[0] == b'0' && text.iter().all(|byte| matches!(byte, b'0'..=b'7'))
}

pub fn number(text: &[u8]) -> f64 {
    match radix_of(text) {
        10 if is_legacy_octal(text) => power_of_two_digits(text, 8),
        10 if text.len() < 10 && text.iter().all(u8::is_ascii_digit) => {
            f64::from(text.iter().fold(0, |value, byte| value * 10 + u32::from(byte - b'0')))
        }
        10 if text.contains(&b'_') => number(&text.iter().copied().filter(|&byte| byte != b'_').collect::<Vec<_>>()),
        10 => fast_float2::parse(text).unwrap_or(f64::NAN),
        radix => power_of_two_digits(&text[2..], radix),
    }
}

/// Rounds once: digits past the leading 120 bits only matter for being nonzero.
fn power_of_two_digits(digits: &[u8], radix: u32) -> f64 {
    let (mut leading, mut scale) = (0u128, 1f64);
    for digit in digits.iter().filter_map(|&byte| char::from(byte).to_digit(radix)) {
        if leading >> 120 == 0 {
            leading = leading * u128::from(radix) + u128::from(digit);
        } else {
            leading |= u128::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    leading as f64 * scale
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    digits
        .iter()
        .try_fold(0, |value, &byte| Some(value * 16 + char::from(byte).to_digit(16)?).filter(|&v| v < 0x110000))
}

/// The code point and length of what follows a `\u`.
pub fn unicode_escape(text: &[u8]) -> Option<(u32, usize)> {
    let Some(braced) = text.strip_prefix(b"{") else { return Some((hexadecimal(text.get(..4)?)?, 4)) };
    let length = braced.iter().position(|byte| !byte.is_ascii_hexdigit())?;
    (length > 0 && braced[length] == b'}').then_some((hexadecimal(&braced[..length])?, length + 2))
}

/// Template text with its line ends normalized.
pub fn raw(text: &[u8]) -> Vec<u8> {
    let kept = (0..text.len()).filter(|&at| !text[at..].starts_with(b"\r\n"));
    kept.map(|at| if text[at] == b'\r' { b'\n' } else { text[at] }).collect()
}

/// Resolves the escapes of a string or of template text.
pub fn cook(text: &[u8], allow_octal: bool) -> Result<Vec<u8>, &'static str> {
    let mut cooked = Vec::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let (code, length) = match *rest {
            [b'\r', b'\n', ..] => (0xa, 2),
            [b'\r', ..] => (0xa, 1),
            [b'\\', b'\r', b'\n', ref after @ ..]
            | [b'\\', b'\r' | b'\n', ref after @ ..]
            | [b'\\', 0xe2, 0x80, 0xa8 | 0xa9, ref after @ ..] => {
                rest = after;
                continue;
            }
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', b't', ..] => (9, 2),
            [b'\\', b'n', ..] => (0xa, 2),
            [b'\\', b'v', ..] => (0xb, 2),
            [b'\\', b'f', ..] => (0xc, 2),
            [b'\\', b'r', ..] => (0xd, 2),
            [b'\\', b'x', ..] => {
                (rest.get(2..4).and_then(hexadecimal).ok_or("Invalid hexadecimal escape sequence")?, 4)
            }
            [b'\\', b'u', ..] => {
                let (code, length) = unicode_escape(&rest[2..]).ok_or("Invalid Unicode escape sequence")?;
                (code, length + 2)
            }
            [b'\\', b'0', ..] if !rest.get(2).is_some_and(u8::is_ascii_digit) => (0, 2),
            [b'\\', b'0'..=b'9', ..] if !allow_octal => {
                return Err("Octal escape sequences are not allowed in strict mode or in templates");
            }
            [b'\\', first @ b'0'..=b'7', ..] => {
                let digits = rest[1..].iter().take(if first < b'4' { 3 } else { 2 });
                let digits = digits.map_while(|&byte| char::from(byte).to_digit(8));
                digits.fold((0, 1), |(code, length), digit| (code * 8 + digit, length + 1))
            }
            [b'\\', byte, ref after @ ..] | [byte, ref after @ ..] => {
                cooked.push(byte);
                rest = after;
                continue;
            }
            [] => break,
        };
        push_code_point(&mut cooked, code);
        rest = &rest[length..];
    }
    Ok(cooked)
}
