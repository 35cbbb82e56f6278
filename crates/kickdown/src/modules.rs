//! Modules.

use crate::promise::Completion;
use crate::{Context, Error, Object, Promise, Result};
use kickdown_builtins::modules;

/// The importer's name, as a loader sees it, when the host asks for a module.
const HOST: &str = "<host>";

impl Context {
    /// Runs a module and all that it imports, as a whole program: see [`Context::run_script`]. An import that the
    /// loader resolves to `name` gets this module. With an async loader or async host functions, use
    /// [`Context::import_async`].
    pub fn run_module(&mut self, name: &str, source: impl Into<String>) -> Result<()> {
        let source = crate::script::new_source(name, source);
        self.enter(|cx| {
            cx.attempt(|rt| {
                let module = modules::parse(rt, &source)?;
                modules::link(rt, module)?;
                modules::run(rt, module, |rt| Context::of(rt).finish_program().map_err(|error| error.throw(rt)))
            })
        })
    }

    /// Makes a module of an object's enumerable properties, as they are now. Importing exactly `name` gets it, with
    /// or without a loader.
    ///
    /// ```
    /// let mut rt = kickdown::Runtime::new();
    /// let exports = rt.new_object_from([("answer", 42)])?;
    /// rt.define_module("host:facts", &exports)?;
    /// rt.run_module("main.js", "import { answer } from 'host:facts'; globalThis.seen = answer")?;
    /// assert_eq!(rt.get::<i32>("seen")?, 42);
    /// # Ok::<(), kickdown::Error>(())
    /// ```
    pub fn define_module(&mut self, name: &str, exports: &Object) -> Result<()> {
        self.enter(|cx| {
            let object = exports.raw(cx)?;
            cx.attempt(|rt| {
                let keys = crate::object::enumerable_keys(rt, object)?;
                modules::define(rt, name, &keys, object)
            })
        })
    }

    fn start_import(&mut self, specifier: &str) -> Result<Promise> {
        self.enter(|cx| cx.convert(|rt| modules::import(rt, specifier, HOST)))
    }

    /// Loads and runs a module, and gives its namespace. The loader sees `<host>` as the importer.
    pub fn import(&mut self, specifier: &str) -> Result<Object> {
        let waits = || Err(Error::msg(format!("importing '{specifier}' has to wait; use import_async")));
        self.start_import(specifier)?.result(self).unwrap_or_else(waits)
    }

    /// Like [`Context::import`], for a loader or a top-level `await` that has to wait.
    pub async fn import_async(&mut self, specifier: &str) -> Result<Object> {
        self.start_import(specifier)?.wait(self).await
    }

    /// Makes tasks of the futures that an async loader has given.
    pub(crate) fn start_module_fetches(&mut self) {
        for (name, kind, future) in modules::take_fetches(self.engine()) {
            let deliver = move |text| {
                Box::new(move |cx: &mut Context| cx.attempt(|rt| modules::deliver(rt, name, kind, text))) as Completion
            };
            self.host().tasks.push(Box::pin(async move { deliver(future.await) }));
        }
    }
}
