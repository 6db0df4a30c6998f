//! [`FrameCallbacks`] is what the stages of a frame need from whoever runs it: script callbacks and the display.

use super::{Sim, Timings};
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::math::{Pose, Vec3};
use crate::collision::ContactEvent;
use crate::dynamics::{BlowUp, FieldQuery};
use crate::world::props::Value;
use crate::world::{Handle, ScriptValue, WorldError};
use std::cell::RefCell;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callback {
    F1,
    F2,
    F3,
    F4,
    F5,
}

impl Callback {
    pub const ALL: [Self; 5] = [Self::F1, Self::F2, Self::F3, Self::F4, Self::F5];

    pub fn name(self) -> &'static str {
        ["F1", "F2", "F3", "F4", "F5"][self as usize]
    }
}

/// An event that stage 9 reports to the script.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Contact(ContactEvent),
    Separate(ContactEvent),
    Break(Handle),
}

impl Event {
    pub fn name(self) -> &'static str {
        match self {
            Self::Contact(_) => "on_contact",
            Self::Separate(_) => "on_separate",
            Self::Break(_) => "on_break",
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error(transparent)]
    BlowUp(#[from] BlowUp),
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
    #[error("a trajectory failed: {0}")]
    Trajectory(WorldError),
    #[error("{0}")]
    Unsolvable(String),
}

/// Callbacks read and write the same `Sim` as the stages do, so it must never be borrowed while one runs.
pub trait FrameCallbacks {
    type Error;

    fn sim(&self) -> &RefCell<Sim>;
    fn interrupt(&self) -> &Interrupt;
    fn timings(&self) -> &RefCell<Timings>;
    /// Reads the clock, for the timings.
    fn now(&self) -> Duration;
    fn call(&self, callback: Callback) -> Result<(), Self::Error>;
    /// Calls the local function of a volume.
    fn call_local(&self, function: &ScriptValue, volume: Handle) -> Result<(), Self::Error>;
    fn notify(&self, event: Event) -> Result<(), Self::Error>;
    /// Evaluates a trajectory's easing closure, where `progress` runs from 0 to 1.
    fn ease(&self, closure: &ScriptValue, progress: f64) -> Result<f64, Self::Error>;
    /// Evaluates a field's closure, which gives a force for each item of the query.
    fn sample_field(&self, closure: &ScriptValue, query: FieldQuery) -> Result<Vec<Vec3>, Self::Error>;
    /// Calls a fluid's plane callback for one primitive of a volume.
    fn waterline(
        &self,
        closure: &ScriptValue,
        primitive: usize,
        placed: (Handle, Pose),
        context: Option<&ScriptValue>,
    ) -> Result<Value, Self::Error>;
    fn display(&self) -> Result<(), Self::Error>;
    fn fail(&self, error: FrameError) -> Self::Error;
}
