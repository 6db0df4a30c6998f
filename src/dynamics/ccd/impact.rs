//! One impact, by Poisson's law of restitution. It is entered by [`resolve`].
//!
//! In the compression phase, impulses stop all approach, with friction within its cone. In the expansion phase, each
//! contact point pushes on with its restitution times its compression impulse. The joints and supports of the bodies
//! take part in both phases, so a ball rebounds from a hinged bar, or from a crate on the floor, as from the whole
//! assembly.

use crate::base::math::{Vec3, dot, perpendiculars};
use crate::collision::RawManifold;
use crate::dynamics::joints::{
    CapGroup, JacobianTerm, Mechanism, Row, RowBounds, RowSystem, RowTarget, Rows, Softness,
};
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{
    FRICTION_ROUNDS, FRICTION_TOLERANCE, IMPACT_RELATIVE_COMPLIANCE, IMPACT_WORK_TOLERANCE, MAX_JOINT_WORK_FRACTION,
    MAX_REPAID_FRACTION,
};
use std::ops::Range;

/// A manifold that takes part in an impact.
pub struct ImpactContact {
    pub pair: usize,
    pub bodies: [usize; 2],
    pub manifold: RawManifold,
    /// The greatest speed at which any of its points approaches.
    pub approach_speed: f64,
    /// The slowest rebound that still counts as a bounce.
    pub restitution_threshold: f64,
    pub restitution: f64,
    pub friction: f64,
    /// What conveyors add to the velocity of the second surface against the first.
    pub surface_velocity: Vec3,
    /// The result: the sum of its normal impulses.
    pub impulse: f64,
}

impl ImpactContact {
    pub fn center(&self) -> Vec3 {
        self.manifold.points.iter().map(|point| point.position).sum::<Vec3>() / self.manifold.points.len() as f64
    }
}

/// The rows of one contact: a normal row for each point, and two friction rows at the centre of the points.
struct ContactRows {
    normal: Range<usize>,
    friction: Range<usize>,
}

struct Outcome {
    /// The total of each row.
    impulses: Vec<f64>,
    /// The energy that the compression took.
    absorbed: f64,
    /// The fraction of the bodies' excess energy that the expansion took out.
    repaid: f64,
}

struct Impact<'a> {
    system: RowSystem,
    contacts: &'a [ImpactContact],
    spans: Vec<ContactRows>,
    /// The rate that each row of a joint had before the impact. Its work is measured against that, so that a motor may
    /// drive the impact. The same goes for the rate at which a conveyor drags a row of friction.
    held_rates: Vec<f64>,
    /// The rows of the mechanisms that ought to do no work at all.
    passive_rows: Vec<Range<usize>>,
}

