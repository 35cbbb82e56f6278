//! Contexts: the captured variables of a scope.

use crate::memory::cell_type;
use crate::{Assumption, Field, Gc, Kind, Runtime, ShapeId, Value};
use kickdown_bytecode::ContextLayout;
use kickdown_heap::Header;

/// Its slots follow. Its shape stands for its scope, and records which slots get reassigned.
#[repr(C)]
pub struct Context {
    header: Header,
    /// A context, or `undefined`.
    pub parent: Value,
}

cell_type!(Context, Kind::Context);

impl Context {
    pub const fn slot_offset(slot: u32) -> usize {
        size_of::<Context>() + slot as usize * 8
    }

    pub fn shape(&self) -> ShapeId {
        ShapeId(self.header.shape.get())
    }

    /// The context `depth` parents above `context`.
    ///
    /// # Safety
    /// There is one, as the emitter ensures for the operands of an instruction.
    #[inline]
    pub unsafe fn ancestor(mut context: Value, depth: u16) -> Gc<Context> {
        // SAFETY: each link is a context.
        unsafe {
            for _ in 0..depth {
                context = context.as_cell().unwrap_unchecked().cast::<Context>().parent;
            }
            context.as_cell().unwrap_unchecked().cast()
        }
    }
}

impl Gc<Context> {
    #[inline]
    pub(crate) fn field<'a>(self, slot: u32) -> &'a Field<Value> {
        // SAFETY: slot numbers come from the emitter, which also laid out the context.
        unsafe { &*self.tail_pointer::<Field<Value>>().add(slot as usize) }
    }

    #[inline]
    pub fn slot(self, slot: u32) -> Value {
        self.field(slot).get()
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn new_context(&mut self, shape: ShapeId, parent: Value, layout: ContextLayout) -> Gc<Context> {
        let context = Context { header: Header::new(shape.0, Kind::Context as u8, 0, 0), parent };
        // SAFETY: a context is followed by values.
        let context = unsafe { self.allocate_with_values(context, layout.slot_count as usize, Value::UNDEFINED) };
        (0..layout.lexical_count).for_each(|slot| context.field(slot).set_without_barrier(Value::HOLE));
        context
    }

    /// A constant binding, as modules share them.
    pub fn new_binding_cell(&mut self, value: Value) -> Gc<Context> {
        let shape = self.new_scope_shape();
        let cell = self.new_context(shape, Value::UNDEFINED, ContextLayout { slot_count: 1, lexical_count: 0 });
        cell.field(0).set_without_barrier(value);
        cell
    }

    pub fn copy_context(&mut self, source: Gc<Context>, slot_count: u32) -> Gc<Context> {
        let copy = self.new_context(source.shape(), source.parent, ContextLayout { slot_count, lexical_count: 0 });
        (0..slot_count).for_each(|slot| copy.field(slot).set_without_barrier(source.slot(slot)));
        copy
    }

    /// Assigns to a slot. Returns whether the slot now counts as reassigned, which its first value does not cause.
    pub fn reassign_slot(&mut self, context: Gc<Context>, slot: u32, value: Value) -> bool {
        let shape = &mut self.shapes[context.shape()];
        if !context.slot(slot).is_undefined() && !shape.is_slot_reassigned(slot) {
            shape.reassigned.resize(shape.reassigned.len().max(slot as usize / 64 + 1), 0);
            shape.reassigned[slot as usize / 64] |= 1 << (slot % 64);
            self.invalidate(Assumption::ConstantSlot(context.shape(), slot));
        }
        context.field(slot).store(self, context, value);
        self.shapes[context.shape()].is_slot_reassigned(slot)
    }
}
