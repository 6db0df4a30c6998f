//! The clock, the memory probe and the stack, which the library gets from its host through the trait `System`.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

pub trait System: Send + Sync {
    /// Returns the time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;

    fn sleep(&self, duration: Duration);

    /// Returns the bytes of memory that the machine or the container has.
    fn installed_memory(&self) -> u64;

    /// Returns the bytes of memory that this process holds, or 0 if that is unknown.
    fn memory_in_use(&self) -> u64;

    /// Calls `work` once. Meanwhile, the allocator keeps no freed memory for later use.
    fn run_without_spare_memory(&self, work: &mut dyn FnMut()) {
        work();
    }

    /// Tells a user whose script needs too much memory what can be done.
    fn memory_advice(&self) -> &'static str {
        "--max-memory sets that"
    }

    /// Calls `work` once, on a stack that is fit for a script that may use `memory_limit` bytes.
    fn run_on_script_stack(&self, memory_limit: u64, work: &mut dyn FnMut());

    /// Tells, from inside `run_on_script_stack`, whether deeper calls could overflow the stack.
    fn is_stack_low(&self) -> bool;
}

/// A system that asks nothing of an operating system.
///
/// Its clock moves only by `sleep`, which returns at once. Scripts run on the caller's own stack.
#[derive(Default)]
pub struct BareSystem {
    nanoseconds: AtomicU64,
    /// The address at which the stack stood when the running script was entered.
    stack_start: AtomicUsize,
}

impl BareSystem {
    /// All that 32-bit WebAssembly can address.
    const MEMORY: u64 = 1 << 32;
    /// Half of the 1 MiB that Rust gives a WebAssembly module. The rest is for the caller and for the built-in words.
    const SCRIPT_STACK: usize = 512 << 10;
}

/// Returns the address of a local variable, which shows how far the stack has grown.
fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl System for BareSystem {
    fn now(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(Ordering::Relaxed))
    }

    fn sleep(&self, duration: Duration) {
        self.nanoseconds.fetch_add(duration.as_nanos() as u64, Ordering::Relaxed);
    }

    fn installed_memory(&self) -> u64 {
        Self::MEMORY
    }

    fn memory_in_use(&self) -> u64 {
        0
    }

    fn run_on_script_stack(&self, _: u64, work: &mut dyn FnMut()) {
        self.stack_start.store(stack_address(), Ordering::Relaxed);
        work();
    }

    fn is_stack_low(&self) -> bool {
        self.stack_start.load(Ordering::Relaxed).abs_diff(stack_address()) > Self::SCRIPT_STACK
    }
}
