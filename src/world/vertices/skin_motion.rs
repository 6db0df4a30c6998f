//! Moves skins with their bones. `World::set_skinning` binds them, and each frame calls `World::pose_skins` and
//! `World::step_sprung_skins`.

use super::Skinning;
use super::skinning::{Influence, MAX_INFLUENCES};
use crate::base::math::{Pose, Vec3};
use crate::geometry::Aabb;
use crate::world::{Handle, Volume, World};
use std::sync::Arc;

impl World {
    /// Binds each vertex of `skin` to its nearest bones. A bone's weight falls with the fourth power of the vertex's
    /// distance from that bone's bounding box. An empty list of bones ends the skinning.
    pub fn set_skinning(&mut self, skin: Handle, bones: Vec<Handle>) {
        let volume = &self.volumes[skin];
        let boxes: Vec<(Pose, Aabb)> = bones
            .iter()
            .map(|&bone| &self.volumes[bone])
            .map(|bone| (bone.pose(), bone.shape.aabb(&Pose::IDENTITY, false)))
            .collect();
        let bind = |vertex: usize| {
            let influence = |(bone, (pose, aabb)): (usize, &(Pose, Aabb))| {
                let local = pose.to_local(volume.vertex_position(vertex));
                let distance = (local - local.sup(&aabb.min).inf(&aabb.max)).norm() / volume.shape.bounding_radius;
                Influence { bone, local, weight: (distance + 0.02).powi(-4) }
            };
            let mut all: Vec<Influence> = boxes.iter().enumerate().map(influence).collect();
            all.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            all.into_iter().take(MAX_INFLUENCES).collect()
        };
        let influences = (0..volume.vertex_count()).map(bind).collect();
        let volume = &mut self.volumes[skin];
        volume.vertices_mut().skinning = (!bones.is_empty()).then(|| Arc::new(Skinning { bones, influences }));
        volume.update_kind();
    }

    /// Moves the skins that have no spring straight to their targets. It runs before a frame is displayed.
    pub fn pose_skins(&mut self) {
        self.move_skins(false);
    }

    /// Lets the skins that have a spring swing toward their targets. It runs after a frame is displayed, and leaves
    /// dynamic skins to the solver.
    pub fn step_sprung_skins(&mut self) {
        self.move_skins(true);
    }

    fn move_skins(&mut self, is_sprung: bool) {
        let dt = self.settings.dt();
        for handle in self.select_with_vertices(Volume::is_soft) {
            let volume = &self.volumes[handle];
            let Some((vertices, skinning)) =
                volume.vertices().and_then(|vertices| Some((vertices, vertices.skinning.as_ref()?)))
            else {
                continue;
            };
            if vertices.softness.spring.is_some() != is_sprung || (is_sprung && volume.is_dynamic()) {
                continue;
            }
            let (poses, transform) = (
                skinning.bones.iter().map(|&bone| self.volumes.get(bone).map(|bone| bone.pose())).collect::<Vec<_>>(),
                volume.vertex_transform(),
            );
            let moved = |index: usize| {
                let (at, velocity) = (vertices.position(&transform, index), vertices.velocity(&transform, index));
                let target = skinning.target(index, &poses).unwrap_or(at);
                match vertices.spring_at(index) {
                    Some(spring) => {
                        step_spring([at - target, velocity], spring.map(|it| it / volume.vertex_mass(index)), dt)
                            .map(|(offset, velocity)| [target + offset, velocity])
                    }
                    None => Some([target, (target - at) / dt]),
                }
                .unwrap_or([target, Vec3::zeros()])
            };
            let states: Vec<_> = (0..vertices.count()).map(moved).collect();
            self.volumes[handle].move_vertices(|index| states[index]);
        }
    }
}

/// Integrates x″ = −k·x − c·x′ over `dt`, where x is the offset from the target, and k and c are the stiffness and
/// damping per unit mass. Returns the new offset and velocity, if they are finite.
///
/// If the spring is too stiff for the steps, they become implicit, and the oscillation dies away instead of blowing up.
fn step_spring([mut offset, mut velocity]: [Vec3; 2], [k, c]: [f64; 2], dt: f64) -> Option<(Vec3, Vec3)> {
    let steps = (10.0 * (k.sqrt() + c) * dt).ceil().clamp(1.0, 32.0);
    let step = dt / steps;
    let implicit = if k * step * step > 0.25 { k * step * step } else { 0.0 };
    for _ in 0..steps as u32 {
        velocity = (velocity - offset * (k * step)) / (1.0 + c * step + implicit);
        offset += velocity * step;
    }
    (offset + velocity).sum().is_finite().then_some((offset, velocity))
}
