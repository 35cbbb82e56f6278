//! Escape analysis: a cell that only its own function reads and writes is never allocated. Its fields become
//! values, and frame states describe it so that an exit can make it after all.
//!
//! [`Cells`] finds what escapes by its uses. [`Plan`] then follows the contents of the rest; where it cannot, that
//! cell escapes too and it starts again. Only a plan that works is applied.

mod cells;
mod plan;
mod snapshots;

use super::cleanup;
use crate::cfg::Cfg;
use crate::{Graph, Op};
use cells::Cells;
use plan::Plan;

const ATTEMPTS: usize = 3;

pub fn run(graph: &mut Graph) {
    if !graph.placed().any(|value| matches!(graph[value].op, Op::Allocate(_))) {
        return;
    }
    let mut cells = Cells::find(graph);
    if !cells.any_virtual() {
        return;
    }
    let cfg = Cfg::of(graph);
    for _ in 0..ATTEMPTS {
        match Plan::make(graph, &cfg, &cells) {
            Ok(plan) => {
                plan.apply(graph);
                return cleanup::run(graph);
            }
            Err(stuck) => cells.escape(stuck),
        }
    }
}
