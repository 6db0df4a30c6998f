//! MP4 and WebM, through ffmpeg.

use super::OutputError;
use super::film::{Format, Shot};
use crate::canvas::Size;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

pub(super) struct Video {
    pub format: Format,
    pub size: Size,
    /// Of each frame.
    pub seconds: f64,
}

/// Finds out before any time is spent.
pub(super) fn require_ffmpeg(path: &Path) -> Result<(), OutputError> {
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
        OutputError::refused(
            path,
            format!("video needs the program ffmpeg, which {cause}; install it, or write a .gif or a folder of frames"),
        )
    })
}

impl Video {
    fn command(&self, path: &Path) -> Command {
        let Size { width, height } = self.size;
        let (sides, codec): (_, &[&str]) = match self.format {
            Format::WebM => (
                [width, height],
                &[
                    "-c:v",
                    "libvpx-vp9",
                    "-pix_fmt",
                    "yuva420p",
                    "-crf",
                    "24",
                    "-b:v",
                    "0",
                    "-cpu-used",
                    "4",
                    "-row-mt",
                    "1",
                    "-f",
                    "webm",
                ],
            ),
            // Players take H.264 only with even sides.
            _ => (
                [width, height].map(|side| side.next_multiple_of(2)),
                &[
                    "-c:v",
                    "libx264",
                    "-pix_fmt",
                    "yuv420p",
                    "-crf",
                    "18",
                    "-preset",
                    "fast",
                    "-movflags",
                    "+faststart",
                    "-f",
                    "mp4",
                ],
            ),
        };
        // The prefix keeps a name from being read as an option or a protocol.
        let mut output = OsString::from("file:");
        output.push(path);
        let mut command = Command::new("ffmpeg");
        command
            .args(["-y", "-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgba"])
            .args([
                "-video_size",
                &format!("{width}x{height}"),
                "-framerate",
                &format!("{:.9}", 1.0 / self.seconds),
                "-i",
                "pipe:0",
            ])
            .args(["-vf", &format!("scale={}:{}:out_color_matrix=bt709", sides[0], sides[1])])
            .args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"])
            .args(codec)
            .arg(output);
        // In a group of its own it does not hear Ctrl-C, and so closes the film properly.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }

    pub fn write(&self, path: &Path, shots: impl Iterator<Item = Shot>) -> io::Result<()> {
        let mut ffmpeg =
            self.command(path).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let (input, errors) = ffmpeg.stdin.take().zip(ffmpeg.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let complaints = std::thread::Builder::new().spawn(move || io::read_to_string(errors))?;
        let (fed, status) = (self.feed(input, shots), ffmpeg.wait()?);
        if status.success() {
            return fed;
        }
        let said = complaints.join().ok().and_then(Result::ok).unwrap_or_default();
        Err(io::Error::other(format!(
            "ffmpeg failed ({status}): {}",
            said.lines().next().unwrap_or("it gave no reason")
        )))
    }

    /// The rate is fixed, so after a change of `fps` frames are repeated or dropped.
    fn feed(&self, mut input: impl Write, shots: impl Iterator<Item = Shot>) -> io::Result<()> {
        let mut owed = 0.0;
        for Shot { frame, seconds } in shots {
            let over_black = |&[r, g, b, alpha]: &[u8; 4]| {
                [r, g, b, 255].map(|level| (u16::from(level) * u16::from(alpha) / 255) as u8)
            };
            let flattened = (self.format == Format::Mp4 && !frame.is_opaque())
                .then(|| frame.pixels().iter().flat_map(over_black).collect::<Vec<_>>());
            owed += (seconds / self.seconds).min(1e4);
            while owed > 0.5 {
                input.write_all(flattened.as_deref().unwrap_or(frame.rgba()))?;
                owed -= 1.0;
            }
        }
        Ok(())
    }
}
