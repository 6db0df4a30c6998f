//! [`add_seepage`]: the pressure under a body that stands on the bottom, where no particle fits.
//!
//! A real liquid seeps into that gap, and so an ice cube rises as its glass is filled. The body gets what the pressure on
//! its wet nodes lacks of Archimedes' buoyancy. Its wet sides tell how much it displaces, by the divergence theorem.

use super::bodies::Bodies;
use super::faces::GridState;
use super::scene::{Setup, wrench};
use super::walls::Plane;
use crate::base::math::Vec3;

/// `pressures` are those that are expected, and `gravity_kick` is what gravity adds to a velocity in the step.
pub fn add_seepage(
    bodies: &mut Bodies,
    GridState { grid, deposits, walls, faces }: GridState,
    pressures: &[f32],
    gravity_kick: f32,
    setup: &Setup,
) {
    let Some(up) = (-setup.gravity).try_normalize(0.0) else { return };
    for (solid, body) in (0..).zip(&mut bodies.0).filter(|(_, body)| body.inv_mass.is_some()) {
        let arm = |node: usize| (setup.center_of(grid.cells[node]) - body.center) / setup.cell;
        let is_floor = |plane: &Plane| plane.piece.solid != solid && plane.normal.cast::<f64>().dot(&up) > 0.5;
        let is_at_foot = |&node: &usize| {
            let planes = || walls.planes(node).iter().filter(|plane| plane.distance < 1.0);
            pressures[node] > 0.0 && deposits[node].fill() > 0.1 && planes().any(is_floor)
        };
        let (mut level, mut weight, mut count) = (0.0, 0.0, 0.0);
        for node in body.couplings.iter().map(|it| it.0 as usize).filter(is_at_foot) {
            let density = faces.list[node].iter().map(|face| face.density()).fold(0.0, f32::max);
            level += arm(node).dot(&up) + f64::from(pressures[node] / (density * gravity_kick));
            weight += f64::from(density * gravity_kick * (1.0 - deposits[node].matter().sand_share));
            count += 1.0;
        }
        if count == 0.0 {
            continue;
        }
        let missing_volume = |&(node, coupling): &(u32, _)| {
            let (arm, area) = (arm(node as usize), nalgebra::Vector6::<f64>::xyz(&coupling));
            let depth = level / count - arm.dot(&up);
            // A node that lies wholly within the two solids has no pressure.
            let borne = if pressures[node as usize] > 0.0 { depth.max(0.0) } else { 0.0 };
            let sideways = (arm - up * arm.dot(&up)).dot(&area) / (setup.axes() - 1) as f64;
            // A face in the corner belongs to one solid as a whole, so the floor's part of it is taken off.
            let others = walls.planes(node as usize).iter().filter(|plane| is_floor(plane));
            let sideways = sideways * others.map(|plane| f64::from(plane.opening)).product::<f64>();
            -sideways * (depth + 0.5).clamp(0.0, 1.0) - area.dot(&up) * borne
        };
        let missing: f64 = body.couplings.iter().map(missing_volume).sum();
        body.impulse += wrench(up * (missing.max(0.0) * weight / count), Vec3::zeros());
    }
}
