//! Array buffers. Their bytes lie outside the heap, and never move.

use crate::{Custom, Gc, JsResult, Obj, ObjectData, Protector, Runtime, Trace, Tracer};
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::cell::Cell;
use std::ptr::NonNull;

const ALIGNMENT: usize = 16;

#[repr(C)]
pub struct ArrayBuffer {
    is_detached: Cell<bool>,
    /// Fills the bytes with garbage before freeing them, so that a stale access shows.
    poisons: bool,
    is_resizable: bool,
    /// It is a `SharedArrayBuffer`.
    pub is_shared: Cell<bool>,
    data: Cell<NonNull<u8>>,
    length: Cell<usize>,
    /// The bytes allocated, which for a resizable buffer is its maximum length.
    capacity: Cell<usize>,
}

impl ObjectData for ArrayBuffer {}

impl Trace for ArrayBuffer {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.outside_bytes(self.length.get());
    }
}

impl ArrayBuffer {
    /// So that every length and index is an int32.
    pub const MAX_LENGTH: usize = i32::MAX as usize;
    pub const DETACHED_OFFSET: usize =
        Custom::<ArrayBuffer>::DATA_OFFSET + std::mem::offset_of!(ArrayBuffer, is_detached);

    #[inline]
    pub fn byte_length(&self) -> usize {
        self.length.get()
    }

    pub fn max_byte_length(&self) -> Option<usize> {
        self.is_resizable.then(|| self.capacity.get())
    }

    #[inline]
    pub fn is_detached(&self) -> bool {
        self.is_detached.get()
    }

    /// The runtime stays borrowed, so that nothing can collect or detach the buffer while the slice lives.
    #[inline]
    pub fn bytes<'a>(&self, _: &'a Runtime) -> &'a [Cell<u8>] {
        // SAFETY: `length` bytes are allocated and initialized.
        unsafe { std::slice::from_raw_parts(self.data().cast(), self.length.get()) }
    }

    /// Like [`ArrayBuffer::bytes`], but no other slice of any buffer can exist meanwhile.
    #[inline]
    pub fn bytes_mut<'a>(&self, _: &'a mut Runtime) -> &'a mut [u8] {
        // SAFETY: `length` bytes are allocated and initialized, and every other slice borrows the runtime.
        unsafe { std::slice::from_raw_parts_mut(self.data(), self.length.get()) }
    }

    /// Copies as many bytes as both slices have. They may overlap.
    #[inline]
    pub fn copy_bytes(target: &[Cell<u8>], source: &[Cell<u8>]) {
        // SAFETY: the count is within both, and cells may be written through a shared reference.
        unsafe { std::ptr::copy(source.as_ptr(), target.as_ptr().cast_mut(), target.len().min(source.len())) };
    }

    #[inline]
    pub(crate) fn data(&self) -> *mut u8 {
        self.data.get().as_ptr()
    }

    /// `length` is at most the maximum.
    pub fn resize(&self, rt: &Runtime, length: usize) {
        assert!(self.is_resizable && length <= self.capacity.get());
        self.bytes(rt).iter().skip(length).for_each(|byte| byte.set(0));
        self.length.set(length);
    }

    pub fn detach(&self, rt: &mut Runtime) {
        rt.break_protector(Protector::NoDetachedBuffers);
        self.free();
        self.is_detached.set(true);
    }

    fn free(&self) {
        let (data, capacity) = (self.data.replace(NonNull::<u128>::dangling().cast()), self.capacity.take());
        self.length.set(0);
        if capacity != 0 {
            // SAFETY: allocated with this layout, and no longer reachable.
            unsafe {
                if self.poisons {
                    data.write_bytes(0xdb, capacity);
                    std::hint::black_box(data);
                }
                dealloc(data.as_ptr(), Layout::from_size_align_unchecked(capacity, ALIGNMENT));
            }
        }
    }
}

impl Drop for ArrayBuffer {
    fn drop(&mut self) {
        self.free();
    }
}

impl Runtime {
    /// A buffer of zeroes. With a maximum length, which is at least `length`, it is resizable.
    pub fn new_array_buffer(
        &mut self,
        prototype: Obj,
        length: u64,
        max_length: Option<u64>,
    ) -> JsResult<Gc<Custom<ArrayBuffer>>> {
        let capacity = max_length.unwrap_or(length).max(length) as usize;
        self.collect_if_due();
        let data = match Layout::from_size_align(capacity, ALIGNMENT) {
            _ if capacity == 0 => Some(NonNull::<u128>::dangling().cast()),
            // SAFETY: the size is not zero.
            Ok(layout) if capacity <= ArrayBuffer::MAX_LENGTH => NonNull::new(unsafe { alloc_zeroed(layout) }),
            _ => None,
        };
        let Some(data) = data else { return Err(self.range_error("Array buffer allocation failed")) };
        let buffer = ArrayBuffer {
            is_detached: Cell::new(false),
            poisons: self.options.stress_collector,
            is_resizable: max_length.is_some(),
            is_shared: Cell::new(false),
            data: Cell::new(data),
            length: Cell::new(length as usize),
            capacity: Cell::new(capacity),
        };
        let buffer = self.new_custom(Some(prototype), buffer);
        self.count_outside_bytes(length as usize);
        Ok(buffer)
    }
}
