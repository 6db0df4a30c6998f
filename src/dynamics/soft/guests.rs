//! The rigid volumes that soft ones meet, as copies that take the soft volumes' short steps with them.
//!
//! A twin of each dynamic copy moves on undisturbed. The difference between the two is what the soft volumes did, and the
//! rigid solver then spreads that over its own step. So momentum is kept, and the body's contacts and joints answer the push.

use super::super::body::Body;
use super::swarm::Swarm;
use crate::collision::Grid;
use crate::collision::Response;
use crate::geometry::{Extent, Pieces};
use crate::math::{Vec3, turn_of};
use crate::world::{Handle, Volume, World};

/// What vertices did to one other volume.
#[derive(Clone, Copy, Default)]
pub struct Brush {
    pub point: Vec3,
    /// Toward the vertices.
    pub normal: Vec3,
    pub impulse: f64,
    pub is_touching: bool,
}

impl Brush {
    #[inline]
    pub fn note(&mut self, point: Vec3, normal: Vec3, impulse: f64) {
        if !std::mem::replace(&mut self.is_touching, true) {
            (self.point, self.normal) = (point, normal);
        }
        self.impulse += impulse;
    }
}

pub struct Guest<'a> {
    pub handle: Handle,
    pub volume: &'a Volume,
    /// Among the island's bodies.
    pub body: usize,
    pub pieces: &'a Pieces,
    /// Toward each member; empty if it is too far away to meet any.
    pub responses: Vec<Response>,
    pub brushes: Vec<Brush>,
    twin: Option<Body>,
    /// The twin after one long step, as the rigid solver will take it. With damping that is not quite the same.
    coarse: Option<Body>,
}

/// What soft volumes did to a rigid one in a step: linear and angular.
pub struct Push {
    pub slot: usize,
    /// The steady acceleration that gives it the speed that it gained.
    pub acc: [Vec3; 2],
    /// Beyond what that moves and turns it.
    pub lead: [Vec3; 2],
}

impl<'a> Guest<'a> {
    pub fn new(handle: Handle, volume: &'a Volume, body: usize, is_planar: bool) -> Self {
        let pieces = volume.shape.usual_pieces(is_planar);
        Self { handle, volume, body, pieces, responses: Vec::new(), brushes: Vec::new(), twin: None, coarse: None }
    }

    /// `support` is the acceleration that its own contacts and joints have lately given it.
    pub fn copy(&mut self, original: &Body, support: [Vec3; 2], [step, inner_step]: [f64; 2]) -> Body {
        let mut copy = original.clone();
        if copy.is_asleep {
            copy.acc = Vec3::zeros();
        }
        (copy.lent, copy.is_asleep) = (if original.is_asleep { Default::default() } else { support }, false);
        self.coarse = copy.is_dynamic().then(|| copy.clone());
        if let Some(coarse) = &mut self.coarse {
            coarse.set_step(step);
            coarse.half_kick();
            coarse.drift(step);
            coarse.half_kick();
        }
        copy.set_step(inner_step);
        self.twin = copy.is_dynamic().then(|| copy.clone());
        copy
    }

    pub fn meet(&mut self, swarm: &Swarm, world: &World) {
        self.responses = swarm.members.iter().map(|member| response(member.handle, self.handle, world)).collect();
        self.brushes = vec![Brush::default(); self.responses.len()];
    }

    pub fn half_kick(&mut self, bodies: &mut [Body]) {
        if let Some(twin) = &mut self.twin {
            twin.half_kick();
            bodies[self.body].half_kick();
        }
    }

    pub fn drift(&mut self, bodies: &mut [Body], step: f64) {
        if bodies[self.body].is_moving() {
            bodies[self.body].drift(step);
            self.twin.iter_mut().for_each(|twin| twin.drift(step));
        }
    }

    pub fn push(&self, bodies: &[Body], step: f64) -> Option<Push> {
        let (twin, coarse, copy) = (self.twin.as_ref()?, self.coarse.as_ref()?, &bodies[self.body]);
        if [copy.speed, copy.spin, copy.position] == [twin.speed, twin.spin, twin.position] {
            return None;
        }
        let gain = [copy.speed - coarse.speed, copy.spin - coarse.spin];
        let moved = [copy.position - coarse.position, turn_of(copy.rotation * coarse.rotation.inverse())];
        let decay = coarse.half_decay;
        let acc = [0, 1].map(|kind| gain[kind] / (decay[kind].gain * (1.0 + decay[kind].keep)));
        let lead = [0, 1].map(|kind| moved[kind] - acc[kind] * (decay[kind].gain * step));
        Some(Push { slot: self.handle.slot as usize, acc, lead })
    }
}

