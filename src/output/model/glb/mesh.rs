//! [`Mesh`]: triangles as glTF stores them, with one normal, colour and pair of texture coordinates for each vertex.

use super::document::{Document, FLOAT, List, UNSIGNED_INT, UNSIGNED_SHORT, Usage, accessor, bytes_of, narrow};
use crate::base::math::Vec3;
use crate::canvas::srgb::to_linear;
use crate::geometry::{Corner, Tessellation};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::OnceLock;

#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// Empty if it has none.
    pub uvs: Vec<[f32; 2]>,
    /// In linear light, or empty.
    pub colors: Vec<[u16; 4]>,
    pub triangles: Vec<[u32; 3]>,
    pub particles: Option<ParticleRange>,
    pub is_solid: bool,
    /// Its size, and its primitive once that is in the document.
    pub radius: OnceLock<f32>,
    pub stored: OnceLock<Value>,
}

/// Which particles a mesh shows. Its normals and triangles go on beyond those that it uses, so that the frames of an
/// emitter can share them although the number of particles varies.
#[derive(Clone, Copy, PartialEq)]
pub struct ParticleRange {
    pub first_serial: usize,
    pub triangle_count: usize,
}

pub fn narrowed(vector: Vec3) -> [f32; 3] {
    [vector.x, vector.y, vector.z].map(narrow)
}

/// Converts a colour of a scene's vertex.
pub fn vertex_color([r, g, b, alpha]: [f32; 4]) -> [u16; 4] {
    let [r, g, b] = [r, g, b].map(|level| to_linear(level.into()));
    [r, g, b, alpha.into()].map(|level| (level * 65535.0 + 0.5) as u16)
}

impl Mesh {
    /// Makes one vertex of the corners that agree in everything, and drops the triangles that have no area for that.
    /// Unless it `needs_uvs`, texture coordinates are left out where their seams would cut the surface.
    pub fn welded(source: &Tessellation, colors: &[[f32; 4]], needs_uvs: bool) -> Self {
        // The sine of π is not quite 0, which would leave a torus open.
        let snapped = |it: Vec3| narrowed(it.map(|x| if x.abs() < 1e-12 * it.amax() { 0.0 } else { x }));
        let uv_of = |corner: &Corner| corner.uv.map(narrow);
        let positions: Vec<[f32; 3]> = source.corners.iter().map(|corner| snapped(corner.point)).collect();
        let (mut mesh, mut has_seams) = (Self { is_solid: source.is_solid, ..Self::default() }, false);
        let (mut vertex_of, mut vertices) = (vec![None; positions.len()], HashMap::with_capacity(positions.len()));
        for triangle in &source.triangles {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
            if a == b || b == c || c == a {
                continue;
            }
            let triangle = triangle.map(|index| index as usize).map(|index| {
                *vertex_of[index].get_or_insert_with(|| {
                    let (corner, color) = (&source.corners[index], colors.get(index).copied().map(vertex_color));
                    let normal = corner.normal.try_normalize(0.0).filter(|it| it.sum().is_finite());
                    let (position, normal) = (positions[index], snapped(normal.unwrap_or(Vec3::y())));
                    let uv = needs_uvs.then(|| uv_of(corner).map(f32::to_bits));
                    let key = (position.map(f32::to_bits), normal.map(f32::to_bits), uv, color);
                    let vertex = *vertices.entry(key).or_insert_with(|| {
                        mesh.positions.push(position);
                        mesh.normals.push(normal);
                        mesh.uvs.push(uv_of(corner));
                        mesh.colors.extend(color);
                        mesh.positions.len() as u32 - 1
                    });
                    has_seams |= mesh.uvs[vertex as usize] != uv_of(corner);
                    vertex
                })
            });
            mesh.triangles.push(triangle);
        }
        if has_seams || (!needs_uvs && mesh.uvs.iter().all(|&uv| uv == [0.0; 2])) {
            mesh.uvs = Vec::new();
        }
        mesh
    }

    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// Half the longest side of its bounding box.
    pub fn radius(&self) -> f32 {
        *self.radius.get_or_init(|| {
            let [min, max] = bounds(&self.positions);
            (0..3).map(|axis| 0.5 * (max[axis] - min[axis])).fold(0.0, f32::max)
        })
    }

