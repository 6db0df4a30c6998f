//! Breaks solids into convex fragments, by [`fracture`].
//!
//! Random sites are put within the solids, and each takes its Voronoi cell: all that is nearer to it than to any other
//! site. What a cell holds of a concave solid is then split further. A fragment collides as its convex hull, which lies
//! within its own cell, so no two overlap.

use super::aabb::Aabb;
use super::facets::{Facets, HalfSpace, in_order_around};
use super::mass;
use super::placed::PlacedShape;
use super::polytope::Polytope;
use super::shape::{Shape, ShapeKind};
use crate::base::math::{Pose, Vec3};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// As a fraction of the whole volume: a fragment whose hull is larger by less than this is convex.
const CONVEX_TOLERANCE: f64 = 1e-6;
/// Concave fragments are split until there are this many for each that was asked for, and [`SPARE_FRAGMENTS`] more.
const MAX_FRAGMENTS_PER_SITE: usize = 3;
const SPARE_FRAGMENTS: usize = 16;
/// As a fraction of the whole volume: a smaller fragment is only rounding error.
const MIN_VOLUME: f64 = 1e-10;
/// As a fraction of a solid's size: a cut along a face passes this far outside it, so that the face stays whole.
const FACE_CLEARANCE: f64 = 1e-9;
/// The most random points that are tried for one within a solid. A thinner shell gets a site on its surface.
const MAX_SITE_TRIES: usize = 200;
/// The most cuts that take the overlap with one part of a compound out of a fragment of another.
const MAX_OVERLAP_CUTS: usize = 12;

pub struct Fragment {
    /// The index of the solid that it comes from.
    pub source: usize,
    pub placed: PlacedShape,
    /// The fraction of that solid's volume that it has.
    pub fraction: f64,
    /// For each of its triangles, the one of that solid which it is a part of, unless a cut made it.
    pub origins: Vec<Option<u32>>,
}

/// A part of a solid, in that solid's frame.
struct Part {
    source: usize,
    facets: Facets,
    hull: Polytope,
    volume: f64,
    /// By how much the volume of its hull is greater.
    excess: f64,
}

impl Part {
    fn new(source: usize, facets: Facets) -> Option<Self> {
        let (hull, volume) = (facets.hull()?, facets.volume());
        let excess =
            if facets.is_convex { 0.0 } else { mass::of_solid(&hull.points, &hull.triangles)?.1.volume - volume };
        (volume > 0.0).then_some(Self { source, facets, hull, volume, excess })
    }

    fn hull_sides(&self) -> impl Iterator<Item = HalfSpace> {
        self.hull.faces.iter().map(|face| HalfSpace {
            normal: face.normal,
            level: face.normal.dot(&self.hull.points[face.corners[0] as usize]),
        })
    }

    fn clearance(&self) -> f64 {
        FACE_CLEARANCE * self.facets.texture_box.radius()
    }

