//! `Interrupt`: a request to stop, shared between threads. Ctrl-C or an exceeded limit raises it, and long work polls
//! it with `Interrupt::check`.

use super::locked::Locked;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_raised: AtomicBool,
    is_acknowledged: AtomicBool,
    /// The error message of the limit that raised the request, or `None` for Ctrl-C.
    limit: Locked<Option<String>>,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

impl Interrupt {
    /// Asks the work to stop. Returns whether an earlier request was still pending.
    pub fn raise(&self) -> bool {
        self.0.is_raised.swap(true, Ordering::Relaxed)
    }

    /// Asks the work to stop because a limit was exceeded. The message is dropped if a request is already pending.
    pub fn raise_error(&self, message: String) {
        let mut limit = self.0.limit.lock();
        if !self.raise() {
            *limit = Some(message);
        }
    }

    /// Notes that the script has stopped. If a limit raised the request, this clears it and returns the limit's
    /// message.
    pub fn acknowledge(&self) -> Option<String> {
        let message = self.0.limit.lock().take();
        if message.is_some() {
            self.clear()
        } else {
            self.0.is_acknowledged.store(true, Ordering::Relaxed)
        }
        message
    }

    /// Returns `Some` while a request has not yet stopped the script. It holds the limit's message, or `None` for
    /// Ctrl-C.
    pub fn pending(&self) -> Option<Option<String>> {
        (self.check().is_err() && !self.0.is_acknowledged.load(Ordering::Relaxed)).then(|| self.0.limit.lock().clone())
    }

    pub fn clear(&self) {
        self.0.limit.lock().take();
        [&self.0.is_raised, &self.0.is_acknowledged].into_iter().for_each(|flag| flag.store(false, Ordering::Relaxed));
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.0.is_raised.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
    }
}
