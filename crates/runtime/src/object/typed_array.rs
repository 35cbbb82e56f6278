//! Typed arrays, and converting their elements.

use crate::memory::cell_type;
use crate::{
    ArrayBuffer, Custom, ElementType, ElementsKind, Gc, JsResult, Kind, Obj, Object, Runtime, Value, number_to_int32,
};
use std::cell::Cell;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};

#[repr(C)]
pub struct TypedArray {
    object: Object,
    /// Valid until the buffer is detached, and only while something keeps this object alive.
    data: *mut u8,
    /// As it was made. For a view that tracks its buffer's length, zero.
    length: u32,
    byte_offset: u32,
    pub buffer: Gc<Custom<ArrayBuffer>>,
    pub element_type: ElementType,
    pub tracks_length: bool,
}

cell_type!(TypedArray, Kind::TypedArray);

/// <https://tc39.es/ecma262/#sec-touint8clamp>
#[inline]
pub fn clamp_to_uint8(number: f64) -> u8 {
    number.round_ties_even() as u8
}

/// The nearest half-precision float, ties to even.
fn to_float16(number: f64) -> u16 {
    let (sign, magnitude) = (u16::from(number.is_sign_negative()) << 15, number.abs());
    if number.is_nan() {
        return 0x7e00;
    } else if magnitude >= 65520.0 {
        return sign | 0x7c00;
    }
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
    // A significand that rounds up to the next power of two carries into the exponent.
    sign | ((((exponent + 14) as u16) << 10) + libm::scalbn(magnitude, 10 - exponent).round_ties_even() as u16)
}

