//! The row: one scalar condition on any number of bodies. Every joint is a list of these.

use crate::dynamics::body::Body;
use crate::math::Vec3;

/// One body's part of a row's Jacobian: the row changes at linear·speed + angular·spin.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub body: usize,
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Term {
    pub fn rate(&self, bodies: &[Body]) -> f64 {
        self.linear.dot(&bodies[self.body].speed) + self.angular.dot(&bodies[self.body].spin)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Softness {
    Rigid,
    /// N/m and N·s/m, or their like for a torque. One that is known to be stiff is fully implicit.
    Spring {
        stiffness: f64,
        damping: f64,
        is_stiff: bool,
    },
    /// Hertz and damping ratio, for whatever mass the row moves.
    Tuned {
        frequency: f64,
        ratio: f64,
    },
}

/// The rows of one joint that share a cap on the length of their reaction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Force,
    Torque,
    Motor,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Demand {
    /// Keep `value`, a function of the positions, from `low` to `high`.
    Position { value: f64, low: f64, high: f64 },
    /// Keep the row's rate of change at this.
    Speed(f64),
    /// Keep its rate within these, along a Jacobian that turns as the bodies move.
    Speeds([f64; 2]),
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub demand: Demand,
    pub softness: Softness,
    pub group: Group,
    /// The greatest force or torque of its group.
    pub cap: f64,
    /// A soft row pulls no harder beyond this error.
    pub max_error: f64,
    /// The rate at which it changes while its bodies are still.
    pub drift: f64,
}

impl Row {
    /// A row with no caps, from which others are made.
    pub fn free(softness: Softness) -> Self {
        Self {
            demand: Demand::Speed(0.0),
            softness,
            group: Group::Force,
            cap: f64::INFINITY,
            max_error: f64::INFINITY,
            drift: 0.0,
        }
    }

    pub fn at_zero(&self, value: f64, group: Group) -> Self {
        Self { demand: Demand::Position { value, low: 0.0, high: 0.0 }, group, ..*self }
    }

    /// Whether it holds exactly, whatever the load.
    pub fn is_binding(&self) -> bool {
        self.softness == Softness::Rigid && self.cap.is_infinite()
    }

    pub fn value(&self) -> f64 {
        if let Demand::Position { value, .. } = self.demand { value } else { 0.0 }
    }

    /// How far its value is beyond its bounds, with sign.
    pub fn error(&self) -> f64 {
        if let Demand::Position { value, low, high } = self.demand { value - value.min(high).max(low) } else { 0.0 }
    }
}

/// Rows and their terms in flat lists. A joint writes the same number of each whenever it is evaluated.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub rows: Vec<Row>,
    pub terms: Vec<Term>,
    ends: Vec<usize>,
    /// Working memory for whatever writes the rows.
    pub registers: Vec<f64>,
}

impl Rows {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.terms.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, row: Row, terms: impl IntoIterator<Item = Term>) {
        self.rows.push(row);
        self.terms.extend(terms);
        self.ends.push(self.terms.len());
    }

    pub fn term_range(&self, row: usize) -> std::ops::Range<usize> {
        row.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[row]
    }

    pub fn rate(&self, row: usize, bodies: &[Body]) -> f64 {
        self.terms[self.term_range(row)].iter().map(|term| term.rate(bodies)).sum::<f64>() + self.rows[row].drift
    }
}

/// A point that moves with a body.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub body: usize,
    pub local: Vec3,
}

/// An anchor at one moment, in the world's axes.
#[derive(Clone, Copy)]
pub struct Located {
    pub body: usize,
    pub arm: Vec3,
    pub position: Vec3,
    pub speed: Vec3,
}

impl Anchor {
    pub fn locate(self, bodies: &[Body]) -> Located {
        let body = &bodies[self.body];
        let arm = body.rotation * self.local;
        Located { body: self.body, arm, position: body.position + arm, speed: body.speed_at(arm) }
    }

    /// A bound on the acceleration of the point per newton, in any direction.
    pub fn greatest_mobility(self, bodies: &[Body]) -> f64 {
        let body = &bodies[self.body];
        let cross = (body.rotation * self.local).cross_matrix();
        body.inverse_mass.x + (cross.transpose() * body.inverse_inertia * cross).trace()
    }
}

impl Located {
    /// The term of a row that measures this point along `direction`.
    pub fn along(&self, direction: Vec3) -> Term {
        Term { body: self.body, linear: direction, angular: self.arm.cross(&direction) }
    }
}
