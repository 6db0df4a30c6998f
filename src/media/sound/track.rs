//! `SoundTrack` collects what is heard during each frame of a film, and then writes those samples.
//!
//! The sound follows the scene's `time`. So it starts where the first written frame does, jumps when the scene is
//! restored, and plays faster or slower, as a tape would, when `dt` differs from 1 / `fps`.

use super::decoder::Stereo;
use super::samples::Sound;
use std::f64::consts::PI;
use std::io::{self, Write};
use std::sync::Arc;

/// The samples that are computed and written together.
const CHUNK: u64 = 4096;
/// The lobes on each side of the Lanczos kernel that resamples.
const LOBES: f64 = 8.0;
/// A sound that moves on by more samples than this for each of the track's is only a squeak, and is left out.
const MAX_STEP: f64 = 64.0;

/// The part of a sound that is heard during a frame.
#[derive(Clone)]
pub struct Cue {
    pub sound: Arc<Sound>,
    /// The time in the sound at which the frame starts.
    pub start: f64,
    /// The seconds of sound in each second of film.
    pub speed: f64,
}

/// Frames during which a sound plays on. Its times are those of the film.
struct Clip {
    cue: Cue,
    start: f64,
    end: f64,
}

#[derive(Default)]
pub struct SoundTrack {
    clips: Vec<Clip>,
    seconds: f64,
}

impl SoundTrack {
    /// Adds a frame that shows for so many seconds.
    pub fn push(&mut self, cue: Option<&Cue>, seconds: f64) {
        let (start, end) = (self.seconds, self.seconds + seconds);
        self.seconds = end;
        let Some(cue) = cue else { return };
        let continues = |clip: &&mut Clip| {
            let reached = clip.cue.start + (start - clip.start) * cue.speed;
            Arc::ptr_eq(&clip.cue.sound, &cue.sound)
                && (clip.end, clip.cue.speed) == (start, cue.speed)
                && (reached - cue.start).abs() < 1e-5
        };
        match self.clips.last_mut().filter(continues) {
            Some(clip) => clip.end = end,
            None => self.clips.push(Clip { cue: cue.clone(), start, end }),
        }
    }

    /// Returns the track's sample rate, which is that of its first sound, or `None` if no frame had a sound.
    pub fn rate(&self) -> Option<u32> {
        self.clips.first().map(|clip| clip.cue.sound.rate)
    }

    /// Writes exactly so many seconds, as little-endian floats for left and right in turn.
    pub fn write(&self, seconds: f64, mut out: impl Write) -> io::Result<()> {
        let rate = f64::from(self.rate().unwrap_or(0));
        let sample_at = |time: f64| (time.min(seconds) * rate).round() as u64;
        let mut written = 0;
        let mut write_until = |end: u64, clip: Option<&Clip>| -> io::Result<()> {
            while written < end {
                let count = (end - written).min(CHUNK) as usize;
                let samples = match clip {
                    Some(clip) => render(&clip.cue, rate, written - sample_at(clip.start), count)?,
                    None => vec![[0.0; 2]; count],
                };
                out.write_all(&samples.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>())?;
                written += count as u64;
            }
            Ok(())
        };
        for clip in &self.clips {
            write_until(sample_at(clip.start), None)?;
            write_until(sample_at(clip.end), Some(clip))?;
        }
        write_until(sample_at(seconds), None)
    }
}

/// Returns `count` samples of a cue at the track's `rate`, after the first `skipped`.
fn render(Cue { sound, start, speed }: &Cue, rate: f64, skipped: u64, count: usize) -> io::Result<Vec<Stereo>> {
    let step = speed * f64::from(sound.rate) / rate;
    let origin = (start * f64::from(sound.rate)).round() + skipped as f64 * step;
    if step > MAX_STEP || origin >= sound.length as f64 {
        return Ok(vec![[0.0; 2]; count]);
    }
    if (step - 1.0).abs() < 1e-12 {
        return sound.stereo(origin.round() as i64, count).map_err(io::Error::other);
    }
    // A kernel that widens with the step removes the frequencies that the track's rate cannot hold.
    let width = step.max(1.0);
    let first = (origin - LOBES * width).floor();
    let length = (count as f64 * step + 2.0 * LOBES * width) as usize + 2;
    let source = sound.stereo(first as i64, length).map_err(io::Error::other)?;
    let resample = |index: usize| {
        let centre = origin - first + index as f64 * step;
        let taps = (centre - LOBES * width).ceil() as usize..=(centre + LOBES * width) as usize;
        let sum = taps.fold([0.0; 2], |sum, tap| {
            let weight = lanczos((tap as f64 - centre) / width) / width;
            [0, 1].map(|side| sum[side] + weight * f64::from(source[tap][side]))
        });
        sum.map(|side| side as f32)
    };
    Ok((0..count).map(resample).collect())
}

/// Returns sinc(x)·sinc(x / `LOBES`), where sinc(x) = sin(πx) / πx.
fn lanczos(x: f64) -> f64 {
    let angle = PI * x;
    if angle.abs() < 1e-6 { 1.0 } else { LOBES * libm::sin(angle) * libm::sin(angle / LOBES) / (angle * angle) }
}
