//! Links that end on soft volumes.
//!
//! A vertex that is simply glued to scenery is a pin, whose speed is set. For any other link the vertex becomes a small body,
//! a bead, and the link is solved by the same rows as between rigid volumes.

use super::super::LinkReport;
use super::super::body::Body;
use super::super::joints::{self, Anchor, Joint, Mechanism};
use super::super::springs::Half;
use super::swarm::Swarm;
use crate::math::Vec3;
use crate::world::{End, Handle, LinkKind, World};
use std::collections::BTreeMap;
use std::ops::Range;

struct Pin {
    link: Handle,
    vertex: usize,
    to: Anchor,
    impulse: Vec3,
}

/// One vertex, or the centre of mass of a whole volume.
struct Bead {
    vertices: Range<usize>,
    body: usize,
    /// Its place and speed as they were lent to the body.
    lent: [Vec3; 2],
}

#[derive(Default)]
pub struct Ties {
    pins: Vec<Pin>,
    beads: Vec<Bead>,
    steered: Vec<(usize, Vec3)>,
    mechanisms: Vec<Mechanism>,
    /// The vertex that the mouse holds, where it wants it, and the part of the gap that it closes in a second.
    hand: Option<(usize, Vec3, f64)>,
}

/// The vertices that an end is on, with its offset from them; `None` unless it is on a member.
fn locate(end: End, swarm: &Swarm) -> Option<(Range<usize>, Vec3)> {
    let member = swarm.members.iter().find(|member| Some(member.handle) == end.volume)?;
    let (vertex, offset) = match end.vertex {
        Some(vertex) => (vertex as usize, Vec3::zeros()),
        None if end.point == Vec3::zeros() => return Some((member.range.clone(), Vec3::zeros())),
        None => member
            .volume
            .nearest_vertex(end.point)
            .map(|vertex| (vertex, member.volume.rotation * (end.point - member.volume.vertex_local(vertex))))?,
    };
    Some((member.range.start + vertex..member.range.start + vertex + 1, offset))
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
        let (mut ties, mut joints, mut bead_of) = (Self::default(), Vec::new(), BTreeMap::new());
        let mut uses = BTreeMap::<usize, u32>::new();
        for (range, _) in
            links.iter().flat_map(|&link| world.links[link].all_ends()).filter_map(|end| locate(end, swarm))
        {
            *uses.entry(if range.len() == 1 { range.start } else { usize::MAX }).or_default() += 1;
        }
        for &handle in links {
            let link = &world.links[handle];
            let ends = link.all_ends();
            let found: Vec<_> = ends.iter().map(|&end| locate(end, swarm)).collect();
            let mut rigid = |end: End, bodies: &mut Vec<Body>| Anchor {
                body: end.volume.map_or(0, |volume| guest(volume, bodies)),
                local: end.local(world),
            };
            let is_plain = matches!(link.kind, LinkKind::Attach)
                && link.grip.is_stiff
                && link.grip.max_force.is_infinite()
                && !uses.contains_key(&usize::MAX);
            if let ([Some((range, offset)), None], other) | ([None, Some((range, offset))], other) =
                (&found[..], link.ends[usize::from(found[0].is_some())])
                && is_plain
                && *offset == Vec3::zeros()
                && uses[&range.start] == 1
                && swarm.mobilities[range.start] > 0.0
                && other.volume.is_none_or(|volume| !world.volumes[volume].is_dynamic())
            {
                let to = rigid(other, bodies);
                swarm.places.set(range.start, swarm.allowed(to.locate(bodies).position));
                swarm.mobilities[range.start] = 0.0;
                ties.pins.push(Pin { link: handle, vertex: range.start, to, impulse: Vec3::zeros() });
                continue;
            }
            let anchors = ends.into_iter().zip(found).map(|(end, found)| match found {
                None => rigid(end, bodies),
                Some((vertices, local)) => {
                    let body = *bead_of.entry((vertices.start, vertices.end)).or_insert_with(|| {
                        let mass = swarm.masses[vertices.clone()].iter().sum::<f64>();
                        bodies.push(Body::bead(
                            if swarm.inverse_masses[vertices.start] > 0.0 { mass } else { f64::INFINITY },
                            swarm.is_planar,
                        ));
                        ties.beads.push(Bead { vertices, body: bodies.len() - 1, lent: Default::default() });
                        bodies.len() - 1
                    });
                    Anchor { body, local }
                }
            });
            let anchors: Vec<Anchor> = anchors.collect();
            let is_apart = matches!(link.kind, LinkKind::Constraint(_)) || anchors[0].body != anchors[1].body;
            if is_apart && anchors.iter().any(|anchor| bodies[anchor.body].is_dynamic()) {
                joints.push(Joint::of_link(handle, link, &anchors, &world.settings));
            }
        }
        if let Some((end, goal)) = world.hand {
            let held = locate(end, swarm).filter(|(range, _)| range.len() == 1 && swarm.mobilities[range.start] > 0.0);
            ties.hand = held.map(|(range, _)| (range.start, goal, 0.25 / world.settings.dt()));
            ties.hand.iter().for_each(|hand| swarm.mobilities[hand.0] = 0.0);
        }
        for member in &swarm.members {
            let own = member.vertices.steered.iter().filter(|entry| entry.0 < member.range.len());
            ties.steered.extend(own.map(|&(index, speed)| (member.range.start + index, speed)));
        }
        ties.steered.iter().for_each(|entry| swarm.mobilities[entry.0] = 0.0);
        ties.lend(swarm, bodies);
        for group in joints::connected_groups(joints, bodies) {
            ties.mechanisms.push_mut(Mechanism::new(group, bodies, world.settings.dt())).assemble(bodies);
        }
        ties.take_back(swarm, bodies);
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
        for Bead { vertices, body, lent } in &mut self.beads {
            let mass: f64 = swarm.masses[vertices.clone()].iter().sum();
            *lent = [&swarm.places, &swarm.speeds]
                .map(|all| vertices.clone().map(|index| all.get(index) * (swarm.masses[index] / mass)).sum());
            [bodies[*body].position, bodies[*body].speed] = *lent;
        }
    }

    fn take_back(&self, swarm: &mut Swarm, bodies: &[Body]) {
        for Bead { vertices, body, lent } in &self.beads {
            for index in vertices.clone() {
                swarm.places.add(index, bodies[*body].position - lent[0]);
                swarm.speeds.add(index, bodies[*body].speed - lent[1]);
            }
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
            mechanism.solve(bodies, half, step);
            mechanism.close(step);
        }
        self.take_back(swarm, bodies);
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
