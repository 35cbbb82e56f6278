//! The constructors of typed arrays.

use super::buffer::{self, attached_length};
use super::{Buffer, bulk, encoding, require_same_content, valid_length};
use crate::array::items::Items;
use crate::prelude::*;

const INVALID_LENGTH: &str = "Invalid typed array length";

pub static ABSTRACT_CONSTRUCTOR: BuiltinSpec = class(
    "TypedArray",
    0,
    |rt, _| Err(rt.type_error("Abstract class TypedArray not directly constructable")),
    &[prototype(Builtin::TypedArrayPrototype), method("of", 0, of), method("from", 1, from), species()],
);

macro_rules! classes {
    ($($element:ident $([$($function:expr),*] [$($method:expr),*])?,)*) => {
        /// In the order of [`ElementType`], as are the others.
        pub const NAMES: [&str; 12] = [$(concat!(stringify!($element), "Array")),*];

        pub static CONSTRUCTORS: [BuiltinSpec; 12] = [$(BuiltinSpec {
            prototype: Some(Builtin::TypedArray),
            ..class(NAMES[ElementType::$element as usize], 3, |rt, call| construct(rt, call, ElementType::$element), &[
                prototype(Builtin::typed_array_prototype(ElementType::$element)),
                bytes_per_element(ElementType::$element),
                $($($function),*)?
            ])
        }),*];

        pub static PROTOTYPES: [BuiltinSpec; 12] = [$(BuiltinSpec::object(Builtin::TypedArrayPrototype, &[
            constructor(Builtin::typed_array_constructor(ElementType::$element)),
            bytes_per_element(ElementType::$element),
            $($($method),*)?
        ])),*];
    };
}

classes! {
    Int8,
    Uint8
        [method("fromBase64", 1, encoding::from::<true>), method("fromHex", 1, encoding::from::<false>)]
        [
            method("toBase64", 0, encoding::to_base64),
            method("setFromBase64", 1, encoding::set_from::<true>),
            method("toHex", 0, encoding::to_hex),
            method("setFromHex", 1, encoding::set_from::<false>)
        ],
    Uint8Clamped, Int16, Uint16, Int32, Uint32, Float32, Float64, Float16, BigInt64, BigUint64,
}

const fn bytes_per_element(element: ElementType) -> PropertySpec {
    constant("BYTES_PER_ELEMENT", element.size() as f64)
}

fn allocate_with(rt: &mut Runtime, prototype: Obj, element: ElementType, length: u64) -> JsResult<Gc<TypedArray>> {
    let buffer = buffer::allocate(rt, length * element.size() as u64, None)?;
    Ok(rt.new_typed_array(prototype, element, buffer, 0, Some(length as usize)))
}

/// A plain typed array of zeroes.
pub fn allocate(rt: &mut Runtime, element: ElementType, length: usize) -> JsResult<Gc<TypedArray>> {
    let prototype = rt.builtin(Builtin::typed_array_prototype(element));
    allocate_with(rt, prototype, element, length as u64)
}

/// The elements of an iterable, as an array, or else the array-like object itself.
fn elements_of(rt: &mut Runtime, source: Value, runs_script: bool) -> JsResult<Items> {
    let Some(method) = iterator_method(rt, source)? else { return Items::of(rt, source) };
    let record = open_with_method(rt, source, method)?;
    // Nothing can change an array of numbers while they are converted, so it needs no snapshot.
    let is_numeric = |array: Gc<ArrayObject>| array.elements_kind().is_int32() || array.elements_kind().is_double();
    if !runs_script && record.cursor.is_int() && rt.as_dense_array(source).is_some_and(is_numeric) {
        return Items::of(rt, source);
    }
    let snapshot = collect(rt, record).map(|list| rt.array_from_list(list))?;
    Items::of(rt, snapshot.into())
}

/// Assigns the elements of an array-like object, from `to` on.
pub fn assign(rt: &mut Runtime, target: Gc<TypedArray>, to: usize, source: Items) -> JsResult<()> {
    (bulk::copy_leading_numbers(rt, target, to, source.value()) as u64..source.length).try_for_each(|index| {
        source.get(rt, index).and_then(|value| target.set_element(rt, to + index as usize, value))
    })
}

