//! How far apart two convex pieces are, and in which direction.

use crate::geometry::{Core, Piece, from_parry, to_parry};
use crate::math::{Mat3, Pose, Vec3};
use parry3d_f64::math::Vector;
use parry3d_f64::query::details::contact_support_map_support_map_with_params;
use parry3d_f64::query::gjk::{GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;

/// A piece, with its own frame in the world.
#[derive(Clone, Copy)]
pub struct Posed<'a> {
    pub piece: &'a Piece,
    pub frame: Pose,
}

impl<'a> Posed<'a> {
    /// `pose` is that of its volume.
    pub fn new(piece: &'a Piece, pose: &Pose) -> Self {
        Self { piece, frame: piece.pose_in(pose) }
    }

    pub fn height(&self, direction: Vec3) -> f64 {
        self.piece.height(&self.frame, direction)
    }

    /// Of its core.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.frame.apply(self.piece.core.support(self.frame.rotation.inverse_transform_vector(&direction)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative where they overlap. It is never more than the true distance.
    pub distance: f64,
    /// From the first to the second.
    pub normal: Vec3,
    /// The nearest point of the second's core, where that is known.
    pub witness: Option<Vec3>,
}

impl Gap {
    /// For a gap between cores, which the witness crosses.
    fn flipped(self) -> Self {
        Self {
            normal: -self.normal,
            witness: self.witness.map(|witness| witness - self.normal * self.distance),
            ..self
        }
    }
}

/// `size` is the length that tolerances are measured against. Beyond `limit`, the search may stop at any bound.
pub fn gap(a: &Posed, b: &Posed, size: f64, limit: f64) -> Gap {
    let between_cores = match (&a.piece.core, &b.piece.core) {
        (Core::HalfSpace, _) => from_half_space(a, b),
        (_, Core::HalfSpace) => from_half_space(b, a).flipped(),
        (core, Core::Point) if let Some(found) = to_point(core, &a.frame, b.frame.position) => found,
        (Core::Point, core) if let Some(found) = to_point(core, &b.frame, a.frame.position) => found.flipped(),
        (Core::Cuboid { half: first }, Core::Cuboid { half: second }) => {
            between_cuboids(first, &a.frame, second, &b.frame, size)
        }
        _ => by_gjk(a, b, size, limit + a.piece.rounding + b.piece.rounding),
    };
    Gap { distance: between_cores.distance - a.piece.rounding - b.piece.rounding, ..between_cores }
}

/// The distance from a piece of a volume at `pose` to a point, and the direction in which that grows.
#[inline]
pub fn distance_to(piece: &Piece, pose: &Pose, point: Vec3, size: f64) -> (f64, Vec3) {
    let posed = Posed::new(piece, pose);
    if let Core::HalfSpace = piece.core {
        let normal = posed.frame.rotation * Vec3::y();
        return ((point - posed.frame.position).dot(&normal), normal);
    }
    let searched = || {
        by_gjk(
            &posed,
            &Posed::new(&Piece::new(Core::Point, 0.0), &Pose { position: point, ..Pose::IDENTITY }),
            size,
            f64::MAX,
        )
    };
    let Gap { distance, normal, .. } = to_point(&piece.core, &posed.frame, point).unwrap_or_else(searched);
    (distance - piece.rounding, normal)
}

/// The gap as measured along one given direction.
pub fn gap_along(a: &Posed, b: &Posed, normal: Vec3) -> Gap {
    Gap { distance: -b.height(-normal) - a.height(normal), normal, witness: None }
}

fn from_half_space(plane: &Posed, other: &Posed) -> Gap {
    let normal = plane.frame.rotation * Vec3::y();
    let lowest = other.support(-normal);
    Gap { distance: (lowest - plane.frame.position).dot(&normal), normal, witness: Some(lowest) }
}

