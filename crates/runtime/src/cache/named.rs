//! Running cached accesses to named properties.

use super::Case;
use crate::shape::Naming;
use crate::{
    AccessMode, AccessorPair, Action, ArrayObject, Attributes, JsResult, Key, NamedSite, Obj, Runtime, ShapeId, Value,
};

/// What is left of an access once the cache has done its part.
pub(crate) enum Outcome {
    Done(Value),
    /// A getter or setter, which the interpreter can call without recursing.
    Call(Value),
}

impl Case {
    /// Loads from a receiver of this case's shape, unless that takes more than reading memory.
    #[inline(always)]
    pub(crate) fn load(&self, rt: &Runtime, receiver: Value) -> Option<Value> {
        // SAFETY: the shape says what the receiver is.
        unsafe {
            let cell = || receiver.as_cell().unwrap_unchecked();
            match self.action {
                Action::LoadOwn(slot) => Some(cell().cast::<crate::Object>().slot(slot).get()),
                Action::LoadFrom(holder, slot) if self.epoch == rt.cache_epoch => Some(holder.slot(slot).get()),
                Action::LoadBinding(binding) => Some(binding.slot(0)),
                Action::ArrayLength => Some(cell().cast::<ArrayObject>().length().into()),
                Action::StringLength => Some(Value::int(cell().cast::<crate::JsString>().len() as i32)),
                Action::Absent if self.epoch == rt.cache_epoch => Some(Value::UNDEFINED),
                _ => None,
            }
        }
    }

    /// Stores into a receiver of this case's shape. Returns whether that was all that it took.
    #[inline(always)]
    pub(crate) fn store(&self, rt: &mut Runtime, receiver: Value, value: Value) -> bool {
        let (target, slot, representation) = match self.action {
            Action::StoreOwn(slot, representation) => (None, slot, representation),
            _ if self.epoch != rt.cache_epoch => return false,
            Action::StoreUnique(slot, representation) => (None, slot, representation),
            Action::Add(target, slot, representation) => (Some(target), slot, representation),
            _ => return false,
        };
        let Some(value) = representation.encode(value) else { return false };
        // SAFETY: only the shapes of objects have these actions.
        let object: Obj = unsafe { receiver.as_cell().unwrap_unchecked().cast() };
        if let Some(target) = target {
            if !object.has_room_for(slot) {
                // Growing may collect, and nothing else need be keeping the new shape alive.
                rt.allocating_shape = target;
                rt.reserve_slot(object, slot);
                rt.allocating_shape = ShapeId::NONE;
            }
            object.set_shape(target);
        }
        object.write_slot(rt, slot, value);
        true
    }

    fn accessor(&self, rt: &Runtime, receiver: Value) -> Option<crate::Gc<AccessorPair>> {
        match self.action {
            Action::Accessor(holder, slot) if self.epoch == rt.cache_epoch => {
                holder.or(receiver.as_object())?.slot(slot).get().to()
            }
            _ => None,
        }
    }

    /// Does a whole access, or finds the accessor to call.
    #[inline(always)]
    fn run(&self, rt: &mut Runtime, mode: AccessMode, receiver: Value, value: Value) -> Option<Outcome> {
        let done = if mode == AccessMode::Load {
            self.load(rt, receiver)
        } else {
            self.store(rt, receiver, value).then_some(value)
        };
        if let Some(result) = done {
            return Some(Outcome::Done(result));
        }
        let pair = self.accessor(rt, receiver)?;
        let function = if mode == AccessMode::Load { pair.getter } else { pair.setter };
        function.is_callable().then_some(Outcome::Call(function))
    }
}

impl Runtime {
    /// Runs an access through a site's cache, or with none through the megamorphic cache. `None` means that the
    /// full algorithm must run.
    #[inline(always)]
    pub(crate) fn access_cached(
        &mut self,
        mode: AccessMode,
        site: Option<&NamedSite>,
        receiver: Value,
        key: Key,
        value: Value,
    ) -> Option<Outcome> {
        let (shape, site) = (ShapeId::of(receiver), site.filter(|site| !site.is_megamorphic()));
        let known = match site {
            Some(site) => site.find(shape),
            None => self.megamorphic.find(mode, shape, key).copied(),
        };
        if let Some(case) = known
            && let Some(outcome) = case.run(self, mode, receiver, value)
        {
            return Some(outcome);
        }
        self.miss(mode, site, receiver, key, value)
    }

