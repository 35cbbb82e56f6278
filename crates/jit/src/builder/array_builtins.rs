//! The array methods that compile inline, for each elements kind that their site has seen.

use super::elements::KindRange;
use super::nodes::{INDEX, PLAIN_OBJECT, VALUE_OR_HOLE};
use super::{Builder, Built, Path};
use crate::{layout, routines};
use kickdown_bytecode::MAX_LITERAL_VALUES;
use kickdown_ir::{ExitReason, Field, Kinds, Op, Relation, Type, Value};
use kickdown_runtime::{ArrayObject, CallSite, Inline, Kind, Profile, Protector, Value as JsValue};

/// `new Array(n)` with a constant up to this is allocated inline.
const MAX_INLINE_LENGTH: i32 = 32;

impl Builder<'_> {
    pub(super) fn array_method(
        &mut self,
        method: Inline,
        this: Value,
        args: &[Value],
        profile: Profile,
    ) -> Built<Option<Value>> {
        let writes = !matches!(method, Inline::ArrayIndexOf);
        let (ranges, has_other_kinds) = self.kind_ranges(profile, writes);
        let has_usual_arguments = args.len() == 1 || matches!(method, Inline::ArrayPop | Inline::ArrayShift);
        let is_all_arrays = !ranges.is_empty() && !has_other_kinds && ranges.iter().all(|range| range.first.is_array());
        if !has_usual_arguments
            || !is_all_arrays
            || self.has_failed(ExitReason::WrongValue)
            || !self.protects(Protector::NoInheritedElements)
        {
            return Ok(None);
        }
        let array = self.check_is_array(this)?;
        if writes && profile.has(Profile::COPY_ON_WRITE) {
            self.unshare_elements(array, None)?;
        }
        let is_polymorphic = ranges.len() > 1;
        let build = |builder: &mut Self, array, range, _: Option<&mut Vec<Path>>| match method {
            Inline::ArrayPush => builder.push(array, range, args[0], is_polymorphic),
            Inline::ArrayPop => builder.remove_end(array, range, false),
            Inline::ArrayShift => builder.remove_end(array, range, true),
            _ => builder.index_of(array, range, args[0]),
        };
        self.for_each_range(array, &ranges, writes, None, build).map(Some)
    }

    /// Arguments objects have the same elements kinds, but keep their length elsewhere.
    fn check_is_array(&mut self, value: Value) -> Built {
        let is_array = |shape: &_| self.rt.shapes[*shape].kind == Kind::Array;
        let is_known =
            self.path.as_ref().is_some_and(|path| path.facts.all_shapes(self.graph.identity(value), is_array));
        let cell = self.check_kind(value, Kinds::CELL)?;
        if is_known {
            return Ok(cell);
        }
        let kind = self.load(cell, layout::KIND, Type::ANY);
        let is_array = self.compare_int(Relation::Equal, kind, Kind::Array as u8);
        self.check_that(is_array, true, ExitReason::WrongValue, cell, PLAIN_OBJECT)
    }

    fn push(&mut self, array: Value, range: KindRange, value: Value, may_change_kind: bool) -> Built {
        let append = |builder: &mut Self, misses: &mut Vec<Path>| {
            let value = builder.require_element(value, range, may_change_kind.then_some(misses))?;
            let length = builder.element_count(array, range)?;
            builder.store_growing(array, range, length, value)
        };
        self.with_fallback(append, |builder| {
            builder.call_runtime(routines::array_push(), &[array, value], Type::VALUE)?;
            builder.note_effect();
            builder.element_count(array, range)
        })
    }

    /// `pop`, or with `is_front` `shift`.
    fn remove_end(&mut self, array: Value, range: KindRange, is_front: bool) -> Built {
        let (length, undefined) = (self.element_count(array, range)?, self.undefined());
        let remove = |builder: &mut Self, misses: &mut Vec<Path>| {
            // An empty array is rare, and its `undefined` would make every result a tagged value.
            let last = builder.offset(length, -1);
            let last =
                builder.require_below(last, length, builder.has_failed(ExitReason::OutOfBounds).then_some(misses))?;
            let zero = builder.int(0);
            let index = if is_front { builder.refine(zero, INDEX) } else { last };
            let may_be_hole = builder.has_failed(ExitReason::Hole) || builder.has_failed(ExitReason::NotInt32);
            let load = |builder: &mut Self, holes: &mut Vec<Path>| {
                builder.load_in_bounds(array, range, index, may_be_hole.then_some(holes))
            };
            let element = builder.with_fallback(load, |_| Ok(undefined))?;
            let is_short = if is_front {
                builder.compare_int(Relation::LessEqual, length, ArrayObject::MAX_SHIFT_BY_MOVING)
            } else {
                builder.constant(true)
            };
            let inline = |builder: &mut Self| {
                let storage = builder.element_storage(array, range);
                if is_front {
                    builder.move_down(array, range, storage, last)?;
                }
                let (field, hole) = builder.hole_element(range);
                builder.store_element(array, storage, last, field, hole);
                builder.store(array, layout::ARRAY_LENGTH, last);
                Ok(element)
            };
            let removed = builder.choose(is_short, inline, |builder| {
                builder.call_runtime(routines::array_shift(), &[array], Type::VALUE).map(|_| element)
            })?;
            builder.note_effect();
            Ok(removed)
        };
        self.with_fallback(remove, |_| Ok(undefined))
    }

    /// Moves the elements from 1 to `last` down by one, as bits, so that holes move too.
    fn move_down(&mut self, array: Value, range: KindRange, storage: Value, last: Value) -> Built {
        let memory = if range.last.is_double() { kickdown_ir::Memory::Word } else { kickdown_ir::Memory::Tagged };
        let (field, zero) = (Field { memory, ..range.field() }, self.int(0));
        let ty = if range.last.is_double() { Type::INTERNAL } else { VALUE_OR_HOLE };
        self.repeat(zero, INDEX, |builder, index, arms| {
            let is_done = builder.compare(Relation::GreaterEqual, index, last);
            builder.leave_if(is_done, zero, arms)?;
            let index = builder.refine(index, Type::integers(0.0, ArrayObject::MAX_SHIFT_BY_MOVING.into()));
            let next = builder.offset(index, 1);
            let moved = builder.load_element(array, storage, next, field, ty);
            builder.store_element(array, storage, index, field, moved);
            Ok(next)
        })
    }

    fn index_of(&mut self, array: Value, range: KindRange, wanted: Value) -> Built {
        let (length, storage) = (self.element_count(array, range)?, self.element_storage(array, range));
        let (zero, absent) = (self.int(0), self.int(-1));
        // A hole is a NaN among doubles, and no value among the others, so it equals nothing.
        let (field, ty) = if range.is_packed() || range.last.is_double() {
            (range.field(), Type::VALUE)
        } else {
            (layout::ELEMENT, VALUE_OR_HOLE)
        };
        let search = |builder: &mut Self, misses: &mut Vec<Path>| {
            let is_numeric = range.last.is_double() || range.last.is_int32();
            let wanted = if is_numeric { builder.require_kind(wanted, Kinds::NUMBER, Some(misses))? } else { wanted };
            builder.repeat(zero, INDEX, |builder, index, arms| {
                let is_done = builder.compare(Relation::GreaterEqual, index, length);
                builder.leave_if(is_done, absent, arms)?;
                let index = builder.refine(index, Type::integers(0.0, builder.ty(length).max));
                let element = builder.load_element(array, storage, index, field, ty);
                let is_match = builder.emit(Op::StrictEqual, &[element, wanted]);
                builder.leave_if(is_match, index, arms)?;
                Ok(builder.offset(index, 1))
            })
        };
        self.with_fallback(search, |_| Ok(absent))
    }

    /// `Array(…)`, with or without `new`.
    pub(super) fn construct_array(&mut self, args: &[Value], site: &CallSite) -> Built<Option<Value>> {
        let site = site.array_site.get();
        let &[length] = args else {
            let kind = (site != 0 && args.len() <= MAX_LITERAL_VALUES).then(|| self.site_kind(site));
            return kind.map(|kind| self.allocate_array_of(kind, args, site)).transpose();
        };
        if site == 0 || self.has_failed(ExitReason::NotInt32) || self.has_failed(ExitReason::OutOfBounds) {
            return Ok(None);
        } else if let Some(count) =
            self.as_constant(length).and_then(JsValue::as_int).filter(|count| (1..=MAX_INLINE_LENGTH).contains(count))
        {
            let (kind, hole) = (self.site_kind(site).holey(), self.constant(JsValue::HOLE));
            return self.allocate_array_of(kind, &vec![hole; count as usize], site).map(Some);
        }
        let (length, limit, site) = (self.check_int32(length)?, self.int(i32::MAX), self.int(site));
        let length = self.emit(Op::CheckBounds, &[length, limit]);
        self.call_runtime(routines::new_array_with_length(), &[site, length], PLAIN_OBJECT).map(Some)
    }
}
