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

        /// `(name, kind)`: throws what GlobalDeclarationInstantiation would for declaring `name` as a variable
        /// (kind 0), a function (1) or a lexical binding (2). All checks come before any declaration.
        CheckGlobalDeclaration,
        /// `(name, deletable) -> boolean`: `DeclareGlobalVar` for a sloppy function in a block, or false where
        /// `CheckGlobalDeclaration` would throw.
        DeclareGlobalBlockFunction,
        /// `(object, name, is_with) -> boolean`: HasProperty, and if `is_with` not blocked by `Symbol.unscopables`.
        HasBinding,
        /// `(object, name, strict) -> value`: GetBindingValue of an object environment.
        GetBinding,
        /// `(object, name, value, strict)`: SetMutableBinding of an object environment.
        SetBinding,
        /// `(value) -> boolean`: whether it is the realm's `eval`.
        IsEval,
        /// `(closure, context, site, source) -> value`: a `source` that is no string is the result. Otherwise it
        /// goes to `compile_eval` with `eval_sites[site]` of the closure's bytecode, and is called as a closure
        /// over `context`.
        DirectEval,
        /// `(closure, index) -> array`: the frozen object for `templates[index]` of the closure's bytecode, the
        /// same one each time.
        TemplateObject,
        /// `(closure, specifier, options) -> promise`: `import(…)` from the closure's source.
        DynamicImport,
        /// `(closure) -> object`: `import.meta` of the closure's source.
        ImportMeta,

        /// `(constructor, heritage) -> prototype`: checks the heritage, which is the hole if there is none, makes
        /// the prototype, and links the three. A class constructor's closure has no `prototype` until then.
        DefineClass,
        /// `(object) -> object or null`, for a home object or a class constructor, which is never a proxy.
        GetPrototypeOf,
        /// `(base, key, receiver) -> value`: `super[key]`. A null base throws.
        GetSuper,
        /// `(base, key, receiver, value, strict)`: `super[key] = value`. A null base throws.
        SetSuper,
        /// `(object, key, value)`: `SetKeyed` for strict code within a sloppy function.
        SetStrictly,
        /// `(name, value)`: `StoreGlobal` for the same.
        StoreGlobalStrictly,
        /// `(description) -> private name`. The description includes the `#`.
        NewPrivateName,
        /// `(object, private name, function)`: adds a read-only property, or throws if it is present.
        AddPrivateMethod,
        /// `(object, private name, getter, setter)`: either may be `undefined`. Throws if the name is present.
        AddPrivateAccessor,

        /// `(closure) -> generator`: the object of a generator or async generator, or the hidden one of an async
        /// function, with its promise. A generator's first call suspends at once and returns this object.
        ///
        /// After a resumed call returns, the generator has awaited if it called `Await`, else it has yielded the
        /// result if it ran `Suspend`, else it has finished with the result. An async generator has already
        /// awaited the value in both of those cases. An async function settles its own promise and never throws.
        CreateGenerator,
        /// `(generator) -> value`: what `next` or a fulfilled promise sent. It throws what `throw` or a rejected
        /// promise sent, and gives the hole for `return`.
        Resumed,
        /// `(generator) -> value`: what `return` sent.
        ReturnedValue,
        /// `(generator)`: the next value that this synchronous generator yields is already an iterator result.
        YieldUnwrapped,
        /// `(generator, value) -> promise`: arranges to resume the generator when `value` settles. The result is an
        /// async function's own promise, or anything for an async generator. `Suspend` and its `Return` follow.
        Await,
        /// `(generator, value) -> promise`: resolves an async function's promise.
        AsyncResolve,
        /// `(generator, error) -> promise`: rejects an async function's promise.
        AsyncReject,
        /// `(iterable, async) -> object`: GetIterator, without reading `next`. If `async`, it wraps a synchronous
        /// iterator (CreateAsyncFromSyncIterator).
        GetIterator,
        /// `(value, async) -> function`: GetDisposeMethod for a `using` of a value that is not nullish. Throws if it
        /// is no object or has no method.
        GetDisposeMethod,
        /// `(error, suppressed) -> SuppressedError`
        NewSuppressedError,
    }
}
