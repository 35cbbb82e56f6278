//! The lexer, the parser and scope analysis, with every early error.
//!
//! Parsing is lazy. [`parse`] checks the whole source but keeps only the tree of its top level, and an [`Outline`]
//! of the functions inside. [`parse_function`] later gives the tree of one of those, and steps over the functions
//! inside it by their outline. So no text is parsed more than twice, however deep it lies.
//!
//! Source is WTF-8, and positions are byte offsets.
#![forbid(unsafe_code)]

mod arena;
pub mod ast;
mod error;
mod lexer;
mod names;
mod outline;
mod parser;
mod scopes;
pub mod text;
mod token;

pub use arena::Arena;
pub use error::{Error, ErrorKind, Result, check_stack};
pub use lexer::literals::radix_of;
pub use names::{Name, NameTexts};
pub use outline::Outline;
pub use parser::{Goal, Options, RegExpValidator, Tree, parse, parse_function};
