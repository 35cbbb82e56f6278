//! The standard library, as static tables.
//!
//! [`describe`] gives the table of each [`Builtin`]. The runtime makes the object, and each of its properties, on
//! first use.

mod array;
mod binary;
mod boolean;
mod error;
mod function;
mod global;
mod math;
mod object;
mod state;
pub mod support;
mod symbol;
pub mod table;
mod text;

/// What every family of built-ins uses.
mod prelude {
    pub(crate) use crate::{support::*, table::*};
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
    use Builtin::*;
    static PLAIN: BuiltinSpec = BuiltinSpec::object(Builtin::ObjectPrototype, &[]);
    let position_in = |first: Builtin, last: Builtin| {
        (builtin as usize).checked_sub(first as usize).filter(|_| builtin as usize <= last as usize)
    };
    match builtin {
        Global => &global::GLOBAL,
        Eval => &global::EVAL,
        Object => &object::CONSTRUCTOR,
        ObjectPrototype => &object::PROTOTYPE,
        Function => &function::CONSTRUCTOR,
        FunctionPrototype => &function::PROTOTYPE,
        FunctionHasInstance => &function::HAS_INSTANCE,
        ThrowTypeError => &function::THROW_TYPE_ERROR,
        Array => &array::CONSTRUCTOR,
        ArrayPrototype => &array::PROTOTYPE,
        ArrayValues => &array::VALUES,
        ArrayToString => &array::TO_STRING,
        ArrayUnscopables => &array::UNSCOPABLES,
        ArrayIteratorPrototype => &array::iterator::PROTOTYPE,
        Symbol => &symbol::CONSTRUCTOR,
        SymbolPrototype => &symbol::PROTOTYPE,
        Boolean => &boolean::CONSTRUCTOR,
        BooleanPrototype => &boolean::PROTOTYPE,
        Math => &math::MATH,
        Error => &error::CONSTRUCTOR,
        ErrorPrototype => &error::PROTOTYPE,
        ArrayBuffer => &binary::buffer::CONSTRUCTOR,
        ArrayBufferPrototype => &binary::buffer::PROTOTYPE,
        SharedArrayBuffer => &binary::buffer::SHARED_CONSTRUCTOR,
        SharedArrayBufferPrototype => &binary::buffer::SHARED_PROTOTYPE,
        DataView => &binary::data_view::CONSTRUCTOR,
        DataViewPrototype => &binary::data_view::PROTOTYPE,
        TypedArray => &binary::create::ABSTRACT_CONSTRUCTOR,
        TypedArrayPrototype => &binary::methods::PROTOTYPE,
        TypedArrayValues => &binary::methods::VALUES,
        _ if let Some(at) = position_in(EvalError, SuppressedErrorPrototype) => &error::SUBCLASSES[at / 2][at % 2],
        _ if let Some(at) = position_in(Int8Array, BigUint64Array) => &binary::create::CONSTRUCTORS[at],
        _ if let Some(at) = position_in(Int8ArrayPrototype, BigUint64ArrayPrototype) => &binary::create::PROTOTYPES[at],
        _ if builtin as usize >= Builtin::String as usize => text::describe(builtin),
        _ => &PLAIN,
    }
}

/// Runs promise jobs until none is left.
pub fn run_jobs(rt: &mut Runtime) -> JsResult<()> {
    state::of(rt);
    Ok(())
}
