//! Volumes, centres and inertia tensors.

use super::outline::Outline;
use super::polytope::Polytope;
use super::{FLAT_DEPTH, Form, Mesh};
use crate::math::{Mat3, Quat, Vec3};
use nalgebra::Rotation3;
use std::f64::consts::PI;

/// How a shape's mass is spread.
#[derive(Clone, Copy, Debug)]
pub struct MassShape {
    /// In m³; zero for what has no inside.
    pub volume: f64,
    /// The principal moments of inertia per kilogram, in m².
    pub moments: Vec3,
    /// From the principal axes to the volume's own frame.
    pub axes: Quat,
}

/// The integrals of 1, x and x·xᵀ over some matter, taken about `origin` so that distant shapes lose no digits.
struct Moments {
    origin: Vec3,
    amount: f64,
    first: Vec3,
    second: Mat3,
}

impl Moments {
    fn about(origin: Vec3) -> Self {
        Self { origin, amount: 0.0, first: Vec3::zeros(), second: Mat3::zeros() }
    }

    /// A segment, triangle or tetrahedron of n corners has the mean x·xᵀ of (Σ pᵢ·pᵢᵀ + s·sᵀ) / n(n + 1), with s = Σ pᵢ.
    fn add_simplex<const N: usize>(&mut self, corners: [Vec3; N], amount: f64) {
        let corners = corners.map(|corner| corner - self.origin);
        let sum: Vec3 = corners.iter().sum();
        self.amount += amount;
        self.first += sum * (amount / N as f64);
        self.second += (corners.iter().map(|p| p * p.transpose()).sum::<Mat3>() + sum * sum.transpose())
            * (amount / (N * (N + 1)) as f64);
    }

    /// The centre, and the spread about it. `depth` extends flat matter along z.
    fn finish(self, volume: f64, depth: f64) -> (Vec3, MassShape) {
        let centre = self.first / self.amount;
        let mut spread = self.second / self.amount - centre * centre.transpose();
        spread.m33 += depth * depth / 12.0;
        (self.origin + centre, MassShape::from_tensor(volume, Mat3::from_diagonal_element(spread.trace()) - spread))
    }
}

/// Of what the triangles enclose, whichever way they face; `None` if that is next to nothing.
pub(super) fn of_solid(points: &[Vec3], triangles: &[[u32; 3]]) -> Option<(Vec3, MassShape)> {
    let origin = points.iter().sum::<Vec3>() / points.len() as f64;
    let mut moments = Moments::about(origin);
    for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|corner| points[corner as usize])) {
        moments.add_simplex([origin, a, b, c], (a - origin).dot(&(b - origin).cross(&(c - origin))) / 6.0);
    }
    let (volume, reach) =
        (moments.amount.abs(), points.iter().map(|point| (point - origin).norm()).fold(0.0, f64::max));
    (volume > 1e-9 * reach.powi(3)).then(|| moments.finish(volume, 0.0))
}

/// An open mesh has no inside, so its convex hull stands in; a flat one is a thin plate.
pub(super) fn of_mesh(mesh: &Mesh) -> (Vec3, MassShape) {
    let closed = mesh.is_closed().then(|| of_solid(&mesh.points, &mesh.triangles)).flatten();
    closed
        .or_else(|| Polytope::new(&mesh.points).and_then(|hull| of_solid(&hull.points, &hull.triangles)))
        .unwrap_or_else(|| {
            let mut moments = Moments::about(mesh.points[0]);
            mesh.corners().for_each(|[a, b, c]| moments.add_simplex([a, b, c], (b - a).cross(&(c - a)).norm()));
            moments.finish(0.0, 0.0)
        })
}

pub(super) fn of_polygon(outline: &Outline) -> (Vec3, MassShape) {
    let origin = outline.points[0];
    let mut moments = Moments::about(origin);
    outline.edges().for_each(|[a, b]| moments.add_simplex([origin, a, b], 0.5 * (a - origin).cross(&(b - origin)).z));
    let volume = moments.amount.abs() * FLAT_DEPTH;
    moments.finish(volume, FLAT_DEPTH)
}

pub(super) fn of_chain(outline: &Outline) -> (Vec3, MassShape) {
    let mut moments = Moments::about(outline.points[0]);
    outline.edges().for_each(|[a, b]| moments.add_simplex([a, b], (b - a).norm()));
    moments.finish(0.0, FLAT_DEPTH)
}

