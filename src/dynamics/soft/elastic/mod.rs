//! The internal forces of a soft body: edge springs, bending, gas pressure, and the pull of a skin toward its bones.
//!
//! [`Elastic::add_forces`] sums them, and [`Elastic::max_rates`] bounds their frequencies, which limit the step.
//!
//! A bending element resists the change C of its angle with the force −(k·C + c·C′)·∇C, where k is its stiffness, c its
//! damping, and the gradient is taken with respect to the positions. The gas pushes with p·∇V, for its pressure p and
//! volume V.

#[cfg(test)]
mod tests;

use super::edge_springs::{EdgeSprings, ForceTerms};
use super::particles::{Particles, SoftBodyView};
use super::tuning;
use super::vec3_array::Vec3Array;
use crate::base::math::{Vec3, unwrap_near};
use crate::geometry::enclosed_volume;
use crate::world::{Gas, Handle, World, bend_vector, dihedral_angle};
use std::collections::BTreeMap;

/// Two triangles that share an edge (N = 4), or two segments that share a vertex (N = 3).
struct BendElement<const N: usize> {
    corners: [usize; N],
    /// The dihedral angle at rest, or the length of the `bend_vector` at rest.
    rest: f64,
    /// The cap on the length of the gradient, summed over the corners.
    max_gradient: f64,
}

/// The force elements of one soft body.
pub struct Elastic {
    edges: EdgeSprings,
    dihedrals: Vec<BendElement<4>>,
    bends: Vec<BendElement<3>>,
    pub gas: Option<Gas>,
    /// For a skin, the position to which its bones pull each vertex. Otherwise it is empty.
    pub skin_targets: Vec<Vec3>,
    /// Upper bounds on the square of the highest frequency and on the fastest decay rate, not counting the gas.
    rate_bounds: [f64; 2],
    /// Whether the next frame can use it again, provided that the volume is not changed.
    is_reusable: bool,
}

/// The [`Elastic`]s of the last frame, by their volume and the index of its first vertex. A clone starts empty.
#[derive(Default)]
pub struct ElasticCache(BTreeMap<(Handle, usize), Elastic>);

impl Clone for ElasticCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl ElasticCache {
    pub fn insert(&mut self, soft_body: &SoftBodyView, elastic: Elastic) {
        self.0.extend(elastic.is_reusable.then_some(((soft_body.handle, soft_body.range.start), elastic)));
    }

    pub fn take(&mut self, soft_body: &SoftBodyView) -> Option<Elastic> {
        self.0.remove(&(soft_body.handle, soft_body.range.start))
    }

    /// Moves the springs of these volumes into a cache of their own.
    pub fn split_off(&mut self, volumes: &[Handle]) -> Self {
        let mut own = BTreeMap::new();
        volumes
            .iter()
            .for_each(|&volume| own.extend(self.0.extract_if((volume, 0)..=(volume, usize::MAX), |_, _| true)));
        Self(own)
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn remove_changed(&mut self, world: &World) {
        self.0.retain(|&(handle, _), _| world.volumes.get(handle).is_some_and(|volume| !volume.is_changed));
    }
}

/// Returns the gradient of `dihedral_angle` at the two far corners and at the two ends of the shared edge. See Bridson,
/// Marino and Fedkiw 2003, "Simulation of Clothing with Folds and Wrinkles".
fn dihedral_gradient([first, second, from, to]: [Vec3; 4]) -> [Vec3; 4] {
    let (edge, over_square) = (to - from, |normal: Vec3| normal / (normal.norm_squared() + tuning::ZERO_GUARD));
    let (a, b) = (over_square((first - from).cross(&(first - to))), over_square((second - to).cross(&(second - from))));
    let length = edge.norm() + tuning::ZERO_GUARD;
    let at_end = |other: Vec3| (a * (first - other).dot(&edge) + b * (second - other).dot(&edge)) / length;
    [a * length, b * length, at_end(to), -at_end(from)]
}

fn total_length(gradient: &[Vec3]) -> f64 {
    gradient.iter().map(Vec3::norm).sum()
}

impl ForceTerms {
    /// Returns the factors by which these terms multiply a spring's extension and its rate of extension.
    fn coefficients(self, [stiffness, damping]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::All => [stiffness, damping],
            Self::Elastic => [stiffness, 0.0],
            Self::Linear { step, .. } => [0.0, damping + step * stiffness],
        }
    }
}

