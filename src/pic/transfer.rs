//! Carries mass and momentum from the particles to the grid, by [`deposit_by_tile`], and velocities back, by
//! [`PatchSamples::sample`]. Both weigh the eight nearest faces of each direction trilinearly.

use super::grid::{Grid, MIN_TASK_NODES, PATCH_STRIDES, PatchNode};
use super::scene::{Material, Particle, Setup};
use super::tiles::{TILE_SIDE, Tile, Tiles};
use crate::base::math::{Vec3, greater, lesser};
use crate::base::simd::{dispatch, level};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x16};
use rayon::prelude::*;

/// A patch has 216 places. With this many, a stencil that starts at any byte needs no check of its indices.
const PATCH_ROOM: usize = 300;

pub type Lanes = [f32; 4];
type PatchLanes = [Lanes; PATCH_ROOM];

/// What the particles have given one node: its three faces, and then its centre.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub struct Deposit([Lanes; 4]);

/// The matter at a node's centre. The last three are means over it.
#[derive(Clone, Copy)]
pub struct Matter {
    /// The part of the cell that it takes up.
    pub fill: f32,
    /// Its dynamic viscosity, in the grid's units per second.
    pub viscosity: f32,
    pub friction: f32,
    pub sand_share: f32,
}

impl Deposit {
    /// The momentum, the mass and the fill of a face.
    #[inline]
    pub fn face(&self, axis: usize) -> [f32; 3] {
        let [momentum, mass, fill, _] = self.0[axis];
        [momentum, mass, fill]
    }

    #[inline]
    pub fn fill(&self) -> f32 {
        self.0[3][0]
    }

    #[inline]
    pub fn sand_fill(&self) -> f32 {
        self.0[3][3]
    }

    #[inline]
    pub fn matter(&self) -> Matter {
        let [fill, viscosity, friction, sand] = self.0[3];
        let inverse = if fill > 0.0 { 1.0 / fill } else { 0.0 };
        Matter { fill, viscosity: viscosity * inverse, friction: friction * inverse, sand_share: sand * inverse }
    }
}

/// A position in cells, from the corner of its tile.
#[inline(always)]
pub fn place_in_tile(position: Vec3, corner: Vec3, setup: &Setup) -> Lanes {
    let at = setup.in_cells(position) - corner;
    let within = |at: f64| lesser(greater(at, 0.0), TILE_SIDE as f64 - 1e-5) as f32;
    [within(at.x), within(at.y), within(at.z), 0.0]
}

/// The eight nodes around a particle, for each of the three directions of faces and for the centres. Each of these four
/// has four lanes of a vector.
struct Stencils<S: Simd> {
    firsts: [usize; 4],
    /// How far the particle is beyond the first node along each axis.
    fractions: [f32x16<S>; 3],
}

#[inline(always)]
fn joined<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> f32x16<S> {
    a.combine(b).combine(c.combine(d))
}

/// The interpolated value between two, and their difference.
#[inline(always)]
fn between<S: Simd>(low: f32x16<S>, high: f32x16<S>, fraction: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    (low + (high - low) * fraction, high - low)
}

/// Where the nodes of the four stencils lie in a cell along each axis, as offsets from one cell before the tile.
const NODE_OFFSETS: [[f32; 16]; 3] = {
    let (mut offsets, mut lane) = ([[0.5; 16]; 3], 0);
    while lane < 12 {
        offsets[lane / 4][lane] = 1.0;
        lane += 1;
    }
    offsets
};

impl<S: Simd> Stencils<S> {
    #[inline(always)]
    fn new(simd: S, place: &Lanes) -> Self {
        let (mut first, mut fractions) = (f32x16::splat(simd, 0.0), [f32x16::splat(simd, 0.0); 3]);
        for axis in 0..3 {
            let at = f32x16::load_array_ref(simd, &NODE_OFFSETS[axis]) + place[axis];
            let node = at.to_int::<i32x16<S>>().to_float::<f32x16<S>>();
            (first, fractions[axis]) = (first + node * PATCH_STRIDES[axis] as f32, at - node);
        }
        let first = first.to_int::<i32x16<S>>().to_array();
        let index = |kind: usize| usize::from(first[4 * kind] as u8);
        Self { firsts: [index(0), index(1), index(2), index(3)], fractions }
    }

