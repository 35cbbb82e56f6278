//! Calls and `new`.

use super::flow::Arms;
use super::nodes::{CONTEXT, FUNCTION, VALUE_OR_HOLE};
use super::{Builder, Built, Path};
use crate::{layout, routines};
use kickdown_bytecode::FunctionKind;
use kickdown_ir::{Callee, ExitReason, Kinds, Op, Relation, Type, Value};
use kickdown_runtime::{
    BoundFunction, Builtin, CallSite, CallTarget, Closure, Code, Gc, Inline, Kind, NativeFunction, RealmId,
    Value as JsValue, names,
};

/// A call through a phi of up to this many known functions branches to each.
const MAX_POLYMORPHIC_CALLEES: usize = 4;

/// A closure whose code is known.
#[derive(Clone, Copy)]
pub struct KnownClosure {
    pub value: Value,
    pub code: Gc<Code>,
}

impl Builder<'_> {
    fn known_closure(&self, value: Value) -> Option<KnownClosure> {
        let made_here = self.closures.get(&self.graph.identity(value)).map(|&(code, _)| code);
        let code = made_here.or_else(|| Some(self.as_constant(value)?.to::<Closure>()?.code))?;
        Some(KnownClosure { value, code })
    }

    pub(super) fn closure_context(&mut self, closure: Value) -> Value {
        match (
            self.as_constant(closure).and_then(JsValue::to::<Closure>),
            self.closures.get(&self.graph.identity(closure)),
        ) {
            (Some(known), _) => self.constant(known.context),
            (_, Some(&(_, context))) => context,
            _ => self.load(closure, layout::CLOSURE_CONTEXT, CONTEXT),
        }
    }

    /// The callee, checked to be what the site has always called.
    fn check_callee(&mut self, callee: Value, site: &CallSite) -> Built {
        let target = site.target();
        let speculates = self.speculates(site.count.get() > 0)?;
        if !speculates || self.as_constant(callee).is_some() || self.known_closure(callee).is_some() {
            return Ok(callee);
        }
        match target {
            CallTarget::Function(expected) => self.check_value(callee, expected, ExitReason::WrongCallee),
            CallTarget::Code(code) => {
                let cell = self.check_kind(callee, Kinds::CELL)?;
                let kind = self.load(cell, layout::KIND, Type::ANY);
                let is_closure = self.compare_int(Relation::Equal, kind, Kind::Closure as u8);
                let closure = self.check_that(is_closure, true, ExitReason::WrongCallee, cell, FUNCTION)?;
                let actual = self.load(closure, layout::CLOSURE_CODE, Type::INTERNAL);
                let is_same = self.is_same(actual, code);
                let closure = self.check_that(is_same, true, ExitReason::WrongCallee, closure, FUNCTION)?;
                // A new identity, since the fact holds only past the check.
                let pinned = self.place(kickdown_ir::Node::new(Op::Select, &[is_same, closure, closure], FUNCTION));
                let context = self.load(closure, layout::CLOSURE_CONTEXT, CONTEXT);
                self.closures.insert(pinned, (code, context));
                Ok(pinned)
            }
            CallTarget::None | CallTarget::Many => Ok(callee),
        }
    }

    pub(super) fn call_site(&mut self, callee: Value, this: Value, args: &[Value], site: u32) -> Built {
        let site = &self.linked().call_sites[site as usize];
        let callee = self.check_callee(callee, site)?;
        self.call(callee, this, args, Some(site))
    }

    /// Completes the current instruction with a call. `site` is its own, if it has one.
    pub(super) fn call(&mut self, callee: Value, this: Value, args: &[Value], site: Option<&CallSite>) -> Built {
        if let Some(closure) = self.known_closure(callee) {
            let undefined = self.undefined();
            return self.call_closure(closure, this, args, undefined, site);
        }
        let constant = self.as_constant(callee);
        if let Some(bound) = constant
            .and_then(JsValue::to::<BoundFunction>)
            .filter(|bound| bound.args.len() < 16 && bound.target.kind() != Kind::Bound)
        {
            let (target, this) = (self.constant(bound.target), self.constant(bound.this));
            let args: Vec<_> =
                bound.args.iter().map(|&value| self.constant(value)).chain(args.iter().copied()).collect();
            return self.call(target, this, &args, site);
        } else if let Some(native) = constant.and_then(JsValue::to::<NativeFunction>) {
            if let Some(inline) = JsValue::from(native).inline_builtin().filter(|_| !self.is_generic())
                && let Some(result) = self.inline_builtin(inline, this, args, site)?
            {
                return Ok(result);
            }
            return self.call_runtime(routines::call_native(), &[&[callee, this], args].concat(), Type::VALUE);
        }
        match self.possible_callees(callee) {
            Some(callees) => self.call_each(callee, &callees, this, args, site),
            None => {
                self.emit_call(Op::CallScript(Callee::Unknown), &[&[callee, this], args].concat(), Type::VALUE, None)
            }
        }
    }

    /// The functions that a polymorphic method load has just chosen among.
    fn possible_callees(&self, callee: Value) -> Option<Vec<JsValue>> {
        let node = &self.graph[callee];
        // A loop's phi has the widest type, and does not have all of its inputs yet.
        if node.op != Op::Phi || !node.ty.is(FUNCTION) {
            return None;
        }
        let mut callees = Vec::new();
        for &input in &node.inputs {
            let function = self.as_constant(input)?;
            callees.extend((!callees.contains(&function)).then_some(function));
        }
        (callees.len() <= MAX_POLYMORPHIC_CALLEES).then_some(callees)
    }

    fn call_each(
        &mut self,
        callee: Value,
        callees: &[JsValue],
        this: Value,
        args: &[Value],
        site: Option<&CallSite>,
    ) -> Built {
        let mut arms = Arms::new();
        for (index, &function) in callees.iter().enumerate() {
            let is_this_one = (index < callees.len() - 1).then(|| self.is_same(callee, function));
            let others = is_this_one.and_then(|condition| self.fork(condition, true));
            let function = self.constant(function);
            self.arm(&mut arms, |builder| builder.call(function, this, args, site));
            self.path = others;
        }
        self.join(arms)
    }

    /// For `new`, `this` is the new object unless the constructor is derived.
    fn call_closure(
        &mut self,
        closure: KnownClosure,
        this: Value,
        args: &[Value],
        new_target: Value,
        site: Option<&CallSite>,
    ) -> Built {
        let (code, is_construct) = (closure.code, !self.is(new_target, Kinds::UNDEFINED));
        let receiver = is_construct.then_some(this);
        let result = if let Some(frequency) = self.inlining_frequency(code, args.len(), site) {
            self.inline(closure, this, args, new_target, frequency)?
        } else {
            let mut callee = Callee::Unknown;
            if code.is_linked() {
                self.constant(code);
                callee = Callee::Known {
                    entry: code.direct_entry.as_ptr() as usize,
                    parameter_count: code.linked().parameter_count,
                };
            }
            if is_construct && code.linked().reads_new_target {
                self.pass_new_target(new_target);
            }
            self.emit_call(Op::CallScript(callee), &[&[closure.value, this], args].concat(), Type::VALUE, receiver)?
        };
        if !is_construct || code.info.kind == FunctionKind::DerivedConstructor {
            return Ok(result);
        }
        self.constructed(result, this)
    }

    /// What `new` gives when its constructor returns `result`.
    fn constructed(&mut self, result: Value, this: Value) -> Built {
        let is_object = self.is_kind(result, Kinds::OBJECT);
        self.choose(is_object, |builder| Ok(builder.refine(result, Type::OBJECT)), |_| Ok(this))
    }

    pub(super) fn construct(
        &mut self,
        callee: Value,
        new_target: Value,
        args: &[Value],
        site: Option<&CallSite>,
    ) -> Built {
        let checked = site.map_or(Ok(callee), |site| self.check_callee(callee, site))?;
        let new_target = if new_target == callee { checked } else { new_target };
        if let Some(closure) = self
            .known_closure(checked)
            .filter(|known| known.code.is_constructor && known.code.is_linked() && known.code.realm == RealmId::MAIN)
            && let Some(this) = self.receiver_for(closure.code, new_target)?
        {
            return self.call_closure(closure, this, args, new_target, site);
        } else if matches!(self.as_constant(checked).and_then(JsValue::inline_builtin), Some(Inline::Array))
            && new_target == checked
            && !self.is_generic()
            && let Some(site) = site
            && let Some(array) = self.construct_array(args, site)?
        {
            return Ok(array);
        }
        let call_directly = |builder: &mut Self, misses: &mut Vec<Path>| {
            let is_native = builder.as_constant(checked).is_some_and(|known| known.to::<Closure>().is_none());
            let this = if is_native {
                builder.constant(JsValue::HOLE)
            } else {
                builder.call_runtime(routines::begin_construct(), &[checked, new_target], VALUE_OR_HOLE)?
            };
            let this = builder.require_kind(this, Kinds::OBJECT | Kinds::UNDEFINED, Some(misses))?;
            let result = builder.emit_call(
                Op::CallScript(Callee::Unknown),
                &[&[checked, this], args].concat(),
                Type::VALUE,
                Some(this),
            )?;
            builder.constructed(result, this)
        };
        self.with_fallback(call_directly, |builder| {
            builder.call_runtime(routines::construct(), &[&[checked, new_target], args].concat(), Type::OBJECT)
        })
    }

    /// What a constructor gets as `this`, if that can be made inline.
    fn receiver_for(&mut self, code: Gc<Code>, new_target: Value) -> Built<Option<Value>> {
        if code.info.kind == FunctionKind::DerivedConstructor {
            return Ok(Some(self.undefined()));
        }
        let Some(function) = self.as_constant(new_target).and_then(JsValue::as_object).filter(|_| !self.is_generic())
        else {
            return Ok(None);
        };
        let Some(prototype) = self.constant_property(function, names::PROTOTYPE)?.and_then(JsValue::as_object) else {
            return Ok(None);
        };
        let shape = self.rt.instance_shape(Some(prototype));
        self.rt.settle_inline_capacity(shape);
        Ok(Some(self.allocate_plain(shape, self.rt.inline_capacity(shape), &[])))
    }

    pub(super) fn call_apply(
        &mut self,
        apply: Value,
        function: Value,
        this: Value,
        arguments: Value,
        site: u32,
    ) -> Built {
        if !self.is_unmade_arguments(arguments) {
            return self.call(apply, function, &[this, arguments], None);
        }
        let (site, prototype) = (&self.linked().call_sites[site as usize], self.rt.builtin(Builtin::FunctionPrototype));
        let apply_key = self.rt.key("apply");
        let builtin = self
            .rt
            .own_data(prototype, apply_key)
            .filter(|found| matches!(found.inline_builtin(), Some(Inline::FunctionApply)));
        // With any other function, the interpreter makes the arguments object and records that it is needed.
        let Some(builtin) = builtin else { return Err(self.exit(ExitReason::WrongCallee)) };
        self.check_value(apply, builtin, ExitReason::WrongCallee)?;
        let function = self.check_callee(function, site)?;
        match self.frame().call.as_ref().map(|call| call.arguments.clone()) {
            Some(args) => self.call(function, this, &args, Some(site)),
            None => {
                let inputs = [&[function, this], &self.frame_arguments()[..]].concat();
                self.call_runtime(routines::forward_arguments(), &inputs, Type::VALUE)
            }
        }
    }
}
