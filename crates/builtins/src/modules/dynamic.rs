//! `import()` and `import.meta`.

use super::load::Request;
use super::*;
use crate::promise::{self, Handle as Promise, Reaction};

/// An `import()` under way.
struct Import {
    request: Request,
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

    fn module(&self, rt: &mut Runtime) -> JsResult<Module> {
        Ok(self.request.load(rt)?.expect("a request that has been loaded stays so"))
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
    let promise = promise::new(rt);
    let started = rt.to_string(specifier).and_then(|specifier| {
        let (specifier, attributes) = (specifier.to_rust(rt), attributes(rt, options)?);
        let request =
            Request { importer: source_of(closure).origin().name.clone(), specifier, attributes, location: None };
        let import = rt.new_custom(None, Import { request, promise });
        advance(rt, import)
    });
    reject_if_thrown(rt, promise, started).map(|()| promise.into())
}

/// An `import()` by the host, whose rejection does not count as unhandled.
pub fn import(rt: &mut Runtime, specifier: &str, importer: &str) -> JsResult {
    let request =
        Request { importer: importer.into(), specifier: specifier.into(), attributes: Vec::new(), location: None };
    let promise = promise::new(rt);
    promise::mark_handled(promise);
    let import = rt.new_custom(None, Import { request, promise });
    advance(rt, import).map(|()| promise.into())
}

/// Takes what an async loader has given, and lets the imports that wait try again.
pub fn deliver(rt: &mut Runtime, name: String, kind: ModuleKind, text: Result<String, String>) -> JsResult<()> {
    state(rt).fetched.insert((kind, name), Some(text));
    let parked = std::mem::take(&mut state(rt).parked);
    parked.iter().try_for_each(|import| advance(rt, import.data().expect("only imports are parked")))
}

fn park(rt: &mut Runtime, import: Value) -> JsResult<()> {
    let mut parked = std::mem::take(&mut state(rt).parked);
    let pushed = parked.push(rt, import);
    state(rt).parked = parked;
    pushed
}

fn advance(rt: &mut Runtime, import: Gc<Custom<Import>>) -> JsResult<()> {
    static LOADED: NativeSpec = NativeSpec::new("", 0, link_and_evaluate);
    let started = import.request.load(rt).and_then(|module| {
        if module.is_none() {
            return park(rt, import.into());
        }
        let on_fulfilled = rt.new_native(&LOADED, import.into()).into();
        promise::await_value(
            rt,
            Value::UNDEFINED,
            Reaction { on_fulfilled, ..Reaction::forwarding_to(Value::UNDEFINED) },
        )
    });
    reject_if_thrown(rt, import.promise, started)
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
        let module = Import::of(call).module(rt)?;
        let namespace = namespace::cell(rt, module).slot(0);
        promise::resolve(rt, Import::of(call).promise, namespace).map(|()| Value::UNDEFINED)
    });
    static REJECTED: NativeSpec = NativeSpec::new("", 0, |rt, call| {
        promise::reject(rt, Import::of(call).promise, call.arg(0)).map(|()| Value::UNDEFINED)
    });
    let (module, promise, import) = (Import::of(call).module(rt)?, Import::of(call).promise, call.callee.data.get());
    let started = link::try_link(rt, module).and_then(|is_linked| {
        if !is_linked {
            return park(rt, import);
        }
        evaluate::evaluate(rt, module)
            .map(|evaluation| evaluate::when_settled(rt, evaluation, [&FULFILLED, &REJECTED], import))
    });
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
