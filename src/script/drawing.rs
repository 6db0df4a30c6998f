//! Draws a frame for an output or for the script, by whichever renderer the script and the command line have chosen.

use super::error::Halt;
use super::session::Session;
use super::{Outcome, fail};
use crate::canvas::{Picture, Size};
use crate::render::{self, Frame, RenderOptions, TracedFrame};
use crate::world::Switch;

/// The paths for each pixel unless `samples` or `--samples` says otherwise.
const DEFAULT_SAMPLES: u32 = 64;

impl Session {
    /// The paths for each pixel, or `None` if the quick renderer draws.
    pub(super) fn ray_samples(&self) -> Option<u32> {
        let world = self.world();
        let samples = self.config.samples.or(world.render_settings.samples).unwrap_or(DEFAULT_SAMPLES);
        (self.config.forces_rays || world.settings.is_on(Switch::Rays)).then_some(samples)
    }

    pub(super) fn ray_seed(&self) -> i64 {
        self.random.borrow().seed()
    }

    /// Returns `None` if there is nothing to trace. `later` is the number of like frames that are still to come.
    fn trace(&self, size: Size, later: u64, begin: impl Fn(i64) -> Option<TracedFrame>) -> Outcome<Option<Frame>> {
        let Some(samples) = self.ray_samples() else { return Ok(None) };
        self.memory.check(size.pixels(), render::TRACED_BYTES_PER_PIXEL).map_err(fail)?;
        // Preparing a large mesh frees many long lists, which would add a third to the peak.
        let mut traced = None;
        self.host.system.run_without_spare_memory(&mut || traced = begin(self.ray_seed()));
        let Some(mut traced) = traced else { return Ok(None) };
        let (tracer, console) = (&mut traced.tracer, &self.host.console);
        tracer.begin_pass(samples);
        let mut outcome = Ok(());
        while outcome.is_ok() && !tracer.is_pass_done() {
            console.tracing_progress(tracer.progress(), later);
            outcome = tracer.advance(&self.interrupt);
        }
        console.tracing_progress(1.0, if outcome.is_ok() { later } else { 0 });
        outcome.map_err(|_| Halt::Interrupted)?;
        Ok(Some(traced.finish()))
    }

    pub fn draw(&self, options: &RenderOptions, later: u64) -> Outcome<Frame> {
        let size = options.surface_size.unwrap_or_else(|| render::frame_size(&self.world(), options.size));
        if !self.world().displayed_images().is_empty() {
            return Ok(render::draw(&self.sim.borrow(), options));
        }
        let traced = self.trace(size, later, |seed| TracedFrame::new(&self.sim.borrow(), options, seed))?;
        Ok(traced.unwrap_or_else(|| render::draw(&self.sim.borrow(), options)))
    }

    pub(super) fn shot(&self, size: Size) -> Outcome<Picture> {
        let traced = self.trace(size, 0, |seed| render::traced_shot(&self.sim.borrow(), size, seed))?;
        Ok(traced.map_or_else(|| render::shot(&self.sim.borrow(), size), |frame| frame.to_picture()))
    }
}
