//! Replaces the vertices of a volume by the nodes of finite elements. The entry is `Volume::set_material`.

use super::Vertices;
use super::continuum::{Continuum, Elements, Material, StepMemory};
use crate::base::math::{Mat3, Vec3};
use crate::geometry::Mesher;
use crate::world::{Volume, VolumeKind};
use std::sync::Arc;

/// In cells: the radius with which a node collides. It is small, so that the solid touches where its surface is.
const NODE_RADIUS: f64 = 0.03;

/// The masses of the nodes: their volumes, tilted slightly so that the centre of mass stays where the shape has it.
fn balanced(volumes: &[f64], points: &[Vec3]) -> Vec<f64> {
    let size = points.iter().map(Vec3::norm).fold(0.0, f64::max);
    let total: f64 = volumes.iter().sum();
    let nodes = || points.iter().zip(volumes).map(|(at, volume)| (at / size, volume / total));
    let first: Vec3 = nodes().map(|(at, share)| at * share).sum();
    let second: Mat3 = nodes().map(|(at, share)| at * at.transpose() * share).sum();
    let tilt = (second + Mat3::from_diagonal_element(1e-12)).try_inverse().unwrap_or_default() * first;
    nodes().map(|(at, share)| share * (1.0 - tilt.dot(&at)).max(0.5)).collect()
}

impl Volume {
    pub fn material(&self) -> Material {
        self.vertices().map(|vertices| vertices.softness.material).unwrap_or_default()
    }

    pub fn continuum(&self) -> Option<&Continuum> {
        self.vertices()?.softness.continuum.as_deref()
    }

    /// Whether it would need new elements to be of this material.
    pub fn needs_elements(&self, material: &Material) -> bool {
        material.elasticity.is_some() && (self.continuum().is_none() || material.cell != self.material().cell)
    }

    /// New elements are cut from the volume's shape, so they start without any deformation.
    pub fn set_material(&mut self, material: Material) {
        if let Some(mesher) = self.needs_elements(&material).then(|| Mesher::new(&self.shape)).flatten() {
            let cell = material.cell.unwrap_or_else(|| mesher.default_cell());
            let (hexahedra, lattice) = mesher.cut(cell);
            let elements = Arc::new(Elements::new(hexahedra, &lattice.points));
            let mut outer_nodes = lattice.triangles.concat();
            outer_nodes.sort_unstable();
            outer_nodes.dedup();
            let mut vertices = Vertices::new(Arc::new(lattice));
            vertices.weights = balanced(&elements.node_volumes, &vertices.lattice.points);
            vertices.total_weight = vertices.weights.iter().sum();
            vertices.radius = vertices.radius.min(NODE_RADIUS * cell);
            vertices.collides_with_itself = self.vertices().is_some_and(|old| old.collides_with_itself);
            vertices.softness.gas = self.vertices().and_then(|old| old.softness.gas);
            vertices.softness.continuum = Some(Box::new(Continuum {
                elements,
                cell,
                outer_nodes: Arc::new(outer_nodes),
                plastic_strains: Vec::new(),
                slowest: None,
                factors: Vec::new(),
                memory: StepMemory::default(),
            }));
            self.kind = VolumeKind::Rigid(Some(Box::new(vertices)));
        }
        let softness = &mut self.vertices_mut().softness;
        softness.material = material;
        softness.continuum.take_if(|_| material.elasticity.is_none());
        self.update_kind();
    }
}
