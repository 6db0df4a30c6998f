//! Shapes as triangles with normals and texture coordinates, for drawing and for export.

use super::mesh::triangulate;
use super::outline::Outline;
use super::{Extent, FLAT_DEPTH, Form};
use crate::math::{Pose, Vec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

const SEGMENTS: usize = 48;
/// The cosine of the angle between two faces beyond which their edge is drawn sharp.
const CREASE: f64 = 0.7;

/// A place on a texture: (0, 0) is its top left corner, and (1, 1) its bottom right.
pub type Uv = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub point: Vec3,
    pub normal: Vec3,
    pub uv: Uv,
}

#[derive(Clone, Debug, Default)]
pub struct Tessellation {
    pub corners: Vec<Corner>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// If so, no triangle can be seen from behind.
    pub is_solid: bool,
}

/// A point of the line that is swept about y: its distance from the axis, its height, and the elevation of its normal.
struct Ring {
    radius: f64,
    y: f64,
    elevation: f64,
}

fn arc(radius: f64, [x, y]: [f64; 2], [from, to]: [f64; 2], steps: usize) -> impl Iterator<Item = Ring> {
    (0..=steps).map(move |step| {
        let elevation = from + (to - from) * step as f64 / steps as f64;
        let out = if elevation.abs() == FRAC_PI_2 { 0.0 } else { libm::cos(elevation) };
        Ring { radius: x + radius * out, y: y + radius * libm::sin(elevation), elevation }
    })
}

/// The longitude and latitude of a direction as a place on a map, whose middle faces +z.
pub fn globe_uv(direction: Vec3) -> Uv {
    [0.5 + libm::atan2(direction.x, direction.z) / TAU, libm::acos(direction.y.clamp(-1.0, 1.0)) / PI]
}

/// Stretches a texture over the box around a shape, as seen from the side that `normal` faces most.
fn box_uv(point: Vec3, normal: Vec3, extent: &Extent) -> Uv {
    let at =
        (point - extent.low).zip_map(&(extent.high - extent.low), |x, side| if side > 0.0 { x / side } else { 0.5 });
    let facing = |x: f64, sign: f64| if sign > 0.0 { x } else { 1.0 - x };
    match normal.iamax() {
        0 => [facing(at.z, -normal.x), 1.0 - at.y],
        1 => [at.x, facing(at.z, normal.y)],
        _ => [facing(at.x, normal.z), 1.0 - at.y],
    }
}

impl Tessellation {
    /// A compound is drawn by its parts, and has none. A plane gives a square of side 2.
    pub fn of(form: &Form) -> Self {
        let mut made = Self { is_solid: true, ..Self::default() };
        let ring = |radius, y, elevation| Ring { radius, y, elevation };
        match *form {
            Form::Ball { radius } => made.revolve(arc(radius, [0.0; 2], [FRAC_PI_2, -FRAC_PI_2], 24)),
            Form::Capsule { radius, length } => {
                made.revolve(arc(radius, [0.0, 0.5 * length], [FRAC_PI_2, 0.0], 8).chain(arc(
                    radius,
                    [0.0, -0.5 * length],
                    [0.0, -FRAC_PI_2],
                    8,
                )))
            }
            Form::Torus { ring, tube } => made.revolve(arc(tube, [ring, 0.0], [PI, -PI], 20)),
            Form::Cylinder { radius, height } => made.cylinder(radius, height),
            Form::Cone { radius, height } => {
                let slant = libm::atan2(radius, height);
                // Near the tip the normals of a long triangle would blend badly, so the rings close in on it.
                made.revolve(
                    [0.0, 0.02, 0.1, 0.35, 1.0].map(|part| ring(radius * part, (0.75 - part) * height, slant)),
                );
                made.cap(radius, -0.25 * height, -1.0);
            }
            Form::Disc { radius } => {
                made.cylinder(radius, FLAT_DEPTH);
                let stand = |v: Vec3| Vec3::new(v.x, -v.z, v.y);
                made.corners.iter_mut().for_each(|at| (at.point, at.normal) = (stand(at.point), stand(at.normal)));
            }
            Form::Box { sides } => made.prism(&rectangle(sides.x, sides.y), sides.z),
            Form::Rect { width, height } => made.prism(&rectangle(width, height), FLAT_DEPTH),
            Form::Polygon(ref outline) => made.prism(outline, FLAT_DEPTH),
            Form::Chain(ref outline) => {
                made.walls(outline.edges(), FLAT_DEPTH, &Extent::of(outline.points.iter().copied()).grown(0.5));
                made.is_solid = false;
            }
            Form::Plane => {
                let square = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
                made.face(&square, Vec3::y(), &Extent::of(square));
            }
            Form::Hull(ref hull) => made = Self::smoothed(&hull.points, &hull.triangles, &[]),
            Form::Mesh(ref mesh) => made = Self::smoothed(&mesh.points, &mesh.triangles, &mesh.uvs),
            Form::Compound(_) | Form::Cloud { .. } => {}
        }
        made
    }

