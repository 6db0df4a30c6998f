//! The text of `help` (entered by `about`) and the completions of words. Both are made from the tables of functions and
//! properties, from `keywords.rs`, and from what Rhai tells of its own functions.

mod completion;
mod keywords;
mod rhai_functions;
mod search;

pub use completion::{complete, is_in_name, parameters};
pub(super) use keywords::KEYWORDS;

use super::lower::vocabulary;
use super::module_cache::STDLIB;
use super::slips::own_word_for;
use super::words::{self, SECTIONS, UNARY, Word};
use crate::base::suggest::did_you_mean;
use crate::world::props::{Conversion, PROP_TABLE, Prop, canonical};
use crate::world::{ObjectKind, Switch};
use keywords::Keyword;
use search::{Entry, first_sentence, search};

const WIDTH: usize = 88;
const MAX_FOUND: usize = 12;

/// Returns the line of script that creates the object which the examples of a kind use.
pub(super) fn example_setup(kind: ObjectKind) -> &'static str {
    match kind {
        ObjectKind::Volume => "let b = ball(0.5, #{ mass: 1 });",
        ObjectKind::Link => {
            "let b = ball(0.1, #{ mass: 1 }); let s = spring([0, 1, 0], b); let j = anc(b, WORLD, #{ kind: \"hinge\" });"
        }
        ObjectKind::Image => "let im = image(64, 48);",
        ObjectKind::Brush => "let pen = brush(image(64, 48));",
        ObjectKind::Field => "let f = field(#{ force: [0, 1, 0] });",
        ObjectKind::Fluid => "let sea = fluid();",
        ObjectKind::Trajectory => "let t = traj(cube(1), \"angle\", [0, PI]);",
        ObjectKind::Light => "let sun = light();",
        ObjectKind::View => "let camera = view();",
    }
}

/// Wraps a text into lines that start with `indent`.
fn wrap(text: &str, indent: &str) -> String {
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

pub(super) fn facts(prop: &Prop) -> String {
    let labelled = [
        ("Takes", if prop.is_writable() { &prop.expects } else { "" }),
        ("Unit:", prop.unit),
        ("At first:", prop.default),
    ];
    let mut facts: Vec<_> =
        labelled.iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label} {text}.")).collect();
    facts.extend((!prop.is_writable()).then(|| "Read only.".into()));
    facts.extend(
        matches!(prop.conversion, Conversion::Pixels(_))
            .then(|| format!("Also `{} pixel(x, y) image(id)`.", prop.words)),
    );
    facts.extend(prop.is_per_vertex().then(|| format!("Also `{} vertex(i) vol(id)`.", prop.words)));
    facts.join(" ")
}

fn about_prop(prop: &Prop) -> String {
    let text = wrap(&format!("{} {}", prop.help, facts(prop)), "    ");
    format!(
        "{}    handle.{}\n{text}\n    Example:\n        {}\n        {}",
        phrase(prop),
        prop.name(),
        example_setup(prop.kind),
        prop.example
    )
}

fn about_word(word: &Word) -> String {
    format!("{}\n{}\n    Example:\n        {}", word.forms.join("    "), wrap(word.help, "    "), word.example)
}

fn about_keyword(keyword: &Keyword) -> String {
    format!("{}\n{}\n    Example:\n        {}", keyword.name(), wrap(keyword.help, "    "), keyword.example)
}

