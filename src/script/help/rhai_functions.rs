//! `all` lists the functions of Rhai's own library, with the descriptions that Rhai carries.

use rhai::{Engine, FuncInfo};
use std::collections::BTreeSet;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct RhaiFunction {
    pub name: String,
    /// A call with the names of the parameters, such as `push(array, item)`.
    pub form: String,
    pub help: String,
}

/// The versions of a function for each type of number are alike, so the set merges them.
pub fn all() -> BTreeSet<RhaiFunction> {
    let describe = |FuncInfo { metadata, .. }: FuncInfo| {
        let name = metadata.name.to_string();
        let parameters: Vec<&str> =
            metadata.params_info.iter().filter_map(|parameter| parameter.split(':').next()).map(str::trim).collect();
        let lines = metadata.comments.iter().flat_map(|comment| comment.lines());
        let first_paragraph: Vec<&str> =
            lines.map(|line| line.trim_start_matches('/').trim()).take_while(|line| !line.is_empty()).collect();
        let is_callable = name.starts_with(char::is_alphabetic) && !name.contains('$');
        let form = format!("{name}({})", parameters.join(", "));
        is_callable.then(|| RhaiFunction { name, form, help: first_paragraph.join(" ") })
    };
    Engine::new().collect_fn_metadata(None, describe, true).into_iter().collect()
}
