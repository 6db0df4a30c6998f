//! The names that lowering introduces, and `ScriptNames`, what it must know about the script's own.

use std::collections::BTreeSet;

/// The prefix of every name that lowering introduces.
pub const INTERNAL: &str = "simrun__";
/// The operator that replaces `/`, so that a division of integers can warn when it drops a remainder.
pub const DIVIDE: &str = "simrun__div";
/// The operators that replace the comparisons, because Rhai's own are all false when one side is infinite.
pub const COMPARISONS: [(&str, &str); 6] = [
    ("<", "simrun__lt"),
    ("<=", "simrun__le"),
    (">", "simrun__gt"),
    (">=", "simrun__ge"),
    ("==", "simrun__eq"),
    ("!=", "simrun__ne"),
];

/// Returns the operator that a lowered name replaces, or any other name unchanged.
pub fn written_operator(name: &str) -> &str {
    COMPARISONS.iter().chain(&[("/", DIVIDE)]).find(|(_, lowered)| *lowered == name).map_or(name, |(symbol, _)| symbol)
}

/// Reading a variable named with this prefix is a marker: it makes the top-level variable with the rest of the name
/// visible to all functions.
pub const SHARE: &str = "simrun__share_";

/// The marker around a call whose first argument may be a shared variable; see `words/in_place.rs`.
pub const IN_PLACE: &str = "simrun__in_place";
/// The marker around a method call on a property such as `data`; see `words/property_methods.rs`.
pub const ON_PROPERTY: &str = "simrun__on_property";

/// What lowering needs to know about the names that the script defines.
#[derive(Default)]
pub struct ScriptNames {
    /// The top-level variables that functions use.
    pub shared: BTreeSet<String>,
    /// The suffix for each shared name of a module, which keeps it apart from the names of every other file. It is
    /// empty for the main script.
    pub suffix: String,
    pub functions: BTreeSet<String>,
    /// The variables that earlier input in the REPL has declared.
    pub variables: BTreeSet<String>,
    /// Whether the text runs inside a block, so that nothing in it is at the top level.
    pub is_local: bool,
}
