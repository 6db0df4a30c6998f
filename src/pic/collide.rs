//! [`Collider`]: moves the particles of one tile, and keeps each on its own side of every solid.
//!
//! A particle's path is tested against each convex piece in that piece's own frame, so neither a thin wall nor a fast one
//! is passed. A path that hits is bent along the surface, and tested again from its start.

use super::scene::{Contact, Material, Particle, PieceId, Setup, Solids, wrench};
use super::tuning::{
    CONTACT_TOLERANCE, DROP_FRICTION, ESCAPE_DISTANCE, MAX_SWEEP_ITERATIONS, PARTICLE_RADIUS, RADIUS_FRACTIONS,
};
use crate::base::math::Vec3;

pub struct Hit {
    /// How far along the path it lies.
    fraction: f64,
    normal: Vec3,
    /// How far the path's end must move along the normal to clear the piece.
    depth: f64,
}

/// Where a ball first meets a convex piece on a straight path. The piece lies behind each of its tangent planes, so the
/// ball can safely advance to the one that is nearest to it.
#[inline]
pub fn first_hit(solids: &dyn Solids, piece: PieceId, [from, to]: [Vec3; 2], radius: f64) -> Option<Hit> {
    let (mut fraction, tolerance) = (0.0, CONTACT_TOLERANCE * radius);
    for iteration in 1.. {
        let at = from + (to - from) * fraction;
        let (distance, normal) = solids.distance(piece, at);
        let gap = distance - radius;
        let depth = -(gap + normal.dot(&(to - at)));
        if depth <= tolerance || depth.is_nan() {
            break;
        }
        if gap <= tolerance || iteration == MAX_SWEEP_ITERATIONS {
            return Some(Hit { fraction, normal, depth });
        }
        fraction += (1.0 - fraction) * gap / (gap + depth);
    }
    None
}

/// A piece near a cell, with its tangent plane there.
struct Candidate {
    piece: PieceId,
    normal: Vec3,
    offset: f64,
    travel: f64,
}

/// What single particles have done to a solid.
#[derive(Clone, Copy, Default)]
pub struct Impacts {
    pub contact: Contact,
    /// The sum of their masses, each over the solid's effective mass where it hit.
    pub mass_ratio: f64,
}

pub struct Collider<'a> {
    solids: &'a dyn Solids,
    setup: &'a Setup,
    step: f64,
    /// The solids near the tile.
    near: Vec<u32>,
    candidates: Vec<Candidate>,
    pub impacts: Vec<(u32, Impacts)>,
}

impl<'a> Collider<'a> {
    pub fn new(solids: &'a dyn Solids, near: Vec<u32>, setup: &'a Setup, step: f64) -> Self {
        Self { solids, setup, step, near, candidates: Vec::new(), impacts: Vec::new() }
    }

    /// Finds the pieces for paths that stay within `reach` of a point. Returns the first, if there is any.
    pub fn look_around(&mut self, center: Vec3, reach: f64) -> Option<PieceId> {
        let (solids, candidates) = (self.solids, &mut self.candidates);
        candidates.clear();
        for &solid in &self.near {
            let travel = solids.list()[solid as usize].travel;
            solids.pieces_near(solid, center, reach + travel, &mut |piece| {
                let (distance, normal) = solids.distance(piece, center);
                let offset = normal.dot(&center) - distance;
                candidates.extend((distance < reach + travel).then_some(Candidate { piece, normal, offset, travel }));
            });
        }
        candidates.first().map(|candidate| candidate.piece)
    }

    fn earliest_hit(&self, [from, to]: [Vec3; 2], radius: f64, may_stay_inside: bool) -> Option<(PieceId, Hit)> {
        let may_hit = |it: &&Candidate| {
            (it.normal.dot(&from) - it.travel).min(it.normal.dot(&to)) - it.offset < radius * (1.0 - CONTACT_TOLERANCE)
        };
        let hits = self.candidates.iter().filter(may_hit).filter_map(|it| {
            let from = if it.travel > 0.0 { self.solids.carried(it.piece, from) } else { from };
            if may_stay_inside && self.solids.distance(it.piece, from).0 < 0.0 {
                return None;
            }
            Some((it.piece, first_hit(self.solids, it.piece, [from, to], radius)?))
        });
        hits.min_by(|a, b| a.1.fraction.total_cmp(&b.1.fraction).then(b.1.depth.total_cmp(&a.1.depth)))
    }