impl Elastic {
    pub fn new(soft_body: &SoftBodyView, particles: &Particles, rod_spring: [f64; 2]) -> Self {
        let (vertices, first) = (soft_body.vertices, soft_body.range.start);
        let skin_targets = vertices
            .skinning
            .iter()
            .flat_map(|_| soft_body.range.clone().map(|index| particles.positions.get(index)))
            .collect();
        let mut elastic = Self {
            edges: EdgeSprings::new(soft_body, rod_spring),
            dihedrals: Vec::new(),
            bends: Vec::new(),
            gas: vertices.softness.gas,
            skin_targets,
            rate_bounds: [0.0; 2],
            is_reusable: rod_spring == [0.0; 2] && vertices.skinning.is_none() && !vertices.lattice.edges.is_empty(),
        };
        elastic.build_bend_elements(soft_body);
        if vertices.lattice.edges.is_empty() && elastic.skin_targets.is_empty() {
            return elastic;
        }
        // By Gershgorin's theorem, no eigenvalue of the stiffness or damping matrix exceeds the greatest sum of the
        // magnitudes in one of its rows.
        let mut sums = vec![[0.0; 2]; vertices.count()];
        let mut add = |vertex: usize, spring: [f64; 2], factor: f64| {
            (0..2).for_each(|kind| sums[vertex][kind] += spring[kind] * factor)
        };
        for (index, ends) in vertices.lattice.edges.iter().enumerate() {
            ends.iter().for_each(|&end| {
                add(end as usize, [elastic.edges.stiffness[index], elastic.edges.damping[index]], 2.0)
            });
        }
        let elements = elastic
            .dihedrals
            .iter()
            .map(|it| (&it.corners[..], it.max_gradient))
            .chain(elastic.bends.iter().map(|it| (&it.corners[..], it.max_gradient)));
        // The gradients sum to zero, so none is more than half of their total length.
        elements.for_each(|(corners, max_gradient)| {
            corners
                .iter()
                .for_each(|&corner| add(corner - first, vertices.softness.bending, 0.5 * max_gradient * max_gradient))
        });
        (0..elastic.skin_targets.len())
            .for_each(|vertex| add(vertex, vertices.spring_at(vertex).unwrap_or_default(), 1.0));
        elastic.rate_bounds = [0, 1].map(|kind| {
            sums.iter()
                .zip(&particles.inv_masses[first..])
                .map(|(sum, inv_mass)| sum[kind] * inv_mass)
                .fold(0.0, f64::max)
        });
        elastic
    }

    fn build_bend_elements(&mut self, SoftBodyView { vertices, range, torn, .. }: &SoftBodyView) {
        let (rest, lattice) = (&vertices.softness.rest_positions, &vertices.lattice);
        if vertices.softness.bending == [0.0; 2] {
            return;
        }
        let intact = lattice
            .hinges()
            .iter()
            .filter(|hinge| hinge.triangles.iter().all(|&at| lattice.is_intact(at as usize, torn)));
        let dihedral = |corners: [u32; 4]| {
            let points = corners.map(|corner| rest[corner as usize]);
            BendElement {
                corners: corners.map(|corner| range.start + corner as usize),
                rest: dihedral_angle(points),
                max_gradient: tuning::MAX_BEND_GRADIENT_RATIO * total_length(&dihedral_gradient(points)),
            }
        };
        let bend = |corners: [u32; 3]| {
            let points @ [a, b, c] = corners.map(|corner| rest[corner as usize]);
            let max_gradient = tuning::MAX_BEND_GRADIENT_RATIO * 2.0 * (1.0 / (b - a).norm() + 1.0 / (c - b).norm());
            BendElement {
                corners: corners.map(|corner| range.start + corner as usize),
                rest: bend_vector(points).norm(),
                max_gradient,
            }
        };
        self.dihedrals = intact.map(|hinge| dihedral(hinge.corners)).collect();
        self.bends = vertices.bends(torn).into_iter().map(bend).filter(|bend| bend.max_gradient.is_finite()).collect();
    }

