//! Turns the world into pixels. The entry is [`draw()`], which returns a [`Frame`].
//!
//! A frame shows one of three things. Images are composited by `layers`. A flat scene that is seen face on is drawn as
//! a textbook diagram by `figure`. Anything else is first described as a [`scene::Scene`], which `raster` draws through
//! a [`Camera`]. Text, arrows and plots are then collected in a `Sketch` and painted on top. A [`TracedFrame`] draws the
//! same scene by the path tracer in `rays`.
//!
//! Nothing here changes the world, so skipping a frame has no effect on the next.

mod annotations;
mod camera;
pub mod controls;
mod develop;
mod draw;
mod figure;
mod font;
mod frame;
mod layers;
mod pen;
mod plot;
mod raster;
mod rays;
pub mod scene;
mod sketch;
mod splat;
mod srgb;
mod still;
mod ticks;
mod traced;

pub use camera::{Camera, Orbit, axes_along};
pub use draw::{DEFAULT_SIZE, RenderOptions, draw, frame_size};
pub use font::{LEADING, letters};
pub use frame::Frame;
pub use layers::{appearance, to_deep_frame, to_frame};
pub use plot::{Abscissa, Chart, Curve, Look, Moment, Style, picture as plot, svg as plot_as_svg};
pub use rays::BYTES_PER_PIXEL as TRACED_BYTES_PER_PIXEL;
pub use srgb::linear;
pub use still::{shot, traced_shot, with_text};
pub use traced::TracedFrame;

/// The most paths for each pixel.
pub const MAX_SAMPLES: u32 = 1 << 16;
