//! `Animation`: a GIF, PNG or WebP file as a film. A frame may depend on all those before it, so every stream starts at
//! the first.

use super::apng::PngPatches;
use super::gif::GifPatches;
use super::patch::{Patches, Screen};
use super::pixels::RawFrame;
use super::source::{FilmSource, FrameStream};
use super::timeline::Timeline;
use super::webp::WebpPatches;
use crate::base::files::{FileReader, Files};
use crate::base::interrupt::Interrupt;
use crate::canvas::Size;
use crate::media::error::Cause;
use image::ImageFormat;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Animation {
    files: Arc<dyn Files>,
    path: PathBuf,
    size: Size,
    timeline: Timeline,
}

/// The content decides the format. Returns `None` for any other.
fn open_patches(mut file: FileReader, is_for_delays: bool) -> Result<Option<Box<dyn Patches>>, Cause> {
    let start = file.fill_buf()?;
    if start.is_empty() {
        return Err(Cause::Empty);
    }
    Ok(match image::guess_format(start) {
        Ok(ImageFormat::Gif) => Some(Box::new(GifPatches::open(file, is_for_delays)?)),
        Ok(ImageFormat::Png) => Some(Box::new(PngPatches::open(file)?)),
        Ok(ImageFormat::WebP) => Some(Box::new(WebpPatches::open(file)?)),
        _ => None,
    })
}

impl Animation {
    /// Returns `None` if the file is of another format.
    pub fn open(files: Arc<dyn Files>, path: &Path, interrupt: &Interrupt) -> Result<Option<Self>, Cause> {
        let Some(mut patches) = open_patches(files.open(path)?, true)? else { return Ok(None) };
        let (size, mut delays) = (patches.size()?, Vec::new());
        while let Some(delay) = patches.next_delay()? {
            interrupt.check()?;
            delays.push(delay);
        }
        if delays.is_empty() {
            return Err(Cause::damaged("it has no frames"));
        }
        Ok(Some(Self { files, path: path.into(), size, timeline: Timeline::of_delays(&delays) }))
    }
}

impl FilmSource for Animation {
    fn size(&self) -> Size {
        self.size
    }

    fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    fn is_within_reach(&self, _: usize, _: usize) -> bool {
        true
    }

    fn start(&self, _: usize, _: &Interrupt) -> Result<Box<dyn FrameStream>, Cause> {
        let patches = open_patches(self.files.open(&self.path)?, false)?;
        let patches = patches.filter(|patches| patches.size().is_ok_and(|size| size == self.size));
        let patches = patches.ok_or_else(|| Cause::unsupported("it has changed since it was opened"))?;
        Ok(Box::new(AnimationStream { patches, screen: Screen::new(self.size), drawn: 0 }))
    }
}

struct AnimationStream {
    patches: Box<dyn Patches>,
    screen: Screen,
    /// The number of patches on the screen.
    drawn: usize,
}

impl FrameStream for AnimationStream {
    fn read(&mut self, index: usize, interrupt: &Interrupt) -> Result<RawFrame, Cause> {
        while self.drawn <= index {
            interrupt.check()?;
            self.screen.draw(self.patches.next_patch()?);
            self.drawn += 1;
        }
        Ok(RawFrame::Rgba(self.screen.size, self.screen.pixels.clone()))
    }
}
