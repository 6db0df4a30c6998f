//! The springs of a soft volume, and the energy that they store. `Volume::set_spring` makes a volume soft or rigid.

use super::{Softness, Vertices, bend_vector, dihedral_angle};
use crate::base::math::Vec3;
use crate::geometry::{Lattice, ShapeKind, enclosed_volume};
use crate::world::{Volume, VolumeKind};
use std::sync::Arc;

impl Vertices {
    pub fn is_torn(&self, edge: usize) -> bool {
        self.softness.torn.get(edge) == Some(&true)
    }

    /// The stiffness and damping at a vertex: its own if it has any, or else the volume's.
    pub fn spring_at(&self, index: usize) -> Option<[f64; 2]> {
        self.softness.spring.map(|whole| self.overrides.get(index).and_then(|own| own.spring).unwrap_or(whole))
    }

    /// The stiffness and damping of an edge, which are the means of those at its two vertices.
    pub fn spring_between(&self, ends: [u32; 2]) -> Option<[f64; 2]> {
        let (a, b) = self.spring_at(ends[0] as usize).zip(self.spring_at(ends[1] as usize))?;
        Some([0, 1].map(|index| 0.5 * a[index] + 0.5 * b[index]))
    }

    pub fn rest_length(&self, [a, b]: [u32; 2]) -> f64 {
        (self.softness.rest_positions[b as usize] - self.softness.rest_positions[a as usize]).norm()
    }

    pub fn enclosed_volume(&self) -> f64 {
        enclosed_volume(&self.lattice.triangles, |index| self.local_positions[index])
    }

    /// Lists each three consecutive vertices of a strand whose two edges are not torn.
    pub fn bends(&self, torn: &[bool]) -> Vec<[u32; 3]> {
        let count = if self.lattice.is_strand() { self.count() as u32 } else { 0 };
        let is_intact = |ends| self.lattice.edge_between(ends).is_some_and(|edge| torn.get(edge) != Some(&true));
        (0..count)
            .map(|at| [at, (at + 1) % count, (at + 2) % count])
            .filter(|&[a, b, c]| a != c && is_intact([a, b]) && is_intact([b, c]))
            .collect()
    }

    /// The potential energy in the edges, the bends, the gas and the elements, in joules.
    pub fn stored_energy(&self) -> f64 {
        let Softness { bending, gas, rest_positions, torn, .. } = &self.softness;
        if rest_positions.is_empty() {
            return 0.0;
        }
        let stretched = self.lattice.edges.iter().enumerate().filter(|(edge, _)| !self.is_torn(*edge)).filter_map(
            |(_, &[a, b])| {
                let stretch = (self.local_positions[b as usize] - self.local_positions[a as usize]).norm()
                    - self.rest_length([a, b]);
                Some(0.5 * self.spring_between([a, b])?[0] * stretch * stretch)
            },
        );
        let mut bent = 0.0;
        if bending[0] > 0.0 {
            for hinge in self
                .lattice
                .hinges()
                .iter()
                .filter(|hinge| hinge.triangles.iter().all(|&at| self.lattice.is_intact(at as usize, torn)))
            {
                let [now, then] = [&self.local_positions, rest_positions]
                    .map(|points| dihedral_angle(hinge.corners.map(|corner| points[corner as usize])));
                bent += (crate::base::math::unwrap_near(now, then) - then).powi(2);
            }
            for corners in self.bends(torn) {
                let [now, then] = [&self.local_positions, rest_positions]
                    .map(|points| bend_vector(corners.map(|corner| points[corner as usize])).norm());
                bent += (now - then).powi(2);
            }
        }
        let squeezed = gas.map_or(0.0, |gas| {
            gas.pressure * gas.volume * libm::log(gas.pressure_in(self.enclosed_volume()) / gas.pressure)
        });
        let solid = self.softness.continuum.as_ref().zip(self.softness.material.elasticity);
        let strained = solid.map_or(0.0, |(continuum, elasticity)| continuum.energy(elasticity, &self.local_positions));
        stretched.sum::<f64>() + 0.5 * bending[0] * bent + squeezed + strained
    }
}

impl Volume {
    /// Makes a volume that has vertices but no solid shape, such as a rope or particles. `points` are in world
    /// coordinates.
    pub fn of_vertices(points: Vec<Vec3>, lattice: impl FnOnce(Vec<Vec3>) -> Lattice) -> Self {
        let center = points.iter().sum::<Vec3>() / points.len().max(1) as f64;
        let mut vertices = Vertices::new(Arc::new(lattice(points.into_iter().map(|point| point - center).collect())));
        vertices.softness.rest_positions = Arc::new(vertices.local_positions.clone());
        let radius = vertices.local_positions.iter().map(Vec3::norm).fold(vertices.radius, f64::max);
        let mut volume = Self::new(
            ShapeKind::PointCloud { bounding_radius: radius, is_strand: vertices.lattice.is_strand() }.into(),
        );
        (volume.position, volume.kind) = (center, VolumeKind::Soft(Box::new(vertices)));
        volume
    }

    /// Sets the stiffness and damping of the edges, or removes the springs. If there were none before, the current
    /// shape becomes the rest shape.
    pub fn set_spring(&mut self, spring: Option<[f64; 2]>) {
        let vertices = self.vertices_mut();
        if std::mem::replace(&mut vertices.softness.spring, spring).is_none() && spring.is_some() {
            vertices.softness.rest_positions = Arc::new(vertices.local_positions.clone());
        }
        self.update_kind();
    }

    /// Changes its kind after a spring, a skinning or an elasticity was given or taken away. It is soft while it has
    /// any, and always if it is nothing but vertices.
    pub(super) fn update_kind(&mut self) {
        let is_cloud = matches!(self.shape.kind, ShapeKind::PointCloud { .. });
        let is_soft = |vertices: &Vertices| {
            is_cloud
                || vertices.softness.spring.is_some()
                || vertices.skinning.is_some()
                || vertices.softness.continuum.is_some()
        };
        match std::mem::replace(&mut self.kind, VolumeKind::Rigid(None)) {
            VolumeKind::Rigid(Some(vertices)) if is_soft(&vertices) => {
                self.kind = VolumeKind::Soft(vertices);
                let states: Vec<_> = (0..self.vertex_count())
                    .map(|index| [self.vertex_position(index), self.vertex_velocity(index)])
                    .collect();
                self.move_vertices(|index| states[index]);
                let vertices = self.vertices_mut();
                if vertices.softness.rest_positions.is_empty() {
                    vertices.softness.rest_positions = Arc::new(vertices.local_positions.clone());
                }
            }
            VolumeKind::Soft(mut vertices) if !is_soft(&vertices) => {
                vertices.local_velocities.fill(Vec3::zeros());
                vertices.clusters.clear();
                (vertices.mean_velocity, vertices.baked_angular_velocity) = Default::default();
                (vertices.is_reshaped, vertices.is_shape_stale) = (true, true);
                self.kind = VolumeKind::Rigid(Some(vertices));
            }
            unchanged => self.kind = unchanged,
        }
    }
}
