//! Configuring a runtime.

use crate::{ModuleLoader, Runtime, Stream, console};
use std::sync::Arc;

/// The highest tier that code may reach.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Tier {
    Interpreter,
    /// Where the processor or the system does not allow it, the interpreter runs.
    #[default]
    Optimizer,
}

/// Makes something rare happen all the time, to test the engine. No result changes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stress {
    /// Compiles at the first chance.
    Jit,
    /// Like `Jit`, and forces exits at guards chosen from this seed.
    Deopt(u64),
    /// Collects very often, poisons dead cells and verifies the barrier.
    Gc,
}

/// A form of a function that can be printed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dump {
    Bytecode,
    Ir,
    Asm,
}

#[derive(Default)]
pub struct Builder {
    tier: Tier,
    stress: Vec<Stress>,
    dumps: Vec<Dump>,
    dump_filter: String,
    console: Option<console::Sink>,
    module_loader: Option<Box<dyn ModuleLoader>>,
}

impl Builder {
    pub fn tier(self, tier: Tier) -> Builder {
        Builder { tier, ..self }
    }

    /// May be given more than once.
    pub fn stress(mut self, stress: Stress) -> Builder {
        self.stress.push(stress);
        self
    }

    /// Prints these forms, to standard error, of each function whose name contains `filter`.
    pub fn dump(self, dumps: &[Dump], filter: &str) -> Builder {
        Builder { dumps: dumps.into(), dump_filter: filter.into(), ..self }
    }

    /// Gives scripts a `console`. `write_line` gets each message, with no line ending.
    pub fn console(self, write_line: impl Fn(Stream, &str) + Send + 'static) -> Builder {
        Builder { console: Some(Box::new(write_line)), ..self }
    }

    /// Lets scripts and modules import. Without a loader, every import fails.
    pub fn module_loader(self, loader: impl ModuleLoader + 'static) -> Builder {
        Builder { module_loader: Some(Box::new(loader)), ..self }
    }

    pub fn build(self) -> Runtime {
        Runtime { engine: self.build_engine() }
    }

    /// For the project's own tools. It has no stability promise.
    #[doc(hidden)]
    pub fn build_engine(self) -> Box<kickdown_runtime::Runtime> {
        let filter = |dump| self.dumps.contains(&dump).then(|| self.dump_filter.clone());
        let options = kickdown_runtime::Options {
            stress_collector: self.stress.contains(&Stress::Gc),
            dump_bytecode: filter(Dump::Bytecode),
            ..Default::default()
        };
        let mut engine = kickdown_runtime::Runtime::new(&kickdown_builtins::LIBRARY, options);
        if self.tier == Tier::Optimizer {
            let forced_exits =
                self.stress.iter().find_map(|stress| if let Stress::Deopt(seed) = stress { Some(*seed) } else { None });
            let eager = forced_exits.is_some() || self.stress.contains(&Stress::Jit);
            let observer = |dump| self.dumps.contains(&dump).then(|| Arc::new(print_stage) as kickdown_jit::Observer);
            let options = kickdown_jit::Options {
                // Stress and dumps must come out the same each time.
                background: self.stress.is_empty() && self.dumps.is_empty(),
                eager,
                forced_exits,
                filter: self.dump_filter.clone(),
                observe_ir: observer(Dump::Ir),
                observe_asm: observer(Dump::Asm),
                ..Default::default()
            };
            kickdown_jit::attach(&mut engine, options);
        }
        if let Some(sink) = self.console {
            engine.enter(|rt| console::install(rt, sink));
        }
        if let Some(loader) = self.module_loader {
            kickdown_builtins::modules::set_loader(&mut engine, loader);
        }
        engine
    }
}

fn print_stage(function: &str, stage: &str, text: &str) {
    eprintln!("== {function}, after {stage}\n{text}");
}
