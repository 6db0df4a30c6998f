//! A software rasteriser with lights, shadows and anti-aliasing. The entry is [`draw`].
//!
//! `item` prepares a scene's items for the view, and `primitive` sets them up as triangles, exact balls and planes.
//! `tile` then finds the nearest primitive at each sample by the tests in `coverage`, and `shade` colours it, with
//! `lighting` and the maps of `shadow`. The inner loops work on eight pixels at a time, one in each SIMD lane.
//! Small and additive particles, and the trails of particles, are then splatted over each band of tiles.
//!
//! A plain scene goes straight into the frame's bytes. One with materials, a sky or a lens is shaded by `physical`, and
//! its light is gathered in an [`Exposure`], once for each of the `moments` that blur it.

mod block;
mod coverage;
mod emitters;
mod environment;
mod item;
mod lighting;
mod moments;
mod physical;
mod primitive;
mod shade;
mod shadow;
mod sky;
mod surface;
mod tile;
mod translucent;

use super::camera::Camera;
use super::develop::Exposure;
use super::frame::Frame;
use super::pen::{INK, Pen};
use super::scene::{DrawItem, ItemGeometry, Lights, Scene, Shading};
use super::sketch::{Sketch, TextAnchor};
use super::splat::{self, SampleDepths, SplatSet, Splats, splat_radius};
use super::srgb::TABLES;
use crate::base::simd::{dispatch, level};
use crate::canvas::PixelPoint;
use crate::geometry::Aabb;
use crate::world::props::ShortNumber;
use crate::world::{Lens, Pbr};
use block::{BandPixels, PixelLight};
use lighting::Lighting;
use moments::Moment;
use physical::PhysicalLighting;
use primitive::PrimitiveKind;
use rayon::prelude::*;
use shade::Shader;
use tile::Rasterizer;

const _: () = assert!(tile::HEIGHT == splat::BAND_HEIGHT);

/// Brighter light than this is cut off, which keeps all sums of it within `f32`.
const MAX_LIGHT: f32 = 1e15;

/// What a picture depends on besides the scene and the camera.
pub struct Take<'a> {
    /// The camera as it was when the shutter opened.
    pub opening: &'a Camera,
    /// Whether the scene's sky takes the place of the background.
    pub shows_sky: bool,
    /// Whether the frame keeps its levels, if it is developed from an exposure.
    pub is_deep: bool,
    /// Whether even a plain scene is developed from an exposure, for levels that are finer than bytes.
    pub is_always_exposed: bool,
}

/// Where one picture of the scene goes.
enum Target<'a> {
    /// Over the background that the frame holds.
    Frame(&'a mut Frame),
    /// It is added to the exposure with a `weight`. The `background` is only for tinted glass to colour.
    Exposure { exposure: &'a mut Exposure, weight: f32, max_light: f32, background: Option<&'a Frame> },
}

/// Draws the scene over the background that `frame` holds. If the ground has a grid, adds a caption with its spacing to
/// `sketch`.
pub fn draw(scene: &Scene, camera: &Camera, take: &Take, pen: &Pen, frame: &mut Frame, sketch: &mut Sketch) {
    let is_plain = camera.lens == Lens::default()
        && scene.lights.panorama.is_none()
        && scene.items.iter().all(|item| item.material.pbr == Pbr::default());
    let mut has_grid = false;
    if is_plain && !take.is_always_exposed {
        has_grid = draw_once(&scene.items.iter().collect::<Vec<_>>(), &scene.lights, camera, pen, Target::Frame(frame));
    } else {
        let mut exposure = Exposure { size: frame.size, pixels: vec![[0.0; 4]; frame.size.pixels()] };
        let moments = Moment::all(scene, camera, take.opening);
        let (weight, max_light) = (1.0 / moments.len() as f32, if is_plain { 1.0 } else { MAX_LIGHT });
        let background = (!take.shows_sky || scene.lights.panorama.is_none()).then_some(&*frame);
        for moment in &moments {
            let moved: Vec<_> = scene.items.iter().map(|item| moment.moved(item)).collect();
            let items: Vec<_> =
                moved.iter().zip(&scene.items).map(|(moved, item)| moved.as_ref().unwrap_or(item)).collect();
            let target = Target::Exposure { exposure: &mut exposure, weight, max_light, background };
            has_grid |= draw_once(&items, &scene.lights, &moment.camera, pen, target);
        }
        *frame = exposure.develop(&camera.lens, frame, take.is_deep);
    }
    if has_grid && pen.has_room_for_captions() {
        let (side, strength) = camera.grid_spacing();
        let side = if strength > 0.25 { side } else { 10.0 * side };
        let caption = if side >= 1e5 { format!("grid {side:.0e} m") } else { format!("grid {} m", ShortNumber(side)) };
        let at = PixelPoint::new(pen.pixels(14.0), frame.size.height as f64 - pen.pixels(12.0));
        sketch.text(&caption, at, TextAnchor::BOTTOM_LEFT, pen.font_size(14.0), INK.faded(0.6));
    }
}

