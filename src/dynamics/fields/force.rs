//! The force of the fields on one volume or vertex, by [`total_force`]: uniform, electric and central fields, vortices
//! and wind.

use crate::base::math::Vec3;
use crate::dynamics::tuning::{MAX_INTEGER_FALLOFF, MAX_MIDPOINT_DRAG_FRACTION, MIN_AREA_SQUARED, SKIN_FRICTION};
use crate::geometry::{Shape, ShapeKind};
use crate::world::{Field, Handle};
use std::f64::consts::PI;

/// The state of a volume or a vertex at the start of the substep.
#[derive(Clone, Copy)]
pub struct FieldProbe {
    pub position: Vec3,
    pub velocity: Vec3,
    /// Its acceleration from everything but the fields.
    pub acc: Vec3,
    pub mass: f64,
    pub charge: f64,
}

/// The area that a volume or a vertex presents to the wind.
pub enum DragArea {
    /// The same area from every side.
    Round(f64),
    /// A piece of a sheet, as its normal times its area.
    Flat(Vec3),
}

pub struct SampledField<'a> {
    pub field: &'a Field,
    /// The centre of a central field or a vortex, in the middle of the substep.
    pub center: Option<Vec3>,
}

impl SampledField<'_> {
    /// The field's force, apart from its wind, its magnetic part, its interactions and its closure.
    fn force(&self, probe: &FieldProbe, volume: Handle, step: f64) -> Vec3 {
        let Field { force, axis, strength, center, electric, softening, .. } = *self.field;
        let force = force + electric * probe.charge;
        let Some(middle) = self.center.filter(|_| center.is_none_or(|anchor| anchor.volume != Some(volume))) else {
            return force;
        };
        let inward = middle - (probe.position + probe.velocity * (0.5 * step));
        let direction = axis.map_or(inward, |axis| inward.cross(&axis));
        let (distance, exponent) = ((direction.norm_squared() + softening * softening).sqrt(), self.field.falloff());
        let falloff = if exponent.fract() == 0.0 && exponent.abs() < MAX_INTEGER_FALLOFF {
            distance.powi(exponent as i32 + 1)
        } else {
            libm::pow(distance, exponent + 1.0)
        };
        if distance > 0.0 { force + direction * (probe.mass * strength / falloff) } else { force }
    }
}

/// The quadratic drag of a wind: ½·density·area·v², where v is the velocity relative to the air.
///
/// It is implicit: v is the velocity in the middle of the substep, with this drag and the `others` forces included.
/// Where the drag is so strong that this would overshoot, v is taken at the end of the substep. Either way the terminal
/// speed is exact.
fn drag(probe: &FieldProbe, others: Vec3, wind: Vec3, density: f64, drag_area: DragArea, step: f64) -> Vec3 {
    let area = match drag_area {
        DragArea::Round(area) => area,
        DragArea::Flat(area) => area.norm(),
    };
    let rate = 0.5 * density * area / probe.mass;
    let lead = step * if rate * (wind - probe.velocity).norm() * step < MAX_MIDPOINT_DRAG_FRACTION { 0.5 } else { 1.0 };
    let free = wind - probe.velocity - (probe.acc + others / probe.mass) * lead;
    let slowed =
        |relative: Vec3, rate: f64| relative * (2.0 / (1.0 + (1.0 + 4.0 * rate * lead * relative.norm()).sqrt()));
    let DragArea::Flat(normal) = drag_area else {
        return slowed(free, rate) * (slowed(free, rate).norm() * rate * probe.mass);
    };
    let across = normal * (normal.dot(&free) / (area * area + MIN_AREA_SQUARED));
    let (across, along) = (slowed(across, rate), slowed(free - across, SKIN_FRICTION * rate));
    // A sheet at a slant is pushed by the whole speed of the air, which is what lifts it.
    let speed = (across + along).norm();
    let lift = rate * speed / (1.0 + rate * (speed - across.norm()) * lead);
    (across * lift + along * (SKIN_FRICTION * rate * along.norm())) * probe.mass
}

/// The area of a shape's outline, seen along a unit vector in its own axes.
pub fn projected_area(shape: &Shape, direction: Vec3) -> f64 {
    match &shape.kind {
        ShapeKind::Ball { radius } => PI * radius * radius,
        ShapeKind::Compound(parts) => parts
            .iter()
            .map(|part| projected_area(&part.shape, part.pose.rotation.inverse_transform_vector(&direction)))
            .sum(),
        kind => {
            let surface = shape.tessellation();
            let corners =
                surface.triangles.iter().map(|triangle| triangle.map(|corner| surface.corners[corner as usize].point));
            let both_sides = surface.is_solid || matches!(kind, ShapeKind::Hull(_)) || shape.lattice().is_closed;
            corners.map(|[a, b, c]| (b - a).cross(&(c - a)).dot(&direction).abs()).sum::<f64>()
                * if both_sides { 0.25 } else { 0.5 }
        }
    }
}

/// The sum of the forces of `fields` on a probe. `gathered` is that of their closures and interactions.
pub fn total_force(
    fields: &[&SampledField],
    probe: &FieldProbe,
    volume: Handle,
    gathered: Vec3,
    drag_area: impl Fn(Vec3) -> DragArea,
    step: f64,
) -> Vec3 {
    let steady = fields.iter().map(|sampled| sampled.force(probe, volume, step)).sum::<Vec3>() + gathered;
    let winds = fields.iter().filter_map(|sampled| Some((sampled.field.wind?, sampled.field.density)));
    winds.fold(steady, |sum, (wind, density)| {
        sum + drag(probe, sum, wind, density, drag_area(wind - probe.velocity), step)
    })
}
