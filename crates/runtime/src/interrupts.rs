//! Stopping a script from outside: an interrupt, or a deadline.
//!
//! Running code polls one word, the stack limit. A request sets it past any stack pointer, and it stays so until the
//! outermost entry ends, so that no script runs on even if a host function drops the error.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Instant;

/// Why a script is being stopped. No script can catch it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Termination {
    Interrupted,
    Timeout,
    OutOfMemory,
    /// A host function panicked.
    Panic,
}

/// The part of a runtime that other threads can reach.
pub struct Interrupter(Mutex<State>);

struct State {
    /// The address of the runtime's polled word, or zero once the runtime is gone.
    word: usize,
    pending: Option<Termination>,
    deadline: Option<Instant>,
    /// When the timer will next look at this.
    alarm: Option<Instant>,
}

/// No code panics while it holds one of these locks.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    fn request(&mut self, reason: Termination) {
        self.pending.get_or_insert(reason);
        // SAFETY: the runtime clears the address, under this lock, before it goes.
        if let Some(word) = unsafe { (self.word as *const AtomicUsize).as_ref() } {
            word.store(usize::MAX, Ordering::Relaxed);
        }
    }
}

impl Interrupter {
    pub(crate) fn new(word: &AtomicUsize) -> Interrupter {
        Interrupter(Mutex::new(State {
            word: std::ptr::from_ref(word) as usize,
            pending: None,
            deadline: None,
            alarm: None,
        }))
    }

    pub(crate) fn disconnect(&self) {
        lock(&self.0).word = 0;
    }

    /// Stops the running script, or if there is none the next one.
    pub fn interrupt(&self) {
        lock(&self.0).request(Termination::Interrupted);
    }

    /// For work that cannot poll, because it has the runtime borrowed.
    pub fn is_requested(&self) -> bool {
        lock(&self.0).pending.is_some()
    }

    /// Stops whatever runs from `deadline` on.
    pub fn set_deadline(self: &Arc<Self>, deadline: Option<Instant>) {
        let mut state = lock(&self.0);
        state.deadline = deadline;
        state.pending.take_if(|reason| *reason == Termination::Timeout);
        self.review(&mut state);
    }

    /// Stops the script if the deadline has passed, and otherwise sees that the timer looks again by then.
    fn review(self: &Arc<Self>, state: &mut State) {
        match state.deadline {
            Some(deadline) if deadline <= Instant::now() => state.request(Termination::Timeout),
            Some(deadline) if state.alarm.is_none_or(|alarm| deadline < alarm) => match Timer::get() {
                Some(timer) => timer.add(*state.alarm.insert(deadline), self),
                // A limit that cannot be kept must not be ignored.
                None => state.request(Termination::Timeout),
            },
            _ => {}
        }
    }

    /// Sets the polled word to `stack_limit`, unless a request is waiting, which it takes.
    pub(crate) fn take_request(&self, word: &AtomicUsize, stack_limit: usize) -> Option<Termination> {
        let mut state = lock(&self.0);
        word.store(if state.pending.is_some() { usize::MAX } else { stack_limit }, Ordering::Relaxed);
        // A deadline that has passed stays passed.
        state.pending.take_if(|reason| *reason != Termination::Timeout).or(state.pending)
    }
}

struct Alarm(Reverse<Instant>, Weak<Interrupter>);

impl PartialEq for Alarm {
    fn eq(&self, other: &Alarm) -> bool {
        self.0 == other.0
    }
}

impl Eq for Alarm {}

impl PartialOrd for Alarm {
    fn partial_cmp(&self, other: &Alarm) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Alarm {
    fn cmp(&self, other: &Alarm) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

/// One thread keeps the deadlines of all runtimes. It starts with the first.
struct Timer {
    alarms: Mutex<BinaryHeap<Alarm>>,
    changed: Condvar,
}

impl Timer {
    fn get() -> Option<&'static Timer> {
        static TIMER: Timer = Timer { alarms: Mutex::new(BinaryHeap::new()), changed: Condvar::new() };
        static STARTED: OnceLock<bool> = OnceLock::new();
        let start = || std::thread::Builder::new().name("kickdown-timer".into()).spawn(|| TIMER.run()).is_ok();
        STARTED.get_or_init(start).then_some(&TIMER)
    }

    fn add(&self, at: Instant, interrupter: &Arc<Interrupter>) {
        let mut alarms = lock(&self.alarms);
        // Short-lived runtimes with long deadlines would otherwise pile up.
        if alarms.len() == alarms.capacity() {
            alarms.retain(|alarm| alarm.1.strong_count() > 0);
            let live = alarms.len();
            alarms.reserve(live);
        }
        if alarms.peek().is_none_or(|first| at < first.0.0) {
            self.changed.notify_one();
        }
        alarms.push(Alarm(Reverse(at), Arc::downgrade(interrupter)));
    }

    fn next_due(&self) -> Alarm {
        let mut alarms = lock(&self.alarms);
        loop {
            alarms = match alarms.peek().map(|first| first.0.0.checked_duration_since(Instant::now())) {
                None => self.changed.wait(alarms).unwrap_or_else(PoisonError::into_inner),
                Some(Some(left)) => self.changed.wait_timeout(alarms, left).unwrap_or_else(PoisonError::into_inner).0,
                Some(None) => return alarms.pop().expect("just seen"),
            };
        }
    }

    fn run(&self) {
        loop {
            let Alarm(Reverse(at), interrupter) = self.next_due();
            if let Some(interrupter) = interrupter.upgrade() {
                let mut state = lock(&interrupter.0);
                state.alarm.take_if(|alarm| *alarm == at);
                interrupter.review(&mut state);
            }
        }
    }
}
