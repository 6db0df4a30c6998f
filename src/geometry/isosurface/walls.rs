//! `Cuts`: the places at which the edges of the grid pass through the surfaces of solids.

use super::super::aabb::Aabb;
use super::grid::{BLOCK_NODES, Grid, Layout, Node, Point, step_along, to_point};
use crate::base::math::Vec3;
use rayon::prelude::*;

/// A liquid reaches this many cells into a solid, and stays as far from a sheet. Surfaces that coincide would flicker,
/// and a film of air between them would be a mirror to rays.
const OVERLAP: f32 = 0.05;

/// One triangle of a solid's surface, counter-clockwise as seen from outside.
pub struct Wall {
    pub corners: [Vec3; 3],
    /// Whether there is nothing behind it.
    pub is_sheet: bool,
}

/// A wall, as it is met from one end of an edge.
#[derive(Clone, Copy)]
pub struct Crossing {
    /// The fraction of the way from the edge's lower end.
    pub place: f32,
    /// It faces the end from which the wall is met.
    pub normal: Point,
    /// How far behind the wall the liquid's surface is to lie.
    pub overlap: f32,
}

/// One edge, with the first wall from its lower end and the first from its upper end.
#[derive(Clone, Copy)]
pub struct Cut {
    /// The index of the lower end.
    pub node: usize,
    pub axis: usize,
    pub from_end: [Crossing; 2],
}

#[derive(Default)]
struct BlockCuts {
    cuts: Vec<Cut>,
    /// For each node and axis, the index of its cut plus one, or 0. It is empty while there are no cuts.
    slots: Vec<[u16; 3]>,
}

pub struct Cuts<'a> {
    grid: &'a Grid,
    blocks: Vec<BlockCuts>,
    /// One bit for each cell of each block, which is set if one of the cell's edges is cut.
    crossed_cells: Vec<[u64; BLOCK_NODES / 64]>,
}

impl BlockCuts {
    fn add(&mut self, cut: Cut) {
        self.slots.resize(BLOCK_NODES, [0; 3]);
        let slot = &mut self.slots[cut.node][cut.axis];
        let Some(known) = usize::from(*slot).checked_sub(1).map(|index| &mut self.cuts[index].from_end) else {
            self.cuts.push(cut);
            return *slot = self.cuts.len() as u16;
        };
        if cut.from_end[0].place < known[0].place {
            known[0] = cut.from_end[0];
        }
        if cut.from_end[1].place > known[1].place {
            known[1] = cut.from_end[1];
        }
        // The liquid must not come out at the far side of a thin wall.
        let half_thickness = 0.5 * (known[1].place - known[0].place) * known[0].normal[cut.axis].abs();
        if half_thickness > 0.0 {
            known.iter_mut().for_each(|crossing| crossing.overlap = crossing.overlap.min(half_thickness));
        }
    }

    /// Cuts the edges that pass through a wall. `origin` is the place of the block's first node.
    fn rasterize(&mut self, layout: Layout, wall: &Wall, origin: Vec3) {
        let corners = wall.corners.map(|corner| corner - origin);
        let mut normal = (corners[1] - corners[0]).cross(&(corners[2] - corners[0]));
        normal.as_mut_slice()[layout.axes..].fill(0.0);
        let Some(normal) = normal.try_normalize(0.0).map(|normal| normal.map(|along| along as f32)) else { return };
        let (Aabb { min, max }, sides) = (Aabb::of(corners), layout.sides());
        let lines = |axis: usize| (min[axis].ceil() as i32).max(0)..=(max[axis].floor() as i32).min(sides[axis] - 1);
        for axis in (0..layout.axes).filter(|&axis| normal[axis] != 0.0) {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            for (i, j) in lines(u).flat_map(|i| lines(v).map(move |j| (i, j))) {
                let [a, b, c] = corners.map(|corner| [corner[u] - f64::from(i), corner[v] - f64::from(j)]);
                let weights = Vec3::from([[b, c], [c, a], [a, b]].map(|[p, q]| p[0] * q[1] - p[1] * q[0]));
                let along = weights.dot(&Vec3::from(corners.map(|corner| corner[axis]))) / weights.sum();
                if (weights.min() < 0.0 && weights.max() > 0.0) || !(0.0..f64::from(sides[axis])).contains(&along) {
                    continue;
                }
                let node = step_along(axis) * along as i32 + step_along(u) * i + step_along(v) * j;
                let from_end = [-1.0, 1.0].map(|toward: f32| {
                    let is_outside = normal[axis] * toward > 0.0;
                    let overlap = if is_outside && !wall.is_sheet { OVERLAP } else { -OVERLAP };
                    Crossing { place: along.fract() as f32, normal: if is_outside { normal } else { -normal }, overlap }
                });
                self.add(Cut { node: layout.index(node), axis, from_end });
            }
        }
    }
}

