//! Moves the nodes of a grid so that its outer faces lie on a surface. The entry is [`fit`], and lengths are in cells.
//!
//! Each outer face finds the nearest tangent plane that faces its way. A node goes where it is nearest to the planes of
//! its faces, which keeps sharp edges (Ju, Losasso, Schaefer and Warren 2002, "Dual contouring of Hermite data"), and
//! otherwise moves as its neighbours do.

use super::element::{cofactors, corners, jacobian, shape_functions};
use super::voxels::{Sample, Voxels, around, cell_of};
use crate::base::math::{Mat3, Vec3};

const ROUNDS: usize = 8;

/// How strongly a node follows its neighbours, against the pull of one plane.
const SMOOTHING: f64 = 0.15;

/// No move may leave an element thinner than this, or with less volume. A sliver would need far shorter steps.
const MIN_THICKNESS: f64 = 0.45;
const MIN_VOLUME: f64 = 0.25;

/// A plane counts for a face only if the cosine between their normals exceeds this.
const MIN_COSINE: f64 = 0.05;

/// `faces` has the nodes of each outer face, and the direction in which it faced in the grid.
pub fn fit(points: &mut [Vec3], elements: &[[u32; 8]], is_flat: bool, faces: &[([u32; 4], Vec3)], voxels: &Voxels) {
    let (starts, mut incident) = (points.to_vec(), vec![Vec::new(); points.len()]);
    elements.iter().for_each(|nodes| nodes.iter().for_each(|&node| incident[node as usize].push(nodes)));
    let (depth, at_center) = (f64::from(is_flat), shape_functions(Vec3::zeros()));
    let is_sound = |nodes: &[u32; 8], points: &[Vec3]| {
        let sides = 2.0 * jacobian(&corners(nodes, points, depth), &at_center);
        let widest = cofactors(&sides).column_iter().map(|face| face.norm()).fold(0.0, f64::max);
        sides.determinant() >= MIN_VOLUME.max(MIN_THICKNESS * widest)
    };
    for _ in 0..ROUNDS {
        let mut planes = vec![(Mat3::zeros(), Vec3::zeros()); points.len()];
        for (nodes, outward) in faces {
            let center = nodes.iter().map(|&node| points[node as usize]).sum::<Vec3>() / 4.0 + Vec3::z() * 0.5 * depth;
            let near = around(cell_of(center), 1).filter_map(|cell| voxels.samples.get(&cell)).flatten();
            let nearest = near
                .filter(|sample| sample.normal.dot(outward) > MIN_COSINE)
                .min_by_key(|sample| (sample.point - center).norm_squared().to_bits());
            let Some(Sample { point, normal }) = nearest else { continue };
            for &node in nodes {
                planes[node as usize].0 += normal * normal.transpose();
                planes[node as usize].1 += normal * normal.dot(point);
            }
        }
        for (node, (matrix, pull)) in planes.into_iter().enumerate() {
            let neighbors = incident[node].iter().copied().flatten().map(|&other| other as usize);
            let shift = neighbors.map(|other| points[other] - starts[other]).sum::<Vec3>();
            let smooth = starts[node] + shift / (8 * incident[node].len()) as f64;
            let inverse = (matrix + Mat3::from_diagonal_element(SMOOTHING)).try_inverse().unwrap_or_default();
            let (from, mut to) = (points[node], inverse * (pull + smooth * SMOOTHING));
            to.z *= 1.0 - depth;
            for fraction in [0.7, 0.3, 0.1, 0.0] {
                points[node] = from.lerp(&to, fraction);
                if incident[node].iter().all(|nodes| is_sound(nodes, points)) {
                    break;
                }
            }
        }
    }
}
