//! Builds the triangles of each kind of shape. The entry is `Tessellation::of`, and `Shape::tessellation` caches its
//! result.

use super::aabb::Aabb;
use super::common::FLAT_DEPTH;
use super::mesh::triangulate;
use super::polyline::Polyline;
use super::shape::{Shape, ShapeKind};
use super::tessellation::{Corner, Tessellation, box_uv};
use crate::base::math::Vec3;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

/// The number of segments around a round shape.
const SEGMENTS: usize = 48;

/// A point of a profile that is revolved about y: its distance from the axis, its height, and the angle of its normal
/// above the horizontal.
struct Ring {
    radius: f64,
    y: f64,
    elevation: f64,
}

/// A circular part of a profile, centred at (x, y), between two elevations.
fn arc(radius: f64, [x, y]: [f64; 2], [from, to]: [f64; 2], steps: usize) -> impl Iterator<Item = Ring> {
    (0..=steps).map(move |step| {
        let elevation = from + (to - from) * step as f64 / steps as f64;
        let out = if elevation.abs() == FRAC_PI_2 { 0.0 } else { libm::cos(elevation) };
        Ring { radius: x + radius * out, y: y + radius * libm::sin(elevation), elevation }
    })
}

impl Shape {
    pub fn tessellation(&self) -> &Arc<Tessellation> {
        self.tessellation.get_or_init(|| Arc::new(Tessellation::of(&self.kind)))
    }

    /// The box in its own frame that a flat drawing stretches its texture over.
    pub fn texture_box(&self) -> Aabb {
        self.texture_box.unwrap_or_else(|| Aabb::of(self.tessellation().corners.iter().map(|corner| corner.point)))
    }
}

impl Tessellation {
    /// A compound gives no triangles, since its parts are drawn one by one. A plane gives a square of side 2.
    pub fn of(kind: &ShapeKind) -> Self {
        let mut result = Self { is_solid: true, ..Self::default() };
        let ring = |radius, y, elevation| Ring { radius, y, elevation };
        match *kind {
            ShapeKind::Ball { radius } => result.revolve(arc(radius, [0.0; 2], [FRAC_PI_2, -FRAC_PI_2], 24)),
            ShapeKind::Capsule { radius, length } => {
                result.revolve(arc(radius, [0.0, 0.5 * length], [FRAC_PI_2, 0.0], 8).chain(arc(
                    radius,
                    [0.0, -0.5 * length],
                    [0.0, -FRAC_PI_2],
                    8,
                )))
            }
            ShapeKind::Torus { ring, tube } => result.revolve(arc(tube, [ring, 0.0], [PI, -PI], 20)),
            ShapeKind::Cylinder { radius, height } => result.cylinder(radius, height),
            ShapeKind::Cone { radius, height } => {
                let slant = libm::atan2(radius, height);
                // Near the tip the normals of a long triangle would blend badly, so the rings close in on it.
                result.revolve(
                    [0.0, 0.02, 0.1, 0.35, 1.0]
                        .map(|fraction| ring(radius * fraction, (0.75 - fraction) * height, slant)),
                );
                result.cap(radius, -0.25 * height, -1.0);
            }
            ShapeKind::Disc { radius } => {
                result.cylinder(radius, FLAT_DEPTH);
                let stand = |v: Vec3| Vec3::new(v.x, -v.z, v.y);
                result.corners.iter_mut().for_each(|at| (at.point, at.normal) = (stand(at.point), stand(at.normal)));
            }
            ShapeKind::Box { sides } => result.prism(&rectangle(sides.x, sides.y), sides.z),
            ShapeKind::Rect { width, height } => result.prism(&rectangle(width, height), FLAT_DEPTH),
            ShapeKind::Polygon(ref polyline) => result.prism(polyline, FLAT_DEPTH),
            ShapeKind::Chain(ref polyline) => {
                result.walls(polyline.edges(), FLAT_DEPTH, &Aabb::of(polyline.points.iter().copied()).grown(0.5));
                result.is_solid = false;
            }
            ShapeKind::Plane => {
                let square = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
                result.face(&square, Vec3::y(), &Aabb::of(square));
            }
            ShapeKind::Hull(ref hull) => result = Self::smoothed(&hull.points, &hull.triangles, &[]),
            ShapeKind::Mesh(ref mesh) => result = Self::smoothed(&mesh.points, &mesh.triangles, &mesh.uvs),
            ShapeKind::Extrusion(ref solid) => result = solid.tessellation(),
            ShapeKind::Compound(_) | ShapeKind::PointCloud { .. } => {}
        }
        result
    }

