//! `AsyncFunction`. <https://tc39.es/ecma262/#sec-async-function-objects>

use super::{function_class, read_only};
use crate::function::create_dynamic;
use crate::prelude::*;

pub static CONSTRUCTOR: BuiltinSpec = function_class(
    "AsyncFunction",
    |rt, call| create_dynamic(rt, call, "async function", Builtin::AsyncFunctionPrototype),
    &[prototype(Builtin::AsyncFunctionPrototype)],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::FunctionPrototype,
    &[read_only(constructor(Builtin::AsyncFunction)), to_string_tag("AsyncFunction")],
);
