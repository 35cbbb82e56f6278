//! The life of compiled code: installing it, taking it out of use, invalidating it and freeing it.
//!
//! Code that exits too often is only *discarded*: nothing enters it again, but its frames run on. Code whose
//! assumption breaks is also *patched*, so that each frame leaves when its call returns. Either is freed by the first
//! full collection that finds no frame of it.

use crate::builder::{Dependencies, Entry};
use crate::{Jit, layout, tiering};
use kickdown_backend::CompiledCode;
use kickdown_backend::memory::{CodeBlock, CodeMemory};
use kickdown_ir::{ExitReason, Origin, Target};
use kickdown_runtime::{Assumption, Code, CodeState, CompilationId, FrameVisitor, Gc, Runtime, Trace, Tracer};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

/// An exit costs about as much as compiling this many nodes would, so larger code gets more exits before it is
/// discarded. Meanwhile the interpreter gathers feedback for all the paths that they take.
const NODES_PER_EXIT: usize = 40;

pub struct Compilation {
    id: CompilationId,
    pub code: Gc<Code>,
    /// For code entered in mid-loop.
    pub back_edge: Option<u32>,
    pub dependencies: Dependencies,
    pub installed: OnceCell<(CodeBlock, CompiledCode)>,
    is_invalid: Cell<bool>,
    is_discarded: Cell<bool>,
    /// In the current full collection.
    is_reached: Cell<bool>,
    exits_left: Cell<usize>,
    /// Each counts once against its site.
    failed_guesses: RefCell<Vec<(Origin, ExitReason)>>,
}

#[derive(Default)]
pub struct Compilations {
    by_id: FxHashMap<CompilationId, Rc<Compilation>>,
    by_address: BTreeMap<usize, Rc<Compilation>>,
    newest_id: u64,
    /// Building a graph makes lazy things real, which can break what the same graph has assumed.
    is_newest_invalid: bool,
    memory: CodeMemory,
    /// Made, with the stubs, for the first compilation.
    target: Option<Arc<Target>>,
    /// The system allows no executable memory.
    pub is_refused: bool,
}

impl Compilations {
    /// The id for a graph that is about to be built.
    pub fn begin(&mut self) -> CompilationId {
        (self.newest_id, self.is_newest_invalid) = (self.newest_id + 1, false);
        CompilationId(self.newest_id)
    }

    /// The compilation whose code holds the byte before `address`, and the offset of `address` in it.
    pub fn returning_to(&self, address: usize) -> Option<(&Rc<Compilation>, u32)> {
        let (&start, compilation) = self.by_address.range(..address).next_back()?;
        compilation.installed.get()?.0.contains(address - 1).then_some((compilation, (address - start) as u32))
    }
}

/// Installs the shared stubs if need be.
pub fn prepare(rt: &mut Runtime) -> Option<Arc<Target>> {
    let compilations = &mut Jit::of(rt).compilations;
    if compilations.target.is_none() {
        let target = layout::target();
        let stubs = kickdown_backend::stubs(&target);
        let block = compilations.memory.install(&stubs.bytes);
        compilations.is_refused = block.is_none();
        let start = block?.address();
        compilations.target = Some(Arc::new(target));
        rt.stubs.iter_mut().zip(stubs.table).for_each(|(address, offset)| *address = start + offset);
        // SAFETY: these are those stubs, and their block is never freed.
        unsafe { rt.set_entry_stubs(start + stubs.enter, start + stubs.call) };
    }
    Jit::of(rt).compilations.target.clone()
}

