//! From a specifier to a module, through the host's loader.

use super::*;

/// What an import's `type` attribute asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ModuleKind {
    JavaScript,
    Json,
}

/// Finds and reads modules. An `Err` gives the reason, which the importer gets in an exception.
pub trait ModuleLoader: Send {
    /// The name of the module that `specifier` means in the script or module named `importer`. Each name is loaded
    /// and evaluated once.
    fn resolve(&self, specifier: &str, importer: &str) -> Result<String, String>;

    /// The text of the module with a name that `resolve` gave.
    fn load(&self, name: &str, kind: ModuleKind) -> Result<String, String>;

    /// The properties of a module's `import.meta`.
    fn meta(&self, _name: &str) -> Vec<(String, String)> {
        Vec::new()
    }
}

pub fn set_loader(rt: &mut Runtime, loader: Box<dyn ModuleLoader>) {
    state(rt).loader = Some(loader);
}

/// Compiles a module, which imports that resolve to its name then get.
pub fn parse(rt: &mut Runtime, source: &Arc<Source>) -> JsResult<Module> {
    let code = rt.compile(|options| kickdown_bytecode::compile_module(source, options))?;
    let body = rt.run_top_level(code.setup.clone(), Value::UNDEFINED)?;
    let cell = |slot| context_of(body).slot(slot).to().expect("an export's slot holds its cell");
    let local = code.local_exports.iter().map(|(name, slot)| (name.clone(), Export::Local(cell(*slot))));
    let indirect = code.indirect_exports.iter().map(|(name, import)| (name.clone(), Export::Indirect(import.clone())));
    let exports = local.chain(indirect).collect();
    register(rt, source.clone(), Some(code), body, exports)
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
    register(rt, Source::new(name.into(), [].into()), None, cell.into(), [(default_name(), Export::Local(cell))].into())
}

fn register(
    rt: &mut Runtime,
    source: Arc<Source>,
    code: Option<kickdown_bytecode::Module>,
    body: Value,
    exports: HashMap<Text, Export>,
) -> JsResult<Module> {
    let kind = if code.is_some() { ModuleKind::JavaScript } else { ModuleKind::Json };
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
pub(super) struct Request<'a> {
    pub importer: &'a str,
    pub specifier: String,
    pub attributes: Vec<(String, String)>,
    pub location: Option<Location>,
}

impl Request<'_> {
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

    /// <https://tc39.es/ecma262/#sec-HostLoadImportedModule>
    pub fn load(&self, rt: &mut Runtime) -> JsResult<Module> {
        let (realm, kind) = (rt.realm(), self.kind(rt)?);
        let key = (realm, kind, self.importer.into(), self.specifier.clone());
        if let Some(&module) = state(rt).by_request.get(&key) {
            return Ok(module);
        }
        let name = self.ask(rt, |loader| loader.resolve(&self.specifier, self.importer))?;
        let module = match state(rt).by_name.get(&(realm, kind, name.clone())) {
            Some(&module) => module,
            None => {
                let text = self.ask(rt, |loader| loader.load(&name, kind))?;
                match kind {
                    ModuleKind::JavaScript => parse(rt, &Source::new(name, text.into_bytes().into()))?,
                    ModuleKind::Json => parse_json(rt, &name, &text)?,
                }
            }
        };
        state(rt).by_request.insert(key, module);
        Ok(module)
    }
}

pub(super) fn load_dependencies(rt: &mut Runtime, module: Module) -> JsResult<()> {
    let loaded = module.dependencies.borrow().len();
    for request in module.code.iter().flat_map(|code| &code.requests[loaded..]) {
        let request = Request {
            importer: &module.source.name,
            specifier: request.specifier.to_string(),
            attributes: request.attributes.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect(),
            location: Some(module.location(request.position)),
        };
        let dependency = request.load(rt)?;
        module.dependencies.borrow_mut().push(dependency);
    }
    Ok(())
}
