//! The result of a frame's dynamics, and how it is written to the world.

use super::body::Body;
use super::soft::{Moved, Spares};
use crate::collision::Brushing;
use crate::math::Vec3;
use crate::world::{Handle, LinkKind, Rest, Tally, World};

#[derive(Debug, thiserror::Error)]
#[error("the motion of {0} is no longer finite: some force, speed or stiffness is too large to compute with")]
pub struct BlowUp(String);

/// What a frame's dynamics came to.
pub struct Outcome {
    pub(super) bodies: Vec<Body>,
    pub(super) awake: Vec<usize>,
    pub(super) rests: Vec<Rest>,
    pub(super) links: Vec<LinkReport>,
    pub(super) soft: Vec<Moved>,
    pub(super) spares: Spares,
    /// The pairs that may have touched, or ceased to.
    pub pairs: Vec<usize>,
}

pub struct LinkReport {
    pub(super) link: Handle,
    pub(super) impulse: Vec3,
    pub(super) turned: Option<f64>,
    pub(super) tally: Option<Tally>,
    pub(super) is_overloaded: bool,
}

impl Outcome {
    pub fn brushings(&self) -> Vec<Brushing> {
        self.soft.iter().flat_map(|moved| &moved.brushings).copied().collect()
    }

    /// Returns the links that needed more than their `max_force`. Leaves the world as it was if any result is not finite.
    pub fn commit(&self, world: &mut World) -> Result<Vec<Handle>, BlowUp> {
        let is_finite = |body: &Body| {
            (body.position.norm_squared() + body.speed.norm_squared() + body.spin.norm_squared()).is_finite()
        };
        if let Some((handle, volume)) =
            self.awake.iter().find(|&&slot| !is_finite(&self.bodies[slot])).and_then(|&slot| world.volumes.at(slot))
        {
            return Err(BlowUp(volume.label(handle)));
        }
        if let Some(handle) = self.soft.iter().find_map(Moved::blown_up) {
            return Err(BlowUp(world.volumes[handle].label(handle)));
        }
        self.soft.iter().for_each(|moved| moved.commit(world));
        let dt = world.settings.dt();
        for (index, &slot) in self.awake.iter().enumerate() {
            let (body, Some(volume)) = (&self.bodies[slot], world.volumes.carry_on(slot)) else { continue };
            (volume.position, volume.rotation, volume.turned) = (body.position, body.rotation, body.turned);
            volume.rest = self.rests.get(index).copied().unwrap_or_default();
            let moving = |value: Vec3| if volume.rest.is_asleep { Vec3::zeros() } else { value };
            (volume.acc.measured, volume.spin_acc.measured) =
                (moving((body.speed - volume.speed) / dt), moving((body.spin - volume.spin) / dt));
            (volume.speed, volume.spin) = (moving(body.speed), moving(body.spin));
        }
        for report in &self.links {
            let link = &mut world.links[report.link];
            link.force = report.impulse.norm() / dt;
            if let (LinkKind::Anc(anc), Some(turned)) = (&mut link.kind, report.turned) {
                anc.turned = turned;
            }
            if let (LinkKind::Constraint(constraint), Some(tally)) = (&mut link.kind, &report.tally) {
                link.force = crate::math::dot(&tally.impulses, &tally.impulses).sqrt() / dt;
                constraint.last.clone_from(tally);
            }
        }
        Ok(self.links.iter().filter(|report| report.is_overloaded).map(|report| report.link).collect())
    }
}