    #[inline(always)]
    fn add_at(&self, sums: &mut [PatchLanes; 4], offset: usize, values: f32x16<S>) {
        let (low, high) = values.split();
        let ((a, b), (c, d)) = (low.split(), high.split());
        for (kind, value) in [(0, a), (1, b), (2, c), (3, d)] {
            let sum = &mut sums[kind][self.firsts[kind] + offset];
            (f32x4::load_array_ref(values.simd, sum) + value).store_array(sum);
        }
    }

    /// Spreads `value` over the nodes. It changes by `slopes` from node to node.
    #[inline(always)]
    fn spread(&self, sums: &mut [PatchLanes; 4], value: f32x16<S>, [along_x, along_y, along_z]: [f32x16<S>; 3]) {
        let [fx, fy, fz] = self.fractions;
        let (value, one) = (value - (along_x * fx + along_y * fy + along_z * fz), f32x16::splat(value.simd, 1.0));
        for (layer, weight, value) in [(0, one - fz, value), (PATCH_STRIDES[2], fz, value + along_z)] {
            let far = weight * fy;
            for (row, weight, value) in [(layer, weight - far, value), (layer + PATCH_STRIDES[1], far, value + along_y)]
            {
                let far = weight * fx;
                self.add_at(sums, row, value * (weight - far));
                self.add_at(sums, row + 1, (value + along_x) * far);
            }
        }
    }

    #[inline(always)]
    fn load_at(&self, values: &[PatchLanes; 3], offset: usize) -> f32x16<S> {
        let simd = self.fractions[0].simd;
        let x = f32x4::load_array_ref(simd, &values[0][self.firsts[0] + offset]);
        let y = f32x4::load_array_ref(simd, &values[1][self.firsts[1] + offset]);
        let z = f32x4::load_array_ref(simd, &values[2][self.firsts[2] + offset]);
        joined([x, y, z, z])
    }

    /// The interpolated values in one layer of the faces, and their slopes along x and y.
    #[inline(always)]
    fn in_layer(&self, values: &[PatchLanes; 3], layer: usize) -> [f32x16<S>; 3] {
        let ([fx, fy, _], next) = (self.fractions, layer + PATCH_STRIDES[1]);
        let low = between(self.load_at(values, layer), self.load_at(values, layer + 1), fx);
        let high = between(self.load_at(values, next), self.load_at(values, next + 1), fx);
        let (value, along_y) = between(low.0, high.0, fy);
        [value, between(low.1, high.1, fy).0, along_y]
    }
}

/// What one particle of a material gives a [`Deposit`]: its mass in the lanes of the momenta, and all the other lanes.
type Load = ([f32; 16], [f32; 16]);

/// A copy of a particle. Those of a tile are fetched together, since they lie all over the memory.
struct Source {
    place: Lanes,
    velocity: [f32; 3],
    gradient: [[f32; 3]; 3],
    material: u32,
}

#[inline(always)]
fn momenta<S: Simd>(masses: f32x16<S>, [x, y, z]: [f32; 3]) -> f32x16<S> {
    let (simd, z) = (masses.simd, f32x4::splat(masses.simd, z));
    joined([f32x4::splat(simd, x), f32x4::splat(simd, y), z, z]) * masses
}

#[inline(always)]
fn deposit_tile<S: Simd>(simd: S, sources: &[Source], loads: &[Load]) -> [PatchLanes; 4] {
    let mut sums = [[[0.0; 4]; PATCH_ROOM]; 4];
    for particle in sources {
        let (masses, rest) = &loads[particle.material as usize];
        let masses = f32x16::load_array_ref(simd, masses);
        let [x, y, z] = particle.gradient;
        let slopes = [
            momenta(masses, [x[0], y[0], z[0]]),
            momenta(masses, [x[1], y[1], z[1]]),
            momenta(masses, [x[2], y[2], z[2]]),
        ];
        let value = momenta(masses, particle.velocity) + f32x16::load_array_ref(simd, rest);
        Stencils::new(simd, &particle.place).spread(&mut sums, value, slopes);
    }
    sums
}

