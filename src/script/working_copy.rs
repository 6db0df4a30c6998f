//! `WorkingCopies`: the copies of properties on which methods are running. `words/property_methods.rs` makes them.

use crate::world::props::{Prop, PropTarget, Value};
use rhai::Dynamic;

/// The value of a property such as `data`, while a method is called on it.
pub struct WorkingCopy {
    pub prop: &'static Prop,
    pub target: PropTarget,
    pub original: Value,
    /// A shared cell, so that Rhai changes this very value and not a further copy.
    pub cell: Dynamic,
}

/// The working copies of the innermost method call on a property.
#[derive(Default)]
pub struct WorkingCopies {
    /// The depth of calls at which that call was made. Code that runs deeper reads properties as usual.
    pub level: Option<usize>,
    pub list: Vec<WorkingCopy>,
}
