//! The stack that scripts run on. The entry is `run`.
//!
//! Rhai copies, prints and drops nested values by recursion, and nothing bounds their depth. So on Unix the stack is
//! made larger than the limit on memory. Its pages count toward that limit once they are used, so the limit is met
//! first.
//!
//! Windows commits all of a stack that is made within a thread, but only reserves the thread's own. There the command
//! gives its thread a large stack, and scripts stay on it.

use std::sync::Mutex;

const MIN_SIZE: usize = 1 << 30;
/// Enough bytes for calls that are nested to their limit. An ordinary function takes 5 to 12 KB for each call.
const NEEDED_SIZE: usize = 192 << 20;
/// The stack size of the command's thread for scripts, in bytes.
pub const THREAD_STACK_SIZE: usize = if cfg!(unix) { 64 << 20 } else { MIN_SIZE };

/// The two amounts of memory are in bytes.
pub fn run(memory_limit: u64, installed_memory: u64, work: &mut dyn FnMut()) {
    if cfg!(unix) { stacker::grow(size_for(memory_limit, installed_memory), work) } else { run_on_needed_size(work) }
}

/// Makes a new stack only if the thread's own is too small, as that of a program that embeds simrun may be.
fn run_on_needed_size(work: &mut dyn FnMut()) {
    stacker::maybe_grow(NEEDED_SIZE, NEEDED_SIZE, work);
}

/// Tells whether the system grants two such stacks at once, so that one leaves room for everything else.
fn is_granted(size: usize) -> bool {
    let reserve = || std::thread::Builder::new().stack_size(size).spawn(|| ());
    [reserve(), reserve()].map(|thread| thread.is_ok_and(|thread| thread.join().is_ok())) == [true; 2]
}

fn size_for(memory_limit: u64, installed_memory: u64) -> usize {
    /// The size that was last wanted, and the size that was granted for it.
    static KNOWN: Mutex<Option<[usize; 2]>> = Mutex::new(None);
    let wanted = memory_limit.saturating_mul(2).saturating_add(MIN_SIZE as u64).min(installed_memory);
    let wanted = usize::try_from(wanted).unwrap_or(MIN_SIZE) & !0xf_ffff;
    let mut known = KNOWN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    known.take_if(|[asked, _]| *asked != wanted);
    let sizes = std::iter::successors(Some(wanted), |size| Some(size / 2));
    known.get_or_insert_with(|| {
        [wanted, sizes.take_while(|&size| size > MIN_SIZE).find(|&size| is_granted(size)).unwrap_or(MIN_SIZE)]
    })[1]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stack_given_on_a_thread_of(size: usize) -> usize {
        let measure = || {
            let mut left = None;
            run_on_needed_size(&mut || left = stacker::remaining_stack());
            left.unwrap()
        };
        std::thread::Builder::new().stack_size(size).spawn(measure).unwrap().join().unwrap()
    }

    #[test]
    fn a_large_stack_is_kept_and_a_small_one_grows_only_to_what_is_needed() {
        assert!(stack_given_on_a_thread_of(MIN_SIZE) > MIN_SIZE / 2);
        assert!(stack_given_on_a_thread_of(1 << 20).abs_diff(NEEDED_SIZE) < 1 << 20);
    }
}