/// Applies the impact to the bodies' velocities, and sets each contact's `impulse`. `step` is the time over which a
/// joint's `max_force` can resist. An elastic impact also takes out some of the `excess` energy that the bodies have
/// gained by error, and returns which fraction of it.
pub fn resolve(
    contacts: &mut [ImpactContact],
    mechanisms: &mut [&mut Mechanism],
    bodies: &mut [Body],
    excess: f64,
    step: f64,
) -> f64 {
    let (mut rows, mut bounds, mut groups) = (Rows::for_joints(contacts.len()), Vec::new(), Vec::new());
    let starts: Vec<usize> = mechanisms
        .iter()
        .map(|mechanism| mechanism.write_impact_rows(bodies, step, &mut rows, &mut bounds, &mut groups))
        .collect();
    let (mut spans, joint_rows) = (Vec::new(), bounds.len());
    let ends = starts.iter().skip(1).chain([&joint_rows]);
    let passive = mechanisms.iter().zip(starts.iter().zip(ends)).filter(|(mechanism, _)| mechanism.is_conservative());
    let passive_rows = passive.map(|(_, (&start, &end))| start..end).collect();
    for contact in contacts.iter() {
        let mut push = |point: Vec3, direction: Vec3, [low, high]: [f64; 2]| {
            let term = |body: usize, linear: Vec3| JacobianTerm {
                body,
                linear,
                angular: (point - bodies[body].position).cross(&linear),
            };
            let row =
                Row { target: RowTarget::Velocity(0.0), group: CapGroup::Force, ..Row::uncapped(Softness::Rigid) };
            rows.push(row, [term(contact.bodies[0], -direction), term(contact.bodies[1], direction)]);
            bounds.push(RowBounds { low, high, compliance: 0.0, cap: f64::INFINITY });
            bounds.len()
        };
        let middle = contact
            .manifold
            .points
            .iter()
            .fold(0, |_, point| push(point.position, contact.manifold.normal, [0.0, f64::INFINITY]));
        let tangents = perpendiculars(contact.manifold.normal).into_iter().filter(|_| contact.friction > 0.0);
        let end = tangents.fold(middle, |_, tangent| {
            push(contact.center(), tangent, [0.0 - contact.surface_velocity.dot(&tangent); 2])
        });
        groups.extend((end > middle).then_some(middle..end));
        spans.push(ContactRows { normal: middle - contact.manifold.points.len()..middle, friction: middle..end });
    }
    let mut system = RowSystem::new(rows, groups, bodies);
    for (row, bound) in bounds.into_iter().enumerate() {
        system.bounds[row] =
            RowBounds { compliance: IMPACT_RELATIVE_COMPLIANCE * system.matrix.masses[row].inv_effective, ..bound };
    }
    let mut impact = Impact { system, contacts, spans, held_rates: Vec::new(), passive_rows };
    if joint_rows > 0 {
        impact.held_rates = impact.rates(bodies);
        impact.held_rates.truncate(joint_rows);
    }
    if impact.contacts.iter().any(|contact| contact.surface_velocity != Vec3::zeros()) {
        impact.held_rates.extend(impact.system.bounds[joint_rows..].iter().map(|bounds| bounds.low));
    }
    let (totals, repaid) = impact.solve(excess, bodies);
    let sums: Vec<f64> = impact.spans.iter().map(|span| totals[span.normal.clone()].iter().sum()).collect();
    contacts.iter_mut().zip(sums).for_each(|(contact, sum)| contact.impulse = sum);
    mechanisms.iter_mut().zip(starts).for_each(|(mechanism, start)| mechanism.record_impact(&totals[start..], step));
    repaid
}

