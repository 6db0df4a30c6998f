//! Lets a group of vertices act as one rigid body while joints are solved.
//!
//! A [`ClusterProxy`] gathers the pose and the velocities of its vertices into a `Body`, and scatters back whatever the
//! joints changed. The body lies at the vertices' centre of mass. Its rotation R, if it has one, is the best fit to
//! them, as in shape matching (Müller, Heidelberger, Teschner and Gross 2005, "Meshless Deformations Based on Shape
//! Matching").
//!
//! Let a vertex have mass m, velocity v, present arm x from the centre, and rest arm a after rotation by R. The best
//! fit satisfies Σ m·a × x = 0. The angular velocity is therefore J⁻¹·Σ m·a × v, where the mixed inertia J is the
//! inertia tensor with one x in each product replaced by a. An angular impulse is shared out as m·(w × a) for a
//! suitable vector w, which conserves linear and angular momentum.

use super::particles::{Particles, SoftBodyView};
use super::tuning;
use crate::base::math::{Mat3, Pose, Vec3, to_rotation_vector};
use crate::dynamics::rigid::Body;
use crate::world::{VertexCluster, best_fit_rotation};

/// What a cluster needs in order to have a rotation.
struct RotationFit {
    /// The rest arm of each vertex from the centre, in the cluster's own axes.
    arms: Vec<Vec3>,
    /// The second moment Σ m·a·aᵀ in those axes.
    second_moment: Mat3,
    /// A small inertia that is added about every axis, so that the tensor has an inverse.
    axial_inertia: f64,
    /// The cap on Σ m·|x − a|².
    max_deformation: f64,
    /// The inverse J⁻¹ of the mixed inertia.
    inv_mixed_inertia: Mat3,
    /// The matrix that takes a change of the body's angular velocity to w.
    impulse_distribution: Mat3,
}

/// One or more vertices, and the body that stands for them.
pub struct ClusterProxy {
    pub vertices: Vec<usize>,
    /// The index among the island's bodies.
    pub body: usize,
    mass: f64,
    rotation_fit: Option<RotationFit>,
    /// The greatest number of clusters that share one of its vertices. Its mass is divided by this, so that together
    /// they do not overshoot.
    overlap_count: f64,
    /// The pose and the velocities as they were last gathered, from which the body's changes are measured.
    pose: Pose,
    velocities: [Vec3; 2],
}

impl ClusterProxy {
    /// Makes a cluster that does not rotate, and adds its body to `bodies`.
    pub fn new(vertices: Vec<usize>, particles: &Particles, bodies: &mut Vec<Body>) -> Self {
        let mass = vertices.iter().map(|&index| particles.masses[index]).sum();
        let is_dynamic = particles.inv_masses[vertices[0]] > 0.0;
        bodies.push(Body::point_mass(if is_dynamic { mass } else { f64::INFINITY }, particles.is_planar));
        let (pose, velocities) = (Pose::IDENTITY, Default::default());
        Self { vertices, body: bodies.len() - 1, mass, rotation_fit: None, overlap_count: 1.0, pose, velocities }
    }

    /// Makes a cluster that rotates. Also returns the anchor point of `source` in the cluster's frame.
    pub fn with_rotation(
        source: &VertexCluster,
        soft_body: &SoftBodyView,
        particles: &Particles,
        bodies: &mut Vec<Body>,
    ) -> (Self, Vec3) {
        let mut cluster =
            Self::new(source.vertices.iter().map(|entry| soft_body.range.start + entry.0).collect(), particles, bodies);
        let center = source.weighted_mean(soft_body.volume, |(_, rest_position)| rest_position);
        let arms: Vec<Vec3> = source.vertices.iter().map(|(_, rest_position)| rest_position - center).collect();
        let second_moment: Mat3 = cluster
            .vertices
            .iter()
            .zip(&arms)
            .map(|(&index, arm)| arm * arm.transpose() * particles.masses[index])
            .sum();
        let is_strand = soft_body.vertices.lattice.is_strand();
        let axial_inertia = second_moment.trace()
            * if is_strand || arms.len() < 3 { tuning::STRAND_AXIAL_INERTIA } else { tuning::MIN_AXIAL_INERTIA };
        let max_deformation = tuning::MAX_CLUSTER_DEFORMATION
            * (second_moment.trace() - if is_strand { 0.0 } else { max_eigenvalue(&second_moment) });
        cluster.rotation_fit = Some(RotationFit {
            arms,
            second_moment,
            axial_inertia,
            max_deformation,
            inv_mixed_inertia: Mat3::zeros(),
            impulse_distribution: Mat3::zeros(),
        });
        (bodies[cluster.body].rotation, bodies[cluster.body].angle) =
            (soft_body.volume.rotation, soft_body.volume.unwrapped_angle);
        (cluster, source.point - center)
    }

