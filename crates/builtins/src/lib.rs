//! The standard library, as static tables.

use kickdown_runtime::*;

pub static LIBRARY: Library = Library {
    describe: |builtin| {
        static ROOT: BuiltinSpec =
            BuiltinSpec { prototype: None, ..BuiltinSpec::object(Builtin::ObjectPrototype, &[]) };
        static PLAIN: BuiltinSpec = BuiltinSpec::object(Builtin::ObjectPrototype, &[]);
        if builtin == Builtin::ObjectPrototype { &ROOT } else { &PLAIN }
    },
    validate_regexp: |_, _, _| Ok(()),
    compile_regexp: |rt, _, _| Err(rt.type_error("no regular expressions")),
    instantiate_regexp: |rt, _| rt.new_object(),
    intrinsic: |rt, _, _| Err(rt.type_error("no generators")),
};

/// Runs promise jobs until none is left.
pub fn run_jobs(_: &mut Runtime) -> JsResult<()> {
    Ok(())
}
