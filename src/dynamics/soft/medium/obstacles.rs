//! [`Obstacles`]: the rigid bodies and the soft surfaces near a medium, as its solver sees them at one moment.

use super::super::particles::{Particles, SoftBodyView};
use crate::base::math::{Mat3, Pose, Vec3, to_rotation_vector};
use crate::collision::distance_to_point;
use crate::geometry::{Aabb, ConvexPiece, ConvexPieces, Core};
use crate::pic::{Matrix6, Outline, PieceId, Solid, Solids};
use crate::world::{Handle, Volume};

/// A triangle of a soft volume, with the velocities of its corners.
struct MovingTriangle {
    corners: [Vec3; 3],
    velocities: [Vec3; 3],
    /// Where the corners were at the start of the step.
    starts: [Vec3; 3],
}

enum Extent {
    Within(Aabb),
    /// It is a plane with this normal.
    Below(Vec3),
}

enum Form<'a> {
    Rigid {
        pieces: &'a ConvexPieces,
        /// At the start of the step, and now.
        poses: [Pose; 2],
        /// The linear and the angular velocity of its surface.
        velocities: [Vec3; 2],
        extent: Extent,
    },
    Soft {
        pieces: ConvexPieces,
        triangles: Vec<MovingTriangle>,
    },
}

/// What a rigid body is doing.
pub struct RigidState {
    pub pose: Pose,
    pub velocities: [Vec3; 2],
    pub inv_mass: Option<Matrix6>,
}

pub struct Obstacles<'a> {
    /// Each volume, with the index of its body if it is rigid.
    pub volumes: Vec<(Handle, Option<usize>)>,
    solids: Vec<Solid>,
    forms: Vec<Form<'a>>,
    /// A box around all that the particles can reach, and the length that tolerances are relative to.
    reach: Aabb,
    size: f64,
    is_planar: bool,
}

