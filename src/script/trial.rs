//! `Trials` lets `fit` call a closure many times from the same state, with frames that leave no trace.

use super::frames::allow_in_f1_only;
use super::playback::CallbackSlot;
use super::random::RandomSource;
use super::session::Session;
use crate::frame::Sim;

/// While this exists, `run` and `interaction` show and count nothing, and `simulating` is true.
pub struct Trials<'a> {
    session: &'a Session,
    /// In the middle of a frame there is no copy, as the world can be neither run nor restored there.
    sim: Option<Sim>,
    random: RandomSource,
    slots: [CallbackSlot; 5],
    was_in_trial: bool,
    was_simulating: bool,
    was_stopping: bool,
}

impl<'a> Trials<'a> {
    pub fn begin(session: &'a Session) -> Self {
        let playback = &session.playback;
        Self {
            session,
            sim: allow_in_f1_only(session, "fit").is_ok().then(|| session.sim.borrow().clone()),
            random: session.random.borrow().clone(),
            slots: playback.slots.borrow().clone(),
            was_in_trial: playback.is_in_trial.replace(true),
            was_simulating: playback.is_simulating.replace(true),
            was_stopping: playback.is_stopping.get(),
        }
    }

    /// Undoes one call. The ids go back too, so that `vol(1)` means the same in each, but old handles stay invalid.
    pub fn rewind(&self) {
        let Session { sim, random, playback, .. } = self.session;
        if let Some(saved) = &self.sim {
            let later = sim.replace(saved.clone()).world.successor();
            sim.borrow_mut().world.keep_counters_of(&later);
        }
        random.replace(self.random.clone());
        playback.slots.replace(self.slots.clone());
        playback.is_stopping.set(self.was_stopping);
    }
}

impl Drop for Trials<'_> {
    fn drop(&mut self) {
        self.session.playback.is_in_trial.set(self.was_in_trial);
        self.session.playback.is_simulating.set(self.was_simulating);
    }
}
