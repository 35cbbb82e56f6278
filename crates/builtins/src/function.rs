//! `Function` and its prototype. <https://tc39.es/ecma262/#sec-function-objects>

use crate::prelude::*;
use kickdown_bytecode::FunctionKind;

pub static CONSTRUCTOR: BuiltinSpec = class(
    "Function",
    1,
    |rt, call| create_dynamic(rt, call, "function", Builtin::FunctionPrototype),
    &[prototype(Builtin::FunctionPrototype)],
);

const fn restricted(name: &'static str) -> PropertySpec {
    PropertySpec::new(name, SpecValue::Computed(|rt| rt.throwing_accessor().into()))
        .attributes(Attributes::CONFIGURABLE.with(Attributes::ACCESSOR, true))
}

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec {
    prototype: Some(Builtin::ObjectPrototype),
    ..BuiltinSpec::function(
        NativeSpec::new("", 0, |_, _| Ok(Value::UNDEFINED)),
        &[
            restricted("arguments"),
            restricted("caller"),
            constructor(Builtin::Function),
            inlined("apply", 2, apply, Inline::FunctionApply),
            method("bind", 1, bind),
            inlined("call", 1, call, Inline::FunctionCall),
            method("toString", 0, to_string),
            alias("", Builtin::FunctionHasInstance).key(names::SYMBOL_HAS_INSTANCE).attributes(Attributes::NONE),
        ],
    )
};

pub static HAS_INSTANCE: BuiltinSpec = shared_method("[Symbol.hasInstance]", 1, has_instance);

pub static THROW_TYPE_ERROR: BuiltinSpec =
    BuiltinSpec { integrity: Some(Integrity::Frozen), ..shared_method("", 0, throw_type_error) };

/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
pub fn create_dynamic(rt: &mut Runtime, call: &Call, keywords: &str, default: Builtin) -> JsResult {
    let (mut parameters, mut body) = (StringBuilder::new(rt, 0), JsString::EMPTY);
    for (index, &argument) in call.args.iter().enumerate() {
        if index > 0 {
            parameters.push_str(if index > 1 { "," } else { "" });
            parameters.push_string(rt, body);
        }
        body = rt.to_string(argument)?;
    }
    let (parameters, body) = (parameters.finish(rt)?.units(rt).to_wtf8(), body.units(rt).to_wtf8());
    let script =
        rt.compile(|options| kickdown_bytecode::compile_dynamic_function(keywords, &parameters, &body, options))?;
    let function = rt.run_generated(script, Value::UNDEFINED)?;
    let prototype = rt.prototype_from_constructor(call.new_target, default)?;
    rt.set_prototype_of(function.as_object().expect("the script is a function"), Some(prototype))?;
    Ok(function)
}

/// <https://tc39.es/ecma262/#sec-function.prototype.apply>
fn apply(rt: &mut Runtime, call: &Call) -> JsResult {
    let function = rt.expect_callable(call.this)?;
    if call.arg(1).is_nullish() {
        return rt.call(function, call.arg(0), &[]);
    }
    rt.with_arguments(call.arg(1), |rt, args| rt.call(function, call.arg(0), args))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
fn bind(rt: &mut Runtime, call: &Call) -> JsResult {
    let target = rt.expect_callable(call.this).and_then(|target| rt.to_object(target))?;
    let prototype = rt.get_prototype_of(target)?;
    let bound = rt.new_bound_function(prototype, target, call.arg(0), call.rest(1));
    let length = match rt.has_own_property(target, names::LENGTH)? {
        true => rt.get_cached(call.this, names::LENGTH)?.as_number().unwrap_or(0.0),
        false => 0.0,
    };
    let length = length.trunc() - call.rest(1).len() as f64;
    rt.init_property(bound, names::LENGTH, if length > 0.0 { length } else { 0.0 }.into(), Attributes::CONFIGURABLE);
    let name = rt.get_cached(call.this, names::NAME)?.as_string().unwrap_or(JsString::EMPTY);
    let prefix = rt.new_string("bound ");
    let name = rt.concat(prefix, name)?;
    rt.init_property(bound, names::NAME, name.into(), Attributes::CONFIGURABLE);
    Ok(bound.into())
}

/// <https://tc39.es/ecma262/#sec-function.prototype.call>
fn call(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.call(call.this, call.arg(0), call.rest(1))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.tostring>
fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    if let Some(closure) = call.this.to::<Closure>() {
        let (info, mut text) = (&closure.code.info, StringBuilder::new(rt, 0));
        text.push_wtf8(&info.source.text[info.span.start as usize..info.span.end as usize]);
        return text.finish(rt).map(Value::from);
    } else if !call.this.is_callable() {
        return Err(incompatible_receiver(rt, call, "Function"));
    }
    let name = call.this.to::<NativeFunction>().map_or("", |native| native.spec.name);
    // The legacy properties of `RegExp`, such as `$&`, have names that are not identifiers.
    let is_printable = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _$[].".contains(&byte));
    Ok(rt.new_string(&format!("function {}() {{ [native code] }}", if is_printable { name } else { "" })).into())
}

/// <https://tc39.es/ecma262/#sec-function.prototype-%symbol.hasinstance%>
fn has_instance(rt: &mut Runtime, call: &Call) -> JsResult {
    rt.ordinary_has_instance(call.this, call.arg(0)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-%throwtypeerror%>. Old code reads a sloppy function's `caller`, and gets `null`.
fn throw_type_error(rt: &mut Runtime, call: &Call) -> JsResult {
    let is_sloppy = call.this.to::<Closure>().is_some_and(|closure| {
        let info = &closure.code.info;
        info.kind == FunctionKind::Normal && !(info.is_strict || info.is_async || info.is_generator)
    });
    if is_sloppy {
        return Ok(Value::NULL);
    }
    Err(rt.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the arguments \
         objects for calls to them",
    ))
}
