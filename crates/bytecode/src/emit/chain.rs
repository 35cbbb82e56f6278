//! What an inner function or an `eval` needs to know of the scopes around it, long after their trees are gone.

use kickdown_syntax::ast::{Context, VariableKind};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// The surroundings of a direct `eval`.
#[derive(Clone, Default)]
pub struct EvalSite {
    pub(crate) outer: Option<ScopeLink>,
    pub(crate) context: Context,
}

impl fmt::Debug for EvalSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EvalSite").finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(crate) struct ScopeLink {
    pub(super) scope: Arc<SavedScope>,
    /// Where the link enters a function: how many of its initializations had been emitted when the closure was.
    pub(super) clock: Option<u32>,
}

/// An object whose properties act as variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ScopeObject {
    pub slot: u32,
    /// Otherwise it holds the `var`s of sloppy `eval`s.
    pub is_with: bool,
}

/// A scope's captured variables. It has a context if it has any slots.
#[derive(Default)]
pub(super) struct SavedScope {
    pub parent: Option<ScopeLink>,
    pub variables: FxHashMap<Box<[u8]>, SavedVariable>,
    pub slot_count: u32,
    pub object: Option<ScopeObject>,
    /// A class constructor looks no further for its field initializer.
    pub is_class: bool,
}

pub(super) struct SavedVariable {
    pub slot: u32,
    pub kind: VariableKind,
    /// The slot holds a module's cell.
    pub is_cell: bool,
    /// A `var` of an `eval` may not share its name.
    pub is_lexical: bool,
    /// The clock from which it surely holds no hole. It is set once, after inner scopes have linked to this one.
    pub initialized_at: AtomicU32,
}

impl SavedVariable {
    pub fn is_initialized(&self, clock: u32) -> bool {
        self.initialized_at.load(Ordering::Relaxed) <= clock
    }
}

/// A scope as seen from inside a function: `depth` contexts above the closure's, at `clock`.
pub(super) struct OuterScope<'c> {
    pub scope: &'c SavedScope,
    pub depth: u32,
    pub clock: u32,
}

impl ScopeLink {
    /// The scopes from here outwards.
    pub(super) fn scopes(&self) -> impl Iterator<Item = OuterScope<'_>> {
        let first = OuterScope { scope: &self.scope, depth: 0, clock: self.clock.unwrap_or(0) };
        std::iter::successors(Some(first), |inner| {
            let link = inner.scope.parent.as_ref()?;
            let depth = inner.depth + u32::from(inner.scope.slot_count > 0);
            Some(OuterScope { scope: &link.scope, depth, clock: link.clock.unwrap_or(inner.clock) })
        })
    }

    pub(crate) fn declares(&self, name: &[u8]) -> bool {
        self.scopes().any(|outer| outer.scope.variables.contains_key(name))
    }
}

impl Drop for SavedScope {
    /// Nested `eval`s can make a chain too long to drop by recursion.
    fn drop(&mut self) {
        while let Some(mut parent) = self.parent.take().and_then(|link| Arc::into_inner(link.scope)) {
            self.parent = parent.parent.take();
        }
    }
}
