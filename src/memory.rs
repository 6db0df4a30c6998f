//! How much memory the process has taken, and how much it may.

use bytesize::ByteSize;
use std::sync::LazyLock;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Smaller requests are not worth a question to the system; the watchdog sees their sum.
const NOTICEABLE: u64 = 1 << 20;

/// In bytes, of the machine or of the container; all that there could be where the system does not tell.
pub fn installed() -> u64 {
    static INSTALLED: LazyLock<u64> = LazyLock::new(|| {
        let known = System::new().into_iter().flat_map(|mut system| {
            system.refresh_memory();
            [system.total_memory(), system.cgroup_limits().map_or(0, |limits| limits.total_memory)]
        });
        known.filter(|&bytes| bytes > 0).min().unwrap_or(1 << 46)
    });
    *INSTALLED
}

/// The resident bytes of this process.
pub fn in_use() -> u64 {
    let (Ok(mut system), Ok(own)) = (System::new(), sysinfo::get_current_pid()) else { return 0 };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
    system.process(own).map_or(0, sysinfo::Process::memory)
}

/// The limit that the user chose, if any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget(pub Option<u64>);

#[derive(Debug, thiserror::Error)]
#[error("this needs {} of memory, which would pass the limit of {}; --max-memory sets that", ByteSize(*.needed), ByteSize(*.limit))]
pub struct OverBudget {
    needed: u64,
    limit: u64,
}

impl Budget {
    pub fn limit(self) -> u64 {
        self.0.unwrap_or_else(|| installed() / 5 * 4)
    }

    /// To be asked before taking `count` items of `bytes` each. What is in use counts only up to half the limit, since
    /// the allocator holds on to freed memory for a while.
    pub fn admit(self, count: usize, bytes: usize) -> Result<(), OverBudget> {
        let needed = (count as u64).saturating_mul(bytes as u64);
        let limit = || self.limit().min(installed().saturating_mul(4));
        if needed < NOTICEABLE || needed.saturating_add(in_use().min(limit() / 2)) <= limit() {
            Ok(())
        } else {
            Err(OverBudget { needed, limit: limit() })
        }
    }
}
