//! Runs loops with the widest vector instructions that this CPU has.
//!
//! The loops use only exactly rounded operations and no fused multiply-add, so the choice never changes a result.

use fearless_simd::{Level, dispatch};
use std::sync::LazyLock;

/// `SIMRUN_SIMD=off` keeps to the instructions that every CPU of the architecture has.
static LEVEL: LazyLock<Option<Level>> =
    LazyLock::new(|| std::env::var_os("SIMRUN_SIMD").is_none_or(|choice| choice != "off").then(Level::new));

/// `work`, and all that it calls, must be `#[inline(always)]` to be compiled once per instruction set.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    match *LEVEL {
        Some(level) => dispatch!(level, _simd => work()),
        None => work(),
    }
}
