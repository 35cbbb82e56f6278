//! Roots that the host owns.

use crate::interrupts::lock;
use crate::{Runtime, Trace, Tracer, Value};
use std::sync::{Arc, Mutex};

/// The values of a runtime's handles. Only a full collection reads them: a new handle's value is tenured.
#[derive(Default)]
pub(crate) struct Roots(Mutex<Slots>);

#[derive(Default)]
struct Slots {
    values: Vec<Value>,
    free: Vec<usize>,
}

impl Trace for Roots {
    fn trace(&self, tracer: &mut Tracer) {
        if tracer.is_full() {
            lock(&self.0).values.trace(tracer);
        }
    }
}

/// Keeps a value alive until it is dropped, on any thread, before or after its runtime.
pub struct Handle {
    value: Value,
    roots: Arc<Roots>,
    slot: usize,
}

impl Handle {
    fn new(roots: Arc<Roots>, value: Value) -> Handle {
        let mut slots = lock(&roots.0);
        let slot = slots.free.pop().unwrap_or_else(|| {
            slots.values.push(value);
            slots.values.len() - 1
        });
        slots.values[slot] = value;
        drop(slots);
        Handle { value, roots, slot }
    }

    /// The value, if this is the runtime that it belongs to.
    #[inline]
    pub fn get(&self, rt: &Runtime) -> Option<Value> {
        Arc::ptr_eq(&self.roots, &rt.roots).then_some(self.value)
    }
}

impl Clone for Handle {
    fn clone(&self) -> Handle {
        Handle::new(self.roots.clone(), self.value)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let mut slots = lock(&self.roots.0);
        slots.values[self.slot] = Value::UNDEFINED;
        slots.free.push(self.slot);
    }
}

/// Whether both are handles of one cell.
impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        self.value == other.value && Arc::ptr_eq(&self.roots, &other.roots)
    }
}

/// It shows nothing of the value, whose runtime may be gone.
impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}", self.slot)
    }
}

impl Runtime {
    pub fn handle(&mut self, value: Value) -> Handle {
        self.tenure(value);
        Handle::new(self.roots.clone(), value)
    }
}
