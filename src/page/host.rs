//! `Browser` and `PageScreen`: the clock, the console and the screen of a scene that plays in a web page.

use super::protocol::Event;
use crate::base::system::{BareSystem, System};
use crate::canvas::Size;
use crate::render::Frame;
use crate::script::Console;
use crate::script::live::{InputEvent, Screen};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::Duration;

/// Everything outside its own memory that a scene can reach.
#[derive(Clone, Copy)]
pub struct Browser {
    /// Returns the milliseconds since some fixed moment.
    pub now: fn() -> f64,
    /// Blocks for so many milliseconds.
    pub sleep: fn(f64),
    /// Sends the page an event in JSON, and the bytes that go with it.
    pub send: fn(&str, &[u8]),
    /// Returns the bytes of memory that the engine holds.
    pub memory_in_use: fn() -> u64,
    /// The bytes of memory that the engine can have at most.
    pub memory_limit: u64,
}

impl Browser {
    pub(super) fn emit(&self, event: &Event, bytes: &[u8]) {
        (self.send)(&serde_json::to_string(event).expect("an event has only texts for keys"), bytes);
    }
}

impl Console for Browser {
    fn print(&self, text: &str) -> io::Result<()> {
        self.emit(&Event::Print { text }, &[]);
        Ok(())
    }

    fn warn(&self, text: &str) {
        self.emit(&Event::Warning { text }, &[]);
    }
}

pub(super) struct PageSystem {
    pub browser: Browser,
    /// It watches the depth of the stack.
    pub bare: BareSystem,
}

impl System for PageSystem {
    fn now(&self) -> Duration {
        Duration::from_secs_f64((self.browser.now)() / 1e3)
    }

    fn sleep(&self, duration: Duration) {
        (self.browser.sleep)(duration.as_secs_f64() * 1e3);
    }

    fn installed_memory(&self) -> u64 {
        self.browser.memory_limit
    }

    fn memory_in_use(&self) -> u64 {
        (self.browser.memory_in_use)()
    }

    fn memory_advice(&self) -> &'static str {
        "a web page has no more, but the command `simrun` has"
    }

    fn run_on_script_stack(&self, memory_limit: u64, work: &mut dyn FnMut()) {
        self.bare.run_on_script_stack(memory_limit, work);
    }

    fn is_stack_low(&self) -> bool {
        self.bare.is_stack_low()
    }
}

pub(super) struct PageScreen {
    pub browser: Browser,
    pub input: Rc<RefCell<VecDeque<InputEvent>>>,
}

impl Screen for PageScreen {
    fn open(&self, _: Size) -> Result<(), String> {
        Ok(())
    }

    fn present(&self, frame: Frame) {
        self.browser.emit(&Event::Frame { width: frame.width(), height: frame.height() }, frame.rgba());
    }

    /// It never waits, since new input arrives only after the engine has returned to the page.
    fn next_input(&self, _: Duration) -> Option<InputEvent> {
        self.input.borrow_mut().pop_front()
    }

    fn close(&self) {}
}
