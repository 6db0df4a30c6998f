//! Places the camera, and maps between the world and the pixels.

use crate::canvas::{Point, Size};
use crate::math::{Mat3, Vec3};
use crate::world::{Lens, Shot};
use std::f64::consts::FRAC_PI_2;

/// The part of the frame's width or height that the subject may fill.
const FILL: f64 = 0.88;
/// From where a scene is seen by default, in radians about y from +z, and above the horizon.
const YAW: f64 = 0.4;
const PITCH: f64 = 0.33;
/// In units of the camera: nothing nearer is drawn in perspective.
pub const NEAREST: f64 = 1e-4;

/// How the mouse has moved the camera from where the scene puts it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orbit {
    pub yaw: f64,
    pub pitch: f64,
    /// The logarithm of the magnification.
    pub zoom: f64,
    pub pan: Vec3,
}

/// Its own coordinates run right, down and forward, in a `unit` that keeps a scene of any size within `f32`.
#[derive(Clone, Debug)]
pub struct Camera {
    pub eye: Vec3,
    /// As rows.
    pub axes: Mat3,
    /// In metres: the distance to the aim.
    pub unit: f64,
    /// Pixels per unit, at the aim.
    pub focal: f64,
    pub is_ortho: bool,
    pub size: Size,
}

/// Rows for a camera that looks along `forward`, with y up; or with -z up, if it looks straight down.
pub fn axes_along(forward: Vec3) -> Mat3 {
    let right = forward.cross(&Vec3::y()).try_normalize(1e-9).unwrap_or(Vec3::x());
    Mat3::from_columns(&[right, forward.cross(&right), forward]).transpose()
}

impl Camera {
    pub fn new(shot: &Shot, size: Size, orbit: &Orbit) -> Self {
        let given = shot.eye.map(|eye| eye - shot.aim).filter(|back| back.norm() > 0.0);
        let (yaw, pitch) = match given {
            Some(back) => (libm::atan2(back.x, back.z), libm::atan2(back.y, libm::hypot(back.x, back.z))),
            None if shot.is_flat => (0.0, 0.0),
            None => (YAW, PITCH),
        };
        let looking = |yaw: f64, pitch: f64| {
            let ((x, z), (up, out)) = (libm::sincos(yaw), libm::sincos(pitch.clamp(-FRAC_PI_2, FRAC_PI_2)));
            let (right, forward) = (Vec3::new(z, 0.0, -x), -Vec3::new(x * out, up, z * out));
            Mat3::from_columns(&[right, forward.cross(&right), forward]).transpose()
        };
        let is_square_on = shot.is_flat && yaw.abs().max(pitch.abs()) < 1e-9;
        let lens = shot.lens.unwrap_or(if is_square_on { Lens::Orthographic(None) } else { Lens::Perspective });
        let (tangent, aspect) = (libm::tan(0.5 * shot.fov), size.width as f64 / size.height as f64);
        let needed = shot.subject.corners().map(|corner| {
            let at = looking(yaw, pitch) * (corner - shot.aim);
            at.y.abs().max(at.x.abs() / aspect) / (FILL * tangent) - if lens == Lens::Perspective { at.z } else { 0.0 }
        });
        let distance = match (lens, given) {
            (Lens::Orthographic(Some(height)), _) => 0.5 * height / tangent,
            (_, Some(back)) => back.norm(),
            (_, None) => needed.into_iter().fold(1e-15, f64::max),
        };
        let (axes, unit) = (looking(yaw + orbit.yaw, pitch + orbit.pitch), distance * libm::exp(-orbit.zoom));
        let eye = shot.aim + orbit.pan - axes.row(2).transpose() * unit;
        Self { eye, axes, unit, focal: 0.5 * size.height as f64 / tangent, is_ortho: lens != Lens::Perspective, size }
    }

    pub fn axis(&self, index: usize) -> Vec3 {
        self.axes.row(index).transpose()
    }

    pub fn forward(&self) -> Vec3 {
        self.axis(2)
    }

    pub fn aim(&self) -> Vec3 {
        self.eye + self.forward() * self.unit
    }

    /// Whether it looks along -z without perspective.
    pub fn is_square_on(&self) -> bool {
        self.is_ortho && (self.forward() + Vec3::z()).norm() < 1e-9
    }

    /// In metres, at the aim.
    pub fn height(&self) -> f64 {
        self.size.height as f64 / self.focal * self.unit
    }

    pub fn centre(&self) -> Point {
        0.5 * Point::new(self.size.width as f64, self.size.height as f64)
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes * (point - self.eye) / self.unit
    }

    /// What the x and y of a local point are divided by.
    pub fn divisor(&self, local: Vec3) -> f64 {
        if self.is_ortho { 1.0 } else { local.z }
    }

    /// The top left corner of the frame is (0, 0), so a pixel's middle is at a half.
    pub fn pixel_of(&self, local: Vec3) -> Point {
        self.centre() + local.xy() * (self.focal / self.divisor(local))
    }

    /// `None` behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Point> {
        let local = self.local(point);
        (self.divisor(local) > NEAREST).then(|| self.pixel_of(local))
    }

    /// Pixels per metre at a point.
    pub fn scale_at(&self, point: Vec3) -> f64 {
        self.focal / (self.unit * self.divisor(self.local(point)).max(NEAREST))
    }

    /// The start and the unit direction of the ray through a place in the frame.
    pub fn ray(&self, pixel: Point) -> (Vec3, Vec3) {
        let across = self.axes.transpose() * ((pixel - self.centre()) / self.focal).push(0.0);
        if self.is_ortho {
            (self.eye + (across - self.forward() * 100.0) * self.unit, self.forward())
        } else {
            (self.eye, (self.forward() + across).normalize())
        }
    }

    /// The point at a place in the frame that is as deep as `guide`.
    pub fn unproject(&self, pixel: Point, guide: Vec3) -> Vec3 {
        let local = self.local(guide);
        let across = (pixel - self.centre()) * (self.divisor(local) / self.focal);
        self.eye + self.axes.transpose() * across.push(local.z) * self.unit
    }
}
