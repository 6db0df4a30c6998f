//! Sounds: their samples, what a scene measures in them, and the sound track of a film.

mod analysis;
mod decoder;
mod edit_list;
mod fourier;
mod onsets;
mod packets;
mod samples;
mod track;

pub use analysis::Analysis;
pub use samples::Sound;
pub use track::{Cue, SoundTrack};
