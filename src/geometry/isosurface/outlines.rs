//! The outlines of a flat liquid, and the slab that they bound.

use super::super::aabb::Aabb;
use super::super::common::FLAT_DEPTH;
use super::super::extrusion::{Extrusion, Plotter};
use super::super::tessellation::Tessellation;
use super::nets::Net;
use crate::base::math::Vec3;
use smallvec::SmallVec;
use std::f64::consts::TAU;
use tiny_skia::{FillRule, PathBuilder, Transform};

const DROP_SIDES: u32 = 12;
/// The radius of a regular polygon of so many sides whose area is 1.
const DROP_RADIUS: f64 = 0.577;

/// Joins the lines of a flat net into loops, and adds one for each drop. Each ends with its first point.
pub fn trace(net: &Net, drops: &[(u32, Vec3)], grain: f64) -> Vec<Vec<Vec3>> {
    let mut onward = vec![SmallVec::<[u32; 2]>::new(); net.vertices.len()];
    net.faces.iter().for_each(|face| onward[face.vertices[0] as usize].push(face.vertices[1]));
    let mut outlines = Vec::new();
    for start in 0..net.vertices.len() {
        // As many lines leave a vertex as reach it, so a walk can end only where it began.
        let walk = std::iter::successors(Some(start), |&at| onward[at].pop().map(|next| next as usize));
        let outline: Vec<Vec3> = walk.map(|at| net.vertices[at].point).collect();
        outlines.extend((outline.len() > 1).then_some(outline));
    }
    let around =
        (0..=DROP_SIDES).map(|corner| libm::sincos(TAU * f64::from(corner % DROP_SIDES) / f64::from(DROP_SIDES)));
    let around: Vec<Vec3> = around.map(|(y, x)| Vec3::new(x, y, 0.0) * (DROP_RADIUS * grain)).collect();
    outlines.extend(drops.iter().map(|(_, center)| around.iter().map(|offset| center + offset).collect()));
    outlines
}

pub fn slab(outlines: &[Vec<Vec3>]) -> Tessellation {
    let (Aabb { min, max }, mut path) = (Aabb::of(outlines.iter().flatten().copied()), PathBuilder::new());
    let size = min.amax().max(max.amax());
    for outline in outlines {
        let mut points = outline.iter().map(|point| [point.x, point.y].map(|along| (along / size) as f32));
        points.next().into_iter().for_each(|[x, y]| path.move_to(x, y));
        points.for_each(|[x, y]| path.line_to(x, y));
        path.close();
    }
    let solid = path.finish().and_then(|path| {
        let mut plotter = Plotter::new(1.0);
        let region = plotter.fill(&path, Transform::identity(), FillRule::Winding);
        Extrusion::new(&plotter, &region, plotter.spacing() * size, FLAT_DEPTH)
    });
    solid.map(|solid| solid.tessellation()).unwrap_or_default()
}
