//! Turns the world into pixels.

mod layers;

pub use layers::{appearance, to_frame};

use crate::canvas::{Color, Picture, Size};
use crate::world::World;

const EMPTY_SIZE: Size = Size { width: 1280, height: 720 };

/// One displayed frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    size: Size,
    rgba: Vec<u8>,
}

impl Frame {
    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.size.width as u32
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.size.height as u32
    }

    /// Red, green, blue and straight alpha, one byte each, row by row from the top left.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}

pub fn has_something_to_show(world: &World) -> bool {
    !world.images.is_empty()
}

/// What the world shows now, at `size` or else at its own.
pub fn draw(world: &World, size: Option<Size>) -> Frame {
    let first = world.images.roster.handles().next().filter(|_| world.display.is_empty());
    let images: Vec<_> = world.display.iter().copied().chain(first).map(|handle| &world.images[handle]).collect();
    layers::draw(&images, size)
        .unwrap_or_else(|| to_frame(&Picture::filled(size.unwrap_or(EMPTY_SIZE), Color::grey(0.0))))
}
