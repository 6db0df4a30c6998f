//! The reference manual is up to date, and each of its entries has help and an example that runs.

use crate::common::{Scratch, in_repository};

/// A function or a property.
struct Entry {
    topic: String,
    set_up: String,
    example: String,
}

fn page() -> String {
    Scratch::default().run(&["--reference"]).succeeds()
}

fn entries() -> Vec<Entry> {
    let mut entries = Vec::new();
    for section in page().split("\n## ").filter(|section| section.contains("| Example |")) {
        let kind = section.strip_prefix("Properties: `…").and_then(|title| title.split('`').next());
        let set_up = section.lines().find_map(|line| line.strip_prefix("The examples follow `")?.strip_suffix('`'));
        for row in section.lines().filter_map(|line| line.strip_prefix("| `")?.strip_suffix("` |")) {
            let name = row.split(['`', '(']).next().unwrap();
            entries.push(Entry {
                topic: format!("{name}{}", kind.unwrap_or_default()),
                set_up: set_up.unwrap_or_default().into(),
                example: row.rsplit_once(" | `").unwrap().1.replace("\\|", "|"),
            });
        }
    }
    assert!(entries.len() > 200, "only {} entries were found", entries.len());
    entries
}

#[test]
fn the_reference_is_up_to_date() {
    let stored = std::fs::read_to_string(in_repository("docs/reference.md")).unwrap().replace("\r\n", "\n");
    assert!(stored == page(), "run: cargo run -- --reference > docs/reference.md");
}

#[test]
fn every_example_runs() {
    for Entry { set_up, example, .. } in entries() {
        let code = format!("{set_up} {example} yes dynamic; yes image; run(2);");
        let outcome = Scratch::default().eval(&code, &["--size", "64x48"]);
        assert_eq!(outcome.status, Some(0), "{example}: {}", outcome.stderr);
    }
}

#[test]
fn every_entry_has_help_with_its_example() {
    let entries = entries();
    let code: String = entries.iter().map(|entry| format!("help({:?}); print(\"=====\");", entry.topic)).collect();
    let printed = Scratch::default().eval(&code, &[]).succeeds();
    for (entry, help) in entries.iter().zip(printed.split("=====")) {
        assert!(!entry.example.is_empty() && help.contains(&entry.example), "{}: {help}", entry.topic);
    }
}
