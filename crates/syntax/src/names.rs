//! Identifiers, interned to small dense ids for the length of one parse.

use crate::token::Kind;
use hashbrown::HashTable;
use rustc_hash::FxHasher;
use std::hash::Hasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

macro_rules! well_known {
    (keywords { $($keyword:ident $keyword_text:literal)* } names { $($name:ident $text:literal)* }) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }
        const KEYWORDS: &[Kind] = &[$(Kind::$keyword),*];
        const TEXTS: &[&str] = &[$($keyword_text,)* $($text),*];
        impl Name {
            $(pub const $name: Name = Name(KEYWORDS.len() as u32 + Index::$name as u32);)*
        }
    };
}

well_known! {
    keywords {
        Break "break" Case "case" Catch "catch" Class "class" Const "const" Continue "continue" Debugger "debugger"
        Default "default" Delete "delete" Do "do" Else "else" Enum "enum" Export "export" Extends "extends"
        False "false" Finally "finally" For "for" Function "function" If "if" Import "import" In "in"
        Instanceof "instanceof" New "new" Null "null" Return "return" Super "super" Switch "switch" This "this"
        Throw "throw" True "true" Try "try" Typeof "typeof" Var "var" Void "void" While "while" With "with"
    }
    names {
        // Reserved in strict code.
        IMPLEMENTS "implements" INTERFACE "interface" PACKAGE "package" PRIVATE "private" PROTECTED "protected"
        PUBLIC "public" STATIC "static" LET "let" YIELD "yield"
        AWAIT "await" EVAL "eval" ARGUMENTS "arguments"
        ASYNC "async" AS "as" FROM "from" GET "get" SET "set" OF "of" USING "using" META "meta" TARGET "target"
        CONSTRUCTOR "constructor" PRIVATE_CONSTRUCTOR "#constructor" PROTOTYPE "prototype" PROTO "__proto__"
        UNDEFINED "undefined" EMPTY "" LENGTH "length" APPLY "apply"
        // Variables that no source text can spell.
        THIS "%this" NEW_TARGET "%new.target" CALLEE "%callee" HOME_OBJECT "%home" INITIALIZER "%initializer"
        WITH_OBJECT "%with" EVAL_VARIABLES "%variables" DIRECT_EVAL "%eval" DEFAULT_EXPORT "*default*"
    }
}

impl Name {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn keyword(self) -> Option<Kind> {
        KEYWORDS.get(self.index()).copied()
    }

    pub(crate) fn is_reserved_in_strict_code(self) -> bool {
        (Name::IMPLEMENTS..=Name::YIELD).contains(&self)
    }

    /// Whether some context restricts this name's use as an identifier.
    pub(crate) fn is_restricted(self) -> bool {
        self <= Name::ARGUMENTS
    }

    pub(crate) fn is_eval_or_arguments(self) -> bool {
        self == Name::EVAL || self == Name::ARGUMENTS
    }
}

/// The WTF-8 text of each name. A private name includes its `#`.
#[derive(Clone, Default)]
pub struct NameTexts {
    bytes: Vec<u8>,
    ranges: Vec<(u32, u32)>,
}

impl NameTexts {
    #[inline]
    pub fn text(&self, name: Name) -> &[u8] {
        let (start, end) = self.ranges[name.index()];
        &self.bytes[start as usize..end as usize]
    }

    pub fn display(&self, name: Name) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.text(name))
    }

    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    pub(crate) fn heap_size(&self) -> usize {
        self.bytes.capacity() + size_of_val(self.ranges.as_slice())
    }
}

pub(crate) struct Interner {
    pub texts: NameTexts,
    table: HashTable<Name>,
}

fn hash(text: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text);
    hasher.finish()
}

impl Interner {
    pub fn new() -> Interner {
        let texts = NameTexts { bytes: Vec::with_capacity(1024), ranges: Vec::with_capacity(128) };
        let mut interner = Interner { texts, table: HashTable::with_capacity(200) };
        for text in TEXTS {
            interner.add(text.as_bytes(), hash(text.as_bytes()));
        }
        interner
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Name {
        let hash = hash(text);
        match self.table.find(hash, |&name| self.texts.text(name) == text) {
            Some(&name) => name,
            None => self.add(text, hash),
        }
    }

    fn add(&mut self, text: &[u8], text_hash: u64) -> Name {
        let texts = &mut self.texts;
        let name = Name(texts.ranges.len() as u32);
        let start = texts.bytes.len() as u32;
        texts.bytes.extend_from_slice(text);
        texts.ranges.push((start, texts.bytes.len() as u32));
        self.table.insert_unique(text_hash, name, |&name| hash(texts.text(name)));
        name
    }
}
