//! Modules: loading, linking and evaluation.
//!
//! Every imported or exported binding is a cell, so resolving an export gives a cell, and linking copies it.
//! A module lives as long as its runtime. So modules may point to each other from anywhere, untraced.

mod dynamic;
mod evaluate;
mod link;
mod load;
mod namespace;

pub use dynamic::{deliver, import};
pub(crate) use dynamic::{dynamic_import, import_meta};
pub use evaluate::run;
pub use link::link;
pub use load::{ModuleFuture, ModuleKind, ModuleLoader, define, parse, set_loader, take_fetches};

use crate::prelude::*;
use kickdown_bytecode::{ModuleImport, Source, Text};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// <https://tc39.es/ecma262/#sec-abstract-module-records>
pub type Module = Gc<Custom<Record>>;

pub struct Record {
    source: Arc<Source>,
    /// A JSON module has none, nor has one that the host defines.
    code: Option<kickdown_bytecode::Module>,
    /// The closure that evaluates the code, or for a module without code what holds its cells.
    body: Value,
    exports: HashMap<Text, Export>,
    /// The module of each request that has been loaded so far.
    dependencies: RefCell<Vec<Module>>,
    /// The cell of the namespace object, once something has asked for it.
    namespace: Field<Option<Gc<Context>>>,
    meta: Field<Option<Obj>>,
    progress: evaluate::Progress,
}

enum Export {
    /// The body holds the cell.
    Local(Gc<Context>),
    Indirect(ModuleImport),
}

impl ObjectData for Record {}

impl Trace for Record {
    fn trace(&self, tracer: &mut Tracer) {
        self.body.trace(tracer);
        self.namespace.trace(tracer);
        self.meta.trace(tracer);
        self.progress.trace(tracer);
    }
}

impl Record {
    fn dependency(&self, request: u32) -> Module {
        self.dependencies.borrow()[request as usize]
    }

    fn star_exports(&self) -> impl DoubleEndedIterator<Item = Module> {
        self.code.iter().flat_map(|code| &code.star_exports).map(|&request| self.dependency(request))
    }

    fn location(&self, at: u32) -> Location {
        Location { source: self.source.clone(), at }
    }
}

fn default_name() -> Text {
    Text::from_wtf8(b"default")
}

#[derive(Default)]
pub struct State {
    loader: Option<Box<dyn ModuleLoader>>,
    /// Keeps every module alive.
    all: List,
    by_name: HashMap<(RealmId, ModuleKind, String), Module>,
    by_source: HashMap<*const Source, Module>,
    /// What each importer's requests have led to, which must not change.
    by_request: HashMap<(RealmId, ModuleKind, String, String), Module>,
    /// The names of the modules that the host has defined.
    defined: HashSet<String>,
    /// What an async loader has given, or `None` while it is at work.
    fetched: HashMap<(ModuleKind, String), Option<Result<String, String>>>,
    /// Its futures, until the host takes them.
    new_fetches: Vec<(String, ModuleKind, ModuleFuture)>,
    /// The dynamic imports that wait for it.
    parked: List,
    async_evaluation_count: u64,
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.all.trace(tracer);
        self.parked.trace(tracer);
    }
}

fn state(rt: &mut Runtime) -> &mut State {
    &mut crate::state::of(rt).modules
}
