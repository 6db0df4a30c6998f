//! What a user reads after each typical mistake in `tests/errors`.
//!
//! After changing a message, run `INSTA_UPDATE=always cargo test errors::` and read the difference.

use crate::common::{Outcome, files_with_extension, in_repository, name_of, simrun_in};

/// Each script's name without its ending, and how it ran.
fn outcomes() -> Vec<(String, Outcome)> {
    let folder = in_repository("tests/errors");
    let scripts = files_with_extension(&folder, "rhai");
    assert!(!scripts.is_empty());
    let run = |file: String| (file.replace(".rhai", ""), Outcome::of(simrun_in(&folder).arg(file)));
    scripts.iter().map(|script| run(name_of(script))).collect()
}

#[test]
fn messages_match_their_snapshots() {
    for (name, outcome) in outcomes() {
        let status = outcome.status.expect("simrun was killed");
        let report = format!("exit status {status}\n{}", outcome.stderr.replace('\\', "/"));
        insta::assert_snapshot!(name, report);
    }
}

/// These rules hold whatever the wording, so that a snapshot cannot be accepted against them.
#[test]
fn messages_name_a_place_and_nothing_internal() {
    let mut faults = Vec::new();
    for (name, Outcome { status, stderr, .. }) in outcomes() {
        let is_warning = name.starts_with("warning_");
        let (label, expected_status) = if is_warning { ("warning: ", 0) } else { ("error: ", 1) };
        let file = stderr.strip_prefix(label).and_then(|rest| rest.split_once(".rhai:")).map(|(file, _)| file);
        let rules = [
            (status == Some(expected_status), "has the wrong exit status"),
            (file.is_some_and(|file| !file.contains(' ')), "does not start with its place"),
            (is_warning || stderr.contains('^'), "shows no caret"),
            (!is_warning || stderr.matches(label).count() == 1, "does not warn exactly once"),
            (!["__", "simrun::", "anon$", "panic"].iter().any(|word| stderr.contains(word)), "shows internals"),
        ];
        faults.extend(rules.iter().filter(|(holds, _)| !holds).map(|(_, fault)| format!("{name} {fault}:\n{stderr}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_place_is_the_line_at_fault_and_not_its_caller() {
    for (script, place) in [("in_callback.rhai", "in_callback.rhai:3:"), ("in_module.rhai", "maker.rhai:3:")] {
        let outcome = Outcome::of(simrun_in(&in_repository("tests/errors")).arg(script));
        assert!(outcome.stderr.lines().next().is_some_and(|line| line.contains(place)), "{}", outcome.stderr);
    }
}
