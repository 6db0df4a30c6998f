//! Decides whether a solid pair rests, and so goes to the contact solver, or is left to CCD; and which of its points
//! the solver holds.
//!
//! `contact_cache` calls `Pair::activate_bouncing` if the pair can bounce, and `Pair::activate_inelastic` otherwise.

use super::motion::Motion;
use super::pair::{ContactMode, Pair};
use super::tuning;

/// The slowest rebound that counts as a bounce, for things that the acceleration `pressing` pushes together. A slower
/// one would land again within a few steps, so they rest instead.
#[inline(always)]
pub fn bounce_threshold(pressing: f64, step: f64) -> f64 {
    tuning::RESTING_STEPS * step * pressing
}

impl Pair {
    /// Whether an overlap is too deep to have come from an impact. Such a pair eases apart, and does not bounce.
    pub fn is_deep_penetration(&self, separation: f64) -> bool {
        separation < -tuning::DEEP_PENETRATION * self.size
    }

    /// The approach speed up to which an impact without a bounce can be left to the contact solver.
    pub fn inelastic_threshold(&self, separation: f64, step: f64) -> f64 {
        self.size / step
            * if self.is_deep_penetration(separation) {
                tuning::DEEP_IMPACT_SPEED
            } else {
                tuning::INELASTIC_IMPACT_SPEED
            }
    }

    /// Activates all points of a manifold that touches, and elsewhere those within `speculative_distance`. The solver
    /// lets such a speculative contact close its gap exactly. The distance is `None` for a pair that cannot take
    /// speculative contacts, which therefore needs CCD in every step.
    #[inline(always)]
    pub(super) fn activate_inelastic(&mut self, speculative_distance: Option<f64>, motions: &[Motion; 2], step: f64) {
        let (slop, mut deepest, mut is_active) = (self.slop(), 0.0, false);
        for manifold in &mut self.manifolds {
            let min_separation = manifold.min_separation();
            let within =
                if min_separation < slop { f64::INFINITY } else { speculative_distance.unwrap_or(f64::NEG_INFINITY) };
            for point in &mut manifold.points {
                point.is_active = point.separation < within;
                point.force = if point.is_active { point.force } else { 0.0 };
            }
            (deepest, is_active) =
                (if min_separation < deepest { min_separation } else { deepest }, is_active || min_separation < within);
        }
        let (restitution_threshold, is_watched) =
            (self.inelastic_threshold(deepest, step), speculative_distance.is_none());
        // If the solver took an impact that CCD will take too, the two together would make the pair rebound.
        if is_active && is_watched && self.approach_speed(motions) > restitution_threshold {
            let points = self.manifolds.iter_mut().flat_map(|manifold| &mut manifold.points);
            points.for_each(|point| (point.is_active, point.force) = (false, 0.0));
            is_active = false;
        }
        self.mode =
            if is_active { ContactMode::Resting { restitution_threshold, is_watched } } else { ContactMode::Swept };
    }

    /// The greatest speed at which a point that touches is closing.
    fn approach_speed(&self, [a, b]: &[Motion; 2]) -> f64 {
        let points =
            self.manifolds.iter().flat_map(|manifold| manifold.points.iter().map(|point| (point, manifold.normal)));
        let touching = points.filter(|(point, _)| point.separation < self.slop());
        touching
            .map(|(point, normal)| (a.velocity_at(point.position) - b.velocity_at(point.position)).dot(&normal))
            .fold(0.0, f64::max)
    }

    /// Activates the points that touch and are not flying apart, unless any of them approaches fast enough to bounce.
    /// `inv_mass` is the sum for both volumes. The threshold is the speed that the acceleration which presses the pair
    /// together gives in `RESTING_STEPS` steps.
    pub(super) fn activate_bouncing(&mut self, [a, b]: &[Motion; 2], step: f64, inv_mass: f64) {
        let (slop, mut restitution_threshold, mut is_active, mut has_impact) =
            (self.slop(), f64::INFINITY, false, false);
        for manifold in &mut self.manifolds {
            let load: f64 = manifold.points.iter().map(|point| point.force).sum();
            // A pair that has just come to rest has no load yet, so the acceleration is recovered from the threshold
            // that its last impact set.
            let load_acc = if let (ContactMode::Resting { restitution_threshold, .. }, 0.0) = (self.mode, load) {
                restitution_threshold / bounce_threshold(1.0, step)
            } else {
                load * inv_mass
            };
            let pressing = (a.acc - b.acc).dot(&manifold.normal).max(load_acc);
            let limit = bounce_threshold(pressing, step).max(
                tuning::RESTING_SPEED_FRACTION * (b.velocity - a.velocity).norm()
                    + tuning::MIN_RESTING_SPEED * self.size / step,
            );
            for point in &mut manifold.points {
                point.is_active = point.separation < slop;
                if point.is_active {
                    let separating_speed =
                        (b.velocity_at(point.position) - a.velocity_at(point.position)).dot(&manifold.normal);
                    has_impact |= separating_speed < -limit;
                    point.is_active = separating_speed <= limit || point.separation < -slop;
                }
                is_active |= point.is_active;
            }
            restitution_threshold = restitution_threshold.min(limit);
        }
        self.mode = if is_active && !has_impact {
            ContactMode::Resting { restitution_threshold, is_watched: true }
        } else {
            ContactMode::Swept
        };
        for manifold in &mut self.manifolds {
            for point in manifold.points.iter_mut().filter(|point| has_impact || !point.is_active) {
                (point.is_active, point.force) = (false, 0.0);
            }
        }
    }
}
