//! [`draw`] makes one frame: it chooses among images, a figure and a solid scene, then adds annotations and the plot.

use super::camera::{Camera, Orbit};
use super::frame::Frame;
use super::layers::{self, appearance};
use super::pen::Pen;
use super::plot::{self, Chart};
use super::scene::Scene;
use super::sketch::Sketch;
use super::{annotations, figure, raster};
use crate::base::math::Vec3;
use crate::canvas::srgb::to_level;
use crate::canvas::{Color, Image, Picture, PixelPoint, Size};
use crate::frame::Sim;
use crate::world::{Annotation, Background, CameraSetup, Switch, World};

pub const DEFAULT_SIZE: Size = Size { width: 1280, height: 720 };
const PAPER: Color = Color::hex(0xfc_fcfa);
/// The default background of a solid scene blends from the first colour at the top to the second below.
const SKY: [Color; 2] = [Color::hex(0xe3_ebf5), Color::hex(0xf8_f7f5)];

/// How a frame is to be drawn.
#[derive(Clone, Copy, Default)]
pub struct RenderOptions<'a> {
    /// The frame size that `--size` asks for.
    pub size: Option<Size>,
    /// The size of a window or a terminal to draw for instead. Whatever the script gives in pixels is scaled to it.
    pub surface_size: Option<Size>,
    pub orbit: Orbit,
    pub chart: Option<&'a Chart>,
    /// Whether the frame should also keep its levels unrounded and unclamped.
    pub is_deep: bool,
    /// Whether a plain solid scene, and the background, may stay in bytes all the same, as they do in a `shot`.
    pub may_round: bool,
}

/// Returns the size of the frames, to which a script's pixel coordinates refer.
pub fn frame_size(world: &World, requested: Option<Size>) -> Size {
    requested.or(world.displayed_images().first().map(|&bottom| world.images[bottom].size())).unwrap_or(DEFAULT_SIZE)
}

impl RenderOptions<'_> {
    fn needs_fine_levels(&self) -> bool {
        self.is_deep && !self.may_round
    }

    /// Returns the size to which the script's pixels refer, and the size to draw at.
    fn sizes(&self, world: &World) -> [Size; 2] {
        let own_size = frame_size(world, self.size);
        [own_size, self.surface_size.unwrap_or(own_size)]
    }
}

pub fn draw(sim: &Sim, options: &RenderOptions) -> Frame {
    let (world, mut sketch) = (&sim.world, Sketch::default());
    let ([own_size, size], marks) = (options.sizes(world), world.render_settings.annotations());
    let images: Vec<&Image> = world.displayed_images().into_iter().map(|handle| &world.images[handle]).collect();
    let mut frame = if let Some(bottom) = images.first().map(|image| image.size()) {
        let frame = layers::draw(&images, background_under_images(world, size), size, options.is_deep);
        let stretch =
            PixelPoint::new(size.width as f64 / bottom.width as f64, size.height as f64 / bottom.height as f64);
        let project = |point: Vec3| Some(point.xy().add_scalar(0.5).component_mul(&stretch));
        annotations::marks(marks, project, true, &Pen::on(&frame, own_size), &mut sketch);
        frame
    } else {
        draw_volumes(sim, marks, options, &mut sketch)
    };
    inset_plot(world, options, size, &mut sketch);
    sketch.composite_over(&mut frame);
    if options.is_deep && !frame.has_levels() {
        frame.levels = Some(frame.to_picture());
    }
    frame
}

pub(super) fn inset_plot(world: &World, options: &RenderOptions, size: Size, sketch: &mut Sketch) {
    if let Some(chart) = options.chart.filter(|_| world.settings.is_on(Switch::Plot)) {
        plot::inset(chart, size, options.surface_size.is_some(), sketch);
    }
}

/// What any renderer of the volumes starts from.
pub(super) struct Stage {
    pub setup: CameraSetup,
    pub camera: Camera,
    pub is_figure: bool,
    pub background: Frame,
    pub pen: Pen,
}

impl Stage {
    pub fn new(world: &World, options: &RenderOptions) -> Self {
        let ([own_size, size], setup) = (options.sizes(world), world.camera_setup());
        let camera = Camera::new(&setup, size, &options.orbit);
        let is_figure = setup.is_flat && camera.is_face_on();
        let background = background(world, size, is_figure, options.needs_fine_levels() && !is_figure);
        Self { pen: Pen::on(&background, own_size), setup, camera, is_figure, background }
    }

    pub fn scene(&self, world: &World, marks: &[Annotation]) -> Scene {
        // A script that places the eye has composed its own picture, and gets no floor that it did not ask for.
        Scene::new(world, marks, self.pen.ink, self.setup.eye.is_none().then_some(self.setup.initial_bounds))
    }
}

/// Returns the background with a solid scene drawn over it. A figure, and what lies on top of either, go into `sketch`.
pub(super) fn draw_volumes(sim: &Sim, marks: &[Annotation], options: &RenderOptions, sketch: &mut Sketch) -> Frame {
    let world = &sim.world;
    let mut stage = Stage::new(world, options);
    if stage.is_figure {
        figure::draw(world, &stage.camera, &stage.pen, &mut stage.background, sketch);
    } else {
        let take = raster::Take {
            opening: &Camera::new(&world.camera_setup_at_opening(&stage.setup), stage.camera.size, &options.orbit),
            shows_sky: world.render_settings.background.is_none(),
            is_deep: options.is_deep,
            is_always_exposed: options.needs_fine_levels(),
        };
        raster::draw(&stage.scene(world, marks), &stage.camera, &take, &stage.pen, &mut stage.background, sketch);
    }
    annotate(sim, marks, &stage, sketch);
    stage.background
}

/// Adds what lies on top of the volumes: the overlay, the labels, arrows and text.
pub(super) fn annotate(
    sim: &Sim,
    marks: &[Annotation],
    Stage { camera, pen, is_figure, .. }: &Stage,
    sketch: &mut Sketch,
) {
    if sim.world.settings.is_on(Switch::Overlay) {
        annotations::overlay(sim, camera, pen, sketch);
    }
    annotations::labels(&sim.world, camera, pen, sketch);
    annotations::marks(marks, |point| camera.project(point), *is_figure, pen, sketch);
}

fn background_under_images(world: &World, size: Size) -> Option<Picture> {
    match world.render_settings.background? {
        Background::Color(color) => Some(Picture::filled(size, color)),
        Background::Image(image) => world.images.get(image).map(appearance),
    }
}

fn background(world: &World, size: Size, is_figure: bool, is_deep: bool) -> Frame {
    let filled = |color: &dyn Fn(f64) -> Color| match is_deep {
        true => Frame::filled_with_levels(size, color),
        false => Frame::filled(size, color),
    };
    match (world.render_settings.background, &world.render_settings.sky) {
        (Some(Background::Color(color)), _) => filled(&|_| color),
        (Some(Background::Image(image)), _) if world.exists(image) => {
            layers::draw(&[&world.images[image]], None, size, is_deep)
        }
        _ if is_figure => filled(&|_| PAPER),
        // The sky will cover this, but its mean colour chooses the ink.
        (None, Some(sky)) => {
            let [r, g, b] = sky.level_within(1).texels[0].map(|light| to_level(light.into()));
            Frame::filled(size, |_| Color::rgba([r, g, b, 1.0]))
        }
        _ => filled(&|down| SKY[0].towards(SKY[1], (1.6 * down).min(1.0))),
    }
}
