//! `DisposableStack`, `AsyncDisposableStack` and the methods that `using` calls.
//! <https://tc39.es/ecma262/#sec-disposablestack-objects>

use crate::prelude::*;
use crate::promise::task::{Progress, Task, spawn};
use std::cell::Cell;

struct Stack<const ASYNC: bool> {
    /// Pairs of a receiver and its method, which is `undefined` for a resource that only asks for an `await`.
    resources: Gc<ArrayObject>,
    is_disposed: Cell<bool>,
}

impl<const ASYNC: bool> ObjectData for Stack<ASYNC> {}

impl<const ASYNC: bool> Trace for Stack<ASYNC> {
    fn trace(&self, tracer: &mut Tracer) {
        self.resources.trace(tracer);
    }
}

macro_rules! stack_prototype {
    ($is_async:literal, $class:ident, $name:literal, $dispose:ident, $symbol:ident) => {
        BuiltinSpec::object(
            Builtin::ObjectPrototype,
            &[
                constructor(Builtin::$class),
                method("use", 1, add_resource::<$is_async>),
                alias($name, Builtin::$dispose),
                method("adopt", 2, adopt::<$is_async>),
                method("defer", 1, defer::<$is_async>),
                method("move", 0, move_resources::<$is_async>),
                getter("get disposed", |rt, call| Ok(this_stack::<$is_async>(rt, call)?.is_disposed.get().into())),
                to_string_tag(stringify!($class)),
                alias("", Builtin::$dispose).key(names::$symbol),
            ],
        )
    };
}

pub static STACK: BuiltinSpec = class("DisposableStack", 0, construct::<false>, &[prototype(prototype_of(false))]);
pub static STACK_PROTOTYPE: BuiltinSpec =
    stack_prototype!(false, DisposableStack, "dispose", DisposableStackDispose, SYMBOL_DISPOSE);
pub static DISPOSE: BuiltinSpec = shared_method("dispose", 0, dispose);

pub static ASYNC_STACK: BuiltinSpec =
    class("AsyncDisposableStack", 0, construct::<true>, &[prototype(prototype_of(true))]);
pub static ASYNC_STACK_PROTOTYPE: BuiltinSpec =
    stack_prototype!(true, AsyncDisposableStack, "disposeAsync", AsyncDisposableStackDispose, SYMBOL_ASYNC_DISPOSE);
pub static DISPOSE_ASYNC: BuiltinSpec = shared_method("disposeAsync", 0, dispose_async);

const fn prototype_of(is_async: bool) -> Builtin {
    if is_async { Builtin::AsyncDisposableStackPrototype } else { Builtin::DisposableStackPrototype }
}

/// <https://tc39.es/ecma262/#sec-getdisposemethod>
pub fn dispose_method(rt: &mut Runtime, resource: Value, is_async: bool) -> JsResult {
    /// It does not await what the synchronous method returns.
    static AS_ASYNC: NativeSpec = NativeSpec::new("", 0, |rt, call| {
        let (promise, result) = (crate::promise::new(rt), rt.call(call.callee.data.get(), call.this, &[]));
        crate::promise::complete(rt, promise, result.map(|_| Value::UNDEFINED)).map(|()| promise.into())
    });
    expect_object(rt, resource)?;
    if is_async && let Some(method) = rt.get_method(resource, names::SYMBOL_ASYNC_DISPOSE)? {
        return Ok(method);
    }
    let method =
        rt.get_method(resource, names::SYMBOL_DISPOSE)?.ok_or_else(|| rt.value_is_not(resource, "disposable"))?;
    Ok(if is_async { rt.new_native(&AS_ASYNC, method).into() } else { method })
}

impl<const ASYNC: bool> Stack<ASYNC> {
    fn new(rt: &mut Runtime) -> Stack<ASYNC> {
        Stack { resources: rt.new_rest_array(&[]), is_disposed: Cell::new(false) }
    }

    fn push(&self, rt: &mut Runtime, receiver: Value, method: Value) -> JsResult<()> {
        rt.append(self.resources, receiver).and_then(|()| rt.append(self.resources, method))
    }
}

/// <https://tc39.es/ecma262/#sec-disposablestack>
fn construct<const ASYNC: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let stack = Stack::<ASYNC>::new(rt);
    construct_instance(rt, call, prototype_of(ASYNC), stack).map(Value::from)
}

