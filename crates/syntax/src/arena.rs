//! Where a tree lives.

use bumpalo::Bump;

/// Giving this many bytes back to the system takes about a millisecond.
const SLOW_TO_FREE: usize = 16 << 20;

/// A large one is freed on another thread, so that a deadline need not wait for that.
#[derive(Default)]
pub struct Arena(Bump);

impl Arena {
    pub fn new() -> Arena {
        Arena::default()
    }
}

impl std::ops::Deref for Arena {
    type Target = Bump;

    fn deref(&self) -> &Bump {
        &self.0
    }
}

impl std::ops::DerefMut for Arena {
    fn deref_mut(&mut self) -> &mut Bump {
        &mut self.0
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        if self.0.allocated_bytes() > SLOW_TO_FREE {
            let memory = std::mem::take(&mut self.0);
            // If no thread can be had, the closure is dropped here, and the memory with it.
            let _ = std::thread::Builder::new().spawn(move || drop(memory));
        }
    }
}
