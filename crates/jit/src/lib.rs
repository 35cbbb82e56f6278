//! The optimizing tier: deciding what to compile, building its graph, installing the code and leaving it again.
//!
//! The graph builder is the only stage that reads the heap. It runs on the runtime's thread and registers its
//! assumptions at once, so one that breaks while the passes and the back end run elsewhere cancels the result.

mod builder;
mod compilation;
mod deoptimize;
mod history;
mod layout;
mod pipeline;
mod routines;
mod stats;
mod tiering;

pub use stats::Stats;

use compilation::Compilations;
use history::History;
use kickdown_runtime::{JitHooks, Runtime};
use std::sync::Arc;

/// Receives a function's name, the name of a stage, and what that stage made.
pub type Observer = Arc<dyn Fn(&str, &str, &str) + Send + Sync>;

#[derive(Clone)]
pub struct Options {
    /// Compiles on a shared thread. Otherwise the script waits.
    pub background: bool,
    /// Compiles at the first chance.
    pub eager: bool,
    /// Forces exits at guards chosen from this seed.
    pub forced_exits: Option<u64>,
    /// Off only to show that element accesses need their owners.
    pub keep_owners_alive: bool,
    /// The observer sees the functions whose names contain this.
    pub filter: String,
    /// It sees the graph after each pass.
    pub observe_ir: Option<Observer>,
    pub observe_asm: Option<Observer>,
}

impl Default for Options {
    fn default() -> Options {
        let filter = String::new();
        Options {
            background: true,
            eager: false,
            forced_exits: None,
            keep_owners_alive: true,
            filter,
            observe_ir: None,
            observe_asm: None,
        }
    }
}

/// The compiler's state in one runtime.
struct Jit {
    options: Options,
    history: History,
    compilations: Compilations,
    queue: pipeline::Queue,
    /// The last exit was from code entered in mid-loop.
    resumes_in_caller: bool,
    /// Chooses the forced exits.
    random: u64,
    stats: Stats,
}

// SAFETY: its pointers and `Rc`s lead only to what its runtime owns, and it moves with that runtime.
unsafe impl Send for Jit {}

impl Jit {
    /// The borrow must end before anything that can collect or invalidate, which borrows it again.
    fn of(rt: &mut Runtime) -> &mut Jit {
        rt.jit.as_mut().and_then(|jit| jit.downcast_mut()).expect("the compiler is attached")
    }

    fn of_shared(rt: &Runtime) -> Option<&Jit> {
        rt.jit.as_ref()?.downcast_ref()
    }
}

static HOOKS: JitHooks = JitHooks {
    initial_budget: tiering::initial_budget,
    function_is_hot: tiering::function_is_hot,
    loop_is_hot: tiering::loop_is_hot,
    invalidate: compilation::invalidate,
    walk_frames: compilation::walk_frames,
    trace_running: compilation::trace_running,
    trace_code: compilation::trace_code,
    sweep: compilation::sweep,
};

/// Has a new runtime optimize its hot functions, if this machine can run the code.
pub fn attach(rt: &mut Runtime, options: Options) {
    if kickdown_backend::x64::is_supported() {
        let (history, compilations, queue, stats) = Default::default();
        let random = options.forced_exits.unwrap_or(0);
        rt.exit_countdown = 1;
        rt.attach_jit(
            &HOOKS,
            Box::new(Jit { options, history, compilations, queue, resumes_in_caller: false, random, stats }),
        );
    }
}

/// What the compiler has done so far, if it is attached.
pub fn stats(rt: &Runtime) -> Option<&Stats> {
    Jit::of_shared(rt).map(|jit| &jit.stats)
}
