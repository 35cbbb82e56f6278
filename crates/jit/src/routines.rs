//! The runtime's operations, as functions that compiled code can call.
//!
//! A routine that can break an assumption which matters to the running code must have the effects `ANYTHING`, since
//! only such a call leaves when it returns. One that may add a shape writes the table of prototypes.

use crate::layout::class;
use kickdown_bytecode::{Comparison, Intrinsic};
use kickdown_ir::{CallEffects, ExitReason, Failure, Rep, RuntimeFunction};
use kickdown_runtime::{
    Arithmetic, ArrayObject, Code, Context, Gc, IteratorRecord, JsResult, Key, KeyedSite, MAX_GAP, NamedSite,
    NativeFunction, Obj, Runtime, Slot, Storage, Str, Unary, Value,
};

/// A type that crosses between Rust and compiled code.
trait Abi {
    const REP: Rep;
}

macro_rules! abi {
    ($($type:ty => $rep:ident,)*) => {$(
        impl Abi for $type {
            const REP: Rep = Rep::$rep;
        }
    )*};
}

abi! {
    () => None,
    Value => Tagged,
    Option<Value> => Tagged,
    i32 => I32,
    u32 => I32,
    f64 => F64,
    &NamedSite => Word,
    &KeyedSite => Word,
    *const Value => Word,
}

impl<T> Abi for Gc<T> {
    const REP: Rep = Rep::Tagged;
}

const PURE: (CallEffects, Failure) = (CallEffects::Pure, Failure::Never);
const READS: (CallEffects, Failure) = (CallEffects::Reads, Failure::Never);
const ADDS_SHAPES: (CallEffects, Failure) = (CallEffects::Writes(&[class::PROTOTYPES]), Failure::Never);
const ANYTHING: (CallEffects, Failure) = (CallEffects::Anything, Failure::Throws);
const MOVES_ELEMENTS: CallEffects = CallEffects::Writes(&[class::STORAGE, class::ELEMENTS_STATE]);
const CHANGES_ELEMENTS: CallEffects = CallEffects::Writes(&[
    class::STORAGE,
    class::ELEMENTS_STATE,
    class::ARRAY_LENGTH,
    class::ELEMENTS,
    class::DOUBLE_ELEMENTS,
]);

/// Declares functions that describe routines. `..name` takes any further inputs as a slice.
macro_rules! routines {
    ($(
        $(#[$doc:meta])*
        $name:ident($rt:pat_param $(, $parameter:ident: $type:ty)* $(, ..$rest:ident)?) -> $result:ty, $effects:expr => $body:expr;
    )*) => {$(
        $(#[$doc])*
        pub fn $name() -> RuntimeFunction {
            extern "C" fn routine($rt: &mut Runtime $(, $parameter: $type)* $(, $rest: *const Value, count: usize)?) -> $result {
                // SAFETY: compiled code passes the address and the number of its further inputs.
                $(let $rest = unsafe { std::slice::from_raw_parts($rest, count) };)?
                $body
            }
            let (effects, failure) = $effects;
            RuntimeFunction {
                name: stringify!($name),
                address: routine as *const () as usize,
                takes_runtime: true,
                parameters: &[$(<$type as Abi>::REP),*],
                variadic: !stringify!($($rest)?).is_empty(),
                result: <$result as Abi>::REP,
                effects,
                failure,
            }
        }
    )*};
}

fn done(result: JsResult<()>) -> Option<Value> {
    result.ok().map(|()| Value::UNDEFINED)
}

fn value(result: JsResult<impl Into<Value>>) -> Option<Value> {
    result.ok().map(Into::into)
}

/// # Safety
/// They are a frame's `Parameter::Arguments` and `Parameter::ArgumentCount`.
unsafe fn frame_arguments<'a>(address: *const Value, count: u32) -> &'a [Value] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(address, count as usize) }
}

macro_rules! operator_routines {
    ($table:ident($enum:ident) $parameters:tt { $($variant:ident)* } $op:ident => $body:expr) => {
        pub fn $table(op: $enum) -> RuntimeFunction {
            match op {$(
                $enum::$variant => {
                    #[allow(non_upper_case_globals)]
                    const $op: $enum = $enum::$variant;
                    routines! { $table $parameters -> Option<Value>, ANYTHING => $body; }
                    $table()
                }
            )*}
        }
    };
}

operator_routines!(arithmetic(Arithmetic) (rt, a: Value, b: Value) { Add Sub Mul Div Mod Pow BitAnd BitOr BitXor Shl Sar Shr }
    OP => rt.arithmetic(OP, a, b).ok());
