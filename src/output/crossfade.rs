//! `Crossfade` closes a loop. It holds the frames that came just before the loop's first, and the loop's last frames
//! dissolve into those. The last frame then leads to the first as any frame leads to the next.

use crate::canvas::{ALPHA, Picture, Plane};
use crate::render::{Frame, to_deep_frame, to_frame};
use std::ops::Range;
use std::sync::Arc;

pub struct Crossfade {
    /// The numbers of the frames that dissolve.
    pub numbers: Range<u64>,
    /// What each dissolves into, by its number. Outputs of different sizes or depths have one each.
    held: Vec<(u64, Arc<Frame>)>,
}

impl Crossfade {
    pub fn new(numbers: Range<u64>) -> Self {
        Self { numbers, held: Vec::new() }
    }

    pub fn hold(&mut self, number: u64, frame: Arc<Frame>) {
        self.held.push((number, frame));
    }

    /// Returns frame `number` as it is to be written.
    pub fn apply(&self, number: u64, frame: Frame) -> Frame {
        let is_alike = |held: &Frame| held.size() == frame.size() && held.has_levels() == frame.has_levels();
        let held = self.held.iter().find(|(known, held)| *known == number && is_alike(held));
        let Some((_, held)) = held else { return frame };
        let part = (number - self.numbers.start + 1) as f64 / ((self.numbers.end - self.numbers.start) as f64 + 1.0);
        let weight = (part * part * (3.0 - 2.0 * part)) as f32;
        let [from, to] = [&frame, &**held].map(|frame| frame.to_picture().planes());
        let alpha = Plane::zip([&from[ALPHA], &to[ALPHA]], |[from, to]| from + weight * (to - from));
        // Each colour counts by its alpha, so that the hue of a transparent pixel does not show.
        let share = Plane::zip([&to[ALPHA], &alpha], |[to, all]| if all > 0.0 { weight * to / all } else { weight });
        let mix = |channel: usize| Plane::zip([&from[channel], &to[channel], &share], |[a, b, t]| a + t * (b - a));
        let mixed = Picture::rgba(frame.size(), [mix(0), mix(1), mix(2), alpha]);
        if frame.has_levels() { to_deep_frame(mixed) } else { to_frame(&mixed) }
    }
}
