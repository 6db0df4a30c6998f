//! [`Faces`]: what lies on each face of the grid, and which nodes are under the surface.
//!
//! A face is shared between matter and a solid in the parts that they take up (Batty, Bertails and Bridson 2007, "A fast
//! variational framework for accurate solid-fluid coupling"). The surface lies where half of the open space is filled,
//! and the pressure is zero just there (Gibou, Fedkiw, Cheng and Kang 2002, "A second-order-accurate symmetric
//! discretization of the Poisson equation on irregular domains").

use super::grid::Grid;
use super::scene::{Setup, Solids};
use super::transfer::Deposit;
use super::tuning::{MIN_FACE_OPENING, MIN_RELIABLE_OPENING, MIN_SAND_SURFACE_DISTANCE, MIN_SURFACE_DISTANCE};
use super::walls::{Plane, Walls};
use crate::base::math::Vec3;
use smallvec::SmallVec;

#[derive(Clone, Copy, Default)]
pub struct Face {
    pub velocity: f32,
    pub mass: f32,
    pub fill: f32,
    /// The part of it through which matter can flow.
    pub opening: f32,
    /// Its change of velocity for each unit of difference in pressure, or 0 if no pressure acts on it.
    pub inv_density: f32,
    /// The solid that takes up the rest of it, and that solid's velocity.
    pub solid: Option<u32>,
    pub solid_velocity: f32,
    /// Whether a thin wall closes it, and carries its matter along.
    pub is_sealed: bool,
    /// Whether most of its matter is sand.
    pub is_sand: bool,
}

impl Face {
    #[inline]
    pub fn solid_share(&self) -> f32 {
        if self.solid.is_some() { 1.0 - self.opening } else { 0.0 }
    }

    #[inline]
    pub fn density(&self) -> f32 {
        if self.fill > 0.0 { self.mass / self.fill } else { 0.0 }
    }

    /// Whether it is sand above the surface, which has no pressure and so no friction. It moves as the sand under it does.
    #[inline]
    pub fn is_loose_sand(&self) -> bool {
        self.is_sand && self.inv_density == 0.0 && !self.is_sealed
    }

    /// Whether stresses can change its velocity.
    #[inline]
    pub fn yields(&self) -> bool {
        self.mass > 0.0 && !self.is_sealed && !self.is_loose_sand()
    }

    /// The mass that it has for the pressure, if that acts on it, and otherwise that of its particles.
    #[inline]
    pub fn inertia(&self) -> f32 {
        if self.inv_density > 0.0 { self.opening / self.inv_density } else { self.mass }
    }
}

pub struct Faces {
    pub list: Vec<[Face; 3]>,
    /// The upper faces of the nodes at the grid's border that lie in a solid, which no node has as its lower ones.
    borders: Vec<Option<Box<[Face; 3]>>>,
    /// How many cells each node lies under the surface, from −1 to 1.
    pub depths: Vec<f32>,
}

/// All that is known of the grid before the forces on it are found.
#[derive(Clone, Copy)]
pub struct GridState<'a> {
    pub grid: &'a Grid,
    pub deposits: &'a [Deposit],
    pub walls: &'a Walls,
    pub faces: &'a Faces,
}

/// The middle of a node's lower face.
#[inline]
pub fn face_center(grid: &Grid, node: usize, axis: usize, setup: &Setup) -> Vec3 {
    setup.center_of(grid.cells[node]) - Vec3::ith(axis, 0.5 * setup.cell)
}

fn depths(grid: &Grid, deposits: &[Deposit], walls: &Walls) -> Vec<f32> {
    let mut sums = grid.map(|node| [deposits[node].fill(), if node == 0 { 0.0 } else { walls.openings[node] }]);
    let mut unreliable: Vec<usize> = (0..grid.count()).collect();
    // A node deep in a corner is three steps from an open one.
    for _ in 0..3 {
        unreliable.retain(|&node| sums[node][1] < MIN_RELIABLE_OPENING);
        let widened = |&node: &usize| {
            let around = grid.neighbors[node].as_flattened().iter().map(|&other| sums[other as usize]);
            let [more_fill, more_opening] = around.fold([0.0; 2], |best, it| if it[1] > best[1] { it } else { best });
            [sums[node][0] + more_fill, sums[node][1] + more_opening]
        };
        let widened: Vec<[f32; 2]> = unreliable.iter().map(widened).collect();
        unreliable.iter().zip(widened).for_each(|(&node, sum)| sums[node] = sum);
    }
    // This inverts the part of a node's weight that lies under a level surface.
    let depth_at = |full: f32| (1.0 - (2.0 * full.min(1.0 - full).max(0.0)).sqrt()).copysign(full - 0.5);
    // A crack that is too narrow to tell counts as full. As air it would be a drain that no particle can fill.
    let unknown = |opening: f32| (MIN_RELIABLE_OPENING - opening).max(0.0);
    let depth = |node: usize| {
        let [fill, opening] = sums[node];
        if node == 0 { -1.0 } else { depth_at((fill + unknown(opening)) / (opening + unknown(opening))) }
    };
    grid.map(depth)
}

