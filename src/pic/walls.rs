//! [`Walls`]: the solids around each node, as seen from the particles.
//!
//! A node sees the solids from its nearest particle, and takes all behind their tangent planes as solid. So a wall holds
//! however thin it is, and a mesh need have no inside. Where a thin wall has matter on both sides, those would share
//! nodes. The faces through such a wall are therefore sealed (Guendelman, Selle, Losasso and Fedkiw 2005, "Coupling water
//! and smoke to thin deformable and rigid shells").

use super::collide::first_hit;
use super::grid::{Grid, PATCH_STRIDES, PatchNode};
use super::scene::{Outline, Particle, PieceId, Setup, Solid, Solids, solids_near};
use super::tiles::{TILE_SIDE, Tile, Tiles};
use super::tuning::{MAX_THIN_WALL, MAX_WALL_PIECES};
use crate::base::math::Vec3;
use nalgebra::Vector3;
use rayon::prelude::*;
use smallvec::SmallVec;

/// A solid that is this many cells from a node's centre takes up nothing of the node or of its faces.
const WALL_REACH: f64 = 1.5;
/// A node's nearest particle is at most this many cells from it.
const MAX_VIEWPOINT_DISTANCE: f64 = 2.6;

/// Of two planes whose normals are this alike, only the nearer counts.
const MIN_PARALLEL_COSINE: f64 = 0.9;

/// The tangent plane of a solid.
#[derive(Clone, Copy, Default)]
pub struct Plane {
    pub piece: PieceId,
    pub normal: Vector3<f32>,
    /// The distance of the node's centre from it, in cells. It is negative behind it.
    pub distance: f32,
    /// The part of the node that this solid leaves open.
    pub opening: f32,
}

impl Plane {
    /// The distance of a point that lies `offset` cells from the node's centre along an axis.
    #[inline]
    pub fn distance_along(&self, axis: usize, offset: f32) -> f32 {
        self.distance + self.normal[axis] * offset
    }
}

/// A node in a corner has three. No more are kept.
type NodePlanes = SmallVec<[Plane; 1]>;
const MAX_PLANES: usize = 3;

pub struct Walls {
    planes: Vec<NodePlanes>,
    /// The part of each node that the solids leave open.
    pub openings: Vec<f32>,
    /// For each solid, whether it is thin and has matter on both sides.
    is_two_sided: Vec<bool>,
}

/// The particle from which a node sees the solids.
#[derive(Clone, Copy)]
struct Viewpoint {
    squared_distance: f32,
    particle: u32,
    tile: u32,
}

const NO_VIEWPOINT: Viewpoint = Viewpoint { squared_distance: f32::INFINITY, particle: 0, tile: 0 };

/// The part of a node's trilinear weight that lies before a plane, which is `distance` cells from its centre.
#[inline]
fn opening_before(distance: f32) -> f32 {
    let beyond = 0.5 * (1.0 - distance.abs()).max(0.0).powi(2);
    if distance > 0.0 { 1.0 - beyond } else { beyond }
}

/// For each node of a patch, the nearest of the particles that are nearest to their own cells' centres.
fn viewpoints_in(
    (number, tile): (usize, &Tile),
    patch: &[PatchNode],
    (particles, order): (&[Particle], &[u32]),
    setup: &Setup,
) -> Vec<Viewpoint> {
    let mut nearest = [NO_VIEWPOINT; 256];
    for (cell, range) in tile.cells() {
        let center = Vec3::from_fn(|axis, _| f64::from(tile.corner[axis]) + cell[axis] as f64 + 0.5);
        let offsets = order[range].iter().map(|&it| (it, setup.in_cells(particles[it as usize].position) - center));
        let Some((particle, offset)) = offsets.min_by_key(|it| it.1.norm_squared().to_bits()) else { continue };
        let [xs, ys, zs] = [0, 1, 2].map(|axis| [-1.0, 0.0, 1.0].map(|side| (offset[axis] as f32 - side).powi(2)));
        for (z, y) in (0..3).flat_map(|z| (0..3).map(move |y| (z, y))) {
            let first = cell[0] + (cell[1] + y) * PATCH_STRIDES[1] + (cell[2] + z) * PATCH_STRIDES[2];
            for (known, x) in nearest[first..first + 3].iter_mut().zip(xs) {
                let squared_distance = x + ys[y] + zs[z];
                if squared_distance < known.squared_distance {
                    *known = Viewpoint { squared_distance, particle, tile: number as u32 };
                }
            }
        }
    }
    patch.iter().map(|it| nearest[usize::from(it.place)]).collect()
}

