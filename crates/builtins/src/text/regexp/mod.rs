//! `RegExp`.

mod direct;
mod exec;
pub mod iterator;
mod legacy;
pub mod pattern;
pub mod protocol;
mod source;

use crate::prelude::*;
use kickdown_regexp::Flags;
use pattern::Pattern;

/// The data of a regular expression object.
pub type RegExp = RegExpSlots<Pattern>;
type RegExpObject = Gc<Custom<RegExp>>;

/// <https://tc39.es/ecma262/#sec-regexp-constructor>
pub static REGEXP: BuiltinSpec = BuiltinSpec::function(
    NativeSpec::constructor("RegExp", 2, construct),
    &[
        prototype(Builtin::RegExpPrototype),
        method("escape", 1, source::escape),
        legacy::input_property("get input", "set input"),
        legacy::input_property("get $_", "set $_"),
        getter("get lastMatch", legacy::group::<0>),
        getter("get $&", legacy::group::<0>),
        getter("get lastParen", legacy::last_group),
        getter("get $+", legacy::last_group),
        getter("get leftContext", legacy::left_context),
        getter("get $`", legacy::left_context),
        getter("get rightContext", legacy::right_context),
        getter("get $'", legacy::right_context),
        getter("get $1", legacy::group::<1>),
        getter("get $2", legacy::group::<2>),
        getter("get $3", legacy::group::<3>),
        getter("get $4", legacy::group::<4>),
        getter("get $5", legacy::group::<5>),
        getter("get $6", legacy::group::<6>),
        getter("get $7", legacy::group::<7>),
        getter("get $8", legacy::group::<8>),
        getter("get $9", legacy::group::<9>),
        species(),
    ],
);

/// <https://tc39.es/ecma262/#sec-properties-of-the-regexp-prototype-object>
pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::RegExp),
        method("exec", 1, exec),
        getter("get dotAll", |rt, call| flag(rt, call, Flags::DOT_ALL)),
        getter("get flags", flags),
        getter("get global", |rt, call| flag(rt, call, Flags::GLOBAL)),
        getter("get hasIndices", |rt, call| flag(rt, call, Flags::HAS_INDICES)),
        getter("get ignoreCase", |rt, call| flag(rt, call, Flags::IGNORE_CASE)),
        getter("get multiline", |rt, call| flag(rt, call, Flags::MULTILINE)),
        getter("get source", source),
        getter("get sticky", |rt, call| flag(rt, call, Flags::STICKY)),
        getter("get unicode", |rt, call| flag(rt, call, Flags::UNICODE)),
        getter("get unicodeSets", |rt, call| flag(rt, call, Flags::UNICODE_SETS)),
        method("compile", 2, compile),
        method("toString", 0, to_string),
        method("test", 1, test),
        method("[Symbol.match]", 1, |rt, call| with_string(rt, call, protocol::match_)).key(names::SYMBOL_MATCH),
        method("[Symbol.matchAll]", 1, |rt, call| with_string(rt, call, iterator::match_all))
            .key(names::SYMBOL_MATCH_ALL),
        method("[Symbol.replace]", 2, |rt, call| with_string_and_more(rt, call, protocol::replace))
            .key(names::SYMBOL_REPLACE),
        method("[Symbol.search]", 1, |rt, call| with_string(rt, call, protocol::search)).key(names::SYMBOL_SEARCH),
        method("[Symbol.split]", 2, |rt, call| with_string_and_more(rt, call, protocol::split))
            .key(names::SYMBOL_SPLIT),
    ],
);

/// The object, if it is a regular expression whose methods would run no script by looking at it.
#[inline]
fn as_pristine(rt: &mut Runtime, object: Obj) -> Option<RegExpObject> {
    let regexp: RegExpObject = object.to()?;
    let is_plain = object.shape() == rt.common_shape(CommonShape::RegExp) && regexp.last_index().is_number();
    (is_plain && rt.is_intact(Protector::RegExpMethods)).then_some(regexp)
}

#[inline]
pub fn is_pristine(rt: &mut Runtime, object: Obj) -> bool {
    as_pristine(rt, object).is_some()
}

/// <https://tc39.es/ecma262/#sec-isregexp>
#[inline]
pub fn is_regexp(rt: &mut Runtime, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = if is_pristine(rt, object) { Value::TRUE } else { rt.get(object, names::SYMBOL_MATCH)? };
    Ok(if matcher.is_undefined() { value.data::<RegExp>().is_some() } else { matcher.is_truthy() })
}

#[inline]
fn this_object(rt: &mut Runtime, call: &Call) -> JsResult<Obj> {
    call.this.as_object().ok_or_else(|| incompatible_receiver(rt, call, "RegExp"))
}

fn with_string(rt: &mut Runtime, call: &Call, method: fn(&mut Runtime, Obj, Value) -> JsResult) -> JsResult {
    this_object(rt, call).and_then(|object| method(rt, object, call.arg(0)))
}

fn with_string_and_more(
    rt: &mut Runtime,
    call: &Call,
    method: fn(&mut Runtime, Obj, Value, Value) -> JsResult,
) -> JsResult {
    this_object(rt, call).and_then(|object| method(rt, object, call.arg(0), call.arg(1)))
}