    pub fn is_translucent(&self) -> bool {
        self.colors.iter().any(|color| color[3] < u16::MAX)
    }

    /// Whether the two differ in positions and normals at most, so that one can be a morph target of the other.
    pub fn can_morph_into(&self, other: &Self) -> bool {
        (self.positions.len(), self.particles, &self.triangles, &self.uvs, &self.colors)
            == (other.positions.len(), other.particles, &other.triangles, &other.uvs, &other.colors)
    }

    /// Adds its data to the document, and returns a primitive without a material.
    pub fn primitive(&self, document: &mut Document) -> &Value {
        self.stored.get_or_init(|| {
            let count = self.positions.len();
            let mut attributes = json!({
                "POSITION": store_positions(document, &self.positions),
                "NORMAL": store_vectors(document, &self.normals, count),
            });
            if !self.uvs.is_empty() {
                attributes["TEXCOORD_0"] = store_vectors(document, &self.uvs, count).into();
            }
            if !self.colors.is_empty() {
                let bytes = bytes_of(self.colors.as_flattened(), u16::to_le_bytes);
                let mut colors =
                    accessor(document.view(Usage::Vertices { stride: 8 }, bytes), UNSIGNED_SHORT, 4, count);
                colors["normalized"] = true.into();
                attributes["COLOR_0"] = document.share(List::Accessors, &colors).into();
            }
            json!({ "attributes": attributes, "indices": self.store_triangles(document) })
        })
    }

    fn store_triangles(&self, document: &mut Document) -> usize {
        let indices = self.triangles.as_flattened();
        let (component, bytes) = if self.normals.len() < usize::from(u16::MAX) {
            (UNSIGNED_SHORT, bytes_of(indices, |index| (index as u16).to_le_bytes()))
        } else {
            (UNSIGNED_INT, bytes_of(indices, u32::to_le_bytes))
        };
        let count = self.particles.map_or(indices.len(), |particles| 3 * particles.triangle_count);
        let view = document.view(Usage::Indices, bytes);
        document.share(List::Accessors, &accessor(view, component, 1, count))
    }
}

fn bounds(points: &[[f32; 3]]) -> [[f32; 3]; 2] {
    let [mut min, mut max] = [[f32::MAX; 3], [f32::MIN; 3]];
    for point in points {
        for axis in 0..3 {
            (min[axis], max[axis]) = (min[axis].min(point[axis]), max[axis].max(point[axis]));
        }
    }
    [min, max]
}

fn describe_vectors<const N: usize>(document: &mut Document, vectors: &[[f32; N]], count: usize) -> Value {
    let view = document.view(Usage::Vertices { stride: 4 * N }, bytes_of(vectors.as_flattened(), f32::to_le_bytes));
    accessor(view, FLOAT, N, count)
}

/// Returns an accessor for the first `count` of them.
pub fn store_vectors<const N: usize>(document: &mut Document, vectors: &[[f32; N]], count: usize) -> usize {
    let entry = describe_vectors(document, vectors, count);
    document.share(List::Accessors, &entry)
}

pub fn store_positions(document: &mut Document, points: &[[f32; 3]]) -> usize {
    let (mut entry, [min, max]) = (describe_vectors(document, points, points.len()), bounds(points));
    (entry["min"], entry["max"]) = (json!(min), json!(max));
    document.share(List::Accessors, &entry)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::ShapeKind;

    #[test]
    fn a_smooth_solid_without_a_texture_is_closed() {
        // By Euler's formula, vertices less half the triangles make 2 on a sphere and 0 on a torus.
        for (kind, euler) in [(ShapeKind::Ball { radius: 2.0 }, 2), (ShapeKind::Torus { ring: 1.0, tube: 0.3 }, 0)] {
            let mesh = Mesh::welded(&Tessellation::of(&kind), &[], false);
            assert_eq!(2 * mesh.positions.len() - mesh.triangles.len(), 2 * euler);
        }
    }
}
