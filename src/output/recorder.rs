//! `Recorder` writes the frames of a run to a sequence of files, one picture, a film or a glTF animation.
//! `FrameSelection` says which frames it should be given.

use super::encoders::{Encoders, FilmWriter, SequenceWriter};
use super::error::OutputError;
use super::film::{FilmFormat, TimedFrame};
use super::model::Animation;
use super::still::{Depth, is_intact, save_frame};
use super::target::FrameTarget;
use crate::base::files::Files;
use crate::canvas::Size;
use crate::render::Frame;
use crate::world::World;
use std::num::NonZeroU64;
use std::sync::Arc;

/// Frames `from`, `from + every`, and so on.
#[derive(Clone, Copy, Debug)]
pub struct FrameSelection {
    pub from: u64,
    pub every: NonZeroU64,
}

impl Default for FrameSelection {
    fn default() -> Self {
        Self { from: 0, every: NonZeroU64::MIN }
    }
}

impl FrameSelection {
    pub fn contains(self, number: u64) -> bool {
        number.checked_sub(self.from).is_some_and(|since| since % self.every == 0)
    }
}

struct Film {
    /// The size that every frame must have.
    size: Size,
    writer: Box<dyn FilmWriter>,
}

enum Sink {
    Files(Box<dyn SequenceWriter>),
    /// Holds the latest frame, which is the only one to be written.
    Last(Option<Arc<Frame>>),
    /// The film is `None` until its first frame arrives.
    Film(FilmFormat, Option<Film>),
    /// A film whose encoder failed, with the cause. It takes no more frames, or a film that lacks its beginning would
    /// replace the file.
    FailedFilm(String),
    Animation(Box<Animation>),
}

pub struct Recorder {
    files: Arc<dyn Files>,
    encoders: Arc<dyn Encoders>,
    target: FrameTarget,
    sink: Sink,
    pub frames_written: u64,
    /// Whether its frames must keep their levels.
    pub is_deep: bool,
}

impl Recorder {
    pub fn open(
        files: Arc<dyn Files>,
        encoders: Arc<dyn Encoders>,
        target: FrameTarget,
        depth: Depth,
    ) -> Result<Self, OutputError> {
        let is_deep = depth.is_deep_in(&target.path_of(0))?;
        if let FrameTarget::Film(path, format) = &target {
            encoders.check_format(*format).map_err(OutputError::io(path))?;
        }
        target.prepare(&*files)?;
        let sink = match target {
            FrameTarget::Sequence { .. } => {
                Sink::Files(encoders.start_sequence().map_err(OutputError::io(&target.path_of(0)))?)
            }
            FrameTarget::Last(_) => Sink::Last(None),
            FrameTarget::Film(_, format) => Sink::Film(format, None),
            FrameTarget::Animation(_) => Sink::Animation(Box::default()),
        };
        Ok(Self { files, encoders, target, sink, frames_written: 0, is_deep })
    }

    pub fn target(&self) -> &FrameTarget {
        &self.target
    }

    pub fn sequence(&self) -> Option<&FrameTarget> {
        matches!(self.sink, Sink::Files(_)).then_some(&self.target)
    }

    /// For `--resume`: counts the frame as written, and returns true, if its file exists, is intact and has this
    /// size and depth.
    pub fn keep_existing(&mut self, number: u64, size: Size) -> bool {
        let is_there =
            self.sequence().is_some_and(|target| is_intact(&*self.files, &target.path_of(number), size, self.is_deep));
        self.frames_written += u64::from(is_there);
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

    /// Whether it takes `write_world` in place of `write_frame`.
    pub fn is_animation(&self) -> bool {
        matches!(self.sink, Sink::Animation(_))
    }

    /// Adds one frame to an animation. The run means to add `to_come` more.
    pub fn write_world(&mut self, world: &World, size: Size, seconds: f64, to_come: u64) -> Result<(), OutputError> {
        let Sink::Animation(animation) = &mut self.sink else { return Ok(()) };
        self.frames_written += 1;
        animation.add_frame(world, size, seconds, to_come).map_err(OutputError::io(&self.target.path_of(0)))
    }

    /// Writes one frame. Only a film heeds its time and its sound.
    pub fn write_frame(&mut self, number: u64, timed: TimedFrame) -> Result<(), OutputError> {
        self.frames_written += 1;
        let path = self.target.path_of(number);
        match &mut self.sink {
            Sink::Files(encoder) => encoder.submit(timed.frame, path)?,
            Sink::Last(latest) => *latest = Some(timed.frame),
            Sink::Film(format, film @ None) => {
                let size = timed.frame.size();
                match self.encoders.start_film(&path, *format, timed) {
                    Ok(writer) => *film = Some(Film { size, writer }),
                    Err(cause) => return Err(self.fail_film(cause)),
                }
            }
            Sink::Film(_, Some(film)) => {
                if !film.writer.push(timed) {
                    self.finish()?;
                }
            }
            Sink::FailedFilm(_) | Sink::Animation(_) => {}
        }
        Ok(())
    }

    /// Returns once all the pictures that it was given are on disk. A film stays open.
    pub fn drain(&mut self) -> Result<(), OutputError> {
        match &mut self.sink {
            Sink::Files(encoder) => encoder.drain(),
            Sink::Last(latest) => {
                latest.take().map_or(Ok(()), |frame| save_frame(&*self.files, &frame, &self.target.path_of(0)))
            }
            Sink::Film(..) | Sink::FailedFilm(_) | Sink::Animation(_) => Ok(()),
        }
    }

    /// Like `drain`, but also closes a film.
    pub fn finish(&mut self) -> Result<(), OutputError> {
        match &mut self.sink {
            Sink::Film(_, film) => {
                film.take().map_or(Ok(()), |film| film.writer.finish()).map_err(|cause| self.fail_film(cause))
            }
            Sink::FailedFilm(cause) => Err(OutputError::rejected(&self.target.path_of(0), cause.clone())),
            Sink::Animation(animation) => {
                let path = self.target.path_of(0);
                std::mem::take(&mut **animation).finish(&*self.files, &path).map_err(OutputError::io(&path))
            }
            Sink::Files(_) | Sink::Last(_) => self.drain(),
        }
    }

    fn fail_film(&mut self, cause: std::io::Error) -> OutputError {
        self.sink = Sink::FailedFilm(cause.to_string());
        OutputError::io(&self.target.path_of(0))(cause)
    }
}
