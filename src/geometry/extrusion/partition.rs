//! Cuts the area within contours into triangles, and joins those into convex polygons. The entry is [`Partition::new`].

use super::flatten::{Edge, Vec2};
use indexmap::IndexSet;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};
use std::collections::HashMap;

/// All polygons are indices into `points`, and run counter-clockwise.
#[derive(Debug)]
pub struct Partition {
    pub points: Vec<Vec2>,
    /// The two ends of each edge of the contours, in their order.
    pub rim: Vec<[u32; 2]>,
    pub triangles: Vec<[u32; 3]>,
    pub convex_parts: Vec<Vec<u32>>,
}

impl Partition {
    /// The inside lies to the left of each edge. Returns `None` if edges cross.
    pub fn new(contours: &[Vec<Edge>]) -> Option<Self> {
        let mut known = IndexSet::new();
        let mut index_of = |point: Vec2| known.insert_full(point.map(f64::to_bits)).0 as u32;
        let rim: Vec<[u32; 2]> = contours.iter().flatten().map(|edge| edge.ends.map(&mut index_of)).collect();
        let points: Vec<Vec2> = known.iter().map(|bits| bits.map(f64::from_bits)).collect();
        let triangles = triangulate(&points, &rim).filter(|triangles| !triangles.is_empty())?;
        Some(Self { convex_parts: convex_parts(&points, &triangles), points, rim, triangles })
    }
}

/// A constrained Delaunay triangulation uses every point, so the triangles meet the walls edge to edge.
fn triangulate(points: &[Vec2], rim: &[[u32; 2]]) -> Option<Vec<[u32; 3]>> {
    let vertices = points.iter().map(|point| Point2::new(point.x, point.y)).collect();
    let constraints = rim.iter().map(|ends| ends.map(|end| end as usize)).collect();
    let mesh =
        ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(vertices, constraints, |_| {}).ok()?;
    let vertex = |index: u32| FixedVertexHandle::from_index(index as usize);
    let face_beside =
        |&[from, to]: &[u32; 2]| mesh.get_edge_from_neighbors(vertex(from), vertex(to))?.face().as_inner();
    let mut pending = rim.iter().map(face_beside).collect::<Option<Vec<_>>>()?;
    let (mut is_inside, mut triangles) = (vec![false; mesh.num_all_faces()], Vec::new());
    while let Some(face) = pending.pop() {
        if !std::mem::replace(&mut is_inside[face.index()], true) {
            triangles.push(face.vertices().map(|corner| corner.index() as u32));
            let inner_edges = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
            pending.extend(inner_edges.filter_map(|edge| edge.rev().face().as_inner()));
        }
    }
    Some(triangles)
}

/// Removes each diagonal that no concave corner needs (Hertel and Mehlhorn 1983, "Fast triangulation of simple polygons").
/// The longest go first, which leaves compact parts.
fn convex_parts(points: &[Vec2], triangles: &[[u32; 3]]) -> Vec<Vec<u32>> {
    // Half-edge h starts at corner h % 3 of triangle h / 3.
    let (starts, count) = (triangles.as_flattened(), 3 * triangles.len());
    let [mut next, mut previous] =
        [1, 2].map(|step| (0..count).map(|edge| edge - edge % 3 + (edge + step) % 3).collect::<Vec<_>>());
    let start = |edge: usize| points[starts[edge] as usize];
    let vectors: Vec<Vec2> = (0..count).map(|edge| start(next[edge]) - start(edge)).collect();
    let by_ends: HashMap<[u32; 2], usize> = (0..count).map(|edge| ([starts[edge], starts[next[edge]]], edge)).collect();
    let with_twin = |edge: usize| Some([edge, *by_ends.get(&[starts[next[edge]], starts[edge]])?]);
    let mut diagonals: Vec<[usize; 2]> = (0..count).filter_map(with_twin).filter(|[edge, twin]| edge < twin).collect();
    diagonals.sort_by(|a, b| vectors[b[0]].norm_squared().total_cmp(&vectors[a[0]].norm_squared()));

    let mut is_used = vec![false; count];
    for [edge, twin] in diagonals {
        let joints = [[previous[edge], next[twin]], [previous[twin], next[edge]]];
        let is_convex = |&[from, to]: &[usize; 2]| {
            let turn = vectors[from].perp(&vectors[to]);
            turn > 0.0 || (turn == 0.0 && vectors[from].dot(&vectors[to]) > 0.0)
        };
        if joints.iter().all(is_convex) {
            joints.into_iter().for_each(|[from, to]| (next[from], previous[to]) = (to, from));
            (is_used[edge], is_used[twin]) = (true, true);
        }
    }
    let part_from = |mut edge: usize| {
        let mut corners = Vec::new();
        while !std::mem::replace(&mut is_used[edge], true) {
            corners.extend((vectors[previous[edge]].perp(&vectors[edge]) > 0.0).then_some(starts[edge]));
            edge = next[edge];
        }
        corners
    };
    (0..count).map(part_from).filter(|corners| corners.len() > 2).collect()
}
