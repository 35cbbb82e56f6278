//! Classes whose instances hold Rust values.

use super::signatures::{Arguments, in_use};
use super::{Body, CONSTRUCTOR, FUNCTION, Owned, new_native};
use crate::object::object_handle;
use crate::{Context, Error, ErrorKind, Function, HostFunction, HostMethod, Object, Raw, Result, Value};
use kickdown_runtime::{Attributes, Custom, Descriptor, Gc, Obj, names};
use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::collections::HashMap;

/// The prototype of each registered type.
pub(crate) type Classes = HashMap<TypeId, Object>;

/// Boxed, since a cell is aligned only to eight bytes.
type Cell<T> = Owned<Box<RefCell<T>>>;
type Constructor<T> = Box<dyn Fn(&mut Context, Arguments) -> Result<T> + Send>;

#[derive(Clone, Copy)]
enum Role {
    Method,
    Getter,
    Setter,
}

/// Describes a class whose instances each hold a `T`, which is dropped when the instance has been collected.
///
/// ```
/// use kickdown::{Class, Instance};
///
/// struct Counter(i32);
///
/// let mut rt = kickdown::Runtime::new();
/// let class = Class::new("Counter")
///     .constructor(|start: i32| Ok(Counter(start)))
///     .method("add", |this: &mut Counter, amount: i32| this.0 += amount)
///     .getter("value", |this: &Counter| this.0);
/// rt.set_class(class)?;
/// let counter: Instance<Counter> = rt.eval("const counter = new Counter(1); counter.add(counter.value); counter")?;
/// assert_eq!(counter.with(&mut rt, |counter| counter.0)?, 2);
/// # Ok::<(), kickdown::Error>(())
/// ```
pub struct Class<T> {
    name: String,
    constructor: Option<Constructor<T>>,
    members: Vec<(Role, String, Body)>,
}

impl<T: Send + 'static> Class<T> {
    /// A class with no members, which only Rust can [make instances](Context::new_instance) of.
    pub fn new(name: &str) -> Class<T> {
        Class { name: name.into(), constructor: None, members: Vec::new() }
    }

    /// Lets scripts use `new` on it, and extend it.
    pub fn constructor<Signature>(self, construct: impl HostFunction<Signature, Output = Result<T>>) -> Class<T> {
        let invoke = construct.into_invoker();
        Class { constructor: Some(Box::new(move |cx, arguments| invoke(cx, arguments)?)), ..self }
    }

    fn member<Signature>(mut self, role: Role, name: &str, method: impl HostMethod<T, Signature>) -> Class<T> {
        let expected = format!("an instance of {}", self.name);
        let body: Body = Box::new(move |cx, call| match call.this.data::<Cell<T>>() {
            Some(this) => method.invoke(&**Owned::get(&**this.get()), cx, Arguments(call.args)),
            None => Err(Error::conversion(&expected, &cx.wrap(call.this)).within("this")),
        });
        self.members.push((role, name.into(), body));
        self
    }

    /// Adds a method.
    pub fn method<Signature>(self, name: &str, method: impl HostMethod<T, Signature>) -> Class<T> {
        self.member(Role::Method, name, method)
    }

    /// Adds a getter.
    pub fn getter<Signature>(self, name: &str, get: impl HostMethod<T, Signature>) -> Class<T> {
        self.member(Role::Getter, name, get)
    }

    /// Adds a setter.
    pub fn setter<Signature>(self, name: &str, set: impl HostMethod<T, Signature>) -> Class<T> {
        self.member(Role::Setter, name, set)
    }
}

object_handle! {
    /// A handle of an instance of a [`Class`].
    Instance<T: Any>, format!("an instance of {}", type_name::<T>()), |raw| raw.data::<Cell<T>>().is_some()
}

impl<T: 'static> Instance<T> {
    /// Gives `work` the Rust value. It fails while one of the instance's methods is running.
    pub fn with<R>(&self, cx: &mut Context, work: impl FnOnce(&mut T) -> R) -> Result<R> {
        let cell: Gc<Custom<Cell<T>>> = self.raw(cx)?.to().expect("the handle is an instance's");
        Ok(work(&mut *Owned::get(cell.get()).try_borrow_mut().map_err(in_use)?))
    }
}

impl Context {
    fn allocate_instance<T: 'static>(&mut self, prototype: Obj, value: T) -> Object {
        self.engine().count_outside_bytes(size_of::<T>());
        let instance = self.engine().new_custom(Some(prototype), Owned(Some(Box::new(RefCell::new(value))))).object();
        Object::of(self, instance)
    }

    fn prototype_for<T: 'static>(&mut self) -> Result<Obj> {
        let unknown =
            || Error::of_kind(ErrorKind::Conversion, format!("no class is registered for {}", type_name::<T>()));
        self.host().classes.get(&TypeId::of::<T>()).cloned().ok_or_else(unknown)?.raw(self)
    }

    /// Registers a class, and gives its constructor, on which you can set static members.
    pub fn new_class<T: Send + 'static>(&mut self, class: Class<T>) -> Result<Function> {
        let Class { name, constructor, members } = class;
        let refusal =
            format!("{name} cannot be made {}", if constructor.is_some() { "without 'new'" } else { "by a script" });
        let construct: Body = Box::new(move |cx, call| {
            let Some(construct) = constructor.as_ref().filter(|_| call.new_target.is_object()) else {
                return Err(Error::of_kind(ErrorKind::Conversion, refusal.clone()));
            };
            let inherited = cx.attempt(|rt| rt.get_cached(call.new_target, names::PROTOTYPE))?.as_object();
            let (prototype, value) =
                (inherited.map_or_else(|| cx.prototype_for::<T>(), Ok)?, construct(cx, Arguments(call.args))?);
            Ok(Value::Object(cx.allocate_instance(prototype, value)))
        });
        self.enter(|cx| {
            let (function, prototype) = cx.attempt(|rt| {
                let (function, prototype) = (new_native(rt, &CONSTRUCTOR, &name, construct)?, rt.new_object());
                rt.init_property(function, names::PROTOTYPE, prototype.into(), Attributes::NONE);
                rt.init_property(prototype, names::CONSTRUCTOR, function.into(), Attributes::HIDDEN);
                for (role, name, body) in members {
                    let (key, member): (_, Raw) = (rt.key(&name), new_native(rt, &FUNCTION, &name, body)?.into());
                    let hidden = Descriptor { enumerable: Some(false), configurable: Some(true), ..Default::default() };
                    let descriptor = match role {
                        Role::Method => Descriptor::new(member, Attributes::HIDDEN),
                        Role::Getter => Descriptor { get: Some(member), ..hidden },
                        Role::Setter => Descriptor { set: Some(member), ..hidden },
                    };
                    rt.define_property_or_throw(prototype, key, &descriptor)?;
                }
                Ok((function, prototype))
            })?;
            let prototype = Object::of(cx, prototype);
            cx.host().classes.insert(TypeId::of::<T>(), prototype);
            Ok(Function::assume(Object::of(cx, function)))
        })
    }

    /// [Registers](Context::new_class) a class, and makes it a global.
    pub fn set_class<T: Send + 'static>(&mut self, class: Class<T>) -> Result<()> {
        let (name, constructor) = (class.name.clone(), self.new_class(class)?);
        self.set(&name, constructor)
    }

    /// An instance of the class last registered for `T`.
    pub fn new_instance<T: Send + 'static>(&mut self, value: T) -> Result<Instance<T>> {
        self.enter(|cx| {
            cx.prototype_for::<T>().map(|prototype| Instance::assume(cx.allocate_instance(prototype, value)))
        })
    }
}
