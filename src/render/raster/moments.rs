//! Depth of field and motion blur. A frame is the mean of several pinhole pictures, each taken from one point of the
//! lens at one [`Moment`] while the shutter is open (Haeberli and Akeley 1990, "The Accumulation Buffer").

use super::super::camera::{Camera, NEAR_PLANE};
use super::super::scene::{DrawItem, ItemGeometry, Scene};
use crate::base::math::{Mat3, Vec3};
use crate::canvas::PixelPoint;
use crate::geometry::{Aabb, Tessellation};
use std::f64::consts::PI;
use std::sync::Arc;

/// The most pictures in a frame. It is a power of two.
const MAX_INSTANTS: usize = 16;
/// There are enough pictures once the copies of a point lie so many pixels apart.
const SPACING: f64 = 1.5;

pub struct Moment {
    pub camera: Camera,
    /// The part of the way back from the shutter's closing to its opening.
    part: f64,
}

impl Moment {
    /// Returns as many as the blur needs. `opening` is the camera as it was when the shutter opened.
    pub fn all(scene: &Scene, camera: &Camera, opening: &Camera) -> Vec<Self> {
        let streak = if camera.lens.shutter > 0.0 { longest_streak(scene, camera, opening) } else { 0.0 };
        let circle = if camera.lens.aperture > 0.0 { widest_circle(scene, camera) } else { 0.0 };
        let needed = (streak / SPACING).max(circle * circle / (SPACING * SPACING)).ceil() as usize;
        let count = needed.clamp(1, MAX_INSTANTS).next_power_of_two();
        if count == 1 {
            return vec![Self { camera: camera.clone(), part: 0.0 }];
        }
        // The points of the lens lie on a sunflower's spiral, which is moved so that their mean is the lens's centre.
        let on_lens = |index: usize| {
            let (sin, cos) = libm::sincos(index as f64 * PI * (3.0 - 5f64.sqrt()));
            PixelPoint::new(cos, sin) * ((index as f64 + 0.5) / count as f64).sqrt()
        };
        let middle = (0..count).map(on_lens).sum::<PixelPoint>() / count as f64;
        let moment = |index: usize| {
            // Reversing the bits keeps the time from following the distance from the lens's centre.
            let part = ((index.reverse_bits() >> (usize::BITS - count.ilog2())) as f64 + 0.5) / count as f64;
            let offset = (on_lens(index) - middle) * (0.5 * camera.lens.aperture);
            Self { camera: through_lens(between(camera, opening, part), offset), part }
        };
        (0..count).map(moment).collect()
    }

    /// Returns the item as it was at this moment, unless it is the same as at the shutter's closing.
    pub fn moved(&self, item: &DrawItem) -> Option<DrawItem> {
        let motion = item.motion.as_ref().filter(|_| self.part > 0.0)?;
        let shift = |points: &mut dyn Iterator<Item = &mut Vec3>| {
            points.zip(&motion.vertex_shifts).for_each(|(point, shift)| *point += shift * self.part)
        };
        let mut geometry = item.geometry.clone();
        match &mut geometry {
            ItemGeometry::Mesh(mesh) if !motion.vertex_shifts.is_empty() => {
                shift(&mut Arc::<Tessellation>::make_mut(mesh).corners.iter_mut().map(|corner| &mut corner.point));
            }
            ItemGeometry::Particles(particles) => shift(&mut particles.centers.iter_mut()),
            ItemGeometry::Rope { points, .. } => shift(&mut points.iter_mut()),
            _ => {}
        }
        let (pose, material) = (motion.pose_at(&item.pose, self.part), item.material.clone());
        Some(DrawItem {
            id: item.id,
            geometry,
            pose,
            material,
            motion: None,
            vertex_colors: item.vertex_colors.clone(),
        })
    }
}

/// Returns the axes that look along the unit vector `forward`, with x as near to `right` as it can be.
fn axes_of(forward: Vec3, right: Vec3) -> Mat3 {
    let down = forward.cross(&right).normalize();
    Mat3::from_columns(&[down.cross(&forward), down, forward]).transpose()
}

