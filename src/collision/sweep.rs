//! Finds when a moving pair first strikes.
//!
//! The distance along any fixed direction is a lower bound of the true one, and changes as a known parabola. Stepping to
//! the root of that parabola can never step past a touch, and for a ball and a plane lands on it at once.

use super::Motion;
use super::gap::Posed;
use super::narrow::Query;
use super::pair::{Mode, Response};
use super::patch::Patch;
use crate::geometry::Core;
use crate::math::Vec3;

/// Fast spin makes the safe steps tiny; past this many of them, the path is merely sampled.
const SAFE_STEPS: usize = 24;
const SAMPLES: f64 = 48.0;
/// Within this part of their size, a sweep has arrived.
pub(super) const ARRIVAL: f64 = 1e-5;

/// The first t at which `gap` − `closing`·t − `pressing`·t²/2 is zero.
fn first_root(gap: f64, closing: f64, pressing: f64) -> Option<f64> {
    let denominator = closing + (closing * closing + 2.0 * pressing * gap).sqrt();
    (denominator > 0.0).then(|| 2.0 * gap / denominator)
}

/// The part of a spin, in rad/s, that moves a piece's outline. A wheel that turns on its axle keeps its outline.
fn tumble(posed: &Posed, motion: &Motion) -> f64 {
    let (axis, arm) = (posed.frame.rotation * Vec3::y(), posed.frame.position - motion.pose.position);
    let is_round = matches!(posed.piece.core, Core::Cylinder { .. } | Core::Cone { .. } | Core::Segment { .. });
    if is_round && arm.cross(&axis).norm() <= 1e-9 * arm.norm() {
        motion.spin.cross(&axis).norm()
    } else {
        motion.spin.norm()
    }
}

impl Query<'_> {
    /// The time within `duration` at which a solid pair first strikes, or any other first touches.
    pub fn sweep(&self, motions: &[Motion; 2], duration: f64) -> Option<f64> {
        let travel = self.pair.travel(motions, duration);
        let mut first = None;
        self.near_pieces(&[motions[0].pose, motions[1].pose], travel + self.pair.slop(), |indices| {
            first = self.sweep_pieces(indices, motions, first.unwrap_or(duration)).or(first);
        });
        first
    }

    fn sweep_pieces(&self, indices: [usize; 2], start: &[Motion; 2], duration: f64) -> Option<f64> {
        let pair = self.pair;
        let pieces = self.posed(indices, &[start[0].pose, start[1].pose]);
        let whirl: f64 = (0..2).map(|side| tumble(&pieces[side], &start[side]) * pair.swings[side]).sum();
        let gentle = match pair.mode {
            Mode::Resting { gentle, .. } => gentle,
            Mode::Swept => 1e-9 * (pair.pace(start) + pair.size / duration.max(1e-3)),
        };
        let (mut time, mut steps) = (0.0, 0);
        loop {
            let motions = if time == 0.0 { *start } else { [start[0].after(time), start[1].after(time)] };
            let ([a, b], pieces) = (&motions, self.posed(indices, &[motions[0].pose, motions[1].pose]));
            let gap = self.gap(&pieces, pair.travel(&motions, duration - time) + pair.slop());
            let mut room = gap.distance;
            if gap.distance < ARRIVAL * pair.size || (steps >= SAFE_STEPS && gap.distance < pair.slop()) {
                if !matches!(pair.response, Response::Solid(_)) {
                    return Some(time);
                }
                let spots =
                    Patch::new(&pieces[0], &pieces[1], &gap, gap.distance.max(0.0) + 0.5 * pair.slop(), pair.size)
                        .spots;
                if spots
                    .iter()
                    .any(|spot| (a.speed_at(spot.position) - b.speed_at(spot.position)).dot(&gap.normal) > gentle)
                {
                    return (!self.is_hidden(&pieces, gap.normal)).then_some(time);
                }
                // They touch and do not strike, so look again when they could have sunk in a little.
                room = 0.5 * pair.slop();
            }
            let safe =
                first_root(room, (a.speed - b.speed).dot(&gap.normal) + whirl, (a.acc - b.acc).dot(&gap.normal))?;
            steps += 1;
            // Even a sample must not let the centres pass each other.
            let sample = (duration / SAMPLES).min(0.2 * pair.size / (a.speed - b.speed).dot(&gap.normal).max(0.0));
            let sample =
                if gap.distance < 0.0 { sample.min(0.2 * pair.size / whirl).max(sample / 64.0) } else { sample };
            time += if steps > SAFE_STEPS { safe.max(sample) } else { safe };
            if time > duration || time.is_nan() {
                return None;
            }
        }
    }
}
