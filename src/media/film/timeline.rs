//! `Timeline`: when each frame of a film shows. Time 0 is the start of the first frame.

/// A time counts as reaching a frame if it falls short by this much, so that rounding errors choose no frame.
const ROUNDING: f64 = 1e-7;

pub struct Timeline {
    /// The time at which each frame appears, in ascending order. There is at least one.
    starts: Vec<f64>,
    pub duration: f64,
    /// The mean number of frames a second.
    pub fps: f64,
}

impl Timeline {
    pub fn constant(count: usize, fps: f64) -> Self {
        Self { starts: (0..count).map(|index| index as f64 / fps).collect(), duration: count as f64 / fps, fps }
    }

    pub fn variable(starts: Vec<f64>, duration: f64) -> Self {
        Self { fps: starts.len() as f64 / duration, starts, duration }
    }

    /// Takes the seconds for which each frame shows.
    pub fn of_delays(delays: &[f64]) -> Self {
        if delays.iter().all(|&delay| delay == delays[0]) {
            return Self::constant(delays.len(), 1.0 / delays[0]);
        }
        let mut time = 0.0;
        let starts = delays.iter().map(|delay| {
            let end = time + delay;
            std::mem::replace(&mut time, end)
        });
        Self::variable(starts.collect(), time)
    }

    pub fn frame_count(&self) -> usize {
        self.starts.len()
    }

    /// Returns the index of the frame that shows at a time. The film repeats in both directions.
    pub fn frame_at(&self, time: f64) -> usize {
        let time = (time + ROUNDING).rem_euclid(self.duration);
        self.starts.partition_point(|&start| start <= time).saturating_sub(1)
    }
}
