//! Steps that many built-ins share.

use kickdown_runtime::*;

/// The receiver, if it carries a `T`. `class` names its prototype's owner in the message.
#[inline]
pub fn this_data<T: ObjectData>(rt: &mut Runtime, call: &Call, class: &str) -> JsResult<Gc<Custom<T>>> {
    call.this.data().ok_or_else(|| incompatible_receiver(rt, call, class))
}

#[cold]
pub fn incompatible_receiver(rt: &mut Runtime, call: &Call, class: &str) -> Throw {
    let (name, receiver) = (call.callee.spec.name, rt.describe_value(call.this));
    let (prefix, name) = name.strip_prefix("get ").map_or(("", name), |name| ("get ", name));
    rt.type_error(format!("Method {prefix}{class}.prototype.{name} called on incompatible receiver {receiver}"))
}

/// Throws unless the function was called with `new`.
#[inline]
pub fn require_new(rt: &mut Runtime, call: &Call) -> JsResult<()> {
    if call.new_target.is_undefined() {
        return Err(rt.type_error(format!("Constructor {} requires 'new'", call.callee.spec.name)));
    }
    Ok(())
}

/// A TypeError that describes `value` and goes on with `complaint`.
#[cold]
pub fn bad_value(rt: &mut Runtime, value: Value, complaint: &str) -> Throw {
    let description = rt.describe_value(value);
    rt.type_error(format!("{description} {complaint}"))
}

/// Declares a struct as the internal slots of a class of objects, with the fields that hold cells.
macro_rules! object_data {
    ($type:ty $(, $field:ident)*) => {
        impl ObjectData for $type {}
        $crate::support::trace_fields!($type $(, $field)*);
    };
}
pub(crate) use object_data;

macro_rules! trace_fields {
    ($type:ty $(, $field:ident)*) => {
        impl Trace for $type {
            fn trace(&self, _tracer: &mut Tracer) {
                $(self.$field.trace(_tracer);)*
            }
        }
    };
}
pub(crate) use trace_fields;

pub fn expect_object(rt: &mut Runtime, value: Value) -> JsResult<Obj> {
    value.as_object().ok_or_else(|| rt.value_is_not(value, "an object"))
}

/// A position in `0..=length`, counted from the end if it is negative. `undefined` gives `default`.
#[inline]
pub fn clamped_position(rt: &mut Runtime, value: Value, length: u64, default: u64) -> JsResult<u64> {
    if value.is_undefined() {
        return Ok(default);
    }
    let relative = rt.to_integer(value)? as i64;
    Ok(if relative < 0 { length.saturating_add_signed(relative) } else { length.min(relative as u64) })
}

/// The range that the arguments at `first` and after it select. It never runs backwards.
#[inline]
pub fn clamped_range(rt: &mut Runtime, call: &Call, first: usize, length: u64) -> JsResult<std::ops::Range<u64>> {
    let start = clamped_position(rt, call.arg(first), length, 0)?;
    Ok(start..clamped_position(rt, call.arg(first + 1), length, length)?.max(start))
}

/// A property whose name is too rarely used to be among [`names`].
pub fn get_by_name(rt: &mut Runtime, value: Value, name: &str) -> JsResult {
    let key = rt.key(name);
    rt.get_cached(value, key)
}

/// <https://tc39.es/ecma262/#sec-invoke>
pub fn invoke(rt: &mut Runtime, receiver: Value, key: Key, args: &[Value]) -> JsResult {
    let method = rt.get_cached(receiver, key)?;
    rt.call(method, receiver, args)
}

/// A plain object with these properties, whose keys are no indices.
pub fn new_record(rt: &mut Runtime, properties: &[(Key, Value)]) -> JsResult {
    Ok(rt.new_record(properties).into())
}

/// An object that carries `data` and inherits from a built-in.
#[inline]
pub fn new_instance<T: ObjectData>(rt: &mut Runtime, prototype: Builtin, data: T) -> Gc<Custom<T>> {
    let prototype = rt.builtin(prototype);
    rt.new_custom(Some(prototype), data)
}

/// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>, where `default` is the callee's own `prototype`.
#[inline]
pub fn instance_prototype(rt: &mut Runtime, call: &Call, default: Builtin) -> JsResult<Obj> {
    if call.new_target == call.callee.into() {
        Ok(rt.builtin(default))
    } else {
        rt.prototype_from_constructor(call.new_target, default)
    }
}

