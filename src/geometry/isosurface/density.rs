//! `level_set` gives each node a number that is positive inside the liquid.
//!
//! The main part is the fraction of space that the particles fill, blurred by diffusion. It is one half at half a grain
//! beyond the outermost particles. Nothing diffuses through a wall, so the liquid is as full there as anywhere. What is too
//! thin to fill half of a blurred space gets a narrow kernel instead: the colour field of Müller, Charypar and Gross 2003,
//! "Particle-based fluid simulation for interactive applications".

use super::bins::{Bins, Particle, REACH};
use super::grid::{BLOCK_NODES, CELLS_PER_GRAIN, Field, Grid, Node, Point, step_along, to_point};
use super::walls::Cuts;
use rayon::prelude::*;

/// Each step of diffusion adds 2 · `DIFFUSIVITY` square cells to the variance of the blur, which ends at about 1.2 grains.
const DIFFUSION_STEPS: usize = 5;
const DIFFUSIVITY: f32 = 0.3;
/// The colour field has this value at the radius that gives a drop, a jet or a sheet its true volume.
const THIN_LEVEL: f32 = 0.54;
/// From a particle toward the bulk, the filled fraction is read at these distances in cells.
const PROBES: [f32; 3] = [0.0, 1.2 * CELLS_PER_GRAIN as f32, 2.4 * CELLS_PER_GRAIN as f32];
/// A particle gets all of the narrow kernel if the fullest probe is below the first fraction, and none above the second.
const THIN_BODY: [f32; 2] = [0.54, 0.66];
/// The same for the fraction at the particle itself, which keeps a jet whole until it meets a pool.
const THIN_PLACE: [f32; 2] = [0.2, 0.27];
/// A node with a lower filled fraction lies behind a wall.
const DRY: f32 = 0.005;

pub struct LevelSet {
    pub values: Field,
    /// For each node, the particle that is nearest to it, if one lies in a cell around it.
    pub particles: Vec<[u32; BLOCK_NODES]>,
    /// The particles of sand that the surface does not cover.
    pub loose_particles: Vec<u32>,
}

pub const NO_PARTICLE: u32 = u32::MAX;

struct Inputs<'a> {
    grid: &'a Grid,
    bins: &'a Bins,
    cuts: &'a Cuts<'a>,
}

/// The kernel (1 − r²/R²)³, where r is the length of `offset` and R is `REACH`.
#[inline]
fn narrow_kernel(offset: Point) -> f32 {
    let rest = (1.0 - offset.norm_squared() / (REACH * REACH)).max(0.0);
    rest * rest * rest
}

