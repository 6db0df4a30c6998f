//! `PolygonSoup`, the loose faces that the readers collect. `PolygonSoup::into_mesh` welds them.

use super::error::MeshError;
use super::material::MeshMaterials;
use crate::base::math::Vec3;
use crate::geometry::tessellation::box_uv;
use crate::geometry::{Aabb, Mesh, Uv};
use smallvec::SmallVec;
use std::ops::Range;

/// Each corner of each face is a point of its own, since it has texture coordinates of its own.
#[derive(Default)]
pub struct PolygonSoup {
    points: Vec<Vec3>,
    /// NaN stands for coordinates that are missing. The list ends with the last corner that has any.
    uvs: Vec<Uv>,
    faces: Vec<Range<usize>>,
    /// The colour of each corner, and the material of each face. Each list ends with the last that has one.
    colors: Vec<Option<[f32; 4]>>,
    face_materials: Vec<Option<u32>>,
    pub materials: MeshMaterials,
}

const MISSING: Uv = [f64::NAN; 2];

impl PolygonSoup {
    pub fn push_corner(&mut self, point: Vec3, uv: Option<Uv>) {
        if let Some(uv) = uv {
            self.uvs.resize(self.points.len(), MISSING);
            self.uvs.push(uv);
        }
        self.points.push(point);
    }

    /// Gives a colour to the corner that was pushed last.
    pub fn color_corner(&mut self, color: Option<[f32; 4]>) {
        if color.is_some_and(|levels| levels.iter().all(|level| level.is_finite())) {
            self.colors.resize(self.points.len() - 1, None);
            self.colors.push(color);
        }
    }

    /// Ends a face that has one of `materials`, or none.
    pub fn end_face_with(&mut self, material: Option<u32>) {
        if material.is_some() {
            self.face_materials.resize(self.faces.len(), None);
            self.face_materials.push(material);
        }
        self.end_face();
    }

    /// Returns the number of corners that were pushed since the last face ended.
    pub fn pending_corners(&self) -> usize {
        self.points.len() - self.faces.last().map_or(0, |face| face.end)
    }

    pub fn end_face(&mut self) {
        self.faces.push(self.points.len() - self.pending_corners()..self.points.len());
    }

    pub fn into_mesh(mut self) -> Result<(Mesh, MeshMaterials), MeshError> {
        if self.faces.is_empty() {
            return Err(MeshError::NoFaces);
        }
        if !self.uvs.is_empty() {
            self.fill_missing_uvs();
        }
        let faces = self.faces.into_iter().map(SmallVec::<[usize; 4]>::from_iter);
        let (colors, mut materials) = (self.colors, self.materials);
        let has_look = !colors.is_empty() || !materials.list.is_empty();
        let mesh = Mesh::textured(&self.points, &self.uvs, faces, |face, corners| {
            materials.of_triangle.extend(has_look.then(|| self.face_materials.get(face).copied().flatten()));
            materials.vertex_colors.extend((!colors.is_empty()).then(|| corners.map(|corner| *colors.get(corner)?)));
        })?;
        Ok((mesh, materials))
    }

    /// Maps the faces that lack texture coordinates as those of a mesh without any are mapped.
    fn fill_missing_uvs(&mut self) {
        self.uvs.resize(self.points.len(), MISSING);
        let aabb = Aabb::of(self.points.iter().copied());
        for face in &self.faces {
            let (points, uvs) = (&self.points[face.clone()], &mut self.uvs[face.clone()]);
            if !uvs.as_flattened().iter().all(|x| x.is_finite()) {
                let normal: Vec3 =
                    points.windows(2).map(|edge| (edge[0] - points[0]).cross(&(edge[1] - points[0]))).sum();
                uvs.iter_mut().zip(points).for_each(|(uv, &point)| *uv = box_uv(point, normal, &aabb));
            }
        }
    }
}
