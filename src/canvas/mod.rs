//! Pictures, dynamic images and brushes.
//!
//! A [`Picture`] is a plain value with a colour for each pixel. An [`Image`] is an object of the world, in which each
//! pixel is a mass on springs, and [`Image::step`] advances it by a frame. A [`Stroke`] paints the path of a
//! [`BrushTip`] onto an image. Pictures and images store each channel as a [`Plane`].

mod active_region;
mod brush;
mod channel;
mod color;
mod deferred_kick;
mod file;
mod heightfield;
mod image;
mod kernel;
mod motion;
mod picture;
mod plane;
mod resize;
mod stroke;
mod sweep;
#[cfg(test)]
mod tests;
mod uncoupled;
mod wave;

pub use brush::{BrushTip, PixelPoint};
pub use color::Color;
pub use file::{Flaw, ProfileUse, load};
pub use heightfield::HeightWindow;
pub use image::{Channels, Image, Layer};
pub use motion::MAX_SUBSTEPS;
pub use picture::{Picture, Statistic};
pub use plane::{Area, Plane, Size, Tap, Taps};
pub use stroke::Stroke;
pub use wave::{Border, ChannelBounds};

/// The index of alpha among the four channels.
pub const ALPHA: usize = 3;

/// The greatest magnitude of any value in an image, which keeps all products within `f32`.
pub const MAX_VALUE: f64 = 1e12;
