//! Accesses whose key is a value. With a site, each records what it saw.

use crate::{
    AccessMode, Action, ArrayObject, Attributes, ElementsKind, JsResult, Key, KeyedSite, Obj, Object, Profile,
    Property, Protector, Runtime, TypedArray, Value,
};

#[inline(always)]
fn note(site: Option<&KeyedSite>, profile: Profile) {
    if let Some(site) = site {
        site.note(profile);
    }
}

impl Runtime {
    #[inline(always)]
    pub fn get_keyed(&mut self, site: Option<&KeyedSite>, receiver: Value, key: Value) -> JsResult {
        if let Some((cell, index)) = receiver.as_cell().zip(key.as_int()) {
            let kind = ElementsKind::of(&cell);
            // SAFETY: the kind says what the cell is.
            let value = unsafe {
                if kind.is_array() {
                    cell.cast::<ArrayObject>().element(index as usize)
                } else if kind.element_type().is_some() {
                    cell.cast::<TypedArray>().element(self, index as usize).unwrap_or(Value::HOLE)
                } else {
                    Value::HOLE
                }
            };
            if !value.is_hole() {
                note(site, Profile::of(kind));
                return Ok(value);
            }
        }
        self.get_keyed_slowly(site, receiver, key)
    }

    #[inline(never)]
    fn get_keyed_slowly(&mut self, site: Option<&KeyedSite>, receiver: Value, key: Value) -> JsResult {
        if let Some(index) = key.as_exact_int() {
            note(site, self.profile_index(receiver, index));
        }
        let key = self.key_for_access(site, receiver, key)?;
        if key.as_index().is_some() {
            return self.get_value(receiver, key);
        }
        if let Some(cache) = site.and_then(|site| site.cache_for(self, key)) {
            return self.get_named(Some(cache), receiver, key);
        }
        match self.table_entry(receiver, key) {
            Some((table, Some(property))) => Ok(table.slot(property.slot).get()),
            Some((table, None)) => self.get(table, key),
            None => self.get_cached(receiver, key),
        }
    }

    /// For an object used as a table, which no cache would help: the object, and its plain data property if it has one.
    #[inline(always)]
    fn table_entry(&self, receiver: Value, key: Key) -> Option<(Obj, Option<Property>)> {
        let object = receiver.as_object()?;
        let shape = Some(&self.shapes[object.shape()]).filter(|shape| shape.is_unique())?;
        Some((object, shape.find(key).filter(|property| property.attributes == Attributes::DEFAULT)))
    }

    /// Converts a key, but not before a nullish receiver has been seen to throw.
    #[inline]
    fn key_for_access(&mut self, site: Option<&KeyedSite>, receiver: Value, key: Value) -> JsResult<Key> {
        let converted = match key.as_string() {
            Some(string) => self.string_to_key(string),
            None if receiver.is_nullish() && key.is_object() => crate::names::OBJECT,
            None => self.to_key(key)?,
        };
        let is_plain = if converted.as_index().is_some() {
            key.as_exact_int().is_some()
        } else {
            key.is_cell() && !key.is_object()
        };
        if !is_plain {
            note(site, Profile::OTHER);
        }
        Ok(converted)
    }

    fn profile_index(&self, receiver: Value, index: i32) -> Profile {
        let (profile, length) = match (receiver.as_string(), receiver.as_object()) {
            (Some(string), _) => (Profile::STRING, string.len()),
            (_, Some(object)) => {
                let length = object.to::<ArrayObject>().map(|array| array.length() as usize);
                let length = length.or(object.to::<TypedArray>().map(|array| array.len()));
                (Profile::of(object.elements_kind()), length.unwrap_or(object.elements().capacity()))
            }
            _ => return Profile::OTHER,
        };
        let is_hole =
            |object: Obj| object.kind() != crate::Kind::TypedArray && object.stored_element(index as u32).is_none();
        if index as usize >= length {
            profile | Profile::OUT_OF_BOUNDS
        } else if receiver.as_object().is_some_and(is_hole) {
            profile | Profile::HOLE
        } else {
            profile
        }
    }

