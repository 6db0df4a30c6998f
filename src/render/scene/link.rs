//! [`LinkGeometry`], the points through which a link is drawn, in a solid scene or in a figure.

use crate::base::math::{Vec3, perpendiculars};
use crate::world::{Link, LinkKind, World};
use std::f64::consts::TAU;

/// A link has no size of its own, so this leaves its thickness to the view.
#[derive(Clone)]
pub struct LinkGeometry {
    /// The positions of its two anchors.
    pub anchors: [Vec3; 2],
    /// Whether each anchor is fixed in the world, rather than on a volume.
    pub is_fixed: [bool; 2],
    pub is_spring: bool,
    pub is_joint: bool,
    /// For each anchor of a joint that lies outside its volume, the centre of that volume. An arm is drawn from there.
    pub arms: [Option<Vec3>; 2],
    /// The size of the smallest volume that it connects.
    volume_size: f64,
}

impl LinkGeometry {
    pub fn of(world: &World, link: &Link) -> Self {
        let is_joint = matches!(link.kind, LinkKind::Joint(_) | LinkKind::Attach);
        let arms = link.anchors.map(|anchor| {
            let volume = &world.volumes[anchor.volume?];
            (is_joint && anchor.point.norm() > 1.01 * volume.shape.bounding_radius).then_some(volume.position)
        });
        Self {
            anchors: link.anchors.map(|anchor| anchor.position(world)),
            is_fixed: link.anchors.map(|anchor| anchor.volume.is_none()),
            is_spring: matches!(link.kind, LinkKind::Spring(_)),
            is_joint,
            arms,
            volume_size: link.volumes().map(|volume| world.volumes[volume].shape.size).fold(f64::INFINITY, f64::min),
        }
    }

    /// Returns the polyline through the arms and the anchors.
    pub fn path(&self) -> Vec<Vec3> {
        self.arms[0].into_iter().chain(self.anchors).chain(self.arms[1]).collect()
    }

    /// Returns the length in metres to which all thicknesses of the link are proportional. It is small beside both the
    /// connected volumes and a view that is `view_height` metres high.
    pub fn size(&self, view_height: f64) -> f64 {
        (0.04 * view_height).min(self.volume_size)
    }

    /// Returns the points and the radius of its wire. A spring is coiled if it is large enough to show that, where a metre
    /// is `scale` pixels.
    pub fn wire(&self, view_height: f64, scale: f64) -> (Vec<Vec3>, f64) {
        let size = self.size(view_height);
        if self.is_spring && size * scale > 3.0 {
            (helix(self.anchors, 0.55 * size), 0.08 * size)
        } else {
            (self.path(), 0.07 * size)
        }
    }

    /// Returns the centre and the radius of the knob at each fixed anchor.
    pub fn knobs(&self, view_height: f64) -> impl Iterator<Item = (Vec3, f64)> {
        let radius = 0.22 * self.size(view_height);
        self.anchors
            .into_iter()
            .zip(self.is_fixed)
            .filter_map(move |(anchor, is_fixed)| is_fixed.then_some((anchor, radius)))
    }
}

/// Returns the points of a coil with a short straight lead at each end.
pub fn helix([from, to]: [Vec3; 2], radius: f64) -> Vec<Vec3> {
    const TURNS: usize = 10;
    const STEPS: usize = 14 * TURNS;
    let [right, up] = perpendiculars((to - from).try_normalize(0.0).unwrap_or(Vec3::y()));
    let coil = (0..=STEPS).map(|step| {
        let fraction = step as f64 / STEPS as f64;
        let (sin, cos) = libm::sincos(TAU * TURNS as f64 * fraction);
        from.lerp(&to, 0.08 + 0.84 * fraction)
            + (right * cos + up * sin) * radius * (40.0 * fraction.min(1.0 - fraction)).min(1.0)
    });
    [from].into_iter().chain(coil).chain([to]).collect()
}
