//! [`Facets`]: a solid as the convex polygons around it, which a plane can cut. Their corners keep their normals and
//! texture coordinates, so that a part of the solid looks as it did within the whole.

use super::aabb::Aabb;
use super::polytope::Polytope;
use super::tessellation::{Corner, Tessellation, box_uv, has_area};
use crate::base::math::{Vec3, perpendiculars};
use smallvec::SmallVec;

/// As a fraction of a solid's size: points that are closer together count as one in its hull.
const MERGE_DISTANCE: f64 = 1e-7;

/// The half-space of the points x with x · normal ≤ level.
#[derive(Clone, Copy)]
pub struct HalfSpace {
    pub normal: Vec3,
    pub level: f64,
}

impl HalfSpace {
    pub fn height(&self, point: Vec3) -> f64 {
        point.dot(&self.normal) - self.level
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, level: -self.level }
    }
}

#[derive(Clone)]
pub struct Facet {
    /// They run counter-clockwise as seen from outside.
    pub corners: SmallVec<[Corner; 4]>,
    pub normal: Vec3,
    /// The triangle of the whole that it is a part of, unless a cut made it.
    pub origin: Option<u32>,
}

#[derive(Clone)]
pub struct Facets {
    pub list: Vec<Facet>,
    /// Whether the solid is known to be convex, which makes each cut a single polygon.
    pub is_convex: bool,
    /// The box that a texture is stretched over on the faces that cuts make.
    pub texture_box: Aabb,
}

/// The corner at which the edge from a point inside to one outside is cut. Both of its facets find the same bits.
fn cut((inside, depth): (&Corner, f64), (outside, height): (&Corner, f64)) -> Corner {
    let share = depth / (depth - height);
    Corner {
        point: inside.point + (outside.point - inside.point) * share,
        normal: inside.normal.lerp(&outside.normal, share),
        uv: [0, 1].map(|axis| inside.uv[axis] + (outside.uv[axis] - inside.uv[axis]) * share),
    }
}

impl Facets {
    /// The triangles must enclose a solid, and may face out or in.
    pub fn new(surface: &Tessellation, texture_box: Aabb) -> Self {
        let facet = |(triangle, index): (&[u32; 3], u32)| {
            let corners @ [a, b, c] = triangle.map(|corner| surface.corners[corner as usize]);
            Some(Facet {
                normal: (b.point - a.point).cross(&(c.point - a.point)).try_normalize(0.0)?,
                corners: corners[..].into(),
                origin: Some(index),
            })
        };
        let mut solid =
            Self { list: surface.triangles.iter().zip(0..).filter_map(facet).collect(), is_convex: false, texture_box };
        if solid.volume() < 0.0 {
            for facet in &mut solid.list {
                facet.corners.reverse();
                facet.corners.iter_mut().for_each(|corner| corner.normal = -corner.normal);
                facet.normal = -facet.normal;
            }
        }
        solid
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.list.iter().flat_map(|facet| &facet.corners).map(|corner| corner.point)
    }

    fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let fans = self.list.iter().map(|facet| &facet.corners);
        fans.flat_map(|fan| fan[1..].windows(2).map(|side| [fan[0].point, side[0].point, side[1].point]))
    }

    pub fn volume(&self) -> f64 {
        let origin = self.points().next().unwrap_or_default();
        self.triangles().map(|[a, b, c]| (a - origin).dot(&(b - origin).cross(&(c - origin)))).sum::<f64>() / 6.0
    }

    /// A ray from a point within leaves the solid more often than it enters.
    pub fn contains(&self, point: Vec3) -> bool {
        let exit = |corners: [Vec3; 3]| {
            let [a, b, c] = corners.map(|corner| corner - point);
            let areas = Vec3::new(b.cross(&c).x, c.cross(&a).x, a.cross(&b).x);
            let is_ahead = areas.dot(&Vec3::new(a.x, b.x, c.x)) * areas.sum() > 0.0;
            if is_ahead && (areas.min() > 0.0 || areas.max() < 0.0) { areas.x.signum() } else { 0.0 }
        };
        self.triangles().map(exit).sum::<f64>() > 0.0
    }

    /// This is `None` for a solid that is almost flat.
    pub fn hull(&self) -> Option<Polytope> {
        let spacing = MERGE_DISTANCE * self.texture_box.radius();
        let mut points: Vec<_> = self
            .points()
            .map(|point| (<[i64; 3]>::from(point.map(|at| (at / spacing).round() as i64)), point))
            .collect();
        points.sort_by_key(|point| point.0);
        points.dedup_by_key(|point| point.0);
        Polytope::new(&points.into_iter().map(|point| point.1).collect::<Vec<_>>())
    }

    /// The part of the solid that lies within a half-space.
    pub fn within(&self, space: HalfSpace) -> Self {
        let (mut list, mut rim) = (Vec::with_capacity(self.list.len() + 1), Vec::new());
        for Facet { corners, normal, origin } in &self.list {
            let (mut kept, mut ends) = (SmallVec::new(), [None; 2]);
            let mut from = (&corners[corners.len() - 1], space.height(corners[corners.len() - 1].point));
            for to in corners.iter().map(|corner| (corner, space.height(corner.point))) {
                let (was_inside, is_inside) = (from.1 <= 0.0, to.1 <= 0.0);
                if was_inside != is_inside {
                    let corner = if was_inside { cut(from, to) } else { cut(to, from) };
                    ends[usize::from(was_inside)] = Some(corner.point);
                    kept.push(corner);
                }
                if is_inside {
                    kept.push(*to.0);
                }
                from = to;
            }
            rim.extend(ends[0].zip(ends[1]).map(<[Vec3; 2]>::from));
            if kept.len() > 2 {
                list.push(Facet { corners: kept, normal: *normal, origin: *origin });
            }
        }
        let corner =
            |point: Vec3| Corner { point, normal: space.normal, uv: box_uv(point, space.normal, &self.texture_box) };
        let mut add = |points: &[Vec3]| {
            list.push(Facet {
                corners: points.iter().copied().map(corner).collect(),
                normal: space.normal,
                origin: None,
            })
        };
        if !self.is_convex {
            fill_with_trapezoids(&rim, space.normal, add);
        } else if rim.len() > 2 {
            add(&in_order_around(rim.iter().map(|ends| ends[0]).collect(), space.normal));
        }
        Self { list, ..*self }
    }

    /// The triangles, in a frame whose origin is at `origin`, and for each the triangle of the whole that it is a part of.
    pub fn tessellation(&self, origin: Vec3) -> (Tessellation, Vec<Option<u32>>) {
        let mut origins = Vec::new();
        let mut surface = Tessellation { is_solid: true, ..Tessellation::default() };
        for facet in &self.list {
            let (first, count) = (surface.corners.len() as u32, facet.corners.len() as u32);
            let placed = |corner: &Corner| Corner {
                point: corner.point - origin,
                normal: corner.normal.try_normalize(0.0).unwrap_or(facet.normal),
                ..*corner
            };
            surface.corners.extend(facet.corners.iter().map(placed));
            let fan = (2..count).map(|last| [first, first + last - 1, first + last]);
            surface.triangles.extend(fan.filter(|triangle| has_area(&surface.corners, triangle)));
            origins.resize(surface.triangles.len(), facet.origin);
        }
        (surface, origins)
    }
}

