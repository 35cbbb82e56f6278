//! Arguments objects. They are laid out as arrays, but their `length` is an ordinary property.

use crate::memory::cell_type;
use crate::realm::CommonShape;
use crate::{
    ArrayObject, Attributes, Context, ElementsKind, Field, Gc, Kind, Obj, Object, Runtime, Storage, Trace, Tracer,
    Value,
};

#[repr(C)]
pub struct ArgumentsObject {
    array: ArrayObject,
    /// The context that holds the aliased parameters, or `undefined`.
    context: Field<Value>,
    /// For each argument, the context slot that it aliases, or a hole.
    aliases: Field<Gc<Storage>>,
}

cell_type!(ArgumentsObject, Kind::Arguments);

impl Trace for ArgumentsObject {
    fn trace(&self, tracer: &mut Tracer) {
        self.array.storage().trace(tracer);
        self.context.trace(tracer);
        self.aliases.trace(tracer);
    }
}

impl ArgumentsObject {
    pub const ALIASES_OFFSET: usize = std::mem::offset_of!(ArgumentsObject, aliases);
}

impl Obj {
    /// The parameter that an element of an arguments object aliases.
    pub(crate) fn aliased_parameter(self, index: u32) -> Option<(Gc<Context>, u32)> {
        let arguments = self.to::<ArgumentsObject>()?;
        let slot = arguments.aliases.get().element(index as usize).as_int()?;
        Some((arguments.context.get().to()?, slot as u32))
    }

    pub(crate) fn remove_alias(self, index: u32) {
        if let Some(arguments) = self.to::<ArgumentsObject>().filter(|_| self.aliased_parameter(index).is_some()) {
            arguments.aliases.get().fill_holes(index as usize..index as usize + 1);
        }
    }
}

impl Runtime {
    /// The shape of a new arguments object, and the values of its `callee` (for an unmapped one) and its iterator.
    pub fn arguments_template(&mut self, mapped: bool) -> (crate::ShapeId, Value, Value) {
        let shape =
            self.common_shape(if mapped { CommonShape::MappedArguments } else { CommonShape::UnmappedArguments });
        let callee = if mapped { Value::UNDEFINED } else { self.throwing_accessor().into() };
        (shape, callee, self.builtin(crate::Builtin::ArrayValues).into())
    }

    /// `callee` is given for a mapped object, which aliases nothing yet.
    pub fn new_arguments(&mut self, arguments: &[Value], callee: Option<Value>) -> Obj {
        let (shape, thrower, iterator) = self.arguments_template(callee.is_some());
        let object = Object::new(shape, Kind::Arguments, ElementsKind::PackedAny);
        let slots = [Storage::EMPTY.into(), arguments.len().into(), callee.unwrap_or(thrower), iterator];
        object.slots.set_without_barrier(self.storage_from(&slots));
        let array = ArrayObject::new(object, self.storage_from(arguments), arguments.len(), 0);
        let (context, aliases) = (Field::new(Value::UNDEFINED), Field::new(Storage::EMPTY));
        // SAFETY: the layout of an arguments object, which starts with an object.
        unsafe { self.allocate(ArgumentsObject { array, context, aliases }).cast() }
    }

    /// Aliases each argument to the context slot at its index in `slots`, where that is not negative.
    pub(crate) fn map_arguments(&mut self, arguments: Gc<ArgumentsObject>, context: Value, slots: Gc<ArrayObject>) {
        let count = arguments.array.length().min(slots.length()) as usize;
        if count == 0 {
            return;
        }
        let aliases = self.new_storage(count);
        for index in (0..count).filter(|&index| slots.element(index).as_int().is_some_and(|slot| slot >= 0)) {
            aliases.store(self, index, slots.element(index));
        }
        arguments.context.set(self, arguments, context);
        arguments.aliases.set(self, arguments, aliases);
        arguments.header().detail.set(ElementsKind::Special.to_byte());
    }

    /// Ends all aliasing, keeping the current values.
    pub(crate) fn unmap_arguments(&mut self, object: Obj) {
        let Some(arguments) = object.to::<ArgumentsObject>() else { return };
        for index in 0..arguments.aliases.get().capacity() as u32 {
            if let Some((context, slot)) = object.aliased_parameter(index) {
                let attributes = object.stored_element(index).map_or(Attributes::DEFAULT, |(_, attributes)| attributes);
                self.store_element(object, index, context.slot(slot), attributes);
                object.remove_alias(index);
            }
        }
    }
}
