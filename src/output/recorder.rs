//! A destination for frames, with the choice of which to write.

use super::encoder::Encoder;
use super::{OutputError, Target, save};
use crate::render::Frame;
use std::num::NonZeroU64;
use std::sync::Arc;

/// Frames `from`, `from + every`, and so on.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub from: u64,
    pub every: NonZeroU64,
}

impl Default for Selection {
    fn default() -> Self {
        Self { from: 0, every: NonZeroU64::MIN }
    }
}

impl Selection {
    pub fn contains(self, number: u64) -> bool {
        number.checked_sub(self.from).is_some_and(|since| since % self.every == 0)
    }
}

pub struct Recorder {
    target: Target,
    encoder: Encoder,
    /// For [`Target::Last`], the frame that is the last so far.
    latest: Option<Arc<Frame>>,
    pub frames_taken: u64,
}

impl Recorder {
    pub fn open(target: Target) -> Result<Self, OutputError> {
        target.prepare()?;
        let encoder = Encoder::new().map_err(OutputError::io(&target.path_of(0)))?;
        Ok(Self { target, encoder, latest: None, frames_taken: 0 })
    }

    pub fn keeps_last_only(&self) -> bool {
        matches!(self.target, Target::Last(_))
    }

    pub fn has_pending_frame(&self) -> bool {
        self.latest.is_some()
    }

    pub fn take(&mut self, number: u64, frame: Arc<Frame>) -> Result<(), OutputError> {
        self.frames_taken += 1;
        match self.target {
            Target::Sequence { .. } => self.encoder.submit(frame, self.target.path_of(number))?,
            Target::Last(_) => self.latest = Some(frame),
        }
        Ok(())
    }

    /// Returns once all that it was given is on disk.
    pub fn drain(&mut self) -> Result<(), OutputError> {
        self.latest.take().map_or(Ok(()), |frame| save(&frame, &self.target.path_of(0)))?;
        self.encoder.drain()
    }
}