impl MassShape {
    pub(super) fn of(form: &Form) -> Self {
        let principal =
            |volume: f64, moments: [f64; 3]| Self { volume, moments: moments.into(), axes: Quat::identity() };
        let about_y = |volume: f64, along: f64, across: f64| principal(volume, [across, along, across]);
        let cuboid = |sides: Vec3| {
            let [x, y, z] = (sides.component_mul(&sides) / 12.0).into();
            principal(sides.product(), [y + z, x + z, x + y])
        };
        match *form {
            Form::Ball { radius: r } => principal(4.0 / 3.0 * PI * r.powi(3), [0.4 * r * r; 3]),
            Form::Cloud { reach, .. } => principal(0.0, [0.3 * reach * reach; 3]),
            Form::Box { sides } => cuboid(sides),
            Form::Rect { width, height } => cuboid(Vec3::new(width, height, FLAT_DEPTH)),
            Form::Cylinder { radius: r, height: h } => about_y(PI * r * r * h, r * r / 2.0, r * r / 4.0 + h * h / 12.0),
            Form::Disc { radius: r } => {
                let across = r * r / 4.0 + FLAT_DEPTH * FLAT_DEPTH / 12.0;
                principal(PI * r * r * FLAT_DEPTH, [across, across, r * r / 2.0])
            }
            Form::Capsule { radius: r, length: h } => {
                let (tube, caps) = (PI * r * r * h, 4.0 / 3.0 * PI * r.powi(3));
                let mean = |of_tube: f64, of_caps: f64| (tube * of_tube + caps * of_caps) / (tube + caps);
                about_y(
                    tube + caps,
                    mean(r * r / 2.0, 0.4 * r * r),
                    mean(r * r / 4.0 + h * h / 12.0, 0.4 * r * r + h * h / 4.0 + 3.0 * h * r / 8.0),
                )
            }
            Form::Cone { radius: r, height: h } => {
                about_y(PI * r * r * h / 3.0, 0.3 * r * r, 0.15 * r * r + 3.0 * h * h / 80.0)
            }
            Form::Torus { ring, tube } => about_y(
                2.0 * PI * PI * ring * tube * tube,
                ring * ring + 0.75 * tube * tube,
                ring * ring / 2.0 + 0.625 * tube * tube,
            ),
            Form::Plane => principal(0.0, [1.0; 3]),
            Form::Hull(ref hull) => {
                of_solid(&hull.points, &hull.triangles).map_or(principal(0.0, [1.0; 3]), |(_, mass)| mass)
            }
            Form::Mesh(ref mesh) => of_mesh(mesh).1,
            Form::Polygon(ref outline) => of_polygon(outline).1,
            Form::Chain(ref outline) => of_chain(outline).1,
            Form::Compound(ref parts) => {
                let total: f64 = parts.iter().map(|part| part.mass).sum();
                let tensors = parts.iter().map(|part| {
                    let offset = part.pose.position;
                    (part.shape.mass.tensor(part.pose.rotation) + Mat3::from_diagonal_element(offset.norm_squared())
                        - offset * offset.transpose())
                        * (part.mass / total)
                });
                Self::from_tensor(parts.iter().map(|part| part.shape.mass.volume).sum(), tensors.sum())
            }
        }
    }

    /// With point masses, each a place and a part of the whole mass: the new centre, and the spread about it.
    pub fn loaded(&self, loads: &[(Vec3, f64)]) -> (Vec3, Self) {
        let (tensor, own) =
            (self.tensor(Quat::identity()), (1.0 - loads.iter().map(|load| load.1).sum::<f64>()).max(1e-12));
        let second = (Mat3::from_diagonal_element(0.5 * tensor.trace()) - tensor) * own;
        let mut moments = Moments { amount: own, second, ..Moments::about(Vec3::zeros()) };
        loads.iter().for_each(|&(place, part)| moments.add_simplex([place], part));
        moments.finish(self.volume, 0.0)
    }

    /// Half the least side of a box with the same inertia.
    pub fn half_thickness(&self) -> f64 {
        (1.5 * (self.moments.sum() - 2.0 * self.moments.max()).max(0.0)).sqrt()
    }

    /// Per kilogram, for a volume with this rotation.
    pub fn tensor(&self, rotation: Quat) -> Mat3 {
        let axes = (rotation * self.axes).to_rotation_matrix().into_inner();
        axes * Mat3::from_diagonal(&self.moments) * axes.transpose()
    }

    fn from_tensor(volume: f64, tensor: Mat3) -> Self {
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
