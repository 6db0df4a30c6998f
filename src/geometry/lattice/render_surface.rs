//! `RenderSurface`: the triangles that are drawn for a lattice. `deformed` gives them for the present positions of its
//! vertices.

use super::super::{Corner, Tessellation, Uv};
use crate::base::math::Vec3;
use std::collections::BTreeMap;

/// The vertices of a lattice that carry a point, each with its weight.
pub type Weights = [(u32, f32); 8];

/// Creases and texture coordinates are fixed in the rest shape, so that they do not jump as it deforms.
#[derive(Clone, Debug, Default)]
pub struct RenderSurface {
    triangles: Vec<[u32; 3]>,
    uvs: Vec<Uv>,
    /// For each corner, the index of its vertex in the lattice, or of the one that carries it most.
    pub vertices: Vec<u32>,
    /// For a surface that is embedded in the lattice, the weights of each corner, and which triangle of the shape each
    /// triangle is a part of. Otherwise they are empty.
    weights: Vec<Weights>,
    pub sources: Vec<u32>,
    /// For each corner, the corner in which the normal of its group is summed.
    groups: Vec<u32>,
}

impl RenderSurface {
    pub(super) fn new(points: &[Vec3], triangles: &[[u32; 3]], uvs: &[[Uv; 3]]) -> Self {
        let Tessellation { corners: apart, triangles: mut merged, .. } = Tessellation::smoothed(points, triangles, uvs);
        let mut vertex_of = vec![0; apart.len()];
        for (&corner, &vertex) in merged.as_flattened().iter().zip(triangles.as_flattened()) {
            vertex_of[corner as usize] = vertex;
        }
        // The corners of one vertex lie together. Each finds the first of them that has nearly its normal, and the
        // first that has its texture coordinates too.
        let mut firsts: Vec<[usize; 2]> = Vec::with_capacity(apart.len());
        for run in vertex_of.chunk_by(|a, b| a == b) {
            let (mut groups, mut corners) = (BTreeMap::new(), BTreeMap::new());
            for (index, corner) in apart.iter().enumerate().skip(firsts.len()).take(run.len()) {
                let normal: [i8; 3] = corner.normal.map(|x| (x * 64.0).round() as i8).into();
                let group = *groups.entry(normal).or_insert(index);
                firsts.push([group, *corners.entry((group, corner.uv.map(f64::to_bits))).or_insert(index)]);
            }
        }
        let mut surface = Self::default();
        let (mut group_numbers, mut numbers) = (vec![None; apart.len()], vec![None; apart.len()]);
        for corner in merged.as_flattened_mut() {
            let ([group, first], next) = (firsts[*corner as usize], surface.vertices.len() as u32);
            *corner = *numbers[first].get_or_insert_with(|| {
                surface.uvs.push(apart[first].uv);
                surface.vertices.push(vertex_of[first]);
                surface.groups.push(*group_numbers[group].get_or_insert(next));
                next
            });
        }
        Self { triangles: merged, ..surface }
    }

    /// Makes the points that it was built from follow the vertices of a lattice, by their `weights`.
    pub(super) fn embedded(self, weights: Vec<Weights>, sources: Vec<u32>) -> Self {
        let weights: Vec<Weights> = self.vertices.iter().map(|&point| weights[point as usize]).collect();
        let heaviest = |own: &Weights| own.iter().fold(own[0], |best, &it| if it.1 > best.1 { it } else { best }).0;
        Self { vertices: weights.iter().map(heaviest).collect(), weights, sources, ..self }
    }

    pub fn deformed(&self, point: impl Fn(usize) -> Vec3, is_intact: impl Fn(usize) -> bool) -> Tessellation {
        let corner = |(&vertex, &uv): (&u32, &Uv)| Corner { point: point(vertex as usize), normal: Vec3::zeros(), uv };
        let mut corners: Vec<Corner> = self.vertices.iter().zip(&self.uvs).map(corner).collect();
        for (corner, weights) in corners.iter_mut().zip(&self.weights) {
            let offset = |&(vertex, weight): &(u32, f32)| (point(vertex as usize) - corner.point) * f64::from(weight);
            corner.point += weights.iter().map(offset).sum::<Vec3>();
        }
        let mut triangles = Vec::with_capacity(self.triangles.len());
        triangles
            .extend((0..self.triangles.len()).filter(|&index| is_intact(index)).map(|index| self.triangles[index]));
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|corner| corners[corner as usize].point);
            for &corner in triangle {
                corners[self.groups[corner as usize] as usize].normal += (b - a).cross(&(c - a));
            }
        }
        // A group's sum is in its first corner, which must therefore be the last to be overwritten.
        for (index, &group) in self.groups.iter().enumerate().rev() {
            corners[index].normal = corners[group as usize].normal.try_normalize(0.0).unwrap_or(Vec3::y());
        }
        Tessellation { corners, triangles, is_solid: false }
    }
}
