//! What the stages of a frame do for single vertices.

use super::super::{Handle, Switch, Volume, World};
use super::Particular;
use crate::math::{Vec3, capped, rotation_from};

impl Particular {
    pub fn applied_force(&self) -> Vec3 {
        capped(self.force.now + self.force_add, self.force_limit)
    }
}

impl Volume {
    pub fn particulars(&self) -> &[Particular] {
        self.vertices.as_ref().map_or(&[], |vertices| &vertices.particulars)
    }

    pub fn particulars_mut(&mut self) -> &mut [Particular] {
        self.vertices.as_mut().map_or(&mut [], |vertices| &mut vertices.particulars)
    }

    /// The vertices that have a cap on their speed, in the volume's frame, with that cap.
    pub fn vertex_speed_limits(&self) -> Vec<(Vec3, f64)> {
        let limited = self.particulars().iter().enumerate();
        limited.filter_map(|(index, own)| own.speed_limit.map(|limit| (self.vertex_local(index), limit))).collect()
    }

    /// Pushes a vertex of a rigid volume along `inward`, by a distance and by a speed.
    fn push_back(&mut self, index: usize, inward: Vec3, [distance, speed]: [f64; 2], is_planar: bool) {
        /// In radians; the rest of a longer way is a shift.
        const MOST_TURN: f64 = 0.2;
        let at = self.vertex_position(index);
        let [shift, turn] = self.yield_at(at, inward, is_planar);
        (self.speed, self.spin) = (self.speed + shift * speed, self.spin + turn * speed);
        let (turn, before) = (capped(turn * distance, Some(MOST_TURN)), self.position);
        (self.rotation, self.turned) = (rotation_from(turn) * self.rotation, self.turned + turn.z);
        self.position = before + at + inward * distance - self.vertex_position(index);
    }

    /// Stage 6 for a rigid volume: the forces on its vertices act at those points, and their caps on speed slow it there.
    pub fn gather_vertex_forces(&mut self, is_planar: bool) {
        for index in 0..if self.is_soft() { 0 } else { self.particulars().len() } {
            let own = &self.particulars()[index];
            let (force, limit) = (own.applied_force() + own.standing_acc * self.vertex_mass(index), own.speed_limit);
            self.force_add += force;
            self.torque_add += (self.vertex_position(index) - self.position).cross(&force);
            if let Some(speed) =
                limit.map(|limit| (self.vertex_speed(index), limit)).filter(|(speed, limit)| speed.norm() > *limit)
            {
                self.set_vertex_speed(index, capped(speed.0, limit), is_planar);
            }
        }
    }
}

impl World {
    /// Stage 11. A rigid volume moves and turns as a whole to keep its vertex within bounds.
    pub fn limit_vertices(&mut self) {
        let limited: Vec<Handle> =
            self.volumes.active().filter(|(_, volume)| !volume.particulars().is_empty()).map(|entry| entry.0).collect();
        let is_planar = self.settings.is_on(Switch::Planar);
        for handle in limited {
            for index in 0..self.volumes[handle].particulars().len() {
                let (volume, &Particular { position_limit, dist_limit, .. }) =
                    (&self.volumes[handle], &self.volumes[handle].particulars()[index]);
                if position_limit.is_none() && dist_limit.is_none() {
                    continue;
                }
                let (at, speed) = (volume.vertex_position(index), volume.vertex_speed(index));
                let mut allowed = at;
                if let Some(leash) = dist_limit.filter(|leash| leash.end.exists(self)) {
                    let apart = at - leash.end.position(self);
                    allowed += apart.try_normalize(0.0).unwrap_or(Vec3::y())
                        * (apart.norm().clamp(leash.range[0], leash.range[1]) - apart.norm());
                }
                allowed = position_limit.map_or(allowed, |[low, high]| allowed.sup(&low).inf(&high));
                let (Some(inward), volume) = ((allowed - at).try_normalize(0.0), &mut self.volumes[handle]) else {
                    continue;
                };
                let outward = if volume.is_dynamic() { (-speed.dot(&inward)).max(0.0) } else { 0.0 };
                if volume.is_soft() {
                    volume.set_vertex_position(index, allowed);
                    volume.set_vertex_speed(index, speed + inward * outward, is_planar);
                } else if volume.is_dynamic() {
                    volume.push_back(index, inward, [(allowed - at).norm(), outward], is_planar);
                } else {
                    volume.position += allowed - at;
                }
                volume.disturb();
            }
        }
    }
}
