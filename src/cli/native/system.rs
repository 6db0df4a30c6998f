//! `NativeSystem`, the implementation of `System` that asks the operating system.

use super::stack;
use crate::base::system::System;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};

/// The bytes of stack that must be left for the built-in words at a script's deepest call.
const STACK_RESERVE: usize = 16 << 20;

pub struct NativeSystem;

impl System for NativeSystem {
    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }

    /// Where the operating system does not tell, the answer is more than any machine has.
    fn installed_memory(&self) -> u64 {
        static INSTALLED: LazyLock<u64> = LazyLock::new(|| {
            let known = sysinfo::System::new().into_iter().flat_map(|mut system| {
                system.refresh_memory();
                [system.total_memory(), system.cgroup_limits().map_or(0, |limits| limits.total_memory)]
            });
            known.filter(|&bytes| bytes > 0).min().unwrap_or(1 << 46)
        });
        *INSTALLED
    }

    /// Counts the resident bytes.
    fn memory_in_use(&self) -> u64 {
        let (Ok(mut system), Ok(own)) = (sysinfo::System::new(), sysinfo::get_current_pid()) else { return 0 };
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
        system.process(own).map_or(0, sysinfo::Process::memory)
    }

    fn run_without_spare_memory(&self, work: &mut dyn FnMut()) {
        let option = mimalloc::sys::mi_option_purge_delay;
        let usual = mimalloc::option_get(option);
        mimalloc::collect(true);
        mimalloc::option_set(option, 0);
        work();
        mimalloc::option_set(option, usual);
    }

    fn run_on_script_stack(&self, memory_limit: u64, work: &mut dyn FnMut()) {
        stack::run(memory_limit, self.installed_memory(), work);
    }

    fn is_stack_low(&self) -> bool {
        stacker::remaining_stack().is_some_and(|left| left < STACK_RESERVE)
    }
}
