//! Force fields.

use super::{End, Handle, ScriptValue};
use crate::math::Vec3;

/// The sum of whichever of its parts are given.
#[derive(Clone, Debug)]
pub struct Field {
    /// In newtons, on each volume and each vertex.
    pub force: Vec3,
    pub center: Option<End>,
    /// With an axis it is a vortex.
    pub axis: Option<Vec3>,
    /// The acceleration is `strength` / distance ^ `law`.
    pub strength: f64,
    pub law: Option<f64>,
    pub wind: Option<Vec3>,
    /// Of the air, in kg/m³.
    pub density: f64,
    pub closure: Option<ScriptValue>,
    /// Sorted. `None` for all volumes.
    pub on: Option<Vec<Handle>>,
}

impl Default for Field {
    fn default() -> Self {
        Self {
            force: Vec3::zeros(),
            center: None,
            axis: None,
            strength: 1.0,
            law: None,
            wind: None,
            density: 1.2,
            closure: None,
            on: None,
        }
    }
}

impl Field {
    pub fn law(&self) -> f64 {
        self.law.unwrap_or(if self.axis.is_some() { 0.0 } else { 2.0 })
    }

    pub fn acts_on(&self, volume: Handle) -> bool {
        self.on.as_ref().is_none_or(|on| on.binary_search(&volume).is_ok())
    }

    /// Whether it can change without a script's writing to it, and so must keep volumes awake.
    pub fn is_restless(&self) -> bool {
        self.closure.is_some() || self.center.is_some_and(|end| end.volume.is_some())
    }
}
