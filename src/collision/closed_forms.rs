//! The distances between cores that need no search. `distance.rs` chooses among them.
//!
//! Two cuboids take the separating axis test (SAT): Gottschalk, Lin and Manocha 1996, "OBBTree: A Hierarchical Structure
//! for Rapid Interference Detection".

use super::posed_piece::{DistanceResult, PosedPiece};
use super::tuning;
use crate::base::math::{Mat3, Pose, Vec3};
use crate::geometry::Core;

pub fn from_half_space(plane: &PosedPiece, other: &PosedPiece) -> DistanceResult {
    let normal = plane.frame.rotation * Vec3::y();
    let lowest = other.support(-normal);
    DistanceResult { distance: (lowest - plane.frame.position).dot(&normal), normal, witness: Some(lowest) }
}

/// A unit normal of a polygon, on the side from which its corners run counter-clockwise. It is `None` for a point or a
/// segment.
pub fn polygon_normal(corners: &[Vec3]) -> Option<Vec3> {
    (2..corners.len())
        .map(|last| (corners[last - 1] - corners[0]).cross(&(corners[last] - corners[0])))
        .sum::<Vec3>()
        .try_normalize(0.0)
}

/// Whether the projection of `point` onto a triangle's plane lies inside the triangle.
pub fn projects_inside(&[a, b, c]: &[Vec3; 3], point: Vec3) -> bool {
    let face = (b - a).cross(&(c - a));
    [[a, b], [b, c], [c, a]].iter().all(|[from, to]| (to - from).cross(&(point - from)).dot(&face) >= 0.0)
}

/// The vector to `point` from the nearest point of a segment.
pub fn from_segment(point: Vec3, [from, to]: [Vec3; 2]) -> Vec3 {
    point - from.lerp(&to, ((point - from).dot(&(to - from)) / (to - from).norm_squared()).clamp(0.0, 1.0))
}

/// The distance from a core to a point, or `None` if that core has no closed form.
pub fn to_point(core: &Core, frame: &Pose, point: Vec3) -> Option<DistanceResult> {
    let apart = |offset: Vec3| (offset.norm(), offset.try_normalize(0.0).unwrap_or(Vec3::x()));
    if let Core::Point = core {
        let (distance, normal) = apart(point - frame.position);
        return Some(DistanceResult { distance, normal, witness: Some(point) });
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
        Core::Cone { radius, half_height } => {
            // In the half-plane through the axis and the point, the cone is a triangle.
            let (_, out) = apart(Vec3::new(local.x, 0.0, local.z));
            let (apex, corner) = (Vec3::y() * *half_height, out * *radius - Vec3::y() * *half_height);
            let slant = (out * 2.0 * *half_height + Vec3::y() * *radius).normalize();
            match ((local - apex).dot(&slant), -local.y - half_height) {
                (side, base) if side <= 0.0 && base <= 0.0 => {
                    if side > base {
                        (side, slant)
                    } else {
                        (base, -Vec3::y())
                    }
                }
                (_, base) if base > 0.0 && local.dot(&out) <= *radius => (base, -Vec3::y()),
                _ => apart(from_segment(local, [apex, corner])),
            }
        }
        Core::Triangle(corners) => {
            let [a, b, c] = *corners;
            let face = (b - a).cross(&(c - a)).normalize();
            let edges = [[a, b], [b, c], [c, a]];
            if projects_inside(corners, local) {
                let height = (local - a).dot(&face);
                (height.abs(), face * 1f64.copysign(height))
            } else {
                let from_edge = |edge: [Vec3; 2]| from_segment(local, edge);
                apart(edges.map(from_edge).into_iter().min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))?)
            }
        }
        _ => return None,
    };
    Some(DistanceResult { distance, normal: frame.rotation * normal, witness: Some(point) })
}

