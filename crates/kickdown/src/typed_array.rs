//! Typed arrays, as slices.

use crate::object::object_handle;
use crate::{Context, Error, ErrorKind, Object, Result};
use kickdown_runtime::{Builtin, ElementType, Gc};

mod sealed {
    pub trait Sealed: bytemuck::Pod {
        const TYPE: kickdown_runtime::ElementType;
    }
}

/// A number type that some typed array holds. `u8` serves `Uint8ClampedArray` too.
pub trait Element: sealed::Sealed {}

macro_rules! elements {
    ($($type:ty => $element:ident,)*) => {$(
        impl sealed::Sealed for $type {
            const TYPE: ElementType = ElementType::$element;
        }

        impl Element for $type {}
    )*};
}

elements! {
    i8 => Int8, u8 => Uint8, i16 => Int16, u16 => Uint16, i32 => Int32, u32 => Uint32,
    i64 => BigInt64, u64 => BigUint64, f32 => Float32, f64 => Float64,
}

object_handle! {
    /// A handle of a typed array. Its slices borrow the runtime, so no script can move or detach them.
    ///
    /// ```
    /// let mut rt = kickdown::Runtime::new();
    /// let samples = rt.new_typed_array(&[1.0f32, 2.0, 3.0])?;
    /// rt.set("samples", &samples)?;
    /// rt.eval::<()>("samples.reverse()")?;
    /// samples.as_mut_slice(&mut rt)?[0] += 0.5;
    /// assert_eq!(samples.as_slice(&rt)?, [3.5, 2.0, 1.0]);
    /// # Ok::<(), kickdown::Error>(())
    /// ```
    TypedArray<T: Element>,
    format!("a typed array of {}", std::any::type_name::<T>()),
    |raw| raw.to::<kickdown_runtime::TypedArray>().is_some_and(|array| {
        array.element_type == T::TYPE || (array.element_type, T::TYPE) == (ElementType::Uint8Clamped, ElementType::Uint8)
    })
}

impl<T: Element> TypedArray<T> {
    fn view(&self, cx: &Context) -> Result<Gc<kickdown_runtime::TypedArray>> {
        let array = self.raw(cx)?.to::<kickdown_runtime::TypedArray>().expect("the handle is a typed array's");
        if array.buffer.is_shared() {
            return Err(Error::of_kind(ErrorKind::Conversion, "a view of shared memory cannot be borrowed".into()));
        }
        Ok(array)
    }

    /// Its elements, of which a detached array has none. It fails for a view of a `SharedArrayBuffer`.
    pub fn as_slice<'a>(&'a self, cx: &'a Context) -> Result<&'a [T]> {
        let array = self.view(cx)?;
        // SAFETY: it is not shared, and whatever in this crate writes to a buffer needs the context exclusively.
        #[allow(unsafe_code)]
        let bytes = unsafe { array.buffer.frozen_bytes(cx.shared_engine()) };
        let bytes = bytes.get(array.byte_offset()..array.byte_offset() + array.len() * size_of::<T>());
        Ok(bytemuck::try_cast_slice(bytes.unwrap_or_default()).unwrap_or_default())
    }

    /// Like [`TypedArray::as_slice`].
    pub fn as_mut_slice<'a>(&'a self, cx: &'a mut Context) -> Result<&'a mut [T]> {
        Ok(bytemuck::try_cast_slice_mut(self.view(cx)?.bytes_mut(cx.engine())).unwrap_or_default())
    }
}

impl Context {
    /// A typed array with a copy of these elements.
    pub fn new_typed_array<T: Element>(&mut self, elements: &[T]) -> Result<TypedArray<T>> {
        self.enter(|cx| {
            let array = cx.attempt(|rt| copy_into_array(rt, T::TYPE, bytemuck::cast_slice(elements)))?;
            Ok(TypedArray::assume(Object::of(cx, array)))
        })
    }
}

pub(crate) fn copy_into_array(
    rt: &mut crate::Engine,
    element: ElementType,
    bytes: &[u8],
) -> kickdown_runtime::JsResult<kickdown_runtime::Obj> {
    let [for_buffer, for_array] =
        [Builtin::ArrayBufferPrototype, Builtin::typed_array_prototype(element)].map(|builtin| rt.builtin(builtin));
    let buffer = rt.new_array_buffer(for_buffer, bytes.len() as u64, None)?;
    buffer.bytes_mut(rt).copy_from_slice(bytes);
    Ok(rt.new_typed_array(for_array, element, buffer, 0, Some(bytes.len() / element.size())).object())
}
