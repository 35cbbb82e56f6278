//! Reading the characters of strings.

use super::elements::Misses;
use super::{Builder, Built, Path};
use crate::{layout, routines};
use kickdown_ir::{AliasClass, Kinds, Memory, NumberOp, Op, Relation, Type, Value};
use kickdown_runtime::{ElementsKind, JsString, Profile, Value as JsValue};

const UNIT: Type = Type::integers(0.0, u16::MAX as f64);

impl Builder<'_> {
    pub(super) fn string_length(&mut self, string: Value) -> Value {
        match self.as_constant(string).and_then(JsValue::as_string) {
            Some(known) => self.int(known.len() as u32),
            None => self.load(string, layout::STRING_LENGTH, Type::integers(0.0, JsString::MAX_LENGTH as f64)),
        }
    }

    /// The unit at an int32 index. One out of range goes to `outside`.
    pub(super) fn code_unit(&mut self, string: Value, index: Value, outside: Misses) -> Built {
        let length = self.string_length(string);
        let index = self.require_below(index, length, outside)?;
        let (data, null) =
            (self.load(string, layout::STRING_DATA, Type::INTERNAL), self.address(std::ptr::null::<u8>()));
        let is_rope = self.emit(Op::SameBits, &[data, null]);
        let is_flat = self.not(is_rope);
        self.unless(is_flat, |builder| builder.call_runtime(routines::flatten(), &[string], Type::NONE))?;

        let (data, flags) = (
            self.load(string, layout::STRING_DATA, Type::INTERNAL),
            self.load(string, layout::STRING_FLAGS, Type::ANY),
        );
        let width = self.with_int(NumberOp::BitAnd, flags, JsString::WIDE);
        let is_narrow = self.compare_int(Relation::Equal, width, 0);
        let load = |memory| {
            move |builder: &mut Self| {
                let index = builder.refine(index, super::nodes::INDEX);
                Ok(builder.load_element(string, data, index, layout::field(0, AliasClass::IMMUTABLE, memory), UNIT))
            }
        };
        self.choose(is_narrow, load(Memory::U8), load(Memory::U16))
    }

    /// The string of a number from 0 to 65535.
    pub(super) fn string_from_unit(&mut self, unit: Value) -> Built {
        let is_narrow = self.compare_int(Relation::LessEqual, unit, u8::MAX);
        let from_table = |builder: &mut Self| {
            let (table, index) =
                (builder.address(JsString::single_unit_table()), builder.refine(unit, Type::integers(0.0, 255.0)));
            Ok(builder.load_element(
                table,
                table,
                index,
                layout::field(0, AliasClass::IMMUTABLE, Memory::Tagged),
                Type::STRING,
            ))
        };
        self.choose(is_narrow, from_table, |builder| {
            builder.mark_cold_if_alone();
            builder.call_runtime(routines::string_from_unit(), &[unit], Type::STRING)
        })
    }

    /// `receiver[index]`, for a site that has seen strings.
    pub(super) fn load_character(
        &mut self,
        receiver: Value,
        index: Value,
        profile: Profile,
        mut misses: Misses,
    ) -> Built {
        let string = self.require_kind(receiver, Kinds::STRING, misses.as_deref_mut())?;
        let load = |builder: &mut Self, outside: &mut Vec<Path>| {
            let unit = builder.code_unit(string, index, profile.has(Profile::OUT_OF_BOUNDS).then_some(outside))?;
            builder.string_from_unit(unit)
        };
        self.with_fallback(load, |builder| builder.load_past_end(index, ElementsKind::PackedAny, misses))
    }
}
