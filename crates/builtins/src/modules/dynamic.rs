//! `import()` and `import.meta`.

use super::load::Request;
use super::*;
use crate::promise::{self, Handle as Promise, Reaction};

/// An `import()` whose module is loaded.
struct Import {
    module: Module,
    promise: Promise,
}

impl ObjectData for Import {}

impl Trace for Import {
    fn trace(&self, tracer: &mut Tracer) {
        self.promise.trace(tracer);
    }
}

impl Import {
    fn of<'a>(call: &Call) -> &'a Import {
        call.callee.data.get().data::<Import>().expect("it captured an import").get()
    }
}

fn source_of<'a>(closure: Value) -> &'a Arc<Source> {
    &closure.to::<Closure>().expect("the emitter passes a closure").code.get().info.source
}

fn reject_if_thrown(rt: &mut Runtime, promise: Promise, result: JsResult<()>) -> JsResult<()> {
    result.or_else(|throw| rt.catch(throw).and_then(|error| promise::reject(rt, promise, error)))
}

/// <https://tc39.es/ecma262/#sec-evaluate-import-call>
pub(crate) fn dynamic_import(rt: &mut Runtime, closure: Value, specifier: Value, options: Value) -> JsResult {
    static LOADED: NativeSpec = NativeSpec::new("", 0, link_and_evaluate);
    let promise = promise::new(rt);
    let started = rt.to_string(specifier).and_then(|specifier| {
        let (specifier, attributes) = (specifier.to_rust(rt), attributes(rt, options)?);
        let importer = &source_of(closure).origin().name;
        let module = Request { importer, specifier, attributes, location: None }.load(rt)?;
        let import = rt.new_custom(None, Import { module, promise });
        let on_fulfilled = rt.new_native(&LOADED, import.into()).into();
        promise::await_value(
            rt,
            Value::UNDEFINED,
            Reaction { on_fulfilled, ..Reaction::forwarding_to(Value::UNDEFINED) },
        )
    });
    reject_if_thrown(rt, promise, started).map(|()| promise.into())
}

fn attributes(rt: &mut Runtime, options: Value) -> JsResult<Vec<(String, String)>> {
    let optional_object = |rt: &mut Runtime, value: Value, what: &str| match value.as_object() {
        None if !value.is_undefined() => Err(rt.type_error(format!("The {what} of import() must be an object"))),
        object => Ok(object),
    };
    let Some(options) = optional_object(rt, options, "second argument")? else { return Ok(Vec::new()) };
    let with = rt.key("with");
    let with = rt.get(options, with)?;
    let Some(with) = optional_object(rt, with, "'with' option")? else { return Ok(Vec::new()) };
    let mut entries = Vec::new();
    for key in rt.own_keys(with)?.iter().map(|&key| Key::listed(key)).filter(|key| key.as_symbol().is_none()) {
        if rt.is_own_enumerable(with, key)? == Some(true) {
            entries.push((key.to_string(), rt.get(with, key)?.as_string().map(|value| value.to_rust(rt))));
        }
    }
    let strings = entries.into_iter().map(|(key, value)| Some((key, value?)));
    strings.collect::<Option<_>>().ok_or_else(|| rt.type_error("An import attribute's value must be a string"))
}

/// <https://tc39.es/ecma262/#sec-ContinueDynamicImport>
fn link_and_evaluate(rt: &mut Runtime, call: &Call) -> JsResult {
    static FULFILLED: NativeSpec = NativeSpec::new("", 0, |rt, call| {
        let namespace = namespace::cell(rt, Import::of(call).module).slot(0);
        promise::resolve(rt, Import::of(call).promise, namespace).map(|()| Value::UNDEFINED)
    });
    static REJECTED: NativeSpec = NativeSpec::new("", 0, |rt, call| {
        promise::reject(rt, Import::of(call).promise, call.arg(0)).map(|()| Value::UNDEFINED)
    });
    let &Import { module, promise } = Import::of(call);
    let started = link(rt, module)
        .and_then(|()| evaluate::evaluate(rt, module))
        .map(|evaluation| evaluate::when_settled(rt, evaluation, [&FULFILLED, &REJECTED], call.callee.data.get()));
    reject_if_thrown(rt, promise, started).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-meta-properties-runtime-semantics-evaluation>
pub(crate) fn import_meta(rt: &mut Runtime, closure: Value) -> JsResult {
    let module = state(rt).by_source[&Arc::as_ptr(source_of(closure))];
    if let Some(meta) = module.meta.get() {
        return Ok(meta.into());
    }
    let meta = rt.new_object_with_prototype(None);
    for (name, text) in state(rt).loader.as_ref().map(|loader| loader.meta(&module.source.name)).unwrap_or_default() {
        let (key, value) = (rt.key(&name), rt.new_string(&text));
        rt.create_data_property(meta, key, value.into())?;
    }
    module.meta.set(rt, module, Some(meta));
    Ok(meta.into())
}
