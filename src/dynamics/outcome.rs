//! The result of a frame's dynamics, which [`Outcome::commit`] writes to the world.

use super::island::{BodyResult, IslandResult};
use super::soft::SoftOutcome;
use super::stats::SolverStats;
use crate::base::math::Vec3;
use crate::collision::SoftContact;
use crate::world::{Handle, LinkKind, World};

#[derive(Debug, thiserror::Error)]
#[error("the motion of {0} is no longer finite: some force, speed or stiffness is too large to compute with")]
pub struct BlowUp(String);

/// The new state of everything that the solver moved, held apart from the world until it is known to be finite.
pub struct Outcome {
    pub(super) results: Vec<IslandResult>,
    pub stats: SolverStats,
    /// The pairs that may have touched, or ceased to.
    pub pairs: Vec<usize>,
}

impl Outcome {
    fn soft(&self) -> impl Iterator<Item = &SoftOutcome> {
        self.results.iter().flat_map(|result| &result.soft.outcomes)
    }

    pub fn soft_contacts(&self) -> Vec<SoftContact> {
        self.soft().flat_map(|moved| &moved.soft_contacts).copied().collect()
    }

    /// Writes the result to the world, and returns the links that needed more than their `max_force`. If any result is
    /// not finite, it leaves the world as it was.
    pub fn commit(&mut self, world: &mut World) -> Result<Vec<Handle>, BlowUp> {
        let is_finite = |body: &BodyResult| {
            (body.pose.position.norm_squared() + body.velocity.norm_squared() + body.angular_velocity.norm_squared())
                .is_finite()
        };
        let (bodies, links) = (
            || self.results.iter().flat_map(|result| &result.bodies),
            || self.results.iter().flat_map(|result| &result.links).map(|(_, report)| report),
        );
        let rigid = bodies()
            .filter(|body| !is_finite(body))
            .map(|body| body.slot)
            .min()
            .and_then(|slot| world.volumes.at(slot));
        if let Some(handle) =
            rigid.map(|(handle, _)| handle).or_else(|| self.soft().find_map(SoftOutcome::first_non_finite))
        {
            return Err(BlowUp(world.label(handle)));
        }
        self.soft().for_each(|moved| moved.commit(world));
        for (&handle, &sleep) in self.results.iter().flat_map(|result| &result.soft.sleeps) {
            let volume = &mut world.volumes[handle];
            volume.sleep = sleep;
            if sleep.is_asleep {
                volume.clear_measured_accs();
                volume.vertices_mut().accs.clear();
            }
        }
        let dt = world.settings.dt();
        for body in bodies() {
            let Some(volume) = world.volumes.get_mut_untracked(body.slot) else { continue };
            (volume.position, volume.rotation) = (body.pose.position, body.pose.rotation);
            (volume.unwrapped_angle, volume.sleep) = (body.angle, body.sleep);
            let unless_asleep = |value: Vec3| if volume.sleep.is_asleep { Vec3::zeros() } else { value };
            (volume.acc.measured, volume.angular_acc.measured) = (
                unless_asleep((body.velocity - volume.velocity) / dt),
                unless_asleep((body.angular_velocity - volume.angular_velocity) / dt),
            );
            (volume.velocity, volume.angular_velocity) =
                (unless_asleep(body.velocity), unless_asleep(body.angular_velocity));
        }
        for report in links() {
            let link = &mut world.links[report.link];
            link.force = report.impulse.norm() / dt;
            if let (LinkKind::Joint(joint), Some(angle)) = (&mut link.kind, report.angle) {
                joint.unwrapped_angle = angle;
            }
            if let (LinkKind::Constraint(constraint), Some(symbolic_result)) = (&mut link.kind, &report.symbolic_result)
            {
                link.force = crate::base::math::dot(&symbolic_result.impulses, &symbolic_result.impulses).sqrt() / dt;
                constraint.last_result.clone_from(&**symbolic_result);
            }
        }
        let overloaded = links().filter(|report| report.is_overloaded).map(|report| report.link).collect();
        self.results.iter_mut().flat_map(|result| result.soft.media.drain(..)).for_each(|medium| medium.commit(world));
        Ok(overloaded)
    }
}
