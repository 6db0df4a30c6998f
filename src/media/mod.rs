//! Films and sounds, which are read piece by piece as a scene asks for them.
//!
//! A [`Film`] gives the picture that shows at a time. A [`Sound`] gives samples, which an [`Analysis`] turns into
//! levels and onsets, and a [`SoundTrack`] into the sound of a film that is written. Every answer depends only on the
//! time that is asked for, and never on what was asked before.
//!
//! [`table`] reads a file of measurements, all at once.

mod error;
mod film;
mod sound;
pub mod table;

pub use error::{Cause, MediaError};
pub use film::{
    Chroma, Film, FilmSource, FrameStream, NoVideoDecoder, Planar, RawFrame, Timeline, VideoDecoder, YCbCr,
};
pub use sound::{Analysis, Cue, Sound, SoundTrack};
