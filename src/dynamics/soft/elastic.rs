//! All that a soft volume's vertices feel of each other, and how short a step that needs.
//!
//! A fold, a bend and the gas each resist one measure C of the places, with the force −(k·C + c·C′)·∇C.

use super::edges::{Edges, Terms};
use super::swarm::{Member, Swarm};
use super::vectors::Vectors;
use crate::geometry::enclosed;
use crate::math::{Vec3, unwrap_near};
use crate::world::{Gas, Handle, World, bend_of, fold_of};
use std::collections::BTreeMap;

/// As faces collapse, the gradient of their angle grows without bound. It is cut off at this many times its rest value.
const STEEPEST: f64 = 1.5;

/// Two faces at an edge, or two segments at a vertex.
struct Joint<const N: usize> {
    corners: [usize; N],
    rest: f64,
    /// The most that the gradient may be long, summed over the corners.
    steepest: f64,
}

pub struct Elastic {
    edges: Edges,
    folds: Vec<Joint<4>>,
    bends: Vec<Joint<3>>,
    pub gas: Option<Gas>,
    /// For a skin, where each vertex belongs.
    pub goals: Vec<Vec3>,
    /// Bounds on the square of the fastest frequency and on the fastest decay, apart from the gas.
    bounds: [f64; 2],
    /// Whether it is as the next frame would make it, unless the volume is disturbed.
    is_reusable: bool,
}

/// The last frame's, for each volume and the index of its first vertex. A copy starts empty.
#[derive(Default)]
pub struct Spares(BTreeMap<(Handle, usize), Elastic>);

impl Clone for Spares {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Spares {
    pub fn keep(&mut self, member: &Member, elastic: Elastic) {
        self.0.extend(elastic.is_reusable.then_some(((member.handle, member.range.start), elastic)));
    }

    pub fn take(&mut self, member: &Member) -> Option<Elastic> {
        self.0.remove(&(member.handle, member.range.start))
    }

    pub fn forget_disturbed(&mut self, world: &World) {
        self.0.retain(|&(handle, _), _| world.volumes.get(handle).is_some_and(|volume| !volume.is_disturbed));
    }
}

fn fold_gradient([first, second, from, to]: [Vec3; 4]) -> [Vec3; 4] {
    let (edge, over_square) = (to - from, |normal: Vec3| normal / (normal.norm_squared() + 1e-200));
    let (a, b) = (over_square((first - from).cross(&(first - to))), over_square((second - to).cross(&(second - from))));
    let length = edge.norm() + 1e-200;
    let at_end = |other: Vec3| (a * (first - other).dot(&edge) + b * (second - other).dot(&edge)) / length;
    [a * length, b * length, at_end(to), -at_end(from)]
}

fn steepness(gradient: &[Vec3]) -> f64 {
    gradient.iter().map(Vec3::norm).sum()
}

impl Terms {
    /// The elastic part, and the factor of the rate, for a spring that is off by `error`.
    fn of(self, [stiffness, damping]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::All => [stiffness, damping],
            Self::Elastic => [stiffness, 0.0],
            Self::Linear { lag, .. } => [0.0, damping + lag * stiffness],
        }
    }
}

impl Elastic {
    pub fn new(member: &Member, swarm: &Swarm, rod: [f64; 2]) -> Self {
        let (vertices, first) = (member.vertices, member.range.start);
        let goals =
            vertices.envelope.iter().flat_map(|_| member.range.clone().map(|index| swarm.places.get(index))).collect();
        let mut made = Self {
            edges: Edges::new(member, rod),
            folds: Vec::new(),
            bends: Vec::new(),
            gas: vertices.softness.gas,
            goals,
            bounds: [0.0; 2],
            is_reusable: rod == [0.0; 2] && vertices.envelope.is_none() && !vertices.lattice.edges.is_empty(),
        };
        made.find_joints(member);
        if vertices.lattice.edges.is_empty() && made.goals.is_empty() {
            return made;
        }
        // Gershgorin: no eigenvalue exceeds the greatest sum of the magnitudes in a row.
        let mut sums = vec![[0.0; 2]; vertices.count()];
        let mut add = |vertex: usize, spring: [f64; 2], factor: f64| {
            (0..2).for_each(|kind| sums[vertex][kind] += spring[kind] * factor)
        };
        for (index, ends) in vertices.lattice.edges.iter().enumerate() {
            ends.iter()
                .for_each(|&end| add(end as usize, [made.edges.stiffness[index], made.edges.damping[index]], 2.0));
        }
        let joints = made
            .folds
            .iter()
            .map(|it| (&it.corners[..], it.steepest))
            .chain(made.bends.iter().map(|it| (&it.corners[..], it.steepest)));
        // The gradients sum to zero, so none is more than half of their total length.
        joints.for_each(|(corners, steepest)| {
            corners.iter().for_each(|&corner| add(corner - first, vertices.softness.bending, 0.5 * steepest * steepest))
        });
        (0..made.goals.len()).for_each(|vertex| add(vertex, vertices.spring_at(vertex).unwrap_or_default(), 1.0));
        made.bounds = [0, 1].map(|kind| {
            sums.iter()
                .zip(&swarm.inverse_masses[first..])
                .map(|(sum, inverse)| sum[kind] * inverse)
                .fold(0.0, f64::max)
        });
        made
    }