/// Records the newest compilation, whose graph has been built.
pub fn register(rt: &mut Runtime, code: Gc<Code>, entry: Entry, dependencies: Dependencies, node_count: usize) {
    // Young collections do not look at compiled code.
    dependencies.cells.iter().for_each(|&cell| rt.tenure(cell));
    code.was_compiled.set(true);

    let jit = Jit::of(rt);
    jit.history.of(code).is_compiling = true;
    let id = CompilationId(jit.compilations.newest_id);
    let compilation = Compilation {
        id,
        code,
        back_edge: if let Entry::Loop { back_edge, .. } = entry { Some(back_edge) } else { None },
        dependencies,
        installed: OnceCell::new(),
        is_invalid: Cell::new(jit.compilations.is_newest_invalid),
        is_discarded: Cell::new(false),
        is_reached: Cell::new(false),
        exits_left: Cell::new(if jit.options.eager { 0 } else { node_count / NODES_PER_EXIT }),
        failed_guesses: RefCell::default(),
    };
    jit.compilations.by_id.insert(id, Rc::new(compilation));
}

pub fn install(rt: &mut Runtime, id: CompilationId, compiled: Option<CompiledCode>) {
    let jit = Jit::of(rt);
    let compilation = jit.compilations.by_id[&id].clone();
    let (code, history) = (compilation.code, jit.history.of(compilation.code));
    history.is_compiling = false;
    history.is_uncompilable |= compiled.is_none();
    let valid = compiled.filter(|_| !compilation.is_invalid.get());
    let Some((block, mut compiled)) =
        valid.and_then(|compiled| Some((jit.compilations.memory.install(&compiled.bytes)?, compiled)))
    else {
        jit.compilations.by_id.remove(&id);
        jit.stats.compilations_dropped += 1;
        return discard(jit, &compilation);
    };
    let (start, size) = (block.address(), std::mem::take(&mut compiled.bytes).len());
    match compilation.back_edge {
        Some(back_edge) => {
            history.loops.push((back_edge, id));
            code.linked().code[back_edge as usize + 1].set(1);
            jit.stats.loops_compiled += 1;
        }
        None => {
            history.main = Some(id);
            code.entry.set(start);
            code.direct_entry.set(start + compiled.direct_entry as usize);
            code.state.set(CodeState::Optimized);
            jit.stats.functions_compiled += 1;
        }
    }
    let discards = history.discards;
    code.budget.set(tiering::budget(jit, code, discards.max(1)));
    jit.stats.code_bytes += size;
    compilation.installed.get_or_init(|| (block, compiled));
    jit.compilations.by_address.insert(start, compilation);
    rt.count_tenured_bytes(approximate_bytes(size));
}

/// What a compilation with this much machine code takes, with its exits' descriptions and its assumptions.
fn approximate_bytes(code_size: usize) -> usize {
    1024 + code_size * 4
}

pub fn loop_entry(rt: &mut Runtime, code: Gc<Code>, back_edge: u32) -> Option<usize> {
    let jit = Jit::of(rt);
    let &(_, id) = jit.history.get(code)?.loops.iter().find(|&&(known, _)| known == back_edge)?;
    Some(jit.compilations.by_id[&id].installed.get()?.0.address())
}

fn discard(jit: &mut Jit, compilation: &Compilation) {
    if compilation.is_discarded.replace(true) {
        return;
    }
    let (code, history) = (compilation.code, jit.history.of(compilation.code));
    if history.main.take_if(|main| *main == compilation.id).is_some() {
        code.remove_optimized();
    }
    for (back_edge, _) in history.loops.extract_if(.., |(_, id)| *id == compilation.id) {
        code.linked().code[back_edge as usize + 1].set(0);
    }
    history.discards += 1;
    let discards = history.discards;
    code.budget.set(tiering::budget(jit, code, discards));
}

/// A guard failed, or a call threw to a handler that was not compiled.
pub fn count_exit(jit: &mut Jit, compilation: &Compilation, origin: Origin, reason: ExitReason) {
    let mut failed = compilation.failed_guesses.borrow_mut();
    if !failed.contains(&(origin, reason)) {
        failed.push((origin, reason));
        jit.history.of(compilation.dependencies.frames[origin.frame as usize].code).record_failure(origin.pc, reason);
    }
    match compilation.exits_left.get().checked_sub(1) {
        Some(left) => compilation.exits_left.set(left),
        None => discard(jit, compilation),
    }
}