/// Two unit vectors that make a right-handed frame with `normal`.
fn plane_axes(normal: Vec3) -> [Vec3; 2] {
    let across = perpendiculars(normal)[0];
    [across, normal.cross(&across)]
}

/// Sorts the corners of a convex polygon counter-clockwise about its normal.
pub fn in_order_around(points: Vec<Vec3>, normal: Vec3) -> Vec<Vec3> {
    let ([x, y], center) = (plane_axes(normal), points.iter().sum::<Vec3>() / points.len() as f64);
    let mut keyed: Vec<_> = points
        .into_iter()
        .map(|point| (libm::atan2((point - center).dot(&y), (point - center).dot(&x)), point))
        .collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, point)| point).collect()
}

/// Fills the area within directed edges that lie in one plane, by a sweep (trapezoidal decomposition). The edges need not
/// be in order, and the area may have holes and several parts.
fn fill_with_trapezoids(edges: &[[Vec3; 2]], normal: Vec3, mut add: impl FnMut(&[Vec3])) {
    let [x, y] = plane_axes(normal);
    let mut levels: Vec<f64> = edges.as_flattened().iter().map(|point| point.dot(&y)).collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let at_level = |edge: usize, level: f64| {
        let [from, to] = edges[edge];
        from.lerp(&to, (level - from.dot(&y)) / (to.dot(&y) - from.dot(&y)))
    };
    // A trapezoid stays open, with the level that it began at, for as long as the same two edges bound it.
    let mut open: Vec<([usize; 2], f64)> = Vec::new();
    for (index, &level) in levels.iter().enumerate() {
        let mut crossings: Vec<(f64, usize)> = Vec::new();
        if let Some(&next) = levels.get(index + 1) {
            let spans = |&edge: &usize| (edges[edge][0].dot(&y) <= level) != (edges[edge][1].dot(&y) <= level);
            crossings.extend(
                (0..edges.len()).filter(spans).map(|edge| (at_level(edge, 0.5 * (level + next)).dot(&x), edge)),
            );
            crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let (mut winding, mut spans) = (0, Vec::new());
        for pair in crossings.windows(2) {
            let [from, to] = edges[pair[0].1];
            winding += if to.dot(&y) < from.dot(&y) { 1 } else { -1 };
            spans.extend((winding > 0).then_some([pair[0].1, pair[1].1]));
        }
        for ([left, right], start) in open.extract_if(.., |(sides, _)| !spans.contains(sides)) {
            add(&[at_level(left, start), at_level(right, start), at_level(right, level), at_level(left, level)]);
        }
        spans.retain(|sides| open.iter().all(|known| known.0 != *sides));
        open.extend(spans.into_iter().map(|sides| (sides, level)));
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Random, assert_near};
    use super::super::{Shape, ShapeKind};
    use super::*;

    #[test]
    fn the_two_sides_of_every_cut_make_up_the_solid() {
        let mut random = Random::new(1);
        for (kind, is_convex) in
            [(ShapeKind::Torus { ring: 1.0, tube: 0.3 }, false), (ShapeKind::Box { sides: Vec3::repeat(2.0) }, true)]
        {
            let shape = Shape::new(kind);
            let mut solid = Facets { is_convex, ..Facets::new(shape.tessellation(), shape.texture_box()) };
            for _ in 0..4 {
                let space = HalfSpace { normal: random.direction(), level: random.between(0.0, 0.5) };
                let [kept, rest] = [space, space.flipped()].map(|space| solid.within(space));
                assert_near(kept.volume() + rest.volume(), solid.volume(), 1e-9);
                for point in (0..50).map(|_| random.vector(-1.3, 1.3)) {
                    assert_eq!(kept.contains(point), solid.contains(point) && space.height(point) < 0.0);
                }
                solid = kept;
            }
        }
    }
}
