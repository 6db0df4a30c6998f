//! Balls against the faces, segments and particles of soft volumes.
//!
//! The balls are the vertices of soft volumes, and a few that stand for the corners and edges of each rigid guest, so that
//! what is small or sharp cannot pass between vertices. Each pair is slowed so as just to touch at the end of the step.

use super::super::body::Body;
use super::guests::{Brush, Guest, penalty_gain, travel, with_friction};
use super::swarm::Swarm;
use crate::collision::{Grid, Response};
use crate::geometry::{Extent, Form, Shape};
use crate::math::{Pose, Vec3};
use std::collections::{BTreeMap, BTreeSet};

/// A ball of more than so many spacings in radius is held well enough by the vertices alone.
const BLUNT: f64 = 4.0;
const MOST_PROBES: f64 = 4096.0;
/// The lists are made for at most so many steps, which keeps them short.
const FORESIGHT: f64 = 8.0;
/// A particle minds no more neighbours than this, or thousands that start in one place would make millions of pairs.
const MOST_NEIGHBOURS: usize = 512;

/// A segment or a particle repeats its last corner.
#[derive(Clone, Copy)]
struct Facet {
    corners: [usize; 3],
    member: usize,
}

#[derive(Clone, Copy)]
enum Carrier {
    Vertex { index: usize, member: usize },
    Guest { index: usize, local: Vec3 },
}

#[derive(Clone, Copy)]
struct Ball {
    carrier: Carrier,
    radius: f64,
}

struct Pair {
    ball: Ball,
    facet: Facet,
    rule: Response,
    /// They cannot touch before the clock has passed this.
    clear_until: f64,
}

#[derive(Default)]
pub struct Facets {
    /// For each two members, how they meet, if they do.
    pub rules: Vec<Vec<Option<Response>>>,
    pub brushes: BTreeMap<[usize; 2], Brush>,
    /// For each guest's slot: its balls in its own frame.
    probes: BTreeMap<u32, Vec<(Vec3, f64)>>,
    pairs: Vec<Pair>,
    /// A bound on how far any ball has moved against any facet since the pairs were found, and the most that they allow for.
    clock: f64,
    allowance: f64,
}

fn add_probes(shape: &Shape, pose: &Pose, spacing: f64, probes: &mut Vec<(Vec3, f64)>) {
    let mut along = |[from, to]: [Vec3; 2], pitch: f64, radius: f64| {
        let count = ((to - from).norm() / pitch).ceil().clamp(1.0, MOST_PROBES);
        probes.extend((0..=count as u32).map(|step| (pose.apply(from.lerp(&to, f64::from(step) / count)), radius)));
    };
    match shape.form {
        Form::Ball { radius } | Form::Disc { radius } | Form::Capsule { radius, .. } if radius > BLUNT * spacing => {}
        Form::Ball { radius } | Form::Disc { radius } => probes.push((pose.position, radius)),
        Form::Capsule { radius, length } => {
            along([-0.5, 0.5].map(|end| Vec3::y() * end * length), radius.max(0.5 * spacing), radius)
        }
        Form::Compound(ref parts) => {
            parts.iter().for_each(|part| add_probes(&part.shape, &pose.then(&part.pose), spacing, probes))
        }
        _ => {
            let lattice = shape.lattice();
            let pitch = spacing.max(lattice.spacing * lattice.edges.len() as f64 / MOST_PROBES);
            if lattice.spacing > pitch && lattice.edges.len() < 512 {
                lattice.edges.iter().for_each(|edge| along(edge.map(|end| lattice.points[end as usize]), pitch, 0.0));
            } else {
                probes.extend(lattice.points.iter().map(|&point| (pose.apply(point), 0.0)));
            }
        }
    }
}

/// No more than about one to a cell of half the spacing, or of half the shape's own size, and the outermost first.
fn probes_of(shape: &Shape, spacing: f64) -> Vec<(Vec3, f64)> {
    let (mut probes, mut cells) = (Vec::new(), BTreeSet::new());
    add_probes(shape, &Pose::IDENTITY, spacing, &mut probes);
    probes.sort_by(|a, b| b.0.norm_squared().total_cmp(&a.0.norm_squared()));
    let side = 0.5 * spacing.min(shape.reach);
    probes
        .retain(|(at, radius)| *radius > 0.0 || cells.insert(<[i64; 3]>::from(at.map(|x| (x / side).round() as i64))));
    probes
}

