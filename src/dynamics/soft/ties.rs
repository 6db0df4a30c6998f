//! Links that end on soft volumes.
//!
//! A vertex that is simply glued to scenery is a pin, whose speed is set. For any other link the vertices that it holds
//! become a small body, a bead, and the link is solved by the same rows as between rigid volumes.

use super::super::LinkReport;
use super::super::body::Body;
use super::super::joints::{self, Anchor, Joint, Mechanism};
use super::super::springs::Half;
use super::beads::Bead;
use super::holds::{Hold, Stringer};
use super::swarm::{Member, Swarm};
use crate::math::Vec3;
use crate::world::{End, Handle, Link, LinkKind, World};
use std::collections::BTreeMap;

struct Pin {
    link: Handle,
    vertex: usize,
    to: Anchor,
    impulse: Vec3,
}

/// Where beads have vertices in common, links other than springs are solved so many times over.
const CROWDED_ROUNDS: usize = 8;

#[derive(Default)]
pub struct Ties {
    pins: Vec<Pin>,
    beads: Vec<Bead>,
    is_crowded: bool,
    steered: Vec<(usize, Vec3)>,
    mechanisms: Vec<Mechanism>,
    /// The vertex that the mouse holds, where it wants it, and the part of the gap that it closes in a second.
    hand: Option<(usize, Vec3, f64)>,
}

/// How many times heavier a link's volumes are than the bodies that stand for them. An end on a vertex means that alone.
fn heft(link: &Link, anchors: &[Anchor], bodies: &[Body], world: &World) -> f64 {
    let (mut of_bodies, mut of_volumes) = (0.0, 0.0);
    for (end, anchor) in link.all_ends().into_iter().zip(anchors).filter(|(_, anchor)| bodies[anchor.body].is_dynamic())
    {
        let (own, whole) = (bodies[anchor.body].inverse_mass.x, end.volume.map(|volume| &world.volumes[volume]));
        of_bodies += own;
        of_volumes +=
            whole.filter(|whole| whole.is_soft() && end.vertex.is_none()).map_or(own, |whole| 1.0 / whole.mass());
    }
    of_bodies / of_volumes
}

impl Ties {
    /// `bodies` starts with the world. `guest` gives the body of a rigid volume, which it adds if need be.
    pub fn new(
        links: &[Handle],
        world: &World,
        swarm: &mut Swarm,
        bodies: &mut Vec<Body>,
        mut guest: impl FnMut(Handle, &mut Vec<Body>) -> usize,
    ) -> Self {
        let (mut ties, mut stringer) = (Self::default(), Stringer::default());
        let mut joints = stringer.turn_wholes(swarm, world, bodies);
        let holds_of = |link: &Link| -> Vec<_> {
            link.all_ends().into_iter().map(|end| Hold::of(end, link.holds_rotation(), swarm, world)).collect()
        };
        let holds: Vec<_> = links.iter().map(|&link| holds_of(&world.links[link])).collect();
        // A pin cannot share its vertex with a bead.
        let (mut uses, mut has_wide_beads) = (BTreeMap::<usize, u32>::new(), !stringer.beads.is_empty());
        for hold in holds.iter().flatten().flatten() {
            match hold {
                Hold::Vertex(vertex, _) => *uses.entry(*vertex).or_default() += 1,
                Hold::Centre(_) | Hold::Patch(..) => has_wide_beads = true,
            }
        }
        for (&handle, holds) in links.iter().zip(holds) {
            let link = &world.links[handle];
            let mut rigid = |end: End, bodies: &mut Vec<Body>| Anchor {
                body: end.volume.map_or(0, |volume| guest(volume, bodies)),
                local: end.local(world),
            };
            let is_plain =
                matches!(link.kind, LinkKind::Attach) && link.grip.is_stiff && link.grip.max_force.is_infinite();
            let other = link.ends[usize::from(holds[0].is_some())];
            if let [Some(Hold::Vertex(vertex, offset)), None] | [None, Some(Hold::Vertex(vertex, offset))] = holds[..]
                && is_plain
                && !has_wide_beads
                && offset == Vec3::zeros()
                && uses[&vertex] == 1
                && swarm.mobilities[vertex] > 0.0
                && other.volume.is_none_or(|volume| !world.volumes[volume].is_dynamic())
            {
                let to = rigid(other, bodies);
                swarm.places.set(vertex, swarm.allowed(to.locate(bodies).position));
                swarm.mobilities[vertex] = 0.0;
                ties.pins.push(Pin { link: handle, vertex, to, impulse: Vec3::zeros() });
                continue;
            }
            let anchor = |(end, hold): (End, Option<_>)| match hold {
                Some(hold) => stringer.anchor(hold, swarm, bodies),
                None => rigid(end, bodies),
            };
            let anchors: Vec<Anchor> = link.all_ends().into_iter().zip(holds).map(anchor).collect();
            let is_apart = matches!(link.kind, LinkKind::Constraint(_)) || anchors[0].body != anchors[1].body;
            if is_apart && anchors.iter().any(|anchor| bodies[anchor.body].is_dynamic()) {
                let heft = heft(link, &anchors, bodies, world);
                joints.push(Joint::of_link(handle, link, &anchors, &world.settings).tuned_for(heft));
            }
        }
        ties.beads = stringer.beads;
        if let Some((end, goal)) = world.hand {
            let member = swarm.members.iter().find(|member| Some(member.handle) == end.volume);
            let held = member.and_then(|Member { range, volume, .. }| {
                let own = end.vertex.map(|vertex| vertex as usize).or_else(|| volume.nearest_vertex(end.point))?;
                (own < range.len()).then_some(range.start + own)
            });
            ties.hand = held.filter(|&it| swarm.mobilities[it] > 0.0).map(|it| (it, goal, 0.25 / world.settings.dt()));
            ties.hand.iter().for_each(|hand| swarm.mobilities[hand.0] = 0.0);
        }
        for member in &swarm.members {
            let own = member.vertices.steered.iter().filter(|entry| entry.0 < member.range.len());
            ties.steered.extend(own.map(|&(index, speed)| (member.range.start + index, speed)));
        }
        ties.steered.iter().for_each(|entry| swarm.mobilities[entry.0] = 0.0);
        let is_firm = |&link: &Handle| !matches!(world.links[link].kind, LinkKind::Spring(_));
        ties.is_crowded = Bead::share_masses(&mut ties.beads, swarm, bodies) && links.iter().any(is_firm);
        ties.lend(swarm, bodies);
        for group in joints::connected_groups(joints, bodies) {
            ties.mechanisms.push_mut(Mechanism::new(group, bodies, world.settings.dt())).assemble(bodies);
        }
        ties.beads.iter().for_each(|bead| bead.take_pose(swarm, bodies));
        ties
    }

