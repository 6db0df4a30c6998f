//! Films: their times, their frames, and the decoders of animated pictures. Video is decoded by the host.

mod animation;
mod apng;
mod gif;
mod patch;
mod pixels;
mod reader;
mod source;
mod timeline;
mod webp;

pub use pixels::{Chroma, Planar, RawFrame, YCbCr};
pub use reader::Film;
pub use source::{FilmSource, FrameStream, NoVideoDecoder, VideoDecoder};
pub use timeline::Timeline;