/// Takes one pinhole picture. Returns whether it shows a grid.
fn draw_once(scene: &[&DrawItem], lights: &Lights, camera: &Camera, pen: &Pen, target: Target) -> bool {
    let items = item::prepare(scene, camera, pen);
    // The lighting stays on this thread, which keeps the filtered sky from frame to frame.
    let ((lighting, physical), primitives) = rayon::join(
        || {
            let lighting = Lighting::new(lights, &items, camera);
            let physical = PhysicalLighting::new(lights, &items, camera, &lighting);
            (lighting, physical)
        },
        || primitive::set_up(&items, camera, |_| true, |particles| splat_radius(particles).unwrap_or(0.0)),
    );
    let splats = Splats::new(splat_sets(scene, camera, pen, &lighting, physical.as_ref()));
    let rasterizer = Rasterizer {
        camera,
        items: &items,
        primitives: &primitives,
        shader: Shader::new(&items, lighting, physical.as_ref(), camera),
        max_light: if let Target::Exposure { max_light, .. } = target { max_light } else { 1.0 },
        has_glass: items.iter().any(|item| item.surface.glass.is_some()),
    };
    let (width, band) = (camera.size.width, tile::HEIGHT * camera.size.width);
    let rasterize = |index: usize, count: usize, pixels: BandPixels| {
        let needs_depths = !primitives.is_empty() && splats.touch_band(index);
        let mut depths = vec![[coverage::EMPTY; 8]; if needs_depths { count } else { 0 }];
        draw_band(&rasterizer, index, pixels, &mut depths);
        depths
    };
    match target {
        Target::Frame(frame) => {
            frame.pixels_mut().par_chunks_mut(band).with_max_len(1).enumerate().for_each(|(index, pixels)| {
                let depths = rasterize(index, pixels.len(), BandPixels::Bytes(pixels));
                splats.draw_band(index, width, pixels, &depths);
            });
        }
        Target::Exposure { exposure, weight, background, .. } => {
            exposure.pixels.par_chunks_mut(band).with_max_len(1).enumerate().for_each(|(index, sums)| {
                let mut found = vec![PixelLight::default(); sums.len()];
                let depths = rasterize(index, sums.len(), BandPixels::Light(&mut found));
                let mut pixels = match (background, &physical) {
                    (None, Some(physical)) => over_sky(&found, physical, camera, index * tile::HEIGHT),
                    _ => tinted(&found, background.map_or(&[][..], |it| &it.pixels()[index * band..]), &camera.lens),
                };
                splats.expose_band(index, width, &mut pixels, &depths);
                sums.as_flattened_mut()
                    .iter_mut()
                    .zip(pixels.as_flattened())
                    .for_each(|(sum, new)| *sum += new * weight);
            });
        }
    }
    let planes = primitives.iter().filter(|primitive| matches!(primitive.kind, PrimitiveKind::Plane { .. }));
    planes
        .map(|plane| items[plane.item as usize].shading)
        .any(|it| matches!(it, Shading::Grid | Shading::ShadowCatcher))
}

/// It is not inlined, so that both targets share one copy of the inner loops.
#[inline(never)]
fn draw_band(rasterizer: &Rasterizer, index: usize, pixels: BandPixels, depths: &mut [SampleDepths]) {
    dispatch!(level(), simd => rasterizer.draw_band(simd, index * tile::HEIGHT, pixels, depths));
}

/// Lays the rows from `top` on over the sky.
fn over_sky(found: &[PixelLight], physical: &PhysicalLighting, camera: &Camera, top: usize) -> Vec<[f32; 4]> {
    let (mut sky, mut pixels) = (vec![[0.0; 3]; camera.size.width], Vec::with_capacity(found.len()));
    for (row, y) in found.chunks(camera.size.width).zip(top..) {
        if row.iter().any(|pixel| pixel.alpha < 1.0) {
            physical.environment.backdrop(camera, y, &mut sky);
        }
        pixels.extend(row.iter().zip(&sky).map(|(pixel, sky)| {
            let passed = (1.0 - pixel.alpha).max(0.0);
            let [r, g, b] = [0, 1, 2].map(|i| pixel.light[i] + (pixel.tinted[i] + passed) * sky[i]);
            [r, g, b, 1.0]
        }));
    }
    pixels
}

/// Adds the part of the background that only some channels pass. Where that is transparent, white stands in for it.
fn tinted(found: &[PixelLight], background: &[[u8; 4]], lens: &Lens) -> Vec<[f32; 4]> {
    // The exposure must leave the background as it is.
    let (tables, scale) = (&*TABLES, libm::exp2(-lens.exposure) as f32);
    let pixel = |(pixel, behind): (&PixelLight, &[u8; 4])| {
        let light =
            |i: usize| 1.0 + (tables.light[usize::from(behind[i])] - 1.0) * f32::from(behind[3]) * (1.0 / 255.0);
        let [r, g, b] = [0, 1, 2].map(|i| pixel.light[i] + pixel.tinted[i] * scale * light(i));
        [r, g, b, pixel.alpha]
    };
    found.iter().zip(background).map(pixel).collect()
}

fn splat_sets<'a>(
    scene: &[&'a DrawItem],
    camera: &'a Camera,
    pen: &Pen,
    lighting: &Lighting,
    physical: Option<&PhysicalLighting>,
) -> Vec<SplatSet<'a>> {
    let set_of = |&item: &&'a DrawItem| {
        let ItemGeometry::Particles(particles) = &item.geometry else { return None };
        splat_radius(particles)?;
        let light = if item.material.shading == Shading::Unlit {
            [1.0; 3]
        } else {
            let middle = camera.to_view(item.pose.apply(Aabb::of(particles.centers.iter().copied()).center()));
            let (plain, more) = (lighting.on_speck(middle), physical.map_or([0.0; 3], |it| it.on_speck(middle)));
            [0, 1, 2].map(|channel| plain[channel] + more[channel])
        };
        let set = SplatSet::new(particles, item.pose, item.material.color, &item.vertex_colors, camera, pen);
        Some(set.in_solid_scene(light.map(|light| light + item.material.pbr.glow() as f32)))
    };
    scene.iter().filter_map(set_of).collect()
}
