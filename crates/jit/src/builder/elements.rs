//! Keyed accesses: elements of every kind, characters, and names that a site always sees.

use super::flow::Arms;
use super::nodes::{INDEX, VALUE_OR_HOLE};
use super::{Builder, Built, Path};
use crate::layout::{self, class};
use crate::routines;
use kickdown_ir::{ExitReason, Field, Kinds, Memory, NumberOp, NumberUnary, Op, Relation, Type, Value};
use kickdown_runtime::{
    AccessMode, ElementType, ElementsKind, KeyedSite, NamedSite, Object, Profile, Protector, Storage, TypedArray,
    Value as JsValue,
};

const LENGTH: Type = Type::integers(0.0, Storage::MAX_CAPACITY as f64);

/// Neighbouring elements kinds that the same code serves.
#[derive(Clone, Copy, PartialEq)]
pub struct KindRange {
    pub first: ElementsKind,
    pub last: ElementsKind,
}

impl KindRange {
    pub fn is_packed(self) -> bool {
        self.first == self.last && self.first.is_packed()
    }

    pub fn field(self) -> Field {
        match self.last {
            kind if kind.is_double() => layout::DOUBLE_ELEMENT,
            kind if kind.is_int32() => layout::INT32_ELEMENT,
            _ => layout::ELEMENT,
        }
    }

    /// The kinds from `first` to `last` that a profile has, and those between them.
    fn within(profile: Profile, first: ElementsKind, last: ElementsKind) -> Option<KindRange> {
        let seen = || profile.kinds().filter(|kind| (first..=last).contains(kind));
        Some(KindRange { first: seen().min()?, last: seen().max()? })
    }
}

fn typed_memory(element: ElementType) -> Option<Memory> {
    Some(match element {
        ElementType::Int8 => Memory::I8,
        ElementType::Uint8 | ElementType::Uint8Clamped => Memory::U8,
        ElementType::Int16 => Memory::I16,
        ElementType::Uint16 => Memory::U16,
        ElementType::Int32 => Memory::I32,
        ElementType::Uint32 => Memory::U32,
        ElementType::Float32 => Memory::F32,
        ElementType::Float64 => Memory::F64,
        ElementType::Float16 | ElementType::BigInt64 | ElementType::BigUint64 => return None,
    })
}

/// Where control goes when the inline code does not apply: to these paths, or with none to an exit.
pub type Misses<'a> = Option<&'a mut Vec<Path>>;

