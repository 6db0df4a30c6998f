//! One impact, by Poisson's law.
//!
//! First the bodies are compressed: impulses stop all approach, within the cone of friction. Then they expand: the
//! struck points push on with `bounce` times that impulse. Joints and the supports of the two bodies take part in both,
//! so a ball rebounds from a hinged bar, or from a crate on the floor, as from the whole of it.

use super::body::Body;
use super::joints::{Demand, Goal, Group, Mechanism, Row, Rows, Softness, System, Term};
use crate::collision::Patch;
use crate::math::{Vec3, dot, perpendiculars};
use std::ops::Range;

/// Rounds in which friction and the normal impulses that bound it adjust to each other.
const FRICTION_ROUNDS: usize = 6;

/// A patch that takes part in an impact.
pub struct Face {
    pub pair: usize,
    pub slots: [usize; 2],
    pub patch: Patch,
    /// The fastest that any of its spots approaches, and the slowest rebound that is still a bounce.
    pub approach: f64,
    pub slowest: f64,
    pub bounce: f64,
    pub friction: f64,
    /// The result: the sum of its normal impulses.
    pub impulse: f64,
}

impl Face {
    pub fn centre(&self) -> Vec3 {
        self.patch.spots.iter().map(|spot| spot.position).sum::<Vec3>() / self.patch.spots.len() as f64
    }
}

struct FaceRows {
    normal: Range<usize>,
    friction: Range<usize>,
}

struct Impact<'a> {
    system: System,
    faces: &'a [Face],
    spans: Vec<FaceRows>,
}

/// Changes the speeds of the bodies. `step` is the time over which a joint's `max_force` can resist.
pub fn resolve(faces: &mut [Face], mechanisms: &mut [&mut Mechanism], bodies: &mut [Body], step: f64) {
    let (mut rows, mut goals, mut groups) = (Rows::default(), Vec::new(), Vec::new());
    let starts: Vec<usize> = mechanisms
        .iter()
        .map(|mechanism| mechanism.lend_rows(bodies, step, &mut rows, &mut goals, &mut groups))
        .collect();
    let mut spans = Vec::new();
    for face in faces.iter() {
        let mut push = |point: Vec3, direction: Vec3, high: f64| {
            let term = |slot: usize, linear: Vec3| Term {
                body: slot,
                linear,
                angular: (point - bodies[slot].position).cross(&linear),
            };
            let row = Row { demand: Demand::Speed(0.0), group: Group::Force, ..Row::free(Softness::Rigid) };
            rows.push(row, [term(face.slots[0], -direction), term(face.slots[1], direction)]);
            goals.push(Goal { low: 0.0, high, compliance: 0.0, cap: f64::INFINITY });
            goals.len()
        };
        let middle = face.patch.spots.iter().fold(0, |_, spot| push(spot.position, face.patch.normal, f64::INFINITY));
        let tangents = perpendiculars(face.patch.normal).into_iter().filter(|_| face.friction > 0.0);
        let end = tangents.fold(middle, |_, tangent| push(face.centre(), tangent, 0.0));
        groups.extend((end > middle).then_some(middle..end));
        spans.push(FaceRows { normal: middle - face.patch.spots.len()..middle, friction: middle..end });
    }
    let mut system = System::new(rows, groups, bodies);
    for (row, goal) in goals.into_iter().enumerate() {
        system.goals[row] = Goal { compliance: 1e-11 * system.mobility(row), ..goal };
    }
    let mut impact = Impact { system, faces, spans };
    let totals = impact.compress_and_expand(bodies);
    let sums: Vec<f64> = impact.spans.iter().map(|span| totals[span.normal.clone()].iter().sum()).collect();
    faces.iter_mut().zip(sums).for_each(|(face, sum)| face.impulse = sum);
    mechanisms.iter_mut().zip(starts).for_each(|(mechanism, start)| mechanism.bear(&totals[start..], step));
}

impl Impact<'_> {
    fn rates(&self, bodies: &[Body]) -> Vec<f64> {
        (0..self.system.goals.len()).map(|row| self.system.rows.rate(row, bodies)).collect()
    }

    /// Solves one phase, in which `given` impulses are applied first. Returns all its impulses.
    fn phase(&mut self, given: &[f64], has_friction: bool, bodies: &mut [Body]) -> Vec<f64> {
        given.iter().enumerate().for_each(|(row, &impulse)| self.system.apply(row, impulse, bodies));
        self.system.impulses.fill(0.0);
        for round in 0..FRICTION_ROUNDS {
            let mut has_changed = round == 0;
            for (face, span) in self.faces.iter().zip(&self.spans).filter(|(_, span)| !span.friction.is_empty()) {
                let load: f64 = span.normal.clone().map(|row| given[row] + self.system.impulses[row]).sum();
                let (cap, goal) = (
                    if has_friction { face.friction * load.max(0.0) } else { 0.0 },
                    &mut self.system.goals[span.friction.start],
                );
                has_changed |= (cap - goal.cap).abs() > 1e-3 * cap;
                goal.cap = cap;
            }
            if !has_changed {
                break;
            }
            self.system.solve(bodies);
        }
        given.iter().zip(&self.system.impulses).map(|(given, found)| given + found).collect()
    }

    fn take_back(&mut self, impulses: &mut [f64], share: f64, bodies: &mut [Body]) {
        for (row, impulse) in impulses.iter_mut().enumerate() {
            self.system.apply(row, -share * *impulse, bodies);
            *impulse *= 1.0 - share;
        }
    }

    /// Takes back as much of `impulses` as keeps their work within `allowed`, and returns that work.
    ///
    /// An impulse P does P·(w₀ + w₁)/2, where w₀ and w₁ are its row's rates before and after. So a share s of them all
    /// does s·slope + s²·curve/2.
    fn bound_work(&mut self, impulses: &mut [f64], before: &[f64], allowed: f64, bodies: &mut [Body]) -> f64 {
        let slope = dot(impulses, before);
        let curve = dot(impulses, &self.rates(bodies)) - slope;
        if slope + 0.5 * curve <= allowed * (1.0 + 1e-9) {
            return slope + 0.5 * curve;
        }
        let share = (((slope * slope + 2.0 * curve * allowed).sqrt() - slope) / curve).clamp(0.0, 1.0);
        self.take_back(impulses, if share.is_nan() { 1.0 } else { 1.0 - share }, bodies);
        allowed
    }

    /// Returns each row's whole impulse. Friction and restitution together can create energy, so the work is watched.
    fn compress_and_expand(&mut self, bodies: &mut [Body]) -> Vec<f64> {
        let (before, mut given) = (self.rates(bodies), vec![0.0; self.system.goals.len()]);
        let mut compression = self.phase(&given, true, bodies);
        if dot(&compression, &before) + dot(&compression, &self.rates(bodies)) > 0.0 {
            self.take_back(&mut compression, 1.0, bodies);
            compression = self.phase(&given, false, bodies);
        }
        let lost = -self.bound_work(&mut compression, &before, 0.0, bodies);
        if self.faces.iter().all(|face| face.bounce == 0.0) {
            return compression;
        }
        let between = self.rates(bodies);
        for (face, span) in self.faces.iter().zip(&self.spans) {
            span.normal.clone().for_each(|row| given[row] = face.bounce * compression[row]);
        }
        let mut expansion = self.phase(&given, true, bodies);
        self.bound_work(&mut expansion, &between, lost, bodies);
        compression.iter().zip(expansion).map(|(first, second)| first + second).collect()
    }
}