/// Whether the foot of `point` on a triangle's plane is inside it.
fn lies_over(&[a, b, c]: &[Vec3; 3], point: Vec3) -> bool {
    let face = (b - a).cross(&(c - a));
    [[a, b], [b, c], [c, a]].iter().all(|[from, to]| (to - from).cross(&(point - from)).dot(&face) >= 0.0)
}

/// For the cores that have a closed form.
fn to_point(core: &Core, frame: &Pose, point: Vec3) -> Option<Gap> {
    let apart = |offset: Vec3| (offset.norm(), offset.try_normalize(0.0).unwrap_or(Vec3::x()));
    if let Core::Point = core {
        let (distance, normal) = apart(point - frame.position);
        return Some(Gap { distance, normal, witness: Some(point) });
    }
    let local = frame.to_local(point);
    let (distance, normal) = match core {
        Core::Segment { half_length } => apart(local - Vec3::y() * local.y.clamp(-half_length, *half_length)),
        Core::Cuboid { half } => {
            let beyond = local.abs() - half;
            let (axis, outside) = (beyond.imax(), beyond.zip_map(&local, |beyond, at| beyond.max(0.0).copysign(at)));
            if beyond[axis] > 0.0 {
                apart(outside)
            } else {
                (beyond[axis], Vec3::ith(axis, 1f64.copysign(local[axis])))
            }
        }
        Core::Cylinder { radius, half_height } => {
            let ((from_axis, out), up) = (apart(Vec3::new(local.x, 0.0, local.z)), Vec3::y() * 1f64.copysign(local.y));
            match (from_axis - radius, local.y.abs() - half_height) {
                (side, cap) if side > 0.0 && cap > 0.0 => apart(out * side + up * cap),
                (side, cap) => {
                    if side > cap {
                        (side, out)
                    } else {
                        (cap, up)
                    }
                }
            }
        }
        Core::Triangle(corners) => {
            let [a, b, c] = *corners;
            let face = (b - a).cross(&(c - a)).normalize();
            let edges = [[a, b], [b, c], [c, a]];
            if lies_over(corners, local) {
                let height = (local - a).dot(&face);
                (height.abs(), face * 1f64.copysign(height))
            } else {
                let from_edge = |[from, to]: [Vec3; 2]| {
                    local
                        - from
                            .lerp(&to, ((local - from).dot(&(to - from)) / (to - from).norm_squared()).clamp(0.0, 1.0))
                };
                apart(edges.map(from_edge).into_iter().min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))?)
            }
        }
        _ => return None,
    };
    Some(Gap { distance, normal: frame.rotation * normal, witness: Some(point) })
}

/// The best of the fifteen separating axes. A later axis must win by a margin, or a resting box would flicker
/// between normals that are equal but for rounding.
fn between_cuboids(half_a: &Vec3, a: &Pose, half_b: &Vec3, b: &Pose, size: f64) -> Gap {
    let relative = a.to_local_pose(b);
    let (axes, offset): (Mat3, _) = (relative.rotation.to_rotation_matrix().into_inner(), relative.position);
    let mut best = (f64::NEG_INFINITY, Vec3::x());
    let mut consider = |axis: Vec3, margin: f64| {
        let distance = offset.dot(&axis).abs() - half_a.dot(&axis.abs()) - half_b.dot(&axes.tr_mul(&axis).abs());
        if distance > best.0 + margin {
            best = (distance, axis * 1f64.copysign(offset.dot(&axis)));
        }
    };
    // The larger box goes first, since its face is the likelier floor.
    let (own, other) = (Mat3::identity(), axes);
    let order = if half_a.norm_squared() >= half_b.norm_squared() { [own, other] } else { [other, own] };
    for (faces, margin) in order.iter().zip([0.0, 2e-4 * size]) {
        faces.column_iter().for_each(|axis| consider(axis.into_owned(), margin));
    }
    for (edge_a, edge_b) in (0..3).flat_map(|a| (0..3).map(move |b| (a, b))) {
        if let Some(axis) = Vec3::ith(edge_a, 1.0).cross(&axes.column(edge_b)).try_normalize(1e-4) {
            consider(axis, 1e-3 * size);
        }
    }
    Gap { distance: best.0, normal: a.rotation * best.1, witness: None }
}