/// The part of a node that a convex piece leaves open, from eight points in it. `normal` and `distance` give its tangent
/// plane on the particles' side.
fn sampled_opening(solids: &dyn Solids, piece: PieceId, center: Vec3, plane: (Vec3, f64), setup: &Setup) -> f32 {
    // Ramps of one cell's width at these offsets have the variance of the trilinear weight.
    let (offset, count) = (setup.cell / 12f64.sqrt(), 1 << setup.axes());
    let opening_at = |corner: usize| {
        let side = |axis: usize| if axis < setup.axes() { (corner >> axis & 1) as f64 * 2.0 - 1.0 } else { 0.0 };
        let shift = Vec3::new(side(0), side(1), side(2)) * offset;
        let (own, normal) = solids.distance(piece, center + shift);
        let distance = if normal.dot(&plane.0) < -0.5 { plane.1 + plane.0.dot(&shift) } else { own };
        (0.5 + distance / setup.cell).clamp(0.0, 1.0)
    };
    ((0..count).map(opening_at).sum::<f64>() / count as f64) as f32
}

fn planes_seen(solids: &dyn Solids, near: &[u32], [from, center]: [Vec3; 2], setup: &Setup) -> NodePlanes {
    let (reach, tolerance) = ((center - from).norm() + setup.cell, 1e-3 * setup.cell);
    let mut found = SmallVec::<[(f64, Vec3, PieceId); MAX_WALL_PIECES]>::new();
    for &solid in near {
        solids.pieces_near(solid, from, reach, &mut |piece| {
            let (distance, normal) = solids.distance(piece, from);
            found.extend((distance < reach).then_some((distance, normal, piece)));
        });
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.truncate(MAX_WALL_PIECES);
    let (mut planes, mut visible) = (NodePlanes::default(), SmallVec::<[usize; 4]>::new());
    for (index, &(distance, normal, piece)) in found.iter().enumerate() {
        let height_over = |other: usize| found[other].0 - distance * normal.dot(&found[other].1);
        let is_behind = |other: usize| height_over(other) < tolerance && normal.dot(&found[other].1) > -0.5;
        // A nearest point that lies on a nearer piece is only a seam of the same surface.
        let is_seam = |other: usize| {
            is_behind(other) && solids.distance(found[other].2, from - normal * distance).0.abs() < tolerance
        };
        let is_hidden = |&other: &usize| {
            (is_behind(other) && found[other].0 > 0.0) || normal.dot(&found[other].1) > MIN_PARALLEL_COSINE
        };
        if planes.len() == MAX_PLANES || visible.iter().any(is_hidden) || (0..index).any(is_seam) {
            continue;
        }
        visible.push(index);
        let at_center = distance + normal.dot(&(center - from));
        if at_center < WALL_REACH * setup.cell {
            let distance = (at_center / setup.cell) as f32;
            let opening = if solids.list()[piece.solid as usize].outline == Outline::Convex && distance < 1.0 {
                sampled_opening(solids, piece, center, (normal, at_center), setup)
            } else {
                opening_before(distance)
            };
            planes.push(Plane { piece, normal: normal.map(|x| x as f32), distance, opening });
        }
    }
    planes
}

/// A half-space looks the same from everywhere, so a node that has only those around it needs no viewpoint.
fn planes_of_half_spaces(solids: &dyn Solids, near: &[u32], center: Vec3, setup: &Setup) -> NodePlanes {
    let mut planes = NodePlanes::default();
    for piece in near.iter().map(|&solid| PieceId { solid, piece: 0 }) {
        let (distance, normal) = solids.distance(piece, center);
        if distance < WALL_REACH * setup.cell && planes.len() < MAX_PLANES {
            let (distance, normal) = ((distance / setup.cell) as f32, normal.map(|x| x as f32));
            let is_like = |other: &Plane| other.normal.dot(&normal) > MIN_PARALLEL_COSINE as f32;
            let plane = Plane { piece, normal, distance, opening: opening_before(distance) };
            match planes.iter().position(is_like) {
                Some(like) if distance < planes[like].distance => planes[like] = plane,
                Some(_) => {}
                None => planes.push(plane),
            }
        }
    }
    planes
}

impl Walls {
    pub fn new(particles: &[Particle], tiles: &Tiles, grid: &Grid, solids: &dyn Solids, setup: &Setup) -> Self {
        let radius = (0.5 * TILE_SIDE as f64 * (setup.axes() as f64).sqrt() + MAX_VIEWPOINT_DISTANCE) * setup.cell;
        let are_half_spaces =
            |near: &[u32]| near.iter().all(|&it| solids.list()[it as usize].outline == Outline::HalfSpace);
        let look_around = |(tile, patch): ((usize, &Tile), &Vec<PatchNode>)| {
            let [low, high] = [1, 2].map(|by| setup.center_of(tile.1.corner.map(|at| at + by)));
            let near = if patch.is_empty() { Vec::new() } else { solids_near(solids, 0.5 * (low + high), radius) };
            let found = match () {
                _ if near.is_empty() => Vec::new(),
                _ if are_half_spaces(&near) => {
                    vec![Viewpoint { squared_distance: f32::MAX, particle: 0, tile: tile.0 as u32 }; patch.len()]
                }
                _ => viewpoints_in(tile, patch, (particles, &tiles.order), setup),
            };
            (near, found)
        };
        let seen: Vec<_> = tiles.list.par_iter().enumerate().zip(&grid.patches).map(look_around).collect();
        let mut viewpoints = vec![NO_VIEWPOINT; grid.count()];
        for (patch, (_, found)) in grid.patches.iter().zip(&seen) {
            for (it, found) in patch.iter().zip(found) {
                if found.squared_distance < viewpoints[it.node as usize].squared_distance {
                    viewpoints[it.node as usize] = *found;
                }
            }
        }
        let planes = grid.map(|node| {
            let Viewpoint { squared_distance, particle, tile } = viewpoints[node];
            if squared_distance == f32::INFINITY {
                return NodePlanes::default();
            }
            let (near, center) = (&seen[tile as usize].0, setup.center_of(grid.cells[node]));
            if are_half_spaces(near) {
                planes_of_half_spaces(solids, near, center, setup)
            } else {
                planes_seen(solids, near, [particles[particle as usize].position, center], setup)
            }
        });
        let mut walls = Self { planes, openings: Vec::new(), is_two_sided: vec![false; solids.list().len()] };
        let measured = grid.map(|node| walls.opening_of(node, grid, solids.list()));
        measured.iter().filter_map(|it| it.1).for_each(|solid| walls.is_two_sided[solid as usize] = true);
        walls.openings = measured.into_iter().map(|it| it.0).collect();
        walls
    }

    #[inline]
    pub fn planes(&self, node: usize) -> &[Plane] {
        &self.planes[node]
    }

    /// Also returns a thin solid whose other side a neighbour sees.
    fn opening_of(&self, node: usize, grid: &Grid, solids: &[Solid]) -> (f32, Option<u32>) {
        let (mut opening, mut two_sided, mut normal) = (1.0f32, None, Vector3::zeros());
        for plane in self.planes(node).iter().filter(|plane| plane.distance < 1.0) {
            let mut far_side = 0.0f32;
            let sides = if solids[plane.piece.solid as usize].outline == Outline::HalfSpace { 0 } else { 6 };
            for (axis, side) in (0..sides).map(|at| (at / 2, at % 2)) {
                for other in self.planes(grid.neighbors[node][axis][side] as usize) {
                    if other.piece.solid == plane.piece.solid && other.normal.dot(&plane.normal) < -0.5 {
                        let distance = other.distance_along(axis, 1.0 - 2.0 * side as f32);
                        if (-0.3..MAX_THIN_WALL).contains(&-(distance + plane.distance)) {
                            (far_side, two_sided) = (far_side.max(opening_before(distance)), Some(plane.piece.solid));
                        }
                    }
                }
            }
            // Solids at right angles take up their parts independently, and those that face each other take different parts.
            let (own, facing) = ((plane.opening + far_side).min(1.0), (-plane.normal.dot(&normal)).clamp(0.0, 1.0));
            opening = opening * own * (1.0 - facing) + (opening + own - 1.0).max(0.0) * facing;
            normal += plane.normal;
        }
        (opening, two_sided)
    }

    pub fn is_two_sided(&self, plane: &Plane) -> bool {
        self.is_two_sided[plane.piece.solid as usize]
    }

    /// The piece of a two-sided solid that lies between the centres of two neighbouring nodes, if there is one.
    pub fn seal_between(&self, nodes: [usize; 2], grid: &Grid, solids: &dyn Solids, setup: &Setup) -> Option<PieceId> {
        let planes = nodes.iter().flat_map(|&node| self.planes(node));
        let mut sealing = planes.filter(|plane| plane.distance < 1.0 && self.is_two_sided(plane));
        sealing.find_map(|plane| {
            let (ends, mut found) = (nodes.map(|node| setup.center_of(grid.cells[node])), None);
            solids.pieces_near(plane.piece.solid, 0.5 * (ends[0] + ends[1]), 0.51 * setup.cell, &mut |piece| {
                found = found.or_else(|| first_hit(solids, piece, ends, 1e-3 * setup.cell).map(|_| piece));
            });
            found
        })
    }
}
