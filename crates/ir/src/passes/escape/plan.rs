//! Follows the contents of cells that do not escape, and lists the changes that remove them.

use super::cells::{Cells, access};
use super::snapshots::Snapshots;
use crate::cfg::{Cfg, Loop};
use crate::edit::Replacements;
use crate::passes::numbering::{header_field, survives};
use crate::{AllocationId, BlockId, Field, Graph, Kinds, Memory, Node, Op, Rep, StateId, Type, Value, tagged};
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub struct Contents {
    pub allocation: AllocationId,
    /// `None` while it is the allocation's own.
    pub shape: Option<u32>,
    pub slots: Vec<(Field, Value)>,
}

impl Contents {
    fn slot(&self, offset: i32) -> Option<usize> {
        self.slots.iter().position(|slot| slot.0.offset == offset)
    }

    fn set(&mut self, field: Field, value: Value) {
        match self.slot(field.offset) {
            Some(slot) => self.slots[slot] = (field, value),
            None => self.slots.push((field, value)),
        }
    }
}

enum Change {
    Remove,
    Replace(Value),
    /// A load gives this value, and knows more of its type.
    Refine(Value),
    /// An element access loses its owner.
    Disown,
}

#[derive(Default)]
pub struct Plan {
    changes: Vec<(Value, Change)>,
    phis: Vec<(BlockId, Value)>,
    states: Vec<(Value, StateId)>,
    entry_states: Vec<(BlockId, StateId)>,
}

/// The cells that are written outside their own block, with their contents at some point.
type Flow = Vec<(usize, Rc<Contents>)>;

struct Planner<'a> {
    graph: &'a mut Graph,
    cells: &'a Cells,
    plan: Plan,
    current: Vec<Option<Rc<Contents>>>,
    snapshots: Snapshots,
    /// For each loop around the current block, the slots that have a phi at its header.
    open_phis: Vec<Vec<(usize, Field, Value)>>,
    stuck: Vec<usize>,
}

impl Plan {
    /// Fails with the cells that it could not follow. The graph only gains nodes and states that nothing uses.
    pub fn make(graph: &mut Graph, cfg: &Cfg, cells: &Cells) -> Result<Plan, Vec<usize>> {
        let mut ends = vec![Flow::new(); graph.blocks.len()];
        let (current, snapshots) = (vec![None; cells.cells.len()], Snapshots::new(graph));
        let mut planner = Planner {
            graph,
            cells,
            plan: Plan::default(),
            current,
            snapshots,
            open_phis: Vec::new(),
            stuck: Vec::new(),
        };
        for block in planner.graph.order.clone() {
            let around = cfg.loop_of(block).map(|index| &cfg.loops[index]);
            let mut flow = match around.filter(|around| around.header == block) {
                Some(around) => planner.enter_loop(cfg, around, &ends[around.preheader.index()]),
                None => planner.merge(block, &ends),
            };
            planner.restore(&flow);
            for value in planner.graph[block].nodes.clone() {
                planner.visit(value, &mut flow);
            }
            flow.iter_mut().for_each(|(cell, contents)| *contents = planner.contents(*cell));
            if around.is_some_and(|around| around.latch == block) {
                planner.close_loop();
            }
            ends[block.index()] = flow;
        }
        if planner.stuck.is_empty() { Ok(planner.plan) } else { Err(planner.stuck) }
    }

    pub fn apply(self, graph: &mut Graph) {
        let (mut replacements, mut removed) = (Replacements::default(), vec![false; graph.nodes.len()]);
        for (value, change) in self.changes {
            removed[value.index()] = matches!(change, Change::Remove | Change::Replace(_));
            let node = &mut graph[value];
            match change {
                Change::Remove => {}
                Change::Replace(new) => replacements.set(value, new),
                Change::Refine(input) => (node.op, node.inputs) = (Op::Refine(None), [input][..].into()),
                Change::Disown => node.inputs[0] = node.inputs[1],
            }
        }
        graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|value| !removed[value.index()]));
        self.phis.into_iter().for_each(|(block, phi)| graph[block].phis.push(phi));
        self.states.into_iter().for_each(|(value, state)| graph[value].state = Some(state));
        for (block, state) in self.entry_states {
            graph[block].header.as_mut().expect("it is a header").entry_state = Some(state);
        }
        replacements.apply(graph);
    }
}

/// How a slot is held when it was written in two ways.
fn common_memory(a: Memory, b: Memory) -> Option<Memory> {
    let either_plain = a.is_tagged() && b.is_tagged() && (a == Memory::Tagged || b == Memory::Tagged);
    if a == b { Some(a) } else { either_plain.then_some(Memory::Tagged) }
}

