//! `MassProperties`: volume and inertia, and the integrals that give them for meshes, polygons and chains.
//!
//! Each `of_…` function returns the centre of mass, and the properties about it. The closed forms of the primitive
//! shapes are in `measure.rs`.

use super::common::FLAT_DEPTH;
use super::extrusion::Extrusion;
use super::mesh::Mesh;
use super::polyline::Polyline;
use super::polytope::Polytope;
use crate::base::math::{Mat3, Quat, Vec3};
use nalgebra::Rotation3;

/// How a shape's mass is distributed, whatever that mass is.
#[derive(Clone, Copy, Debug)]
pub struct MassProperties {
    /// The volume in m³. It is zero for a shape that has no inside.
    pub volume: f64,
    /// The principal moments of inertia per kilogram, in m².
    pub moments: Vec3,
    /// The rotation from the principal axes to the volume's own frame.
    pub axes: Quat,
}

/// The integrals of 1, x and x·xᵀ over some matter, taken about `origin` so that distant shapes lose no digits.
struct MassIntegrals {
    origin: Vec3,
    amount: f64,
    first: Vec3,
    second: Mat3,
}

impl MassIntegrals {
    fn about(origin: Vec3) -> Self {
        Self { origin, amount: 0.0, first: Vec3::zeros(), second: Mat3::zeros() }
    }

    /// Adds a point, segment, triangle or tetrahedron that holds `amount` of matter. With n corners pᵢ and s = Σ pᵢ,
    /// the mean of x·xᵀ over it is (Σ pᵢ·pᵢᵀ + s·sᵀ) / (n·(n + 1)).
    fn add_simplex<const N: usize>(&mut self, corners: [Vec3; N], amount: f64) {
        let corners = corners.map(|corner| corner - self.origin);
        let sum: Vec3 = corners.iter().sum();
        self.amount += amount;
        self.first += sum * (amount / N as f64);
        self.second += (corners.iter().map(|p| p * p.transpose()).sum::<Mat3>() + sum * sum.transpose())
            * (amount / (N * (N + 1)) as f64);
    }

    /// The centre of mass, and the properties about it. Flat matter is extruded along z to a thickness of `depth`.
    fn finish(self, volume: f64, depth: f64) -> (Vec3, MassProperties) {
        let center = self.first / self.amount;
        let mut covariance = self.second / self.amount - center * center.transpose();
        covariance.m33 += depth * depth / 12.0;
        (
            self.origin + center,
            MassProperties::from_tensor(volume, Mat3::from_diagonal_element(covariance.trace()) - covariance),
        )
    }
}

/// Measures the solid that the triangles enclose, whether they face out or in. Returns `None` if it has almost no
/// volume.
pub(super) fn of_solid(points: &[Vec3], triangles: &[[u32; 3]]) -> Option<(Vec3, MassProperties)> {
    let origin = points.iter().sum::<Vec3>() / points.len() as f64;
    let mut integrals = MassIntegrals::about(origin);
    for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|corner| points[corner as usize])) {
        integrals.add_simplex([origin, a, b, c], (a - origin).dot(&(b - origin).cross(&(c - origin))) / 6.0);
    }
    let (volume, bounding_radius) =
        (integrals.amount.abs(), points.iter().map(|point| (point - origin).norm()).fold(0.0, f64::max));
    (volume > 1e-9 * bounding_radius.powi(3)).then(|| integrals.finish(volume, 0.0))
}

/// An open mesh has no inside, so its convex hull stands in; a flat one is a thin plate.
pub(super) fn of_mesh(mesh: &Mesh) -> (Vec3, MassProperties) {
    let closed = mesh.is_closed().then(|| of_solid(&mesh.points, &mesh.triangles)).flatten();
    closed
        .or_else(|| Polytope::new(&mesh.points).and_then(|hull| of_solid(&hull.points, &hull.triangles)))
        .unwrap_or_else(|| {
            let mut integrals = MassIntegrals::about(mesh.points[0]);
            mesh.corners().for_each(|[a, b, c]| integrals.add_simplex([a, b, c], (b - a).cross(&(c - a)).norm()));
            integrals.finish(0.0, 0.0)
        })
}

pub(super) fn of_polygon(polyline: &Polyline) -> (Vec3, MassProperties) {
    of_prism(polyline.edges(), FLAT_DEPTH)
}

pub(super) fn of_extrusion(solid: &Extrusion) -> (Vec3, MassProperties) {
    of_prism(solid.edges(), solid.depth)
}

/// The `edges` lie in the plane z = 0, and those of a hole run the other way round.
fn of_prism(edges: impl Iterator<Item = [Vec3; 2]>, depth: f64) -> (Vec3, MassProperties) {
    let mut edges = edges.peekable();
    let origin = edges.peek().map_or(Vec3::zeros(), |ends| ends[0]);
    let mut integrals = MassIntegrals::about(origin);
    edges.for_each(|[a, b]| integrals.add_simplex([origin, a, b], 0.5 * (a - origin).cross(&(b - origin)).z));
    let volume = integrals.amount.abs() * depth;
    integrals.finish(volume, depth)
}

pub(super) fn of_chain(polyline: &Polyline) -> (Vec3, MassProperties) {
    let mut integrals = MassIntegrals::about(polyline.points[0]);
    polyline.edges().for_each(|[a, b]| integrals.add_simplex([a, b], (b - a).norm()));
    integrals.finish(0.0, FLAT_DEPTH)
}

impl MassProperties {
    /// Adds point masses, each a position and its fraction of the total mass. Returns the new centre of mass, and the
    /// properties about it.
    pub fn with_point_masses(&self, point_masses: &[(Vec3, f64)]) -> (Vec3, Self) {
        let (tensor, own) =
            (self.tensor(Quat::identity()), (1.0 - point_masses.iter().map(|load| load.1).sum::<f64>()).max(1e-12));
        let second = (Mat3::from_diagonal_element(0.5 * tensor.trace()) - tensor) * own;
        let mut integrals = MassIntegrals { amount: own, second, ..MassIntegrals::about(Vec3::zeros()) };
        point_masses.iter().for_each(|&(position, fraction)| integrals.add_simplex([position], fraction));
        integrals.finish(self.volume, 0.0)
    }

    /// Half the shortest side of a box with the same inertia.
    pub fn half_thickness(&self) -> f64 {
        (1.5 * (self.moments.sum() - 2.0 * self.moments.max()).max(0.0)).sqrt()
    }

    /// The inertia tensor per kilogram in the world's axes, for a volume with this rotation.
    pub fn tensor(&self, rotation: Quat) -> Mat3 {
        let axes = (rotation * self.axes).to_rotation_matrix().into_inner();
        axes * Mat3::from_diagonal(&self.moments) * axes.transpose()
    }

    pub(super) fn from_tensor(volume: f64, tensor: Mat3) -> Self {
        let scale = tensor.trace();
        let Some(mut eigen) = (tensor / scale).try_symmetric_eigen(f64::EPSILON, 1000) else {
            return Self { volume, moments: tensor.diagonal(), axes: Quat::identity() };
        };
        if eigen.eigenvectors.determinant() < 0.0 {
            eigen.eigenvectors.column_mut(0).neg_mut();
        }
        let axes = Quat::from_rotation_matrix(&Rotation3::from_matrix_unchecked(eigen.eigenvectors));
        Self { volume, moments: eigen.eigenvalues.map(|moment| moment.max(1e-9) * scale), axes }
    }
}
