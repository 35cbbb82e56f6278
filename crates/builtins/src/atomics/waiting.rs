//! `Atomics.wait`, `waitAsync` and `notify`.

use super::Place;
use crate::prelude::*;
use crate::promise::{self, Handle as Promise};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

/// How long a blocked runtime may go without looking for an interrupt.
const INTERRUPT_LATENCY: Duration = Duration::from_millis(4);

struct AsyncWait {
    waiter: Waiter,
    deadline: Option<Instant>,
    promise: Promise,
}

pub struct State {
    can_block: bool,
    /// By ticket.
    async_waits: HashMap<u64, AsyncWait>,
    deadlines: BTreeSet<(Instant, u64)>,
    /// The tickets of the asynchronous waits that have been notified. Made on first use.
    notified: Option<(Sender<u64>, Receiver<u64>)>,
    ticket_count: u64,
}

impl Default for State {
    fn default() -> State {
        let (async_waits, deadlines) = Default::default();
        State { can_block: true, async_waits, deadlines, notified: None, ticket_count: 0 }
    }
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.async_waits.values().for_each(|wait| wait.promise.trace(tracer));
    }
}

impl State {
    fn notified(&mut self) -> &(Sender<u64>, Receiver<u64>) {
        self.notified.get_or_insert_with(mpsc::channel)
    }
}

fn state(rt: &mut Runtime) -> &mut State {
    &mut crate::state::of(rt).atomics
}

/// Whether `Atomics.wait` may stop this runtime's thread, as it may by default.
pub fn set_can_block(rt: &mut Runtime, can_block: bool) {
    state(rt).can_block = can_block;
}

pub fn has_async_waits(rt: &mut Runtime) -> bool {
    !state(rt).async_waits.is_empty()
}

pub fn next_async_timeout(rt: &mut Runtime) -> Option<Instant> {
    state(rt).deadlines.first().map(|&(deadline, _)| deadline)
}

/// Blocks until `Atomics.waitAsync` has a promise to resolve, or until `limit`. Returns whether it resolved one.
pub fn settle_async_waits(rt: &mut Runtime, limit: Option<Instant>) -> JsResult<bool> {
    let expiring = state(rt).deadlines.first().copied().filter(|first| limit.is_none_or(|limit| first.0 <= limit));
    let deadline = expiring.map(|first| first.0).or(limit);
    let notified = receive(rt, deadline, |rt, timeout| state(rt).notified().1.recv_timeout(timeout).ok())?;
    let ticket = notified.or(expiring.map(|first| first.1));
    ticket.map_or(Ok(false), |ticket| settle(rt, ticket).map(|()| true))
}

fn settle(rt: &mut Runtime, ticket: u64) -> JsResult<()> {
    // It is gone if it was notified just as its time ran out.
    let Some(wait) = state(rt).async_waits.remove(&ticket) else { return Ok(()) };
    if let Some(deadline) = wait.deadline {
        state(rt).deadlines.remove(&(deadline, ticket));
    }
    let outcome = outcome(rt, wait.waiter);
    promise::resolve(rt, wait.promise, outcome)
}

fn outcome(rt: &mut Runtime, waiter: Waiter) -> Value {
    rt.new_string(if waiter.withdraw() { "timed-out" } else { "ok" }).into()
}

/// Repeats `attempt`, which blocks for as long as it is told, until it gives a ticket or the deadline has passed.
fn receive(
    rt: &mut Runtime,
    deadline: Option<Instant>,
    attempt: impl Fn(&mut Runtime, Duration) -> Option<u64>,
) -> JsResult<Option<u64>> {
    loop {
        let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        let ticket = attempt(rt, left.min(INTERRUPT_LATENCY));
        if ticket.is_some() || left.is_zero() {
            return Ok(ticket);
        }
        rt.check_stack()?;
    }
}

fn is_waitable(array: &TypedArray) -> Result<(), &'static str> {
    match array.element_type {
        ElementType::Int32 | ElementType::BigInt64 => Ok(()),
        _ => Err("an Int32Array or a BigInt64Array"),
    }
}

