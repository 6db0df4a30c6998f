//! `ThreadedEncoders`, which encodes frames and films on other threads while the simulation goes on.

use super::encoder_pool::EncoderPool;
use super::partial::PartialFile;
use super::video::{Video, require_ffmpeg};
use crate::canvas::Size;
use crate::output::{Encoders, FilmFormat, FilmWriter, Gif, SequenceWriter, TimedFrame};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

pub struct ThreadedEncoders;

impl Encoders for ThreadedEncoders {
    fn start_sequence(&self) -> io::Result<Box<dyn SequenceWriter>> {
        Ok(Box::new(EncoderPool::new()?))
    }

    fn check_format(&self, format: FilmFormat) -> io::Result<()> {
        match format {
            FilmFormat::Gif => Ok(()),
            FilmFormat::Mp4 | FilmFormat::WebM | FilmFormat::Mov => require_ffmpeg(),
        }
    }

    fn start_film(&self, path: &Path, format: FilmFormat, first: TimedFrame) -> io::Result<Box<dyn FilmWriter>> {
        let ((queue, frames), partial) = (sync_channel(2), PartialFile::new(path)?);
        let encode = move || {
            let (size, seconds) = (first.frame.size(), first.seconds);
            let frames = [first].into_iter().chain(frames);
            match format {
                FilmFormat::Gif => write_gif(&partial.path, size, frames).map(|()| partial),
                _ => Video { format, size, seconds }.write(partial, frames),
            }?
            .commit()
        };
        let worker = std::thread::Builder::new().name("film".into()).spawn(encode)?;
        Ok(Box::new(FilmThread { queue, worker }))
    }
}

fn write_gif(path: &Path, size: Size, mut frames: impl Iterator<Item = TimedFrame>) -> io::Result<()> {
    let mut gif = Gif::new(BufWriter::new(File::create(path)?), size)?;
    frames.try_for_each(|frame| gif.push(frame))?;
    gif.finish()?.flush()
}

/// A film that is encoded on a thread of its own, behind a short queue.
struct FilmThread {
    queue: SyncSender<TimedFrame>,
    worker: JoinHandle<io::Result<()>>,
}

impl FilmWriter for FilmThread {
    fn push(&mut self, frame: TimedFrame) -> bool {
        self.queue.send(frame).is_ok()
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        drop(self.queue);
        self.worker.join().unwrap_or_else(|_| Err(io::Error::other("the encoder has stopped")))
    }
}
