//! A software rasteriser with lights, shadows and anti-aliasing. The entry is [`draw`].
//!
//! `item` prepares a scene's items for the view, and `primitive` sets them up as triangles, exact balls and planes.
//! `tile` then finds the nearest primitive at each sample by the tests in `coverage`, and `shade` colours it, with
//! `lighting` and the maps of `shadow`. The inner loops work on eight pixels at a time, one in each SIMD lane.
//! Small and additive particles, and the trails of particles, are then splatted over each band of tiles.

mod coverage;
mod item;
mod lighting;
mod primitive;
mod shade;
mod shadow;
mod tile;

use super::camera::Camera;
use super::frame::Frame;
use super::pen::{INK, Pen};
use super::scene::{DrawItem, ItemGeometry, Scene, Shading};
use super::sketch::{Sketch, TextAnchor};
use super::splat::{self, SplatSet, Splats, splat_radius};
use crate::base::simd::{dispatch, level};
use crate::canvas::PixelPoint;
use crate::geometry::Aabb;
use crate::world::props::ShortNumber;
use lighting::Lighting;
use primitive::PrimitiveKind;
use rayon::prelude::*;
use shade::Shader;
use tile::Rasterizer;

const _: () = assert!(tile::HEIGHT == splat::BAND_HEIGHT);

/// Draws the scene over the background that `frame` holds. If the ground has a grid, adds a caption with its spacing to
/// `sketch`.
pub fn draw(scene: &Scene, camera: &Camera, pen: &Pen, frame: &mut Frame, sketch: &mut Sketch) {
    let items = item::prepare(scene, camera, pen);
    let (primitives, lighting) = rayon::join(
        || primitive::set_up(&items, camera, |_| true, |particles| splat_radius(particles).unwrap_or(0.0)),
        || Lighting::new(&scene.lights, &items, camera),
    );
    let splats = Splats::new(splat_sets(scene, camera, pen, &lighting));
    let width = frame.size.width;
    let rasterizer =
        Rasterizer { camera, items: &items, primitives: &primitives, shader: Shader::new(&items, lighting, camera) };
    let band = tile::HEIGHT * width;
    frame.pixels_mut().par_chunks_mut(band).with_max_len(1).enumerate().for_each(|(index, pixels)| {
        let needs_depths = !primitives.is_empty() && splats.touch_band(index);
        let mut depths = vec![[coverage::EMPTY; 8]; if needs_depths { pixels.len() } else { 0 }];
        dispatch!(level(), simd => rasterizer.draw_band(simd, index * tile::HEIGHT, pixels, &mut depths));
        splats.draw_band(index, width, pixels, &depths);
    });

    let planes = primitives.iter().filter(|primitive| matches!(primitive.kind, PrimitiveKind::Plane { .. }));
    let has_grid = planes
        .map(|plane| items[plane.item as usize].shading)
        .any(|it| matches!(it, Shading::Grid | Shading::ShadowCatcher));
    if has_grid && pen.has_room_for_captions() {
        let (side, strength) = camera.grid_spacing();
        let side = if strength > 0.25 { side } else { 10.0 * side };
        let caption = if side >= 1e5 { format!("grid {side:.0e} m") } else { format!("grid {} m", ShortNumber(side)) };
        let at = PixelPoint::new(pen.pixels(14.0), frame.size.height as f64 - pen.pixels(12.0));
        sketch.text(&caption, at, TextAnchor::BOTTOM_LEFT, pen.font_size(14.0), INK.faded(0.6));
    }
}

fn splat_sets<'a>(scene: &'a Scene, camera: &'a Camera, pen: &Pen, lighting: &Lighting) -> Vec<SplatSet<'a>> {
    let set_of = |item: &'a DrawItem| {
        let ItemGeometry::Particles(particles) = &item.geometry else { return None };
        splat_radius(particles)?;
        let light = if item.material.shading == Shading::Unlit {
            [1.0; 3]
        } else {
            let middle = Aabb::of(particles.centers.iter().copied()).center();
            lighting.on_speck(camera.to_view(item.pose.apply(middle)))
        };
        let set = SplatSet::new(particles, item.pose, item.material.color, &item.vertex_colors, camera, pen);
        Some(set.in_solid_scene(light))
    };
    scene.items.iter().filter_map(set_of).collect()
}
