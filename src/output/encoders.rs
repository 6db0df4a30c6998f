//! How a host encodes a run's frames. A `Recorder` gets its writers from the trait `Encoders`.
//!
//! The command line encodes on other threads and has ffmpeg. `InlineEncoders` serves a host that has neither.

use super::error::OutputError;
use super::film::{FilmFormat, TimedFrame};
use super::gif::Gif;
use super::still::save_frame;
use crate::base::files::Files;
use crate::render::Frame;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub trait Encoders: Send + Sync {
    fn start_sequence(&self) -> io::Result<Box<dyn SequenceWriter>>;

    /// Fails if films of this format cannot be made here, so that this is known before any frame is computed.
    fn check_format(&self, format: FilmFormat) -> io::Result<()>;

    /// Starts a film with its first frame, which sets the size of all the others.
    fn start_film(&self, path: &Path, format: FilmFormat, first: TimedFrame) -> io::Result<Box<dyn FilmWriter>>;
}

/// Writes each frame to a picture file of its own, possibly after `submit` has returned.
pub trait SequenceWriter: Send {
    /// An error may be that of an earlier frame.
    fn submit(&mut self, frame: Arc<Frame>, path: PathBuf) -> Result<(), OutputError>;

    /// Waits until all frames are written, and returns the first error among them.
    fn drain(&mut self) -> Result<(), OutputError>;
}

/// Writes a film. The file appears only when the film is finished.
pub trait FilmWriter: Send {
    /// Returns false if the encoder has failed; `finish` then tells why.
    fn push(&mut self, frame: TimedFrame) -> bool;

    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// Encodes each frame at once, on the caller's thread. Its only films are GIFs, which grow in memory.
pub struct InlineEncoders(pub Arc<dyn Files>);

impl Encoders for InlineEncoders {
    fn start_sequence(&self) -> io::Result<Box<dyn SequenceWriter>> {
        Ok(Box::new(InlineSequence(self.0.clone())))
    }

    fn check_format(&self, format: FilmFormat) -> io::Result<()> {
        match format {
            FilmFormat::Gif => Ok(()),
            FilmFormat::Mp4 | FilmFormat::WebM | FilmFormat::Mov => {
                Err(io::Error::other("video needs the program ffmpeg, which cannot be started here"))
            }
        }
    }

    fn start_film(&self, path: &Path, format: FilmFormat, first: TimedFrame) -> io::Result<Box<dyn FilmWriter>> {
        self.check_format(format)?;
        let mut gif = Gif::new(Vec::new(), first.frame.size())?;
        gif.push(first)?;
        Ok(Box::new(InlineGif { files: self.0.clone(), path: path.into(), gif, error: None }))
    }
}

struct InlineSequence(Arc<dyn Files>);

impl SequenceWriter for InlineSequence {
    fn submit(&mut self, frame: Arc<Frame>, path: PathBuf) -> Result<(), OutputError> {
        save_frame(&*self.0, &frame, &path)
    }

    fn drain(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

struct InlineGif {
    files: Arc<dyn Files>,
    path: PathBuf,
    gif: Gif<Vec<u8>>,
    error: Option<io::Error>,
}

impl FilmWriter for InlineGif {
    fn push(&mut self, frame: TimedFrame) -> bool {
        self.error = self.error.take().or_else(|| self.gif.push(frame).err());
        self.error.is_none()
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        match self.error {
            Some(error) => Err(error),
            None => self.files.write(&self.path, &self.gif.finish()?),
        }
    }
}