    /// Removes the cap on its deformation.
    pub fn unbounded(mut self) -> Self {
        self.rotation_fit.iter_mut().for_each(|rotation_fit| rotation_fit.max_deformation = f64::INFINITY);
        self
    }

    /// Removes the part of the vertices' velocities that would deform the cluster beyond its cap in the coming drift.
    /// This changes neither linear nor angular momentum.
    pub fn limit_deformation(&self, particles: &mut Particles, step: f64) {
        let Some(RotationFit { arms, max_deformation, .. }) =
            self.rotation_fit.as_ref().filter(|it| it.max_deformation.is_finite())
        else {
            return;
        };
        let deviation =
            |particles: &Particles, index: usize, arm: &Vec3| particles.positions.get(index) - self.pose.apply(*arm);
        let (mut now, mut next) = (0.0, 0.0);
        for (&index, arm) in self.vertices.iter().zip(arms) {
            let relative = particles.velocities.get(index)
                - self.velocities[0]
                - self.velocities[1].cross(&(particles.positions.get(index) - self.pose.position));
            now += particles.masses[index] * deviation(particles, index, arm).norm_squared();
            next += particles.masses[index] * (deviation(particles, index, arm) + relative * step).norm_squared();
        }
        // A cluster that is already beyond its cap comes back slowly.
        let limit = max_deformation.max(tuning::CLUSTER_RECOVERY_FACTOR * now);
        if next > limit && now > tuning::MIN_DEFORMATION_RATIO * next {
            let rate = (next.sqrt() - limit.sqrt()) / (now.sqrt() * step * self.overlap_count);
            for (&index, arm) in self.vertices.iter().zip(arms) {
                particles.velocities.add(index, particles.project_planar(deviation(particles, index, arm)) * -rate);
            }
        }
    }

    /// Splits the mass of shared vertices among their clusters, and returns whether there are any. See Tonge,
    /// Benevolenski and Voroshilov 2012, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation".
    pub fn split_masses(clusters: &mut [Self], particles: &Particles, bodies: &mut [Body]) -> bool {
        let mut multi_vertex: Vec<&mut Self> =
            clusters.iter_mut().filter(|cluster| cluster.vertices.len() > 1).collect();
        if multi_vertex.len() < 2 {
            return false;
        }
        let mut use_counts = vec![0u32; particles.count()];
        multi_vertex.iter().flat_map(|cluster| &cluster.vertices).for_each(|&index| use_counts[index] += 1);
        for cluster in &mut multi_vertex {
            cluster.overlap_count =
                cluster.vertices.iter().map(|&index| f64::from(use_counts[index])).fold(1.0, f64::max);
            bodies[cluster.body].inv_mass *= cluster.overlap_count;
        }
        multi_vertex.iter().any(|cluster| cluster.overlap_count > 1.0)
    }

    /// Sets the body's pose and inertia from the vertices.
    pub fn gather_pose(&mut self, particles: &Particles, bodies: &mut [Body]) {
        let (body, center) =
            (&mut bodies[self.body], particles.mean(&particles.positions, self.vertices.iter().copied(), self.mass));
        body.position = center;
        if let Some(RotationFit {
            arms, second_moment, axial_inertia, inv_mixed_inertia, impulse_distribution, ..
        }) = &mut self.rotation_fit
        {
            let vertex_arms = self.vertices.iter().zip(arms.iter());
            let covariance: Mat3 = vertex_arms
                .map(|(&index, arm)| {
                    (particles.positions.get(index) - center) * arm.transpose() * particles.masses[index]
                })
                .sum();
            let rotation = best_fit_rotation(&covariance, body.rotation);
            body.angle += to_rotation_vector(rotation * body.rotation.inverse()).z;
            body.rotation = rotation;
            let axes = rotation.to_rotation_matrix().into_inner();
            let inertia = |second_moment: Mat3| {
                Mat3::from_diagonal_element(second_moment.trace() + *axial_inertia)
                    - 0.5 * (second_moment + second_moment.transpose())
            };
            let (mixed, at_rest) =
                (inertia(covariance * axes.transpose()), inertia(axes * *second_moment * axes.transpose()));
            // A cluster that is crushed or inside out has no usable mixed inertia.
            let mixed = if (mixed - tuning::MIN_CLUSTER_INERTIA_RATIO * at_rest).cholesky().is_some() {
                mixed
            } else {
                at_rest
            };
            (*inv_mixed_inertia, *impulse_distribution) =
                (invert_inertia(&mixed, particles.is_planar), invert_inertia(&at_rest, particles.is_planar) * mixed);
            body.inv_inertia = *inv_mixed_inertia
                * at_rest
                * *inv_mixed_inertia
                * if body.is_dynamic() { self.overlap_count } else { 0.0 };
        }
        self.pose = body.pose();
    }

