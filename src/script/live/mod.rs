//! Playing in a window: the pace, the keys and the controls. The window itself is behind [`Screen`].

mod keys;
mod pointer;

pub use keys::{KEY_NAMES, Keys};
pub use pointer::{Mouse, pick};

use super::Outcome;
use super::frames::Halt;
use super::session::Session;
use crate::canvas::{Point, Size};
use crate::render::controls::Controls;
use crate::render::{self, Frame, Orbit, Viewing};
use pointer::Grip;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// The longest wait for input, after which Ctrl-C, saved files and the prompt get their turn.
const POLL: Duration = Duration::from_millis(15);
/// A scene that cannot keep up draws only one of so many frames, and beyond that runs slow.
const MOST_SKIPPED: u32 = 3;
/// A larger window shows a frame of this many pixels, enlarged.
const MOST_PIXELS: f64 = 2.4e6;
const HINT_TIME: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Left,
    Other,
}

#[derive(Debug)]
pub enum Input {
    Key {
        name: String,
        is_down: bool,
        is_repeat: bool,
        with_control: bool,
    },
    /// In parts of the frame's width and height.
    Pointer(Point),
    Button {
        button: Button,
        is_down: bool,
    },
    /// In notches, away from the user.
    Wheel(f64),
    Resized(Size),
    Closed,
}

pub trait Screen {
    fn open(&self, size: Size) -> Result<(), String>;
    fn present(&self, frame: Frame);
    fn next_input(&self, patience: Duration) -> Option<Input>;
    fn close(&self);
}

/// When frames go to the window.
#[derive(Clone, Copy, PartialEq)]
pub enum Showing {
    /// During `interaction`.
    OnRequest,
    /// During `run` too.
    Always,
    /// After `interaction`, between the lines of the REPL.
    BesidePrompt,
}

/// What is to happen next.
#[derive(PartialEq)]
pub enum Turn {
    Frame,
    Wait,
    Leave,
}

/// It outlives a restart of the scene.
pub struct Live {
    screen: Box<dyn Screen>,
    pub showing: Showing,
    pub(super) state: RefCell<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// The size of the window, while it is open.
    window: Option<Size>,
    was_left: bool,
    pub keys: Keys,
    pub mouse: Mouse,
    grip: Option<Grip>,
    /// As it was when the button went down. One that followed the held volume would drag it on for ever.
    gripping_camera: Option<render::Camera>,
    pub orbit: Orbit,
    /// Where sliders were moved to.
    pub sliders: BTreeMap<String, f64>,
    is_paused: bool,
    steps_owed: u32,
    wants_restart: bool,
    error: Option<String>,
    /// When the next frame is due.
    due: Option<Instant>,
    skipped: u32,
    is_stale: bool,
    opened: Option<Instant>,
}

impl Live {
    pub fn new(screen: Box<dyn Screen>, showing: Showing) -> Self {
        Self { screen, showing, state: RefCell::default() }
    }

    /// Whether the user closed the window.
    pub fn was_left(&self) -> bool {
        self.state.borrow().was_left
    }

    pub fn is_open(&self) -> bool {
        self.state.borrow().window.is_some()
    }

    pub fn set_paused(&self, is_paused: bool) {
        let state = &mut *self.state.borrow_mut();
        (state.is_paused, state.is_stale) = (is_paused, true);
    }

    pub fn set_error(&self, error: Option<String>) {
        let state = &mut *self.state.borrow_mut();
        (state.error, state.is_stale) = (error, true);
    }

    /// Has the picture drawn again, also while no frame runs.
    pub fn refresh(&self) {
        self.state.borrow_mut().is_stale = true;
    }

    pub(super) fn open(&self, session: &Session) -> Result<(), String> {
        if !self.is_open() {
            let mut size = render::frame_size(&session.world(), session.config.size);
            let factor = if session.config.size.is_none() { (512 / size.width.max(size.height)).max(1) } else { 1 };
            size = Size { width: size.width * factor, height: size.height * factor };
            self.screen.open(size)?;
            let sliders = self.state.take().sliders;
            self.state.replace(State { window: Some(size), opened: Some(Instant::now()), sliders, ..State::default() });
        }
        self.refresh();
        Ok(())
    }

    pub(super) fn close(&self, session: &Session) {
        self.screen.close();
        let state = &mut *self.state.borrow_mut();
        (state.window, state.keys, state.mouse, state.orbit) = Default::default();
        session.world_mut().hand = None;
    }

