//! Reads and writes the vertices of a volume in world coordinates. Scripts use the `vertex_*` and `set_vertex_*`
//! methods of `Volume`, and the solver stores its results with `Volume::move_vertices`.

use super::{Emitter, VertexTransform, Vertices, best_fit_rotation, inverse_inertia};
use crate::base::math::{Mat3, Pose, Quat, Vec3, to_rotation_vector};
use crate::geometry::{Aabb, Lattice};
use crate::world::{Volume, VolumeKind};
use rayon::prelude::*;
use std::sync::Arc;

/// The number of vertices in one parallel task. It is fixed so that sums do not depend on the number of threads.
const CHUNK_SIZE: usize = 8192;

impl Volume {
    /// False for loose particles, which have no rest shape against which a rotation could be measured.
    pub fn has_orientation(&self) -> bool {
        !(self.is_soft() && self.lattice().edges.is_empty())
    }

    pub fn emitter(&self) -> Option<&Emitter> {
        self.vertices()?.emitter.as_ref()
    }

    pub fn lattice(&self) -> &Arc<Lattice> {
        self.vertices().map_or_else(|| self.shape.lattice(), |vertices| &vertices.lattice)
    }

    /// Creates the vertices on first use, since most rigid volumes never need them.
    pub fn vertices_mut(&mut self) -> &mut Vertices {
        match &mut self.kind {
            VolumeKind::Rigid(vertices) => {
                vertices.get_or_insert_with(|| Box::new(Vertices::new(self.shape.lattice().clone())))
            }
            VolumeKind::Soft(vertices) => vertices,
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices().map_or_else(|| self.shape.lattice().points.len(), |vertices| vertices.count())
    }

    /// The frame in which the vertices are stored. For an emitter it is the world's, so that particles do not move with
    /// their source.
    pub fn vertex_frame(&self) -> Pose {
        if self.emitter().is_some() { Pose::IDENTITY } else { self.pose() }
    }

    pub fn vertex_transform(&self) -> VertexTransform {
        let (pose, baked) =
            (self.vertex_frame(), self.vertices().map(|vertices| vertices.baked_angular_velocity).unwrap_or_default());
        let (velocity, angular_velocity) =
            if self.emitter().is_some() { Default::default() } else { (self.velocity, self.angular_velocity - baked) };
        VertexTransform {
            rotation: pose.rotation.to_rotation_matrix().into_inner(),
            position: pose.position,
            velocity,
            angular_velocity,
        }
    }

    pub fn vertex_local(&self, index: usize) -> Vec3 {
        self.vertices().map_or_else(|| self.shape.lattice().points[index], |vertices| vertices.local(index))
    }

    pub fn vertex_position(&self, index: usize) -> Vec3 {
        self.vertex_frame().apply(self.vertex_local(index))
    }

    pub fn vertex_velocity(&self, index: usize) -> Vec3 {
        let rigid = || self.velocity + self.angular_velocity.cross(&(self.rotation * self.vertex_local(index)));
        self.vertices().map_or_else(rigid, |vertices| vertices.velocity(&self.vertex_transform(), index))
    }

    /// An upper bound on the speed of any of its vertices.
    pub fn max_vertex_speed(&self) -> f64 {
        let own = self.vertices().map_or(0.0, |vertices| {
            let squares =
                vertices.local_velocities.iter().map(|velocity| (velocity - vertices.mean_velocity).norm_squared());
            squares.fold(0.0, |max, square| if square > max { square } else { max })
        });
        let transform = self.vertex_transform();
        own.sqrt() + transform.velocity.norm() + transform.angular_velocity.norm() * self.bounding_radius()
    }

    pub fn vertex_acc(&self, index: usize) -> Vec3 {
        if let Some(vertices) = self.soft_vertices() {
            return vertices.accs.get(index).copied().unwrap_or_default();
        }
        let (arm, angular_velocity) = (
            self.rotation * self.vertex_local(index),
            if self.is_dynamic() { self.angular_velocity } else { Vec3::zeros() },
        );
        self.acc.measured
            + self.angular_acc.measured.cross(&arm)
            + angular_velocity.cross(&angular_velocity.cross(&arm))
    }

    pub fn vertex_mass(&self, index: usize) -> f64 {
        self.mass() * self.vertices().map_or(1.0 / self.vertex_count() as f64, |vertices| vertices.mass_fraction(index))
    }

    pub fn nearest_vertex(&self, local: Vec3) -> Option<usize> {
        (0..self.vertex_count()).min_by_key(|&index| (self.vertex_local(index) - local).norm_squared().to_bits())
    }

    /// The distance that the volume's position moves for each unit that this vertex moves. It is 0 for an emitter, and
    /// for a rigid volume, whose centre is updated when its shape is rebuilt.
    fn center_weight(&self, index: usize) -> f64 {
        self.vertices()
            .filter(|vertices| self.is_soft() && vertices.emitter.is_none())
            .map_or(0.0, |vertices| vertices.mass_fraction(index))
    }

    /// Moves one vertex to a position in the world. On a rigid volume this changes the shape.
    pub fn set_vertex_position(&mut self, index: usize, position: Vec3) {
        let (delta, share, rotation, is_rigid) = (
            position - self.vertex_position(index),
            self.center_weight(index),
            self.vertex_frame().rotation,
            !self.is_soft(),
        );
        self.position += delta * share;
        let (vertices, local) = (self.vertices_mut(), rotation.inverse_transform_vector(&delta));
        vertices.local_positions[index] += local;
        vertices.origin += local * share;
        vertices.bounds = vertices.bounds.union(Aabb::of([vertices.local_positions[index]]));
        vertices.is_reshaped |= is_rigid;
        vertices.is_shape_stale |= is_rigid;
    }

    /// Sets the velocity of one vertex. A rigid volume gets the impulse at that vertex that gives it this velocity.
    pub fn set_vertex_velocity(&mut self, index: usize, velocity: Vec3, is_planar: bool) {
        let (delta, share, rotation) =
            (velocity - self.vertex_velocity(index), self.center_weight(index), self.vertex_frame().rotation);
        if !self.is_soft() {
            return self.change_velocity_at(self.vertex_position(index), delta, is_planar);
        }
        self.velocity += delta * share;
        let (vertices, local) = (self.vertices_mut(), rotation.inverse_transform_vector(&delta));
        vertices.local_velocities[index] += local;
        vertices.mean_velocity += local * share;
    }

    /// Sets the mass of one vertex. The other vertices keep theirs, so the total mass and the centre of mass change.
    pub fn set_vertex_mass(&mut self, index: usize, mass: f64) {
        let (old, whole, rotation, is_soft) = (self.vertex_mass(index), self.mass(), self.rotation, self.is_soft());
        let total = (whole - old).max(0.0) + mass;
        let (fraction, vertices) = (if is_soft { (mass - old) / total } else { 0.0 }, self.vertices_mut());
        vertices.weights.resize(vertices.count(), 1.0);
        vertices.weights[index] = mass * vertices.total_weight / whole;
        vertices.total_weight *= total / whole;
        vertices.are_weights_stale = true;
        let (offset, delta_velocity) =
            (vertices.local(index) * fraction, (vertices.local_velocities[index] - vertices.mean_velocity) * fraction);
        (vertices.origin, vertices.mean_velocity) = (vertices.origin + offset, vertices.mean_velocity + delta_velocity);
        (self.position, self.velocity) = (self.position + rotation * offset, self.velocity + rotation * delta_velocity);
        self.set_mass(total);
    }

    /// A bounding box in world coordinates, which need not be the tightest.
    pub fn aabb(&self) -> Aabb {
        match self.vertices().filter(|vertices| self.is_soft() || vertices.is_shape_stale) {
            Some(vertices) if vertices.count() == 0 => Aabb::around(self.position, Vec3::repeat(vertices.radius)),
            Some(vertices) => {
                let Aabb { min, max } = vertices.bounds;
                Aabb { min: min - vertices.origin, max: max - vertices.origin }
                    .transformed(&self.vertex_frame())
                    .grown(vertices.max_radius())
            }
            None => self.shape.aabb(&self.pose(), false),
        }
    }

    /// An upper bound on the distance from the volume's position to any of its points.
    pub fn bounding_radius(&self) -> f64 {
        let farthest = |aabb: Aabb| (aabb.max - self.position).abs().sup(&(aabb.min - self.position).abs()).norm();
        if self.is_soft() { farthest(self.aabb()) } else { self.shape.bounding_radius }
    }

    /// Sets every vertex to the world position and velocity that `state` gives for its index, and derives the volume's
    /// own pose and velocities from them.
    pub fn move_vertices(&mut self, state: impl Fn(usize) -> [Vec3; 2] + Sync) {
        let Some(vertices) = self.kind.vertices_mut() else { return };
        let indices = 0..vertices.count();
        let (mut center, mut velocity, mut rotation) = (Vec3::zeros(), Vec3::zeros(), Quat::identity());
        if vertices.emitter.is_none() {
            let sum = |chunk: usize| {
                (chunk * CHUNK_SIZE..indices.end.min((chunk + 1) * CHUNK_SIZE)).fold(
                    [Vec3::zeros(); 2],
                    |[positions, velocities], index| {
                        let ([at, own], weight) = (state(index), *vertices.weights.get(index).unwrap_or(&1.0));
                        [positions + at * weight, velocities + own * weight]
                    },
                )
            };
            for [positions, velocities] in
                (0..indices.end.div_ceil(CHUNK_SIZE)).into_par_iter().map(sum).collect::<Vec<_>>()
            {
                (center, velocity) = (center + positions, velocity + velocities);
            }
            (center, velocity) = (center / vertices.total_weight, velocity / vertices.total_weight);
            let (mut second_moment, mut covariance, mut momentum) = (Mat3::zeros(), Mat3::zeros(), Vec3::zeros());
            for index in if vertices.lattice.edges.is_empty() { 0..0 } else { indices } {
                let ([at, own], share) = (state(index), vertices.mass_fraction(index));
                let arm = (at - center) * share;
                second_moment += arm * (at - center).transpose();
                covariance += arm * vertices.lattice.points[index].transpose();
                momentum += arm.cross(&(own - velocity));
            }
            rotation = best_fit_rotation(&covariance, self.rotation);
            self.unwrapped_angle += to_rotation_vector(rotation * self.rotation.inverse()).z;
            (self.position, self.velocity, self.rotation, self.angular_velocity) =
                (center, velocity, rotation, inverse_inertia(&second_moment) * momentum);
        }
        let back = rotation.inverse().to_rotation_matrix();
        let chunks = vertices
            .local_positions
            .par_chunks_mut(CHUNK_SIZE)
            .zip(vertices.local_velocities.par_chunks_mut(CHUNK_SIZE))
            .enumerate();
        let bounds = chunks.map(|(chunk, (positions, velocities))| {
            for (index, (position, local_velocity)) in positions.iter_mut().zip(velocities).enumerate() {
                let [at, own] = state(chunk * CHUNK_SIZE + index);
                (*position, *local_velocity) = (back * (at - center), back * (own - velocity));
            }
            Aabb::of(positions.iter().copied())
        });
        vertices.bounds = bounds.reduce_with(Aabb::union).unwrap_or_default();
        (vertices.origin, vertices.mean_velocity, vertices.baked_angular_velocity) =
            (Vec3::zeros(), Vec3::zeros(), self.angular_velocity);
    }
}