struct FaceBuilder<'a> {
    grid: &'a Grid,
    deposits: &'a [Deposit],
    walls: &'a Walls,
    depths: &'a [f32],
    solids: &'a dyn Solids,
    setup: &'a Setup,
}

impl FaceBuilder<'_> {
    #[inline(always)]
    fn face(&self, node: usize, axis: usize) -> Face {
        let Self { grid, deposits, depths, .. } = *self;
        let (below, [momentum, mass, fill]) = (grid.below(node, axis), deposits[node].face(axis));
        let velocity = if mass > 0.0 { momentum / mass } else { 0.0 };
        let is_sand = deposits[node].sand_fill() + deposits[below].sand_fill()
            > 0.5 * (deposits[node].fill() + deposits[below].fill());
        let mut face = Face { velocity, mass, fill, is_sand, opening: f32::from(mass > 0.0), ..Face::default() };
        let (deeper, shallower) = (depths[node].max(depths[below]), depths[node].min(depths[below]));
        if (mass > 0.0 || deeper > 0.0) && !(self.walls.planes(node).is_empty() && self.walls.planes(below).is_empty())
        {
            self.add_solid(&mut face, [below, node], axis);
        }
        if deeper <= 0.0 {
            return face;
        }
        let mut density = face.density();
        if mass == 0.0 && face.solid.is_none() {
            // The particles of a full cell all keep to its other side, so this face moves as that one does.
            let [momentum, mass, fill] =
                deposits[if depths[node] > 0.0 { grid.above(node, axis) } else { below }].face(axis);
            if mass > 0.0 {
                (face.velocity, face.opening, density) = (momentum / mass, 1.0, mass / fill);
            }
        }
        if face.opening > 0.0 {
            let least = if is_sand { MIN_SAND_SURFACE_DISTANCE } else { MIN_SURFACE_DISTANCE };
            let wet_part = if shallower > 0.0 { 1.0 } else { (deeper / (deeper - shallower)).max(least) };
            face.inv_density = 1.0 / (density * wet_part);
        }
        face
    }

    fn borders(&self, node: usize) -> Option<Box<[Face; 3]>> {
        let (planes, is_border) = (self.walls.planes(node), |axis: usize| self.grid.above(node, axis) == 0);
        let border = |axis: usize| {
            let distance = |plane: &Plane| plane.distance_along(axis, 0.5);
            let nearest = planes.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let plane = nearest.filter(|plane| axis < self.setup.axes() && distance(plane) < 0.5)?;
            let center = face_center(self.grid, node, axis, self.setup) + Vec3::ith(axis, self.setup.cell);
            let solid_velocity = self.solids.velocity_at(plane.piece, center)[axis] as f32;
            Some(Face { solid: Some(plane.piece.solid), solid_velocity, ..Face::default() })
        };
        let is_needed = !planes.is_empty() && self.depths[node] > 0.0 && (0..self.setup.axes()).any(is_border);
        is_needed.then(|| {
            Box::new([0, 1, 2].map(|axis| is_border(axis).then(|| border(axis)).flatten().unwrap_or_default()))
        })
    }

    #[inline(never)]
    fn add_solid(&self, face: &mut Face, nodes @ [below, node]: [usize; 2], axis: usize) {
        let Self { grid, deposits, walls, solids, setup, .. } = *self;
        let of =
            |node: usize, offset: f32| walls.planes(node).iter().map(move |it| (it.distance_along(axis, offset), it));
        let nearest = of(below, 0.5).chain(of(node, -0.5)).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((distance, plane)) =
            nearest.filter(|(distance, _)| *distance < if face.mass > 0.0 { 1.0 } else { 0.5 })
        else {
            return;
        };
        // Matter on a face behind a two-sided wall would else drain into what lies on that side.
        let seal = if distance < 0.0 && walls.is_two_sided(plane) {
            Some(plane.piece)
        } else {
            (below != 0).then(|| walls.seal_between(nodes, grid, solids, setup)).flatten()
        };
        // The particles tell how the opening runs between the two centres.
        let [low, high] = nodes.map(|node| walls.openings[node]);
        let estimate = face.fill * (low + high) / (deposits[below].fill() + deposits[node].fill()).max(1e-6);
        let opening = estimate.max(low.min(high)).min(low.max(high));
        let is_open = face.mass > 0.0 && opening >= MIN_FACE_OPENING && seal.is_none();
        let piece = seal.unwrap_or(plane.piece);
        face.solid_velocity = solids.velocity_at(piece, face_center(grid, node, axis, setup))[axis] as f32;
        (face.opening, face.solid) = (if is_open { opening } else { 0.0 }, Some(piece.solid));
        face.is_sealed = seal.is_some();
    }
}

