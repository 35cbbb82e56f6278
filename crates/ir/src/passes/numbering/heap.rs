//! What is known of mutable memory at one point. The lists are short, which keeps the pass linear.

use super::Proof;
use crate::passes::loop_writes::Writes;
use crate::{Access, AliasClass, BlockId, Field, ShapeSetId, Value};

const MAX_FACTS: usize = 64;

/// Values here are identities, except for the contents.
#[derive(Clone, Copy, PartialEq)]
pub struct Content {
    pub base: Value,
    pub index: Option<Value>,
    pub field: Field,
    pub value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub struct ShapeFact {
    pub cell: Value,
    pub shapes: Shapes,
    pub proof: Proof,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shapes {
    One(u32),
    Set(ShapeSetId),
}

#[derive(Clone, Default)]
pub struct Heap {
    pub contents: Vec<Content>,
    pub shapes: Vec<ShapeFact>,
    /// Allocations whose header, apart from the shape, has not been written.
    pub untouched: Vec<Value>,
}

/// The oldest fact makes room.
pub fn remember<T>(facts: &mut Vec<T>, fact: T) {
    if facts.len() == MAX_FACTS {
        facts.remove(0);
    }
    facts.push(fact);
}

impl Heap {
    pub fn forget(&mut self, written: Access) {
        let is_written = |class| written == Access::All || written.classes().contains(&class);
        if written != Access::None {
            self.contents.retain(|content| !is_written(content.field.class));
            self.shapes.retain(|_| !is_written(AliasClass::SHAPE));
            self.untouched.clear();
        }
    }

    pub fn enter_loop(&mut self, writes: &Writes) {
        let offset = |content: &Content| content.index.is_none().then_some(content.field.offset);
        self.contents.retain(|content| !writes.overlaps(content.field.class, offset(content)));
        self.shapes.retain(|_| !writes.overlaps(AliasClass::SHAPE, None));
        self.untouched.clear();
    }

    /// Keeps what also holds on another way into `merge`.
    pub fn meet(&mut self, other: &Heap, merge: BlockId) {
        if self.contents != other.contents {
            self.contents.retain(|content| other.contents.contains(content));
        }
        self.untouched.retain(|cell| other.untouched.contains(cell));
        self.shapes.retain_mut(|fact| {
            let same = other.shapes.iter().find(|other| other.cell == fact.cell && other.shapes == fact.shapes);
            if same.is_some_and(|other| other.proof != fact.proof) {
                fact.proof = Proof { block: merge, witness: None };
            }
            same.is_some()
        });
    }
}
