//! Configuring a runtime.

use crate::{ModuleLoader, Runtime, Stream, console};
use std::time::Duration;

/// The highest tier that code may reach.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Tier {
    /// No machine code is made: this turns the JIT off.
    Interpreter,
    /// Where the processor or the system does not allow it, or without the `jit` feature, the interpreter runs.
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
    /// When it first runs.
    Bytecode,
    /// After each pass of the optimizer.
    Ir,
    /// Its machine code.
    Asm,
}

/// Configures a [`Runtime`].
///
/// ```
/// use kickdown::{ErrorKind, Runtime};
/// let mut rt = Runtime::builder().timeout(std::time::Duration::from_secs(5)).memory_limit(16 << 20).build();
/// let error = rt.eval::<()>("{ const all = []; for (;;) all.push({}) }").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::OutOfMemory);
/// assert_eq!(rt.eval::<i32>("1 + 1")?, 2);
/// # Ok::<(), kickdown::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Builder {
    timeout: Option<Duration>,
    memory_limit: Option<usize>,
    stack_limit: Option<usize>,
    tier: Tier,
    stress: Vec<Stress>,
    dumps: Vec<Dump>,
    dump_filter: String,
    console: Option<console::Sink>,
    module_loader: Option<Box<dyn ModuleLoader>>,
}

impl Builder {
    /// The longest that each call from Rust may run, with the promise jobs that it queues. There is none by default.
    pub fn timeout(self, timeout: Duration) -> Builder {
        Builder { timeout: Some(timeout), ..self }
    }

    /// The most bytes that a script's objects, strings, buffers and code may take. By default, half of what the
    /// process can have. No one string or array may take more than a third of it.
    pub fn memory_limit(self, bytes: usize) -> Builder {
        Builder { memory_limit: Some(bytes), ..self }
    }

    /// The most bytes of stack that scripts may use: 8 MB by default, and never more than the thread has.
    pub fn stack_limit(self, bytes: usize) -> Builder {
        Builder { stack_limit: Some(bytes), ..self }
    }

    /// The highest tier that code may reach.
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

    /// Makes the runtime.
    pub fn build(self) -> Runtime {
        let options = kickdown_runtime::Options {
            stress_collector: self.stress.contains(&Stress::Gc),
            dump_bytecode: self.dumps.contains(&Dump::Bytecode).then(|| self.dump_filter.clone()),
            memory_limit: self.memory_limit,
            stack_limit: self.stack_limit,
        };
        let mut rt = Runtime { engine: kickdown_runtime::Runtime::new(&kickdown_builtins::LIBRARY, options) };
        if self.tier == Tier::Optimizer {
            #[cfg(feature = "jit")]
            kickdown_jit::attach(&mut rt.engine, self.jit_options());
        }
        if let Some(sink) = self.console {
            rt.engine.enter(|rt| console::install(rt, sink));
        }
        if let Some(loader) = self.module_loader {
            kickdown_builtins::modules::set_loader(&mut rt.engine, loader);
        }
        rt.host().timeout = self.timeout;
        rt
    }

    #[cfg(feature = "jit")]
    fn jit_options(&self) -> kickdown_jit::Options {
        let print_stage = |function: &str, stage: &str, text: &str| eprintln!("== {function}, after {stage}\n{text}");
        let observer =
            |dump| self.dumps.contains(&dump).then(|| std::sync::Arc::new(print_stage) as kickdown_jit::Observer);
        let forced_exits =
            self.stress.iter().find_map(|stress| if let Stress::Deopt(seed) = stress { Some(*seed) } else { None });
        kickdown_jit::Options {
            // Stress and dumps must come out the same each time.
            background: self.stress.is_empty() && self.dumps.is_empty(),
            eager: forced_exits.is_some() || self.stress.contains(&Stress::Jit),
            forced_exits,
            filter: self.dump_filter.clone(),
            observe_ir: observer(Dump::Ir),
            observe_asm: observer(Dump::Asm),
            ..Default::default()
        }
    }
}
