//! Films and sounds that a scene reads, the sound track, and loops. Each test makes its own files.

mod animations;
mod loops;
mod sounds;
mod tracks;
mod videos;

use crate::common::Scratch;
use std::process::Command;

/// Runs ffmpeg with arguments that hold no spaces, and returns what it writes to standard output.
#[track_caller]
fn ffmpeg(scratch: &Scratch, arguments: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command.args(["-y", "-v", "error"]).args(arguments.split_whitespace()).current_dir(scratch.root());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Returns a WAV file of 16 bits, whose samples come from the time and the channel.
fn wav(rate: u32, channels: u16, seconds: f64, sample: impl Fn(f64, u16) -> f64) -> Vec<u8> {
    let times = (0..(seconds * f64::from(rate)).round() as u32).map(|index| f64::from(index) / f64::from(rate));
    let values = times.flat_map(|time| (0..channels).map(move |channel| (time, channel)));
    let data: Vec<u8> =
        values.flat_map(|(time, channel)| ((32767.0 * sample(time, channel)).round() as i16).to_le_bytes()).collect();
    let format = [
        &1u16.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &rate.to_le_bytes(),
        &(2 * rate * u32::from(channels)).to_le_bytes(),
        &(2 * channels).to_le_bytes(),
        &16u16.to_le_bytes(),
    ];
    riff_chunk(b"RIFF", &[b"WAVE", &riff_chunk(b"fmt ", &format.concat())[..], &riff_chunk(b"data", &data)].concat())
}

fn riff_chunk(kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [kind, &(content.len() as u32).to_le_bytes(), content, &[0][..content.len() % 2]].concat()
}

/// Keeps the first two thirds of a file, under a name that starts with `cut-`.
fn cut(scratch: &Scratch, name: &str) -> String {
    let (bytes, cut_name) = (std::fs::read(scratch.path(name)).unwrap(), format!("cut-{name}"));
    scratch.write(&cut_name, &bytes[..bytes.len() * 2 / 3]);
    cut_name
}

/// Overwrites some bytes in the middle of a file, under a name that starts with `bad-`.
fn spoil(scratch: &Scratch, name: &str) -> String {
    let (mut bytes, bad_name) = (std::fs::read(scratch.path(name)).unwrap(), format!("bad-{name}"));
    let length = bytes.len();
    bytes[length / 2..][..length / 20].iter_mut().enumerate().for_each(|(index, byte)| *byte = (index * index) as u8);
    scratch.write(&bad_name, bytes);
    bad_name
}
