//! Built-in functions that compile inline. Each gives `None` to be called like any other.

use super::elements::KindRange;
use super::{Builder, Built, Path};
use crate::{layout, routines};
use kickdown_ir::{CallEffects, ExitReason, Kinds, NumberOp, NumberUnary, Op, Relation, RuntimeFunction, Type, Value};
use kickdown_runtime::{CallSite, ElementsKind, Inline, JsString, Kind, Value as JsValue};

impl Builder<'_> {
    pub(super) fn inline_builtin(
        &mut self,
        inline: Inline,
        this: Value,
        args: &[Value],
        site: Option<&CallSite>,
    ) -> Built<Option<Value>> {
        let undefined = self.undefined();
        let [first, second] = [0, 1].map(|index| args.get(index).copied().unwrap_or(undefined));
        Ok(Some(match inline {
            Inline::FunctionCall => self.call(this, first, args.get(1..).unwrap_or_default(), None)?,
            Inline::FunctionApply if self.is(second, Kinds::NULLISH) => self.call(this, first, &[], None)?,
            Inline::FunctionApply => {
                return self.known_elements(second).map(|args| self.call(this, first, &args, None)).transpose();
            }
            Inline::HasOwnProperty => return self.has_enumerated(this, first),
            Inline::Array => return site.map_or(Ok(None), |site| self.construct_array(args, site)),
            Inline::ArrayPush | Inline::ArrayPop | Inline::ArrayShift | Inline::ArrayIndexOf => {
                return site.map_or(Ok(None), |site| self.array_method(inline, this, args, site.receivers.get()));
            }
            // These guard their operands' types with no feedback, so one failure ends the guessing.
            _ if self.has_failed(ExitReason::WrongType) => return Ok(None),
            Inline::ArrayIsArray => self.is_array(first)?,
            Inline::TypedArrayLength => return self.typed_array_length(this),
            Inline::StringCharCodeAt | Inline::StringCharAt if self.has_failed(ExitReason::NotInt32) => {
                return Ok(None);
            }
            Inline::StringCharCodeAt => self.character_at(this, args, f64::NAN.into(), |_, unit| Ok(unit))?,
            Inline::StringCharAt => self.character_at(this, args, JsString::EMPTY.into(), Builder::string_from_unit)?,
            Inline::StringFromCharCode if args.len() != 1 => return Ok(None),
            Inline::StringFromCharCode => {
                let number = self.math_operand(first)?;
                let unit = self.with_int(NumberOp::BitAnd, number, u16::MAX);
                self.string_from_unit(unit)?
            }
            Inline::MathAbs => self.math_unary(NumberUnary::Abs, first)?,
            Inline::MathCeil => self.math_unary(NumberUnary::Ceil, first)?,
            Inline::MathFloor => self.math_unary(NumberUnary::Floor, first)?,
            Inline::MathRound => self.math_unary(NumberUnary::Round, first)?,
            Inline::MathTrunc => self.math_unary(NumberUnary::Trunc, first)?,
            Inline::MathSqrt => self.math_unary(NumberUnary::Sqrt, first)?,
            Inline::MathFround => self.math_unary(NumberUnary::Fround, first)?,
            Inline::MathClz32 => self.math_unary(NumberUnary::Clz32, first)?,
            Inline::MathImul => self.math_fold(NumberOp::Imul, &[first, second])?,
            Inline::MathPow => self.math_fold(NumberOp::Pow, &[first, second])?,
            Inline::MathMin | Inline::MathMax if args.is_empty() => return Ok(None),
            Inline::MathMin => self.math_extreme(NumberOp::Min, args, site)?,
            Inline::MathMax => self.math_extreme(NumberOp::Max, args, site)?,
            Inline::MathUnary(routine) => self.math_routine(routine as *const (), &[first])?,
            Inline::MathBinary(routine) => self.math_routine(routine as *const (), &[first, second])?,
            Inline::MathRandom(routine) => {
                let pure = routines::float_routine("random", routine as *const (), 0);
                let routine = RuntimeFunction {
                    takes_runtime: true,
                    effects: CallEffects::Writes(&[layout::class::RANDOM]),
                    ..pure
                };
                self.call_runtime(
                    routine,
                    &[],
                    Type { kinds: Kinds::INTEGER | Kinds::FRACTION, min: 0.0, max: 1.0f64.next_down() },
                )?
            }
        }))
    }

    fn math_operand(&mut self, value: Value) -> Built {
        let checked =
            if self.is(value, Kinds::NUMBER | Kinds::ODDBALL) { value } else { self.check_kind(value, Kinds::NUMBER)? };
        Ok(self.emit(Op::OddballToNumber, &[checked]))
    }

    fn math_unary(&mut self, op: NumberUnary, value: Value) -> Built {
        let number = self.math_operand(value)?;
        Ok(self.emit(Op::NumberUnary(op), &[number]))
    }

    fn math_fold(&mut self, op: NumberOp, args: &[Value]) -> Built {
        let first = self.math_operand(args[0])?;
        args[1..]
            .iter()
            .try_fold(first, |result, &next| self.math_operand(next).map(|next| self.number(op, result, next)))
    }

    fn math_extreme(&mut self, op: NumberOp, args: &[Value], site: Option<&CallSite>) -> Built {
        if site.is_none_or(|site| site.arguments.get() != kickdown_runtime::Seen::INT32)
            || self.has_failed(ExitReason::NotInt32)
        {
            return self.math_fold(op, args);
        }
        let ints = args.iter().map(|&value| self.check_int32(value)).collect::<Built<Vec<_>>>()?;
        self.math_fold(op, &ints)
    }

    fn math_routine(&mut self, address: *const (), args: &[Value]) -> Built {
        let numbers = args.iter().map(|&value| self.math_operand(value)).collect::<Built<Vec<_>>>()?;
        self.call_runtime(routines::float_routine("math", address, args.len()), &numbers, Type::NUMBER)
    }

    /// `charAt` or `charCodeAt`, which gives `outside` for an index out of range.
    fn character_at(
        &mut self,
        this: Value,
        args: &[Value],
        outside: JsValue,
        convert: fn(&mut Self, Value) -> Built,
    ) -> Built {
        let string = self.check_kind(this, Kinds::STRING)?;
        let index = match args.first() {
            Some(&index) => self.check_int32(index)?,
            None => self.int(0),
        };
        let may_be_outside = self.has_failed(ExitReason::OutOfBounds);
        let load = |builder: &mut Self, misses: &mut Vec<Path>| {
            let unit = builder.code_unit(string, index, may_be_outside.then_some(misses))?;
            convert(builder, unit)
        };
        self.with_fallback(load, |builder| Ok(builder.constant(outside)))
    }

    fn is_array(&mut self, value: Value) -> Built {
        let (is_cell, no) = (self.is_kind(value, Kinds::CELL), self.constant(false));
        let test = |builder: &mut Self| {
            let cell = builder.refine(value, Type::of(Kinds::CELL));
            let kind = builder.load(cell, layout::KIND, Type::ANY);
            let is_proxy = builder.compare_int(Relation::Equal, kind, Kind::Exotic as u8);
            builder.check(is_proxy, false, ExitReason::WrongType)?;
            let is_proxy = builder.compare_int(Relation::Equal, kind, Kind::CallableExotic as u8);
            builder.check(is_proxy, false, ExitReason::WrongType)?;
            Ok(builder.compare_int(Relation::Equal, kind, Kind::Array as u8))
        };
        self.choose(is_cell, test, |_| Ok(no))
    }

    fn typed_array_length(&mut self, this: Value) -> Built<Option<Value>> {
        if self.has_failed(ExitReason::WrongElementsKind) {
            return Ok(None);
        }
        let constant = self.as_constant(this).and_then(JsValue::as_object).map(|object| object.elements_kind());
        let range = match constant.filter(|kind| kind.element_type().is_some()) {
            Some(kind) => KindRange { first: kind, last: kind },
            None => KindRange { first: ElementsKind::Int8, last: ElementsKind::BigUint64 },
        };
        self.for_each_range(this, &[range], false, None, |builder, array, range, _| builder.element_count(array, range))
            .map(Some)
    }
}
