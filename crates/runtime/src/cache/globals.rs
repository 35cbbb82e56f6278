//! Global variables: the lexical bindings, and then the global object.

use super::Case;
use crate::{Access, AccessMode, Action, Attributes, ErrorKind, JsResult, Key, NamedSite, Obj, Runtime, Throw, Value};

impl Runtime {
    /// The object that a global name is looked up in, and what an access to it there does.
    pub fn describe_global(&mut self, mode: AccessMode, key: Key) -> (Obj, Access) {
        let lexicals = self.global_lexicals();
        let holder = if self.find_named(lexicals, key).is_some() { lexicals } else { self.global() };
        let mut access = self.describe_access(mode, holder.shape(), key);
        access.relies_on.push(lexicals.shape());
        (holder, access)
    }

    /// Fills a site. Its case names the holder in a `LoadFrom`, or has the holder's shape for a `StoreUnique`.
    fn cache_global(&mut self, mode: AccessMode, site: &NamedSite) -> Obj {
        let (holder, access) = self.describe_global(mode, site.key);
        self.rely_on(&access, site.key);
        site.first.set(Case { shape: holder.shape(), epoch: self.cache_epoch, action: access.action });
        holder
    }

    #[inline]
    pub fn load_global(&mut self, site: &NamedSite, for_typeof: bool) -> JsResult {
        match site.first.get() {
            Case { action: Action::LoadFrom(holder, slot), epoch, .. }
                if epoch == self.cache_epoch && !holder.slot(slot).get().is_hole() =>
            {
                Ok(holder.slot(slot).get())
            }
            _ => self.load_global_slowly(site, for_typeof),
        }
    }

    #[inline(never)]
    fn load_global_slowly(&mut self, site: &NamedSite, for_typeof: bool) -> JsResult {
        let holder = self.cache_global(AccessMode::Load, site);
        if !for_typeof && !self.has_property(holder, site.key)? {
            return Err(self.not_defined(site.key));
        }
        let value = self.get(holder, site.key)?;
        if value.is_hole() { Err(self.uninitialized_binding(site.key.to_value())) } else { Ok(value) }
    }

    #[inline]
    pub fn store_global(&mut self, site: &NamedSite, value: Value, strict: bool) -> JsResult<()> {
        let case = site.first.get();
        // A binding that is not constant has been initialized.
        if matches!(case.action, Action::StoreUnique(..))
            && let Some(holder) = self.shapes[case.shape].owner()
            && case.store(self, holder.into(), value)
        {
            return Ok(());
        }
        self.store_global_slowly(site, value, strict)
    }

    #[inline(never)]
    fn store_global_slowly(&mut self, site: &NamedSite, value: Value, strict: bool) -> JsResult<()> {
        let (holder, key) = (self.cache_global(AccessMode::Store, site), site.key);
        if let Some(binding) = self.find_named(holder, key).filter(|_| holder == self.global_lexicals()) {
            if holder.slot(binding.slot).get().is_hole() {
                return Err(self.uninitialized_binding(key.to_value()));
            } else if !binding.attributes.has(Attributes::WRITABLE) {
                return Err(self.type_error("Assignment to constant variable."));
            }
        } else if strict && !self.has_property(holder, key)? {
            return Err(self.not_defined(key));
        }
        self.set_uncached(true, holder.into(), key, value, strict)
    }

    #[cold]
    pub(crate) fn not_defined(&mut self, key: Key) -> Throw {
        self.throw_error(ErrorKind::Reference, &format!("{key} is not defined"))
    }
}
