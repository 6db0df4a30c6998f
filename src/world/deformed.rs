//! How a volume looks whose vertices have left its shape, or have colours of their own.

use super::{Vertices, Volume};
use crate::canvas::Color;
use crate::geometry::{Form, Tessellation};
use crate::math::{Pose, Vec3, rotation_between};
use std::sync::Arc;

/// In the frame of its vertices. The colours are empty, or one for each corner or point.
pub struct Deformed {
    pub figure: Deformation,
    pub colors: Vec<[f32; 4]>,
    pub radius: f64,
}

pub enum Deformation {
    Surface(Arc<Tessellation>),
    /// The points, and the runs of them that hang together.
    Strands(Vec<Vec3>, Vec<Vec<usize>>),
    Dots(Vec<Vec3>),
}

impl Volume {
    /// `color` is for the vertices that have none of their own.
    pub(super) fn deformed(&self, color: Color) -> Option<Deformed> {
        // The parts of a compound follow their vertices themselves, and keep their own looks.
        let has_parts = !self.look.parts.is_empty();
        let vertices = self
            .vertices
            .as_deref()
            .filter(|it| self.is_soft() || (it.is_reshaped && !has_parts) || !it.colors.is_empty())?;
        let (lattice, plain) = (&vertices.lattice, color.to_array().map(|level| level as f32));
        let mut colors: Vec<[f32; 4]> = vertices.colors.iter().map(|own| own.unwrap_or(plain)).collect();
        let points = || (0..vertices.count()).map(|index| vertices.local(index)).collect();
        let figure = if lattice.is_strand() {
            Deformation::Strands(points(), runs(vertices))
        } else if lattice.triangles.is_empty() {
            Deformation::Dots(points())
        } else {
            colors =
                lattice.skin().vertices.iter().filter_map(|&vertex| colors.get(vertex as usize).copied()).collect();
            let is_whole = |triangle: usize| lattice.is_whole(triangle, &vertices.softness.torn);
            Deformation::Surface(Arc::new(lattice.skin().stretched(|index| vertices.local(index), is_whole)))
        };
        Some(Deformed { figure, colors, radius: vertices.radius })
    }
}

fn runs(vertices: &Vertices) -> Vec<Vec<usize>> {
    let (count, mut runs) = (vertices.count(), vec![vec![0]]);
    for next in 1..=count - usize::from(count < 3) {
        let holds = vertices
            .lattice
            .edge_between([next - 1, next % count].map(|at| at as u32))
            .is_some_and(|edge| !vertices.is_torn(edge));
        match runs.last_mut() {
            Some(run) if holds => run.push(next % count),
            _ => runs.push(vec![next % count]),
        }
    }
    runs.retain(|run| run.len() > 1);
    runs
}

impl Deformed {
    /// For a mesh file, in which each particle is a small cube and each segment a bar.
    pub fn solid(&self) -> Tessellation {
        let bar = |[from, to]: [Vec3; 2]| {
            let sides = Vec3::new(0.0, (to - from).norm(), 0.0).add_scalar(1.6 * self.radius);
            let rotation = rotation_between(Vec3::y(), (to - from).try_normalize(0.0).unwrap_or(Vec3::y()));
            (Tessellation::of(&Form::Box { sides }), Pose { position: 0.5 * (from + to), rotation })
        };
        match &self.figure {
            Deformation::Surface(surface) => Tessellation::clone(surface),
            Deformation::Dots(points) => Tessellation::joined(points.iter().map(|&point| bar([point; 2]))),
            Deformation::Strands(points, runs) => Tessellation::joined(
                runs.iter().flat_map(|run| run.windows(2)).map(|pair| bar([points[pair[0]], points[pair[1]]])),
            ),
        }
    }
}
