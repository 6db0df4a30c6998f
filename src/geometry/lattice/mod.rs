//! `Lattice`: the vertices of a volume, with the edges and the triangles between them. A soft volume is simulated on
//! it.
//!
//! `Lattice::of`, in `shapes.rs`, makes the lattice of a shape. `strand`, `sheet` and `particles` make ropes, cloth and
//! loose points. A `Mesher` makes the lattice of an elastic solid, with its elements.

mod filling;
mod hexahedra;
mod render_surface;
mod shapes;

pub use hexahedra::{Hexahedra, MAX_ELEMENTS, MeanGradients, Mesher, corner_sign};
pub use render_surface::RenderSurface;

use super::Uv;
use crate::base::math::Vec3;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// A lattice with edges but no triangles is a strand. One with neither is a set of particles.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    /// The rest positions of the vertices, in the volume's own frame.
    pub points: Vec<Vec3>,
    /// Each edge has its lower index first. They are sorted so that the edges of a regular lattice come in long runs in
    /// which both ends count up by one, which suits SIMD.
    pub edges: Vec<[u32; 2]>,
    /// If the surface is closed, they run counter-clockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The texture coordinates of each triangle's corners. It is empty if there are none.
    pub uvs: Arc<Vec<[Uv; 3]>>,
    pub is_closed: bool,
    /// The mean length of an edge.
    pub spacing: f64,
    /// For each triangle, the indices of its three edges.
    sides: OnceLock<Vec<[u32; 3]>>,
    hinges: OnceLock<Vec<Hinge>>,
    tetrahedra: OnceLock<Vec<([u32; 4], f64)>>,
    render_surface: OnceLock<RenderSurface>,
}

/// Two triangles that share an edge.
#[derive(Clone, Copy, Debug)]
pub struct Hinge {
    /// The two corners that are off the shared edge, and then the two ends of that edge.
    pub corners: [u32; 4],
    pub triangles: [u32; 2],
}

fn sort_key(&[a, b]: &[u32; 2]) -> (u32, u32) {
    (b - a, a)
}

