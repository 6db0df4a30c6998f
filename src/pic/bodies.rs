//! [`Bodies`]: the solids as the grid sees them within one step, in its own units.

use super::faces::{GridState, face_center};
use super::scene::{Contact, Matrix6, Setup, Solid, Vector6, wrench};
use crate::base::math::Vec3;

/// The arms of its moments are in cells.
pub struct Body {
    pub center: Vec3,
    /// This includes the matter on its sealed faces.
    pub inv_mass: Option<Matrix6>,
    /// All that it has been given, except by the pressure.
    pub impulse: Vector6,
    pub pressure_impulse: Vector6,
    /// For each node that it borders, what a unit of pressure there gives it. The same
    /// numbers give the volume that it pushes out of that node as it moves.
    pub couplings: Vec<(u32, Vector6)>,
    /// The mass matrix of the matter on its sealed faces.
    carried_mass: Matrix6,
    touch: Option<[Vec3; 2]>,
}

impl Body {
    /// How its velocities have changed by an impulse.
    pub fn response(&self, impulse: &Vector6) -> Vector6 {
        self.inv_mass.map_or(Vector6::zeros(), |inv_mass| inv_mass * impulse)
    }

    pub fn velocity_change(&self) -> Vector6 {
        self.response(&(self.impulse + self.pressure_impulse))
    }

    /// A unit push along an axis at a point.
    #[inline]
    pub fn unit_push(&self, axis: usize, point: Vec3, setup: &Setup) -> Vector6 {
        wrench(Vec3::ith(axis, 1.0), (point - self.center) / setup.cell)
    }
}

pub struct Bodies(pub Vec<Body>);

fn lengths(cell: f64) -> Vector6 {
    Vector6::new(1.0, 1.0, 1.0, cell, cell, cell)
}

impl Bodies {
    pub fn new(GridState { grid, walls, faces, .. }: GridState, solids: &[Solid], setup: &Setup) -> Self {
        let scale = lengths(setup.cell) * lengths(setup.cell).transpose() * setup.unit_mass();
        let body_of = |solid: &Solid| Body {
            center: solid.center,
            inv_mass: solid.inv_mass.map(|inv_mass| inv_mass.component_mul(&scale)),
            impulse: Vector6::zeros(),
            pressure_impulse: Vector6::zeros(),
            couplings: Vec::new(),
            carried_mass: Matrix6::zeros(),
            touch: None,
        };
        let mut bodies: Vec<Body> = solids.iter().map(body_of).collect();
        for node in 1..grid.count() {
            for (axis, face) in faces.list[node].iter().enumerate().filter(|(_, face)| face.is_sealed) {
                let Some(body) = face.solid.map(|solid| &mut bodies[solid as usize]) else { continue };
                let push = body.unit_push(axis, face_center(grid, node, axis, setup), setup);
                body.impulse += push * f64::from(face.mass * (face.velocity - face.solid_velocity));
                body.carried_mass += push * push.transpose() * f64::from(face.mass);
            }
            for (solid, area) in faces.wet_areas(grid, node) {
                let body = &mut bodies[solid as usize];
                let arm = (setup.center_of(grid.cells[node]) - body.center) / setup.cell;
                body.couplings.push((node as u32, wrench(area.map(f64::from).into(), arm)));
            }
        }
        for (solid, body) in (0..).zip(&mut bodies) {
            let strongest = body.couplings.iter().max_by_key(|it| it.1.xyz().norm_squared().to_bits());
            body.touch = strongest.and_then(|(node, push)| {
                let plane = walls.planes(*node as usize).iter().find(|plane| plane.piece.solid == solid);
                let above = plane.map_or(Vec3::zeros(), |plane| (plane.normal * plane.distance).cast() * setup.cell);
                Some([setup.center_of(grid.cells[*node as usize]) - above, -push.xyz().try_normalize(0.05)?])
            });
            let with_carried =
                |own: Matrix6| (Matrix6::identity() + own * body.carried_mass).lu().solve(&own).unwrap_or(own);
            body.inv_mass = body.inv_mass.map(with_carried);
        }
        Self(bodies)
    }

    /// In SI units.
    pub fn contacts(&self, setup: &Setup) -> Vec<Contact> {
        let contact_of = |body: &Body| {
            let own = body.impulse + body.pressure_impulse - body.carried_mass * body.velocity_change();
            Contact { impulse: own.component_mul(&lengths(setup.cell)) * setup.unit_mass(), touch: body.touch }
        };
        self.0.iter().map(contact_of).collect()
    }
}
