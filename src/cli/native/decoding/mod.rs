//! `FfmpegDecoder` reads video through the programs ffprobe and ffmpeg.
//!
//! ffprobe lists the timestamp of every frame once, without decoding. ffmpeg then reports the timestamp of each frame
//! that it decodes, so a frame is known by that, and never by where a seek was meant to land.

mod colors;
mod index;
mod probe;
mod process;
mod stream;

use crate::base::interrupt::Interrupt;
use crate::media::{Cause, FilmSource, VideoDecoder};
use std::path::Path;

pub struct FfmpegDecoder;

impl VideoDecoder for FfmpegDecoder {
    fn open(&self, path: &Path, interrupt: &Interrupt) -> Result<Box<dyn FilmSource>, Cause> {
        Ok(Box::new(stream::VideoFile::open(path, interrupt)?))
    }
}
