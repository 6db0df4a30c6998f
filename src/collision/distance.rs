//! The signed distance between two convex pieces, and the normal along which it is measured.
//!
//! `tracked_distance` measures the two cores and subtracts their radii. It uses one of `closed_forms.rs` where it can,
//! and otherwise the search in `gjk.rs`.

use super::closed_forms::{
    between_cuboids, between_segments, from_half_space, over_cap, over_face, polygon_normal, projects_inside, to_point,
};
use super::gjk::{DistanceQuery, GjkCache, distance_by_gjk};
use super::posed_piece::{DistanceResult, PosedPiece};
use super::tuning;
use crate::base::math::{Pose, Vec3, map_pair};
use crate::geometry::{ConvexPiece, Core};

/// `size` is the length that tolerances are relative to. If the pieces are more than `limit` apart, the search may stop
/// early and return any lower bound above `limit`.
pub fn distance_between(a: &PosedPiece, b: &PosedPiece, size: f64, limit: f64) -> DistanceResult {
    let query = DistanceQuery { size, limit, tolerance: tuning::POINT_TOLERANCE * size };
    tracked_distance(a, b, query, &mut GjkCache::default())
}

/// The same for two pieces that are measured again and again. `cache` must belong to these two, in this order.
pub fn tracked_distance(a: &PosedPiece, b: &PosedPiece, query: DistanceQuery, cache: &mut GjkCache) -> DistanceResult {
    let (size, core_limit) = (query.size, query.limit + a.piece.radius + b.piece.radius);
    let between_cores = match (&a.piece.core, &b.piece.core) {
        (Core::HalfSpace, _) => from_half_space(a, b),
        (_, Core::HalfSpace) => from_half_space(b, a).flipped(),
        (core, Core::Point) if let Some(found) = to_point(core, &a.frame, b.frame.position) => found,
        (Core::Point, core) if let Some(found) = to_point(core, &b.frame, a.frame.position) => found.flipped(),
        (Core::Cuboid { half: first }, Core::Cuboid { half: second }) => {
            between_cuboids(first, &a.frame, second, &b.frame, size)
        }
        (Core::Segment { half_length: first }, Core::Segment { half_length: second })
            if let Some(found) = between_segments(*first, &a.frame, *second, &b.frame, size) =>
        {
            found
        }
        (Core::Cuboid { half }, _) if let Some(found) = over_face(half, &a.frame, b, size, core_limit) => found,
        (_, Core::Cuboid { half }) if let Some(found) = over_face(half, &b.frame, a, size, core_limit) => {
            found.flipped()
        }
        (core, _) if let Some(found) = over_cap(core, &a.frame, b, size, core_limit) => found,
        (_, core) if let Some(found) = over_cap(core, &b.frame, a, size, core_limit) => found.flipped(),
        _ => between_any([a, b], DistanceQuery { limit: core_limit, ..query }, cache),
    };
    DistanceResult { distance: between_cores.distance - a.piece.radius - b.piece.radius, ..between_cores }
}

/// The distance from a piece of a volume at `pose` to a point, and the direction in which that grows.
#[inline]
pub fn distance_to_point(piece: &ConvexPiece, pose: &Pose, point: Vec3, size: f64) -> (f64, Vec3) {
    let posed = PosedPiece::new(piece, pose);
    if let Core::HalfSpace = piece.core {
        let normal = posed.frame.rotation * Vec3::y();
        return ((point - posed.frame.position).dot(&normal), normal);
    }
    let searched = || {
        let tip = ConvexPiece::new(Core::Point, 0.0);
        let tip = PosedPiece::new(&tip, &Pose { position: point, ..Pose::IDENTITY });
        let query = DistanceQuery { size, limit: f64::MAX, tolerance: tuning::POINT_TOLERANCE * size };
        between_any([&posed, &tip], query, &mut GjkCache::default())
    };
    let DistanceResult { distance, normal, .. } = to_point(&piece.core, &posed.frame, point).unwrap_or_else(searched);
    (distance - piece.radius, normal)
}

/// The separation of two pieces along a given unit `normal`. It is a lower bound on their distance.
pub fn distance_along(a: &PosedPiece, b: &PosedPiece, normal: Vec3) -> DistanceResult {
    DistanceResult { distance: -b.support_distance(-normal) - a.support_distance(normal), normal, witness: None }
}

