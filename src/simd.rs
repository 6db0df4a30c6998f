//! Runs loops with the widest vector instructions that this CPU has.
//!
//! The loops use only exactly rounded operations and no fused multiply-add, so the choice never changes a result.

use fearless_simd::{Level, dispatch};
use std::sync::LazyLock;

/// `SIMRUN_SIMD=off` keeps to the instructions that every CPU of the architecture has.
static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    if std::env::var_os("SIMRUN_SIMD").is_some_and(|choice| choice == "off") { Level::baseline() } else { Level::new() }
});

/// For `dispatch!`, where the code names its vectors itself.
pub fn level() -> Level {
    *LEVEL
}

/// `work`, and all that it calls, must be `#[inline(always)]` to be compiled once per instruction set.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    dispatch!(level(), _simd => work())
}

/// Asks for the memory at `address` to be brought near, ahead of its use.
#[inline(always)]
#[allow(unsafe_code, reason = "it takes a sixth off the time of a 1080p image's frame")]
pub fn prefetch(address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that reads nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// The same for the first few lines of a value, where its most used fields are.
#[inline(always)]
pub fn prefetch_start<T>(value: &T) {
    prefetch_bytes(value, size_of::<T>().min(320));
}

#[inline(always)]
pub fn prefetch_whole<T>(value: &T) {
    prefetch_bytes(value, size_of::<T>());
}

#[inline(always)]
fn prefetch_bytes<T>(value: &T, count: usize) {
    (0..count.div_ceil(64)).for_each(|line| prefetch(std::ptr::from_ref(value).cast::<f32>().wrapping_add(16 * line)));
}
