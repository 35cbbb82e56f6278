//! Named properties, compiled from the runtime's description of each shape's access.

use super::facts::ShapeList;
use super::flow::Arms;
use super::nodes::INDEX;
use super::{Builder, Built, Path};
use crate::{layout, routines};
use kickdown_ir::{ExitReason, Field, Kinds, Memory, Op, Relation, Type, Value};
use kickdown_runtime::{
    Access, AccessMode, AccessorPair, Action, Assumption, Builtin, CallTarget, Key, NamedSite, Obj, Property,
    Representation, ShapeId, Slot, Value as JsValue, names,
};

/// Shapes for which an access is the same code.
struct Variant {
    shapes: ShapeList,
    access: Access,
}

/// The representation for one load of two fields at one place, if there is one. A load of a double does without the
/// test of the encoding that other values need, so it merges only with other numbers.
fn merge_representations(a: Representation, b: Representation) -> Option<Representation> {
    let joined = a.join(b);
    (joined != Representation::Any || a != Representation::Double && b != Representation::Double).then_some(joined)
}

impl Variant {
    fn absorb(&mut self, shape: ShapeId, other: &Access) -> bool {
        let is_same = match (self.access.action, &mut self.access.field, other.field) {
            _ if self.access.action != other.action => false,
            (Action::LoadOwn(_), Some((_, ours)), Some((_, theirs))) => {
                let merged = merge_representations(ours.representation, theirs.representation);
                merged.inspect(|&merged| (ours.representation, ours.is_constant) = (merged, false)).is_some()
            }
            (action, ..) => !matches!(action, Action::StoreUnique(..) | Action::Accessor(None, _)),
        };
        if is_same {
            self.shapes.push(shape);
        }
        is_same
    }
}