    /// Cuts it in two along the face that lies deepest within its hull.
    fn split(&self) -> impl Iterator<Item = Self> {
        let sides: Vec<HalfSpace> = self.hull_sides().collect();
        let planes = self.facets.list.iter().map(|facet| {
            let center = facet.corners.iter().map(|corner| corner.point).sum::<Vec3>() / facet.corners.len() as f64;
            let depth = sides
                .iter()
                .filter(|side| side.normal.dot(&facet.normal) > 1e-6)
                .map(|side| -side.height(center) / side.normal.dot(&facet.normal));
            let space = HalfSpace { normal: facet.normal, level: facet.normal.dot(&center) + self.clearance() };
            let overhang = space.height(self.hull.points[self.hull.support_index(facet.normal)]);
            (depth.fold(overhang, f64::min), space)
        });
        let deepest = planes.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, space)| space);
        deepest
            .into_iter()
            .flat_map(|space| [space, space.flipped()])
            .filter_map(|space| Self::new(self.source, self.facets.within(space)))
    }

    /// Adds what lies outside some `sides` of a convex solid to `outside`.
    fn subtract(self, sides: &[HalfSpace], outside: &mut Vec<Self>) {
        let (mut rest, mut cut_off) = (self.facets.clone(), Vec::new());
        for _ in 0..MAX_OVERLAP_CUTS {
            let heights = |side: &HalfSpace| {
                rest.points()
                    .map(|point| side.height(point))
                    .fold([f64::MAX, f64::MIN], |[low, high], height| [low.min(height), high.max(height)])
            };
            let ranges: Vec<[f64; 2]> = sides.iter().map(heights).collect();
            if ranges.iter().any(|[low, _]| *low > -self.clearance()) {
                // The two are apart after all, so no cut was needed.
                return outside.push(self);
            }
            let farthest = sides.iter().zip(ranges).max_by(|a, b| a.1[1].total_cmp(&b.1[1]));
            let Some((&side, _)) = farthest.filter(|(_, [_, high])| *high > self.clearance()) else { break };
            cut_off.extend(Self::new(self.source, rest.within(side.flipped())));
            rest = rest.within(side);
        }
        outside.append(&mut cut_off);
    }

    fn into_fragment(self, (shape, pose): (&Shape, Pose), whole_volume: f64) -> Option<Fragment> {
        let local = if shape.is_flat() {
            let outline = self.hull.points.iter().filter(|point| point.z > 0.0).map(|point| point.xy().push(0.0));
            PlacedShape::polygon(&in_order_around(outline.collect(), Vec3::z())).ok()?
        } else {
            PlacedShape::polytope(self.hull)?
        };
        let (center, Aabb { min, max }) = (local.pose.position, self.facets.texture_box);
        let (surface, origins) = self.facets.tessellation(center);
        let shape = local.shape.drawn_as(surface, Aabb { min: min - center, max: max - center });
        Some(Fragment {
            source: self.source,
            placed: PlacedShape { shape, pose: pose.then(&local.pose) },
            fraction: self.volume / whole_volume,
            origins,
        })
    }
}

/// The same half-space in a frame that lies at `pose`.
fn to_local(space: HalfSpace, pose: &Pose) -> HalfSpace {
    HalfSpace { normal: pose.rotation.inverse_transform_vector(&space.normal), level: -space.height(pose.position) }
}

/// A random point within one of the solids, each of which is as likely as it is large.
fn random_site(wholes: &[Part], solids: &[(&Shape, Pose)], random: &mut dyn FnMut() -> f64) -> Vec3 {
    let mut left = random() * wholes.iter().map(|whole| whole.volume).sum::<f64>();
    let is_reached = |whole: &&Part| {
        left -= whole.volume;
        left <= 0.0
    };
    let whole = wholes.iter().find(is_reached).unwrap_or(&wholes[0]);
    let (Aabb { min, max }, (shape, pose)) = (Aabb::of(whole.hull.points.iter().copied()), solids[whole.source]);
    let mut tries = std::iter::repeat_with(|| min + (max - min).map(|side| side * random())).take(MAX_SITE_TRIES);
    let within = tries.find(|&point| whole.facets.contains(point));
    let point = within
        .unwrap_or_else(|| whole.facets.list[(random() * whole.facets.list.len() as f64) as usize].corners[0].point);
    pose.apply(if shape.is_flat() { point.xy().push(0.0) } else { point })
}

/// What the cell of one site holds of a solid. The sites are in the solid's frame.
fn cell(solid: &Facets, sites: &[Vec3], own: usize) -> Facets {
    let site = sites[own];
    // The bits of a distance sort as it does.
    let others = sites.iter().enumerate().filter(|(index, _)| *index != own);
    let mut others: BinaryHeap<_> =
        others.map(|(index, other)| Reverse(((other - site).norm_squared().to_bits(), index))).collect();
    let reach_of = |solid: &Facets| solid.points().map(|point| (point - site).norm_squared()).fold(0.0, f64::max);
    let (mut held, mut reach) = (None, reach_of(solid));
    // A site that is more than twice as far as any corner can cut nothing off.
    while let Some(Reverse((_, index))) = others.pop().filter(|Reverse((bits, _))| f64::from_bits(*bits) < 4.0 * reach)
    {
        let (other, now) = (sites[index], held.as_ref().unwrap_or(solid));
        let space = match (other - site).try_normalize(0.0) {
            Some(normal) => HalfSpace { normal, level: 0.5 * (other + site).dot(&normal) },
            // Of two sites in the same place, the first gets all.
            None => HalfSpace { normal: Vec3::x(), level: if own < index { f64::MAX } else { f64::MIN } },
        };
        if now.points().any(|point| space.height(point) > 0.0) {
            let smaller = now.within(space);
            (reach, held) = (reach_of(&smaller), Some(smaller));
        }
    }
    held.unwrap_or_else(|| solid.clone())
}