/// A skin passes through its own bones.
pub fn response(soft: Handle, other: Handle, world: &World) -> Response {
    let follows = |skin: Handle, bone: Handle| {
        world.volumes[skin]
            .vertices
            .as_ref()
            .and_then(|it| it.envelope.as_ref())
            .is_some_and(|it| it.bones.contains(&bone))
    };
    let collide = world.volumes[soft].surface.collides && world.volumes[other].surface.collides;
    if !collide || follows(soft, other) || follows(other, soft) {
        Response::None
    } else {
        Response::between([soft, other], world)
    }
}

/// How far a body's surface may get in some time, with room to spare.
pub fn travel(body: &Body, duration: f64) -> f64 {
    if body.is_moving() { 1.5 * (body.pace() + body.acc.norm() * duration) * duration } else { 0.0 }
}

/// Whether a volume can come into a box within some time.
pub fn may_enter(volume: &Volume, body: &Body, room: &Extent, duration: f64) -> bool {
    if volume.shape.is_plane() {
        let up = body.rotation * Vec3::y();
        let turning = body.spin.norm() * duration * ((room.centre() - body.position).norm() + room.radius());
        return (room.centre() - body.position).dot(&up)
            <= (0.5 * (room.high - room.low)).dot(&up.abs()) + travel(body, duration) + turning;
    }
    range_of(volume, body, duration).overlaps(room)
}

fn range_of(volume: &Volume, body: &Body, duration: f64) -> Extent {
    // Flat shapes reach farther along z than their `reach` says.
    let depth = Vec3::z() * f64::from(volume.shape.is_flat());
    Extent::around(body.position, Vec3::repeat(volume.shape.reach + travel(body, duration)) + depth)
}

/// The rigid side of a step, as all islands see it.
pub struct Rigid<'a> {
    pub bodies: &'a [Body],
    /// For each, the accelerations that its contacts and joints can be counted on to give.
    pub supports: Vec<[Vec3; 2]>,
    /// The slots of the volumes that collide: those that every island must look at, and those that the grid finds.
    everywhere: Vec<usize>,
    gridded: Vec<usize>,
    grid: Grid,
}

impl<'a> Rigid<'a> {
    pub fn new(world: &World, bodies: &'a [Body], supports: Vec<[Vec3; 2]>, islands: usize, step: f64) -> Self {
        /// For fewer islands a grid takes longer to build than it saves.
        const WORTH_A_GRID: usize = 16;
        let (mut everywhere, mut gridded, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        for (handle, volume) in world.volumes.iter().filter(|(_, volume)| volume.surface.collides && !volume.is_soft())
        {
            let slot = handle.slot as usize;
            let range = (islands >= WORTH_A_GRID).then(|| range_of(volume, &bodies[slot], step));
            let range = range.filter(|range| range.radius().is_finite());
            if range.is_some() { &mut gridded } else { &mut everywhere }.push(slot);
            ranges.extend(range);
        }
        Self { bodies, supports, everywhere, gridded, grid: Grid::new(ranges, 0.0) }
    }

    /// In ascending order, at least the volumes that may enter a box.
    pub fn near(&self, room: &Extent) -> Vec<usize> {
        let mut slots = self.everywhere.clone();
        if !self.gridded.is_empty() {
            self.grid.overlapping(room, |index| slots.push(self.gridded[index]));
            slots.sort_unstable();
            slots.dedup();
        }
        slots
    }
}

/// The speed that `collision force` gives a pair in a step, for its speed per impulse. The cap keeps a stiff push stable.
pub fn penalty_gain(depth: f64, stiffness: f64, mobility: f64, step: f64) -> f64 {
    depth.max(0.0) * (stiffness * step * mobility).min(0.1 / step)
}

/// Coulomb's friction for an impulse along `normal`. `mobility` gives the speed per impulse in a direction.
#[inline(always)]
pub fn with_friction(
    normal: Vec3,
    impulse: f64,
    sliding: Vec3,
    friction: f64,
    mobility: impl FnOnce(Vec3) -> f64,
) -> Vec3 {
    let sliding = sliding - normal * sliding.dot(&normal);
    let speed = sliding.norm();
    if speed == 0.0 || friction == 0.0 {
        return normal * impulse;
    }
    normal * impulse - sliding * ((speed / mobility(sliding / speed)).min(friction * impulse) / speed)
}

impl Body {
    /// The speed that a unit impulse along `direction` gives the point at `arm`, in that direction.
    pub fn mobility(&self, arm: Vec3, direction: Vec3) -> f64 {
        let turning = arm.cross(&direction);
        direction.component_mul(&direction).dot(&self.inverse_mass) + turning.dot(&(self.inverse_inertia * turning))
    }
}
