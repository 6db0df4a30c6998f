//! What makes a volume soft, and the energy that it holds.

use super::super::Volume;
use super::Vertices;
use crate::geometry::{Form, Lattice, enclosed};
use crate::math::Vec3;
use std::sync::Arc;

/// A gas that keeps its temperature, so that pressure × volume stays the same.
#[derive(Clone, Copy, Debug)]
pub struct Gas {
    /// In Pa and m³, when it was filled.
    pub pressure: f64,
    pub volume: f64,
}

impl Gas {
    /// Beyond a twentyfold squeeze the pressure rises no more, so that it is finite also inside out.
    pub fn pressure_in(&self, volume: f64) -> f64 {
        self.pressure * self.volume / volume.max(0.05 * self.volume)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Softness {
    /// The stiffness and the damping of each edge, and of each bend.
    pub spring: Option<[f64; 2]>,
    pub bending: [f64; 2],
    pub gas: Option<Gas>,
    pub tear: Option<f64>,
    /// The shape at rest; empty until it is soft.
    pub rest: Arc<Vec<Vec3>>,
    /// For each edge, or empty while none is.
    pub torn: Vec<bool>,
    /// For an implicit step: the force with which contacts and links have lately held each vertex.
    pub supports: Vec<Vec3>,
}

/// The angle between the normals of two triangles, given as by [`crate::geometry::Hinge`]. It grows as the far corners
/// move along those normals.
pub fn fold_of([first, second, from, to]: [Vec3; 4]) -> f64 {
    let (a, b) = ((first - from).cross(&(first - to)), (second - to).cross(&(second - from)));
    libm::atan2(b.cross(&a).dot(&(to - from)), a.dot(&b) * (to - from).norm())
}

/// The change of direction at the middle of three points. Its length is 2·sin(angle/2).
pub fn bend_of([a, b, c]: [Vec3; 3]) -> Vec3 {
    (c - b).try_normalize(0.0).unwrap_or_default() - (b - a).try_normalize(0.0).unwrap_or_default()
}

impl Vertices {
    pub fn is_torn(&self, edge: usize) -> bool {
        self.softness.torn.get(edge) == Some(&true)
    }

    pub fn spring_at(&self, index: usize) -> Option<[f64; 2]> {
        self.softness.spring.map(|whole| self.particulars.get(index).and_then(|own| own.spring).unwrap_or(whole))
    }

    /// An edge has the mean of the springs of its two ends.
    pub fn spring_between(&self, ends: [u32; 2]) -> Option<[f64; 2]> {
        let (a, b) = self.spring_at(ends[0] as usize).zip(self.spring_at(ends[1] as usize))?;
        Some([0, 1].map(|index| 0.5 * a[index] + 0.5 * b[index]))
    }

    pub fn rest_length(&self, [a, b]: [u32; 2]) -> f64 {
        (self.softness.rest[b as usize] - self.softness.rest[a as usize]).norm()
    }

    pub fn enclosed(&self) -> f64 {
        enclosed(&self.lattice.triangles, |index| self.places[index])
    }

    /// The vertices of a strand, three in a row, where both edges hold.
    pub fn bends(&self, torn: &[bool]) -> Vec<[u32; 3]> {
        let count = if self.lattice.is_strand() { self.count() as u32 } else { 0 };
        let holds = |ends| self.lattice.edge_between(ends).is_some_and(|edge| torn.get(edge) != Some(&true));
        (0..count)
            .map(|at| [at, (at + 1) % count, (at + 2) % count])
            .filter(|&[a, b, c]| a != c && holds([a, b]) && holds([b, c]))
            .collect()
    }

    /// In joules: in its edges, its bends and its gas.
    pub fn stored_energy(&self) -> f64 {
        let Softness { bending, gas, rest, torn, .. } = &self.softness;
        if rest.is_empty() {
            return 0.0;
        }
        let stretched = self.lattice.edges.iter().enumerate().filter(|(edge, _)| !self.is_torn(*edge)).filter_map(
            |(_, &[a, b])| {
                let stretch = (self.places[b as usize] - self.places[a as usize]).norm() - self.rest_length([a, b]);
                Some(0.5 * self.spring_between([a, b])?[0] * stretch * stretch)
            },
        );
        let mut bent = 0.0;
        if bending[0] > 0.0 {
            for hinge in self
                .lattice
                .hinges()
                .iter()
                .filter(|hinge| hinge.triangles.iter().all(|&at| self.lattice.is_whole(at as usize, torn)))
            {
                let [now, then] =
                    [&self.places, rest].map(|points| fold_of(hinge.corners.map(|corner| points[corner as usize])));
                bent += (crate::math::unwrap_near(now, then) - then).powi(2);
            }
            for corners in self.bends(torn) {
                let [now, then] =
                    [&self.places, rest].map(|points| bend_of(corners.map(|corner| points[corner as usize])).norm());
                bent += (now - then).powi(2);
            }
        }
        let squeezed = gas
            .map_or(0.0, |gas| gas.pressure * gas.volume * libm::log(gas.pressure_in(self.enclosed()) / gas.pressure));
        stretched.sum::<f64>() + 0.5 * bending[0] * bent + squeezed
    }
}

impl Volume {
    /// A volume that is nothing but its vertices, which are given in the world.
    pub fn of_vertices(points: Vec<Vec3>, lattice: impl FnOnce(Vec<Vec3>) -> Lattice) -> Self {
        let centre = points.iter().sum::<Vec3>() / points.len().max(1) as f64;
        let mut vertices = Vertices::new(Arc::new(lattice(points.into_iter().map(|point| point - centre).collect())));
        vertices.softness.rest = Arc::new(vertices.places.clone());
        let reach = vertices.places.iter().map(Vec3::norm).fold(vertices.radius, f64::max);
        let mut volume = Self::new(Form::Cloud { reach, is_strand: vertices.lattice.is_strand() }.into());
        (volume.position, volume.vertices) = (centre, Some(Box::new(vertices)));
        volume
    }

    /// Springs that it did not have before are at rest as it stands.
    pub fn set_spring(&mut self, spring: Option<[f64; 2]>) {
        let was_soft = self.is_soft();
        let vertices = self.vertices_mut();
        if std::mem::replace(&mut vertices.softness.spring, spring).is_none() && spring.is_some() {
            vertices.softness.rest = Arc::new(vertices.places.clone());
        }
        self.note_change_of_state(was_soft);
    }

    /// After a change that may have made it soft, or rigid again.
    pub(super) fn note_change_of_state(&mut self, was_soft: bool) {
        match (was_soft, self.is_soft()) {
            (false, true) => {
                let states: Vec<_> = (0..self.vertex_count())
                    .map(|index| [self.vertex_position(index), self.vertex_speed(index)])
                    .collect();
                self.move_vertices(|index| states[index]);
                let vertices = self.vertices_mut();
                if vertices.softness.rest.is_empty() {
                    vertices.softness.rest = Arc::new(vertices.places.clone());
                }
            }
            (true, false) => {
                let vertices = self.vertices_mut();
                vertices.drifts.fill(Vec3::zeros());
                vertices.patches.clear();
                (vertices.mean_drift, vertices.held_spin, vertices.is_reshaped, vertices.is_shape_stale) =
                    (Vec3::zeros(), Vec3::zeros(), true, true);
            }
            _ => {}
        }
    }
}
