//! Predicts where contact points will be in the middle of a step. The entry is [`PairSet::predict`].
//!
//! The solver holds a contact's arms fixed through a step. That will not do where they turn steadily: on a turntable, on
//! the rim of a wobbling disc, or under a ball whose centre of mass is off centre. Arms from the start of the step would
//! always lag the same way, which makes a body creep or changes its energy. So such a pair is updated in every step, and
//! the solver takes its arms from the middle of the step.

use super::collider::Collider;
use super::distance::distance_to_point;
use super::motion::Motion;
use super::pair::{Manifold, Pair};
use super::pair_set::PairSet;
use super::tuning;
use crate::base::math::{Pose, Quat, Vec3, map_pair, rotation_between};
use crate::geometry::{Aabb, ConvexPiece, ConvexPieces, Core};

/// A manifold at a later time.
pub struct ContactPrediction {
    pub normal: Vec3,
    /// The rigid motion that takes its points there.
    pub shift: Pose,
}

/// The piece that is round at `point`, where the volume's surface has the normal `outward`.
fn round_piece<'a>(
    pieces: &'a ConvexPieces,
    pose: &Pose,
    point: Vec3,
    outward: Vec3,
    size: f64,
) -> Option<&'a ConvexPiece> {
    let (mut found, tolerance) = (None, tuning::ROUND_PART_TOLERANCE * size);
    pieces.overlapping(
        || Aabb::around(pose.to_local(point), Vec3::repeat(tolerance)),
        |index| {
            let piece = &pieces.list[index];
            let is_round = match piece.core {
                Core::Point | Core::Segment { .. } => true,
                ref core => core.is_curved() && rim_direction(&piece.pose_in(pose), outward).is_some(),
            };
            let is_there = || pieces.list.len() == 1 || distance_to_point(piece, pose, point, size).0 < tolerance;
            if found.is_none() && is_round && is_there() {
                found = Some(piece);
            }
        },
    );
    found
}

/// In a round piece's own frame, the direction from its axis to the point of its rim that lies farthest `outward`. It is
/// `None` if the piece lies flat.
fn rim_direction(frame: &Pose, outward: Vec3) -> Option<Vec3> {
    let local = frame.rotation.inverse_transform_vector(&outward);
    Vec3::new(local.x, 0.0, local.z).try_normalize(tuning::MIN_RIM_TILT)
}

/// The motion of a contact on a round piece, whose volume takes the two `poses` while the normal takes two directions.
fn roll(piece: &ConvexPiece, poses: [Pose; 2], outward: [Vec3; 2]) -> Pose {
    let frames = map_pair(poses, |pose| piece.pose_in(&pose));
    let rims = rim_direction(&frames[0], outward[0]).zip(rim_direction(&frames[1], outward[1]));
    let along_rim =
        rims.filter(|_| piece.core.is_curved()).map_or(Quat::identity(), |(from, to)| rotation_between(from, to));
    let rotation = frames[1].rotation * along_rim * frames[0].rotation.inverse();
    let [from, to] = map_pair([0, 1], |time| frames[time].position + outward[time] * piece.radius);
    Pose { position: to - rotation * from, rotation }
}

impl Pair {
    /// Whether it should be predicted: if it rolls on a rim or on a part of a compound, or if one volume carries the
    /// other round. In a heap, only a kinematic carrier counts.
    pub(super) fn needs_prediction(&self, sides: [&Collider; 2], motions: &[Motion; 2], step: f64) -> bool {
        if self.is_in_heap {
            return (0..2).any(|side| !sides[side].is_dynamic && motions[side].angular_velocity != Vec3::zeros());
        }
        let rates = map_pair([0, 1], |side| motions[side].angular_velocity.norm());
        (0..2).filter(|&side| rates[side] * step > tuning::MIN_PREDICTED_ANGLE).any(|side| {
            let (own, other) = (sides[side], sides[1 - side]);
            let is_base =
                !own.is_dynamic || own.shape.bounding_radius > tuning::MIN_CARRIER_RATIO * other.shape.bounding_radius;
            let slip = (motions[0].angular_velocity - motions[1].angular_velocity).norm();
            own.rolls_unevenly || is_base || slip < tuning::MAX_CARRIED_SLIP * rates[side]
        })
    }
}

impl PairSet<'_> {
    /// Predicts one of a pair's manifolds, `time` seconds after its bodies have these `motions`.
    pub fn predict(&self, index: usize, manifold: &Manifold, motions: &[Motion; 2], time: f64) -> ContactPrediction {
        let (pair, sides) = (&self[index], self.colliders(index));
        // The contact bears the forces, so the bodies keep their velocities.
        let poses =
            map_pair(*motions, |motion| [motion.pose, Motion { acc: Vec3::zeros(), ..motion }.after(time).pose]);
        let sign = |side: usize| if side == 0 { 1.0 } else { -1.0 };
        let round = map_pair([0, 1], |side| {
            let pieces = sides[side].shape.pieces(pair.decompositions[side]);
            round_piece(pieces, &poses[side][0], manifold.center, manifold.normal * sign(side), pair.size)
        });
        // The points belong to the round volume, or else to the smaller. The normal belongs to the other if it is flat.
        let own = usize::from(round[1].is_some() || round[0].is_none());
        let turn = |[from, to]: [Pose; 2]| to.rotation * from.rotation.inverse();
        let normal = if round[1 - own].is_some() { manifold.normal } else { turn(poses[1 - own]) * manifold.normal };
        let shift = match round[own] {
            Some(piece) => roll(piece, poses[own], [manifold.normal * sign(own), normal * sign(own)]),
            None => {
                let rotation = turn(poses[own]);
                Pose { position: poses[own][1].position - rotation * poses[own][0].position, rotation }
            }
        };
        ContactPrediction { normal, shift }
    }
}