/// <https://tc39.es/ecma262/#sec-typedarray>
fn construct(rt: &mut Runtime, call: &Call, element: ElementType) -> JsResult {
    require_new(rt, call)?;
    let source = call.arg(0);
    let length = (!source.is_object()).then(|| rt.to_index(source, INVALID_LENGTH)).transpose()?;
    let prototype = instance_prototype(rt, call, Builtin::typed_array_prototype(element))?;
    let array = if let Some(length) = length {
        allocate_with(rt, prototype, element, length)?
    } else if let Some(buffer) = source.data() {
        view_buffer(rt, prototype, element, buffer, call.arg(1), call.arg(2))?
    } else if let Some(source) = source.to::<TypedArray>() {
        let length = valid_length(rt, source)?;
        let array = allocate_with(rt, prototype, element, length as u64)?;
        require_same_content(rt, element, source.element_type)?;
        bulk::copy(rt, array, 0, source, 0..length);
        array
    } else {
        let items = elements_of(rt, source, false)?;
        let array = allocate_with(rt, prototype, element, items.length)?;
        assign(rt, array, 0, items)?;
        array
    };
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer>
fn view_buffer(
    rt: &mut Runtime,
    prototype: Obj,
    element: ElementType,
    buffer: Buffer,
    offset: Value,
    length: Value,
) -> JsResult<Gc<TypedArray>> {
    let (offset, size) = (rt.to_index(offset, "Invalid typed array offset")?, element.size() as u64);
    let misaligned = |rt: &mut Runtime, what| {
        rt.range_error(format!("{what} of {} should be a multiple of {size}", NAMES[element as usize]))
    };
    if offset % size != 0 {
        return Err(misaligned(rt, "start offset"));
    }
    let mut length = (!length.is_undefined()).then(|| rt.to_index(length, INVALID_LENGTH)).transpose()?;
    let available = attached_length(rt, buffer)?;
    if offset + length.unwrap_or(0) * size > available {
        return Err(rt.range_error("The typed array would lie outside the bounds of its buffer"));
    } else if length.is_none() && buffer.max_byte_length().is_none() {
        if available % size != 0 {
            return Err(misaligned(rt, "byte length"));
        }
        length = Some((available - offset) / size);
    }
    Ok(rt.new_typed_array(prototype, element, buffer, offset as usize, length.map(|length| length as usize)))
}

/// <https://tc39.es/ecma262/#sec-typedarraycreatefromctor>
fn construct_with(rt: &mut Runtime, constructor: Value, args: &[Value]) -> JsResult<Gc<TypedArray>> {
    let result = rt.construct(constructor, args, constructor)?;
    let array = result.to::<TypedArray>().ok_or_else(|| rt.value_is_not(result, "a typed array"))?;
    match (valid_length(rt, array)?, args) {
        (length, [wanted]) if Some(length as f64) < wanted.as_number() => {
            Err(rt.type_error("Derived TypedArray constructor created an array which was too small"))
        }
        _ => Ok(array),
    }
}

/// <https://tc39.es/ecma262/#typedarray-species-create>
pub fn create_species(rt: &mut Runtime, original: Gc<TypedArray>, args: &[Value]) -> JsResult<Gc<TypedArray>> {
    let default = Builtin::typed_array_constructor(original.element_type);
    let constructor = constructor_for_species(rt, original.into(), default)?;
    let array = construct_with(rt, constructor, args)?;
    require_same_content(rt, array.element_type, original.element_type).map(|()| array)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.from>
fn from(rt: &mut Runtime, call: &Call) -> JsResult {
    if !call.this.is_constructor() {
        return Err(rt.value_is_not(call.this, "a constructor"));
    }
    let mapper = (!call.arg(1).is_undefined()).then(|| rt.expect_callable(call.arg(1))).transpose()?;
    let items = elements_of(rt, call.arg(0), mapper.is_some() || call.this.to::<NativeFunction>().is_none())?;
    let array = construct_with(rt, call.this, &[items.length.into()])?;
    let Some(mapper) = mapper else { return assign(rt, array, 0, items).map(|()| array.into()) };
    for index in 0..items.length {
        let value = items.get(rt, index).and_then(|value| rt.call(mapper, call.arg(2), &[value, index.into()]))?;
        array.set_element(rt, index as usize, value)?;
    }
    Ok(array.into())
}

/// Assigns values from the start.
pub fn assign_values(rt: &mut Runtime, array: Gc<TypedArray>, values: &[Value]) -> JsResult {
    values.iter().enumerate().try_for_each(|(index, &value)| array.set_element(rt, index, value)).map(|()| array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.of>
fn of(rt: &mut Runtime, call: &Call) -> JsResult {
    construct_with(rt, call.this, &[call.args.len().into()]).and_then(|array| assign_values(rt, array, call.args))
}
