//! `Field`: the description of a force field. `dynamics` works out the forces.

use super::{Anchor, Handle, ScriptValue};
use crate::base::math::Vec3;

/// A force field. Its uniform force, attraction or vortex, wind and closure are each optional, and their effects add
/// up.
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

    /// Whether the field can change without a script writing to it. Such a field must keep its volumes awake.
    pub fn is_time_varying(&self) -> bool {
        self.closure.is_some() || self.center.is_some_and(|anchor| anchor.volume.is_some())
    }
}