pub fn invalidate(rt: &mut Runtime, id: CompilationId, cause: Assumption) {
    let jit = Jit::of(rt);
    jit.compilations.is_newest_invalid |= id.0 == jit.compilations.newest_id;
    let Some(compilation) = jit.compilations.by_id.get(&id).filter(|known| !known.is_invalid.replace(true)).cloned()
    else {
        return;
    };
    if !compilation.is_discarded.get() {
        *jit.stats.invalidations.entry(cause.name()).or_default() += 1;
    }
    let Some((block, compiled)) = compilation.installed.get() else { return };
    discard(jit, &compilation);
    if !compiled.invalidation_patches.is_empty() {
        // SAFETY: the block is readable, and only this thread writes it.
        let mut bytes = unsafe { std::slice::from_raw_parts(block.as_ptr(), block.size()) }.to_vec();
        for patch in &compiled.invalidation_patches {
            bytes[patch.offset as usize..][..patch.bytes.len()].copy_from_slice(&patch.bytes);
        }
        assert!(
            jit.compilations.memory.patch(block, 0, &bytes),
            "the system refused to change code that it let us write"
        );
    }
}

pub fn walk_frames(rt: &Runtime, mut stack_pointer: usize, visit: FrameVisitor) -> ControlFlow<()> {
    let compilations = &Jit::of_shared(rt).expect("the compiler is attached").compilations;
    loop {
        // SAFETY: a frame that is in a call has its return address just below its stack pointer.
        let return_address = unsafe { (stack_pointer as *const usize).sub(1).read() };
        let Some((compilation, offset)) = compilations.returning_to(return_address) else {
            return ControlFlow::Continue(());
        };
        let (_, compiled) = compilation.installed.get().expect("it has an address");
        let frames = &compilation.dependencies.frames;
        for origin in std::iter::successors(compiled.call_origin(offset), |origin| frames[origin.frame as usize].caller)
        {
            visit(frames[origin.frame as usize].code, origin.pc)?;
        }
        stack_pointer += compiled.frame_size as usize + 16;
    }
}

impl Trace for Compilation {
    fn trace(&self, tracer: &mut Tracer) {
        if !self.is_reached.replace(true) {
            tracer.outside_bytes(self.installed.get().map_or(0, |(block, _)| approximate_bytes(block.size())));
            self.dependencies.cells.trace(tracer);
            self.dependencies.shapes.iter().for_each(|&shape| tracer.shape(shape));
        }
    }
}

pub fn trace_running(rt: &mut Runtime, words: &mut dyn Iterator<Item = usize>, tracer: &mut Tracer) {
    let compilations = &Jit::of(rt).compilations;
    words.filter_map(|word| compilations.returning_to(word)).for_each(|(compilation, _)| compilation.trace(tracer));
    compilations
        .by_id
        .values()
        .filter(|pending| pending.installed.get().is_none())
        .for_each(|pending| pending.trace(tracer));
}

pub fn trace_code(rt: &mut Runtime, code: Gc<Code>, tracer: &mut Tracer) {
    let jit = Jit::of(rt);
    if let Some(history) = jit.history.get(code) {
        let ids = history.main.iter().chain(history.loops.iter().map(|(_, id)| id));
        ids.for_each(|id| jit.compilations.by_id[id].trace(tracer));
    }
}

pub fn sweep(rt: &mut Runtime) {
    let jit = Jit::of(rt);
    jit.history.sweep();
    let Compilations { by_id, by_address, memory, .. } = &mut jit.compilations;
    by_address.retain(|_, compilation| compilation.is_reached.get());
    for (_, dead) in by_id.extract_if(|_, compilation| !compilation.is_reached.take()) {
        if let Some((block, _)) = Rc::into_inner(dead).and_then(|dead| dead.installed.into_inner()) {
            memory.free(block);
        }
    }
    let live: rustc_hash::FxHashSet<_> = by_id.keys().copied().collect();
    rt.retain_dependents(|id| live.contains(&id));
}
