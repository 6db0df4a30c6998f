//! How a volume meets others.

use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct Surface {
    pub collides: bool,
    pub bounce: f64,
    pub friction: f64,
    pub rolling: f64,
    pub material: Option<String>,
    pub is_sensor: bool,
    pub group: i64,
    /// If it is not solid, the newtons per metre of overlap with which it pushes back.
    pub penalty: Option<f64>,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            collides: true,
            bounce: 0.0,
            friction: 0.5,
            rolling: 0.0,
            material: None,
            is_sensor: false,
            group: 0,
            penalty: None,
        }
    }
}

/// The coefficients of one pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub bounce: f64,
    pub friction: f64,
    pub rolling: f64,
    /// A round body of radius R under a load N resists spinning on the spot with a torque of spin·N·R.
    pub spin: f64,
}

/// What `material` says of a pair of names. The rest follows from the volumes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Override {
    pub bounce: Option<f64>,
    pub friction: Option<f64>,
    pub rolling: Option<f64>,
    pub spin: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Materials(BTreeMap<String, BTreeMap<String, Override>>);

impl Materials {
    /// Keeps what an earlier call said, where this one is silent.
    pub fn amend(&mut self, [a, b]: [String; 2], new: Override) {
        for (first, second) in [(a.clone(), b.clone()), (b, a)] {
            let old = self.0.entry(first).or_default().entry(second).or_default();
            *old = Override {
                bounce: new.bounce.or(old.bounce),
                friction: new.friction.or(old.friction),
                rolling: new.rolling.or(old.rolling),
                spin: new.spin.or(old.spin),
            };
        }
    }

    pub fn rule(&self, a: &Surface, b: &Surface) -> Rule {
        let given = a
            .material
            .as_ref()
            .zip(b.material.as_ref())
            .and_then(|(a, b)| self.0.get(a)?.get(b))
            .copied()
            .unwrap_or_default();
        Rule {
            bounce: given.bounce.unwrap_or(a.bounce.max(b.bounce)),
            friction: given.friction.unwrap_or((a.friction * b.friction).sqrt()),
            rolling: given.rolling.unwrap_or(a.rolling.max(b.rolling)),
            spin: given.spin.unwrap_or(0.0),
        }
    }
}
