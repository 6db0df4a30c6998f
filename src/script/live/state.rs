//! `Live`: the window in which a scene plays, with the state of its keys, its mouse and its pace.

use super::adaptive::AdaptiveResolution;
use super::keys::Keys;
use super::screen::Screen;
use crate::base::math::Vec3;
use crate::canvas::{PixelPoint, Size};
use crate::render::{self, Orbit};
use crate::world::{Anchor, Handle};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

/// When frames go to the window.
#[derive(Clone, Copy, PartialEq)]
pub enum WindowMode {
    /// During `interaction`.
    OnRequest,
    /// During `run` too.
    Always,
    /// `interaction` returns at once, and the host calls `Runtime::step` for each frame. The REPL does so while it waits
    /// at its prompt.
    HostDriven,
    /// In a web page, which has controls of its own. The script waits at `run` and `interaction` while the host calls
    /// `Runtime::advance` for each frame.
    Page,
}

/// The window and its state, which outlive a restart of the scene.
pub struct Live {
    pub(super) screen: Box<dyn Screen>,
    pub mode: WindowMode,
    pub(in crate::script) state: RefCell<LiveState>,
}

#[derive(Default)]
pub(in crate::script) struct LiveState {
    /// The size of the window, while it is open.
    pub(super) window: Option<Size>,
    pub(super) was_closed: bool,
    pub keys: Keys,
    pub mouse: Mouse,
    pub(super) drag: Option<Drag>,
    /// The camera as it was when the button went down. A camera that followed the grabbed volume would drag it on for
    /// ever.
    pub(super) drag_camera: Option<render::Camera>,
    pub orbit: Orbit,
    /// The values that the user has set with sliders, by the parameter's name.
    pub sliders: BTreeMap<String, f64>,
    pub(super) is_paused: bool,
    pub(super) pending_steps: u32,
    pub(super) wants_restart: bool,
    pub(super) error: Option<String>,
    /// When the next frame is due, by the host's clock.
    pub(super) due: Option<Duration>,
    pub(super) skipped: u32,
    /// Only a page has it.
    pub(super) resolution: Option<AdaptiveResolution>,
    pub(super) needs_redraw: bool,
    pub(super) refinement: Refinement,
    pub(super) opened: Option<Duration>,
}

/// How far the path tracer has come with the frame that a paused window shows.
#[derive(Default)]
pub(super) enum Refinement {
    #[default]
    NotBegun,
    Tracing(Box<render::TracedFrame>),
    Done,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mouse {
    /// The pointer's position, in fractions of the frame's width and height.
    pub at: PixelPoint,
    pub down: bool,
    pub pressed: bool,
    pub released: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Drag {
    Slider(usize),
    /// The grabbed point, and its position in the world when it was grabbed.
    Volume(Anchor, Vec3),
    /// The image, and where the pointer was when the last frame began.
    Paint(Handle, PixelPoint),
    Orbit,
    Pan,
}

impl Live {
    pub fn new(screen: Box<dyn Screen>, mode: WindowMode) -> Self {
        Self { screen, mode, state: RefCell::default() }
    }

    /// Whether the user closed the window.
    pub fn was_closed(&self) -> bool {
        self.state.borrow().was_closed
    }

    pub fn is_open(&self) -> bool {
        self.state.borrow().window.is_some()
    }

    pub fn set_paused(&self, is_paused: bool) {
        let state = &mut *self.state.borrow_mut();
        (state.is_paused, state.needs_redraw) = (is_paused, true);
    }

    pub fn set_error(&self, error: Option<String>) {
        let state = &mut *self.state.borrow_mut();
        (state.error, state.needs_redraw) = (error, true);
    }

    /// Asks for the window to be redrawn, even if no frame runs.
    pub fn refresh(&self) {
        self.state.borrow_mut().needs_redraw = true;
    }
}