    /// Whether it exerts no forces at all, as with free particles.
    pub fn is_inert(&self) -> bool {
        self.rate_bounds == [0.0; 2] && self.gas.is_none()
    }

    /// Returns bounds on the highest frequency in rad/s and the fastest decay rate in 1/s, for the present positions.
    pub fn max_rates(&self, soft_body: &SoftBodyView, particles: &Particles) -> [f64; 2] {
        let mut squared = self.rate_bounds[0];
        if let Some(gas) = self.gas {
            let (volume, gradient) = volume_and_gradient(soft_body, &particles.positions);
            let (pressure, inv_masses) = (gas.pressure_in(volume), &particles.inv_masses[soft_body.range.clone()]);
            let volume_term: f64 =
                gradient.iter().zip(inv_masses).map(|(area, inv_mass)| area.norm_squared() * inv_mass).sum();
            // The pressure on faces that turn acts as a stiffness of about pressure × the distance around a vertex.
            let rotation_term = gradient
                .iter()
                .zip(inv_masses)
                .map(|(area, inv_mass)| tuning::VERTEX_PERIMETER * area.norm().sqrt() * inv_mass)
                .fold(0.0, f64::max);
            squared += tuning::GAS_STIFFNESS_MARGIN
                * pressure
                * (volume_term / volume.max(tuning::MIN_GAS_VOLUME_RATIO * gas.volume) + rotation_term);
        }
        [squared.sqrt(), self.rate_bounds[1]]
    }

    pub fn add_forces(
        &self,
        soft_body: &SoftBodyView,
        terms: ForceTerms,
        positions: &Vec3Array,
        velocities: &Vec3Array,
        forces: &mut Vec3Array,
    ) {
        self.edges.add_forces(terms, positions, velocities, forces);
        let [stiffness, damping] = terms.coefficients(soft_body.vertices.softness.bending);
        for BendElement { corners, rest, max_gradient } in &self.dihedrals {
            let points = corners.map(|corner| positions.get(corner));
            let gradient = dihedral_gradient(points);
            let scale = (max_gradient / total_length(&gradient)).min(1.0);
            let rate: f64 = (0..4).map(|at| gradient[at].dot(&velocities.get(corners[at]))).sum();
            let error = if stiffness == 0.0 { 0.0 } else { unwrap_near(dihedral_angle(points), *rest) - rest };
            (0..4).for_each(|at| {
                forces.add(corners[at], gradient[at] * (-scale * (stiffness * error + damping * scale * rate)))
            });
        }
        for BendElement { corners, rest, max_gradient } in &self.bends {
            let (points, [velocity_a, velocity_b, velocity_c]) =
                (corners.map(|corner| positions.get(corner)), corners.map(|corner| velocities.get(corner)));
            let (before, after, bend) = (points[1] - points[0], points[2] - points[1], bend_vector(points));
            let scale = (max_gradient / (2.0 / before.norm() + 2.0 / after.norm())).min(1.0);
            // This gives the change of a segment's unit direction when its far end moves.
            let direction_change = |segment: Vec3, by: Vec3| {
                (by - segment * (by.dot(&segment) / (segment.norm_squared() + tuning::ZERO_GUARD)))
                    * (scale / (segment.norm() + tuning::ZERO_GUARD))
            };
            let (mut rate, direction) = (
                direction_change(after, velocity_c - velocity_b) - direction_change(before, velocity_b - velocity_a),
                bend.try_normalize(0.0).unwrap_or_default(),
            );
            if *rest > tuning::MIN_REST_BEND {
                rate = direction * direction.dot(&rate);
            }
            let moment = (bend - direction * *rest) * stiffness + rate * damping;
            let (first, last) = (-direction_change(before, moment), -direction_change(after, moment));
            corners.iter().zip([first, -first - last, last]).for_each(|(&corner, force)| forces.add(corner, force));
        }
        if let Some(gas) = self.gas {
            let (volume, gradient) = volume_and_gradient(soft_body, positions);
            let pressure = match terms {
                ForceTerms::Linear { step, .. } => {
                    let rate: f64 = soft_body
                        .range
                        .clone()
                        .zip(&gradient)
                        .map(|(index, area)| area.dot(&velocities.get(index)))
                        .sum();
                    -step * gas.pressure_in(volume) / volume.max(tuning::MIN_GAS_VOLUME_RATIO * gas.volume) * rate
                }
                _ => gas.pressure_in(volume),
            };
            soft_body.range.clone().zip(gradient).for_each(|(index, area)| forces.add(index, area * pressure));
        }
        for (local_index, (index, target)) in soft_body.range.clone().zip(&self.skin_targets).enumerate() {
            let [stiffness, damping] =
                terms.coefficients(soft_body.vertices.spring_at(local_index).unwrap_or_default());
            forces.add(index, (target - positions.get(index)) * stiffness - velocities.get(index) * damping);
        }
    }

