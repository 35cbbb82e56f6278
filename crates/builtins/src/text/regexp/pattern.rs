//! Compiled patterns: their cache, running them, and the record of the last match.

use crate::prelude::*;
use kickdown_regexp::{Flags, Limits, NativeCode, Outcome, Regex, Scratch, Subject, UNSET};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// The cache holds up to two generations of this many patterns, or of this much source.
const GENERATION_COUNT: usize = 256;
const GENERATION_UNITS: usize = 1 << 18;

/// What all regular expressions with one source and one set of flags share. Scripts never see it.
pub type Pattern = Gc<Custom<Compiled>>;

pub struct Compiled {
    pub source: Str,
    pub regex: Regex,
    /// The keys for [`Regex::group_names`].
    pub names: List,
    matcher: Rc<Matcher>,
}

impl ObjectData for Compiled {}

/// Twice what its parts add up to, for the allocator's share, its machine code, and what it grows by on first use.
fn approximate_bytes(regex: &Regex) -> usize {
    2 * regex.heap_size()
}

/// The most that the backtrack stack may take where the memory limit is no tighter.
const MAX_STACK_BYTES: usize = 128 << 20;

fn max_stack_bytes(rt: &Runtime) -> usize {
    MAX_STACK_BYTES.min(rt.memory_limit() / 3)
}

impl Trace for Compiled {
    fn trace(&self, tracer: &mut Tracer) {
        self.source.trace(tracer);
        self.names.trace(tracer);
        tracer.outside_bytes(approximate_bytes(&self.regex));
    }
}

/// One for each runtime. What a match leaves here is both its result and the legacy properties of `RegExp`.
pub struct Matcher {
    scratch: RefCell<Scratch>,
    pub group_count: Cell<usize>,
    pub subject: Cell<Str>,
    /// `RegExp.input`, which a script can set.
    pub input: Cell<Str>,
}

impl Matcher {
    pub fn of(rt: &mut Runtime) -> Rc<Matcher> {
        let native_code = if rt.jit.is_some() { NativeCode::WhenWarm } else { NativeCode::Never };
        let mut scratch = Scratch::new(native_code);
        scratch.set_max_stack_bytes(max_stack_bytes(rt));
        let create = || Matcher {
            scratch: RefCell::new(scratch),
            group_count: Cell::new(1),
            subject: Cell::new(JsString::EMPTY),
            input: Cell::new(JsString::EMPTY),
        };
        crate::state::of(rt).text.patterns.matcher.get_or_insert_with(|| Rc::new(create())).clone()
    }

    /// Where a group of the last match lies.
    #[inline]
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        let scratch = self.scratch.borrow();
        let (&start, &end) = (scratch.captures().get(2 * number)?, scratch.captures().get(2 * number + 1)?);
        (start != UNSET).then_some(start as usize..end as usize)
    }

    /// A group's text, or `undefined`.
    #[inline]
    pub fn group_value(&self, rt: &mut Runtime, number: usize) -> Value {
        self.group(number).map_or(Value::UNDEFINED, |at| rt.substring(self.subject.get(), at.start, at.end).into())
    }
}

impl Compiled {
    #[inline]
    pub fn has(&self, flag: Flags) -> bool {
        self.regex.flags().contains(flag)
    }

    /// Holds this pattern's groups from its match until the next match of any pattern.
    #[inline]
    pub fn last_match(&self) -> &Matcher {
        &self.matcher
    }

    /// The first match from `start` on, or with `sticky` only at `start`.
    #[inline(always)]
    pub fn find(&self, rt: &mut Runtime, string: Str, start: usize, sticky: bool) -> JsResult<Option<Range<usize>>> {
        Ok(if start <= string.len() && self.search(rt, string, start, sticky)? { self.matcher.group(0) } else { None })
    }

    fn search(&self, rt: &mut Runtime, string: Str, start: usize, sticky: bool) -> JsResult<bool> {
        let subject = match string.units(rt) {
            Units::Latin1(units) => Subject::Latin1(units),
            Units::Utf16(units) => Subject::Utf16(units),
        };
        let matcher = &*self.matcher;
        loop {
            let limits = Limits { interrupt: rt.interrupt_word(), stack_limit: rt.stack_limit() };
            let outcome = self.regex.find(sticky, &mut matcher.scratch.borrow_mut(), subject, start, limits);
            match outcome {
                Outcome::Match => {
                    matcher.group_count.set(self.regex.capture_count());
                    matcher.subject.set(string);
                    matcher.input.set(string);
                    return Ok(true);
                }
                Outcome::NoMatch => return Ok(false),
                Outcome::Interrupted => rt.check_stack()?,
                Outcome::OutOfStack if max_stack_bytes(rt) < MAX_STACK_BYTES => {
                    return Err(rt.terminate(kickdown_runtime::Termination::OutOfMemory));
                }
                Outcome::OutOfStack => return Err(rt.range_error("Regular expression ran out of stack")),
            }
        }
    }

