//! Draws the window's picture: the frame at the window's size, under the sliders and the status line.
//! The entry is `Live::draw`.

use super::super::session::Session;
use super::state::{Live, LiveState, WindowMode};
use crate::canvas::Size;
use crate::render::controls::Controls;
use crate::render::{self, Frame, RenderOptions};
use std::time::Duration;

/// A larger window shows a frame of this many pixels, enlarged.
const MAX_PIXELS: f64 = 2.4e6;

const HINT_TIME: Duration = Duration::from_secs(4);

/// The size of the frames. That of a small image is multiplied by a whole number, so that it is easy to see.
pub(super) fn natural_size(session: &Session) -> Size {
    let size = render::frame_size(&session.world(), session.config.size);
    let factor = if session.config.size.is_none() { (512 / size.width.max(size.height)).max(1) } else { 1 };
    Size { width: size.width * factor, height: size.height * factor }
}

impl Live {
    /// Draws the scene as the user has turned it, at any size.
    pub fn picture(&self, session: &Session, size: Size) -> Frame {
        let options = RenderOptions {
            size: session.config.size,
            surface_size: Some(size),
            orbit: self.state.borrow().orbit,
            chart: Some(&session.chart()),
            ..RenderOptions::default()
        };
        render::draw(&session.sim.borrow(), &options)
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
        let state = self.state.borrow();
        let surface = state.surface(session);
        let mut frame = self.picture(session, surface);
        let shows_hint =
            state.is_paused || state.opened.is_some_and(|opened| session.host.system.now() - opened < HINT_TIME);
        let status = if shows_hint && surface.width >= 400 { state.status(session) } else { String::new() };
        Controls { sliders: session.params.borrow().sliders(), status, error: state.error.clone() }
            .composite_over(&mut frame);
        self.screen.present(frame);
    }
}

impl LiveState {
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