    #[inline(never)]
    fn miss(
        &mut self,
        mode: AccessMode,
        site: Option<&NamedSite>,
        receiver: Value,
        key: Key,
        value: Value,
    ) -> Option<Outcome> {
        if let Some(object) = receiver.as_object().filter(|_| crate::object::is_lazy_function_key(key)) {
            self.reify_function(object);
        }
        let shape = ShapeId::of(receiver);
        // A table has too many keys to cache. A primitive's prototype depends on the realm, which only a site implies.
        let is_table = self.shapes[shape].unique.as_ref().is_some_and(|unique| unique.builtin.is_none())
            && !receiver.as_cell()?.has(crate::Object::PROTOTYPE);
        if site.is_none() && (is_table || shape.is_primitive() && self.realms.len() > 1) {
            return None;
        }
        let access = self.describe_access(mode, shape, key);
        self.rely_on(&access, key);
        let case = Case { shape, epoch: self.cache_epoch, action: access.action };
        match site {
            Some(site) => site.record(case),
            None => {
                self.tenure(key.to_value());
                self.megamorphic.record(mode, key, case);
            }
        }
        case.run(self, mode, receiver, value)
    }

    /// A property of any value, through the megamorphic cache. `key` is no index.
    #[inline(always)]
    pub fn get_cached(&mut self, receiver: Value, key: Key) -> JsResult {
        if let Some(cell) = receiver.as_cell()
            && let Some(case) = self.megamorphic.find(AccessMode::Load, ShapeId(cell.shape.get()), key)
            && let Some(value) = case.load(self, receiver)
        {
            return Ok(value);
        }
        self.get_named(None, receiver, key)
    }

    /// An assignment through the megamorphic cache, to a name that the program spells out.
    #[inline(always)]
    pub fn set_cached(&mut self, receiver: Value, key: Key, value: Value, strict: bool) -> JsResult<()> {
        if let Some(cell) = receiver.as_cell()
            && let Some(&case) = self.megamorphic.find(AccessMode::Store, ShapeId(cell.shape.get()), key)
            && case.store(self, receiver, value)
        {
            return Ok(());
        }
        self.set_named(None, receiver, key, value, strict, true)
    }

    #[inline(never)]
    pub fn get_named(&mut self, site: Option<&NamedSite>, receiver: Value, key: Key) -> JsResult {
        match self.access_cached(AccessMode::Load, site, receiver, key, Value::UNDEFINED) {
            Some(Outcome::Done(value)) => Ok(value),
            Some(Outcome::Call(getter)) => self.call(getter, receiver, &[]),
            None => self.get_value(receiver, key),
        }
    }

    /// `is_written` says that the program spells out the name, so that the receiver is unlikely to be a table.
    #[inline(never)]
    pub fn set_named(
        &mut self,
        site: Option<&NamedSite>,
        receiver: Value,
        key: Key,
        value: Value,
        strict: bool,
        is_written: bool,
    ) -> JsResult<()> {
        match self.access_cached(AccessMode::Store, site, receiver, key, value) {
            Some(Outcome::Done(_)) => Ok(()),
            Some(Outcome::Call(setter)) => self.call(setter, receiver, &[value]).map(drop),
            None => self.set_uncached(is_written, receiver, key, value, strict),
        }
    }

    pub(crate) fn set_uncached(
        &mut self,
        is_written: bool,
        receiver: Value,
        key: Key,
        value: Value,
        strict: bool,
    ) -> JsResult<()> {
        self.set_value(receiver, key, value, strict, if is_written { Naming::Written } else { Naming::Computed })
    }

    /// CreateDataPropertyOrThrow on an object, or adding a private name to it.
    pub fn define_named(&mut self, site: Option<&NamedSite>, receiver: Value, key: Key, value: Value) -> JsResult<()> {
        if self.access_cached(AccessMode::Define, site, receiver, key, value).is_some() {
            return Ok(());
        }
        let object = self.to_object(receiver)?;
        if key.is_private() {
            return self.add_private(object, key, value, Attributes::DEFAULT);
        }
        self.create_data_property_or_throw(object, key, value)
    }

    pub(crate) fn add_private(&mut self, object: Obj, key: Key, value: Value, attributes: Attributes) -> JsResult<()> {
        if self.find_named(object, key).is_some() {
            return Err(self.type_error(format!("Cannot initialize {key} twice on the same object")));
        }
        self.add_property(object, key, value, attributes, Naming::Written);
        Ok(())
    }
}
