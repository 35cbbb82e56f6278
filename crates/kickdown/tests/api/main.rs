//! The crate, as an embedder uses it.

mod asynchronous;
mod host;
mod limits;
mod values;

use kickdown::{Runtime, Stress};

/// A runtime that collects all the time, so that a value the API fails to root is found out.
fn stressed() -> Runtime {
    Runtime::builder().stress(Stress::Gc).build()
}
