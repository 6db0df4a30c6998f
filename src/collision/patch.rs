//! The points at which two convex pieces touch, or soon may.

use super::SLOP;
use super::gap::{Gap, Posed};
use crate::geometry::{Core, Polygon};
use crate::math::Vec3;
use smallvec::SmallVec;

pub const MAX_POINTS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Spot {
    /// Midway between the two surfaces.
    pub position: Vec3,
    pub separation: f64,
}

#[derive(Clone, Debug)]
pub struct Patch {
    /// From the first to the second.
    pub normal: Vec3,
    pub spots: SmallVec<[Spot; 8]>,
}

/// Of a polygon with any area, to either side.
pub(super) fn normal_of(corners: &[Vec3]) -> Option<Vec3> {
    (2..corners.len())
        .map(|last| (corners[last - 1] - corners[0]).cross(&(corners[last] - corners[0])))
        .sum::<Vec3>()
        .try_normalize(0.0)
}

/// Keeps what lies where (x − origin) · inward ≥ 0.
fn clip(polygon: &Polygon, origin: Vec3, inward: Vec3) -> Polygon {
    let mut kept = Polygon::new();
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        let (here, there) = ((from - origin).dot(&inward), (to - origin).dot(&inward));
        if here >= 0.0 {
            kept.push(from);
        }
        let goes_back = polygon.len() == 2 && index == 1;
        if here * there < 0.0 && !goes_back {
            kept.push(from.lerp(&to, here / (here - there)));
        }
    }
    kept
}

impl Patch {
    /// The spots that are no more than `margin` apart.
    pub fn new(a: &Posed, b: &Posed, gap: &Gap, margin: f64, size: f64) -> Self {
        let (normal, rounding) = (gap.normal, a.piece.rounding + b.piece.rounding);
        let mut spots = SmallVec::new();
        let mut add = |on_second_core: Vec3, between_cores: f64| {
            let separation = between_cores - rounding;
            if separation <= margin {
                spots.push(Spot {
                    position: on_second_core - normal * (b.piece.rounding + 0.5 * separation),
                    separation,
                });
            }
        };
        let corners = |posed: &Posed, toward: Vec3, of: fn(&Core, Vec3) -> Polygon| -> Polygon {
            of(&posed.piece.core, posed.frame.rotation.inverse_transform_vector(&toward))
                .iter()
                .map(|&corner| posed.frame.apply(corner))
                .collect()
        };
        match (&a.piece.core, &b.piece.core) {
            (Core::Point, _) => add(a.frame.position + normal * (gap.distance + rounding), gap.distance + rounding),
            (_, Core::Point) => add(b.frame.position, gap.distance + rounding),
            (Core::HalfSpace, _) => corners(b, -normal, Core::footprint)
                .iter()
                .for_each(|&corner| add(corner, (corner - a.frame.position).dot(&normal))),
            (_, Core::HalfSpace) => corners(a, normal, Core::footprint).iter().for_each(|&corner| {
                let height = (b.frame.position - corner).dot(&normal);
                add(corner + normal * height, height);
            }),
            _ => overlap(&corners(a, normal, Core::feature), &corners(b, -normal, Core::feature), normal, &mut add),
        }
        // Features that miss the nearest points, such as two crossed edges, leave those to be added.
        let tolerance = SLOP * size;
        if gap.distance <= margin && spots.iter().all(|spot: &Spot| spot.separation > gap.distance + tolerance) {
            let inferred = || (gap.distance < -tolerance && spots.is_empty()).then(|| b.support(-normal));
            if let Some(witness) = gap.witness.or_else(inferred) {
                spots.push(Spot {
                    position: witness - normal * (b.piece.rounding + 0.5 * gap.distance),
                    separation: gap.distance,
                });
            }
        }
        Self { normal, spots }
    }

    pub fn least_separation(&self) -> f64 {
        self.spots.iter().map(|spot| spot.separation).fold(f64::INFINITY, f64::min)
    }