/// Many of Rhai's functions have a version for bytes or bits too, which a scene has no use for.
fn about_rhai_function(name: &str) -> Vec<String> {
    let mut versions: Vec<_> = rhai_functions::all().into_iter().filter(|function| function.name == name).collect();
    if versions.iter().any(|function| !function.help.is_empty() && !function.form.contains("(blob")) {
        versions.retain(|function| !function.help.is_empty() && !function.form.contains("(blob"));
    }
    versions.dedup_by(|a, b| a.form == b.form);
    let integers = if UNARY.iter().any(|(known, _)| *known == name) { " It takes integers too." } else { "" };
    let text = |help: &str| wrap(format!("{help} This is Rhai's own function.{integers}").trim_start(), "    ");
    versions.iter().map(|function| format!("{}\n{}", function.form, text(&function.help))).collect()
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

/// Returns the signature and the comment of each public function and constant in a module's text.
pub(super) fn documented(text: &str) -> Vec<(&str, String)> {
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

pub(super) fn summary(text: &str) -> String {
    text.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim).collect::<Vec<_>>().join(" ")
}

fn overview() -> String {
    let list = |title: &str, names: Vec<String>| format!("{title}\n{}\n", wrap(&names.join(", "), "    "));
    let sections = SECTIONS
        .iter()
        .map(|section| list(section.title, section.words.iter().map(|word| word.name().into()).collect()));
    let switches = list("Switches, after yes or no", Switch::WORDS.iter().map(|entry| entry.word.into()).collect());
    let kinds = list("Properties", ObjectKind::ALL.iter().map(|kind| format!("help {}", kind.word())).collect());
    let modules = list("Modules to import", STDLIB.iter().map(|module| module.0.into()).collect());
    let keywords = list("Syntax, constants and events", KEYWORDS.iter().map(|entry| entry.name().into()).collect());
    let advice = "`help ball` or `help limit speed` explains a word, with an example. Any other word, as in `help camera`,\n\
        is sought in the descriptions. A property has three spellings:\n    \
        limit speed vol(b) = 10;    b.limit_speed = 10;    ball(0.5, #{ limit_speed: 10 });";
    format!("{}{switches}{kinds}{keywords}{modules}\n{advice}", sections.collect::<String>())
}

/// Returns the help on everything that `topic` can mean, or else the entries that mention it. The error suggests a
/// similar topic.
pub fn about(topic: &str) -> Result<String, String> {
    let topic = topic.trim().trim_matches(['"', '`']);
    if topic.is_empty() {
        return Ok(overview());
    }
    let exact =
        [topic.to_string(), topic.to_lowercase()].into_iter().map(|name| named(&name)).find(|found| !found.is_empty());
    if let Some(entries) = exact {
        return Ok(entries.join("\n\n"));
    }
    let renamed = own_word_for(topic).map(|own| {
        [format!("`{topic}` is `{own}` in simrun.")].into_iter().chain(named(own)).collect::<Vec<_>>().join("\n\n")
    });
    let known = words::all()
        .map(Word::name)
        .chain(PROP_TABLE.props.iter().map(|prop| prop.words))
        .chain(STDLIB.iter().map(|module| module.0))
        .chain(KEYWORDS.iter().map(Keyword::name))
        .chain(vocabulary());
    let guess = did_you_mean(topic, known);
    renamed.or_else(|| mentions(topic, &guess)).ok_or_else(|| format!("there is no help on `{topic}`{guess}"))
}

/// Lists the entries whose descriptions mention the topic, each with its first sentence.
fn mentions(topic: &str, guess: &str) -> Option<String> {
    let entry = |form: String, help: &str| Entry { form, help: help.into() };
    let in_modules = STDLIB.iter().flat_map(|(module, text)| {
        documented(text)
            .into_iter()
            .map(move |(signature, help)| Entry { form: format!("{module}::{signature}"), help })
    });
    let entries = words::all()
        .map(|word| entry(word.forms[0].into(), word.help))
        .chain(PROP_TABLE.props.iter().map(|prop| entry(phrase(prop), prop.help)))
        .chain(Switch::WORDS.iter().map(|switch| entry(format!("yes {}", switch.word), switch.help)))
        .chain(KEYWORDS.iter().map(|keyword| entry(keyword.name().into(), keyword.help)))
        .chain(in_modules);
    let mut found = search(topic, entries);
    if found.is_empty() {
        found = search(topic, rhai_functions::all().into_iter().map(|function| entry(function.form, &function.help)));
        found.dedup_by(|a, b| a.form == b.form);
    }
    let shown =
        found.iter().take(MAX_FOUND).map(|it| format!("{}\n{}", it.form, wrap(first_sentence(&it.help), "    ")));
    let more = (found.len() > MAX_FOUND).then(|| format!("… and {} more", found.len() - MAX_FOUND));
    let list = shown.chain(more).collect::<Vec<_>>().join("\n");
    let end = if guess.is_empty() { "." } else { guess };
    (!found.is_empty()).then(|| format!("Nothing is named `{topic}`{end} These entries mention it:\n\n{list}"))
}

/// Returns the help on each thing that has this name.
fn named(topic: &str) -> Vec<String> {
    let bare = topic.split('(').next().unwrap_or_default();
    let asked: Vec<&str> = bare
        .split(|ch: char| !ch.is_alphanumeric())
        .filter(|word| !word.is_empty() && *word != "pixel" && (*word != "vertex" || bare.trim() == "vertex"))
        .map(canonical)
        .collect();
    let name = asked.join("_");
    let kind = ObjectKind::ALL.into_iter().find(|kind| asked.contains(&kind.word()));
    let property = || asked.iter().copied().filter(|word| kind.is_none_or(|kind| kind.word() != *word));
    let mut entries: Vec<String> = match asked[..] {
        [] => return keywords::find(topic).map(about_keyword).into_iter().collect(),
        ["yes" | "no"] => about_switches(None),
        ["yes" | "no", word] | [word] => about_switches(Some(word)),
        _ => Vec::new(),
    };
    let is_callback = matches!(name.as_str(), "F1" | "F2" | "F3" | "F4" | "F5" | "interaction_func" | "func");
    entries.splice(..0, words::find(if is_callback { "interaction" } else { &name }).map(about_word));
    entries.extend(is_callback.then(|| wrap(CALLBACKS, "")));
    let kinds = ObjectKind::ALL.into_iter().filter(|&each| kind.is_none_or(|kind| kind == each));
    entries.extend(
        kinds.filter_map(|kind| PROP_TABLE.find(kind, property())).map(|index| about_prop(&PROP_TABLE.props[index])),
    );
    if entries.is_empty() && kind.is_none() {
        entries.extend(
            PROP_TABLE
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
            wrap(&PROP_TABLE.of_kind(kind).map(|prop| prop.words).collect::<Vec<_>>().join(", "), "    ")
        ));
    }
    for (module, text) in STDLIB {
        entries.extend(
            (*module == name).then(|| format!("import \"{module}\" as {module};\n{}", wrap(&summary(text), "    "))),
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
                .map(|(signature, comment)| format!("{module}::{signature}\n{}", wrap(comment, "    "))),
        );
    }
    let keyword = keywords::find(&name);
    entries.splice(..0, keyword.map(about_keyword));
    // Rhai lists `print` and the like once for each type, without a description.
    if words::find(&name).is_none() && keyword.is_none_or(|keyword| keyword.name() != "print") {
        entries.extend(about_rhai_function(&name));
    }
    entries
}

const CALLBACKS: &str = "Each frame calls the functions F1 to F5, if they exist: F1 first; F2 before the dynamics, which makes it the \
    place for forces; F3 and F4 after them; F5 after the display.";
