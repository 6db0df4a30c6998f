//! The fluid that a volume without an inside displaces: a sheet is twice its `radius` thick, a rope is a tube of that
//! radius, and a particle is a ball.

use super::super::Volume;
use super::{Emitter, Vertices};
use crate::geometry::{Immersion, Waterline};
use crate::math::Vec3;
use std::borrow::Cow;
use std::f64::consts::PI;

fn ball_volume(radius: f64) -> f64 {
    4.0 / 3.0 * PI * radius.powi(3)
}

/// For a segment or a triangle with these `values` at its corners: the mean of max(value, 0) × each corner's weight.
///
/// Over a simplex of n corners, the product of two linear functions has the mean (Σ fᵢ·gᵢ + Σ fᵢ · Σ gᵢ) / n(n + 1).
fn positive_part<const N: usize>(values: [f64; N]) -> [f64; N] {
    let (sum, scale) = (values.iter().sum::<f64>(), 1.0 / (N * (N + 1)) as f64);
    let mut positive = (0..N).filter(|&corner| values[corner] > 0.0);
    match (positive.next(), positive.next()) {
        (None, _) => [0.0; N],
        (Some(tip), None) => {
            // How far from the tip the value reaches zero, toward each other corner.
            let reach = |corner: usize| values[tip] / (values[tip] - values[corner]);
            let others = || (0..N).filter(|&corner| corner != tip).map(reach);
            let (amount, own) =
                (others().product::<f64>() * values[tip] * scale, (N + 1) as f64 - others().sum::<f64>());
            std::array::from_fn(|corner| amount * if corner == tip { own } else { reach(corner) })
        }
        _ => {
            let negative = positive_part(values.map(|value| -value));
            std::array::from_fn(|corner| (values[corner] + sum) * scale + negative[corner])
        }
    }
}

/// Each corner's share in the wet part of a segment or a triangle. A point is dry at a depth of −`radius`, and wet at
/// `radius`. These shares are the gradient of an energy, so lift does no work around a cycle.
fn wet_shares<const N: usize>(depths: [f64; N], radius: f64) -> [f64; N] {
    if depths.iter().all(|&depth| depth >= radius) {
        return [1.0 / N as f64; N];
    }
    let [lower, upper] = [radius, -radius].map(|face| positive_part(depths.map(|depth| depth + face)));
    std::array::from_fn(|corner| ((lower[corner] - upper[corner]) / (2.0 * radius)).clamp(0.0, 1.0 / N as f64))
}

/// One vertex of a soft volume. All have equal parts of its room, as they have of its mass, or its rim would sink.
#[derive(Clone, Copy)]
pub struct Grain {
    volume: f64,
    radius: f64,
    is_ball: bool,
}

impl Grain {
    /// In m³, with its middle so far under the surface.
    pub fn displaced(&self, depth: f64) -> f64 {
        let depth = (depth / self.radius).clamp(-1.0, 1.0);
        self.volume * if self.is_ball { 0.25 * (1.0 + depth).powi(2) * (2.0 - depth) } else { 0.5 * (1.0 + depth) }
    }
}

impl Vertices {
    /// Once it is torn, its vertices float as balls.
    fn is_jelly(&self) -> bool {
        self.divisions.is_some() && self.lattice.is_closed
    }

    /// Visits the corners of each segment of a strand, or else of each face, with its m³ at rest.
    fn for_each_element(&self, mut visit: impl FnMut(&[u32], f64)) {
        let Self { lattice, radius, softness, .. } = self;
        let rest = |index: u32| if softness.rest.is_empty() { &self.places } else { &*softness.rest }[index as usize];
        for &[a, b] in lattice.edges.iter().take_while(|_| lattice.is_strand()) {
            visit(&[a, b], PI * radius * radius * (rest(b) - rest(a)).norm());
        }
        for corners in &lattice.triangles {
            let [a, b, c] = corners.map(rest);
            visit(corners, radius * (b - a).cross(&(c - a)).norm());
        }
    }
}

impl Volume {
    /// Whether it floats by the thickness of its vertices, because it encloses nothing.
    pub fn is_thin(&self) -> bool {
        let is_torn = || self.vertices.as_ref().is_some_and(|it| it.softness.torn.contains(&true));
        let is_open = || !self.shape.is_flat() && (!self.lattice().is_closed || is_torn());
        (self.shape.mass.volume == 0.0 && !self.shape.is_plane()) || (self.is_soft() && is_open())
    }

    fn vertex_record(&self) -> Cow<'_, Vertices> {
        self.vertices.as_deref().map_or_else(|| Cow::Owned(Vertices::new(self.lattice().clone())), Cow::Borrowed)
    }

    pub fn vertex_radius(&self) -> f64 {
        self.vertex_record().radius
    }

    /// For a thin volume that is soft.
    pub fn grain(&self) -> Grain {
        let vertices = &*self.vertex_record();
        let volume = self.displacement() / self.emitter().map_or(vertices.count() as f64, Emitter::population);
        let radius = if vertices.is_jelly() { libm::cbrt(volume / ball_volume(1.0)) } else { vertices.radius };
        Grain { volume, radius, is_ball: vertices.lattice.edges.is_empty() || vertices.is_jelly() }
    }

    pub fn thin_immersion(&self, place: impl Fn(usize) -> Vec3, line: &Waterline) -> Immersion {
        let (vertices, depth) = (&*self.vertex_record(), |index: usize| -line.height_of(place(index)));
        let mut sum = Immersion::default();
        let mut add = |index: usize, volume: f64| sum = sum + Immersion::at(volume, place(index));
        if self.is_soft() {
            let grain = self.grain();
            (0..vertices.count()).for_each(|index| add(index, grain.displaced(depth(index))));
            return sum;
        }
        vertices.for_each_element(|corners, whole| {
            let mut share_out = |shares: &[f64]| {
                corners.iter().zip(shares).for_each(|(&corner, share)| add(corner as usize, share * whole));
            };
            match *corners {
                [a, b] => share_out(&wet_shares([a, b].map(|at| depth(at as usize)), vertices.radius)),
                [a, b, c] => share_out(&wet_shares([a, b, c].map(|at| depth(at as usize)), vertices.radius)),
                _ => {}
            }
        });
        sum
    }

    /// The m³ that it displaces when it is wholly under. An emitter counts the particles that share its mass.
    pub fn displacement(&self) -> f64 {
        let Some(vertices) = self.is_thin().then(|| self.vertex_record()).filter(|it| !it.is_jelly()) else {
            return self.shape.mass.volume;
        };
        if vertices.lattice.edges.is_empty() {
            return self.emitter().map_or(vertices.count() as f64, Emitter::population) * ball_volume(vertices.radius);
        }
        let mut sum = 0.0;
        vertices.for_each_element(|_, whole| sum += whole);
        sum
    }

    /// The m³ that its `density` refers to.
    pub fn bulk(&self) -> f64 {
        if self.shape.mass.volume > 0.0 { self.shape.mass.volume } else { self.displacement() }
    }
}
