//! A growable list of values that the collector sees.

use crate::{Gc, JsResult, Kind, Runtime, Storage, Value};

/// Use this in place of a `Vec<Value>`. It lives in the heap, so it is a root while it is on the stack.
pub struct List {
    pub(crate) storage: Gc<Storage>,
    length: usize,
}

impl List {
    pub const fn new() -> List {
        List { storage: Storage::EMPTY, length: 0 }
    }

    pub fn from_slice(rt: &mut Runtime, values: &[Value]) -> List {
        List { storage: rt.storage_from(values), length: values.len() }
    }

    /// Throws past [`Storage::MAX_CAPACITY`] values.
    #[inline]
    pub fn push(&mut self, rt: &mut Runtime, value: impl Into<Value>) -> JsResult<()> {
        let value = value.into();
        if self.length == self.storage.capacity() {
            self.reserve(rt, Storage::grown_capacity(self.length + 1) - self.length)?;
        }
        self.storage.store(rt, self.length, value);
        self.length += 1;
        Ok(())
    }

    pub fn extend(&mut self, rt: &mut Runtime, values: &[Value]) -> JsResult<()> {
        values.iter().try_for_each(|&value| self.push(rt, value))
    }

    #[inline]
    pub fn reserve(&mut self, rt: &mut Runtime, additional: usize) -> JsResult<()> {
        let needed = self.length.saturating_add(additional);
        if needed > Storage::MAX_CAPACITY {
            return Err(rt.range_error("Invalid array length"));
        }
        if needed > self.storage.capacity() {
            if needed > rt.max_storage_capacity() {
                return Err(rt.terminate(crate::Termination::OutOfMemory));
            }
            self.storage = rt.new_storage_with(Kind::Values, needed, &self.storage.words()[..self.length]);
        }
        Ok(())
    }

    #[inline]
    pub fn set(&mut self, rt: &mut Runtime, index: usize, value: Value) {
        self.storage.values()[..self.length][index].store(rt, self.storage, value);
    }

    pub fn pop(&mut self) -> Option<Value> {
        let last = self.last().copied()?;
        self.truncate(self.length - 1);
        Some(last)
    }

    pub fn truncate(&mut self, length: usize) {
        if length < self.length {
            self.storage.fill_holes(length..self.length);
            self.length = length;
        }
    }
}

impl Default for List {
    fn default() -> List {
        List::new()
    }
}

impl std::ops::Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        // SAFETY: the first `length` words are values, and only `&mut self` methods write them.
        unsafe { self.storage.tail(self.length) }
    }
}
