//! Reading dates: the standard's form, and the free forms that browsers accept.

use super::calendar;
use super::format::MONTHS;
use super::zone::Zone;
use crate::prelude::*;
use smallvec::SmallVec;

/// <https://tc39.es/ecma262/#sec-date.parse>
pub fn parse(rt: &mut Runtime, string: Str) -> f64 {
    let text = string.units(rt);
    let Some(written) = standard(Cursor { text, at: 0 }).or_else(|| free_form(Cursor { text, at: 0 })) else {
        return f64::NAN;
    };
    let Written { date: [year, month, day], time: [hour, minute, second, ms], offset } = written;
    let is_end_of_day = written.time == [24, 0, 0, 0];
    if !((1..=12).contains(&month)
        && (1..=31).contains(&day)
        && (hour < 24 && minute < 60 && second < 60 || is_end_of_day))
    {
        return f64::NAN;
    }
    let time = calendar::join([year, month - 1, day, hour, minute, second, ms].map(f64::from));
    calendar::clip(offset.map_or_else(|| Zone::of(rt).to_utc(time), |minutes| time - f64::from(minutes) * 60_000.0))
}

/// A date as it was written, with its ranges unchecked.
#[derive(Clone, Copy)]
struct Written {
    date: [i32; 3],
    time: [i32; 4],
    /// In minutes, or `None` for local time.
    offset: Option<i32>,
}

struct Cursor<'a> {
    text: Units<'a>,
    at: usize,
}

impl Cursor<'_> {
    /// Beyond ASCII, a space if it is one, and otherwise a letter that is in no keyword.
    fn peek(&self) -> Option<u8> {
        let unit = self.text.get(self.at)?;
        let is_space = || Units::Utf16(&[unit]).trim(true, false).is_empty();
        Some(if unit < 128 {
            unit as u8
        } else if is_space() {
            b' '
        } else {
            b'q'
        })
    }

    fn take_if(&mut self, test: impl FnOnce(&u8) -> bool) -> Option<u8> {
        self.peek().filter(test).inspect(|_| self.at += 1)
    }

    fn eat(&mut self, expected: u8) -> bool {
        self.take_if(|byte| byte.eq_ignore_ascii_case(&expected)).is_some()
    }

    fn sign(&mut self) -> Option<i32> {
        self.take_if(|byte| matches!(byte, b'+' | b'-')).map(|sign| if sign == b'-' { -1 } else { 1 })
    }

    fn digit(&mut self) -> Option<i32> {
        self.take_if(u8::is_ascii_digit).map(|digit| (digit - b'0').into())
    }

    fn digits(&mut self, count: usize) -> Option<i32> {
        (0..count).try_fold(0, |sum, _| Some(sum * 10 + self.digit()?))
    }

    /// A run of digits, saturated beyond any year, and its length.
    fn number(&mut self) -> Option<(i32, usize)> {
        let (start, first) = (self.at, self.digit()?);
        let value = std::iter::from_fn(|| self.digit()).fold(first, |sum, digit| (sum * 10 + digit).min(9_999_999));
        Some((value, self.at - start))
    }

    /// What follows the seconds, in milliseconds.
    fn fraction(&mut self) -> Option<i32> {
        if !self.eat(b'.') {
            return Some(0);
        }
        let ms = self.digit()? * 100 + self.digit().unwrap_or(0) * 10 + self.digit().unwrap_or(0);
        self.number();
        Some(ms)
    }

    /// The rest of a parenthesized comment.
    fn skip_comment(&mut self) {
        let mut depth = 1;
        while let Some(byte) = self.take_if(|_| depth > 0) {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
        }
    }
}

/// <https://tc39.es/ecma262/#sec-date-time-string-format>
fn standard(mut text: Cursor) -> Option<Written> {
    let year = match text.sign() {
        Some(sign) => match text.digits(6)? {
            // Minus zero is no year, in any form.
            0 if sign < 0 => i32::MIN,
            year => sign * year,
        },
        None => text.digits(4)?,
    };
    let mut written = Written { date: [year, 1, 1], time: [0; 4], offset: Some(0) };
    for part in &mut written.date[1..] {
        if text.eat(b'-') {
            *part = text.digits(2)?;
        }
    }
    if text.eat(b'T') {
        written.time[0] = text.digits(2).filter(|_| text.eat(b':'))?;
        written.time[1] = text.digits(2)?;
        if text.eat(b':') {
            (written.time[2], written.time[3]) = (text.digits(2)?, text.fraction()?);
        }
        written.offset = match text.sign() {
            Some(sign) => {
                let hours = text.digits(2).filter(|&hours| hours < 24)?;
                text.eat(b':');
                Some(sign * (hours * 60 + text.digits(2).filter(|&minutes| minutes < 60)?))
            }
            None => text.eat(b'Z').then_some(0),
        };
    }
    text.peek().is_none().then_some(written)
}

