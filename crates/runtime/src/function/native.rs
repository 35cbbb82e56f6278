//! Functions written in Rust.

use crate::memory::cell_type;
use crate::{CommonShape, ElementsKind, Field, Gc, JsResult, Kind, Obj, Object, RealmId, Runtime, ShapeId, Value};

pub type NativeFn = fn(&mut Runtime, &Call) -> JsResult;

pub struct Call<'a> {
    pub callee: Gc<NativeFunction>,
    /// `undefined` when constructing.
    pub this: Value,
    /// `undefined` unless constructing.
    pub new_target: Value,
    pub args: &'a [Value],
}

impl Call<'_> {
    /// An argument, or `undefined`.
    #[inline]
    pub fn arg(&self, index: usize) -> Value {
        self.args.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    /// The arguments from `index` on.
    #[inline]
    pub fn rest(&self, index: usize) -> &[Value] {
        self.args.get(index..).unwrap_or_default()
    }
}

/// Built-ins that the compiler knows the meaning of.
#[derive(Clone, Copy, Debug)]
pub enum Inline {
    Array,
    ArrayIsArray,
    ArrayPush,
    ArrayPop,
    ArrayShift,
    ArrayIndexOf,
    FunctionCall,
    FunctionApply,
    HasOwnProperty,
    StringFromCharCode,
    StringCharCodeAt,
    StringCharAt,
    TypedArrayLength,
    MathAbs,
    MathCeil,
    MathFloor,
    MathRound,
    MathTrunc,
    MathSqrt,
    MathFround,
    MathClz32,
    MathImul,
    MathMin,
    MathMax,
    MathPow,
    /// The function is ToNumber of its argument and then this routine, which is pure.
    MathUnary(extern "C" fn(f64) -> f64),
    MathBinary(extern "C" fn(f64, f64) -> f64),
    /// The function takes nothing and is this routine, which neither throws nor touches the heap.
    MathRandom(extern "C" fn(&mut Runtime) -> f64),
}

#[derive(Clone, Copy)]
pub struct NativeSpec {
    pub name: &'static str,
    pub length: u8,
    pub call: NativeFn,
    pub is_constructor: bool,
    pub inline: Option<Inline>,
    /// For an iterator's `next`: the same step with no result object. It gives the value, or the hole when done.
    pub step: Option<NativeFn>,
}

impl NativeSpec {
    pub const fn new(name: &'static str, length: u8, call: NativeFn) -> NativeSpec {
        NativeSpec { name, length, call, is_constructor: false, inline: None, step: None }
    }

    /// `call` makes its own object, from `new_target`.
    pub const fn constructor(name: &'static str, length: u8, call: NativeFn) -> NativeSpec {
        NativeSpec { is_constructor: true, ..NativeSpec::new(name, length, call) }
    }

    pub const fn inline(self, inline: Inline) -> NativeSpec {
        NativeSpec { inline: Some(inline), ..self }
    }
}

#[repr(C)]
pub struct NativeFunction {
    object: Object,
    pub spec: &'static NativeSpec,
    /// What the function captured.
    pub data: Field<Value>,
    pub realm: RealmId,
}

cell_type!(NativeFunction, Kind::Native);

impl Runtime {
    pub fn new_native(&mut self, spec: &'static NativeSpec, data: Value) -> Obj {
        let shape = self.common_shape(CommonShape::Native);
        self.allocate_native(shape, spec, data)
    }

    pub(crate) fn allocate_native(&mut self, shape: ShapeId, spec: &'static NativeSpec, data: Value) -> Obj {
        let object = Object::new(shape, Kind::Native, ElementsKind::None);
        // SAFETY: the layout of its kind, which starts with an object.
        unsafe { self.allocate(NativeFunction { object, spec, data: Field::new(data), realm: self.realm }).cast() }
    }
}
