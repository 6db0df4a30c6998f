//! `Field`: the description of a force field. `dynamics` works out the forces.

use super::{Anchor, Handle, ScriptValue};
use crate::base::math::Vec3;
use crate::nbody::InverseSquare;

/// A force field. Each of its parts is optional, and their effects add up.
#[derive(Clone, Debug)]
pub struct Field {
    /// A uniform force in newtons, on each rigid volume and on each vertex of a soft one.
    pub force: Vec3,
    /// The point that attracts, or through which the axis passes.
    pub center: Option<Anchor>,
    /// The axis of a vortex. With an axis, the field accelerates around it rather than toward the centre.
    pub axis: Option<Vec3>,
    /// The acceleration is `strength` / distance ^ `falloff`, with the distance taken from the centre or the axis.
    pub strength: f64,
    pub falloff: Option<f64>,
    /// The velocity of the air, in m/s.
    pub wind: Option<Vec3>,
    /// The density of the air, in kg/m³.
    pub density: f64,
    /// A script's closure that gives a force for a position, a velocity and a time.
    pub closure: Option<ScriptValue>,
    /// In V/m and in teslas.
    pub electric: Vec3,
    pub magnetic: Vec3,
    /// The constants of the attraction between masses and of the repulsion between charges.
    pub mutual: f64,
    pub coulomb: f64,
    /// The length that is added, in quadrature, to the distances of those two and of an attraction or a vortex.
    pub softening: f64,
    /// The relative error that a sum over many masses or charges may have.
    pub tolerance: f64,
    /// A script's closure that gives the force on one body from another, and the distance up to which it is asked.
    pub pair: Option<ScriptValue>,
    pub range: Option<f64>,
    /// The volumes on which the field acts, sorted for binary search. `None` means all volumes.
    pub targets: Option<Vec<Handle>>,
}

impl Default for Field {
    fn default() -> Self {
        Self {
            force: Vec3::zeros(),
            center: None,
            axis: None,
            strength: 1.0,
            falloff: None,
            wind: None,
            density: 1.2,
            closure: None,
            electric: Vec3::zeros(),
            magnetic: Vec3::zeros(),
            mutual: 0.0,
            coulomb: 0.0,
            softening: 0.0,
            tolerance: 0.005,
            pair: None,
            range: None,
            targets: None,
        }
    }
}

impl Field {
    /// The exponent of the distance. By default an attraction obeys an inverse-square law, and a vortex does not
    /// weaken.
    pub fn falloff(&self) -> f64 {
        self.falloff.unwrap_or(if self.axis.is_some() { 0.0 } else { 2.0 })
    }

    pub fn acts_on(&self, volume: Handle) -> bool {
        self.targets.as_ref().is_none_or(|targets| targets.binary_search(&volume).is_ok())
    }

    fn inverse_square(&self, constant: f64) -> Option<InverseSquare> {
        (constant != 0.0).then_some(InverseSquare { constant, softening: self.softening, tolerance: self.tolerance })
    }

    pub fn gravitation(&self) -> Option<InverseSquare> {
        self.inverse_square(self.mutual)
    }

    pub fn electrostatics(&self) -> Option<InverseSquare> {
        self.inverse_square(-self.coulomb)
    }

    pub fn closures(&self) -> impl Iterator<Item = &ScriptValue> {
        self.closure.iter().chain(&self.pair)
    }

    /// Whether its volumes act on each other.
    pub fn is_interaction(&self) -> bool {
        self.mutual != 0.0 || self.coulomb != 0.0 || self.pair.is_some()
    }

    /// Whether it has a part that is neither an interaction nor a closure.
    pub fn has_external_part(&self) -> bool {
        [self.force, self.electric, self.magnetic] != [Vec3::zeros(); 3]
            || self.center.is_some()
            || self.axis.is_some()
            || self.wind.is_some()
    }

    /// Whether its force on a volume can change without a script writing to it. It must then keep that volume awake.
    pub fn is_time_varying(&self, is_charged: bool) -> bool {
        self.closures().next().is_some()
            || self.mutual != 0.0
            || (self.coulomb != 0.0 && is_charged)
            || self.center.is_some_and(|anchor| anchor.volume.is_some())
    }
}
