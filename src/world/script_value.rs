//! [`ScriptValue`] lets the world refer to a script's closure or value without knowing Rhai.

use std::sync::Arc;

/// A token for a value that belongs to the script. The script layer keeps the value while any copy of the token lives.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptValue(pub Arc<usize>);