/// <https://tc39.es/ecma262/#sec-regexpinitialize>
fn to_pattern(rt: &mut Runtime, source: Value, flags: Value) -> JsResult<Pattern> {
    let mut text = |value: Value| if value.is_undefined() { Ok(JsString::EMPTY) } else { rt.to_string(value) };
    let (source, letters) = (text(source)?, text(flags)?.units(rt));
    let flags = pattern::parse_flags(rt, letters)?;
    pattern::compile(rt, source, flags)
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub fn create(rt: &mut Runtime, source: Value, flags: Value) -> JsResult {
    to_pattern(rt, source, flags).map(|pattern| rt.new_regexp(None, pattern).into())
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    let (model, mut flags) = (call.arg(0), call.arg(1));
    let is_like_regexp = is_regexp(rt, model)?;
    let may_return_model = call.new_target.is_undefined() && is_like_regexp && flags.is_undefined();
    if may_return_model && rt.get_value(model, names::CONSTRUCTOR)? == call.callee.into() {
        return Ok(model);
    }
    let known = model.data::<RegExp>().map(|regexp| regexp.pattern.get());
    let mut source = known.map_or(model, |pattern| pattern.source.into());
    if known.is_none() && is_like_regexp {
        source = rt.get_value(model, names::SOURCE)?;
        if flags.is_undefined() {
            flags = rt.get_value(model, names::FLAGS)?;
        }
    }
    let is_derived = !call.new_target.is_undefined() && call.new_target != call.callee.into();
    let prototype = is_derived.then(|| rt.prototype_from_constructor(call.new_target, Builtin::RegExpPrototype));
    let prototype = prototype.transpose()?;
    let pattern = known.filter(|_| flags.is_undefined()).map_or_else(|| to_pattern(rt, source, flags), Ok)?;
    Ok(rt.new_regexp(prototype, pattern).into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile(rt: &mut Runtime, call: &Call) -> JsResult {
    let regexp = this_data::<RegExp>(rt, call, "RegExp")?;
    let pattern = match call.arg(0).data::<RegExp>() {
        Some(model) if call.arg(1).is_undefined() => model.pattern.get(),
        Some(_) => return Err(rt.type_error("Cannot supply flags when compiling one RegExp from another")),
        None => to_pattern(rt, call.arg(0), call.arg(1))?,
    };
    regexp.pattern.set(rt, regexp, pattern);
    regexp.set_last_index(rt, 0).map(|()| call.this)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
fn exec(rt: &mut Runtime, call: &Call) -> JsResult {
    let (regexp, string) = (this_data(rt, call, "RegExp")?, rt.to_string(call.arg(0))?);
    exec::builtin_exec(rt, regexp, string)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
fn test(rt: &mut Runtime, call: &Call) -> JsResult {
    let (object, string) = (this_object(rt, call)?, rt.to_string(call.arg(0))?);
    Ok(Value::from(match as_pristine(rt, object) {
        Some(regexp) => exec::step(rt, regexp, string)?.is_some(),
        None => exec::exec(rt, object, string)?.is_some(),
    }))
}

/// The receiver's pattern. `RegExp.prototype` has none, but the getters accept it.
fn this_pattern(rt: &mut Runtime, call: &Call) -> JsResult<Option<Pattern>> {
    if call.this == rt.builtin(Builtin::RegExpPrototype).into() {
        return Ok(None);
    }
    Ok(Some(this_data::<RegExp>(rt, call, "RegExp")?.pattern.get()))
}

/// <https://tc39.es/ecma262/#sec-regexphasflag>
fn flag(rt: &mut Runtime, call: &Call, flag: Flags) -> JsResult {
    Ok(this_pattern(rt, call)?.map_or(Value::UNDEFINED, |pattern| pattern.has(flag).into()))
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
fn flags(rt: &mut Runtime, call: &Call) -> JsResult {
    use names::*;
    let object = this_object(rt, call)?;
    let known = as_pristine(rt, object).map(|regexp| regexp.pattern.get().regex.flags());
    let keys = [HAS_INDICES, GLOBAL, IGNORE_CASE, MULTILINE, DOT_ALL, UNICODE, UNICODE_SETS, STICKY];
    let read = |bits, (key, bit): (Key, u8)| Ok(bits | u8::from(rt.get(object, key)?.is_truthy()) << bit);
    let flags = known.map_or_else(|| keys.into_iter().zip(0..).try_fold(0, read).map(Flags::from_bits), Ok)?;
    Ok(rt.new_string(&flags.to_string()).into())
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.source>
fn source(rt: &mut Runtime, call: &Call) -> JsResult {
    let source = this_pattern(rt, call)?.map_or(JsString::EMPTY, |pattern| pattern.source);
    source::escape_pattern(rt, source).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.tostring>
fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    let (object, mut text) = (this_object(rt, call)?, StringBuilder::new(rt, 0));
    for key in [names::SOURCE, names::FLAGS] {
        text.push_str("/");
        text.push_units(protocol::get_string(rt, object, key)?.units(rt));
    }
    text.finish(rt).map(Value::from)
}
