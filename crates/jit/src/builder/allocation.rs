//! Allocating objects, arrays, closures and contexts inline.

use super::elements::KindRange;
use super::nodes::{FUNCTION, PLAIN_OBJECT, VALUE_OR_HOLE};
use super::{Builder, Built};
use crate::{layout, routines};
use kickdown_heap::{Header, SizeClass};
use kickdown_ir::{Allocation, Field, Kinds, Memory, Op, Rep, Type, Value};
use kickdown_runtime::{
    ArgumentsObject, ArrayObject, Assumption, Closure, CommonShape, Context, ElementsKind, HOLE_NAN, Kind, Object,
    ObjectLiteral, Runtime, ShapeId, Storage, Value as JsValue,
};
use std::cell::Cell;

/// A larger context is made by the runtime.
const MAX_INLINE_SLOTS: u32 = 48;

fn header(shape: ShapeId, kind: Kind, elements: ElementsKind, flags: u8) -> Header {
    Header::new(shape.0, kind as u8, elements.to_byte(), flags)
}

impl Builder<'_> {
    /// `size` is small enough for a size class.
    fn allocate(&mut self, header: Header, size: usize, fields: &[(Field, Value)], filler: u64, ty: Type) -> Value {
        let class = SizeClass::of(size).expect("inline allocations are small");
        let (fields, inputs): (Vec<_>, Vec<_>) = fields.iter().copied().unzip();
        let cursor_offset = (Runtime::HEAP_OFFSET + class.cursor_offset()) as i32;
        let allocation =
            Allocation { header: header.to_bits(), size: class.size() as u32, cursor_offset, fields, filler };
        let allocation = self.graph.add_allocation(allocation);
        self.emit_typed(Op::Allocate(allocation), &inputs, ty)
    }

    fn allocate_object(&mut self, header: Header, size: usize, fields: &[(Field, Value)], ty: Type) -> Value {
        let (shape, no_slots) = (ShapeId(header.shape.get()), self.constant(Object::NO_SLOTS));
        let object = self.allocate(
            header,
            size,
            &[&[(layout::SLOTS, no_slots)], fields].concat(),
            JsValue::UNDEFINED.bits(),
            ty,
        );
        self.learn_shapes(object, &[shape]);
        object
    }

    /// A plain object with room for `capacity` inline slots.
    pub(super) fn allocate_plain(&mut self, shape: ShapeId, capacity: usize, fields: &[(Field, Value)]) -> Value {
        self.allocate_object(
            header(shape, Kind::Object, ElementsKind::None, 0),
            size_of::<Object>() + capacity * 8,
            fields,
            PLAIN_OBJECT,
        )
    }

    pub(super) fn object_literal(&mut self, literal: u32, values: &[Value]) -> Built {
        let shape = self.linked().object_literals[literal as usize].shape();
        if !self.speculates(shape != ShapeId::NONE)? {
            let inputs = [&[self.constant(self.code()), self.int(literal)], values].concat();
            return self.call_runtime(routines::new_object_literal(), &inputs, PLAIN_OBJECT);
        }
        let mut fields = Vec::new();
        for (property, &value) in self.rt.shapes[shape].properties().into_iter().zip(values) {
            // A field only widens, but a wider one may encode a number differently.
            self.assume(Assumption::Property(shape, property.key));
            fields.push((self.property_field(property).0, self.check_representation(value, property.representation)?));
        }
        Ok(self.allocate_plain(shape, ObjectLiteral::capacity(values.len()), &fields))
    }

    fn allocate_array(&mut self, kind: ElementsKind, flags: u8, storage: Value, length: usize, site: u32) -> Value {
        let header = header(self.rt.common_shape(CommonShape::Array), Kind::Array, kind, flags);
        let fields = [
            (layout::ARRAY_STORAGE, storage),
            (layout::ARRAY_LENGTH, self.int(length as u32)),
            (layout::ARRAY_SITE, self.int(site)),
        ];
        self.allocate_object(header, size_of::<ArrayObject>(), &fields, PLAIN_OBJECT)
    }

    /// An array of these values and holes, which must fit its kind.
    pub(super) fn allocate_array_of(&mut self, kind: ElementsKind, values: &[Value], site: u32) -> Built {
        let (range, mut fields) = (KindRange { first: kind, last: kind }, Vec::new());
        for (index, &value) in values.iter().enumerate() {
            if !self.is(value, Kinds::HOLE) {
                let field = Field { offset: range.field().offset + index as i32 * 8, ..range.field() };
                fields.push((field, self.require_element(value, range, None)?));
            }
        }
        let room = if values.is_empty() && self.rt.array_sites.grows(site) {
            Storage::grown_capacity(1)
        } else {
            values.len()
        };
        let storage = self.allocate_storage(kind.storage_kind(), room, &fields);
        let array = self.allocate_array(kind, 0, storage, values.len(), site);
        self.learn_elements(array, values);
        Ok(array)
    }

    /// A storage with room for `count` words, which are holes but for these fields.
    fn allocate_storage(&mut self, kind: Kind, count: usize, fields: &[(Field, Value)]) -> Value {
        if count == 0 {
            return self.constant(Storage::EMPTY);
        }
        let capacity = Storage::rounded_capacity(count);
        let hole = if kind == Kind::Doubles { HOLE_NAN } else { JsValue::HOLE.bits() };
        let header = header(ShapeId(capacity as u32), kind, ElementsKind::None, 0);
        self.allocate(header, Storage::DATA_OFFSET + capacity * 8, fields, hole, Type::INTERNAL)
    }

    /// An arguments object for an inlined call. `callee` is `undefined` for an unmapped one.
    pub(super) fn allocate_arguments(&mut self, arguments: &[Value], callee: Value) -> Value {
        let is_mapped = !self.is(callee, Kinds::UNDEFINED);
        let (shape, thrower, iterator) = self.rt.arguments_template(is_mapped);
        let (empty, count) = (self.constant(Storage::EMPTY), self.int(arguments.len() as u32));
        let values = [count, if is_mapped { callee } else { self.constant(thrower) }, self.constant(iterator)];
        let mut slots = vec![(layout::OBJECT_STORAGE, empty)];
        slots.extend(
            self.rt.shapes[shape].properties().into_iter().map(|property| self.property_field(property).0).zip(values),
        );
        let element =
            |(index, &value)| (Field { offset: layout::ELEMENT.offset + index * 8, ..layout::ELEMENT }, value);
        let elements: Vec<_> = (0..).zip(arguments).map(element).collect();
        let fields = [
            (layout::SLOTS, self.allocate_storage(Kind::Values, slots.len(), &slots)),
            (layout::ARRAY_STORAGE, self.allocate_storage(Kind::Values, elements.len(), &elements)),
            (layout::ARRAY_LENGTH, count),
            (layout::ARRAY_SITE, self.int(0)),
            (layout::ARGUMENT_ALIASES, empty),
        ];
        let header = header(shape, Kind::Arguments, ElementsKind::PackedAny, 0);
        let object =
            self.allocate(header, size_of::<ArgumentsObject>(), &fields, JsValue::UNDEFINED.bits(), PLAIN_OBJECT);
        self.learn_shapes(object, &[shape]);
        object
    }

    /// The kind that a site starts its arrays with.
    pub(super) fn site_kind(&mut self, site: u32) -> ElementsKind {
        self.assume(Assumption::ArraySite(site));
        self.rt.array_sites.kind(site)
    }

    pub(super) fn array_literal(&mut self, site: &Cell<u32>, values: &[Value]) -> Built {
        if self.speculates(site.get() != 0)? {
            let kind = self.site_kind(site.get());
            return self.allocate_array_of(kind, values, site.get());
        }
        let site = self.rt.array_site(site);
        let inputs = [&[self.int(site)], values].concat();
        self.call_runtime(routines::new_array(), &inputs, PLAIN_OBJECT)
    }

    pub(super) fn constant_array(&mut self, elements: u32, site: u32) -> Built {
        let (code, known_site) = (self.code(), self.linked().array_sites[site as usize].get());
        // It has been made before, so this cannot throw.
        if self.speculates(known_site != 0)?
            && let Ok(template) = self.rt.constant_array_template(code, elements, known_site)
        {
            let (kind, storage) = (self.site_kind(known_site), self.constant(template.storage()));
            return Ok(self.allocate_array(
                kind,
                Object::COPY_ON_WRITE,
                storage,
                template.length() as usize,
                known_site,
            ));
        }
        let inputs = [self.constant(code), self.int(elements), self.int(site)];
        self.call_runtime(routines::new_constant_array(), &inputs, PLAIN_OBJECT)
    }

    pub(super) fn new_closure(&mut self, context: Value, function: u32) -> Built {
        let code = self.rt.inner_code(self.code(), function);
        let constant = self.constant(code);
        let closure = if code.closure_count.get() < 2 {
            // The runtime must hear of the second closure.
            self.call_runtime(routines::new_closure(), &[constant, context], FUNCTION)?
        } else {
            let header = header(code.closure_shape, Kind::Closure, ElementsKind::None, 0);
            self.allocate_object(
                header,
                size_of::<Closure>(),
                &[(layout::CLOSURE_CODE, constant), (layout::CLOSURE_CONTEXT, context)],
                FUNCTION,
            )
        };
        self.closures.insert(closure, (code, context));
        Ok(closure)
    }

    /// `slot` gives each slot's value.
    fn allocate_context(
        &mut self,
        layout: u32,
        parent: Value,
        mut slot: impl FnMut(&mut Self, u32, Field) -> Value,
    ) -> Value {
        let (shape, count) =
            (self.rt.scope_shape(self.code(), layout), self.linked().bytecode.contexts[layout as usize].slot_count);
        self.dependencies.shapes.push(shape);
        let mut fields = vec![(layout::CONTEXT_PARENT, parent)];
        for index in 0..count {
            let field = self.slot_field(index);
            fields.push((field, slot(self, index, field)));
        }
        let header = header(shape, Kind::Context, ElementsKind::None, 0);
        self.allocate(header, Context::slot_offset(count), &fields, JsValue::UNDEFINED.bits(), Type::INTERNAL)
    }

    pub(super) fn new_context(&mut self, parent: Value, layout: u32) -> Built {
        let slots = self.linked().bytecode.contexts[layout as usize];
        if slots.slot_count > MAX_INLINE_SLOTS {
            let inputs = [self.constant(self.code()), self.int(layout), parent];
            return self.call_runtime(routines::new_scope(), &inputs, Type::INTERNAL);
        }
        let initial = |index| if index < slots.lexical_count { JsValue::HOLE } else { JsValue::UNDEFINED };
        Ok(self.allocate_context(layout, parent, |builder, index, _| builder.constant(initial(index))))
    }

    pub(super) fn copy_context(&mut self, source: Value, layout: u32) -> Built {
        let slot_count = self.linked().bytecode.contexts[layout as usize].slot_count;
        if slot_count > MAX_INLINE_SLOTS {
            let slot_count = self.int(slot_count);
            return self.call_runtime(routines::copy_context(), &[source, slot_count], Type::INTERNAL);
        }
        let parent = self.load(source, layout::CONTEXT_PARENT, super::nodes::CONTEXT);
        Ok(self.allocate_context(layout, parent, |builder, _, field| builder.load(source, field, VALUE_OR_HOLE)))
    }

    /// What elements of this range hold for a hole, and how to store it.
    pub(super) fn hole_element(&mut self, range: KindRange) -> (Field, Value) {
        if range.last.is_double() {
            (layout::DOUBLE_ELEMENT, self.graph.constant(HOLE_NAN, Rep::F64, Type::of(Kinds::NAN)))
        } else {
            (Field { memory: Memory::Tagged, ..range.field() }, self.constant(JsValue::HOLE))
        }
    }
}