    pub fn has_joints(&self) -> bool {
        !self.mechanisms.is_empty()
    }

    /// The vertices whose speeds are set.
    pub fn held(&self) -> impl Iterator<Item = usize> {
        let steered = self.steered.iter().map(|entry| entry.0);
        self.pins.iter().map(|pin| pin.vertex).chain(steered).chain(self.hand.map(|hand| hand.0))
    }

    /// The steps per second that the links need.
    pub fn pace(&self, bodies: &[Body]) -> f64 {
        self.mechanisms.iter().map(|mechanism| mechanism.pace(bodies)).fold(0.0, f64::max)
    }

    fn lend(&mut self, swarm: &Swarm, bodies: &mut [Body]) {
        for bead in &mut self.beads {
            bead.lend_pose(swarm, bodies);
            bead.lend_speeds(swarm, bodies);
        }
    }

    /// After the guests have been copied anew. A light bead may bear a heavy load, so its rows are as stiff as if the
    /// frame were `dt` long.
    pub fn refresh(&mut self, swarm: &Swarm, bodies: &mut [Body], dt: f64) {
        self.lend(swarm, bodies);
        for mechanism in &mut self.mechanisms {
            mechanism.set_frame(dt);
            mechanism.refresh(bodies);
        }
    }

    pub fn hold_pins(&mut self, swarm: &mut Swarm, bodies: &[Body], half: Half, step: f64) {
        for Pin { vertex, to, impulse, .. } in &mut self.pins {
            let speed = swarm.allowed(match half {
                Half::First => {
                    (bodies[to.body].motion().after(step).pose.apply(to.local) - swarm.places.get(*vertex)) / step
                }
                Half::Second => to.locate(bodies).speed,
            });
            *impulse += (speed - swarm.speeds.get(*vertex)) * swarm.masses[*vertex];
            swarm.speeds.set(*vertex, speed);
        }
        self.steered.iter().for_each(|&(vertex, speed)| swarm.speeds.set(vertex, swarm.allowed(speed)));
        if let Some((vertex, goal, rate)) = self.hand {
            swarm.speeds.set(vertex, swarm.allowed(goal - swarm.places.get(vertex)) * rate);
        }
    }

    pub fn solve(&mut self, swarm: &mut Swarm, bodies: &mut [Body], half: Half, step: f64) {
        self.hold_pins(swarm, bodies, half, step);
        self.lend(swarm, bodies);
        for mechanism in &mut self.mechanisms {
            mechanism.open(bodies, half, step);
        }
        for round in 0..if self.is_crowded { CROWDED_ROUNDS } else { 1 } {
            if round > 0 {
                self.beads.iter_mut().for_each(|bead| bead.lend_speeds(swarm, bodies));
            }
            self.mechanisms.iter_mut().for_each(|mechanism| mechanism.solve(bodies, half, step));
            self.beads.iter().for_each(|bead| bead.take_speeds(swarm, bodies));
        }
        self.mechanisms.iter_mut().for_each(|mechanism| mechanism.close(step));
        for bead in self.beads.iter_mut().filter(|bead| half == Half::First && bead.turns()) {
            bead.lend_speeds(swarm, bodies);
            bead.keep_shape(swarm, step);
            // A strand cannot tell how it is twisted, so its body remembers that.
            bodies[bead.body].drift(step);
        }
    }

    pub fn reports(&self) -> impl Iterator<Item = LinkReport> {
        let pins = self.pins.iter().map(|pin| LinkReport {
            link: pin.link,
            impulse: pin.impulse,
            turned: None,
            tally: None,
            is_overloaded: false,
        });
        pins.chain(self.mechanisms.iter().flat_map(Mechanism::reports))
    }
}
