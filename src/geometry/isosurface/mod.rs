//! The surface of a liquid or of sand, found from its particles. The entry is `Isosurface::new`.
//!
//! | File | Step |
//! |---|---|
//! | `grid.rs`, `bins.rs` | A sparse grid is laid around the particles. Those that are alone become drops instead. |
//! | `walls.rs` | The edges of the grid that cross a solid's surface are cut. |
//! | `density.rs` | The particles' volume is diffused along the uncut edges. The surface is where it fills half the space. |
//! | `nets.rs` | That level set becomes a closed mesh, which ends on the walls. |
//! | `smoothing.rs` | The ripples that the particles' disorder leaves are taken out. |
//! | `triangles.rs`, `outlines.rs` | The mesh and the drops become a `Tessellation`, or in a flat scene outlines. |
//!
//! All but the last step measure lengths in cells of the grid. Each block is computed by itself from the step before, so
//! the result does not depend on the number of threads.

mod bins;
mod density;
mod grid;
mod nets;
mod outlines;
mod smoothing;
mod triangles;
mod walls;

pub use walls::Wall;

use super::aabb::Aabb;
use super::tessellation::Tessellation;
use crate::base::math::Vec3;
use bins::Bins;
use grid::{CELLS_PER_GRAIN, Layout};
use nets::Net;
use std::sync::{Arc, OnceLock};
use triangles::Triangles;
use walls::Cuts;

/// The place in the grid of the world's origin. Floors and walls at round coordinates thus miss the nodes.
const GRID_OFFSET: Vec3 = Vec3::new(0.381_966_011, 0.414_213_562, 0.447_213_595);

/// The particles whose surface is sought.
pub struct ParticleCloud<'a> {
    pub count: usize,
    /// In the world.
    pub position: &'a (dyn Fn(usize) -> Vec3 + Sync),
    /// The distance between particles at rest.
    pub grain: f64,
    pub is_flat: bool,
    /// Whether the surface is rough, and what is too thin to carry it is drawn as loose grains.
    pub is_granular: bool,
}

/// All points are relative to `origin`.
#[derive(Debug)]
pub struct Isosurface {
    pub origin: Vec3,
    pub grain: f64,
    pub is_flat: bool,
    /// In a flat scene, closed lines with the inside to their left.
    pub outlines: Vec<Vec<Vec3>>,
    /// For each corner of the mesh, a particle near it. It is empty in a flat scene.
    pub particle_of_corner: Vec<u32>,
    mesh: OnceLock<Arc<Tessellation>>,
}

impl Isosurface {
    /// `walls_in` lists the faces of solids, in the world, that reach into a box.
    pub fn new(cloud: &ParticleCloud, origin: Vec3, walls_in: impl FnOnce(Aabb) -> Vec<Wall>) -> Self {
        let (layout, cell) = (Layout::new(cloud.is_flat), cloud.grain / CELLS_PER_GRAIN);
        let offset = if cloud.is_flat { GRID_OFFSET.xy().push(0.0) } else { GRID_OFFSET };
        let (to_grid, to_world) = (|point: Vec3| point / cell + offset, |point: Vec3| (point - offset) * cell);
        let (bins, mut drops) = Bins::new(layout, cloud.count, |index| to_grid((cloud.position)(index)));
        let grid = bins.grid();
        let reach = grid.aabb().map(|Aabb { min, max }| Aabb { min: to_world(min), max: to_world(max) });
        let mut walls = reach.map(walls_in).unwrap_or_default();
        walls.iter_mut().for_each(|wall| wall.corners = wall.corners.map(to_grid));
        let cuts = Cuts::new(&grid, &walls);
        let level_set = density::level_set(&grid, &bins, &cuts, cloud.is_granular);
        let mut net = Net::new(&grid, &level_set, &cuts);
        drops.extend(level_set.loose_particles);
        smoothing::smooth(&mut net);
        net.vertices.iter_mut().for_each(|vertex| vertex.point = to_world(vertex.point) - origin);

        let drops = drops.into_iter().map(|index| (index, (cloud.position)(index as usize) - origin));
        let drops: Vec<_> = drops.filter(|(_, center)| center.sum().is_finite()).collect();
        let (grain, is_flat) = (cloud.grain, cloud.is_flat);
        let mut surface = Self {
            origin,
            grain,
            is_flat,
            outlines: Vec::new(),
            particle_of_corner: Vec::new(),
            mesh: OnceLock::new(),
        };
        if is_flat {
            surface.outlines = outlines::trace(&net, &drops, grain);
        } else {
            let Triangles { mesh, particle_of_corner } = match cloud.is_granular {
                true => Triangles::granular(&net, &drops, grain, origin),
                false => Triangles::smooth(&net, &drops, grain),
            };
            (surface.mesh, surface.particle_of_corner) = (Arc::new(mesh).into(), particle_of_corner);
        }
        surface
    }

    /// The closed surface. That of a flat scene is a slab, as other flat shapes are.
    pub fn mesh(&self) -> &Arc<Tessellation> {
        self.mesh.get_or_init(|| Arc::new(outlines::slab(&self.outlines)))
    }

    /// The heights in the world at which the upright line through (x, z) passes the surface, each with 1 if it enters
    /// there on its way up, and −1 if it leaves.
    fn crossings(&self, x: f64, z: f64) -> Vec<(f64, i32)> {
        // A line through an edge would be counted twice or never.
        let foot = Vec3::new(x + 1.3e-6 * self.grain, 0.0, z + 0.7e-6 * self.grain) - self.origin;
        if self.is_flat {
            let edges = self.outlines.iter().flat_map(|outline| outline.windows(2));
            let crossing = |[a, b]: [Vec3; 2]| {
                ((a.x < 0.0) != (b.x < 0.0))
                    .then(|| ((a.y * b.x - b.y * a.x) / (b.x - a.x), if a.x < b.x { 1 } else { -1 }))
            };
            return edges.filter_map(|ends| crossing([ends[0] - foot, ends[1] - foot])).collect();
        }
        let mesh = self.mesh();
        let crossing = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| mesh.corners[corner as usize].point - foot);
            let weights = Vec3::new(b.cross(&c).y, c.cross(&a).y, a.cross(&b).y);
            (weights.min() > 0.0 || weights.max() < 0.0)
                .then(|| (weights.dot(&Vec3::new(a.y, b.y, c.y)) / weights.sum(), if weights.x < 0.0 { 1 } else { -1 }))
        };
        mesh.triangles.iter().filter_map(crossing).collect()
    }

    /// The height in the world of the top of the surface over (x, z). Spray and thin sheets count only where there is
    /// nothing deeper under them.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        /// In grains.
        const SPRAY_DEPTH: f64 = 2.0;
        let mut crossings = self.crossings(x, z);
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut layers, mut bottom, mut winding) = (Vec::new(), 0.0, 0);
        for (height, step) in crossings {
            match (winding, step) {
                (0, 1) => bottom = height,
                (1, -1) => layers.push([bottom, height]),
                _ => {}
            }
            winding += step;
        }
        let deep = layers.iter().rfind(|[bottom, top]| top - bottom > SPRAY_DEPTH * self.grain);
        deep.or(layers.last()).map(|layer| layer[1])
    }
}
