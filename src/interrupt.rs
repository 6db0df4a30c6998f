//! The request to stop that Ctrl-C or a limit raises, and that long work polls.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_raised: AtomicBool,
    is_heeded: AtomicBool,
    /// What to say of the limit that raised it; `None` for Ctrl-C.
    limit: Mutex<Option<String>>,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

impl Interrupt {
    fn limit(&self) -> MutexGuard<'_, Option<String>> {
        self.0.limit.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether an earlier request still stands.
    pub fn raise(&self) -> bool {
        self.0.is_raised.swap(true, Ordering::Relaxed)
    }

    /// For a limit that was passed, unless a request stands already.
    pub fn raise_error(&self, message: String) {
        let mut limit = self.limit();
        if !self.raise() {
            *limit = Some(message);
        }
    }

    /// The script has stopped. For a limit, returns its message and ends the request.
    pub fn heed(&self) -> Option<String> {
        let message = self.limit().take();
        if message.is_some() {
            self.clear()
        } else {
            self.0.is_heeded.store(true, Ordering::Relaxed)
        }
        message
    }

    /// While a request has not stopped the script: the message of its limit, if it has one.
    pub fn unheeded(&self) -> Option<Option<String>> {
        (self.check().is_err() && !self.0.is_heeded.load(Ordering::Relaxed)).then(|| self.limit().clone())
    }

    pub fn clear(&self) {
        self.limit().take();
        [&self.0.is_raised, &self.0.is_heeded].into_iter().for_each(|flag| flag.store(false, Ordering::Relaxed));
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.0.is_raised.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
    }
}
