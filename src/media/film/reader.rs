//! `Film` gives the picture that shows at a time. It keeps a few streams open and a few frames in memory, so that
//! playing forward decodes each frame once, even at several places of the film in turn.

use super::animation::Animation;
use super::pixels::RawFrame;
use super::source::{FilmSource, FrameStream, VideoDecoder};
use super::timeline::Timeline;
use crate::base::files::Files;
use crate::base::interrupt::Interrupt;
use crate::base::memory::Budget;
use crate::canvas::{Picture, Size};
use crate::media::error::{Cause, MediaError};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_STREAMS: usize = 3;
/// A stream is closed once the others have given this many frames since it last gave one.
const MAX_IDLE_READS: u64 = 30;
/// The most that the frames in memory take, unless a single one is larger.
const CACHE_BYTES: usize = 32 << 20;
const MAX_CACHED_FRAMES: usize = 256;

struct Cursor {
    stream: Box<dyn FrameStream>,
    /// The first frame that it can still give.
    next: usize,
    /// The value of `Film::reads` when it last gave one.
    last_read: u64,
}

pub struct Film {
    path: PathBuf,
    source: Box<dyn FilmSource>,
    /// The most recently used comes first.
    cursors: Vec<Cursor>,
    reads: u64,
    /// Frames with their indices, the most recently decoded last.
    cache: VecDeque<(usize, RawFrame)>,
    /// The last picture that was asked for. A scene often has more frames a second than its film.
    latest: Option<(usize, Picture)>,
}

impl Film {
    pub fn open(
        files: Arc<dyn Files>,
        video: &dyn VideoDecoder,
        path: &Path,
        memory: &Budget,
        interrupt: &Interrupt,
    ) -> Result<Self, MediaError> {
        let open = || -> Result<Box<dyn FilmSource>, Cause> {
            let source = match Animation::open(files, path, interrupt)? {
                Some(animation) => Box::new(animation),
                None => video.open(path, interrupt)?,
            };
            memory.check(source.size().pixels(), 2 * Picture::BYTES_PER_PIXEL)?;
            Ok(source)
        };
        let source = open().map_err(|cause| cause.in_file(path))?;
        Ok(Self { path: path.into(), source, cursors: Vec::new(), reads: 0, cache: VecDeque::new(), latest: None })
    }

    pub fn size(&self) -> Size {
        self.source.size()
    }

    pub fn timeline(&self) -> &Timeline {
        self.source.timeline()
    }

    pub fn picture_at(&mut self, time: f64, interrupt: &Interrupt) -> Result<Picture, MediaError> {
        let index = self.timeline().frame_at(time);
        if let Some((_, picture)) = self.latest.as_ref().filter(|(known, _)| *known == index) {
            return Ok(picture.clone());
        }
        let previous = self.latest.take().map_or(0, |(previous, _)| previous);
        let place = match self.cache.iter().position(|(known, _)| *known == index) {
            Some(place) => place,
            None => {
                // Playing backward would start a stream for each frame, so the frames before this one are kept too.
                let room = self.cache_capacity() - 1;
                let is_backward = (index + 1..=index + room).contains(&previous) && self.cursor_for(index).is_none();
                let first = if is_backward { index.saturating_sub(room) } else { index };
                (first..=index).try_for_each(|it| self.decode(it, interrupt)).map_err(|it| it.in_file(&self.path))?;
                // Playing forward seldom returns to a frame, unless the film is short enough to repeat from memory.
                let capacity = self.cache_capacity();
                let is_worth_filling = is_backward || self.timeline().frame_count() <= capacity;
                let kept = if is_worth_filling { capacity } else { capacity.div_ceil(8) };
                self.cache.drain(..self.cache.len().saturating_sub(kept));
                self.cache.len() - 1
            }
        };
        Ok(self.latest.insert((index, self.cache[place].1.to_picture())).1.clone())
    }

    fn cache_capacity(&self) -> usize {
        self.cache.back().map_or(1, |(_, frame)| (CACHE_BYTES / frame.byte_count()).clamp(1, MAX_CACHED_FRAMES))
    }

    /// Returns the place of the stream that gets to a frame soonest, unless a new one would be sooner.
    fn cursor_for(&self, index: usize) -> Option<usize> {
        let is_usable = |next: usize| next <= index && self.source.is_within_reach(next, index);
        let usable = self.cursors.iter().enumerate().filter(|(_, cursor)| is_usable(cursor.next));
        usable.max_by_key(|(_, cursor)| cursor.next).map(|(place, _)| place)
    }

    /// Adds a frame to the end of the cache. A stream that fails is dropped.
    fn decode(&mut self, index: usize, interrupt: &Interrupt) -> Result<(), Cause> {
        let mut stream = match self.cursor_for(index) {
            Some(place) => self.cursors.remove(place).stream,
            None => {
                self.cursors.truncate(MAX_STREAMS - 1);
                self.source.start(index, interrupt)?
            }
        };
        self.cache.push_back((index, stream.read(index, interrupt)?));
        self.cache.drain(..self.cache.len().saturating_sub(self.cache_capacity()));
        self.reads += 1;
        self.cursors.retain(|cursor| self.reads - cursor.last_read < MAX_IDLE_READS);
        if index + 1 < self.timeline().frame_count() {
            self.cursors.insert(0, Cursor { stream, next: index + 1, last_read: self.reads });
        }
        Ok(())
    }
}
