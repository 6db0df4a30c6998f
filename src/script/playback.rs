//! `Playback`: what a session remembers about the running of frames.

use super::suspension::PendingRun;
use crate::frame::Sim;
use crate::media::Sound;
use crate::output::{Crossfade, FrameTarget, Recorder};
use crate::world::World;
use rhai::{FnPtr, Position};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a frame calls in the place of one of F1 to F5.
#[derive(Clone, Default)]
pub enum CallbackSlot {
    /// The script's function of that name, if there is one.
    #[default]
    ByName,
    Installed(FnPtr),
    Empty,
}

/// What becomes of a frame before a loop.
#[derive(Clone, Copy)]
pub enum LeadIn {
    Dropped,
    /// The loop's frame of this number will dissolve into it.
    HeldFor(u64),
}

#[derive(Default)]
pub struct Playback {
    /// The number of frames shown so far, by which the files are numbered. Unlike `frame`, it never goes back.
    pub shown: Cell<u64>,
    /// The sequences that `record` has closed, each with the number of frames shown by then.
    pub(super) closed_sequences: RefCell<BTreeMap<FrameTarget, u64>>,
    pub(super) slots: RefCell<[CallbackSlot; 5]>,
    /// The name of the callback that is running.
    pub(super) callback: Cell<Option<&'static str>>,
    pub(super) is_simulating: Cell<bool>,
    /// Whether `fit` is calling its closure, whose frames are neither shown nor counted.
    pub(super) is_in_trial: Cell<bool>,
    pub(super) is_stopping: Cell<bool>,
    /// Whether any volume has been dynamic, though it may be gone by now.
    pub(super) has_had_dynamic_volumes: Cell<bool>,
    /// Whether `interaction` has played in a window.
    pub has_interacted: Cell<bool>,
    /// The state to which a restart returns in an interaction that the host drives.
    pub(super) restart_snapshot: RefCell<Option<Sim>>,
    /// The calls of `run` and `interaction` at which the script may wait, while a page runs one of its statements.
    pub(super) suspension_points: RefCell<Option<Vec<Position>>>,
    pub(super) pending_run: Cell<Option<PendingRun>>,
    /// The sound that goes into the films that are written.
    pub(super) sound_track: RefCell<Option<Arc<Sound>>>,
    /// The end of the loop that is being run.
    pub(super) crossfade: RefCell<Option<Crossfade>>,
    /// Whether the frames that run lead up to a loop, and so are neither shown nor counted.
    pub(super) lead_in: Cell<Option<LeadIn>>,
    /// Whether a closure over pixels is running.
    pub(super) is_painting: Cell<bool>,
}

impl Playback {
    pub(super) fn note_closed(&self, recorder: &Recorder) {
        self.closed_sequences.borrow_mut().extend(recorder.sequence().map(|target| (target.clone(), self.shown.get())));
    }

    /// Clears the flags that a panic in the middle of a frame has left set.
    pub(super) fn recover(&self, world: &mut World) {
        self.callback.set(None);
        self.crossfade.take();
        self.lead_in.set(None);
        self.is_painting.set(false);
        self.is_simulating.set(false);
        world.in_frame = false;
    }
}
