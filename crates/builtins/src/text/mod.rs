//! Text, numbers and time: every [`Builtin`] from [`Builtin::String`] on.

use crate::prelude::*;

/// Reached as `crate::state::of(rt).text`.
#[derive(Default)]
pub struct State {}

impl Trace for State {
    fn trace(&self, _: &mut Tracer) {}
}

pub fn describe(_: Builtin) -> &'static BuiltinSpec {
    static PLAIN: BuiltinSpec = BuiltinSpec::object(Builtin::ObjectPrototype, &[]);
    &PLAIN
}

pub fn validate_regexp(_: &[u8], _: &str, _: usize) -> Result<(), String> {
    Ok(())
}

pub fn compile_regexp(rt: &mut Runtime, _: Str, _: &str) -> JsResult {
    Err(rt.type_error("no regular expressions"))
}

pub fn instantiate_regexp(rt: &mut Runtime, _: Value) -> Obj {
    rt.new_object()
}

/// What `Object.prototype.toString` gives by default for a date or a regular expression.
pub fn builtin_tag(_: Obj) -> Option<Key> {
    None
}