impl Impact<'_> {
    fn rates(&mut self, bodies: &[Body]) -> Vec<f64> {
        self.system.update_rates(bodies);
        let held = self.held_rates.iter().chain(std::iter::repeat(&0.0));
        self.system.rates.iter().zip(held).map(|(rate, held)| rate - held).collect()
    }

    /// Applies the `given` impulses, and solves for the further impulses that satisfy all rows. Returns the sum of both
    /// for each row.
    fn solve_phase(&mut self, given: &[f64], has_friction: bool, bodies: &mut [Body]) -> Vec<f64> {
        given.iter().enumerate().for_each(|(row, &impulse)| self.system.apply_impulse(row, impulse, bodies));
        self.system.impulses.fill(0.0);
        for round in 0..FRICTION_ROUNDS {
            let mut has_changed = round == 0;
            for (contact, span) in self.contacts.iter().zip(&self.spans).filter(|(_, span)| !span.friction.is_empty()) {
                let load: f64 = span.normal.clone().map(|row| given[row] + self.system.impulses[row]).sum();
                let (cap, bound) = (
                    if has_friction { contact.friction * load.max(0.0) } else { 0.0 },
                    &mut self.system.bounds[span.friction.start],
                );
                has_changed |= (cap - bound.cap).abs() > FRICTION_TOLERANCE * cap;
                bound.cap = cap;
            }
            if !has_changed {
                break;
            }
            self.system.solve(bodies);
        }
        given.iter().zip(&self.system.impulses).map(|(given, found)| given + found).collect()
    }

    fn undo_impulses(&mut self, impulses: &mut [f64], share: f64, bodies: &mut [Body]) {
        for (row, impulse) in impulses.iter_mut().enumerate() {
            self.system.apply_impulse(row, -share * *impulse, bodies);
            *impulse *= 1.0 - share;
        }
    }

    /// Scales `impulses` until their work is what `wanted` makes of the work that they do now, and returns it.
    ///
    /// An impulse P does the work P·(w₀ + w₁)/2, where w₀ and w₁ are its row's rates before and after. So a multiple s
    /// of all impulses does s·slope + s²·curve/2, with slope = Σ P·w₀ and curve = Σ P·(w₁ − w₀).
    fn set_work(
        &mut self,
        impulses: &mut [f64],
        before: &[f64],
        bodies: &mut [Body],
        wanted: impl FnOnce(f64) -> f64,
    ) -> f64 {
        let slope = dot(impulses, before);
        let curve = dot(impulses, &self.rates(bodies)) - slope;
        let (work, wanted) = (slope + 0.5 * curve, wanted(slope + 0.5 * curve));
        if wanted != work {
            let scale = ((slope * slope + 2.0 * curve * wanted).sqrt() - slope) / curve;
            let scale = if scale.is_nan() { 0.0 } else { scale.clamp(0.0, 1.0 + MAX_REPAID_FRACTION) };
            self.undo_impulses(impulses, 1.0 - scale, bodies);
        }
        wanted
    }

    /// Returns each row's total impulse, and the fraction of `excess` that the impact took out.
    ///
    /// In the middle of a drift the velocities are not quite tangent to the joints, whose impulses then do a little
    /// work. Where joints lock against the contact, that work has no bound. The impact is then solved again, and only
    /// motors may add energy.
    fn solve(&mut self, excess: f64, bodies: &mut [Body]) -> (Vec<f64>, f64) {
        let mut outcome = self.compress_and_expand(excess, bodies);
        let is_undriven = |row: &Row| matches!(row.target, RowTarget::Position { .. });
        let rows = &self.system.rows.rows;
        let undriven: Vec<usize> = (0..self.held_rates.len()).filter(|&row| is_undriven(&rows[row])).collect();
        let work: f64 = undriven.iter().map(|&row| outcome.impulses[row] * self.held_rates[row]).sum();
        if work > MAX_JOINT_WORK_FRACTION * outcome.absorbed {
            self.undo_impulses(&mut outcome.impulses, 1.0, bodies);
            undriven.into_iter().for_each(|row| self.held_rates[row] = 0.0);
            outcome = self.compress_and_expand(excess, bodies);
        }
        (outcome.impulses, outcome.repaid)
    }

    /// Runs both phases. Friction and restitution together can create energy, so the expansion may do no more work than
    /// the compression absorbed.
    fn compress_and_expand(&mut self, excess: f64, bodies: &mut [Body]) -> Outcome {
        let (before, mut given) = (self.rates(bodies), vec![0.0; self.system.bounds.len()]);
        let mut compression = self.solve_phase(&given, true, bodies);
        if dot(&compression, &before) + dot(&compression, &self.rates(bodies)) > 0.0 {
            self.undo_impulses(&mut compression, 1.0, bodies);
            compression = self.solve_phase(&given, false, bodies);
        }
        let lost = -self.set_work(&mut compression, &before, bodies, |work| work.min(0.0));
        if self.contacts.iter().all(|contact| contact.restitution == 0.0) {
            return Outcome { impulses: compression, absorbed: lost, repaid: 0.0 };
        }
        let between = self.rates(bodies);
        for (contact, span) in self.contacts.iter().zip(&self.spans) {
            span.normal.clone().for_each(|row| given[row] = contact.restitution * compression[row]);
        }
        let mut expansion = self.solve_phase(&given, true, bodies);
        let passive_rows = self.passive_rows.iter().flat_map(Range::clone);
        let excess =
            excess + passive_rows.map(|row| (compression[row] + expansion[row]) * self.held_rates[row]).sum::<f64>();
        let (is_elastic, mut repaid) = (self.contacts.iter().any(|contact| contact.restitution >= 1.0), 0.0);
        self.set_work(&mut expansion, &between, bodies, |work| {
            let work = if work <= lost * (1.0 + IMPACT_WORK_TOLERANCE) { work } else { lost };
            if is_elastic && excess != 0.0 {
                repaid = (MAX_REPAID_FRACTION * work.max(0.0) / excess.abs()).min(1.0);
            }
            work - repaid * excess
        });
        let impulses = compression.iter().zip(expansion).map(|(first, second)| first + second).collect();
        Outcome { impulses, absorbed: lost, repaid }
    }
}

#[cfg(test)]
mod tests {
    use super::{ImpactContact, resolve};
    use crate::base::math::{Mat3, Vec3};
    use crate::collision::{ContactPoint, RawManifold};
    use crate::dynamics::rigid::Body;
    use crate::dynamics::testing::Random;