    /// Moves it into the plane z = 0. One that faces along z can hold nothing there, and loses its spots.
    pub fn flatten(&mut self) {
        let Some(normal) = Vec3::new(self.normal.x, self.normal.y, 0.0).try_normalize(0.1) else {
            return self.spots.clear();
        };
        for spot in &mut self.spots {
            (spot.position.z, spot.separation) = (0.0, spot.separation / normal.dot(&self.normal));
        }
        self.normal = normal;
    }

    /// If there are too many or some coincide, keeps the deepest spot, and up to three more that span the widest area with it.
    pub fn reduce(&mut self, size: f64) {
        let least = 1e-3 * size;
        let is_distinct = |index: usize| {
            self.spots[..index].iter().all(|other| (other.position - self.spots[index].position).norm() > least)
        };
        if self.spots.len() <= MAX_POINTS && (1..self.spots.len()).all(is_distinct) {
            return;
        }
        let origin = self.spots[0].position;
        let best = |score: &dyn Fn(&Spot) -> f64| {
            self.spots.iter().map(|spot| (score(spot), *spot)).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        // Spots that all touch count as equally deep, and a slight slant picks the same ones from frame to frame.
        let touching = self.least_separation() + SLOP * size;
        let height = |spot: &Spot| (spot.separation - touching).max(0.0);
        let Some((_, first)) =
            best(&|spot| 1e-4 * (spot.position - origin).dot(&Vec3::new(0.8, 0.5, 0.3)) - height(spot))
        else {
            return;
        };
        // Spots that touch are worth more than those that only may.
        let weight = |spot: &Spot| 1.0 / (1.0 + 200.0 * height(spot) / size);
        let mut kept = SmallVec::from_slice(&[first]);
        if let Some((_, second)) = best(&|spot| (spot.position - first.position).norm() * weight(spot))
            .filter(|(_, spot)| (spot.position - first.position).norm() > least)
        {
            kept.push(second);
            let across = self.normal.cross(&(second.position - first.position)).try_normalize(0.0).unwrap_or_default();
            let aside = |spot: &Spot| (spot.position - first.position).dot(&across);
            kept.extend(
                [1.0, -1.0]
                    .into_iter()
                    .filter_map(|side| {
                        best(&|spot| side * aside(spot) * weight(spot)).filter(|(_, spot)| side * aside(spot) > least)
                    })
                    .map(|(_, spot)| spot),
            );
        }
        self.spots = kept;
    }
}

/// Calls `add` for each corner of the area that two features share as seen along `normal`, with its point on the
/// second and the distance between them there.
fn overlap(first: &Polygon, second: &Polygon, normal: Vec3, add: &mut impl FnMut(Vec3, f64)) {
    let facing = |corners: &Polygon| normal_of(corners).filter(|face| face.dot(&normal).abs() > 0.5);
    let squareness = |face: Option<Vec3>| face.map_or(0.0, |face| face.dot(&normal).abs());
    let (face_a, face_b) = (facing(first), facing(second));
    let is_first = squareness(face_a) + 1e-9 >= squareness(face_b);
    let (reference, mut other, face) =
        if is_first { (first, second.clone(), face_a) } else { (second, first.clone(), face_b) };
    let face = match (face, &reference[..], &other[..]) {
        (Some(face), ..) => {
            let side = normal * 1f64.copysign(face.dot(&normal));
            for (index, &from) in reference.iter().enumerate() {
                other = clip(&other, from, side.cross(&(reference[(index + 1) % reference.len()] - from)));
            }
            face
        }
        // Two edges share a length only if they are parallel.
        (None, &[from, to], &[p, q])
            if (to - from).cross(&(q - p)).norm() < 0.02 * (to - from).norm() * (q - p).norm() =>
        {
            other = clip(&clip(&other, from, to - from), to, from - to);
            let Some(face) = (to - from)
                .cross(&normal)
                .cross(&(to - from))
                .try_normalize(0.0)
                .filter(|face| face.dot(&normal) > 0.5)
            else {
                return;
            };
            face
        }
        _ => return,
    };
    for corner in other {
        let height = (corner - reference[0]).dot(&face) / normal.dot(&face);
        if is_first { add(corner, height) } else { add(corner - normal * height, -height) }
    }
}