fn between(from: &Camera, to: &Camera, part: f64) -> Camera {
    let forward = from.forward().lerp(&to.forward(), part).normalize();
    Camera {
        eye: from.eye.lerp(&to.eye, part),
        axes: axes_of(forward, from.axis(0).lerp(&to.axis(0), part)),
        unit: from.unit + (to.unit - from.unit) * part,
        ..from.clone()
    }
}

/// Moves the eye across the lens by `offset` metres, and keeps what is in focus where it is in the frame.
fn through_lens(camera: Camera, offset: PixelPoint) -> Camera {
    let across = camera.axis(0) * offset.x + camera.axis(1) * offset.y;
    let distance = camera.focus_depth * camera.unit;
    if !camera.is_ortho {
        return Camera { eye: camera.eye + across, shift: offset * (camera.focal_length / distance), ..camera };
    }
    // Parallel rays turn instead, about the middle of the plane in focus.
    let forward = (camera.forward() * distance.abs().max(NEAR_PLANE * camera.unit) - across).normalize();
    let eye = camera.eye + (camera.forward() - forward) * distance;
    Camera { eye, axes: axes_of(forward, camera.axis(0)), ..camera }
}

/// Returns the centre and the radius of a sphere around an item of finite size.
fn bounds(item: &DrawItem) -> Option<(Vec3, f64)> {
    let aabb = match &item.geometry {
        ItemGeometry::Ball { radius } => return Some((item.pose.position, *radius)),
        ItemGeometry::Mesh(mesh) => Aabb::of(mesh.corners.iter().map(|corner| corner.point)),
        ItemGeometry::Particles(particles) => Aabb::of(particles.centers.iter().copied()),
        ItemGeometry::Rope { points, .. } | ItemGeometry::Line { points, .. } => Aabb::of(points.iter().copied()),
        ItemGeometry::Link(link) => Aabb::of(link.anchors),
        ItemGeometry::Plane => return None,
    };
    Some((item.pose.apply(aabb.center()), aabb.radius()))
}

/// Estimates the most pixels by which anything moves while the shutter is open.
fn longest_streak(scene: &Scene, camera: &Camera, opening: &Camera) -> f64 {
    let travel = |now: Vec3, before: Vec3| Some((camera.project(now)? - opening.project(before)?).norm());
    let of_item = |item: &DrawItem| {
        let (center, radius) = bounds(item)?;
        let Some(motion) = &item.motion else { return travel(center, center) };
        let before = motion.pose_at(&item.pose, 1.0).apply(item.pose.to_local(center));
        let besides = motion.turn.norm() * radius + motion.vertex_shifts.iter().map(Vec3::norm).fold(0.0, f64::max);
        Some(travel(center, before).unwrap_or(0.0) + besides * camera.scale_at(center))
    };
    // These stand for planes and the sky.
    let corners = [1.0, 100.0]
        .map(|depth| camera.unproject(PixelPoint::zeros(), camera.eye + camera.forward() * (depth * camera.unit)));
    scene
        .items
        .iter()
        .filter_map(of_item)
        .chain(corners.into_iter().filter_map(|at| travel(at, at)))
        .fold(0.0, f64::max)
}

/// Estimates the diameter in pixels of the widest circle of confusion.
fn widest_circle(scene: &Scene, camera: &Camera) -> f64 {
    let defocus = |depth: f64| match camera.is_ortho {
        true => (depth / camera.focus_depth - 1.0).abs(),
        false => (1.0 / depth.max(NEAR_PLANE) - 1.0 / camera.focus_depth).abs(),
    };
    let of_item = |item: &DrawItem| match bounds(item) {
        Some((center, radius)) => {
            let depth = camera.to_view(center).z;
            defocus(depth - radius / camera.unit).max(defocus(depth + radius / camera.unit))
        }
        None => defocus(0.5 * camera.focus_depth),
    };
    let of_sky = if scene.lights.panorama.is_some() && !camera.is_ortho { defocus(f64::INFINITY) } else { 0.0 };
    scene.items.iter().map(of_item).fold(of_sky, f64::max) * camera.lens.aperture / camera.unit * camera.focal_length
}
