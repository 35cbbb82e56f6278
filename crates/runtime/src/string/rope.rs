//! Concatenation, and flattening its result.

use super::{JsString, MIN_COMPOSITE_LENGTH, Str, Units};
use crate::memory::cell_type;
use crate::{Gc, JsResult, Kind, Runtime, Throw, Value};
use kickdown_heap::Header;
use smallvec::SmallVec;
use std::cell::Cell;

/// The units of flattened ropes, with room to spare. A string that ends where the used part does is extended in
/// place, so a loop that appends and reads in turn takes linear time.
#[repr(C)]
struct Buffer {
    header: Header,
    used_bytes: Cell<u32>,
    capacity: u32,
}

cell_type!(Buffer, Kind::StringBuffer);

impl Str {
    /// A rope's two parts.
    fn parts(self) -> Option<(Str, Str)> {
        let rope = self.composite().filter(|_| self.data.get().is_null())?;
        Some((rope.left.get().as_string()?, rope.right.get().as_string()?))
    }

    /// The buffer whose used part this string ends with.
    fn extensible_buffer(self) -> Option<Gc<Buffer>> {
        let buffer = self.composite()?.left.get().to::<Buffer>()?;
        let end = self.data.get().wrapping_add(self.len() << usize::from(self.is_wide()));
        (end == buffer.tail_pointer::<u8>().wrapping_add(buffer.used_bytes.get() as usize)).then_some(buffer)
    }
}

impl Runtime {
    #[inline]
    pub fn concat(&mut self, left: Str, right: Str) -> JsResult<Str> {
        if left.is_empty() {
            return Ok(right);
        } else if right.is_empty() {
            return Ok(left);
        }
        let (length, wide) = (left.len() + right.len(), left.is_wide() | right.is_wide());
        if length > self.max_string_length() {
            return Err(self.string_too_long());
        }
        if length >= MIN_COMPOSITE_LENGTH {
            let flags = JsString::COMPOSITE | if wide { JsString::WIDE } else { 0 };
            return Ok(self.new_composite(JsString::new(length, flags, std::ptr::null()), left.into(), right.into()));
        }
        let (left, right) = (left.units(self), right.units(self));
        let (string, data) = self.uninitialized_string(length, wide);
        // SAFETY: the string has room for both parts.
        unsafe {
            left.copy_to(data, wide);
            right.copy_to(data.add(left.len() << usize::from(wide)), wide);
        }
        Ok(string)
    }

    #[cold]
    pub fn string_too_long(&mut self) -> Throw {
        if self.max_string_length() < JsString::MAX_LENGTH {
            return self.terminate(crate::Termination::OutOfMemory);
        }
        self.range_error("Invalid string length")
    }

    #[inline(never)]
    pub(super) fn flatten<'a>(&mut self, rope: Str) -> Units<'a> {
        let wide = rope.is_wide();
        let bytes = |string: Str| string.len() << usize::from(wide);
        let first = std::iter::successors(Some(rope), |string| Some(string.parts()?.0)).last().unwrap_or(rope);
        let grown = first.extensible_buffer().filter(|_| first.is_wide() == wide);
        let added = bytes(rope) - bytes(first);
        let in_place = grown.filter(|buffer| buffer.used_bytes.get() as usize + added <= buffer.capacity as usize);

        let buffer = in_place.unwrap_or_else(|| {
            let capacity = if grown.is_some() && added < bytes(first) { bytes(rope) / 2 * 3 + 2 } else { bytes(rope) };
            let header = Header::new(0, Kind::StringBuffer as u8, 0, 0);
            let buffer = Buffer { header, used_bytes: Cell::new(0), capacity: capacity as u32 };
            // SAFETY: tracing does not read the units.
            unsafe { self.allocate_with_tail(buffer, capacity).0 }
        });
        let used = buffer.used_bytes.get() as usize + if in_place.is_some() { added } else { bytes(rope) };
        buffer.used_bytes.set(used as u32);

        // Right to left, since ropes mostly lean left and then need no stack.
        let mut end = buffer.tail_pointer::<u8>().wrapping_add(used);
        let mut pending = SmallVec::<[Str; 16]>::from_slice(&[rope]);
        while let Some(mut string) = pending.pop() {
            while let Some((left, right)) = string.parts() {
                pending.push(left);
                string = right;
            }
            end = end.wrapping_sub(bytes(string));
            if in_place.is_none() || !pending.is_empty() {
                // SAFETY: the parts' lengths add up to the rope's, for which the buffer has room.
                unsafe { string.flat_units().expect("a leaf is flat").copy_to(end, wide) };
            }
        }
        let composite = rope.composite().expect("a rope is composite");
        rope.data.set(end);
        composite.left.set(self, composite, buffer.into());
        composite.right.set_without_barrier(Value::UNDEFINED);
        rope.flat_units().expect("just flattened")
    }
}