/// The two edges from the first corner, and the unit normal.
fn triangle_frame([a, b, c]: [Vec3; 3]) -> Mat3 {
    Mat3::from_columns(&[b - a, c - a, (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or_default()])
}

fn in_triangle_frame(corners: [Vec3; 3], point: Vec3) -> Option<Vec3> {
    Some(triangle_frame(corners).try_inverse()? * (point - corners[0]))
}

impl<'a> Obstacles<'a> {
    pub fn new(reach: Aabb, size: f64, is_planar: bool) -> Self {
        Self { volumes: Vec::new(), solids: Vec::new(), forms: Vec::new(), reach, size, is_planar }
    }

    fn form_of(&self, handle: Handle) -> Option<&Form<'a>> {
        self.volumes.iter().position(|known| known.0 == handle).map(|index| &self.forms[index])
    }

    /// `start` has the obstacles at the start of the step, if this is its end.
    pub fn add_rigid(
        &mut self,
        (handle, volume, body): (Handle, &'a Volume, usize),
        RigidState { pose, velocities, inv_mass }: RigidState,
        friction: f64,
        start: Option<&Self>,
    ) {
        let (pieces, is_plane) = (volume.shape.default_pieces(self.is_planar), volume.shape.is_plane());
        let mut from = match start.and_then(|start| start.form_of(handle)) {
            Some(Form::Rigid { poses, .. }) => poses[0],
            _ => pose,
        };
        let extent = if is_plane {
            (self.reach.center() - pose.position).norm() + self.reach.radius()
        } else {
            pieces.angular_extent
        };
        if extent == 0.0 {
            from.rotation = pose.rotation;
        }
        let angle = to_rotation_vector(pose.rotation * from.rotation.inverse()).norm();
        let travel =
            (pose.position - from.position).norm() + if from.rotation == pose.rotation { 0.0 } else { angle * extent };
        let outline = match pieces.list.len() {
            _ if is_plane => Outline::HalfSpace,
            1 if !volume.shape.has_mesh() => Outline::Convex,
            _ => Outline::Pieces,
        };
        self.volumes.push((handle, Some(body)));
        self.solids.push(Solid { center: pose.position, inv_mass, friction, outline, travel });
        self.forms.push(Form::Rigid {
            pieces,
            poses: [from, pose],
            velocities,
            extent: if is_plane {
                Extent::Below(pose.rotation * Vec3::y())
            } else {
                Extent::Within(pieces.aabb(&pose))
            },
        });
    }

    /// In a flat scene, each edge is a triangle that stands across the plane.
    pub fn add_soft(&mut self, particles: &Particles, soft_body: &SoftBodyView, friction: f64, start: Option<&Self>) {
        let (lattice, torn) = (&soft_body.vertices.lattice, &soft_body.vertices.softness.torn);
        let (faces, across): (Vec<[u32; 3]>, _) = if self.is_planar {
            let intact = lattice.edges.iter().enumerate().filter(|(edge, _)| torn.get(*edge) != Some(&true));
            (intact.map(|(_, &[a, b])| [a, a, b]).collect(), Vec3::z() * lattice.spacing)
        } else {
            let intact =
                lattice.triangles.iter().enumerate().filter(|(triangle, _)| lattice.is_intact(*triangle, torn));
            (intact.map(|(_, &corners)| corners).collect(), Vec3::zeros())
        };
        let earlier = match start.and_then(|start| start.form_of(soft_body.handle)) {
            Some(Form::Soft { triangles, .. }) => &triangles[..],
            _ => &[],
        };
        let triangle_of = |(number, face): (usize, [u32; 3])| {
            let indices = face.map(|corner| soft_body.range.start + corner as usize);
            let [a, b, c] = indices.map(|index| particles.positions.get(index));
            let (corners, velocities) =
                ([a - across, b + across, c], indices.map(|index| particles.velocities.get(index)));
            MovingTriangle { corners, velocities, starts: earlier.get(number).map_or(corners, |it| it.corners) }
        };
        let triangles: Vec<MovingTriangle> = faces.into_iter().enumerate().map(triangle_of).collect();
        let moves =
            triangles.iter().flat_map(|it| (0..3).map(|corner| (it.corners[corner] - it.starts[corner]).norm()));
        let travel = moves.fold(0.0, f64::max);
        let pieces = triangles.iter().map(|it| ConvexPiece::new(Core::Triangle(it.corners), soft_body.vertices.radius));
        self.volumes.push((soft_body.handle, None));
        self.solids.push(Solid {
            center: soft_body.volume.position,
            inv_mass: None,
            friction,
            outline: Outline::Pieces,
            travel,
        });
        self.forms.push(Form::Soft { pieces: ConvexPieces::loose(pieces.collect()), triangles });
    }
}

impl Solids for Obstacles<'_> {
    fn list(&self) -> &[Solid] {
        &self.solids
    }

    fn pieces_near(&self, solid: u32, point: Vec3, radius: f64, visit: &mut dyn FnMut(PieceId)) {
        let around = |point: Vec3| Aabb::around(point, Vec3::repeat(radius));
        let visit = |piece: usize| visit(PieceId { solid, piece: piece as u32 });
        match &self.forms[solid as usize] {
            Form::Rigid { extent: Extent::Within(bounds), .. } if !bounds.overlaps(&around(point)) => {}
            Form::Rigid { pieces, poses, .. } => pieces.overlapping(|| around(poses[1].to_local(point)), visit),
            Form::Soft { pieces, .. } => pieces.overlapping(|| around(point), visit),
        }
    }

    fn distance(&self, PieceId { solid, piece }: PieceId, point: Vec3) -> (f64, Vec3) {
        let (pieces, pose) = match &self.forms[solid as usize] {
            Form::Rigid { poses, extent: Extent::Below(up), .. } if !self.is_planar || up.z == 0.0 => {
                return (up.dot(&(point - poses[1].position)), *up);
            }
            Form::Rigid { pieces, poses, .. } => (*pieces, &poses[1]),
            Form::Soft { pieces, .. } => (pieces, &Pose::IDENTITY),
        };
        let (distance, normal) = distance_to_point(&pieces.list[piece as usize], pose, point, self.size);
        if self.is_planar && normal.z != 0.0 {
            // The particles can only leave it within their plane.
            let across = normal.xy().norm();
            return if across > 1e-6 {
                (distance / across, normal.xy().push(0.0) / across)
            } else {
                (f64::MAX, Vec3::y())
            };
        }
        (distance, normal)
    }

    fn velocity_at(&self, piece: PieceId, point: Vec3) -> Vec3 {
        match &self.forms[piece.solid as usize] {
            Form::Rigid { poses, velocities: [linear, angular], .. } => {
                linear + angular.cross(&(point - poses[1].position))
            }
            Form::Soft { triangles, .. } => {
                let MovingTriangle { corners, velocities: [a, b, c], .. } = triangles[piece.piece as usize];
                let local = in_triangle_frame(corners, point).unwrap_or_default();
                let weights = Vec3::new(1.0 - local.x - local.y, local.x, local.y).map(|weight| weight.max(0.0));
                (a * weights.x + b * weights.y + c * weights.z) / weights.sum()
            }
        }
    }

    fn carried(&self, piece: PieceId, point: Vec3) -> Vec3 {
        let moved = match &self.forms[piece.solid as usize] {
            Form::Rigid { poses: [from, to], .. } => to.apply(from.to_local(point)),
            Form::Soft { triangles, .. } => {
                let MovingTriangle { corners, starts, .. } = triangles[piece.piece as usize];
                in_triangle_frame(starts, point).map_or(point, |local| corners[0] + triangle_frame(corners) * local)
            }
        };
        if self.is_planar { moved.xy().push(0.0) } else { moved }
    }
}
