//! `Vertices`: the state of each vertex of a volume, for soft bodies, particles and rigid volumes that a script edits
//! vertex by vertex. It is reached through the `vertex_*` methods of `Volume`, and the solver writes its results with
//! `Volume::move_vertices`.
//!
//! Vertices are stored relative to their volume, so that setting its position, rotation, velocity or mass affects them
//! all. For a soft volume, those four are in turn derived from the vertices: their centre of mass, their best-fit
//! rotation, their mean velocity and their total mass.

mod access;
mod cluster;
mod clustering;
pub(super) mod continuum;
mod deaths;
mod elasticity;
mod emission;
mod emitter;
mod medium;
mod meshing;
mod occupancy;
mod particle_traits;
mod particles;
mod pouring;
mod reshaping;
mod rigid_fit;
mod skin_motion;
mod skinning;
mod softness;
mod stages;
mod tap;
mod tap_control;
mod thin_buoyancy;
mod trails;

pub use cluster::VertexCluster;
pub use emitter::{Emitter, MAX_PARTICLES};
pub use medium::{Medium, MediumKind};
pub use particle_traits::{ParticleBlend, ParticleTraits};
pub use reshaping::VertexEdits;
pub use rigid_fit::{best_fit_rotation, inverse_inertia};
pub use skinning::Skinning;
pub use softness::{Gas, Softness, bend_vector, dihedral_angle};
pub use tap::particles_across;
pub use thin_buoyancy::BuoyancyElement;
pub use trails::ParticleTrails;

use crate::base::math::{Mat3, Vec3};
use crate::geometry::{Aabb, Lattice};
use crate::world::{DistanceLimit, ExternalForce};
use std::sync::Arc;

/// The forces, spring and limits that a script has set on one vertex.
#[derive(Clone, Debug, Default)]
pub struct VertexOverrides {
    pub force: ExternalForce,
    pub force_add: Vec3,
    pub persistent_acc: Vec3,
    /// The stiffness and damping at this vertex, in place of the volume's.
    pub spring: Option<[f64; 2]>,
    pub speed_limit: Option<f64>,
    pub force_limit: Option<f64>,
    pub position_limit: Option<[Vec3; 2]>,
    pub distance_limit: Option<DistanceLimit>,
}

#[derive(Clone, Debug, Default)]
pub struct Vertices {
    pub lattice: Arc<Lattice>,
    /// The number of cells across, if the script has filled the shape with a grid of vertices.
    pub divisions: Option<u32>,
    /// The position of each vertex in the volume's frame, before `origin` is subtracted.
    local_positions: Vec<Vec3>,
    /// The velocity of each vertex relative to the volume's, in the volume's axes, before `mean_velocity` is
    /// subtracted.
    local_velocities: Vec<Vec3>,
    /// These two offsets let a change to one vertex move the centre of mass, or change its velocity, without a pass
    /// over the other vertices.
    origin: Vec3,
    mean_velocity: Vec3,
    /// The part of the volume's angular velocity that `local_velocities` already include.
    baked_angular_velocity: Vec3,
    /// A box around `local_positions`.
    bounds: Aabb,
    /// The relative mass of each vertex, or empty while all masses are equal.
    weights: Vec<f64>,
    total_weight: f64,
    /// What each vertex has beyond its share of the volume's charge. The list may end early.
    pub(super) extra_charges: Vec<f64>,
    /// The acceleration of each vertex over the last frame. This list and the next two are either empty or have an
    /// entry for every vertex.
    pub accs: Vec<Vec3>,
    pub colors: Vec<Option<[f32; 4]>>,
    pub overrides: Vec<VertexOverrides>,
    /// The vertices that trajectories move in this frame, each with its velocity.
    pub kinematic_vertices: Vec<(usize, Vec3)>,

    clusters: cluster::Clusters,

