//! What a script can ask of the world as it stands: [`near`], [`overlaps`] and [`cast`].
//!
//! The world's `VolumeIndex` chooses the volumes to test, and each is then compared by its convex pieces.

use super::distance::{distance_between, distance_to_point};
use super::manifold::RawManifold;
use super::posed_piece::{DistanceResult, PosedPiece};
use super::ray::{RayHit, default_decomposition, is_solid};
use super::special_surfaces::is_on_solid_side;
use super::sweep::{Approach, sweep};
use super::tuning;
use crate::base::math::{Pose, Vec3, rotation_between};
use crate::geometry::{Aabb, ConvexPiece, ConvexPieces, Core, ShapeKind};
use crate::world::{Handle, Volume, VolumeBounds, World};
use std::ops::ControlFlow;

/// The convex pieces of a volume. Those of a soft one are made for the query, in the world's coordinates.
enum Pieces<'a> {
    Rigid(&'a ConvexPieces),
    Soft(Box<ConvexPieces>),
}

struct Target<'a> {
    volume: &'a Volume,
    pieces: Pieces<'a>,
    pose: Pose,
}

/// The faces of a soft volume, or else its edges, or else its particles.
fn soft_pieces(volume: &Volume) -> Option<Vec<ConvexPiece>> {
    let (vertices, carrier) = (volume.soft_vertices()?, volume.vertex_transform());
    let (lattice, at) = (&vertices.lattice, |index: u32| vertices.position(&carrier, index as usize));
    let between = |from: Vec3, to: Vec3, radius: f64| {
        let rotation = rotation_between(Vec3::y(), (to - from).try_normalize(0.0).unwrap_or(Vec3::y()));
        ConvexPiece::new(Core::Segment { half_length: 0.5 * (to - from).norm() }, radius)
            .transformed(&Pose { position: 0.5 * (from + to), rotation })
    };
    Some(if !lattice.triangles.is_empty() {
        let intact = lattice
            .triangles
            .iter()
            .enumerate()
            .filter(|(index, _)| lattice.is_intact(*index, &vertices.softness.torn));
        let corners =
            intact.map(|(_, triangle)| triangle.map(at)).filter(|[a, b, c]| (b - a).cross(&(c - a)) != Vec3::zeros());
        corners.map(|corners| ConvexPiece::new(Core::Triangle(corners), vertices.radius)).collect()
    } else if !lattice.edges.is_empty() {
        let intact = lattice.edges.iter().enumerate().filter(|(index, _)| !vertices.is_torn(*index));
        intact.map(|(_, &[from, to])| between(at(from), at(to), vertices.radius)).collect()
    } else {
        (0..vertices.count() as u32)
            .map(|index| between(at(index), at(index), vertices.contact_radius(index as usize)))
            .collect()
    })
}

impl<'a> Target<'a> {
    #[inline]
    fn new(volume: &'a Volume, world: &World) -> Self {
        match soft_pieces(volume) {
            Some(list) => {
                Self { volume, pieces: Pieces::Soft(Box::new(ConvexPieces::loose(list))), pose: Pose::IDENTITY }
            }
            None => Self {
                volume,
                pieces: Pieces::Rigid(volume.shape.pieces(default_decomposition(world))),
                pose: volume.pose(),
            },
        }
    }

    fn pieces(&self) -> &ConvexPieces {
        match &self.pieces {
            Pieces::Rigid(pieces) => pieces,
            Pieces::Soft(pieces) => pieces,
        }
    }

    /// The length that tolerances are relative to.
    fn size(&self) -> f64 {
        self.volume.shape.size.clamp(f64::MIN_POSITIVE, tuning::MAX_RAY_SIZE)
    }

    /// Whether a point lies within one of its closed meshes, or within its skin. Their pieces are only their surfaces.
    fn encloses(&self, point: Vec3) -> bool {
        if let Pieces::Soft(pieces) = &self.pieces {
            return self.volume.lattice().is_closed && winds_around(pieces, point);
        }
        self.volume.shape.has_mesh()
            && self.volume.shape.primitives(self.pose).any(|(part, pose)| {
                matches!(part.kind, ShapeKind::Mesh(_))
                    && part.surface().is_some_and(|surface| surface.contains(pose.to_local(point)))
            })
    }

    fn encloses_part_of(&self, other: &Self) -> bool {
        let corner = |piece: &ConvexPiece| PosedPiece::new(piece, &other.pose).support(Vec3::x());
        let center =
            |piece: &ConvexPiece| 0.5 * (corner(piece) + PosedPiece::new(piece, &other.pose).support(-Vec3::x()));
        let first = other.pieces().list.first();
        first.is_some_and(|piece| !other.volume.shape.is_plane() && self.encloses(center(piece)))
    }

