//! A non-moving, generational heap. It knows cells only by their [`Header`]; its user traces them.
//!
//! - Small cells live in blocks of one size class, and are allocated by bumping through the runs between marked
//!   cells. Nothing sweeps them, so a dead cell costs nothing.
//! - Mark bits are sticky: a marked cell is old, and a young collection traces only from the roots and from old
//!   cells that the barrier remembered.
//! - Any word that points into a live cell can be a root, so native code needs no handles or stack maps.
//! - A cell must be initialized before the next allocation.

mod block;
mod collect;
mod header;
mod large;
mod marker;
mod space;
pub mod stack;
mod system;
#[cfg(test)]
mod tests;

pub use collect::Collection;
pub use header::{Barrier, CARD_SHIFT, CellPointer, Header};
pub use marker::Marker;
pub use space::{Heap, MAX_SMALL_SIZE, SizeClass};
pub use system::default_limit;
