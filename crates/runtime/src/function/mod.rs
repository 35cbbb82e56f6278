//! Functions, their code and contexts, and calling them.

mod call;
mod closure;
mod code;
mod compile;
mod context;
mod generator;
mod literals;
mod native;

pub use closure::{BoundFunction, Closure};
pub use code::{Code, CodeState, Linked};
pub use context::Context;
pub use generator::{Generator, Pause, Resumption};
pub use literals::ObjectLiteral;
pub use native::{Call, Inline, NativeFn, NativeFunction, NativeSpec};
