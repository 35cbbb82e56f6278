//! Properties, elements and literals.

use super::frames::Continuation;
use super::{Interpreter, Step, entry};
use crate::cache::Outcome;
use crate::{AccessMode, JsResult, NamedSite, Runtime, Seen, ShapeId, Value};
use kickdown_bytecode::Reg;
use kickdown_bytecode::instructions::layout;

#[inline(never)]
fn load(rt: &mut Runtime, site: &NamedSite, receiver: Value) -> JsResult<Outcome> {
    let cached = rt.access_cached(AccessMode::Load, Some(site), receiver, site.key, Value::UNDEFINED);
    cached.map_or_else(|| rt.get_value(receiver, site.key).map(Outcome::Done), Ok)
}

#[inline(never)]
fn store(rt: &mut Runtime, site: &NamedSite, receiver: Value, value: Value, strict: bool) -> JsResult<Outcome> {
    let cached = rt.access_cached(AccessMode::Store, Some(site), receiver, site.key, value);
    cached.map_or_else(|| rt.set_uncached(true, receiver, site.key, value, strict).map(|()| Outcome::Done(value)), Ok)
}

#[cfg_attr(not(unoptimized), inline(always))]
fn has_first_shape(site: &NamedSite, receiver: Value) -> bool {
    receiver.as_cell().is_some_and(|cell| ShapeId(cell.shape.get()) == site.first.get().shape)
}

impl Interpreter<'_> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn get_named(&mut self, i: layout::GetNamed) -> Step {
        let (site, receiver) = (entry(&self.linked().named_sites, i.site), self.get(i.object));
        if has_first_shape(site, receiver)
            && let Some(value) = site.first.get().load(self.rt, receiver)
        {
            return self.set(i.dst, value);
        }
        match load(self.rt, site, receiver)? {
            Outcome::Done(value) => self.set(i.dst, value),
            Outcome::Call(getter) => self.invoke(getter, receiver, &[], Continuation::Store, i.dst),
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn set_named(&mut self, i: layout::SetNamed) -> Step {
        let (site, receiver, value) =
            (entry(&self.linked().named_sites, i.site), self.get(i.object), self.get(i.value));
        if has_first_shape(site, receiver) && site.first.get().store(self.rt, receiver, value) {
            return Ok(());
        }
        let strict = self.is_strict();
        match store(self.rt, site, receiver, value, strict)? {
            Outcome::Done(_) => Ok(()),
            Outcome::Call(setter) => {
                let args = self.range(kickdown_bytecode::Uses { first: i.value, count: 1 });
                self.invoke(setter, receiver, args, Continuation::Discard, Reg(0))
            }
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn define_named(&mut self, i: layout::DefineNamed) -> Step {
        let site = entry(&self.linked().named_sites, i.site);
        self.rt.define_named(Some(site), self.get(i.object), site.key, self.get(i.value))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn get_keyed(&mut self, i: layout::GetKeyed) -> Step {
        let site = entry(&self.linked().keyed_sites, i.site);
        let value = self.rt.get_keyed(Some(site), self.get(i.object), self.get(i.key))?;
        self.set(i.dst, value)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn set_keyed(&mut self, i: layout::SetKeyed) -> Step {
        let site = entry(&self.linked().keyed_sites, i.site);
        self.rt.set_keyed(Some(site), self.get(i.object), self.get(i.key), self.get(i.value), self.is_strict())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn define_keyed(&mut self, i: layout::DefineKeyed) -> Step {
        let site = entry(&self.linked().keyed_sites, i.site);
        self.rt.define_keyed(Some(site), self.get(i.object), self.get(i.key), self.get(i.value))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn has_keyed(&mut self, i: layout::HasKeyed) -> Step {
        let site = entry(&self.linked().keyed_sites, i.site);
        let result = self.rt.has_keyed(Some(site), self.get(i.object), self.get(i.key))?;
        self.set(i.dst, result)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn new_object(&mut self, i: layout::NewObject) -> Step {
        let object = self.rt.new_object_literal(self.code(), i.literal, self.range(i.values));
        self.set(i.dst, object)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn new_array(&mut self, i: layout::NewArray) -> Step {
        let site = self.rt.array_site(entry(&self.linked().array_sites, i.site));
        let array = self.rt.new_array_at(site, self.range(i.values));
        self.set(i.dst, array)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn new_constant_array(&mut self, i: layout::NewConstantArray) -> Step {
        let array = self.rt.new_constant_array(self.code(), i.elements, i.site)?;
        self.set(i.dst, array)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn append(&mut self, i: layout::Append) -> Step {
        self.rt.append(self.get(i.array).to().expect("the emitter's operand"), self.get(i.value))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn new_regexp(&mut self, i: layout::NewRegExp) -> Step {
        self.note(Seen::RAN);
        let regexp = self.rt.new_regexp_literal(self.code(), i.regexp)?;
        self.set(i.dst, regexp)
    }
}
