//! `FilmFormat` and `TimedFrame`: the formats of films, and the frames that go into them.

use crate::media::Cue;
use crate::render::Frame;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FilmFormat {
    Gif,
    Mp4,
    WebM,
    Mov,
}

/// A frame, with the seconds for which it stays on the screen.
pub struct TimedFrame {
    pub frame: Arc<Frame>,
    pub seconds: f64,
    /// What is heard meanwhile.
    pub cue: Option<Cue>,
}
