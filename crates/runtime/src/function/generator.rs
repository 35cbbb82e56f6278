//! The saved frame of a generator or an async function.

use crate::{Closure, Field, Gc, ObjectData, Storage, Trace, Tracer};
use std::cell::Cell;

pub struct Generator {
    pub closure: Gc<Closure>,
    /// A value for each of the function's registers.
    pub registers: Field<Gc<Storage>>,
    /// The index of the point where it resumes.
    pub point: Cell<i32>,
}

impl ObjectData for Generator {}

impl Trace for Generator {
    fn trace(&self, tracer: &mut Tracer) {
        self.closure.trace(tracer);
        self.registers.trace(tracer);
    }
}