/// Splits the most concave part, again and again, while there is room for more.
fn make_convex(parts: &mut Vec<Part>, max_count: usize, tolerance: f64) {
    while parts.len() < max_count {
        let most = parts.iter().enumerate().max_by(|a, b| a.1.excess.total_cmp(&b.1.excess));
        let Some((index, part)) = most.filter(|(_, part)| part.excess > tolerance) else { return };
        let halves: Vec<Part> = part.split().collect();
        if halves.len() == 2 {
            parts.splice(index..=index, halves);
        } else {
            parts[index].excess = 0.0;
        }
    }
}

/// Breaks solids that are not compounds into about `count` fragments in all, which are smaller near `focus`. Returns none
/// if they have no inside. `random` gives numbers from 0 up to 1. If `is_planar`, extrusions are cut straight through.
pub fn fracture(
    solids: &[(&Shape, Pose)],
    count: usize,
    focus: Option<Vec3>,
    is_planar: bool,
    random: &mut dyn FnMut() -> f64,
) -> Vec<Fragment> {
    let whole = |(source, (shape, _)): (usize, &(&Shape, Pose))| {
        let mut whole = Part::new(source, Facets::new(shape.tessellation(), shape.texture_box()))?;
        whole.facets.is_convex = whole.excess < CONVEX_TOLERANCE * whole.volume;
        Some(whole)
    };
    let Some(wholes) = solids.iter().enumerate().map(whole).collect::<Option<Vec<Part>>>() else { return Vec::new() };
    // The nearest of several random points lies closer to the focus, the more there are.
    let site = |index: usize| {
        let distance = |site: &Vec3| focus.map_or(0.0, |focus| (site - focus).norm());
        let drawn =
            (0..if focus.is_some() { 1 << (index % 5) } else { 1 }).map(|_| random_site(&wholes, solids, random));
        drawn.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let sites: Vec<Vec3> = (0..count).filter_map(site).collect();
    let total: f64 = wholes.iter().map(|whole| whole.volume).sum();
    let mut parts = Vec::new();
    for (whole, (shape, pose)) in wholes.iter().zip(solids) {
        let is_flat = shape.is_flat() || (is_planar && matches!(shape.kind, ShapeKind::Extrusion(_)));
        let local = |site: &Vec3| pose.to_local(*site).component_mul(&Vec3::new(1.0, 1.0, f64::from(!is_flat)));
        let sites: Vec<Vec3> = sites.iter().map(local).collect();
        parts.extend((0..count).filter_map(|own| Part::new(whole.source, cell(&whole.facets, &sites, own))));
    }
    let max_count = parts.len().max(MAX_FRAGMENTS_PER_SITE * count) + SPARE_FRAGMENTS;
    make_convex(&mut parts, max_count, CONVEX_TOLERANCE * total);
    if solids.len() > 1 {
        parts = without_overlaps(parts, solids);
    }
    let fragment = |part: Part| {
        let source = part.source;
        part.into_fragment(solids[source], wholes[source].volume)
    };
    parts.into_iter().filter(|part| part.volume > MIN_VOLUME * total).filter_map(fragment).collect()
}

/// Where the solids of a compound overlap, the earlier keeps the matter. Their fragments would push each other apart.
fn without_overlaps(parts: Vec<Part>, solids: &[(&Shape, Pose)]) -> Vec<Part> {
    let mut kept: Vec<(Aabb, Part)> = Vec::new();
    let aabb_of = |part: &Part| Aabb::of(part.hull.points.iter().map(|&point| solids[part.source].1.apply(point)));
    for part in parts {
        let (aabb, source, mut remains) = (aabb_of(&part), part.source, vec![part]);
        for (_, earlier) in kept.iter().filter(|(other, earlier)| earlier.source != source && other.overlaps(&aabb)) {
            let own_in_earlier = solids[earlier.source].1.to_local_pose(&solids[source].1);
            let sides: Vec<HalfSpace> = earlier.hull_sides().map(|side| to_local(side, &own_in_earlier)).collect();
            std::mem::take(&mut remains).into_iter().for_each(|part| part.subtract(&sides, &mut remains));
        }
        kept.extend(remains.into_iter().map(|part| (aabb_of(&part), part)));
    }
    kept.into_iter().map(|(_, part)| part).collect()
}