    /// It is zero within the volume, and may be anything greater than `limit` beyond that.
    #[inline]
    fn distance_to(&self, point: Vec3, limit: f64) -> f64 {
        let (pieces, mut nearest) = (self.pieces(), f64::INFINITY);
        pieces.overlapping(
            || Aabb::around(self.pose.to_local(point), Vec3::repeat(limit)),
            |index| nearest = nearest.min(distance_to_point(&pieces.list[index], &self.pose, point, self.size()).0),
        );
        if self.encloses(point) { 0.0 } else { nearest.max(0.0) }
    }

    /// Visits the pairs of pieces that may meet while this volume moves by `shift`.
    fn for_each_pair(&self, other: &Self, shift: Vec3, mut visit: impl FnMut(&ConvexPiece, PosedPiece)) {
        let (own, theirs) = (self.pieces(), other.pieces());
        let (relative, local_shift) =
            (other.pose.to_local_pose(&self.pose), other.pose.rotation.inverse_transform_vector(&shift));
        let mut compare = |index: usize| {
            let mut pair_with = |near: usize| visit(&own.list[index], PosedPiece::new(&theirs.list[near], &other.pose));
            if self.volume.shape.is_plane() {
                return (0..theirs.list.len()).for_each(pair_with);
            }
            theirs.overlapping(|| own.list[index].aabb(&relative).swept(local_shift), &mut pair_with);
        };
        if other.volume.shape.is_plane() {
            return (0..own.list.len()).for_each(compare);
        }
        let back = -self.pose.rotation.inverse_transform_vector(&shift);
        own.overlapping(|| theirs.aabb(&self.pose.to_local_pose(&other.pose)).swept(back), &mut compare);
    }
}

