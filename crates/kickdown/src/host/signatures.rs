//! Which closures can be host functions, and converting their arguments.

use crate::convert::for_each_arity;
use crate::{Context, Error, FromJs, IntoJs, Raw, Result, Value};
use std::cell::RefCell;

/// A call's arguments. No one outside the crate can make, name or keep these.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub(super) &'a [Raw]);

/// As a host function's last parameter, all the remaining arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Rest<T>(pub Vec<T>);

/// A host function's parameter: any [`FromJs`] type, or [`Rest`]. A missing argument is `undefined`.
pub trait FromArguments: Sized {
    #[doc(hidden)]
    fn take(cx: &mut Context, arguments: Arguments, index: usize) -> Result<Self>;
}

impl<T: FromJs> FromArguments for T {
    #[inline]
    fn take(cx: &mut Context, arguments: Arguments, index: usize) -> Result<T> {
        let value = cx.wrap(arguments.0.get(index).copied().unwrap_or(Raw::UNDEFINED));
        T::from_js(value, cx).map_err(|error| error.within(format_args!("argument {}", index + 1)))
    }
}

impl<T: FromJs> FromArguments for Rest<T> {
    fn take(cx: &mut Context, arguments: Arguments, index: usize) -> Result<Rest<T>> {
        (index..arguments.0.len()).map(|index| T::take(cx, arguments, index)).collect::<Result<_>>().map(Rest)
    }
}

/// A closure that a script can call. It takes up to eight [parameters](FromArguments) and gives an [`IntoJs`] value,
/// which may be a `Result` whose error is thrown. It is either
///
/// - `FnMut(A, B, …) -> R`, or
/// - `Fn(&mut Context, A, B, …) -> R`, which can call back into the script, and so be called again meanwhile.
///
/// If it panics, the script is stopped and the panic goes on from the call that ran the script.
///
/// ```
/// use kickdown::{Context, Function, Result};
///
/// let mut rt = kickdown::Runtime::new();
/// let mut count = 0;
/// rt.set_function("next", move || {
///     count += 1;
///     count
/// })?;
/// rt.set_function("twice", |cx: &mut Context, f: Function| -> Result<i32> {
///     Ok(f.call::<i32>(cx, ())? + f.call::<i32>(cx, ())?)
/// })?;
/// assert_eq!(rt.eval::<i32>("twice(next)")?, 3);
/// # Ok::<(), kickdown::Error>(())
/// ```
pub trait HostFunction<Signature> {
    /// What the closure gives.
    type Output;

    #[doc(hidden)]
    fn into_invoker(self) -> impl Fn(&mut Context, Arguments) -> Result<Self::Output> + Send + 'static;
}

/// A method of a [`Class`](crate::Class): `Fn(&T, A, …) -> R` or `Fn(&mut T, A, …) -> R`, perhaps with a
/// `&mut Context` after the receiver. A call that needs the instance while another has it mutably is an error.
pub trait HostMethod<T, Signature>: Send + 'static {
    #[doc(hidden)]
    fn invoke(&self, this: &RefCell<T>, cx: &mut Context, arguments: Arguments) -> Result<Value>;
}

pub(super) fn in_use<E>(_: E) -> Error {
    Error::msg("the object is in use by a call that has not returned")
}

/// Tell the signatures apart.
pub struct Plain;
pub struct WithContext;
pub struct Shared;
pub struct Exclusive;

macro_rules! method {
    ($access:ident $borrow:ident ($($mutability:tt)?), $form:ident ($($cx:ident: $context:ty)?), $cx_name:ident, $($type:ident $name:ident),*) => {
        impl<Closure, This, R: IntoJs, $($type: FromArguments),*> HostMethod<This, ($access, $form, $($type,)*)> for Closure
        where
            Closure: Fn(&$($mutability)? This, $($context,)? $($type),*) -> R + Send + 'static,
        {
            fn invoke(&self, this: &RefCell<This>, $cx_name: &mut Context, _arguments: Arguments) -> Result<Value> {
                let mut _indices = 0..;
                $(let $name = $type::take($cx_name, _arguments, _indices.next().unwrap_or(0))?;)*
                let result = self(&$($mutability)? *this.$borrow().map_err(in_use)?, $($cx,)? $($name),*);
                result.into_js($cx_name)
            }
        }
    };
}

macro_rules! signatures {
    ($($type:ident $name:ident),*) => {
        impl<Closure, R, $($type: FromArguments),*> HostFunction<(Plain, $($type,)*)> for Closure
        where
            Closure: FnMut($($type),*) -> R + Send + 'static,
        {
            type Output = R;

            fn into_invoker(self) -> impl Fn(&mut Context, Arguments) -> Result<R> + Send + 'static {
                let closure = RefCell::new(self);
                move |_cx, _arguments| {
                    let mut _indices = 0..;
                    $(let $name = $type::take(_cx, _arguments, _indices.next().unwrap_or(0))?;)*
                    // It has no context, so nothing can call it again meanwhile.
                    Ok(closure.borrow_mut()($($name),*))
                }
            }
        }

        impl<Closure, R, $($type: FromArguments),*> HostFunction<(WithContext, $($type,)*)> for Closure
        where
            Closure: Fn(&mut Context, $($type),*) -> R + Send + 'static,
        {
            type Output = R;

            fn into_invoker(self) -> impl Fn(&mut Context, Arguments) -> Result<R> + Send + 'static {
                move |cx, _arguments| {
                    let mut _indices = 0..;
                    $(let $name = $type::take(cx, _arguments, _indices.next().unwrap_or(0))?;)*
                    Ok(self(cx, $($name),*))
                }
            }
        }

        method!(Shared try_borrow (), Plain (), cx, $($type $name),*);
        method!(Exclusive try_borrow_mut (mut), Plain (), cx, $($type $name),*);
        method!(Shared try_borrow (), WithContext (cx: &mut Context), cx, $($type $name),*);
        method!(Exclusive try_borrow_mut (mut), WithContext (cx: &mut Context), cx, $($type $name),*);
    };
}
for_each_arity!(signatures);
