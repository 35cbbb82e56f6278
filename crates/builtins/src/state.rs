//! What the library keeps for each runtime.

use crate::prelude::*;

#[derive(Default)]
pub struct State {
    pub text: crate::text::State,
}

impl LibraryState for State {}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.text.trace(tracer);
    }
}

#[inline]
pub fn of(rt: &mut Runtime) -> &mut State {
    rt.library_state()
}
