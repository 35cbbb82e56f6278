//! Realms: a global scope and its built-ins, each made on first use.

use crate::shape::{Naming, RootKey};
use crate::{
    AccessorPair, Attributes, Body, Builtin, Gc, JsResult, Key, Kind, Obj, Object, Property, Runtime, ShapeId, Slot,
    SpecKey, SpecValue, Trace, Tracer, Value, names,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct RealmId(u32);

impl RealmId {
    /// The realm that a runtime starts with. Only its functions are optimized.
    pub const MAIN: RealmId = RealmId(0);
}

/// The shapes of objects that the runtime makes often.
#[derive(Clone, Copy)]
pub enum CommonShape {
    Object,
    Array,
    Native,
    MappedArguments,
    UnmappedArguments,
    RegExp,
    MatchArray,
    IteratorResult,
}

pub(crate) struct Realm {
    builtins: [Option<Obj>; Builtin::COUNT],
    shapes: [ShapeId; CommonShape::IteratorResult as usize + 1],
    /// The global `let`, `const` and `class` bindings.
    lexicals: Option<Obj>,
    throwing_accessor: Option<Gc<AccessorPair>>,
}

impl Realm {
    pub fn new() -> Realm {
        Realm { builtins: [None; _], shapes: [ShapeId::NONE; _], lexicals: None, throwing_accessor: None }
    }
}

impl Trace for Realm {
    fn trace(&self, tracer: &mut Tracer) {
        self.builtins.trace(tracer);
        self.shapes.iter().for_each(|&shape| tracer.shape(shape));
        self.lexicals.trace(tracer);
        self.throwing_accessor.trace(tracer);
    }
}

impl Runtime {
    #[inline]
    fn current_realm(&mut self) -> &mut Realm {
        &mut self.realms[self.realm.0 as usize]
    }

    pub fn realm(&self) -> RealmId {
        self.realm
    }

    pub fn new_realm(&mut self) -> RealmId {
        self.realms.push(Realm::new());
        RealmId(self.realms.len() as u32 - 1)
    }

    #[inline]
    pub fn in_realm<T>(&mut self, realm: RealmId, work: impl FnOnce(&mut Runtime) -> T) -> T {
        let outer = std::mem::replace(&mut self.realm, realm);
        let result = work(self);
        self.realm = outer;
        result
    }

    #[inline]
    pub fn builtin(&mut self, builtin: Builtin) -> Obj {
        self.existing_builtin(builtin).unwrap_or_else(|| self.create_builtin(builtin))
    }

    /// `None` if nothing has used it yet, so that it is as its table says.
    #[inline]
    pub fn existing_builtin(&self, builtin: Builtin) -> Option<Obj> {
        self.realms[self.realm.0 as usize].builtins[builtin as usize]
    }

    /// Which built-in an object is, in any realm.
    pub fn builtin_identity(&self, object: Obj) -> Option<Builtin> {
        Some(self.shapes[object.shape()].unique.as_ref()?.builtin?.0)
    }

    #[inline]
    pub fn global(&mut self) -> Obj {
        self.builtin(Builtin::Global)
    }

    pub fn global_lexicals(&mut self) -> Obj {
        self.current_realm().lexicals.unwrap_or_else(|| {
            let lexicals = self.new_unique_object(None);
            self.mark_builtin(lexicals, Builtin::Global);
            *self.current_realm().lexicals.insert(lexicals)
        })
    }

    fn mark_builtin(&mut self, object: Obj, builtin: Builtin) {
        self.shapes[object.shape()].unique.as_mut().expect("a built-in is unique").builtin =
            Some((builtin, self.realm));
    }

    #[cold]
    fn create_builtin(&mut self, builtin: Builtin) -> Obj {
        let spec = (self.library.describe)(builtin);
        let prototype = spec.prototype.map(|prototype| self.builtin(prototype));
        let object = match &spec.body {
            Body::Plain => self.new_unique_object(prototype),
            Body::Function(native) => {
                let shape = self.root_shape(prototype, RootKey::LazyFunction(Kind::Native));
                self.allocate_native(shape, native, Value::UNDEFINED)
            }
            Body::Custom(create) => create(self, prototype),
        };
        self.make_unique(object);
        self.reserve_slot(object, Slot::out_of_line(spec.properties.len() as u32 + 1));
        for (index, property) in spec.properties.iter().enumerate() {
            let key = match property.key {
                SpecKey::Name(name) => self.key(name),
                SpecKey::Static(key) => key.0,
            };
            self.add_property(object, key, index.into(), property.attributes | Attributes::LAZY, Naming::Written);
        }
        self.mark_builtin(object, builtin);
        self.current_realm().builtins[builtin as usize] = Some(object);
        self.mark_array_ancestors((builtin == Builtin::StringPrototype).then_some(object));
        if let Some(integrity) = spec.integrity {
            self.restrict(object, integrity);
        }
        object
    }

    #[cold]
    pub(crate) fn materialize_property(&mut self, object: Obj, lazy: Property) -> Property {
        let identity = self.shapes[object.shape()].unique.as_ref().and_then(|unique| unique.builtin);
        let (builtin, realm) = identity.expect("only built-ins have lazy properties");
        let index = object.slot(lazy.slot).get().as_int().expect("a lazy property holds its index");
        let value = self.in_realm(realm, |rt| match &(rt.library.describe)(builtin).properties[index as usize].value {
            SpecValue::Function(native) => rt.new_native(native, Value::UNDEFINED).into(),
            SpecValue::Accessor { get, set } => {
                let [getter, setter] = [get, set].map(|native| {
                    native.as_ref().map_or(Value::UNDEFINED, |native| rt.new_native(native, Value::UNDEFINED).into())
                });
                rt.new_accessor_pair(getter, setter).into()
            }
            SpecValue::Builtin(builtin) => rt.builtin(*builtin).into(),
            SpecValue::Number(number) => (*number).into(),
            SpecValue::Text(text) => rt.new_string(text).into(),
            SpecValue::Computed(compute) => compute(rt),
        });
        self.fill_lazy_property(object, lazy, value)
    }

    /// A pair of `%ThrowTypeError%`.
    pub fn throwing_accessor(&mut self) -> Gc<AccessorPair> {
        self.current_realm().throwing_accessor.unwrap_or_else(|| {
            let thrower = self.builtin(Builtin::ThrowTypeError).into();
            let pair = self.new_accessor_pair(thrower, thrower);
            *self.current_realm().throwing_accessor.insert(pair)
        })
    }

    #[inline]
    pub fn common_shape(&mut self, which: CommonShape) -> ShapeId {
        match self.current_realm().shapes[which as usize] {
            ShapeId::NONE => self.create_common_shape(which),
            shape => shape,
        }
    }

    #[cold]
    fn create_common_shape(&mut self, which: CommonShape) -> ShapeId {
        // The samples set each field's representation.
        let (any, cell) = (Value::UNDEFINED, crate::JsString::EMPTY.into());
        let arguments = |callee| {
            let length = (names::LENGTH, Attributes::HIDDEN, Value::int(0));
            vec![length, (names::CALLEE, callee, cell), (names::SYMBOL_ITERATOR, Attributes::HIDDEN, cell)]
        };
        let object = Builtin::ObjectPrototype;
        let (prototype, root, properties): (_, _, Vec<(Key, _, _)>) = match which {
            CommonShape::Object => (object, RootKey::Sized(Object::DEFAULT_CAPACITY), vec![]),
            CommonShape::Array => (Builtin::ArrayPrototype, RootKey::Other(Kind::Array), vec![]),
            CommonShape::Native => (Builtin::FunctionPrototype, RootKey::LazyFunction(Kind::Native), vec![]),
            CommonShape::MappedArguments => (object, RootKey::Other(Kind::Arguments), arguments(Attributes::HIDDEN)),
            CommonShape::UnmappedArguments => {
                (object, RootKey::Other(Kind::Arguments), arguments(Attributes::ACCESSOR))
            }
            CommonShape::RegExp => {
                let prototype = self.builtin(Builtin::RegExpPrototype);
                let shape = self.regexp_shape(prototype);
                self.current_realm().shapes[which as usize] = shape;
                return shape;
            }
            CommonShape::MatchArray => (
                Builtin::ArrayPrototype,
                RootKey::Other(Kind::Array),
                [names::INDEX, names::INPUT, names::GROUPS].map(|key| (key, Attributes::DEFAULT, any)).into(),
            ),
            CommonShape::IteratorResult => (
                object,
                RootKey::Sized(2),
                [names::VALUE, names::DONE].map(|key| (key, Attributes::DEFAULT, any)).into(),
            ),
        };
        let prototype = self.builtin(prototype);
        let root = self.root_shape(Some(prototype), root);
        let shape = properties
            .into_iter()
            .fold(root, |shape, (key, attributes, sample)| self.transition(shape, key, attributes, sample));
        self.current_realm().shapes[which as usize] = shape;
        shape
    }

    /// `{ value, done }`
    #[inline]
    pub fn iterator_result(&mut self, value: Value, done: bool) -> Obj {
        let shape = self.common_shape(CommonShape::IteratorResult);
        let object = self.allocate_object(shape, 2);
        object.slot(Slot::inline(0)).set_without_barrier(value);
        object.slot(Slot::inline(1)).set_without_barrier(done.into());
        object
    }

    /// <https://tc39.es/ecma262/#sec-getfunctionrealm>
    pub fn function_realm(&mut self, mut function: Obj) -> JsResult<RealmId> {
        while let Some(bound) = function.to::<crate::BoundFunction>() {
            function = bound.target;
        }
        if let Some(methods) = function.exotic_methods() {
            return self.check_stack().and_then(|()| (methods.function_realm)(self, function));
        }
        let of_closure = function.to::<crate::Closure>().map(|closure| closure.code.realm);
        Ok(of_closure.or(function.to::<crate::NativeFunction>().map(|native| native.realm)).unwrap_or(self.realm))
    }
}
