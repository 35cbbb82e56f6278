//! State that a crate above this one keeps in the runtime.

use std::any::{Any, TypeId};

/// A value made on first use. Unlike downcasting, getting at it makes no virtual call.
pub(crate) struct Extension<D: ?Sized>(Option<(TypeId, Box<D>)>);

impl<D: ?Sized> Extension<D> {
    pub const EMPTY: Extension<D> = Extension(None);

    pub fn get(&self) -> Option<&D> {
        self.0.as_ref().map(|(_, state)| &**state)
    }

    /// # Safety
    /// `erase` only coerces.
    #[inline]
    pub unsafe fn get_or_default<T: Any + Default>(&mut self, erase: fn(Box<T>) -> Box<D>) -> &mut T {
        #[cold]
        fn make<T: Any + Default, D: ?Sized>(erase: fn(Box<T>) -> Box<D>) -> (TypeId, Box<D>) {
            (TypeId::of::<T>(), erase(Box::default()))
        }

        let (type_id, state) = self.0.get_or_insert_with(|| make(erase));
        assert!(*type_id == TypeId::of::<T>(), "an extension has one type");
        // SAFETY: it was made from a `T`.
        unsafe { &mut *std::ptr::from_mut::<D>(state).cast::<T>() }
    }
}
