//! `RetainedValues`: the closures and other Rhai values that the world refers to.
//!
//! The world must not hold a Rhai value, so it holds a `ScriptValue` token, which is an index into this table.

use crate::world::ScriptValue;
use rhai::Dynamic;
use std::sync::{Arc, Weak};

/// An entry is reused once no world or snapshot holds its token.
#[derive(Default)]
pub struct RetainedValues {
    entries: Vec<(Weak<usize>, Dynamic)>,
    free: Vec<usize>,
}

impl RetainedValues {
    pub fn get(&self, token: &ScriptValue) -> Dynamic {
        self.peek(token).clone()
    }

    pub fn peek(&self, token: &ScriptValue) -> &Dynamic {
        &self.entries[*token.0].1
    }

    pub fn retain(&mut self, value: Dynamic) -> ScriptValue {
        if self.free.is_empty() {
            self.collect();
        }
        let index = self.free.pop().unwrap_or_default();
        let token = Arc::new(index);
        self.entries[index] = (Arc::downgrade(&token), value);
        ScriptValue(token)
    }

    /// Frees the entries whose tokens are gone. It grows the table until half of it is free, so that the amortised cost
    /// of retaining a value is constant.
    fn collect(&mut self) {
        let live = self.entries.iter().filter(|(token, _)| token.strong_count() > 0).count();
        self.entries.resize_with(self.entries.len().max(2 * live + 1), Default::default);
        for (index, entry) in self.entries.iter_mut().enumerate().filter(|(_, (token, _))| token.strong_count() == 0) {
            *entry = Default::default();
            self.free.push(index);
        }
    }
}
