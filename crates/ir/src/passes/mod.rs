//! The passes, in the order they run.

mod barriers;
mod cleanup;
mod dead_code;
mod diamonds;
mod entry_speculation;
mod escape;
mod hoisting;
mod inference;
mod initializers;
mod loop_writes;
mod lowering;
mod merged_allocations;
mod narrowing;
mod numbering;
mod operators;
mod peeling;
mod regions;
mod representations;
mod threading;
mod truncation;
mod unboxed_states;

use crate::{Graph, verify};

type Pass = fn(&mut Graph);

const PASSES: &[(&str, Pass)] = &[
    ("cleanup", cleanup::run),
    ("value numbering", numbering::run),
    ("cleanup", cleanup::run),
    ("dead code", dead_code::run),
    ("initializers", initializers::run),
    ("merged allocations", merged_allocations::run),
    ("loop peeling", peeling::run),
    ("escape analysis", escape::run),
    ("jump threading", threading::run),
    ("loop entry speculation", entry_speculation::run),
    ("type inference", inference::run),
    ("typed lowering", lowering::run),
    ("truncation", truncation::run),
    ("narrowing", narrowing::run),
    ("type inference", inference::run),
    ("typed lowering", lowering::run),
    ("value numbering", numbering::run),
    ("cleanup", cleanup::run),
    ("operator selection", operators::run),
    ("dead code", dead_code::run),
    ("initializers", initializers::run),
    ("representation selection", representations::run),
    ("hoisting", hoisting::run),
    ("value numbering", numbering::run),
    ("cleanup", cleanup::run),
    ("dead code", dead_code::run),
    ("unboxed states", unboxed_states::run),
    ("barrier elimination", barriers::run),
    ("diamonds", diamonds::run),
];

/// Takes a graph from its builder to what the back end compiles. `observer` sees it after each pass.
pub fn optimize(graph: &mut Graph, mut observer: impl FnMut(&'static str, &Graph)) {
    for &(name, run) in PASSES {
        run(graph);
        observer(name, graph);
        if cfg!(debug_assertions)
            && let Err(message) = verify(graph)
        {
            panic!("the graph is broken after {name}: {message}\n{graph}");
        }
    }
}
