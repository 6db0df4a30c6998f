//! The collision properties of a volume (`Surface`), and how those of two volumes combine
//! (`MaterialTable::contact_material`).

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const DEFAULT_LAYER: &str = "default";

#[derive(Clone, Debug)]
pub struct Surface {
    pub collides: bool,
    pub restitution: f64,
    pub friction: f64,
    /// `None` stands for the same as `friction`.
    pub static_friction: Option<f64>,
    pub rolling_friction: f64,
    /// `None` stands for the default layer.
    pub layer: Option<Arc<str>>,
    pub material: Option<String>,
    pub is_sensor: bool,
    /// Volumes in the same group pass through each other. 0 means no group.
    pub group: i64,
    /// If set, contacts are penalty springs instead of solid, and push back with this many newtons per metre of
    /// overlap.
    pub penalty_stiffness: Option<f64>,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            collides: true,
            restitution: 0.0,
            friction: 0.5,
            static_friction: None,
            rolling_friction: 0.0,
            layer: None,
            material: None,
            is_sensor: false,
            group: 0,
            penalty_stiffness: None,
        }
    }
}

impl Surface {
    pub fn layer(&self) -> &str {
        self.layer.as_deref().unwrap_or(DEFAULT_LAYER)
    }

    pub fn static_friction(&self) -> f64 {
        self.static_friction.unwrap_or(self.friction)
    }
}

/// The pairs of layers that pass through each other.
#[derive(Clone, Debug, Default)]
pub struct LayerTable(BTreeMap<String, BTreeSet<String>>);

impl LayerTable {
    pub fn set_collides(&mut self, [a, b]: [String; 2], collides: bool) {
        for (first, second) in [(a.clone(), b.clone()), (b, a)] {
            let passed = self.0.entry(first).or_default();
            _ = if collides { passed.remove(&second) } else { passed.insert(second) };
        }
    }

    pub fn collides(&self, [a, b]: [&str; 2]) -> bool {
        self.0.get(a).is_none_or(|passed| !passed.contains(b))
    }
}

/// Coulomb's coefficients of friction: while a pair slides, and the one that it must overcome to start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Friction {
    pub kinetic: f64,
    /// This is never less than `kinetic`.
    pub at_rest: f64,
}

/// The coefficients for contacts between one pair of volumes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactMaterial {
    pub restitution: f64,
    pub friction: Friction,
    pub rolling_friction: f64,
    /// A round body of radius R under a normal force N resists spinning about the normal with a torque of
    /// `spinning_friction`·N·R.
    pub spinning_friction: f64,
}

/// The coefficients that the script's `material` function has set for a pair of material names. Those that are `None`
/// are derived from the two surfaces.
#[derive(Clone, Copy, Debug, Default)]
pub struct MaterialOverride {
    pub restitution: Option<f64>,
    pub friction: Option<f64>,
    pub static_friction: Option<f64>,
    pub rolling_friction: Option<f64>,
    pub spinning_friction: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct MaterialTable(BTreeMap<String, BTreeMap<String, MaterialOverride>>);

impl MaterialTable {
    /// Sets the coefficients that `new` gives for a pair of names, and keeps any others that were set before.
    pub fn set_override(&mut self, [a, b]: [String; 2], new: MaterialOverride) {
        for (first, second) in [(a.clone(), b.clone()), (b, a)] {
            let old = self.0.entry(first).or_default().entry(second).or_default();
            *old = MaterialOverride {
                restitution: new.restitution.or(old.restitution),
                friction: new.friction.or(old.friction),
                static_friction: new.static_friction.or(old.static_friction),
                rolling_friction: new.rolling_friction.or(old.rolling_friction),
                spinning_friction: new.spinning_friction.or(old.spinning_friction),
            };
        }
    }

    /// Combines two surfaces. Unless their materials have an override, friction is the geometric mean, and restitution
    /// and rolling friction are the larger of the two.
    pub fn contact_material(&self, a: &Surface, b: &Surface) -> ContactMaterial {
        let given = a
            .material
            .as_ref()
            .zip(b.material.as_ref())
            .and_then(|(a, b)| self.0.get(a)?.get(b))
            .copied()
            .unwrap_or_default();
        let kinetic = given.friction.unwrap_or((a.friction * b.friction).sqrt());
        let mean = given.friction.is_none().then(|| (a.static_friction() * b.static_friction()).sqrt());
        ContactMaterial {
            restitution: given.restitution.unwrap_or(a.restitution.max(b.restitution)),
            friction: Friction {
                kinetic,
                at_rest: given.static_friction.or(mean).map_or(kinetic, |at_rest| at_rest.max(kinetic)),
            },
            rolling_friction: given.rolling_friction.unwrap_or(a.rolling_friction.max(b.rolling_friction)),
            spinning_friction: given.spinning_friction.unwrap_or(0.0),
        }
    }
}
