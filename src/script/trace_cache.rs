//! `TraceCache`: the traces of closures that a session keeps, so that later frames can use them again.
//!
//! `kernel/lookup.rs` stores and finds them, and `kernel/compiled.rs` decides whether one still holds.

use rhai::Dynamic;
use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

pub struct Entry {
    pub purpose: &'static str,
    pub name: String,
    pub captures: Vec<Dynamic>,
    /// The frame in which it was last used.
    pub frame: u64,
    pub weight: usize,
    pub trace: Rc<dyn Any>,
}

/// The entries are in the order of their last use.
#[derive(Default)]
pub struct TraceCache {
    pub entries: Vec<Entry>,
    /// The values in the arms of the traced `switch` statements, by the hashes under which Rhai files them.
    pub switch_values: BTreeMap<u64, Dynamic>,
}
