//! `VideoFile` starts ffmpeg at any frame of a film, and `VideoStream` takes the frames that it then decodes.

use super::colors::PixelFormat;
use super::index::Index;
use super::probe::probe;
use super::process::{STREAM, add_input, log_lines, receive, spawn};
use crate::base::interrupt::Interrupt;
use crate::canvas::Size;
use crate::cli::native::children::Helper;
use crate::media::{Cause, FilmSource, FrameStream, Planar, RawFrame, Timeline};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};

/// Starting ffmpeg takes about as long as decoding this many pixels.
const START_COST_PIXELS: usize = 40_000_000;
/// A frame of fewer pixels than this costs as much as one of so many.
const MIN_FRAME_COST_PIXELS: usize = 100_000;
/// Each thread of a decoder holds frames of its own, and a scene is seldom quicker than this many are.
const MAX_THREADS: usize = 4;
/// How the versions of ffmpeg report a frame that they could not decode, or only patch up.
const DAMAGE_REPORTS: [&str; 4] =
    ["corrupt decoded frame", "Error while decoding", "Decoding error", "Error submitting packet"];

pub struct VideoFile {
    path: PathBuf,
    index: Rc<Index>,
    format: PixelFormat,
    /// The option that keeps ffmpeg from repeating and dropping frames. It was renamed.
    sync_option: &'static str,
}

/// What ffmpeg's log says, in the order in which it happens.
enum Event {
    /// A frame with this timestamp was decoded.
    Frame(i64),
    Damage,
    Error(String),
}

impl VideoFile {
    pub fn open(path: &Path, interrupt: &Interrupt) -> Result<Self, Cause> {
        let probe = probe(path, interrupt)?;
        Ok(Self {
            path: path.into(),
            index: Rc::new(Index::new(&probe)?),
            format: PixelFormat::choose(&probe, probe.shown_size()?),
            sync_option: if probe.number("libavformat") < 60 { "-vsync" } else { "-fps_mode" },
        })
    }

    /// ffmpeg seeks to about frame `goal`, logs every frame that it decodes, and writes those from `first_stamp` on.
    fn command(&self, goal: usize, first_stamp: i64) -> Command {
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info", "-copyts"]);
        command.args(["-threads", &rayon::current_num_threads().min(MAX_THREADS).to_string(), "-flags", "+bitexact"]);
        if let Some(tick) = self.index.tick.filter(|_| goal > 0) {
            let seconds = self.index.stamps[goal] as f64 * tick;
            command.args(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{:.6}", seconds + 1e-6)]);
        }
        command.args(self.format.decoder.into_iter().flat_map(|decoder| ["-c:v", decoder]));
        add_input(&mut command, &self.path);
        let numbering = if self.index.tick.is_some() { "" } else { "setpts=N," };
        let filters =
            format!("{numbering}showinfo=checksum=0,select=gte(pts\\,{first_stamp}),{}", self.format.filters());
        command.args(["-map", &format!("0:{STREAM}"), "-vf", &filters, self.sync_option, "passthrough"]);
        // More threads for the output would only hold frames back.
        command.args(["-threads", "1", "-avioflags", "direct", "-f", "rawvideo", "pipe:1"]);
        command
    }

    fn spawn(&self, goal: usize, first: usize) -> Result<VideoStream, Cause> {
        // A packet may yield no frame, and then the frame before it stays on the screen.
        let key = self.index.key_before(first, 0);
        let first_stamp = self.index.stamps[first.saturating_sub(1).max(key)];
        let (helper, mut output, log) = spawn(&mut self.command(goal, first_stamp))?;
        // A frame passes through a larger pipe with far fewer switches between the two programs.
        #[cfg(target_os = "linux")]
        nix::fcntl::fcntl(&output, nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 20)).ok();
        let ((logged, events), (read, frames)) = (channel(), sync_channel(1));
        std::thread::Builder::new().name("video log".into()).spawn(move || send_events(log, &logged))?;
        // This thread lets ffmpeg decode the next frames while the scene works on this one.
        let layout = self.format.layout;
        std::thread::Builder::new().name("video".into()).spawn(move || {
            loop {
                let mut bytes = Vec::with_capacity(layout.byte_count());
                let count = output.by_ref().take(layout.byte_count() as u64).read_to_end(&mut bytes);
                if count.ok() != Some(layout.byte_count()) || read.send(bytes).is_err() {
                    break;
                }
            }
        })?;
        Ok(VideoStream {
            helper,
            events,
            frames,
            index: self.index.clone(),
            layout,
            key_stamp: self.index.stamps[key],
            first_stamp,
            upcoming: None,
            shown: None,
            damaged_from: None,
            is_damage_pending: false,
            first_error: None,
        })
    }
}

