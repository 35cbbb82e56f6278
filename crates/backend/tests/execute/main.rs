//! Runs compiled code against a mock runtime.
//!
//! Most tests use a small register language with an interpreter, a graph builder and a deoptimizer, so that whatever
//! the passes and the back end do must give the interpreter's answers.
#![cfg(all(target_arch = "x86_64", unix))]

mod builder;
mod convention;
mod facts;
mod language;
mod passes;
mod random;
mod runtime;
