//! SSA on a control-flow graph, with source-level and machine operators, and the passes over it.
//!
//! Nothing here knows a runtime: heap cells are opaque constants, and layouts come in a [`Target`].
#![forbid(unsafe_code)]

mod effects;
mod graph;
mod op;
mod state;
pub mod tagged;
mod target;
mod types;

pub use effects::*;
pub use graph::*;
pub use op::*;
pub use state::*;
pub use target::*;
pub use types::*;
