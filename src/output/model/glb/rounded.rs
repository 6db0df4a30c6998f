//! Triangles for what a scene describes as exactly round: [`add_tube`] for ropes and links, and [`particles`].

use super::mesh::{Mesh, ParticleRange, narrowed, vertex_color};
use crate::base::math::{Vec3, perpendiculars};
use crate::world::ParticleSet;
use std::f64::consts::{PI, TAU};

/// The faces around a tube.
const SIDES: u32 = 8;

/// Adds a closed tube through at least two points, which have `colors` unless that is empty. Its first vertices lie
/// toward `side` as nearly as they can. Returns the side that was taken, so that the next frame's tube does not twist.
pub fn add_tube(mesh: &mut Mesh, points: &[Vec3], colors: &[[f32; 4]], radius: f64, mut side: Vec3) -> Vec3 {
    let (first, last) = (mesh.positions.len() as u32, points.len() - 1);
    let tangent = |at: usize| {
        let chord = points[(at + 1).min(last)] - points[at.saturating_sub(1)];
        chord.try_normalize(0.0).filter(|it| it.sum().is_finite()).unwrap_or(Vec3::y())
    };
    let mut add_vertex = |at: usize, normal: Vec3| {
        mesh.positions.push(narrowed(points[at] + normal * radius));
        mesh.normals.push(narrowed(normal));
        mesh.colors.extend(colors.get(at).copied().map(vertex_color));
    };
    let circle: [_; SIDES as usize] = std::array::from_fn(|step| libm::sincos(TAU * step as f64 / f64::from(SIDES)));
    let mut first_side = None;
    for at in 0..=last {
        let along = tangent(at);
        side = (side - along * along.dot(&side)).try_normalize(1e-6).unwrap_or(perpendiculars(along)[0]);
        first_side.get_or_insert(side);
        circle.iter().for_each(|&(sin, cos)| add_vertex(at, side * cos + along.cross(&side) * sin));
    }
    add_vertex(0, -tangent(0));
    add_vertex(last, tangent(last));
    let (rings, vertex) = (points.len() as u32, |ring: u32, step: u32| first + ring * SIDES + step % SIDES);
    for step in 0..SIDES {
        for ring in 1..rings {
            let [a, b, c, d] = [(1, 0), (1, 1), (0, 1), (0, 0)].map(|(back, on)| vertex(ring - back, step + on));
            mesh.triangles.extend([[a, b, c], [a, c, d]]);
        }
        mesh.triangles.push([vertex(rings, 0), vertex(0, step + 1), vertex(0, step)]);
        mesh.triangles.push([vertex(rings, 1), vertex(rings - 1, step), vertex(rings - 1, step + 1)]);
    }
    first_side.unwrap_or(side)
}

/// A polyhedron on the unit sphere.
struct Polyhedron {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Polyhedron {
    /// Two poles with `rings` rings between them, of which every other one is turned by half a step. One ring of four
    /// makes an octahedron, and two rings of five nearly a regular icosahedron.
    fn new(rings: u32, steps: u32) -> Self {
        let (mut vertices, mut triangles) = (vec![Vec3::y(), -Vec3::y()], Vec::new());
        let vertex = |ring: u32, step: u32| 2 + ring * steps + step % steps;
        for ring in 0..rings {
            let (out, up) = libm::sincos(PI * f64::from(ring + 1) / f64::from(rings + 1));
            for step in 0..steps {
                let (x, z) = libm::sincos(TAU * (f64::from(step) + 0.5 * f64::from(ring)) / f64::from(steps));
                vertices.push(Vec3::new(x * out, up, z * out));
                let [here, next] = [vertex(ring, step), vertex(ring, step + 1)];
                triangles.push([if ring == 0 { 0 } else { vertex(ring - 1, step + 1) }, here, next]);
                triangles.push([if ring + 1 == rings { 1 } else { vertex(ring + 1, step) }, next, here]);
            }
        }
        Self { vertices, triangles }
    }

    fn area(&self) -> f64 {
        let corners = self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]));
        corners.map(|[a, b, c]| 0.5 * (b - a).cross(&(c - a)).norm()).sum()
    }
}

/// Makes a polyhedron of each particle, with fewer faces the more there are. One that is not seen shrinks to a point,
/// so that the triangles stay the same from frame to frame.
pub fn particles(set: &ParticleSet, colors: &[[f32; 4]]) -> Mesh {
    let count = set.centers.len();
    let shape = match count {
        ..=256 => Polyhedron::new(4, 8),
        257..=4096 => Polyhedron::new(2, 5),
        _ => Polyhedron::new(1, 4),
    };
    // With the area of the sphere, a convex solid covers as much of a picture on average (Cauchy's formula).
    let (growth, width) = ((4.0 * PI / shape.area()).sqrt(), shape.vertices.len());
    let radius = |index: usize| if colors.get(index).is_some_and(|it| it[3] <= 0.0) { 0.0 } else { set.radius(index) };
    let mut positions = Vec::with_capacity(count * width);
    for (index, center) in set.centers.iter().enumerate() {
        let radius = growth * radius(index);
        positions.extend(shape.vertices.iter().map(|vertex| narrowed(center + vertex * radius)));
    }
    let capacity = count.next_power_of_two();
    let triangles_of = |index: usize| shape.triangles.iter().map(move |it| it.map(|at| at + (index * width) as u32));
    Mesh {
        positions,
        normals: shape.vertices.iter().copied().map(narrowed).collect::<Vec<_>>().repeat(capacity),
        colors: colors.iter().flat_map(|&color| std::iter::repeat_n(vertex_color(color), width)).collect(),
        triangles: (0..capacity).flat_map(triangles_of).collect(),
        particles: Some(ParticleRange {
            first_serial: set.first_serial,
            triangle_count: count * shape.triangles.len(),
        }),
        is_solid: true,
        ..Mesh::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The enclosed volume, which is negative if the triangles face inward.
    fn volume(vertex: impl Fn(usize) -> Vec3, triangles: &[[u32; 3]]) -> f64 {
        let corners = triangles.iter().map(|triangle| triangle.map(|index| vertex(index as usize)));
        corners.map(|[a, b, c]| a.cross(&b).dot(&c) / 6.0).sum()
    }

    #[test]
    fn tubes_and_polyhedra_are_closed_and_face_outward() {
        let octahedron = Polyhedron::new(1, 4);
        assert!((volume(|at| octahedron.vertices[at], &octahedron.triangles) - 4.0 / 3.0).abs() < 1e-12);
        let icosahedron = Polyhedron::new(2, 5);
        assert!((volume(|at| icosahedron.vertices[at], &icosahedron.triangles) - 2.536).abs() < 0.1);

        let mut tube = Mesh::default();
        add_tube(&mut tube, &[1.0, 2.0, 4.0].map(|x| Vec3::new(x, 5.0, 6.0)), &[], 1.0, Vec3::x());
        let expected = 8_f64.sqrt() * (3.0 + 2.0 / 3.0);
        assert!((volume(|at| tube.positions[at].map(f64::from).into(), &tube.triangles) - expected).abs() < 1e-4);
    }
}
