//! What the library keeps for each runtime.

use crate::prelude::*;

#[derive(Default)]
pub struct State {
    pub jobs: crate::promise::jobs::Jobs,
    pub weak: crate::weak::State,
    pub symbols: crate::symbol::Registry,
    pub random: crate::math::Random,
    /// The arrays that are being joined, which the stack keeps alive.
    pub joining: Vec<Obj>,
    pub modules: crate::modules::State,
    pub atomics: crate::atomics::State,
    pub text: crate::text::State,
}

impl LibraryState for State {}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.jobs.trace(tracer);
        self.weak.trace(tracer);
        self.symbols.trace(tracer);
        self.modules.trace(tracer);
        self.atomics.trace(tracer);
        self.text.trace(tracer);
    }
}

#[inline]
pub fn of(rt: &mut Runtime) -> &mut State {
    rt.library_state()
}