    /// The radius of each vertex, for collision, buoyancy and drawing, unless a particle has its own.
    pub radius: f64,
    pub collides_with_itself: bool,
    pub softness: Softness,
    pub skinning: Option<Arc<Skinning>>,
    pub emitter: Option<Emitter>,
    pub medium: Option<Medium>,
    pub particles: ParticleTraits,
    /// Whether the vertices of a rigid volume have ever been moved.
    pub is_reshaped: bool,
    /// Whether vertices have moved since the shape was last rebuilt from them.
    is_shape_stale: bool,
    /// Whether vertex masses have changed since the centre of mass and the inertia were last computed.
    are_weights_stale: bool,
    /// The number of vertices in each part of a compound that has been reshaped.
    part_sizes: Vec<usize>,
}

/// Converts the positions and velocities of vertices from their volume's frame to the world.
#[derive(Clone, Copy)]
pub struct VertexTransform {
    rotation: Mat3,
    position: Vec3,
    velocity: Vec3,
    angular_velocity: Vec3,
}

impl Vertices {
    pub fn new(lattice: Arc<Lattice>) -> Self {
        let bounds = Aabb::of(lattice.points.iter().copied());
        let radius = if lattice.spacing > 0.0 { (0.01 * bounds.radius()).min(0.3 * lattice.spacing) } else { 0.01 };
        let (positions, velocities) = (lattice.points.clone(), vec![Vec3::zeros(); lattice.points.len()]);
        Self {
            total_weight: positions.len() as f64,
            local_positions: positions,
            local_velocities: velocities,
            bounds,
            radius,
            lattice,
            ..Self::default()
        }
    }

    pub fn count(&self) -> usize {
        self.local_positions.len()
    }

    /// The offset of a vertex from the volume's centre of mass, in the volume's axes.
    #[inline(always)]
    pub fn local(&self, index: usize) -> Vec3 {
        self.local_positions[index] - self.origin
    }

    #[inline(always)]
    pub fn position(&self, transform: &VertexTransform, index: usize) -> Vec3 {
        transform.position + transform.rotation * self.local(index)
    }

    #[inline(always)]
    pub fn velocity(&self, transform: &VertexTransform, index: usize) -> Vec3 {
        let own = transform.velocity + transform.rotation * (self.local_velocities[index] - self.mean_velocity);
        if transform.angular_velocity == Vec3::zeros() {
            own
        } else {
            own + transform.angular_velocity.cross(&(transform.rotation * self.local(index)))
        }
    }

    pub fn has_equal_masses(&self) -> bool {
        self.weights.is_empty()
    }

    /// The number of vertices among which the volume's charge is shared.
    #[inline]
    pub(super) fn population(&self) -> f64 {
        self.emitter.as_ref().map_or(self.count() as f64, Emitter::population)
    }

    /// The fraction of the volume's mass that a vertex has.
    #[inline]
    pub fn mass_fraction(&self, index: usize) -> f64 {
        self.weights.get(index).unwrap_or(&1.0) / self.emitter.as_ref().map_or(self.total_weight, Emitter::population)
    }

    /// Scales the vertices about the volume's origin, when the radius of a rigid volume is changed.
    pub(super) fn scale(&mut self, factor: f64) {
        let Lattice { points, edges, triangles, uvs, .. } = Lattice::clone(&self.lattice);
        self.lattice =
            Arc::new(Lattice::new(points.into_iter().map(|point| point * factor).collect(), edges, triangles, uvs));
        self.local_positions
            .iter_mut()
            .chain([&mut self.origin, &mut self.bounds.min, &mut self.bounds.max])
            .for_each(|point| *point *= factor);
        self.are_weights_stale = !self.has_equal_masses();
    }

    pub fn override_mut(&mut self, index: usize) -> &mut VertexOverrides {
        self.overrides.resize(self.count(), VertexOverrides::default());
        &mut self.overrides[index]
    }

    pub fn set_color(&mut self, index: usize, color: Option<[f32; 4]>) {
        self.colors.resize(self.count(), None);
        self.colors[index] = color;
    }
}
