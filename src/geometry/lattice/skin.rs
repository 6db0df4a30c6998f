//! How a lattice is drawn, wherever its vertices have gone.

use super::super::{Corner, Tessellation};
use super::Lattice;
use crate::math::Vec3;
use std::collections::HashMap;

/// The creases and the texture are those of the shape as it was made.
#[derive(Clone, Debug)]
pub struct Skin {
    rest: Tessellation,
    /// For each corner: its vertex, and its group of corners that share a normal.
    pub vertices: Vec<u32>,
    groups: Vec<usize>,
}

impl Skin {
    pub(super) fn of(lattice: &Lattice) -> Self {
        let apart = Tessellation::smoothed(&lattice.points, &lattice.triangles, &lattice.uvs);
        let mut skin = Self { rest: Tessellation::default(), vertices: Vec::new(), groups: Vec::new() };
        let (mut groups, mut corners) = (HashMap::new(), HashMap::new());
        let merged = apart.corners.iter().zip(lattice.triangles.as_flattened()).map(|(corner, &vertex)| {
            let group =
                *groups.entry((vertex, corner.normal.map(|x| (x * 64.0).round() as i8))).or_insert(skin.groups.len());
            *corners.entry((group, corner.uv.map(f64::to_bits))).or_insert_with(|| {
                skin.rest.corners.push(*corner);
                skin.vertices.push(vertex);
                skin.groups.push(group);
                skin.groups.len() as u32 - 1
            })
        });
        skin.rest.triangles = merged.collect::<Vec<_>>().as_chunks().0.to_vec();
        skin
    }

    pub fn stretched(&self, point: impl Fn(usize) -> Vec3, is_whole: impl Fn(usize) -> bool) -> Tessellation {
        let points: Vec<Vec3> = self.vertices.iter().map(|&vertex| point(vertex as usize)).collect();
        let triangles: Vec<[u32; 3]> = self
            .rest
            .triangles
            .iter()
            .enumerate()
            .filter(|(index, _)| is_whole(*index))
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
