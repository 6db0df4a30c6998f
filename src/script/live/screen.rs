//! The trait `Screen`, by which a host shows frames and passes on the keys and the mouse.

use crate::canvas::{PixelPoint, Size};
use crate::render::Frame;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Left,
    Other,
}

#[derive(Debug)]
pub enum InputEvent {
    Key {
        name: String,
        is_down: bool,
        is_repeat: bool,
        with_control: bool,
    },
    /// The pointer's position, in fractions of the frame's width and height.
    Pointer(PixelPoint),
    Button {
        button: Button,
        is_down: bool,
    },
    /// The turn of the wheel in notches; positive is away from the user.
    Wheel(f64),
    Resized(Size),
    Closed,
}

pub trait Screen {
    fn open(&self, size: Size) -> Result<(), String>;
    fn present(&self, frame: Frame);
    /// Returns the oldest pending event, and waits for one for at most `timeout`.
    fn next_input(&self, timeout: Duration) -> Option<InputEvent>;
    fn close(&self);
}
