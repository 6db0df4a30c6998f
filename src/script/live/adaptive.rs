//! `AdaptiveResolution` keeps a web page at 30 frames a second or more, by drawing fewer pixels where it must.

use std::time::Duration;

/// The longest time between two shown frames that is aimed for, in seconds.
const LONGEST_INTERVAL: f64 = 1.0 / 30.0;
/// No screen gains from frames that follow each other faster than this, in seconds.
const SHORTEST_INTERVAL: f64 = 0.008;
/// The seconds of each interval that simulating and drawing may take. The rest is for handing the frame over.
const WORK_BUDGET: f64 = 0.028;
/// Drawing may always take this fraction of a frame's simulation. Less would spoil the picture and gain little.
const MIN_DRAW_SHARE: f64 = 0.5;
/// Each level has this fraction of the pixels of the one before it.
const PIXELS_PER_LEVEL: f64 = 0.7;
/// At this level, which has half the full width, a scene falls into slow motion before it loses more pixels.
const LAST_REAL_TIME_LEVEL: i32 = 4;
/// The last level has a quarter of the full width.
const LAST_LEVEL: i32 = 8;
/// The weight of a new time in the running means, which is low so that one slow frame changes nothing.
const SMOOTHING: f64 = 0.2;
/// The running means have settled after so many frames.
const SETTLING_FRAMES: u32 = 12;
/// A picture of half the full width is worth a frame that takes this many times as long as at the last level.
const WORTHWHILE_SLOWDOWN: f64 = 1.5;

/// Some costs, such as that of a liquid's surface, do not fall with the number of pixels. So a scene that is too slow
/// even at the last level tries half the full width.
#[derive(Clone, Copy, Default)]
enum Trial {
    #[default]
    NotBegun,
    /// It holds the seconds that a frame took at the last level.
    Running(f64),
    Failed,
}

#[derive(Default)]
pub(super) struct AdaptiveResolution {
    level: i32,
    frames_at_level: u32,
    trial: Trial,
    /// The mean seconds of simulating one frame.
    simulation: f64,
    /// The mean seconds of drawing one frame at this level.
    drawing: f64,
    frame_started: Duration,
    last_shown: Duration,
}

impl AdaptiveResolution {
    /// The fraction of the window's width and height at which to draw.
    pub fn scale(&self) -> f64 {
        PIXELS_PER_LEVEL.powi(self.level).sqrt()
    }

    pub fn start_frame(&mut self, now: Duration) {
        self.frame_started = now;
    }

    /// Is called once a frame is simulated. A late frame is skipped only if the next one can still be shown in time.
    pub fn should_skip(&mut self, now: Duration, is_late: bool) -> bool {
        self.simulation += SMOOTHING * ((now - self.frame_started).as_secs_f64() - self.simulation);
        let until_next_is_shown = (now - self.last_shown).as_secs_f64() + self.simulation + self.drawing;
        until_next_is_shown < if is_late { LONGEST_INTERVAL } else { SHORTEST_INTERVAL }
    }

    /// Notes a frame that was drawn between these times, in a scene of `fps` frames a second.
    pub fn note_drawn(&mut self, start: Duration, end: Duration, fps: f64) {
        self.last_shown = end;
        self.drawing += SMOOTHING * ((end - start).as_secs_f64() - self.drawing);
        let budget = |level: i32| {
            let simulated = if level < LAST_REAL_TIME_LEVEL { (fps * LONGEST_INTERVAL).max(1.0) } else { 1.0 };
            (WORK_BUDGET - simulated * self.simulation).max(MIN_DRAW_SHARE * self.simulation)
        };
        // A finer level is taken only with a margin, or the picture would flicker between two.
        let has_room = self.drawing / PIXELS_PER_LEVEL < 0.9 * budget(self.level - 1);
        let wanted = self.level + i32::from(self.drawing > budget(self.level)) - i32::from(has_room);
        let level = wanted.clamp(0, self.last_allowed_level());
        self.drawing *= PIXELS_PER_LEVEL.powi(level - self.level);
        self.frames_at_level = if level == self.level { self.frames_at_level.saturating_add(1) } else { 0 };
        self.level = level;
    }

    fn last_allowed_level(&mut self) -> i32 {
        let (interval, is_settled) = (self.simulation + self.drawing, self.frames_at_level >= SETTLING_FRAMES);
        self.trial = match self.trial {
            Trial::NotBegun
                if is_settled && self.level == LAST_LEVEL && interval > WORTHWHILE_SLOWDOWN * LONGEST_INTERVAL =>
            {
                Trial::Running(interval)
            }
            Trial::Running(before) if is_settled && interval > WORTHWHILE_SLOWDOWN * before => Trial::Failed,
            trial => trial,
        };
        if matches!(self.trial, Trial::Running(_)) { LAST_REAL_TIME_LEVEL } else { LAST_LEVEL }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays 200 frames with these costs in seconds, and returns the scales of the last hundred.
    fn settled_scales(simulation: f64, fixed_drawing: f64, full_drawing: f64) -> Vec<f64> {
        let (mut resolution, mut now) = (AdaptiveResolution::default(), Duration::ZERO);
        let mut play = |_| {
            resolution.start_frame(now);
            now += Duration::from_secs_f64(simulation);
            if !resolution.should_skip(now, false) {
                let start = now;
                now += Duration::from_secs_f64(fixed_drawing + full_drawing * resolution.scale().powi(2));
                resolution.note_drawn(start, now, 60.0);
            }
            resolution.scale()
        };
        (0..200).map(&mut play).collect::<Vec<_>>().split_off(100)
    }

    #[test]
    fn a_cheap_scene_keeps_every_pixel() {
        assert!(settled_scales(0.001, 0.0, 0.010).iter().all(|&scale| scale == 1.0));
    }

    #[test]
    fn a_scene_that_is_too_slow_at_any_size_gives_up_only_the_pixels_that_cost_time() {
        assert!(settled_scales(0.028, 0.070, 0.030).iter().all(|scale| (0.48..0.5).contains(scale)));
        assert!(settled_scales(0.003, 0.0, 1.0).iter().all(|&scale| scale < 0.25));
    }

    #[test]
    fn a_costly_scene_settles_on_one_size_that_is_fast_enough() {
        let scales = settled_scales(0.003, 0.0, 0.100);
        assert!(scales.iter().all(|&scale| scale == scales[0]));
        let interval = 2.0 * 0.003 + 0.100 * scales[0].powi(2);
        assert!((0.015..LONGEST_INTERVAL).contains(&interval), "{interval}");
    }
}
