//! Pictures, dynamic images and brushes.

mod brush;
mod closing;
mod color;
mod file;
mod image;
mod motion;
mod picture;
mod plane;
mod resize;
mod stroke;
mod sweep;
mod swell;
#[cfg(test)]
mod tests;
mod wave;

pub use brush::{Brush, Point};
pub use color::Color;
pub use file::{is_cut_short, load};
pub use image::{Border, Bounds, Channels, Image, Layer};
pub use motion::MAX_SUBSTEPS;
pub use picture::{Picture, Statistic};
pub use plane::{Area, Plane, Size, Tap, Taps};
pub use stroke::Stroke;
pub use swell::Window;

/// The index of alpha among the four channels.
pub const ALPHA: usize = 3;

/// The greatest magnitude of any value in an image, which keeps all products within `f32`.
pub const MAX_VALUE: f64 = 1e12;