/// The distance between two segments, or `None` if they meet and so give no normal. See Ericson 2005, "Real-Time
/// Collision Detection", section 5.1.9.
pub fn between_segments(half_a: f64, a: &Pose, half_b: f64, b: &Pose, size: f64) -> Option<DistanceResult> {
    let (u, v, offset) = (a.rotation * Vec3::y(), b.rotation * Vec3::y(), b.position - a.position);
    let (cosine, along_u, along_v) = (u.dot(&v), offset.dot(&u), offset.dot(&v));
    let within = |at: f64, half: f64| at.max(-half).min(half);
    // The closest points of the two lines come first. For parallel lines, any point does.
    let sine_squared = u.cross(&v).norm_squared();
    let on_a =
        if sine_squared > f64::EPSILON { within((along_u - cosine * along_v) / sine_squared, half_a) } else { 0.0 };
    let on_b = within(cosine * on_a - along_v, half_b);
    let on_a = within(cosine * on_b + along_u, half_a);
    let normal = (offset + v * on_b - u * on_a).try_normalize(tuning::SAME_DISTANCE_TOLERANCE * size)?;
    let distance = offset.dot(&normal) - half_a * u.dot(&normal).abs() - half_b * v.dot(&normal).abs();
    Some(DistanceResult { distance, normal, witness: Some(b.position + v * on_b) })
}

/// The distance from a cuboid to a core whose nearest point lies over one of its faces, as on a floor. It also gives a
/// lower bound where that is beyond `limit`, and otherwise returns `None`.
pub fn over_face(half: &Vec3, frame: &Pose, other: &PosedPiece, size: f64, limit: f64) -> Option<DistanceResult> {
    let center = frame.to_local(other.frame.position);
    let axis = (center.abs() - half).imax();
    let normal = frame.rotation * Vec3::ith(axis, 1f64.copysign(center[axis]));
    let nearest = other.support(-normal);
    let local = frame.to_local(nearest);
    let distance = local[axis] * 1f64.copysign(center[axis]) - half[axis];
    let [first, second] = [(axis + 1) % 3, (axis + 2) % 3];
    let room = (half[first] - local[first].abs()).min(half[second] - local[second].abs());
    let is_over = room >= 0.0;
    (distance > limit || (is_over && distance >= -max_face_depth(room, size))).then_some(DistanceResult {
        distance,
        normal,
        witness: Some(nearest),
    })
}

/// How deep a point may lie under a face and still be pushed out through it, given its `room` to the face's border.
fn max_face_depth(room: f64, size: f64) -> f64 {
    room.min(tuning::MAX_TRACKED_DEPTH * size)
}

/// The same as `over_face`, for the flat end of a cylinder or a cone. Any other core gives `None`.
#[inline]
pub fn over_cap(core: &Core, frame: &Pose, other: &PosedPiece, size: f64, limit: f64) -> Option<DistanceResult> {
    let (&Core::Cylinder { radius, half_height } | &Core::Cone { radius, half_height }) = core else { return None };
    let (axis, offset) = (frame.rotation * Vec3::y(), other.frame.position - frame.position);
    let height = offset.dot(&axis);
    if height.abs() <= half_height || (height > 0.0 && matches!(core, Core::Cone { .. })) {
        return None;
    }
    let normal = axis * 1f64.copysign(height);
    let nearest = other.support(-normal);
    let level = (nearest - frame.position).dot(&normal);
    let (distance, room) = (level - half_height, radius - (nearest - frame.position - normal * level).norm());
    (distance > limit || (room >= 0.0 && distance >= -max_face_depth(room, size))).then_some(DistanceResult {
        distance,
        normal,
        witness: Some(nearest),
    })
}

/// The separating axis test (SAT): returns the best of the six face normals and the nine cross products of edges. For
/// cuboids that are apart, the result can be less than the true distance. A later axis must win by a margin, or a
/// resting box would flicker between normals that differ only by rounding.
pub fn between_cuboids(half_a: &Vec3, a: &Pose, half_b: &Vec3, b: &Pose, size: f64) -> DistanceResult {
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
    for (faces, margin) in order.iter().zip([0.0, tuning::SAT_FACE_BIAS * size]) {
        faces.column_iter().for_each(|axis| consider(axis.into_owned(), margin));
    }
    for (edge_a, edge_b) in (0..3).flat_map(|a| (0..3).map(move |b| (a, b))) {
        if let Some(axis) = Vec3::ith(edge_a, 1.0).cross(&axes.column(edge_b)).try_normalize(tuning::SAT_MIN_EDGE_SINE)
        {
            consider(axis, tuning::SAT_EDGE_BIAS * size);
        }
    }
    DistanceResult { distance: best.0, normal: a.rotation * best.1, witness: None }
}
