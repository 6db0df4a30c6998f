//! The fluid displaced by a thin volume, which is one that encloses no space. A sheet counts as twice its vertex radius
//! thick, a rope as a tube of that radius, and a particle as a ball.
//!
//! The entries are `Volume::thin_immersion`, and `Volume::buoyancy_element` for a single vertex.

use super::super::Volume;
use super::{Emitter, Vertices};
use crate::base::math::Vec3;
use crate::geometry::{Immersion, Waterline};
use std::borrow::Cow;
use std::f64::consts::PI;

fn ball_volume(radius: f64) -> f64 {
    4.0 / 3.0 * PI * radius.powi(3)
}

/// Takes a linear function f on a segment or a triangle, given by its `values` at the N corners. Returns, for each
/// corner, the mean over the element of max(f, 0) times that corner's barycentric weight.
///
/// It uses the fact that over a simplex of N corners, the product of linear functions f and g with the corner values fᵢ
/// and gᵢ has the mean (Σ fᵢ·gᵢ + Σ fᵢ · Σ gᵢ) / (N·(N + 1)).
fn positive_part<const N: usize>(values: [f64; N]) -> [f64; N] {
    let (sum, scale) = (values.iter().sum::<f64>(), 1.0 / (N * (N + 1)) as f64);
    let mut positive = (0..N).filter(|&corner| values[corner] > 0.0);
    match (positive.next(), positive.next()) {
        (None, _) => [0.0; N],
        (Some(tip), None) => {
            // The fraction of the way from the positive corner to another corner at which f is zero.
            let crossing = |corner: usize| values[tip] / (values[tip] - values[corner]);
            let others = || (0..N).filter(|&corner| corner != tip).map(crossing);
            let (amount, own) =
                (others().product::<f64>() * values[tip] * scale, (N + 1) as f64 - others().sum::<f64>());
            std::array::from_fn(|corner| amount * if corner == tip { own } else { crossing(corner) })
        }
        _ => {
            let negative = positive_part(values.map(|value| -value));
            std::array::from_fn(|corner| (values[corner] + sum) * scale + negative[corner])
        }
    }
}

/// The submerged fraction of a segment or a triangle, divided among its corners. A point goes linearly from dry at a
/// depth of −`radius` to submerged at `radius`.
///
/// These shares are the gradient of a potential energy, so the lift does no net work around a closed path.
fn wet_shares<const N: usize>(depths: [f64; N], radius: f64) -> [f64; N] {
    if depths.iter().all(|&depth| depth >= radius) {
        return [1.0 / N as f64; N];
    }
    let [lower, upper] = [radius, -radius].map(|face| positive_part(depths.map(|depth| depth + face)));
    std::array::from_fn(|corner| ((lower[corner] - upper[corner]) / (2.0 * radius)).clamp(0.0, 1.0 / N as f64))
}

/// The fluid that one vertex of a thin, soft volume can displace. All vertices get the same share of the volume, as
/// they do of the mass. Shares by area would make the rim of a sheet sink.
#[derive(Clone, Copy)]
pub struct BuoyancyElement {
    volume: f64,
    radius: f64,
    is_ball: bool,
}

impl BuoyancyElement {
    /// The displaced volume in m³, when the vertex's centre is `depth` below the surface.
    pub fn displaced(&self, depth: f64) -> f64 {
        let depth = (depth / self.radius).clamp(-1.0, 1.0);
        self.volume * if self.is_ball { 0.25 * (1.0 + depth).powi(2) * (2.0 - depth) } else { 0.5 * (1.0 + depth) }
    }
}

impl Vertices {
    /// Whether this is a solid that is filled with vertices. Once such a jelly has torn, its vertices float as balls.
    fn is_jelly(&self) -> bool {
        self.divisions.is_some() && self.lattice.is_closed
    }

    /// Calls `visit` for each segment of a strand, or else for each triangle, with its vertices and its volume at rest
    /// in m³.
    fn for_each_element(&self, mut visit: impl FnMut(&[u32], f64)) {
        let Self { lattice, radius, softness, .. } = self;
        let points = if softness.rest_positions.is_empty() { &self.local_positions } else { &*softness.rest_positions };
        let rest = |index: u32| points[index as usize];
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
    /// Whether the volume encloses no space, so that it floats by the thickness of its vertices.
    pub fn is_thin(&self) -> bool {
        let is_torn = || self.vertices().is_some_and(|it| it.softness.torn.contains(&true));
        let is_open = || !self.shape.is_flat() && (!self.lattice().is_closed || is_torn());
        (self.shape.mass.volume == 0.0 && !self.shape.is_plane()) || (self.is_soft() && is_open())
    }

    fn vertices_or_default(&self) -> Cow<'_, Vertices> {
        self.vertices().map_or_else(|| Cow::Owned(Vertices::new(self.lattice().clone())), Cow::Borrowed)
    }

    pub fn vertex_radius(&self) -> f64 {
        self.vertices_or_default().radius
    }

    /// The displacement of each vertex, for a volume that is both thin and soft.
    pub fn buoyancy_element(&self) -> BuoyancyElement {
        let vertices = &*self.vertices_or_default();
        let volume = self.max_displaced_volume() / self.emitter().map_or(vertices.count() as f64, Emitter::population);
        let radius = if vertices.is_jelly() { libm::cbrt(volume / ball_volume(1.0)) } else { vertices.radius };
        BuoyancyElement { volume, radius, is_ball: vertices.lattice.edges.is_empty() || vertices.is_jelly() }
    }

    /// The submerged part of a thin volume, given the world `position` of each vertex.
    pub fn thin_immersion(&self, position: impl Fn(usize) -> Vec3, waterline: &Waterline) -> Immersion {
        let (vertices, depth) = (&*self.vertices_or_default(), |index: usize| -waterline.height_of(position(index)));
        let mut sum = Immersion::default();
        let mut add = |index: usize, volume: f64| sum = sum + Immersion::at(volume, position(index));
        if self.is_soft() {
            let element = self.buoyancy_element();
            (0..vertices.count()).for_each(|index| add(index, element.displaced(depth(index))));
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

    /// The volume in m³ that is displaced when this one is fully submerged. An emitter counts the particles among which
    /// its mass is divided.
    pub fn max_displaced_volume(&self) -> f64 {
        let Some(vertices) = self.is_thin().then(|| self.vertices_or_default()).filter(|it| !it.is_jelly()) else {
            return self.shape.mass.volume;
        };
        if let Some(medium) = &vertices.medium {
            return vertices.total_weight * medium.particle_volume();
        }
        if vertices.lattice.edges.is_empty() {
            return self.emitter().map_or(vertices.count() as f64, Emitter::population) * ball_volume(vertices.radius);
        }
        let mut sum = 0.0;
        vertices.for_each_element(|_, whole| sum += whole);
        sum
    }

    /// The volume in m³ by which the mass is divided to give the `density` property.
    pub fn material_volume(&self) -> f64 {
        if self.shape.mass.volume > 0.0 { self.shape.mass.volume } else { self.max_displaced_volume() }
    }
}
