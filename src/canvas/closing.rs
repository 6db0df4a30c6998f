//! Puts off the half kick that closes a frame, for a channel that is left to itself.
//!
//! That kick changes no colour, and has the same forces as the one that opens the next frame. Done together, the two
//! save a stencil pass, and the frame writes no `recoil`. Whatever needs the speed sooner gets the kick then, to the same
//! bits, and gets the recoil by running the frame backward.

use super::Plane;
use super::image::Channel;
use super::sweep::{self, Stage};
use super::wave::{Law, Range32};
use crate::interrupt::{Interrupt, Interrupted};
use std::sync::OnceLock;

#[derive(Clone, Debug, Default)]
pub(super) struct Closing {
    owed: Option<Owed>,
    /// A late kick costs about two frames. So each one lengthens the `wait`, in frames, before another is put off.
    wait: u32,
    waited: u32,
}

#[derive(Clone, Debug)]
struct Owed {
    law: Law,
    /// The channel after the kick, once something has read it.
    closed: OnceLock<Box<Channel>>,
}

impl Channel {
    /// Moves a dynamic channel on by a frame.
    pub(super) fn advance(&mut self, law: &Law, limits: [Range32; 3], stop: &Interrupt) -> Result<(), Interrupted> {
        if self.closing.owed.as_ref().is_some_and(|owed| owed.closed.get().is_some()) {
            self.close();
        }
        let is_plain = law.is_plain([&self.force, &self.standing_acc], limits);
        let defers = is_plain && !law.flushes && law.is_reversible() && self.closing.waited >= self.closing.wait;
        self.closing.waited = self.closing.waited.saturating_add(1);
        let mut stages = whole_frame(law);
        match self.closing.owed.take() {
            Some(owed) if !(is_plain && owed.law.kicks_like(law)) => self.run_free(&owed.law, &[Stage::Closes]),
            Some(_) if defers => stages[0] = Stage::Resumes,
            Some(_) => stages.insert(0, Stage::Closes),
            None => {}
        }
        sweep::advance(self, law, limits, &stages[..stages.len() - usize::from(defers)], stop)?;
        self.closing.owed = defers.then(|| Owed { law: law.clone(), closed: OnceLock::new() });
        Ok(())
    }

    /// The channel with its speed and recoil up to date.
    pub(super) fn closed(&self) -> &Self {
        let Some(Owed { law, closed }) = &self.closing.owed else { return self };
        closed.get_or_init(|| {
            let mut now = Self { closing: Closing::default(), ..self.clone() };
            now.run_free(law, &[Stage::Closes]);
            let mut before = now.clone();
            before.run_free(&law.reversed(), &whole_frame(law));
            now.recoil = Plane::zip([&before.speed], |[speed]| -speed);
            now.activity.include_where_set(law.size, &now.recoil);
            Box::new(now)
        })
    }

    /// Brings speed and recoil up to date, as is needed before the motion is changed.
    pub(super) fn close(&mut self) {
        if self.closing.owed.is_some() {
            let closing = Closing { owed: None, wait: self.closing.wait.saturating_mul(4).max(4), waited: 0 };
            let Self { speed, recoil, activity, .. } = self.closed().clone();
            (self.speed, self.recoil, self.activity, self.closing) = (speed, recoil, activity, closing);
        }
    }

    /// Runs stages of the frame that is owed a kick, in which no force or limit acted.
    fn run_free(&mut self, law: &Law, stages: &[Stage]) {
        let inputs = [&mut self.force, &mut self.standing_acc].map(|plane| std::mem::replace(plane, Plane::ZERO));
        // Nothing can raise this interrupt.
        sweep::advance(self, law, [Range32::OPEN; 3], stages, &Interrupt::default()).ok();
        [self.force, self.standing_acc] = inputs;
    }
}

fn whole_frame(law: &Law) -> Vec<Stage> {
    [Stage::Opens].into_iter().chain((1..law.substeps).map(|_| Stage::Continues)).chain([Stage::Closes]).collect()
}
