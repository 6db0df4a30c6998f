//! [`Outline`]: a shape's own triangles, which [`Outline::embedded`] ties to the elements that fill it.

use super::super::super::{Corner, Tessellation};
use super::super::render_surface::{RenderSurface, Weights};
use super::element::{MeanGradients, corners, jacobian, shape_functions};
use super::voxels::{Cell, around, cell_of};
use crate::base::math::{Pose, Vec3};
use std::collections::BTreeMap;

/// In cells: a longer side of a triangle is halved, so that the surface can bend with the elements.
const MAX_SIDE: f64 = 1.5;

/// The rounds of Newton's method that find a point's natural coordinates. Whatever error they leave is made up for.
const NEWTON_ROUNDS: usize = 3;

#[derive(Default)]
pub struct Outline {
    /// They face outward.
    pub triangles: Vec<[Corner; 3]>,
}

/// The weights of an element's nodes that give `point`. A point outside is reached by the mean gradient.
fn weights_in(nodes: &[u32; 8], points: &[Vec3], point: Vec3) -> Weights {
    let (corners, mut at) = (corners(nodes, points, 0.0), Vec3::zeros());
    let miss = |functions: &[(f64, Vec3); 8]| point - (0..8).map(|at| corners[at] * functions[at].0).sum::<Vec3>();
    let inverse = jacobian(&corners, &shape_functions(at)).try_inverse().unwrap_or_default();
    for _ in 0..NEWTON_ROUNDS {
        at = (at + inverse * miss(&shape_functions(at))).map(|x| x.clamp(-1.0, 1.0));
    }
    let (functions, gradients) = (shape_functions(at), MeanGradients::of(&corners).gradients);
    let miss = miss(&functions);
    std::array::from_fn(|at| (nodes[at], (functions[at].0 + gradients[at].dot(&miss)) as f32))
}

impl Outline {
    /// Adds a closed surface, and returns the volume within it.
    pub fn add(&mut self, surface: &Tessellation, pose: &Pose) -> f64 {
        let (first, mut volume) = (self.triangles.len(), 0.0);
        for triangle in &surface.triangles {
            let corners @ [a, b, c] = triangle.map(|corner| surface.corners[corner as usize]);
            volume += a.point.dot(&b.point.cross(&c.point)) / 6.0;
            self.triangles.push(corners.map(|corner| Corner { point: pose.apply(corner.point), ..corner }));
        }
        self.triangles[first..].iter_mut().filter(|_| volume < 0.0).for_each(|corners| corners.swap(1, 2));
        volume.abs()
    }

    pub fn scaled(&self, origin: Vec3, scale: Vec3) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(move |corners| corners.map(|corner| (corner.point - origin).component_mul(&scale)))
    }

    /// `elements` has the nodes of each cell of a grid with this `origin` and `pitch`.
    pub fn embedded(
        &self,
        nodes: &[Vec3],
        elements: &BTreeMap<Cell, [u32; 8]>,
        origin: Vec3,
        pitch: Vec3,
    ) -> RenderSurface {
        let (mut points, mut triangles, mut uvs, mut sources) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut numbers, mut open) = (BTreeMap::<Cell, u32>::new(), Vec::new());
        for (source, &whole) in (0..).zip(&self.triangles) {
            open.push(whole);
            while let Some(mut corners) = open.pop() {
                let length = |side: usize| (corners[(side + 1) % 3].point - corners[side].point).norm();
                let longest = (0..3).max_by_key(|&side| length(side).to_bits()).unwrap_or(0);
                // Whether a side is halved depends on that side alone, so the triangles that share it stay joined.
                if length(longest) > MAX_SIDE * pitch.max() {
                    corners.rotate_left(longest);
                    let [a, b, c] = corners;
                    let uv = [0, 1].map(|axis| 0.5 * (a.uv[axis] + b.uv[axis]));
                    let middle = Corner { point: 0.5 * (a.point + b.point), uv, ..a };
                    open.extend([[a, middle, c], [middle, b, c]]);
                    continue;
                }
                let triangle @ [a, b, c] = corners.map(|Corner { point, .. }| {
                    let key = point.component_div(&pitch).map(|x| (x * 16384.0).round() as i32).into();
                    *numbers.entry(key).or_insert_with(|| (points.push(point), points.len() as u32 - 1).1)
                });
                if a != b && b != c && c != a {
                    triangles.push(triangle);
                    uvs.push(corners.map(|corner| corner.uv));
                    sources.push(source);
                }
            }
        }
        let weights = |&point: &Vec3| {
            let distance = |element: &&[u32; 8]| {
                let center = element.iter().map(|&node| nodes[node as usize]).sum::<Vec3>() / 8.0;
                (center - point).component_div(&pitch).norm_squared().to_bits()
            };
            let cell = cell_of((point - origin).component_div(&pitch));
            let within = |reach| around(cell, reach).filter_map(|near| elements.get(&near)).min_by_key(distance);
            let nearest = (1..=3).find_map(within).or_else(|| elements.values().min_by_key(distance));
            nearest.map(|element| weights_in(element, nodes, point)).unwrap_or_default()
        };
        RenderSurface::new(&points, &triangles, &uvs).embedded(points.iter().map(weights).collect(), sources)
    }
}
