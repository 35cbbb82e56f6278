//! What instruction selection needs to know about values, on any target.

use kickdown_ir::{Access, BlockId, Graph, MachineOp, Memory, Op, Rep, Value, effects};

/// Tables by value.
pub struct Uses {
    /// The node that holds a value's bits: guards' results and reinterpretations share their input's register.
    pub roots: Vec<Value>,
    /// How often a root is used. A use by a frame state counts as many.
    pub counts: Vec<u32>,
    pub blocks: Vec<BlockId>,
    /// Equal for nodes of one block with no write or collection between them.
    pub epochs: Vec<u32>,
    /// Whether a float may be a NaN from a buffer, which could pass for a tagged value or a hole.
    pub foreign: Vec<bool>,
}

impl Uses {
    pub fn of(graph: &Graph) -> Uses {
        let count = graph.nodes.len();
        let mut uses = Uses {
            roots: (0..count as u32).map(Value).collect(),
            counts: vec![0; count],
            blocks: vec![BlockId(u32::MAX); count],
            epochs: vec![0; count],
            foreign: vec![false; count],
        };
        uses.place(graph);
        uses.count(graph);
        uses.trace_foreign_floats(graph);
        uses
    }

    fn place(&mut self, graph: &Graph) {
        let mut epoch = 0;
        for &block in &graph.order {
            epoch += 1;
            for &value in &graph[block].nodes {
                let node = &graph[value];
                self.blocks[value.index()] = block;
                self.epochs[value.index()] = epoch;
                let effects = effects(graph, node);
                epoch += u32::from(effects.writes != Access::None || matches!(node.op, Op::Allocate(_)));
                let reinterpreted = (node.op == Op::Machine(MachineOp::Reinterpret)).then(|| node.inputs[0]);
                if let Some(input) = graph.refined(value).or(reinterpreted) {
                    self.roots[value.index()] = self.roots[input.index()];
                }
            }
        }
    }

    fn count(&mut self, graph: &Graph) {
        for node in graph.placed().map(|value| &graph[value]) {
            if !matches!(node.op, Op::Refine(_) | Op::Machine(MachineOp::Reinterpret)) {
                for input in &node.inputs {
                    self.counts[self.roots[input.index()].index()] += 1;
                }
            }
        }
        let mut in_states = Vec::new();
        graph.for_each_state_value(|value| in_states.push(value));
        while let Some(value) = in_states.pop() {
            let count = &mut self.counts[self.roots[value.index()].index()];
            if *count == 0 && graph[value].op.is_virtual() {
                in_states.extend(&graph[value].inputs);
            }
            *count += 2;
        }
    }

    fn trace_foreign_floats(&mut self, graph: &Graph) {
        let is_float = |value: Value| matches!(graph[value].rep, Rep::F32 | Rep::F64);
        let (mut pending, mut edges) = (Vec::new(), Vec::new());
        for value in graph.placed().filter(|&value| is_float(value)) {
            match graph[value].op {
                Op::Load(field) | Op::LoadElement(field) if matches!(field.memory, Memory::F32 | Memory::F64) => {
                    pending.push(value);
                }
                _ => edges.extend(graph[value].inputs.iter().filter(|&&input| is_float(input)).map(|&x| (x, value))),
            }
        }
        edges.sort_unstable();
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut self.foreign[value.index()], true) {
                let first = edges.partition_point(|edge| edge.0 < value);
                pending.extend(edges[first..].iter().take_while(|edge| edge.0 == value).map(|edge| edge.1));
            }
        }
    }
}
