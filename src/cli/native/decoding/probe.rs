//! `probe` asks ffprobe for the properties of a film's video stream, and for the list of its packets.

use super::process::{LogLine, STREAM, add_input, log_lines, receive, spawn};
use crate::base::interrupt::Interrupt;
use crate::canvas::Size;
use crate::media::Cause;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Command;

const ENTRIES: &str = "packet=pts,dts,duration,flags\
    :stream=codec_name,width,height,pix_fmt,sample_aspect_ratio,color_space,color_range,chroma_location,time_base,\
    r_frame_rate,avg_frame_rate\
    :stream_tags=alpha_mode:stream_side_data=rotation:format=format_name:library_version=name,major";
/// A damaged file can have an error for each packet, and the first few tell enough.
const MAX_LOG_LINES: usize = 1000;

/// The compressed data of one frame. Its times are in ticks of the stream's time base.
pub struct Packet {
    /// When it is shown, and when it is decoded. Some containers state neither.
    pub pts: Option<i64>,
    pub dts: Option<i64>,
    pub duration: i64,
    /// Whether decoding can start at it.
    pub is_key: bool,
    /// Whether it is decoded only for the sake of others, as before the start of a film that was trimmed.
    pub is_hidden: bool,
}

#[derive(Default)]
pub struct Probe {
    /// In the order of the file.
    pub packets: Vec<Packet>,
    /// All other entries, by their names in lower case.
    entries: BTreeMap<String, String>,
}

pub fn probe(path: &Path, interrupt: &Interrupt) -> Result<Probe, Cause> {
    let mut command = Command::new("ffprobe");
    command.args(["-loglevel", "level+warning", "-select_streams", STREAM, "-show_entries", ENTRIES, "-of", "compact"]);
    add_input(&mut command, path);
    let (helper, output, log) = spawn(&mut command)?;
    let is_fault = |line: &LogLine| line.is_error || line.text.starts_with("Packet corrupt");
    let faults = std::thread::Builder::new().spawn(move || {
        let mut lines = log_lines(log).filter(is_fault);
        let first: Vec<LogLine> = lines.by_ref().take(MAX_LOG_LINES).collect();
        lines.for_each(drop);
        first
    })?;
    let (done, result) = std::sync::mpsc::channel();
    std::thread::Builder::new().spawn(move || done.send(Probe::parse(output)).ok())?;
    let probe = receive(&result, interrupt)?.unwrap_or_default();
    let (status, faults) = (helper.wait()?, faults.join().unwrap_or_default());
    if !status.success() {
        // Only a demuxer that has recognised the file signs its complaint.
        return Err(match faults.iter().find(|line| !line.sender.is_empty() && !line.text.contains("whitelist")) {
            Some(line) => Cause::damaged(&line.text),
            None => Cause::unsupported("it is damaged, or is not a kind of film that simrun reads"),
        });
    }
    // Decoders complain of the first frames of many a good film, but a demuxer only of a bad file.
    match faults.iter().find(|line| line.sender == probe.text("format_name")) {
        Some(line) => Err(Cause::damaged(&line.text)),
        None if probe.text("time_base").is_empty() => Err(Cause::unsupported("it holds no video")),
        None => Ok(probe),
    }
}

impl Probe {
    /// Reads lines such as `packet|pts=512|dts=0|duration=512|flags=K_`.
    fn parse(output: impl Read) -> Self {
        let mut probe = Self::default();
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            let fields = || line.split('|').filter_map(|field| field.split_once('='));
            let field = |wanted: &str| fields().find(|(name, _)| *name == wanted).map_or("", |(_, value)| value);
            if line.starts_with("packet|") {
                probe.packets.push(Packet {
                    pts: field("pts").parse().ok(),
                    dts: field("dts").parse().ok(),
                    duration: field("duration").parse().unwrap_or(0),
                    is_key: field("flags").contains('K'),
                    is_hidden: field("flags").contains('D'),
                });
            } else if line.starts_with("library_version|") {
                probe.entries.insert(field("name").into(), field("major").into());
            } else {
                // A nested entry has the name of its section before a colon.
                let own_name = |name: &str| name.rsplit(':').next().unwrap_or(name).to_lowercase();
                probe.entries.extend(fields().map(|(name, value)| (own_name(name), value.into())));
            }
        }
        probe
    }

    /// Returns an empty text for an entry that is missing.
    pub fn text(&self, name: &str) -> &str {
        self.entries.get(name).map_or("", String::as_str)
    }

    pub fn number(&self, name: &str) -> i64 {
        self.text(name).parse().unwrap_or(0)
    }

    /// Reads a positive fraction such as `30000/1001` or `4:3`.
    pub fn ratio(&self, name: &str) -> Option<f64> {
        let (numerator, denominator) = self.text(name).split_once(['/', ':'])?;
        Some(numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?).filter(|it| *it > 0.0 && it.is_finite())
    }

    /// Returns the size of a frame as it is shown: upright, and with square pixels.
    pub fn shown_size(&self) -> Result<Size, Cause> {
        let width = (self.number("width") as f64 * self.ratio("sample_aspect_ratio").unwrap_or(1.0)).round() as u64;
        let height = self.number("height") as u64;
        let is_sideways = self.number("rotation").rem_euclid(180) == 90;
        if is_sideways { Size::new(height, width) } else { Size::new(width, height) }.map_err(Cause::damaged)
    }
}
