//! Conditions, bounds and shapes.

use super::heap::{ShapeFact, Shapes, remember};
use super::{Numbering, Proof};
use crate::passes::narrowing::without_negation;
use crate::{Access, AliasClass, Graph, Kinds, MachineOp, Node, Op, Relation, ShapeSetId, Type, Value, effects};

impl Shapes {
    fn list<'a>(&'a self, graph: &'a Graph) -> &'a [u32] {
        match self {
            Shapes::One(shape) => std::slice::from_ref(shape),
            Shapes::Set(set) => &graph[*set].shapes,
        }
    }
}

impl Numbering<'_> {
    /// From here on, `condition` is `holds`.
    pub(super) fn learn(&mut self, condition: Value, holds: bool, witness: Option<Value>) {
        let (condition, holds) = without_negation(self.graph, condition, holds);
        let proof = self.here(witness);
        self.conditions.insert(condition, (holds, proof));
        let node = &self.graph[condition];
        match node.op {
            Op::HasShape(set) if holds && self.is_current(condition) => {
                self.learn_shapes(node.inputs[0], set, self.here(None));
            }
            Op::IsKind(kinds) => {
                let value = self.graph.identity(node.inputs[0]);
                let earlier = self.known_kinds(value).map_or(Kinds::ANY, |known| known.0);
                let kinds = if holds { earlier.and(kinds) } else { earlier.without(kinds) };
                self.kinds.entry(value).or_default().push((kinds, Proof { witness: None, ..proof }));
            }
            Op::NumberCompare(relation) | Op::Machine(MachineOp::Int32Compare(relation)) => {
                let [a, b] = [0, 1].map(|index| self.graph.identity(node.inputs[index]));
                let pair = match if holds { Some(relation) } else { relation.opposite() } {
                    Some(Relation::Less) => (a, b),
                    Some(Relation::Greater) => (b, a),
                    _ => return,
                };
                let integers = node.inputs.iter().all(|&input| self.graph[input].ty.is(Type::INT32));
                if integers && !self.less.get(&pair).is_some_and(|&earlier| self.holds(earlier)) {
                    self.less.insert(pair, self.here(None));
                }
            }
            _ => {}
        }
    }

    /// Whether nothing was written between a test and the branch or guard that has just used it.
    fn is_current(&self, test: Value) -> bool {
        let predecessors = &self.graph[self.block].predecessors;
        let above = predecessors.first().filter(|_| self.nodes.is_empty() && predecessors.len() == 1);
        let nodes = above.map_or(&self.nodes, |&above| &self.graph[above].nodes);
        let mut unwritten =
            nodes.iter().rev().take_while(|&&value| effects(self.graph, &self.graph[value]).writes == Access::None);
        unwritten.any(|&value| value == test)
    }

    fn known(&self, condition: Value) -> Option<(bool, Proof)> {
        let (condition, positive) = without_negation(self.graph, condition, true);
        let &(holds, proof) = self.conditions.get(&condition)?;
        self.holds(proof).then_some((holds == positive, proof))
    }

    fn known_kinds(&mut self, value: Value) -> Option<(Kinds, Proof)> {
        let facts = self.kinds.get_mut(&self.graph.identity(value))?;
        while facts.pop_if(|fact| !self.cfg.dominates(fact.1.block, self.block)).is_some() {}
        facts.last().map(|&(kinds, proof)| (kinds.and(self.graph[value].ty.kinds), proof))
    }

    /// For `IsKind` and `CheckKind`.
    pub(super) fn test_kind(&mut self, value: Value, node: &Node, wanted: Kinds) -> Option<Value> {
        match (self.known_kinds(node.inputs[0]), node.op) {
            (Some((kinds, proof)), Op::CheckKind(_)) if kinds.is(wanted) => {
                Some(self.vouch(node.inputs[0], node.ty, proof))
            }
            (Some((kinds, _)), Op::IsKind(_)) if kinds.is(wanted) || !kinds.overlaps(wanted) => {
                Some(self.boolean(kinds.is(wanted)))
            }
            _ => self.number(value, node),
        }
    }

    pub(super) fn decide(&mut self, value: Value, node: &Node) -> Option<Value> {
        let answer = self.known(node.inputs[0]).map(|known| known.0);
        if node.op == Op::Select {
            return answer.map(|answer| node.inputs[if answer { 1 } else { 2 }]).or_else(|| self.number(value, node));
        }
        self.graph[value].inputs[0] = self.boolean(answer?);
        None
    }

    pub(super) fn check(&mut self, value: Value, node: &Node, expected: bool) -> Option<Value> {
        let (condition, checked) = (node.inputs[0], node.inputs.get(1).copied());
        match self.known(condition) {
            Some((answer, proof)) if answer == expected => {
                Some(checked.map_or(condition, |checked| self.vouch(checked, node.ty, proof)))
            }
            Some(_) => None,
            None => {
                self.learn(condition, expected, checked.map(|_| value));
                None
            }
        }
    }

    pub(super) fn check_bounds(&mut self, value: Value, node: &Node) -> Option<Value> {
        let (index, length) = (node.inputs[0], node.inputs[1]);
        let pair = (self.graph.identity(index), self.graph.identity(length));
        match self.less.get(&pair) {
            Some(&proof) if self.holds(proof) && self.graph[index].ty.min >= 0.0 => {
                Some(self.vouch(index, node.ty, proof))
            }
            _ => self.number(value, node),
        }
    }

    pub(super) fn learn_shapes(&mut self, cell: Value, set: ShapeSetId, proof: Proof) {
        let fact = ShapeFact { cell: self.graph.identity(cell), shapes: Shapes::Set(set), proof };
        if self.graph[set].stable {
            self.stable_shapes.entry(fact.cell).or_default().push(fact);
        } else {
            remember(&mut self.heap.shapes, fact);
        }
    }

    /// The first answer that `ask` draws from a list of shapes that the cell has one of.
    fn ask_shapes<T>(&mut self, cell: Value, ask: impl Fn(&[u32]) -> Option<T>) -> Option<(T, Proof)> {
        let cell = self.graph.identity(cell);
        let stable = self.stable_shapes.get_mut(&cell).map_or(&[][..], |facts| {
            while facts.pop_if(|fact| !self.cfg.dominates(fact.proof.block, self.block)).is_some() {}
            facts
        });
        let mut facts = stable.iter().chain(self.heap.shapes.iter().filter(|fact| fact.cell == cell));
        facts.find_map(|fact| Some((ask(fact.shapes.list(self.graph))?, fact.proof)))
    }

    fn membership(&mut self, cell: Value, set: ShapeSetId) -> Option<(bool, Proof)> {
        let accepted = self.graph[set].shapes.clone();
        self.ask_shapes(cell, |shapes| {
            let matching = shapes.iter().filter(|shape| accepted.contains(shape)).count();
            (matching == 0 || matching == shapes.len()).then_some(matching != 0)
        })
    }

    pub(super) fn has_shape(&mut self, cell: Value, set: ShapeSetId) -> Option<Value> {
        self.membership(cell, set).map(|(answer, _)| self.boolean(answer))
    }

    pub(super) fn check_shape(&mut self, value: Value, node: &Node, set: ShapeSetId) -> Option<Value> {
        let cell = node.inputs[0];
        let Some((true, proof)) = self.membership(cell, set) else {
            self.learn_shapes(cell, set, self.here(Some(value)));
            return None;
        };
        let checked = self.vouch(cell, node.ty, proof);
        let identity = self.graph.identity(cell);
        if self.graph[set].stable && self.stable_shapes.get(&identity).is_none_or(Vec::is_empty) {
            self.learn_shapes(cell, set, self.here(Some(checked)));
        }
        Some(checked)
    }

    pub(super) fn store_shape(&mut self, cell: Value, shape: u32) -> Option<Value> {
        let before = self.ask_shapes(cell, |shapes| Some(shapes.to_vec())).map(|known| known.0);
        let (cell, mut facts) = (self.graph.identity(cell), std::mem::take(&mut self.heap.shapes));
        facts.retain(|fact| {
            let shapes = fact.shapes.list(self.graph);
            let unlike = before.as_ref().is_some_and(|before| !shapes.iter().any(|shape| before.contains(shape)));
            fact.cell != cell && (unlike || !self.may_alias(fact.cell, cell))
        });
        remember(&mut facts, ShapeFact { cell, shapes: Shapes::One(shape), proof: self.here(None) });
        self.heap.shapes = facts;
        self.heap.contents.retain(|content| content.field.class != AliasClass::SHAPE);
        None
    }
}