    /// Of the groups that bear the name with this index, the one that took part in the last match, or else the first.
    pub fn named_group(&self, index: usize) -> usize {
        let groups = &self.regex.group_names()[index].groups;
        *groups.iter().find(|&&group| self.matcher.group(group as usize).is_some()).unwrap_or(&groups[0]) as usize
    }
}

/// The patterns that were used lately, by their interned sources and their flags.
#[derive(Default)]
pub struct Patterns {
    recent: FxHashMap<(Str, Flags), Pattern>,
    recent_units: usize,
    older: FxHashMap<(Str, Flags), Pattern>,
    matcher: Option<Rc<Matcher>>,
}

impl Trace for Patterns {
    fn trace(&self, tracer: &mut Tracer) {
        self.recent.values().chain(self.older.values()).for_each(|pattern| pattern.trace(tracer));
        if let Some(matcher) = &self.matcher {
            [matcher.subject.get(), matcher.input.get()].trace(tracer);
        }
    }
}

impl Patterns {
    fn insert(&mut self, pattern: Pattern) -> Pattern {
        if self.recent.len() >= GENERATION_COUNT || self.recent_units >= GENERATION_UNITS {
            (self.older, self.recent_units) = (std::mem::take(&mut self.recent), 0);
        }
        self.recent_units += pattern.source.len();
        self.recent.insert((pattern.source, pattern.regex.flags()), pattern);
        pattern
    }
}

fn invalid(source: impl std::fmt::Display, flags: Flags, error: kickdown_regexp::Error) -> String {
    format!("Invalid regular expression: /{source}/{flags}: {error}")
}

pub fn parse_flags(rt: &mut Runtime, letters: Units) -> JsResult<Flags> {
    Flags::parse(letters.iter()).ok_or_else(|| {
        rt.syntax_error(format!(
            "Invalid flags supplied to RegExp constructor '{}'",
            letters.slice(0..letters.len().min(100))
        ))
    })
}

pub fn compile(rt: &mut Runtime, source: Str, flags: Flags) -> JsResult<Pattern> {
    let source = rt.intern(source);
    let cache = &mut crate::state::of(rt).text.patterns;
    if let Some(&pattern) = cache.recent.get(&(source, flags)) {
        return Ok(pattern);
    } else if let Some(pattern) = cache.older.remove(&(source, flags)) {
        return Ok(cache.insert(pattern));
    }
    let regex = Regex::new(&source.units(rt).iter().collect::<Vec<_>>(), flags, rt.stack_limit()).map_err(|error| {
        let message = invalid(rt.describe_text(source.into()), flags, error);
        rt.syntax_error(message)
    })?;
    let (matcher, mut names) = (Matcher::of(rt), List::new());
    for group in regex.group_names() {
        let key = rt.units_to_key(Units::Utf16(&group.name));
        names.push(rt, key.to_value())?;
    }
    rt.count_tenured_bytes(approximate_bytes(&regex));
    let pattern = rt.new_custom(None, Compiled { source, regex, names, matcher });
    Ok(crate::state::of(rt).text.patterns.insert(pattern))
}

pub fn validate_regexp(source: &[u8], flags: &str, stack_limit: usize) -> Result<(), String> {
    let flags = Flags::parse(flags.chars()).ok_or("Invalid regular expression flags")?;
    let text = kickdown_bytecode::Text::from_wtf8(source);
    let units = Units::from(&text);
    kickdown_regexp::validate(&units.iter().collect::<Vec<_>>(), flags, stack_limit)
        .map_err(|error| invalid(units, flags, error))
}

pub fn compile_regexp(rt: &mut Runtime, source: Str, flags: &str) -> JsResult {
    let flags = parse_flags(rt, Units::Latin1(flags.as_bytes()))?;
    compile(rt, source, flags).map(Value::from)
}

pub fn instantiate_regexp(rt: &mut Runtime, pattern: Value) -> Obj {
    rt.new_regexp::<Pattern>(None, pattern.data().expect("it came from `compile_regexp`"))
}