/// For each block, the walls that may pass through it.
fn walls_by_block<'a>(grid: &Grid, walls: &'a [Wall]) -> Vec<Vec<&'a Wall>> {
    let mut lists = vec![Vec::new(); grid.keys.len()];
    let sides = grid.layout.sides().map(f64::from);
    for wall in walls {
        let ([a, b, c], aabb) = (wall.corners, Aabb::of(wall.corners));
        let normal = (b - a).cross(&(c - a));
        let mut offer = |block: usize| {
            let bounds = grid.block_aabb(block);
            if bounds.overlaps(&aabb) && normal.dot(&(bounds.center() - a)).abs() <= 0.501 * normal.abs().dot(&sides) {
                lists[block].push(wall);
            }
        };
        let spanned = aabb.size().component_div(&sides).add_scalar(1.0);
        if spanned.iter().take(grid.layout.axes).product::<f64>() < grid.keys.len() as f64 && aabb.max.amax() < 1e15 {
            grid.layout
                .keys_in(aabb)
                .filter_map(|key| grid.block_of.get(&key))
                .for_each(|&block| offer(block as usize));
        } else {
            (0..grid.keys.len()).for_each(offer);
        }
    }
    lists
}

impl<'a> Cuts<'a> {
    pub fn new(grid: &'a Grid, walls: &[Wall]) -> Self {
        let cut = |(block, walls): (usize, Vec<&Wall>)| {
            let mut cuts = BlockCuts::default();
            walls.iter().for_each(|wall| cuts.rasterize(grid.layout, wall, grid.origin(block)));
            cuts
        };
        let blocks: Vec<BlockCuts> = walls_by_block(grid, walls).into_par_iter().enumerate().map(cut).collect();
        let mut crossed_cells = vec![[0; BLOCK_NODES / 64]; blocks.len()];
        for (block, cut) in
            blocks.iter().enumerate().flat_map(|(block, it)| it.cuts.iter().map(move |cut| (block, cut)))
        {
            for back in grid.layout.corners().filter(|back| back[cut.axis] == 0) {
                if let Some((block, cell)) = grid.locate(block, grid.layout.node(cut.node) - back) {
                    crossed_cells[block][cell / 64] |= 1 << (cell % 64);
                }
            }
        }
        Self { grid, blocks, crossed_cells }
    }

    /// Whether a wall passes through a cell of this block.
    #[inline]
    pub fn crosses(&self, block: usize, cell: Node) -> bool {
        let cell = self.grid.layout.index(cell);
        self.crossed_cells[block][cell / 64] >> (cell % 64) & 1 == 1
    }

    pub fn in_block(&self, block: usize) -> &[Cut] {
        &self.blocks[block].cuts
    }

    #[inline]
    pub fn at_index(&self, block: usize, index: usize, axis: usize) -> Option<&Cut> {
        let BlockCuts { cuts, slots } = &self.blocks[block];
        Some(&cuts[usize::from(slots.get(index)?[axis]).checked_sub(1)?])
    }

    /// The cut in the edge that runs from a node along an axis.
    #[inline]
    pub fn at(&self, block: usize, node: Node, axis: usize) -> Option<&Cut> {
        let (block, index) = self.grid.locate(block, node)?;
        self.at_index(block, index, axis)
    }

    /// Takes the weights of those corners of a cell to 0 that lie behind a wall, as seen from a point in it.
    pub fn hide_corners(&self, block: usize, cell: Node, point: Point, weights: &mut [f32; 8]) {
        let layout = self.grid.layout;
        for start in layout.corners() {
            let cuts =
                (0..layout.axes).filter(|&axis| start[axis] == 0).filter_map(|axis| self.at(block, cell + start, axis));
            for cut in cuts {
                for crossing in &cut.from_end {
                    let on_wall = to_point(start) + to_point(step_along(cut.axis)) * crossing.place;
                    let is_in_front = |point: Point| crossing.normal.dot(&(point - on_wall)) > 0.0;
                    let own_side = is_in_front(point - to_point(cell));
                    let hidden =
                        layout.corners().zip(&mut *weights).filter(|(at, _)| is_in_front(to_point(*at)) != own_side);
                    hidden.for_each(|(_, weight)| *weight = 0.0);
                }
            }
        }
    }
}