/// The offset in hours of a zone's abbreviation.
fn named_zone(word: &[u8]) -> Option<i32> {
    Some(match word {
        b"z" | b"ut" | b"utc" | b"gmt" => 0,
        b"edt" => -4,
        b"est" | b"cdt" => -5,
        b"cst" | b"mdt" => -6,
        b"mst" | b"pdt" => -7,
        b"pst" => -8,
        _ => return None,
    })
}

/// Such as `March 9, 2014 8:15 PM`, `Tue, 02 Feb 2021 10:00:00 +0130`, `3/9/2014` and `2014-03-09 08:15:30`.
fn free_form(mut text: Cursor) -> Option<Written> {
    let mut numbers = SmallVec::<[i32; 3]>::new();
    let (mut month, mut time, mut offset) = (None, None::<[i32; 4]>, None);
    while let Some(byte) = text.peek() {
        if let Some((number, _)) = text.number() {
            if text.eat(b':') && time.is_none() {
                let minute = text.number().map_or(0, |(minute, _)| minute);
                let (second, ms) = if text.eat(b':') { (text.number()?.0, text.fraction()?) } else { (0, 0) };
                time = Some([number, minute, second, ms]);
            } else if numbers.len() < 3 {
                numbers.push(number);
                text.eat(b'-');
            } else {
                return None;
            }
        } else if byte.is_ascii_alphabetic() {
            let letters = std::iter::from_fn(|| text.take_if(u8::is_ascii_alphabetic));
            let word: SmallVec<[u8; 16]> = letters.map(|letter| letter.to_ascii_lowercase()).collect();
            let starts_with =
                |name: &&str| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()));
            let has_number = time.is_some() || !numbers.is_empty();
            if let Some(index) = MONTHS.iter().position(starts_with) {
                month = Some(index as i32 + 1);
                text.eat(b'-');
            } else if let (b"am" | b"pm", Some([hour @ 0..=12, ..])) = (&word[..], &mut time) {
                *hour = *hour % 12 + if word[0] == b'p' { 12 } else { 0 };
            } else if let Some(hours) = named_zone(&word).filter(|_| has_number) {
                offset = Some(hours * 60);
            } else if has_number || text.peek().is_some_and(|next| next.is_ascii_digit()) {
                // Other words, such as the weekday, may only come first.
                return None;
            }
        } else if let Some(sign) = text.sign() {
            if time.is_some() || offset == Some(0) {
                let (number, length) = text.number()?;
                offset = Some(
                    sign * match length {
                        _ if text.eat(b':') => number * 60 + text.number()?.0,
                        ..=2 => number * 60,
                        3..=4 => number / 100 * 60 + number % 100,
                        _ => return None,
                    },
                );
            } else if sign < 0 && month.is_some() && numbers.len() == 1 {
                // `toString` writes years before 0 so.
                numbers.push(-text.number().filter(|&(_, length)| length >= 4)?.0);
            } else if !numbers.is_empty() {
                return None;
            }
        } else if text.take_if(|_| true) == Some(b'(') {
            text.skip_comment();
        }
    }
    Some(Written { date: arrange(&numbers, month)?, time: time.unwrap_or_default(), offset })
}

/// Decides which number is the year, the month and the day. A missing year is 2001, as in V8.
fn arrange(numbers: &[i32], named_month: Option<i32>) -> Option<[i32; 3]> {
    let starts_with_day = (1..=31).contains(numbers.first()?);
    let [first, second, third] = [0, 1, 2].map(|index| numbers.get(index).copied().unwrap_or(1));
    let [year, month, day] = match (named_month, starts_with_day) {
        (Some(month), true) => [second, month, first],
        (Some(month), false) => [first, month, second],
        (None, true) => [third, first, second],
        (None, false) => [first, second, third],
    };
    let century = match year {
        0..50 => 2000,
        50..100 => 1900,
        _ => 0,
    };
    Some([century + year, month, day])
}
