//! MP4, WebM and MOV, through ffmpeg.

use super::children::{file_url, spawn_in_own_group, why_not_started};
use super::container;
use super::partial::PartialFile;
use crate::canvas::Size;
use crate::media::SoundTrack;
use crate::output::{FilmFormat, TimedFrame, over_black};
use crate::render::Frame;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};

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
        let cause = why_not_started(&error);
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
    }
    spawn_in_own_group(command)
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-y", "-xerror", "-loglevel", "error"]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

impl Video {
    /// Players take H.264 only with even sides.
    fn encoded_size(&self) -> Size {
        let multiple = if self.format == FilmFormat::Mp4 { 2 } else { 1 };
        Size { width: self.size.width.next_multiple_of(multiple), height: self.size.height.next_multiple_of(multiple) }
    }

    /// Returns ffmpeg's options for the pictures, for the sound, and for the container.
    fn options(&self) -> [&'static str; 3] {
        match self.format {
            FilmFormat::WebM => [
                "-c:v libvpx-vp9 -pix_fmt yuva420p -crf 24 -b:v 0 -cpu-used 4 -row-mt 1",
                "-c:a libopus -b:a 160k -ar 48000",
                "-f webm",
            ],
            FilmFormat::Mov => [
                "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le -vendor apl0",
                "-c:a pcm_s24le",
                "-movflags +write_colr -f mov",
            ],
            _ => [
                "-c:v libx264 -pix_fmt yuv420p -crf 18 -preset fast",
                "-c:a aac -b:a 256k -ar 48000",
                "-movflags +faststart -f mp4",
            ],
        }
    }

    /// Returns the finished film, which is in another file than `partial` if it has a sound track.
    pub fn write(&self, partial: PartialFile, frames: impl Iterator<Item = TimedFrame>) -> io::Result<PartialFile> {
        let (Size { width, height }, [picture_options, sound_options, _]) = (self.encoded_size(), self.options());
        let mut command = ffmpeg();
        command
            .args(["-f", "rawvideo", "-pixel_format", if self.format == FilmFormat::Mov { "rgba64be" } else { "rgba" }])
            .args(["-video_size", &format!("{width}x{height}"), "-framerate", &format!("{:.9}", 1.0 / self.seconds)])
            // ProRes takes its colour tags from the frames, and the other encoders from the options.
            .args(["-i", "pipe:0", "-vf"])
            .arg("scale=out_color_matrix=bt709,setparams=colorspace=bt709:color_primaries=bt709")
            .args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"])
            .args(picture_options.split(' '));
        let mut track = SoundTrack::default();
        let frames = frames.inspect(|frame| track.push(frame.cue.as_ref(), self.capped(frame.seconds)));
        let count = self.run(command, &partial.path, |input| self.feed(input, frames))?;
        let Some(rate) = track.rate() else { return Ok(partial) };

        // The sound is added afterwards, since only then is it known which frames there are, and whether any has sound.
        let (mut command, with_sound) = (ffmpeg(), PartialFile::new(&partial.destination)?);
        command
            .arg("-i")
            .arg(file_url(&partial.path))
            .args(["-f", "f32le", "-ar", &rate.to_string(), "-ac", "2", "-i", "pipe:0"])
            .args(["-map", "0:v", "-map", "1:a", "-c:v", "copy"])
            .args(sound_options.split(' '));
        self.run(command, &with_sound.path, |input| track.write(count as f64 * self.seconds, input))?;
        Ok(with_sound)
    }

    /// Succeeds only if the whole film is in the file. ffmpeg's status does not prove that: it can be 0 after a write
    /// has failed.
    fn run<T>(
        &self,
        mut command: Command,
        path: &Path,
        feed: impl FnOnce(ChildStdin) -> io::Result<T>,
    ) -> io::Result<T> {
        let (output, [.., container_options]) = (file_url(path), self.options());
        // WebM would otherwise get a random identifier, and differ from run to run.
        command.args(["-fflags", "+bitexact"]).args(container_options.split(' ')).arg(&output);
        let mut ffmpeg = spawn_shielded(&mut command)?;
        let (input, errors) = ffmpeg.stdin.take().zip(ffmpeg.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let stderr_reader = std::thread::Builder::new().spawn(move || io::read_to_string(errors))?;
        let (fed, status) = (feed(input), ffmpeg.wait()?);
        if status.success() && container::is_complete(File::open(path)?, self.format)? {
            return fed;
        }
        let what = if status.success() { "left it incomplete".into() } else { format!("failed ({status})") };
        let stderr_text = stderr_reader.join().ok().and_then(Result::ok).unwrap_or_default();
        // The temporary name would mean nothing to the user.
        let reason = stderr_text.lines().next().unwrap_or("it gave no reason");
        Err(io::Error::other(format!("ffmpeg {what}: {}", reason.replace(&*output.to_string_lossy(), "the film"))))
    }

    /// Limits how often one frame is repeated.
    fn capped(&self, seconds: f64) -> f64 {
        seconds.min(1e4 * self.seconds)
    }

    /// The rate is fixed, so after a change of `fps` frames are repeated or dropped. Returns how many were written.
    fn feed(&self, mut input: impl Write, frames: impl Iterator<Item = TimedFrame>) -> io::Result<u64> {
        let (mut frames_due, mut count) = (0.0, 0);
        for TimedFrame { frame, seconds, .. } in frames {
            let pixels = self.encoded_pixels(&frame);
            frames_due += self.capped(seconds) / self.seconds;
            while frames_due > 0.5 {
                input.write_all(&pixels)?;
                frames_due -= 1.0;
                count += 1;
            }
        }
        Ok(count)
    }

    /// MOV gets 16 bits. For MP4, puts the frame over black, and pads an odd side with a copy of its last column or row.
    fn encoded_pixels<'a>(&self, frame: &'a Frame) -> Cow<'a, [u8]> {
        let size = self.encoded_size();
        if self.format == FilmFormat::Mov {
            return frame.rgba16().into();
        }
        if self.format != FilmFormat::Mp4 || (size == self.size && frame.is_opaque()) {
            return frame.rgba().into();
        }
        let rows = frame.pixels().chunks(self.size.width);
        let mut padded: Vec<[u8; 4]> = Vec::with_capacity(size.pixels());
        for row in rows.clone().chain(rows.last()).take(size.height) {
            padded.extend(row.iter().chain(row.last()).take(size.width).copied().map(over_black));
        }
        padded.into_flattened().into()
    }
}
