//! Draws the window's picture: the frame at the window's size, under the sliders and the status line.
//! The entry is `Live::draw`.

use super::super::session::Session;
use super::state::{Live, LiveState, Refinement, WindowMode};
use crate::base::interrupt::Interrupted;
use crate::canvas::Size;
use crate::render::controls::Controls;
use crate::render::{self, Chart, Frame, RenderOptions, TracedFrame};
use std::time::Duration;

/// A larger window shows a frame of this many pixels, enlarged.
const MAX_PIXELS: f64 = 2.4e6;

const FIRST_PASS_SAMPLES: u32 = 2;

const HINT_TIME: Duration = Duration::from_secs(4);

/// The size of the frames. That of a small image is multiplied by a whole number, so that it is easy to see.
pub(super) fn natural_size(session: &Session) -> Size {
    let size = render::frame_size(&session.world(), session.config.size);
    let factor = if session.config.size.is_none() { (512 / size.width.max(size.height)).max(1) } else { 1 };
    Size { width: size.width * factor, height: size.height * factor }
}

impl Live {
    fn options<'a>(&self, session: &Session, size: Size, chart: &'a Chart) -> RenderOptions<'a> {
        let (orbit, chart) = (self.state.borrow().orbit, Some(chart));
        RenderOptions { size: session.config.size, surface_size: Some(size), orbit, chart, ..RenderOptions::default() }
    }

    /// Draws the scene as the user has turned it, at any size, with the quick renderer.
    pub fn picture(&self, session: &Session, size: Size) -> Frame {
        render::draw(&session.sim.borrow(), &self.options(session, size, &session.chart()))
    }

    /// Traces a little more of the paused frame. Each pass doubles its paths, and is then shown.
    pub(super) fn refine(&self, session: &Session) -> Result<(), Interrupted> {
        let refinement = std::mem::replace(&mut self.state.borrow_mut().refinement, Refinement::Done);
        let (surface, samples) = (self.state.borrow().surface(session), session.ray_samples().unwrap_or(1));
        let begin = || {
            session.memory.check(surface.pixels(), render::TRACED_BYTES_PER_PIXEL).ok()?;
            let chart = session.chart();
            let mut traced =
                TracedFrame::new(&session.sim.borrow(), &self.options(session, surface, &chart), session.ray_seed())?;
            traced.tracer.begin_pass(FIRST_PASS_SAMPLES.min(samples));
            Some(Box::new(traced))
        };
        let traced = if let Refinement::Tracing(traced) = refinement { Some(traced) } else { begin() };
        let Some(mut traced) = traced else { return Ok(()) };
        traced.tracer.advance(&session.interrupt)?;
        if traced.tracer.is_pass_done() {
            self.present(session, traced.frame());
            if traced.tracer.samples() >= samples {
                return Ok(());
            }
            traced.tracer.begin_pass(2 * traced.tracer.samples());
        }
        self.state.borrow_mut().refinement = Refinement::Tracing(traced);
        Ok(())
    }

    fn draw_for_page(&self, session: &Session) {
        let (state, system) = (self.state.borrow(), &session.host.system);
        let (surface, natural) = (state.surface(session), natural_size(session));
        // Images cost least at their own size, and the browser scales them for nothing.
        let keeps_size = !session.world().displayed_images().is_empty() && natural.pixels() as f64 <= MAX_PIXELS;
        let adapts = !keeps_size && (!state.is_paused || state.drag.is_some());
        let scale = state.resolution.as_ref().filter(|_| adapts).map_or(1.0, |resolution| resolution.scale());
        let scaled = |side: usize| (side as f64 * scale).ceil() as usize;
        let size =
            if keeps_size { natural } else { Size { width: scaled(surface.width), height: scaled(surface.height) } };
        let is_timed = !state.is_paused || adapts;
        drop(state);
        let start = system.now();
        self.screen.present(self.picture(session, size));
        if let Some(resolution) = self.state.borrow_mut().resolution.as_mut().filter(|_| is_timed) {
            resolution.note_drawn(start, system.now(), session.world().settings.fps);
        }
    }

    pub(super) fn draw(&self, session: &Session) {
        if self.mode == WindowMode::Page {
            return self.draw_for_page(session);
        }
        self.state.borrow_mut().refinement = Refinement::NotBegun;
        let surface = self.state.borrow().surface(session);
        self.present(session, self.picture(session, surface));
    }

    fn present(&self, session: &Session, mut frame: Frame) {
        let (state, surface) = (self.state.borrow(), frame.size());
        let shows_hint =
            state.is_paused || state.opened.is_some_and(|opened| session.host.system.now() - opened < HINT_TIME);
        let status = if shows_hint && surface.width >= 400 { state.status(session) } else { String::new() };
        Controls { sliders: session.params.borrow().sliders(), status, error: state.error.clone() }
            .composite_over(&mut frame);
        self.screen.present(frame);
    }
}

impl LiveState {
    /// Whether a paused frame is still to be path traced. A page, which alone adapts its resolution, is never.
    pub(super) fn wants_refinement(&self, session: &Session) -> bool {
        let is_done = matches!(self.refinement, Refinement::Done);
        !is_done && self.drag.is_none() && self.resolution.is_none() && session.ray_samples().is_some()
    }

    /// The size at which the frame fills the window.
    pub(super) fn surface(&self, session: &Session) -> Size {
        let own = render::frame_size(&session.world(), session.config.size);
        let window = self.window.unwrap_or(own);
        let fit = (window.width as f64 / own.width as f64).min(window.height as f64 / own.height as f64);
        let scaled =
            |side: usize| ((side as f64 * fit.min((MAX_PIXELS / own.pixels() as f64).sqrt())).round() as usize).max(1);
        Size { width: scaled(own.width), height: scaled(own.height) }
    }

    fn status(&self, session: &Session) -> String {
        let key = |name: &str, shown: &str| {
            format!("{}{shown}", if self.is_key_claimed(session, name) { "Ctrl+" } else { "" })
        };
        let (pause, step, restart) = (key("space", "Space"), key(".", "."), key("r", "R"));
        match self.is_paused {
            true => format!(
                "frame {}    {pause} play    {step} step    {restart} restart    Esc leave",
                session.world().settings.frame
            ),
            false => format!("{pause} pause    {restart} restart    Esc leave"),
        }
    }

    /// Tells whether the script uses a key, which then no longer works the window's own controls.
    pub(super) fn is_key_claimed(&self, session: &Session, name: &str) -> bool {
        self.keys.was_queried(name) || session.has_function("on_key", 1)
    }
}