fn this_stack<const ASYNC: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Gc<Custom<Stack<ASYNC>>>> {
    this_data(rt, call, if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" })
}

fn pending_stack<const ASYNC: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Gc<Custom<Stack<ASYNC>>>> {
    let stack = this_stack(rt, call)?;
    if stack.is_disposed.get() {
        Err(rt.throw_error(ErrorKind::Reference, "The stack is already disposed"))
    } else {
        Ok(stack)
    }
}

/// <https://tc39.es/ecma262/#sec-disposablestack.prototype.use>
fn add_resource<const ASYNC: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (stack, resource) = (pending_stack::<ASYNC>(rt, call)?, call.arg(0));
    let method = if resource.is_nullish() { Value::UNDEFINED } else { dispose_method(rt, resource, ASYNC)? };
    stack.push(rt, resource, method).map(|()| resource)
}

/// <https://tc39.es/ecma262/#sec-disposablestack.prototype.adopt>
fn adopt<const ASYNC: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (stack, callback) = (pending_stack::<ASYNC>(rt, call)?, rt.expect_callable(call.arg(1))?);
    let method = rt
        .to_object(callback)
        .map(|callback| rt.new_bound_function(None, callback, Value::UNDEFINED, &[call.arg(0)]))?;
    stack.push(rt, Value::UNDEFINED, method.into()).map(|()| call.arg(0))
}

/// <https://tc39.es/ecma262/#sec-disposablestack.prototype.defer>
fn defer<const ASYNC: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (stack, callback) = (pending_stack::<ASYNC>(rt, call)?, rt.expect_callable(call.arg(0))?);
    stack.push(rt, Value::UNDEFINED, callback).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-disposablestack.prototype.move>
fn move_resources<const ASYNC: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let stack = pending_stack::<ASYNC>(rt, call)?;
    stack.is_disposed.set(true);
    let moved = Stack::<ASYNC> { resources: stack.resources, is_disposed: Cell::new(false) };
    Ok(new_instance(rt, prototype_of(ASYNC), moved).into())
}

/// <https://tc39.es/ecma262/#sec-disposeresources>
#[derive(Clone, Copy)]
struct Disposal {
    resources: Gc<ArrayObject>,
    error: Option<Value>,
    needs_await: bool,
    has_awaited: bool,
}

trace_fields!(Disposal, resources, error);

impl Disposal {
    fn of<const ASYNC: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Disposal> {
        let stack = this_stack::<ASYNC>(rt, call)?;
        let resources = if stack.is_disposed.replace(true) { rt.new_array(&[]) } else { stack.resources };
        Ok(Disposal { resources, error: None, needs_await: false, has_awaited: false })
    }

    fn note(&mut self, rt: &mut Runtime, outcome: JsResult) -> JsResult<Option<Value>> {
        let Err(throw) = outcome else { return outcome.map(Some) };
        let error = rt.catch(throw)?;
        self.error = Some(self.error.map_or(Ok(error), |earlier| crate::error::new_suppressed(rt, error, earlier))?);
        Ok(None)
    }

    /// Disposes of resources until a method returns, and gives what it did.
    fn advance(&mut self, rt: &mut Runtime) -> JsResult<Option<Value>> {
        while self.resources.length() > 0 {
            let (method, receiver) = (self.resources.pop(rt), self.resources.pop(rt));
            if method.is_undefined() {
                self.needs_await = true;
                continue;
            }
            let outcome = rt.call(method, receiver, &[]);
            if let result @ Some(_) = self.note(rt, outcome)? {
                return Ok(result);
            }
        }
        Ok(None)
    }

    fn finish(&self, rt: &mut Runtime) -> JsResult {
        self.error.map_or(Ok(Value::UNDEFINED), |error| Err(rt.throw(error)))
    }
}

impl Task for Disposal {
    fn resume(&mut self, rt: &mut Runtime, awaited: JsResult) -> JsResult<Progress> {
        self.note(rt, awaited)?;
        match self.advance(rt)?.or((self.needs_await && !self.has_awaited).then_some(Value::UNDEFINED)) {
            Some(value) => {
                self.has_awaited = true;
                Ok(Progress::Await(value))
            }
            None => self.finish(rt).map(Progress::Done),
        }
    }
}

/// <https://tc39.es/ecma262/#sec-disposablestack.prototype.dispose>
fn dispose(rt: &mut Runtime, call: &Call) -> JsResult {
    let mut disposal = Disposal::of::<false>(rt, call)?;
    while disposal.advance(rt)?.is_some() {}
    disposal.finish(rt)
}

/// <https://tc39.es/ecma262/#sec-asyncdisposablestack.prototype.disposeAsync>
fn dispose_async(rt: &mut Runtime, call: &Call) -> JsResult {
    let disposal = Disposal::of::<true>(rt, call);
    spawn(rt, disposal)
}
