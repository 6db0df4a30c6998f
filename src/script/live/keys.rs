//! Which keys are down.

use super::super::session::Session;
use std::collections::BTreeSet;

/// Any other key is named by the character on it, in lower case.
pub const KEY_NAMES: [&str; 29] = [
    "left",
    "right",
    "up",
    "down",
    "space",
    "enter",
    "tab",
    "backspace",
    "delete",
    "insert",
    "home",
    "end",
    "pageup",
    "pagedown",
    "shift",
    "control",
    "alt",
    "f1",
    "f2",
    "f3",
    "f4",
    "f5",
    "f6",
    "f7",
    "f8",
    "f9",
    "f10",
    "f11",
    "f12",
];

#[derive(Default)]
pub struct Keys {
    down: BTreeSet<String>,
    /// Pressed since the last frame, though they may be up again.
    tapped: BTreeSet<String>,
    asked: BTreeSet<String>,
}

impl Keys {
    pub fn ask(&mut self, name: String) -> bool {
        let is_down = self.down.contains(&name) || self.tapped.contains(&name);
        self.asked.insert(name);
        is_down
    }

    /// Whether the script uses a key, which then no longer works the window's own controls.
    pub(super) fn is_claimed(&self, session: &Session, name: &str) -> bool {
        self.asked.contains(name) || session.has_function("on_key", 1)
    }

    pub(super) fn press(&mut self, name: &str) {
        self.down.insert(name.into());
        self.tapped.insert(name.into());
    }

    pub(super) fn release(&mut self, name: &str) {
        self.down.remove(name);
    }

    pub(super) fn end_frame(&mut self) {
        self.tapped.clear();
    }
}
