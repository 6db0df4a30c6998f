//! One frame of a simulation. [`run_frame`] takes a [`Sim`] through the fourteen stages, which `stages.rs` lists, and
//! calls back into the script through [`FrameCallbacks`].

mod buoyancy;
mod callbacks;
mod sim;
mod stages;
mod timings;
mod trajectories;
mod volumes;

pub use callbacks::{Callback, Event, FrameCallbacks, FrameError};
pub use sim::Sim;
pub use stages::{look_ahead, run_frame};
pub use timings::Timings;
