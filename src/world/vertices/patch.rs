//! The part of a soft volume that a link holds. It goes and turns by the rigid motion that fits its vertices best.

use super::super::{End, Handle, Volume, World};
use super::Vertices;
use crate::geometry::Lattice;
use crate::math::{Mat3, Pose, Quat, Vec3, rotation_between, rotation_from};
use nalgebra::{Rotation3, SVD};
use std::collections::BTreeMap;
use std::sync::Arc;

/// An end's point and vertex, and whether its link holds the rotation there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat([u64; 3], Option<u32>, bool);

pub type Patches = BTreeMap<Seat, Arc<Patch>>;

impl Seat {
    fn of(end: &End, turns: bool) -> Self {
        Self(end.point.map(f64::to_bits).into(), end.vertex, turns)
    }
}

#[derive(Clone, Debug)]
pub struct Patch {
    /// Each with its place in the patch's own frame. The first is the nearest to the link.
    pub vertices: Vec<(usize, Vec3)>,
    /// The link's end, in that frame.
    pub point: Vec3,
}

impl Patch {
    /// Its frame is that of the volume.
    pub fn whole(volume: &Volume) -> Self {
        let mut whole =
            Self { vertices: volume.lattice().points.iter().copied().enumerate().collect(), point: Vec3::zeros() };
        whole.point = whole.centre(volume, |(_, own)| own);
        whole
    }

    /// The vertices around a point, in the volume's frame as they are now. For a link that turns it, it is wide enough not to wring a fine mesh,
    /// and from the middle of a hollow shape it reaches all round. For other links, a point on a vertex needs no more.
    fn around(volume: &Volume, point: Vec3, turns: bool) -> Option<Self> {
        let (lattice, nearest) = (volume.lattice(), volume.nearest_vertex(point)?);
        let distance = |index: usize| (volume.vertex_local(index) - point).norm();
        if !volume.can_turn() || (!turns && distance(nearest) <= 1e-6 * lattice.spacing) {
            return Some(Self { vertices: vec![(nearest, volume.vertex_local(nearest))], point });
        }
        let width =
            if lattice.is_strand() || !turns { 0.0 } else { (1.2 * lattice.spacing).max(0.2 * volume.shape.reach) };
        let mut chosen: Vec<usize> =
            (0..volume.vertex_count()).filter(|&index| distance(index) <= 1.25 * distance(nearest) + width).collect();
        let around = lattice.edges.iter().filter(|edge| edge.contains(&(nearest as u32)));
        chosen.extend(around.flatten().map(|&index| index as usize));
        chosen.sort_unstable_by_key(|&index| (index != nearest, index));
        chosen.dedup();
        let vertices: Vec<_> = chosen.into_iter().map(|index| (index, volume.vertex_local(index))).collect();
        (!vertices.is_empty()).then_some(Self { vertices, point })
    }

    /// Lets go of the vertices that have lost all their edges to the rest of it.
    fn shed_torn(&mut self, lattice: &Lattice, torn: &[bool]) {
        let mut holds = vec![None; lattice.points.len()];
        self.vertices.iter().for_each(|&(index, _)| holds[index] = Some(false));
        let inner = lattice.edges.iter().zip(torn).map(|(edge, torn)| (edge.map(|end| end as usize), *torn));
        let inner: Vec<_> = inner.filter(|(edge, _)| edge.iter().all(|&end| holds[end].is_some())).collect();
        if inner.iter().all(|(_, torn)| !torn) {
            return;
        }
        holds[self.vertices[0].0] = Some(true);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &([a, b], is_torn) in &inner {
                if !is_torn && holds[a] != holds[b] {
                    (holds[a], holds[b], has_grown) = (Some(true), Some(true), true);
                }
            }
        }
        self.vertices.retain(|&(index, _)| holds[index] == Some(true));
    }

    /// The mean of `value` over its vertices, by mass.
    pub fn centre(&self, volume: &Volume, value: impl Fn((usize, Vec3)) -> Vec3) -> Vec3 {
        let weighted = self.vertices.iter().map(|&entry| value(entry) * volume.vertex_mass(entry.0));
        weighted.sum::<Vec3>() / self.vertices.iter().map(|entry| volume.vertex_mass(entry.0)).sum::<f64>()
    }

    /// Its frame in the world.
    pub fn pose(&self, volume: &Volume) -> Pose {
        let (own_centre, centre) =
            (self.centre(volume, |(_, own)| own), self.centre(volume, |(index, _)| volume.vertex_position(index)));
        let fit = self.vertices.iter().map(|&(index, own)| {
            (volume.vertex_position(index) - centre) * (own - own_centre).transpose() * volume.vertex_mass(index)
        });
        let rotation = best_fit(&fit.sum(), volume.rotation);
        Pose { position: centre - rotation * own_centre, rotation }
    }
}

