//! `Index`: the timestamps of a video's frames in the order in which they show, and the frames at which decoding can
//! start.

use super::probe::{Packet, Probe};
use crate::media::{Cause, Timeline};

/// The rate of a film that states none.
const DEFAULT_FPS: f64 = 25.0;

pub struct Index {
    /// The timestamp of each frame, in ascending order. Without `tick`, these are the frames' numbers.
    pub stamps: Vec<i64>,
    /// The seconds in a unit of `stamps`. It is `None` if the file lacks timestamps, so that frames can only be
    /// counted.
    pub tick: Option<f64>,
    /// The indices of the key frames. The first is 0.
    keys: Vec<usize>,
    pub timeline: Timeline,
}

impl Index {
    pub fn new(probe: &Probe) -> Result<Self, Cause> {
        // A film that was cut out of a longer one may begin with frames whose key frame is gone.
        let packets = &probe.packets[probe.packets.iter().position(|packet| packet.is_key).unwrap_or(0)..];
        let first_pts = packets.first().and_then(|packet| packet.pts);
        let is_shown = |packet: &&Packet| !packet.is_hidden && (packet.pts.is_none() || packet.pts >= first_pts);
        let mut shown: Vec<&Packet> = packets.iter().filter(is_shown).collect();
        let tick = probe.ratio("time_base").filter(|_| shown.iter().all(|packet| packet.pts.is_some()));
        if tick.is_some() {
            shown.sort_by_key(|packet| packet.pts);
            shown.dedup_by_key(|packet| packet.pts);
        }
        let Some(last) = shown.last() else { return Err(Cause::damaged("it has no frames")) };

        let rates = ["r_frame_rate", "avg_frame_rate"].map(|name| probe.ratio(name));
        let times: Option<Vec<i64>> = shown.iter().map(|it| if tick.is_some() { it.pts } else { it.dts }).collect();
        let timeline = match times.as_ref().filter(|times| times.is_sorted()).zip(probe.ratio("time_base")) {
            Some((times, tick)) => timeline(times, last.duration, tick, rates),
            None => Timeline::constant(shown.len(), mean_rate(&shown, probe).or(rates[1]).unwrap_or(DEFAULT_FPS)),
        };
        let keys = (0..shown.len()).filter(|&index| index == 0 || (tick.is_some() && shown[index].is_key)).collect();
        let stamps = times.filter(|_| tick.is_some()).unwrap_or_else(|| (0..shown.len() as i64).collect());
        Ok(Self { stamps, tick, keys, timeline })
    }

    /// Returns the last key frame at or before a frame, or the one so many key frames `earlier` than that.
    pub fn key_before(&self, index: usize, earlier: usize) -> usize {
        self.keys[(self.keys.partition_point(|&key| key <= index) - 1).saturating_sub(earlier)]
    }
}

/// Takes the rate from the packets' durations, since the one that ffprobe states for a bare stream may be a guess.
fn mean_rate(packets: &[&Packet], probe: &Probe) -> Option<f64> {
    let ticks: Option<f64> = packets.iter().map(|it| (it.duration > 0).then_some(it.duration as f64)).sum();
    Some(packets.len() as f64 / ticks? / probe.ratio("time_base")?)
}

/// Many containers round times to milliseconds. Where a stated rate explains them all, the exact times are used.
fn timeline(times: &[i64], last_duration: i64, tick: f64, rates: [Option<f64>; 2]) -> Timeline {
    let starts: Vec<f64> = times.iter().map(|&time| (time as f64 - times[0] as f64) * tick).collect();
    let (count, last) = (starts.len(), starts[starts.len() - 1]);
    let duration = match last_duration {
        1.. => last + last_duration as f64 * tick,
        _ if last > 0.0 => last * count as f64 / (count - 1) as f64,
        _ => 1.0 / rates[0].unwrap_or(DEFAULT_FPS),
    };
    let explains = |fps: &f64| {
        let is_near = |time: f64, index: usize, ticks: f64| (time - index as f64 / fps).abs() < ticks * tick;
        is_near(duration, count, 1.99) && starts.iter().enumerate().all(|(index, &start)| is_near(start, index, 0.99))
    };
    match rates.into_iter().flatten().find(explains) {
        Some(fps) => Timeline::constant(count, fps),
        None => Timeline::variable(starts, duration),
    }
}
