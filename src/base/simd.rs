//! `vectorized` runs a loop with the widest vector instructions that this CPU has.
//!
//! The loops use only exactly rounded operations and no fused multiply-add, so the choice never changes a result.

use fearless_simd::Level;
use std::sync::OnceLock;

static LEVEL: OnceLock<Level> = OnceLock::new();

/// Keeps to the instructions that every CPU of the architecture has. It has no effect once a vector loop has run.
pub fn restrict_to_baseline() {
    LEVEL.get_or_init(Level::baseline);
}

/// The instruction set to pass to `dispatch!`, for code that uses explicit SIMD types.
pub fn level() -> Level {
    *LEVEL.get_or_init(Level::new)
}

#[cfg(not(all(debug_assertions, target_arch = "x86_64")))]
pub use fearless_simd::dispatch;

/// Evaluates `$work` with `$simd` as the token of an instruction set. A debug build compiles it for two sets in place of
/// four, which shortens that build.
#[cfg(all(debug_assertions, target_arch = "x86_64"))]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        match level.as_avx2() {
            Some(avx2) => $crate::base::simd::dispatch!(@with avx2, $simd => $work),
            None => $crate::base::simd::dispatch!(@with level.as_sse2().expect("x86-64 has SSE2"), $simd => $work),
        }
    }};
    (@with $token:expr, $simd:pat => $work:expr) => {{
        let token = $token;
        let $simd = token;
        fearless_simd::Simd::vectorize(token, #[inline(always)] || $work)
    }};
}
#[cfg(all(debug_assertions, target_arch = "x86_64"))]
pub(crate) use dispatch;

/// Runs `work`, which the compiler may vectorise. `work` and all that it calls must be `#[inline(always)]`, so that
/// they are compiled once for each instruction set.
#[inline(always)]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    dispatch!(level(), _simd => work())
}

/// Hints that the memory at `address` should be loaded into the cache, ahead of its use.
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

/// Prefetches the first few cache lines of a value, where its most used fields are.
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
