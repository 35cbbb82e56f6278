//! The memory limit.
//!
//! Most allocations cannot fail. One that takes the runtime past its limit goes ahead, and the script is stopped at its
//! next poll. What keeps that overshoot small: no string or storage may take more than about a third of the limit, and
//! whatever asks for much at once goes through [`Runtime::reserve_memory`] first.

use crate::{JsResult, JsString, Runtime, Storage, Termination};

impl Runtime {
    /// The bytes that count against the limit, garbage included.
    pub fn memory_in_use(&self) -> usize {
        self.heap.footprint()
    }

    pub fn memory_limit(&self) -> usize {
        self.heap.limit()
    }

    /// Stops the script unless there is room for `bytes` more.
    pub fn reserve_memory(&mut self, bytes: usize) -> JsResult<()> {
        let fits = |rt: &Runtime| rt.heap.footprint().saturating_add(bytes) <= rt.heap.limit();
        if !fits(self) && bytes <= self.heap.limit() {
            self.collect_garbage();
        }
        if fits(self) { Ok(()) } else { Err(self.terminate(Termination::OutOfMemory)) }
    }

    /// The most units that a string may have under the limit.
    #[inline]
    pub fn max_string_length(&self) -> usize {
        JsString::MAX_LENGTH.min(self.heap.limit() / 6)
    }

    /// The most words that a storage may have under the limit.
    #[inline]
    pub fn max_storage_capacity(&self) -> usize {
        Storage::MAX_CAPACITY.min(self.heap.limit() / 24)
    }

    /// A storage of this size is being made. Since they grow by steps, stopping here keeps the next step from coming.
    pub(super) fn note_large_storage(&mut self, bytes: usize) {
        if bytes > self.heap.limit() / 3 {
            self.terminate(Termination::OutOfMemory);
        }
    }
}