operator_routines!(unary(Unary) (rt, a: Value) { Negate BitNot Increment Decrement ToNumber ToNumeric } OP => rt.unary(OP, a).ok());
operator_routines!(compare(Comparison) (rt, a: Value, b: Value) { Less LessEqual Greater GreaterEqual Equal StrictEqual }
    OP => value(rt.compare(OP, a, b)));

routines! {
    string_concat(rt, a: Str, b: Str) -> Option<Value>, (CallEffects::Pure, Failure::Throws) => value(rt.concat(a, b));
    string_compare(rt, a: Str, b: Str) -> i32, PURE => a.compare(rt, b) as i32;
    primitive_to_string(rt, a: Value) -> Str, PURE => rt.primitive_to_string(a);
    primitive_to_number(rt, a: Value) -> f64, PURE => rt.primitive_to_number(a);
    string_from_unit(rt, unit: u32) -> Str, PURE => rt.string_from_unit(unit as u16);
    flatten(rt, string: Str) -> (), (CallEffects::Writes(&[class::STRING_DATA]), Failure::Never) => _ = string.units(rt);
    type_of(_, a: Value) -> Value, PURE => Value::of_type_name(a.type_name());
    /// The int32 that a value equals, or else `otherwise`.
    switch_case(_, a: Value, otherwise: i32) -> i32, PURE =>
        a.as_number().and_then(|number| kickdown_runtime::exact_int(number + 0.0)).unwrap_or(otherwise);
    to_string(rt, a: Value) -> Option<Value>, ANYTHING => value(rt.to_string(a));
    to_primitive_key(rt, a: Value, object: Value) -> Option<Value>, ANYTHING => rt.to_primitive_key(a, object).ok();
    coerce_this(rt, this: Value) -> Obj, ADDS_SHAPES => rt.coerce_this(this);
    instance_of(rt, a: Value, constructor: Value) -> Option<Value>, ANYTHING => value(rt.instance_of(a, constructor));

    throw(rt, exception: Value) -> Option<Value>, (CallEffects::Reads, Failure::Throws) => Err::<Value, _>(rt.throw(exception)).ok();
    rethrow(rt, exception: Value) -> Option<Value>, (CallEffects::Reads, Failure::Throws) => Err::<Value, _>(rt.rethrow(exception)).ok();
    throw_uninitialized(rt, name: Value) -> Option<Value>, ANYTHING => Err::<Value, _>(rt.uninitialized_binding(name)).ok();
    throw_not_destructurable(rt, a: Value) -> Option<Value>, ANYTHING => Err::<Value, _>(rt.not_destructurable(a)).ok();
    /// The exception, or the hole for an interrupt.
    catch(rt) -> Value, (CallEffects::Writes(&[class::NEW_TARGET]), Failure::Never) => rt.catch_pending().unwrap_or(Value::HOLE);

    load_global(rt, site: &NamedSite, for_typeof: u32) -> Option<Value>, ANYTHING => rt.load_global(site, for_typeof != 0).ok();
    store_global(rt, site: &NamedSite, a: Value, strict: u32) -> Option<Value>, ANYTHING => done(rt.store_global(site, a, strict != 0));
    reassign_slot(rt, context: Gc<Context>, slot: u32, a: Value) -> Option<Value>, ANYTHING => Some(rt.reassign_slot(context, slot, a).into());
    new_scope(rt, code: Gc<Code>, layout: u32, parent: Value) -> Gc<Context>, ADDS_SHAPES => rt.new_scope(code, layout, parent);
    copy_context(rt, context: Gc<Context>, slot_count: u32) -> Gc<Context>, READS => rt.copy_context(context, slot_count);
    /// The running code is never specialized to the closure count of a function within it.
    new_closure(rt, code: Gc<Code>, context: Value) -> Value, READS => rt.new_closure(code, context).into();
    /// `callee` is `undefined` for an unmapped object.
    new_frame_arguments(rt, callee: Value, address: *const Value, count: u32) -> Obj, ADDS_SHAPES =>
        // SAFETY: the builder passes those parameters.
        rt.new_arguments(unsafe { frame_arguments(address, count) }, callee.is_object().then_some(callee));
    new_frame_rest(rt, first: u32, address: *const Value, count: u32) -> Gc<ArrayObject>, ADDS_SHAPES =>
        // SAFETY: the builder passes those parameters.
        rt.new_rest_array(unsafe { frame_arguments(address, count) }.get(first as usize..).unwrap_or_default());

    get_named(rt, site: &NamedSite, receiver: Value) -> Option<Value>, ANYTHING => rt.get_named(Some(site), receiver, site.key).ok();
    set_named(rt, site: &NamedSite, receiver: Value, a: Value, strict: u32) -> Option<Value>, ANYTHING =>
        done(rt.set_named(Some(site), receiver, site.key, a, strict != 0, true));
    get_megamorphic(rt, receiver: Value, name: Value) -> Option<Value>, ANYTHING =>
        // SAFETY: the builder passes a site's key.
        rt.get_cached(receiver, unsafe { Key::from_name(name) }).ok();
    set_megamorphic(rt, receiver: Value, name: Value, a: Value, strict: u32) -> Option<Value>, ANYTHING =>
        // SAFETY: the builder passes a site's key.
        done(rt.set_cached(receiver, unsafe { Key::from_name(name) }, a, strict != 0));
    define_named(rt, site: &NamedSite, receiver: Value, a: Value) -> Option<Value>, ANYTHING => done(rt.define_named(Some(site), receiver, site.key, a));
    get_keyed(rt, site: &KeyedSite, receiver: Value, key: Value) -> Option<Value>, ANYTHING => rt.get_keyed(Some(site), receiver, key).ok();
    set_keyed(rt, site: &KeyedSite, receiver: Value, key: Value, a: Value, strict: u32) -> Option<Value>, ANYTHING =>
        done(rt.set_keyed(Some(site), receiver, key, a, strict != 0));
    define_keyed(rt, site: &KeyedSite, receiver: Value, key: Value, a: Value) -> Option<Value>, ANYTHING =>
        done(rt.define_keyed(Some(site), receiver, key, a));
    has_keyed(rt, site: &KeyedSite, receiver: Value, key: Value) -> Option<Value>, ANYTHING => value(rt.has_keyed(Some(site), receiver, key));
    has_own_property(rt, receiver: Value, name: Str) -> Option<Value>, ANYTHING => {
        let key = rt.string_to_key(name);
        value(rt.to_object(receiver).and_then(|object| rt.has_own_property(object, key)))
    };
    /// For an object with a shared shape.
    grow_slots(rt, object: Obj, index: u32) -> (), (CallEffects::Writes(&[class::SLOTS]), Failure::Never) =>
        rt.reserve_slot(object, Slot::out_of_line(index));

    new_object_literal(rt, code: Gc<Code>, literal: u32, ..values) -> Option<Value>, ANYTHING => Some(rt.new_object_literal(code, literal, values).into());
    new_array(rt, site: u32, ..values) -> Gc<ArrayObject>, ADDS_SHAPES => rt.new_array_at(site, values);
    new_array_with_length(rt, site: u32, length: u32) -> Gc<ArrayObject>, ADDS_SHAPES => rt.new_array_with_length(site, length);
    new_constant_array(rt, code: Gc<Code>, index: u32, site: u32) -> Option<Value>, ANYTHING => rt.new_constant_array(code, index, site).ok();
    new_regexp(rt, code: Gc<Code>, index: u32) -> Option<Value>, ANYTHING => rt.new_regexp_literal(code, index).ok();
    append(rt, array: Gc<ArrayObject>, a: Value) -> Option<Value>, ANYTHING => done(rt.append(array, a));

    /// Gives a dense array elements of its own, with room for `index`, unless that is too far out.
    reserve_element(rt, array: Gc<ArrayObject>, index: u32) -> Option<Value>, (MOVES_ELEMENTS, Failure::Exits(ExitReason::OutOfBounds)) => {
        let (index, capacity) = (index as usize, array.storage().capacity());
        (index < Storage::MAX_CAPACITY.min(capacity + MAX_GAP)).then(|| {
            rt.reserve_elements(array.object(), if index < capacity { 0 } else { Storage::grown_capacity(index + 1) });
            Value::UNDEFINED
        })
    };
    own_elements(rt, array: Obj) -> (), (MOVES_ELEMENTS, Failure::Never) => rt.reserve_elements(array, 0);
    array_push(rt, array: Gc<ArrayObject>, a: Value) -> Option<Value>, (CHANGES_ELEMENTS, Failure::Exits(ExitReason::OutOfBounds)) =>
        ((array.length() as usize) < Storage::MAX_CAPACITY).then(|| array.push(rt, a)).map(|()| Value::UNDEFINED);
    array_shift(rt, array: Gc<ArrayObject>) -> Value, (CHANGES_ELEMENTS, Failure::Never) => array.shift(rt);

    call_native(rt, callee: Gc<NativeFunction>, this: Value, ..args) -> Option<Value>, ANYTHING =>
        rt.call_native(callee, this, args, Value::UNDEFINED).ok();
    construct(rt, callee: Value, new_target: Value, ..args) -> Option<Value>, ANYTHING => rt.construct_at_site(callee, args, new_target).ok();
    /// Prepares to call any closure as a constructor, and gives its `this`. It gives the hole for any other callee.
    begin_construct(rt, callee: Value, new_target: Value) -> Value, (CallEffects::Writes(&[class::NEW_TARGET]), Failure::Never) =>
        rt.begin_construct(callee, new_target).unwrap_or(Value::HOLE);
    /// `function.apply(this, arguments)`
    forward_arguments(rt, function: Value, this: Value, address: *const Value, count: u32) -> Option<Value>, ANYTHING =>
        // SAFETY: the builder passes those parameters.
        rt.call(function, this, unsafe { frame_arguments(address, count) }).ok();
    intrinsic(rt, code: Gc<Code>, number: u32, ..args) -> Option<Value>, ANYTHING => rt.call_intrinsic(Intrinsic::ALL[number as usize], code, args).ok();

    for_in_keys(rt, object: Obj) -> Option<Value>, ANYTHING => value(rt.for_in_keys(object));
    for_in_next(rt, object: Obj, keys: Gc<Storage>, index: i32) -> Option<Value>, ANYTHING => value(rt.for_in_next(object, keys, index));
    iterator_cursor(rt, source: Value) -> Value, ADDS_SHAPES => rt.iterator_cursor(source);
    iterator_open(rt, source: Value, cursor: Value) -> Option<Value>, ANYTHING =>
        if cursor.is_number() { Some(source) } else { rt.get_iterator_object(source).ok() };
    iterator_method(rt, iterator: Value, cursor: Value) -> Option<Value>, ANYTHING =>
        if cursor.is_number() { Some(cursor) } else { rt.get_next_method(iterator).ok() };
    advance_cursor(_, cursor: Value) -> Value, PURE => Runtime::advance_cursor(cursor);
    iterator_value(rt, site: &KeyedSite, iterator: Value, cursor: Value) -> Option<Value>, ANYTHING =>
        rt.iterator_value_at(Some(site), iterator, cursor).ok();
    iterator_close(rt, iterator: Value, cursor: Value, throwing: u32) -> Option<Value>, ANYTHING => {
        let record = IteratorRecord { iterator, cursor };
        done(if throwing != 0 { rt.close_iterator_quietly(record) } else { rt.close_iterator(record) })
    };
}

