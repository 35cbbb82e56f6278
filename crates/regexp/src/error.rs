//! Why a pattern was refused.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Syntax(&'static str),
    /// The pattern nests too deeply for the native stack.
    StackOverflow,
}

impl Error {
    pub(crate) const TOO_LARGE: Error = Error::Syntax("Regular expression too large");

    /// What follows `Invalid regular expression: /pattern/flags: `.
    pub fn message(self) -> &'static str {
        match self {
            Error::Syntax(message) => message,
            Error::StackOverflow => "Stack overflow",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

pub(crate) fn check_stack(limit: usize) -> Result<(), Error> {
    let marker = 0u8;
    if (&raw const marker).addr() < limit { Err(Error::StackOverflow) } else { Ok(()) }
}