/// The normal of a triangle's plane, in the world, on the side of `point`.
fn triangle_normal(posed: &PosedPiece, point: Vec3) -> Option<Vec3> {
    let Core::Triangle(corners) = &posed.piece.core else { return None };
    let normal = polygon_normal(corners)?;
    Some(posed.frame.rotation * normal * 1f64.copysign(normal.dot(&(posed.frame.to_local(point) - corners[0]))))
}

fn center_of(posed: &PosedPiece) -> Vec3 {
    match &posed.piece.core {
        Core::Triangle(corners) => posed.frame.apply(corners.iter().sum::<Vec3>() / 3.0),
        Core::Polytope(polytope) => posed.frame.apply(polytope.center),
        Core::Arc { end } => posed.frame.apply(Vec3::x() * end.x),
        _ => posed.frame.position,
    }
}

/// The separation of two cores along a unit `normal`.
fn cores_along([a, b]: [&PosedPiece; 2], normal: Vec3, witness: Option<Vec3>) -> DistanceResult {
    DistanceResult { distance: (b.support(-normal) - a.support(normal)).dot(&normal), normal, witness }
}

/// The distance where a cylinder's side faces the other core along `hint`, which is a direction in the world.
///
/// There the cylinder is its axis grown by its radius, and a search between straight cores is exact and short.
fn beside_cylinder(pieces: [&PosedPiece; 2], hint: Vec3, query: DistanceQuery) -> Option<DistanceResult> {
    let sides = map_pair(pieces, |posed| match posed.piece.core {
        Core::Cylinder { radius, half_height }
            if let axis = posed.frame.rotation * Vec3::y()
                && axis.dot(&hint).abs() < tuning::CYLINDER_SIDE_GUESS_COSINE =>
        {
            Some((Core::Segment { half_length: half_height }, radius, axis))
        }
        _ => None,
    });
    let is_straight = |side: usize| sides[side].is_some() || !pieces[side].piece.core.is_curved();
    if sides.iter().all(Option::is_none) || !is_straight(0) || !is_straight(1) {
        return None;
    }
    let cores = map_pair([0, 1], |side| sides[side].as_ref().map_or(&pieces[side].piece.core, |own| &own.0));
    let radii = map_pair([0, 1], |side| sides[side].as_ref().map_or(0.0, |own| own.1));
    let found = match cores {
        [Core::Segment { half_length: first }, Core::Segment { half_length: second }] => {
            between_segments(*first, &pieces[0].frame, *second, &pieces[1].frame, query.size)?
        }
        _ => {
            let query = DistanceQuery { limit: query.limit + radii[0] + radii[1], ..query };
            distance_by_gjk(pieces, cores, query, &mut GjkCache::default(), || hint)
        }
    };
    // The capsule encloses the cylinder, so its distance is always a lower bound.
    let distance = found.distance - radii[0] - radii[1];
    let is_on_sides = sides.iter().flatten().all(|own| own.2.dot(&found.normal).abs() < tuning::CYLINDER_SIDE_COSINE);
    let witness = found.witness.map(|witness| witness - found.normal * radii[1]);
    (distance > query.limit || (is_on_sides && found.distance > 0.0)).then_some(DistanceResult {
        distance,
        witness,
        ..found
    })
}

/// Near a touch, the direction from a search is poorly determined. A face's own normal is exact, and so is preferred
/// whenever it does as well.
fn snap_to_face(pieces: [&PosedPiece; 2], found: DistanceResult, tolerance: f64) -> DistanceResult {
    let mut best = (found.distance - tolerance, found);
    for (posed, sign) in pieces.into_iter().zip([1.0, -1.0]) {
        let local = posed.frame.rotation.inverse_transform_vector(&found.normal) * sign;
        let face = posed.piece.core.face_normal(local).filter(|face| face.dot(&local) > tuning::FACE_SNAP_COSINE);
        if let Some(along) = face.map(|face| cores_along(pieces, posed.frame.rotation * face * sign, found.witness))
            && along.distance > best.0
        {
            best = (along.distance, along);
        }
    }
    best.1
}