/// A pure function from one or two doubles to a double.
pub fn float_routine(name: &'static str, address: *const (), parameter_count: usize) -> RuntimeFunction {
    RuntimeFunction {
        name,
        address: address as usize,
        takes_runtime: false,
        parameters: &[Rep::F64, Rep::F64][..parameter_count],
        variadic: false,
        result: Rep::F64,
        effects: CallEffects::Pure,
        failure: Failure::Never,
    }
}

/// What the back end's stubs call. [`kickdown_ir::Hooks`] describes each.
pub mod hooks {
    use super::*;

    pub extern "C" fn allocate(rt: &mut Runtime, size: u32) -> kickdown_heap::CellPointer {
        // The code keeps its shapes alive.
        rt.allocate_slow(size as usize, 0, kickdown_runtime::ShapeId::NONE)
    }

    pub extern "C" fn barrier(rt: &mut Runtime, owner: Gc<kickdown_heap::Header>, slot: usize) {
        rt.barrier(owner, slot, 8);
    }

    pub extern "C" fn interrupt(rt: &mut Runtime, stack_pointer: usize) -> Option<Value> {
        done(rt.handle_stack_limit(stack_pointer))
    }

    pub extern "C" fn strict_equal(rt: &mut Runtime, a: Value, b: Value) -> u32 {
        rt.strict_equals(a, b).into()
    }

    pub extern "C" fn to_boolean(a: Value) -> u32 {
        a.is_truthy().into()
    }

    pub extern "C" fn call(
        rt: &mut Runtime,
        callee: Value,
        this: Value,
        args: *const Value,
        count: usize,
    ) -> Option<Value> {
        // SAFETY: the stub passes the address and the number of the arguments.
        let args = unsafe { std::slice::from_raw_parts(args, count) };
        // A direct call of a constructor has left this for the callee.
        let new_target = rt.take_new_target();
        match callee.to() {
            Some(closure) => rt.call_closure(closure, this, args, new_target).ok(),
            None => rt.call_at_site(callee, this, args).ok(),
        }
    }
}