    /// Blends the normals of the faces that meet at a point, but not across a crease. `uvs` may be empty.
    pub fn smoothed(points: &[Vec3], triangles: &[[u32; 3]], uvs: &[[Uv; 3]]) -> Self {
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| points[corner as usize]);
        let normals: Vec<Vec3> = triangles
            .iter()
            .map(corners)
            .map(|[a, b, c]| (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vec3::y()))
            .collect();
        // Each face counts by its angle at the point, so that the cutting of a face into triangles changes nothing.
        let mut fans = vec![Vec::new(); points.len()];
        for (triangle, normal) in triangles.iter().zip(&normals) {
            for (index, at) in corners(triangle).iter().enumerate() {
                let [a, b] = [1, 2].map(|next| corners(triangle)[(index + next) % 3] - at);
                fans[triangle[index] as usize].push((*normal, libm::atan2(a.cross(&b).norm(), a.dot(&b))));
            }
        }
        let (extent, mut made) = (Extent::of(points.iter().copied()), Self::default());
        for (face, (triangle, &own)) in triangles.iter().zip(&normals).enumerate() {
            made.triangles.push([0, 1, 2].map(|index| made.corners.len() as u32 + index));
            made.corners.extend([0, 1, 2].map(|index| {
                let (point, fan) = (points[triangle[index] as usize], &fans[triangle[index] as usize]);
                let alike = fan.iter().take(256).filter(|(normal, _)| normal.dot(&own) > CREASE);
                let normal =
                    alike.map(|(normal, angle)| normal * *angle).sum::<Vec3>().try_normalize(0.0).unwrap_or(own);
                Corner {
                    point,
                    normal,
                    uv: uvs.get(face).map_or_else(|| box_uv(point, own, &extent), |uvs| uvs[index]),
                }
            }));
        }
        made
    }

    pub fn joined(parts: impl Iterator<Item = (Self, Pose)>) -> Self {
        let mut whole = Self { is_solid: true, ..Self::default() };
        for (part, pose) in parts {
            let first = whole.corners.len() as u32;
            whole.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
            whole.corners.extend(part.corners.iter().map(|at| Corner {
                point: pose.apply(at.point),
                normal: pose.rotation * at.normal,
                ..*at
            }));
        }
        whole
    }

    /// Drops the triangles without area, which a round shape has at its poles.
    pub fn drop_slivers(&mut self) {
        self.triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|corner| self.corners[corner as usize].point);
            (b - a).cross(&(c - a)) != Vec3::zeros()
        });
    }

    /// Sweeps a line about y, from its top down. The texture runs once around, and once along the line.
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
        self.face(&rim, Vec3::y() * side, &Extent::of(rim.iter().copied()));
    }

    fn prism(&mut self, outline: &Outline, depth: f64) {
        let ends =
            [0.5, -0.5].map(|end| outline.points.iter().map(|at| at + Vec3::z() * end * depth).collect::<Vec<_>>());
        let extent = Extent::of(ends.concat());
        self.face(&ends[0], Vec3::z(), &extent);
        self.face(&ends[1], -Vec3::z(), &extent);
        let is_clockwise = outline.edges().map(|[a, b]| a.cross(&b).z).sum::<f64>() < 0.0;
        self.walls(outline.edges().map(|[a, b]| if is_clockwise { [b, a] } else { [a, b] }), depth, &extent);
    }

    /// Each faces to the right of its edge.
    fn walls(&mut self, edges: impl Iterator<Item = [Vec3; 2]>, depth: f64, extent: &Extent) {
        let half = Vec3::z() * 0.5 * depth;
        for [a, b] in edges {
            self.face(&[a - half, b - half, b + half, a + half], (b - a).cross(&Vec3::z()).normalize(), extent);
        }
    }

    fn face(&mut self, points: &[Vec3], normal: Vec3, extent: &Extent) {
        let first = self.corners.len();
        self.corners.extend(points.iter().map(|&point| Corner { point, normal, uv: box_uv(point, normal, extent) }));
        for [a, b, c] in triangulate(points) {
            let is_outward = (points[b] - points[a]).cross(&(points[c] - points[a])).dot(&normal) > 0.0;
            self.triangles.push(if is_outward { [a, b, c] } else { [a, c, b] }.map(|corner| (first + corner) as u32));
        }
    }
}

fn rectangle(width: f64, height: f64) -> Outline {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    Outline { points: corners.map(|[x, y]| Vec3::new(x * width, y * height, 0.0)).into(), is_closed: true }
}
