//! `Globals`: the top-level variables that a script shares with its functions. `compile.rs` explains the method.

use indexmap::IndexMap;
use rhai::{Dynamic, Scope};
use std::collections::{BTreeSet, HashMap};

/// A module's shared variables are renamed with this mark and the module's number, so that they cannot clash with
/// others.
const MODULE_MARK: &str = "__in_module_";

pub fn module_suffix(number: usize) -> String {
    format!("{MODULE_MARK}{number}")
}

/// Returns a variable's name as the user wrote it, without a module's suffix.
pub fn written_name(name: &str) -> &str {
    name.split_once(MODULE_MARK).map_or(name, |(written, _)| written)
}

#[derive(Default)]
pub struct Globals {
    /// The names that the user's functions use and do not declare.
    pub free_names: BTreeSet<String>,
    /// The shared variables, by name.
    pub cells: IndexMap<String, Dynamic>,
    /// A bare word is a setting, such as `time`, that is read without parentheses. Closures capture it like a variable,
    /// so each is a shared cell that is refreshed before every read.
    pub bare_words: HashMap<&'static str, Dynamic>,
}

impl Globals {
    /// Turns the variable `name` into a shared cell, if the scope has it.
    pub fn share(&mut self, scope: &mut Scope, name: &str) {
        let cell = match scope.get_mut(name) {
            Some(variable) => {
                *variable = variable.take().into_shared();
                variable.clone()
            }
            None => match scope.get(name) {
                Some(constant) => constant.flatten_clone().into_read_only().into_shared(),
                None => return,
            },
        };
        self.cells.insert(name.into(), cell);
    }
}
