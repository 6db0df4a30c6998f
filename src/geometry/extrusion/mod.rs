//! [`Extrusion`]: a flat area, which may have holes and several parts, drawn out along z. Letters and logos are such.
//!
//! A [`Plotter`] turns paths into a [`Region`], and [`Extrusion::new`] makes a solid of that.

mod flatten;
mod partition;
mod region;

use super::aabb::Aabb;
use super::polytope::Polytope;
use super::tessellation::{Corner, Tessellation, box_uv};
use crate::base::math::Vec3;
pub use flatten::Vec2;
use partition::Partition;
pub use region::{Plotter, Region};

/// It lies evenly about z = 0.
#[derive(Debug)]
pub struct Extrusion {
    area: Partition,
    /// The outward normal at each end of each edge of the rim.
    normals: Vec<[Vec3; 2]>,
    /// The number of edges in each contour.
    contour_sizes: Vec<usize>,
    pub depth: f64,
}

impl Extrusion {
    /// `cell` is the length in metres of a cell of the plotter's grid. Returns `None` for a region without area.
    pub fn new(plotter: &Plotter, region: &Region, cell: f64, depth: f64) -> Option<Self> {
        let contours = plotter.edges(region);
        let mut area = Partition::new(&contours)?;
        area.points.iter_mut().for_each(|point| *point *= cell);
        let outward = |tangent: Vec2| Vec3::new(tangent.y, -tangent.x, 0.0);
        let normals = contours.iter().flatten().map(|edge| edge.tangents.map(outward)).collect();
        Some(Self { area, normals, contour_sizes: contours.iter().map(Vec::len).collect(), depth })
    }

    pub(super) fn translated(mut self, by: Vec3) -> Self {
        self.area.points.iter_mut().for_each(|point| *point += by.xy());
        self
    }

    /// A point of the outline, in the plane z = 0.
    fn point(&self, index: u32) -> Vec3 {
        self.area.points[index as usize].push(0.0)
    }

    /// The edges of all contours in the plane z = 0, with the inside to their left.
    pub(super) fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.area.rim.iter().map(|ends| ends.map(|end| self.point(end)))
    }

    /// The points of each contour in the plane z = 0, with the first once more at the end.
    pub fn contours(&self) -> impl Iterator<Item = impl Iterator<Item = Vec3>> {
        let mut rest = &self.area.rim[..];
        self.contour_sizes.iter().map(move |&size| {
            let edges;
            (edges, rest) = rest.split_at(size);
            edges.iter().chain(edges.first()).map(move |ends| self.point(ends[0]))
        })
    }

    /// The corners of the front, and then those of the back.
    pub(super) fn points(&self) -> Vec<Vec3> {
        [0.5, -0.5].iter().flat_map(|side| self.area.points.iter().map(move |at| at.push(side * self.depth))).collect()
    }

    /// The closed surface, as indices into `points`. The caps come first, and then two triangles for each edge.
    pub(super) fn triangles(&self) -> Vec<[u32; 3]> {
        let back = self.area.points.len() as u32;
        let caps = self.area.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [back + a, back + c, back + b]]);
        caps.chain(self.area.rim.iter().flat_map(|&[a, b]| [[back + a, back + b, b], [back + a, b, a]])).collect()
    }

    /// Convex prisms of this `depth`, which together have exactly its outline.
    pub(super) fn prisms(&self, depth: f64) -> impl Iterator<Item = Polytope> {
        let parts = self.area.convex_parts.iter();
        parts.map(move |part| Polytope::prism(&part.iter().map(|&at| self.point(at)).collect::<Vec<_>>(), depth))
    }

    pub(super) fn tessellation(&self) -> Tessellation {
        let (points, back) = (self.points(), self.area.points.len());
        let aabb = Aabb::of(points.iter().copied());
        let corner =
            |point: Vec3, normal: Vec3, facing: Vec3| Corner { point, normal, uv: box_uv(point, facing, &aabb) };
        let on_cap = |&point: &Vec3| corner(point, Vec3::z() * point.z.signum(), Vec3::z() * point.z);
        let mut corners: Vec<Corner> = points.iter().map(on_cap).collect();
        let mut triangles = self.triangles();
        triangles.truncate(2 * self.area.triangles.len());
        for (ends, &[from, to]) in self.area.rim.iter().zip(&self.normals) {
            let ([a, b], first) = (ends.map(|end| end as usize), corners.len() as u32);
            let wall = [(back + a, from), (back + b, to), (b, to), (a, from)];
            corners.extend(wall.map(|(index, normal)| corner(points[index], normal, from + to)));
            triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
        Tessellation { corners, triangles, is_solid: true }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Random, assert_near};
    use super::super::{Mesh, mass};
    use super::*;
    use tiny_skia::{FillRule, PathBuilder, Transform};

    fn extruded(path: PathBuilder, rule: FillRule) -> Option<Extrusion> {
        let mut plotter = Plotter::new(8.0);
        let region = plotter.fill(&path.finish()?, Transform::identity(), rule);
        assert!(region.is_empty() || Extrusion::new(&plotter, &region, 1.0, 1.0).is_some());
        Extrusion::new(&plotter, &region, plotter.spacing(), 0.5)
    }

    /// Points on a coarse grid make contours that cross, touch and run along each other.
    #[test]
    fn any_scribble_is_watertight_and_its_prisms_fill_it() {
        let mut random = Random::new(1);
        for round in 0..200 {
            let (mut path, mut at) = (PathBuilder::new(), || random.between(0.0, 6.0).round() as f32);
            for _ in 0..3 {
                path.move_to(at(), at());
                (0..4).for_each(|_| path.line_to(at(), at()));
                (0..round % 3).for_each(|_| path.quad_to(at(), at(), at(), at()));
            }
            let Some(solid) = extruded(path, [FillRule::Winding, FillRule::EvenOdd][round % 2]) else { continue };
            let surface = Mesh { points: solid.points(), triangles: solid.triangles(), uvs: Default::default() };
            assert!(surface.is_closed());
            let volume = mass::of_extrusion(&solid).1.volume;
            assert_near(mass::of_mesh(&surface).1.volume, volume, 1e-9);
            let prisms = solid.prisms(0.5).filter_map(|prism| mass::of_solid(&prism.points, &prism.triangles));
            assert_near(prisms.map(|(_, mass)| mass.volume).sum(), volume, 1e-6);
        }
    }

    #[test]
    fn normals_follow_a_curve_and_break_at_a_corner() {
        let mut path = PathBuilder::new();
        path.push_rect(tiny_skia::Rect::from_ltrb(-2.0, -2.0, 2.0, 2.0).unwrap());
        path.push_circle(0.0, 0.0, 1.0);
        let surface = extruded(path, FillRule::EvenOdd).unwrap().tessellation();
        for Corner { point, normal, .. } in surface.corners.iter().filter(|corner| corner.normal.z == 0.0) {
            if point.xy().norm() < 1.5 {
                assert_near(normal.xy().dot(&point.xy().normalize()), -1.0, 3e-4);
            } else {
                assert_eq!(normal.amax(), 1.0);
            }
        }
    }
}