impl Vertices {
    pub fn patch(&self, end: &End, turns: bool) -> Option<&Patch> {
        self.patches.get(&Seat::of(end, turns)).map(Arc::as_ref)
    }
}

impl World {
    /// Gives the links on soft volumes their patches. Each keeps its vertices for as long as a link needs it.
    pub fn seat_links(&mut self) {
        let is_due = |volume: &Volume| {
            volume.is_soft()
                && !(volume.links.is_empty() && volume.vertices.as_ref().is_none_or(|it| it.patches.is_empty()))
        };
        for handle in
            self.volumes.active().filter(|(_, volume)| is_due(volume)).map(|entry| entry.0).collect::<Vec<_>>()
        {
            let mut patches = self.patches_of(handle);
            let Vertices { lattice, softness, patches: own, .. } = self.volumes[handle].vertices_mut();
            if softness.torn.contains(&true) {
                patches.values_mut().for_each(|patch| Arc::make_mut(patch).shed_torn(lattice, &softness.torn));
            }
            *own = patches;
        }
    }

    fn patches_of(&self, handle: Handle) -> Patches {
        let (volume, mut patches) = (&self.volumes[handle], Patches::new());
        for link in volume.links.iter().map(|&link| &self.links[link]) {
            let turns = link.holds_rotation() && volume.can_turn();
            for end in link.all_ends().iter().filter(|end| end.volume == Some(handle) && (turns || end.is_off_centre()))
            {
                let seat = Seat::of(end, turns);
                let known = volume.vertices.as_ref().and_then(|vertices| vertices.patches.get(&seat).cloned());
                let new = || Patch::around(volume, volume.pose().to_local(end.position(self)), turns).map(Arc::new);
                patches.extend(known.or_else(new).map(|patch| (seat, patch)));
            }
        }
        patches
    }
}

/// The rotation R that makes the trace of Rᵀ·`fit` greatest, where `fit` is Σ m·(arm now)·(arm at rest)ᵀ.
///
/// Newton's method finds it from a nearby one, and leaves a strand twisted as it is. From afar it takes the polar
/// decomposition.
pub fn best_fit(fit: &Mat3, mut rotation: Quat) -> Quat {
    let Some(fit) = Some(fit / fit.norm()).filter(|fit| fit.sum().is_finite()) else { return rotation };
    for _ in 0..12 {
        let spread = fit * rotation.to_rotation_matrix().transpose();
        let pull = Vec3::new(spread.m32 - spread.m23, spread.m13 - spread.m31, spread.m21 - spread.m12);
        let stiffness = Mat3::from_diagonal_element(spread.trace() + 1e-9) - 0.5 * (spread + spread.transpose());
        // Far from the answer, a straight strand seems to be unstable about its own axis.
        let damped = stiffness + Mat3::from_diagonal_element(pull.norm_squared());
        let Some(turn) = damped.cholesky().map(|it| it.solve(&pull)).filter(|turn| turn.norm() < 1.0) else { break };
        if pull.norm() <= 1e-12 {
            rotation.renormalize_fast();
            return rotation;
        }
        rotation = rotation_from(turn) * rotation;
    }
    let Some(SVD { u: Some(mut u), v_t: Some(v_t), singular_values }) = fit.try_svd(true, true, 1e-14, 200) else {
        return rotation;
    };
    if singular_values[1] < 1e-6 {
        return rotation_between(rotation * v_t.row(0).transpose(), u.column(0).into()) * rotation;
    }
    if (u * v_t).determinant() < 0.0 {
        u.column_mut(2).neg_mut();
    }
    Quat::from_rotation_matrix(&Rotation3::from_matrix_unchecked(u * v_t))
}
