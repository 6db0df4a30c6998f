//! Binary glTF 2.0. An [`Animation`] takes the frames of a run, and [`write()`] saves a model that stands still.
//!
//! `parts` turns the items of a scene into meshes. An `object` follows one of them from frame to frame, as a series of
//! `clip`s, and keeps each changing value in a `track`. All of them end up in one `document`.

mod animation;
mod camera;
mod clip;
mod document;
mod light;
mod material;
mod mesh;
mod object;
mod parts;
mod rounded;
mod still;
mod track;

pub use animation::Animation;
pub use still::write;
