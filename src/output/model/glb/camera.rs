//! [`CameraTracks`] follows the camera through the frames, and becomes a node.

use super::document::{Document, List, narrow};
use super::track::{Placement, Target, Track};
use crate::base::math::{Mat3, Pose, Quat};
use crate::render::Camera;
use nalgebra::Rotation3;
use serde_json::json;

/// An orthographic camera also sees what is behind its eye. It is moved back by this many distances to its aim.
const ORTHO_RETREAT: f64 = 10.0;
/// The depths that are drawn, in distances to the aim.
const DEPTH_RANGE: [f64; 2] = [1e-2, 1e3];

pub struct CameraTracks {
    first: Camera,
    placement: Placement,
    /// The vertical field of view, or without perspective half the height of the view.
    height: Track<1>,
    /// Half the width of a view without perspective.
    width: Track<1>,
    /// The least and the greatest distance to its aim.
    distances: [f64; 2],
}

/// A node that looks along -z with y up, from the axes of a view: right, down and forward.
pub fn facing(axes: &Mat3) -> Quat {
    let [right, down, forward] = [0, 1, 2].map(|row| axes.row(row).transpose());
    Quat::from_rotation_matrix(&Rotation3::from_basis_unchecked(&[right, -down, -forward]))
}

fn pose_of(camera: &Camera) -> Pose {
    let retreat = if camera.is_ortho { ORTHO_RETREAT * camera.unit } else { 0.0 };
    Pose { position: camera.eye - camera.forward() * retreat, rotation: facing(&camera.axes) }
}

fn aspect_of(camera: &Camera) -> f64 {
    camera.size.width as f64 / camera.size.height as f64
}

fn height_and_width(camera: &Camera) -> [[f32; 1]; 2] {
    let half = 0.5 * camera.height();
    let both =
        if camera.is_ortho { [half, half * aspect_of(camera)] } else { [2.0 * libm::atan(half / camera.unit), 0.0] };
    both.map(|it| [narrow(it).max(f32::MIN_POSITIVE)])
}

impl CameraTracks {
    pub fn new(camera: &Camera) -> Self {
        let ([height, width], placement) = (height_and_width(camera).map(Track::new), Placement::new(&pose_of(camera)));
        Self { first: camera.clone(), placement, height, width, distances: [camera.unit; 2] }
    }

    pub fn set(&mut self, frame: usize, camera: &Camera) {
        let [height, width] = height_and_width(camera);
        self.placement.set(frame, &pose_of(camera), narrow(camera.height()));
        self.height.set(frame, height, 1e-6 * height[0]);
        self.width.set(frame, width, 1e-6 * width[0]);
        self.distances = [self.distances[0].min(camera.unit), self.distances[1].max(camera.unit)];
    }

    pub fn size(&self) -> u64 {
        self.placement.size() + self.height.size() + self.width.size()
    }

    pub fn write(self, document: &mut Document) {
        let ([height], [width], first) = (self.height.first, self.width.first, &self.first);
        let [near, far] = [0, 1].map(|end| self.distances[end] * DEPTH_RANGE[end]);
        let (kind, height_name, mut projection) = if first.is_ortho {
            ("orthographic", "ymag", json!({ "xmag": width }))
        } else {
            ("perspective", "yfov", json!({ "aspectRatio": aspect_of(first) }))
        };
        (projection[height_name], projection["znear"], projection["zfar"]) = (height.into(), near.into(), far.into());
        // glTF has no words for a lens.
        let lens = json!({
            "aperture": first.lens.aperture,
            "focus": first.focus_depth * first.unit,
            "shutter": first.lens.shutter,
            "exposure": first.lens.exposure,
        });
        let index =
            document.push(List::Cameras, &json!({ "name": "camera", "type": kind, kind: projection, "extras": lens }));
        self.placement.write(document, json!({ "name": "camera", "camera": index }));
        self.height.write(document, Target::Pointer(format!("/cameras/{index}/{kind}/{height_name}")));
        self.width.write(document, Target::Pointer(format!("/cameras/{index}/{kind}/xmag")));
    }
}
