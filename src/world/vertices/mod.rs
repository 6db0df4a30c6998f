//! The vertices of a volume.
//!
//! They are kept relative to the volume, so that writing its position, rotation, speed or mass carries them all along.
//! For a soft volume those are in turn the vertices' centre of mass, their best rigid fit, their mean speed and their sum.

mod displacement;
mod emitter;
mod envelope;
mod patch;
mod reshaping;
mod softness;
mod stages;

pub use displacement::Grain;
pub use emitter::{Emitter, MOST_PARTICLES};
pub use envelope::Envelope;
pub use patch::{Patch, best_fit};
pub use softness::{Gas, Softness, bend_of, fold_of};

use super::volume::Push;
use super::{Leash, Volume};
use crate::geometry::{Extent, Form, Lattice};
use crate::math::{Mat3, Pose, Quat, Vec3, turn_of};
use rayon::prelude::*;
use std::sync::Arc;

/// Vertices in one piece of parallel work.
const PART: usize = 8192;

/// What a script has set for one vertex.
#[derive(Clone, Debug, Default)]
pub struct Particular {
    pub force: Push,
    pub force_add: Vec3,
    pub standing_acc: Vec3,
    /// Stiffness and damping.
    pub spring: Option<[f64; 2]>,
    pub speed_limit: Option<f64>,
    pub force_limit: Option<f64>,
    pub position_limit: Option<[Vec3; 2]>,
    pub dist_limit: Option<Leash>,
}

#[derive(Clone, Debug, Default)]
pub struct Vertices {
    pub lattice: Arc<Lattice>,
    pub divisions: Option<u32>,
    /// In the volume's frame: where each is, and its speed beyond the volume's.
    places: Vec<Vec3>,
    drifts: Vec<Vec3>,
    /// Taken from those, so that a change to one vertex can move the centre of mass without touching the others.
    origin: Vec3,
    mean_drift: Vec3,
    /// The part of the volume's spin that the drifts hold already.
    held_spin: Vec3,
    /// Around the places.
    bounds: Extent,
    /// In proportion to the masses; empty while those are equal.
    weights: Vec<f64>,
    total_weight: f64,
    /// These are empty, or have an entry for each vertex. The accelerations are those of the last frame.
    pub accs: Vec<Vec3>,
    pub colors: Vec<Option<[f32; 4]>>,
    pub particulars: Vec<Particular>,
    /// Those that trajectories move in this frame, with their speeds.
    pub steered: Vec<(usize, Vec3)>,

    patches: patch::Patches,

    pub radius: f64,
    pub collides_with_itself: bool,
    pub softness: Softness,
    pub envelope: Option<Arc<Envelope>>,
    pub emitter: Option<Emitter>,
    /// Whether the vertices of a rigid volume have been moved, and whether its shape has yet to follow them.
    pub is_reshaped: bool,
    is_shape_stale: bool,
    /// Whether its centre and its inertia have yet to follow their masses.
    are_weights_stale: bool,
    /// For a compound that has been reshaped: how many belong to each part.
    part_sizes: Vec<usize>,
}

/// Takes vertices from their volume's frame to the world.
#[derive(Clone, Copy)]
pub struct Carrier {
    turn: Mat3,
    position: Vec3,
    speed: Vec3,
    spin: Vec3,
}

