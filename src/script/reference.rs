//! `page` makes the reference manual from the tables of functions and properties.

use super::help::{KEYWORDS, documented, example_setup, facts, summary};
use super::module_cache::STDLIB;
use super::words::{CONSTANTS, SECTIONS};
use crate::world::props::{PROP_TABLE, SYNONYMS};
use crate::world::{ObjectKind, Switch};

fn table(header: [&str; 3], rows: impl Iterator<Item = [String; 3]>) -> String {
    let row = |cells: [String; 3]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    format!("\n{}|---|---|---|\n{}", row(header.map(String::from)), rows.map(row).collect::<String>())
}

pub fn page() -> String {
    let mut page = String::from(
        "# Reference\n\nEvery word of the language; `help` shows the same in the REPL. [The language](language.md) has the rules \
         that they share.\n\n<!-- Made from the tables of words: cargo run -- --reference > docs/reference.md -->\n",
    );
    for section in SECTIONS {
        let rows = section.words.iter().map(|word| {
            [
                word.forms.iter().map(|form| format!("`{form}`")).collect::<Vec<_>>().join("<br>"),
                word.help.into(),
                format!("`{}`", word.example),
            ]
        });
        page += &format!("\n## {}\n{}", section.title, table(["Function", "Meaning", "Example"], rows));
    }
    let switches = Switch::WORDS.iter().map(|entry| {
        [
            format!("`yes {0}`, `no {0}`", entry.word),
            entry.help.into(),
            if entry.starts_on { "on" } else { "off" }.into(),
        ]
    });
    page += &format!("\n## Switches\n{}", table(["Switch", "Meaning", "At first"], switches));
    for kind in ObjectKind::ALL {
        let rows = PROP_TABLE.of_kind(kind).map(|prop| {
            [format!("`{}`", prop.words), format!("{} {}", prop.help, facts(prop)), format!("`{}`", prop.example)]
        });
        page += &format!(
            "\n## Properties: `… {}(id)`\n\nThe examples follow `{}`\n{}",
            kind.word(),
            example_setup(kind),
            table(["Property", "Meaning", "Example"], rows)
        );
    }
    let keywords =
        KEYWORDS.iter().map(|entry| [format!("`{}`", entry.name()), entry.help.into(), format!("`{}`", entry.example)]);
    page += &format!("\n## Syntax, constants and events\n{}", table(["Word", "Meaning", "Example"], keywords));
    let synonyms = SYNONYMS.map(|(synonym, word)| format!("`{synonym}` for `{word}`")).join(", ");
    page += &format!(
        "\n## Synonyms and constants\n\n{synonyms}.\n\n{}.\n",
        CONSTANTS.map(|constant| format!("`{}`", constant.0)).join(", ")
    );
    for (module, text) in STDLIB {
        page += &format!("\n## Module `{module}`\n\n{}\n\n", summary(text));
        documented(text).iter().for_each(|(signature, comment)| page += &format!("- `{signature}`: {comment}\n"));
    }
    page
}
