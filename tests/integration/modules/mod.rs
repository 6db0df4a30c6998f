//! Holds the source to the layering that docs/architecture.md describes.

mod imports;

use crate::common::in_repository;
use imports::Modules;
use std::fs;

fn modules() -> Modules {
    Modules::read(&in_repository("src"))
}

fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Module |")).take_while(|line| line.starts_with('|'));
    rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).map(String::from).collect()
}

#[test]
fn each_module_uses_only_those_before_it() {
    let (modules, order) = (modules(), documented_order());
    // The root of the crate comes after all of its modules.
    let rank = |module: &[String]| {
        module.get(1).map_or(order.len(), |top| {
            order.iter().position(|known| known == top).unwrap_or_else(|| panic!("`{top}` is not in the table"))
        })
    };
    for (name, module) in &modules.0 {
        for (used, item) in modules.imports(name) {
            assert!(rank(&used) <= rank(name), "{} uses `{item}`, which comes after it", module.file.display());
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let circular = modules().circular_imports();
    assert!(circular.is_empty(), "move what these share into a file of its own:\n{}", circular.join("\n"));
}

#[test]
fn only_the_script_layer_knows_rhai() {
    for (name, module) in modules().0 {
        let knows_rhai = module.paths.iter().any(|path| path[0] == "rhai");
        assert!(!knows_rhai || name[1] == "script", "{} knows Rhai", module.file.display());
    }
}

#[test]
fn only_the_command_line_reaches_the_operating_system() {
    let is_banned = |path: &[String]| match path {
        [std, module, ..] if std == "std" && ["fs", "thread", "process", "env", "net"].contains(&module.as_str()) => {
            true
        }
        // The time stamp of a file is plain data, so only reading the clock is banned.
        [.., time, now] if time == "SystemTime" && now == "now" => true,
        _ => path.iter().any(|segment| segment == "Instant"),
    };
    for (name, module) in modules().0.into_iter().filter(|(name, _)| name.get(1).is_none_or(|top| top != "cli")) {
        let banned = module.paths.iter().find(|path| is_banned(path));
        assert!(banned.is_none(), "{} uses {banned:?}; ask the host instead", name.join("::"));
    }
}