impl Inputs<'_> {
    /// The cell in which a point lies, and the shares of its corners. Those behind a wall get none.
    #[inline]
    fn shares(&self, block: usize, point: Point) -> (Node, [f32; 8]) {
        let cell = Node::new(point.x as i32, point.y as i32, point.z as i32);
        let [x, y, z] = [point.x - cell.x as f32, point.y - cell.y as f32, point.z - cell.z as f32];
        let [a, b, c, d] = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        let all = [a * (1.0 - z), b * (1.0 - z), c * (1.0 - z), d * (1.0 - z), a * z, b * z, c * z, d * z];
        if !self.cuts.crosses(block, cell) {
            return (cell, all);
        }
        let mut seen = all;
        self.cuts.hide_corners(block, cell, point, &mut seen);
        let total: f32 = seen.iter().sum();
        (cell, if total > 0.0 { seen.map(|share| share / total) } else { all })
    }

    /// The volume in cells that the particles give to each node of a block, and the particle that gives most.
    fn splat(&self, block: usize) -> ([f32; BLOCK_NODES], [u32; BLOCK_NODES]) {
        let (layout, mut largest) = (self.grid.layout, [0.0; BLOCK_NODES]);
        let (mut volumes, mut nearest) = ([0.0; BLOCK_NODES], [NO_PARTICLE; BLOCK_NODES]);
        let volume = (0..layout.axes).map(|_| CELLS_PER_GRAIN as f32).product::<f32>();
        for (other, first) in self.grid.around(block).filter(|(_, first)| first.max() <= 0) {
            let reaches = |particle: &&Particle| (particle.point + to_point(first)).min() > -1.0;
            for particle in self.bins.in_block(self.grid.keys[other]).iter().filter(reaches) {
                let (cell, shares) = self.shares(other, particle.point);
                for (corner, share) in layout.corners().zip(shares) {
                    let node = first + cell + corner;
                    if layout.contains(node) {
                        let index = layout.index(node);
                        volumes[index] += share * volume;
                        if share > largest[index] {
                            (largest[index], nearest[index]) = (share, particle.index);
                        }
                    }
                }
            }
        }
        (volumes, nearest)
    }

    /// The volume in cells of the space around each node that no wall hides from it.
    fn open_volumes(&self) -> Field {
        let (grid, mut volumes) = (self.grid, vec![[1.0f32; BLOCK_NODES]; self.grid.keys.len()]);
        for block in 0..grid.keys.len() {
            for cut in self.cuts.in_block(block) {
                volumes[block][cut.node] *= 0.5 + cut.from_end[0].place;
                if let Some((block, index)) = grid.locate(block, grid.layout.node(cut.node) + step_along(cut.axis)) {
                    volumes[block][index] *= 1.5 - cut.from_end[1].place;
                }
            }
        }
        volumes
    }

    /// One explicit step along one axis. `last_layer` lists the nodes whose edges along it leave the block.
    fn diffuse_block(
        &self,
        from: &Field,
        block: usize,
        axis: usize,
        last_layer: &[usize],
        to: &mut [f32; BLOCK_NODES],
    ) {
        let (layout, own) = (self.grid.layout, &from[block]);
        let (stride, side) = (layout.stride(axis), layout.sides()[axis]);
        let across = stride * (side as usize - 1);
        let [below, above] = [-1, side].map(|along| self.grid.locate(block, step_along(axis) * along).map(|it| it.0));
        let mut fluxes = [0.0; BLOCK_NODES];
        fluxes.iter_mut().zip(own.iter().zip(&own[stride..])).for_each(|(flux, (low, high))| *flux = high - low);
        for &index in last_layer {
            fluxes[index] = above.map_or(0.0, |above| from[above][index - across] - own[index]);
        }
        self.cuts.in_block(block).iter().filter(|cut| cut.axis == axis).for_each(|cut| fluxes[cut.node] = 0.0);
        to.iter_mut().zip(own.iter().zip(&fluxes)).for_each(|(new, (old, flux))| *new = old + DIFFUSIVITY * flux);
        last_layer.iter().for_each(|&index| fluxes[index] = 0.0);
        to[stride..].iter_mut().zip(&fluxes).for_each(|(new, flux)| *new -= DIFFUSIVITY * flux);
        if let Some(below) = below {
            for &index in last_layer.iter().filter(|&&index| self.cuts.at_index(below, index, axis).is_none()) {
                to[index - across] -= DIFFUSIVITY * (own[index - across] - from[below][index]);
            }
        }
    }

    fn diffused(&self, mut field: Field) -> Field {
        let (layout, mut next) = (self.grid.layout, field.clone());
        for axis in (0..DIFFUSION_STEPS).flat_map(|_| 0..layout.axes) {
            let is_last = |&index: &usize| layout.node(index)[axis] == layout.sides()[axis] - 1;
            let last_layer: Vec<usize> = (0..BLOCK_NODES).filter(is_last).collect();
            let blocks = next.par_iter_mut().with_min_len(32).enumerate();
            blocks.for_each(|(block, to)| self.diffuse_block(&field, block, axis, &last_layer, to));
            std::mem::swap(&mut field, &mut next);
        }
        field
    }

    /// From 0 for a particle in or on the bulk of the liquid, to 1 for one in a jet or a sheet.
    fn thinness(&self, filled: &Field, block: usize, point: Point) -> f32 {
        let layout = self.grid.layout;
        let at = |node: Node| self.grid.locate(block, node).map_or(0.0, |(block, index)| filled[block][index]);
        if at(point.map(|along| (along + 0.5) as i32)) > THIN_BODY[1] {
            return 0.0;
        }
        let (cell, shares) = self.shares(block, point);
        let nearest = layout.corners().zip(shares).max_by(|a, b| a.1.total_cmp(&b.1));
        let (node, mut gradient) = (cell + nearest.map_or(Node::zeros(), |it| it.0), Point::zeros());
        for axis in 0..layout.axes {
            let edges =
                [node - step_along(axis), node].into_iter().filter(|&low| self.cuts.at(block, low, axis).is_none());
            gradient[axis] = edges.map(|low| 0.5 * (at(low + step_along(axis)) - at(low))).sum();
        }
        let inward = gradient.try_normalize(0.0).unwrap_or_default();
        let probe = |distance: &f32| at(node + (inward * *distance).map(|along| along.round() as i32));
        let fade = |fraction: f32, [thin, full]: [f32; 2]| ((full - fraction) / (full - thin)).clamp(0.0, 1.0);
        let here = at(node) + gradient.dot(&(point - to_point(node)));
        fade(PROBES.iter().map(probe).fold(0.0, f32::max), THIN_BODY).max(fade(here, THIN_PLACE))
    }

    /// The particles of a block that are thin at all, each with its thinness.
    fn thin_particles(&self, filled: &Field, block: usize) -> Vec<(Particle, f32)> {
        let particles = self.bins.in_block(self.grid.keys[block]).iter();
        particles.map(|&it| (it, self.thinness(filled, block, it.point))).filter(|it| it.1 > 0.0).collect()
    }

    /// Replaces the filled fractions of a block by the level set. `thin` has the weights of the narrow kernels.
    fn combine(&self, block: usize, thin: &[Vec<(Particle, f32)>], values: &mut [f32; BLOCK_NODES]) {
        let (layout, mut colors) = (self.grid.layout, [0.0; BLOCK_NODES]);
        for (other, first) in self.grid.around(block) {
            for (particle, weight) in &thin[other] {
                let center = particle.point + to_point(first);
                let nodes = |axis: usize| {
                    ((center[axis] - REACH).ceil() as i32).max(0)
                        ..((center[axis] + REACH).ceil() as i32).min(layout.sides()[axis])
                };
                for (y, z) in nodes(2).flat_map(|z| nodes(1).map(move |y| (y, z))) {
                    for node in nodes(0).map(|x| Node::new(x, y, z)) {
                        colors[layout.index(node)] += weight * narrow_kernel(to_point(node) - center);
                    }
                }
            }
        }
        // The 4-norm is a union with a fillet.
        for (value, color) in values.iter_mut().zip(colors) {
            let (wide, narrow) = (4.0 * *value * *value, color * color / (THIN_LEVEL * THIN_LEVEL));
            *value = if *value < DRY { -1.0 } else { (wide * wide + narrow * narrow).sqrt().sqrt() - 1.0 };
        }
        // The surface is closed only if the grid goes on beyond it.
        if self.grid.around(block).count() < 3usize.pow(layout.axes as u32) {
            for (index, value) in values.iter_mut().enumerate().filter(|(_, value)| **value > 0.0) {
                if !self.grid.surrounds(block, layout.node(index)) {
                    *value = -1.0;
                }
            }
        }
    }
}

