//! Tools for changing a graph. There are no use lists: a pass records replacements and applies them in one sweep.

use crate::{BlockId, Graph, Node, Op, Origin, Type, Value, infer_type, simplify};

#[derive(Default)]
pub struct Replacements(Vec<Option<Value>>);

impl Replacements {
    pub fn set(&mut self, old: Value, new: Value) {
        if self.0.len() <= old.index() {
            self.0.resize(old.index() + 1, None);
        }
        self.0[old.index()] = Some(new);
    }

    pub fn has(&self, value: Value) -> bool {
        matches!(self.0.get(value.index()), Some(Some(_)))
    }

    pub fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(&Some(next)) = self.0.get(last.index()) {
            last = next;
        }
        let mut step = value;
        while step != last {
            step = self.0[step.index()].replace(last).expect("it was followed above");
        }
        last
    }

    pub fn resolve_inputs(&mut self, node: &mut Node) {
        node.inputs.iter_mut().for_each(|input| *input = self.resolve(*input));
    }

    pub fn apply(mut self, graph: &mut Graph) {
        if !self.0.is_empty() {
            graph.nodes.iter_mut().for_each(|node| self.resolve_inputs(node));
            let entries = graph.states.iter_mut().flat_map(|state| &mut state.values);
            entries.for_each(|entry| entry.1 = self.resolve(entry.1));
        }
    }
}

/// For each value, the placed nodes that have it as an input.
pub struct Users {
    starts: Vec<u32>,
    users: Vec<Value>,
}

impl Users {
    pub fn of(graph: &Graph) -> Users {
        let mut starts = vec![0; graph.nodes.len() + 1];
        graph.placed().flat_map(|user| &graph[user].inputs).for_each(|input| starts[input.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut users = vec![Value(0); total as usize];
        for user in graph.placed() {
            for input in &graph[user].inputs {
                starts[input.index()] -= 1;
                users[starts[input.index()] as usize] = user;
            }
        }
        Users { starts, users }
    }

    pub fn get(&self, value: Value) -> &[Value] {
        &self.users[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }
}

/// Rebuilds the blocks' lists of nodes.
pub struct Editor<'a> {
    pub graph: &'a mut Graph,
    pub replacements: Replacements,
    pub block: BlockId,
    origin: Origin,
    nodes: Vec<Value>,
}

impl Editor<'_> {
    /// Places a node before the one being visited.
    pub fn insert(&mut self, node: Node) -> Value {
        let value = self.graph.add_node(Node { origin: self.origin, ..node });
        self.nodes.push(value);
        value
    }

    /// Types, folds and places a node without effects.
    pub fn emit(&mut self, op: Op, inputs: &[Value]) -> Value {
        let mut node = Node::new(op, inputs, Type::ANY);
        node.ty = infer_type(self.graph, &node);
        simplify(self.graph, &node).unwrap_or_else(|| self.insert(node))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.graph[value].ty
    }

    /// Makes a node into another, with the same type.
    pub fn change(&mut self, value: Value, op: Op, inputs: &[Value]) {
        let node = &mut self.graph[value];
        (node.op, node.inputs) = (op, inputs.into());
    }
}

/// Visits each phi and node in order, with its inputs up to date. If `visit` gives a value, that replaces it.
pub fn rewrite(graph: &mut Graph, mut visit: impl FnMut(&mut Editor, Value) -> Option<Value>) {
    let order = graph.order.clone();
    let (replacements, origin, nodes) = Default::default();
    let mut editor = Editor { graph, replacements, block: order[0], origin, nodes };
    for block in order {
        editor.block = block;
        let mut keep = |editor: &mut Editor, value: Value| {
            editor.origin = editor.graph[value].origin;
            // It names its call for good, so that `visit` can tell when that was replaced.
            if editor.graph[value].op != Op::Threw {
                editor.replacements.resolve_inputs(&mut editor.graph[value]);
            }
            visit(editor, value).map(|new| editor.replacements.set(value, new)).is_none()
        };
        let mut phis = std::mem::take(&mut editor.graph[block].phis);
        phis.retain(|&phi| keep(&mut editor, phi));
        editor.graph[block].phis = phis;
        let mut old = std::mem::take(&mut editor.graph[block].nodes);
        for value in old.drain(..) {
            if keep(&mut editor, value) {
                editor.nodes.push(value);
            }
        }
        editor.graph[block].nodes = std::mem::replace(&mut editor.nodes, old);
    }
    editor.replacements.apply(editor.graph);
}