fn sides_of([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn undirected([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// The volume that a closed surface encloses. It is negative if the triangles face inward.
pub fn enclosed_volume(triangles: &[[u32; 3]], point: impl Fn(usize) -> Vec3) -> f64 {
    let origin = point(0);
    let corners = triangles.iter().map(|triangle| triangle.map(|corner| point(corner as usize) - origin));
    corners.map(|[a, b, c]| a.dot(&b.cross(&c))).sum::<f64>() / 6.0
}

impl Lattice {
    /// The sides of the triangles are added to `edges`, and a closed surface is turned to face outward.
    pub fn new(
        points: Vec<Vec3>,
        mut edges: Vec<[u32; 2]>,
        mut triangles: Vec<[u32; 3]>,
        uvs: impl Into<Arc<Vec<[Uv; 3]>>>,
    ) -> Self {
        let (mut uvs, given) = (uvs.into(), edges.len());
        edges.reserve_exact(3 * triangles.len());
        edges.extend(triangles.iter().copied().flat_map(sides_of));
        let sides = &mut edges[given..];
        sides.sort_unstable();
        let is_closed = !triangles.is_empty() && sides.iter().all(|&[a, b]| sides.binary_search(&[b, a]).is_ok());
        edges.iter_mut().for_each(|edge| *edge = undirected(*edge));
        edges.retain(|[a, b]| a != b);
        edges.sort_unstable_by_key(sort_key);
        edges.dedup();
        edges.shrink_to_fit();
        if is_closed && enclosed_volume(&triangles, |index| points[index]) < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            Arc::make_mut(&mut uvs).iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        let length = |&[a, b]: &[u32; 2]| (points[b as usize] - points[a as usize]).norm();
        let spacing = edges.iter().map(length).sum::<f64>() / edges.len().max(1) as f64;
        Self { points, edges, triangles, uvs, is_closed, spacing, ..Self::default() }
    }

    pub fn particles(points: Vec<Vec3>) -> Self {
        Self { points, ..Self::default() }
    }

    pub fn strand(points: Vec<Vec3>, is_loop: bool) -> Self {
        let count = points.len() as u32;
        Self::new(
            points,
            (0..count - u32::from(!is_loop)).map(|index| [index, (index + 1) % count]).collect(),
            Vec::new(),
            Vec::new(),
        )
    }

    /// A rectangular grid. Vertex `row·columns + column` is at `position(u, v)`, where u runs from 0 to 1 over the
    /// columns and v over the rows.
    pub fn sheet([columns, rows]: [u32; 2], position: impl Fn(f64, f64) -> Vec3) -> Self {
        let uv = |index: u32| {
            [f64::from(index % columns) / f64::from(columns - 1), f64::from(index / columns) / f64::from(rows - 1)]
        };
        let corners = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
        let (diagonals, triangles) = quads(corners.map(|at| [at, at + columns, at + columns + 1, at + 1]));
        let uvs: Vec<_> = triangles.iter().map(|triangle| triangle.map(uv)).collect();
        Self::new((0..columns * rows).map(uv).map(|[u, v]| position(u, v)).collect(), diagonals, triangles, uvs)
    }

    pub fn is_strand(&self) -> bool {
        self.triangles.is_empty() && !self.edges.is_empty()
    }

    pub fn edge_between(&self, ends: [u32; 2]) -> Option<usize> {
        self.edges.binary_search_by_key(&sort_key(&undirected(ends)), sort_key).ok()
    }

    /// Whether none of a triangle's sides is torn. `torn` is empty or has an entry for each edge.
    pub fn is_intact(&self, triangle: usize, torn: &[bool]) -> bool {
        let index = |ends| self.edge_between(ends).unwrap_or(0) as u32;
        let sides = || {
            self.sides.get_or_init(|| self.triangles.iter().map(|&triangle| sides_of(triangle).map(index)).collect())
        };
        torn.is_empty() || sides()[triangle].iter().all(|&edge| !torn[edge as usize])
    }

    pub fn hinges(&self) -> &[Hinge] {
        self.hinges.get_or_init(|| {
            let (mut first, mut hinges) = (HashMap::new(), Vec::new());
            for (index, &triangle) in self.triangles.iter().enumerate() {
                for (side, ends) in sides_of(triangle).into_iter().enumerate() {
                    let own = (index as u32, triangle[(side + 2) % 3]);
                    if let Some((other, wing)) = first.insert(undirected(ends), own) {
                        hinges.push(Hinge { corners: [own.1, wing, ends[0], ends[1]], triangles: [own.0, other] });
                    }
                }
            }
            hinges
        })
    }

    /// All sets of four vertices that are joined to each other by edges, and do not lie in one plane. Each comes with its
    /// least height over its shortest edge.
    pub fn tetrahedra(&self) -> &[([u32; 4], f64)] {
        self.tetrahedra.get_or_init(|| {
            // The edges are in an order that leaves each of these lists sorted.
            let mut later = vec![Vec::new(); self.points.len()];
            self.edges.iter().for_each(|&[a, b]| later[a as usize].push(b));
            let among = |known: &[u32], of: u32| -> Vec<u32> {
                known.iter().copied().filter(|index| later[of as usize].binary_search(index).is_ok()).collect()
            };
            let with_thickness = |corners: [u32; 4]| {
                let [a, b, c, d] = corners.map(|corner| self.points[corner as usize]);
                let shortest =
                    [b - a, c - a, d - a, c - b, d - b, d - c].iter().map(Vec3::norm).fold(f64::INFINITY, f64::min);
                let faces =
                    [[a, b, c], [a, b, d], [a, c, d], [b, c, d]].map(|[p, q, r]| (q - p).cross(&(r - p)).norm());
                let min_height = (b - a).dot(&(c - a).cross(&(d - a))).abs() / faces.into_iter().fold(0.0, f64::max);
                (min_height > 0.04 * shortest).then(|| (corners, min_height / shortest))
            };
            let mut found = Vec::new();
            for &[a, b] in &self.edges {
                let thirds = among(&later[a as usize], b);
                found.extend(
                    thirds
                        .iter()
                        .flat_map(|&c| among(&thirds, c).into_iter().map(move |d| [a, b, c, d]))
                        .filter_map(with_thickness),
                );
            }
            found
        })
    }

    pub fn render_surface(&self) -> &RenderSurface {
        self.render_surface.get_or_init(|| RenderSurface::new(&self.points, &self.triangles, &self.uvs))
    }
}

/// Two triangles for each quadrilateral, and the diagonal that they do not use.
fn quads(quads: impl Iterator<Item = [u32; 4]>) -> (Vec<[u32; 2]>, Vec<[u32; 3]>) {
    let (diagonals, pairs): (Vec<_>, Vec<_>) = quads.map(|[a, b, c, d]| ([b, d], [[a, b, c], [a, c, d]])).unzip();
    (diagonals, pairs.into_flattened())
}
