//! Small soft bodies for the unit tests of this folder. A test builds a [`Fixture`] and asks it for its particles.

use super::particles::Particles;
use super::vec3_array::Vec3Array;
use crate::base::math::Vec3;
use crate::geometry::Lattice;
use crate::world::{Handle, Volume, World};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// A seeded source of vectors whose components lie between −1 and 1.
pub fn random_vectors(seed: u64) -> impl FnMut() -> Vec3 {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    move || Vec3::from_fn(|_, _| f64::from(generator.next_u32()) / 2_147_483_648.0 - 1.0)
}

/// A flat sheet with its vertices 1 m apart.
pub fn sheet([columns, rows]: [u32; 2]) -> Lattice {
    Lattice::sheet([columns, rows], |u, v| Vec3::new(u * f64::from(columns - 1), v * f64::from(rows - 1), 0.0))
}

pub fn random_array(count: usize, seed: u64) -> Vec3Array {
    let (mut array, mut random) = (Vec3Array::zeros(count), random_vectors(seed));
    (0..count).for_each(|index| array.set(index, random()));
    array
}

/// A world without gravity that holds one soft body.
pub struct Fixture {
    world: World,
    handle: Handle,
}

impl Fixture {
    /// A body at rest, with 1 kg at each vertex and the given stiffness and damping on each edge.
    pub fn new(lattice: Lattice, spring: [f64; 2]) -> Self {
        let Lattice { points, edges, triangles, .. } = lattice;
        let mut volume = Volume::of_vertices(points, |points| Lattice::new(points, edges, triangles, Vec::new()));
        volume.set_spring(Some(spring));
        volume.set_mass(volume.vertex_count() as f64);
        let mut world = World::default();
        world.settings.gravity = Vec3::zeros();
        let handle = world.add(None, volume).unwrap().handle;
        Self { world, handle }
    }

    pub fn volume(&mut self) -> &mut Volume {
        &mut self.world.volumes[self.handle]
    }

    /// Moves each vertex at random, by up to `distance` along each axis.
    pub fn deform(&mut self, distance: f64, seed: u64) {
        let (volume, mut random) = (self.volume(), random_vectors(seed));
        for index in 0..volume.vertex_count() {
            volume.set_vertex_position(index, volume.vertex_position(index) + random() * distance);
        }
    }

    pub fn particles(&self) -> Particles<'_> {
        let volume = &self.world.volumes[self.handle];
        let vertices = volume.vertices().unwrap();
        Particles::new(std::iter::once((self.handle, volume, vertices)), &self.world)
    }
}
