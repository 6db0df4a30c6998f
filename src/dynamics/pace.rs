//! How finely a frame is stepped. `dynamic` is a minimum; contacts and loaded joints ask for more.

/// In a frame, unless `dynamic` asks for more: in all, and for the sake of joints.
pub const MAX_STEPS: u32 = 1024;
pub const MAX_JOINT_STEPS: f64 = 256.0;
/// Frames for which a need is remembered. A step length that changed all the time would let energy drift.
const MEMORY: u32 = 120;

/// The steps per second that a pair needs to rest under a `load`: the acceleration acc over the size of the smaller.
///
/// A contact is a spring whose stiffness the step sets, so it sinks by about acc·h². A small body needs a shorter step to
/// sink by no greater part of itself than a large one.
pub fn for_contact(load: f64, dt: f64) -> f64 {
    const RATE: f64 = 240.0;
    /// The acceleration per size, in 1/s², that `RATE` is enough for: half a metre across, on Earth.
    const LOAD: f64 = 9.81 / 0.25;
    let for_load = (RATE * (load / LOAD).sqrt()).min(16.0 * RATE.max(4.0 / dt));
    for_load.max(RATE.min(4.0 / dt))
}

/// The greatest need of the joints in recent frames.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    /// In the present span of frames, and in the one before.
    peaks: [f64; 2],
    age: u32,
}

impl Pace {
    pub fn rate(&self) -> f64 {
        self.peaks[0].max(self.peaks[1])
    }

    pub fn note(&mut self, rate: f64) {
        self.peaks[0] = self.peaks[0].max(rate);
    }

    pub fn next_frame(&mut self) {
        self.age = (self.age + 1) % MEMORY;
        if self.age == 0 {
            self.peaks = [0.0, self.peaks[0]];
        }
    }
}
