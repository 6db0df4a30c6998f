//! `help`, completion and the reference manual, all made from the tables of words.

use super::lower::vocabulary;
use super::modules::STDLIB;
use super::words::{self, CONSTANTS, SECTIONS, UNARY, Word};
use crate::suggest::did_you_mean;
use crate::world::props::{Holds, Prop, TABLE, canonical};
use crate::world::{Kind, Switch};

const WIDTH: usize = 88;

/// The line that makes the object which the examples of a kind use.
fn set_up(kind: Kind) -> &'static str {
    match kind {
        Kind::Volume => "let b = ball(0.5, #{ mass: 1 });",
        Kind::Link => {
            "let b = ball(0.1, #{ mass: 1 }); let s = spring([0, 1, 0], b); let j = anc(b, WORLD, #{ kind: \"hinge\" });"
        }
        Kind::Image => "let im = image(64, 48);",
        Kind::Brush => "let pen = brush(image(64, 48));",
        Kind::Field => "let f = field(#{ force: [0, 1, 0] });",
        Kind::Fluid => "let sea = fluid();",
        Kind::Trajectory => "let t = traj(cube(1), \"angle\", [0, PI]);",
        Kind::Light => "let sun = light();",
        Kind::View => "let camera = view();",
    }
}

/// Words filled into lines that start with `indent`.
fn fill(text: &str, indent: &str) -> String {
    let mut lines = vec![indent.to_string()];
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() == indent.len() => line.push_str(word),
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n")
}

fn phrase(prop: &Prop) -> String {
    format!("{} {}(id)", prop.words, prop.kind.word())
}

fn facts(prop: &Prop) -> String {
    let labelled = [
        ("Takes", if prop.is_writable() { &prop.expects } else { "" }),
        ("Unit:", prop.unit),
        ("At first:", prop.default),
    ];
    let mut facts: Vec<_> =
        labelled.iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label} {text}.")).collect();
    facts.extend((!prop.is_writable()).then(|| "Read only.".into()));
    facts.extend(
        matches!(prop.holds, Holds::Pixels(_)).then(|| format!("Also `{} pixel(x, y) image(id)`.", prop.words)),
    );
    facts.extend(prop.is_per_vertex().then(|| format!("Also `{} vertex(i) vol(id)`.", prop.words)));
    facts.join(" ")
}

fn about_prop(prop: &Prop) -> String {
    let text = fill(&format!("{} {}", prop.help, facts(prop)), "    ");
    format!(
        "{}    handle.{}\n{text}\n    Example:\n        {}\n        {}",
        phrase(prop),
        prop.name(),
        set_up(prop.kind),
        prop.example
    )
}

fn about_word(word: &Word) -> String {
    format!("{}\n{}\n    Example:\n        {}", word.forms.join("    "), fill(word.help, "    "), word.example)
}

fn about_switches(only: Option<&str>) -> Vec<String> {
    let chosen = Switch::WORDS.iter().filter(|entry| only.is_none_or(|word| word == entry.word));
    chosen
        .map(|entry| {
            format!(
                "yes {0}    no {0}\n    {1} At first: {2}.",
                entry.word,
                entry.help,
                if entry.starts_on { "on" } else { "off" }
            )
        })
        .collect()
}

/// The signature and the comment of each public function and constant of a module.
fn documented(text: &str) -> Vec<(&str, String)> {
    let (mut found, mut comment) = (Vec::new(), Vec::new());
    for line in text.lines() {
        match (
            line.strip_prefix("///").or(line.strip_prefix("// ")),
            line.strip_prefix("fn ").or(line.strip_prefix("export const ")),
        ) {
            (Some(text), _) => comment.push(text.trim()),
            (_, Some(rest)) if !comment.is_empty() => found
                .push((rest.split(['{', '=']).next().unwrap_or(rest).trim(), std::mem::take(&mut comment).join(" "))),
            _ => comment.clear(),
        }
    }
    found
}

fn summary(text: &str) -> String {
    text.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim).collect::<Vec<_>>().join(" ")
}