fn send_events(log: impl Read, events: &Sender<Event>) {
    for line in log_lines(log) {
        let event = if line.sender.contains("showinfo") {
            let stamp = line.text.strip_prefix("n:").and_then(|rest| rest.split_once("pts:"));
            // A frame without a timestamp does not pass the filter `select`.
            stamp.and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok()).map(Event::Frame)
        } else if DAMAGE_REPORTS.iter().any(|report| line.text.contains(report)) {
            Some(Event::Damage)
        } else {
            line.is_error.then_some(Event::Error(line.text))
        };
        if event.is_some_and(|event| events.send(event).is_err()) {
            break;
        }
    }
}

impl FilmSource for VideoFile {
    fn size(&self) -> Size {
        self.format.layout.size
    }

    fn timeline(&self) -> &Timeline {
        &self.index.timeline
    }

    fn is_within_reach(&self, next: usize, wanted: usize) -> bool {
        self.index.key_before(wanted, 0) <= next + START_COST_PIXELS / self.size().pixels().max(MIN_FRAME_COST_PIXELS)
    }

    /// In some containers a seek lands after the key frame that is needed. It is then tried again, further and further
    /// back.
    fn start(&self, first: usize, interrupt: &Interrupt) -> Result<Box<dyn FrameStream>, Cause> {
        let (mut goal, mut earlier) = (if self.index.key_before(first, 0) == 0 { 0 } else { first }, 1);
        loop {
            let mut stream = self.spawn(goal, first)?;
            if stream.peek(interrupt)?.is_some_and(|stamp| stamp <= stream.key_stamp) || goal == 0 {
                return Ok(Box::new(stream));
            }
            (goal, earlier) = (self.index.key_before(first, earlier), 2 * earlier);
        }
    }
}

struct VideoStream {
    helper: Helper,
    events: Receiver<Event>,
    /// The pixels of each frame from `first_stamp` on.
    frames: Receiver<Vec<u8>>,
    index: Rc<Index>,
    layout: Planar,
    /// The timestamp of the key frame that the first wanted frame depends on. Damage before it does not matter.
    key_stamp: i64,
    first_stamp: i64,
    /// The timestamp of the next frame, if the log has given it.
    upcoming: Option<i64>,
    /// The last frame that was taken, with its timestamp.
    shown: Option<(i64, Arc<Vec<u8>>)>,
    /// The timestamp of the last frame that came with a report of damage.
    damaged_from: Option<i64>,
    is_damage_pending: bool,
    first_error: Option<String>,
}

impl VideoStream {
    /// Returns the timestamp of the next frame, or `None` at the end.
    fn peek(&mut self, interrupt: &Interrupt) -> Result<Option<i64>, Cause> {
        while self.upcoming.is_none() {
            match receive(&self.events, interrupt)? {
                Some(Event::Frame(stamp)) => self.upcoming = Some(stamp),
                Some(Event::Damage) => self.is_damage_pending = true,
                Some(Event::Error(text)) => _ = self.first_error.get_or_insert(text),
                None => break,
            }
        }
        Ok(self.upcoming)
    }

    fn take(&mut self, stamp: i64, interrupt: &Interrupt) -> Result<(), Cause> {
        self.upcoming = None;
        if std::mem::take(&mut self.is_damage_pending) && stamp > self.key_stamp {
            self.damaged_from = Some(stamp);
        }
        if stamp >= self.first_stamp {
            let Some(bytes) = receive(&self.frames, interrupt)? else { return Err(self.failure(interrupt)) };
            self.shown = Some((stamp, Arc::new(bytes)));
        }
        Ok(())
    }

    /// Says why ffmpeg has ended early.
    fn failure(&mut self, interrupt: &Interrupt) -> Cause {
        while let Ok(Some(_)) = self.peek(interrupt) {
            self.upcoming = None;
        }
        Cause::damaged(format!("ffmpeg stopped: {}", self.first_error.as_deref().unwrap_or("it gave no reason")))
    }
}

impl FrameStream for VideoStream {
    fn read(&mut self, index: usize, interrupt: &Interrupt) -> Result<RawFrame, Cause> {
        let wanted = self.index.stamps[index];
        while self.shown.as_ref().is_none_or(|(stamp, _)| *stamp < wanted) {
            match self.peek(interrupt)? {
                Some(stamp) if stamp <= wanted || self.shown.is_none() => self.take(stamp, interrupt)?,
                None if !self.helper.wait()?.success() => return Err(self.failure(interrupt)),
                _ => break,
            }
        }
        // A damaged frame spoils those that follow it, up to the next key frame.
        let key_stamp = self.index.stamps[self.index.key_before(index, 0)];
        let is_spoilt = self.is_damage_pending || self.damaged_from.is_some_and(|stamp| stamp >= key_stamp);
        match &self.shown {
            Some((_, bytes)) if !is_spoilt => Ok(RawFrame::Planar(self.layout, bytes.clone())),
            _ => Err(Cause::damaged(format!("frame {index} cannot be decoded"))),
        }
    }
}
