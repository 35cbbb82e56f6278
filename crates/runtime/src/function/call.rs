//! Calling and constructing from Rust.

use crate::{
    AccessMode, BoundFunction, Builtin, Call, Closure, CodeState, Gc, JsResult, Kind, List, NativeFunction, Obj,
    Runtime, ShapeId, Throw, Value, names,
};
use kickdown_bytecode::FunctionKind;

impl Runtime {
    /// The most arguments that a call can have.
    pub const MAX_ARGUMENTS: usize = 1 << 19;

    /// <https://tc39.es/ecma262/#sec-call>
    #[inline]
    pub fn call(&mut self, callee: Value, this: Value, args: &[Value]) -> JsResult {
        if let Some(closure) = callee.to::<Closure>() {
            self.call_closure(closure, this, args, Value::UNDEFINED)
        } else if let Some(native) = callee.to::<NativeFunction>() {
            self.call_native(native, this, args, Value::UNDEFINED)
        } else {
            self.call_other(callee, this, args)
        }
    }

    /// Like [`Runtime::call`], for the call instruction that is running, whose callee an error then names.
    #[inline]
    pub fn call_at_site(&mut self, callee: Value, this: Value, args: &[Value]) -> JsResult {
        if callee.is_callable() {
            self.call(callee, this, args)
        } else {
            Err(self.subject_is_not(callee, "a function"))
        }
    }

    pub fn expect_callable(&mut self, value: Value) -> JsResult {
        if value.is_callable() { Ok(value) } else { Err(self.value_is_not(value, "a function")) }
    }

    #[cold]
    pub fn value_is_not(&mut self, value: Value, what: &str) -> Throw {
        let message = format!("{} is not {what}", self.describe_value(value));
        self.type_error(message)
    }

    /// Names the expression that the running instruction is about.
    #[cold]
    pub fn subject_is_not(&mut self, value: Value, what: &str) -> Throw {
        match self.current_subject() {
            Some(subject) => self.type_error(format!("{subject} is not {what}")),
            None => self.value_is_not(value, what),
        }
    }

    #[inline]
    pub fn call_native(
        &mut self,
        callee: Gc<NativeFunction>,
        this: Value,
        args: &[Value],
        new_target: Value,
    ) -> JsResult {
        self.check_stack()?;
        self.in_realm(callee.realm, |rt| (callee.spec.call)(rt, &Call { callee, this, new_target, args }))
    }

    /// Runs a closure's code. To resume a generator, pass it as `new_target`.
    pub fn call_closure(&mut self, closure: Gc<Closure>, this: Value, args: &[Value], new_target: Value) -> JsResult {
        self.check_stack()?;
        let code = closure.code;
        self.in_realm(code.realm, |rt| {
            if code.state.get() != CodeState::Optimized {
                if !code.is_linked() {
                    rt.link(code)?;
                }
                rt.count_call(closure);
            }
            if code.linked().reads_new_target {
                rt.new_target = new_target;
            }
            match code.state.get() {
                CodeState::Optimized => rt.enter_optimized(closure, this, args),
                _ => rt.interpret(closure, this, args),
            }
        })
    }

    fn call_other(&mut self, callee: Value, this: Value, args: &[Value]) -> JsResult {
        self.check_stack()?;
        if let Some(bound) = callee.to::<BoundFunction>() {
            if bound.args.is_empty() {
                return self.call(bound.target.into(), bound.this, args);
            }
            let args = self.bound_arguments(bound, args)?;
            return self.call(bound.target.into(), bound.this, &args);
        }
        let function = callee.as_object().filter(|object| object.kind() == Kind::CallableExotic);
        match function.zip(function.and_then(Obj::exotic_methods)) {
            Some((function, methods)) => (methods.call)(self, function, this, args),
            None => Err(self.value_is_not(callee, "a function")),
        }
    }

