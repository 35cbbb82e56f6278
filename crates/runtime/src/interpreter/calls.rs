//! Calls.

use super::frames::{Continuation, Return};
use super::{Interpreter, Step, entry};
use crate::{
    CallSite, Closure, CodeState, Gc, Inline, JsResult, NativeFunction, Object, Profile, Runtime, Seen, Value,
};
use kickdown_bytecode::Reg;
use kickdown_bytecode::instructions::layout;

impl Value {
    /// What the compiler knows of this value, if it is a built-in of the main realm.
    #[inline]
    pub fn inline_builtin(self) -> Option<Inline> {
        self.to::<NativeFunction>().filter(|native| native.realm == crate::RealmId::MAIN)?.spec.inline
    }
}

/// Any call that takes no interpreter frame of this loop's.
#[inline(never)]
fn call_outside(rt: &mut Runtime, callee: Value, this: Value, args: &[Value]) -> JsResult {
    match callee.to::<Closure>() {
        Some(closure) if closure.code.state.get() == CodeState::Optimized && closure.code.realm == rt.realm => {
            rt.enter_optimized(closure, this, args)
        }
        _ => rt.call_at_site(callee, this, args),
    }
}

#[inline(never)]
fn call_native(rt: &mut Runtime, site: &CallSite, native: Gc<NativeFunction>, this: Value, args: &[Value]) -> JsResult {
    if native.spec.inline.is_none() {
        return rt.call_native(native, this, args, Value::UNDEFINED);
    }
    site.arguments.update(|seen| args.iter().fold(seen, |seen, &value| seen | Seen::of(value)));
    let note_receiver = || {
        let Some(object) = this.as_object() else { return };
        let shared = if object.header().has(Object::COPY_ON_WRITE) { Profile::COPY_ON_WRITE } else { Profile::EMPTY };
        site.receivers.update(|profile| profile | Profile::of(object.elements_kind()) | shared);
    };
    note_receiver();
    let result = rt.call_native(native, this, args, Value::UNDEFINED)?;
    note_receiver();
    Ok(note_new_array(rt, site, native.into(), result))
}

#[inline(never)]
fn construct_outside(rt: &mut Runtime, site: &CallSite, callee: Value, args: &[Value], new_target: Value) -> JsResult {
    let result = rt.construct_at_site(callee, args, new_target)?;
    Ok(note_new_array(rt, site, callee, result))
}

/// Makes a call of `Array` an allocation site.
#[inline]
fn note_new_array(rt: &mut Runtime, site: &CallSite, callee: Value, result: Value) -> Value {
    if let Some(array) = result.to().filter(|_| matches!(callee.inline_builtin(), Some(Inline::Array))) {
        let site = rt.array_site(&site.array_site);
        rt.attach_to_site(array, site);
    }
    result
}

impl Interpreter<'_> {
    /// The callee, if this loop can run it.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn interpretable(&mut self, callee: Value) -> JsResult<Option<Gc<Closure>>> {
        let Some(closure) = callee.to::<Closure>().filter(|closure| closure.code.realm == self.rt.realm) else {
            return Ok(None);
        };
        if !closure.code.is_linked() {
            self.rt.link(closure.code)?;
        }
        if closure.code.state.get() == CodeState::Interpreted {
            self.rt.count_call(closure);
        }
        Ok((closure.code.state.get() == CodeState::Interpreted).then_some(closure))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn enter(
        &mut self,
        closure: Gc<Closure>,
        this: Value,
        args: &[Value],
        continuation: Continuation,
        result: Reg,
    ) -> Step {
        // Recursion can go on for ever without a loop.
        self.rt.check_stack()?;
        self.frame = self.rt.push_frame(closure, this, args, Return { continuation, pc: self.next, result })?;
        self.next = self.pc();
        Ok(())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn invoke(
        &mut self,
        callee: Value,
        this: Value,
        args: &[Value],
        continuation: Continuation,
        dst: Reg,
    ) -> Step {
        if let Some(closure) = self.interpretable(callee)? {
            return self.enter(closure, this, args, continuation, dst);
        }
        let result = call_outside(self.rt, callee, this, args)?;
        if continuation == Continuation::Discard { Ok(()) } else { self.set(dst, result) }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn call(&mut self, dst: Reg, callee: Value, this: Value, args: &[Value], site: u32) -> Step {
        let site = entry(&self.linked().call_sites, site);
        site.record(self.rt, callee);
        if let Some(native) = callee.to::<NativeFunction>() {
            let result = call_native(self.rt, site, native, this, args)?;
            return self.set(dst, result);
        }
        self.invoke(callee, this, args, Continuation::Store, dst)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn call_apply(&mut self, i: layout::CallApply) -> Step {
        let (apply, function) = (self.get(i.apply), self.get(i.function));
        self.note(if matches!(apply.inline_builtin(), Some(Inline::FunctionApply)) {
            Seen::RAN
        } else {
            Seen::UNUSUAL
        });
        entry(&self.linked().call_sites, i.site).record(self.rt, function);
        let result = call_outside(self.rt, apply, function, &[self.get(i.receiver), self.get(i.arguments)])?;
        self.set(i.dst, result)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn construct(&mut self, i: layout::Construct) -> Step {
        let (callee, new_target, args) = (self.get(i.callee), self.get(i.new_target), self.range(i.args));
        let site = entry(&self.linked().call_sites, i.site);
        site.record(self.rt, callee);
        if callee.to::<Closure>().is_some_and(|closure| closure.code.is_constructor)
            && let Some(closure) = self.interpretable(callee)?
        {
            let this = self.rt.receiver_for_construct(closure, new_target)?;
            if closure.code.linked().reads_new_target {
                self.rt.new_target = new_target;
            }
            return self.enter(closure, this, args, Continuation::Construct, i.dst);
        }
        let result = construct_outside(self.rt, site, callee, args, new_target)?;
        self.set(i.dst, result)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn call_intrinsic(&mut self, i: layout::CallIntrinsic) -> Step {
        self.note(Seen::RAN);
        let result = self.rt.call_intrinsic(i.intrinsic, self.code(), self.range(i.args))?;
        self.set(i.dst, result)
    }
}