    /// Handles input until the next frame is due, but not for long. `on_key` hears of each key that goes down.
    pub(super) fn attend(&self, session: &Session, on_key: impl Fn(&str) -> Outcome<()>) -> Outcome<Turn> {
        let until = |state: &State| match state.due {
            _ if state.is_paused => {
                if state.steps_owed > 0 || state.is_stale {
                    Duration::ZERO
                } else {
                    POLL
                }
            }
            due => due.map_or(Duration::ZERO, |due| due.saturating_duration_since(Instant::now())),
        };
        let mut patience = until(&self.state.borrow()).min(POLL);
        while let Some(input) = self.screen.next_input(std::mem::take(&mut patience)) {
            if matches!(input, Input::Closed) {
                self.close(session);
                self.state.borrow_mut().was_left = true;
                return Ok(Turn::Leave);
            }
            let heard = self.state.borrow_mut().take(session, input);
            heard.map_or(Ok(()), |name| on_key(&name))?;
        }
        let mut state = self.state.borrow_mut();
        if std::mem::take(&mut state.wants_restart) {
            state.grip = None;
            return Err(Halt::Restart.into());
        }
        if state.is_paused && state.steps_owed == 0 {
            state.hold(session);
            let is_stale = std::mem::take(&mut state.is_stale);
            drop(state);
            if is_stale {
                self.draw(session);
            }
            return Ok(Turn::Wait);
        }
        if !until(&state).is_zero() {
            return Ok(Turn::Wait);
        }
        state.steps_owed = state.steps_owed.saturating_sub(1);
        state.hold(session);
        let (now, period) = (Instant::now(), Duration::from_secs_f64((1.0 / session.world().settings.fps).min(3600.0)));
        let start = state.due.filter(|&due| !state.is_paused && now < due + period * (MOST_SKIPPED + 1)).unwrap_or(now);
        state.due = Some(start + period);
        Ok(Turn::Frame)
    }

    /// Stage 12.
    pub(super) fn display(&self, session: &Session) {
        let mut state = self.state.borrow_mut();
        let skips =
            !state.is_paused && state.skipped < MOST_SKIPPED && state.due.is_some_and(|due| Instant::now() > due);
        state.skipped = if skips { state.skipped + 1 } else { 0 };
        drop(state);
        if !skips {
            self.draw(session);
        }
    }

    /// A press, a release or a tap of a key lasts for one frame.
    pub(super) fn end_frame(&self) {
        let state = &mut *self.state.borrow_mut();
        state.keys.end_frame();
        (state.mouse.pressed, state.mouse.released) = (false, false);
    }

    fn draw(&self, session: &Session) {
        let state = self.state.borrow();
        let (chart, surface) = (session.chart(), state.surface(session));
        let viewing =
            Viewing { size: session.config.size, surface: Some(surface), orbit: state.orbit, chart: Some(&chart) };
        let mut frame = render::draw(&session.sim.borrow(), &viewing);
        let shows_hint = state.is_paused || state.opened.is_some_and(|opened| opened.elapsed() < HINT_TIME);
        let status = if shows_hint && surface.width >= 400 { state.status(session) } else { String::new() };
        Controls { sliders: session.params.borrow().sliders(), status, error: state.error.clone() }
            .lay_over(&mut frame);
        self.screen.present(frame);
    }
}

impl State {
    /// The size at which the frame fills the window.
    fn surface(&self, session: &Session) -> Size {
        let own = render::frame_size(&session.world(), session.config.size);
        let window = self.window.unwrap_or(own);
        let fit = (window.width as f64 / own.width as f64).min(window.height as f64 / own.height as f64);
        let scaled =
            |side: usize| ((side as f64 * fit.min((MOST_PIXELS / own.pixels() as f64).sqrt())).round() as usize).max(1);
        Size { width: scaled(own.width), height: scaled(own.height) }
    }

    fn status(&self, session: &Session) -> String {
        let key = |name: &str, shown: &str| {
            format!("{}{shown}", if self.keys.is_claimed(session, name) { "Ctrl+" } else { "" })
        };
        let (pause, step, restart) = (key("space", "Space"), key(".", "."), key("r", "R"));
        match self.is_paused {
            true => format!(
                "frame {}    {pause} play    {step} step    {restart} restart    Esc leave",
                session.world().settings.frame
            ),
            false => format!("{pause} pause    {restart} restart    Esc leave"),
        }
    }

    /// Returns the name of a key that the script should hear of.
    fn take(&mut self, session: &Session, input: Input) -> Option<String> {
        self.is_stale |= !matches!(input, Input::Pointer(_)) || self.grip.is_some();
        match input {
            Input::Key { name, is_down: false, .. } => self.keys.release(&name),
            Input::Key { name, is_repeat, with_control, .. } => {
                match (with_control || !self.keys.is_claimed(session, &name)).then_some((name.as_str(), is_repeat)) {
                    Some(("space", false)) => self.is_paused = !self.is_paused,
                    Some((".", _)) => (self.is_paused, self.steps_owed) = (true, self.steps_owed + 1),
                    Some(("r", false)) => self.wants_restart = true,
                    Some(("home", _)) => self.orbit = Orbit::default(),
                    _ if is_repeat => {}
                    _ => {
                        self.keys.press(&name);
                        return Some(name);
                    }
                }
            }
            Input::Pointer(at) => self.move_pointer(session, at),
            Input::Button { button, is_down: true } => self.press(session, button),
            Input::Button { button, is_down: false } => self.release(session, button),
            Input::Wheel(notches) => self.zoom(session, notches),
            Input::Resized(size) => self.window = Some(size),
            Input::Closed => {}
        }
        None
    }
}