/// What the particles of each tile give the nodes of its patch.
pub fn deposit_by_tile(particles: &[Particle], tiles: &Tiles, places: &[Vec<u8>], setup: &Setup) -> Vec<Vec<Deposit>> {
    let unit_density = setup.materials[0].density;
    let load_of = |material: &Material| {
        let fill = setup.cube_volume(material.grain) / setup.cube_volume(setup.cell);
        let viscosity = material.viscosity / (unit_density * setup.cell * setup.cell);
        let center = [1.0, viscosity.min(1e12), material.friction, f64::from(material.friction > 0.0)];
        let density = material.density / unit_density;
        let lanes = |face: [f64; 4], center: [f64; 4]| {
            std::array::from_fn(|lane| (fill * if lane < 12 { face } else { center }[lane % 4]) as f32)
        };
        (lanes([density, 0.0, 0.0, 0.0], [0.0; 4]), lanes([0.0, density, 1.0, 0.0], center))
    };
    let loads: Vec<Load> = setup.materials.iter().map(load_of).collect();
    let of_tile = |(tile, places): (&Tile, &Vec<u8>)| -> Vec<Deposit> {
        if tile.is_isolated {
            return Vec::new();
        }
        let (chosen, corner) = (&tiles.order[tile.particles()], tile.corner_in_cells());
        let fetch = |&index: &u32| {
            let Particle { position, velocity, gradient, material } = particles[index as usize];
            Source { place: place_in_tile(position, corner, setup), velocity, gradient, material }
        };
        let sources: Vec<Source> = chosen.iter().map(fetch).collect();
        let sums = dispatch!(level(), simd => deposit_tile(simd, &sources, &loads));
        let at = |place: usize| Deposit([sums[0][place], sums[1][place], sums[2][place], sums[3][place]]);
        places.iter().map(|&place| at(place.into())).collect()
    };
    tiles.list.par_iter().zip(places).map(of_tile).collect()
}

/// Each thread sums a part of the nodes, in the order of the tiles.
pub fn merge_deposits(grid: &Grid, by_tile: Vec<Vec<Deposit>>) -> Vec<Deposit> {
    let (mut deposits, length) =
        (grid.map(|_| Deposit::default()), grid.count().div_ceil(rayon::current_num_threads()).max(MIN_TASK_NODES));
    deposits.par_chunks_mut(length).enumerate().for_each(|(number, deposits)| {
        for (patch, sums) in grid.patches.iter().zip(&by_tile) {
            for (it, own) in patch.iter().zip(sums) {
                let Some(sum) = deposits.get_mut((it.node as usize).wrapping_sub(number * length)) else { continue };
                sum.0.as_flattened_mut().iter_mut().zip(own.0.as_flattened()).for_each(|(sum, own)| *sum += own);
            }
        }
    });
    deposits
}

/// What one face gives back to the particles.
#[derive(Clone, Copy, Default)]
pub struct FaceSample {
    pub velocity: f32,
    /// How far matter is moved to restore its density, in cells.
    pub shift: f32,
    /// How many cells it lies under the surface, from −1 to 1.
    pub depth: f32,
    pub density: f32,
}

/// The faces of one patch, side by side.
pub struct PatchSamples([PatchLanes; 3]);

impl PatchSamples {
    pub fn new(patch: &[PatchNode], samples: &[[FaceSample; 3]]) -> Self {
        let mut values = [[[0.0; 4]; PATCH_ROOM]; 3];
        for it in patch {
            for (values, face) in values.iter_mut().zip(&samples[it.node as usize]) {
                values[usize::from(it.place)] = [face.velocity, face.shift, face.depth, face.density];
            }
        }
        Self(values)
    }

    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, place: &Lanes, found: &mut Interpolated) {
        let stencils = Stencils::new(simd, place);
        let (low, high, fz) =
            (stencils.in_layer(&self.0, 0), stencils.in_layer(&self.0, PATCH_STRIDES[2]), stencils.fractions[2]);
        let (value, along_z) = between(low[0], high[0], fz);
        value.store_array(&mut found.0[0]);
        between(low[1], high[1], fz).0.store_array(&mut found.0[1]);
        between(low[2], high[2], fz).0.store_array(&mut found.0[2]);
        along_z.store_array(&mut found.0[3]);
    }
}

/// The values of the faces at one place, and then their slopes along each axis.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Interpolated([[f32; 16]; 4]);

impl Interpolated {
    /// For each axis, the values and the gradient of the velocity.
    #[inline(always)]
    pub fn by_axis(&self, setup: &Setup) -> [(FaceSample, [f32; 3]); 3] {
        let [values, x, y, z] = &self.0;
        let of = |at: usize| {
            let sample = FaceSample {
                velocity: values[at],
                shift: values[at + 1],
                depth: values[at + 2],
                density: values[at + 3],
            };
            (sample, [x[at], y[at], if setup.flat_depth.is_some() { 0.0 } else { z[at] }])
        };
        [of(0), of(4), if setup.flat_depth.is_some() { Default::default() } else { of(8) }]
    }
}
