//! Array buffers. Their bytes lie outside the heap, and never move.

use crate::{Custom, Gc, JsResult, Obj, ObjectData, Protector, Runtime, SharedMemory, Trace, Tracer};
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;

const ALIGNMENT: usize = 16;

/// Owns some bytes.
pub(super) struct Allocation {
    data: NonNull<u8>,
    pub capacity: usize,
}

impl Allocation {
    const NOWHERE: NonNull<u8> = NonNull::<u128>::dangling().cast();

    pub fn zeroed(capacity: u64) -> Option<Allocation> {
        let capacity = usize::try_from(capacity).ok().filter(|&capacity| capacity <= ArrayBuffer::MAX_LENGTH)?;
        let layout = Layout::from_size_align(capacity, ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        let data = if capacity == 0 { Allocation::NOWHERE } else { NonNull::new(unsafe { alloc_zeroed(layout) })? };
        Some(Allocation { data, capacity })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.capacity != 0 {
            // SAFETY: allocated with this layout, and no longer reachable.
            unsafe { dealloc(self.data.as_ptr(), Layout::from_size_align_unchecked(self.capacity, ALIGNMENT)) }
        }
    }
}

/// An `ArrayBuffer` or a `SharedArrayBuffer`.
#[repr(C)]
pub struct ArrayBuffer {
    is_detached: Cell<bool>,
    /// Fills the bytes with garbage before freeing them, so that a stale access shows.
    poisons: bool,
    is_resizable: bool,
    data: Cell<NonNull<u8>>,
    length: Cell<usize>,
    /// The most bytes that it has held. Shrinking gives none back to the system.
    longest: Cell<usize>,
    /// The bytes allocated, which for a resizable buffer is its maximum length.
    capacity: Cell<usize>,
    /// Until the buffer is detached, one of these two owns the bytes.
    allocation: Cell<Option<Allocation>>,
    shared: Option<Arc<SharedMemory>>,
}

impl ObjectData for ArrayBuffer {}

impl Trace for ArrayBuffer {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.outside_bytes(self.byte_length().max(self.longest.get()));
    }
}

impl ArrayBuffer {
    /// So that every length and index is an int32.
    pub const MAX_LENGTH: usize = i32::MAX as usize;
    pub const DETACHED_OFFSET: usize =
        Custom::<ArrayBuffer>::DATA_OFFSET + std::mem::offset_of!(ArrayBuffer, is_detached);

    fn over(allocation: &Allocation, length: usize, is_resizable: bool) -> ArrayBuffer {
        ArrayBuffer {
            is_detached: Cell::new(false),
            poisons: false,
            is_resizable,
            data: Cell::new(allocation.data),
            length: Cell::new(length),
            longest: Cell::new(length),
            capacity: Cell::new(allocation.capacity),
            allocation: Cell::new(None),
            shared: None,
        }
    }

    /// A shared buffer's may grow at any moment.
    #[inline]
    pub fn byte_length(&self) -> usize {
        self.shared.as_ref().map_or(self.length.get(), |memory| memory.byte_length())
    }

    pub fn shared_memory(&self) -> Option<&Arc<SharedMemory>> {
        self.shared.as_ref()
    }

    /// Two shared buffers may be different objects over the same bytes.
    pub fn is_same_memory(&self, other: &ArrayBuffer) -> bool {
        let memories = self.shared.as_ref().zip(other.shared.as_ref());
        std::ptr::eq(self, other) || memories.is_some_and(|(own, other)| Arc::ptr_eq(own, other))
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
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
        unsafe { std::slice::from_raw_parts(self.data().cast(), self.byte_length()) }
    }

    /// Like [`ArrayBuffer::bytes`], for a caller that writes to no buffer while the slice lives.
    ///
    /// # Safety
    /// The buffer is not shared, and nothing writes through [`ArrayBuffer::bytes`] meanwhile.
    pub unsafe fn frozen_bytes<'a>(&self, _: &'a Runtime) -> &'a [u8] {
        // SAFETY: `length` bytes are allocated and initialized, and the caller sees that they stay as they are.
        unsafe { std::slice::from_raw_parts(self.data(), self.byte_length()) }
    }

    /// Like [`ArrayBuffer::bytes`], but no other slice of any buffer can exist meanwhile.
    #[inline]
    pub fn bytes_mut<'a>(&self, _: &'a mut Runtime) -> &'a mut [u8] {
        // SAFETY: `length` bytes are allocated and initialized, and every other slice borrows the runtime.
        unsafe { std::slice::from_raw_parts_mut(self.data(), self.byte_length()) }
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
        assert!(self.is_resizable && !self.is_shared() && length <= self.capacity.get());
        self.bytes(rt).iter().skip(length).for_each(|byte| byte.set(0));
        self.length.set(length);
        self.longest.update(|longest| longest.max(length));
    }

    pub fn detach(&self, rt: &mut Runtime) {
        assert!(!self.is_shared());
        rt.break_protector(Protector::NoDetachedBuffers);
        self.free();
        self.is_detached.set(true);
    }

    fn free(&self) {
        let allocation = self.allocation.replace(None);
        self.data.set(Allocation::NOWHERE);
        self.length.set(0);
        self.longest.set(0);
        self.capacity.set(0);
        if let Some(allocation) = allocation.filter(|_| self.poisons) {
            // SAFETY: this many bytes are allocated.
            unsafe { allocation.data.write_bytes(0xdb, allocation.capacity) };
            std::hint::black_box(allocation.data);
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
        self.collect_if_due();
        self.reserve_buffer(length)?;
        let Some(allocation) = Allocation::zeroed(max_length.unwrap_or(length).max(length)) else {
            return Err(self.range_error("Array buffer allocation failed"));
        };
        let mut buffer = ArrayBuffer::over(&allocation, length as usize, max_length.is_some());
        buffer.poisons = self.options.stress_collector;
        buffer.allocation.set(Some(allocation));
        Ok(self.adopt_buffer(prototype, buffer))
    }

    /// Checks the memory limit. A length that no buffer can have is left to fail as a `RangeError`.
    pub fn reserve_buffer(&mut self, length: u64) -> JsResult<()> {
        if length > ArrayBuffer::MAX_LENGTH as u64 { Ok(()) } else { self.reserve_memory(length as usize) }
    }

    /// A `SharedArrayBuffer`, over memory that may come from another runtime.
    pub fn new_shared_buffer(&mut self, prototype: Obj, memory: Arc<SharedMemory>) -> Gc<Custom<ArrayBuffer>> {
        let mut buffer = ArrayBuffer::over(&memory.allocation, memory.byte_length(), memory.is_growable);
        buffer.shared = Some(memory);
        self.adopt_buffer(prototype, buffer)
    }

    fn adopt_buffer(&mut self, prototype: Obj, buffer: ArrayBuffer) -> Gc<Custom<ArrayBuffer>> {
        let buffer = self.new_custom(Some(prototype), buffer);
        self.count_outside_bytes(buffer.byte_length());
        buffer
    }
}
