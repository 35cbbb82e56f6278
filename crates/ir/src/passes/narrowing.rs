//! Names what a comparison says of its operands, so that inference can use it: `i + 1` under `i < n` cannot overflow.
//!
//! A `Narrow` is pinned, and so is all that uses it. Inside a loop only its phis get one, as they cannot move anyway.

use crate::cfg::Cfg;
use crate::{BlockId, Graph, Node, Op, Relation, Type, Value};

/// Bounds the chain of refinements that a run of comparisons puts on one value.
const MAX_DEPTH: usize = 4;

pub fn run(graph: &mut Graph) {
    let (cfg, homes) = (Cfg::of(graph), graph.homes());
    // For each value, its narrowings in blocks on the way to the current one, and stale ones after those.
    let mut narrowed: Vec<Vec<(BlockId, Value)>> = vec![Vec::new(); graph.nodes.len()];
    let latest = |narrowed: &mut Vec<Vec<(BlockId, Value)>>, block, value: Value| {
        let Some(stack) = narrowed.get_mut(value.index()) else { return value };
        while stack.pop_if(|top| !cfg.dominates(top.0, block)).is_some() {}
        stack.last().map_or(value, |top| top.1)
    };
    let mut comparisons = vec![None; graph.blocks.len()];
    for &block in &graph.order {
        comparisons[block.index()] = comparison_before(graph, block).filter(|_| !graph[block].cold);
    }
    for &block in &cfg.preorder {
        let mut added = Vec::new();
        if let Some((relation, holds, a, b)) = comparisons[block.index()] {
            let branch_loop = cfg.loop_of(graph[block].predecessors[0]);
            for (value, relation, bound) in [(a, relation, b), (b, relation.commuted(), a)] {
                let source = graph.identity(value);
                let is_local_phi = graph[source].op == Op::Phi && cfg.loop_of(homes[source.index()]) == branch_loop;
                let inputs = [value, bound].map(|value| latest(&mut narrowed, block, value));
                let useful = graph[value].ty.is(Type::NUMBER) && !graph[value].op.floats();
                if useful && (is_local_phi || branch_loop.is_none()) && narrowed[value.index()].len() < MAX_DEPTH {
                    let narrow = graph.add_node(Node::new(Op::Narrow { relation, holds }, &inputs, graph[value].ty));
                    narrowed[value.index()].push((block, narrow));
                    added.push(narrow);
                }
            }
        }
        for &value in &graph.blocks[block.index()].nodes {
            for input in &mut graph.nodes[value.index()].inputs {
                *input = latest(&mut narrowed, block, *input);
            }
        }
        // Only a back edge gains from it, and elsewhere it would keep equal inputs of a phi apart.
        if let &[header] = &graph[block].successors[..]
            && cfg.position(header) <= cfg.position(block)
        {
            for &phi in &graph.blocks[header.index()].phis {
                let input = &mut graph.nodes[phi.index()].inputs[1];
                *input = latest(&mut narrowed, block, *input);
            }
        }
        graph[block].nodes.splice(0..0, added);
    }
}

/// The condition of the branch that leads to `block`, without its negations, and whether it holds there.
pub fn condition_before(graph: &Graph, block: BlockId) -> Option<(Value, bool)> {
    let &[above] = &graph[block].predecessors[..] else { return None };
    let branch = Some(&graph[graph.terminator(above)]).filter(|node| node.op == Op::Branch)?;
    Some(without_negation(graph, branch.inputs[0], graph[above].successors[0] == block))
}

pub fn without_negation(graph: &Graph, mut condition: Value, mut holds: bool) -> (Value, bool) {
    while graph[condition].op == Op::Not {
        (condition, holds) = (graph[condition].inputs[0], !holds);
    }
    (condition, holds)
}

fn comparison_before(graph: &Graph, block: BlockId) -> Option<(Relation, bool, Value, Value)> {
    let (condition, holds) = condition_before(graph, block)?;
    match graph[condition] {
        Node { op: Op::NumberCompare(relation), ref inputs, .. } if relation != Relation::Equal => {
            Some((relation, holds, inputs[0], inputs[1]))
        }
        _ => None,
    }
}