/// The object for a constructor that requires `new`. <https://tc39.es/ecma262/#sec-ordinarycreatefromconstructor>
pub fn construct_instance<T: ObjectData>(
    rt: &mut Runtime,
    call: &Call,
    default: Builtin,
    data: T,
) -> JsResult<Gc<Custom<T>>> {
    require_new(rt, call)?;
    let prototype = instance_prototype(rt, call, default)?;
    Ok(rt.new_custom(Some(prototype), data))
}

/// <https://tc39.es/ecma262/#sec-speciesconstructor>
pub fn constructor_for_species(rt: &mut Runtime, object: Value, default: Builtin) -> JsResult {
    let species = match rt.get_cached(object, names::CONSTRUCTOR)? {
        Value::UNDEFINED => Value::UNDEFINED,
        constructor => {
            expect_object(rt, constructor).and_then(|_| rt.get_cached(constructor, names::SYMBOL_SPECIES))?
        }
    };
    match species {
        _ if species.is_nullish() => Ok(rt.builtin(default).into()),
        _ if species.is_constructor() => Ok(species),
        _ => Err(rt.value_is_not(species, "a constructor")),
    }
}

/// <https://tc39.es/ecma262/#sec-getiteratordirect>
pub fn direct_iterator(rt: &mut Runtime, iterator: Value) -> JsResult<IteratorRecord> {
    Ok(IteratorRecord { iterator, cursor: rt.get_next_method(iterator)? })
}

/// `source[Symbol.iterator]`, unless it is nullish. <https://tc39.es/ecma262/#sec-getmethod>
pub fn iterator_method(rt: &mut Runtime, source: Value) -> JsResult<Option<Value>> {
    let method = rt.get_cached(source, names::SYMBOL_ITERATOR)?;
    if method.is_nullish() { Ok(None) } else { rt.expect_callable(method).map(Some) }
}

/// <https://tc39.es/ecma262/#sec-getiteratorfrommethod>
pub fn open_with_method(rt: &mut Runtime, source: Value, method: Value) -> JsResult<IteratorRecord> {
    let cursor = rt.iterator_cursor(source);
    if cursor.is_int() {
        return Ok(IteratorRecord { iterator: source, cursor });
    }
    let iterator = rt.call_iterator_method(method, source)?;
    direct_iterator(rt, iterator)
}

/// Visits the values left in an iterator, and closes it if `visit` throws.
#[inline]
pub fn drain(
    rt: &mut Runtime,
    mut record: IteratorRecord,
    mut visit: impl FnMut(&mut Runtime, Value) -> JsResult<()>,
) -> JsResult<()> {
    while let Some(value) = rt.step_iterator(&mut record)? {
        visit(rt, value).map_err(|throw| rt.close_iterator_and_throw(record, throw))?;
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-iteratortolist>
pub fn collect(rt: &mut Runtime, record: IteratorRecord) -> JsResult<List> {
    let mut list = List::new();
    drain(rt, record, |rt, value| list.push(rt, value))?;
    Ok(list)
}

/// <https://tc39.es/ecma262/#sec-add-entries-from-iterable>
pub fn for_each_entry(
    rt: &mut Runtime,
    iterable: Value,
    mut visit: impl FnMut(&mut Runtime, Value, Value) -> JsResult<()>,
) -> JsResult<()> {
    rt.for_each_value(iterable, |rt, entry| {
        let entry = entry.as_object().ok_or_else(|| rt.value_is_not(entry, "an entry object"))?;
        let (key, value) = (rt.get_index(entry, 0)?, rt.get_index(entry, 1)?);
        visit(rt, key, value)
    })
}

/// A function that keeps some values, which it reads with [`captured`].
pub fn new_capturing(rt: &mut Runtime, spec: &'static NativeSpec, values: &[Value]) -> Value {
    let captured = rt.storage_from(values);
    rt.new_native(spec, captured.into()).into()
}

#[inline]
pub fn captured(call: &Call) -> Gc<Storage> {
    call.callee.data.get().to().expect("the function was made with a storage")
}

/// An option, or `undefined`. `options` must be an object or `undefined`.
pub fn read_option(rt: &mut Runtime, options: Value, name: &str) -> JsResult {
    if options.is_undefined() {
        Ok(options)
    } else {
        expect_object(rt, options).and_then(|_| get_by_name(rt, options, name))
    }
}

/// The index of a string among `choices`, of which `undefined` picks the first. Nothing is converted.
pub fn choose(rt: &mut Runtime, value: Value, choices: &[&str]) -> JsResult<usize> {
    let units = value.as_string().map(|string| string.units(rt));
    let index =
        choices.iter().position(|choice| value.is_undefined() || units == Some(Units::Latin1(choice.as_bytes())));
    index.ok_or_else(|| rt.value_is_not(value, &format!("one of {choices:?}")))
}
