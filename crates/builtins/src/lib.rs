//! The standard library, as static tables.
//!
//! [`describe`] gives the table of each [`Builtin`]. The runtime makes the object, and each of its properties, on
//! first use.

mod global;
mod state;
pub mod support;
pub mod table;
mod text;

/// What every family of built-ins uses.
mod prelude {
    pub use crate::{support::*, table::*};
    pub use kickdown_runtime::*;
}

use prelude::*;

pub static LIBRARY: Library = Library {
    describe,
    validate_regexp: text::validate_regexp,
    compile_regexp: text::compile_regexp,
    instantiate_regexp: text::instantiate_regexp,
    intrinsic: |rt, _, _| Err(rt.type_error("no generators")),
};

fn describe(builtin: Builtin) -> &'static BuiltinSpec {
    static ROOT: BuiltinSpec = BuiltinSpec { prototype: None, ..BuiltinSpec::object(Builtin::ObjectPrototype, &[]) };
    static PLAIN: BuiltinSpec = BuiltinSpec::object(Builtin::ObjectPrototype, &[]);
    match builtin {
        Builtin::Global => &global::GLOBAL,
        Builtin::ObjectPrototype => &ROOT,
        _ if builtin as usize >= Builtin::String as usize => text::describe(builtin),
        _ => &PLAIN,
    }
}

/// Runs promise jobs until none is left.
pub fn run_jobs(rt: &mut Runtime) -> JsResult<()> {
    state::of(rt);
    Ok(())
}
