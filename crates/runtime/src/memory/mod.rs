//! The runtime's side of the heap: typed pointers, allocation, the barrier and tracing.
//!
//! The native stack is scanned conservatively, so a `Value` or `Gc` in a local variable keeps its cell alive. One in
//! a `Vec`, a `Box` or a map does not: hold those in a [`List`], or in a cell that traces them.

mod allocate;
mod cell;
mod collect;
mod limit;
mod list;
mod storage;
mod trace;
mod weak;

pub use cell::{CellType, Field, Gc, Kind};
pub(crate) use cell::{Static, cell_type};
pub use collect::CollectorStats;
pub use list::List;
pub use storage::{HOLE_NAN, Storage};
pub use trace::{Trace, Tracer};
