//! Carries mass and momentum from the particles to the grid, by [`deposit`], and velocities back, by
//! [`PatchSamples::sample`]. Both weigh the eight nearest faces of each direction trilinearly.

use super::grid::{Grid, PATCH_STRIDES, PatchNode};
use super::scene::{Material, Particle, Setup};
use super::tiles::{TILE_SIDE, Tile, Tiles};
use crate::base::math::Vec3;
use crate::base::simd::{dispatch, level, prefetch_whole};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x4};
use rayon::prelude::*;

/// A patch has 216 places. With this many, a stencil that starts at any byte needs no check of its indices.
const PATCH_ROOM: usize = 300;

type Lanes = [f32; 4];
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

/// The eight nodes around a particle, for the faces of one direction or for the centres.
#[derive(Clone, Copy)]
struct Stencil<S: Simd> {
    first: u8,
    /// How far the particle is beyond the first node along each axis, in all lanes.
    fractions: [f32x4<S>; 3],
}

/// The stencils of the three faces and of the centre.
#[inline(always)]
fn stencils<S: Simd>(simd: S, position: Vec3, corner: Vec3, setup: &Setup) -> [Stencil<S>; 4] {
    let at = setup.in_cells(position) - corner;
    let local = f32x4::load_array(simd, [at.x as f32, at.y as f32, at.z as f32, 0.0]);
    let local = local.max_precise(0.0).min(TILE_SIDE as f32 - 1e-6);
    let (on_faces, on_centers) = (local + 1.0, local + 0.5);
    let (face_nodes, center_nodes) = (on_faces.to_int::<i32x4<S>>(), on_centers.to_int::<i32x4<S>>());
    let faces = (on_faces - face_nodes.to_float::<f32x4<S>>()).to_array();
    let centers = (on_centers - center_nodes.to_float::<f32x4<S>>()).to_array();
    let ([face_i, face_j, face_k, _], [i, j, k, _]) = (face_nodes.to_array(), center_nodes.to_array());
    let first = |i: i32, j: i32, k: i32| (i + j * PATCH_STRIDES[1] as i32 + k * PATCH_STRIDES[2] as i32) as u8;
    let (x, y, z) = (f32x4::splat(simd, centers[0]), f32x4::splat(simd, centers[1]), f32x4::splat(simd, centers[2]));
    [
        Stencil { first: first(face_i, j, k), fractions: [f32x4::splat(simd, faces[0]), y, z] },
        Stencil { first: first(i, face_j, k), fractions: [x, f32x4::splat(simd, faces[1]), z] },
        Stencil { first: first(i, j, face_k), fractions: [x, y, f32x4::splat(simd, faces[2])] },
        Stencil { first: first(i, j, k), fractions: [x, y, z] },
    ]
}

#[inline(always)]
fn add_to<S: Simd>(sum: &mut Lanes, value: f32x4<S>) {
    (f32x4::load_array_ref(value.simd, sum) + value).store_array(sum);
}

/// The interpolated value between two, and their difference.
#[inline(always)]
fn between<S: Simd>(low: f32x4<S>, high: f32x4<S>, fraction: f32x4<S>) -> (f32x4<S>, f32x4<S>) {
    (low + (high - low) * fraction, high - low)
}

impl<S: Simd> Stencil<S> {
    /// Spreads `value` over the nodes. It changes by `slopes` from node to node.
    #[inline(always)]
    fn spread(&self, sums: &mut PatchLanes, value: f32x4<S>, [along_x, along_y, along_z]: [f32x4<S>; 3]) {
        let ([fx, fy, fz], sums) = (self.fractions, &mut sums[usize::from(self.first)..]);
        let (value, one) = (value - (along_x * fx + along_y * fy + along_z * fz), f32x4::splat(value.simd, 1.0));
        for (layer, weight, value) in [(0, one - fz, value), (PATCH_STRIDES[2], fz, value + along_z)] {
            let far = weight * fy;
            for (row, weight, value) in [(layer, weight - far, value), (layer + PATCH_STRIDES[1], far, value + along_y)]
            {
                let far = weight * fx;
                add_to(&mut sums[row], value * (weight - far));
                add_to(&mut sums[row + 1], (value + along_x) * far);
            }
        }
    }

    /// The interpolated values in one layer, and their slopes along x and y.
    #[inline(always)]
    fn in_layer(&self, values: &[Lanes]) -> [f32x4<S>; 3] {
        let ([fx, fy, _], simd, next) = (self.fractions, self.fractions[0].simd, PATCH_STRIDES[1]);
        let low = between(f32x4::load_array_ref(simd, &values[0]), f32x4::load_array_ref(simd, &values[1]), fx);
        let high =
            between(f32x4::load_array_ref(simd, &values[next]), f32x4::load_array_ref(simd, &values[next + 1]), fx);
        let (value, along_y) = between(low.0, high.0, fy);
        [value, between(low.1, high.1, fy).0, along_y]
    }

