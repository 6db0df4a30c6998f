//! What the solver is given: particles, their materials, and the [`Solids`] around them. All is in SI units.

use crate::base::math::Vec3;

/// A linear part followed by an angular one.
pub type Vector6 = nalgebra::Vector6<f64>;
pub type Matrix6 = nalgebra::Matrix6<f64>;

/// A push at the end of `arm`, with its moment.
#[inline]
pub fn wrench(push: Vec3, arm: Vec3) -> Vector6 {
    let moment = arm.cross(&push);
    Vector6::new(push.x, push.y, push.z, moment.x, moment.y, moment.z)
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Particle {
    pub position: Vec3,
    pub velocity: [f32; 3],
    /// For each component of the velocity, how much it changes from one cell to the next along each axis.
    pub gradient: [[f32; 3]; 3],
    pub material: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Material {
    /// The distance between particles at rest.
    pub grain: f64,
    pub density: f64,
    /// In Pa·s.
    pub viscosity: f64,
    /// The greatest ratio of shear stress to pressure. It is 0 for a liquid.
    pub friction: f64,
}

pub struct Setup {
    pub materials: Vec<Material>,
    /// The side of a cell.
    pub cell: f64,
    /// If the scene is flat, the thickness that it counts as having.
    pub flat_depth: Option<f64>,
    /// The caller applies it to the particles. The solver only takes scales and the way up from it.
    pub gravity: Vec3,
}

impl Setup {
    #[inline]
    pub(super) fn axes(&self) -> usize {
        if self.flat_depth.is_some() { 2 } else { 3 }
    }

    pub(super) fn cube_volume(&self, side: f64) -> f64 {
        side * side * self.flat_depth.unwrap_or(side)
    }

    pub(super) fn unit_mass(&self) -> f64 {
        self.materials[0].density * self.cube_volume(self.cell)
    }

    /// A point in units of cells. A flat scene lies in the middle of one layer.
    #[inline(always)]
    pub(super) fn in_cells(&self, point: Vec3) -> Vec3 {
        let scaled = point * (1.0 / self.cell);
        if self.flat_depth.is_some() { Vec3::new(scaled.x, scaled.y, 0.5) } else { scaled }
    }

    #[inline]
    pub(super) fn center_of(&self, cell: [i32; 3]) -> Vec3 {
        let [x, y, z] = cell.map(|at| (f64::from(at) + 0.5) * self.cell);
        Vec3::new(x, y, if self.flat_depth.is_some() { 0.0 } else { z })
    }
}

/// How much a tangent plane tells of a solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outline {
    /// It tells all.
    HalfSpace,
    /// It has many pieces, or is an open surface. Its tangent planes are all that is known of its inside.
    Pieces,
    /// It is one piece with edges or curves, whose distance is known everywhere.
    Convex,
}

/// A rigid body, or the surface of a soft one.
#[derive(Clone, Debug)]
pub struct Solid {
    pub center: Vec3,
    /// Its change of velocity for each unit of impulse, as far as its joints and supports allow. `None` if the
    /// particles cannot move it.
    pub inv_mass: Option<Matrix6>,
    pub friction: f64,
    pub outline: Outline,
    /// A bound on how far any point of its surface has moved in the step.
    pub travel: f64,
}

/// A convex piece of a solid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PieceId {
    pub solid: u32,
    pub piece: u32,
}

/// The solids at one moment: the start of a step for `Step::begin`, and its end for `Step::finish`.
pub trait Solids: Sync {
    fn list(&self) -> &[Solid];

    /// Visits all pieces of a solid that are within `radius` of a point, and perhaps some more.
    fn pieces_near(&self, solid: u32, point: Vec3, radius: f64, visit: &mut dyn FnMut(PieceId));

    /// The distance from a piece to a point, which is negative inside, and the direction in which it grows.
    fn distance(&self, piece: PieceId, point: Vec3) -> (f64, Vec3);

    /// At the start of a step, this is the velocity that the piece would reach by its end without the particles.
    fn velocity_at(&self, piece: PieceId, point: Vec3) -> Vec3;

    /// Where a point is now, if it has moved with the piece since the start of the step.
    fn carried(&self, piece: PieceId, point: Vec3) -> Vec3;
}

/// The solids that may come within `radius` of a point, at any time in the step so far.
pub(super) fn solids_near(solids: &dyn Solids, point: Vec3, radius: f64) -> Vec<u32> {
    let is_near = |&solid: &u32| {
        let (mut is_found, reach) = (false, radius + solids.list()[solid as usize].travel);
        solids.pieces_near(solid, point, reach, &mut |piece| {
            is_found = is_found || solids.distance(piece, point).0 < reach;
        });
        is_found
    };
    (0..solids.list().len() as u32).filter(is_near).collect()
}

/// What the particles have done to one solid.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    /// The angular part is about the solid's centre.
    pub impulse: Vector6,
    /// One point at which they touch it, and the normal there, which points at the particles.
    pub touch: Option<[Vec3; 2]>,
}