/// The distance between any two bounded cores.
fn between_any(pieces @ [a, b]: [&PosedPiece; 2], query: DistanceQuery, cache: &mut GjkCache) -> DistanceResult {
    let mut guess = None;
    // For most triangles near a shape, the triangle's own plane already gives the answer.
    for (posed, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
        if let Core::Triangle(corners) = &posed.piece.core
            && let Some(normal) = triangle_normal(posed, center_of(other))
        {
            let (by_plane, nearest) = (cores_along(pieces, normal * sign, None), other.support(-normal));
            if by_plane.distance > query.limit {
                return by_plane;
            }
            if by_plane.distance > -tuning::TRIANGLE_FACE_DEPTH * query.size {
                if projects_inside(corners, posed.frame.to_local(nearest)) {
                    let on_second = if sign > 0.0 { nearest } else { nearest + by_plane.normal * by_plane.distance };
                    return DistanceResult { witness: Some(on_second), ..by_plane };
                }
                guess = Some(by_plane.normal);
            }
        }
    }
    if let Some(guess) = guess {
        cache.normal.get_or_insert(a.frame.rotation.inverse_transform_vector(&guess));
    }
    let hint = cache.normal.map(|normal| a.frame.rotation * normal);
    let is_rough =
        |found: &DistanceResult| found.distance > query.limit || query.tolerance > tuning::GJK_TOLERANCE * query.size;
    let snapped = |found: DistanceResult| snap_to_face(pieces, found, tuning::SAME_DISTANCE_TOLERANCE * query.size);
    if let Some(found) = hint.and_then(|hint| beside_cylinder(pieces, hint, query)) {
        cache.normal = Some(a.frame.rotation.inverse_transform_vector(&found.normal));
        return if is_rough(&found) { found } else { snapped(found) };
    }
    let toward = || (center_of(b) - center_of(a)).try_normalize(0.0).unwrap_or(Vec3::y());
    let found = distance_by_gjk(pieces, [&a.piece.core, &b.piece.core], query, cache, toward);
    if is_rough(&found) {
        return found;
    }
    let on_side = if hint.is_none() { beside_cylinder(pieces, found.normal, query) } else { None };
    snapped(on_side.unwrap_or(found))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::rotation_from_vector;
    use crate::geometry::testing::{Random, assert_near, assert_near_vector, at};
    use std::f64::consts::{FRAC_PI_4, SQRT_2};

    fn exact(a: &PosedPiece, b: &PosedPiece) -> DistanceResult {
        distance_between(a, b, 1.0, f64::MAX)
    }

    /// The signed distance is the greatest separation along any direction. This looks for it by brute force.
    fn best_separation(a: &PosedPiece, b: &PosedPiece, start: Vec3, random: &mut Random) -> f64 {
        let mut best = distance_along(a, b, start);
        for trial in 0..100 {
            let other = distance_along(a, b, (best.normal + random.direction() * 2.0 * 0.9f64.powi(trial)).normalize());
            best = if other.distance > best.distance { other } else { best };
        }
        best.distance
    }

    fn are_cuboids(a: &ConvexPiece, b: &ConvexPiece) -> bool {
        matches!((&a.core, &b.core), (Core::Cuboid { .. }, Core::Cuboid { .. }))
    }

    #[test]
    fn points_against_closed_forms() {
        let cuboid = Core::Cuboid { half: Vec3::new(1.0, 2.0, 3.0) };
        let cylinder = Core::Cylinder { radius: 1.0, half_height: 2.0 };
        let triangle = Core::Triangle([Vec3::zeros(), Vec3::x(), Vec3::z()]);
        let cases = [
            (Core::Point, [3.0, 4.0, 0.0], 5.0, [0.6, 0.8, 0.0]),
            (Core::HalfSpace, [7.0, -2.0, 1.0], -2.0, [0.0, 1.0, 0.0]),
            (Core::Segment { half_length: 1.0 }, [2.0, 0.5, 0.0], 2.0, [1.0, 0.0, 0.0]),
            (Core::Segment { half_length: 1.0 }, [3.0, -5.0, 0.0], 5.0, [0.6, -0.8, 0.0]),
            (cuboid.clone(), [4.0, 6.0, 0.0], 5.0, [0.6, 0.8, 0.0]),
            (cuboid, [0.0, 0.0, -2.5], -0.5, [0.0, 0.0, -1.0]),
            (cylinder.clone(), [0.0, 6.0, 4.0], 5.0, [0.0, 0.8, 0.6]),
            (cylinder.clone(), [0.75, 0.0, 0.0], -0.25, [1.0, 0.0, 0.0]),
            (cylinder, [0.0, -1.75, 0.5], -0.25, [0.0, -1.0, 0.0]),
            (triangle.clone(), [0.2, -2.0, 0.2], 2.0, [0.0, -1.0, 0.0]),
            (triangle, [-3.0, 4.0, 0.5], 5.0, [-0.6, 0.8, 0.0]),
            (Core::Cone { radius: 1.0, half_height: 1.0 }, [0.0, 3.0, 0.0], 2.0, [0.0, 1.0, 0.0]),
        ];
        let mut random = Random::new(1);
        for (core, point, distance, normal) in cases {
            let pose = random.pose(5.0);
            let found = distance_to_point(&ConvexPiece::new(core, 0.0), &pose, pose.apply(point.into()), 1.0);
            assert_near(found.0, distance, 1e-9);
            assert_near_vector(found.1, pose.rotation * Vec3::from(normal), 1e-6);
        }
    }

    #[test]
    fn no_direction_separates_two_pieces_better() {
        let mut random = Random::new(2);
        for a in random.pieces() {
            for b in random.pieces().iter().filter(|b| !are_cuboids(&a, b)) {
                let position = random.direction() * 3.0;
                let (a, b) = (PosedPiece::new(&a, &random.pose(0.0)), PosedPiece::new(b, &random.pose_at(position)));
                let found = exact(&a, &b);
                assert_near(distance_along(&a, &b, found.normal).distance, found.distance, 1e-9);
                assert_near(best_separation(&a, &b, found.normal, &mut random), found.distance, 1e-4);
                // The witness lies on the second core, on the side that faces the first.
                let witness = found.witness.unwrap();
                assert_near(witness.dot(&found.normal), b.support(-found.normal).dot(&found.normal), 1e-4);
            }
        }
    }

    #[test]
    fn shallow_overlaps_have_the_depth_that_was_made() {
        let (mut random, mut close) = (Random::new(3), 0);
        for a in random.pieces() {
            for b in random.pieces().iter().filter(|b| !are_cuboids(&a, b)) {
                let position = random.direction() * 3.0;
                let (a, mut b) =
                    (PosedPiece::new(&a, &random.pose(0.0)), PosedPiece::new(b, &random.pose_at(position)));
                let apart = exact(&a, &b);
                b.frame.position -= apart.normal * (apart.distance + 0.01);
                // Moving back separates them, so the depth is at most 0.01.
                let found = exact(&a, &b);
                assert!(found.distance > -0.0101, "{found:?} for {:?} and {:?}", a.piece, b.piece);
                assert_near(distance_along(&a, &b, found.normal).distance, found.distance, 1e-9);
                close += usize::from(found.distance < -0.009);
            }
        }
        // Where sharp corners meet there is a shorter way out, or they even slip past each other.
        assert!(close >= 32, "only {close} of 63 have the full depth");
    }

    #[test]
    fn a_cached_search_agrees_with_a_fresh_one_while_a_piece_rolls_over_another() {
        let mut random = Random::new(8);
        let query = DistanceQuery { size: 1.0, limit: f64::MAX, tolerance: tuning::GJK_TOLERANCE };
        for a in random.pieces() {
            for b in random.pieces().iter().filter(|b| !are_cuboids(&a, b)) {
                let (position, spin) = (random.direction() * 3.0, rotation_from_vector(random.direction() * 0.03));
                let (a, mut b) =
                    (PosedPiece::new(&a, &random.pose(0.0)), PosedPiece::new(b, &random.pose_at(position)));
                let mut cache = GjkCache::default();
                for _ in 0..40 {
                    let (tracked, fresh) = (tracked_distance(&a, &b, query, &mut cache), exact(&a, &b));
                    assert_near(tracked.distance, fresh.distance, 2e-4);
                    b.frame.position -= fresh.normal * (fresh.distance - 0.02);
                    b.frame.rotation = spin * b.frame.rotation;
                }
            }
        }
    }

    #[test]
    fn a_limit_gives_a_lower_bound_beyond_that_limit() {
        let mut random = Random::new(4);
        for a in random.pieces() {
            for b in random.pieces() {
                let position = random.direction() * 4.0;
                let (a, b) = (PosedPiece::new(&a, &random.pose(0.0)), PosedPiece::new(&b, &random.pose_at(position)));
                let bound = distance_between(&a, &b, 1.0, 0.1).distance;
                assert!(bound > 0.1 && bound <= exact(&a, &b).distance + 1e-4, "{bound}");
            }
        }
    }

    #[test]
    fn a_half_space_measures_the_lowest_point_in_either_order() {
        let (mut random, half_space) = (Random::new(5), ConvexPiece::new(Core::HalfSpace, 0.0));
        for piece in random.pieces() {
            let (plane, other) =
                (PosedPiece::new(&half_space, &random.pose(1.0)), PosedPiece::new(&piece, &random.pose(1.0)));
            let up = plane.frame.rotation * Vec3::y();
            let height = -other.support_distance(-up) - plane.frame.position.dot(&up);
            for (found, normal) in [(exact(&plane, &other), up), (exact(&other, &plane), -up)] {
                assert_near(found.distance, height, 1e-12);
                assert_near_vector(found.normal, normal, 1e-12);
            }
        }
    }

    #[test]
    fn sat_finds_crossed_edges() {
        let cube = ConvexPiece::new(Core::Cuboid { half: Vec3::repeat(1.0) }, 0.0);
        let tilted = |axis: Vec3, y| Pose { rotation: rotation_from_vector(axis * FRAC_PI_4), ..at(0.0, y, 0.0) };
        let [a, b] = [tilted(Vec3::x(), 0.0), tilted(Vec3::z(), 3.0)].map(|pose| PosedPiece::new(&cube, &pose));
        assert_near(exact(&a, &b).distance, 3.0 - 2.0 * SQRT_2, 1e-12);
        assert_near_vector(exact(&a, &b).normal, Vec3::y(), 1e-12);
    }

    #[test]
    fn sat_is_exact_for_overlapping_cuboids_and_a_lower_bound_otherwise() {
        let (mut random, mut overlaps) = (Random::new(6), 0);
        let query = DistanceQuery { size: 1.0, limit: f64::MAX, tolerance: tuning::GJK_TOLERANCE };
        for _ in 0..40 {
            let [a, b] = [(); 2].map(|_| ConvexPiece::new(Core::Cuboid { half: random.vector(0.3, 0.8) }, 0.0));
            let [a, b] = [&a, &b].map(|piece| PosedPiece::new(piece, &random.pose(1.0)));
            let (found, gjk) = (exact(&a, &b), between_any([&a, &b], query, &mut GjkCache::default()));
            assert_near(distance_along(&a, &b, found.normal).distance, found.distance, 1e-12);
            assert!(found.distance <= gjk.distance + 1e-4, "{found:?} against {gjk:?}");
            if gjk.distance < 0.0 {
                overlaps += 1;
                assert_near(found.distance, gjk.distance, tuning::SAT_EDGE_BIAS + 1e-4);
            }
        }
        assert!((10..=30).contains(&overlaps), "{overlaps} of the cases overlap");
    }

    #[test]
    fn a_triangle_uses_its_plane_for_a_piece_over_it() {
        let corners = [[-5.0, 0.0, -5.0], [5.0, 0.0, -5.0], [0.0, 0.0, 5.0]].map(Vec3::from);
        let (mut random, triangle) = (Random::new(7), ConvexPiece::new(Core::Triangle(corners), 0.0));
        let floor = PosedPiece::new(&triangle, &Pose::IDENTITY);
        for piece in random.pieces() {
            let above = PosedPiece::new(&piece, &random.pose_at(Vec3::y() * 2.0));
            for (found, normal) in [(exact(&floor, &above), Vec3::y()), (exact(&above, &floor), -Vec3::y())] {
                assert_near(found.distance, -above.support_distance(-Vec3::y()), 1e-12);
                assert_near_vector(found.normal, normal, 1e-12);
            }
        }
    }
}