    /// Revolves a profile, given from the top down, about y. The texture runs once around the axis and once along the
    /// profile.
    fn revolve(&mut self, rings: impl IntoIterator<Item = Ring>) {
        let rings: Vec<Ring> = rings.into_iter().collect();
        let steps = rings.windows(2).map(|pair| libm::hypot(pair[1].radius - pair[0].radius, pair[1].y - pair[0].y));
        let along: Vec<f64> = [0.0]
            .into_iter()
            .chain(steps)
            .scan(0.0, |sum, step| Some(*sum + step).inspect(|new| *sum = *new))
            .collect();
        let stride = SEGMENTS as u32 + 1;
        for (row, ring) in rings.iter().enumerate() {
            let (up, out) = libm::sincos(ring.elevation);
            for segment in 0..=SEGMENTS {
                let (u, here) = (segment as f64 / SEGMENTS as f64, self.corners.len() as u32);
                let (x, z) = libm::sincos(TAU * ((segment % SEGMENTS) as f64 / SEGMENTS as f64 - 0.5));
                self.corners.push(Corner {
                    point: Vec3::new(x * ring.radius, ring.y, z * ring.radius),
                    normal: Vec3::new(x * out, up, z * out),
                    uv: [u, along[row] / along[rings.len() - 1]],
                });
                if row > 0 && segment > 0 {
                    self.triangles
                        .extend([[here - stride - 1, here - 1, here], [here - stride - 1, here, here - stride]]);
                }
            }
        }
    }

    fn cylinder(&mut self, radius: f64, height: f64) {
        self.revolve([0.5, -0.5].map(|end| Ring { radius, y: end * height, elevation: 0.0 }));
        self.cap(radius, 0.5 * height, 1.0);
        self.cap(radius, -0.5 * height, -1.0);
    }

    fn cap(&mut self, radius: f64, y: f64, side: f64) {
        let rim = (0..SEGMENTS).map(|segment| libm::sincos(TAU * (segment as f64 / SEGMENTS as f64 - 0.5)));
        let rim: Vec<Vec3> = rim.map(|(x, z)| Vec3::new(x * radius, y, z * radius)).collect();
        self.face(&rim, Vec3::y() * side, &Aabb::of(rim.iter().copied()));
    }

    fn prism(&mut self, polyline: &Polyline, depth: f64) {
        let ends =
            [0.5, -0.5].map(|end| polyline.points.iter().map(|at| at + Vec3::z() * end * depth).collect::<Vec<_>>());
        let aabb = Aabb::of(ends.concat());
        self.face(&ends[0], Vec3::z(), &aabb);
        self.face(&ends[1], -Vec3::z(), &aabb);
        let is_clockwise = polyline.edges().map(|[a, b]| a.cross(&b).z).sum::<f64>() < 0.0;
        self.walls(polyline.edges().map(|[a, b]| if is_clockwise { [b, a] } else { [a, b] }), depth, &aabb);
    }

    /// Adds a wall along z for each edge, which faces to the right of that edge.
    fn walls(&mut self, edges: impl Iterator<Item = [Vec3; 2]>, depth: f64, aabb: &Aabb) {
        let half = Vec3::z() * 0.5 * depth;
        for [a, b] in edges {
            self.face(&[a - half, b - half, b + half, a + half], (b - a).cross(&Vec3::z()).normalize(), aabb);
        }
    }

    fn face(&mut self, points: &[Vec3], normal: Vec3, aabb: &Aabb) {
        let first = self.corners.len();
        self.corners.extend(points.iter().map(|&point| Corner { point, normal, uv: box_uv(point, normal, aabb) }));
        for [a, b, c] in triangulate(points) {
            let is_outward = (points[b] - points[a]).cross(&(points[c] - points[a])).dot(&normal) > 0.0;
            self.triangles.push(if is_outward { [a, b, c] } else { [a, c, b] }.map(|corner| (first + corner) as u32));
        }
    }
}

fn rectangle(width: f64, height: f64) -> Polyline {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    Polyline { points: corners.map(|[x, y]| Vec3::new(x * width, y * height, 0.0)).into(), is_closed: true }
}
