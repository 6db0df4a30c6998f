//! [`TracedFrame`]: a frame that is being drawn by path tracing, with all that lies under and over the volumes.

use super::camera::Camera;
use super::draw::{RenderOptions, Stage, annotate, inset_plot};
use super::frame::Frame;
use super::rays::{PathTracer, TraceSettings};
use super::scene::{DrawItem, ItemGeometry, Scene};
use super::sketch::Sketch;
use super::splat::{SplatSet, Splats};
use super::srgb::linear;
use crate::frame::Sim;
use crate::world::{Annotation, ParticleBlend, Switch};

/// It keeps what it needs of the world, which may change meanwhile.
pub struct TracedFrame {
    pub tracer: PathTracer,
    stage: Stage,
    /// The particles that add light or have trails, which are splatted over the traced light.
    splatted: Vec<DrawItem>,
    sketch: Sketch,
    is_deep: bool,
}

impl TracedFrame {
    /// Returns `None` for a figure, which has no light to trace unless it is given a sky.
    pub(super) fn of_volumes(sim: &Sim, marks: &[Annotation], options: &RenderOptions, seed: i64) -> Option<Self> {
        let world = &sim.world;
        let stage = Stage::new(world, options);
        if stage.is_figure && world.render_settings.sky.is_none() {
            return None;
        }
        let opening = Camera::new(&world.camera_setup_at_opening(&stage.setup), stage.camera.size, &options.orbit);
        let settings = TraceSettings {
            seed,
            denoises: world.settings.is_on(Switch::Denoise),
            has_background: world.render_settings.background.is_some(),
            background_radiance: linear(stage.background.mean_color()),
        };
        let mut scene = stage.scene(world, marks);
        let tracer = PathTracer::new(&scene, [&stage.camera, &opening], &stage.pen, settings);
        let Scene { items: splatted, .. } = &mut scene;
        splatted.retain(|item| {
            matches!(&item.geometry, ItemGeometry::Particles(set) if set.blend == ParticleBlend::Add || set.trails.is_some())
        });
        let mut sketch = Sketch::default();
        annotate(sim, marks, &stage, &mut sketch);
        inset_plot(world, options, stage.camera.size, &mut sketch);
        Some(Self { tracer, stage, splatted: scene.items, sketch, is_deep: options.is_deep })
    }

    /// Returns `None` if the frame shows images or a figure.
    pub fn new(sim: &Sim, options: &RenderOptions, seed: i64) -> Option<Self> {
        let marks = sim.world.render_settings.annotations();
        sim.world.displayed_images().is_empty().then(|| Self::of_volumes(sim, marks, options, seed))?
    }

    /// The picture so far. The tracer must be at the end of a pass.
    pub fn frame(&self) -> Frame {
        self.develop(&self.splat_depths())
    }

    /// The same for the last time, in less memory.
    pub fn finish(mut self) -> Frame {
        let depths = self.splat_depths();
        self.tracer.drop_shapes();
        self.develop(&depths)
    }

    /// The depths that hide splatted particles, or none if there are no such particles.
    fn splat_depths(&self) -> Vec<f32> {
        let reversed_z = |depth: f32| if self.stage.camera.is_ortho { -depth } else { 1.0 / depth };
        let depths = if self.splatted.is_empty() { Vec::new() } else { self.tracer.depths() };
        depths.into_iter().map(|it| it.map_or(f32::NEG_INFINITY, reversed_z)).collect()
    }

    fn develop(&self, depths: &[f32]) -> Frame {
        let Stage { camera, pen, background, .. } = &self.stage;
        let mut exposure = self.tracer.exposure(background);
        if !self.splatted.is_empty() {
            let sets = self.splatted.iter().filter_map(|item| {
                let ItemGeometry::Particles(particles) = &item.geometry else { return None };
                let set = SplatSet::new(particles, item.pose, item.material.color, &item.vertex_colors, camera, pen);
                Some(set.over_traced_scene())
            });
            Splats::new(sets.collect()).expose(&mut exposure, depths);
        }
        let mut frame = exposure.develop(&camera.lens, background, self.is_deep);
        self.sketch.composite_over(&mut frame);
        frame
    }
}