    fn bound_arguments(&mut self, bound: Gc<BoundFunction>, args: &[Value]) -> JsResult<List> {
        let mut all = List::new();
        all.reserve(self, bound.args.len() + args.len())?;
        all.extend(self, &bound.args)?;
        all.extend(self, args)?;
        Ok(all)
    }

    /// <https://tc39.es/ecma262/#sec-construct>. The result is an object.
    pub fn construct(&mut self, callee: Value, args: &[Value], new_target: Value) -> JsResult {
        let Some(function) = callee.as_object().filter(|_| callee.is_constructor()) else {
            return Err(self.value_is_not(callee, "a constructor"));
        };
        if let Some(closure) = function.to::<Closure>() {
            let this = self.receiver_for_construct(closure, new_target)?;
            let result = self.call_closure(closure, this, args, new_target)?;
            return Ok(if result.is_object() { result } else { this });
        } else if let Some(native) = function.to::<NativeFunction>() {
            return self.call_native(native, Value::UNDEFINED, args, new_target);
        }
        self.check_stack()?;
        if let Some(bound) = function.to::<BoundFunction>() {
            let (target, args) = (bound.target.into(), self.bound_arguments(bound, args)?);
            return self.construct(target, &args, if new_target == callee { target } else { new_target });
        }
        (function.exotic_methods().expect("no other kind constructs").construct)(self, function, args, new_target)
    }

    /// Like [`Runtime::construct`], for the instruction that is running.
    pub fn construct_at_site(&mut self, callee: Value, args: &[Value], new_target: Value) -> JsResult {
        if callee.is_constructor() {
            self.construct(callee, args, new_target)
        } else {
            Err(self.subject_is_not(callee, "a constructor"))
        }
    }

    /// What a constructor gets as `this`: a new object, unless it is derived.
    #[inline]
    pub fn receiver_for_construct(&mut self, constructor: Gc<Closure>, new_target: Value) -> JsResult {
        if let Some(receiver) = self.quick_receiver(constructor, new_target) {
            return Ok(receiver);
        }
        let prototype = self.prototype_from_constructor(new_target, Builtin::ObjectPrototype)?;
        Ok(self.new_object_with_prototype(Some(prototype)).into())
    }

    /// Like [`Runtime::receiver_for_construct`], where that changes no shape and runs no script.
    #[inline]
    fn quick_receiver(&mut self, constructor: Gc<Closure>, new_target: Value) -> Option<Value> {
        if constructor.code.info.kind == FunctionKind::DerivedConstructor {
            return Some(Value::UNDEFINED);
        }
        let case = *self.megamorphic.find(AccessMode::Load, ShapeId::of(new_target), names::PROTOTYPE)?;
        let prototype = case.load(self, new_target)?.as_object()?;
        let shape = self.shapes[prototype.shape()].unique.as_ref()?.instance_shape?;
        self.count_instance(shape);
        Some(self.allocate_object(shape, self.inline_capacity(shape)).into())
    }

    /// Prepares for compiled code to call a constructor, and gives its `this`, if that takes no more than allocating.
    #[inline]
    pub fn begin_construct(&mut self, callee: Value, new_target: Value) -> Option<Value> {
        let is_ready = |closure: &Gc<Closure>| {
            closure.code.is_constructor && closure.code.is_linked() && closure.code.realm == self.realm
        };
        let closure = callee.to::<Closure>().filter(is_ready)?;
        let receiver = self.quick_receiver(closure, new_target)?;
        if closure.code.linked().reads_new_target {
            self.new_target = new_target;
        }
        Some(receiver)
    }

    /// A sloppy function's `this`.
    #[inline]
    pub fn coerce_this(&mut self, this: Value) -> Obj {
        match this.as_object() {
            Some(object) => object,
            None => self
                .primitive_prototype(ShapeId::of(this))
                .map(|prototype| self.wrap_primitive(this, prototype))
                .unwrap_or_else(|| self.global()),
        }
    }
}
