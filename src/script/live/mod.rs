//! Plays a scene in a window. `Live::poll` handles input and decides when the next frame is due, and `Live::display`
//! shows that frame. The window itself is behind [`Screen`].

mod adaptive;
mod display;
mod keys;
mod page;
mod pointer;
mod screen;
mod state;

pub use keys::KEY_NAMES;
pub use pointer::pick_at;
pub use screen::{Button, InputEvent, Screen};
pub use state::{Live, Mouse, WindowMode};

use super::error::{Halt, Outcome};
use super::session::Session;
use crate::canvas::Size;
use crate::render::Orbit;
use display::natural_size;
use state::LiveState;
use std::time::Duration;

/// The longest wait for input, after which Ctrl-C, saved files and the prompt get their turn.
pub const POLL_INTERVAL: Duration = Duration::from_millis(15);
/// A scene that cannot keep up skips drawing at most this many frames in a row. Beyond that it runs slower than real
/// time.
const MAX_SKIPPED_FRAMES: u32 = 3;

/// The result of one poll of an interaction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// A frame was due.
    Frame,
    /// The interaction is paused, or its next frame is not due yet.
    Idle,
    /// No interaction is playing: none was started, or the user has left it.
    Closed,
}

impl Live {
    pub(super) fn open(&self, session: &Session) -> Result<(), String> {
        if !self.is_open() {
            self.open_at(session, natural_size(session))?;
        }
        self.refresh();
        Ok(())
    }

    pub fn open_at(&self, session: &Session, size: Size) -> Result<(), String> {
        self.screen.open(size)?;
        let sliders = self.state.take().sliders;
        self.state.replace(LiveState {
            window: Some(size),
            opened: Some(session.host.system.now()),
            resolution: (self.mode == WindowMode::Page).then(Default::default),
            sliders,
            ..LiveState::default()
        });
        Ok(())
    }

    pub(super) fn close(&self, session: &Session) {
        self.screen.close();
        let state = &mut *self.state.borrow_mut();
        (state.window, state.keys, state.mouse, state.orbit) = Default::default();
        session.world_mut().mouse_grab = None;
    }

    /// Handles input until the next frame is due, but waits for at most `max_wait`. It calls `on_key` for each key that
    /// goes down.
    pub(super) fn poll(
        &self,
        session: &Session,
        max_wait: Duration,
        on_key: impl Fn(&str) -> Outcome<()>,
    ) -> Outcome<Step> {
        let mut timeout = self.state.borrow().time_until_due(session).map_or(max_wait, |time| time.min(max_wait));
        while let Some(input) = self.screen.next_input(std::mem::take(&mut timeout)) {
            if matches!(input, InputEvent::Closed) {
                self.close(session);
                self.state.borrow_mut().was_closed = true;
                return Ok(Step::Closed);
            }
            let pressed_key = self.state.borrow_mut().handle_input(session, input);
            pressed_key.map_or(Ok(()), |name| on_key(&name))?;
        }
        let mut state = self.state.borrow_mut();
        if std::mem::take(&mut state.wants_restart) {
            state.drag = None;
            return Err(Halt::Restart.into());
        }
        if state.is_paused && state.pending_steps == 0 {
            state.update_grab(session);
            let needs_redraw = std::mem::take(&mut state.needs_redraw);
            drop(state);
            if needs_redraw {
                self.draw(session);
            } else if self.state.borrow().wants_refinement(session) {
                self.refine(session).map_err(|_| Halt::Interrupted)?;
            }
            return Ok(Step::Idle);
        }
        if state.time_until_due(session) != Some(Duration::ZERO) {
            return Ok(Step::Idle);
        }
        state.pending_steps = state.pending_steps.saturating_sub(1);
        state.begin_frame(session);
        Ok(Step::Frame)
    }

    /// Draws the frame in stage 12, unless the scene is running late and may still skip one.
    pub(super) fn display(&self, session: &Session) {
        let (mut state, now) = (self.state.borrow_mut(), session.host.system.now());
        let (is_late, skipped) = (state.due.is_some_and(|due| now > due), state.skipped);
        let skips = !state.is_paused
            && match &mut state.resolution {
                Some(resolution) => resolution.should_skip(now, is_late),
                None => is_late && skipped < MAX_SKIPPED_FRAMES,
            };
        state.skipped = if skips { skipped + 1 } else { 0 };
        drop(state);
        if !skips {
            self.draw(session);
        }
    }

    /// Clears the mouse presses, mouse releases and key taps, which last for one frame.
    pub(super) fn end_frame(&self) {
        let state = &mut *self.state.borrow_mut();
        state.keys.end_frame();
        (state.mouse.pressed, state.mouse.released) = (false, false);
    }
}

impl LiveState {
    /// Returns `None` while the scene is paused and has nothing to show.
    fn time_until_due(&self, session: &Session) -> Option<Duration> {
        if self.is_paused {
            return (self.pending_steps > 0 || self.needs_redraw || self.wants_refinement(session))
                .then_some(Duration::ZERO);
        }
        Some(self.due.map_or(Duration::ZERO, |due| due.saturating_sub(session.host.system.now())))
    }

    /// Sets the time at which the frame after this one is due.
    fn begin_frame(&mut self, session: &Session) {
        self.update_grab(session);
        self.stir(session);
        let (now, period) =
            (session.host.system.now(), Duration::from_secs_f64((1.0 / session.world().settings.fps).min(3600.0)));
        let start =
            self.due.filter(|&due| !self.is_paused && now < due + period * (MAX_SKIPPED_FRAMES + 1)).unwrap_or(now);
        self.due = Some(start + period);
        self.resolution.iter_mut().for_each(|resolution| resolution.start_frame(now));
    }

    /// Applies one event. Returns the name of a key that was pressed, if the script's `on_key` should be called for it.
    fn handle_input(&mut self, session: &Session, input: InputEvent) -> Option<String> {
        self.needs_redraw |= !matches!(input, InputEvent::Pointer(_)) || self.drag.is_some();
        match input {
            InputEvent::Key { name, is_down: false, .. } => self.keys.release(&name),
            InputEvent::Key { name, is_repeat, with_control, .. } => {
                match (with_control || !self.is_key_claimed(session, &name)).then_some((name.as_str(), is_repeat)) {
                    Some(("space", false)) => self.is_paused = !self.is_paused,
                    Some((".", _)) => (self.is_paused, self.pending_steps) = (true, self.pending_steps + 1),
                    Some(("r", false)) => self.wants_restart = true,
                    Some(("home", _)) => self.orbit = Orbit::default(),
                    _ if is_repeat => {}
                    _ => {
                        self.keys.press(&name);
                        return Some(name);
                    }
                }
            }
            InputEvent::Pointer(at) => self.move_pointer(session, at),
            InputEvent::Button { button, is_down: true } => self.press(session, button),
            InputEvent::Button { button, is_down: false } => self.release(session, button),
            InputEvent::Wheel(notches) => self.zoom(session, notches),
            InputEvent::Resized(size) => self.window = Some(size),
            InputEvent::Closed => {}
        }
        None
    }
}
