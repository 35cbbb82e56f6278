//! A compiled module.
//!
//! Each imported or exported binding lives in a cell: a context whose slot 0 holds the value. A slot of the module's
//! own context holds the cell, so linking an import is copying the exporter's cell into the importer's slot.

use crate::{FunctionInfo, Text};
use std::sync::Arc;

#[derive(Debug)]
pub struct Module {
    /// Makes the module's context, the cells of its exports and its hoisted functions, and returns a closure over
    /// that context. Once the imports are linked, calling the closure evaluates the module.
    pub setup: Arc<FunctionInfo>,
    /// The closure is an async function.
    pub has_top_level_await: bool,
    /// In source order, perhaps with repeats.
    pub requests: Box<[ModuleRequest]>,
    /// Each slot that linking fills with a cell, and what it imports. A namespace needs a new cell.
    pub imports: Box<[(u32, ModuleImport)]>,
    /// Each exported name, and the slot that holds its cell.
    pub local_exports: Box<[(Text, u32)]>,
    /// Each exported name, and what it passes on.
    pub indirect_exports: Box<[(Text, ModuleImport)]>,
    /// The request of each `export * from`.
    pub star_exports: Box<[u32]>,
}

#[derive(Clone, Debug)]
pub struct ModuleRequest {
    pub specifier: Text,
    pub attributes: Box<[(Text, Text)]>,
    pub position: u32,
}

#[derive(Clone, Debug)]
pub struct ModuleImport {
    /// An index into `requests`.
    pub request: u32,
    /// `None` for the namespace object.
    pub name: Option<Text>,
    pub position: u32,
}
