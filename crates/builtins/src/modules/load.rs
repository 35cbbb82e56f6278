//! From a specifier to a module, through the host's loader.

use super::*;

/// What an import's `type` attribute asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ModuleKind {
    /// There is no `type` attribute.
    JavaScript,
    /// `with { type: "json" }`
    Json,
}

/// The text of a module, to come.
pub type ModuleFuture = std::pin::Pin<Box<dyn Future<Output = Result<String, String>> + Send>>;

/// Finds and reads modules. An `Err` gives the reason, which the importer gets in an exception.
pub trait ModuleLoader: Send {
    /// The name of the module that `specifier` means in the script or module named `importer`. Each name is loaded
    /// and evaluated once.
    fn resolve(&self, specifier: &str, importer: &str) -> Result<String, String>;

    /// The text of the module with a name that `resolve` gave.
    fn load(&self, _name: &str, _kind: ModuleKind) -> Result<String, String> {
        Err("there is no such module".into())
    }

    /// Like `load`, for a module that has to be waited for. This is asked first.
    fn load_async(&self, _name: &str, _kind: ModuleKind) -> Option<ModuleFuture> {
        None
    }

    /// The properties of a module's `import.meta`.
    fn meta(&self, _name: &str) -> Vec<(String, String)> {
        Vec::new()
    }
}

pub fn set_loader(rt: &mut Runtime, loader: Box<dyn ModuleLoader>) {
    state(rt).loader = Some(loader);
}

/// The futures that the loader has given since this was last called. Each result is for [`deliver`].
pub fn take_fetches(rt: &mut Runtime) -> Vec<(String, ModuleKind, ModuleFuture)> {
    std::mem::take(&mut state(rt).new_fetches)
}

/// Makes a module of these properties of an object. The specifier `name` then means it, without resolving.
pub fn define(rt: &mut Runtime, name: &str, keys: &[Value], object: Obj) -> JsResult<()> {
    let (holder, mut exports) = (rt.new_unique_object(None), HashMap::new());
    for key in keys.iter().map(|&key| Key::listed(key)) {
        let value = rt.get(object, key)?;
        let cell = rt.new_binding_cell(value);
        rt.create_data_property(holder, key, cell.into())?;
        exports.insert(Text::from_wtf8(key.to_string().as_bytes()), Export::Local(cell));
    }
    register(rt, ModuleKind::JavaScript, Source::new(name.into(), [].into()), None, holder.into(), exports)?;
    state(rt).defined.insert(name.into());
    Ok(())
}

/// Compiles a module, which imports that resolve to its name then get.
pub fn parse(rt: &mut Runtime, source: &Arc<Source>) -> JsResult<Module> {
    let code = rt.compile(|options| kickdown_bytecode::compile_module(source, options))?;
    let body = rt.run_top_level(code.setup.clone(), Value::UNDEFINED)?;
    let cell = |slot| context_of(body).slot(slot).to().expect("an export's slot holds its cell");
    let local = code.local_exports.iter().map(|(name, slot)| (name.clone(), Export::Local(cell(*slot))));
    let indirect = code.indirect_exports.iter().map(|(name, import)| (name.clone(), Export::Indirect(import.clone())));
    let exports = local.chain(indirect).collect();
    register(rt, ModuleKind::JavaScript, source.clone(), Some(code), body, exports)
}

pub(super) fn context_of(body: Value) -> Gc<Context> {
    body.to::<Closure>().and_then(|closure| closure.context.to()).expect("a module's body closes over its context")
}

/// <https://tc39.es/ecma262/#sec-parse-json-module>
fn parse_json(rt: &mut Runtime, name: &str, text: &str) -> JsResult<Module> {
    let text = rt.new_string(text.strip_prefix('\u{feff}').unwrap_or(text));
    let value = crate::text::json::parse::parse(rt, text, &mut ()).or_else(|throw| {
        let error = rt.catch(throw)?;
        let reason = error.as_object().and_then(|error| rt.peek(error, names::MESSAGE)).unwrap_or(error);
        let message = format!("{name}: {}", rt.describe_text(reason));
        Err(rt.syntax_error(message))
    })?;
    let cell = rt.new_binding_cell(value);
    register(
        rt,
        ModuleKind::Json,
        Source::new(name.into(), [].into()),
        None,
        cell.into(),
        [(default_name(), Export::Local(cell))].into(),
    )
}