/// A core as parry sees it: measured from `origin`, in units of the tolerance's length.
struct Scaled<'a> {
    posed: &'a Posed<'a>,
    origin: Vec3,
    size: f64,
}

impl SupportMap for Scaled<'_> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        to_parry((self.posed.support(from_parry(direction)) - self.origin) / self.size)
    }
}

fn by_gjk(a: &Posed, b: &Posed, size: f64, limit: f64) -> Gap {
    let middle = |posed: &Posed| {
        if let Core::Triangle(corners) = &posed.piece.core {
            posed.frame.apply(corners.iter().sum::<Vec3>() / 3.0)
        } else {
            posed.frame.position
        }
    };
    let (origin, toward) = (middle(a), (middle(b) - middle(a)).try_normalize(0.0).unwrap_or(Vec3::y()));
    let along = |normal: Vec3, witness: Option<Vec3>| Gap {
        distance: (b.support(-normal) - a.support(normal)).dot(&normal),
        normal,
        witness,
    };
    if !(toward.sum() + a.frame.rotation.w + b.frame.rotation.w).is_finite() {
        return Gap { distance: f64::INFINITY, normal: Vec3::y(), witness: None };
    }
    // Most triangles near a shape are settled by their own plane.
    for (posed, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
        if let Core::Triangle(corners) = &posed.piece.core
            && let Some(normal) = super::patch::normal_of(corners)
        {
            let normal = posed.frame.rotation * normal;
            let by_plane = along(normal * 1f64.copysign(normal.dot(&toward)), None);
            if by_plane.distance > limit {
                return by_plane;
            }
            // So is one that the other's nearest point lies over, or just under.
            let nearest = other.support(by_plane.normal * -sign);
            if by_plane.distance > -0.05 * size && lies_over(corners, posed.frame.to_local(nearest)) {
                let on_second = if sign > 0.0 { nearest } else { nearest + by_plane.normal * by_plane.distance };
                return Gap { witness: Some(on_second), ..by_plane };
            }
        }
    }
    let [first, second] = [a, b].map(|posed| Scaled { posed, origin, size });
    let found = contact_support_map_support_map_with_params(
        &parry3d_f64::math::Pose::IDENTITY,
        &first,
        &second,
        limit / size,
        &mut VoronoiSimplex::new(),
        Some(to_parry(toward)),
    );
    let searched = match found {
        GJKResult::ClosestPoints(_, on_second, normal) => from_parry(normal)
            .try_normalize(0.5)
            .map(|normal| along(normal, Some(origin + from_parry(on_second) * size))),
        GJKResult::NoIntersection(normal)
            if let beyond = along(from_parry(normal), None)
                && beyond.distance > limit =>
        {
            return beyond;
        }
        _ => None,
    };
    // Near a touch the search's direction is poorly determined, and a face's own normal is exact; so any of those that
    // does as well is preferred.
    // At an exact touch it can be any direction at all, so the line of centres is a candidate too.
    let centres = along(toward, None);
    let guess = searched.filter(|found| found.distance >= centres.distance - 1e-5 * size).unwrap_or(centres);
    let faces = [(a, 1.0), (b, -1.0)].into_iter().filter_map(|(posed, sign)| {
        let corners = posed.piece.core.feature(posed.frame.rotation.inverse_transform_vector(&(guess.normal * sign)));
        let normal = posed.frame.rotation * super::patch::normal_of(&corners)?;
        Some(along(normal * 1f64.copysign(normal.dot(&guess.normal)), guess.witness))
    });
    faces
        .max_by(|a, b| a.distance.total_cmp(&b.distance))
        .filter(|face| face.distance >= guess.distance - 1e-5 * size)
        .unwrap_or(guess)
}