/// The weights of the corners at the point of a triangle that is nearest to `point`, and whether that lies within it.
fn nearest(point: Vec3, corners @ [a, b, c]: [Vec3; 3]) -> (Vec3, bool) {
    let normal = (b - a).cross(&(c - a));
    let weights =
        Vec3::from([[b, c], [c, a], [a, b]].map(|[from, to]| (from - point).cross(&(to - point)).dot(&normal)))
            / normal.norm_squared();
    if weights.iter().all(|&weight| weight >= 0.0) {
        return (weights, true);
    }
    let on_side = |side: usize| {
        let (from, along) = (corners[side], corners[(side + 1) % 3] - corners[side]);
        let part = ((point - from).dot(&along) / (along.norm_squared() + 1e-200)).clamp(0.0, 1.0);
        ((from + along * part - point).norm_squared(), Vec3::ith(side, 1.0 - part) + Vec3::ith((side + 1) % 3, part))
    };
    ([1, 2].map(on_side).into_iter().fold(on_side(0), |best, next| if next.0 < best.0 { next } else { best }).1, false)
}

fn mixed(weights: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    a * weights.x + b * weights.y + c * weights.z
}

impl Ball {
    fn place(&self, swarm: &Swarm, guests: &[Guest], bodies: &[Body]) -> Vec3 {
        match self.carrier {
            Carrier::Vertex { index, .. } => swarm.places.get(index),
            Carrier::Guest { index, local } => bodies[guests[index].body].pose().apply(local),
        }
    }
}

impl Facets {
    pub fn forget(&mut self) {
        self.allowance = -1.0;
    }

    fn balls(&mut self, swarm: &Swarm, guests: &[Guest]) -> Vec<Ball> {
        let mut balls = Vec::new();
        for (number, member) in
            swarm.members.iter().enumerate().filter(|(number, _)| self.rules[*number].iter().any(Option::is_some))
        {
            balls.extend(member.range.clone().map(|index| Ball {
                carrier: Carrier::Vertex { index, member: number },
                radius: member.vertices.radius,
            }));
        }
        for (index, guest) in guests.iter().enumerate().filter(|(_, guest)| !guest.volume.shape.is_plane()) {
            let met = swarm.members.iter().zip(&guest.responses).filter(|(_, response)| **response != Response::None);
            let Some(spacing) = met
                .map(|(member, _)| member.vertices.lattice.spacing)
                .filter(|&spacing| spacing > 0.0)
                .reduce(f64::min)
            else {
                continue;
            };
            let probes =
                self.probes.entry(guest.handle.slot).or_insert_with(|| probes_of(&guest.volume.shape, spacing));
            balls.extend(
                probes.iter().map(|&(local, radius)| Ball { carrier: Carrier::Guest { index, local }, radius }),
            );
        }
        balls
    }