impl Vertices {
    pub fn new(lattice: Arc<Lattice>) -> Self {
        let bounds = Extent::of(lattice.points.iter().copied());
        let radius = if lattice.spacing > 0.0 { (0.01 * bounds.radius()).min(0.3 * lattice.spacing) } else { 0.01 };
        let (places, drifts) = (lattice.points.clone(), vec![Vec3::zeros(); lattice.points.len()]);
        Self { total_weight: places.len() as f64, places, drifts, bounds, radius, lattice, ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// From the volume's centre, in its own axes.
    #[inline(always)]
    pub fn local(&self, index: usize) -> Vec3 {
        self.places[index] - self.origin
    }

    #[inline(always)]
    pub fn position(&self, carrier: &Carrier, index: usize) -> Vec3 {
        carrier.position + carrier.turn * self.local(index)
    }

    #[inline(always)]
    pub fn speed(&self, carrier: &Carrier, index: usize) -> Vec3 {
        let own = carrier.speed + carrier.turn * (self.drifts[index] - self.mean_drift);
        if carrier.spin == Vec3::zeros() { own } else { own + carrier.spin.cross(&(carrier.turn * self.local(index))) }
    }

    pub fn has_even_masses(&self) -> bool {
        self.weights.is_empty()
    }

    /// Its part of the volume's mass.
    #[inline]
    pub fn share(&self, index: usize) -> f64 {
        self.weights.get(index).unwrap_or(&1.0) / self.emitter.as_ref().map_or(self.total_weight, Emitter::population)
    }

    /// For a rigid volume that grows.
    pub(super) fn scale(&mut self, factor: f64) {
        let Lattice { points, edges, triangles, uvs, .. } = Lattice::clone(&self.lattice);
        self.lattice =
            Arc::new(Lattice::new(points.into_iter().map(|point| point * factor).collect(), edges, triangles, uvs));
        self.places
            .iter_mut()
            .chain([&mut self.origin, &mut self.bounds.low, &mut self.bounds.high])
            .for_each(|point| *point *= factor);
        self.are_weights_stale = !self.has_even_masses();
    }

    pub fn particular_mut(&mut self, index: usize) -> &mut Particular {
        self.particulars.resize(self.count(), Particular::default());
        &mut self.particulars[index]
    }

    pub fn set_color(&mut self, index: usize, color: Option<[f32; 4]>) {
        self.colors.resize(self.count(), None);
        self.colors[index] = color;
    }
}

impl Volume {
    /// Whether its vertices move against each other.
    pub fn is_soft(&self) -> bool {
        self.vertices.as_ref().is_some_and(|vertices| {
            vertices.softness.spring.is_some()
                || vertices.envelope.is_some()
                || matches!(self.shape.form, Form::Cloud { .. })
        })
    }

    /// Loose particles have no shape whose turning could be told.
    pub fn can_turn(&self) -> bool {
        !(self.is_soft() && self.lattice().edges.is_empty())
    }

    pub fn emitter(&self) -> Option<&Emitter> {
        self.vertices.as_ref()?.emitter.as_ref()
    }

    pub fn lattice(&self) -> &Arc<Lattice> {
        self.vertices.as_ref().map_or_else(|| self.shape.lattice(), |vertices| &vertices.lattice)
    }

    /// A rigid volume has no record of its vertices until one is needed.
    pub fn vertices_mut(&mut self) -> &mut Vertices {
        self.vertices.get_or_insert_with(|| Box::new(Vertices::new(self.shape.lattice().clone())))
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.as_ref().map_or_else(|| self.shape.lattice().points.len(), |vertices| vertices.count())
    }

    /// The frame that its vertices are given in. An emitter leaves its particles behind.
    pub fn vertex_frame(&self) -> Pose {
        if self.emitter().is_some() { Pose::IDENTITY } else { self.pose() }
    }

    pub fn carrier(&self) -> Carrier {
        let (pose, held) =
            (self.vertex_frame(), self.vertices.as_ref().map(|vertices| vertices.held_spin).unwrap_or_default());
        let (speed, spin) = if self.emitter().is_some() { Default::default() } else { (self.speed, self.spin - held) };
        Carrier { turn: pose.rotation.to_rotation_matrix().into_inner(), position: pose.position, speed, spin }
    }

    pub fn vertex_local(&self, index: usize) -> Vec3 {
        self.vertices.as_ref().map_or_else(|| self.shape.lattice().points[index], |vertices| vertices.local(index))
    }

    pub fn vertex_position(&self, index: usize) -> Vec3 {
        self.vertex_frame().apply(self.vertex_local(index))
    }

    pub fn vertex_speed(&self, index: usize) -> Vec3 {
        let rigid = || self.speed + self.spin.cross(&(self.rotation * self.vertex_local(index)));
        self.vertices.as_ref().map_or_else(rigid, |vertices| vertices.speed(&self.carrier(), index))
    }

    pub fn vertex_acc(&self, index: usize) -> Vec3 {
        if let Some(vertices) = self.vertices.as_ref().filter(|_| self.is_soft()) {
            return vertices.accs.get(index).copied().unwrap_or_default();
        }
        let (arm, spin) =
            (self.rotation * self.vertex_local(index), if self.is_dynamic() { self.spin } else { Vec3::zeros() });
        self.acc.measured + self.spin_acc.measured.cross(&arm) + spin.cross(&spin.cross(&arm))
    }

    pub fn vertex_mass(&self, index: usize) -> f64 {
        self.mass() * self.vertices.as_ref().map_or(1.0 / self.vertex_count() as f64, |vertices| vertices.share(index))
    }

    pub fn nearest_vertex(&self, local: Vec3) -> Option<usize> {
        (0..self.vertex_count()).min_by_key(|&index| (self.vertex_local(index) - local).norm_squared().to_bits())
    }

    /// How far the centre of mass moves when a vertex does.
    fn pull_of(&self, index: usize) -> f64 {
        self.vertices
            .as_ref()
            .filter(|vertices| self.is_soft() && vertices.emitter.is_none())
            .map_or(0.0, |vertices| vertices.share(index))
    }

    /// On a rigid volume this changes the shape.
    pub fn set_vertex_position(&mut self, index: usize, position: Vec3) {
        let (gap, share, turn, is_rigid) = (
            position - self.vertex_position(index),
            self.pull_of(index),
            self.vertex_frame().rotation,
            !self.is_soft(),
        );
        self.position += gap * share;
        let (vertices, local) = (self.vertices_mut(), turn.inverse_transform_vector(&gap));
        vertices.places[index] += local;
        vertices.origin += local * share;
        vertices.bounds = vertices.bounds.union(Extent::of([vertices.places[index]]));
        vertices.is_reshaped |= is_rigid;
        vertices.is_shape_stale |= is_rigid;
    }

    /// A rigid volume is struck there.
    pub fn set_vertex_speed(&mut self, index: usize, speed: Vec3, is_planar: bool) {
        let (gap, share, turn) = (speed - self.vertex_speed(index), self.pull_of(index), self.vertex_frame().rotation);
        if !self.is_soft() {
            return self.change_speed_at(self.vertex_position(index), gap, is_planar);
        }
        self.speed += gap * share;
        let (vertices, local) = (self.vertices_mut(), turn.inverse_transform_vector(&gap));
        vertices.drifts[index] += local;
        vertices.mean_drift += local * share;
    }

    /// The others keep their masses.
    pub fn set_vertex_mass(&mut self, index: usize, mass: f64) {
        let (old, whole, rotation, is_soft) = (self.vertex_mass(index), self.mass(), self.rotation, self.is_soft());
        let total = (whole - old).max(0.0) + mass;
        let (part, vertices) = (if is_soft { (mass - old) / total } else { 0.0 }, self.vertices_mut());
        vertices.weights.resize(vertices.count(), 1.0);
        vertices.weights[index] = mass * vertices.total_weight / whole;
        vertices.total_weight *= total / whole;
        vertices.are_weights_stale = true;
        let (shift, drift) = (vertices.local(index) * part, (vertices.drifts[index] - vertices.mean_drift) * part);
        (vertices.origin, vertices.mean_drift) = (vertices.origin + shift, vertices.mean_drift + drift);
        (self.position, self.speed) = (self.position + rotation * shift, self.speed + rotation * drift);
        self.set_mass(total);
    }

    /// A box around it as it is now. It may be loose.
    pub fn extent(&self) -> Extent {
        match self.vertices.as_ref().filter(|vertices| self.is_soft() || vertices.is_shape_stale) {
            Some(vertices) if vertices.count() == 0 => Extent::around(self.position, Vec3::repeat(vertices.radius)),
            Some(vertices) => {
                let Extent { low, high } = vertices.bounds;
                Extent { low: low - vertices.origin, high: high - vertices.origin }
                    .moved(&self.vertex_frame())
                    .grown(vertices.radius)
            }
            None => self.shape.extent(&self.pose(), false),
        }
    }

    /// How far it reaches from its position, or a little more.
    pub fn reach(&self) -> f64 {
        let farthest =
            |extent: Extent| (extent.high - self.position).abs().sup(&(extent.low - self.position).abs()).norm();
        if self.is_soft() { farthest(self.extent()) } else { self.shape.reach }
    }

    /// Gives all vertices a new position and speed, and works out the volume's own from them.
    pub fn move_vertices(&mut self, state: impl Fn(usize) -> [Vec3; 2] + Sync) {
        let Some(vertices) = self.vertices.as_deref_mut() else { return };
        let indices = 0..vertices.count();
        let (mut centre, mut speed, mut rotation) = (Vec3::zeros(), Vec3::zeros(), Quat::identity());
        if vertices.emitter.is_none() {
            let sum = |part: usize| {
                (part * PART..indices.end.min((part + 1) * PART)).fold([Vec3::zeros(); 2], |[places, speeds], index| {
                    let ([at, own], weight) = (state(index), *vertices.weights.get(index).unwrap_or(&1.0));
                    [places + at * weight, speeds + own * weight]
                })
            };
            for [places, speeds] in (0..indices.end.div_ceil(PART)).into_par_iter().map(sum).collect::<Vec<_>>() {
                (centre, speed) = (centre + places, speed + speeds);
            }
            (centre, speed) = (centre / vertices.total_weight, speed / vertices.total_weight);
            let (mut spread, mut fit, mut momentum) = (Mat3::zeros(), Mat3::zeros(), Vec3::zeros());
            for index in if vertices.lattice.edges.is_empty() { 0..0 } else { indices } {
                let ([at, own], share) = (state(index), vertices.share(index));
                let arm = (at - centre) * share;
                spread += arm * (at - centre).transpose();
                fit += arm * vertices.lattice.points[index].transpose();
                momentum += arm.cross(&(own - speed));
            }
            rotation = best_fit(&fit, self.rotation);
            self.turned += turn_of(rotation * self.rotation.inverse()).z;
            (self.position, self.speed, self.rotation, self.spin) =
                (centre, speed, rotation, inverse_inertia(&spread) * momentum);
        }
        let back = rotation.inverse().to_rotation_matrix();
        let parts = vertices.places.par_chunks_mut(PART).zip(vertices.drifts.par_chunks_mut(PART)).enumerate();
        let bounds = parts.map(|(part, (places, drifts))| {
            for (index, (place, drift)) in places.iter_mut().zip(drifts).enumerate() {
                let [at, own] = state(part * PART + index);
                (*place, *drift) = (back * (at - centre), back * (own - speed));
            }
            Extent::of(places.iter().copied())
        });
        vertices.bounds = bounds.reduce_with(Extent::union).unwrap_or_default();
        (vertices.origin, vertices.mean_drift, vertices.held_spin) = (Vec3::zeros(), Vec3::zeros(), self.spin);
    }
}

/// From Σ m·r·rᵀ. About the axis of a straight strand there is no inertia, and no spin comes of it.
pub fn inverse_inertia(spread: &Mat3) -> Mat3 {
    let inertia = Mat3::from_diagonal_element(spread.trace() * (1.0 + 1e-9)) - spread;
    (inertia / spread.trace())
        .try_inverse()
        .filter(|_| spread.trace() > 0.0)
        .map_or(Mat3::zeros(), |inverse| inverse / spread.trace())
}