impl Builder<'_> {
    /// The ranges to compile for a profile, and whether it has kinds that they leave out.
    pub(super) fn kind_ranges(&self, profile: Profile, writes: bool) -> (Vec<KindRange>, bool) {
        use ElementsKind::*;
        let doubles = KindRange::within(profile, PackedDouble, HoleyDouble);
        let values = KindRange::within(profile, PackedAny, HoleyAny);
        // Allocation sites learn, so int32 arrays usually stop coming once they have had to change.
        let is_outdated = (doubles.is_some() || writes && values.is_some()) && !self.history().mixes_elements_kinds;
        let ints = KindRange::within(profile, PackedInt32, HoleyInt32).filter(|_| !is_outdated);
        let tagged = match ints.zip(values) {
            Some((ints, values)) if !writes => [Some(KindRange { first: ints.first, last: values.last }), Option::None],
            _ => [ints, values],
        };
        let is_single = |kind: &ElementsKind| *kind == Dense || kind.element_type().and_then(typed_memory).is_some();
        let singles = profile.kinds().filter(is_single).map(|kind| KindRange { first: kind, last: kind });
        let ranges = tagged.into_iter().flatten().chain(doubles).chain(singles).collect();
        (ranges, profile.kinds().any(|kind| !kind.is_array() && !is_single(&kind)))
    }

    /// Tests a cell's elements kind. For a write, also that no flag forbids it.
    fn has_elements(&mut self, cell: Value, range: KindRange, writes: bool) -> Value {
        if let Some(array) = self.as_constant(cell).and_then(JsValue::to::<TypedArray>) {
            return self.constant(array.object().elements_kind() == range.first);
        }
        // The flags of a typed array say nothing of its elements.
        let tests_flags = writes && range.first.element_type().is_none();
        let kind = self.load(cell, if tests_flags { layout::ELEMENTS_STATE } else { layout::ELEMENTS_KIND }, Type::ANY);
        if range.first == range.last {
            return self.compare_int(Relation::Equal, kind, range.first as u8);
        }
        let (distance, count) =
            (self.offset(kind, -(range.first as i32)), self.int(range.last as u8 - range.first as u8 + 1));
        self.is_below(distance, count)
    }

    /// Branches on a receiver's elements kind.
    pub(super) fn for_each_range(
        &mut self,
        receiver: Value,
        ranges: &[KindRange],
        writes: bool,
        mut misses: Misses,
        mut build: impl FnMut(&mut Self, Value, KindRange, Misses) -> Built,
    ) -> Built {
        let cell = self.require_kind(receiver, Kinds::CELL, misses.as_deref_mut())?;
        let mut arms = Arms::new();
        for (index, &range) in ranges.iter().enumerate() {
            if self.path.is_none() {
                break;
            }
            let (is_last, matches) =
                (index == ranges.len() - 1 && misses.is_none(), self.has_elements(cell, range, writes));
            let others = if is_last { None } else { self.fork(matches, true) };
            self.arm(&mut arms, |builder| {
                let object = match builder.as_constant(matches) {
                    _ if is_last => {
                        builder.check_that(matches, true, ExitReason::WrongElementsKind, cell, Type::OBJECT)?
                    }
                    Some(_) => cell,
                    None => builder.refine(cell, Type::OBJECT),
                };
                build(builder, object, range, misses.as_deref_mut())
            });
            self.path = others;
        }
        misses.into_iter().for_each(|misses| misses.extend(self.path.take()));
        self.join(arms)
    }

    /// How many elements can be accessed directly.
    pub(super) fn element_count(&mut self, object: Value, range: KindRange) -> Built {
        if range.first == ElementsKind::Dense {
            let storage = self.element_storage(object, range);
            return Ok(self.load(storage, layout::CAPACITY, LENGTH));
        } else if range.first.is_array() {
            return Ok(self.load(object, layout::ARRAY_LENGTH, LENGTH));
        }
        if !self.protects(Protector::NoDetachedBuffers) {
            let buffer = self.load(object, layout::TYPED_BUFFER, Type::OBJECT);
            let detached = self.load(buffer, layout::IS_DETACHED, Type::ANY);
            let is_attached = self.compare_int(Relation::Equal, detached, 0);
            let object = self.check_that(is_attached, true, ExitReason::WrongValue, object, Type::OBJECT)?;
            return Ok(self.load(object, layout::TYPED_LENGTH, INDEX));
        }
        Ok(match self.as_constant(object).and_then(JsValue::to::<TypedArray>) {
            Some(array) => self.int(array.len() as u32),
            None => self.load(object, layout::TYPED_LENGTH, INDEX),
        })
    }

    /// The storage of the elements, or for a typed array the address of its data.
    pub(super) fn element_storage(&mut self, object: Value, range: KindRange) -> Value {
        if range.first == ElementsKind::Dense {
            let slots = self.load(object, layout::SLOTS, Type::INTERNAL);
            return self.load(slots, layout::OBJECT_STORAGE, Type::INTERNAL);
        } else if range.first.is_array() {
            return self.load(object, layout::ARRAY_STORAGE, Type::INTERNAL);
        }
        match self.as_constant(object).and_then(JsValue::to::<TypedArray>) {
            Some(array) => self.address(array.data_address() as *const u8),
            None => self.load(object, layout::TYPED_DATA, Type::INTERNAL),
        }
    }

    /// The index, if it is below `count`. Otherwise control goes to `misses`.
    pub(super) fn require_below(&mut self, index: Value, count: Value, misses: Misses) -> Built {
        let Some(misses) = misses else { return Ok(self.emit(Op::CheckBounds, &[index, count])) };
        let is_below = self.is_below(index, count);
        self.require(is_below, misses)?;
        Ok(self.refine(index, Type::integers(0.0, self.ty(count).max - 1.0)))
    }

    fn require_int32(&mut self, value: Value, misses: Misses) -> Built {
        if let Some(misses) = misses.filter(|_| !self.ty(value).is(Type::INT32)) {
            // A double that holds an int32 may miss, which is only slower.
            let is_int = self.emit(Op::IsBoxedInt32, &[value]);
            self.require(is_int, misses)?;
            let refined = self.refine(value, Type::VALUE);
            return self.check_int32(refined);
        }
        self.check_int32(value)
    }

    /// An element that is in bounds. A hole goes to `holes`.
    pub(super) fn load_in_bounds(&mut self, object: Value, range: KindRange, index: Value, holes: Misses) -> Built {
        let storage = self.element_storage(object, range);
        if let Some(memory) = range.first.element_type().and_then(typed_memory) {
            return Ok(self.load_element(
                object,
                storage,
                index,
                layout::field(0, class::BUFFER_BYTES, memory),
                Type::ANY,
            ));
        } else if range.is_packed() {
            return Ok(self.load_element(object, storage, index, range.field(), Type::VALUE));
        }
        let (field, ty) = match range.last {
            kind if kind.is_double() => (layout::DOUBLE_ELEMENT, Type::NUMBER),
            kind if kind.is_int32() => (layout::ELEMENT, Type::INT32),
            _ => (layout::ELEMENT, Type::VALUE),
        };
        let element = self.load_element(object, storage, index, field, VALUE_OR_HOLE);
        if range.last.is_int32() && holes.is_none() {
            return self.check_int32(element);
        }
        let is_hole =
            self.emit(if range.last.is_double() { Op::IsHoleNan } else { Op::IsKind(Kinds::HOLE) }, &[element]);
        let Some(holes) = holes else { return self.check_that(is_hole, false, ExitReason::Hole, element, ty) };
        let is_present = self.not(is_hole);
        self.require(is_present, holes)?;
        Ok(self.refine(element, ty))
    }

    /// An element, or `undefined` where the profile has seen that there was none.
    pub(super) fn load_indexed(
        &mut self,
        object: Value,
        range: KindRange,
        index: Value,
        profile: Profile,
        misses: Misses,
    ) -> Built {
        let load = |builder: &mut Self, absent: &mut Vec<Path>| {
            let count = builder.element_count(object, range)?;
            let index = builder.require_below(index, count, profile.has(Profile::OUT_OF_BOUNDS).then_some(absent))?;
            builder.load_in_bounds(object, range, index, profile.has(Profile::HOLE).then_some(absent))
        };
        let is_typed = range.first.element_type().is_some();
        self.with_fallback(load, |builder| {
            if is_typed { Ok(builder.undefined()) } else { builder.load_past_end(index, range.first, misses) }
        })
    }

    /// The value as elements of this range hold it.
    pub(super) fn require_element(&mut self, value: Value, range: KindRange, misses: Misses) -> Built {
        match range.last {
            kind if kind.is_int32() => self.require_int32(value, misses),
            kind if kind.is_double() => self.require_kind(value, Kinds::NUMBER, misses),
            _ => Ok(value),
        }
    }

    /// Stores at an index from zero up to the length, or for a holey array a little beyond, growing the array.
    pub(super) fn store_growing(&mut self, array: Value, range: KindRange, index: Value, value: Value) -> Built<Value> {
        let storage = self.element_storage(array, range);
        let capacity = self.load(storage, layout::CAPACITY, LENGTH);
        let has_room = self.compare(Relation::Less, index, capacity);
        self.unless(has_room, |builder| {
            builder.call_runtime(routines::reserve_element(), &[array, index], Type::VALUE)
        })?;
        let (storage, length, end) =
            (self.element_storage(array, range), self.element_count(array, range)?, self.offset(index, 1));
        let pinned = self.refine(index, INDEX);
        self.store_element(array, storage, pinned, range.field(), value);
        let length = if index == length { end } else { self.number(NumberOp::Max, length, end) };
        self.store(array, layout::ARRAY_LENGTH, length);
        Ok(length)
    }

    fn store_indexed(
        &mut self,
        object: Value,
        range: KindRange,
        index: Value,
        value: Value,
        profile: Profile,
        mut misses: Misses,
    ) -> Built<()> {
        let (count, may_be_outside) = (self.element_count(object, range)?, profile.has(Profile::OUT_OF_BOUNDS));
        if let Some((element, memory)) =
            range.first.element_type().and_then(|element| Some((element, typed_memory(element)?)))
        {
            let kinds =
                if profile.has(Profile::ODDBALL_VALUE) { Kinds::NUMBER | Kinds::ODDBALL } else { Kinds::NUMBER };
            let checked = self.require_kind(value, kinds, misses)?;
            let mut number = self.emit(Op::OddballToNumber, &[checked]);
            if element == ElementType::Uint8Clamped {
                number = self.emit(Op::NumberUnary(NumberUnary::ClampToUint8), &[number]);
            }
            let store = |builder: &mut Self, outside: &mut Vec<Path>| {
                let (index, data) = (
                    builder.require_below(index, count, may_be_outside.then_some(outside))?,
                    builder.element_storage(object, range),
                );
                builder.store_element(object, data, index, layout::field(0, class::BUFFER_BYTES, memory), number);
                Ok(value)
            };
            return self.with_fallback(store, |_| Ok(value)).map(drop);
        }
        let value = self.require_element(value, range, misses.as_deref_mut())?;
        if may_be_outside && range.first.is_array() {
            // A packed array may only be appended to. The routine that grows an array limits the gap in a holey one.
            let limit =
                if range.first.is_packed() { self.offset(count, 1) } else { self.int(Storage::MAX_CAPACITY as u32) };
            let index = self.require_below(index, limit, misses)?;
            return self.store_growing(object, range, index, value).map(drop);
        }
        let (index, storage) = (self.require_below(index, count, misses)?, self.element_storage(object, range));
        self.store_element(object, storage, index, range.field(), value);
        Ok(())
    }

    /// Gives an array its own elements if it shares a literal's.
    pub(super) fn unshare_elements(&mut self, receiver: Value, misses: Misses) -> Built<()> {
        let object = self.require_kind(receiver, Kinds::OBJECT, misses)?;
        let state = self.load(object, layout::ELEMENTS_STATE, Type::ANY);
        let shared = self.with_int(NumberOp::BitAnd, state, u16::from(Object::COPY_ON_WRITE) << 8);
        let is_own = self.compare_int(Relation::Equal, shared, 0);
        self.unless(is_own, |builder| builder.call_runtime(routines::own_elements(), &[object], Type::NONE))
    }

    /// The named cache of a site that has only ever seen one name, once the key is checked to be that.
    fn sole_name<'b>(&mut self, site: &'b KeyedSite, key: Value) -> Built<Option<&'b NamedSite>> {
        let is_sole = site.profile.get() == Profile::NAME && !self.has_failed(ExitReason::WrongValue);
        let Some(named) = site.named().filter(|_| is_sole) else { return Ok(None) };
        let expected = self.constant(named.key.to_value());
        let is_same = self.emit(Op::StrictEqual, &[key, expected]);
        self.check(is_same, true, ExitReason::WrongValue).map(|()| Some(named))
    }

    /// Builds `inline` with an int32 index. If `needs_generic`, whatever it does not cover does `generic`.
    fn with_index(
        &mut self,
        key: Value,
        needs_generic: bool,
        inline: impl FnOnce(&mut Self, Value, Misses) -> Built,
        generic: impl FnOnce(&mut Self) -> Built,
    ) -> Built {
        let quick = |builder: &mut Self, misses: &mut Vec<Path>| {
            let mut misses = needs_generic.then_some(misses);
            let index = builder.require_int32(key, misses.as_deref_mut())?;
            inline(builder, index, misses)
        };
        self.with_fallback(quick, generic)
    }

    pub(super) fn get_keyed(&mut self, receiver: Value, key: Value, site: u32) -> Built {
        let site = &self.linked().keyed_sites[site as usize];
        let profile = site.profile.get();
        let generic = |builder: &mut Self| {
            let unmade = builder.frame().unmade_arguments.filter(|_| builder.is_unmade_arguments(receiver));
            let receiver = unmade.map_or(Ok(receiver), |callee| builder.make_arguments(callee))?;
            let site = builder.address(site);
            builder.call_runtime(routines::get_keyed(), &[site, receiver, key], Type::VALUE)
        };
        if !self.speculates(profile != Profile::EMPTY)? {
            return generic(self);
        }
        let has_other_keys = profile.has(Profile::NAME | Profile::MANY_NAMES | Profile::OTHER);
        if self.is_unmade_arguments(receiver) {
            let load = |builder: &mut Self, index, misses: Misses| builder.load_argument(index, profile, misses);
            return self.with_index(
                key,
                has_other_keys || !self.rt.is_intact(Protector::NoInheritedElements),
                load,
                generic,
            );
        } else if let Some(&(keys, index)) = self.enumerated_keys.get(&self.graph.identity(key)) {
            return self
                .with_fallback(|builder, misses| builder.load_enumerated(receiver, keys, index, misses), generic);
        } else if let Some(named) = self.sole_name(site, key)? {
            return self.access_named(AccessMode::Load, receiver, (named, named.key), None, generic);
        }
        let (ranges, has_other_kinds) = self.kind_ranges(profile, false);
        let has_string = profile.has(Profile::STRING);
        let may_inherit = profile.has(Profile::OUT_OF_BOUNDS | Profile::HOLE)
            && !self
                .rt
                .is_intact(Protector::for_holes(ranges.last().map_or(ElementsKind::PackedAny, |range| range.first)));
        let needs_generic = has_other_keys || has_other_kinds || may_inherit || has_string && !ranges.is_empty();
        let inline = |builder: &mut Self, index, misses: Misses| match ranges.as_slice() {
            [] => builder.load_character(receiver, index, profile, misses),
            _ => builder.for_each_range(receiver, &ranges, false, misses, |builder, object, range, misses| {
                builder.load_indexed(object, range, index, profile, misses)
            }),
        };
        if ranges.is_empty() && !has_string {
            generic(self)
        } else {
            self.with_index(key, needs_generic, inline, generic)
        }
    }

    /// `undefined`, for an index at which an object has no element of its own.
    pub(super) fn load_past_end(&mut self, index: Value, kind: ElementsKind, misses: Misses) -> Built {
        // A negative index is a name, which the object may have.
        let is_element = self.compare_int(Relation::GreaterEqual, index, 0);
        let is_absent = if self.protects(Protector::for_holes(kind)) { is_element } else { self.constant(false) };
        match misses {
            Some(misses) => self.require(is_absent, misses)?,
            None => self.check(is_absent, true, ExitReason::OutOfBounds)?,
        }
        Ok(self.undefined())
    }

    fn load_argument(&mut self, index: Value, profile: Profile, misses: Misses) -> Built {
        let load = |builder: &mut Self, outside: &mut Vec<Path>| {
            let count = builder.argument_count();
            let checked =
                builder.require_below(index, count, profile.has(Profile::OUT_OF_BOUNDS).then_some(outside))?;
            Ok(builder.argument_at(builder.as_constant(index).map_or(checked, |_| index)))
        };
        self.with_fallback(load, |builder| builder.load_past_end(index, ElementsKind::PackedAny, misses))
    }

    pub(super) fn put_keyed(
        &mut self,
        mode: AccessMode,
        receiver: Value,
        key: Value,
        site: u32,
        value: Value,
    ) -> Built {
        let site = &self.linked().keyed_sites[site as usize];
        let profile = site.profile.get();
        let generic = |builder: &mut Self| {
            let inputs = [builder.address(site), receiver, key, value, builder.int(builder.code().info.is_strict)];
            match mode {
                AccessMode::Define => builder.call_runtime(routines::define_keyed(), &inputs[..4], Type::VALUE),
                _ => builder.call_runtime(routines::set_keyed(), &inputs, Type::VALUE),
            }
            .map(|_| value)
        };
        if !self.speculates(profile != Profile::EMPTY)? {
            return generic(self);
        } else if let Some(named) = self.sole_name(site, key)? {
            return self.access_named(mode, receiver, (named, named.key), Some(value), generic);
        }
        let (mut ranges, has_other_kinds) = self.kind_ranges(profile, true);
        let (all_count, may_be_outside) = (ranges.len(), profile.has(Profile::OUT_OF_BOUNDS));
        // Filling a hole is direct only if no prototype can have a setter for it.
        ranges.retain(|range| {
            range.first.element_type().is_some()
                || range.is_packed() && !may_be_outside
                || self.protects(Protector::for_holes(range.first))
        });
        if ranges.is_empty() || mode == AccessMode::Define {
            return generic(self);
        }
        let may_change_kind = ranges.iter().filter(|range| range.first.is_array()).count() > 1
            || may_be_outside
                && (profile.has(Profile::of(ElementsKind::Dense)) || self.has_failed(ExitReason::OutOfBounds));
        let has_other_keys = profile.has(Profile::NAME | Profile::MANY_NAMES | Profile::OTHER | Profile::STRING);
        let needs_generic = has_other_keys || has_other_kinds || may_change_kind || ranges.len() < all_count;
        let inline = |builder: &mut Self, index, mut misses: Misses| {
            if profile.has(Profile::COPY_ON_WRITE) {
                builder.unshare_elements(receiver, misses.as_deref_mut())?;
            }
            builder.for_each_range(receiver, &ranges, true, misses, |builder, object, range, misses| {
                builder.store_indexed(object, range, index, value, profile, misses).map(|()| value)
            })
        };
        self.with_index(key, needs_generic, inline, generic)
    }

    pub(super) fn has_keyed(&mut self, receiver: Value, key: Value, site: u32) -> Built {
        let site = &self.linked().keyed_sites[site as usize];
        if self.speculates(site.profile.get() != Profile::EMPTY)?
            && let Some(named) = self.sole_name(site, key)?
            && let Some(answer) = self.has_named(receiver, named)?
        {
            return Ok(answer);
        }
        let site = self.address(site);
        self.call_runtime(routines::has_keyed(), &[site, receiver, key], Type::BOOLEAN)
    }
}
