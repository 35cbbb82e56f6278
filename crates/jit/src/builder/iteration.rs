//! `for…in`, the iterator protocol, and suspending generators.

use super::nodes::{INDEX, VALUE_OR_HOLE};
use super::{Builder, Built, Dead, Path};
use crate::layout::{self, class};
use crate::routines;
use kickdown_bytecode::{Instruction, Reg};
use kickdown_ir::{AliasClass, ExitReason, Field, Kinds, Memory, NumberOp, Op, Relation, RuntimeFunction, Type, Value};
use kickdown_runtime::{CommonShape, KeyListLayout, Profile, Protector, Seen, Storage, Value as JsValue};

const KEY_INDEX: Type = Type::integers(0.0, Storage::MAX_CAPACITY as f64);

/// The word of a list of keys at `word`, plus an index.
fn key_list_field(word: usize, memory: Memory) -> Field {
    Field { offset: layout::KEY_LIST_WORD.offset + word as i32 * 8, memory, ..layout::KEY_LIST_WORD }
}

impl Builder<'_> {
    /// Sends a path on which the current instruction gives the hole straight to where the `JumpIfHole` after it goes.
    /// So the other path's value needs no phi with the hole.
    fn finish_iteration(&mut self, path: Option<Path>, dst: Reg) {
        let (bytecode, next) = (&self.linked().bytecode, self.next_pc());
        let jump = Instruction::decode(&bytecode.code, next);
        let jumps = matches!(jump, Instruction::JumpIfHole { sense: true, .. });
        let target = jump.jump_target(next).filter(|_| jumps).unwrap_or(next + jump.opcode().size());
        let (old, hole) = (self.get(dst), self.constant(JsValue::HOLE));
        self.set(dst, hole);
        self.send(path, target);
        self.set(dst, old);
    }

    /// Whether an object has the shape that a list of keys was made for.
    fn has_listed_shape(&mut self, cell: Value, keys: Value) -> Value {
        let listed = self.load(keys, key_list_field(KeyListLayout::SHAPE, Memory::TaggedInt32), Type::INT32);
        let actual = self.load(cell, layout::SHAPE, Type::INT32);
        self.compare(Relation::Equal, actual, listed)
    }

    pub(super) fn for_in_next(&mut self, dst: Reg, object: Value, keys: Value, index: Reg) -> Built {
        let speculates = self.speculates(self.seen() != Seen::NOTHING)? && !self.seen().has(Seen::UNUSUAL);
        let position = self.refine(self.get(index), KEY_INDEX);
        let has_listed_shape = self.has_listed_shape(object, keys);
        let position = if speculates {
            self.check_that(has_listed_shape, true, ExitReason::WrongShape, position, KEY_INDEX)?
        } else {
            let search = |builder: &mut Self| {
                builder.call_runtime(routines::for_in_next(), &[object, keys, position], KEY_INDEX)
            };
            self.choose(has_listed_shape, |_| Ok(position), search)?
        };
        let count = self.load(keys, key_list_field(KeyListLayout::COUNT, Memory::TaggedInt32), KEY_INDEX);
        let has_more = self.compare(Relation::Less, position, count);
        let done = self.fork(has_more, true);
        self.finish_iteration(done, dst);
        self.path.as_ref().ok_or(Dead)?;

        let position = self.refine(position, KEY_INDEX);
        let (pair, next) = (self.with_int(NumberOp::Shl, position, 1), self.offset(position, 1));
        let key = self.load_element(
            keys,
            keys,
            pair,
            key_list_field(KeyListLayout::FIRST_PAIR, Memory::Tagged),
            Type::STRING,
        );
        self.enumerated_keys.insert(key, (keys, pair));
        self.set(index, next);
        Ok(key)
    }

    /// `receiver[key]` for the key of a `for…in`, straight from the slot that its list gives.
    pub(super) fn load_enumerated(
        &mut self,
        receiver: Value,
        keys: Value,
        pair: Value,
        misses: &mut Vec<Path>,
    ) -> Built {
        let cell = self.require_kind(receiver, Kinds::CELL, Some(misses))?;
        let has_listed_shape = self.has_listed_shape(cell, keys);
        self.require(has_listed_shape, misses)?;
        let slot = self.load_element(
            keys,
            keys,
            pair,
            key_list_field(KeyListLayout::FIRST_PAIR + 1, Memory::TaggedInt32),
            Type::INT32,
        );
        let is_data = self.compare_int(Relation::GreaterEqual, slot, 0);
        self.require(is_data, misses)?;

        let (object, outside) = (self.refine(cell, Type::OBJECT), self.with_int(NumberOp::BitAnd, slot, 1));
        let is_inline = self.compare_int(Relation::Equal, outside, 0);
        let slots = self.load(object, layout::SLOTS, Type::INTERNAL);
        let base = self.emit(Op::Select, &[is_inline, object, slots]);
        // It may be any property. With an index of its own that never moves, the load is neither merged nor hoisted.
        let word = self.with_int(NumberOp::Shr, slot, 3);
        let word = self.refine(word, INDEX);
        Ok(self.load_element(object, base, word, layout::field(0, AliasClass::IMMUTABLE, Memory::Tagged), Type::VALUE))
    }

    /// `receiver.hasOwnProperty(key)` for the key of a `for…in`.
    pub(super) fn has_enumerated(&mut self, receiver: Value, key: Value) -> Built<Option<Value>> {
        let Some(&(keys, _)) = self.enumerated_keys.get(&self.graph.identity(key)) else { return Ok(None) };
        let listed = |builder: &mut Self, misses: &mut Vec<Path>| {
            let cell = builder.require_kind(receiver, Kinds::CELL, Some(misses))?;
            let has_listed_shape = builder.has_listed_shape(cell, keys);
            builder.require(has_listed_shape, misses).map(|()| builder.constant(true))
        };
        self.with_fallback(listed, |builder| {
            builder.call_runtime(routines::has_own_property(), &[receiver, key], Type::BOOLEAN)
        })
        .map(Some)
    }

    pub(super) fn iterator_cursor(&mut self, source: Value) -> Built {
        let (seen, speculates) = (self.seen(), self.speculates(self.seen() != Seen::NOTHING)?);
        if speculates && seen == Seen::RAN && self.protects(Protector::ArrayIteration) {
            let shape = self.rt.common_shape(CommonShape::Array);
            self.check_shapes(source, &[shape])?;
            return Ok(self.int(0));
        }
        let cursor = self.call_runtime(
            routines::iterator_cursor(),
            &[source],
            Type::integers(0.0, 0.0).union(Type::of(Kinds::UNDEFINED)),
        )?;
        if speculates && !seen.has(Seen::UNUSUAL) { self.check_int32(cursor).map(|_| self.int(0)) } else { Ok(cursor) }
    }

    /// `result` if the cursor is an index, and otherwise what the routine gives.
    pub(super) fn unless_indexed(
        &mut self,
        routine: RuntimeFunction,
        first: Value,
        cursor: Value,
        result: Value,
    ) -> Built {
        if self.is(cursor, Kinds::NUMBER) {
            Ok(result)
        } else {
            self.call_runtime(routine, &[first, cursor], Type::VALUE)
        }
    }

    pub(super) fn iterator_next(&mut self, dst: Reg, iterator: Value, cursor: Reg, site: u32) -> Built {
        let site = &self.linked().keyed_sites[site as usize];
        let (profile, current) = (site.profile.get(), self.get(cursor));
        let (ranges, has_other_kinds) = self.kind_ranges(profile, false);
        let may_inherit = profile.has(Profile::HOLE) && !self.rt.is_intact(Protector::NoInheritedElements);
        if !self.speculates(profile != Profile::EMPTY)? || profile.has(Profile::OTHER) || has_other_kinds || may_inherit
        {
            let (site, next) =
                (self.address(site), self.call_runtime(routines::advance_cursor(), &[current], Type::VALUE)?);
            self.set(cursor, next);
            return self.call_runtime(routines::iterator_value(), &[site, iterator, current], VALUE_OR_HOLE);
        }
        let (index, mut done) = (self.check_int32(current)?, Vec::new());
        let value = self.for_each_range(iterator, &ranges, false, None, |builder, object, range, _| {
            let count = builder.element_count(object, range)?;
            let index = builder.require_below(index, count, Some(&mut done))?;
            let load = |builder: &mut Self, holes: &mut Vec<Path>| {
                builder.load_in_bounds(object, range, index, profile.has(Profile::HOLE).then_some(holes))
            };
            builder.with_fallback(load, |builder| builder.load_past_end(index, range.first, None))
        });
        done.into_iter().for_each(|path| self.finish_iteration(Some(path), dst));
        let (value, next) = (value?, self.offset(index, 1));
        self.set(cursor, next);
        Ok(value)
    }

    pub(super) fn iterator_close(&mut self, iterator: Value, cursor: Value, throwing: bool) -> Built {
        let (is_index, nothing, throwing) = (self.is_kind(cursor, Kinds::NUMBER), self.undefined(), self.int(throwing));
        let close = |builder: &mut Self| {
            builder
                .call_runtime(routines::iterator_close(), &[iterator, cursor, throwing], Type::VALUE)
                .map(|_| nothing)
        };
        self.choose(is_index, |_| Ok(nothing), close)
    }

    fn saved_register(reg: Reg) -> Field {
        layout::field(Storage::DATA_OFFSET + reg.index() * 8, class::GENERATOR, Memory::Tagged)
    }

    pub(super) fn suspend(&mut self, generator: Value, point: u32) {
        let (saved, number) = (self.load(generator, layout::GENERATOR_REGISTERS, Type::INTERNAL), self.int(point));
        self.store(generator, layout::GENERATOR_POINT, number);
        for &reg in &self.linked().bytecode.resume_points[point as usize].live {
            self.store(saved, Builder::saved_register(reg), self.get(reg));
        }
    }

    /// Restores the registers, and gives the resume point.
    pub(super) fn resume(&mut self, generator_reg: Reg) -> Value {
        let (analysis, generator) = (self.frame().analysis.clone(), self.refine(self.get(generator_reg), Type::OBJECT));
        let saved = self.load(generator, layout::GENERATOR_REGISTERS, Type::INTERNAL);
        for reg in analysis.liveness.before(self.next_pc()).iter().filter(|&reg| reg != generator_reg) {
            // A register that is not live at this resume point was not saved, and holds any old value.
            let value = self.load(saved, Builder::saved_register(reg), Type::ANY);
            self.set(reg, value);
        }
        self.load(generator, layout::GENERATOR_POINT, Type::INT32)
    }
}