    /// The interpolated values, and the gradient of the first.
    #[inline(always)]
    fn interpolate(&self, values: &PatchLanes) -> (FaceSample, [f32; 3]) {
        let (values, fz) = (&values[usize::from(self.first)..], self.fractions[2]);
        let (low, high) = (self.in_layer(values), self.in_layer(&values[PATCH_STRIDES[2]..]));
        let (value, along_z) = between(low[0], high[0], fz);
        let (along_x, along_y) = (between(low[1], high[1], fz).0, between(low[2], high[2], fz).0);
        let [velocity, shift, depth, density] = value.to_array();
        (FaceSample { velocity, shift, depth, density }, [along_x[0], along_y[0], along_z[0]])
    }
}

/// What one particle of a material gives: its mass, and the four sums at a centre.
type Load = (f32, Lanes);

#[inline(always)]
fn deposit_tile<S: Simd>(
    simd: S,
    particles: &[Particle],
    chosen: &[u32],
    corner: Vec3,
    loads: &[Load],
    setup: &Setup,
) -> [PatchLanes; 4] {
    let mut sums = [[[0.0; 4]; PATCH_ROOM]; 4];
    chosen.iter().for_each(|&index| prefetch_whole(&particles[index as usize]));
    for &index in chosen {
        let particle = &particles[index as usize];
        let ((mass, center), stencils) =
            (loads[particle.material as usize], stencils(simd, particle.position, corner, setup));
        let (in_first_lane, rest) =
            (f32x4::load_array(simd, [mass, 0.0, 0.0, 0.0]), f32x4::load_array(simd, [0.0, mass, center[0], 0.0]));
        for axis in 0..3 {
            let [x, y, z] = particle.gradient[axis];
            let slopes = [in_first_lane * x, in_first_lane * y, in_first_lane * z];
            stencils[axis].spread(&mut sums[axis], in_first_lane * particle.velocity[axis] + rest, slopes);
        }
        stencils[3].spread(&mut sums[3], f32x4::load_array(simd, center), [f32x4::splat(simd, 0.0); 3]);
    }
    sums
}

pub fn deposit(particles: &[Particle], tiles: &Tiles, grid: &Grid, setup: &Setup) -> Vec<Deposit> {
    let unit_density = setup.materials[0].density;
    let load_of = |material: &Material| {
        let fill = setup.cube_volume(material.grain) / setup.cube_volume(setup.cell);
        let viscosity = material.viscosity / (unit_density * setup.cell * setup.cell);
        let center = [1.0, viscosity.min(1e12), material.friction, f64::from(material.friction > 0.0)];
        ((fill * material.density / unit_density) as f32, center.map(|value| (value * fill) as f32))
    };
    let loads: Vec<Load> = setup.materials.iter().map(load_of).collect();
    let of_tile = |(tile, patch): (&Tile, &Vec<PatchNode>)| -> Vec<Deposit> {
        if patch.is_empty() {
            return Vec::new();
        }
        let (chosen, corner) = (&tiles.order[tile.particles()], tile.corner_in_cells());
        let sums = dispatch!(level(), simd => deposit_tile(simd, particles, chosen, corner, &loads, setup));
        let at = |place: usize| Deposit([sums[0][place], sums[1][place], sums[2][place], sums[3][place]]);
        patch.iter().map(|it| at(it.place.into())).collect()
    };
    let parts: Vec<Vec<Deposit>> = tiles.list.par_iter().zip(&grid.patches).with_min_len(4).map(of_tile).collect();
    let mut deposits = vec![Deposit::default(); grid.count()];
    for (patch, part) in grid.patches.iter().zip(parts) {
        for (it, own) in patch.iter().zip(&part) {
            let sums = deposits[it.node as usize].0.as_flattened_mut();
            sums.iter_mut().zip(own.0.as_flattened()).for_each(|(sum, own)| *sum += own);
        }
    }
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

    /// For each axis, the values at a point of the tile with this `corner`, and the gradient of the velocity.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, position: Vec3, corner: Vec3, setup: &Setup) -> [(FaceSample, [f32; 3]); 3] {
        let [x, y, z, _] = stencils(simd, position, corner, setup);
        let mut found = [x.interpolate(&self.0[0]), y.interpolate(&self.0[1]), z.interpolate(&self.0[2])];
        if setup.flat_depth.is_some() {
            (found[0].1[2], found[1].1[2], found[2]) = Default::default();
        }
        found
    }
}
