//! Inline caches and feedback.
//!
//! [`Runtime::describe_access`](crate::Runtime::describe_access) is the one description of what a property access
//! does for a shape. The interpreter's sites and the megamorphic cache store its [`Action`], and the graph builder
//! compiles it.
//!
//! An action may rely on unique shapes: the prototypes that it looked through, or the receiver's own. Each of those
//! records the key in a filter, and a change to a recorded key advances the runtime's *epoch*, which retires every
//! such case at once. Optimized code watches the same facts one by one.

mod describe;
mod feedback;
mod globals;
mod keyed;
mod named;
mod sites;

pub use describe::{Access, AccessMode, Action};
pub use feedback::{Profile, Seen};
pub(crate) use named::Outcome;
pub use sites::{CallSite, CallTarget, KeyedSite, NamedSite};
pub(crate) use sites::{Case, MegamorphicCache};
