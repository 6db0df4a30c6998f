//! `RenderSurface`: the triangles that are drawn for a lattice. `deformed` gives them for the present positions of its
//! vertices.

use super::super::{Corner, Tessellation, Uv};
use crate::base::math::Vec3;
use std::collections::HashMap;

/// Creases and texture coordinates are fixed in the rest shape, so that they do not jump as it deforms.
#[derive(Clone, Debug)]
pub struct RenderSurface {
    rest: Tessellation,
    /// For each corner, the index of its vertex in the lattice.
    pub vertices: Vec<u32>,
    /// For each corner, the group of corners that it shares a normal with.
    groups: Vec<usize>,
}

impl RenderSurface {
    pub(super) fn new(points: &[Vec3], triangles: &[[u32; 3]], uvs: &[[Uv; 3]]) -> Self {
        let apart = Tessellation::smoothed(points, triangles, uvs);
        let mut surface = Self { rest: Tessellation::default(), vertices: Vec::new(), groups: Vec::new() };
        let (mut groups, mut corners) = (HashMap::new(), HashMap::new());
        let merged = apart.triangles.as_flattened().iter().zip(triangles.as_flattened()).map(|(&corner, &vertex)| {
            let corner = &apart.corners[corner as usize];
            let group = *groups
                .entry((vertex, corner.normal.map(|x| (x * 64.0).round() as i8)))
                .or_insert(surface.groups.len());
            *corners.entry((group, corner.uv.map(f64::to_bits))).or_insert_with(|| {
                surface.rest.corners.push(*corner);
                surface.vertices.push(vertex);
                surface.groups.push(group);
                surface.groups.len() as u32 - 1
            })
        });
        surface.rest.triangles = merged.collect::<Vec<_>>().as_chunks().0.to_vec();
        surface
    }

    pub fn deformed(&self, point: impl Fn(usize) -> Vec3, is_intact: impl Fn(usize) -> bool) -> Tessellation {
        let points: Vec<Vec3> = self.vertices.iter().map(|&vertex| point(vertex as usize)).collect();
        let triangles: Vec<[u32; 3]> = self
            .rest
            .triangles
            .iter()
            .enumerate()
            .filter(|(index, _)| is_intact(*index))
            .map(|entry| *entry.1)
            .collect();
        let mut normals = vec![Vec3::zeros(); points.len()];
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|corner| points[corner as usize]);
            triangle.iter().for_each(|&corner| normals[self.groups[corner as usize]] += (b - a).cross(&(c - a)));
        }
        let corner = |(index, point): (usize, Vec3)| Corner {
            point,
            normal: normals[self.groups[index]].try_normalize(0.0).unwrap_or(Vec3::y()),
            uv: self.rest.corners[index].uv,
        };
        Tessellation { corners: points.into_iter().enumerate().map(corner).collect(), triangles, is_solid: false }
    }
}
