//! Evaluating a linked graph, with its cycles and top-level `await`.

use super::*;
use crate::promise::{self, Handle as Promise, Reaction};
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Status {
    #[default]
    Unlinked,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

/// <https://tc39.es/ecma262/#table-cyclic-module-fields>
#[derive(Default)]
pub(super) struct Progress {
    pub status: Cell<Status>,
    /// With where it was thrown. Writing this or `promise` takes the barrier.
    error: RefCell<Option<(Value, Option<Location>)>>,
    promise: Cell<Option<Promise>>,
    ancestor_index: Cell<usize>,
    cycle_root: Cell<Option<Module>>,
    /// While its evaluation is unfinished and asynchronous: its place among such modules.
    async_order: Cell<Option<u64>>,
    async_parents: RefCell<Vec<Module>>,
    pending_dependencies: Cell<usize>,
}

impl Trace for Progress {
    fn trace(&self, tracer: &mut Tracer) {
        self.error.borrow().as_ref().map(|(error, _)| *error).trace(tracer);
        self.promise.trace(tracer);
    }
}

fn cycle_root(module: Module) -> Module {
    module.progress.cycle_root.get().unwrap_or(module)
}

fn has_await(module: Module) -> bool {
    module.code.as_ref().is_some_and(|code| code.has_top_level_await)
}

fn rethrow_error(rt: &mut Runtime, module: Module) -> JsResult<()> {
    module.progress.error.borrow().clone().map_or(Ok(()), |(error, location)| Err(rt.rethrow_at(error, location)))
}

/// Evaluates a linked module as a program, and has `run_event_loop` finish it. Throws what the module threw.
pub fn run(
    rt: &mut Runtime,
    module: Module,
    run_event_loop: impl FnOnce(&mut Runtime) -> JsResult<()>,
) -> JsResult<()> {
    let evaluation = evaluate(rt, module)?;
    // Its failure is thrown from here, so it is no unhandled rejection.
    promise::react(rt, evaluation, Reaction::forwarding_to(Value::UNDEFINED));
    rethrow_error(rt, cycle_root(module))?;
    run_event_loop(rt)?;
    rethrow_error(rt, cycle_root(module))?;
    if cycle_root(module).progress.status.get() != Status::Evaluated {
        let message = format!("A top-level await in {} or its imports never settled", module.source.name);
        return Err(rt.throw_error_at(ErrorKind::Error, &message, None));
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-moduleevaluation>
pub(super) fn evaluate(rt: &mut Runtime, module: Module) -> JsResult<Promise> {
    let module = cycle_root(module);
    if let Some(promise) = module.progress.promise.get() {
        return Ok(promise);
    }
    let (promise, mut stack) = (promise::new(rt), Vec::new());
    module.progress.promise.set(Some(promise));
    rt.barrier_whole(module);
    match evaluate_inner(rt, module, &mut stack) {
        Ok(()) if module.progress.status.get() == Status::Evaluated => promise::resolve(rt, promise, Value::UNDEFINED)?,
        Ok(()) => {}
        Err(throw) => {
            // An interrupt also fails these modules, which would otherwise be evaluating for ever.
            let (error, location) = rt.pending_exception();
            stack.into_iter().for_each(|module| record_error(rt, module, error, location.clone()));
            rt.catch(throw)?;
            promise::reject(rt, promise, error)?;
        }
    }
    Ok(promise)
}

fn record_error(rt: &mut Runtime, module: Module, error: Value, location: Option<Location>) {
    module.progress.status.set(Status::Evaluated);
    module.progress.async_order.set(None);
    module.progress.error.replace(Some((error, location)));
    rt.barrier_whole(module);
}

/// A module's depth in `stack` serves as its index. <https://tc39.es/ecma262/#sec-innermoduleevaluation>
fn evaluate_inner(rt: &mut Runtime, module: Module, stack: &mut Vec<Module>) -> JsResult<()> {
    let (progress, index) = (&module.progress, stack.len());
    if progress.status.get() != Status::Linked {
        return rethrow_error(rt, module);
    }
    progress.status.set(Status::Evaluating);
    progress.ancestor_index.set(index);
    stack.push(module);
    rt.check_stack()?;
    for &(mut required) in module.dependencies.borrow().iter() {
        evaluate_inner(rt, required, stack)?;
        if required.progress.status.get() == Status::Evaluating {
            progress.ancestor_index.update(|index| index.min(required.progress.ancestor_index.get()));
        } else {
            required = cycle_root(required);
            rethrow_error(rt, required)?;
        }
        if required.progress.async_order.get().is_some() {
            progress.pending_dependencies.update(|count| count + 1);
            required.progress.async_parents.borrow_mut().push(module);
        }
    }
    if progress.pending_dependencies.get() > 0 || has_await(module) {
        state(rt).async_evaluation_count += 1;
        progress.async_order.set(Some(state(rt).async_evaluation_count));
    }
    if progress.pending_dependencies.get() == 0 {
        execute(rt, module)?;
    }
    if progress.ancestor_index.get() == index {
        for member in stack.drain(index..) {
            let is_async = member.progress.async_order.get().is_some();
            member.progress.status.set(if is_async { Status::EvaluatingAsync } else { Status::Evaluated });
            member.progress.cycle_root.set(Some(module));
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-source-text-module-record-execute-module>
fn execute(rt: &mut Runtime, module: Module) -> JsResult<()> {
    fn module_of(call: &Call) -> Module {
        call.callee.data.get().data().expect("it captured a module")
    }
    static FULFILLED: NativeSpec =
        NativeSpec::new("", 0, |rt, call| fulfilled(rt, module_of(call)).map(|()| Value::UNDEFINED));
    static REJECTED: NativeSpec =
        NativeSpec::new("", 0, |rt, call| rejected(rt, module_of(call), call.arg(0), None).map(|()| Value::UNDEFINED));

    if module.code.is_some()
        && let Some(promise) = rt.call(module.body, Value::UNDEFINED, &[])?.to()
    {
        when_settled(rt, promise, [&FULFILLED, &REJECTED], module.into());
    }
    Ok(())
}

/// Has one of two functions that capture `data` called with the promise's value, or its reason.
pub(super) fn when_settled(rt: &mut Runtime, promise: Promise, handlers: [&'static NativeSpec; 2], data: Value) {
    let [on_fulfilled, on_rejected] = handlers.map(|spec| rt.new_native(spec, data).into());
    promise::react(rt, promise, Reaction { on_fulfilled, on_rejected, target: Value::UNDEFINED });
}

fn finish(rt: &mut Runtime, module: Module) -> JsResult<()> {
    module.progress.async_order.set(None);
    module.progress.status.set(Status::Evaluated);
    module.progress.promise.get().map_or(Ok(()), |promise| promise::resolve(rt, promise, Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
fn fulfilled(rt: &mut Runtime, module: Module) -> JsResult<()> {
    if module.progress.status.get() == Status::Evaluated {
        return Ok(());
    }
    finish(rt, module)?;
    for ready in available_ancestors(module) {
        if ready.progress.status.get() == Status::Evaluated {
            continue;
        }
        match execute(rt, ready) {
            Ok(()) if has_await(ready) => {}
            Ok(()) => finish(rt, ready)?,
            Err(throw) => {
                let (_, location) = rt.pending_exception();
                let error = rt.catch(throw)?;
                rejected(rt, ready, error, location)?;
            }
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-gather-available-ancestors>, in the order that they run.
fn available_ancestors(module: Module) -> Vec<Module> {
    let (mut finishing, mut available) = (vec![module], Vec::new());
    while let Some(module) = finishing.pop() {
        let parents = module.progress.async_parents.borrow();
        for &parent in parents.iter().filter(|&&parent| cycle_root(parent).progress.error.borrow().is_none()) {
            parent.progress.pending_dependencies.update(|count| count - 1);
            if parent.progress.pending_dependencies.get() == 0 {
                available.push(parent);
                finishing.extend((!has_await(parent)).then_some(parent));
            }
        }
    }
    available.sort_unstable_by_key(|module| module.progress.async_order.get());
    available
}

/// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
fn rejected(rt: &mut Runtime, module: Module, error: Value, location: Option<Location>) -> JsResult<()> {
    let mut pending = vec![module];
    while let Some(module) = pending.pop() {
        if module.progress.status.get() != Status::Evaluated {
            record_error(rt, module, error, location.clone());
            module.progress.promise.get().map_or(Ok(()), |promise| promise::reject(rt, promise, error))?;
            pending.extend(module.progress.async_parents.borrow().iter().rev());
        }
    }
    Ok(())
}
