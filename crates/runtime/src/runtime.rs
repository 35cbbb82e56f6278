//! The runtime: all of an engine's state.

use crate::assumptions::Assumptions;
use crate::cache::MegamorphicCache;
use crate::compiled::Activation;
use crate::extension::Extension;
use crate::interpreter::Frames;
use crate::realm::Realm;
use crate::string::NameTable;
use crate::{
    ArraySites, Code, CollectorStats, Gc, Interrupter, JitHooks, JsResult, Kind, Library, LibraryState, Location,
    RealmId, ShapeId, Shapes, Termination, Throw, Trace, Tracer, Value,
};
use kickdown_heap::{Heap, stack};
use std::any::Any;
use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Stack left for what runs without checking: making the error, collecting, and the leaves of built-ins.
const STACK_RESERVE: usize = 64 << 10;
/// Wanted where the thread has twice as much. With no optimization, one frame of the time zone reader takes 270 KB.
const AMPLE_STACK_RESERVE: usize = if cfg!(unoptimized) { 384 << 10 } else { STACK_RESERVE };
/// By default, the most native stack that scripts use, whatever the thread has.
const MAX_STACK: usize = 8 << 20;
/// Assumed where the system does not tell a thread's stack size.
const FALLBACK_STACK: usize = 512 << 10;

#[derive(Default)]
pub struct Options {
    /// Collects very often, poisons dead cells and verifies the barrier.
    pub stress_collector: bool,
    /// Prints the bytecode of each function whose name contains this, when it first runs.
    pub dump_bytecode: Option<String>,
    /// By default, half of what the process can have.
    pub memory_limit: Option<usize>,
    /// The most of a thread's stack that scripts use, and the most of the interpreter's own.
    pub stack_limit: Option<usize>,
}

/// It stays in its box, since compiled code holds its address. Values are valid only within [`Runtime::enter`].
#[repr(C)]
pub struct Runtime {
    /// The lowest address that the stack may reach, or `usize::MAX` to ask for an interrupt.
    stack_limit: AtomicUsize,
    /// The stack pointer of the newest compiled frame, when it has called the runtime.
    pub(crate) exit_stack: usize,
    /// Set just before entering code that starts with `LoadNewTarget`, which takes it.
    pub(crate) new_target: Value,
    /// Not yet caught. Compiled code reads it in a handler.
    pub(crate) exception: Value,
    pub(crate) cache_epoch: u32,
    /// Counts down to a forced exit, under stress.
    pub exit_countdown: u32,
    /// The addresses of the compiler's shared stubs.
    pub stubs: [usize; 16],
    /// The entry point of every function without optimized code.
    pub(crate) call_stub: usize,
    pub(crate) enter_stub: usize,
    pub(crate) heap: Heap,
    pub shapes: Shapes,
    pub(crate) frames: Frames,
    pub(crate) realm: RealmId,
    pub(crate) realms: Vec<Realm>,
    pub(crate) names: NameTable,
    pub(crate) megamorphic: MegamorphicCache,
    pub(crate) assumptions: Assumptions,
    pub array_sites: ArraySites,
    /// Every function that has run. Weak.
    pub(crate) linked_code: Vec<Gc<Code>>,
    /// Young cells that the next collection must keep.
    pub(crate) tenured: Vec<Value>,
    pub(crate) allocating_shape: ShapeId,
    pub(crate) exception_location: Option<Location>,
    /// Once set, it stays until the outermost entry ends.
    termination: Option<Termination>,
    /// Made when something first asks for it.
    interrupter: Option<Arc<Interrupter>>,
    /// Where the outermost entry's stack starts, or zero outside one.
    pub(crate) stack_base: usize,
    real_stack_limit: usize,
    pub(crate) activation: *const Activation,
    pub(crate) library: &'static Library,
    library_state: Extension<dyn LibraryState>,
    pub(crate) jit_hooks: Option<&'static JitHooks>,
    /// The compiler's own state.
    pub jit: Option<Box<dyn Any + Send>>,
    host_state: Extension<dyn Any + Send>,
    pub(crate) roots: Arc<crate::handles::Roots>,
    pub options: Options,
    pub collector_stats: CollectorStats,
}

// SAFETY: every pointer in a runtime, and every `Rc`, leads only to what that runtime owns or to immutable statics.
unsafe impl Send for Runtime {}

/// Ends the outermost entry, even if its work panics.
struct Entered<'a>(&'a mut Runtime);

impl Drop for Entered<'_> {
    #[inline]
    fn drop(&mut self) {
        (self.0.stack_base, self.0.termination, self.0.new_target) = (0, None, Value::UNDEFINED);
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.interrupter.iter().for_each(|interrupter| interrupter.disconnect());
    }
}

impl Runtime {
    pub const STACK_LIMIT_OFFSET: usize = offset_of!(Runtime, stack_limit);
    pub const EXIT_STACK_OFFSET: usize = offset_of!(Runtime, exit_stack);
    pub const NEW_TARGET_OFFSET: usize = offset_of!(Runtime, new_target);
    pub const HEAP_OFFSET: usize = offset_of!(Runtime, heap);

