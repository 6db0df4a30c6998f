//! A skin that follows other volumes.

use super::super::{Handle, World};
use crate::geometry::Extent;
use crate::math::{Pose, Vec3};
use smallvec::SmallVec;
use std::sync::Arc;

/// The most bones that one vertex follows.
const INFLUENCES: usize = 4;

#[derive(Clone, Copy, Debug)]
struct Influence {
    bone: usize,
    /// Where the vertex was in the bone's frame.
    local: Vec3,
    weight: f64,
}

#[derive(Debug)]
pub struct Envelope {
    pub bones: Vec<Handle>,
    influences: Vec<SmallVec<[Influence; INFLUENCES]>>,
}

impl Envelope {
    /// Where a vertex belongs. `poses` are those of the bones; a bone that is gone has none.
    pub fn goal(&self, vertex: usize, poses: &[Option<Pose>]) -> Option<Vec3> {
        let pulls = self.influences[vertex]
            .iter()
            .filter_map(|it| Some((poses[it.bone]?.apply(it.local) * it.weight, it.weight)));
        pulls.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(sum, weight)| sum / weight)
    }
}

impl World {
    /// Binds each vertex to the nearest bones, by the inverse fourth power of its distance from the boxes around them.
    pub fn set_envelope(&mut self, skin: Handle, bones: Vec<Handle>) {
        let volume = &self.volumes[skin];
        let boxes: Vec<(Pose, Extent)> = bones
            .iter()
            .map(|&bone| &self.volumes[bone])
            .map(|bone| (bone.pose(), bone.shape.extent(&Pose::IDENTITY, false)))
            .collect();
        let bind = |vertex: usize| {
            let influence = |(bone, (pose, extent)): (usize, &(Pose, Extent))| {
                let local = pose.to_local(volume.vertex_position(vertex));
                let distance = (local - local.sup(&extent.low).inf(&extent.high)).norm() / volume.shape.reach;
                Influence { bone, local, weight: (distance + 0.02).powi(-4) }
            };
            let mut all: Vec<Influence> = boxes.iter().enumerate().map(influence).collect();
            all.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            all.into_iter().take(INFLUENCES).collect()
        };
        let (influences, was_soft) = ((0..volume.vertex_count()).map(bind).collect(), volume.is_soft());
        let volume = &mut self.volumes[skin];
        volume.vertices_mut().envelope = (!bones.is_empty()).then(|| Arc::new(Envelope { bones, influences }));
        volume.note_change_of_state(was_soft);
    }

    /// Before the display, the skins without a spring go where they belong.
    pub fn place_skins(&mut self) {
        self.move_skins(false);
    }

    /// After the display, those with a spring that are not dynamic swing toward it.
    pub fn swing_skins(&mut self) {
        self.move_skins(true);
    }

    fn move_skins(&mut self, is_sprung: bool) {
        let dt = self.settings.dt();
        let skins = self.volumes.active().filter(|(_, volume)| volume.vertices.is_some());
        for slot in skins.map(|(handle, _)| handle.slot as usize).collect::<Vec<_>>() {
            let Some((handle, volume)) = self.volumes.at(slot) else { continue };
            let Some((vertices, envelope)) =
                volume.vertices.as_deref().and_then(|vertices| Some((vertices, vertices.envelope.as_ref()?)))
            else {
                continue;
            };
            if vertices.softness.spring.is_some() != is_sprung || (is_sprung && volume.is_dynamic()) {
                continue;
            }
            let (poses, carrier) = (
                envelope.bones.iter().map(|&bone| self.volumes.get(bone).map(|bone| bone.pose())).collect::<Vec<_>>(),
                volume.carrier(),
            );
            let moved = |index: usize| {
                let (at, speed) = (vertices.position(&carrier, index), vertices.speed(&carrier, index));
                let goal = envelope.goal(index, &poses).unwrap_or(at);
                match vertices.spring_at(index) {
                    Some(spring) => swung([at - goal, speed], spring.map(|it| it / volume.vertex_mass(index)), dt)
                        .map(|(gap, speed)| [goal + gap, speed]),
                    None => Some([goal, (goal - at) / dt]),
                }
                .unwrap_or([goal, Vec3::zeros()])
            };
            let states: Vec<_> = (0..vertices.count()).map(moved).collect();
            self.volumes[handle].move_vertices(|index| states[index]);
        }
    }
}

/// The gap and the speed after `dt` of gap″ = −k·gap − c·gap′, if they are finite. A swing too fast for the steps dies away.
fn swung([mut gap, mut speed]: [Vec3; 2], [k, c]: [f64; 2], dt: f64) -> Option<(Vec3, Vec3)> {
    let steps = (10.0 * (k.sqrt() + c) * dt).ceil().clamp(1.0, 32.0);
    let step = dt / steps;
    let implicit = if k * step * step > 0.25 { k * step * step } else { 0.0 };
    for _ in 0..steps as u32 {
        speed = (speed - gap * (k * step)) / (1.0 + c * step + implicit);
        gap += speed * step;
    }
    (gap + speed).sum().is_finite().then_some((gap, speed))
}
