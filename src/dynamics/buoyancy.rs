//! Lift and drag. Lift is a kick at both ends of each step, like a spring's, so a float keeps its energy.

use super::body::Body;
use super::soft::{Member, Swarm};
use super::springs::Half;
use crate::math::Vec3;
use crate::world::{Afloat, Grain, Lift, World};

pub struct Float<'a> {
    pub slot: usize,
    afloat: Afloat<'a>,
    lift: Option<Lift>,
    /// The parts of its speed and spin that drag takes in half a step, and what that comes to as the half begins.
    parts: [f64; 2],
    dragged: [Vec3; 2],
}

/// Drag follows the trapezoid rule: explicit in the first half, and implicit in the second, once contacts and joints have
/// had their say. So both terminal speeds and forces at rest are exact.
impl<'a> Float<'a> {
    pub fn new(slot: usize, afloat: Afloat<'a>) -> Self {
        Self { slot, afloat, lift: None, parts: [0.0; 2], dragged: Default::default() }
    }

    /// Before the half kick.
    pub fn measure(&mut self, body: &Body, half: Half, step: f64) {
        self.lift.take_if(|_| half == Half::Second);
        let lift = self.lift.get_or_insert_with(|| self.afloat.rigid_lift(body.pose()));
        self.parts = self.afloat.drag(lift).map(|rate| (0.5 * step * rate).min(1.0));
        let flow =
            self.afloat.fluid.flow.zip_map(&body.inverse_mass, |flow, inverse| if inverse > 0.0 { flow } else { 0.0 });
        let own = if half == Half::First { [body.speed, body.spin] } else { Default::default() };
        self.dragged = [(flow - own[0]) * self.parts[0], -own[1] * self.parts[1]];
    }

    pub fn push(&self, body: &mut Body, step: f64) {
        let Lift { force, torque, .. } = self.lift.unwrap_or_default();
        body.speed += force.component_mul(&body.inverse_mass) * (0.5 * step) + self.dragged[0];
        body.spin += body.inverse_inertia * torque * (body.half_decay[1].gain) + self.dragged[1];
    }

    pub fn close(&self, body: &mut Body) {
        body.speed /= 1.0 + self.parts[0];
        body.spin /= 1.0 + self.parts[1];
    }
}

/// Half a step for the soft volumes that enclose something, which feel lift and drag as if they were rigid.
pub fn lift_swarm(swarm: &mut Swarm, world: &World, half: Half, step: f64) {
    for number in 0..swarm.members.len() {
        let (member, duration) = (&swarm.members[number], 0.5 * step);
        let Some(afloat) = world.afloat(member.volume).filter(|_| member.is_dynamic && !member.volume.is_thin()) else {
            continue;
        };
        let (range, mass) = (member.range.clone(), member.volume.mass());
        let [centre, speed] = [&swarm.places, &swarm.speeds].map(|all| swarm.mean(all, range.clone(), mass));
        let lift = afloat.vertex_lift(|own| swarm.places.get(range.start + own), centre);
        if lift.immersion.volume <= 0.0 {
            continue;
        }
        let inverse = swarm.inverse_inertia(range.clone(), centre);
        let spin = inverse * swarm.angular_momentum(range.clone(), centre);
        let (parts, kicks) =
            (afloat.drag(&lift).map(|rate| (duration * rate).min(1.0)), [lift.force / mass, inverse * lift.torque]);
        let gain = |kind: usize, against: Vec3| {
            (kicks[kind] * duration - against * parts[kind]) / if half == Half::First { 1.0 } else { 1.0 + parts[kind] }
        };
        let (linear, angular) = (gain(0, speed - afloat.fluid.flow), gain(1, spin));
        for index in range {
            let gain = swarm.allowed(linear + angular.cross(&(swarm.places.get(index) - centre)));
            swarm.speeds.add(index, gain);
        }
    }
}

/// A sheet, a rope or particles in a fluid. Each vertex feels its own lift and drag, in each inner step.
pub struct Wader<'a> {
    member: usize,
    afloat: Afloat<'a>,
    grain: Grain,
    viscosity: f64,
    /// The steps per second that it needs.
    pub pace: f64,
    /// In m³ for each vertex; empty until it is measured.
    displaced: Vec<f64>,
}

impl<'a> Wader<'a> {
    pub fn all_in(swarm: &Swarm<'a>, world: &'a World) -> Vec<Self> {
        let wader = |(index, member): (usize, &Member<'a>)| {
            let afloat = world.afloat(member.volume).filter(|_| member.is_dynamic && member.volume.is_thin())?;
            Some(Self {
                member: index,
                grain: member.volume.grain(),
                viscosity: afloat.viscosity()[0],
                pace: afloat.pace(),
                afloat,
                displaced: Vec::new(),
            })
        };
        swarm.members.iter().enumerate().filter_map(wader).collect()
    }

    /// As for a [`Float`], drag is explicit in the first half, which must come before all other kicks, and implicit in the
    /// second, which must come after them.
    pub fn kick(&mut self, swarm: &mut Swarm, half: Half, duration: f64) {
        let Some(line) = self.afloat.line(0) else { return };
        let Member { range, .. } = &swarm.members[self.member];
        if half == Half::Second || self.displaced.is_empty() {
            self.displaced.clear();
            self.displaced
                .extend(range.clone().map(|index| self.grain.displaced(-line.height_of(swarm.places.get(index)))));
        }
        let (up, flow) = (swarm.allowed(self.afloat.upthrust(&line)), swarm.allowed(self.afloat.fluid.flow));
        for (index, displaced) in range.clone().zip(&self.displaced).filter(|(_, displaced)| **displaced > 0.0) {
            let exposure = displaced * swarm.inverse_masses[index] * duration;
            let (part, against) = (self.viscosity * exposure, swarm.speeds.get(index) - flow);
            let gain = match half {
                Half::First => up * exposure / part.max(1.0) - against * part.min(1.0),
                Half::Second => (up * exposure - against * part) / (1.0 + part),
            };
            swarm.speeds.add(index, gain);
        }
    }
}