    pub fn new(library: &'static Library, options: Options) -> Box<Runtime> {
        let sliced = [Kind::String, Kind::StringBuffer, Kind::Values, Kind::Doubles, Kind::KeyList];
        Box::new(Runtime {
            stack_limit: AtomicUsize::new(0),
            exit_stack: 0,
            new_target: Value::UNDEFINED,
            exception: Value::UNDEFINED,
            cache_epoch: 1,
            exit_countdown: u32::MAX,
            stubs: [0; 16],
            call_stub: 0,
            enter_stub: 0,
            heap: Heap::new(
                sliced.iter().map(|&kind| 1 << kind as u8).sum(),
                options.memory_limit.unwrap_or_else(kickdown_heap::default_limit),
                options.stress_collector,
            ),
            shapes: Shapes::new(),
            frames: Frames::new(options.stack_limit.unwrap_or(MAX_STACK)),
            realm: RealmId::MAIN,
            realms: vec![Realm::new()],
            names: NameTable::default(),
            megamorphic: MegamorphicCache::default(),
            assumptions: Assumptions::default(),
            array_sites: ArraySites::default(),
            linked_code: Vec::new(),
            tenured: Vec::new(),
            allocating_shape: ShapeId::NONE,
            exception_location: None,
            termination: None,
            interrupter: None,
            stack_base: 0,
            real_stack_limit: 0,
            activation: std::ptr::null(),
            library,
            library_state: Extension::EMPTY,
            jit_hooks: None,
            jit: None,
            host_state: Extension::EMPTY,
            roots: Arc::default(),
            options,
            collector_stats: CollectorStats::default(),
        })
    }

    /// Runs `work` on this thread's stack, where the collector finds the values that it holds.
    pub fn enter<T>(&mut self, work: impl FnOnce(&mut Runtime) -> T) -> T {
        /// Keeps `work`'s variables below the base.
        #[inline(never)]
        fn below<T>(rt: &mut Runtime, work: impl FnOnce(&mut Runtime) -> T) -> T {
            work(rt)
        }

        if self.stack_base != 0 {
            return work(self);
        }
        self.stack_base = stack::pointer();
        self.real_stack_limit = Runtime::stack_limit_within(self.options.stack_limit.unwrap_or(MAX_STACK));
        self.take_request();
        let entered = Entered(self);
        below(entered.0, work)
    }

    /// The lowest address that may be reached by work that starts here and may use `bytes` of this thread's stack.
    #[inline]
    fn stack_limit_within(bytes: usize) -> usize {
        let here = stack::pointer();
        let lowest = stack::lowest_address().filter(|&lowest| lowest < here).unwrap_or(here - FALLBACK_STACK);
        (lowest + ((here - lowest) / 2).clamp(STACK_RESERVE, AMPLE_STACK_RESERVE)).max(here.saturating_sub(bytes))
    }

    /// The stack limit for work outside any runtime.
    pub fn thread_stack_limit() -> usize {
        Runtime::stack_limit_within(MAX_STACK)
    }

    /// Whether this is within [`Runtime::enter`].
    #[inline]
    pub fn is_entered(&self) -> bool {
        self.stack_base != 0
    }

    #[inline]
    fn take_request(&mut self) {
        match &self.interrupter {
            Some(interrupter) => self.termination = interrupter.take_request(&self.stack_limit, self.real_stack_limit),
            None => self.stack_limit.store(self.real_stack_limit, Ordering::Relaxed),
        }
    }

    pub fn interrupter(&mut self) -> &Arc<Interrupter> {
        self.interrupter.get_or_insert_with(|| Arc::new(Interrupter::new(&self.stack_limit)))
    }

    /// Stops the script. A caller that cannot throw may drop the result: the next poll throws.
    #[cold]
    pub fn terminate(&mut self, reason: Termination) -> Throw {
        self.termination.get_or_insert(reason);
        self.stack_limit.store(usize::MAX, Ordering::Relaxed);
        Throw(())
    }

    #[inline]
    pub fn termination(&self) -> Option<Termination> {
        self.termination
    }

    /// The lowest address that recursion outside the runtime, as in the parser, may reach.
    pub fn stack_limit(&self) -> usize {
        self.real_stack_limit
    }

    /// Equals `usize::MAX` while an interrupt is wanted.
    pub fn interrupt_word(&self) -> &AtomicUsize {
        &self.stack_limit
    }

    /// Throws if the stack is nearly full or an interrupt is wanted. Recursion and long loops call this.
    #[inline]
    pub fn check_stack(&mut self) -> JsResult<()> {
        let pointer = stack::pointer();
        if pointer < self.stack_limit.load(Ordering::Relaxed) { self.handle_stack_limit(pointer) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    pub fn handle_stack_limit(&mut self, pointer: usize) -> JsResult<()> {
        if self.termination.is_none() {
            self.take_request();
        }
        if self.termination.is_some() {
            return Err(Throw(()));
        }
        if pointer < self.real_stack_limit { Err(self.stack_overflow()) } else { Ok(()) }
    }

    /// The standard library's own state, made on first use.
    #[inline]
    pub fn library_state<T: LibraryState + Default>(&mut self) -> &mut T {
        // SAFETY: the closure only coerces.
        unsafe { self.library_state.get_or_default::<T>(|state| state) }
    }

    /// The embedder's own state, made on first use.
    #[inline]
    pub fn host_state<T: Any + Send + Default>(&mut self) -> &mut T {
        // SAFETY: the closure only coerces.
        unsafe { self.host_state.get_or_default::<T>(|state| state) }
    }

    pub(crate) fn trace_roots(&self, tracer: &mut Tracer) {
        [self.new_target, self.exception].trace(tracer);
        self.realms.trace(tracer);
        self.roots.trace(tracer);
        self.shapes.trace_roots(tracer);
        tracer.shape(self.allocating_shape);
        if let Some(state) = self.library_state.get() {
            state.trace(tracer);
        }
    }
}