fn overview() -> String {
    let list = |title: &str, names: Vec<String>| format!("{title}\n{}\n", fill(&names.join(", "), "    "));
    let sections = SECTIONS
        .iter()
        .map(|section| list(section.title, section.words.iter().map(|word| word.name().into()).collect()));
    let switches = list("Switches, after yes or no", Switch::WORDS.iter().map(|entry| entry.word.into()).collect());
    let kinds = list("Properties", Kind::ALL.iter().map(|kind| format!("help {}", kind.word())).collect());
    let modules = list("Modules to import", STDLIB.iter().map(|module| module.0.into()).collect());
    let advice = "`help ball` or `help limit speed` explains a word, with an example. A property has three spellings:\n    \
        limit speed vol(b) = 10;    b.limit_speed = 10;    ball(0.5, #{ limit_speed: 10 });";
    format!("{}{switches}{kinds}{modules}\n{advice}", sections.collect::<String>())
}

/// Everything that the words of `topic` can mean.
pub fn about(topic: &str) -> Result<String, String> {
    let bare = topic.split('(').next().unwrap_or_default();
    let asked: Vec<&str> = bare
        .split(|ch: char| !ch.is_alphanumeric())
        .filter(|word| !word.is_empty() && *word != "pixel" && (*word != "vertex" || bare.trim() == "vertex"))
        .map(canonical)
        .collect();
    let name = asked.join("_");
    let kind = Kind::ALL.into_iter().find(|kind| asked.contains(&kind.word()));
    let property = || asked.iter().copied().filter(|word| kind.is_none_or(|kind| kind.word() != *word));
    let mut entries: Vec<String> = match asked[..] {
        [] => return Ok(overview()),
        ["yes" | "no"] => about_switches(None),
        ["yes" | "no", word] | [word] => about_switches(Some(word)),
        _ => Vec::new(),
    };
    let is_callback = matches!(name.as_str(), "F1" | "F2" | "F3" | "F4" | "F5" | "interaction_func" | "func");
    entries.splice(..0, words::find(if is_callback { "interaction" } else { &name }).map(about_word));
    entries.extend(is_callback.then(|| fill(CALLBACKS, "")));
    let kinds = Kind::ALL.into_iter().filter(|&each| kind.is_none_or(|kind| kind == each));
    entries.extend(kinds.filter_map(|kind| TABLE.find(kind, property())).map(|index| about_prop(&TABLE.props[index])));
    if entries.is_empty() && kind.is_none() {
        entries.extend(
            TABLE
                .props
                .iter()
                .filter(|prop| prop.words.split(' ').any(|word| word == name))
                .map(phrase)
                .reduce(|list, next| format!("{list}\n{next}")),
        );
    }
    if let (Some(kind), 0) = (kind, property().count()) {
        entries.push(format!(
            "Properties, as in `… {}(id)`:\n{}",
            kind.word(),
            fill(&TABLE.of_kind(kind).map(|prop| prop.words).collect::<Vec<_>>().join(", "), "    ")
        ));
    }
    for (module, text) in STDLIB {
        entries.extend(
            (*module == name).then(|| format!("import \"{module}\" as {module};\n{}", fill(&summary(text), "    "))),
        );
        let is_asked = |signature: &str| {
            *module == name
                || [name.as_str(), name.trim_start_matches(&format!("{module}_"))]
                    .contains(&signature.split('(').next().unwrap_or_default())
        };
        entries.extend(
            documented(text)
                .iter()
                .filter(|(signature, _)| is_asked(signature))
                .map(|(signature, comment)| format!("{module}::{signature}\n{}", fill(comment, "    "))),
        );
    }
    entries.extend(
        UNARY
            .iter()
            .find(|(known, _)| *known == name)
            .map(|_| format!("{name}(x)\n    Rhai's own function; it takes integers too.")),
    );
    if entries.is_empty() {
        let known = words::all()
            .map(Word::name)
            .chain(TABLE.props.iter().map(|prop| prop.words))
            .chain(STDLIB.iter().map(|module| module.0))
            .chain(vocabulary());
        return Err(format!("there is no help on `{topic}`{}", did_you_mean(&asked.join(" "), known)));
    }
    Ok(entries.join("\n\n"))
}

const CALLBACKS: &str = "Each frame calls the functions F1 to F5, if they exist: F1 first; F2 before the dynamics, which makes it the \
    place for forces; F3 and F4 after them; F5 after the display.";