impl Builder<'_> {
    pub(super) fn rely_on(&mut self, access: &Access, key: Key) {
        for shape in access.relies_on.iter().copied().chain(access.field.map(|(shape, _)| shape)) {
            self.assume(Assumption::Property(shape, key));
            if self.rt.shapes[shape].is_unique() {
                self.assume(Assumption::Layout(shape));
            }
        }
    }

    /// How a field with this representation is accessed, and the type of its values.
    pub(super) fn property_field(&mut self, property: Property) -> (Field, Type) {
        let (memory, ty) = match property.representation {
            Representation::Int32 => (Memory::TaggedInt32, Type::INT32),
            Representation::Double => (Memory::TaggedDouble, Type::NUMBER),
            Representation::Number => (Memory::TaggedNumber, Type::NUMBER),
            Representation::Reference => (Memory::Tagged, Type::of(Kinds::CELL.without(Kinds::INTERNAL))),
            Representation::Any => (Memory::Tagged, Type::VALUE),
        };
        let next = self.next_class();
        (layout::field(property.slot.offset(), *self.property_classes.entry(property.key).or_insert(next), memory), ty)
    }

    /// The value, if it fits the representation.
    pub(super) fn check_representation(&mut self, value: Value, representation: Representation) -> Built {
        match representation {
            Representation::Int32 => self.check_int32(value),
            Representation::Double | Representation::Number => self.check_kind(value, Kinds::NUMBER),
            Representation::Reference => self.check_kind(value, Kinds::CELL),
            Representation::Any => Ok(value),
        }
    }

    /// The cell that holds a slot of an object.
    fn slot_base(&mut self, object: Value, slot: Slot) -> Value {
        let unique = self
            .as_constant(object)
            .and_then(JsValue::as_object)
            .filter(|known| self.rt.shapes[known.shape()].is_unique());
        match unique {
            _ if slot.is_inline() => object,
            Some(known) if slot.needed_capacity() <= known.slots().capacity() => {
                self.assume(Assumption::SlotsStorage(known.shape()));
                self.constant(known.slots())
            }
            _ => self.load(object, layout::SLOTS, Type::INTERNAL),
        }
    }

    /// What a known object holds in a field that has never been overwritten.
    fn constant_field(&mut self, holder: Option<Obj>, access: &Access) -> Option<JsValue> {
        let (shape, property) = access.field.filter(|(_, property)| property.is_constant)?;
        let value = self.rt.named_value(holder.filter(|holder| holder.shape() == shape)?, property.key)?;
        // A global that has no value yet is likely to get one soon.
        if value.is_undefined() && property.key != names::UNDEFINED {
            return None;
        }
        self.assume(Assumption::ConstantField(shape, property.key));
        Some(value)
    }

    /// The value of a known object's data property, own or inherited, which is a cell. The code watches it, or else
    /// checks it.
    pub(super) fn constant_property(&mut self, object: Obj, key: Key) -> Built<Option<JsValue>> {
        self.rt.find_named(object, key);
        let access = self.rt.describe_access(AccessMode::Load, object.shape(), key);
        let holder = match access.action {
            Action::LoadOwn(_) => object,
            Action::LoadFrom(holder, _) => holder,
            _ => return Ok(None),
        };
        let Some(value) = self.rt.named_value(holder, key).filter(|value| value.is_cell()) else { return Ok(None) };
        let constant = self.constant(object);
        let checked = self.check_shapes(constant, &[object.shape()])?;
        self.rely_on(&access, key);
        let loaded = self.load_described(checked, &access)?;
        self.check_value(loaded, value, ExitReason::WrongValue).map(|_| Some(value))
    }

    /// Calls the getter, or with a value the setter.
    fn call_accessor(&mut self, receiver: Value, holder: Option<Obj>, access: &Access, value: Option<Value>) -> Built {
        let holder = holder.or(self.as_constant(receiver).and_then(JsValue::as_object));
        if let Some(pair) = self.constant_field(holder, access).and_then(JsValue::to::<AccessorPair>) {
            return match if value.is_some() { pair.setter } else { pair.getter } {
                JsValue::UNDEFINED if value.is_none() => Ok(self.undefined()),
                JsValue::UNDEFINED => Err(self.exit(ExitReason::WrongValue)),
                function => {
                    let function = self.constant(function);
                    self.call(function, receiver, value.as_slice(), None)
                }
            };
        }
        let (_, property) = access.field.expect("an accessor is a field");
        let (holder, (field, _)) =
            (holder.map_or(receiver, |holder| self.constant(holder)), self.property_field(property));
        let base = self.slot_base(holder, property.slot);
        let pair = self.load(base, field, Type::INTERNAL);
        let offset = if value.is_some() { AccessorPair::SETTER_OFFSET } else { AccessorPair::GETTER_OFFSET };
        let function =
            self.load(pair, layout::field(offset, kickdown_ir::AliasClass::IMMUTABLE, Memory::Tagged), Type::VALUE);
        let function = self.check_kind(function, Kinds::CALLABLE)?;
        self.call(function, receiver, value.as_slice(), None)
    }

    /// `receiver` has been checked.
    pub(super) fn load_described(&mut self, receiver: Value, access: &Access) -> Built {
        let holder = match access.action {
            Action::LoadOwn(_) => receiver,
            Action::LoadFrom(holder, _) => self.constant(holder),
            Action::LoadBinding(cell) => {
                let cell = self.constant(cell);
                return Ok(self.load_slot_of_type(cell, 0, 0, Type::VALUE));
            }
            Action::Absent => return Ok(self.undefined()),
            Action::StringLength => return Ok(self.string_length(receiver)),
            Action::ArrayLength => {
                // Only a sparse array can be longer than this.
                let (length, limit) = (self.load(receiver, layout::ARRAY_LENGTH, Type::INT32), self.int(i32::MAX));
                return Ok(self.emit(Op::CheckBounds, &[length, limit]));
            }
            Action::Accessor(holder, _) => return self.call_accessor(receiver, holder, access, None),
            Action::Slow | Action::StoreOwn(..) | Action::StoreUnique(..) | Action::Add(..) => {
                unreachable!("not a load")
            }
        };
        if let Some(value) = self.constant_field(self.as_constant(holder).and_then(JsValue::as_object), access) {
            return Ok(self.constant(value));
        }
        let (_, property) = access.field.expect("a data property is a field");
        let (base, (field, ty)) = (self.slot_base(holder, property.slot), self.property_field(property));
        Ok(self.load(base, field, ty))
    }

    /// `receiver` has been checked, and has the shape `from` if the action adds a property.
    pub(super) fn store_described(&mut self, receiver: Value, from: ShapeId, access: &Access, value: Value) -> Built {
        if let Action::Accessor(holder, _) = access.action {
            return self.call_accessor(receiver, holder, access, Some(value)).map(|_| value);
        }
        let (_, property) = access.field.expect("a data property is a field");
        let checked = self.check_representation(value, property.representation)?;
        if matches!(access.action, Action::Add(..)) && !property.slot.is_inline() {
            let slots = self.slot_base(receiver, property.slot);
            let capacity = self.load(slots, layout::CAPACITY, INDEX);
            let needed = property.slot.needed_capacity() as u32;
            let has_room = self.compare_int(Relation::GreaterEqual, capacity, needed);
            let index = self.int(needed - Slot::out_of_line(0).needed_capacity() as u32);
            self.unless(has_room, |builder| {
                builder.call_runtime(routines::grow_slots(), &[receiver, index], Type::NONE)
            })?;
        }
        let (base, (field, _)) = (self.slot_base(receiver, property.slot), self.property_field(property));
        self.store(base, field, checked);
        if let Action::Add(to, ..) = access.action {
            self.change_shape(receiver, from, to);
        }
        Ok(value)
    }

    /// The shapes to compile an access for, and whether the receiver is known to have one of them.
    pub(super) fn receiver_shapes(&mut self, receiver: Value, site: Option<&NamedSite>) -> Built<(ShapeList, bool)> {
        let seen: ShapeList = site.iter().flat_map(|site| site.shapes()).collect();
        // Even with a known receiver: what follows code that never ran has no feedback either.
        if !self.speculates(site.is_none() || !seen.is_empty())? {
            return Ok(Default::default());
        }
        Ok(match (self.known_shapes(receiver), self.as_constant(receiver).and_then(JsValue::as_object)) {
            (Some((_, known)), _) => (known, true),
            (_, Some(object)) if seen.len() > 1 && !self.has_failed(ExitReason::WrongShape) => {
                ([object.shape()][..].into(), false)
            }
            _ if site.is_some_and(NamedSite::is_megamorphic) => Default::default(),
            _ => (seen, false),
        })
    }

    /// Compiles an access for each shape that it can, and `generic` for any others. `value` is stored if given.
    pub(super) fn access_named(
        &mut self,
        mode: AccessMode,
        receiver: Value,
        (site, key): (&NamedSite, Key),
        value: Option<Value>,
        generic: impl FnOnce(&mut Self) -> Built,
    ) -> Built {
        let (shapes, is_known) = self.receiver_shapes(receiver, Some(site))?;
        let (mut variants, mut needs_generic) = (Vec::<Variant>::new(), shapes.is_empty());
        for &shape in &shapes {
            let access = self.rt.describe_access(mode, shape, key);
            let is_immediate =
                [ShapeId::NONE, ShapeId::BOOLEAN].contains(&shape) || shape == ShapeId::NUMBER && shapes.len() > 1;
            if access.action == Action::Slow || is_immediate {
                needs_generic = true;
                continue;
            }
            self.rely_on(&access, key);
            if !variants.iter_mut().any(|variant| variant.absorb(shape, &access)) {
                variants.push(Variant { shapes: [shape][..].into(), access });
            }
        }
        let build = |builder: &mut Self, variant: &Variant, checked: Value| match value {
            Some(value) => builder.store_described(checked, variant.shapes[0], &variant.access, value),
            None => builder.load_described(checked, &variant.access),
        };
        match variants.as_slice() {
            [] => generic(self),
            [only] if only.shapes[..] == [ShapeId::NUMBER] => {
                self.check_kind(receiver, Kinds::NUMBER).and_then(|number| build(self, only, number))
            }
            _ if needs_generic => self.with_fallback(
                |builder, misses| builder.dispatch(receiver, &variants, Some(misses), false, build),
                generic,
            ),
            _ => self.dispatch(receiver, &variants, None, is_known, build),
        }
    }

    /// Branches on the receiver's shape. Other shapes go to `misses`, or else exit.
    fn dispatch(
        &mut self,
        receiver: Value,
        variants: &[Variant],
        mut misses: Option<&mut Vec<Path>>,
        is_known: bool,
        build: impl Fn(&mut Self, &Variant, Value) -> Built,
    ) -> Built {
        if let ([only], None) = (variants, &misses) {
            let checked = self.check_shapes(receiver, &only.shapes)?;
            return build(self, only, checked);
        }
        let cell = self.require_kind(receiver, Kinds::CELL, misses.as_deref_mut())?;
        let mut arms = Arms::new();
        for (index, variant) in variants.iter().enumerate() {
            let (is_last, (set, ty)) =
                (index == variants.len() - 1 && misses.is_none(), self.shape_set(&variant.shapes));
            let has_shape = (!is_last).then(|| self.emit(Op::HasShape(set), &[cell]));
            let others = has_shape.and_then(|has_shape| self.fork(has_shape, true));
            self.arm(&mut arms, |builder| {
                let op = if is_last && !is_known { Op::CheckShape(set) } else { Op::Refine(Some(set)) };
                let checked = builder.emit_typed(op, &[cell], ty);
                builder.learn_shapes(checked, &variant.shapes);
                build(builder, variant, checked)
            });
            self.path = others;
        }
        misses.into_iter().for_each(|misses| misses.extend(self.path.take()));
        self.join(arms)
    }

    /// The value, if it has one of these kinds. Otherwise control goes to `misses`, or with none exits.
    pub(super) fn require_kind(&mut self, value: Value, kinds: Kinds, misses: Option<&mut Vec<Path>>) -> Built {
        let Some(misses) = misses.filter(|_| !self.is(value, kinds)) else { return self.check_kind(value, kinds) };
        let has_kind = self.is_kind(value, kinds);
        self.require(has_kind, misses)?;
        Ok(self.refine(value, Type::of(kinds)))
    }

    pub(super) fn get_named(&mut self, receiver: Value, site: u32) -> Built {
        let site = &self.linked().named_sites[site as usize];
        if self.is_unmade_arguments(receiver) {
            return Ok(self.argument_count());
        }
        self.access_named(AccessMode::Load, receiver, (site, site.key), None, |builder| {
            if site.is_megamorphic() {
                let name = builder.constant(site.key.to_value());
                return builder.call_runtime(routines::get_megamorphic(), &[receiver, name], Type::VALUE);
            }
            let site = builder.address(site);
            builder.call_runtime(routines::get_named(), &[site, receiver], Type::VALUE)
        })
    }

    pub(super) fn put_named(&mut self, mode: AccessMode, receiver: Value, site: u32, value: Value) -> Built {
        let site = &self.linked().named_sites[site as usize];
        self.access_named(mode, receiver, (site, site.key), Some(value), |builder| {
            let inputs = [builder.address(site), receiver, value, builder.int(builder.code().info.is_strict)];
            match mode {
                AccessMode::Define => builder.call_runtime(routines::define_named(), &inputs[..3], Type::VALUE),
                _ if site.is_megamorphic() => {
                    let inputs = [receiver, builder.constant(site.key.to_value()), value, inputs[3]];
                    builder.call_runtime(routines::set_megamorphic(), &inputs, Type::VALUE)
                }
                _ => builder.call_runtime(routines::set_named(), &inputs, Type::VALUE),
            }
            .map(|_| value)
        })
    }

    /// `key in receiver`, for a site that has seen one key.
    pub(super) fn has_named(&mut self, receiver: Value, site: &NamedSite) -> Built<Option<Value>> {
        let (shapes, is_known) = self.receiver_shapes(receiver, Some(site))?;
        let mut variants = [Action::Absent, Action::Slow]
            .map(|action| Variant { shapes: ShapeList::new(), access: Access::new(action) });
        for &shape in &shapes {
            let access = self.rt.describe_access(AccessMode::Load, shape, site.key);
            if access.action == Action::Slow || shape.is_primitive() {
                return Ok(None);
            }
            self.rely_on(&access, site.key);
            variants[usize::from(access.action != Action::Absent)].shapes.push(shape);
        }
        let variants: Vec<_> = variants.into_iter().filter(|variant| !variant.shapes.is_empty()).collect();
        let answer =
            |builder: &mut Self, variant: &Variant, _| Ok(builder.constant(variant.access.action != Action::Absent));
        (!variants.is_empty()).then(|| self.dispatch(receiver, &variants, None, is_known, answer)).transpose()
    }

    pub(super) fn instance_of(&mut self, value: Value, mut constructor: Value, site: u32) -> Built {
        let target = self.linked().call_sites[site as usize].target();
        let speculates = self.speculates(!matches!(target, CallTarget::None))?;
        if let (CallTarget::Function(expected), None, true) = (target, self.as_constant(constructor), speculates) {
            constructor = self.check_value(constructor, expected, ExitReason::WrongCallee)?;
        }
        let is_ordinary = |function: &Obj| {
            matches!(function.kind(), kickdown_runtime::Kind::Closure | kickdown_runtime::Kind::Native)
        };
        if let Some(function) =
            self.as_constant(constructor).and_then(JsValue::as_object).filter(is_ordinary).filter(|_| speculates)
            && let Some(prototype) = self.constant_property(function, names::PROTOTYPE)?.and_then(JsValue::as_object)
            && self.constant_property(function, names::SYMBOL_HAS_INSTANCE)?
                == Some(self.rt.builtin(Builtin::FunctionHasInstance).into())
        {
            return self.inherits_from(value, prototype);
        }
        self.call_runtime(routines::instance_of(), &[value, constructor], Type::BOOLEAN)
    }

    /// Walks the prototype chain, and exits at a proxy.
    fn inherits_from(&mut self, value: Value, ancestor: Obj) -> Built {
        let (yes, no, is_cell) = (self.constant(true), self.constant(false), self.is_kind(value, Kinds::CELL));
        // The table has null for the shapes of strings, symbols and BigInts.
        let walk = |builder: &mut Self| {
            let (cell, runtime) = (builder.refine(value, Type::of(Kinds::CELL)), builder.runtime_address());
            let table = builder.load(runtime, layout::PROTOTYPE_TABLE, Type::INTERNAL);
            builder.repeat(cell, Type::of(Kinds::CELL), |builder, object, arms| {
                let shape = builder.load(object, layout::SHAPE, INDEX);
                let ty = Type::of(Kinds::OBJECT | Kinds::NULL | Kinds::HOLE);
                let prototype = builder.load_element(runtime, table, shape, layout::PROTOTYPE_ENTRY, ty);
                let is_found = builder.is_same(prototype, ancestor);
                builder.leave_if(is_found, yes, arms)?;
                let is_end = builder.is_kind(prototype, Kinds::NULL);
                builder.leave_if(is_end, no, arms)?;
                let is_exotic = builder.is_kind(prototype, Kinds::HOLE);
                builder.check_that(is_exotic, false, ExitReason::WrongValue, prototype, Type::OBJECT)
            })
        };
        self.choose(is_cell, walk, |_| Ok(no))
    }
}
