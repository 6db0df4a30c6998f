//! Builds the lattice of each kind of shape. The entry is `Lattice::of`, and `Shape::lattice` caches its default
//! result.

use super::super::mesh::triangulate;
use super::super::{Shape, ShapeKind, globe_uv};
use super::{Lattice, quads};
use crate::base::math::Vec3;
use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_4, TAU};
use std::sync::Arc;

/// A round shape is a deformed cube. This is the number of cells along each side of that cube, if the script gave no
/// `divisions`.
const ROUND_DIVISIONS: u32 = 6;

/// Maps the square of side 2 onto the disc of radius 1.
fn square_to_disc(x: f64, y: f64) -> [f64; 2] {
    let scale = x.abs().max(y.abs()) / libm::hypot(x, y).max(f64::MIN_POSITIVE);
    [x * scale, y * scale]
}

/// Maps the cube of side 2 onto the ball of radius 1, so that the cells span about equal angles.
fn cube_to_ball(at: Vec3) -> Vec3 {
    let shell = at.amax();
    if shell == 0.0 { at } else { at.map(|x| libm::tan(FRAC_PI_4 * x / shell)).normalize() * shell }
}

impl Shape {
    pub fn lattice(&self) -> &Arc<Lattice> {
        self.lattice.get_or_init(|| Arc::new(Lattice::of(&self.kind, None)))
    }
}

impl Lattice {
    /// With `divisions`, a solid gets inner vertices too, and is about that many cells across.
    pub fn of(kind: &ShapeKind, divisions: Option<u32>) -> Self {
        let solid = |map: &dyn Fn(Vec3) -> Vec3| {
            Self::cube(divisions.map_or(ROUND_DIVISIONS, |cells| cells.max(2)), divisions.is_some(), map)
        };
        let lathe = |radius: f64, at: Vec3, y: f64| {
            let [x, z] = square_to_disc(at.x, at.z);
            Vec3::new(x * radius, y, z * radius)
        };
        let flat = |cells: u32, map: &dyn Fn(f64, f64) -> [f64; 2]| {
            Self::sheet([cells + 1; 2], |u, v| nalgebra::Vector2::from(map(2.0 * u - 1.0, 1.0 - 2.0 * v)).push(0.0))
        };
        let surface = match *kind {
            ShapeKind::Box { sides } => {
                return Self::cube(divisions.unwrap_or(1), true, &|at| 0.5 * at.component_mul(&sides));
            }
            ShapeKind::Ball { radius } => return solid(&|at| cube_to_ball(at) * radius).mapped_as_globe(),
            ShapeKind::Cylinder { radius, height } => return solid(&|at| lathe(radius, at, 0.5 * height * at.y)),
            // The tip is a very small face.
            ShapeKind::Cone { radius, height } => {
                return solid(&|at| lathe(radius * (0.51 - 0.49 * at.y), at, height * (0.25 + 0.5 * at.y)));
            }
            ShapeKind::Capsule { radius, length } => {
                return solid(&|at| {
                    let (shell, half_height) = (at.amax(), radius + 0.5 * length);
                    let straight = 0.5 * length / half_height * shell;
                    let beyond = (at.y.abs() - straight).max(0.0) * half_height / radius;
                    cube_to_ball(Vec3::new(at.x, beyond.copysign(at.y), at.z)) * radius
                        + Vec3::y() * at.y.clamp(-straight, straight) * half_height
                });
            }
            ShapeKind::Rect { width, height } => {
                return flat(divisions.unwrap_or(1), &|x, y| [0.5 * width * x, 0.5 * height * y]);
            }
            ShapeKind::Disc { radius } => {
                return flat(divisions.unwrap_or(ROUND_DIVISIONS).max(2), &|x, y| {
                    square_to_disc(x, y).map(|at| at * radius)
                });
            }
            ShapeKind::Polygon(ref polyline) => {
                let triangles = triangulate(&polyline.points)
                    .into_iter()
                    .map(|triangle| triangle.map(|corner| corner as u32))
                    .collect();
                let whole = Self::new(polyline.points.clone(), Vec::new(), triangles, Vec::new());
                return (0..divisions.unwrap_or(1).ilog2()).fold(whole, |lattice, _| lattice.subdivided());
            }
            ShapeKind::Chain(ref polyline) => return Self::strand(polyline.points.clone(), polyline.is_closed),
            ShapeKind::Plane | ShapeKind::PointCloud { .. } => return Self::default(),
            ShapeKind::Compound(ref parts) => {
                let placed = parts.iter().map(|part| (Self::of(&part.shape.kind, divisions), part.pose));
                return Self::joined(placed);
            }
            ShapeKind::Torus { ring, tube } => Self::torus(ring, tube),
            ShapeKind::Hull(ref hull) => Self::new(hull.points.clone(), Vec::new(), hull.triangles.clone(), Vec::new()),
            ShapeKind::Extrusion(ref solid) => Self::new(solid.points(), Vec::new(), solid.triangles(), Vec::new()),
            ShapeKind::Mesh(ref mesh) => {
                Self::new(mesh.points.clone(), Vec::new(), mesh.triangles.clone(), mesh.uvs.clone())
            }
        };
        match divisions {
            Some(cells) => surface.filled(cells),
            None => surface,
        }
    }