/// The words that can be completed: after a dot the names of properties, else all others.
pub fn completions(after_dot: bool) -> Vec<String> {
    if after_dot {
        return TABLE
            .props
            .iter()
            .map(Prop::name)
            .chain(["id", "length", "unit", "min", "max", "mean"].map(String::from))
            .collect();
    }
    let names = words::all().map(Word::name).chain(vocabulary()).chain(Switch::WORDS.map(|entry| entry.word));
    names
        .chain(CONSTANTS.map(|constant| constant.0))
        .chain(UNARY.map(|function| function.0))
        .chain(["print", "import", "const", "while", "return"])
        .map(String::from)
        .collect()
}

/// Every phrase, up to its opening bracket.
pub fn phrases() -> Vec<String> {
    let switches = Switch::WORDS.iter().flat_map(|entry| ["yes", "no"].map(|word| format!("{word} {}", entry.word)));
    let properties = TABLE.props.iter().flat_map(|prop| {
        let (words, kind) = (prop.words, prop.kind.word());
        let per_pixel = matches!(prop.holds, Holds::Pixels(_)).then(|| format!("{words} pixel("));
        [format!("{words} {kind}("), format!("{kind} {words}(")]
            .into_iter()
            .chain(per_pixel)
            .chain(prop.is_per_vertex().then(|| format!("{words} vertex(")))
    });
    switches.chain(properties).chain(["interaction func(".into()]).collect()
}

/// What follows the opening bracket of a function.
pub fn parameters(function: &str) -> Option<&'static str> {
    words::find(function)?.forms.iter().find_map(|form| form.strip_prefix(function)?.strip_prefix('('))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::{Config, Origin, Runtime, Source, StandardStreams};
    use crate::world::props::SYNONYMS;

    fn table(header: [&str; 3], rows: impl Iterator<Item = [String; 3]>) -> String {
        let row = |cells: [String; 3]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        format!("\n{}|---|---|---|\n{}", row(header.map(String::from)), rows.map(row).collect::<String>())
    }

    fn reference() -> String {
        let mut page = String::from(
            "# Reference\n\nEvery word of the language; `help` shows the same in the REPL. [The language](language.md) has the rules \
             that they share.\n\n<!-- Made from the tables of words: UPDATE_REFERENCE=1 cargo test --lib reference -->\n",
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
        for kind in Kind::ALL {
            let rows = TABLE.of_kind(kind).map(|prop| {
                [format!("`{}`", prop.words), format!("{} {}", prop.help, facts(prop)), format!("`{}`", prop.example)]
            });
            page += &format!(
                "\n## Properties: `… {}(id)`\n\nThe examples follow `{}`\n{}",
                kind.word(),
                set_up(kind),
                table(["Property", "Meaning", "Example"], rows)
            );
        }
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

    #[test]
    fn the_reference_is_up_to_date() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
        if std::env::var_os("UPDATE_REFERENCE").is_some() {
            std::fs::write(path, reference()).unwrap();
        }
        let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(stored == reference(), "run: UPDATE_REFERENCE=1 cargo test --lib reference");
    }

    #[test]
    fn every_example_runs() {
        let folder = tempfile::tempdir().unwrap();
        let of_props = TABLE.props.iter().map(|prop| format!("{} {}", set_up(prop.kind), prop.example));
        for example in of_props.chain(words::all().map(|word| word.example.to_string())) {
            let inside = |name: &str| format!("{:?}", folder.path().join(name));
            let code = example
                .replace("\"frames\"", &inside("frames"))
                .replace("\"gold.png\"", &inside("gold.png"))
                .replace("\"sweep.csv\"", &inside("sweep.csv"))
                + " yes dynamic; yes image; run(2);";
            let mut config = Config::default();
            config.guard.allowed.push(folder.path().into());
            let mut runtime = Runtime::new(config, std::rc::Rc::new(StandardStreams), Default::default());
            runtime
                .eval(Source::new(Origin::Typed("example"), &code))
                .unwrap_or_else(|failure| panic!("{example}: {failure:?}"));
        }
    }

    #[test]
    fn every_word_has_help() {
        let topics = TABLE
            .props
            .iter()
            .map(|prop| (phrase(prop), prop.example))
            .chain(words::all().map(|word| (word.name().into(), word.example)));
        topics.for_each(|(topic, example)| {
            assert!(!example.is_empty() && about(&topic).unwrap().contains(example), "{topic}")
        });
    }
}
