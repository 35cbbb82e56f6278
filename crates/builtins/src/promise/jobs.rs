//! The job queue, and rejections that nothing handles. <https://tc39.es/ecma262/#sec-promise-jobs>

use super::{Capability, Handle, Promise, Reaction, call_with_resolvers, methods, react};
use crate::prelude::*;
use std::cell::Cell;
use std::collections::VecDeque;

#[derive(Clone, Copy)]
pub enum Job {
    /// <https://tc39.es/ecma262/#sec-newpromisereactionjob>
    React { handler: Value, argument: Value, target: Value, is_rejected: bool },
    /// <https://tc39.es/ecma262/#sec-newpromiseresolvethenablejob>
    Adopt { promise: Handle, thenable: Value, then: Value },
}

#[derive(Default)]
pub struct Jobs {
    queue: VecDeque<Job>,
    /// How many jobs at the front have survived a collection, so that a young one can skip them.
    old_count: Cell<usize>,
    /// Promises that had no handler when they were rejected.
    rejected: List,
    /// At this length, those that have a handler by now are dropped.
    rejected_limit: usize,
    /// How many of those have been reported.
    reported_count: usize,
}

impl Trace for Jobs {
    fn trace(&self, tracer: &mut Tracer) {
        let old_count = self.old_count.replace(self.queue.len());
        for job in self.queue.range(if tracer.is_full() { 0 } else { old_count }..) {
            match *job {
                Job::React { handler, argument, target, .. } => [handler, argument, target].trace(tracer),
                Job::Adopt { promise, thenable, then } => [promise.into(), thenable, then].trace(tracer),
            }
        }
        self.rejected.trace(tracer);
        if tracer.is_full() {
            tracer.outside_bytes(self.queue.capacity() * size_of::<Job>());
        }
    }
}

#[inline]
fn jobs(rt: &mut Runtime) -> &mut Jobs {
    &mut crate::state::of(rt).jobs
}

#[inline]
pub fn enqueue(rt: &mut Runtime, job: Job) {
    if jobs(rt).queue.len() == jobs(rt).queue.capacity() {
        grow_queue(rt);
    }
    jobs(rt).queue.push_back(job);
}

/// By half, and counted, so that the queue cannot leap far past the memory limit.
#[cold]
fn grow_queue(rt: &mut Runtime) {
    let added = jobs(rt).queue.len() / 2 + 8;
    jobs(rt).queue.reserve_exact(added);
    rt.count_tenured_bytes(added * size_of::<Job>());
}

/// Reverses the jobs that were just added, with no allocation in between.
pub fn reverse_newest(rt: &mut Runtime, count: usize) {
    let queue = &mut jobs(rt).queue;
    (0..count / 2).for_each(|offset| queue.swap(queue.len() - count + offset, queue.len() - 1 - offset));
}

fn as_unhandled(value: &Value) -> Option<Handle> {
    value.data::<Promise>().filter(|promise| !promise.is_handled.get())
}

/// <https://tc39.es/ecma262/#sec-host-promise-rejection-tracker>
pub fn track_rejection(rt: &mut Runtime, promise: Handle) -> JsResult<()> {
    let mut rejected = std::mem::take(&mut jobs(rt).rejected);
    if rejected.len() >= jobs(rt).rejected_limit {
        let all = std::mem::take(&mut rejected);
        all.iter().filter_map(as_unhandled).try_for_each(|promise| rejected.push(rt, promise))?;
        (jobs(rt).rejected_limit, jobs(rt).reported_count) = (rejected.len() * 2 + 16, 0);
    }
    rejected.push(rt, promise)?;
    jobs(rt).rejected = rejected;
    Ok(())
}

/// After [`run_jobs`], gives the reason of each rejection that still has no handler, in order.
#[inline]
pub fn take_unhandled_rejection(rt: &mut Runtime) -> Option<Value> {
    let jobs = jobs(rt);
    while let Some(promise) = jobs.rejected.get(jobs.reported_count).map(as_unhandled) {
        jobs.reported_count += 1;
        if let Some(promise) = promise {
            super::mark_handled(promise);
            return Some(promise.value.get());
        }
    }
    (jobs.rejected, jobs.reported_count) = Default::default();
    None
}

/// Forgets the work of a script that was stopped.
pub fn discard_jobs(rt: &mut Runtime) {
    *jobs(rt) = Jobs::default();
}

/// Whether [`run_jobs`] and [`take_unhandled_rejection`] have nothing to do.
#[inline]
pub fn is_idle(rt: &mut Runtime) -> bool {
    jobs(rt).queue.is_empty() && jobs(rt).rejected.is_empty() && crate::weak::is_idle(rt)
}

/// Runs jobs until none is left. After an error, the rest stay queued.
pub fn run_jobs(rt: &mut Runtime) -> JsResult<()> {
    loop {
        crate::weak::release_kept(rt);
        while let Some(job) = next_job(rt) {
            rt.check_stack()?;
            run(rt, job)?;
            crate::weak::release_kept(rt);
        }
        if !crate::weak::run_cleanups(rt)? {
            break;
        }
    }
    jobs(rt).queue.shrink_to(1024);
    Ok(())
}

#[inline]
fn next_job(rt: &mut Runtime) -> Option<Job> {
    let jobs = jobs(rt);
    jobs.old_count.update(|count| count.saturating_sub(1));
    jobs.queue.pop_front()
}

#[inline]
fn run(rt: &mut Runtime, job: Job) -> JsResult<()> {
    match job {
        Job::React { handler: Value::UNDEFINED, argument, target, is_rejected } => match target.data() {
            Some(frame) => crate::generator::continue_after_await(rt, frame, argument, is_rejected),
            None => Capability(target).settle(rt, argument, is_rejected),
        },
        Job::React { handler, argument, target, .. } => {
            let result = rt.call(handler, Value::UNDEFINED, &[argument]);
            Capability(target).complete(rt, result)
        }
        Job::Adopt { promise, thenable, then } => match thenable.data() {
            Some(source) if methods::has_plain_then(rt, source, then) => {
                react(rt, source, Reaction::forwarding_to(promise.into()));
                Ok(())
            }
            _ => call_with_resolvers(rt, promise, then, thenable),
        },
    }
}
