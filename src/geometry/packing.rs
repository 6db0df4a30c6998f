//! `Packing` fills a solid with the points of a cubic lattice, or a flat shape with those of a square one.

use super::common::FLAT_DEPTH;
use super::interior::Interior;
use super::shape::{Shape, ShapeKind};
use crate::base::math::{Pose, Quat, Vec3};

/// The outermost layers of points stay at least this many spacings inside the box around the solid.
const MIN_MARGIN: f64 = 0.15;
/// The number of rows along each of y and z over which the volume of a compound is summed.
const QUADRATURE_ROWS: usize = 96;

/// A solid that is ready to be filled. The lattice follows the solid's own axes.
pub struct Packing {
    interior: Interior,
    /// Where in the world the coordinates of `interior` are.
    frame: Pose,
    is_flat: bool,
    /// In m³, for a depth of `FLAT_DEPTH` if it is flat.
    pub volume: f64,
}

/// The volume that each point of a lattice stands for.
pub fn volume_per_point(spacing: f64, is_flat: bool) -> f64 {
    spacing * spacing * if is_flat { FLAT_DEPTH } else { spacing }
}

impl Packing {
    /// With `is_flat`, what is filled is the section through the solid's centre at right angles to the world's z.
    /// Returns `None` if there is no inside.
    pub fn new(shape: &Shape, pose: Pose, is_flat: bool) -> Option<Self> {
        let is_tilted = is_flat && (pose.rotation * Vec3::z()).z.abs() < 1.0 - 1e-12;
        let frame = Pose { rotation: if is_tilted { Quat::identity() } else { pose.rotation }, ..pose };
        let local = if is_tilted { Pose { position: Vec3::zeros(), ..pose } } else { Pose::IDENTITY };
        let mut packing =
            Self { interior: Interior::of_shape(shape, local)?, frame, is_flat, volume: shape.mass.volume };
        // The parts of a compound may overlap.
        if is_tilted || is_flat != shape.is_flat() || matches!(shape.kind, ShapeKind::Compound(_)) {
            packing.volume = packing.summed_volume();
        }
        (packing.volume > 0.0).then_some(packing)
    }

    fn extent(&self) -> Vec3 {
        self.interior.aabb.size()
    }

    fn summed_volume(&self) -> f64 {
        let rows = if self.is_flat { [1, 16 * QUADRATURE_ROWS, 1] } else { [1, QUADRATURE_ROWS, QUADRATURE_ROWS] };
        let steps = self.extent().component_div(&Vec3::from(rows.map(|count| count as f64)));
        let spans = self.rows(rows, steps).flat_map(|row| self.interior.spans(row));
        spans.map(|[from, to]| to - from).sum::<f64>() * steps.y * if self.is_flat { FLAT_DEPTH } else { steps.z }
    }

    /// The first point of each row of a centred grid that has so many `layers` along each axis.
    fn rows(&self, layers: [usize; 3], steps: Vec3) -> impl Iterator<Item = Vec3> {
        let half = Vec3::from(layers.map(|count| 0.5 * (count - 1) as f64)).component_mul(&steps);
        let mut first = self.interior.aabb.center() - half;
        if self.is_flat {
            first.z = 0.0;
        }
        (0..layers[1] * layers[2]).map(move |row| {
            first + Vec3::new(0.0, (row / layers[2]) as f64, (row % layers[2]) as f64).component_mul(&steps)
        })
    }

    /// Each unbroken run of points along x, as its first point and its length.
    fn runs(&self, layers: [usize; 3], spacing: f64) -> impl Iterator<Item = (Vec3, usize)> {
        self.rows(layers, Vec3::repeat(spacing)).flat_map(move |row| {
            self.interior.spans(row).into_iter().map(move |span| {
                let [first, end] = span.map(|x| ((x - row.x) / spacing).ceil().clamp(0.0, layers[0] as f64));
                (row + Vec3::x() * (first * spacing), (end - first) as usize)
            })
        })
    }

    /// A centred lattice has either a layer or a gap in the middle of each axis. This returns the numbers of layers of
    /// the one whose points stand most nearly for the solid's volume, and its number of points.
    fn best_lattice(&self, spacing: f64) -> ([usize; 3], usize) {
        let (cells, axes) = (self.extent() / spacing, if self.is_flat { 2 } else { 3 });
        let layers_along = |axis: usize, is_other: bool| {
            let nearest = (cells[axis].round() as usize).max(1);
            match is_other {
                _ if axis >= axes => 1,
                false => nearest,
                true if cells[axis] - nearest as f64 >= 2.0 * MIN_MARGIN => nearest + 1,
                true => (nearest - 1).max(1),
            }
        };
        let wanted = self.volume / volume_per_point(spacing, self.is_flat);
        let layers_of = |choice: usize| std::array::from_fn(|axis| layers_along(axis, choice >> axis & 1 == 1));
        let distinct = (0..1 << axes).filter(|&choice| (0..choice).all(|other| layers_of(other) != layers_of(choice)));
        let count_of = |layers| self.runs(layers, spacing).map(|(_, length)| length).sum::<usize>();
        let lattices = distinct.map(layers_of).map(|layers| (layers, count_of(layers)));
        let error = |count: usize| (count == 0, (count as f64 - wanted).abs().to_bits());
        lattices.min_by_key(|&(_, count)| error(count)).unwrap_or(([1; 3], 0))
    }

    /// The spacing that gives about so many points.
    pub fn spacing_for(&self, count: f64) -> f64 {
        if self.is_flat { (self.volume / (FLAT_DEPTH * count)).sqrt() } else { libm::cbrt(self.volume / count) }
    }

    /// The number of points at this spacing. Far beyond `limit` it is an estimate, so that it is always found quickly.
    /// A solid that crosses more rows than the limit allows points counts one point for each row.
    pub fn count(&self, spacing: f64, limit: usize) -> f64 {
        let cells = (self.extent() / spacing).map(|count| count.max(1.0));
        let rows = cells.y * if self.is_flat { 1.0 } else { cells.z };
        let estimate = (self.volume / volume_per_point(spacing, self.is_flat)).max(rows).max(cells.x);
        if estimate > 1.1 * limit as f64 { estimate } else { self.best_lattice(spacing).1 as f64 }
    }

    /// The points in world coordinates. Flat ones have z = 0.
    pub fn points(&self, spacing: f64) -> Vec<Vec3> {
        let (layers, count) = self.best_lattice(spacing);
        let mut points = Vec::with_capacity(count);
        for (first, length) in self.runs(layers, spacing) {
            points.extend((0..length).map(|step| self.frame.apply(first + Vec3::x() * (step as f64 * spacing))));
        }
        if self.is_flat {
            points.iter_mut().for_each(|point| point.z = 0.0);
        }
        points
    }
}
