//! From a function to machine code: the builder here, and the rest here or on the compiler thread.

use crate::builder::{self, Entry};
use crate::{Jit, Options, compilation};
use kickdown_backend::{CompiledCode, x64};
use kickdown_ir::Graph;
use kickdown_runtime::{Code, CompilationId, Gc, Runtime};
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

struct Job {
    id: CompilationId,
    name: String,
    graph: Graph,
    options: Options,
}

struct Finished {
    id: CompilationId,
    code: Option<CompiledCode>,
    times: Vec<(&'static str, Duration)>,
}

/// A job, and where its result goes.
type Request = (Job, Sender<Finished>);

/// Where a runtime's finished jobs arrive.
#[derive(Default)]
pub struct Queue(Option<(Sender<Finished>, Receiver<Finished>)>);

/// The process's compiler thread, unless the system refused to start it.
fn compiler_thread() -> Option<&'static Sender<Request>> {
    static THREAD: OnceLock<Option<Sender<Request>>> = OnceLock::new();
    let start = || {
        let (sender, jobs) = channel::<Request>();
        // A runtime that has been dropped wants no result.
        let work = move || jobs.iter().for_each(|(job, reply)| drop(reply.send(job.run())));
        std::thread::Builder::new().name("kickdown-compiler".into()).spawn(work).ok().map(|_| sender)
    };
    THREAD.get_or_init(start).as_ref()
}

impl Job {
    fn run(mut self) -> Finished {
        let is_observed = self.name.contains(&self.options.filter);
        let [observe_ir, observe_asm] = [&self.options.observe_ir, &self.options.observe_asm]
            .map(|observer| observer.as_ref().filter(|_| is_observed));
        let (mut times, mut clock) = (Vec::new(), Instant::now());
        let mut finish_stage = |stage: &'static str, graph: Option<&Graph>| {
            times.push((stage, clock.elapsed()));
            if let Some((observe, graph)) = observe_ir.zip(graph) {
                observe(&self.name, stage, &graph.to_string());
            }
            clock = Instant::now();
        };
        finish_stage("graph building", Some(&self.graph));
        kickdown_ir::optimize(&mut self.graph, |pass, graph| finish_stage(pass, Some(graph)));
        let Options { forced_exits, keep_owners_alive, .. } = self.options;
        let code = x64::compile(
            &self.graph,
            &kickdown_backend::Options { forced_exits, keep_owners_alive, ..Default::default() },
        );
        finish_stage("back end", None);
        debug_assert!(!matches!(code, Err(kickdown_backend::CompileError::RegisterAllocation(_))), "{code:?}");
        if let Some((observe, code)) = observe_asm.zip(code.as_ref().ok()) {
            observe(&self.name, "back end", &x64::disassemble(&code.bytes[..code.instructions_end as usize], 0));
        }
        Finished { id: self.id, code: code.ok(), times }
    }
}

pub fn start(rt: &mut Runtime, code: Gc<Code>, entry: Entry) {
    let clock = Instant::now();
    let Some(target) = compilation::prepare(rt) else { return };
    let id = Jit::of(rt).compilations.begin();
    let (graph, dependencies) = rt.without_collecting(|rt| builder::build(rt, id, target, code, entry));
    compilation::register(rt, code, entry, dependencies, graph.nodes.len());
    let jit = Jit::of(rt);
    jit.stats.add_time("graph building", clock.elapsed());
    let job = Job { id, name: code.name(), graph, options: jit.options.clone() };
    match jit.options.background.then(compiler_thread).flatten() {
        Some(thread) => {
            let reply = jit.queue.0.get_or_insert_with(channel).0.clone();
            thread.send((job, reply)).expect("the compiler thread runs for ever");
        }
        None => finish(rt, job.run()),
    }
}

pub fn install_finished(rt: &mut Runtime) {
    while let Some(finished) = Jit::of(rt).queue.0.as_ref().and_then(|(_, results)| results.try_recv().ok()) {
        finish(rt, finished);
    }
}

fn finish(rt: &mut Runtime, finished: Finished) {
    let clock = Instant::now();
    compilation::install(rt, finished.id, finished.code);
    let stats = &mut Jit::of(rt).stats;
    finished.times.into_iter().for_each(|(stage, time)| stats.add_time(stage, time));
    stats.add_time("installing", clock.elapsed());
}
