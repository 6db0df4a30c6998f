//! Stores a trace in the `TraceCache` and finds it again, by its closure and the values that it captured.

use super::super::merge::{Likeness, compare};
use super::super::trace_cache::{Entry, TraceCache};
use rhai::{Dynamic, FnPtr};
use std::any::Any;
use std::rc::Rc;

const MAX_TRACES: usize = 256;
/// A trace holds copies of the arrays and maps that it read. This limits their items and the steps of all tapes.
const MAX_WEIGHT: usize = 1 << 21;
/// A closure is kept for at most this many sets of captured values, since a lookup compares with each.
const MAX_VARIANTS: usize = 16;

/// Compares two values exactly. A variable that closures share is the same as a copy of its value.
pub fn is_same(now: &Dynamic, before: &Dynamic) -> bool {
    now.read_lock::<Dynamic>().is_some_and(|now| compare(&now, before) == Likeness::Same)
}

/// Counts the values within a value.
pub fn weight_of(value: &Dynamic) -> usize {
    let of_map = || value.as_map_ref().map(|map| map.values().map(weight_of).sum());
    1 + value.as_array_ref().map(|items| items.iter().map(weight_of).sum()).or_else(|_| of_map()).unwrap_or(0)
}

impl Entry {
    fn is_of(&self, purpose: &str, closure: &FnPtr) -> bool {
        self.purpose == purpose && self.name == closure.fn_name()
    }

    fn has_captures_of(&self, closure: &FnPtr) -> bool {
        self.captures.len() == closure.curry().len()
            && closure.iter_curry().zip(&self.captures).all(|(now, before)| is_same(now, before))
    }
}

impl TraceCache {
    pub fn find(&mut self, purpose: &str, closure: &FnPtr, frame: u64) -> Option<Rc<dyn Any>> {
        let index = self.entries.iter().rposition(|it| it.is_of(purpose, closure) && it.has_captures_of(closure))?;
        let entry = Entry { frame, ..self.entries.remove(index) };
        Some(self.entries.push_mut(entry).trace.clone())
    }

    pub fn insert(&mut self, purpose: &'static str, closure: &FnPtr, frame: u64, weight: usize, trace: Rc<dyn Any>) {
        if closure.iter_curry().any(Dynamic::is_locked) {
            return;
        }
        // A closure that captures `time` leaves a variant behind in each frame.
        let is_outdated = |entry: &Entry| entry.frame.abs_diff(frame) > 1 || entry.has_captures_of(closure);
        self.entries.retain(|entry| !(entry.is_of(purpose, closure) && is_outdated(entry)));
        let variants = (0..self.entries.len()).rev().filter(|&index| self.entries[index].is_of(purpose, closure));
        if let Some(oldest) = { variants }.nth(MAX_VARIANTS - 1) {
            self.entries.remove(oldest);
        }
        let captures: Vec<_> = closure.iter_curry().map(Dynamic::flatten_clone).collect();
        let weight = weight + captures.iter().map(weight_of).sum::<usize>();
        self.entries.push(Entry { purpose, name: closure.fn_name().into(), captures, frame, weight, trace });
        let mut total: usize = self.entries.iter().map(|entry| entry.weight).sum();
        while total > MAX_WEIGHT || self.entries.len() > MAX_TRACES {
            total -= self.entries.remove(0).weight;
        }
    }
}
