//! The geometry to draw for a volume whose vertices have moved away from its shape, or have colours of their own. It is
//! built by `Volume::deformed`.

use super::particles::ParticleSet;
use crate::base::math::Vec3;
use crate::canvas::Color;
use crate::geometry::{Isosurface, Tessellation};
use crate::world::{Vertices, Volume};
use std::sync::Arc;

/// Geometry in the coordinates of `Volume::vertex_frame`.
pub struct DeformedShape {
    pub geometry: DeformedGeometry,
    /// One colour for each vertex of the geometry, or empty if all have the volume's colour.
    pub colors: Vec<[f32; 4]>,
    /// The radius with which polylines are drawn.
    pub radius: f64,
}

pub enum DeformedGeometry {
    Surface(Arc<Tessellation>),
    /// The points of a rope, and for each of its untorn pieces the indices of that piece's points.
    Polylines(Vec<Vec3>, Vec<Vec<usize>>),
    Points(ParticleSet),
    /// A liquid or sand, in coordinates from the surface's origin. Only a flat one has specks.
    Medium {
        surface: Arc<Isosurface>,
        is_sand: bool,
        specks: Vec<Speck>,
    },
}

/// A particle that a figure marks, with its own colour if it has one.
pub type Speck = (Vec3, Option<[f32; 4]>);

impl Volume {
    /// Returns `None` if the volume can be drawn as its shape. `color` is for the vertices that have no colour of their
    /// own.
    pub(super) fn deformed(&self, color: Color) -> Option<DeformedShape> {
        // The parts of a reshaped compound are rebuilt from their vertices, so they can be drawn as shapes and keep
        // their own appearances.
        let has_parts = !self.appearance.parts.is_empty();
        let vertices =
            self.vertices().filter(|it| self.is_soft() || (it.is_reshaped && !has_parts) || !it.colors.is_empty())?;
        let (lattice, default_color) = (&vertices.lattice, color.to_array().map(|level| level as f32));
        let colored = 0..if vertices.has_own_colors() { vertices.count() } else { 0 };
        let mut colors: Vec<[f32; 4]> =
            colored.map(|index| vertices.color_of(index).unwrap_or(default_color)).collect();
        let points = || (0..vertices.count()).map(|index| vertices.local(index)).collect();
        let geometry = if lattice.is_strand() {
            DeformedGeometry::Polylines(points(), polylines(vertices))
        } else if lattice.triangles.is_empty() {
            DeformedGeometry::Points(ParticleSet::of(vertices))
        } else {
            colors = lattice
                .render_surface()
                .vertices
                .iter()
                .filter_map(|&vertex| colors.get(vertex as usize).copied())
                .collect();
            let is_intact = |triangle: usize| lattice.is_intact(triangle, &vertices.softness.torn);
            DeformedGeometry::Surface(Arc::new(
                lattice.render_surface().deformed(|index| vertices.local(index), is_intact),
            ))
        };
        Some(DeformedShape { geometry, colors, radius: vertices.radius })
    }
}

/// Splits a strand at its torn edges. A vertex that has lost both neighbours is left out.
fn polylines(vertices: &Vertices) -> Vec<Vec<usize>> {
    let (count, mut polylines) = (vertices.count(), vec![vec![0]]);
    for next in 1..=count - usize::from(count < 3) {
        let is_connected = vertices
            .lattice
            .edge_between([next - 1, next % count].map(|at| at as u32))
            .is_some_and(|edge| !vertices.is_torn(edge));
        match polylines.last_mut() {
            Some(polyline) if is_connected => polyline.push(next % count),
            _ => polylines.push(vec![next % count]),
        }
    }
    polylines.retain(|polyline| polyline.len() > 1);
    polylines
}
