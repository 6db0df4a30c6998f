//! The contacts between two meshes, feature by feature. The entry is [`find_contacts`].
//!
//! Two polyhedra first touch where a vertex meets a face, or where two edges cross. Such a pair counts only if each of
//! its features sticks out toward the other. That picks the side of a sheet, and leaves out the edges within a smooth
//! surface, on which things would catch.

use super::manifold::ContactPoint;
use super::tuning;
use crate::base::math::{Mat3, Pose, Vec3, map_pair};
use crate::geometry::{Aabb, Face, NormalCone, Surface};

/// A mesh at its place in the world.
#[derive(Clone, Copy)]
pub struct PosedSurface<'a> {
    pub surface: &'a Surface,
    pub pose: Pose,
    /// Whether it has an inside. Otherwise its faces have two sides.
    pub is_solid: bool,
}

#[derive(Clone, Copy)]
pub struct FeatureContact {
    /// From the first mesh to the second, in the world.
    pub normal: Vec3,
    pub point: ContactPoint,
}

#[derive(Default)]
pub struct SurfaceContacts {
    pub contacts: Vec<FeatureContact>,
    /// A lower bound on the distance between the meshes.
    pub distance: f64,
    /// Whether any two faces pass well through each other.
    are_crossing: bool,
}

impl SurfaceContacts {
    /// Whether the meshes cross, and yet no contact is within `slop` to push them apart.
    pub fn is_unresolved(&self, slop: f64) -> bool {
        self.are_crossing && self.contacts.iter().all(|contact| contact.point.separation > slop)
    }
}

/// A pair of features is a contact if its separation lies between −`max_depth` and `margin`.
#[derive(Clone, Copy)]
pub struct SearchRange {
    pub max_depth: f64,
    pub margin: f64,
}

struct Search<'a> {
    sides: [PosedSurface<'a>; 2],
    /// The rotation and the translation from the frame of each side to that of the other.
    to_other: [(Mat3, Vec3); 2],
    range: SearchRange,
    slop: f64,
    /// The length that a crossing of two faces is judged by, unless their edges are shorter.
    crossing_scale: f64,
    found: SurfaceContacts,
}

/// `size` is the length that tolerances are relative to.
pub fn find_contacts(sides: [PosedSurface; 2], range: SearchRange, size: f64) -> SurfaceContacts {
    let relative = map_pair([0, 1], |side| sides[1 - side].pose.to_local_pose(&sides[side].pose));
    let mut search = Search {
        sides,
        to_other: map_pair(relative, |pose| (pose.rotation.to_rotation_matrix().into_inner(), pose.position)),
        range,
        slop: tuning::SLOP * size,
        crossing_scale: tuning::MAX_FEATURE_DEPTH * size,
        found: SurfaceContacts { distance: f64::INFINITY, ..SurfaceContacts::default() },
    };
    let ([a, b], reach) = (map_pair(sides, |side| side.surface), range.margin.max(range.max_depth));
    let beyond = a.tree.near_pairs(&b.tree, &relative[1], reach, |[first, second], gap| {
        search.compare([&a.faces[first], &b.faces[second]], gap, reach)
    });
    SurfaceContacts { distance: search.found.distance.min(beyond), ..search.found }
}

/// How far a point lies within each side of a face, as seen along its normal.
#[inline]
fn insets(face: &Face, point: Vec3) -> impl Iterator<Item = f64> {
    face.sides.iter().zip(face.corners).map(move |((inward, _), corner)| (point - corner).dot(inward))
}

/// Whether a segment passes through a face, with both of its ends more than `clearance` from it.
fn pierces(face: &Face, [from, to]: [Vec3; 2], clearance: f64) -> bool {
    let [start, end] = map_pair([from, to], |point| (point - face.corners[0]).dot(&face.normal));
    start.min(end) < -clearance
        && start.max(end) > clearance
        && insets(face, from.lerp(&to, start / (start - end))).all(|inset| inset >= 0.0)
}