    fn find_joints(&mut self, Member { vertices, range, torn, .. }: &Member) {
        let (rest, lattice) = (&vertices.softness.rest, &vertices.lattice);
        if vertices.softness.bending == [0.0; 2] {
            return;
        }
        let whole = lattice
            .hinges()
            .iter()
            .filter(|hinge| hinge.triangles.iter().all(|&at| lattice.is_whole(at as usize, torn)));
        let fold = |corners: [u32; 4]| {
            let points = corners.map(|corner| rest[corner as usize]);
            Joint {
                corners: corners.map(|corner| range.start + corner as usize),
                rest: fold_of(points),
                steepest: STEEPEST * steepness(&fold_gradient(points)),
            }
        };
        let bend = |corners: [u32; 3]| {
            let points @ [a, b, c] = corners.map(|corner| rest[corner as usize]);
            let steepest = STEEPEST * 2.0 * (1.0 / (b - a).norm() + 1.0 / (c - b).norm());
            Joint {
                corners: corners.map(|corner| range.start + corner as usize),
                rest: bend_of(points).norm(),
                steepest,
            }
        };
        self.folds = whole.map(|hinge| fold(hinge.corners)).collect();
        self.bends = vertices.bends(torn).into_iter().map(bend).filter(|bend| bend.steepest.is_finite()).collect();
    }

    pub fn is_slack(&self) -> bool {
        self.bounds == [0.0; 2] && self.gas.is_none()
    }

    /// The highest frequency in rad/s and the fastest decay in 1/s that it can have, as it is now.
    pub fn rates(&self, member: &Member, swarm: &Swarm) -> [f64; 2] {
        let mut squared = self.bounds[0];
        if let Some(gas) = self.gas {
            let (volume, gradient) = expansion(member, &swarm.places);
            let (pressure, inverse_masses) = (gas.pressure_in(volume), &swarm.inverse_masses[member.range.clone()]);
            let swelling: f64 =
                gradient.iter().zip(inverse_masses).map(|(area, inverse)| area.norm_squared() * inverse).sum();
            // The pressure on faces that turn acts as a stiffness of about pressure × the distance around a vertex.
            let turning = gradient
                .iter()
                .zip(inverse_masses)
                .map(|(area, inverse)| 3.0 * area.norm().sqrt() * inverse)
                .fold(0.0, f64::max);
            squared += 2.0 * pressure * (swelling / volume.max(0.05 * gas.volume) + turning);
        }
        [squared.sqrt(), self.bounds[1]]
    }

