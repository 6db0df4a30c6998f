//! [`FileMaterials`]: the look that a mesh file gives to the triangles of a volume. `load.rs` makes it.
//!
//! The volume stays one shape. It is drawn as [`Patch`]es, one for each material.

mod load;

use super::Pbr;
use crate::base::math::{Pose, Vec3};
use crate::canvas::{Color, Size};
use crate::geometry::{Fragment, Tessellation};
use std::sync::Arc;

/// Unlike an image, it never changes and is no object of the world.
#[derive(Debug)]
pub struct FileTexture {
    pub size: Size,
    /// sRGB with straight alpha, row by row from the top.
    pub rgba: Vec<u8>,
    pub is_smooth: bool,
}

#[derive(Clone, Debug)]
pub struct FileMaterial {
    pub color: Color,
    pub texture: Option<Arc<FileTexture>>,
    pub pbr: Pbr,
    has_vertex_colors: bool,
}

/// The triangles that have one material.
#[derive(Debug)]
pub struct Patch {
    pub material: FileMaterial,
    pub surface: Arc<Tessellation>,
    /// Either empty, or an sRGB colour for each corner, which includes the material's.
    pub colors: Vec<[f32; 4]>,
}

#[derive(Debug)]
pub struct FileMaterials {
    list: Arc<[FileMaterial]>,
    /// For each triangle of the shape's tessellation, its index in `list`.
    of_triangle: Vec<u32>,
    /// For each triangle, the colours of its corners. It is empty if no material has vertex colours.
    colors: Vec<[[f32; 4]; 3]>,
    /// The patches of the shape as it was made.
    pub at_rest: Vec<Patch>,
}

impl FileMaterials {
    fn new(list: Arc<[FileMaterial]>, of_triangle: Vec<u32>, colors: Vec<[[f32; 4]; 3]>, rest: &Tessellation) -> Self {
        let unfinished = Self { list, of_triangle, colors, at_rest: Vec::new() };
        Self { at_rest: unfinished.patches(rest, 0..rest.triangles.len()), ..unfinished }
    }

    pub fn triangle_count(&self) -> usize {
        self.of_triangle.len()
    }

    /// Splits a surface by material. `numbers` says which triangle of the shape each of its triangles is.
    pub fn patches(&self, surface: &Tessellation, numbers: impl Iterator<Item = usize>) -> Vec<Patch> {
        let mut parts = vec![(Tessellation::default(), Vec::new()); self.list.len()];
        for (triangle, number) in surface.triangles.iter().zip(numbers) {
            let material = self.of_triangle[number] as usize;
            let (part, colors) = &mut parts[material];
            part.triangles.push([0, 1, 2].map(|index| part.corners.len() as u32 + index));
            part.corners.extend(triangle.map(|corner| surface.corners[corner as usize]));
            if self.list[material].has_vertex_colors {
                colors.extend(self.colors[number]);
            }
        }
        let used = parts.into_iter().zip(&*self.list).filter(|((part, _), _)| !part.triangles.is_empty());
        used.map(|((part, colors), material)| Patch { material: material.clone(), surface: Arc::new(part), colors })
            .collect()
    }

    /// The materials of a fragment of `whole`, which lay at `pose`. The faces that were cut look like the fragment's first
    /// outer face.
    pub fn of_fragment(&self, fragment: &Fragment, whole: &Tessellation, pose: &Pose) -> Self {
        let (surface, in_whole) = (fragment.placed.shape.tessellation(), pose.to_local_pose(&fragment.placed.pose));
        let nearby = fragment.origins.iter().flatten().next().map_or(0, |&origin| origin as usize);
        let origins = fragment.origins.iter().map(|origin| origin.map(|origin| origin as usize));
        let of_triangle = origins.clone().map(|origin| self.of_triangle[origin.unwrap_or(nearby)]).collect();
        let corner_colors = |(triangle, origin): (&[u32; 3], Option<usize>)| {
            let Some(origin) = origin else { return [self.colors[nearby][0]; 3] };
            let around = whole.triangles[origin].map(|corner| whole.corners[corner as usize].point);
            let point = |corner: u32| in_whole.apply(surface.corners[corner as usize].point);
            triangle.map(|corner| interpolate(self.colors[origin], around, point(corner)))
        };
        let colored = surface.triangles.iter().zip(origins).filter(|_| !self.colors.is_empty());
        Self::new(self.list.clone(), of_triangle, colored.map(corner_colors).collect(), surface)
    }
}

/// The colour at a point of a triangle, by its barycentric coordinates.
fn interpolate(colors: [[f32; 4]; 3], corners: [Vec3; 3], point: Vec3) -> [f32; 4] {
    let [a, b, c] = corners.map(|corner| corner - point);
    let areas = Vec3::new(b.cross(&c).norm(), c.cross(&a).norm(), a.cross(&b).norm());
    let weighted = |channel: usize| Vec3::from(colors.map(|color| f64::from(color[channel]))).dot(&areas);
    std::array::from_fn(|channel| (weighted(channel) / areas.sum()) as f32)
}
