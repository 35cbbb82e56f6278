//! `Array`. <https://tc39.es/ecma262/#sec-array-objects>
//!
//! A method whose steps typed arrays share takes a parameter `TYPED`.

pub mod callbacks;
mod copy;
mod create;
mod from_async;
pub mod items;
pub mod iterator;
pub mod join;
mod mutate;
pub mod search;
pub mod sort;

use crate::prelude::*;
use iterator::Yields;

pub static CONSTRUCTOR: BuiltinSpec = BuiltinSpec::function(
    NativeSpec::constructor("Array", 1, create::construct).inline(Inline::Array),
    &[
        prototype(Builtin::ArrayPrototype),
        inlined("isArray", 1, create::is_array, Inline::ArrayIsArray),
        method("from", 1, create::from),
        method("fromAsync", 1, from_async::from_async),
        method("of", 0, create::of),
        species(),
    ],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec {
    body: Body::Custom(|rt, prototype| rt.new_array_with_prototype(prototype.expect("it is given below")).object()),
    ..BuiltinSpec::object(
        Builtin::ObjectPrototype,
        &[
            constructor(Builtin::Array),
            method("at", 1, search::at::<false>),
            method("concat", 1, copy::concat),
            method("copyWithin", 2, mutate::copy_within),
            method("fill", 1, mutate::fill),
            method("find", 1, callbacks::find::<false>),
            method("findIndex", 1, callbacks::find_index::<false>),
            method("findLast", 1, callbacks::find_last::<false>),
            method("findLastIndex", 1, callbacks::find_last_index::<false>),
            method("lastIndexOf", 1, search::last_index_of::<false>),
            inlined("pop", 0, mutate::pop, Inline::ArrayPop),
            inlined("push", 1, mutate::push, Inline::ArrayPush),
            method("reverse", 0, mutate::reverse),
            inlined("shift", 0, mutate::shift, Inline::ArrayShift),
            method("unshift", 1, mutate::unshift),
            method("slice", 2, copy::slice),
            method("sort", 1, sort::sort),
            method("splice", 2, mutate::splice),
            method("includes", 1, search::includes::<false>),
            inlined("indexOf", 1, search::index_of::<false>, Inline::ArrayIndexOf),
            method("join", 1, join::join::<false>),
            method("keys", 0, |rt, call| iterator::create::<false>(rt, call, Yields::Keys)),
            method("entries", 0, |rt, call| iterator::create::<false>(rt, call, Yields::Entries)),
            alias("values", Builtin::ArrayValues),
            method("forEach", 1, callbacks::for_each::<false>),
            method("filter", 1, callbacks::filter),
            method("flat", 0, copy::flat),
            method("flatMap", 1, copy::flat_map),
            method("map", 1, callbacks::map),
            method("every", 1, callbacks::every::<false>),
            method("some", 1, callbacks::some::<false>),
            method("reduce", 1, callbacks::reduce::<false>),
            method("reduceRight", 1, callbacks::reduce_right::<false>),
            method("toReversed", 0, copy::to_reversed),
            method("toSorted", 1, sort::to_sorted),
            method("toSpliced", 2, copy::to_spliced),
            method("with", 2, copy::with),
            method("toLocaleString", 0, join::to_locale_string::<false>),
            alias("toString", Builtin::ArrayToString),
            alias("", Builtin::ArrayValues).key(names::SYMBOL_ITERATOR),
            alias("", Builtin::ArrayUnscopables).key(names::SYMBOL_UNSCOPABLES).attributes(Attributes::CONFIGURABLE),
        ],
    )
};

pub static VALUES: BuiltinSpec =
    shared_method("values", 0, |rt, call| iterator::create::<false>(rt, call, Yields::Values));

pub static TO_STRING: BuiltinSpec = shared_method("toString", 0, join::to_string);

macro_rules! unscopable {
    ($($name:literal)*) => {
        &[$(PropertySpec::new($name, SpecValue::Computed(|_| Value::TRUE)).attributes(Attributes::DEFAULT)),*]
    };
}

/// <https://tc39.es/ecma262/#sec-array.prototype-%symbol.unscopables%>
pub static UNSCOPABLES: BuiltinSpec = BuiltinSpec {
    prototype: None,
    ..BuiltinSpec::object(
        Builtin::ObjectPrototype,
        unscopable!("at" "copyWithin" "entries" "fill" "find" "findIndex" "findLast" "findLastIndex" "flat" "flatMap"
            "includes" "keys" "toReversed" "toSorted" "toSpliced" "values"),
    )
};
