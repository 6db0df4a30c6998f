//! MP4 and WebM, through ffmpeg.

use super::container;
use crate::canvas::Size;
use crate::output::{FilmFormat, TimedFrame, over_black};
use crate::render::Frame;
use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub(super) struct Video {
    pub format: FilmFormat,
    pub size: Size,
    /// Of each frame.
    pub seconds: f64,
}

/// Finds out before any time is spent.
pub(super) fn require_ffmpeg() -> io::Result<()> {
    let tried = Command::new("ffmpeg")
        .arg("-version")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
    tried.map(drop).map_err(|error| {
        let cause = if error.kind() == io::ErrorKind::NotFound {
            "is not on the PATH".into()
        } else {
            format!("cannot be started ({error})")
        };
        io::Error::other(format!(
            "video needs the program ffmpeg, which {cause}; install it, or write a .gif or a folder of frames"
        ))
    })
}

/// Starts ffmpeg where no signal that is meant for simrun reaches it, so that it writes the film to its end. Ctrl-C
/// goes to the whole process group, and a job scheduler's SIGTERM to every process of the job.
fn spawn_shielded(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    {
        use nix::sys::signal::{SigSet, Signal};
        // A child inherits the mask of the thread that starts it, which here is the film's own.
        SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGXFSZ]).thread_block()?;
        std::os::unix::process::CommandExt::process_group(command, 0);
    }
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
    command.spawn()
}

impl Video {
    /// Players take H.264 only with even sides.
    fn encoded_size(&self) -> Size {
        let multiple = if self.format == FilmFormat::Mp4 { 2 } else { 1 };
        Size { width: self.size.width.next_multiple_of(multiple), height: self.size.height.next_multiple_of(multiple) }
    }

    fn command(&self, output: &OsStr) -> Command {
        let Size { width, height } = self.encoded_size();
        let codec = match self.format {
            FilmFormat::WebM => "-c:v libvpx-vp9 -pix_fmt yuva420p -crf 24 -b:v 0 -cpu-used 4 -row-mt 1 -f webm",
            _ => "-c:v libx264 -pix_fmt yuv420p -crf 18 -preset fast -movflags +faststart -f mp4",
        };
        let mut command = Command::new("ffmpeg");
        command
            .args(["-y", "-xerror", "-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgba"])
            .args(["-video_size", &format!("{width}x{height}"), "-framerate", &format!("{:.9}", 1.0 / self.seconds)])
            .args(["-i", "pipe:0", "-vf", "scale=out_color_matrix=bt709"])
            .args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"])
            // WebM would otherwise get a random identifier, and differ from run to run.
            .args(["-fflags", "+bitexact"])
            .args(codec.split(' '))
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        command
    }

    /// Succeeds only if the whole film is in the file. ffmpeg's status does not prove that: it can be 0 after a write
    /// has failed.
    pub fn write(&self, path: &Path, frames: impl Iterator<Item = TimedFrame>) -> io::Result<()> {
        // The prefix keeps a name from being read as an option or a protocol.
        let mut output = OsString::from("file:");
        output.push(path);
        let mut ffmpeg = spawn_shielded(&mut self.command(&output))?;
        let (input, errors) = ffmpeg.stdin.take().zip(ffmpeg.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let stderr_reader = std::thread::Builder::new().spawn(move || io::read_to_string(errors))?;
        let (fed, status) = (self.feed(input, frames), ffmpeg.wait()?);
        if status.success() && container::is_complete(File::open(path)?, self.format)? {
            return fed;
        }
        let what = if status.success() { "left it incomplete".into() } else { format!("failed ({status})") };
        let stderr_text = stderr_reader.join().ok().and_then(Result::ok).unwrap_or_default();
        // The temporary name would mean nothing to the user.
        let reason = stderr_text.lines().next().unwrap_or("it gave no reason");
        Err(io::Error::other(format!("ffmpeg {what}: {}", reason.replace(&*output.to_string_lossy(), "the film"))))
    }

    /// The rate is fixed, so after a change of `fps` frames are repeated or dropped.
    fn feed(&self, mut input: impl Write, frames: impl Iterator<Item = TimedFrame>) -> io::Result<()> {
        let mut frames_due = 0.0;
        for TimedFrame { frame, seconds } in frames {
            let pixels = self.encoded_pixels(&frame);
            frames_due += (seconds / self.seconds).min(1e4);
            while frames_due > 0.5 {
                input.write_all(pixels.as_flattened())?;
                frames_due -= 1.0;
            }
        }
        Ok(())
    }

    /// For MP4, puts the frame over black, and pads an odd side with a copy of its last column or row.
    fn encoded_pixels<'a>(&self, frame: &'a Frame) -> Cow<'a, [[u8; 4]]> {
        let size = self.encoded_size();
        if self.format != FilmFormat::Mp4 || (size == self.size && frame.is_opaque()) {
            return frame.pixels().into();
        }
        let rows = frame.pixels().chunks(self.size.width);
        let mut padded = Vec::with_capacity(size.pixels());
        for row in rows.clone().chain(rows.last()).take(size.height) {
            padded.extend(row.iter().chain(row.last()).take(size.width).copied().map(over_black));
        }
        padded.into()
    }
}