/// Whether triangles wind around a point. The solid angle of each is from Van Oosterom and Strackee 1983, "The Solid Angle
/// of a Plane Triangle".
fn winds_around(pieces: &ConvexPieces, point: Vec3) -> bool {
    let half_angle = |piece: &ConvexPiece| {
        let Core::Triangle(corners) = piece.core else { return 0.0 };
        let [a, b, c] = corners.map(|corner| (corner - point).try_normalize(0.0).unwrap_or_default());
        libm::atan2(a.dot(&b.cross(&c)), 1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
    };
    pieces.list.iter().map(half_angle).sum::<f64>().abs() > std::f64::consts::PI
}

/// The box around a volume, unless it is a plane.
fn aabb_of(volume: &Volume, world: &World) -> Option<Aabb> {
    match volume.soft_vertices() {
        Some(vertices) => Some(volume.aabb().grown(vertices.max_radius())),
        None => {
            (!volume.shape.is_plane()).then(|| volume.shape.pieces(default_decomposition(world)).aabb(&volume.pose()))
        }
    }
}

/// Visits the volumes whose boxes overlap `aabb`, or all volumes without one.
fn for_each_within(world: &World, aabb: Option<Aabb>, mut visit: impl FnMut(Handle, &Volume)) {
    let Some(aabb) = aabb else { return world.volumes.iter().for_each(|(handle, volume)| visit(handle, volume)) };
    let bounds = |volume: &Volume| aabb_of(volume, world).map_or(VolumeBounds::Anywhere, VolumeBounds::Within);
    world.query_index.within(&world.volumes, default_decomposition(world), bounds, &aabb, |slot| {
        let overlaps = |volume: &Volume| aabb_of(volume, world).is_none_or(|own| own.overlaps(&aabb));
        if let Some((handle, volume)) = world.volumes.at(slot).filter(|(_, volume)| overlaps(volume)) {
            visit(handle, volume);
        }
    });
}

/// The volumes whose shapes come within `radius` of a point, nearest first and then by id.
pub fn near(world: &World, point: Vec3, radius: f64, is_wanted: impl Fn(Handle) -> bool) -> Vec<Handle> {
    let mut found = Vec::with_capacity(16);
    for_each_within(world, Some(Aabb::around(point, Vec3::repeat(radius))), |handle, volume| {
        let distance = is_wanted(handle).then(|| Target::new(volume, world).distance_to(point, radius));
        found.extend(distance.filter(|&distance| distance <= radius).map(|distance| (distance, handle)));
    });
    found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
    found.into_iter().map(|(_, handle)| handle).collect()
}

/// The volumes that one overlaps, by id. Those that only touch it do not count.
pub fn overlaps(world: &World, subject: Handle, is_wanted: impl Fn(Handle) -> bool) -> Vec<Handle> {
    let (own, mut found) = (Target::new(&world.volumes[subject], world), Vec::new());
    for_each_within(world, aabb_of(own.volume, world), |handle, volume| {
        if handle == subject || !is_wanted(handle) {
            return;
        }
        let other = Target::new(volume, world);
        let (size, mut is_overlap) = (own.size().min(other.size()), false);
        if own.volume.shape.is_plane() && volume.shape.is_plane() {
            is_overlap = planes_overlap([own.pose, other.pose]);
        } else {
            own.for_each_pair(&other, Vec3::zeros(), |piece, theirs| {
                is_overlap = is_overlap
                    || distance_between(&PosedPiece::new(piece, &own.pose), &theirs, size, 0.0).distance
                        < -tuning::SLOP * size;
            });
        }
        found.extend((is_overlap || own.encloses_part_of(&other) || other.encloses_part_of(&own)).then_some(handle));
    });
    found.sort_unstable_by_key(|handle| handle.id);
    found
}

/// Two half-spaces overlap unless they face each other across a gap.
fn planes_overlap([a, b]: [Pose; 2]) -> bool {
    let up = a.rotation * Vec3::y();
    up.dot(&(b.rotation * Vec3::y())) > tuning::SAME_NORMAL_TOLERANCE - 1.0 || (b.position - a.position).dot(&up) < 0.0
}

/// The first solid volume that one would meet if it moved by `shift` without turning. It must not be a plane.
pub fn cast(world: &World, subject: Handle, shift: Vec3, is_wanted: impl Fn(Handle) -> bool) -> Option<RayHit> {
    let (own, direction) = (Target::new(&world.volumes[subject], world), shift.try_normalize(0.0)?);
    let mut best: Option<RayHit> = None;
    for_each_within(world, aabb_of(own.volume, world).map(|aabb| aabb.swept(shift)), |handle, volume| {
        if handle == subject || !is_solid(volume) || !is_wanted(handle) || world.ignore_each_other([subject, handle]) {
            return;
        }
        let other = Target::new(volume, world);
        let (size, sides) =
            (own.size().min(other.size()), [subject, handle].map(|side| world.components.solid_sides.get(side)));
        own.for_each_pair(&other, shift, |piece, theirs| {
            let reach = best.as_ref().map_or(shift.norm(), |best| best.distance);
            let Some((distance, closest, point)) =
                cast_piece(PosedPiece::new(piece, &own.pose), &theirs, (direction, reach), size)
            else {
                return;
            };
            let admits = |side: Option<&Vec3>, volume: &Volume, outward: Vec3| {
                side.is_none_or(|side| {
                    is_on_solid_side(volume.rotation * side, outward)
                        && closest.distance > -tuning::DEEP_PENETRATION * size
                })
            };
            if admits(sides[0], own.volume, closest.normal)
                && admits(sides[1], volume, -closest.normal)
                && best.as_ref().is_none_or(|best| (distance, handle.id) < (best.distance, best.volume.id))
            {
                best = Some(RayHit { volume: handle, point, normal: -closest.normal, distance });
            }
        });
    });
    best
}

/// How far a piece gets along a direction before it touches `other`, how the two lie then, and where they touch.
fn cast_piece(
    start: PosedPiece,
    other: &PosedPiece,
    (direction, reach): (Vec3, f64),
    size: f64,
) -> Option<(f64, DistanceResult, Vec3)> {
    let after = |travel: f64| PosedPiece {
        frame: Pose { position: start.frame.position + direction * travel, ..start.frame },
        ..start
    };
    let advance_to_depth = |depth: f64, reach: f64| {
        sweep(reach, |travel, advances| {
            let closest = distance_between(&after(travel), other, size, f64::MAX);
            let (distance, speed) = (closest.distance + depth, closest.normal.dot(&direction));
            let closes = speed > tuning::MIN_CAST_COSINE;
            if closes && (distance < tuning::TOI_TOLERANCE * size || advances == tuning::MAX_RAY_STEPS) {
                return ControlFlow::Break(closest);
            }
            ControlFlow::Continue(Approach { distance, speed: if closes { speed } else { 0.0 }, ..Approach::default() })
        })
    };
    let (travel, closest) = advance_to_depth(0.0, reach)?;
    advance_to_depth(tuning::CAST_GRAZE_DEPTH * tuning::SLOP * size, f64::MAX)?;
    let points = RawManifold::new(&after(travel), other, &closest, closest.distance + tuning::SLOP * size, size).points;
    let middle =
        (!points.is_empty()).then(|| points.iter().map(|point| point.position).sum::<Vec3>() / points.len() as f64);
    Some((travel, closest, middle.unwrap_or_else(|| after(travel).support(closest.normal))))
}
