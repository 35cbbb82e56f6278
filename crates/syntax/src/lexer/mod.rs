//! Turns bytes into tokens, one at a time and without allocating.
//!
//! The lexer knows nothing of the grammar. Where a token depends on it (regular expressions, the text of
//! templates), the parser asks for a rescan. Literals are only delimited here; `literals` gives their values.

pub(crate) mod literals;

use crate::names::{Interner, Name};
use crate::text::{code_point_at, push_code_point};
use crate::token::{Kind, Token};

const IDENTIFIER_PART: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'$' || byte == b'_';
        byte += 1;
    }
    table
};

const UNEXPECTED: &str = "Invalid or unexpected token";

fn is_identifier_start(code: u32) -> bool {
    char::from_u32(code).is_some_and(|c| c == '$' || c == '_' || unicode_id_start::is_id_start(c))
}

fn is_identifier_part(code: u32) -> bool {
    char::from_u32(code)
        .is_some_and(|c| matches!(c, '$' | '\u{200c}' | '\u{200d}') || unicode_id_start::is_id_continue(c))
}

fn is_unicode_space(code: u32) -> bool {
    matches!(code, 0xa0 | 0x1680 | 0x2000..=0x200a | 0x202f | 0x205f | 0x3000 | 0xfeff)
}

fn starts_with_line_terminator(bytes: &[u8]) -> bool {
    matches!(bytes, [b'\n' | b'\r', ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..])
}