fn find(flow: &Flow, cell: usize) -> Option<&Rc<Contents>> {
    flow.binary_search_by_key(&cell, |entry| entry.0).ok().map(|index| &flow[index].1)
}

impl Planner<'_> {
    fn contents(&self, cell: usize) -> Rc<Contents> {
        self.current[cell].clone().expect("an allocation dominates its uses")
    }

    fn restore(&mut self, flow: &Flow) {
        for (cell, contents) in flow {
            if !self.current[*cell].as_ref().is_some_and(|current| Rc::ptr_eq(current, contents)) {
                self.current[*cell] = Some(contents.clone());
                self.snapshots.expire();
            }
        }
    }

    fn add_phi(&mut self, block: BlockId, inputs: &[Value], ty: Type) -> Value {
        let phi = self.graph.add_node(Node::new(Op::Phi, inputs, ty));
        self.plan.phis.push((block, phi));
        phi
    }

    /// What a slot holds, which is the filler if it was never written.
    fn read(&mut self, contents: &Contents, field: Field) -> Option<(Field, Value)> {
        if let Some(slot) = contents.slot(field.offset) {
            return Some(contents.slots[slot]);
        }
        let filler = self.graph[contents.allocation].filler;
        let kinds = match filler {
            tagged::UNDEFINED => Kinds::UNDEFINED,
            tagged::HOLE => Kinds::HOLE,
            _ => return None,
        };
        let value = self.graph.constant(filler, Rep::Tagged, Type::of(kinds));
        (field.memory.is_tagged() && field.offset > 0).then_some((Field { memory: Memory::Tagged, ..field }, value))
    }

    fn merge(&mut self, block: BlockId, ends: &[Flow]) -> Flow {
        let flows: Vec<_> = self.graph[block].predecessors.iter().map(|from| &ends[from.index()]).collect();
        let mut merged = Flow::new();
        for (cell, first) in flows.first().copied().into_iter().flatten() {
            let Some(all) = flows.iter().map(|flow| find(flow, *cell)).collect::<Option<Vec<_>>>() else { continue };
            let same = all.iter().all(|other| Rc::ptr_eq(other, first));
            let contents = if same { Some(first.clone()) } else { self.merge_contents(block, &all).map(Rc::new) };
            self.stuck.extend(contents.is_none().then_some(*cell));
            merged.push((*cell, contents.unwrap_or_else(|| first.clone())));
        }
        merged
    }

    fn merge_contents(&mut self, block: BlockId, all: &[&Rc<Contents>]) -> Option<Contents> {
        let mut merged = Contents { slots: Vec::new(), ..Contents::clone(all[0]) };
        for &(field, _) in all.iter().flat_map(|contents| &contents.slots) {
            if merged.slot(field.offset).is_some() {
                continue;
            }
            let (mut memory, mut inputs) = (field.memory, Vec::new());
            for contents in all {
                let (held, value) = self.read(contents, field)?;
                memory = common_memory(memory, held.memory)?;
                inputs.push(value);
            }
            let ty = inputs.iter().fold(Type::NONE, |ty, &input| ty.union(self.graph[input].ty));
            let same = inputs.iter().all(|&input| input == inputs[0]);
            let value = if same { inputs[0] } else { self.add_phi(block, &inputs, ty) };
            merged.slots.push((Field { memory, ..field }, value));
        }
        all.iter().all(|contents| contents.shape == merged.shape).then_some(merged)
    }

    /// Each slot that the loop writes gets a phi, whose second input comes when the loop is closed.
    fn enter_loop(&mut self, cfg: &Cfg, around: &Loop, before: &Flow) -> Flow {
        self.restore(before);
        if let Some(state) = self.graph[around.header].header.as_ref().and_then(|header| header.entry_state) {
            let state = self.snapshots.state(self.graph, self.cells, &self.current, state);
            self.plan.entry_states.push((around.header, state));
        }
        let (mut flow, mut open) = (before.clone(), Vec::<(usize, Field, Value)>::new());
        for (cell, contents) in &mut flow {
            for &(_, field) in self.cells.cells[*cell].later_writes.iter().filter(|write| cfg.contains(around, write.0))
            {
                match field.and_then(|field| self.read(contents, field)) {
                    Some((field, _)) if open.iter().any(|open| (open.0, open.1.offset) == (*cell, field.offset)) => {}
                    Some((field, value)) => {
                        let phi = self.add_phi(around.header, &[value], field.memory.loaded_type());
                        Rc::make_mut(contents).set(field, phi);
                        open.push((*cell, field, phi));
                    }
                    None => self.stuck.push(*cell),
                }
            }
        }
        self.open_phis.push(open);
        flow
    }

    fn close_loop(&mut self) {
        for (cell, field, phi) in self.open_phis.pop().expect("the loop was entered") {
            let last = self.contents(cell);
            let (held, value) = last.slots[last.slot(field.offset).expect("a slot is never removed")];
            self.graph[phi].inputs.push(value);
            self.stuck.extend((common_memory(field.memory, held.memory) != Some(field.memory)).then_some(cell));
        }
    }

    fn visit(&mut self, value: Value, flow: &mut Flow) {
        let node = self.graph[value].clone();
        let accessed = access(self.graph, &node);
        let subject = if let Op::Allocate(_) = node.op { Some(value) } else { accessed.map(|access| access.0) };
        let is_element = matches!(node.op, Op::LoadElement(_) | Op::StoreElement { .. });
        let Some(cell) =
            subject.or(node.inputs.get(usize::from(is_element)).copied()).and_then(|v| self.cells.virtual_cell(v))
        else {
            if is_element && self.cells.virtual_cell(node.inputs[0]).is_some() {
                self.plan.changes.push((value, Change::Disown));
            }
            if let Some(state) = node.state {
                let state = self.snapshots.state(self.graph, self.cells, &self.current, state);
                self.plan.states.push((value, state));
            }
            return;
        };
        if let Op::Allocate(allocation) = node.op {
            let contents = Rc::new(Contents { allocation, shape: None, slots: Vec::new() });
            flow.extend((!self.cells.cells[cell].later_writes.is_empty()).then(|| (cell, contents.clone())));
            self.current[cell] = Some(contents);
        }
        match self.simulate(value, &node, cell, accessed.map(|access| access.1)) {
            Some(change) => self.plan.changes.push((value, change)),
            None => self.stuck.push(cell),
        }
    }

    fn contents_mut(&mut self, cell: usize) -> &mut Contents {
        self.snapshots.expire();
        Rc::make_mut(self.current[cell].as_mut().expect("an allocation dominates its uses"))
    }

    fn write(&mut self, cell: usize, field: Field, value: Value) -> Option<Change> {
        self.contents_mut(cell).set(field, value);
        // An exit could not tell a hole from a foreign NaN.
        let is_hole = self.graph[value].op == Op::Constant(tagged::HOLE_NAN) && field.memory == Memory::Double;
        (survives(self.graph, value, field.memory, field.memory) && !is_hole).then_some(Change::Remove)
    }

    fn simulate(&mut self, value: Value, node: &Node, cell: usize, field: Option<Field>) -> Option<Change> {
        let has_shape = |planner: &Planner, set: crate::ShapeSetId| {
            let contents = planner.contents(cell);
            let shape = contents.shape.unwrap_or(planner.graph[contents.allocation].header as u32);
            planner.graph[set].shapes.contains(&shape)
        };
        match node.op {
            Op::Allocate(allocation) => {
                let fields = self.graph[allocation].fields.clone();
                let failed = fields
                    .iter()
                    .zip(&node.inputs)
                    .filter(|&(&field, &input)| self.write(cell, field, input).is_none());
                (failed.count() == 0).then_some(Change::Remove)
            }
            Op::Store { .. } | Op::StoreElement { .. } => self.write(cell, field?, *node.inputs.last()?),
            Op::StoreShape(shape) => {
                self.contents_mut(cell).shape = Some(shape);
                Some(Change::Remove)
            }
            Op::HasShape(set) => Some(Change::Replace(self.graph.boolean(has_shape(self, set)))),
            Op::CheckShape(set) => has_shape(self, set).then_some(Change::Remove),
            Op::CheckKind(kinds) => {
                self.graph[self.cells.cells[cell].allocation].ty.kinds.is(kinds).then_some(Change::Remove)
            }
            Op::Load(_) | Op::LoadElement(_) if self.cells.virtual_cell(value).is_none() => {
                let (contents, field) = (self.contents(cell), field?);
                let Some((held, content)) = self.read(&contents, field) else {
                    let number = header_field(self.graph, contents.allocation, field)?;
                    return Some(Change::Replace(self.graph.number(number)));
                };
                let change = if self.graph[content].ty.is(node.ty) { Change::Replace } else { Change::Refine };
                survives(self.graph, content, held.memory, field.memory).then(|| change(content))
            }
            // Another name for a cell that does not exist.
            _ => Some(Change::Remove),
        }
    }
}
