//! Encodes frames beside the simulation. The queue is bounded, so memory does not grow with the length of a run.

use super::files::NativeFiles;
use crate::output::{OutputError, SequenceWriter, save_frame};
use crate::render::Frame;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

/// More workers than this would hold a lot of memory, and wait for the disk.
const MAX_WORKERS: usize = 8;

struct Job {
    frame: Arc<Frame>,
    path: PathBuf,
}

pub(super) struct EncoderPool {
    jobs: Sender<Job>,
    results: Receiver<Result<(), OutputError>>,
    pending: usize,
    capacity: usize,
}

impl EncoderPool {
    pub fn new() -> std::io::Result<Self> {
        let workers = rayon::current_num_threads().min(MAX_WORKERS);
        let (jobs, queue) = channel::<Job>();
        let (report, results) = channel();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..workers {
            let (queue, report) = (queue.clone(), report.clone());
            std::thread::Builder::new().name("encoder".into()).spawn(move || {
                while let Some(job) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
                    if report.send(save_frame(&NativeFiles::default(), &job.frame, &job.path)).is_err() {
                        break;
                    }
                }
            })?;
        }
        Ok(Self { jobs, results, pending: 0, capacity: workers + 2 })
    }

    fn wait_until(&mut self, pending: usize) -> Result<(), OutputError> {
        let mut outcome = Ok(());
        while self.pending > pending {
            self.pending -= 1;
            outcome = outcome.and(self.results.recv().unwrap_or(Ok(())));
        }
        outcome
    }
}

impl SequenceWriter for EncoderPool {
    /// Waits while the queue is full.
    fn submit(&mut self, frame: Arc<Frame>, path: PathBuf) -> Result<(), OutputError> {
        self.wait_until(self.capacity - 1)?;
        self.jobs
            .send(Job { frame, path })
            .map_err(|unsent| OutputError::rejected(&unsent.0.path, "the encoder has stopped"))?;
        self.pending += 1;
        Ok(())
    }

    fn drain(&mut self) -> Result<(), OutputError> {
        self.wait_until(0)
    }
}
