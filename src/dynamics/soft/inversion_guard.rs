//! Keeps the cells of a jelly from being crushed flat. Springs alone cannot, since a mirrored cell has the same
//! lengths.
//!
//! Before each drift, an [`InversionGuard`] predicts the area or volume of each cell. A cell that would get too small
//! is stopped by an impulse along the gradient of that size. This conserves linear and angular momentum, and removes
//! energy.

use super::particles::{Particles, SoftBodyView};
use super::tuning;
use crate::base::math::Vec3;

/// One cell: a tetrahedron, or in a flat jelly a triangle whose last corner is repeated.
#[derive(Clone, Copy)]
struct Simplex {
    corners: [u32; 4],
    /// The [`signed_size`] at rest.
    rest_size: f64,
}

/// The cells of one jelly.
pub struct InversionGuard {
    soft_body: usize,
    is_flat: bool,
    cells: Vec<Simplex>,
    /// The cells that were squeezed at the last scan. Only these are checked in each step.
    watched: Vec<Simplex>,
    /// A bound on how far its vertices have moved relative to each other since the last scan.
    travel: f64,
}

/// Returns twice the signed area or six times the signed volume, with its gradient at each corner.
#[inline(always)]
fn signed_size([a, b, c, d]: [Vec3; 4], is_flat: bool) -> (f64, [Vec3; 4]) {
    let (u, v, w) = (b - a, c - a, if is_flat { Vec3::z() } else { d - a });
    let (at_b, at_c, at_d) = (v.cross(&w), w.cross(&u), if is_flat { Vec3::zeros() } else { u.cross(&v) });
    (u.dot(&at_b), [-(at_b + at_c + at_d), at_b, at_c, at_d])
}

impl InversionGuard {
    /// Makes a guard for each soft body that is a dynamic jelly.
    pub fn all_in(particles: &Particles) -> Vec<Self> {
        let of_soft_body = |(soft_index, SoftBodyView { volume, vertices, is_dynamic, .. }): (usize, &SoftBodyView)| {
            let (lattice, is_flat) = (&vertices.lattice, volume.shape.is_flat());
            let is_jelly =
                vertices.divisions.is_some() && vertices.softness.spring.is_some() && vertices.skinning.is_none();
            (is_jelly && *is_dynamic && is_flat == particles.is_planar).then_some(())?;
            let cell = |corners: [u32; 4]| Simplex {
                corners,
                rest_size: signed_size(corners.map(|at| vertices.softness.rest_positions[at as usize]), is_flat).0,
            };
            let mut cells: Vec<Simplex> = match is_flat {
                true => lattice.triangles.iter().map(|&[a, b, c]| cell([a, b, c, c])).collect(),
                false => lattice.tetrahedra().iter().copied().map(cell).collect(),
            };
            cells.retain(|cell| cell.rest_size.is_normal());
            // Areas are measured in the xy plane, so a flat jelly that is tilted or turned over cannot be guarded.
            let faces_up = (volume.rotation * Vec3::z()).z > tuning::MIN_FACE_UP_COSINE;
            (faces_up || !is_flat).then(|| Self {
                soft_body: soft_index,
                is_flat,
                cells,
                watched: Vec::new(),
                travel: f64::INFINITY,
            })
        };
        particles.soft_bodies.iter().enumerate().filter_map(of_soft_body).collect()
    }

    /// Changes the velocities so that the coming drift crushes no cell.
    pub fn before_drift(&mut self, particles: &mut Particles, step: f64) {
        let SoftBodyView { vertices, range, torn, .. } = &particles.soft_bodies[self.soft_body];
        let (first, is_flat) = (range.start, self.is_flat);
        let predict = |particles: &Particles, cell: &Simplex, lookahead: f64| {
            let indices = cell.corners.map(|corner| first + corner as usize);
            signed_size(
                indices.map(|index| particles.positions.get(index) + particles.velocities.get(index) * lookahead),
                is_flat,
            )
        };
        let reference_velocity = particles.velocities.get(first);
        self.travel += step
            * range
                .clone()
                .map(|at| (particles.velocities.get(at) - reference_velocity).norm_squared())
                .fold(0.0, f64::max)
                .sqrt();
        if self.travel > tuning::CELL_RESCAN_TRAVEL * vertices.lattice.spacing {
            let is_intact = |&Simplex { corners: [a, b, c, d], .. }: &Simplex| {
                let edges = [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]].into_iter();
                torn.is_empty() || edges.filter_map(|ends| vertices.lattice.edge_between(ends)).all(|edge| !torn[edge])
            };
            let squeezed = self
                .cells
                .iter()
                .filter(|cell| predict(particles, cell, step).0 / cell.rest_size < tuning::WATCHED_CELL_RATIO);
            (self.watched, self.travel) = (squeezed.copied().filter(is_intact).collect(), 0.0);
        }
        for _ in 0..tuning::CELL_ITERATIONS {
            let mut applied_impulse = false;
            for cell in &self.watched {
                let next = predict(particles, cell, step).0 / cell.rest_size;
                if next >= tuning::MIN_CELL_RATIO {
                    continue;
                }
                let (size, gradients) = predict(particles, cell, 0.0);
                let missing =
                    tuning::MIN_CELL_RATIO.min(size / cell.rest_size + tuning::CELL_RECOVERY_RATE * step) - next;
                let corners = || cell.corners.iter().map(|&corner| first + corner as usize).zip(gradients);
                let inv_effective_mass: f64 = corners()
                    .map(|(index, gradient)| gradient.norm_squared() * particles.contact_inv_masses[index])
                    .sum();
                // A cell that has collapsed to a line or a point has no direction in which to grow.
                let has_gradient = gradients[0].norm_squared().powi(if is_flat { 1 } else { 3 })
                    > tuning::MIN_CELL_GRADIENT * cell.rest_size.abs().powi(if is_flat { 1 } else { 4 });
                if missing > tuning::CELL_SIZE_TOLERANCE && inv_effective_mass > 0.0 && has_gradient {
                    let impulse = missing * cell.rest_size / (inv_effective_mass * step);
                    corners().for_each(|(index, gradient)| {
                        particles.velocities.add(index, gradient * (impulse * particles.contact_inv_masses[index]))
                    });
                    applied_impulse = true;
                }
            }
            if !applied_impulse {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::test_support::random_vectors;
    use super::*;

    /// The size is linear in each corner, so a finite difference of any length is exact.
    #[test]
    fn the_gradients_of_a_cell_match_finite_differences() {
        let mut random = random_vectors(1);
        for is_flat in [false, true] {
            let corners = [(); 4].map(|()| random());
            let (size, gradients) = signed_size(corners, is_flat);
            for (corner, gradient) in gradients.iter().enumerate() {
                let (mut moved, displacement) = (corners, random());
                moved[corner] += displacement;
                assert!((signed_size(moved, is_flat).0 - size - gradient.dot(&displacement)).abs() < 1e-12);
            }
        }
    }
}
