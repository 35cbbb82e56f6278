//! Contexts, globals, and what a function starts with.

use super::nodes::{CONTEXT, INDEX, PLAIN_OBJECT, VALUE_OR_HOLE};
use super::{Builder, Built};
use crate::deoptimize::UNMADE_ARGUMENTS;
use crate::layout::{self, class};
use crate::routines;
use kickdown_ir::{AliasClass, ExitReason, Field, Kinds, Memory, Op, Parameter, Rep, Type, Value};
use kickdown_runtime::{AccessMode, Action, Assumption, Context, Seen, Value as JsValue};

impl Builder<'_> {
    pub(super) fn next_class(&self) -> AliasClass {
        AliasClass(class::FIRST_NAMED.0 + (self.property_classes.len() + self.slot_classes.len()) as u32)
    }

    pub(super) fn slot_field(&mut self, slot: u32) -> Field {
        let next = self.next_class();
        layout::field(Context::slot_offset(slot), *self.slot_classes.entry(slot).or_insert(next), Memory::Tagged)
    }

    fn ancestor(&mut self, context: Value, depth: u16) -> Value {
        (0..depth).fold(context, |context, _| match self.as_constant(context).and_then(JsValue::to::<Context>) {
            Some(known) => self.constant(known.parent),
            // An allocation's first field is its parent.
            None if matches!(self.graph[context].op, Op::Allocate(_)) => self.graph[context].inputs[0],
            None => self.load(context, layout::CONTEXT_PARENT, CONTEXT),
        })
    }

    pub(super) fn load_slot(&mut self, context: Value, depth: u16, slot: u32) -> Value {
        self.load_slot_of_type(context, depth, slot, VALUE_OR_HOLE)
    }

    pub(super) fn load_slot_of_type(&mut self, context: Value, depth: u16, slot: u32, ty: Type) -> Value {
        let context = self.ancestor(context, depth);
        if let Some(known) = self.as_constant(context).and_then(JsValue::to::<Context>) {
            let (value, shape) = (known.slot(slot), known.shape());
            if !value.is_hole() && !value.is_undefined() && !self.rt.shapes[shape].is_slot_reassigned(slot) {
                self.assume(Assumption::ConstantSlot(shape, slot));
                return self.constant(value);
            }
        }
        let field = self.slot_field(slot);
        self.load(context, field, ty)
    }

    pub(super) fn store_slot(&mut self, context: Value, depth: u16, slot: u32, value: Value) -> Built<()> {
        let (context, field) = (self.ancestor(context, depth), self.slot_field(slot));
        if !self.seen().has(Seen::UNUSUAL) {
            if !self.speculates(self.seen() != Seen::NOTHING)? {
                let slot = self.int(slot);
                return self.call_runtime(routines::reassign_slot(), &[context, slot, value], Type::VALUE).map(drop);
            }
            // Only the interpreter records a reassignment, so this must be the slot's first value.
            let old = self.load(context, field, VALUE_OR_HOLE);
            let is_unset = self.is_kind(old, Kinds::UNDEFINED);
            self.check(is_unset, true, ExitReason::WrongValue)?;
        }
        self.store(context, field, value);
        Ok(())
    }

    pub(super) fn load_global(&mut self, site: u32, for_typeof: bool) -> Built {
        let site = &self.linked().named_sites[site as usize];
        let (holder, access) = self.rt.describe_global(AccessMode::Load, site.key);
        // A binding that has its value never holds the hole again.
        let is_initialized = self.rt.named_value(holder, site.key) != Some(JsValue::HOLE);
        if matches!(access.action, Action::LoadFrom(..)) && is_initialized
            || access.action == Action::Absent && for_typeof
        {
            let holder = self.constant(holder);
            self.rely_on(&access, site.key);
            return self.load_described(holder, &access);
        }
        self.speculates(site.shapes().next().is_some())?;
        let inputs = [self.address(site), self.int(for_typeof)];
        self.call_runtime(routines::load_global(), &inputs, Type::VALUE)
    }

    pub(super) fn store_global(&mut self, site: u32, value: Value) -> Built {
        let site = &self.linked().named_sites[site as usize];
        let (holder, access) = self.rt.describe_global(AccessMode::Store, site.key);
        if self.speculates(site.shapes().next().is_some())? && matches!(access.action, Action::StoreUnique(..)) {
            let (shape, holder) = (holder.shape(), self.constant(holder));
            self.rely_on(&access, site.key);
            return self.store_described(holder, shape, &access, value);
        }
        let inputs = [self.address(site), value, self.int(self.code().info.is_strict)];
        self.call_runtime(routines::store_global(), &inputs, Type::VALUE)
    }

    pub(super) fn new_target(&mut self) -> Value {
        if let Some(call) = &self.frame().call {
            return call.new_target;
        }
        let runtime = self.runtime_address();
        let (new_target, undefined) = (self.load(runtime, layout::NEW_TARGET, Type::VALUE), self.undefined());
        self.pass_new_target(undefined);
        new_target
    }

    pub(super) fn pass_new_target(&mut self, new_target: Value) {
        let runtime = self.runtime_address();
        self.emit(Op::Store { field: layout::NEW_TARGET, barrier: false }, &[runtime, new_target]);
    }

    pub(super) fn coerce_this(&mut self, this: Value) -> Built {
        let seen = if self.is_generic() { Seen::OTHER } else { self.seen() };
        if self.is(this, Kinds::OBJECT) || seen == Seen::OBJECT && self.ty(this).may_be(Kinds::OBJECT) {
            return self.check_kind(this, Kinds::OBJECT);
        } else if self.is(this, Kinds::NULLISH) || seen == Seen::NULLISH && self.ty(this).may_be(Kinds::NULLISH) {
            self.check_kind(this, Kinds::NULLISH)?;
            let global = self.rt.global();
            return Ok(self.constant(global));
        }
        let is_object = self.is_kind(this, Kinds::OBJECT);
        self.choose(
            is_object,
            |b| Ok(b.refine(this, Type::OBJECT)),
            |b| b.call_runtime(routines::coerce_this(), &[this], Type::OBJECT),
        )
    }

    pub(super) fn create_arguments(&mut self, mapped: bool) -> Built {
        let callee = if mapped { self.get(kickdown_bytecode::Reg::CALLEE) } else { self.undefined() };
        let (linked, analysis) = (self.linked(), self.frame().analysis.clone());
        let is_builtin_apply = |&pc: &u32| {
            !Seen(linked.code[pc as usize + 1].get()).has(Seen::UNUSUAL) && !self.history().has_given_up(pc)
        };
        if !linked.bytecode.only_reads_arguments || !analysis.applies.iter().all(is_builtin_apply) {
            return self.make_arguments(callee);
        }
        self.frame_mut().unmade_arguments = Some(callee);
        Ok(self.graph.constant(UNMADE_ARGUMENTS, Rep::Tagged, PLAIN_OBJECT))
    }

    /// A new arguments object for the current frame.
    pub(super) fn make_arguments(&mut self, callee: Value) -> Built {
        if let Some(arguments) = self.frame().call.as_ref().map(|call| call.arguments.clone()) {
            return Ok(self.allocate_arguments(&arguments, callee));
        }
        let inputs = [&[callee], &self.frame_arguments()[..]].concat();
        self.call_runtime(routines::new_frame_arguments(), &inputs, PLAIN_OBJECT)
    }

    /// The address and the number of the compiled function's arguments.
    pub(super) fn frame_arguments(&mut self) -> [Value; 2] {
        [self.parameter(Parameter::Arguments), self.parameter(Parameter::ArgumentCount)]
    }

    pub(super) fn is_unmade_arguments(&self, value: Value) -> bool {
        self.graph[value].op == Op::Constant(UNMADE_ARGUMENTS) && self.graph[value].rep == Rep::Tagged
    }

    pub(super) fn argument_count(&mut self) -> Value {
        match &self.frame().call {
            Some(call) => self.int(call.arguments.len() as u32),
            None => self.parameter(Parameter::ArgumentCount),
        }
    }

    /// An element of the arguments object that was left unmade, for an index that is known to be in range.
    pub(super) fn argument_at(&mut self, index: Value) -> Value {
        let index = if self.as_constant(index).is_some() { index } else { self.refine(index, INDEX) };
        let Some(arguments) = self.frame().call.as_ref().map(|call| call.arguments.clone()) else {
            let (address, nobody) = (self.parameter(Parameter::Arguments), self.undefined());
            let pinned = self.refine(address, Type::INTERNAL);
            return self.load_element(
                nobody,
                pinned,
                index,
                layout::field(0, AliasClass::IMMUTABLE, Memory::Tagged),
                Type::VALUE,
            );
        };
        let last = arguments.last().copied().unwrap_or_else(|| self.undefined());
        arguments.iter().enumerate().rev().skip(1).fold(last, |otherwise, (position, &argument)| {
            let is_this_one = self.compare_int(kickdown_ir::Relation::Equal, index, position as u32);
            self.emit(Op::Select, &[is_this_one, argument, otherwise])
        })
    }

    pub(super) fn create_rest(&mut self, first: u16) -> Built {
        if let Some(rest) =
            self.frame().call.as_ref().map(|call| call.arguments.get(first.into()..).unwrap_or_default().to_vec())
        {
            return self.allocate_array_of(kickdown_runtime::ElementsKind::PackedAny, &rest, 0);
        }
        let inputs = [&[self.int(first)], &self.frame_arguments()[..]].concat();
        self.call_runtime(routines::new_frame_rest(), &inputs, PLAIN_OBJECT)
    }
}
