//! The velocities that an implicit step reports for its end. The entries are [`report`] and [`withdraw`].
//!
//! A step ends with a half kick of the outside forces alone, which would show a body at rest as falling. So it reports
//! the velocity of its middle, plus half a step of as much of the acceleration as was there in the step before too. An
//! impact is thus not counted again. The next step takes the difference off, so the motion does not depend on it.

use crate::base::math::Vec3;
use crate::world::VelocityLead;

/// Returns the velocities to report, given those of the `middle` of the step. `weight` gives their masses.
pub fn report(lead: &mut VelocityLead, middle: Vec<Vec3>, weight: &dyn Fn(usize) -> f64, step: f64) -> Vec<Vec3> {
    let rate = 2.0 / (step + lead.step);
    let accs: Vec<Vec3> = middle.iter().zip(&lead.velocities).map(|(now, before)| (now - before) * rate).collect();
    let dot =
        |other: &[Vec3]| accs.iter().zip(other).enumerate().map(|(at, (a, b))| a.dot(b) * weight(at)).sum::<f64>();
    let lasting = (dot(&lead.accs) / (dot(&accs) + f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let reported = middle.iter().zip(&accs).map(|(velocity, acc)| velocity + acc * (0.5 * step * lasting)).collect();
    (lead.velocities, lead.accs, lead.step) = (middle, accs, step);
    reported
}

/// Returns the velocity from which a step starts, given the one that was reported.
pub fn withdraw(lead: &VelocityLead, index: usize, reported: Vec3, step: f64) -> Vec3 {
    lead.offsets.get(index).map_or(reported, |offset| reported - offset * step)
}
