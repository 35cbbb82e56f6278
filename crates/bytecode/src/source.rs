//! Source text, and turning offsets into lines and columns.

use std::sync::{Arc, OnceLock};

/// The text of a script, a module or an `eval`.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    /// WTF-8. Positions are byte offsets into it.
    pub text: Box<[u8]>,
    lines: OnceLock<Lines>,
    origin: OnceLock<Arc<Source>>,
}

#[derive(Debug)]
struct Lines {
    starts: Vec<u32>,
    is_ascii: bool,
}

impl Source {
    pub fn new(name: String, text: Box<[u8]>) -> Arc<Source> {
        Arc::new(Source { name, text, lines: OnceLock::new(), origin: OnceLock::new() })
    }

    /// Records whose call to `eval` or `Function` made this text.
    pub fn set_creator(&self, creator: &Arc<Source>) {
        self.origin.get_or_init(|| creator.origin().clone());
    }

    /// The script or module that this text is, or that made it.
    pub fn origin(self: &Arc<Source>) -> &Arc<Source> {
        self.origin.get().unwrap_or(self)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let ends_line = |&end: &usize| match self.text[..end] {
                [.., b'\n'] | [.., 0xe2, 0x80, 0xa8 | 0xa9] => true,
                [.., b'\r'] => self.text.get(end) != Some(&b'\n'),
                _ => false,
            };
            let first = if self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            let starts = std::iter::once(first).chain((1..=self.text.len()).filter(ends_line));
            Lines { starts: starts.map(|start| start as u32).collect(), is_ascii: self.text.is_ascii() }
        })
    }

    /// The number of the line that holds `at`, from 1, and its text before and from `at`, with what follows it.
    fn split_line(&self, at: u32) -> (usize, &[u8], &[u8]) {
        let starts = &self.lines().starts;
        let line = starts.partition_point(|&start| start <= at).max(1);
        let text = &self.text[starts[line - 1] as usize..starts.get(line).map_or(self.text.len(), |&end| end as usize)];
        let (before, after) = text.split_at((at.saturating_sub(starts[line - 1]) as usize).min(text.len()));
        (line, before, after)
    }

    /// Both count from 1. Columns are UTF-16 units.
    pub fn line_and_column(&self, at: u32) -> (usize, usize) {
        let (line, before, _) = self.split_line(at);
        let units = |byte: &u8| usize::from(byte & 0xc0 != 0x80) + usize::from(*byte >= 0xf0);
        (line, 1 + if self.lines().is_ascii { before.len() } else { before.iter().map(units).sum() })
    }

    /// The line that holds `at`, in two parts that meet there.
    pub fn line_around(&self, at: u32) -> (String, String) {
        let (_, before, after) = self.split_line(at);
        (String::from_utf8_lossy(before).into(), String::from_utf8_lossy(after).trim_end().into())
    }
}
