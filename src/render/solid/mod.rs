//! Draws volumes in three dimensions: lit, shadowed and anti-aliased.

mod lighting;
mod primitive;
mod probe;
mod shade;
mod shadow;
mod stage;
mod tile;

use super::camera::Camera;
use super::sketch::{Anchor, Sketch};
use super::{Frame, Pen};
use crate::canvas::Point;
use crate::simd::level;
use crate::world::props::Short;
use crate::world::{Shot, World};
use fearless_simd::dispatch;
use lighting::Lighting;
use primitive::Outline;
use rayon::prelude::*;
use shade::Shader;
use stage::Finish;
use tile::Painter;

/// Draws over the background in `frame`, and captions the ruling of the ground in `sketch`.
pub fn draw(world: &World, shot: &Shot, camera: &Camera, pen: &Pen, frame: &mut Frame, sketch: &mut Sketch) {
    let things = stage::things(world, shot, camera, pen);
    let (primitives, lighting) =
        rayon::join(|| primitive::set_up(&things, camera, |_| true), || Lighting::new(world, &things, camera));
    let painter =
        Painter { camera, things: &things, primitives: &primitives, shader: Shader::new(&things, lighting, camera) };
    let band = tile::HEIGHT * frame.size.width;
    frame.pixels_mut().par_chunks_mut(band).with_max_len(1).enumerate().for_each(|(index, pixels)| {
        dispatch!(level(), simd => painter.paint_band(simd, index * tile::HEIGHT, pixels));
    });

    let planes = primitives.iter().filter(|primitive| matches!(primitive.outline, Outline::Plane { .. }));
    let is_ruled =
        planes.map(|plane| things[plane.thing as usize].finish).any(|it| matches!(it, Finish::Ruled | Finish::Ghost));
    if is_ruled && pen.has_room_for_captions() {
        let (side, strength) = shade::ruling(camera);
        let side = if strength > 0.25 { side } else { 10.0 * side };
        let caption = if side >= 1e5 { format!("grid {side:.0e} m") } else { format!("grid {} m", Short(side)) };
        let at = Point::new(pen.pixels(14.0), frame.size.height as f64 - pen.pixels(12.0));
        sketch.text(&caption, at, Anchor::BOTTOM_LEFT, pen.lettering(14.0), super::INK.faded(0.6));
    }
}