    /// A surface whose vertices keep the order of `points`. All indices in `faces` must be valid.
    pub fn of_faces(points: Vec<Vec3>, faces: &[Vec<usize>]) -> Self {
        let cut = |face: &Vec<usize>| {
            let triangles = triangulate(&face.iter().map(|&index| points[index]).collect::<Vec<_>>());
            triangles
                .into_iter()
                .map(|triangle| triangle.map(|corner| face[corner] as u32))
                .filter(|[a, b, c]| a != b && b != c && c != a)
                .collect::<Vec<_>>()
        };
        let triangles = faces.iter().flat_map(cut).collect();
        Self::new(points, Vec::new(), triangles, Vec::new())
    }

    /// A cube of side 2 with `cells` cells along each side, whose points are moved by `map`. Every square has both
    /// diagonals as edges.
    fn cube(cells: u32, is_filled: bool, map: &dyn Fn(Vec3) -> Vec3) -> Self {
        let side = cells + 1;
        let nodes = || (0..side.pow(3)).map(|index| [index % side, index / side % side, index / (side * side)]);
        let is_used = |node: &[u32; 3]| is_filled || node.iter().any(|&at| at % cells == 0);
        let index_of: HashMap<[u32; 3], u32> = nodes().filter(is_used).zip(0..).collect();
        let (mut outer, mut edges) = (Vec::new(), Vec::new());
        for (node, axis) in nodes().flat_map(|node| [0, 1, 2].map(|axis| (node, axis))) {
            let corner = |[u, v]: [u32; 2]| {
                let mut at = node;
                (at[(axis + 1) % 3], at[(axis + 2) % 3]) = (node[(axis + 1) % 3] + u, node[(axis + 2) % 3] + v);
                index_of.get(&at).copied()
            };
            let [Some(a), Some(b), Some(c), Some(d)] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(corner) else { continue };
            match node[axis] {
                0 => outer.push([a, d, c, b]),
                level if level == cells => outer.push([a, b, c, d]),
                _ if is_filled => edges.extend([[a, b], [b, c], [c, d], [d, a], [a, c], [b, d]]),
                _ => {}
            }
        }
        let (diagonals, triangles) = quads(outer.into_iter());
        let point = |node: [u32; 3]| map(node.map(|at| 2.0 * f64::from(at) / f64::from(cells) - 1.0).into());
        Self::new(nodes().filter(is_used).map(point).collect(), [edges, diagonals].concat(), triangles, Vec::new())
    }

    /// Adds the texture coordinates of a globe. On a triangle across the seam they run beyond 0 or 1, where the texture
    /// repeats.
    fn mapped_as_globe(mut self) -> Self {
        let map = |triangle: &[u32; 3]| {
            let corners = triangle.map(|corner| self.points[corner as usize].normalize());
            let middle = globe_uv(corners.iter().sum::<Vec3>().normalize())[0];
            corners
                .map(|at| (at, globe_uv(at)))
                .map(|(at, [u, v])| [if at.y.abs() > 1.0 - 1e-9 { middle } else { u + (middle - u).round() }, v])
        };
        self.uvs = Arc::new(self.triangles.iter().map(map).collect());
        self
    }

    fn torus(ring: f64, tube: f64) -> Self {
        const ACROSS: u32 = 10;
        let around = ((f64::from(ACROSS) * ring / tube) as u32).clamp(12, 64);
        let point = |index: u32| {
            let ((x, z), (up, out)) = (
                libm::sincos(TAU * f64::from(index % around) / f64::from(around)),
                libm::sincos(TAU * f64::from(index / around) / f64::from(ACROSS)),
            );
            Vec3::new(x * (ring + tube * out), tube * up, z * (ring + tube * out))
        };
        let at = |column: u32, row: u32| row % ACROSS * around + column % around;
        let cells = (0..around * ACROSS).map(|index| (index % around, index / around));
        let (diagonals, triangles) =
            quads(cells.map(|(u, v)| [at(u, v), at(u + 1, v), at(u + 1, v + 1), at(u, v + 1)]));
        Self::new((0..around * ACROSS).map(point).collect(), diagonals, triangles, Vec::new())
    }

    /// Cuts each triangle into four.
    fn subdivided(self) -> Self {
        let middle = |ends| (self.points.len() + self.edge_between(ends).unwrap_or(0)) as u32;
        let quarters = self.triangles.iter().flat_map(|&[a, b, c]| {
            let [ab, bc, ca] = [[a, b], [b, c], [c, a]].map(middle);
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        });
        let middles = self.edges.iter().map(|&[a, b]| 0.5 * (self.points[a as usize] + self.points[b as usize]));
        Self::new(self.points.iter().copied().chain(middles).collect(), Vec::new(), quarters.collect(), Vec::new())
    }
}