    /// Resolves an impact between two bodies, and returns its normal impulse.
    fn collide(bodies: &mut [Body; 2], points: &[Vec3], normal: Vec3, restitution: f64, friction: f64) -> f64 {
        let points = points.iter().map(|&position| ContactPoint { position, separation: 0.0 }).collect();
        let mut contacts = [ImpactContact {
            pair: 0,
            bodies: [0, 1],
            manifold: RawManifold { normal, points, rolling_radii: None },
            approach_speed: 0.0,
            restitution_threshold: 0.0,
            restitution,
            friction,
            surface_velocity: Vec3::zeros(),
            impulse: 0.0,
        }];
        resolve(&mut contacts, &mut [], bodies, 0.0, 1.0 / 240.0);
        contacts[0].impulse
    }

    fn approach_speed(bodies: &[Body; 2], point: Vec3, normal: Vec3) -> f64 {
        let [a, b] = bodies.each_ref().map(|body| body.velocity_at(point - body.position));
        (a - b).dot(&normal)
    }

    /// Two bodies, and a point and a normal along which they approach.
    fn approaching(random: &mut Random) -> ([Body; 2], Vec3, Vec3) {
        let (bodies, point, normal) = ([random.body(), random.body()], random.vector(), random.vector().normalize());
        let sign = approach_speed(&bodies, point, normal).signum();
        (bodies, point, normal * sign)
    }

    /// The total linear momentum, and the total angular momentum about the origin.
    fn momenta(bodies: &[Body; 2]) -> [Vec3; 2] {
        let linear = |body: &Body| body.velocity / body.inv_mass.x;
        let angular = |body: &Body| {
            body.position.cross(&linear(body)) + body.inv_inertia.try_inverse().unwrap() * body.angular_velocity
        };
        [bodies.iter().map(linear).sum(), bodies.iter().map(angular).sum()]
    }

    #[test]
    fn the_impulse_follows_poissons_law() {
        let mut random = Random::new(1);
        for restitution in [0.0, 0.3, 0.8, 1.0].repeat(10) {
            let (mut bodies, point, normal) = approaching(&mut random);
            let inv_mass = |body: &Body| {
                let lever = (point - body.position).cross(&normal);
                body.inv_mass.x + lever.dot(&(body.inv_inertia * lever))
            };
            let before = approach_speed(&bodies, point, normal);
            let compression = before / bodies.iter().map(inv_mass).sum::<f64>();
            let impulse = collide(&mut bodies, &[point], normal, restitution, 0.0);
            assert!((impulse - (1.0 + restitution) * compression).abs() < 1e-8);
            assert!((approach_speed(&bodies, point, normal) + restitution * before).abs() < 1e-8);
        }
    }

    #[test]
    fn an_impact_with_friction_stops_the_approach_keeps_momentum_and_gains_no_energy() {
        let mut random = Random::new(2);
        let energy = |bodies: &[Body; 2]| bodies.iter().map(Body::kinetic_energy).sum::<f64>();
        for restitution in [0.0, 0.5, 1.0].repeat(50) {
            let (before, point, normal) = approaching(&mut random);
            let mut after = before.clone();
            collide(&mut after, &[point], normal, restitution, random.between(0.0, 1.5));
            assert!(approach_speed(&after, point, normal) < 1e-8);
            for (before, after) in momenta(&before).into_iter().zip(momenta(&after)) {
                assert!((after - before).norm() < 1e-12);
            }
            assert!(energy(&after) <= energy(&before) * (1.0 + 1e-9));
        }
    }

    #[test]
    fn a_flat_landing_on_four_corners_starts_no_rotation() {
        let mut bodies = [Body::point_mass(f64::INFINITY, false), Body::point_mass(1.0, false)];
        (bodies[1].position, bodies[1].velocity) = (Vec3::y() * 0.5, Vec3::y() * -2.0);
        bodies[1].inv_inertia = Mat3::from_diagonal_element(6.0);
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, z)| Vec3::new(x, 0.0, z));
        let impulse = collide(&mut bodies, &corners, Vec3::y(), 0.5, 0.4);
        assert!((impulse - 3.0).abs() < 1e-6, "the impulse is {impulse}");
        assert!((bodies[1].velocity - Vec3::y()).norm() < 1e-6);
        assert!(bodies[1].angular_velocity.norm() < 1e-4, "it rotates at {}", bodies[1].angular_velocity);
    }
}
