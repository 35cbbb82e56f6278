//! Rust functions and classes that scripts can call.

mod class;
mod signatures;

pub(crate) use class::Classes;
pub use class::{Class, Instance};
pub use signatures::{FromArguments, HostFunction, HostMethod, Rest};

use crate::{Context, Engine, Function, IntoJs, Object, Raw, Result, Value};
use kickdown_runtime::{
    Attributes, Call, Descriptor, JsResult, NativeSpec, Obj, ObjectData, Termination, Trace, Tracer, names,
};
use signatures::Arguments;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Something of the host's that an object of the heap owns.
struct Owned<T>(Option<T>);

impl<T> Owned<T> {
    #[inline]
    fn get(&self) -> &T {
        self.0.as_ref().expect("only dropping takes it")
    }
}

impl<T: 'static> ObjectData for Owned<T> {}

impl<T> Trace for Owned<T> {
    /// Its handles are roots of their own.
    fn trace(&self, _: &mut Tracer) {}
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // A collection cannot be unwound. The panic hook has reported it.
        let _ = catch_unwind(AssertUnwindSafe(|| self.0 = None)).map_err(std::mem::forget);
    }
}

type Body = Box<dyn Fn(&mut Context, &Call) -> Result<Value> + Send>;

fn run_body(rt: &mut Engine, call: &Call) -> JsResult {
    let body = call.callee.data.get().data::<Owned<Body>>().expect("a host function holds its body").get();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let cx = Context::of(rt);
        Owned::get(body)(cx, call).and_then(|value| cx.unwrap(&value))
    }));
    match outcome {
        Ok(Ok(value)) if rt.termination().is_none() => Ok(value),
        // The function dropped the error that stopped its own call into the script.
        Ok(Ok(_)) => rt.check_stack().map(|()| Raw::UNDEFINED),
        Ok(Err(error)) => Err(error.throw(rt)),
        Err(payload) => {
            Context::of(rt).host().panic = Some(payload);
            Err(rt.terminate(Termination::Panic))
        }
    }
}

static FUNCTION: NativeSpec = NativeSpec::new("", 0, run_body);
static CONSTRUCTOR: NativeSpec = NativeSpec::constructor("", 0, run_body);

fn new_native(rt: &mut Engine, spec: &'static NativeSpec, name: &str, body: Body) -> JsResult<Obj> {
    let (data, name) = (rt.new_custom(None, Owned(Some(body))), rt.new_string(name));
    let function = rt.new_native(spec, data.into());
    rt.define_property_or_throw(function, names::NAME, &Descriptor::new(name.into(), Attributes::CONFIGURABLE))?;
    Ok(function)
}

impl Context {
    fn function_from(&mut self, name: &str, body: Body) -> Result<Function> {
        self.enter(|cx| {
            let function = cx.attempt(|rt| new_native(rt, &FUNCTION, name, body))?;
            Ok(Function::assume(Object::of(cx, function)))
        })
    }

    /// A function that runs a Rust closure. See [`HostFunction`] for what the closure may be.
    pub fn new_function<Signature>(
        &mut self,
        name: &str,
        function: impl HostFunction<Signature, Output: IntoJs>,
    ) -> Result<Function> {
        let invoke = function.into_invoker();
        self.function_from(name, Box::new(move |cx, call| invoke(cx, Arguments(call.args))?.into_js(cx)))
    }

    /// Makes a [function](Context::new_function) a global.
    pub fn set_function<Signature>(
        &mut self,
        name: &str,
        function: impl HostFunction<Signature, Output: IntoJs>,
    ) -> Result<()> {
        let function = self.new_function(name, function)?;
        self.set(name, function)
    }

    /// A function that gives a [promise](Context::new_promise) of the closure's future.
    pub fn new_async_function<Signature>(
        &mut self,
        name: &str,
        function: impl HostFunction<Signature, Output: Future<Output: IntoJs + Send> + Send + 'static>,
    ) -> Result<Function> {
        let invoke = function.into_invoker();
        self.function_from(
            name,
            Box::new(move |cx, call| {
                invoke(cx, Arguments(call.args)).and_then(|future| cx.new_promise(future))?.into_js(cx)
            }),
        )
    }

    /// Makes an [async function](Context::new_async_function) a global.
    pub fn set_async_function<Signature>(
        &mut self,
        name: &str,
        function: impl HostFunction<Signature, Output: Future<Output: IntoJs + Send> + Send + 'static>,
    ) -> Result<()> {
        let function = self.new_async_function(name, function)?;
        self.set(name, function)
    }
}
