//! [`Hexahedra`]: a solid or a flat shape, cut into near-cubic elements.
//!
//! `voxels.rs` chooses the cells of a regular grid that the shape fills, `fitting.rs` moves the outer nodes onto its
//! surface, and `embedding.rs` ties that surface to the elements for drawing. The first two measure in cells.

mod element;
mod embedding;
mod fitting;
mod voxels;

pub use element::{MeanGradients, corner_sign};

use super::super::{Aabb, FLAT_DEPTH, Shape, ShapeKind};
use super::render_surface::RenderSurface;
use super::{Lattice, quads};
use crate::base::math::{Pose, Vec3};
use embedding::Outline;
use std::collections::BTreeMap;
use voxels::{Cell, Voxels, moved};

/// The most elements that one volume may have. The factorisation of a stiff cube of this many takes over half a gigabyte.
pub const MAX_ELEMENTS: f64 = 40_000.0;

/// About how many elements a volume has if the script gives no size for them.
const DEFAULT_ELEMENTS: f64 = 1600.0;

/// Finding the elements visits the box around the shape, so this many of that box's cells count as one element.
const BOX_CELLS_PER_ELEMENT: f64 = 1000.0;

#[derive(Clone, Debug)]
pub struct Hexahedra {
    /// The nodes of each element. Bits 0, 1 and 2 of a corner's index say on which side it lies along x, y and z. In a
    /// flat shape the last four corners repeat the first four.
    pub elements: Vec<[u32; 8]>,
    /// Where each node was in the regular grid.
    pub coordinates: Vec<[i32; 3]>,
    pub is_flat: bool,
}

/// Measures a shape, and cuts it into [`Hexahedra`].
pub struct Mesher {
    outline: Outline,
    bounds: Aabb,
    volume: f64,
    is_flat: bool,
    is_box: bool,
}

impl Mesher {
    /// Returns `None` for a shape that has no inside, or that has both flat and solid parts.
    pub fn new(shape: &Shape) -> Option<Self> {
        let (mut outline, is_flat) = (Outline::default(), shape.is_flat());
        let (mut parts, mut volume) = (vec![(shape, Pose::IDENTITY)], 0.0);
        while let Some((part, pose)) = parts.pop() {
            match &part.kind {
                ShapeKind::Compound(_) => parts.extend(part.primitives(pose)),
                ShapeKind::Plane | ShapeKind::Chain(_) | ShapeKind::PointCloud { .. } => return None,
                ShapeKind::Mesh(mesh) if !mesh.is_closed() => return None,
                _ if part.is_flat() != is_flat => return None,
                _ => volume += outline.add(part.tessellation(), &pose),
            }
        }
        let bounds = Aabb::of(outline.triangles.iter().flatten().map(|corner| corner.point));
        let is_box = matches!(shape.kind, ShapeKind::Box { .. } | ShapeKind::Rect { .. });
        (volume.is_normal() && bounds.size().min() > 0.0).then_some(Self { outline, bounds, volume, is_flat, is_box })
    }

    /// The number of cells along each side of the box around the shape.
    fn counts(&self, cell: f64) -> Vec3 {
        let counts = self.bounds.size().map(|side| (side / cell).round().max(1.0));
        if self.is_flat { counts.xy().push(1.0) } else { counts }
    }

    /// About how many elements cells of this side would give. A wall that is thinner than a cell takes a whole layer.
    pub fn element_count(&self, cell: f64) -> f64 {
        let counts = self.counts(cell);
        if self.is_box || counts.product().is_infinite() {
            return counts.product();
        }
        let scale = counts.component_div(&self.bounds.size());
        let area = |[a, b, c]: [Vec3; 3]| 0.5 * (b - a).cross(&(c - a)).norm();
        let area: f64 = self.outline.scaled(self.bounds.min, scale).map(area).sum();
        (self.volume * scale.product()).max(0.4 * area).max(counts.product() / BOX_CELLS_PER_ELEMENT).round()
    }

    /// About the smallest cell that gives no more elements than this.
    pub fn cell_for(&self, count: f64) -> f64 {
        let longest = self.bounds.size().max();
        let (mut small, mut large) = (longest * 1e-9, longest);
        for _ in 0..14 {
            let middle = small * (large / small).sqrt();
            *(if self.element_count(middle) > count { &mut small } else { &mut large }) = middle;
        }
        large
    }

