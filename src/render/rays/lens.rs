//! [`ThinLens`]: the camera as a source of rays, with depth of field and its own motion.

use super::super::camera::Camera;
use super::bvh::Ray;
use super::float3::{Basis, Float3, sin_cos_turns};
use super::space::Space;

/// An orthographic camera's rays start at least this far before its target, so that they start above a ground.
const MIN_ORTHO_LEAD: f32 = 100.0;

/// Where the camera is at one moment.
#[derive(Clone, Copy)]
struct Stand {
    eye: Float3,
    /// Right, down and forward, each as long as the distance to the target.
    axes: Basis,
}

pub struct ThinLens {
    /// When the shutter closes, and when it opened if that differs.
    stand: Stand,
    opening: Option<Stand>,
    center: [f32; 2],
    /// The width of a pixel at the depth of the target.
    pub pixel: f32,
    radius: f32,
    focus_depth: f32,
    /// For an orthographic camera, how far before the eye its rays start.
    ortho_lead: Option<f32>,
}

impl ThinLens {
    /// Nothing is farther than `reach` from the target.
    pub fn new([camera, opening]: [&Camera; 2], space: &Space, reach: f32) -> Self {
        let stand = |camera: &Camera| Stand {
            eye: space.point(camera.eye),
            axes: Basis([0, 1, 2].map(|axis| space.vector(camera.axis(axis) * camera.unit))),
        };
        let has_moved = camera.eye != opening.eye || camera.axes != opening.axes;
        Self {
            stand: stand(camera),
            opening: has_moved.then(|| stand(opening)),
            center: [camera.center().x as f32, camera.center().y as f32],
            pixel: (1.0 / camera.focal_length) as f32,
            radius: space.length(0.5 * camera.lens.aperture),
            focus_depth: camera.focus_depth as f32,
            ortho_lead: camera.is_ortho.then(|| reach.max(MIN_ORTHO_LEAD)),
        }
    }

    /// The ray through a place in the frame, in pixels. `[u, v]` chooses the point of the lens, and zeros its middle.
    #[inline(always)]
    pub fn ray(&self, [x, y]: [f32; 2], [u, v]: [f32; 2], time: f32) -> Ray {
        let Stand { mut eye, mut axes } = self.stand;
        if let Some(opening) = &self.opening {
            eye = eye.lerp(opening.eye, time);
            (0..3).for_each(|axis| axes.0[axis] = axes.0[axis].lerp(opening.axes.0[axis], time));
        }
        let mut on_lens = Float3::ZERO;
        if self.radius > 0.0 {
            let (sin, cos) = sin_cos_turns(u);
            on_lens = Float3(cos, sin, 0.0) * (self.radius * v.sqrt());
        }
        let across = Float3((x - self.center[0]) * self.pixel, (y - self.center[1]) * self.pixel, 1.0);
        let (origin, direction) = match self.ortho_lead {
            None => (on_lens, across * self.focus_depth - on_lens),
            Some(lead) => {
                let direction = Float3(0.0, 0.0, 1.0) - on_lens;
                (Float3(across.0, across.1, self.focus_depth) - direction * (self.focus_depth + lead), direction)
            }
        };
        Ray { origin: eye + axes.to_world(origin), direction: axes.to_world(direction).normalize() }
    }

    /// How far ahead of the eye a point is.
    #[inline(always)]
    pub fn depth_of(&self, point: Float3) -> f32 {
        (point - self.stand.eye).dot(self.stand.axes.0[2])
    }
}
