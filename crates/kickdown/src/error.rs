//! Errors, in both directions.

use crate::{Context, Engine, Raw, Value};
use kickdown_runtime::{Kind, Location, Termination, Throw, names};
use std::fmt;
use std::sync::Arc;

/// How much of a long line is shown on each side of the position.
const EXCERPT_RADIUS: usize = 60;

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The source given to the runtime does not parse.
    Syntax,
    /// The script threw. Running out of stack is a `RangeError`, which scripts can catch.
    Exception,
    /// The timeout or the deadline passed. No script can catch this, or the next two.
    Timeout,
    /// An [`InterruptHandle`](crate::InterruptHandle) stopped it.
    Interrupted,
    /// It reached the memory limit.
    OutOfMemory,
    /// A value does not fit the type asked for. A script sees a `TypeError`.
    Conversion,
    /// A handle was used with a runtime other than its own.
    WrongRuntime,
    /// It was made by [`Error::new`] or [`Error::msg`]. A script sees an `Error`.
    Host,
}

/// Where an exception was thrown, or a syntax error found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Position {
    /// The name of the script or module.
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

/// Any failure. It displays as its name and message.
///
/// ```
/// let error = kickdown::Runtime::new().eval::<()>("function f() { null.x }\nf()").unwrap_err();
/// assert_eq!(error.to_string(), "TypeError: Cannot read properties of null (reading 'x')");
/// assert_eq!(error.position().map(|at| (at.line, at.column)), Some((1, 21)));
/// assert_eq!(error.stack(), ["f (<eval>:1:21)", "<eval>:2:1"]);
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    name: Option<String>,
    message: String,
    stack: Vec<String>,
    position: Option<Position>,
    thrown: Option<Value>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// For a host function to fail with.
    pub fn new(source: impl std::error::Error + Send + Sync + 'static) -> Error {
        let mut error = Error::msg(&source);
        error.0.source = Some(Arc::new(source));
        error
    }

    /// Like [`Error::new`], from only a message.
    pub fn msg(message: impl fmt::Display) -> Error {
        Error::of_kind(ErrorKind::Host, message.to_string())
    }

    /// For [`FromJs`](crate::FromJs) to fail with: `expected` completes "expected …".
    pub fn conversion(expected: &str, found: &Value) -> Error {
        Error::of_kind(ErrorKind::Conversion, format!("expected {expected}, found {}", found.describe()))
    }

    #[cold]
    pub(crate) fn of_kind(kind: ErrorKind, message: String) -> Error {
        Error(Box::new(Details {
            kind,
            name: None,
            message,
            stack: Vec::new(),
            position: None,
            thrown: None,
            source: None,
        }))
    }

    /// Says where a conversion failed.
    #[cold]
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Error {
        if self.0.kind == ErrorKind::Conversion {
            self.0.message = format!("{place}: {}", self.0.message);
        }
        self
    }

    pub(crate) fn terminated(termination: Termination) -> Error {
        let (kind, message) = match termination {
            Termination::Timeout => (ErrorKind::Timeout, "the script ran out of time"),
            Termination::OutOfMemory => (ErrorKind::OutOfMemory, "the script ran out of memory"),
            Termination::Interrupted | Termination::Panic => (ErrorKind::Interrupted, "the script was interrupted"),
        };
        Error::of_kind(kind, message.into())
    }

    pub(crate) fn syntax(name: &str, message: String, location: &Location) -> Error {
        let mut error = Error::of_kind(ErrorKind::Syntax, message);
        (error.0.name, error.0.position) = (Some(name.into()), Some(Position::new(location)));
        error
    }

    #[cold]
    pub(crate) fn from_throw(cx: &mut Context, throw: Throw) -> Error {
        let (exception, location) = cx.engine().take_exception(throw);
        cx.resume_panic();
        cx.engine().termination().map_or_else(|| Error::from_exception(cx, exception, location), Error::terminated)
    }

    pub(crate) fn from_exception(cx: &mut Context, exception: Raw, location: Option<Location>) -> Error {
        let mut error = Error::of_kind(ErrorKind::Exception, String::new());
        (error.0.thrown, error.0.position) = (Some(cx.wrap(exception)), location.as_ref().map(Position::new));
        let rt = cx.engine();
        let Some(object) = exception
            .as_object()
            .filter(|&object| object.kind() == Kind::Error || rt.peek(object, names::MESSAGE).is_some())
        else {
            error.0.message = crate::inspect::inspect(rt, exception).unwrap_or_else(|throw| {
                rt.take_exception(throw);
                rt.describe_value(exception)
            });
            return error;
        };
        let [name, message, trace] = [names::NAME, names::MESSAGE, names::STACK]
            .map(|key| rt.peek(object, key).map(|text| rt.describe_text(text)));
        (error.0.name, error.0.message) = (name.or(Some("Error".into())), message.unwrap_or_default());
        error.0.stack = trace
            .iter()
            .flat_map(|trace| trace.lines())
            .filter_map(|line| Some(line.strip_prefix("    at ")?.into()))
            .collect();
        error
    }

    /// Throws this in the script. What a script threw is thrown again as it was.
    pub(crate) fn throw(self, rt: &mut Engine) -> Throw {
        if let Some(termination) = rt.termination() {
            return rt.terminate(termination);
        }
        match (self.0.thrown.as_ref().and_then(|thrown| Context::of(rt).unwrap(thrown).ok()), self.0.kind) {
            (Some(exception), _) => rt.throw(exception),
            (_, ErrorKind::Conversion) => rt.type_error(&self.0.message),
            (_, ErrorKind::Syntax) => rt.syntax_error(&self.0.message),
            _ => rt.throw_error(kickdown_runtime::ErrorKind::Error, &self.to_string()),
        }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The `name` of an error object, such as `TypeError`.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The `message` of an error object. Any other thrown value is shown as `console.log` would.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The calls that were running when the error object was made, innermost first.
    pub fn stack(&self) -> &[String] {
        &self.0.stack
    }

    /// Where it was thrown, or where the syntax error is.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The value that the script threw.
    pub fn thrown(&self) -> Option<&Value> {
        self.0.thrown.as_ref()
    }

    /// The position, the source line, the name and message, and the stack.
    pub fn report(&self) -> String {
        let place = self.position().map(|at| format!("{}:{}:{}\n{}\n\n", at.script, at.line, at.column, at.excerpt));
        place
            .into_iter()
            .chain([self.to_string()])
            .chain(self.stack().iter().map(|frame| format!("\n    at {frame}")))
            .collect()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name(), self.message()) {
            (Some(name), "") => f.write_str(name),
            (Some(name), message) => write!(f, "{name}: {message}"),
            (None, message) if self.kind() == ErrorKind::Exception => write!(f, "Uncaught {message}"),
            (None, message) => f.write_str(message),
        }
    }
}

/// The report, so that `unwrap` and a failing `main` say where.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::new(error)
    }
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::of_kind(ErrorKind::Host, message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        Error::msg(message)
    }
}

impl From<Box<dyn std::error::Error + Send + Sync>> for Error {
    fn from(source: Box<dyn std::error::Error + Send + Sync>) -> Error {
        let mut error = Error::msg(&source);
        error.0.source = Some(source.into());
        error
    }
}
