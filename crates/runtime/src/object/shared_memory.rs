//! The memory of a `SharedArrayBuffer`, which runtimes on several threads may hold, and those who wait on it.

use super::buffer::Allocation;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Scripts may race on its bytes. That is harmless, since nothing but a script's own numbers depends on them.
pub struct SharedMemory {
    pub(super) allocation: Allocation,
    pub(super) is_growable: bool,
    length: AtomicUsize,
    waiters: Mutex<Waiters>,
}

// SAFETY: the allocation's address never changes, and it is freed only when the last holder drops it.
unsafe impl Send for SharedMemory {}
// SAFETY: as above.
unsafe impl Sync for SharedMemory {}

#[derive(Default)]
struct Waiters {
    /// By byte offset, then by arrival: where to send which ticket.
    queue: BTreeMap<(usize, u64), (Sender<u64>, u64)>,
    arrivals: u64,
}

impl SharedMemory {
    /// Zeroes, or `None` if they cannot be allocated. With a maximum length, it is growable.
    pub fn new(length: u64, max_length: Option<u64>) -> Option<Arc<SharedMemory>> {
        Some(Arc::new(SharedMemory {
            allocation: Allocation::zeroed(max_length.unwrap_or(length).max(length))?,
            is_growable: max_length.is_some(),
            length: AtomicUsize::new(length as usize),
            waiters: Mutex::default(),
        }))
    }

    #[inline]
    pub fn byte_length(&self) -> usize {
        self.length.load(Ordering::SeqCst)
    }

    /// Fails if that would shrink it, or pass its maximum.
    pub fn grow(&self, length: usize) -> bool {
        length <= self.allocation.capacity && self.length.fetch_max(length, Ordering::SeqCst) <= length
    }

    fn waiters(&self) -> MutexGuard<'_, Waiters> {
        self.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Joins the waiters at `offset` if `condition` holds, with no notification in between. A notification sends
    /// `ticket` to `notified`.
    pub fn wait_if(
        self: &Arc<Self>,
        offset: usize,
        condition: impl FnOnce() -> bool,
        notified: Sender<u64>,
        ticket: u64,
    ) -> Option<Waiter> {
        let mut waiters = self.waiters();
        condition().then(|| {
            waiters.arrivals += 1;
            let key = (offset, waiters.arrivals);
            waiters.queue.insert(key, (notified, ticket));
            Waiter { memory: self.clone(), key }
        })
    }

    /// Wakes the first waiters at `offset`, and counts them.
    pub fn notify(&self, offset: usize, limit: usize) -> usize {
        let mut waiters = self.waiters();
        let woken = waiters.queue.extract_if((offset, 0)..=(offset, u64::MAX), |_, _| true).take(limit);
        woken.filter(|(_, (notified, ticket))| notified.send(*ticket).is_ok()).count()
    }
}

/// A place among the waiters, given up when it is dropped.
pub struct Waiter {
    memory: Arc<SharedMemory>,
    key: (usize, u64),
}

impl Waiter {
    /// Returns whether it was still waiting, and so had not been notified.
    pub fn withdraw(&self) -> bool {
        self.memory.waiters().queue.remove(&self.key).is_some()
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.withdraw();
    }
}