impl Place {
    fn address(&self) -> Option<(&Arc<SharedMemory>, usize)> {
        let offset = self.array.byte_offset() + self.index * self.array.element_type.size();
        Some((self.array.buffer.shared_memory()?, offset))
    }
}

/// The arguments of <https://tc39.es/ecma262/#sec-dowait>.
struct Wait {
    place: Place,
    expected: u64,
    timeout: Duration,
}

impl Wait {
    fn of(rt: &mut Runtime, call: &Call) -> JsResult<Wait> {
        let place = Place::of(rt, call, |array| {
            is_waitable(array).and(if array.buffer.is_shared() { Ok(()) } else { Err("a shared typed array") })
        })?;
        let (expected, milliseconds) = (place.encode(rt, call.arg(2))?, rt.to_number(call.arg(3))?);
        let timeout =
            if milliseconds <= 0.0 { Ok(Duration::ZERO) } else { Duration::try_from_secs_f64(milliseconds / 1e3) };
        Ok(Wait { place, expected, timeout: timeout.unwrap_or(Duration::MAX) })
    }

    /// Joins the element's waiters, unless its value differs. The deadline comes with it.
    fn begin(&self, notified: Sender<u64>, ticket: u64) -> Option<(Waiter, Option<Instant>)> {
        let (memory, offset) = self.place.address().expect("the array is shared");
        let is_expected = || self.place.array.update_atomically(self.place.index, |_| None) == Some(self.expected);
        Some((memory.wait_if(offset, is_expected, notified, ticket)?, Instant::now().checked_add(self.timeout)))
    }
}

/// <https://tc39.es/ecma262/#sec-atomics.wait>
pub(super) fn wait(rt: &mut Runtime, call: &Call) -> JsResult {
    let (wait, (sender, notified)) = (Wait::of(rt, call)?, mpsc::channel());
    if !state(rt).can_block {
        return Err(rt.type_error("Atomics.wait cannot be called in this context"));
    }
    let Some((waiter, deadline)) = wait.begin(sender, 0) else { return Ok(rt.new_string("not-equal").into()) };
    receive(rt, deadline, |_, timeout| notified.recv_timeout(timeout).ok())?;
    Ok(outcome(rt, waiter))
}

/// <https://tc39.es/ecma262/#sec-atomics.waitasync>
pub(super) fn wait_async(rt: &mut Runtime, call: &Call) -> JsResult {
    let wait = Wait::of(rt, call)?;
    state(rt).ticket_count += 1;
    let ticket = state(rt).ticket_count;
    let value = match wait.begin(state(rt).notified().0.clone(), ticket) {
        None => rt.new_string("not-equal").into(),
        Some((waiter, _)) if wait.timeout.is_zero() => outcome(rt, waiter),
        Some((waiter, deadline)) => {
            let promise = promise::new(rt);
            state(rt).deadlines.extend(deadline.map(|deadline| (deadline, ticket)));
            state(rt).async_waits.insert(ticket, AsyncWait { waiter, deadline, promise });
            promise.into()
        }
    };
    let (result, is_async) = (rt.new_object(), rt.key("async"));
    rt.init_property(result, is_async, value.is_object().into(), Attributes::DEFAULT);
    rt.init_property(result, names::VALUE, value, Attributes::DEFAULT);
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-atomics.notify>
pub(super) fn notify(rt: &mut Runtime, call: &Call) -> JsResult {
    let place = Place::of(rt, call, is_waitable)?;
    let limit = if call.arg(2).is_undefined() { usize::MAX } else { rt.to_integer(call.arg(2))? as usize };
    let count = place.address().map_or(0, |(memory, offset)| memory.notify(offset, limit));
    // This runtime's own promises are resolved at once.
    while let Ok(ticket) = state(rt).notified().1.try_recv() {
        settle(rt, ticket)?;
    }
    Ok((count as f64).into())
}
