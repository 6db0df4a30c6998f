//! `Outputs`: the films, frame sequences and tables that a run has open.
//!
//! They are behind locks so that the watchdog's thread can close them when the script's thread does not stop.
//! Hold a lock only briefly or while writing, because the watchdog may be waiting for it.

use super::traces::Traces;
use crate::base::files::Files;
use crate::base::locked::Locked;
use crate::output::{FrameTarget, OutputError, Recorder};
use std::path::Path;
use std::sync::Arc;

#[derive(Default)]
pub struct Outputs {
    /// The recorder that `--out` opened.
    pub main_recorder: Locked<Option<Recorder>>,
    /// The recorder that the script opened with `record`.
    pub script_recorder: Locked<Option<Recorder>>,
    pub traces: Locked<Traces>,
    /// The first error in closing them.
    failure: Locked<Option<Arc<OutputError>>>,
}

impl Outputs {
    pub(super) fn recorders(&self) -> [&Locked<Option<Recorder>>; 2] {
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

    /// Writes the rows that wait in memory. An error comes up again with the next row, or in `finish`.
    pub fn flush_rows(&self) {
        self.traces.lock().flush().ok();
    }

    /// Fails if an output of the command line writes to this place.
    pub(super) fn check_may_record(&self, files: &dyn Files, target: &FrameTarget) -> Result<(), OutputError> {
        let frames = self.main_recorder.lock().as_ref().map(|recorder| recorder.target().clone());
        refuse_overlap(files, target, self.trace_files().into_iter().chain([("--out", frames)]))
    }

    /// Fails if an open output writes this file. The frames of a sequence do not count, so that a script can retouch
    /// those that it has recorded.
    pub(super) fn check_may_save(&self, files: &dyn Files, file: &Path) -> Result<(), OutputError> {
        let [main, script] = self.recorders().map(|recorder| {
            let held = recorder.lock();
            held.as_ref().filter(|recorder| recorder.sequence().is_none()).map(|recorder| recorder.target().clone())
        });
        let open = self.trace_files().into_iter().chain([("--out", main), ("`record`", script)]);
        refuse_overlap(files, &FrameTarget::Last(file.into()), open)
    }

    fn trace_files(&self) -> [NamedOutput; 2] {
        let traces = self.traces.lock();
        [
            ("--csv", traces.table.as_ref().map(|table| FrameTarget::Last(table.path().into()))),
            ("--plot", traces.plot.as_ref().map(|plot| FrameTarget::Last(plot.path.clone()))),
        ]
    }

    /// Takes over the outputs that the command line gave to a previous session.
    pub(super) fn take_over(&self, previous: &Self) {
        self.main_recorder.swap(&previous.main_recorder);
        self.traces.swap(&previous.traces);
    }

    /// Closes every output, even if another one fails, and returns the first error. The script's thread and the
    /// watchdog may both call this, and then both get that error.
    pub fn finish(&self) -> Result<(), Arc<OutputError>> {
        let mut failure = self.failure.lock();
        // A film can take long to close, and a job scheduler's SIGKILL may follow its SIGTERM, so the table goes first.
        let traces = self.traces.lock().finish();
        let recorders = self.recorders().map(|recorder| {
            let mut held = recorder.lock();
            held.take().map_or(Ok(()), |mut recorder| recorder.finish())
        });
        if let Err(error) = recorders.into_iter().fold(traces, Result::and) {
            failure.get_or_insert(Arc::new(error));
        }
        failure.clone().map_or(Ok(()), Err)
    }
}

/// The option or word that opens an output, and where that goes if it is open.
type NamedOutput = (&'static str, Option<FrameTarget>);

fn refuse_overlap(
    files: &dyn Files,
    target: &FrameTarget,
    mut open: impl Iterator<Item = NamedOutput>,
) -> Result<(), OutputError> {
    match open.find(|(_, other)| other.as_ref().is_some_and(|other| other.overlaps(files, target))) {
        Some((name, _)) => {
            Err(OutputError::rejected(&target.path_of(0), format!("another output goes there, that of {name}")))
        }
        None => Ok(()),
    }
}
