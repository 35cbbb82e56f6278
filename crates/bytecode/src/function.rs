//! What the emitter produces for a function.

use crate::compile::Body;
use crate::{EvalSite, Reg, Source};
use std::ops::Range;
use std::sync::Arc;

/// The most values that `NewObject` or `NewArray` takes.
pub const MAX_LITERAL_VALUES: usize = 64;

/// A string's code units. It is `Latin1` whenever they all fit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

impl Text {
    pub fn from_wtf8(bytes: &[u8]) -> Text {
        if bytes.is_ascii() {
            return Text::Latin1(bytes.into());
        }
        let units = kickdown_syntax::text::to_utf16(bytes);
        let narrow: Result<_, _> = units.iter().map(|&unit| u8::try_from(unit)).collect();
        narrow.map_or_else(|_| Text::Utf16(units.into()), Text::Latin1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// The top level of a script, an `eval` or a module.
    TopLevel,
    /// A declaration or expression. Unless it is async or a generator, it is also a constructor.
    Normal,
    Arrow,
    /// Also accessors and class initializers.
    Method,
    /// Its own code throws when there is no `new.target`, as does a derived one's.
    BaseConstructor,
    DerivedConstructor,
}

/// What is known of a function before it is compiled: enough to make closures of it, and to compile it later.
#[derive(Debug)]
pub struct FunctionInfo {
    pub source: Arc<Source>,
    /// The text that `toString` gives.
    pub span: Range<u32>,
    /// The value of the `name` property.
    pub name: Text,
    /// The value of the `length` property.
    pub length: u16,
    pub kind: FunctionKind,
    pub is_strict: bool,
    pub is_async: bool,
    pub is_generator: bool,
    pub(crate) body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Text),
    /// Digits with no prefix, sign or separator.
    BigInt {
        digits: Box<str>,
        radix: u32,
    },
}

/// A context's slots: the first `lexical_count` start as the hole, the others as `undefined`.
#[derive(Clone, Copy, Debug)]
pub struct ContextLayout {
    pub slot_count: u32,
    pub lexical_count: u32,
}

#[derive(Clone, Debug)]
pub struct SwitchTable {
    pub first_case: i32,
    /// The offset in the code for each case from `first_case` on, always forward. A gap holds the offset of the
    /// instruction after the switch.
    pub targets: Box<[u32]>,
}

#[derive(Clone, Debug)]
pub struct RegExpLiteral {
    pub pattern: Text,
    pub flags: Box<str>,
}

/// One string of a tagged template. A bad escape leaves it without a cooked value.
#[derive(Clone, Debug)]
pub struct TemplateString {
    pub cooked: Option<Text>,
    pub raw: Text,
}

/// An exception thrown in `covers` is put in `exception`, and control goes to `target`.
#[derive(Clone, Debug)]
pub struct Handler {
    pub covers: Range<u32>,
    pub target: u32,
    pub exception: Reg,
}

#[derive(Clone, Debug)]
pub struct ResumePoint {
    /// Where the dispatch after `Resume` arrives.
    pub target: u32,
    /// The registers that are live there.
    pub live: Box<[Reg]>,
}

/// The source position of the instructions from `pc` up to the next entry.
#[derive(Clone, Debug)]
pub struct Position {
    pub pc: u32,
    /// Where a stack trace points.
    pub at: u32,
    /// The expression that an error message names: the callee of a call, the source of an iteration.
    pub subject: Range<u32>,
}

/// A compiled function.
#[derive(Clone, Debug, Default)]
pub struct Bytecode {
    pub code: Box<[u8]>,
    /// Including the fixed registers and the parameters.
    pub register_count: u16,
    /// Not counting a rest parameter.
    pub parameter_count: u16,
    /// The code starts with `LoadNewTarget`.
    pub reads_new_target: bool,
    /// The arguments object aliases nothing, stays in a register that is never reassigned, and is used only to
    /// read `arguments.length` or `arguments[key]` (not as a callee), and by `CallApply`.
    pub only_reads_arguments: bool,
    pub constants: Box<[Constant]>,
    pub functions: Box<[Arc<FunctionInfo>]>,
    pub contexts: Box<[ContextLayout]>,
    /// For each named site, its name's index in `constants`. No two instructions share a site of any kind.
    pub named_sites: Box<[u32]>,
    pub keyed_site_count: u32,
    pub call_site_count: u32,
    pub array_site_count: u32,
    /// For each object literal, its keys' indices in `constants`.
    pub object_literals: Box<[Box<[u32]>]>,
    pub constant_arrays: Box<[Box<[Constant]>]>,
    pub regexps: Box<[RegExpLiteral]>,
    pub templates: Box<[Box<[TemplateString]>]>,
    pub eval_sites: Box<[EvalSite]>,
    pub switch_tables: Box<[SwitchTable]>,
    /// Inner handlers come first.
    pub handlers: Box<[Handler]>,
    pub resume_points: Box<[ResumePoint]>,
    /// In order of `pc`.
    pub positions: Box<[Position]>,
}

impl Bytecode {
    /// The handler for an exception thrown by the instruction that spans `pc`.
    pub fn handler_at(&self, pc: u32) -> Option<&Handler> {
        self.handlers.iter().find(|handler| handler.covers.contains(&pc))
    }

    /// The position of the instruction that spans `pc`.
    pub fn position_at(&self, pc: u32) -> Option<&Position> {
        self.positions[..self.positions.partition_point(|position| position.pc <= pc)].last()
    }
}
