//! `smooth` takes the ripples out of the free surface, and gives it its normals.
//!
//! Laplacian smoothing moves each vertex inward by an amount that has two parts: one from the ripples, which changes sign
//! from place to place, and one from the true curvature, which does not. Smoothing those amounts leaves the second part,
//! so only the first is applied and nothing shrinks (Vollmer, Mencl and Müller 1999, "Improved Laplacian smoothing of
//! noisy surface meshes").

use super::nets::Net;
use crate::base::math::Vec3;
use rayon::prelude::*;
use std::ops::{Add, Mul};

const STEPS: usize = 40;
const NORMAL_STEPS: usize = 3;
/// The normals of a surface that is flat on the whole get so many more steps, since reflections show the least ripple.
const FLAT_NORMAL_STEPS: usize = 40;
/// The steps over which the nearness of a wall is spread.
const RIM_STEPS: usize = 10;
/// No vertex moves inward or outward by more than these many cells. Farther inward, a rim would fold over its wall.
const MAX_SHIFT: [f64; 2] = [-0.5, 1.2];
/// Where true curvature alone would move the surface by this many cells, it is left as it is.
const CURVED: f64 = 0.6;

/// The vertices of the free surface, and how they are joined.
struct Graph {
    vertices: Vec<u32>,
    /// Indices into `vertices`. A vertex with fewer neighbours lists itself, and one with more lists only the first.
    neighbors: Vec<[u32; 6]>,
}

impl Graph {
    fn of(net: &Net) -> Self {
        let (mut graph, mut numbers) =
            (Self { vertices: Vec::new(), neighbors: Vec::new() }, vec![None; net.vertices.len()]);
        for face in net.faces.iter().filter(|face| face.on_wall.is_none()) {
            let corners = face.vertices.map(|vertex| {
                *numbers[vertex as usize].get_or_insert_with(|| {
                    let number = graph.vertices.len() as u32;
                    graph.vertices.push(vertex);
                    graph.neighbors.push([number; 6]);
                    number
                })
            });
            for [from, to] in
                (0..4).map(|side| [corners[side], corners[(side + 1) % 4]]).flat_map(|[a, b]| [[a, b], [b, a]])
            {
                let mut slots = graph.neighbors[from as usize].iter_mut();
                slots.find(|slot| **slot == to || **slot == from).into_iter().for_each(|slot| *slot = to);
            }
        }
        graph
    }

    /// Each step replaces each value by a mean of itself and its neighbours.
    fn averaged<T>(&self, mut values: Vec<T>, steps: usize) -> Vec<T>
    where
        T: Copy + Send + Sync + Add<Output = T> + Mul<f64, Output = T>,
    {
        const CHUNK: usize = 8192;
        let mut next = values.clone();
        for _ in 0..steps {
            next.par_chunks_mut(CHUNK).zip(self.neighbors.par_chunks(CHUNK)).for_each(|(next, neighbors)| {
                for (next, neighbors) in next.iter_mut().zip(neighbors) {
                    let pair = |first: usize| values[neighbors[first] as usize] + values[neighbors[first + 1] as usize];
                    *next = (pair(0) + pair(2) + pair(4)) * (1.0 / 6.0);
                }
            });
            std::mem::swap(&mut values, &mut next);
        }
        values
    }

    /// `totals` must be the `weights`, averaged over `STEPS`.
    fn weighted_means<T>(&self, values: &[T], weights: &[f64], totals: &[f64]) -> Vec<T>
    where
        T: Copy + Send + Sync + Add<Output = T> + Mul<f64, Output = T>,
    {
        let sums = self.averaged(values.iter().zip(weights).map(|(&value, &weight)| value * weight).collect(), STEPS);
        sums.into_iter().zip(totals).map(|(sum, total)| sum * (1.0 / total)).collect()
    }

    fn normals(&self, net: &Net) -> Vec<Vec3> {
        let mut sums = vec![Vec3::zeros(); net.vertices.len()];
        for face in net.faces.iter().filter(|face| face.on_wall.is_none()) {
            let area = net.area_vector(face);
            face.vertices.iter().for_each(|&vertex| sums[vertex as usize] += area);
        }
        let own = self.vertices.iter().map(|&vertex| unit(sums[vertex as usize])).collect();
        self.averaged(own, NORMAL_STEPS).into_iter().map(unit).collect()
    }
}

fn unit(vector: Vec3) -> Vec3 {
    vector.try_normalize(0.0).unwrap_or(Vec3::y())
}

pub fn smooth(net: &mut Net) {
    let graph = Graph::of(net);
    let vertices = || graph.vertices.iter().map(|&vertex| &net.vertices[vertex as usize]);
    // Particles pack unevenly against a wall, so the surface near one follows that farther out.
    let rim = vertices().map(|vertex| f64::from(vertex.wall_normal.norm_squared())).collect();
    let weights: Vec<f64> = graph.averaged(rim, RIM_STEPS).iter().map(|near| (1.0 - 12.0 * near).max(0.01)).collect();
    let totals = graph.averaged(weights.clone(), STEPS);
    let points: Vec<Vec3> = vertices().map(|vertex| vertex.point).collect();
    let smoothed = graph.weighted_means(&points, &weights, &totals);
    // Rough normals would turn the drift of vertices along the surface into shifts across it.
    let directions = graph.weighted_means(&graph.normals(net), &weights, &totals);
    let shifts: Vec<f64> = (0..points.len()).map(|at| (smoothed[at] - points[at]).dot(&unit(directions[at]))).collect();
    let shrinkage = graph.weighted_means(&shifts, &weights, &totals);
    for (at, &vertex) in graph.vertices.iter().enumerate() {
        // Around a jet or a drop the normals cancel, and give no direction.
        let coherence = (5.0 * directions[at].norm() - 3.5).clamp(0.0, 1.0);
        let flatness = coherence * (1.0 - (shrinkage[at] / CURVED) * (shrinkage[at] / CURVED)).max(0.0);
        let shift = unit(directions[at]) * ((shifts[at] - shrinkage[at]).clamp(MAX_SHIFT[0], MAX_SHIFT[1]) * flatness);
        let vertex = &mut net.vertices[vertex as usize];
        let wall = vertex.wall_normal.map(f64::from);
        vertex.point += shift - wall * wall.dot(&shift);
    }
    let normals = graph.normals(net);
    let means = graph.averaged(normals.clone(), FLAT_NORMAL_STEPS);
    for ((&vertex, own), mean) in graph.vertices.iter().zip(normals).zip(means) {
        // The mean of unit normals is shorter than 1 by half the variance of their directions.
        let flatness = (1.0 - 50.0 * (1.0 - mean.norm())).clamp(0.0, 1.0);
        net.vertices[vertex as usize].normal = unit(own.lerp(&mean, flatness));
    }
}
