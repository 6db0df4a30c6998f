//! [`sweep`] finds the first touch along a path by conservative advancement (Mirtich 1996, "Impulse-based Dynamic
//! Simulation of Rigid Body Systems"). Rigid pairs, the vertices of soft volumes and rays all use it.
//!
//! Let d be the present distance and n its normal. After a time t, the distance is at least
//!
//!   d − v·t − a·t²/2
//!
//! where v and a bound the closing speed and acceleration along n. Advancing to the first root of that parabola can
//! never pass a touch, and for a ball and a plane it lands on the touch at once.

use std::ops::ControlFlow;

/// How two things that are still apart close on each other.
#[derive(Clone, Copy, Default)]
pub struct Approach {
    pub distance: f64,
    pub speed: f64,
    pub acc: f64,
    /// The sweep advances by at least this time, even where that is not safe.
    pub min_advance: f64,
}

impl Approach {
    /// The first time at which the distance may be zero, if there is one.
    #[inline(always)]
    fn first_root(self) -> Option<f64> {
        let Self { distance, speed, acc, .. } = self;
        let denominator = if acc == 0.0 { 2.0 * speed } else { speed + (speed * speed + 2.0 * acc * distance).sqrt() };
        (denominator > 0.0).then(|| 2.0 * distance / denominator)
    }
}

/// Calls `measure` with a time and the number of advances so far, until it breaks off with a touch. Returns that time
/// and that touch, or `None` if there is none within `duration`.
#[inline(always)]
pub fn sweep<T>(duration: f64, mut measure: impl FnMut(f64, usize) -> ControlFlow<T, Approach>) -> Option<(f64, T)> {
    let (mut time, mut advances) = (0.0, 0);
    while time <= duration {
        match measure(time, advances) {
            ControlFlow::Break(touch) => return Some((time, touch)),
            ControlFlow::Continue(approach) => time += approach.first_root()?.max(approach.min_advance),
        }
        advances += 1;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_root_is_the_earlier_crossing() {
        let first_root = |distance, speed, acc| Approach { distance, speed, acc, min_advance: 0.0 }.first_root();
        assert_eq!(first_root(6.0, 2.0, 0.0), Some(3.0));
        // 3 − 4t + t² is zero at 1 and 3, and 3 + 2t − t² at −1 and 3.
        assert_eq!(first_root(3.0, 4.0, -2.0), Some(1.0));
        assert_eq!(first_root(3.0, -2.0, 2.0), Some(3.0));
        assert_eq!(first_root(3.0, 1.0, -2.0), None);
        assert_eq!(first_root(3.0, -1.0, 0.0), None);
    }
}
