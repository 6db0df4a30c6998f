//! The files that a run has open. Another thread can close them, while the script's own is busy with something else.

use super::traces::Traces;
use crate::output::{OutputError, Recorder};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// To be held only for a moment, or while writing.
#[derive(Default)]
pub struct Shared<T>(Mutex<T>);

impl<T> Shared<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn swap(&self, other: &Self) {
        std::mem::swap(&mut *self.lock(), &mut *other.lock());
    }
}

#[derive(Default)]
pub struct Outputs {
    /// For `--out`.
    pub main_recorder: Shared<Option<Recorder>>,
    /// For `record`.
    pub script_recorder: Shared<Option<Recorder>>,
    pub traces: Shared<Traces>,
}

impl Outputs {
    pub(super) fn recorders(&self) -> [&Shared<Option<Recorder>>; 2] {
        [&self.main_recorder, &self.script_recorder]
    }

    /// Whether frames or traces are being written.
    pub fn is_recording(&self) -> bool {
        self.recorders().iter().any(|recorder| recorder.lock().is_some()) || self.traces.lock().is_written()
    }

    /// Waits for the pictures and rows that are on their way to the disk.
    pub(super) fn drain(&self) -> Result<(), OutputError> {
        let drained = self.recorders().map(|recorder| recorder.lock().as_mut().map_or(Ok(()), Recorder::drain));
        drained.into_iter().fold(self.traces.lock().flush(), Result::and)
    }

    /// Goes on with those that the command line gave to an earlier run.
    pub(super) fn take_over(&self, earlier: &Self) {
        self.main_recorder.swap(&earlier.main_recorder);
        self.traces.swap(&earlier.traces);
    }

    /// Closes all, each whatever became of the others.
    pub fn finish(&self) -> Result<(), OutputError> {
        let finished = self.recorders().map(|recorder| {
            let mut held = recorder.lock();
            held.take().map_or(Ok(()), |mut recorder| recorder.finish())
        });
        finished.into_iter().fold(self.traces.lock().finish(), Result::and)
    }
}
