//! Exceptions that no script caught.

use kickdown_runtime::{Kind, Location, Runtime, Throw, names};
use std::fmt;

/// How much of a long line is shown on each side of the position.
const EXCERPT_RADIUS: usize = 60;

/// Where an exception was thrown, or a syntax error found.
#[derive(Clone, Debug)]
pub struct Position {
    pub script: String,
    /// From 1.
    pub line: usize,
    /// From 1, in UTF-16 units.
    pub column: usize,
    /// The source line, shortened if it is long, and under it a line that points to the column.
    pub excerpt: String,
}

impl Position {
    fn new(location: &Location) -> Position {
        let (line, column) = location.source.line_and_column(location.at);
        let (before, after) = location.source.line_around(location.at);
        let before: String = before.chars().skip(before.chars().count().saturating_sub(EXCERPT_RADIUS)).collect();
        let after: String = after.chars().take(EXCERPT_RADIUS).collect();
        let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        Position { script: location.source.name.clone(), line, column, excerpt: format!("{before}{after}\n{indent}^") }
    }
}

/// An uncaught exception, or a syntax error. It displays as its type and message.
#[derive(Clone, Debug)]
pub struct Error {
    summary: String,
    stack: Vec<String>,
    position: Option<Position>,
}

impl Error {
    pub(crate) fn from_throw(rt: &mut Runtime, throw: Throw) -> Error {
        let (exception, location) = rt.take_exception(throw);
        let position = location.as_ref().map(Position::new);
        let Some(error) = exception
            .as_object()
            .filter(|object| object.kind() == Kind::Error || rt.peek(*object, names::MESSAGE).is_some())
        else {
            let text = crate::inspect::inspect(rt, exception).unwrap_or_else(|throw| {
                rt.take_exception(throw);
                rt.describe_value(exception)
            });
            return Error { summary: format!("Uncaught {text}"), stack: Vec::new(), position };
        };
        let trace = rt.peek(error, names::STACK).map(|stack| rt.describe_text(stack)).unwrap_or_default();
        let stack = trace.lines().filter_map(|line| line.strip_prefix("    at ")).map(String::from).collect();
        Error { summary: rt.describe_error(error), stack, position }
    }

    /// The calls that were running when the error was made, innermost first.
    pub fn stack(&self) -> &[String] {
        &self.stack
    }

    pub fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    /// The position, the source line, the type and message, and the stack.
    pub fn report(&self) -> String {
        let place =
            self.position.iter().map(|at| format!("{}:{}:{}\n{}\n\n", at.script, at.line, at.column, at.excerpt));
        place.chain([self.summary.clone()]).chain(self.stack.iter().map(|frame| format!("\n    at {frame}"))).collect()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)
    }
}

impl std::error::Error for Error {}
