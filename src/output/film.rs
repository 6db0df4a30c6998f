//! A film, encoded on a thread of its own behind a short queue.

use super::OutputError;
use super::gif::Gif;
use super::partial::Partial;
use super::video::Video;
use crate::canvas::Size;
use crate::render::Frame;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Gif,
    Mp4,
    WebM,
}

/// A frame, with the seconds that it stays.
pub(super) struct Shot {
    pub frame: Arc<Frame>,
    pub seconds: f64,
}

pub(super) struct Film {
    /// Of every frame.
    pub size: Size,
    path: PathBuf,
    queue: SyncSender<Shot>,
    worker: JoinHandle<io::Result<()>>,
}

impl Film {
    pub fn start(path: &Path, format: Format, first: Shot) -> Result<Self, OutputError> {
        let ((queue, shots), size) = (sync_channel(2), first.frame.size());
        let partial = Partial::new(path).map_err(OutputError::io(path))?;
        let encode = move || {
            let seconds = first.seconds;
            let shots = [first].into_iter().chain(shots);
            match format {
                Format::Gif => Gif::write(&partial.path, size, shots),
                _ => Video { format, size, seconds }.write(&partial.path, shots),
            }?;
            partial.commit()
        };
        let worker = std::thread::Builder::new().name("film".into()).spawn(encode).map_err(OutputError::io(path))?;
        Ok(Self { size, path: path.into(), queue, worker })
    }

    /// False if the encoder has failed; [`Self::finish`] then tells why.
    pub fn push(&self, shot: Shot) -> bool {
        self.queue.send(shot).is_ok()
    }

    pub fn finish(self) -> Result<(), OutputError> {
        drop(self.queue);
        let outcome = self.worker.join().unwrap_or_else(|_| Err(io::Error::other("the encoder has stopped")));
        outcome.map_err(OutputError::io(&self.path))
    }
}
