//! A destination for frames, with the choice of which to write.

use super::encoder::Encoder;
use super::film::{Film, Format, Shot};
use super::still::size_of_whole_png;
use super::{OutputError, Target, save, video};
use crate::canvas::Size;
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

enum Sink {
    Files(Encoder),
    /// The frame that is the last so far.
    Last(Option<Arc<Frame>>),
    /// It starts with its first frame.
    Film(Format, Option<Film>),
}

pub struct Recorder {
    target: Target,
    sink: Sink,
    pub frames_taken: u64,
}

impl Recorder {
    pub fn open(target: Target) -> Result<Self, OutputError> {
        if let Target::Film(path, Format::Mp4 | Format::WebM) = &target {
            video::require_ffmpeg(path)?;
        }
        target.prepare()?;
        let sink = match target {
            Target::Sequence { .. } => Sink::Files(Encoder::new().map_err(OutputError::io(&target.path_of(0)))?),
            Target::Last(_) => Sink::Last(None),
            Target::Film(_, format) => Sink::Film(format, None),
        };
        Ok(Self { target, sink, frames_taken: 0 })
    }

    pub fn sequence(&self) -> Option<&Target> {
        matches!(self.sink, Sink::Files(_)).then_some(&self.target)
    }

    /// Takes the frame as written if its file is there, whole and of this size.
    pub fn keep_if_there(&mut self, number: u64, size: Size) -> bool {
        let is_there = self.sequence().is_some_and(|target| size_of_whole_png(&target.path_of(number)) == Some(size));
        self.frames_taken += u64::from(is_there);
        is_there
    }

    pub fn keeps_last_only(&self) -> bool {
        matches!(self.sink, Sink::Last(_))
    }

    pub fn has_pending_frame(&self) -> bool {
        matches!(self.sink, Sink::Last(Some(_)))
    }

    /// The size that all further frames must have, if there is one.
    pub fn fixed_size(&self) -> Option<Size> {
        if let Sink::Film(_, Some(film)) = &self.sink { Some(film.size) } else { None }
    }

    /// In a film the frame stays for so many `seconds`.
    pub fn take(&mut self, number: u64, frame: Arc<Frame>, seconds: f64) -> Result<(), OutputError> {
        self.frames_taken += 1;
        let path = self.target.path_of(number);
        match &mut self.sink {
            Sink::Files(encoder) => encoder.submit(frame, path)?,
            Sink::Last(latest) => *latest = Some(frame),
            Sink::Film(format, film @ None) => *film = Some(Film::start(&path, *format, Shot { frame, seconds })?),
            Sink::Film(_, Some(film)) if film.push(Shot { frame, seconds }) => {}
            Sink::Film(..) => self.finish()?,
        }
        Ok(())
    }

    /// Returns once all the pictures that it was given are on disk. A film stays open.
    pub fn drain(&mut self) -> Result<(), OutputError> {
        match &mut self.sink {
            Sink::Files(encoder) => encoder.drain(),
            Sink::Last(latest) => latest.take().map_or(Ok(()), |frame| save(&frame, &self.target.path_of(0))),
            Sink::Film(..) => Ok(()),
        }
    }

    /// Closes a film too.
    pub fn finish(&mut self) -> Result<(), OutputError> {
        if let Sink::Film(_, film) = &mut self.sink { film.take().map_or(Ok(()), Film::finish) } else { self.drain() }
    }
}
