//! SSA on a control-flow graph, with source-level and machine operators, and the passes over it.
//!
//! Nothing here knows a runtime: heap cells are opaque constants, and layouts come in a [`Target`].
#![forbid(unsafe_code)]

mod cfg;
mod edit;
mod effects;
mod graph;
mod op;
mod passes;
mod print;
mod signature;
mod simplify;
mod state;
pub mod tagged;
mod target;
mod types;
mod typing;
mod verify;

pub use effects::*;
pub use graph::*;
pub use op::*;
pub use passes::optimize;
pub use simplify::simplify;
pub use state::*;
pub use target::*;
pub use types::*;
pub use typing::infer_type;
pub use verify::verify;
