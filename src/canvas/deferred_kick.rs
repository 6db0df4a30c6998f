//! Advances a dynamic channel, and puts off the half kick that closes the frame while nothing else touches the channel.
//!
//! That kick changes no colour, and has the same forces as the one that opens the next frame. Doing the two together
//! saves a pass over the pixels, and the frame need not store its starting velocity. The entry is [`Channel::advance`].
//!
//! Code that needs the velocity sooner calls [`Channel::synced`] or [`Channel::sync`]. These do the kick then, with the
//! same result to the bit, and recover the starting velocity by running the frame backward.

use super::Plane;
use super::channel::{Channel, DeferredKick, PendingKick};
use super::sweep;
use super::wave::{Interval, KickStage, WaveEquation};
use crate::base::interrupt::{Interrupt, Interrupted};
use std::sync::OnceLock;

impl Channel {
    /// Advances a dynamic channel by a frame. `limits` bound the velocity, the acceleration and the colour.
    pub(super) fn advance(
        &mut self,
        equation: &WaveEquation,
        limits: [Interval; 3],
        interrupt: &Interrupt,
    ) -> Result<(), Interrupted> {
        if self.deferred_kick.pending.as_ref().is_some_and(|pending| pending.synced.get().is_some()) {
            self.sync();
        }
        let is_plain = equation.is_plain([&self.force, &self.persistent_acc], limits);
        let defers = is_plain
            && !equation.flushes
            && equation.is_reversible()
            && self.deferred_kick.frames_waited >= self.deferred_kick.backoff;
        self.deferred_kick.frames_waited = self.deferred_kick.frames_waited.saturating_add(1);
        let mut stages = whole_frame(equation);
        match self.deferred_kick.pending.take() {
            Some(pending) if !(is_plain && pending.equation.has_same_kick(equation)) => {
                self.run_unforced(&pending.equation, &[KickStage::Closes])
            }
            Some(_) if defers => stages[0] = KickStage::Resumes,
            Some(_) => stages.insert(0, KickStage::Closes),
            None => {}
        }
        sweep::advance(self, equation, limits, &stages[..stages.len() - usize::from(defers)], interrupt)?;
        self.deferred_kick.pending =
            defers.then(|| PendingKick { equation: equation.clone(), synced: OnceLock::new() });
        Ok(())
    }

    /// Returns the channel with its velocities up to date.
    pub(super) fn synced(&self) -> &Self {
        let Some(PendingKick { equation, synced }) = &self.deferred_kick.pending else { return self };
        synced.get_or_init(|| {
            let mut now = Self { deferred_kick: DeferredKick::default(), ..self.clone() };
            now.run_unforced(equation, &[KickStage::Closes]);
            let mut before = now.clone();
            before.run_unforced(&equation.reversed(), &whole_frame(equation));
            now.neg_start_velocity = Plane::zip([&before.velocity], |[velocity]| -velocity);
            now.active_region.include_where_set(equation.size, &now.neg_start_velocity);
            Box::new(now)
        })
    }

    /// Brings the velocities up to date, which must be done before the motion is changed.
    pub(super) fn sync(&mut self) {
        if self.deferred_kick.pending.is_some() {
            let deferred_kick = DeferredKick {
                pending: None,
                backoff: self.deferred_kick.backoff.saturating_mul(4).max(4),
                frames_waited: 0,
            };
            let Self { velocity, neg_start_velocity, active_region, .. } = self.synced().clone();
            (self.velocity, self.neg_start_velocity, self.active_region, self.deferred_kick) =
                (velocity, neg_start_velocity, active_region, deferred_kick);
        }
    }

    /// Runs stages of the frame whose kick is pending. No force or limit acted in that frame, so the present ones are
    /// left out.
    fn run_unforced(&mut self, equation: &WaveEquation, stages: &[KickStage]) {
        let inputs = [&mut self.force, &mut self.persistent_acc].map(|plane| std::mem::replace(plane, Plane::ZERO));
        // Nothing can raise this interrupt.
        sweep::advance(self, equation, [Interval::UNBOUNDED; 3], stages, &Interrupt::default()).ok();
        [self.force, self.persistent_acc] = inputs;
    }
}

fn whole_frame(equation: &WaveEquation) -> Vec<KickStage> {
    [KickStage::Opens]
        .into_iter()
        .chain((1..equation.substeps).map(|_| KickStage::Continues))
        .chain([KickStage::Closes])
        .collect()
}