    fn gather(&mut self, swarm: &Swarm, guests: &[Guest], bodies: &[Body], pace: f64) {
        let size = swarm
            .members
            .iter()
            .map(|member| member.vertices.lattice.spacing.max(2.0 * member.vertices.radius))
            .fold(f64::INFINITY, f64::min);
        (self.clock, self.allowance) = (0.0, (FORESIGHT * pace).clamp(0.15 * size, 0.6 * size).max(pace));
        self.pairs.clear();
        let room =
            swarm.places.extent().grown(swarm.members.iter().map(|member| member.vertices.radius).fold(0.0, f64::max));
        let all = self.balls(swarm, guests);
        let boxed = |ball: Ball| {
            (ball, Extent::around(ball.place(swarm, guests, bodies), Vec3::repeat(ball.radius + self.allowance)))
        };
        let (balls, boxes): (Vec<Ball>, Vec<Extent>) =
            all.into_iter().map(boxed).filter(|(_, extent)| extent.overlaps(&room)).unzip();
        if balls.is_empty() {
            return self.allowance = if guests
                .iter()
                .any(|guest| self.probes.get(&guest.handle.slot).is_some_and(|probes| !probes.is_empty()))
            {
                self.allowance
            } else {
                f64::INFINITY
            };
        }
        let grid = Grid::new(boxes, size);
        for (number, member) in swarm.members.iter().enumerate() {
            let (lattice, rest, first) = (&member.vertices.lattice, &member.vertices.softness.rest, member.range.start);
            let faces = lattice
                .triangles
                .iter()
                .enumerate()
                .filter(|(index, _)| lattice.is_whole(*index, &member.torn))
                .map(|entry| *entry.1);
            let segments = lattice
                .edges
                .iter()
                .enumerate()
                .filter(|(index, _)| lattice.is_strand() && member.torn.get(*index) != Some(&true));
            let is_dust = lattice.edges.is_empty();
            let particles = 0..if is_dust && self.rules[number].iter().any(Option::is_some) {
                member.range.len() as u32
            } else {
                0
            };
            let most = if is_dust { MOST_NEIGHBOURS } else { usize::MAX };
            for own in faces.chain(segments.map(|(_, &[a, b])| [a, b, b])).chain(particles.map(|at| [at; 3])) {
                let facet = Facet { corners: own.map(|corner| first + corner as usize), member: number };
                let points = facet.corners.map(|corner| swarm.places.get(corner));
                grid.some_overlapping(&Extent::of(points).grown(member.vertices.radius), most, |found| {
                    let (ball, reach) = (balls[found], balls[found].radius + member.vertices.radius);
                    let rule = match ball.carrier {
                        Carrier::Guest { index, .. } => {
                            Some(guests[index].responses[number]).filter(|&it| it != Response::None && !is_dust)
                        }
                        // Two particles are one pair, and a particle meets a face as a ball.
                        Carrier::Vertex { index, member } if is_dust => self.rules[number][member].filter(|_| {
                            index < facet.corners[0] && swarm.members[member].vertices.lattice.edges.is_empty()
                        }),
                        Carrier::Vertex { index, member } if member == number => {
                            self.rules[number][number].filter(|_| {
                                let at_rest = || (rest[index - first], own.map(|corner| rest[corner as usize]));
                                let is_apart = |(at, corners): (Vec3, [Vec3; 3])| {
                                    (mixed(nearest(at, corners).0, corners) - at).norm() > 1.2 * reach
                                };
                                !facet.corners.contains(&index) && (rest.is_empty() || is_apart(at_rest()))
                            })
                        }
                        Carrier::Vertex { member, .. } => self.rules[number][member],
                    };
                    self.pairs.extend(rule.map(|rule| Pair { ball, facet, rule, clear_until: f64::NEG_INFINITY }));
                });
            }
        }
    }

    /// Changes the speeds so that the coming drift takes no ball into a facet.
    pub fn before_drift(&mut self, swarm: &mut Swarm, guests: &mut [Guest], bodies: &mut [Body], step: f64) {
        if self.allowance == f64::INFINITY {
            return;
        }
        // What all have in common brings none closer.
        let speeds = swarm.speeds.extent();
        let guest_pace = |body: &Body| {
            (body.speed - speeds.centre()).norm() * step + travel(body, step)
                - 1.5 * body.speed.norm() * step * f64::from(body.is_moving())
        };
        let fastest = guests
            .iter()
            .filter(|guest| !guest.responses.is_empty() && !guest.volume.shape.is_plane())
            .map(|guest| guest_pace(&bodies[guest.body]))
            .fold(speeds.radius() * step, f64::max);
        let pace = 1.2 * (fastest + speeds.radius() * step);
        if self.clock + pace > self.allowance {
            self.gather(swarm, guests, bodies, pace);
        }
        let (now, next) = (self.clock, self.clock + pace);
        self.clock = next;
        for round in 0..2 {
            let mut has_struck = false;
            for pair in self
                .pairs
                .iter_mut()
                .filter(|pair| pair.clear_until < next && (round == 0 || matches!(pair.rule, Response::Solid(_))))
            {
                let Some((point, normal, impulse)) = pair.hold_apart(swarm, guests, bodies, step, now) else {
                    continue;
                };
                has_struck |= matches!(pair.rule, Response::Solid(_));
                match pair.ball.carrier {
                    Carrier::Guest { index, .. } => {
                        guests[index].brushes[pair.facet.member].note(point, -normal, impulse)
                    }
                    Carrier::Vertex { member, .. } if member != pair.facet.member => {
                        self.brushes.entry([member, pair.facet.member]).or_default().note(point, normal, impulse)
                    }
                    Carrier::Vertex { .. } => {}
                }
            }
            if !has_struck {
                break;
            }
        }
    }
}