    /// Sets the body's velocities from the vertices.
    pub fn gather_velocities(&mut self, particles: &Particles, bodies: &mut [Body]) {
        let angular_velocity =
            self.rotation_fit.as_ref().map_or(Vec3::zeros(), |RotationFit { arms, inv_mixed_inertia, .. }| {
                let vertex_arms = self.vertices.iter().zip(arms);
                inv_mixed_inertia
                    * vertex_arms
                        .map(|(&index, arm)| {
                            (self.pose.rotation * arm).cross(&particles.velocities.get(index)) * particles.masses[index]
                        })
                        .sum::<Vec3>()
            });
        self.velocities =
            [particles.mean(&particles.velocities, self.vertices.iter().copied(), self.mass), angular_velocity];
        [bodies[self.body].velocity, bodies[self.body].angular_velocity] = self.velocities;
    }

    /// Adds to the vertices the velocity that the body has gained since it was gathered.
    pub fn scatter_velocities(&self, particles: &mut Particles, bodies: &[Body]) {
        let body = &bodies[self.body];
        self.vertices.iter().for_each(|&index| {
            particles.velocities.add(index, (body.velocity - self.velocities[0]) / self.overlap_count)
        });
        if let Some(RotationFit { arms, impulse_distribution, .. }) = &self.rotation_fit {
            let delta_angular =
                impulse_distribution * (body.angular_velocity - self.velocities[1]) / self.overlap_count;
            for (&index, arm) in self.vertices.iter().zip(arms) {
                particles
                    .velocities
                    .add(index, particles.project_planar(delta_angular.cross(&(self.pose.rotation * arm))));
            }
        }
    }

    /// Moves the vertices as the body has moved since it was gathered.
    pub fn scatter_pose(&self, particles: &mut Particles, bodies: &[Body]) {
        let body = &bodies[self.body];
        let delta_rotation =
            (body.rotation != self.pose.rotation).then(|| body.rotation * self.pose.rotation.inverse());
        for &index in &self.vertices {
            let arm = particles.positions.get(index) - self.pose.position;
            let displacement = body.position - self.pose.position
                + delta_rotation.map_or(Vec3::zeros(), |delta_rotation| delta_rotation * arm - arm);
            particles.positions.add(index, particles.project_planar(displacement) / self.overlap_count);
        }
    }

    /// Each vertex, with its share of a linear impulse on the body and the matrix that gives its share of an angular one.
    pub fn impulse_shares(&self, particles: &Particles) -> impl Iterator<Item = (usize, f64, Mat3)> {
        self.vertices.iter().enumerate().map(|(at, &index)| {
            let lever = |fit: &RotationFit| -(self.pose.rotation * fit.arms[at]).cross_matrix() * fit.inv_mixed_inertia;
            let mass = particles.masses[index];
            (index, mass / self.mass, self.rotation_fit.as_ref().map_or(Mat3::zeros(), lever) * mass)
        })
    }

    /// Readies a cluster that rotates for the drift, once its joints are solved.
    pub fn before_drift(&mut self, particles: &mut Particles, bodies: &mut [Body], step: f64) {
        if self.can_rotate() {
            self.gather_velocities(particles, bodies);
            self.limit_deformation(particles, step);
            // The vertices of a strand do not show how it is twisted, so its body must integrate that rotation itself.
            bodies[self.body].drift(step);
        }
    }

    pub fn can_rotate(&self) -> bool {
        self.rotation_fit.is_some()
    }
}

fn max_eigenvalue(second_moment: &Mat3) -> f64 {
    let scale = second_moment.trace();
    (second_moment / scale)
        .try_symmetric_eigen(tuning::EIGEN_TOLERANCE, tuning::MAX_EIGEN_ITERATIONS)
        .map_or(0.5, |eigen| eigen.eigenvalues.max())
        * scale
}

/// Inverts an inertia tensor, or returns zero if it has no inverse. Under `yes planar` only the z axis counts.
fn invert_inertia(inertia: &Mat3, is_planar: bool) -> Mat3 {
    let scale = inertia.trace();
    let inverse = match is_planar {
        true => Some(Mat3::from_diagonal(&(Vec3::z() * (scale / inertia.m33)))),
        false => (inertia / scale).try_inverse(),
    };
    inverse.map(|inverse| inverse / scale).filter(|inverse| inverse.sum().is_finite()).unwrap_or_default()
}
