//! Applies the forces and limits that a script has set on single vertices. `Volume::gather_vertex_forces` runs in stage
//! 6 of a frame, and `World::limit_vertices` in stage 11.

use super::super::{Loads, Switch, Volume, World};
use super::VertexOverrides;
use crate::base::math::{Vec3, clamp_length, rotation_from_vector};

impl VertexOverrides {
    pub fn applied_force(&self) -> Vec3 {
        clamp_length(self.force.current + self.force_add, self.force_limit)
    }
}

impl Volume {
    pub fn vertex_overrides(&self) -> &[VertexOverrides] {
        self.vertices().map_or(&[], |vertices| &vertices.overrides)
    }

    pub fn vertex_overrides_mut(&mut self) -> &mut [VertexOverrides] {
        self.kind.vertices_mut().map_or(&mut [], |vertices| &mut vertices.overrides)
    }

    /// The position in the volume's frame, and the speed limit, of each vertex that has such a limit.
    pub fn vertex_speed_limits(&self) -> Vec<(Vec3, f64)> {
        let limited = self.vertex_overrides().iter().enumerate();
        limited.filter_map(|(index, own)| own.speed_limit.map(|limit| (self.vertex_local(index), limit))).collect()
    }

    /// Moves and turns a rigid volume as a push on one vertex would, so that this vertex moves by `distance` and gains
    /// `speed` along the unit vector `inward`.
    fn push_back(&mut self, index: usize, inward: Vec3, [distance, speed]: [f64; 2], is_planar: bool) {
        /// The largest rotation in radians. Any distance that remains is covered by translation.
        const MAX_ROTATION: f64 = 0.2;
        let at = self.vertex_position(index);
        let [linear, angular] = self.unit_response_at(at, inward, is_planar);
        (self.velocity, self.angular_velocity) =
            (self.velocity + linear * speed, self.angular_velocity + angular * speed);
        let (delta_rotation, before) = (clamp_length(angular * distance, Some(MAX_ROTATION)), self.position);
        (self.rotation, self.unwrapped_angle) =
            (rotation_from_vector(delta_rotation) * self.rotation, self.unwrapped_angle + delta_rotation.z);
        self.position = before + at + inward * distance - self.vertex_position(index);
    }

    /// Adds the forces on a rigid volume's vertices to its own force and torque, and slows the vertices that exceed
    /// their speed limits. For a soft volume the solver does both.
    pub fn gather_vertex_forces(&mut self, loads: &mut Loads, is_planar: bool) {
        for index in 0..self.vertex_overrides().len() {
            let own = &self.vertex_overrides()[index];
            let (force, limit) = (own.applied_force() + own.persistent_acc * self.vertex_mass(index), own.speed_limit);
            loads.add_force(force, self.vertex_position(index) - self.position);
            if let Some(velocity) = limit
                .map(|limit| (self.vertex_velocity(index), limit))
                .filter(|(velocity, limit)| velocity.norm() > *limit)
            {
                self.set_vertex_velocity(index, clamp_length(velocity.0, limit), is_planar);
            }
        }
    }
}

impl World {
    /// Enforces the position and distance limits of single vertices. A rigid volume moves and turns as a whole to bring
    /// its vertex back within them.
    pub fn limit_vertices(&mut self) {
        let limited = self.select_with_vertices(|volume| !volume.vertex_overrides().is_empty());
        let is_planar = self.settings.is_on(Switch::Planar);
        for handle in limited {
            for index in 0..self.volumes[handle].vertex_overrides().len() {
                let (volume, &VertexOverrides { position_limit, distance_limit, .. }) =
                    (&self.volumes[handle], &self.volumes[handle].vertex_overrides()[index]);
                if position_limit.is_none() && distance_limit.is_none() {
                    continue;
                }
                let (at, velocity) = (volume.vertex_position(index), volume.vertex_velocity(index));
                let mut allowed = at;
                if let Some(limit) = distance_limit.filter(|limit| limit.anchor.exists(self)) {
                    let separation = at - limit.anchor.position(self);
                    allowed += separation.try_normalize(0.0).unwrap_or(Vec3::y())
                        * (separation.norm().clamp(limit.range[0], limit.range[1]) - separation.norm());
                }
                allowed = position_limit.map_or(allowed, |[low, high]| allowed.sup(&low).inf(&high));
                let (Some(inward), volume) = ((allowed - at).try_normalize(0.0), &mut self.volumes[handle]) else {
                    continue;
                };
                let outward = if volume.is_dynamic() { (-velocity.dot(&inward)).max(0.0) } else { 0.0 };
                if volume.is_soft() {
                    volume.set_vertex_position(index, allowed);
                    volume.set_vertex_velocity(index, velocity + inward * outward, is_planar);
                } else if volume.is_dynamic() {
                    volume.push_back(index, inward, [(allowed - at).norm(), outward], is_planar);
                } else {
                    volume.position += allowed - at;
                }
                volume.mark_changed();
            }
        }
    }
}