impl Pair {
    /// Returns the point, the normal toward the ball, and the impulse, if they needed one.
    fn hold_apart(
        &mut self,
        swarm: &mut Swarm,
        guests: &[Guest],
        bodies: &mut [Body],
        step: f64,
        clock: f64,
    ) -> Option<(Vec3, Vec3, f64)> {
        let (Self { ball, facet, rule, .. }, vertices) = (&*self, swarm.members[self.facet.member].vertices);
        let (at, points @ [a, b, c]) =
            (ball.place(swarm, guests, bodies), facet.corners.map(|corner| swarm.places.get(corner)));
        let (weights, is_within) = nearest(at, points);
        let (point, reach) = (mixed(weights, points), ball.radius + vertices.radius);
        let mut distance = (at - point).norm();
        let mut normal = if distance > 0.0 { (at - point) / distance } else { Vec3::y() };
        // What has just got inside a closed surface is put back out.
        let is_own = matches!(ball.carrier, Carrier::Vertex { member, .. } if member == facet.member);
        if is_within
            && vertices.lattice.is_closed
            && !is_own
            && distance < 0.5 * reach
            && normal.dot(&(b - a).cross(&(c - a))) < 0.0
        {
            (normal, distance) = (-normal, -distance);
        }
        let gap = distance - reach;
        let own_speed = match ball.carrier {
            Carrier::Vertex { index, .. } => swarm.speeds.get(index),
            Carrier::Guest { index, .. } => {
                bodies[guests[index].body].speed_at(point - bodies[guests[index].body].position)
            }
        };
        let relative = own_speed - mixed(weights, facet.corners.map(|corner| swarm.speeds.get(corner)));
        let closing = -relative.dot(&normal);
        let (ball, facet, rule) = (*ball, *facet, *rule);
        self.clear_until = clock + gap;
        if closing * step <= gap {
            return None;
        }
        let of_facet: f64 =
            (0..3).map(|corner| weights[corner] * weights[corner] * swarm.mobilities[facet.corners[corner]]).sum();
        let mobility = |direction: Vec3| {
            of_facet
                + match ball.carrier {
                    Carrier::Vertex { index, .. } => swarm.mobilities[index],
                    Carrier::Guest { index, .. } => {
                        bodies[guests[index].body].mobility(point - bodies[guests[index].body].position, direction)
                    }
                }
        };
        let total = mobility(normal);
        let (gain, friction, eased) = match rule {
            Response::Solid(rule) => {
                let bounces = rule.bounce * closing > 4.0 * step * swarm.accs.get(facet.corners[0]).norm();
                let gain = if bounces { (1.0 + rule.bounce) * closing } else { closing - gap.max(0.0) / step }.max(0.0);
                let most = (25.0 * reach.max(vertices.lattice.spacing) * step).min(0.1 * reach);
                (gain, rule.friction, (-gap - 0.02 * reach).clamp(0.0, most))
            }
            Response::Penalty(stiffness) => (penalty_gain(-gap, stiffness, total, step), 0.0, 0.0),
            Response::Sensor(_) | Response::None => return Some((point, normal, 0.0)),
        };
        let total = Some(total).filter(|&total| total > 0.0)?;
        let blow = swarm.allowed(with_friction(normal, gain / total, relative, friction, mobility));
        let shift = swarm.allowed(normal) * (eased / total);
        let mut apply = |index: usize, share: f64| {
            let mobility = share * swarm.mobilities[index];
            swarm.speeds.add(index, blow * mobility);
            swarm.places.add(index, shift * mobility);
        };
        (0..3).for_each(|corner| apply(facet.corners[corner], -weights[corner]));
        match ball.carrier {
            Carrier::Vertex { index, .. } => apply(index, 1.0),
            Carrier::Guest { index, .. } => {
                let body = &mut bodies[guests[index].body];
                body.push(blow, point - body.position);
                body.position += shift.component_mul(&body.inverse_mass);
            }
        }
        Some((point, normal, gain / total))
    }
}
