//! Pixels on springs. The [`Shift`] of each pixel from its home obeys the wave equation, as a colour's displacement
//! does, and `warp.rs` shows what that does to a picture.

mod footprint;
mod state;
mod warp;

pub use state::Shift;
