//! Where a film's frames come from. A `FilmSource` starts a `FrameStream` at any frame, and the host's `VideoDecoder`
//! opens the films that are not animated pictures.

use super::pixels::RawFrame;
use super::timeline::Timeline;
use crate::base::interrupt::Interrupt;
use crate::canvas::Size;
use crate::media::error::Cause;
use std::path::Path;

pub trait FilmSource {
    /// The size of a frame as it is shown.
    fn size(&self) -> Size;

    fn timeline(&self) -> &Timeline;

    /// Tells whether a stream that would give frame `next` gets to the later frame `wanted` sooner than a new one.
    fn is_within_reach(&self, next: usize, wanted: usize) -> bool;

    /// Returns a stream that can give the frames from `first` on.
    fn start(&self, first: usize, interrupt: &Interrupt) -> Result<Box<dyn FrameStream>, Cause>;
}

pub trait FrameStream {
    /// Decodes up to a frame, which must come after the one that it gave last.
    fn read(&mut self, index: usize, interrupt: &Interrupt) -> Result<RawFrame, Cause>;
}

pub trait VideoDecoder: Send + Sync {
    fn open(&self, path: &Path, interrupt: &Interrupt) -> Result<Box<dyn FilmSource>, Cause>;
}

/// The decoder of a host that can start no program.
pub struct NoVideoDecoder;

impl VideoDecoder for NoVideoDecoder {
    fn open(&self, _: &Path, _: &Interrupt) -> Result<Box<dyn FilmSource>, Cause> {
        Err(Cause::unsupported(
            "video needs the program ffmpeg, which cannot be started here or in a web page; convert the film to a GIF, \
             or to an animated PNG or WebP",
        ))
    }
}