    pub fn default_cell(&self) -> f64 {
        let size = self.bounds.size();
        // A needle or a foil would otherwise be cut into far more elements than its bending needs.
        self.cell_for(DEFAULT_ELEMENTS).max(if self.is_flat { size.xy().max() } else { size.max() } / 200.0)
    }

    /// Returns the elements, and the lattice of their nodes, edges and outer faces.
    pub fn cut(&self, cell: f64) -> (Hexahedra, Lattice) {
        let (counts, size) = (self.counts(cell), self.bounds.size());
        let voxels = match self.is_box {
            true => Voxels::whole(counts),
            false => Voxels::within(self.outline.scaled(self.bounds.min, counts.component_div(&size)), counts),
        };
        let corner = |cell: Cell, corner: usize| {
            let corner = if self.is_flat { corner % 4 } else { corner };
            [0, 1, 2].map(|axis| cell[axis] + (corner >> axis & 1) as i32)
        };
        // The nodes are numbered along x first, as those of a jelly are.
        let key = |[x, y, z]: Cell| [z, y, x];
        let corners = voxels.cells.iter().flat_map(|&cell| (0..8).map(move |index| (key(corner(cell, index)), 0)));
        let mut numbers: BTreeMap<Cell, u32> = corners.collect();
        numbers.values_mut().zip(0..).for_each(|(number, index)| *number = index);
        let hexahedra = Hexahedra {
            elements: voxels
                .cells
                .iter()
                .map(|&cell| std::array::from_fn(|at| numbers[&key(corner(cell, at))]))
                .collect(),
            coordinates: numbers.keys().copied().map(key).collect(),
            is_flat: self.is_flat,
        };
        let (mut faces, mut edges) = (Vec::new(), Vec::new());
        for (&cell, nodes) in voxels.cells.iter().zip(&hexahedra.elements) {
            for axis in 0..if self.is_flat { 2 } else { 3 } {
                let [along, u, v] = [0, 1, 2].map(|next| 1 << ((axis + next) % 3));
                edges.extend([0, u, v, u + v].map(|at| [nodes[at], nodes[at + along]]));
                for (side, corners) in [(-1, [0, v, u + v, u]), (1, [0, u, u + v, v].map(|at| at + along))] {
                    if !voxels.cells.contains(&moved(cell, axis, side)) {
                        faces.push((corners.map(|at| nodes[at]), Vec3::ith(axis, f64::from(side))));
                    }
                }
            }
        }
        let mut points: Vec<Vec3> = hexahedra.coordinates.iter().map(|node| node.map(f64::from).into()).collect();
        if !self.is_box {
            fitting::fit(&mut points, &hexahedra.elements, self.is_flat, &faces, &voxels);
        }
        for point in &mut points {
            *point = self.bounds.min + point.component_div(&counts).component_mul(&size);
            point.z *= f64::from(!self.is_flat);
        }
        let (_, triangles) = match self.is_flat {
            true => quads(hexahedra.elements.iter().map(|nodes| [0, 1, 3, 2].map(|at| nodes[at]))),
            false => quads(faces.iter().map(|face| face.0)),
        };
        let lattice = Lattice::new(points, edges, triangles, Vec::new());
        if !self.is_box && !self.is_flat {
            let grid = (self.bounds.min, size.component_div(&counts));
            lattice.render_surface.get_or_init(|| self.render_surface(&lattice.points, &hexahedra, &voxels, grid));
        }
        (hexahedra, lattice)
    }

    fn render_surface(
        &self,
        nodes: &[Vec3],
        hexahedra: &Hexahedra,
        voxels: &Voxels,
        (origin, pitch): (Vec3, Vec3),
    ) -> RenderSurface {
        let elements = voxels.cells.iter().copied().zip(hexahedra.elements.iter().copied()).collect();
        self.outline.embedded(nodes, &elements, origin, pitch)
    }
}

impl Hexahedra {
    /// The corners of an element, given the positions of the nodes. A flat one gets the depth of all flat shapes.
    pub fn corners(&self, element: usize, points: &[Vec3]) -> [Vec3; 8] {
        element::corners(&self.elements[element], points, if self.is_flat { FLAT_DEPTH } else { 0.0 })
    }
}
