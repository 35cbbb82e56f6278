//! The seam between the runtime and the compiler.

use crate::interpreter::Frame;
use crate::{Assumption, Closure, Code, CompilationId, Gc, JsResult, Runtime, Throw, Tracer, Value};
use std::ops::ControlFlow;

/// Receives a function and the offset of its running instruction.
pub type FrameVisitor<'a> = &'a mut dyn FnMut(Gc<Code>, u32) -> ControlFlow<()>;

/// What the runtime tells the compiler. None of these runs script code.
pub struct JitHooks {
    /// The [`Code::budget`] of a function that is about to run for the first time.
    pub initial_budget: fn(&mut Runtime, Gc<Code>) -> i32,
    /// A call used up the budget.
    pub function_is_hot: fn(&mut Runtime, Gc<Closure>),
    /// The back edge at this offset used up the budget, or has its feedback byte set. The frame's registers are
    /// given. Returns code to enter at the loop's header.
    pub loop_is_hot: fn(&mut Runtime, Gc<Code>, u32, *const u64) -> Option<usize>,
    pub invalidate: fn(&mut Runtime, CompilationId, Assumption),
    /// Visits the compiled frames above a stack pointer, innermost first, up to where they were entered.
    pub walk_frames: fn(&Runtime, usize, FrameVisitor) -> ControlFlow<()>,
    /// In a full collection: traces the code that any of these words points into, and what is being compiled.
    pub trace_running: fn(&mut Runtime, &mut dyn Iterator<Item = usize>, &mut Tracer),
    /// In a full collection: traces what a live function's optimized code holds.
    pub trace_code: fn(&mut Runtime, Gc<Code>, &mut Tracer),
    /// After a full collection's marking.
    pub sweep: fn(&mut Runtime),
}

/// An entry from Rust into compiled code.
pub(crate) struct Activation {
    pub previous: *const Activation,
    /// The previous activation's newest frame.
    pub exit_stack: usize,
    /// The interpreter's newest frame at the time.
    pub frame: *mut Frame,
    /// The code took over from that frame in mid-loop.
    pub replaces_frame: bool,
}

type EnterStub = unsafe extern "C" fn(*mut Runtime, usize, u64, Value, *const Value, usize) -> Option<Value>;

/// The entry point of a function with no optimized code. It is known before any stub exists.
pub(crate) fn unoptimized_entry() -> usize {
    #[cfg(target_arch = "x86_64")]
    {
        // SAFETY: only compiled code calls it, with the runtime in r13.
        #[unsafe(naked)]
        extern "C" fn jump_to_call_stub() {
            std::arch::naked_asm!("jmp qword ptr [r13 + {}]", const std::mem::offset_of!(Runtime, call_stub))
        }
        jump_to_call_stub as *const () as usize
    }
    #[cfg(not(target_arch = "x86_64"))]
    0
}

impl Runtime {
    /// Before any script runs.
    pub fn attach_jit(&mut self, hooks: &'static JitHooks, state: Box<dyn std::any::Any + Send>) {
        (self.jit_hooks, self.jit) = (Some(hooks), Some(state));
    }

    /// Before any function gets optimized code.
    ///
    /// # Safety
    /// These are the stubs that enter compiled code and that call the runtime from it, and they outlive their use.
    pub unsafe fn set_entry_stubs(&mut self, enter: usize, call: usize) {
        (self.enter_stub, self.call_stub) = (enter, call);
    }

    /// What the caller left as `new.target`.
    #[inline]
    pub fn take_new_target(&mut self) -> Value {
        std::mem::replace(&mut self.new_target, Value::UNDEFINED)
    }

    /// Charges a call to the budget of a linked function.
    #[inline]
    pub(crate) fn count_call(&mut self, closure: Gc<Closure>) {
        let code = closure.code;
        code.call_count.update(|count| count.saturating_add(1));
        // SAFETY: the caller linked it.
        code.budget.update(|budget| budget.saturating_sub(unsafe { code.linked_unchecked() }.code.len() as i32));
        if code.budget.get() < 0 {
            self.report_hot_function(closure);
        }
    }

    #[cold]
    fn report_hot_function(&mut self, closure: Gc<Closure>) {
        closure.code.budget.set(i32::MAX);
        if let Some(jit) = self.jit_hooks.filter(|_| closure.code.realm == crate::RealmId::MAIN) {
            (jit.function_is_hot)(self, closure);
        }
    }

    #[inline]
    pub(crate) fn enter_optimized(&mut self, closure: Gc<Closure>, this: Value, args: &[Value]) -> JsResult {
        self.enter_compiled(closure.code.entry.get(), closure.address(), this, args, false)
    }

    #[inline]
    pub(crate) fn enter_compiled(
        &mut self,
        entry: usize,
        callee: usize,
        this: Value,
        args: &[Value],
        replaces_frame: bool,
    ) -> JsResult {
        // An exit rebuilds its frames unchecked, in the room that this leaves. The stub copies the arguments.
        if self.frames.is_full()
            || kickdown_heap::stack::pointer().saturating_sub(size_of_val(args)) < self.stack_limit()
        {
            return Err(self.stack_overflow());
        }
        let activation = Activation {
            previous: self.activation,
            exit_stack: self.exit_stack,
            frame: self.frames.top,
            replaces_frame,
        };
        self.activation = &raw const activation;
        // SAFETY: the compiler set the stub before it made any entry point.
        let result = unsafe {
            std::mem::transmute::<usize, EnterStub>(self.enter_stub)(
                self,
                entry,
                callee as u64,
                this,
                args.as_ptr(),
                args.len(),
            )
        };
        (self.activation, self.exit_stack) = (activation.previous, activation.exit_stack);
        result.ok_or(Throw(()))
    }
}
