//! The signed distance between any two bounded cores, by [`distance_by_gjk`].
//!
//! The signed distance is the greatest separation along any direction. GJK searches for that direction: Gilbert,
//! Johnson and Keerthi 1988, "A Fast Procedure for Computing the Distance Between Complex Objects in Three-Dimensional
//! Space". It starts from the simplex in a [`GjkCache`], so a pair that has hardly moved takes one or two iterations.
//!
//! GJK needs a gap. Cores that touch or overlap are therefore shifted apart along the best direction so far, and the
//! search is repeated. No such round lowers the separation. Only a deep overlap, which may have a shorter way out
//! elsewhere, goes to parry's expanding polytope algorithm (EPA).

use super::posed_piece::{DistanceResult, PosedPiece};
use super::simplex::{Simplex, SimplexVertex};
use super::tuning;
use crate::base::math::{Mat3, Vec3};
use crate::geometry::{Core, from_parry, to_parry};
use parry3d_f64::math::Vector;
use parry3d_f64::query::details::contact_support_map_support_map_with_params;
use parry3d_f64::query::gjk::{GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;

/// Where the last search between two cores ended. Its points lie on the cores, so they stay valid at any poses.
#[derive(Clone, Copy, Debug, Default)]
pub struct GjkCache {
    /// In the frame of the first core.
    pub normal: Option<Vec3>,
    ends: [[Vec3; 2]; 3],
    count: usize,
}

/// What a search for a distance needs to know. All are lengths.
#[derive(Clone, Copy)]
pub struct DistanceQuery {
    /// The length that thresholds are relative to.
    pub size: f64,
    /// Beyond this distance, any lower bound that is beyond it too will do.
    pub limit: f64,
    /// How far the result may fall short of the true distance.
    pub tolerance: f64,
}

/// Two cores in the frame of the first, with the best direction found so far.
struct Search<'a> {
    cores: [&'a Core; 2],
    rotation: Mat3,
    position: Vec3,
    query: DistanceQuery,
    simplex: Simplex,
    normal: Vec3,
    separation: f64,
    /// A point of the second core, in its own frame.
    witness: Vec3,
}

impl Search<'_> {
    #[inline(always)]
    fn vertex(&self, ends: [Vec3; 2]) -> SimplexVertex {
        SimplexVertex { ends, difference: self.rotation * ends[1] + self.position - ends[0] }
    }

    /// The points of the two cores that are closest along `normal`.
    #[inline(always)]
    fn support(&self, normal: Vec3) -> SimplexVertex {
        self.vertex([self.cores[0].support(normal), self.cores[1].support(-self.rotation.tr_mul(&normal))])
    }

    /// Runs GJK with the second core moved by `shift`. Returns whether it converged, which it cannot in an overlap.
    fn run(&mut self, shift: Vec3) -> bool {
        let mut last_distance = f64::INFINITY;
        for _ in 0..tuning::MAX_GJK_ITERATIONS {
            let Some(closest) = self.simplex.reduce(shift) else { return false };
            let distance = closest.norm();
            if distance.is_nan() || distance <= tuning::GJK_MIN_DISTANCE * self.query.size {
                return false;
            }
            let normal = closest * (1.0 / distance);
            let next = self.support(normal);
            let separation = next.difference.dot(&normal);
            let has_converged = distance - separation - shift.dot(&normal) <= self.query.tolerance;
            if separation > self.separation || has_converged {
                (self.normal, self.separation) = (normal, separation);
            }
            // The distance falls in every iteration, until rounding error takes over.
            if has_converged || separation > self.query.limit || distance >= last_distance {
                self.witness = self.simplex.witness();
                return true;
            }
            last_distance = distance;
            self.simplex.push(next);
        }
        false
    }

    /// Improves the direction until it settles. Returns whether it did, and so has a witness.
    fn settle(&mut self, is_warm: bool) -> bool {
        let (size, mut has_converged) = (self.query.size, false);
        for round in 0..tuning::MAX_GJK_ROUNDS {
            let has_gap = self.separation > tuning::GJK_MIN_GAP * size || (round == 0 && !is_warm);
            let (start, shift) = (self.normal, if has_gap { 0.0 } else { tuning::GJK_GAP * size - self.separation });
            has_converged = self.run(start * shift);
            if !has_converged {
                self.simplex.clear();
                self.simplex.push(self.support(self.normal));
            } else if self.separation > self.query.limit
                || ((self.normal - start) * shift).norm_squared() < tuning::GJK_GAP * size * self.query.tolerance
            {
                break;
            }
        }
        has_converged
    }
}

