//! The solver. It copies the volumes into arrays of its own, steps them, and writes the result back.
//!
//! A step is a half kick, a drift and a half kick. Joints and resting contacts correct the speeds after each kick, and
//! impacts happen within the drift.

mod body;
mod buoyancy;
mod contacts;
mod drift;
mod fields;
mod impact;
mod joints;
mod limits;
mod outcome;
mod pace;
mod roll;
mod roll_call;
mod sleep;
mod soft;
mod springs;
mod tumbling;

pub use fields::{Sampler, has_closure_fields, wake_in_fields};
pub use limits::{apply_dynamic_limits, apply_geometric_limits, apply_hand, apply_tethers};
use outcome::LinkReport;
pub use outcome::{BlowUp, Outcome};

use crate::collision::Collisions;
use crate::interrupt::{Interrupt, Interrupted};
use crate::parallel;
use crate::world::{End, Link, LinkKind, Switch, World};
use body::Body;
use buoyancy::Float;
use contacts::ContactSolver;
use drift::{Agenda, Watch};
use joints::{Anchor, Joint, Mechanism};
use pace::{MAX_JOINT_STEPS, MAX_STEPS, Pace};
use roll::Roll;
use roll_call::Duty;
use smallvec::SmallVec;
use soft::{Island, Moved, Spares, Supports};
use springs::{Half, SpringLink};

/// Rounds in which joints and the contacts of their bodies take turns.
const COUPLED_ROUNDS: usize = 3;

/// What the solver keeps from frame to frame.
#[derive(Clone, Default)]
pub struct Memory {
    pace: Pace,
    contacts: ContactSolver,
    supports: Supports,
    roll: Roll,
    spares: Spares,
}

impl Memory {
    /// Takes in what has changed in the world. It must be called before any volume is let lie.
    pub fn catch_up(&mut self, world: &World) {
        self.roll.catch_up(world);
        self.spares.forget_disturbed(world);
    }

    /// The slots of the rigid volumes that move by the laws.
    pub fn awake(&self) -> &[usize] {
        &self.roll.awake
    }

    /// Takes from an outcome that was committed what the next frame can use again.
    pub fn keep(&mut self, outcome: Outcome) {
        (self.roll.bodies, self.roll.awake, self.spares) = (outcome.bodies, outcome.awake, outcome.spares);
    }
}

pub struct Solver<'a> {
    world: &'a World,
    collisions: &'a mut Collisions,
    contacts: &'a mut ContactSolver,
    pace: &'a mut Pace,
    /// By slot, and last of all the world itself.
    bodies: Vec<Body>,
    awake: Vec<usize>,
    /// The scenery that trajectories move.
    driven: Vec<usize>,
    /// Whether any body that is or was awake has a limit on its speeds.
    has_limits: bool,
    islands: Vec<Island<'a>>,
    supports: &'a mut Supports,
    springs: Vec<SpringLink>,
    floats: Vec<Float<'a>>,
    mechanisms: Vec<Mechanism>,
    mechanism_of: Vec<Option<usize>>,

    /// The pairs that take part, and what each pair's part is.
    pairs: Vec<usize>,
    duties: Vec<Duty>,
    lively: Vec<usize>,
    watches: Vec<Watch>,
    agenda: Agenda,
    /// For each body: how far any of its surface may have travelled in this frame, and how far it can before the broad
    /// phase must hear of it.
    odometers: Vec<f64>,
    leashes: Vec<f64>,

    dt: f64,
    /// At the start of the present step.
    time: f64,
    step: f64,
    steps_per_substep: u32,
}

impl<'a> Solver<'a> {
    /// The collisions and the memory must have caught up with the world.
    pub fn begin(
        world: &'a World,
        collisions: &'a mut Collisions,
        Memory { pace, contacts, supports, roll, spares }: &'a mut Memory,
    ) -> Self {
        let (dt, count) = (world.settings.dt(), world.volumes.slot_count() + 1);
        let (bodies, active) = (std::mem::take(&mut roll.bodies), || world.volumes.active_slots());
        let mut solver = Self {
            world,
            collisions,
            contacts,
            pace,
            awake: std::mem::take(&mut roll.awake),
            driven: active().filter(|&slot| bodies[slot].is_driven).collect(),
            has_limits: false,
            islands: Vec::new(),
            supports,
            bodies,
            springs: Vec::new(),
            floats: Vec::new(),
            mechanisms: Vec::new(),
            mechanism_of: vec![None; count],
            pairs: Vec::new(),
            duties: Vec::new(),
            lively: Vec::new(),
            watches: Vec::new(),
            agenda: Agenda::default(),
            odometers: vec![0.0; count],
            leashes: vec![0.0; count],
            dt,
            time: world.settings.time(),
            step: dt / f64::from(world.settings.substeps),
            steps_per_substep: 1,
        };
        solver.gather_soft(std::mem::take(spares));
        solver.gather_links();
        solver.gather_floats();
        solver.gather_pairs();
        solver
    }

