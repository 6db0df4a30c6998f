//! `Polyline`: the outline of a polygon or a chain, in the plane z = 0. `Polyline::polygon` and `chain` check the
//! points.

use super::ShapeError;
use super::mesh::triangulate;
use crate::base::math::Vec3;

#[derive(Clone, Debug)]
pub struct Polyline {
    pub points: Vec<Vec3>,
    pub is_closed: bool,
}

/// Twice the signed area of a triangle. It is positive if the path a, b, c turns left.
fn turn(a: Vec3, b: Vec3, c: Vec3) -> f64 {
    (b - a).cross(&(c - a)).z
}

impl Polyline {
    pub(super) fn chain(points: &[Vec3], is_closed: bool) -> Result<Self, ShapeError> {
        if let Some(index) = points.iter().position(|point| point.z != 0.0) {
            return Err(ShapeError(format!(
                "point {index} of a flat shape has z = {}; flat shapes are drawn in the plane z = 0",
                points[index].z
            )));
        }
        let mut points = points.to_vec();
        points.dedup();
        if is_closed && points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        if points.len() < 2 {
            Err(ShapeError("a flat shape needs at least two different points".into()))
        } else {
            Ok(Self { points, is_closed })
        }
    }

    pub(super) fn polygon(points: &[Vec3]) -> Result<Self, ShapeError> {
        let polyline = Self::chain(points, true)?;
        let edges: Vec<_> = polyline.edges().collect();
        for (first, &[a, b]) in edges.iter().enumerate() {
            let crosses =
                |&[c, d]: &[Vec3; 2]| turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0;
            if let Some(second) = edges[..first].iter().position(crosses) {
                return Err(ShapeError(format!(
                    "edges {second} and {first} of the polygon cross; give its corners in order around it"
                )));
            }
        }
        let (area, perimeter) = edges.iter().fold((0.0, 0.0), |(area, perimeter), &[a, b]| {
            (area + turn(polyline.points[0], a, b), perimeter + (b - a).norm())
        });
        if area.abs() > 1e-9 * perimeter * perimeter {
            Ok(polyline)
        } else {
            Err(ShapeError("a polygon needs three or more corners that do not lie on one line".into()))
        }
    }

    pub(super) fn translated(mut self, by: Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point += by);
        self
    }

    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let count = self.points.len();
        (0..count - usize::from(!self.is_closed))
            .map(move |index| [self.points[index], self.points[(index + 1) % count]])
    }

    /// The polygon itself if it is convex, else its triangles.
    pub(super) fn convex_parts(&self) -> Vec<Vec<Vec3>> {
        let turns = || self.edges().zip(self.points.iter().cycle().skip(2)).map(|([a, b], &c)| turn(a, b, c));
        if turns().all(|turn| turn >= 0.0) || turns().all(|turn| turn <= 0.0) {
            return vec![self.points.clone()];
        }
        triangulate(&self.points)
            .into_iter()
            .map(|triangle| triangle.map(|corner| self.points[corner]).into())
            .collect()
    }
}
