//! What ffprobe and ffmpeg share: the options that name the input, the lines of the log, and waiting for a result.

use crate::base::interrupt::Interrupt;
use crate::cli::native::children::{Helper, file_url, why_not_started};
use crate::media::Cause;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{ChildStderr, ChildStdout, Command};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

/// Playlists and patterns of file names are left out, since they would let a file name other files.
const CONTAINERS: &str = "mov,matroska,avi,mpegts,mpeg,mpegvideo,ogg,flv,asf,mxf,nut,dv,ivf,yuv4mpegpipe,h264,hevc,m4v";
/// The first video stream that is not a cover picture.
pub const STREAM: &str = "V:0";

pub fn add_input(command: &mut Command, path: &Path) {
    command.args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i"]).arg(file_url(path));
}

pub fn spawn(command: &mut Command) -> Result<(Helper, ChildStdout, ChildStderr), Cause> {
    // The log is parsed, so it must have no colours, and no copy of it is to be written.
    Helper::spawn(command.env("AV_LOG_FORCE_NOCOLOR", "1").env_remove("FFREPORT")).map_err(|error| {
        Cause::unsupported(format!(
            "video needs the program {}, which {}; install ffmpeg, or use a GIF or an animated PNG or WebP",
            command.get_program().display(),
            why_not_started(&error)
        ))
    })
}

/// Waits for a thread's next message. Returns `None` once it has ended.
pub fn receive<T>(messages: &Receiver<T>, interrupt: &Interrupt) -> Result<Option<T>, Cause> {
    loop {
        let received = messages.recv_timeout(Duration::from_millis(20));
        interrupt.check()?;
        if !matches!(received, Err(RecvTimeoutError::Timeout)) {
            return Ok(received.ok());
        }
    }
}

/// A line of the log, such as `[h264 @ 0x55d0] [error] no frame!`.
pub struct LogLine {
    /// The demuxer, decoder or filter that wrote it, if any.
    pub sender: String,
    pub is_error: bool,
    pub text: String,
}

/// Reads a log that was written with the flag `level`.
pub fn log_lines(log: impl Read) -> impl Iterator<Item = LogLine> {
    BufReader::new(log).split(b'\n').map_while(Result::ok).map(|bytes| {
        let line = String::from_utf8_lossy(&bytes);
        let (mut text, mut sender, mut is_error) = (line.trim(), "", false);
        while let Some((tag, rest)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            text = rest.trim_start();
            let Some((name, _address)) = tag.split_once(" @ ") else {
                is_error = ["error", "fatal", "panic"].contains(&tag);
                break;
            };
            sender = name;
        }
        LogLine { sender: sender.into(), is_error, text: text.into() }
    })
}
