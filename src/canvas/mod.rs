//! Pictures, dynamic images and brushes.
//!
//! A [`Picture`] is a plain value with a colour for each pixel. An [`Image`] is an object of the world, in which each
//! pixel is a mass on springs, and [`Image::step`] advances it by a frame. It has three motions:
//! that of its colours (`wave.rs`), a [`Shift`] of its pixels, and a [`Flow`] that carries the colours.
//!
//! A [`Stroke`] paints the path of a
//! [`BrushTip`] onto an image. Pictures and images store each channel as a [`Plane`].

mod active_region;
mod alpha;
mod blur;
mod brush;
mod channel;
mod color;
mod deferred_kick;
mod file;
mod flow;
mod font;
mod grid;
mod heightfield;
mod image;
mod interpolation;
mod kernel;
mod motion;
mod panorama;
mod picture;
mod plane;
mod premultiplied;
mod resize;
mod shift;
pub mod srgb;
mod stroke;
mod sweep;
#[cfg(test)]
mod tests;
mod uncoupled;
mod vectors;
mod wave;

pub use brush::{BrushTip, PixelPoint};
pub use channel::Layer;
pub use color::Color;
pub use file::{Flaw, ProfileUse, load, load_outlines};
pub use flow::Flow;
pub use font::{Font, FontFile};
pub use heightfield::HeightWindow;
pub use image::{Blend, Channels, Image};
pub use panorama::{Panorama, PanoramaLevel};
pub use picture::{Picture, Statistic};
pub use plane::{Area, Plane, Size, Tap, Taps};
pub use shift::Shift;
pub use stroke::Stroke;
pub use vectors::{MAX_MOVING_SIDE, VectorLayer};
pub use wave::{Border, ChannelBounds, MAX_SUBSTEPS, Springs};

/// The index of alpha among the four channels.
pub const ALPHA: usize = 3;

/// The greatest magnitude of any value in an image, which keeps all products within `f32`.
pub const MAX_VALUE: f64 = 1e12;
