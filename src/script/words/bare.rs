//! The names that have a value without being declared: constants such as `PI` (`constant`), and bare words such as
//! `time`, which read a setting without parentheses (`bare_word`).
//!
//! Rhai's variable resolver looks here last, so a script's own variable of the same name hides them.

use super::super::globals::written_name;
use super::super::live::Mouse;
use super::super::session::Session;
use crate::world::Anchor;
use rhai::Dynamic;
use std::f64::consts::{PI, TAU};

type Constant = (&'static str, fn() -> Dynamic);

pub const CONSTANTS: [Constant; 4] = [
    ("PI", || PI.into()),
    ("TAU", || TAU.into()),
    ("INF", || f64::INFINITY.into()),
    ("WORLD", || Dynamic::from(Anchor::WORLD)),
];

/// A name, and the function that reads its current value.
type BareWord = (&'static str, fn(&Session) -> Dynamic);

pub const BARE_WORDS: &[BareWord] = &[
    ("time", |session| session.world().settings.time().into()),
    ("frame", |session| (session.world().settings.frame as i64).into()),
    ("dt", |session| session.world().settings.dt().into()),
    ("fps", |session| session.world().settings.fps.into()),
    ("dynamic", |session| i64::from(session.world().settings.substeps).into()),
    ("simulating", |session| session.playback.is_simulating.get().into()),
    ("mouse", mouse),
    ("gravity", |session| Dynamic::from(session.world().settings.gravity)),
];

fn mouse(session: &Session) -> Dynamic {
    Dynamic::from(session.config.live.as_ref().map_or(Mouse::default(), |live| live.state.borrow().mouse))
}

pub fn constant(name: &str) -> Option<Dynamic> {
    CONSTANTS.iter().find(|constant| constant.0 == name).map(|constant| constant.1())
}

/// A set of bits, one for the first two letters of each bare word.
const BEGINNINGS: u64 = {
    let (mut bits, mut index) = (0, 0);
    while index < BARE_WORDS.len() {
        bits |= beginning(BARE_WORDS[index].0);
        index += 1;
    }
    bits
};

const fn beginning(name: &str) -> u64 {
    if let [first, second, ..] = *name.as_bytes() { 1 << ((first as u32 * 11 + second as u32) % 64) } else { 0 }
}

/// Rules out most names at once. It is asked at each use of a variable.
#[inline]
pub fn may_be_bare_word(name: &str) -> bool {
    beginning(name) & BEGINNINGS != 0
}

/// Finds the bare word for a variable's name, which may carry a module's suffix.
pub fn bare_word(name: &str) -> Option<BareWord> {
    BARE_WORDS.iter().find(|(word, _)| name.starts_with(word) && written_name(name) == *word).copied()
}

/// Returns the names of all bare words and constants.
pub fn value_names<'a>() -> impl Iterator<Item = &'a str> {
    BARE_WORDS.iter().map(|word| word.0).chain(CONSTANTS.map(|constant| constant.0))
}
