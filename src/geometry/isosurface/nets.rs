//! `Net`: the mesh of a level set, with a vertex in each cell that the surface passes and a face across each such edge.
//!
//! This is Gibson 1998, "Constrained elastic surface nets". Where an edge is cut, the wall's plane places the vertex, as
//! in dual contouring, so the liquid meets the wall in a sharp edge.

use super::density::{LevelSet, NO_PARTICLE};
use super::grid::{BLOCK_NODES, Grid, Node, Point, step_along, to_point};
use super::walls::{Crossing, Cuts};
use crate::base::math::Vec3;
use rayon::prelude::*;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub point: Vec3,
    /// The unit normal of the free surface, once that is smoothed.
    pub normal: Vec3,
    /// The mean normal of the walls on which it lies, or zero.
    pub wall_normal: Point,
    /// A particle near it, or `NO_PARTICLE`.
    pub particle: u32,
}

pub struct Face {
    /// Counter-clockwise as seen from outside. In a flat scene a face is a line from a to b, given as [a, b, b, a].
    pub vertices: [u32; 4],
    /// The outward normal, if it lies on a wall.
    pub on_wall: Option<Point>,
}

pub struct Net {
    pub vertices: Vec<Vertex>,
    pub faces: Vec<Face>,
    pub is_flat: bool,
}

/// The vertices of one block, by the rising indices of their cells.
#[derive(Default)]
struct BlockVertices {
    cells: Vec<u16>,
    vertices: Vec<Vertex>,
}

struct Mesher<'a> {
    grid: &'a Grid,
    level_set: &'a LevelSet,
    cuts: &'a Cuts<'a>,
}

/// The value and the gradient of the trilinear interpolation of a cell's corners.
fn interpolate(values: &[f32; 8], at: Point) -> (f32, Point) {
    let [x, y, z] = <[f32; 3]>::from(at).map(|along| [1.0 - along, along]);
    let (mut value, mut gradient, slope) = (0.0, Point::zeros(), [-1.0, 1.0]);
    for (corner, own) in values.iter().enumerate() {
        let [i, j, k] = [corner & 1, corner >> 1 & 1, corner >> 2];
        value += own * x[i] * y[j] * z[k];
        gradient += Point::new(slope[i] * y[j] * z[k], x[i] * slope[j] * z[k], x[i] * y[j] * slope[k]) * *own;
    }
    (value, gradient)
}

impl Mesher<'_> {
    #[inline]
    fn value(&self, block: usize, node: Node) -> f32 {
        self.grid.locate(block, node).map_or(-1.0, |(block, index)| self.level_set.values[block][index])
    }

    /// The vertex of a cell whose corners have these values, of which some are positive and some are not.
    fn vertex(&self, block: usize, cell: Node, values: &[f32; 8]) -> Vertex {
        let layout = self.grid.layout;
        let (mut free, mut free_count, mut walls) = (Point::zeros(), 0.0, SmallVec::<[(Point, Crossing); 12]>::new());
        for (low, start) in layout.corners().enumerate() {
            for axis in (0..layout.axes).filter(|&axis| start[axis] == 0) {
                let ends = [values[low], values[low | 1 << axis]];
                if (ends[0] > 0.0) == (ends[1] > 0.0) {
                    continue;
                }
                let on_edge = |place: f32| to_point(start) + to_point(step_along(axis)) * place;
                match self.cuts.at(block, cell + start, axis).map(|cut| cut.from_end[usize::from(ends[1] > 0.0)]) {
                    Some(wall) => walls.push((on_edge(wall.place), wall)),
                    None => (free, free_count) = (free + on_edge(ends[0] / (ends[0] - ends[1])), free_count + 1.0),
                }
            }
        }
        let mut point = match free_count > 0.0 {
            true => free / free_count,
            false => walls.iter().map(|(on_wall, _)| on_wall).sum::<Point>() / walls.len() as f32,
        };
        if walls.is_empty() {
            // The mean of points on a curved surface lies inside it, which would starve a thin jet. This is Newton's method.
            let (value, gradient) = interpolate(values, point);
            point = (point - gradient * (value / (gradient.norm_squared() + 1e-9))).map(|along| along.clamp(0.0, 1.0));
        }
        for (on_wall, wall) in walls.iter().cycle().take(3 * walls.len()) {
            point -= wall.normal * (wall.normal.dot(&(point - on_wall)) + wall.overlap);
        }
        let wall_normal = walls.iter().map(|(_, wall)| wall.normal).sum::<Point>().try_normalize(1e-3);
        let inside = layout.corners().zip(values).filter(|(_, value)| **value > 0.0);
        let mut particles = inside
            .filter_map(|(corner, _)| self.grid.locate(block, cell + corner))
            .map(|(block, index)| self.level_set.particles[block][index]);
        Vertex {
            point: self.grid.origin(block)
                + (to_point(cell) + point.map(|along| along.clamp(-0.5, 1.5))).map(f64::from),
            normal: Vec3::zeros(),
            wall_normal: wall_normal.unwrap_or_default(),
            particle: particles.find(|&particle| particle != NO_PARTICLE).unwrap_or(NO_PARTICLE),
        }
    }

    /// Whether each node of a block is inside, with one more layer along each axis. Bit x of row y + z·rows is a node.
    fn signs(&self, block: usize) -> (Vec<u32>, usize) {
        let (layout, sides) = (self.grid.layout, self.grid.layout.sides());
        let layers = if layout.axes == 3 { sides.z + 1 } else { 1 };
        let row = |(y, z): (i32, i32)| {
            let own = self.grid.locate(block, Node::new(0, y, z));
            let own =
                own.map_or(&[][..], |(block, first)| &self.level_set.values[block][first..first + sides.x as usize]);
            let last = u32::from(self.value(block, Node::new(sides.x, y, z)) > 0.0) << sides.x;
            own.iter().enumerate().fold(last, |bits, (x, &value)| bits | u32::from(value > 0.0) << x)
        };
        ((0..layers).flat_map(|z| (0..=sides.y).map(move |y| (y, z))).map(row).collect(), sides.y as usize + 1)
    }

    fn vertices(&self, block: usize) -> BlockVertices {
        let (layout, (signs, rows), mut found) = (self.grid.layout, self.signs(block), BlockVertices::default());
        let (width, layer) = (layout.sides().x as usize, if layout.axes == 3 { rows } else { 0 });
        for first in (0..BLOCK_NODES).step_by(width) {
            let row = layout.node(first).y as usize + layout.node(first).z as usize * rows;
            let around = [0, 1, layer, layer + 1].map(|step| signs[row + step]);
            let (any, all) = around.iter().fold((0, u32::MAX), |(any, all), bits| (any | bits, all & bits));
            let mixed = (any | any >> 1) & !(all & all >> 1);
            for index in (0..width).filter(|x| mixed >> x & 1 == 1).map(|x| first + x) {
                let (cell, mut values) = (layout.node(index), [0.0; 8]);
                layout.corners().zip(&mut values).for_each(|(corner, value)| *value = self.value(block, cell + corner));
                if layout.axes == 2 {
                    values.copy_within(..4, 4);
                }
                found.cells.push(index as u16);
                found.vertices.push(self.vertex(block, cell, &values));
            }
        }
        found
    }

    /// The face across the edge that runs from a node along an axis, if the surface passes that edge.
    fn face(&self, block: usize, node: Node, axis: usize, vertex_in: impl Fn(Node) -> Option<u32>) -> Option<Face> {
        let is_low_inside = self.value(block, node) > 0.0;
        if is_low_inside == (self.value(block, node + step_along(axis)) > 0.0) {
            return None;
        }
        let (u, v) = (step_along((axis + 1) % 3), step_along((axis + 2) % 3));
        let cells = match (self.grid.layout.axes, axis) {
            (2, 0) => [node - u, node, node, node - u],
            (2, _) => [node, node - v, node - v, node],
            _ => [node - u - v, node - v, node, node - u],
        };
        let [a, b, c, d] = cells.map(vertex_in);
        let vertices = if is_low_inside { [a?, b?, c?, d?] } else { [b?, a?, d?, c?] };
        let on_wall = self.cuts.at(block, node, axis).map(|cut| -cut.from_end[usize::from(!is_low_inside)].normal);
        Some(Face { vertices, on_wall })
    }
}

