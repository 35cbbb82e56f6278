//! Types loop phis: an optimistic fixpoint, in which a bound that keeps moving jumps to the next of a few limits.
//! Without loops, the single sweep of typed lowering finds the same.

use crate::edit::Users;
use crate::{Graph, Op, Type, infer_type};

const LOWER_LIMITS: [f64; 4] = [0.0, -1.0, i32::MIN as f64, f64::NEG_INFINITY];
const UPPER_LIMITS: [f64; 4] = [-1.0, i32::MAX as f64, u32::MAX as f64, f64::INFINITY];

pub fn run(graph: &mut Graph) {
    let mut widens = vec![false; graph.nodes.len()];
    let headers = graph.order.iter().filter(|&&block| graph[block].header.is_some());
    headers.flat_map(|&header| &graph[header].phis).for_each(|phi| widens[phi.index()] = true);
    if !widens.contains(&true) {
        return;
    }
    let (values, users): (Vec<_>, _) = (graph.placed().collect(), Users::of(graph));
    let mut positions = vec![0; graph.nodes.len()];
    values.iter().enumerate().for_each(|(position, value)| positions[value.index()] = position);
    // What was known before still holds, and bounds what is found.
    let bounds: Vec<_> = values.iter().map(|&value| std::mem::replace(&mut graph[value].ty, Type::NONE)).collect();
    let mut stale = vec![true; values.len()];
    let mut first_stale = 0;
    while first_stale < values.len() {
        for position in std::mem::replace(&mut first_stale, values.len())..values.len() {
            if !std::mem::take(&mut stale[position]) {
                continue;
            }
            let (value, bound) = (values[position], bounds[position]);
            let old = graph[value].ty;
            // A phi may be its own input, and has no declared type to be read.
            if graph[value].op != Op::Phi {
                graph[value].ty = bound;
            }
            let mut new = infer_type(graph, &graph[value]).intersect(bound).union(old);
            if widens[value.index()] {
                new = widen(old, new).intersect(bound);
            }
            graph[value].ty = new;
            if new != old {
                for user in users.get(value).iter().map(|user| positions[user.index()]) {
                    stale[user] = true;
                    if user <= position {
                        first_stale = first_stale.min(user);
                    }
                }
            }
        }
    }
}

fn widen(old: Type, mut new: Type) -> Type {
    if old.min <= old.max {
        if new.min < old.min {
            new.min = LOWER_LIMITS.into_iter().find(|&limit| limit <= new.min).unwrap_or(new.min);
        }
        if new.max > old.max {
            new.max = UPPER_LIMITS.into_iter().find(|&limit| limit >= new.max).unwrap_or(new.max);
        }
    }
    new
}
