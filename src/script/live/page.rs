//! What a web page needs from `Live`. The page has its own buttons and sliders, and must not block to wait for a frame.

use super::super::session::Session;
use super::state::Live;
use std::time::Duration;

impl Live {
    pub fn is_paused(&self) -> bool {
        self.state.borrow().is_paused
    }

    /// Lists the first few keys that the script has asked about.
    pub fn queried_keys(&self, count: usize) -> Vec<String> {
        self.state.borrow().keys.queried().take(count).cloned().collect()
    }

    /// Pauses, and lets one more frame run.
    pub fn request_step(&self) {
        let state = &mut *self.state.borrow_mut();
        (state.is_paused, state.pending_steps) = (true, state.pending_steps + 1);
    }

    /// Moves the slider of a parameter, which the script need not have declared yet.
    pub fn set_slider(&self, session: &Session, name: String, value: f64) {
        session.params.borrow_mut().0.get_mut(&name).into_iter().for_each(|param| param.set(value));
        self.state.borrow_mut().sliders.insert(name, value);
    }

    /// The time until there is a frame to run or to draw, or `None` if only input can bring one.
    pub fn idle_time(&self, session: &Session) -> Option<Duration> {
        self.state.borrow().time_until_due(session)
    }

    /// Sleeps until the next frame is due, for a run that cannot return to the page between its frames.
    pub(in crate::script) fn await_frame(&self, session: &Session) {
        let state = &mut *self.state.borrow_mut();
        session.host.system.sleep(state.time_until_due(session).unwrap_or_default());
        state.begin_frame(session);
    }
}
