//! Intrinsics. Most are calls of the runtime; those that classes and spreads run all the time compile inline.

use super::{Builder, Built};
use crate::routines;
use kickdown_bytecode::{Intrinsic, MAX_LITERAL_VALUES};
use kickdown_ir::{ExitReason, Kinds, Type, Value};
use kickdown_runtime::{Action, Assumption, Attributes, ElementsKind, Key, Protector, Seen, Value as JsValue};

impl Builder<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Built {
        if self.speculates(self.seen() != Seen::NOTHING)?
            && let Some(result) = self.inline_intrinsic(intrinsic, args)?
        {
            return Ok(result);
        }
        let inputs = [&[self.constant(self.code()), self.int(intrinsic as u8)], args].concat();
        self.call_runtime(routines::intrinsic(), &inputs, Type::ANY)
    }

    fn inline_intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Built<Option<Value>> {
        let constant = |index: usize| args.get(index).and_then(|&value| self.as_constant(value));
        let (object, key) = (
            constant(0).and_then(JsValue::as_object),
            constant(1).and_then(Key::from_value).filter(|key| key.as_index().is_none()),
        );
        match (intrinsic, object, key) {
            (Intrinsic::GlobalThis, ..) => {
                let global = self.rt.global();
                Ok(Some(self.constant(global)))
            }
            (Intrinsic::ToObject, ..) if !self.has_failed(ExitReason::WrongType) => {
                self.check_kind(args[0], Kinds::OBJECT).map(Some)
            }
            (Intrinsic::GetPrototypeOf, Some(object), _) => {
                self.check_shapes(args[0], &[object.shape()])?;
                self.assume(Assumption::Layout(object.shape()));
                Ok(Some(self.constant(self.rt.shapes.prototype(object.shape()).map_or(JsValue::NULL, JsValue::from))))
            }
            (Intrinsic::GetSuper, Some(base), Some(key)) => {
                Ok(self.constant_property(base, key)?.map(|value| self.constant(value)))
            }
            (Intrinsic::AddPrivateMethod, _, Some(key)) => self.add_private_method(args[0], key, args[2]),
            (Intrinsic::AppendSpread, ..) => self.append_known(args[0], args[1]),
            (Intrinsic::CallSpread, ..) => {
                self.known_elements(args[2]).map(|spread| self.call(args[0], args[1], &spread, None)).transpose()
            }
            (Intrinsic::ConstructSpread, ..) => {
                self.known_elements(args[2]).map(|spread| self.construct(args[0], args[1], &spread, None)).transpose()
            }
            _ => Ok(None),
        }
    }

    fn add_private_method(&mut self, receiver: Value, key: Key, method: Value) -> Built<Option<Value>> {
        let Some((checked, shapes)) = self.known_shapes(receiver).filter(|(_, shapes)| shapes.len() == 1) else {
            return Ok(None);
        };
        let access = self.rt.describe_addition(shapes[0], key, Attributes::NONE);
        if access.action == Action::Slow {
            return Ok(None);
        }
        self.rely_on(&access, key);
        self.store_described(checked, shapes[0], &access, method).map(|_| Some(self.undefined()))
    }

    /// Spreads one new array into another, by making a third in its place: only registers hold an array that a
    /// literal is still building.
    fn append_known(&mut self, target: Value, source: Value) -> Built<Option<Value>> {
        let both = self
            .known_elements(target)
            .zip(self.known_elements(source))
            .map(|(first, second)| [first, second].concat());
        let Some(elements) =
            both.filter(|all| all.len() <= MAX_LITERAL_VALUES && self.protects(Protector::ArrayIteration))
        else {
            return Ok(None);
        };
        let longer = self.allocate_array_of(ElementsKind::PackedAny, &elements, 0)?;
        self.frame_mut().registers.iter_mut().filter(|value| **value == target).for_each(|value| *value = longer);
        Ok(Some(self.undefined()))
    }
}
