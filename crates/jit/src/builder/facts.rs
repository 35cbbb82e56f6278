//! What is known of values on the current path: their shapes, and the elements of new arrays.
//!
//! Value numbering removes repeated checks anyway. This is for what only the builder can do: specialize an access,
//! often in an inlined function, that its own feedback calls polymorphic.

use super::nodes::kinds_of_cell;
use super::{Builder, Built};
use kickdown_ir::{Kinds, Op, ShapeSet, ShapeSetId, Type, Value};
use kickdown_runtime::{Assumption, ShapeId};
use smallvec::SmallVec;
use std::rc::Rc;

const MAX_FACTS: usize = 16;
const MAX_FRESH_ARRAYS: usize = 3;

pub type ShapeList = SmallVec<[ShapeId; 4]>;

#[derive(Clone, PartialEq)]
struct Fact {
    identity: Value,
    /// The value as its check gave it.
    checked: Value,
    shapes: ShapeList,
    /// It holds only as long as the shapes are stable.
    crossed_call: bool,
}

#[derive(Clone, Default)]
pub struct Facts {
    shapes: Vec<Fact>,
    /// Arrays made since the last effect, with their elements.
    pub fresh_arrays: Vec<(Value, Rc<[Value]>)>,
}

impl Facts {
    /// Whether the value has had shapes that all pass the test. For what no change of shape alters, such as its kind.
    pub fn all_shapes(&self, identity: Value, test: impl Fn(&ShapeId) -> bool) -> bool {
        self.shapes.iter().any(|fact| fact.identity == identity && fact.shapes.iter().all(&test))
    }

    pub fn shared_with<'a>(&self, others: impl Iterator<Item = &'a Facts>) -> Facts {
        let mut shared = self.clone();
        for other in others {
            shared.fresh_arrays.retain(|array| other.fresh_arrays.contains(array));
            shared.shapes.retain_mut(|fact| {
                let same =
                    other.shapes.iter().find(|known| known.checked == fact.checked && known.shapes == fact.shapes);
                fact.crossed_call |= same.is_some_and(|known| known.crossed_call);
                same.is_some()
            });
        }
        shared
    }
}

impl Builder<'_> {
    /// Whether no cell has left the shape, so that it can be assumed that none will.
    fn is_stable(&self, shape: ShapeId) -> bool {
        self.rt.shapes[shape].is_stable()
    }

    fn assume_stable(&mut self, shapes: &[ShapeId]) {
        // These are never left.
        for &shape in shapes {
            if !shape.is_primitive() && !self.rt.shapes[shape].is_unique() {
                self.assume(Assumption::Stable(shape));
            }
        }
    }

    /// The elements of a packed array that nothing can have changed since this code made it.
    pub(super) fn known_elements(&mut self, array: Value) -> Option<Rc<[Value]>> {
        let identity = self.graph.identity(array);
        self.path()
            .facts
            .fresh_arrays
            .iter()
            .find(|(known, _)| *known == identity)
            .map(|(_, elements)| elements.clone())
    }

    pub(super) fn learn_elements(&mut self, array: Value, elements: &[Value]) {
        if elements.iter().all(|&element| !self.is(element, Kinds::HOLE)) {
            let arrays = &mut self.path().facts.fresh_arrays;
            arrays.drain(..arrays.len().saturating_sub(MAX_FRESH_ARRAYS));
            arrays.push((array, elements.into()));
        }
    }

    /// Script code may have run.
    pub(super) fn forget_unstable_shapes(&mut self) {
        let mut facts = std::mem::take(&mut self.path().facts);
        facts.shapes.retain(|fact| fact.shapes.iter().all(|&shape| self.is_stable(shape)));
        facts.shapes.iter_mut().for_each(|fact| fact.crossed_call = true);
        self.path().facts = facts;
    }

    pub(super) fn learn_shapes(&mut self, checked: Value, shapes: &[ShapeId]) {
        let identity = self.graph.identity(checked);
        self.dependencies.shapes.extend(shapes);
        let facts = &mut self.path().facts.shapes;
        facts.retain(|fact| fact.identity != identity);
        if facts.len() == MAX_FACTS {
            facts.remove(0);
        }
        facts.push(Fact { identity, checked, shapes: shapes.into(), crossed_call: false });
    }

    /// The shapes that a value can have here, and the value as an access that relies on that must use it.
    pub(super) fn known_shapes(&mut self, value: Value) -> Option<(Value, ShapeList)> {
        if self.is(value, Kinds::STRING) {
            return Some((value, [ShapeId::STRING][..].into()));
        } else if let Some(object) = self.as_constant(value).and_then(|constant| constant.as_object())
            && self.is_stable(object.shape())
        {
            self.assume_stable(&[object.shape()]);
            return Some((value, [object.shape()][..].into()));
        }
        let identity = self.graph.identity(value);
        let fact = self.path().facts.shapes.iter().find(|fact| fact.identity == identity)?.clone();
        if fact.crossed_call {
            self.assume_stable(&fact.shapes);
        }
        Some((fact.checked, fact.shapes))
    }

    /// The set, and the type of the cells that have these shapes.
    pub(super) fn shape_set(&mut self, shapes: &[ShapeId]) -> (ShapeSetId, Type) {
        let stable = shapes.iter().all(|&shape| self.is_stable(shape));
        if stable {
            self.assume_stable(shapes);
        }
        self.dependencies.shapes.extend(shapes);
        let kinds = shapes.iter().map(|&shape| match shape {
            ShapeId::SYMBOL => Kinds::SYMBOL,
            ShapeId::BIGINT => Kinds::BIGINT,
            _ => kinds_of_cell(self.rt.shapes[shape].kind),
        });
        let ty = Type::of(kinds.fold(Kinds::NONE, Kinds::or));
        let mut shapes: Vec<_> = shapes.iter().map(|shape| shape.0).collect();
        shapes.sort_unstable();
        (self.graph.shape_set(ShapeSet { shapes, stable }), ty)
    }

    pub(super) fn check_shapes(&mut self, value: Value, shapes: &[ShapeId]) -> Built {
        if let Some((checked, _)) =
            self.known_shapes(value).filter(|(_, known)| known.iter().all(|shape| shapes.contains(shape)))
        {
            return Ok(checked);
        } else if shapes == [ShapeId::STRING] {
            return self.check_kind(value, Kinds::STRING);
        }
        let (cell, (set, ty)) = (self.check_kind(value, Kinds::CELL)?, self.shape_set(shapes));
        let checked = self.emit_typed(Op::CheckShape(set), &[cell], ty);
        self.learn_shapes(checked, shapes);
        Ok(checked)
    }

    /// Moves an object from one shape to another.
    pub(super) fn change_shape(&mut self, object: Value, from: ShapeId, to: ShapeId) {
        self.emit(Op::StoreShape(to.0), &[object]);
        // Any other value with that shape may be the same object.
        self.path().facts.shapes.retain(|fact| !fact.shapes.contains(&from));
        self.learn_shapes(object, &[to]);
    }
}
