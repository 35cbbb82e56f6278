//! Well-known names and symbols. They are static cells, so a runtime pays nothing to have them.

use crate::memory::Static;
use crate::string::hash_latin1;
use crate::{JsString, Key, Str, Symbol, Units};

macro_rules! names {
    (names { $($name:ident = $text:literal,)* } symbols { $($symbol:ident = $description:literal,)* }) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name,)* $($symbol,)* }

        const TEXTS: &[&str] = &[$($text,)* $(concat!("Symbol.", $description),)*];
        static STRINGS: [Static<JsString>; TEXTS.len()] =
            [$(JsString::constant($text.as_bytes()),)* $(JsString::constant(TEXTS[Index::$symbol as usize].as_bytes()),)*];

        $(pub const $name: Key = Key::from_cell(STRINGS[Index::$name as usize].gc());)*
        $(pub const $symbol: Key = {
            static SYMBOL: Static<Symbol> = Symbol::constant(STRINGS[Index::$symbol as usize].gc());
            Key::from_cell(SYMBOL.gc())
        };)*
    };
}

// Each has at least two characters, since shorter strings have a table of their own.
names! {
    names {
        ADD = "add",
        APPLY = "apply",
        ARGUMENTS = "arguments",
        BIGINT = "bigint",
        BOOLEAN = "boolean",
        CALLEE = "callee",
        CALLER = "caller",
        CAUSE = "cause",
        CONFIGURABLE = "configurable",
        CONSTRUCT = "construct",
        CONSTRUCTOR = "constructor",
        DEFAULT = "default",
        DONE = "done",
        DOT_ALL = "dotAll",
        ENUMERABLE = "enumerable",
        EXEC = "exec",
        FALSE = "false",
        FLAGS = "flags",
        FUNCTION = "function",
        GET = "get",
        GLOBAL = "global",
        GLOBAL_THIS = "globalThis",
        GROUPS = "groups",
        HAS_INDICES = "hasIndices",
        IGNORE_CASE = "ignoreCase",
        INDEX = "index",
        INDICES = "indices",
        INPUT = "input",
        JOIN = "join",
        LAST_INDEX = "lastIndex",
        LENGTH = "length",
        MESSAGE = "message",
        MULTILINE = "multiline",
        NAME = "name",
        NEXT = "next",
        NULL = "null",
        NUMBER = "number",
        OBJECT = "object",
        PROTOTYPE = "prototype",
        RAW = "raw",
        RAW_JSON = "rawJSON",
        RESOLVE = "resolve",
        RETURN = "return",
        SET = "set",
        SOURCE = "source",
        STACK = "stack",
        STACK_TRACE_LIMIT = "stackTraceLimit",
        STICKY = "sticky",
        STRING = "string",
        SYMBOL = "symbol",
        TAG_ARGUMENTS = "[object Arguments]",
        TAG_ARRAY = "[object Array]",
        TAG_BOOLEAN = "[object Boolean]",
        TAG_DATE = "[object Date]",
        TAG_ERROR = "[object Error]",
        TAG_FUNCTION = "[object Function]",
        TAG_NULL = "[object Null]",
        TAG_NUMBER = "[object Number]",
        TAG_OBJECT = "[object Object]",
        TAG_REGEXP = "[object RegExp]",
        TAG_STRING = "[object String]",
        TAG_UNDEFINED = "[object Undefined]",
        THEN = "then",
        THROW = "throw",
        TO_ISO_STRING = "toISOString",
        TO_JSON = "toJSON",
        TO_STRING = "toString",
        TRUE = "true",
        UNDEFINED = "undefined",
        UNICODE = "unicode",
        UNICODE_SETS = "unicodeSets",
        VALUE = "value",
        VALUES = "values",
        VALUE_OF = "valueOf",
        WRITABLE = "writable",
    }
    symbols {
        SYMBOL_ASYNC_DISPOSE = "asyncDispose",
        SYMBOL_ASYNC_ITERATOR = "asyncIterator",
        SYMBOL_DISPOSE = "dispose",
        SYMBOL_HAS_INSTANCE = "hasInstance",
        SYMBOL_IS_CONCAT_SPREADABLE = "isConcatSpreadable",
        SYMBOL_ITERATOR = "iterator",
        SYMBOL_MATCH = "match",
        SYMBOL_MATCH_ALL = "matchAll",
        SYMBOL_REPLACE = "replace",
        SYMBOL_SEARCH = "search",
        SYMBOL_SPECIES = "species",
        SYMBOL_SPLIT = "split",
        SYMBOL_TO_PRIMITIVE = "toPrimitive",
        SYMBOL_TO_STRING_TAG = "toStringTag",
        SYMBOL_UNSCOPABLES = "unscopables",
    }
}

const BUCKET_COUNT: usize = (TEXTS.len() * 4).next_power_of_two();

/// An open-addressed table of indices into `STRINGS`, plus one.
static BUCKETS: [u16; BUCKET_COUNT] = {
    let (mut buckets, mut index) = ([0; BUCKET_COUNT], 0);
    while index < TEXTS.len() {
        assert!(TEXTS[index].len() > 1 && TEXTS[index].is_ascii());
        let mut bucket = hash_latin1(TEXTS[index].as_bytes()) as usize % BUCKET_COUNT;
        while buckets[bucket] != 0 {
            bucket = (bucket + 1) % BUCKET_COUNT;
        }
        index += 1;
        buckets[bucket] = index as u16;
    }
    buckets
};

pub(crate) fn find(units: Units, hash: u32) -> Option<Str> {
    (hash as usize..)
        .map_while(|bucket| usize::from(BUCKETS[bucket % BUCKET_COUNT]).checked_sub(1))
        .map(|index| STRINGS[index].gc())
        .find(|string| string.flat_units() == Some(units))
}
