//! `Symbol`. <https://tc39.es/ecma262/#sec-symbol-objects>

use crate::prelude::*;
use rustc_hash::FxHashMap;

/// The symbols of `Symbol.for`, by their interned descriptions. They are tenured, so young collections skip them.
#[derive(Default)]
pub struct Registry(FxHashMap<Str, Gc<Symbol>>);

impl Trace for Registry {
    fn trace(&self, tracer: &mut Tracer) {
        if tracer.is_full() {
            self.0.values().for_each(|symbol| symbol.trace(tracer));
        }
    }
}

macro_rules! well_known {
    ($name:literal, $key:ident) => {
        PropertySpec::new($name, SpecValue::Computed(|_| names::$key.to_value())).attributes(Attributes::NONE)
    };
}

pub static CONSTRUCTOR: BuiltinSpec = class(
    "Symbol",
    0,
    create,
    &[
        prototype(Builtin::SymbolPrototype),
        method("for", 1, symbol_for),
        method("keyFor", 1, key_for),
        well_known!("asyncDispose", SYMBOL_ASYNC_DISPOSE),
        well_known!("asyncIterator", SYMBOL_ASYNC_ITERATOR),
        well_known!("dispose", SYMBOL_DISPOSE),
        well_known!("hasInstance", SYMBOL_HAS_INSTANCE),
        well_known!("isConcatSpreadable", SYMBOL_IS_CONCAT_SPREADABLE),
        well_known!("iterator", SYMBOL_ITERATOR),
        well_known!("match", SYMBOL_MATCH),
        well_known!("matchAll", SYMBOL_MATCH_ALL),
        well_known!("replace", SYMBOL_REPLACE),
        well_known!("search", SYMBOL_SEARCH),
        well_known!("species", SYMBOL_SPECIES),
        well_known!("split", SYMBOL_SPLIT),
        well_known!("toPrimitive", SYMBOL_TO_PRIMITIVE),
        well_known!("toStringTag", SYMBOL_TO_STRING_TAG),
        well_known!("unscopables", SYMBOL_UNSCOPABLES),
    ],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::Symbol),
        method("toString", 0, to_string),
        method("valueOf", 0, value_of),
        getter("get description", description),
        to_string_tag("Symbol"),
        method("[Symbol.toPrimitive]", 1, value_of)
            .key(names::SYMBOL_TO_PRIMITIVE)
            .attributes(Attributes::CONFIGURABLE),
    ],
);

/// <https://tc39.es/ecma262/#sec-symbol-description>
fn create(rt: &mut Runtime, call: &Call) -> JsResult {
    if !call.new_target.is_undefined() {
        return Err(rt.type_error("Symbol is not a constructor"));
    }
    let description = (!call.arg(0).is_undefined()).then(|| rt.to_string(call.arg(0))).transpose()?;
    Ok(rt.new_symbol(description, 0).into())
}

/// <https://tc39.es/ecma262/#sec-symbol.for>
fn symbol_for(rt: &mut Runtime, call: &Call) -> JsResult {
    let description = rt.to_string(call.arg(0)).map(|description| rt.intern(description))?;
    if let Some(&symbol) = crate::state::of(rt).symbols.0.get(&description) {
        return Ok(symbol.into());
    }
    let symbol = rt.new_symbol(Some(description), Symbol::REGISTERED);
    rt.tenure(symbol.into());
    crate::state::of(rt).symbols.0.insert(description, symbol);
    Ok(symbol.into())
}

/// <https://tc39.es/ecma262/#sec-symbol.keyfor>
fn key_for(rt: &mut Runtime, call: &Call) -> JsResult {
    let symbol = call.arg(0).as_symbol().ok_or_else(|| rt.value_is_not(call.arg(0), "a symbol"))?;
    Ok(symbol.description().filter(|_| symbol.header().has(Symbol::REGISTERED)).map_or(Value::UNDEFINED, Value::from))
}

fn this_symbol(rt: &mut Runtime, call: &Call) -> JsResult<Gc<Symbol>> {
    let value = call.this.data::<PrimitiveWrapper>().map_or(call.this, |wrapper| wrapper.0);
    value.as_symbol().ok_or_else(|| incompatible_receiver(rt, call, "Symbol"))
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.description>
fn description(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_symbol(rt, call)?.description().map_or(Value::UNDEFINED, Value::from))
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub fn descriptive_string(rt: &mut Runtime, symbol: Gc<Symbol>) -> JsResult<Str> {
    let mut text = StringBuilder::new(rt, 0);
    text.push_str("Symbol(");
    text.push_string(rt, symbol.description().unwrap_or(JsString::EMPTY));
    text.push_str(")");
    text.finish(rt)
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.tostring>
fn to_string(rt: &mut Runtime, call: &Call) -> JsResult {
    this_symbol(rt, call).and_then(|symbol| descriptive_string(rt, symbol)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.valueof>
fn value_of(rt: &mut Runtime, call: &Call) -> JsResult {
    this_symbol(rt, call).map(Value::from)
}