pub fn level_set(grid: &Grid, bins: &Bins, cuts: &Cuts, is_granular: bool) -> LevelSet {
    let (inputs, blocks) = (Inputs { grid, bins, cuts }, || (0..grid.keys.len()).into_par_iter());
    let open = inputs.diffused(inputs.open_volumes());
    let (mut volumes, mut particles) = (Vec::new(), Vec::new());
    blocks().map(|block| inputs.splat(block)).unzip_into_vecs(&mut volumes, &mut particles);
    let mut values = inputs.diffused(volumes);
    values.as_flattened_mut().iter_mut().zip(open.as_flattened()).for_each(|(filled, open)| *filled /= open);
    drop(open);

    let mut thin: Vec<_> = blocks().map(|block| inputs.thin_particles(&values, block)).collect();
    let mut loose_particles = Vec::new();
    if is_granular {
        loose_particles.extend(thin.iter_mut().flat_map(std::mem::take).map(|(particle, _)| particle.index));
    }
    thin.par_iter_mut().zip(&grid.keys).for_each(|(thin, &key)| {
        for (particle, weight) in thin {
            *weight /= bins.offsets_near(key, particle.point).map(narrow_kernel).sum::<f32>();
        }
    });
    values.par_iter_mut().enumerate().for_each(|(block, values)| inputs.combine(block, &thin, values));
    LevelSet { values, particles, loose_particles }
}
