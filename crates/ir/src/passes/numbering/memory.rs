//! Loads, stores and allocations.

use super::Numbering;
use super::heap::{Content, ShapeFact, Shapes, remember};
use crate::{AliasClass, AllocationId, Field, Graph, Memory, Node, Op, Stage, Value};

const SHAPE_SIZE: i32 = 4;
const HEADER_SIZE: i32 = 8;

/// Whether a load as `loaded` gives back a value that was stored as `stored`.
pub fn survives(graph: &Graph, value: Value, stored: Memory, loaded: Memory) -> bool {
    let fits = graph[value].ty.is(loaded.loaded_type()) && loaded != Memory::F32;
    stored.is_tagged() && loaded.is_tagged() || stored == loaded && fits
}

/// What a load finds in an allocation's header, unless one of its fields covers that.
pub fn header_field(graph: &Graph, allocation: AllocationId, field: Field) -> Option<f64> {
    let (allocation, end) = (&graph[allocation], field.offset + i32::from(field.memory.size()));
    let overlaps = |other: &Field| other.offset < end && field.offset < other.offset + i32::from(other.memory.size());
    if field.offset < SHAPE_SIZE || end > HEADER_SIZE || allocation.fields.iter().any(overlaps) {
        return None;
    }
    let bits = allocation.header >> (8 * field.offset);
    match field.memory {
        Memory::U8 => Some((bits as u8).into()),
        Memory::U16 => Some((bits as u16).into()),
        Memory::U32 => Some((bits as u32).into()),
        Memory::I32 => Some((bits as i32).into()),
        _ => None,
    }
}

impl Numbering<'_> {
    /// For two identities that both dominate the current node.
    pub(super) fn may_alias(&self, a: Value, b: Value) -> bool {
        let age = |value: Value| self.ages.get(value.index()).copied().unwrap_or(0);
        let younger = if age(a) > age(b) { a } else { b };
        match (self.graph[a].op, self.graph[b].op) {
            (Op::Constant(a), Op::Constant(b)) => a == b,
            _ => a == b || !matches!(self.graph[younger].op, Op::Allocate(_)),
        }
    }

    fn location(&self, node: &Node) -> (Value, Option<Value>) {
        let identity = |index: usize| self.graph.identity(node.inputs[index]);
        match node.op {
            Op::Load(_) | Op::Store { .. } => (identity(0), None),
            _ => (identity(1), Some(identity(2))),
        }
    }

    pub(super) fn load(&mut self, value: Value, node: &Node, field: Field) -> Option<Value> {
        let (base, index) = self.location(node);
        let immutable = field.class == AliasClass::IMMUTABLE;
        if let (Op::Allocate(allocation), None) = (self.graph[base].op, index) {
            let intact = immutable || self.heap.untouched.contains(&base);
            let known =
                header_field(self.graph, allocation, field).filter(|_| intact && self.graph.stage != Stage::Machine);
            if let Some(number) = known {
                return Some(self.graph.number(number));
            }
            let mut fields = self.graph[allocation].fields.iter().zip(&self.graph[base].inputs);
            if let Some((stored, &input)) = fields.find(|(stored, _)| immutable && stored.offset == field.offset)
                && self.can_forward(input, stored.memory, node, field)
            {
                return Some(self.with_type(input, node.ty));
            }
        }
        if immutable {
            return self.number(value, node);
        }
        let known = self.heap.contents.iter().rev().find(|known| {
            (known.base, known.index, known.field.class, known.field.offset) == (base, index, field.class, field.offset)
                && self.can_forward(known.value, known.field.memory, node, field)
        });
        if let Some(&Content { value, .. }) = known {
            return Some(self.with_type(value, node.ty));
        }
        remember(&mut self.heap.contents, Content { base, index, field, value });
        None
    }

    fn can_forward(&self, value: Value, held_as: Memory, load: &Node, field: Field) -> bool {
        let known = &self.graph[value];
        let same_load =
            matches!(known.op, Op::Load(earlier) | Op::LoadElement(earlier) if earlier.memory == field.memory);
        (same_load && held_as == field.memory || survives(self.graph, value, held_as, field.memory))
            && (self.graph.stage != Stage::Machine || known.rep == load.rep)
    }

    pub(super) fn store(&mut self, node: &Node, field: Field) -> Option<Value> {
        let (base, index) = self.location(node);
        let mut contents = std::mem::take(&mut self.heap.contents);
        contents.retain(|known| {
            known.field.class != field.class
                || match (known.index, index) {
                    (None, None) => known.field.offset != field.offset || !self.may_alias(known.base, base),
                    (Some(a), Some(b)) => known.base == base && known.field == field && self.differ(a, b),
                    _ => false,
                }
        });
        remember(&mut contents, Content { base, index, field, value: node.inputs[node.inputs.len() - 1] });
        self.heap.contents = contents;
        if field.class == AliasClass::SHAPE {
            self.heap.shapes.clear();
        }
        if index.is_none() && field.offset < HEADER_SIZE {
            self.heap.untouched.clear();
        }
        None
    }

    fn differ(&self, a: Value, b: Value) -> bool {
        self.graph.as_number(a).zip(self.graph.as_number(b)).is_some_and(|(a, b)| a != b)
    }

    pub(super) fn allocate(&mut self, cell: Value, node: &Node, allocation: AllocationId) -> Option<Value> {
        let (proof, allocation) = (self.here(Some(cell)), &self.graph[allocation]);
        for (&field, &value) in allocation.fields.iter().zip(&node.inputs) {
            if field.class != AliasClass::IMMUTABLE {
                remember(&mut self.heap.contents, Content { base: cell, index: None, field, value });
            }
        }
        if allocation.fields.iter().all(|field| field.offset >= SHAPE_SIZE) {
            remember(&mut self.heap.shapes, ShapeFact { cell, shapes: Shapes::One(allocation.header as u32), proof });
        }
        remember(&mut self.heap.untouched, cell);
        None
    }
}
