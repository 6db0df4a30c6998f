//! [`Camera::new`] places the camera for a frame. Its other methods map between the world, view space and pixels.

use crate::base::math::{Mat3, Vec3};
use crate::canvas::{PixelPoint, Size};
use crate::world::{CameraSetup, Focus, Lens, Projection};
use std::f64::consts::FRAC_PI_2;

/// The fraction of the frame's width or height that an automatically framed scene may fill.
const FILL: f64 = 0.88;
/// The default direction of the eye, in radians: the yaw about y from +z, and the pitch above the horizon.
const YAW: f64 = 0.4;
const PITCH: f64 = 0.33;
/// A perspective camera draws nothing nearer than this, in units of view space.
pub const NEAR_PLANE: f64 = 1e-4;

/// How the mouse has moved the camera from where the script puts it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orbit {
    pub yaw: f64,
    pub pitch: f64,
    /// The logarithm of the magnification.
    pub zoom: f64,
    pub pan: Vec3,
}

/// In view space, x runs right, y down and z forward. Its unit of length is the distance to the target, which keeps a
/// scene of any size within the range of `f32`.
#[derive(Clone, Debug)]
pub struct Camera {
    pub eye: Vec3,
    /// The rows are the axes of view space, in world coordinates.
    pub axes: Mat3,
    /// The unit of view space in metres, which is the distance from the eye to the target.
    pub unit: f64,
    /// The pixels that one unit of view space spans at the depth of the target.
    pub focal_length: f64,
    pub is_ortho: bool,
    pub size: Size,
    pub lens: Lens,
    /// The depth that is in focus, in units of view space.
    pub focus_depth: f64,
    /// How many pixels the optical axis lies from the middle of the frame.
    pub shift: PixelPoint,
}

/// Returns the axes of a camera that looks along `forward` with y up, or with -z up if it looks straight down.
pub fn axes_along(forward: Vec3) -> Mat3 {
    let right = forward.cross(&Vec3::y()).try_normalize(1e-9).unwrap_or(Vec3::x());
    Mat3::from_columns(&[right, forward.cross(&right), forward]).transpose()
}

impl Camera {
    pub fn new(shot: &CameraSetup, size: Size, orbit: &Orbit) -> Self {
        let given = shot.eye.map(|eye| eye - shot.aim).filter(|back| back.norm() > 0.0);
        let (yaw, pitch) = match given {
            Some(back) => (libm::atan2(back.x, back.z), libm::atan2(back.y, libm::hypot(back.x, back.z))),
            None if shot.is_flat => (0.0, 0.0),
            None => (YAW, PITCH),
        };
        let axes_for = |yaw: f64, pitch: f64| {
            let ((x, z), (up, out)) = (libm::sincos(yaw), libm::sincos(pitch.clamp(-FRAC_PI_2, FRAC_PI_2)));
            let (right, forward) = (Vec3::new(z, 0.0, -x), -Vec3::new(x * out, up, z * out));
            Mat3::from_columns(&[right, forward.cross(&right), forward]).transpose()
        };
        let is_face_on = shot.is_flat && yaw.abs().max(pitch.abs()) < 1e-9;
        let projection = shot.projection.unwrap_or(if is_face_on {
            Projection::Orthographic(None)
        } else {
            Projection::Perspective
        });
        let (tangent, aspect) = (libm::tan(0.5 * shot.fov), size.width as f64 / size.height as f64);
        let needed = shot.bounds.corners().map(|corner| {
            let at = axes_for(yaw, pitch) * (corner - shot.aim);
            at.y.abs().max(at.x.abs() / aspect) / (FILL * tangent)
                - if projection == Projection::Perspective { at.z } else { 0.0 }
        });
        let distance = match (projection, given) {
            (Projection::Orthographic(Some(height)), _) => 0.5 * height / tangent,
            (_, Some(back)) => back.norm(),
            (_, None) => needed.into_iter().fold(1e-15, f64::max),
        };
        let (axes, unit) = (axes_for(yaw + orbit.yaw, pitch + orbit.pitch), distance * libm::exp(-orbit.zoom));
        let eye = shot.aim + orbit.pan - axes.row(2).transpose() * unit;
        let focus_depth = match shot.focus {
            Some(Focus::Distance(distance)) => distance / unit,
            Some(Focus::On(anchor)) => (axes * (anchor.point - eye)).z / unit,
            None => 1.0,
        };
        Self {
            lens: shot.lens,
            focus_depth: if projection == Projection::Perspective { focus_depth.max(NEAR_PLANE) } else { focus_depth },
            shift: PixelPoint::zeros(),
            eye,
            axes,
            unit,
            focal_length: 0.5 * size.height as f64 / tangent,
            is_ortho: projection != Projection::Perspective,
            size,
        }
    }

