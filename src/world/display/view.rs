//! The camera's data: what the script asked for (`View`), and what is kept from frame to frame (`CameraSpring` and
//! `Framing`).

use crate::base::math::Vec3;
use crate::geometry::Aabb;
use crate::world::Anchor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    Perspective,
    /// Holds the height of the view in metres, if the script fixed it.
    Orthographic(Option<f64>),
}

/// What a lens is focused on.
#[derive(Clone, Copy, Debug)]
pub enum Focus {
    Distance(f64),
    On(Anchor),
}

/// What becomes of light that is brighter than white.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Clip,
    Film,
}

/// How the camera gathers light. The default is a pinhole that leaves the light as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lens {
    /// The diameter in metres.
    pub aperture: f64,
    /// The part of a frame for which the shutter is open.
    pub shutter: f64,
    pub bloom: f64,
    /// In stops.
    pub exposure: f64,
    pub tone: Tone,
}

/// The script's camera settings. Whatever is `None` is chosen automatically.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The position of the camera, relative to the followed anchor if there is one.
    pub eye: Option<Vec3>,
    /// The point that the camera looks at, measured in the same way.
    pub aim: Option<Vec3>,
    /// The vertical field of view, in radians.
    pub fov: f64,
    pub projection: Option<Projection>,
    pub follow: Option<Anchor>,
    /// The stiffness in 1/s² and the damping in 1/s of a spring on which the camera lags behind its targets.
    pub spring: Option<[f64; 2]>,
    pub lens: Lens,
    pub focus: Option<Focus>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            eye: None,
            aim: None,
            fov: 0.6,
            projection: None,
            follow: None,
            spring: None,
            lens: Lens::default(),
            focus: None,
        }
    }
}

/// What the camera looked at, and from where, in one frame.
#[derive(Clone, Copy, Debug)]
pub struct CameraPlacement {
    pub aim: Vec3,
    pub eye: Option<Vec3>,
    pub bounds: Aabb,
}

/// The state of the camera's spring. Each array holds the aim, and then the eye.
#[derive(Clone, Copy, Debug)]
pub(super) struct CameraSpring {
    pub(super) positions: [Option<Vec3>; 2],
    pub(super) velocities: [Vec3; 2],
}

/// The box that the camera keeps in view when the script does not place it. `framing.rs` updates it.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// The box around the volumes as they were when they first appeared.
    pub initial: Aabb,
    pub(super) target: Aabb,
    /// `intermediate` follows `target`, and `current` follows `intermediate`. Two stages of smoothing make each move
    /// start and end gently.
    pub(super) intermediate: Aabb,
    pub current: Aabb,
    /// The serial number of the newest volume that has been taken into account.
    pub(super) last_serial: u64,
    /// Static volumes with this bounding radius or more are not framed.
    pub(super) background_radius: f64,
    /// Whether the last update left the box nearly unchanged.
    pub(super) is_settled: bool,
    /// The version of the volume store when the box settled, if no volume was dirty then. While it stays the same, no
    /// update is needed.
    pub(super) settled_version: Option<u64>,
}
