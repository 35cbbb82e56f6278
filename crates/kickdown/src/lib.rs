//! A JavaScript engine with a speculative optimizing JIT, and limits that hold.
//!
//! ```
//! let mut rt = kickdown::Runtime::new();
//! rt.set_function("add", |a: f64, b: f64| a + b)?;
//! let sum: f64 = rt.eval("add(1, 2)")?;
//! let greet: kickdown::Function = rt.eval("name => `Hello, ${name}`")?;
//! let text: String = greet.call(&mut rt, ("Ada",))?;
//! assert_eq!((sum, text.as_str()), (3.0, "Hello, Ada"));
//! # Ok::<(), kickdown::Error>(())
//! ```
//!
//! - A [`Runtime`] owns a heap and a global scope. It can reach no file, network or environment unless you give it
//!   a way. Most of its methods are on [`Context`], which host functions get too.
//! - Objects, functions and the like are *handles*: they have no lifetime, can move between threads, and keep their
//!   value alive until they are dropped.
//! - [`IntoJs`] and [`FromJs`] convert Rust values, and [`Serde`] converts whatever serde can.
//! - [`Builder`] sets the limits on time, memory and stack.
#![deny(unsafe_code, missing_docs)]

mod builder;
mod console;
mod context;
mod convert;
mod error;
mod files;
mod host;
mod inspect;
mod modules;
mod object;
mod promise;
mod script;
mod serde;
mod typed_array;
mod value;

pub use crate::serde::Serde;
pub use builder::{Builder, Dump, Stress, Tier};
pub use console::Stream;
pub use context::{Context, InterruptHandle};
pub use convert::{FromJs, IntoArguments, IntoJs};
pub use error::{Error, ErrorKind, Position, Result};
pub use files::FileLoader;
pub use host::{Class, FromArguments, HostFunction, HostMethod, Instance, Rest};
pub use kickdown_builtins::modules::{ModuleFuture, ModuleKind, ModuleLoader};
pub use object::{Array, Function, Object};
pub use promise::Promise;
pub use script::Script;
pub use typed_array::{Element, TypedArray};
pub use value::{BigInt, JsString, Symbol, Value};

/// Tests the examples in the guide and the README.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../README.md")]
struct Manual;

/// The engine's own runtime and values, which never cross the public API.
type Engine = kickdown_runtime::Runtime;
type Raw = kickdown_runtime::Value;

/// An engine with one global scope. It dereferences to a [`Context`], and can move between threads.
pub struct Runtime {
    engine: Box<Engine>,
}

impl Runtime {
    /// A runtime with the default limits, no `console` and no module loader.
    pub fn new() -> Runtime {
        Runtime::builder().build()
    }

    /// Starts configuring a runtime.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The engine, for the project's own tools. It has no stability promise.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn into_engine(self) -> Box<kickdown_runtime::Runtime> {
        self.engine
    }
}

impl Default for Runtime {
    fn default() -> Runtime {
        Runtime::new()
    }
}

impl std::ops::Deref for Runtime {
    type Target = Context;

    fn deref(&self) -> &Context {
        Context::of_shared(&self.engine)
    }
}

impl std::ops::DerefMut for Runtime {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        Context::of(&mut self.engine)
    }
}
