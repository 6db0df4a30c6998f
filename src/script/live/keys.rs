//! `Keys` tracks which keys are down, and which ones the script has asked about.

use std::collections::BTreeSet;

/// The names of the special keys. Any other key is named by its character, in lower case.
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
    /// The keys that were pressed since the last frame, even if they have been released again.
    tapped: BTreeSet<String>,
    queried: BTreeSet<String>,
}

impl Keys {
    pub fn query(&mut self, name: String) -> bool {
        let is_down = self.down.contains(&name) || self.tapped.contains(&name);
        self.queried.insert(name);
        is_down
    }

    pub(super) fn queried(&self) -> impl Iterator<Item = &String> {
        self.queried.iter()
    }

    pub(super) fn was_queried(&self, name: &str) -> bool {
        self.queried.contains(name)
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