    /// The ends of a link that acts between rigid volumes.
    fn ends_of(&self, link: &Link) -> Option<SmallVec<[Anchor; 2]>> {
        let anchor = |end: End| Anchor {
            body: end.volume.map_or(self.bodies.len() - 1, |volume| volume.slot as usize),
            local: end.local(self.world),
        };
        (link.acts(&self.world.settings) && !link.ends_on_soft(self.world))
            .then(|| link.all_ends().into_iter().map(anchor).collect())
    }

    /// Whether a body moves, or a script has changed it.
    fn is_stirred(&self, slot: usize) -> bool {
        self.bodies[slot].is_moving() || self.world.volumes.at(slot).is_some_and(|(_, volume)| volume.is_disturbed)
    }

    fn gather_links(&mut self) {
        let (mut springs, mut joints) = (Vec::new(), Vec::new());
        for (handle, link) in self.world.links.iter() {
            let Some(ends) =
                self.ends_of(link).filter(|ends| ends.iter().any(|end| self.bodies[end.body].is_dynamic()))
            else {
                continue;
            };
            if ends.iter().any(|end| self.is_stirred(end.body)) {
                ends.iter().for_each(|end| self.wake(end.body));
            }
            match link.kind {
                LinkKind::Spring(spring) => springs.push(SpringLink::new(handle, [ends[0], ends[1]], spring)),
                _ => joints.push(Joint::of_link(handle, link, &ends, &self.world.settings)),
            }
        }
        for (handle, volume) in self
            .world
            .volumes
            .active()
            .filter(|(_, volume)| volume.torsion.is_some() && volume.is_dynamic() && !volume.is_soft())
        {
            joints.extend(
                volume.torsion.map(|torsion| Joint::of_torsion(&torsion, handle.slot as usize, self.bodies.len() - 1)),
            );
        }
        let stiff;
        (self.springs, stiff) = springs::split_stiff(springs, &self.bodies, self.step);
        joints.extend(stiff.into_iter().map(Joint::from));
        for joints in joints::connected_groups(joints, &self.bodies) {
            let mut mechanism = Mechanism::new(joints, &self.bodies, self.dt);
            mechanism.bodies().for_each(|slot| self.mechanism_of[slot] = Some(self.mechanisms.len()));
            if mechanism.is_awake(&self.bodies) && self.world.settings.is_on(Switch::Dynamic) {
                mechanism.assemble(&mut self.bodies);
                self.pace.note(mechanism.pace(&self.bodies));
            }
            self.mechanisms.push(mechanism);
        }
    }

    fn gather_floats(&mut self) {
        let world = self.world;
        for (handle, volume) in
            world.volumes.active().filter(|(_, volume)| volume.buoyancy.is_some() && volume.is_dynamic())
        {
            let Some(afloat) = world.afloat(volume) else { continue };
            let wades = volume.is_soft() && volume.is_thin();
            self.pace.note(if volume.rest.is_asleep || wades { 0.0 } else { afloat.pace() });
            self.floats.extend((!volume.is_soft()).then(|| Float::new(handle.slot as usize, afloat)));
        }
    }

    fn gather_pairs(&mut self) {
        // Soft and rigid volumes hear of each other once a step.
        let is_mixed = !self.islands.is_empty() && self.bodies.iter().any(Body::is_dynamic);
        let (load, dt) = (self.enlist_all().or(is_mixed.then_some(0.0)), self.dt);
        let contact_rate = load.map_or(0.0, |load| pace::for_contact(load, dt));
        let rate = self.pace.rate().min(MAX_JOINT_STEPS / dt).max(contact_rate);
        self.pace.next_frame();
        self.contacts.begin(&self.bodies, &self.awake, self.step);
        self.refine((rate * self.step - 1e-6).ceil());
        self.assign_all();
    }

    /// Makes the step `factor` times shorter, as far as is allowed. Returns the factor that it took.
    fn refine(&mut self, factor: f64) -> u32 {
        let factor = (factor as u32).min(MAX_STEPS / (self.steps_per_substep * self.world.settings.substeps)).max(1);
        self.steps_per_substep *= factor;
        self.step /= f64::from(factor);
        self.awake.sort();
        let limited = parallel::map_chosen(&mut self.bodies, &self.awake, |_, body| {
            body.set_step(self.step);
            body.is_limited()
        });
        self.has_limits = limited.contains(&true);
        self.mechanisms
            .iter_mut()
            .filter(|mechanism| mechanism.is_awake(&self.bodies))
            .for_each(|mechanism| mechanism.refresh(&self.bodies));
        self.contacts.set_step(self.step);
        factor
    }

