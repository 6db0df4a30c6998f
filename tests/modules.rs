//! Holds the modules to the order that the table in docs/architecture.md gives.

mod common;

use common::{entries, in_repository};
use std::fs;
use std::path::{Path, PathBuf};

fn sources_under(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path).iter().flat_map(|entry| sources_under(entry)).collect()
    } else {
        vec![path.into()]
    }
}

fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Module |")).take_while(|line| line.starts_with('|'));
    rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).map(String::from).collect()
}

/// The modules that follow `crate::`, alone or in braces.
fn modules_used_by(code: &str) -> Vec<&str> {
    let first_word = |path| str::split(path, |letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(['}', '{']).next().unwrap().split(',').map(str::trim).collect(),
        None => vec![rest],
    });
    paths.map(first_word).filter(|name| !name.is_empty()).collect()
}

#[test]
fn each_module_uses_only_those_before_it() {
    let order = documented_order();
    let rank = |module: &str| {
        order.iter().position(|known| known == module).unwrap_or_else(|| panic!("`{module}` is not in the table"))
    };
    for top in entries(&in_repository("src")) {
        let module = top.file_stem().unwrap().to_str().unwrap();
        for file in sources_under(&top).into_iter().filter(|_| !["lib", "main"].contains(&module)) {
            let code = fs::read_to_string(&file).unwrap();
            for used in modules_used_by(&code).into_iter().chain([module]) {
                assert!(rank(used) <= rank(module), "{} uses `{used}`, which comes after it", file.display());
            }
            assert!(module == "script" || !code.contains("rhai::"), "{} knows Rhai", file.display());
        }
    }
}
