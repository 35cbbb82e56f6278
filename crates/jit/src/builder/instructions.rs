//! What each instruction becomes.

use super::{Builder, Built};
use crate::routines;
use kickdown_bytecode::{Comparison, Instruction, Reg, Uses};
use kickdown_ir::{ExitReason, Kinds, Op, Type, Value};
use kickdown_runtime::{AccessMode, Arithmetic, Seen, Unary, Value as JsValue};

impl Builder<'_> {
    fn values(&self, regs: Uses) -> Vec<Value> {
        regs.iter().map(|reg| self.get(reg)).collect()
    }

    pub(super) fn visit(&mut self, instruction: Instruction) -> Built<()> {
        let result = self.build_instruction(instruction)?;
        if let Some((dst, value)) = instruction.destination().zip(result) {
            self.set(dst, value);
        }
        Ok(())
    }

    /// Gives the value for the instruction's destination, unless it has none or has set that itself.
    fn build_instruction(&mut self, instruction: Instruction) -> Built<Option<Value>> {
        use Instruction as I;
        let target = instruction.jump_target(self.frame().pc).unwrap_or_default();
        let nothing = |built: Built<()>| built.map(|()| None);
        Ok(Some(match instruction {
            I::Move { src, .. } => self.get(src),
            I::LoadUndefined { .. } => self.undefined(),
            I::LoadNull { .. } => self.constant(JsValue::NULL),
            I::LoadBoolean { value, .. } => self.constant(value),
            I::LoadHole { .. } => self.constant(JsValue::HOLE),
            I::LoadInt { value, .. } => self.int(value),
            I::LoadConstant { constant, .. } => self.constant(self.linked().constants.element(constant as usize)),
            I::LoadNewTarget { .. } => self.new_target(),
            I::CoerceThis { src, .. } => self.coerce_this(self.get(src))?,

            I::Add { lhs, rhs, .. } => self.binary(Arithmetic::Add, self.get(lhs), self.get(rhs))?,
            I::Sub { lhs, rhs, .. } => self.binary(Arithmetic::Sub, self.get(lhs), self.get(rhs))?,
            I::Mul { lhs, rhs, .. } => self.binary(Arithmetic::Mul, self.get(lhs), self.get(rhs))?,
            I::Div { lhs, rhs, .. } => self.binary(Arithmetic::Div, self.get(lhs), self.get(rhs))?,
            I::Mod { lhs, rhs, .. } => self.binary(Arithmetic::Mod, self.get(lhs), self.get(rhs))?,
            I::Pow { lhs, rhs, .. } => self.binary(Arithmetic::Pow, self.get(lhs), self.get(rhs))?,
            I::BitAnd { lhs, rhs, .. } => self.binary(Arithmetic::BitAnd, self.get(lhs), self.get(rhs))?,
            I::BitOr { lhs, rhs, .. } => self.binary(Arithmetic::BitOr, self.get(lhs), self.get(rhs))?,
            I::BitXor { lhs, rhs, .. } => self.binary(Arithmetic::BitXor, self.get(lhs), self.get(rhs))?,
            I::Shl { lhs, rhs, .. } => self.binary(Arithmetic::Shl, self.get(lhs), self.get(rhs))?,
            I::Sar { lhs, rhs, .. } => self.binary(Arithmetic::Sar, self.get(lhs), self.get(rhs))?,
            I::Shr { lhs, rhs, .. } => self.binary(Arithmetic::Shr, self.get(lhs), self.get(rhs))?,
            I::AddInt { lhs, rhs, .. } => self.binary_with_int(Arithmetic::Add, lhs, rhs)?,
            I::SubInt { lhs, rhs, .. } => self.binary_with_int(Arithmetic::Sub, lhs, rhs)?,
            I::MulInt { lhs, rhs, .. } => self.binary_with_int(Arithmetic::Mul, lhs, rhs)?,
            I::BitAndInt { lhs, rhs, .. } => self.binary_with_int(Arithmetic::BitAnd, lhs, rhs)?,
            I::BitOrInt { lhs, rhs, .. } => self.binary_with_int(Arithmetic::BitOr, lhs, rhs)?,
            I::ShlInt { lhs, rhs, .. } => self.binary_with_int(Arithmetic::Shl, lhs, rhs)?,
            I::SarInt { lhs, rhs, .. } => self.binary_with_int(Arithmetic::Sar, lhs, rhs)?,
            I::ShrInt { lhs, rhs, .. } => self.binary_with_int(Arithmetic::Shr, lhs, rhs)?,
            I::Negate { src, .. } => self.unary(Unary::Negate, self.get(src))?,
            I::BitNot { src, .. } => self.unary(Unary::BitNot, self.get(src))?,
            I::Increment { src, .. } => self.unary(Unary::Increment, self.get(src))?,
            I::Decrement { src, .. } => self.unary(Unary::Decrement, self.get(src))?,
            I::ToNumber { src, .. } => self.unary(Unary::ToNumber, self.get(src))?,
            I::ToNumeric { src, .. } => self.unary(Unary::ToNumeric, self.get(src))?,
            I::ToString { src, .. } => self.convert_to_string(self.get(src))?,
            I::ToPropertyKey { src, object, .. } => self.convert_to_key(self.get(src), self.get(object))?,
            I::Not { src, .. } => {
                let truth = self.emit(Op::ToBoolean, &[self.get(src)]);
                self.not(truth)
            }
            I::TypeOf { src, .. } => self.type_of(self.get(src))?,
            I::Compare { lhs, rhs, op, sense, .. } => {
                let holds = self.comparison(op, self.get(lhs), self.get(rhs))?;
                if sense { holds } else { self.not(holds) }
            }
            I::InstanceOf { value, constructor, site, .. } => {
                self.instance_of(self.get(value), self.get(constructor), site)?
            }

            I::Jump { .. } => return Err(self.jump_forward(target)),
            I::JumpBack { .. } => return Err(self.jump_back(target)),
            I::JumpIfTruthy { src, sense, .. } => {
                let truth = self.truthiness(self.get(src))?;
                return nothing(self.jump_if(truth, sense));
            }
            I::JumpIfUndefined { src, sense, .. } => return self.jump_if_kind(src, Kinds::UNDEFINED, sense),
            I::JumpIfNull { src, sense, .. } => return self.jump_if_kind(src, Kinds::NULL, sense),
            I::JumpIfNullish { src, sense, .. } => return self.jump_if_kind(src, Kinds::NULLISH, sense),
            I::JumpIfHole { src, sense, .. } => return self.jump_if_kind(src, Kinds::HOLE, sense),
            I::JumpIfObject { src, sense, .. } => return self.jump_if_kind(src, Kinds::OBJECT, sense),
            I::JumpIfTypeOf { src, name, sense, .. } => {
                return self.jump_if_kind(src, super::arithmetic::kinds_named(name), sense);
            }
            I::JumpIfLess { lhs, rhs, sense, .. } => return self.jump_if_holds(Comparison::Less, lhs, rhs, sense),
            I::JumpIfLessEqual { lhs, rhs, sense, .. } => {
                return self.jump_if_holds(Comparison::LessEqual, lhs, rhs, sense);
            }
            I::JumpIfGreater { lhs, rhs, sense, .. } => {
                return self.jump_if_holds(Comparison::Greater, lhs, rhs, sense);
            }
            I::JumpIfGreaterEqual { lhs, rhs, sense, .. } => {
                return self.jump_if_holds(Comparison::GreaterEqual, lhs, rhs, sense);
            }
            I::JumpIfEqual { lhs, rhs, sense, .. } => return self.jump_if_holds(Comparison::Equal, lhs, rhs, sense),
            I::JumpIfStrictEqual { lhs, rhs, sense, .. } => {
                return self.jump_if_holds(Comparison::StrictEqual, lhs, rhs, sense);
            }
            I::SwitchInt { src, table } => return nothing(self.switch(src, table)),
            I::Return { src } => return Err(self.return_value(self.get(src))),
            I::Throw { src } => return Err(self.throw(routines::throw(), self.get(src))),
            I::Rethrow { src } => return Err(self.throw(routines::rethrow(), self.get(src))),
            I::CheckInitialized { src, name } => {
                let name = self.constant(self.linked().constants.element(name as usize));
                return nothing(self.throw_if_kind(src, Kinds::HOLE, routines::throw_uninitialized(), name));
            }
            I::CheckCoercible { src } => {
                return nothing(self.throw_if_kind(
                    src,
                    Kinds::NULLISH,
                    routines::throw_not_destructurable(),
                    self.get(src),
                ));
            }

            I::NewContext { parent, layout, .. } => self.new_context(self.get(parent), layout)?,
            I::CopyContext { src, layout, .. } => self.copy_context(self.get(src), layout)?,
            I::LoadSlot { context, depth, slot, .. } => self.load_slot(self.get(context), depth, slot),
            I::InitSlot { context, slot, value } => {
                let field = self.slot_field(slot);
                self.store(self.get(context), field, self.get(value));
                return Ok(None);
            }
            I::StoreSlot { context, depth, slot, value } => {
                return nothing(self.store_slot(self.get(context), depth, slot, self.get(value)));
            }
            I::LoadGlobal { site, for_typeof, .. } => self.load_global(site, for_typeof)?,
            I::StoreGlobal { site, value } => self.store_global(site, self.get(value))?,
            I::NewClosure { context, function, .. } => self.new_closure(self.get(context), function)?,
            I::CreateArguments { mapped, .. } => self.create_arguments(mapped)?,
            I::CreateRest { first, .. } => self.create_rest(first)?,

            I::GetNamed { object, site, .. } => self.get_named(self.get(object), site)?,
            I::SetNamed { object, site, value } => {
                self.put_named(AccessMode::Store, self.get(object), site, self.get(value))?
            }
            I::DefineNamed { object, site, value } => {
                self.put_named(AccessMode::Define, self.get(object), site, self.get(value))?
            }
            I::GetKeyed { object, key, site, .. } => self.get_keyed(self.get(object), self.get(key), site)?,
            I::SetKeyed { object, key, site, value } => {
                self.put_keyed(AccessMode::Store, self.get(object), self.get(key), site, self.get(value))?
            }
            I::DefineKeyed { object, key, site, value } => {
                self.put_keyed(AccessMode::Define, self.get(object), self.get(key), site, self.get(value))?
            }
            I::HasKeyed { object, key, site, .. } => self.has_keyed(self.get(object), self.get(key), site)?,
            I::NewObject { values, literal, .. } => self.object_literal(literal, &self.values(values))?,
            I::NewArray { values, site, .. } => {
                self.array_literal(&self.linked().array_sites[site as usize], &self.values(values))?
            }
            I::NewConstantArray { elements, site, .. } => self.constant_array(elements, site)?,
            I::Append { array, value } => {
                self.call_runtime(routines::append(), &[self.get(array), self.get(value)], Type::VALUE)?
            }
            I::NewRegExp { regexp, .. } => {
                let inputs = [self.constant(self.code()), self.int(regexp)];
                self.call_runtime(routines::new_regexp(), &inputs, super::nodes::PLAIN_OBJECT)?
            }

            I::Call { callee, args, site, .. } => {
                let this = self.undefined();
                self.call_site(self.get(callee), this, &self.values(args), site)?
            }
            I::CallMethod { callee, receiver, args, site, .. } => {
                self.call_site(self.get(callee), self.get(receiver), &self.values(args), site)?
            }
            I::CallApply { apply, function, receiver, arguments, site, .. } => {
                self.call_apply(self.get(apply), self.get(function), self.get(receiver), self.get(arguments), site)?
            }
            I::Construct { callee, new_target, args, site, .. } => self.construct(
                self.get(callee),
                self.get(new_target),
                &self.values(args),
                Some(&self.linked().call_sites[site as usize]),
            )?,
            I::CallIntrinsic { args, intrinsic, .. } => self.intrinsic(intrinsic, &self.values(args))?,

            I::ForInOpen { object, .. } => {
                self.speculates(self.seen() != Seen::NOTHING)?;
                self.call_runtime(routines::for_in_keys(), &[self.get(object)], Type::INTERNAL)?
            }
            I::ForInNext { dst, object, keys, index } => {
                self.for_in_next(dst, self.get(object), self.get(keys), index)?
            }
            I::IteratorCursor { source, .. } => self.iterator_cursor(self.get(source))?,
            I::IteratorOpen { source, cursor, .. } => {
                self.unless_indexed(routines::iterator_open(), self.get(source), self.get(cursor), self.get(source))?
            }
            I::IteratorMethod { iterator, cursor, .. } => self.unless_indexed(
                routines::iterator_method(),
                self.get(iterator),
                self.get(cursor),
                self.get(cursor),
            )?,
            I::IteratorNext { dst, iterator, cursor, site } => {
                self.iterator_next(dst, self.get(iterator), cursor, site)?
            }
            I::IteratorClose { iterator, cursor, throwing } => {
                self.iterator_close(self.get(iterator), self.get(cursor), throwing)?
            }
            I::Suspend { generator, point } => {
                self.suspend(self.get(generator), point);
                return Ok(None);
            }
            I::Resume { generator, .. } => self.resume(generator),
        }))
    }

    fn binary_with_int(&mut self, op: Arithmetic, lhs: Reg, rhs: i32) -> Built {
        let rhs = self.int(rhs);
        self.binary(op, self.get(lhs), rhs)
    }

    fn jump_if_kind(&mut self, src: Reg, kinds: Kinds, sense: bool) -> Built<Option<Value>> {
        let condition = self.is_kind(self.get(src), kinds);
        self.jump_if(condition, sense).map(|()| None)
    }

    fn jump_if_holds(&mut self, op: Comparison, lhs: Reg, rhs: Reg, sense: bool) -> Built<Option<Value>> {
        let condition = self.comparison(op, self.get(lhs), self.get(rhs))?;
        self.jump_if(condition, sense).map(|()| None)
    }

    /// Exits rather than throws, until the interpreter has thrown here.
    fn throw_if_kind(
        &mut self,
        src: Reg,
        kinds: Kinds,
        routine: kickdown_ir::RuntimeFunction,
        input: Value,
    ) -> Built<()> {
        let is_bad = self.is_kind(self.get(src), kinds);
        if !self.seen().has(Seen::UNUSUAL) && !self.is_generic() {
            return self.check(is_bad, false, ExitReason::Hole);
        }
        let is_good = self.not(is_bad);
        self.unless(is_good, |builder| Err(builder.throw(routine, input)))
    }
}