    /// One of the frame's `dynamic` substeps.
    pub fn advance(&mut self, interrupt: &Interrupt) -> Result<(), Interrupted> {
        let (mut steps_left, end) = (self.steps_per_substep, self.world.settings.time() + self.dt);
        while steps_left > 0 && !(self.awake.is_empty() && self.driven.is_empty() && self.islands.is_empty()) {
            interrupt.check()?;
            let unheld = self.step_soft(interrupt)?;
            self.half_step(Half::First);
            self.drift();
            self.half_step(Half::Second);
            self.note_supports(unheld);
            self.time += self.step;
            steps_left -= 1;

            let rate = self
                .mechanisms
                .iter()
                .filter(|mechanism| mechanism.is_awake(&self.bodies))
                .map(|mechanism| mechanism.pace(&self.bodies))
                .fold(0.0, f64::max);
            self.pace.note(rate);
            let rate = rate.min(MAX_JOINT_STEPS / self.dt);
            if rate * self.step > 1.4 {
                steps_left *= self.refine((rate * self.step).ceil());
            }
            if end - self.time > 0.5 * self.step {
                self.reassign(end - self.time);
            }
        }
        Ok(())
    }

    fn half_step(&mut self, half: Half) {
        self.awake.sort();
        let Self { bodies, awake, springs, floats, mechanisms, contacts, step, has_limits, .. } = self;
        let limited = if *has_limits { &awake[..] } else { &[] };
        let mut floats: Vec<_> = floats.iter_mut().filter(|float| bodies[float.slot].is_moving()).collect();
        floats.iter_mut().for_each(|float| float.measure(&bodies[float.slot], half, *step));
        let mut springs: Vec<_> = springs.iter_mut().filter(|spring| spring.is_awake(bodies)).collect();
        springs.iter_mut().for_each(|spring| spring.measure(bodies, half));
        if half == Half::First {
            contacts.warm_start();
        }
        // One pass over the bodies does both, unless something must come between.
        let is_plain = floats.is_empty() && springs.is_empty() && limited.is_empty();
        parallel::map_chosen(bodies, awake, |place, body| {
            body.half_kick();
            if is_plain {
                contacts.push_half(awake[place], body);
            }
        });
        if !is_plain {
            floats.iter().for_each(|float| float.push(&mut bodies[float.slot], *step));
            springs.iter_mut().for_each(|spring| spring.push(bodies, 0.5 * *step));
            parallel::map_chosen(bodies, awake, |place, body| {
                body.obey_limits();
                contacts.push_half(awake[place], body);
            });
        }

        let mut mechanisms: Vec<_> = mechanisms.iter_mut().filter(|mechanism| mechanism.is_awake(bodies)).collect();
        for mechanism in &mut mechanisms {
            mechanism.open(bodies, half, *step);
            mechanism.solve(bodies, half, *step);
        }
        let mut coupled: Vec<_> =
            mechanisms.iter_mut().filter(|mechanism| mechanism.bodies().any(|slot| contacts.holds(slot))).collect();
        let rounds = if contacts.is_empty() {
            0
        } else if coupled.is_empty() {
            1
        } else {
            COUPLED_ROUNDS
        };
        for round in 0..rounds {
            match half {
                Half::First => contacts.solve_biased(bodies, awake),
                Half::Second => contacts.relax(bodies, awake, round == 0, round + 1 == rounds),
            }
            coupled.iter_mut().for_each(|mechanism| mechanism.solve(bodies, half, *step));
        }
        mechanisms.iter_mut().for_each(|mechanism| mechanism.close(*step));
        floats.iter().filter(|_| half == Half::Second).for_each(|float| float.close(&mut bodies[float.slot]));
        limited.iter().for_each(|&slot| bodies[slot].obey_limits());
    }

    pub fn finish(mut self) -> Outcome {
        let seated = self.contacts.seated_pairs();
        self.read_back(&seated);
        self.note_mileages();
        let pairs = self.close_pairs();
        let rests = if self.world.settings.is_on(Switch::Sleep) { self.judge_rest(&pairs) } else { Vec::new() };
        let Self { bodies, awake, springs, mechanisms, islands, .. } = self;
        let springs = springs.iter().filter(|spring| spring.is_awake(&bodies));
        let springs = springs.map(|spring| LinkReport {
            link: spring.link,
            impulse: spring.impulse,
            turned: None,
            tally: None,
            is_overloaded: false,
        });
        let joints = mechanisms.iter().filter(|mechanism| mechanism.is_awake(&bodies)).flat_map(Mechanism::reports);
        let links = springs.chain(joints).chain(islands.iter().flat_map(|island| island.ties.reports())).collect();
        let mut spares = Spares::default();
        let soft = islands.into_iter().map(|island| Moved::new(island, &mut spares)).collect();
        Outcome { links, soft, spares, bodies, awake, rests, pairs }
    }
}
