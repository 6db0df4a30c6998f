//! The stack that scripts run on.
//!
//! Rhai copies, prints and drops nested values by recursion, and nothing bounds their depth. So the stack is made larger
//! than the limit on memory, which its pages count toward once they are used: that limit is then met first.

use crate::memory::{self, Budget};
use std::sync::Mutex;

const LEAST: usize = 1 << 30;

/// Whether the system grants two such stacks at once, so that one leaves room for all else.
fn is_granted(size: usize) -> bool {
    let reserve = || std::thread::Builder::new().stack_size(size).spawn(|| ());
    [reserve(), reserve()].map(|thread| thread.is_ok_and(|thread| thread.join().is_ok())) == [true; 2]
}

pub fn size_for(budget: Budget) -> usize {
    static KNOWN: Mutex<Option<[usize; 2]>> = Mutex::new(None);
    // Elsewhere a stack takes its memory at once.
    if !cfg!(unix) {
        return LEAST;
    }
    let wanted = budget.limit().saturating_mul(2).saturating_add(LEAST as u64).min(memory::installed());
    let wanted = usize::try_from(wanted).unwrap_or(LEAST) & !0xf_ffff;
    let mut known = KNOWN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    known.take_if(|[asked, _]| *asked != wanted);
    let sizes = std::iter::successors(Some(wanted), |size| Some(size / 2));
    known.get_or_insert_with(|| {
        [wanted, sizes.take_while(|&size| size > LEAST).find(|&size| is_granted(size)).unwrap_or(LEAST)]
    })[1]
}
