//! The [`Row`]: one scalar constraint on any number of bodies. Every joint and every impact is a list of rows, held
//! with their Jacobians in [`Rows`].

use crate::base::math::Vec3;
use crate::dynamics::rigid::Body;

/// One body's part of a row's Jacobian. It adds linear·velocity + angular·angular_velocity to the row's rate.
#[derive(Clone, Copy, Debug)]
pub struct JacobianTerm {
    pub body: usize,
    pub linear: Vec3,
    pub angular: Vec3,
}

impl JacobianTerm {
    #[inline]
    pub fn rate(&self, bodies: &[Body]) -> f64 {
        self.linear.dot(&bodies[self.body].velocity) + self.angular.dot(&bodies[self.body].angular_velocity)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Softness {
    Rigid,
    /// A spring in N/m and N·s/m, or per radian for a torque. One that is known to be stiff is fully implicit.
    Spring {
        stiffness: f64,
        damping: f64,
        is_stiff: bool,
    },
    /// A spring given by its frequency in hertz and its damping ratio, for whatever mass the row moves.
    Tuned {
        frequency: f64,
        ratio: f64,
    },
}

/// Says which rows of a joint share a cap. The cap bounds the length of the vector of their reactions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CapGroup {
    Force,
    Torque,
    Motor,
}

/// What a row constrains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowTarget {
    /// Keep `value`, a function of the positions, from `low` to `high`.
    Position { value: f64, low: f64, high: f64 },
    /// Keep the row's rate of change at this.
    Velocity(f64),
    /// Keep its rate within this range, along a Jacobian that changes as the bodies move: a nonholonomic constraint.
    VelocityRange([f64; 2]),
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub target: RowTarget,
    pub softness: Softness,
    pub group: CapGroup,
    /// The greatest force or torque of its group.
    pub cap: f64,
    /// A soft row pulls no harder beyond this error.
    pub max_error: f64,
    /// The rate at which it changes while its bodies are still, because it depends on time.
    pub explicit_rate: f64,
}

impl Row {
    /// A row with no caps, from which others are made.
    pub fn uncapped(softness: Softness) -> Self {
        Self {
            target: RowTarget::Velocity(0.0),
            softness,
            group: CapGroup::Force,
            cap: f64::INFINITY,
            max_error: f64::INFINITY,
            explicit_rate: 0.0,
        }
    }

    /// A copy of this row that keeps `value` at zero.
    #[inline(always)]
    pub fn at_zero(&self, value: f64, group: CapGroup) -> Self {
        Self { target: RowTarget::Position { value, low: 0.0, high: 0.0 }, group, ..*self }
    }

    /// Whether it holds exactly, whatever the load.
    pub fn is_hard(&self) -> bool {
        self.softness == Softness::Rigid && self.cap.is_infinite()
    }

    pub fn value(&self) -> f64 {
        if let RowTarget::Position { value, .. } = self.target { value } else { 0.0 }
    }

    /// How far its value is above its lower bound and below its upper one.
    pub fn distances_to_bounds(&self) -> [f64; 2] {
        match self.target {
            RowTarget::Position { value, low, high } => [value - low, high - value],
            RowTarget::Velocity(_) | RowTarget::VelocityRange(_) => [f64::INFINITY; 2],
        }
    }

    /// How far its value is beyond its bounds, with sign.
    pub fn error(&self) -> f64 {
        match self.target {
            RowTarget::Position { value, low, .. } if value < low => value - low,
            RowTarget::Position { value, high, .. } if value > high => value - high,
            _ => 0.0,
        }
    }
}

/// Rows and their terms in flat lists. A joint writes the same number of each whenever it is evaluated.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub rows: Vec<Row>,
    pub terms: Vec<JacobianTerm>,
    /// For each row, the index after its last term.
    ends: Vec<usize>,
    /// Working memory for whatever writes the rows.
    pub registers: Vec<f64>,
}

impl Rows {
    /// Makes empty lists with room for the rows of so many usual joints.
    pub fn for_joints(count: usize) -> Self {
        Self {
            rows: Vec::with_capacity(6 * count),
            terms: Vec::with_capacity(12 * count),
            ends: Vec::with_capacity(6 * count),
            registers: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.terms.clear();
        self.ends.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, row: Row, terms: impl IntoIterator<Item = JacobianTerm>) {
        self.rows.push(row);
        self.terms.extend(terms);
        self.ends.push(self.terms.len());
    }

    #[inline]
    pub fn term_range(&self, row: usize) -> std::ops::Range<usize> {
        row.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[row]
    }

    #[inline]
    pub fn rate(&self, row: usize, bodies: &[Body]) -> f64 {
        self.terms[self.term_range(row)].iter().map(|term| term.rate(bodies)).sum::<f64>()
            + self.rows[row].explicit_rate
    }
}

/// Receives the rows of a joint between two bodies.
pub trait RowSink {
    fn write(&mut self, row: Row, terms: [JacobianTerm; 2]);
}

impl RowSink for Rows {
    #[inline(always)]
    fn write(&mut self, row: Row, terms: [JacobianTerm; 2]) {
        self.push(row, terms);
    }
}

/// Keeps only the value of each row, so the compiler leaves out the work on the Jacobians.
impl RowSink for Vec<f64> {
    #[inline(always)]
    fn write(&mut self, row: Row, _: [JacobianTerm; 2]) {
        self.push(row.value());
    }
}

/// A point that moves with a body.
#[derive(Clone, Copy, Debug)]
pub struct BodyAnchor {
    pub body: usize,
    pub local: Vec3,
}

/// An anchor at one moment, in the world's axes.
#[derive(Clone, Copy)]
pub struct WorldAnchor {
    pub body: usize,
    pub arm: Vec3,
    pub position: Vec3,
    pub velocity: Vec3,
}

impl BodyAnchor {
    #[inline(always)]
    pub fn locate(self, bodies: &[Body]) -> WorldAnchor {
        let body = &bodies[self.body];
        let arm = body.rotation * self.local;
        WorldAnchor { body: self.body, arm, position: body.position + arm, velocity: body.velocity_at(arm) }
    }

    /// An upper bound on the point's inverse effective mass, which is its acceleration per newton, in any direction.
    pub fn max_inv_effective_mass(self, bodies: &[Body]) -> f64 {
        let body = &bodies[self.body];
        body.inv_mass.x + body.max_angular_inv_mass(body.rotation * self.local)
    }
}

impl WorldAnchor {
    /// The term of a row that measures this point along `direction`.
    #[inline(always)]
    pub fn along(&self, direction: Vec3) -> JacobianTerm {
        JacobianTerm { body: self.body, linear: direction, angular: self.arm.cross(&direction) }
    }
}
