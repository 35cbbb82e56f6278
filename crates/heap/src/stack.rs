//! The native stack: its bounds, and reading it for roots.

use std::ops::Range;

/// An address in the caller's frame.
#[inline(always)]
pub fn pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr() as usize
}

/// The lowest address of this thread's stack, where the system tells it.
pub fn lowest_address() -> Option<usize> {
    thread_local! {
        // For a main thread, asking means reading a file.
        static LOWEST: Option<usize> = ask_for_lowest_address();
    }
    LOWEST.with(|lowest| *lowest)
}

fn ask_for_lowest_address() -> Option<usize> {
    #[cfg(target_os = "linux")]
    // SAFETY: the attributes are initialized by the first call, and destroyed after use.
    unsafe {
        let mut attributes = std::mem::MaybeUninit::uninit();
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let (mut address, mut size) = (std::ptr::null_mut(), 0);
        let status = libc::pthread_attr_getstack(attributes.as_ptr(), &mut address, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        (status == 0).then_some(address as usize)
    }
    #[cfg(target_os = "macos")]
    // SAFETY: both calls only read the current thread's description.
    unsafe {
        let thread = libc::pthread_self();
        Some(libc::pthread_get_stackaddr_np(thread) as usize - libc::pthread_get_stacksize_np(thread))
    }
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    None
}

/// Reads each aligned word of `range`.
///
/// # Safety
/// The range stays mapped while the iterator is in use.
pub unsafe fn words(range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
    let size = size_of::<usize>();
    // SAFETY: the range is mapped. The read is volatile because a stack holds padding and dead slots.
    (range.start.next_multiple_of(size)..range.end)
        .step_by(size)
        .map(|at| unsafe { (at as *const usize).read_volatile() })
}

/// Calls `scan` with an address above which the stack holds all that the callers keep, their registers included.
#[inline(never)]
pub fn with_registers_spilled<T>(scan: impl FnOnce(usize) -> T) -> T {
    let mut registers = [0usize; 20];
    // SAFETY: the stores stay within `registers`. A register that this function has already reused was saved in
    // its frame, above the array.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12", "mov [rax + 24], r13",
            "mov [rax + 32], r14", "mov [rax + 40], r15", "mov [rax + 48], rsi", "mov [rax + 56], rdi",
            in("rax") registers.as_mut_ptr(), options(nostack, preserves_flags),
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]", "stp x25, x26, [x0, 48]",
            "stp x27, x28, [x0, 64]", "str x29, [x0, 80]",
            "stp d8, d9, [x0, 96]", "stp d10, d11, [x0, 112]", "stp d12, d13, [x0, 128]", "stp d14, d15, [x0, 144]",
            in("x0") registers.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    let result = scan(registers.as_ptr() as usize);
    std::hint::black_box(&registers);
    result
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("the collector reads the registers of x86-64 and AArch64 only");
