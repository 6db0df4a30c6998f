//! Keeps the cells of a jelly from being crushed flat. Its springs alone would be as content with a cell inside out.
//!
//! A cell that would fall below a part of its size at rest is stopped there by a blow along the gradient of that size,
//! which keeps both momenta and takes energy.

use super::swarm::{Member, Swarm};
use crate::math::Vec3;

/// Parts of a cell's size: the least that it may have, and that below which it is watched.
const LEAST: f64 = 0.3;
const WATCHED: f64 = 0.75;
/// The part of its size by which a cell that is too small all the same grows in a second.
const RECOVERY: f64 = 4.0;
/// All cells are looked at when vertices may have moved against each other by this part of their spacing.
const STRIDE: f64 = 0.1;
const ROUNDS: usize = 4;

/// A tetrahedron; or in a flat jelly a triangle, which repeats its last corner.
#[derive(Clone, Copy)]
struct Cell {
    corners: [u32; 4],
    /// With its sign.
    rest_size: f64,
}

/// Those of one member.
pub struct Cells {
    member: usize,
    is_flat: bool,
    all: Vec<Cell>,
    watched: Vec<Cell>,
    /// How far its vertices may have moved against each other since the last look.
    travel: f64,
}

/// Twice the area or six times the volume, with its gradient at each corner.
#[inline(always)]
fn measure([a, b, c, d]: [Vec3; 4], is_flat: bool) -> (f64, [Vec3; 4]) {
    let (u, v, w) = (b - a, c - a, if is_flat { Vec3::z() } else { d - a });
    let (at_b, at_c, at_d) = (v.cross(&w), w.cross(&u), if is_flat { Vec3::zeros() } else { u.cross(&v) });
    (u.dot(&at_b), [-(at_b + at_c + at_d), at_b, at_c, at_d])
}

impl Cells {
    pub fn all_in(swarm: &Swarm) -> Vec<Self> {
        let of_member = |(number, Member { volume, vertices, is_dynamic, .. }): (usize, &Member)| {
            let (lattice, is_flat) = (&vertices.lattice, volume.shape.is_flat());
            let is_jelly =
                vertices.divisions.is_some() && vertices.softness.spring.is_some() && vertices.envelope.is_none();
            (is_jelly && *is_dynamic && is_flat == swarm.is_planar).then_some(())?;
            let cell = |corners: [u32; 4]| Cell {
                corners,
                rest_size: measure(corners.map(|at| vertices.softness.rest[at as usize]), is_flat).0,
            };
            let mut all: Vec<Cell> = match is_flat {
                true => lattice.triangles.iter().map(|&[a, b, c]| cell([a, b, c, c])).collect(),
                false => lattice.tetrahedra().iter().copied().map(cell).collect(),
            };
            all.retain(|cell| cell.rest_size.is_normal());
            // A triangle is measured from above, so one that has been turned over has no size to keep.
            let faces_up = (volume.rotation * Vec3::z()).z > 0.99;
            (faces_up || !is_flat).then(|| Self {
                member: number,
                is_flat,
                all,
                watched: Vec::new(),
                travel: f64::INFINITY,
            })
        };
        swarm.members.iter().enumerate().filter_map(of_member).collect()
    }

    /// Changes the speeds so that the coming drift crushes none.
    pub fn before_drift(&mut self, swarm: &mut Swarm, step: f64) {
        let Member { vertices, range, torn, .. } = &swarm.members[self.member];
        let (first, is_flat) = (range.start, self.is_flat);
        let ahead = |swarm: &Swarm, cell: &Cell, lead: f64| {
            let indices = cell.corners.map(|corner| first + corner as usize);
            measure(indices.map(|index| swarm.places.get(index) + swarm.speeds.get(index) * lead), is_flat)
        };
        let common = swarm.speeds.get(first);
        self.travel +=
            step * range.clone().map(|at| (swarm.speeds.get(at) - common).norm_squared()).fold(0.0, f64::max).sqrt();
        if self.travel > STRIDE * vertices.lattice.spacing {
            let is_whole = |&Cell { corners: [a, b, c, d], .. }: &Cell| {
                let edges = [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]].into_iter();
                torn.is_empty() || edges.filter_map(|ends| vertices.lattice.edge_between(ends)).all(|edge| !torn[edge])
            };
            let squeezed = self.all.iter().filter(|cell| ahead(swarm, cell, step).0 / cell.rest_size < WATCHED);
            (self.watched, self.travel) = (squeezed.copied().filter(is_whole).collect(), 0.0);
        }
        for _ in 0..ROUNDS {
            let mut has_struck = false;
            for cell in &self.watched {
                let next = ahead(swarm, cell, step).0 / cell.rest_size;
                if next >= LEAST {
                    continue;
                }
                let (size, slopes) = ahead(swarm, cell, 0.0);
                let missing = LEAST.min(size / cell.rest_size + RECOVERY * step) - next;
                let corners = || cell.corners.iter().map(|&corner| first + corner as usize).zip(slopes);
                let mobility: f64 =
                    corners().map(|(index, slope)| slope.norm_squared() * swarm.mobilities[index]).sum();
                // A cell that has shrunk to a line has no side to grow toward.
                let is_open = slopes[0].norm_squared().powi(if is_flat { 1 } else { 3 })
                    > 1e-6 * cell.rest_size.abs().powi(if is_flat { 1 } else { 4 });
                if missing > 1e-4 && mobility > 0.0 && is_open {
                    let blow = missing * cell.rest_size / (mobility * step);
                    corners()
                        .for_each(|(index, slope)| swarm.speeds.add(index, slope * (blow * swarm.mobilities[index])));
                    has_struck = true;
                }
            }
            if !has_struck {
                break;
            }
        }
    }
}