pub(crate) struct Lexer<'s> {
    pub source: &'s [u8],
    pub names: Interner,
    pub token: Token,
    /// Why the token is `Kind::Invalid`.
    pub problem: &'static str,
    html_comments: bool,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s [u8], start: u32, html_comments: bool) -> Lexer<'s> {
        let token =
            Token { kind: Kind::End, after_newline: false, irregular: false, name: Name::EMPTY, start, end: start };
        let mut lexer = Lexer { source, names: Interner::new(), token, problem: UNEXPECTED, html_comments };
        let unmarked = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        if start == 0 && unmarked.starts_with(b"#!") {
            lexer.token.end = lexer.line_end(0) as u32;
        }
        lexer
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.source.get(at).copied().unwrap_or(0)
    }

    /// The token after the current one.
    pub fn peek(&mut self) -> Token {
        self.token_after(self.token)
    }

    pub fn token_after(&mut self, token: Token) -> Token {
        let current = std::mem::replace(&mut self.token, token);
        self.advance();
        std::mem::replace(&mut self.token, current)
    }

    /// Scans the token that follows `self.token.end`.
    pub fn advance(&mut self) {
        let mut at = self.token.end as usize;
        let at_start = at == 0;
        self.token.after_newline = false;
        self.token.irregular = false;
        let (kind, end) = loop {
            let Some(&byte) = self.source.get(at) else { break (Kind::End, at) };
            break match byte {
                b' ' | b'\t' | 0xb | 0xc => {
                    at += 1;
                    continue;
                }
                b'\n' | b'\r' => {
                    self.token.after_newline = true;
                    at += 1;
                    while self.byte(at) == b' ' {
                        at += 1;
                    }
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'$' | b'_' => self.identifier(at),
                b'(' => (Kind::LeftParen, at + 1),
                b')' => (Kind::RightParen, at + 1),
                b'{' => (Kind::LeftBrace, at + 1),
                b'}' => (Kind::RightBrace, at + 1),
                b'[' => (Kind::LeftBracket, at + 1),
                b']' => (Kind::RightBracket, at + 1),
                b';' => (Kind::Semicolon, at + 1),
                b',' => (Kind::Comma, at + 1),
                b':' => (Kind::Colon, at + 1),
                b'~' => (Kind::Tilde, at + 1),
                b'`' => (Kind::Backtick, at + 1),
                b'0'..=b'9' => self.number(at),
                b'"' | b'\'' => self.string(at, byte),
                b'.' => match self.byte(at + 1) {
                    b'0'..=b'9' => self.number(at),
                    b'.' if self.byte(at + 2) == b'.' => (Kind::Ellipsis, at + 3),
                    _ => (Kind::Dot, at + 1),
                },
                b'/' if self.byte(at + 1) == b'/' => {
                    at = self.line_end(at + 2);
                    continue;
                }
                b'/' if self.byte(at + 1) == b'*' => match self.block_comment(at + 2) {
                    Some(end) => {
                        at = end;
                        continue;
                    }
                    None => self.invalid("Unterminated comment", at + 2),
                },
                b'<' | b'-' if self.is_html_comment(at, at_start) => {
                    at = self.line_end(at);
                    continue;
                }
                b'#' => match self.unusual_identifier(at, at + 1) {
                    (Kind::Invalid, end) => (Kind::Invalid, end),
                    (_, end) => (Kind::PrivateName, end),
                },
                b'\\' => self.unusual_identifier(at, at),
                0x80.. => {
                    let (code, length) = code_point_at(self.source, at);
                    let is_newline = matches!(code, 0x2028 | 0x2029);
                    if is_newline || is_unicode_space(code) {
                        self.token.after_newline |= is_newline;
                        at += length;
                        continue;
                    }
                    self.unusual_identifier(at, at)
                }
                _ => self.operator(at),
            };
        };
        self.token.kind = kind;
        self.token.start = at as u32;
        self.token.end = end as u32;
    }

    #[cold]
    fn invalid(&mut self, problem: &'static str, end: usize) -> (Kind, usize) {
        self.problem = problem;
        (Kind::Invalid, end.min(self.source.len()))
    }

    fn is_html_comment(&self, at: usize, at_start: bool) -> bool {
        let rest = &self.source[at..];
        self.html_comments
            && (rest.starts_with(b"<!--") || rest.starts_with(b"-->") && (self.token.after_newline || at_start))
    }

    #[inline]
    fn operator(&mut self, at: usize) -> (Kind, usize) {
        let (kind, length) = match self.source[at..] {
            [b'=', b'=', b'=', ..] => (Kind::StrictEqual, 3),
            [b'=', b'=', ..] => (Kind::Equal, 2),
            [b'=', b'>', ..] => (Kind::Arrow, 2),
            [b'=', ..] => (Kind::Assign, 1),
            [b'!', b'=', b'=', ..] => (Kind::StrictNotEqual, 3),
            [b'!', b'=', ..] => (Kind::NotEqual, 2),
            [b'!', ..] => (Kind::Not, 1),
            [b'+', b'+', ..] => (Kind::PlusPlus, 2),
            [b'+', b'=', ..] => (Kind::PlusAssign, 2),
            [b'+', ..] => (Kind::Plus, 1),
            [b'-', b'-', ..] => (Kind::MinusMinus, 2),
            [b'-', b'=', ..] => (Kind::MinusAssign, 2),
            [b'-', ..] => (Kind::Minus, 1),
            [b'*', b'*', b'=', ..] => (Kind::StarStarAssign, 3),
            [b'*', b'*', ..] => (Kind::StarStar, 2),
            [b'*', b'=', ..] => (Kind::StarAssign, 2),
            [b'*', ..] => (Kind::Star, 1),
            [b'/', b'=', ..] => (Kind::SlashAssign, 2),
            [b'/', ..] => (Kind::Slash, 1),
            [b'%', b'=', ..] => (Kind::PercentAssign, 2),
            [b'%', ..] => (Kind::Percent, 1),
            [b'^', b'=', ..] => (Kind::CaretAssign, 2),
            [b'^', ..] => (Kind::Caret, 1),
            [b'&', b'&', b'=', ..] => (Kind::AndAndAssign, 3),
            [b'&', b'&', ..] => (Kind::AndAnd, 2),
            [b'&', b'=', ..] => (Kind::AmpersandAssign, 2),
            [b'&', ..] => (Kind::Ampersand, 1),
            [b'|', b'|', b'=', ..] => (Kind::OrOrAssign, 3),
            [b'|', b'|', ..] => (Kind::OrOr, 2),
            [b'|', b'=', ..] => (Kind::BarAssign, 2),
            [b'|', ..] => (Kind::Bar, 1),
            [b'?', b'?', b'=', ..] => (Kind::CoalesceAssign, 3),
            [b'?', b'?', ..] => (Kind::Coalesce, 2),
            [b'?', b'.', ..] if !self.byte(at + 2).is_ascii_digit() => (Kind::QuestionDot, 2),
            [b'?', ..] => (Kind::Question, 1),
            [b'<', b'<', b'=', ..] => (Kind::ShiftLeftAssign, 3),
            [b'<', b'<', ..] => (Kind::ShiftLeft, 2),
            [b'<', b'=', ..] => (Kind::LessEqual, 2),
            [b'<', ..] => (Kind::Less, 1),
            [b'>', b'>', b'>', b'=', ..] => (Kind::ShiftRightUnsignedAssign, 4),
            [b'>', b'>', b'>', ..] => (Kind::ShiftRightUnsigned, 3),
            [b'>', b'>', b'=', ..] => (Kind::ShiftRightAssign, 3),
            [b'>', b'>', ..] => (Kind::ShiftRight, 2),
            [b'>', b'=', ..] => (Kind::GreaterEqual, 2),
            [b'>', ..] => (Kind::Greater, 1),
            _ => return self.invalid(UNEXPECTED, at + 1),
        };
        (kind, at + length)
    }

    fn line_end(&self, mut at: usize) -> usize {
        while let Some(offset) = memchr::memchr3(b'\n', b'\r', 0xe2, &self.source[at..]) {
            at += offset;
            if starts_with_line_terminator(&self.source[at..]) {
                return at;
            }
            at += 1;
        }
        self.source.len()
    }

    fn block_comment(&mut self, start: usize) -> Option<usize> {
        let rest = &self.source[start..];
        let length = memchr::memchr_iter(b'/', rest).find(|&slash| slash > 0 && rest[slash - 1] == b'*')?;
        if !self.token.after_newline {
            self.token.after_newline = (0..length).any(|at| starts_with_line_terminator(&rest[at..]));
        }
        Some(start + length + 1)
    }

    #[inline(always)]
    fn identifier(&mut self, start: usize) -> (Kind, usize) {
        let rest = &self.source[start..];
        let length = rest.iter().position(|&byte| !IDENTIFIER_PART[usize::from(byte)]).unwrap_or(rest.len());
        if matches!(rest.get(length), Some(b'\\' | 0x80..)) {
            return self.unusual_identifier(start, start);
        }
        self.token.name = self.names.intern(&rest[..length]);
        (self.token.name.keyword().unwrap_or(Kind::Identifier), start + length)
    }

    /// A name with escapes, non-ASCII letters, or a `#` between `start` and `first`.
    #[cold]
    fn unusual_identifier(&mut self, start: usize, first: usize) -> (Kind, usize) {
        let mut text = self.source[start..first].to_vec();
        let mut at = first;
        while at < self.source.len() {
            let allowed = if at == first { is_identifier_start } else { is_identifier_part };
            let (mut code, mut length) = code_point_at(self.source, at);
            if code == u32::from(b'\\') {
                match self.source[at + 1..].strip_prefix(b"u").and_then(literals::unicode_escape) {
                    Some((escaped, digits)) if allowed(escaped) => (code, length) = (escaped, digits + 2),
                    _ => return self.invalid("Invalid Unicode escape sequence", at + 1),
                }
                self.token.irregular = true;
            } else if !allowed(code) {
                break;
            }
            push_code_point(&mut text, code);
            at += length;
        }
        if at == first {
            return self.invalid(UNEXPECTED, start + code_point_at(self.source, start).1);
        }
        self.token.name = self.names.intern(&text);
        match self.token.name.keyword() {
            Some(_) if self.token.irregular => (Kind::EscapedKeyword, at),
            keyword => (keyword.unwrap_or(Kind::Identifier), at),
        }
    }

    /// Skips digits and the separators between them.
    fn digits(&self, mut at: usize, radix: u32) -> usize {
        let is_digit = |at| char::from(self.byte(at)).is_digit(radix);
        while is_digit(at) {
            at += if self.byte(at + 1) == b'_' && is_digit(at + 2) { 2 } else { 1 };
        }
        at
    }

    fn number(&mut self, start: usize) -> (Kind, usize) {
        let radix = literals::radix_of(&self.source[start..]);
        let mut is_decimal = radix == 10;
        let mut at;
        if !is_decimal {
            at = self.digits(start + 2, radix);
            if at == start + 2 {
                return self.invalid(UNEXPECTED, at);
            }
        } else if self.byte(start) == b'0' {
            at = start + 1;
            while self.byte(at).is_ascii_digit() {
                at += 1;
            }
            self.token.irregular = at > start + 1;
            is_decimal = !literals::is_legacy_octal(&self.source[start..at]);
        } else {
            at = self.digits(start, 10);
        }
        let mut kind = Kind::Number;
        if self.byte(at) == b'n' && !self.token.irregular {
            kind = Kind::BigInt;
            at += 1;
        } else if is_decimal {
            if self.byte(at) == b'.' {
                at = self.digits(at + 1, 10);
            }
            if self.byte(at) | 0x20 == b'e' {
                let exponent = at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-'));
                at = self.digits(exponent, 10);
                if at == exponent {
                    return self.invalid(UNEXPECTED, at);
                }
            }
        }
        let next = self.byte(at);
        if IDENTIFIER_PART[usize::from(next)]
            || next == b'\\'
            || next >= 0x80 && is_identifier_start(code_point_at(self.source, at).0)
        {
            return self.invalid(UNEXPECTED, at);
        }
        (kind, at)
    }

    fn string(&mut self, start: usize, quote: u8) -> (Kind, usize) {
        let mut at = start + 1;
        loop {
            match self.source.get(at) {
                Some(&byte) if byte == quote => return (Kind::String, at + 1),
                Some(b'\\') => {
                    self.token.irregular = true;
                    at += if self.source[at + 1..].starts_with(b"\r\n") { 3 } else { 2 };
                }
                None | Some(b'\n' | b'\r') => return self.invalid("Unterminated string", at),
                Some(_) => at += 1,
            }
        }
    }

    /// Extends the current `/` or `/=` over a regular expression, and gives its body and flags.
    pub fn rescan_regexp(&mut self) -> Option<(&'s [u8], &'s [u8])> {
        let start = self.token.start as usize + 1;
        let (mut at, mut in_class, mut escaped) = (start, false, false);
        loop {
            let byte = *self.source.get(at)?;
            if starts_with_line_terminator(&self.source[at..]) {
                return None;
            }
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => break,
                _ => {}
            }
            at += 1;
        }
        let mut end = at + 1;
        while IDENTIFIER_PART[usize::from(self.byte(end))] {
            end += 1;
        }
        self.token.end = end as u32;
        Some((&self.source[start..at], &self.source[at + 1..end]))
    }

    /// Extends the current `` ` `` or `}` over template text. Gives the text, and whether it ends the template.
    pub fn rescan_template(&mut self) -> Option<(&'s [u8], bool)> {
        let start = self.token.end as usize;
        let mut at = start;
        let is_last = loop {
            match *self.source.get(at)? {
                b'`' => break true,
                b'$' if self.byte(at + 1) == b'{' => break false,
                b'\\' => at += 2,
                _ => at += 1,
            }
        };
        self.token.end = at as u32 + if is_last { 1 } else { 2 };
        Some((&self.source[start..at], is_last))
    }
}
