//! Turns the world into pixels.

mod camera;
mod chart;
pub mod controls;
mod figure;
mod font;
mod layers;
mod notes;
mod plot;
mod sketch;
mod solid;
mod srgb;
mod texture;
mod ticks;
mod water;

pub use camera::{Camera, Orbit};
pub use chart::{Chart, Curve};
pub use layers::{appearance, to_frame};
pub use plot::picture as plot;
pub use srgb::linear;

use crate::canvas::{Color, Image, Picture, Point, Size};
use crate::frame::Sim;
use crate::math::Vec3;
use crate::world::{Backdrop, Link, LinkKind, Switch, World};
use sketch::Sketch;

pub const DEFAULT_SIZE: Size = Size { width: 1280, height: 720 };
const INK: Color = Color::hex(0x25_2c38);
const PAPER: Color = Color::hex(0xfc_fcfa);
/// At the top of the frame, and at its bottom.
const SKY: [Color; 2] = [Color::hex(0xe3_ebf5), Color::hex(0xf8_f7f5)];

/// One displayed frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    size: Size,
    rgba: Vec<u8>,
}

impl Frame {
    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.size.width as u32
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.size.height as u32
    }

    /// Red, green, blue and straight alpha, one byte each, row by row from the top left.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// `color` is asked for each row, from 0 at the top to 1.
    fn filled(size: Size, color: impl Fn(f64) -> Color) -> Self {
        let mut frame = Self { size, rgba: vec![0; 4 * size.pixels()] };
        let rows = frame.pixels_mut().chunks_mut(size.width).enumerate();
        rows.for_each(|(y, row)| row.fill(color(y as f64 / size.height as f64).to_bytes()));
        frame
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }

    fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        self.rgba.as_chunks_mut().0
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.pixels().iter().fold(255, |all, pixel| all & pixel[3]) == 255
    }

    fn mean_color(&self) -> Color {
        let some = || self.pixels().iter().step_by(self.size.pixels().div_ceil(1021) | 1);
        let mean =
            |channel: usize| some().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / (255.0 * some().len() as f64);
        Color::rgba([0, 1, 2, 3].map(mean))
    }
}

/// How a frame is to be drawn.
#[derive(Clone, Copy, Default)]
pub struct Viewing<'a> {
    /// What `--size` asks for.
    pub size: Option<Size>,
    /// A size to draw at instead, to which all that is given in pixels of the frame is scaled.
    pub surface: Option<Size>,
    pub orbit: Orbit,
    pub chart: Option<&'a Chart>,
}

/// The size of the frames, which a script's pixels refer to.
pub fn frame_size(world: &World, asked: Option<Size>) -> Size {
    asked.or(world.displayed_images().first().map(|&bottom| world.images[bottom].size())).unwrap_or(DEFAULT_SIZE)
}

/// The widths and the colour for lines and text.
struct Pen {
    /// The surface's pixels to one of a frame that is 720 high, and to one of this frame.
    scale: f64,
    zoom: f64,
    ink: Color,
}

impl Pen {
    fn pixels(&self, at_720: f64) -> f64 {
        (at_720 * self.scale).max(1.0)
    }

    fn lettering(&self, at_720: f64) -> f64 {
        (at_720 * self.scale).max(0.55 * at_720).max(9.0)
    }

    fn size_or(&self, given: Option<f64>, at_720: f64) -> f64 {
        given.map_or(self.pixels(at_720), |given| given * self.zoom)
    }

    fn has_room_for_captions(&self) -> bool {
        self.scale >= 0.33
    }
}

pub fn draw(sim: &Sim, viewing: &Viewing) -> Frame {
    let (world, mut sketch) = (&sim.world, Sketch::default());
    let own_size = frame_size(world, viewing.size);
    let size = viewing.surface.unwrap_or(own_size);
    let pen_on = |frame: &Frame| {
        let behind = frame.mean_color();
        let ink = if behind.is_dark() && behind.opacity() > 0.5 { Color::grey(1.0) } else { INK };
        Pen {
            scale: size.height.min(size.width) as f64 / 720.0,
            zoom: size.height as f64 / own_size.height as f64,
            ink,
        }
    };
    let images: Vec<&Image> = world.displayed_images().into_iter().map(|handle| &world.images[handle]).collect();
    let mut frame = if let Some(bottom) = images.first().map(|image| image.size()) {
        let frame = layers::draw(&images, backdrop_under_images(world, size), size);
        let stretch = Point::new(size.width as f64 / bottom.width as f64, size.height as f64 / bottom.height as f64);
        let project = |point: Vec3| Some(point.xy().add_scalar(0.5).component_mul(&stretch));
        notes::marks(world.studio.marks(), project, true, &pen_on(&frame), &mut sketch);
        frame
    } else {
        let shot = world.shot();
        let camera = Camera::new(&shot, size, &viewing.orbit);
        let is_figure = shot.is_flat && camera.is_square_on();
        let mut frame = background(world, size, is_figure);
        let pen = pen_on(&frame);
        if is_figure {
            figure::Figure { camera: &camera, pen: &pen, sketch: &mut sketch }.draw(world);
        } else {
            solid::draw(world, &shot, &camera, &pen, &mut frame, &mut sketch);
        }
        if world.settings.is_on(Switch::Overlay) {
            notes::overlay(sim, &camera, &pen, &mut sketch);
        }
        notes::labels(world, &camera, &pen, &mut sketch);
        notes::marks(world.studio.marks(), |point| camera.project(point), is_figure, &pen, &mut sketch);
        frame
    };
    if let Some(chart) = viewing.chart.filter(|_| world.settings.is_on(Switch::Plot)) {
        plot::inset(chart, size, &mut sketch);
    }
    sketch.lay_over(&mut frame);
    frame
}

fn backdrop_under_images(world: &World, size: Size) -> Option<Picture> {
    match world.studio.backdrop? {
        Backdrop::Color(color) => Some(Picture::filled(size, color)),
        Backdrop::Image(image) => world.images.get(image).map(appearance),
    }
}

fn background(world: &World, size: Size, is_figure: bool) -> Frame {
    match world.studio.backdrop {
        Some(Backdrop::Color(color)) => Frame::filled(size, |_| color),
        Some(Backdrop::Image(image)) if world.exists(image) => layers::draw(&[&world.images[image]], None, size),
        _ if is_figure => Frame::filled(size, |_| PAPER),
        _ => Frame::filled(size, |down| SKY[0].towards(SKY[1], (1.6 * down).min(1.0))),
    }
}

/// The points that a link is drawn through, and a length in metres that its thickness goes by.
fn link_stations(world: &World, link: &Link, camera: &Camera) -> (Vec<Vec3>, f64) {
    let [from, to] = link.ends.map(|end| end.position(world));
    let size = link.volumes().map(|volume| world.volumes[volume].shape.size).fold(0.04 * camera.height(), f64::min);
    // A joint that lies outside its volume hangs on an arm.
    let arm = |index: usize| {
        let volume = link.ends[index].volume.map(|volume| &world.volumes[volume]);
        let is_outside = |volume: &&crate::world::Volume| link.ends[index].point.norm() > 1.01 * volume.shape.reach;
        volume
            .filter(|volume| is_outside(volume) && matches!(link.kind, LinkKind::Anc(_) | LinkKind::Attach))
            .map(|volume| volume.position)
    };
    (arm(0).into_iter().chain([from, to]).chain(arm(1)).collect(), size)
}