/// The distance between the cores of two pieces. `guess` gives a first direction in the world, if the cache has none.
/// The distance is measured along the normal, which makes it a lower bound even where the search was inexact.
pub fn distance_by_gjk(
    [a, b]: [&PosedPiece; 2],
    cores: [&Core; 2],
    query: DistanceQuery,
    cache: &mut GjkCache,
    guess: impl FnOnce() -> Vec3,
) -> DistanceResult {
    let (relative, is_warm) = (a.frame.to_local_pose(&b.frame), cache.normal.is_some());
    let mut search = Search {
        cores,
        rotation: relative.rotation.to_rotation_matrix().into_inner(),
        position: relative.position,
        query,
        simplex: Simplex::default(),
        normal: cache.normal.unwrap_or_else(|| a.frame.rotation.inverse_transform_vector(&guess())),
        separation: 0.0,
        witness: Vec3::zeros(),
    };
    let first = search.support(search.normal);
    (search.separation, search.witness) = (first.difference.dot(&search.normal), first.ends[1]);
    if !search.separation.is_finite() {
        return DistanceResult { distance: f64::INFINITY, normal: Vec3::y(), witness: None };
    }
    let mut has_settled = search.separation > query.limit;
    if !has_settled {
        cache.ends[..cache.count].iter().for_each(|&ends| search.simplex.push(search.vertex(ends)));
        if cache.count == 0 {
            search.simplex.push(first);
        }
        has_settled = search.settle(is_warm);
        cache.count = search.simplex.vertices().len();
        cache.ends.iter_mut().zip(search.simplex.vertices()).for_each(|(ends, vertex)| *ends = vertex.ends);
    }
    cache.normal = Some(search.normal);
    let found = DistanceResult {
        distance: search.separation,
        normal: a.frame.rotation * search.normal,
        witness: Some(b.frame.apply(search.witness)),
    };
    let max_depth = if is_warm { tuning::MAX_TRACKED_DEPTH } else { tuning::MAX_UNTRACKED_DEPTH } * query.size;
    if has_settled && found.distance > -max_depth {
        return found;
    }
    let best = by_epa(&search).filter(|(_, distance, _)| *distance > found.distance + query.tolerance);
    best.map_or(found, |(normal, distance, witness)| {
        *cache = GjkCache { normal: Some(normal), ..GjkCache::default() };
        DistanceResult { distance, normal: a.frame.rotation * normal, witness: Some(a.frame.apply(witness)) }
    })
}

/// One core of a search for parry, centred on the second and in units of the size, because parry's tolerances are
/// absolute.
struct ScaledCore<'a> {
    search: &'a Search<'a>,
    is_second: bool,
}

impl SupportMap for ScaledCore<'_> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        let (Search { cores, rotation, position, query, .. }, direction) = (self.search, from_parry(direction));
        let point = if self.is_second {
            rotation * cores[1].support(rotation.tr_mul(&direction))
        } else {
            cores[0].support(direction) - position
        };
        to_parry(point / query.size)
    }
}

/// The normal, the distance and the witness, in the frame of the first core.
fn by_epa(search: &Search) -> Option<(Vec3, f64, Vec3)> {
    let [first, second] = [false, true].map(|is_second| ScaledCore { search, is_second });
    let GJKResult::ClosestPoints(_, on_second, normal) = contact_support_map_support_map_with_params(
        &parry3d_f64::math::Pose::IDENTITY,
        &first,
        &second,
        f64::MAX,
        &mut VoronoiSimplex::new(),
        Some(to_parry(search.normal)),
    ) else {
        return None;
    };
    let normal = from_parry(normal).try_normalize(tuning::EPA_MIN_NORMAL_LENGTH)?;
    let witness = search.position + from_parry(on_second) * search.query.size;
    Some((normal, search.support(normal).difference.dot(&normal), witness))
}