    /// Moves a particle as near to `target` as the solids let it.
    #[inline]
    pub fn move_particle(&mut self, particle: &mut Particle, mut target: Vec3) {
        let (from, material) = (particle.position, &self.setup.materials[particle.material as usize]);
        let (mut pincher, mut escape) = (None::<(PieceId, Vec3)>, None);
        for fraction in RADIUS_FRACTIONS {
            if let Some((piece, normal)) = pincher.filter(|_| fraction < 1.0 && escape.is_none()) {
                let outward = from - self.solids.list()[piece.solid as usize].center;
                let along = (outward - normal * outward.dot(&normal)).try_normalize(0.0).unwrap_or_default();
                target += *escape.insert(along * (ESCAPE_DISTANCE * material.grain));
            }
            let radius = fraction * PARTICLE_RADIUS * material.grain;
            let Some((piece, hit)) = self.earliest_hit([from, target], radius, false) else {
                return particle.position = target;
            };
            target += hit.normal * hit.depth + self.strike(particle, material, piece, hit.normal) * self.step;
            // Of two solids that pinch it, the way out lies along the one that moves, or else along the smaller.
            let rank = |piece: PieceId| {
                let solid = &self.solids.list()[piece.solid as usize];
                (solid.travel > 0.0 || solid.inv_mass.is_some(), solid.outline)
            };
            pincher = pincher.filter(|known| rank(known.0) >= rank(piece)).or(Some((piece, hit.normal)));
        }
        // There is no room for it. It may sink into a solid that closes on it, but must not be pushed through another.
        let carried = pincher.map_or(from, |(piece, _)| self.solids.carried(piece, from));
        let escape = escape.unwrap_or_default();
        let is_free = |&to: &Vec3| self.earliest_hit([from, to], 1e-3 * material.grain, true).is_none();
        particle.position = [carried + escape, from + escape, carried].into_iter().find(is_free).unwrap_or(from);
    }

    /// Stops a particle's approach to a piece. Returns what friction adds to its velocity.
    fn strike(&mut self, particle: &mut Particle, material: &Material, piece: PieceId, normal: Vec3) -> Vec3 {
        let (solid, velocity) =
            (&self.solids.list()[piece.solid as usize], Vec3::from(particle.velocity.map(f64::from)));
        let relative = velocity - self.solids.velocity_at(piece, particle.position);
        let approach = (-relative.dot(&normal)).max(0.0);
        let sliding = relative - normal * relative.dot(&normal);
        let friction = if material.friction > 0.0 { solid.friction } else { solid.friction.min(DROP_FRICTION) };
        // A film of thickness d slows at the rate 3·ν/d², where ν is the kinematic viscosity.
        let film = 3.0 * material.viscosity * self.step / (material.density * material.grain * material.grain);
        let viscous = if solid.friction > 0.0 { film / (1.0 + film) } else { 0.0 };
        let braking = -sliding * (viscous + friction * approach / sliding.norm().max(1e-30)).min(1.0);
        let change = normal * approach + braking;
        particle.velocity = (velocity + change).map(|x| x as f32).into();

        let (mass, arm) = (material.density * self.setup.cube_volume(material.grain), particle.position - solid.center);
        let known = self.impacts.iter().position(|it| it.0 == piece.solid).unwrap_or_else(|| {
            self.impacts.push((piece.solid, Impacts::default()));
            self.impacts.len() - 1
        });
        let (impacts, push) = (&mut self.impacts[known].1, wrench(normal, arm));
        impacts.contact.impulse -= wrench(change * mass, arm);
        impacts.contact.touch.get_or_insert([particle.position, normal]);
        impacts.mass_ratio +=
            solid.inv_mass.as_ref().filter(|_| approach > 0.0).map_or(0.0, |it| mass * push.dot(&(it * push)));
        braking
    }
}
