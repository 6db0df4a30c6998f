//! `Triangles`: a `Net` and its drops as a `Tessellation`, smooth for a liquid and rough for sand.

use super::super::common::Uv;
use super::super::tessellation::{Corner, Tessellation};
use super::nets::Net;
use crate::base::math::{Vec3, scatter};
use smallvec::SmallVec;

/// The cosine of the angle between two walls beyond which their edge is drawn sharp.
const CREASE_COSINE: f64 = 0.7;
/// The side in grains of the square over which a texture of sand repeats.
const TEXTURE_GRAINS: f64 = 48.0;
/// How far the surface of sand rises and falls from particle to particle, in grains, and how far its normals tilt.
const ROUGHNESS: [f64; 2] = [0.12, 0.22];

const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
/// Corner 4k + j has the coordinates (0, ±1, ±φ), moved on by k axes. Bits 0 and 1 of j make the two signs negative.
#[rustfmt::skip]
const ICOSAHEDRON: [[u32; 3]; 20] = [
    [0, 1, 4], [0, 6, 1], [0, 4, 8], [0, 9, 6], [0, 8, 9], [1, 10, 4], [1, 6, 11], [1, 11, 10], [2, 5, 3], [2, 3, 7],
    [2, 8, 5], [2, 7, 9], [2, 9, 8], [3, 5, 10], [3, 11, 7], [3, 10, 11], [4, 5, 8], [4, 10, 5], [6, 9, 7], [6, 7, 11],
];
/// Corners 2k and 2k + 1 lie at 1 and −1 on axis k.
const OCTAHEDRON: [[u32; 3]; 8] =
    [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]];

#[derive(Default)]
pub struct Triangles {
    pub mesh: Tessellation,
    pub particle_of_corner: Vec<u32>,
}

/// A vector in the cube from −1 to 1 that looks random.
fn scattered_vector(seed: u64) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| 2.0 * scatter(3 * seed + axis) - 1.0))
}

/// Texture coordinates for a point in the world, as seen along an axis.
fn sand_uv(point: Vec3, axis: usize, grain: f64) -> Uv {
    [1, 2].map(|next| point[(axis + next) % 3] / (TEXTURE_GRAINS * grain))
}

impl Triangles {
    fn add_corner(&mut self, corner: Corner, particle: u32) -> u32 {
        self.mesh.corners.push(corner);
        self.particle_of_corner.push(particle);
        self.particle_of_corner.len() as u32 - 1
    }

    fn add_polyhedron(&mut self, corners: impl Iterator<Item = Corner>, faces: &[[u32; 3]], particle: u32) {
        let first = self.mesh.corners.len() as u32;
        corners.for_each(|corner| _ = self.add_corner(corner, particle));
        self.mesh.triangles.extend(faces.iter().map(|face| face.map(|corner| first + corner)));
    }

    /// A vertex gets one corner for the free surface and one for each wall. If it is `textured`, it gets one for each axis
    /// that its faces look along too. `corner_of` is given the vertex, the wall's normal if any, and that axis.
    fn of_net(net: &Net, is_textured: bool, corner_of: impl Fn(usize, Option<Vec3>, usize) -> Corner) -> Self {
        let mut this = Self::default();
        let mut known = vec![SmallVec::<[(u32, bool, u8); 2]>::new(); net.vertices.len()];
        for face in &net.faces {
            let wall = face.on_wall.map(|normal| normal.map(f64::from));
            let axis = if is_textured { net.area_vector(face).iamax() as u8 } else { 0 };
            let [a, b, c, d] = face.vertices.map(|vertex| {
                let fits = |&&(corner, is_on_wall, own_axis): &&(u32, bool, u8)| {
                    let is_alike =
                        |normal: Vec3| normal.dot(&this.mesh.corners[corner as usize].normal) > CREASE_COSINE;
                    (is_on_wall, own_axis) == (wall.is_some(), axis) && wall.is_none_or(is_alike)
                };
                let vertex = vertex as usize;
                known[vertex].iter().find(fits).map(|it| it.0).unwrap_or_else(|| {
                    let corner = this.add_corner(corner_of(vertex, wall, axis.into()), net.vertices[vertex].particle);
                    known[vertex].push((corner, wall.is_some(), axis));
                    corner
                })
            });
            let length = |[p, q]: [u32; 2]| {
                (this.mesh.corners[p as usize].point - this.mesh.corners[q as usize].point).norm_squared()
            };
            let halves = if length([a, c]) <= length([b, d]) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
            this.mesh.triangles.extend(halves);
        }
        this.mesh.is_solid = true;
        this
    }

    /// Each of the `drops` is a particle and its position.
    pub fn smooth(net: &Net, drops: &[(u32, Vec3)], grain: f64) -> Self {
        /// The radius of an icosahedron of volume 1.
        const RADIUS: f64 = 0.733;
        let mut this = Self::of_net(net, false, |vertex, wall, _| {
            let vertex = &net.vertices[vertex];
            // The mean of the walls around a vertex is smoother than any one of them.
            let mean = -vertex.wall_normal.map(f64::from);
            let normal = wall.map_or(vertex.normal, |own| if own.dot(&mean) > 0.97 { mean } else { own });
            Corner { point: vertex.point, normal, uv: [0.0; 2] }
        });
        let directions: [Vec3; 12] = std::array::from_fn(|corner| {
            let [first, second] = [1, 2].map(|bit| if corner & bit == 0 { 1.0 } else { -1.0 });
            Vec3::from_fn(|axis, _| [0.0, first, second * GOLDEN_RATIO][(axis + 3 - corner / 4) % 3]).normalize()
        });
        for &(particle, center) in drops {
            let corner = |&normal: &Vec3| Corner { point: center + normal * (RADIUS * grain), normal, uv: [0.0; 2] };
            this.add_polyhedron(directions.iter().map(corner), &ICOSAHEDRON, particle);
        }
        this
    }

    /// The roughness belongs to the particles, and so moves with them. Each of the `drops` becomes a few small grains.
    pub fn granular(net: &Net, drops: &[(u32, Vec3)], grain: f64, origin: Vec3) -> Self {
        const GRAINS_PER_DROP: u64 = 4;
        let mut this = Self::of_net(net, true, |vertex, wall, axis| {
            let vertex = &net.vertices[vertex];
            let bump = scattered_vector(vertex.particle.into());
            let height = if vertex.wall_normal.norm_squared() > 0.0 { 0.0 } else { ROUGHNESS[0] * grain * bump.sum() };
            let normal = wall.unwrap_or_else(|| (vertex.normal + bump * ROUGHNESS[1]).normalize());
            let point = vertex.point + vertex.normal * height;
            Corner { point, normal, uv: sand_uv(origin + point, axis, grain) }
        });
        for &(particle, center) in drops {
            for seed in (0..GRAINS_PER_DROP).map(|number| GRAINS_PER_DROP * u64::from(particle) + number) {
                let place = scattered_vector(seed);
                let corner = |corner: usize| {
                    let normal = Vec3::ith(corner / 2, [1.0, -1.0][corner % 2]);
                    Corner {
                        point: center + (place * 0.4 + normal * 0.36) * grain,
                        normal,
                        uv: [place.x, place.y].map(f64::abs),
                    }
                };
                this.add_polyhedron((0..6).map(corner), &OCTAHEDRON, particle);
            }
        }
        this
    }
}
