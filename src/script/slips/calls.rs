//! The `RULES` for the arguments of a call, and `variable_called`.

use super::super::words::{self, Word};
use super::code::{Code, Rule, Slip};
use super::foreign_words::{SHAPES, own_property_for};
use std::ops::Range;

pub const RULES: &[Rule] = &[named_arguments, print_of_several, help_call];

struct NamedArgument<'a> {
    name: &'a str,
    value: Range<usize>,
}

/// Splits `name = value` or, in a map, `name: value`.
fn named<'a>(code: &Code<'a>, item: &Range<usize>) -> Option<NamedArgument<'a>> {
    let is_named = item.len() > 2 && code.is_word(item.start) && matches!(code.at(item.start + 1), "=" | ":");
    is_named.then(|| NamedArgument { name: code.at(item.start), value: item.start + 2..item.end })
}

/// Returns the names of the parameters of a function that the text defines, or else of a built-in one.
fn parameters<'a>(code: &Code<'a>, function: &str) -> Vec<&'a str> {
    let definition = (0..code.len()).find(|&at| code.at(at) == function && code.declares_function(at));
    if let Some((items, _)) = definition.and_then(|at| code.arguments(at)) {
        return items.iter().map(|item| code.at(item.start)).collect();
    }
    let form = words::find(function).and_then(|word| word.forms[0].split_once('(')).map_or("", |(_, rest)| rest);
    form.split([',', ')'])
        .map(str::trim)
        .take_while(|name| !["", "options"].contains(name) && !name.starts_with('#'))
        .collect()
}

/// Python's `ball(radius=1, mass=2)`. Each argument goes to its place, and those that have none into a map of options.
/// VPython's shapes also take their size from such a map, or have a size of 1.
pub fn named_arguments(code: &Code, at: usize) -> Option<Slip> {
    let (mut items, end) = code.arguments(at).filter(|_| code.is_word(at))?;
    let function = if code.at(at) == "sphere" && !code.has_function("sphere") { "ball" } else { code.at(at) };
    if code.declares_function(at) {
        let default = items.iter().find(|item| code.at(item.start + 1) == "=")?.start + 1;
        let advice = "a parameter has no default; define a second function of that name with fewer parameters";
        return code.advise(default, advice);
    }
    let is_shape = SHAPES.contains(&function) && !code.defines_function(function) && code.before(at) != ".";
    let lacks_size = is_shape && items.first().is_none_or(|first| code.at(first.start) == "#{");
    if let Some(map) = items.first().filter(|_| lacks_size) {
        items = code.items(map.start)?.0;
    }
    let mut options: Vec<NamedArgument> = items.iter().filter_map(|item| named(code, item)).collect();
    if options.is_empty() && !lacks_size {
        return None;
    }
    let positional = items.iter().filter(|item| named(code, item).is_none());
    let mut arguments: Vec<&str> = positional.map(|item| code.text(item.clone())).collect();
    if is_shape && arguments.is_empty() {
        arguments = vpython_size(code, function, &mut options);
    }
    let (parameters, word) =
        (parameters(code, function), words::find(function).filter(|_| !code.defines_function(function)));
    for parameter in parameters.iter().skip(arguments.len() + usize::from(code.before(at) == ".")) {
        match take(&mut options, parameter) {
            Some(value) => arguments.push(code.text(value)),
            None if is_shape => arguments.push("1"),
            None => break,
        }
    }
    let lacks_options = |word: &Word| !word.forms.iter().any(|form| form.contains("options") || form.contains("#{"));
    if let Some(word) = word
        .filter(|word| !options.is_empty() && (lacks_options(word) || (arguments.is_empty() && !parameters.is_empty())))
    {
        return code.advise(at, format!("arguments have no names; write {}", word.usage()));
    }
    let entry = |option: &NamedArgument| {
        let name = own_property_for(option.name).filter(|_| is_shape).unwrap_or(option.name);
        format!("{name}: {}", code.text(option.value.clone()))
    };
    let map = format!("#{{ {} }}", options.iter().map(entry).collect::<Vec<_>>().join(", "));
    let takes_map = !options.is_empty() && function != "print";
    arguments.extend(takes_map.then_some(map.as_str()));
    let cause = if takes_map { "arguments have no names, and options go in a map" } else { "arguments have no names" };
    code.replace(at..end, format!("{function}({})", arguments.join(", ")), cause)
}

fn take(options: &mut Vec<NamedArgument>, name: &str) -> Option<Range<usize>> {
    options.iter().position(|option| option.name == name).map(|index| options.remove(index).value)
}

/// Takes the sides of a box from VPython's `size`, and gives its other measures the names that they have here.
fn vpython_size<'a>(code: &Code<'a>, shape: &str, options: &mut Vec<NamedArgument<'a>>) -> Vec<&'a str> {
    let sides = |option: &NamedArgument| {
        let (sides, _) = code.items(code.opener(option.value.end - 1))?;
        (shape == "box" && option.name == "size" && sides.len() == 3).then_some(sides)
    };
    if let Some(sides) = options.iter().find_map(sides) {
        take(options, "size");
        return sides.into_iter().map(|side| code.text(side)).collect();
    }
    let has_length = options.iter().any(|option| option.name == "length");
    for option in options.iter_mut().filter(|_| has_length) {
        option.name = match (shape, option.name) {
            ("box", "length") => "width",
            ("box", "width") => "depth",
            (_, "length") => "height",
            (_, name) => name,
        };
    }
    Vec::new()
}

pub fn print_of_several(code: &Code, at: usize) -> Option<Slip> {
    let (items, end) = code.arguments(at).filter(|(items, _)| code.at(at) == "print" && items.len() > 1)?;
    let piece = |item: &Range<usize>| {
        let text = code.text(item.clone());
        let is_plain = item.len() == 1 && code.is_string(item.start) && !text.contains(['\\', '`', '$']);
        if is_plain { text.trim_matches('"').to_string() } else { format!("${{{text}}}") }
    };
    let text = items.iter().map(piece).collect::<Vec<_>>().join(" ");
    code.replace(at..end, format!("print(`{text}`)"), "`print` takes one value, such as a text between backticks")
}

/// Python's `help(ball)`.
pub fn help_call(code: &Code, at: usize) -> Option<Slip> {
    let (_, end) = code.arguments(at).filter(|(items, _)| code.at(at) == "help" && items.len() == 1)?;
    let topic = code.text(at + 2..end - 1);
    let is_bare = topic.chars().all(|letter| letter.is_alphanumeric() || "_ ".contains(letter));
    code.replace(at..end, format!("help {topic}"), "`help` needs no parentheses")
        .filter(|_| is_bare && !code.has_variable(topic))
}

/// A call of a name that is known not to be a function.
pub fn variable_called(code: &Code, at: usize) -> Option<Slip> {
    let name = code.at(at);
    if !code.has_variable(name) || words::bare_word(name).is_some() || code.before(at) == "." {
        return None;
    }
    code.replace(
        at..at + 1,
        format!("{name}.call"),
        format!("`{name}` is a variable, and a closure in one needs `call`"),
    )
}
