//! Operations too rare for an instruction. Every tier calls the same runtime routine for each.

use crate::operands::byte_enum;

byte_enum! {
    /// Each is documented as its arguments and its result, which is `undefined` where none is named.
    /// Names are strings, and flags booleans.
    Intrinsic {
        /// `() -> globalThis`
        GlobalThis,
        /// `(value) -> object`
        ToObject,
        /// `(object, key, strict) -> boolean`
        Delete,
        /// `(name) -> boolean`: a sloppy `delete name` of a global.
        DeleteGlobal,
        /// `(message)`
        ThrowTypeError,
        /// `(message)`
        ThrowReferenceError,
        /// `(name, deletable)`: CreateGlobalVarBinding.
        DeclareGlobalVar,
        /// `(name, function, deletable)`: CreateGlobalFunctionBinding.
        DeclareGlobalFunction,
        /// `(name, constant)`: creates a global lexical binding that holds the hole.
        DeclareGlobalLexical,
        /// `(name, value)`
        InitGlobalLexical,
        /// `(arguments, context, slots)`: aliases each argument `i` to the context's slot `slots[i]`, where that is
        /// not -1. `slots` is an array.
        MapArguments,
        /// `(object, key, function, enumerable)`
        DefineMethod,
        /// `(object, key, function, enumerable)`
        DefineGetter,
        /// `(object, key, function, enumerable)`
        DefineSetter,
        /// `(function, key, prefix)`: SetFunctionName for a computed key. The prefix is "", "get " or "set ".
        SetFunctionName,
        /// `(object, prototype)`: `__proto__: value` in a literal.
        SetLiteralPrototype,
        /// `(target, source, excluded keys…)`: object spread and rest.
        CopyDataProperties,
        /// `(array, iterable)`
        AppendSpread,
        /// `(callee, receiver, array) -> value`
        CallSpread,
        /// `(callee, new_target, array) -> object`
        ConstructSpread,
    }
}
