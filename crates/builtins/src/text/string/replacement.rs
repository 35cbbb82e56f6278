//! What every kind of `replace` shares: `$` templates, and the assembly of the result.

use super::search::find;
use crate::prelude::*;
use std::ops::Range;

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub enum Replacement {
    Function(Value),
    Text(Str),
}

impl Replacement {
    #[inline]
    pub fn new(rt: &mut Runtime, value: Value) -> JsResult<Replacement> {
        if value.is_callable() { Ok(Replacement::Function(value)) } else { rt.to_string(value).map(Replacement::Text) }
    }
}

/// A part of a match that a template asks for.
pub enum Group<'a> {
    /// Zero is the whole match.
    Numbered(usize),
    Named(Units<'a>),
}

enum Reference {
    Dollar,
    Before,
    After,
    Numbered(usize),
    Named,
}

/// <https://tc39.es/ecma262/#sec-getsubstitution>
pub struct Template<'a> {
    text: Units<'a>,
    /// With where each stands in the text.
    references: Vec<(Range<usize>, Reference)>,
}

impl<'a> Template<'a> {
    /// `group_count` includes the whole match.
    #[inline(always)]
    pub fn new(text: Units<'a>, group_count: usize, has_names: bool) -> Template<'a> {
        let mut template = Template { text, references: Vec::new() };
        if with_units!(text, |units| units.iter().any(|&unit| u32::from(unit) == '$'.into())) {
            template.parse(group_count, has_names);
        }
        template
    }

    fn parse(&mut self, group_count: usize, mut has_names: bool) {
        let (text, mut from) = (self.text, 0);
        let byte = |at| text.get(at).and_then(|unit| u8::try_from(unit).ok());
        let digit = |at| byte(at).filter(u8::is_ascii_digit).map(|digit| usize::from(digit - b'0'));
        while let Some(at) = (from..text.len()).find(|&at| text.at(at) == b'$'.into()) {
            let reference = match byte(at + 1) {
                Some(b'$') => Some((at + 2, Reference::Dollar)),
                Some(b'&') => Some((at + 2, Reference::Numbered(0))),
                Some(b'`') => Some((at + 2, Reference::Before)),
                Some(b'\'') => Some((at + 2, Reference::After)),
                Some(b'<') if has_names => {
                    let close = find(text, Units::Latin1(b">"), at);
                    has_names = close.is_some();
                    close.map(|close| (close + 1, Reference::Named))
                }
                _ => digit(at + 1).and_then(|first| {
                    let both = digit(at + 2).map(|second| first * 10 + second).filter(|&both| both < group_count);
                    let (end, group) = both.map_or((at + 2, first), |both| (at + 3, both));
                    (1..group_count).contains(&group).then_some((end, Reference::Numbered(group)))
                }),
            };
            from = reference.as_ref().map_or(at + 1, |&(end, _)| end);
            self.references.extend(reference.map(|(end, reference)| (at..end, reference)));
        }
    }

    /// Appends the text for a match. `group` gives a group's text, which is empty if it did not match.
    #[inline]
    pub fn expand<'b>(
        &self,
        out: &mut StringBuilder,
        subject: Units,
        matched: Range<usize>,
        mut group: impl FnMut(Group) -> JsResult<Units<'b>>,
    ) -> JsResult<()> {
        let mut copied = 0;
        for (place, reference) in &self.references {
            out.push_units(self.text.slice(copied..place.start));
            copied = place.end;
            out.push_units(match *reference {
                Reference::Dollar => Units::Latin1(b"$"),
                Reference::Before => subject.slice(0..matched.start),
                Reference::After => subject.slice(matched.end.min(subject.len())..subject.len()),
                Reference::Numbered(number) => group(Group::Numbered(number))?,
                Reference::Named => group(Group::Named(self.text.slice(place.start + 2..place.end - 1)))?,
            });
        }
        out.push_units(self.text.slice(copied..self.text.len()));
        Ok(())
    }
}

/// A copy of a string in which some ranges are replaced, from left to right.
pub struct Splicer<'a> {
    string: Str,
    subject: Units<'a>,
    /// How much of the subject precedes `out` as a slice.
    head: usize,
    out: StringBuilder,
    /// How much of the subject has been dealt with.
    pub position: usize,
}

impl<'a> Splicer<'a> {
    /// An end this long is shared, not copied, so that taking tokens off a string takes linear time.
    const MIN_SHARED: usize = 256;

    #[inline(always)]
    pub fn new(rt: &mut Runtime, string: Str) -> Splicer<'a> {
        let out = StringBuilder::new(rt, string.len().min(2 * Splicer::MIN_SHARED) + 32);
        Splicer { string, subject: string.units(rt), head: 0, out, position: 0 }
    }

    /// Drops a range, and gives the builder to append its replacement to.
    #[inline(always)]
    pub fn remove(&mut self, rt: &mut Runtime, range: Range<usize>) -> JsResult<&mut StringBuilder> {
        rt.check_stack()?;
        if self.out.is_too_long() {
            return Err(rt.string_too_long());
        } else if self.position == 0 && range.start >= Splicer::MIN_SHARED && self.out.units().is_empty() {
            self.head = range.start;
        } else {
            self.out.push_units(self.subject.slice(self.position..range.start));
        }
        self.position = range.end;
        Ok(&mut self.out)
    }

    #[inline(always)]
    pub fn finish(mut self, rt: &mut Runtime) -> JsResult {
        let tail = self.position.min(self.subject.len())..self.subject.len();
        if self.head == 0 && tail.len() < Splicer::MIN_SHARED {
            self.out.push_units(self.subject.slice(tail));
            return self.out.finish(rt).map(Value::from);
        }
        let (head, middle) = (rt.substring(self.string, 0, self.head), self.out.finish(rt)?);
        let (start, tail) = (rt.concat(head, middle)?, rt.substring(self.string, tail.start, tail.end));
        rt.concat(start, tail).map(Value::from)
    }
}

/// Calls a replacer function, and gives its result as text.
#[inline]
pub fn call_replacer<'a>(rt: &mut Runtime, function: Value, args: &[Value]) -> JsResult<Units<'a>> {
    let result = rt.call(function, Value::UNDEFINED, args)?;
    Ok(rt.to_string(result)?.units(rt))
}
