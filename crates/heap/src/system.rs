//! What the operating system has to do with the heap's memory.

use std::ops::Range;
use std::sync::OnceLock;

/// The most memory that one heap should take: well short of what would get the process killed, or refused memory.
pub fn default_limit() -> usize {
    static LIMIT: OnceLock<usize> = OnceLock::new();
    *LIMIT.get_or_init(|| available_memory().map_or(usize::MAX, |available| available / 2))
}

#[cfg(unix)]
fn available_memory() -> Option<usize> {
    /// Address space that goes to stacks, the allocator's arenas and the program itself.
    const RESERVED_ADDRESS_SPACE: u64 = 256 << 20;
    let mut address_space = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the calls only read, into a valid structure.
    let physical = unsafe {
        libc::getrlimit(libc::RLIMIT_AS, &raw mut address_space);
        usize::try_from(libc::sysconf(libc::_SC_PHYS_PAGES).saturating_mul(libc::sysconf(libc::_SC_PAGESIZE))).ok()
    };
    let address_space = address_space.rlim_cur - RESERVED_ADDRESS_SPACE.min(address_space.rlim_cur / 2);
    // A container sees its own group at the root.
    let container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|text| text.trim().parse().ok());
    [physical, address_space.try_into().ok(), container].into_iter().flatten().min()
}

#[cfg(not(unix))]
fn available_memory() -> Option<usize> {
    None
}

/// Tells the system that these bytes are not needed. They may then read as zero.
///
/// # Safety
/// The caller owns the range, which is made of whole pages.
pub unsafe fn release(range: Range<usize>) {
    #[cfg(target_os = "linux")]
    // SAFETY: the caller's promise.
    unsafe {
        libc::madvise(range.start as *mut _, range.len(), libc::MADV_DONTNEED);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = range;
}
