//! [`clip_features`] finds the area that two faces or edges share, by clipping one against the sides of the other
//! (Sutherland and Hodgman 1974, "Reentrant Polygon Clipping").

use super::closed_forms::polygon_normal;
use super::tuning;
use crate::base::math::Vec3;
use crate::geometry::Polygon;

/// A convex polygon or a segment that is being clipped. It passes between two buffers, which spares copying it.
struct Clipper<'a> {
    corners: &'a mut Polygon,
    spare: &'a mut Polygon,
}

impl Clipper<'_> {
    /// Keeps the points x with (x − origin) · inward ≥ 0.
    #[inline]
    fn clip(&mut self, origin: Vec3, inward: Vec3) {
        let (corners, level) = (&self.corners[..], origin.dot(&inward));
        let height = |corner: &Vec3| corner.dot(&inward) - level;
        if corners.iter().all(|corner| height(corner) >= 0.0) {
            return;
        }
        self.spare.clear();
        let mut here = height(&corners[0]);
        for (index, from) in corners.iter().enumerate() {
            let to = corners.get(index + 1).unwrap_or(&corners[0]);
            let (there, goes_back) = (height(to), corners.len() == 2 && index == 1);
            if here >= 0.0 {
                self.spare.push(*from);
            }
            if here * there < 0.0 && !goes_back {
                self.spare.push(from + (to - from) * (here / (here - there)));
            }
            here = there;
        }
        std::mem::swap(&mut self.corners, &mut self.spare);
    }
}

/// Clips two features against each other as seen along `normal`. The one that faces the normal more squarely is the
/// reference face. For each corner of the shared area, `add` gets the point on the second feature and the separation
/// there.
pub fn clip_features(first: &mut Polygon, second: &mut Polygon, normal: Vec3, add: &mut impl FnMut(Vec3, f64)) {
    let facing =
        |corners: &Polygon| polygon_normal(corners).filter(|face| face.dot(&normal).abs() > tuning::MIN_FACE_COSINE);
    let alignment = |face: Option<Vec3>| face.map_or(0.0, |face| face.dot(&normal).abs());
    let (face_a, face_b) = (facing(first), facing(second));
    let is_first = alignment(face_a) + tuning::REFERENCE_FACE_BIAS >= alignment(face_b);
    let (reference, other, face) = if is_first { (&*first, second, face_a) } else { (&*second, first, face_b) };
    let mut other = Clipper { corners: other, spare: &mut Polygon::new() };
    let face = match (face, &reference[..], &other.corners[..]) {
        (Some(face), ..) => {
            let side = normal * 1f64.copysign(face.dot(&normal));
            for (index, &from) in reference.iter().enumerate() {
                other.clip(from, side.cross(&(reference.get(index + 1).unwrap_or(&reference[0]) - from)));
            }
            face
        }
        // Two edges share a length only if they are parallel.
        (None, &[from, to], &[p, q])
            if (to - from).cross(&(q - p)).norm()
                < tuning::PARALLEL_EDGE_SINE * (to - from).norm() * (q - p).norm() =>
        {
            other.clip(from, to - from);
            other.clip(to, from - to);
            let Some(face) = (to - from)
                .cross(&normal)
                .cross(&(to - from))
                .try_normalize(0.0)
                .filter(|face| face.dot(&normal) > tuning::MIN_FACE_COSINE)
            else {
                return;
            };
            face
        }
        _ => return,
    };
    for &corner in other.corners.iter() {
        let height = (corner - reference[0]).dot(&face) / normal.dot(&face);
        if is_first { add(corner, height) } else { add(corner - normal * height, -height) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::testing::{Random, assert_near};

    fn clipped(polygon: &Polygon, origin: Vec3, inward: Vec3) -> Polygon {
        let mut clipper = Clipper { corners: &mut polygon.clone(), spare: &mut Polygon::new() };
        clipper.clip(origin, inward);
        clipper.corners.clone()
    }

    #[test]
    fn clipping_both_ways_splits_the_area() {
        let square: Polygon =
            [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(|[x, y]| Vec3::new(x, y, 0.0))[..].into();
        let area = |polygon: &Polygon| -> f64 {
            (0..polygon.len()).map(|index| 0.5 * polygon[index].cross(&polygon[(index + 1) % polygon.len()]).z).sum()
        };
        assert_near(area(&clipped(&square, Vec3::x(), Vec3::new(1.0, 1.0, 0.0))), 0.5, 1e-12);
        let mut random = Random::new(1);
        for _ in 0..100 {
            let (origin, inward) = (random.vector(-1.5, 1.5), random.direction());
            let kept = clipped(&square, origin, inward);
            assert!(kept.iter().all(|corner| (corner - origin).dot(&inward) > -1e-12));
            assert_near(area(&kept) + area(&clipped(&square, origin, -inward)), 4.0, 1e-12);
        }
    }

    #[test]
    fn a_clipped_segment_stays_a_segment() {
        let segment: Polygon = [-Vec3::x(), Vec3::x()][..].into();
        assert_eq!(clipped(&segment, Vec3::x() * 0.5, Vec3::x())[..], [Vec3::x() * 0.5, Vec3::x()]);
        assert_eq!(clipped(&segment, Vec3::x() * 0.5, -Vec3::x())[..], [-Vec3::x(), Vec3::x() * 0.5]);
    }
}