fn register(
    rt: &mut Runtime,
    kind: ModuleKind,
    source: Arc<Source>,
    code: Option<kickdown_bytecode::Module>,
    body: Value,
    exports: HashMap<Text, Export>,
) -> JsResult<Module> {
    let (dependencies, progress) = Default::default();
    let (namespace, meta) = (Field::new(None), Field::new(None));
    let module = rt.new_custom(None, Record { source, code, body, exports, dependencies, namespace, meta, progress });
    let (mut all, realm) = (std::mem::take(&mut state(rt).all), rt.realm());
    let pushed = all.push(rt, module);
    let state = state(rt);
    state.all = all;
    pushed?;
    state.by_name.insert((realm, kind, module.source.name.clone()), module);
    state.by_source.insert(Arc::as_ptr(&module.source), module);
    Ok(module)
}

/// An import's specifier and attributes, and for a declaration where it stands.
pub(super) struct Request {
    pub importer: String,
    pub specifier: String,
    pub attributes: Vec<(String, String)>,
    pub location: Option<Location>,
}

impl Request {
    fn fail(&self, rt: &mut Runtime, kind: ErrorKind, reason: &str) -> Throw {
        let message = format!("Cannot import '{}' from {}: {reason}", self.specifier, self.importer);
        rt.throw_error_at(kind, &message, self.location.clone())
    }

    /// <https://tc39.es/ecma262/#sec-AllImportAttributesSupported>
    pub fn kind(&self, rt: &mut Runtime) -> JsResult<ModuleKind> {
        if let Some((key, _)) = self.attributes.iter().find(|(key, _)| key != "type") {
            let kind = if self.location.is_some() { ErrorKind::Syntax } else { ErrorKind::Type };
            return Err(self.fail(rt, kind, &format!("the import attribute '{key}' is not supported")));
        }
        match self.attributes.first().map(|(_, value)| value.as_str()) {
            None => Ok(ModuleKind::JavaScript),
            Some("json") => Ok(ModuleKind::Json),
            Some(other) => Err(self.fail(rt, ErrorKind::Type, &format!("the type '{other}' is not supported"))),
        }
    }

    fn ask<T>(&self, rt: &mut Runtime, question: impl FnOnce(&dyn ModuleLoader) -> Result<T, String>) -> JsResult<T> {
        let answer = state(rt).loader.as_deref().map_or(Err("this runtime has no module loader".into()), question);
        answer.map_err(|reason| self.fail(rt, ErrorKind::Error, &reason))
    }

    /// `None` while the loader is at work.
    fn text(&self, rt: &mut Runtime, name: &str, kind: ModuleKind) -> JsResult<Option<String>> {
        let (state, key) = (state(rt), (kind, name.to_string()));
        if let Some(fetched) = state.fetched.get(&key).cloned() {
            return fetched.transpose().map_err(|reason| self.fail(rt, ErrorKind::Error, &reason));
        }
        let Some(future) = state.loader.as_ref().and_then(|loader| loader.load_async(name, kind)) else {
            return self.ask(rt, |loader| loader.load(name, kind)).map(Some);
        };
        state.new_fetches.push((name.into(), kind, future));
        state.fetched.insert(key, None);
        Ok(None)
    }

    /// `None` while the loader is at work. <https://tc39.es/ecma262/#sec-HostLoadImportedModule>
    pub fn load(&self, rt: &mut Runtime) -> JsResult<Option<Module>> {
        let (realm, kind) = (rt.realm(), self.kind(rt)?);
        let key = (realm, kind, self.importer.clone(), self.specifier.clone());
        if let Some(&module) = state(rt).by_request.get(&key) {
            return Ok(Some(module));
        }
        let name = if state(rt).defined.contains(&self.specifier) {
            self.specifier.clone()
        } else {
            self.ask(rt, |loader| loader.resolve(&self.specifier, &self.importer))?
        };
        let module = match state(rt).by_name.get(&(realm, kind, name.clone())) {
            Some(&module) => module,
            None => match (self.text(rt, &name, kind)?, kind) {
                (None, _) => return Ok(None),
                (Some(text), ModuleKind::JavaScript) => parse(rt, &Source::new(name, text.into_bytes().into()))?,
                (Some(text), ModuleKind::Json) => parse_json(rt, &name, &text)?,
            },
        };
        state(rt).by_request.insert(key, module);
        Ok(Some(module))
    }
}

/// Gives whether all are loaded. It asks for each even so, for an async loader to fetch them side by side.
pub(super) fn load_dependencies(rt: &mut Runtime, module: Module) -> JsResult<bool> {
    let (loaded, mut is_complete) = (module.dependencies.borrow().len(), true);
    for request in module.code.iter().flat_map(|code| &code.requests[loaded..]) {
        let request = Request {
            importer: module.source.name.clone(),
            specifier: request.specifier.to_string(),
            attributes: request.attributes.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect(),
            location: Some(module.location(request.position)),
        };
        match request.load(rt)? {
            Some(dependency) if is_complete => module.dependencies.borrow_mut().push(dependency),
            _ => is_complete = false,
        }
    }
    Ok(is_complete)
}