impl Search<'_> {
    /// Takes a point from the frame of `side` to that of the other.
    #[inline(always)]
    fn carry(&self, side: usize, point: Vec3) -> Vec3 {
        self.to_other[side].0 * point + self.to_other[side].1
    }

    /// Compares a face of each mesh, and the vertices and edges that belong to them. `gap` is that of their boxes.
    fn compare(&mut self, faces: [&Face; 2], mut gap: f64, reach: f64) {
        let carried =
            |side: usize, [a, b, c]: [Vec3; 3]| [self.carry(side, a), self.carry(side, b), self.carry(side, c)];
        let corners = [carried(0, faces[0].corners), carried(1, faces[1].corners)];
        for (corners, face) in [(corners[0], faces[1]), (corners[1], faces[0])] {
            let height = |index: usize| (corners[index] - face.corners[0]).dot(&face.normal);
            let (a, b, c) = (height(0), height(1), height(2));
            gap = gap.max(a.min(b).min(c)).max(-a.max(b).max(c));
        }
        self.found.distance = self.found.distance.min(gap.max(0.0));
        if gap > reach {
            return;
        }
        for side in 0..2 {
            faces[side]
                .vertices
                .iter()
                .for_each(|(point, cone)| self.vertex_on_face(side, *point, cone, faces[1 - side]));
        }
        for (ends, second_cone) in &faces[1].edges {
            let second = map_pair(*ends, |end| self.carry(1, end));
            faces[0].edges.iter().for_each(|(first, cone)| self.edge_on_edge([*first, second], [cone, second_cone]));
        }
        if gap < 0.0 && !self.found.are_crossing {
            self.found.are_crossing = (0..2).any(|side| {
                let edges = (0..3).map(|from| [corners[side][from], corners[side][(from + 1) % 3]]);
                edges.into_iter().any(|ends| {
                    let scale = self.crossing_scale.min((ends[1] - ends[0]).norm());
                    pierces(faces[1 - side], ends, tuning::MIN_CROSSING_FRACTION * scale)
                })
            });
        }
    }

    /// `vertex` belongs to `side`, and `face` to the other.
    fn vertex_on_face(&mut self, side: usize, vertex: Vec3, cone: &NormalCone, face: &Face) {
        let point = self.carry(side, vertex);
        let (height, own_normal) =
            ((point - face.corners[0]).dot(&face.normal), self.to_other[1 - side].0 * face.normal);
        for &sign in if self.sides[1 - side].is_solid { &[1.0][..] } else { &[1.0, -1.0] } {
            let (separation, normal) = (height * sign, face.normal * sign);
            // Under a valley or over a gentle ridge, a point may lie across from neither of the two faces.
            let slack = |&(inward, beyond): &(Vec3, Option<Vec3>)| match beyond {
                Some(beyond) if beyond.dot(&normal) >= beyond.dot(&inward).min(0.0) => {
                    self.slop + (-separation).max(tuning::NORMAL_CONE_SLOPE * separation)
                }
                _ => tuning::SHARP_EDGE_SLACK * self.slop,
            };
            if (-self.range.max_depth..=self.range.margin).contains(&separation)
                && insets(face, point).zip(&face.sides).all(|(inset, side)| inset >= -slack(side))
                && cone.holds(own_normal * -sign, tuning::NORMAL_CONE_SLOPE, self.sides[side].is_solid)
            {
                self.add(1 - side, point - normal * separation, normal, separation);
            }
        }
    }

    /// Both edges are given in the frame of the first mesh.
    fn edge_on_edge(&mut self, [[a, b], [c, d]]: [[Vec3; 2]; 2], cones: [&NormalCone; 2]) {
        let (u, v, offset) = (b - a, d - c, c - a);
        let across = u.cross(&v);
        let (area_squared, lengths_squared) = (across.norm_squared(), [u.norm_squared(), v.norm_squared()]);
        if area_squared <= tuning::PARALLEL_EDGE_SINE.powi(2) * lengths_squared[0] * lengths_squared[1] {
            return;
        }
        let shares = map_pair([v, u], |other| offset.cross(&other).dot(&across) / area_squared);
        let is_within = |side: usize| {
            let overshoot = (-shares[side]).max(shares[side] - 1.0).max(0.0);
            overshoot * overshoot * lengths_squared[side] <= self.slop * self.slop
        };
        if !(is_within(0) && is_within(1)) {
            return;
        }
        let (unit, [first, second]) = (across / area_squared.sqrt(), map_pair(self.sides, |side| side.is_solid));
        for normal in [unit, -unit] {
            let separation = offset.dot(&normal);
            if (-self.range.max_depth..=self.range.margin).contains(&separation)
                && cones[0].holds(normal, tuning::NORMAL_CONE_SLOPE, first)
                && cones[1].holds(self.to_other[0].0 * -normal, tuning::NORMAL_CONE_SLOPE, second)
            {
                self.add(0, a + u * shares[0], normal, separation);
            }
        }
    }

    /// Adds a contact at a `point` of one side, whose `normal` leads out of that side. Both are in its frame.
    fn add(&mut self, side: usize, point: Vec3, normal: Vec3, separation: f64) {
        // The far sides of two thin walls look like an overlap, but the way from one to the other leaves the walls.
        let ends = [point, point + normal * separation];
        let leaves = |own: usize, ends: [Vec3; 2]| {
            let PosedSurface { surface, is_solid, .. } = self.sides[own];
            is_solid
                && surface.tree.any_within(&Aabb::of(ends), |face| pierces(&surface.faces[face], ends, 0.1 * self.slop))
        };
        if separation < -self.slop
            && (leaves(side, ends) || leaves(1 - side, map_pair(ends, |end| self.carry(side, end))))
        {
            return;
        }
        let pose = &self.sides[side].pose;
        self.found.distance = self.found.distance.min(separation);
        self.found.contacts.push(FeatureContact {
            normal: pose.rotation * if side == 0 { normal } else { -normal },
            point: ContactPoint { position: pose.apply(point + normal * (0.5 * separation)), separation },
        });
    }
}
