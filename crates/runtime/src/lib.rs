//! Values, strings, shapes, objects, caches, the interpreter and realms.
//!
//! The standard library plugs in through a [`Library`], and the compiler through [`JitHooks`].

mod assumptions;
mod bigint;
mod builtin;
mod cache;
mod compiled;
mod error;
mod extension;
mod function;
mod handles;
mod interpreter;
mod interrupts;
mod intrinsics;
mod iteration;
mod key;
mod library;
mod memory;
pub mod names;
mod object;
mod operations;
mod realm;
mod runtime;
mod shape;
mod stack_trace;
mod string;
mod value;

pub use assumptions::{Assumption, CompilationId, Protector};
pub use bigint::BigInt;
pub use builtin::Builtin;
pub use cache::*;
pub use compiled::{FrameVisitor, JitHooks};
pub use error::ErrorKind;
pub use function::*;
pub use handles::Handle;
pub use interpreter::FrameEntry;
pub use interrupts::{Interrupter, Termination, lock};
pub use iteration::{IteratorRecord, KeyListLayout};
pub use key::{Key, Symbol};
pub use library::*;
pub use memory::*;
pub use object::*;
pub use operations::*;
pub use realm::{CommonShape, RealmId};
pub use runtime::{Options, Runtime};
pub use shape::{Attributes, Integrity, Property, Representation, Shape, ShapeId, Shapes, Slot};
pub use stack_trace::Location;
pub use string::{JsString, Str, StringBuilder, Units};
pub use value::{JsResult, Throw, Value, exact_int};