    #[inline(always)]
    pub fn set_keyed(
        &mut self,
        site: Option<&KeyedSite>,
        receiver: Value,
        key: Value,
        value: Value,
        strict: bool,
    ) -> JsResult<()> {
        if let Some((cell, index)) = receiver.as_cell().zip(key.as_int()) {
            let (kind, index) = (ElementsKind::of(&cell), index as usize);
            // SAFETY: the kind says what the cell is.
            let is_done = unsafe {
                if kind.is_array() {
                    let array = cell.cast::<ArrayObject>();
                    let is_direct = cell.flags.get() == 0
                        && index < array.length() as usize
                        && (kind.is_packed() || self.is_intact(Protector::NoInheritedElements));
                    kind.encode(value)
                        .filter(|_| is_direct)
                        .map(|word| array.storage().write_element(self, index, word, value))
                        .is_some()
                } else if let Some((element, number)) =
                    kind.element_type().filter(|element| !element.is_bigint()).zip(value.as_number())
                {
                    cell.cast::<TypedArray>().write(index, element.encode_number(number))
                } else {
                    false
                }
            };
            if is_done {
                note(site, Profile::of(kind));
                return Ok(());
            }
        }
        self.set_keyed_slowly(site, receiver, key, value, strict)
    }

    #[inline(never)]
    fn set_keyed_slowly(
        &mut self,
        site: Option<&KeyedSite>,
        receiver: Value,
        key: Value,
        value: Value,
        strict: bool,
    ) -> JsResult<()> {
        if let Some(index) = key.as_exact_int()
            && self.store_index(site, receiver, index, value)
        {
            return Ok(());
        } else if let Some(index) = key.as_exact_int() {
            let is_typed = receiver.as_object().is_some_and(|object| object.elements_kind().element_type().is_some());
            let odd_value = if value.is_cell() {
                Profile::OTHER
            } else if value.is_number() {
                Profile::EMPTY
            } else {
                Profile::ODDBALL_VALUE
            };
            note(site, self.profile_index(receiver, index) | if is_typed { odd_value } else { Profile::OTHER });
        }
        let key = self.key_for_access(site, receiver, key)?;
        if key.as_index().is_some() {
            return self.set_uncached(false, receiver, key, value, strict);
        }
        let cache = site.and_then(|site| site.cache_for(self, key));
        if let Some((table, Some(property))) = self.table_entry(receiver, key).filter(|_| cache.is_none()) {
            self.overwrite_property(table, property, value);
            return Ok(());
        }
        self.set_named(cache, receiver, key, value, strict, key.as_symbol().is_some())
    }

    /// Stores into dense elements that nothing restricts, and that inherit nothing. Returns whether it could.
    fn store_index(&mut self, site: Option<&KeyedSite>, receiver: Value, index: i32, value: Value) -> bool {
        let Some(object) = receiver.as_object().filter(|object| !object.header().has(!Object::COPY_ON_WRITE)) else {
            return false;
        };
        let kind = object.elements_kind();
        if index < 0 || kind > ElementsKind::Dense || !self.is_intact(Protector::for_holes(kind)) {
            return false;
        }
        if site.is_some() {
            let shared =
                if object.header().has(Object::COPY_ON_WRITE) { Profile::COPY_ON_WRITE } else { Profile::EMPTY };
            note(site, self.profile_index(receiver, index) | shared);
        }
        self.store_element(object, index as u32, value, Attributes::DEFAULT);
        note(site, Profile::of(object.elements_kind()));
        true
    }

    pub fn define_keyed(
        &mut self,
        site: Option<&KeyedSite>,
        receiver: Value,
        key: Value,
        value: Value,
    ) -> JsResult<()> {
        let key = self.key_for_access(site, receiver, key)?;
        if key.as_index().is_some() {
            note(site, Profile::OTHER);
            let object = self.to_object(receiver)?;
            return self.create_data_property_or_throw(object, key, value);
        }
        let cache = site.and_then(|site| site.cache_for(self, key));
        self.define_named(cache, receiver, key, value)
    }

    /// `key in receiver`
    pub fn has_keyed(&mut self, site: Option<&KeyedSite>, receiver: Value, key: Value) -> JsResult<bool> {
        let Some(object) = receiver.as_object() else {
            note(site, Profile::OTHER);
            let (key, receiver) = (self.describe_text(key), self.describe_text(receiver));
            return Err(self.type_error(format!("Cannot use 'in' operator to search for '{key}' in {receiver}")));
        };
        let key = self.key_for_access(site, receiver, key)?;
        if key.as_index().is_some() {
            note(site, Profile::OTHER);
        } else if let Some(cache) = site.and_then(|site| site.cache_for(self, key)) {
            // The site only gathers shapes for the optimizer.
            cache.record(super::Case { shape: object.shape(), epoch: 0, action: Action::Slow });
        }
        let known = self.megamorphic.find(AccessMode::Load, object.shape(), key).filter(|_| key.as_index().is_none());
        if known.is_some_and(|case| matches!(case.action, Action::LoadOwn(_))) {
            Ok(true)
        } else {
            self.has_property(object, key)
        }
    }
}
