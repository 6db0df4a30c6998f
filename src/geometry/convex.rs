//! Convex pieces: a core, grown by a radius.

use super::Extent;
use super::polytope::Polytope;
use crate::math::{Pose, Vec3};
use smallvec::{SmallVec, smallvec};
use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

/// Corners in order. It may also be a segment or one point.
pub type Polygon = SmallVec<[Vec3; 12]>;

/// Round cores have their axis along y, and their middle at the origin.
#[derive(Clone, Debug)]
pub enum Core {
    Point,
    Segment {
        half_length: f64,
    },
    Cuboid {
        half: Vec3,
    },
    Cylinder {
        radius: f64,
        half_height: f64,
    },
    Cone {
        radius: f64,
        half_height: f64,
    },
    /// Between the chord and an arc of the circle about y: the one about +x that ends at (end.x, 0, ±end.z).
    Arc {
        end: Vec3,
    },
    Triangle([Vec3; 3]),
    Polytope(Arc<Polytope>),
    /// All below y = 0.
    HalfSpace,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub core: Core,
    pub rounding: f64,
    /// In its volume's frame; `None` at its centre and unturned.
    pub pose: Option<Pose>,
}

/// The horizontal unit vector toward `direction`; any where that is within `dead_zone` of vertical.
fn outward(direction: Vec3, dead_zone: f64) -> Vec3 {
    Vec3::new(direction.x, 0.0, direction.z).try_normalize(dead_zone).unwrap_or(Vec3::x())
}

/// Twelve points of a circle, the first toward `direction`. While it lies all but flat they keep their places.
fn rim(radius: f64, y: f64, direction: Vec3) -> Polygon {
    const COSINES: [f64; 12] = {
        const C: f64 = 0.866_025_403_784_438_6;
        [1.0, C, 0.5, 0.0, -0.5, -C, -1.0, -C, -0.5, 0.0, 0.5, C]
    };
    let first = outward(direction, 0.005) * radius;
    let second = Vec3::y().cross(&first);
    (0..12).map(|step| first * COSINES[step] + second * COSINES[(step + 9) % 12] + Vec3::y() * y).collect()
}

impl Core {
    /// The point that lies farthest along `direction`. A half-space has none, and gives its origin.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let farther = |a: Vec3, b: Vec3| if a.dot(&direction) >= b.dot(&direction) { a } else { b };
        match self {
            Self::Point | Self::HalfSpace => Vec3::zeros(),
            Self::Segment { half_length } => Vec3::y() * half_length.copysign(direction.y),
            Self::Cuboid { half } => half.zip_map(&direction, f64::copysign),
            Self::Cylinder { radius, half_height } => {
                outward(direction, 0.0) * *radius + Vec3::y() * half_height.copysign(direction.y)
            }
            Self::Cone { radius, half_height } => {
                farther(Vec3::y() * *half_height, outward(direction, 0.0) * *radius - Vec3::y() * *half_height)
            }
            Self::Arc { end } => {
                let on_circle = outward(direction, 0.0) * end.norm();
                if on_circle.x >= end.x { on_circle } else { Vec3::new(end.x, 0.0, end.z.copysign(direction.z)) }
            }
            Self::Triangle([a, b, c]) => farther(farther(*a, *b), *c),
            Self::Polytope(polytope) => polytope.points[polytope.extreme(direction)],
        }
    }

    /// The face, edge or point that is turned most toward the unit vector `direction`.
    pub fn feature(&self, direction: Vec3) -> Polygon {
        match *self {
            Self::Point | Self::HalfSpace => smallvec![Vec3::zeros()],
            Self::Segment { half_length } => smallvec![Vec3::y() * half_length, Vec3::y() * -half_length],
            Self::Cuboid { half } => {
                let axis = direction.iamax();
                let [middle, u, v] = [0, 1, 2]
                    .map(|step| (axis + step) % 3)
                    .map(|axis| Vec3::ith(axis, half[axis].copysign(direction[axis])));
                smallvec![middle + u + v, middle - u + v, middle - u - v, middle + u - v]
            }
            Self::Cylinder { radius, half_height } if direction.y.abs() > FRAC_1_SQRT_2 => {
                rim(radius, half_height.copysign(direction.y), direction)
            }
            Self::Cylinder { radius, half_height } => {
                [half_height, -half_height].iter().map(|y| outward(direction, 0.0) * radius + Vec3::y() * *y).collect()
            }
            Self::Cone { radius, half_height } => {
                let out = outward(direction, 0.0);
                if -direction.y > direction.dot(&(out * 2.0 * half_height + Vec3::y() * radius).normalize()) {
                    return rim(radius, -half_height, direction);
                }
                smallvec![Vec3::y() * half_height, out * radius - Vec3::y() * half_height]
            }
            Self::Arc { end } if direction.y.abs() > 0.999 => smallvec![end, Vec3::new(end.x, 0.0, -end.z)],
            Self::Arc { .. } => smallvec![self.support(direction)],
            Self::Triangle(corners) => corners.into_iter().collect(),
            Self::Polytope(ref polytope) => {
                let extreme = polytope.extreme(direction) as u32;
                let around = polytope.faces.iter().filter(|face| face.corners.contains(&extreme));
                let best = around.max_by(|a, b| a.normal.dot(&direction).total_cmp(&b.normal.dot(&direction)));
                best.map_or(&[extreme][..], |face| &face.corners)
                    .iter()
                    .map(|&corner| polytope.points[corner as usize])
                    .collect()
            }
        }
    }

    /// All its corners that could come to rest on a plane which lies along `direction`.
    pub fn footprint(&self, direction: Vec3) -> Polygon {
        if let Self::Polytope(polytope) = self {
            polytope.points.iter().copied().collect()
        } else {
            self.feature(direction)
        }
    }
}

impl Piece {
    pub fn new(core: Core, rounding: f64) -> Self {
        Self { core, rounding, pose: None }
    }

    pub fn placed(self, pose: &Pose) -> Self {
        Self { pose: Some(self.pose_in(pose)), ..self }
    }

    /// Its own frame, when its volume is at `pose`.
    pub fn pose_in(&self, pose: &Pose) -> Pose {
        self.pose.map_or(*pose, |own| pose.then(&own))
    }

    /// The greatest x · direction over the piece, when its own frame is at `frame`.
    pub fn height(&self, frame: &Pose, direction: Vec3) -> f64 {
        let local = frame.rotation.inverse_transform_vector(&direction);
        if matches!(self.core, Core::HalfSpace) && local.y < 1.0 - 1e-12 {
            return f64::INFINITY;
        }
        self.core.support(local).dot(&local) + frame.position.dot(&direction) + self.rounding
    }

    /// When its volume is at `pose`.
    pub fn extent(&self, pose: &Pose) -> Extent {
        let frame = self.pose_in(pose);
        match self.core {
            Core::Point => Extent::around(frame.position, Vec3::repeat(self.rounding)),
            Core::Cuboid { half } => Extent::around(Vec3::zeros(), half).moved(&frame),
            _ => {
                let along = |sign: f64| Vec3::from_fn(|axis, _| sign * self.height(&frame, Vec3::ith(axis, sign)));
                Extent { low: along(-1.0), high: along(1.0) }
            }
        }
    }
}