impl Net {
    pub fn new(grid: &Grid, level_set: &LevelSet, cuts: &Cuts) -> Self {
        let (mesher, layout) = (Mesher { grid, level_set, cuts }, grid.layout);
        let blocks: Vec<_> = (0..grid.keys.len()).into_par_iter().map(|block| mesher.vertices(block)).collect();
        let count =
            |sum: &mut u32, block: &BlockVertices| Some(std::mem::replace(sum, *sum + block.cells.len() as u32));
        let firsts: Vec<u32> = blocks.iter().scan(0, count).collect();
        let faces_of = |block: usize| -> Vec<Face> {
            let vertex_in = |cell: Node| {
                let (block, index) = grid.locate(block, cell)?;
                Some(firsts[block] + blocks[block].cells.binary_search(&(index as u16)).ok()? as u32)
            };
            let edges = blocks[block].cells.iter().flat_map(|&cell| (0..layout.axes).map(move |axis| (cell, axis)));
            edges.filter_map(|(cell, axis)| mesher.face(block, layout.node(cell.into()), axis, vertex_in)).collect()
        };
        let faces: Vec<_> = (0..blocks.len()).into_par_iter().map(faces_of).collect();
        let vertices = blocks.into_iter().flat_map(|block| block.vertices).collect();
        let mut net = Self { vertices, faces: faces.into_iter().flatten().collect(), is_flat: layout.axes == 2 };
        net.spread_particles();
        net
    }

    /// Lets the vertices that have no particle near them take that of a neighbour.
    fn spread_particles(&mut self) {
        for face in self.faces.iter().chain(self.faces.iter().rev()) {
            let known = face.vertices.map(|at| self.vertices[at as usize].particle).into_iter().min();
            for at in face.vertices {
                let own = &mut self.vertices[at as usize].particle;
                *own = if *own == NO_PARTICLE { known.unwrap_or(*own) } else { *own };
            }
        }
        self.vertices.iter_mut().filter(|it| it.particle == NO_PARTICLE).for_each(|vertex| vertex.particle = 0);
    }

    /// The outward normal of a face, times twice its area or its length.
    pub fn area_vector(&self, face: &Face) -> Vec3 {
        let [a, b, c, d] = face.vertices.map(|at| self.vertices[at as usize].point);
        if self.is_flat { 2.0 * (b - a).cross(&Vec3::z()) } else { (c - a).cross(&(d - b)) }
    }
}