    /// Breaks the edges that are strained too far, which also lets the gas out. Returns whether any broke.
    pub fn tear(&mut self, soft_body: &mut SoftBodyView, positions: &Vec3Array) -> bool {
        let (Some(strain), edges) = (soft_body.vertices.softness.tear_strain, &soft_body.vertices.lattice.edges) else {
            return false;
        };
        let mut has_torn = false;
        for (index, ends) in edges.iter().enumerate() {
            let [a, b] = ends.map(|end| positions.get(soft_body.range.start + end as usize));
            if (b - a).norm_squared()
                > (self.edges.rest_lengths[index] * (1.0 + strain + tuning::TEAR_TOLERANCE)).powi(2)
                && soft_body.torn.get(index) != Some(&true)
            {
                soft_body.torn.resize(edges.len(), false);
                (soft_body.torn[index], self.edges.stiffness[index], self.edges.damping[index], has_torn) =
                    (true, 0.0, 0.0, true);
            }
        }
        if has_torn {
            (self.gas, self.edges.is_uniform, self.is_reusable) = (None, false, false);
            self.build_bend_elements(soft_body);
        }
        has_torn
    }
}

/// Returns the area vector of each vertex: a third of the area of each intact face around it, along that face's normal.
pub fn vertex_areas(soft_body: &SoftBodyView, positions: &Vec3Array) -> Vec<Vec3> {
    let (lattice, mut areas) = (&soft_body.vertices.lattice, vec![Vec3::zeros(); soft_body.range.len()]);
    for (_, triangle) in
        lattice.triangles.iter().enumerate().filter(|(index, _)| lattice.is_intact(*index, &soft_body.torn))
    {
        let [a, b, c] = triangle.map(|corner| positions.get(soft_body.range.start + corner as usize));
        let third = (b - a).cross(&(c - a)) / 6.0;
        triangle.iter().for_each(|&corner| areas[corner as usize] += third);
    }
    areas
}

/// Returns the volume within a closed surface, and its gradient at each vertex.
fn volume_and_gradient(soft_body: &SoftBodyView, positions: &Vec3Array) -> (f64, Vec<Vec3>) {
    (
        enclosed_volume(&soft_body.vertices.lattice.triangles, |index| positions.get(soft_body.range.start + index)),
        vertex_areas(soft_body, positions),
    )
}
