//! Entering the engine, and what the host can ask of a running one.

use crate::host::Classes;
use crate::promise::Tasks;
use crate::{Engine, Error, FromJs, IntoJs, Object, Result};
use kickdown_runtime::{Interrupter, JsResult};
use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) type RejectionHook = Box<dyn FnMut(Error) + Send>;

/// What this crate keeps in the engine.
#[derive(Default)]
pub(crate) struct Host {
    pub timeout: Option<Duration>,
    pub deadline: Option<Instant>,
    /// A host function's panic, on its way out through the script.
    pub panic: Option<Box<dyn Any + Send>>,
    pub rejection_hook: Option<RejectionHook>,
    pub tasks: Tasks,
    pub classes: Classes,
}

/// A borrowed [`Runtime`](crate::Runtime).
///
/// When the outermost call from Rust ends, the promise jobs that it queued run. A promise that is then rejected and
/// has no handler makes that call fail, unless there is a [hook](Context::on_unhandled_rejection) for it.
// A slice of one, so that it has no size and safe code cannot swap two engines, whose addresses compiled code holds.
#[repr(transparent)]
pub struct Context([Engine]);

/// Stops a runtime's script from any thread.
///
/// ```
/// let mut rt = kickdown::Runtime::new();
/// let handle = rt.interrupt_handle();
/// std::thread::spawn(move || handle.interrupt());
/// let error = rt.eval::<()>("for (;;) try { for (;;); } catch {}").unwrap_err();
/// assert_eq!(error.kind(), kickdown::ErrorKind::Interrupted);
/// assert_eq!(rt.eval::<i32>("1 + 1")?, 2);
/// # Ok::<(), kickdown::Error>(())
/// ```
#[derive(Clone)]
pub struct InterruptHandle(Arc<Interrupter>);

impl InterruptHandle {
    /// Makes the running call fail with [`ErrorKind::Interrupted`](crate::ErrorKind), or if there is none the next.
    pub fn interrupt(&self) {
        self.0.interrupt();
    }
}

#[allow(unsafe_code)]
impl Context {
    #[inline]
    pub(crate) fn of(engine: &mut Engine) -> &mut Context {
        // SAFETY: a context is laid out as the slice.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(engine)) as *mut Context) }
    }

    pub(crate) fn of_shared(engine: &Engine) -> &Context {
        // SAFETY: a context is laid out as the slice.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(engine)) as *const Context) }
    }
}

impl Context {
    #[inline]
    pub(crate) fn engine(&mut self) -> &mut Engine {
        &mut self.0[0]
    }

    #[inline]
    pub(crate) fn shared_engine(&self) -> &Engine {
        &self.0[0]
    }

    #[inline]
    pub(crate) fn host(&mut self) -> &mut Host {
        self.engine().host_state()
    }

    /// Does `work` within the engine, where raw values are safe to hold.
    #[inline]
    pub(crate) fn enter<T>(&mut self, work: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        if self.engine().is_entered() {
            return work(self);
        }
        if let Some(timeout) = self.host().timeout {
            let deadline = [self.host().deadline, Instant::now().checked_add(timeout)].into_iter().flatten().min();
            self.engine().interrupter().set_deadline(deadline);
        }
        self.engine().enter(|engine| {
            let cx = Context::of(engine);
            let result = work(cx);
            let finished = cx.finish_jobs();
            match cx.engine().termination() {
                Some(termination) => Err(cx.abandon(termination)),
                None => result.and_then(|value| finished.map(|()| value)),
            }
        })
    }

    /// Runs something of the engine's that may throw.
    #[inline]
    pub(crate) fn attempt<T>(&mut self, work: impl FnOnce(&mut Engine) -> JsResult<T>) -> Result<T> {
        work(self.engine()).map_err(|throw| Error::from_throw(self, throw))
    }

    /// Forgets what a stopped script left to do, so that the runtime can be used again.
    #[cold]
    fn abandon(&mut self, termination: kickdown_runtime::Termination) -> Error {
        kickdown_builtins::discard_jobs(self.engine());
        self.resume_panic();
        Error::terminated(termination)
    }

    /// Goes on with a host function's panic, now that no script is in its way.
    pub(crate) fn resume_panic(&mut self) {
        if let Some(payload) = self.host().panic.take() {
            std::panic::resume_unwind(payload);
        }
    }

    #[inline]
    pub(crate) fn finish_jobs(&mut self) -> Result<()> {
        if kickdown_builtins::is_idle(self.engine()) { Ok(()) } else { self.run_jobs() }
    }

    fn run_jobs(&mut self) -> Result<()> {
        self.attempt(kickdown_builtins::run_jobs)?;
        let mut first = Ok(());
        while let Some(reason) = kickdown_builtins::take_unhandled_rejection(self.engine()) {
            let error = Error::from_exception(self, reason, None);
            match &mut self.host().rejection_hook {
                Some(hook) => hook(error),
                None => first = first.and(Err(error)),
            }
        }
        first
    }

    /// Has `hook` told of each promise that is rejected with no handler, in place of failing the call.
    pub fn on_unhandled_rejection(&mut self, hook: impl FnMut(Error) + Send + 'static) {
        self.host().rejection_hook = Some(Box::new(hook));
    }

    /// The global object.
    pub fn globals(&mut self) -> Object {
        let global = self.engine().global();
        Object::of(self, global)
    }

    /// Sets a global variable.
    pub fn set(&mut self, name: &str, value: impl IntoJs) -> Result<()> {
        self.globals().set(self, name, value)
    }

    /// Reads a property of the global object. A top-level `let`, `const` or `class` is none: use [`Context::eval`].
    pub fn get<T: FromJs>(&mut self, name: &str) -> Result<T> {
        self.globals().get(self, name)
    }

    /// Every call fails with [`ErrorKind::Timeout`](crate::ErrorKind) from `deadline` on, until it is changed.
    /// For a limit on each call, see [`Builder::timeout`](crate::Builder::timeout).
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.host().deadline = deadline;
        self.engine().interrupter().set_deadline(deadline);
    }

    /// A way to stop this runtime's script from another thread.
    pub fn interrupt_handle(&mut self) -> InterruptHandle {
        InterruptHandle(self.engine().interrupter().clone())
    }

    /// The bytes that count against the memory limit, garbage included.
    pub fn memory_in_use(&self) -> usize {
        self.shared_engine().memory_in_use()
    }

    /// Frees all that is unreachable now. There is never a need to call this.
    pub fn collect_garbage(&mut self) {
        self.engine().enter(Engine::collect_garbage);
    }

    /// What the compiler and the collector have done so far, as a table to read.
    pub fn statistics(&self) -> String {
        let stats = self.shared_engine().collector_stats;
        let collections = [("young", stats.young_count, stats.young_time), ("full", stats.full_count, stats.full_time)];
        let lines = collections
            .map(|(kind, count, time)| format!("{kind} collections: {count}, in {:.1} ms", time.as_secs_f64() * 1e3));
        #[cfg(feature = "jit")]
        return kickdown_jit::stats(self.shared_engine()).cloned().unwrap_or_default().to_string() + &lines.join("\n");
        #[cfg(not(feature = "jit"))]
        lines.join("\n")
    }
}
