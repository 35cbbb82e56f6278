//! Closures and bound functions.

use crate::memory::cell_type;
use crate::shape::RootKey;
use crate::{
    Assumption, Attributes, Builtin, Code, ElementsKind, Gc, Kind, List, NativeFunction, Obj, Object, Runtime, Trace,
    Tracer, Value, names,
};
use kickdown_bytecode::FunctionKind;

#[repr(C)]
pub struct Closure {
    object: Object,
    pub code: Gc<Code>,
    /// A context, or `undefined`.
    pub context: Value,
}

cell_type!(Closure, Kind::Closure);

#[repr(C)]
pub struct BoundFunction {
    object: Object,
    pub target: Obj,
    pub this: Value,
    pub args: List,
}

cell_type!(BoundFunction, Kind::Bound);

impl Trace for BoundFunction {
    fn trace(&self, tracer: &mut Tracer) {
        [self.target.into(), self.this].trace(tracer);
        self.args.trace(tracer);
    }
}

impl Gc<Closure> {
    #[inline]
    pub fn object(self) -> Obj {
        // SAFETY: it starts with an object.
        unsafe { self.cast() }
    }
}

impl Value {
    /// <https://tc39.es/ecma262/#sec-isconstructor>
    pub fn is_constructor(self) -> bool {
        let Some(mut function) = self.as_object().filter(|object| object.is_callable()) else { return false };
        while let Some(bound) = function.to::<BoundFunction>() {
            function = bound.target;
        }
        function.to::<Closure>().is_some_and(|closure| closure.code.is_constructor)
            || function.to::<NativeFunction>().is_some_and(|native| native.spec.is_constructor)
            || function.exotic_methods().is_some_and(|methods| (methods.is_constructor)(function))
    }
}

impl Runtime {
    #[inline]
    pub fn new_closure(&mut self, code: Gc<Code>, context: Value) -> Gc<Closure> {
        if code.closure_count.get() < 2 {
            code.closure_count.update(|count| count + 1);
            if code.closure_count.get() == 2 && code.is_linked() {
                self.invalidate(Assumption::SingleClosure(code));
            }
        }
        let object = Object::new(code.closure_shape, Kind::Closure, ElementsKind::None);
        // SAFETY: the layout of its kind.
        unsafe { self.allocate(Closure { object, code, context }) }
    }

    /// It has no `length` or `name` yet.
    pub fn new_bound_function(&mut self, prototype: Option<Obj>, target: Obj, this: Value, args: &[Value]) -> Obj {
        let args = List::from_slice(self, args);
        let object = self.object_base(prototype, Kind::Bound, ElementsKind::None);
        // SAFETY: the layout of its kind, which starts with an object.
        unsafe { self.allocate(BoundFunction { object, target, this, args }).cast() }
    }

    /// Gives a function its `length`, `name` and `prototype`, which most never need.
    #[inline]
    pub(crate) fn reify_function(&mut self, object: Obj) {
        if object.is_callable() && self.shapes[object.shape()].is_lazy_function {
            self.add_function_properties(object);
        }
    }

    fn add_function_properties(&mut self, function: Obj) {
        let prototype = self.shapes.prototype(function.shape());
        // The lazy shape was never stable: a cache that saw it says nothing about these keys.
        self.leave(function.shape());
        function.set_shape(self.root_shape(prototype, RootKey::Other(function.kind())));
        let (length, name) = match (function.to::<Closure>(), function.to::<NativeFunction>()) {
            (Some(closure), _) => (closure.code.info.length, self.intern_text(&closure.code.info.name)),
            (_, native) => {
                let spec = native.expect("only these two kinds are lazy").spec;
                (spec.length.into(), self.new_string(spec.name))
            }
        };
        self.init_property(function, names::LENGTH, Value::int(length.into()), Attributes::CONFIGURABLE);
        self.init_property(function, names::NAME, name.into(), Attributes::CONFIGURABLE);

        let Some(code) = function.to::<Closure>().map(|closure| closure.code) else { return };
        let ancestor = match (code.info.is_generator, code.info.is_async) {
            (true, false) => Builtin::GeneratorPrototype,
            (true, true) => Builtin::AsyncGeneratorPrototype,
            (false, false) if code.info.kind == FunctionKind::Normal => Builtin::ObjectPrototype,
            _ => return,
        };
        let ancestor = self.in_realm(code.realm, |rt| rt.builtin(ancestor));
        let prototype = self.new_unique_object(Some(ancestor));
        if !code.info.is_generator {
            self.init_property(prototype, names::CONSTRUCTOR, function.into(), Attributes::HIDDEN);
        }
        self.init_property(function, names::PROTOTYPE, prototype.into(), Attributes::WRITABLE);
    }
}