    pub fn axis(&self, index: usize) -> Vec3 {
        self.axes.row(index).transpose()
    }

    pub fn forward(&self) -> Vec3 {
        self.axis(2)
    }

    pub fn target(&self) -> Vec3 {
        self.eye + self.forward() * self.unit
    }

    /// Whether it looks along -z without perspective.
    pub fn is_face_on(&self) -> bool {
        self.is_ortho && (self.forward() + Vec3::z()).norm() < 1e-9
    }

    /// Returns the height of the view in metres, at the depth of the target.
    pub fn height(&self) -> f64 {
        self.size.height as f64 / self.focal_length * self.unit
    }

    /// Returns the side in metres of the small squares of the ground's grid, and how strongly they show, from 0 to 1.
    ///
    /// As the camera backs away they fade, until the large squares, which have ten times their side, take their place.
    pub fn grid_spacing(&self) -> (f64, f32) {
        let order = libm::log10(self.height() / 4.0);
        (libm::exp10(order.floor()), (1.0 - (order - order.floor())) as f32)
    }

    /// The distance from the target, in view space, at which a plane's grid has faded by half.
    pub fn grid_fade_distance(&self) -> f64 {
        (self.height() / self.unit * 3.0).max(1.8)
    }

    /// The direction in which the light travels that goes with the camera.
    pub fn fill_direction(&self) -> Vec3 {
        (self.forward() - self.axis(0) * 0.5).normalize()
    }

    pub fn center(&self) -> PixelPoint {
        0.5 * PixelPoint::new(self.size.width as f64, self.size.height as f64) + self.shift
    }

    pub fn to_view(&self, point: Vec3) -> Vec3 {
        self.axes * (point - self.eye) / self.unit
    }

    /// Returns what the x and y of a point in view space are divided by to project it.
    pub fn perspective_divisor(&self, local: Vec3) -> f64 {
        if self.is_ortho { 1.0 } else { local.z }
    }

    /// Projects a point of view space. The top left corner of the frame is (0, 0), so pixel centres lie at
    /// half-integers.
    pub fn pixel_of(&self, local: Vec3) -> PixelPoint {
        self.center() + local.xy() * (self.focal_length / self.perspective_divisor(local))
    }

    /// Projects a point of the world, or returns `None` if it is behind the eye.
    pub fn project(&self, point: Vec3) -> Option<PixelPoint> {
        let local = self.to_view(point);
        (self.perspective_divisor(local) > NEAR_PLANE).then(|| self.pixel_of(local))
    }

    /// Returns the pixels per metre at the depth of a point.
    pub fn scale_at(&self, point: Vec3) -> f64 {
        self.focal_length / (self.unit * self.perspective_divisor(self.to_view(point)).max(NEAR_PLANE))
    }

    /// Returns the origin and the unit direction of the ray through a pixel.
    pub fn ray(&self, pixel: PixelPoint) -> (Vec3, Vec3) {
        let across = self.axes.transpose() * ((pixel - self.center()) / self.focal_length).push(0.0);
        if self.is_ortho {
            (self.eye + (across - self.forward() * 100.0) * self.unit, self.forward())
        } else {
            (self.eye, (self.forward() + across).normalize())
        }
    }

    /// Returns the point of the world that appears at a pixel and has the same depth as `depth_reference`.
    pub fn unproject(&self, pixel: PixelPoint, depth_reference: Vec3) -> Vec3 {
        let local = self.to_view(depth_reference);
        let across = (pixel - self.center()) * (self.perspective_divisor(local) / self.focal_length);
        self.eye + self.axes.transpose() * across.push(local.z) * self.unit
    }
}
