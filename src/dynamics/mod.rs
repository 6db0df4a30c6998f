//! The solver. It copies what moves into arrays of its own, steps them, and writes the result back.

mod body;
mod joints;
mod limits;
mod springs;

pub use limits::{apply_dynamic_limits, apply_geometric_limits};

use crate::math::{Quat, Vec3};
use crate::world::{End, LinkKind, World};
use body::Body;
use joints::{Anchor, Joint, Mechanism};
use springs::{Half, SpringLink};

#[derive(Debug, thiserror::Error)]
#[error("the motion of {0} is no longer finite: some force, speed or stiffness is too large to compute with")]
pub struct BlowUp(String);

pub struct Solver {
    bodies: Vec<Body>,
    springs: Vec<SpringLink>,
    mechanisms: Vec<Mechanism>,
    dt: f64,
    step: f64,
}

impl Solver {
    pub fn begin(world: &World) -> Self {
        let (dt, substeps) = (world.settings.dt(), f64::from(world.settings.substeps));
        let mut bodies = vec![Body::fixed(None, Vec3::zeros(), Quat::identity())];
        let mut body_of = vec![0; world.volumes.slot_count()];
        for (handle, volume) in world.volumes.iter().filter(|(_, volume)| volume.is_dynamic()) {
            body_of[handle.slot as usize] = bodies.len();
            bodies.push_mut(Body::moving(handle, volume, &world.settings)).set_step(dt / substeps);
        }
        let anchor = |end: End| match end.volume.map_or(0, |volume| body_of[volume.slot as usize]) {
            0 => Anchor { body: 0, local: end.position(world) },
            body => Anchor { body, local: end.point },
        };
        let springs = world.links.iter().map(|(handle, link)| {
            let LinkKind::Spring(spring) = link.kind;
            SpringLink::new(handle, link.ends.map(anchor), spring)
        });
        let (springs, stiff) = springs::split_stiff(springs.collect(), &bodies, dt / substeps);
        let groups = joints::connected_groups(stiff.into_iter().map(Joint::from).collect(), &bodies);
        let mechanisms = groups.into_iter().map(|joints| Mechanism::new(joints, &bodies, dt)).collect();
        Self { bodies, springs, mechanisms, dt, step: dt / substeps }
    }

    /// One of the frame's `dynamic` substeps.
    pub fn advance(&mut self) {
        self.half_step(Half::First);
        self.bodies.iter_mut().for_each(|body| body.drift(self.step));
        self.half_step(Half::Second);
    }

    fn half_step(&mut self, half: Half) {
        self.springs.iter_mut().for_each(|spring| spring.measure(&self.bodies, half));
        self.bodies.iter_mut().for_each(Body::half_kick);
        self.springs.iter_mut().for_each(|spring| spring.push(&mut self.bodies, 0.5 * self.step));
        for mechanism in &mut self.mechanisms {
            mechanism.open(&self.bodies, half, self.step);
            mechanism.solve(&mut self.bodies, half, self.step);
            mechanism.close();
        }
        self.bodies.iter_mut().for_each(Body::obey_limits);
    }

    /// Leaves the world as it was if any result is not finite.
    pub fn commit(self, world: &mut World) -> Result<(), BlowUp> {
        let moved = || self.bodies.iter().filter_map(|body| Some((body.handle?, body)));
        let is_finite =
            |body: &Body| (body.position.sum() + body.speed.norm_squared() + body.spin.norm_squared()).is_finite();
        if let Some((handle, _)) = moved().find(|(_, body)| !is_finite(body)) {
            return Err(BlowUp(world.volumes[handle].label(handle)));
        }
        for (handle, body) in moved() {
            let volume = &mut world.volumes[handle];
            volume.acc.measured = (body.speed - volume.speed) / self.dt;
            volume.spin_acc.measured = (body.spin - volume.spin) / self.dt;
            (volume.position, volume.rotation, volume.turned) = (body.position, body.rotation, body.turned);
            (volume.speed, volume.spin) = (body.speed, body.spin);
        }
        let joints =
            self.mechanisms.iter().flat_map(|mechanism| &mechanism.joints).map(|joint| (joint.link, joint.impulse));
        for (link, impulse) in self.springs.iter().map(|spring| (spring.link, spring.impulse)).chain(joints) {
            world.links[link].force = impulse.norm() / self.dt;
        }
        Ok(())
    }
}
