//! The standard library, as static tables.
//!
//! [`describe`] gives the table of each [`Builtin`]. The runtime makes the object, and each of its properties, on
//! first use.

mod array;
pub mod atomics;
mod binary;
mod boolean;
mod collection;
mod disposal;
mod error;
mod function;
mod generator;
mod global;
mod intrinsics;
mod iterator;
mod math;
pub mod modules;
mod object;
pub mod promise;
mod proxy;
mod reflect;
mod state;
pub mod support;
mod symbol;
pub mod table;
#[cfg(feature = "temporal")]
mod temporal;
mod text;
mod weak;

/// What every family of built-ins uses.
mod prelude {
    pub(crate) use crate::{support::*, table::*};
    pub use kickdown_runtime::*;
}

use prelude::*;
pub use promise::jobs::{discard_jobs, is_idle, run_jobs, take_unhandled_rejection};

pub static LIBRARY: Library = Library {
    describe,
    validate_regexp: text::validate_regexp,
    compile_regexp: text::compile_regexp,
    instantiate_regexp: text::instantiate_regexp,
    intrinsic: intrinsics::run,
};

fn describe(builtin: Builtin) -> &'static BuiltinSpec {
    use Builtin::*;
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
        Atomics => &atomics::ATOMICS,
        Math => &math::MATH,
        Error => &error::CONSTRUCTOR,
        ErrorPrototype => &error::PROTOTYPE,
        GeneratorFunction => &generator::FUNCTION,
        GeneratorFunctionPrototype => &generator::FUNCTION_PROTOTYPE,
        GeneratorPrototype => &generator::PROTOTYPE,
        AsyncFunction => &generator::async_function::CONSTRUCTOR,
        AsyncFunctionPrototype => &generator::async_function::PROTOTYPE,
        AsyncGeneratorFunction => &generator::asynchronous::FUNCTION,
        AsyncGeneratorFunctionPrototype => &generator::asynchronous::FUNCTION_PROTOTYPE,
        AsyncGeneratorPrototype => &generator::asynchronous::PROTOTYPE,
        Iterator => &iterator::CONSTRUCTOR,
        IteratorPrototype => &iterator::PROTOTYPE,
        IteratorHelperPrototype => &iterator::helper::PROTOTYPE,
        WrapForValidIteratorPrototype => &iterator::WRAPPER_PROTOTYPE,
        AsyncIteratorPrototype => &iterator::asynchronous::PROTOTYPE,
        AsyncFromSyncIteratorPrototype => &iterator::asynchronous::FROM_SYNC_PROTOTYPE,
        Reflect => &reflect::REFLECT,
        Proxy => &proxy::CONSTRUCTOR,
        Promise => &promise::methods::CONSTRUCTOR,
        PromisePrototype => &promise::methods::PROTOTYPE,
        PromiseThen => &promise::methods::THEN,
        Map => &collection::map::CONSTRUCTOR,
        MapPrototype => &collection::map::PROTOTYPE,
        MapEntries => &collection::map::ENTRIES,
        MapIteratorPrototype => &collection::iterator::MAP_PROTOTYPE,
        Set => &collection::set::CONSTRUCTOR,
        SetPrototype => &collection::set::PROTOTYPE,
        SetValues => &collection::set::VALUES,
        SetIteratorPrototype => &collection::iterator::SET_PROTOTYPE,
        WeakMap => &collection::map::WEAK_CONSTRUCTOR,
        WeakMapPrototype => &collection::map::WEAK_PROTOTYPE,
        WeakSet => &collection::set::WEAK_CONSTRUCTOR,
        WeakSetPrototype => &collection::set::WEAK_PROTOTYPE,
        WeakRef => &weak::REFERENCE,
        WeakRefPrototype => &weak::REFERENCE_PROTOTYPE,
        FinalizationRegistry => &weak::REGISTRY,
        FinalizationRegistryPrototype => &weak::REGISTRY_PROTOTYPE,
        DisposableStack => &disposal::STACK,
        DisposableStackPrototype => &disposal::STACK_PROTOTYPE,
        DisposableStackDispose => &disposal::DISPOSE,
        AsyncDisposableStack => &disposal::ASYNC_STACK,
        AsyncDisposableStackPrototype => &disposal::ASYNC_STACK_PROTOTYPE,
        AsyncDisposableStackDispose => &disposal::DISPOSE_ASYNC,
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
        #[cfg(feature = "temporal")]
        _ if let Some(spec) = temporal::describe(builtin) => spec,
        _ => text::describe(builtin),
    }
}