fn from_float16(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => libm::scalbn(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => libm::scalbn(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

impl ElementType {
    /// The bits of the element for a number. Not for the BigInt types.
    #[inline]
    pub fn encode_number(self, number: f64) -> u64 {
        match self {
            ElementType::Uint8Clamped => clamp_to_uint8(number).into(),
            ElementType::Float16 => to_float16(number).into(),
            ElementType::Float32 => (number as f32).to_bits().into(),
            ElementType::Float64 => number.to_bits(),
            _ => number_to_int32(number) as u64,
        }
    }

    /// The bits of the element for any value, whose conversion may run script code.
    #[inline]
    pub fn encode(self, rt: &mut Runtime, value: Value) -> JsResult<u64> {
        if self.is_bigint() {
            Ok(rt.to_bigint(value)?.low_bits())
        } else {
            Ok(self.encode_number(rt.to_number(value)?))
        }
    }

    /// The number in an element with these bits. Not for the BigInt types.
    #[inline]
    pub fn decode_number(self, bits: u64) -> f64 {
        match self {
            ElementType::Uint32 => (bits as u32).into(),
            ElementType::Float16 => from_float16(bits as u16),
            ElementType::Float32 => f32::from_bits(bits as u32).into(),
            ElementType::Float64 => f64::from_bits(bits),
            _ => self.decode_int32(bits).into(),
        }
    }

    #[inline]
    fn decode_int32(self, bits: u64) -> i32 {
        match self {
            ElementType::Int8 => (bits as i8).into(),
            ElementType::Uint8 | ElementType::Uint8Clamped => (bits as u8).into(),
            ElementType::Int16 => (bits as i16).into(),
            ElementType::Uint16 => (bits as u16).into(),
            _ => bits as i32,
        }
    }

    /// The value of an element with these bits.
    #[inline]
    pub fn decode(self, rt: &mut Runtime, bits: u64) -> Value {
        match self {
            ElementType::Uint32 => (bits as u32).into(),
            ElementType::Float16 | ElementType::Float32 | ElementType::Float64 => {
                Value::double(self.decode_number(bits))
            }
            ElementType::BigInt64 => rt.new_bigint((bits as i64).into()).into(),
            ElementType::BigUint64 => rt.new_bigint(bits.into()).into(),
            _ => Value::int(self.decode_int32(bits)),
        }
    }
}

impl TypedArray {
    pub const DATA_OFFSET: usize = std::mem::offset_of!(TypedArray, data);
    pub const LENGTH_OFFSET: usize = std::mem::offset_of!(TypedArray, length);
    pub const BUFFER_OFFSET: usize = std::mem::offset_of!(TypedArray, buffer);

    /// The length, or `None` if the buffer is detached or has shrunk past the view.
    #[inline]
    pub fn checked_len(&self) -> Option<usize> {
        let available =
            self.buffer.byte_length().checked_sub(self.byte_offset()).filter(|_| !self.buffer.is_detached())?;
        if self.tracks_length {
            return Some(available / self.element_type.size());
        }
        (self.length as usize * self.element_type.size() <= available).then_some(self.length as usize)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.checked_len().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn byte_offset(&self) -> usize {
        self.byte_offset as usize
    }

    /// <https://tc39.es/ecma262/#sec-istypedarrayfixedlength>
    pub fn has_fixed_length(&self) -> bool {
        self.buffer.max_byte_length().is_none() || self.buffer.is_shared() && !self.tracks_length
    }

    /// Where the elements are, for compiled code that keeps this object alive.
    pub fn data_address(&self) -> usize {
        self.data as usize
    }

    /// The view's bytes. See [`ArrayBuffer::bytes`].
    #[inline]
    pub fn bytes<'a>(&self, rt: &'a Runtime) -> &'a [Cell<u8>] {
        self.buffer.bytes(rt).get(self.byte_range()).unwrap_or_default()
    }

    /// The view's bytes. See [`ArrayBuffer::bytes_mut`].
    #[inline]
    pub fn bytes_mut<'a>(&self, rt: &'a mut Runtime) -> &'a mut [u8] {
        self.buffer.bytes_mut(rt).get_mut(self.byte_range()).unwrap_or_default()
    }

    #[inline]
    fn byte_range(&self) -> std::ops::Range<usize> {
        self.byte_offset()..self.byte_offset() + self.len() * self.element_type.size()
    }

    /// The bits of an element, if the index is in range.
    #[inline]
    pub fn read(&self, index: usize) -> Option<u64> {
        // SAFETY: the element lies in the buffer, and is aligned.
        (index < self.len()).then(|| unsafe {
            match self.element_type.size() {
                1 => self.data.add(index).read().into(),
                2 => self.data.cast::<u16>().add(index).read().into(),
                4 => self.data.cast::<u32>().add(index).read().into(),
                _ => self.data.cast::<u64>().add(index).read(),
            }
        })
    }

    /// Returns whether the index was in range.
    #[inline]
    pub fn write(&self, index: usize, bits: u64) -> bool {
        let is_in_range = index < self.len();
        if is_in_range {
            // SAFETY: the element lies in the buffer, and is aligned.
            unsafe {
                match self.element_type.size() {
                    1 => self.data.add(index).write(bits as u8),
                    2 => self.data.cast::<u16>().add(index).write(bits as u16),
                    4 => self.data.cast::<u32>().add(index).write(bits as u32),
                    _ => self.data.cast::<u64>().add(index).write(bits),
                }
            }
        }
        is_in_range
    }

    /// In one sequentially consistent step, replaces an element's bits with what `change` gives for them, if it
    /// gives any. Returns the old bits, if the index is in range.
    #[inline]
    pub fn update_atomically(&self, index: usize, change: impl Fn(u64) -> Option<u64>) -> Option<u64> {
        macro_rules! update {
            ($atomic:ty) => {{
                // SAFETY: the element lies in the buffer, and is aligned.
                let element = unsafe { &*self.data.cast::<$atomic>().add(index) };
                let change = |old| change(u64::from(old)).map(|new| new as _);
                let (Ok(old) | Err(old)) = element.fetch_update(Ordering::SeqCst, Ordering::SeqCst, change);
                u64::from(old)
            }};
        }
        (index < self.len()).then(|| match self.element_type.size() {
            1 => update!(AtomicU8),
            2 => update!(AtomicU16),
            4 => update!(AtomicU32),
            _ => update!(AtomicU64),
        })
    }

    #[inline]
    pub fn element(&self, rt: &mut Runtime, index: usize) -> Option<Value> {
        Some(self.element_type.decode(rt, self.read(index)?))
    }

    /// <https://tc39.es/ecma262/#sec-typedarraysetelement>
    #[inline]
    pub fn set_element(&self, rt: &mut Runtime, index: usize, value: Value) -> JsResult<()> {
        self.write(index, self.element_type.encode(rt, value)?);
        Ok(())
    }
}

impl Gc<TypedArray> {
    #[inline]
    pub fn object(self) -> Obj {
        // SAFETY: it starts with an object.
        unsafe { self.cast() }
    }
}

impl Runtime {
    /// A view that lies, aligned, within the buffer. With no length, it tracks that of the buffer, which is resizable.
    pub fn new_typed_array(
        &mut self,
        prototype: Obj,
        element_type: ElementType,
        buffer: Gc<Custom<ArrayBuffer>>,
        byte_offset: usize,
        length: Option<usize>,
    ) -> Gc<TypedArray> {
        assert!(byte_offset.is_multiple_of(element_type.size()) && !buffer.is_detached());
        assert!(byte_offset + length.unwrap_or(0) * element_type.size() <= buffer.byte_length());
        let is_resizable = buffer.max_byte_length().is_some();
        assert!(length.is_some() || is_resizable);
        let kind = if is_resizable { ElementsKind::Special } else { ElementsKind::typed(element_type) };
        let array = TypedArray {
            object: self.object_base(Some(prototype), Kind::TypedArray, kind),
            data: buffer.data().wrapping_add(byte_offset),
            length: length.unwrap_or(0) as u32,
            byte_offset: byte_offset as u32,
            buffer,
            element_type,
            tracks_length: length.is_none(),
        };
        // SAFETY: the layout of its kind.
        unsafe { self.allocate(array) }
    }
}
