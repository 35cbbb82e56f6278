use std::sync::atomic::{AtomicUsize, Ordering};

/// Why a source was refused, and the bytes to blame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    /// The source nests deeper than the native stack allows.
    TooDeep,
    /// The tree needs more memory than the options allow.
    TooLarge,
}

pub type Result<T> = std::result::Result<T, Box<Error>>;

impl Error {
    #[cold]
    pub fn syntax(message: impl Into<String>, start: u32, end: u32) -> Box<Error> {
        Box::new(Error { kind: ErrorKind::Syntax, message: message.into(), start, end })
    }

    #[cold]
    pub(crate) fn too_large(at: u32) -> Box<Error> {
        Box::new(Error { kind: ErrorKind::TooLarge, message: "Out of memory".into(), start: at, end: at })
    }

    #[cold]
    fn too_deep(at: u32) -> Box<Error> {
        let message = "Maximum call stack size exceeded".into();
        Box::new(Error { kind: ErrorKind::TooDeep, message, start: at, end: at })
    }
}

/// Fails once the native stack, which grows downwards, has passed the address `limit`.
#[inline(always)]
pub fn check_stack(limit: &AtomicUsize, at: u32) -> Result<()> {
    let marker = 0u8;
    if std::ptr::from_ref(&marker).addr() < limit.load(Ordering::Relaxed) { Err(Error::too_deep(at)) } else { Ok(()) }
}
