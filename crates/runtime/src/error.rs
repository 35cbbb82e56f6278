//! Throwing, catching, and describing values in messages.

use crate::object::Own;
use crate::{Attributes, Builtin, Key, Kind, Location, Obj, Runtime, Throw, Value, names};

/// Longer strings are cut short in messages.
const MAX_DESCRIPTION_LENGTH: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ErrorKind {
    Error,
    Eval,
    Range,
    Reference,
    Syntax,
    Type,
    Uri,
}

impl ErrorKind {
    pub const fn prototype(self) -> Builtin {
        match self {
            ErrorKind::Error => Builtin::ErrorPrototype,
            ErrorKind::Eval => Builtin::EvalErrorPrototype,
            ErrorKind::Range => Builtin::RangeErrorPrototype,
            ErrorKind::Reference => Builtin::ReferenceErrorPrototype,
            ErrorKind::Syntax => Builtin::SyntaxErrorPrototype,
            ErrorKind::Type => Builtin::TypeErrorPrototype,
            ErrorKind::Uri => Builtin::UriErrorPrototype,
        }
    }
}

impl Runtime {
    pub fn throw(&mut self, exception: Value) -> Throw {
        self.exception_location = self.current_instruction().map(|(code, pc)| Location::of(code, pc));
        self.rethrow(exception)
    }

    /// Throws again what was caught, keeping its location.
    pub fn rethrow(&mut self, exception: Value) -> Throw {
        self.exception = exception;
        Throw(())
    }

    pub fn rethrow_at(&mut self, exception: Value, location: Option<Location>) -> Throw {
        self.exception_location = location;
        self.rethrow(exception)
    }

    /// What is being thrown, and from where.
    pub fn pending_exception(&self) -> (Value, Option<Location>) {
        (self.exception, self.exception_location.clone())
    }

    /// Takes the exception, unless it is an interrupt, which goes on.
    pub fn catch(&mut self, throw: Throw) -> Result<Value, Throw> {
        if self.termination().is_some() {
            Err(throw)
        } else {
            Ok(std::mem::replace(&mut self.exception, Value::UNDEFINED))
        }
    }

    /// Like [`Runtime::catch`], for compiled code that has just seen the sentinel.
    pub fn catch_pending(&mut self) -> Result<Value, Throw> {
        self.catch(Throw(()))
    }

    /// Takes any exception, with where it was thrown. For the host, once no script is running.
    pub fn take_exception(&mut self, _: Throw) -> (Value, Option<Location>) {
        (std::mem::replace(&mut self.exception, Value::UNDEFINED), self.exception_location.take())
    }

    pub fn new_error(&mut self, kind: ErrorKind, message: &str) -> Obj {
        let prototype = self.builtin(kind.prototype());
        let (error, message) = (self.new_error_object(prototype), self.new_string(message));
        self.init_property(error, names::STACK, message.into(), Attributes::HIDDEN);
        self.init_property(error, names::MESSAGE, message.into(), Attributes::HIDDEN);
        self.capture_stack(error, None).expect("a new error takes any property");
        error
    }

    #[cold]
    pub fn throw_error(&mut self, kind: ErrorKind, message: &str) -> Throw {
        let error = self.new_error(kind, message);
        self.throw(error.into())
    }

    /// For an error in a source text, which no instruction is running.
    #[cold]
    pub fn throw_error_at(&mut self, kind: ErrorKind, message: &str, location: Option<Location>) -> Throw {
        let error = self.new_error(kind, message);
        self.rethrow_at(error.into(), location)
    }

    #[cold]
    pub fn type_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Type, message.as_ref())
    }

    #[cold]
    pub fn range_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Range, message.as_ref())
    }

    #[cold]
    pub fn syntax_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Syntax, message.as_ref())
    }

    #[cold]
    pub fn stack_overflow(&mut self) -> Throw {
        // The callee that was to take it will not run.
        self.new_target = Value::UNDEFINED;
        self.range_error("Maximum call stack size exceeded")
    }

    #[cold]
    pub fn uninitialized_binding(&mut self, name: Value) -> Throw {
        let message = match self.describe_text(name).as_str() {
            "this" => "Must call super constructor in derived class before accessing 'this' or returning from derived constructor".into(),
            name => format!("Cannot access '{name}' before initialization"),
        };
        self.throw_error(ErrorKind::Reference, &message)
    }

    #[cold]
    pub fn not_destructurable(&mut self, value: Value) -> Throw {
        let description = self.describe_value(value);
        let subject = self.current_subject().unwrap_or_else(|| description.clone());
        self.type_error(format!("Cannot destructure '{subject}' as it is {description}."))
    }

    /// An own or inherited data property. It runs no script.
    pub fn peek(&mut self, object: Obj, key: Key) -> Option<Value> {
        match self.lookup(object, key) {
            (holder, own @ Own::Named(property)) if !property.attributes.has(Attributes::ACCESSOR) => {
                Some(own.stored(holder)?.0)
            }
            _ => None,
        }
    }

    fn peek_text(&mut self, object: Obj, key: Key) -> Option<String> {
        self.peek(object, key).filter(|value| value.is_string()).map(|value| self.describe_text(value))
    }

    /// `name: message`. It runs no script.
    pub fn describe_error(&mut self, error: Obj) -> String {
        let name = self.peek_text(error, names::NAME).unwrap_or_else(|| "Error".into());
        match self.peek_text(error, names::MESSAGE).unwrap_or_default() {
            message if message.is_empty() => name,
            message if name.is_empty() => message,
            message => format!("{name}: {message}"),
        }
    }

    /// Like [`Runtime::describe_value`], with no quotes around a string.
    pub fn describe_text(&mut self, value: Value) -> String {
        match value.as_string() {
            Some(string) => string.units(self).slice(0..string.len().min(MAX_DESCRIPTION_LENGTH)).to_string(),
            None => self.describe_value(value),
        }
    }

    /// A value as a message shows it. It runs no script.
    pub fn describe_value(&mut self, value: Value) -> String {
        let Some(object) = value.as_object() else {
            return match value.kind() {
                Some(Kind::String) => format!("\"{}\"", self.describe_text(value)),
                Some(Kind::Symbol) => Key::listed(value).to_string(),
                _ => self.primitive_to_string(value).to_rust(self),
            };
        };
        if object.kind() == Kind::Error {
            return self.describe_error(object);
        } else if object.is_callable() {
            return format!("function {}", self.peek_text(object, names::NAME).unwrap_or_default());
        }
        let constructor = self.peek(object, names::CONSTRUCTOR).and_then(Value::as_object);
        let name = constructor.and_then(|constructor| self.peek_text(constructor, names::NAME));
        format!("#<{}>", name.unwrap_or_else(|| "Object".into()))
    }
}
