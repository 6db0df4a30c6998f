//! `Trajectory`: keyframe animation of one property. In each frame, `Trajectory::progress` says how far along it is, an
//! `Easing` remaps that, and `World::write_trajectory` writes the interpolated value.

mod interpolation;
mod property;

use crate::world::ScriptValue;
use crate::world::props::{PropTarget, Value};

/// A map from the fraction of the time to the fraction of the path. Scripts call it the trajectory's `law`.
#[derive(Clone, Debug, PartialEq)]
pub enum Easing {
    Linear,
    EaseIn,
    EaseOut,
    EaseInOut,
    Closure(ScriptValue),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeat {
    Never,
    Loop,
    Bounce,
}

#[derive(Clone, Debug)]
pub struct Trajectory {
    pub target: PropTarget,
    /// An index into the table of properties.
    pub prop: usize,
    keys: Vec<Value>,
    /// The time of each key, as a fraction of the duration. The times increase, and the last is 1.
    pub times: Vec<f64>,
    pub duration: f64,
    pub easing: Easing,
    pub is_smooth: bool,
    pub repeat: Repeat,
    pub elapsed: f64,
    /// The eased progress at the end of the last frame. If the next frame starts elsewhere, the path has jumped.
    pub last_progress: Option<f64>,
    /// Whether the property takes only integers or booleans, and so jumps from key to key.
    is_stepped: bool,
}

impl Easing {
    /// Returns `None` for a closure, which only the script layer can call.
    pub fn apply(&self, t: f64) -> Option<f64> {
        match self {
            Self::Linear => Some(t),
            Self::EaseIn => Some(t * t),
            Self::EaseOut => Some(t * (2.0 - t)),
            Self::EaseInOut => Some(t * t * (3.0 - 2.0 * t)),
            Self::Closure(_) => None,
        }
    }
}

impl Trajectory {
    pub fn is_finished(&self) -> bool {
        self.repeat == Repeat::Never && self.elapsed >= self.duration * (1.0 - 1e-9)
    }

    /// The progress through the keys, from 0 to 1 and before easing, at the start and at the end of a frame of `dt`
    /// seconds.
    pub fn progress(&self, dt: f64) -> [f64; 2] {
        let snapped = |laps: f64| if (laps - laps.round()).abs() < 1e-9 { laps.round() } else { laps };
        let [from, to] = [self.elapsed, self.elapsed + dt].map(|time| snapped(time / self.duration));
        match self.repeat {
            Repeat::Never => [from.min(1.0), to.min(1.0)],
            Repeat::Bounce => [from, to].map(|laps| 1.0 - (laps % 2.0 - 1.0).abs()),
            // Each lap ends on the last key. A frame that spans two laps starts from the first key, unless the path is
            // closed and so has no jump.
            Repeat::Loop if self.is_closed() => [from.fract(), to - (to.ceil() - 1.0)],
            Repeat::Loop => [from, to].map(|laps| (laps - (to.ceil() - 1.0)).max(0.0)),
        }
    }

    /// Whether the last key equals the first, so that a loop is continuous.
    fn is_closed(&self) -> bool {
        self.keys[0].numbers().is_some_and(|first| Some(first) == self.keys[self.keys.len() - 1].numbers())
    }
}