impl Faces {
    pub fn new(grid: &Grid, deposits: &[Deposit], walls: &Walls, solids: &dyn Solids, setup: &Setup) -> Self {
        let depths = depths(grid, deposits, walls);
        let builder = FaceBuilder { grid, deposits, walls, depths: &depths, solids, setup };
        let list = grid.map(|node| {
            let face = |axis| if axis < setup.axes() && node > 0 { builder.face(node, axis) } else { Face::default() };
            [face(0), face(1), face(2)]
        });
        let borders = grid.map(|node| builder.borders(node));
        Self { list, borders, depths }
    }

    /// The lower and the upper face of a node.
    #[inline(always)]
    pub fn around(&self, grid: &Grid, node: usize, axis: usize) -> [&Face; 2] {
        let above = grid.above(node, axis);
        let border = self.borders[node].as_deref().filter(|_| above == 0);
        [&self.list[node][axis], &border.unwrap_or(&self.list[above])[axis]]
    }

    /// The solids that a node under the surface borders, each with its area there as a vector that points into it.
    #[inline]
    pub fn wet_areas(&self, grid: &Grid, node: usize) -> SmallVec<[(u32, [f32; 3]); 2]> {
        let mut areas = SmallVec::<[(u32, [f32; 3]); 2]>::new();
        for axis in 0..if self.depths[node] > 0.0 { 3 } else { 0 } {
            for (face, sign) in self.around(grid, node, axis).into_iter().zip([-1.0, 1.0]) {
                let Some(solid) = face.solid else { continue };
                let known = areas.iter().position(|it| it.0 == solid).unwrap_or_else(|| {
                    areas.push((solid, [0.0; 3]));
                    areas.len() - 1
                });
                areas[known].1[axis] += sign * face.solid_share();
            }
        }
        areas
    }

    /// Gives each face that has particles but no pressure the mean of the values beside it, up to two faces away.
    pub fn extrapolate<const N: usize>(&self, grid: &Grid, values: &mut [[[f32; N]; 3]]) {
        let mut is_known: Vec<[bool; 3]> = grid.map(|node| self.list[node].map(|face| face.inv_density > 0.0));
        let is_missing = |&(node, axis): &(usize, usize)| {
            let face = &self.list[node][axis];
            face.mass > 0.0 && face.inv_density == 0.0 && !face.is_sealed
        };
        let mut missing: Vec<_> =
            (0..grid.count()).flat_map(|node| [0, 1, 2].map(|axis| (node, axis))).filter(is_missing).collect();
        for _ in 0..2 {
            let mut found = Vec::new();
            missing.retain(|&(node, axis)| {
                let (mut sum, mut count) = ([0.0; N], 0.0);
                for other in grid.neighbors[node].as_flattened().iter().map(|&other| other as usize) {
                    let weight = f32::from(is_known[other][axis]);
                    (0..N).for_each(|kind| sum[kind] += weight * values[other][axis][kind]);
                    count += weight;
                }
                found.extend((count > 0.0).then(|| (node, axis, sum.map(|sum| sum / count))));
                count == 0.0
            });
            for (node, axis, mean) in found {
                (values[node][axis], is_known[node][axis]) = (mean, true);
            }
        }
    }
}