    pub fn add_forces(&self, member: &Member, terms: Terms, places: &Vectors, speeds: &Vectors, forces: &mut Vectors) {
        self.edges.add_forces(terms, places, speeds, forces);
        let [stiffness, damping] = terms.of(member.vertices.softness.bending);
        for Joint { corners, rest, steepest } in &self.folds {
            let points = corners.map(|corner| places.get(corner));
            let gradient = fold_gradient(points);
            let scale = (steepest / steepness(&gradient)).min(1.0);
            let rate: f64 = (0..4).map(|at| gradient[at].dot(&speeds.get(corners[at]))).sum();
            let error = if stiffness == 0.0 { 0.0 } else { unwrap_near(fold_of(points), *rest) - rest };
            (0..4).for_each(|at| {
                forces.add(corners[at], gradient[at] * (-scale * (stiffness * error + damping * scale * rate)))
            });
        }
        for Joint { corners, rest, steepest } in &self.bends {
            let (points, [slow, middle, fast]) =
                (corners.map(|corner| places.get(corner)), corners.map(|corner| speeds.get(corner)));
            let (before, after, bend) = (points[1] - points[0], points[2] - points[1], bend_of(points));
            let scale = (steepest / (2.0 / before.norm() + 2.0 / after.norm())).min(1.0);
            // How a segment's direction changes with its far end.
            let turned = |segment: Vec3, by: Vec3| {
                (by - segment * (by.dot(&segment) / (segment.norm_squared() + 1e-200)))
                    * (scale / (segment.norm() + 1e-200))
            };
            let (mut rate, way) = (
                turned(after, fast - middle) - turned(before, middle - slow),
                bend.try_normalize(0.0).unwrap_or_default(),
            );
            if *rest > 1e-6 {
                rate = way * way.dot(&rate);
            }
            let moment = (bend - way * *rest) * stiffness + rate * damping;
            let (first, last) = (-turned(before, moment), -turned(after, moment));
            corners.iter().zip([first, -first - last, last]).for_each(|(&corner, force)| forces.add(corner, force));
        }
        if let Some(gas) = self.gas {
            let (volume, gradient) = expansion(member, places);
            let push = match terms {
                Terms::Linear { lag, .. } => {
                    let rate: f64 =
                        member.range.clone().zip(&gradient).map(|(index, area)| area.dot(&speeds.get(index))).sum();
                    -lag * gas.pressure_in(volume) / volume.max(0.05 * gas.volume) * rate
                }
                _ => gas.pressure_in(volume),
            };
            member.range.clone().zip(gradient).for_each(|(index, area)| forces.add(index, area * push));
        }
        for (own, (index, goal)) in member.range.clone().zip(&self.goals).enumerate() {
            let [stiffness, damping] = terms.of(member.vertices.spring_at(own).unwrap_or_default());
            forces.add(index, (goal - places.get(index)) * stiffness - speeds.get(index) * damping);
        }
    }

    /// Breaks the edges that are strained too far, which lets the gas out. Returns whether there were any.
    pub fn tear(&mut self, member: &mut Member, places: &Vectors) -> bool {
        let (Some(strain), edges) = (member.vertices.softness.tear, &member.vertices.lattice.edges) else {
            return false;
        };
        let mut has_torn = false;
        for (index, ends) in edges.iter().enumerate() {
            let [a, b] = ends.map(|end| places.get(member.range.start + end as usize));
            if (b - a).norm_squared() > (self.edges.lengths[index] * (1.0 + strain + 1e-12)).powi(2)
                && member.torn.get(index) != Some(&true)
            {
                member.torn.resize(edges.len(), false);
                (member.torn[index], self.edges.stiffness[index], self.edges.damping[index], has_torn) =
                    (true, 0.0, 0.0, true);
            }
        }
        if has_torn {
            (self.gas, self.edges.is_even, self.is_reusable) = (None, false, false);
            self.find_joints(member);
        }
        has_torn
    }
}

/// A third of the area of each whole face, along its normal, at each of its corners.
pub fn vertex_areas(member: &Member, places: &Vectors) -> Vec<Vec3> {
    let (lattice, mut areas) = (&member.vertices.lattice, vec![Vec3::zeros(); member.range.len()]);
    for (_, triangle) in
        lattice.triangles.iter().enumerate().filter(|(index, _)| lattice.is_whole(*index, &member.torn))
    {
        let [a, b, c] = triangle.map(|corner| places.get(member.range.start + corner as usize));
        let third = (b - a).cross(&(c - a)) / 6.0;
        triangle.iter().for_each(|&corner| areas[corner as usize] += third);
    }
    areas
}

/// The volume within a closed surface, and its gradient.
fn expansion(member: &Member, places: &Vectors) -> (f64, Vec<Vec3>) {
    (
        enclosed(&member.vertices.lattice.triangles, |index| places.get(member.range.start + index)),
        vertex_areas(member, places),
    )
}
