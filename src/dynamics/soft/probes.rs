//! Approximates a rigid shape by probes: spheres and points along its corners and edges.
//!
//! A rigid body that is small or sharp could pass between the vertices of a soft body, so its probes collide with the
//! soft body's faces. [`probes_of`] makes them.

use super::tuning;
use crate::base::math::{Pose, Vec3};
use crate::geometry::{Shape, ShapeKind};
use std::collections::BTreeSet;
use std::f64::consts::TAU;

/// Returns the centre and the radius of each probe in the shape's frame, for a soft body whose vertices are `spacing`
/// apart. Points are thinned to one in each cell of a grid, and the outermost is kept.
pub fn probes_of(shape: &Shape, spacing: f64) -> Vec<(Vec3, f64)> {
    let (mut probes, mut cells) = (Vec::new(), BTreeSet::new());
    add_probes(shape, &Pose::IDENTITY, spacing, &mut probes);
    probes.sort_by(|a, b| b.0.norm_squared().total_cmp(&a.0.norm_squared()));
    let side = tuning::PROBE_SPACING * spacing.min(shape.bounding_radius);
    probes
        .retain(|(at, radius)| *radius > 0.0 || cells.insert(<[i64; 3]>::from(at.map(|x| (x / side).round() as i64))));
    probes
}

fn add_corners(shape: &Shape, pose: &Pose, is_wanted: impl Fn(&Vec3) -> bool, probes: &mut Vec<(Vec3, f64)>) {
    probes.extend(shape.lattice().points.iter().copied().filter(is_wanted).map(|point| (pose.apply(point), 0.0)));
}

fn add_probes(shape: &Shape, pose: &Pose, spacing: f64, probes: &mut Vec<(Vec3, f64)>) {
    let mut along = |[from, to]: [Vec3; 2], pitch: f64, radius: f64| {
        let count = ((to - from).norm() / pitch).ceil().clamp(1.0, tuning::MAX_PROBES);
        probes.extend((0..=count as u32).map(|step| (pose.apply(from.lerp(&to, f64::from(step) / count)), radius)));
    };
    let is_thin = |radius: f64| radius <= tuning::MAX_PROBED_RADIUS * spacing;
    let pitch = |radius: f64| radius.max(tuning::PROBE_SPACING * spacing);
    match shape.kind {
        ShapeKind::Ball { radius } | ShapeKind::Disc { radius } | ShapeKind::Capsule { radius, .. }
            if !is_thin(radius) => {}
        ShapeKind::Ball { radius } | ShapeKind::Disc { radius } => probes.push((pose.position, radius)),
        ShapeKind::Capsule { radius, length } => {
            along([-0.5, 0.5].map(|end| Vec3::y() * end * length), pitch(radius), radius)
        }
        // Spheres within a thin round shape hold a cloth along the whole line on which the two touch.
        ShapeKind::Cylinder { radius, height } if is_thin(radius) && height > 2.0 * radius => {
            along([-1.0, 1.0].map(|end| Vec3::y() * end * (0.5 * height - radius)), pitch(radius), radius);
            add_corners(shape, pose, |point| point.y.abs() > 0.5 * height - radius, probes);
        }
        ShapeKind::Cone { radius, height } if height > 2.0 * radius => {
            let (apex, sine) = (0.75 * height, radius / libm::hypot(radius, height));
            let (mut depth, max_depth) = (pitch(0.0), height / (1.0 + sine));
            while depth <= max_depth && is_thin(depth * sine) {
                probes.push((pose.apply(Vec3::y() * (apex - depth)), depth * sine));
                depth += pitch(depth * sine).max(height / tuning::MAX_PROBES);
            }
            add_corners(shape, pose, |point| point.y < 0.0 || point.y > apex - pitch(0.0), probes);
        }
        ShapeKind::Torus { ring, tube } if is_thin(tube) => {
            let count = (TAU * ring / pitch(tube)).ceil().clamp(8.0, tuning::MAX_PROBES);
            let at = |angle: f64| pose.apply(Vec3::new(libm::cos(angle), 0.0, libm::sin(angle)) * ring);
            probes.extend((0..count as u32).map(|step| (at(TAU * f64::from(step) / count), tube)));
        }
        ShapeKind::Compound(ref parts) => {
            parts.iter().for_each(|part| add_probes(&part.shape, &pose.then(&part.pose), spacing, probes))
        }
        _ => {
            let lattice = shape.lattice();
            let pitch = spacing.max(lattice.spacing * lattice.edges.len() as f64 / tuning::MAX_PROBES);
            if lattice.spacing > pitch && lattice.edges.len() < tuning::MAX_PROBED_EDGES {
                lattice.edges.iter().for_each(|edge| along(edge.map(|end| lattice.points[end as usize]), pitch, 0.0));
            } else {
                add_corners(shape, pose, |_| true, probes);
            }
        }
    }
}
