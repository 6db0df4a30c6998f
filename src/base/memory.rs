//! The limit on memory. Code that is about to make a large allocation for a script first calls `Budget::check`.

use super::system::{BareSystem, System};
use bytesize::ByteSize;
use std::sync::Arc;

/// Smaller requests are not worth a question to the system. The command line's watchdog sees their sum.
const MIN_CHECKED_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Budget {
    /// The limit in bytes that the user chose, if any.
    chosen: Option<u64>,
    system: Arc<dyn System>,
}

#[derive(Debug, thiserror::Error)]
#[error("this needs {} of memory, which would pass the limit of {}; {advice}", ByteSize(*.needed), ByteSize(*.limit))]
pub struct OverBudget {
    needed: u64,
    limit: u64,
    advice: &'static str,
}

impl Budget {
    pub fn new(chosen: Option<u64>, system: Arc<dyn System>) -> Self {
        Self { chosen, system }
    }

    /// For work whose memory has been checked already.
    pub fn unlimited() -> Self {
        Self::new(Some(u64::MAX), Arc::new(BareSystem::default()))
    }

    /// Returns the limit in bytes, which by default is 80% of the installed memory.
    pub fn limit(&self) -> u64 {
        self.chosen.unwrap_or_else(|| self.system.installed_memory() / 5 * 4)
    }

    /// Checks that there is room for `count` items of `bytes` each. Memory that is in use counts only up to half the
    /// limit, because the allocator holds on to freed memory for a while.
    pub fn check(&self, count: usize, bytes: usize) -> Result<(), OverBudget> {
        let needed = (count as u64).saturating_mul(bytes as u64);
        // No single allocation can exceed `isize::MAX` bytes, which is only 2 GiB on a 32-bit target.
        let limit = || self.limit().min(self.system.installed_memory().saturating_mul(4)).min(isize::MAX as u64);
        if needed < MIN_CHECKED_BYTES || needed.saturating_add(self.system.memory_in_use().min(limit() / 2)) <= limit()
        {
            Ok(())
        } else {
            Err(OverBudget { needed, limit: limit(), advice: self.system.memory_advice() })
        }
    }
}
