//! The rules for names of other languages, which `foreign_words.rs` lists. `RULES` apply only to names that the script
//! does not define. The other rules are for a name that has just proved to be unknown.

use super::super::words;
use super::code::{Code, Rule, Slip};
use super::foreign_words::{Counterpart, LIBRARIES, SHAPES, counterparts, own_property_for, own_value_for};
use super::statements::missing_let;
use std::ops::Range;

pub const RULES: &[Rule] = &[undefined_variable, undefined_function, option];

fn undefined_variable(code: &Code, at: usize) -> Option<Slip> {
    if !code.is_word(at) || code.has_variable(code.at(at)) {
        return None;
    }
    missing_let(code, at).or_else(|| library(code, at)).or_else(|| value(code, at))
}

/// Some names in the table exist in Rhai too, with another number of arguments. Only a rewritten form says how many.
fn undefined_function(code: &Code, at: usize) -> Option<Slip> {
    let name = code.at(at);
    if !code.is_name(at) || code.defines_function(name) || words::find(name).is_some() {
        return None;
    }
    let call = Call::at(code, at..at + 1)?;
    counterparts(name).find_map(|counterpart| call.written_as(counterpart, code.has_function(name)))
}

/// A call, in which the object of a method counts as the first argument.
struct Call<'a> {
    code: &'a Code<'a>,
    name: Range<usize>,
    whole: Range<usize>,
    arguments: Vec<Range<usize>>,
}

impl<'a> Call<'a> {
    fn at(code: &'a Code<'a>, name: Range<usize>) -> Option<Self> {
        let (mut arguments, end) = code.arguments(name.end - 1)?;
        let mut start = name.start;
        if code.before(start) == "." {
            start = code.operand_start(name.start - 1);
            arguments.insert(0, start..name.start - 1);
        }
        (code.before(name.start) != "::").then_some(Self { code, name, whole: start..end, arguments })
    }

    /// `exists` tells that a function of this name exists, though perhaps not for these arguments.
    fn written_as(&self, counterpart: Counterpart, exists: bool) -> Option<Slip> {
        let (code, name) = (self.code, self.code.text(self.name.clone()));
        let count = self.arguments.len();
        let cause = if exists {
            format!("`{name}` does not take {count} argument{}", if count == 1 { "" } else { "s" })
        } else {
            format!("unknown function `{name}`")
        };
        match counterpart {
            Counterpart::Rewritten(form) => {
                let needed = (1..=3).rfind(|number| form.contains(&format!("${number}"))).unwrap_or(0);
                let mut pieces = form.split('$');
                let first = pieces.next().filter(|_| needed == count)?;
                let filled = pieces.map(|piece| {
                    let argument = self.arguments[usize::from(piece.as_bytes()[0] - b'1')].clone();
                    format!("{}{}", code.text(argument), &piece[1..])
                });
                code.replace(self.whole.clone(), format!("{first}{}", filled.collect::<String>()), cause)
            }
            _ if exists => None,
            Counterpart::Renamed(own) => code.replace(self.name.clone(), own, cause),
            Counterpart::Advice(advice) => code.advise(self.name.start, format!("{cause}; {advice}")),
        }
    }
}

pub fn function(code: &Code, at: usize) -> Option<Slip> {
    let (name, call) = (code.at(at), Call::at(code, at..at + 1)?);
    counterparts(name).find_map(|counterpart| call.written_as(counterpart, code.has_function(name)))
}

pub fn value(code: &Code, at: usize) -> Option<Slip> {
    let name = code.at(at);
    let is_other = matches!(code.before(at), "." | "::" | "let" | "const" | "fn")
        || matches!(code.at(at + 1), "(" | "()" | "=")
        || (code.at(at + 1) == ":" && matches!(code.before(at), "#{" | ","));
    code.replace(at..at + 1, own_value_for(name).filter(|_| !is_other)?, format!("unknown name `{name}`"))
}

/// `Math.sin(x)`, `np.pi`, `color.red` and the like.
pub fn library(code: &Code, at: usize) -> Option<Slip> {
    if code.at(at + 1) != "." || !code.is_word(at + 2) || code.before(at) == "." {
        return None;
    }
    let end = if matches!(code.at(at + 2), "linalg" | "random") && code.at(at + 3) == "." { at + 5 } else { at + 3 };
    let (library, member, whole) = (code.at(at), code.at(end - 1), code.text(at..end));
    let (cause, call) = (format!("unknown name `{library}`"), Call::at(code, at..end));
    let advice = match library {
        "color" | "colors" if call.is_none() => return code.replace(at..end, format!("\"{member}\""), cause),
        "scene" | "camera" => "`view(#{ eye: [0, 2, 8] })` sets the camera, and `background(\"white\")` the colour",
        "plt" | "pyplot" => "`plot(xs, ys)`, or `trace(\"name\", value)` in F3, makes a curve, and `--plot` draws it",
        _ if !LIBRARIES.contains(&library) => return None,
        _ => {
            let special = match &call {
                Some(call) => counterparts(whole).find_map(|counterpart| call.written_as(counterpart, false)),
                None => own_value_for(whole).and_then(|own| code.replace(at..end, own, &cause)),
            };
            let exists = match call {
                Some(_) => code.has_function(member) || counterparts(member).next().is_some(),
                None => words::constant(member).is_some() || own_value_for(member).is_some(),
            };
            if special.is_some() || exists {
                return special.or_else(|| code.replace(at..end, member, cause));
            }
            "the built-in functions need no prefix, and `help` lists them"
        }
    };
    code.advise(at, format!("{cause}; {advice}"))
}

/// A key in the options of a shape.
pub fn option(code: &Code, at: usize) -> Option<Slip> {
    let key = code.at(at);
    let map = code.enclosing(at).filter(|&map| code.at(map) == "#{" && code.at(at + 1) == ":")?;
    let shape = code.before(code.enclosing(map)?);
    if !SHAPES.contains(&shape) || code.defines_function(shape) {
        return None;
    }
    let cause = format!("`{shape}` has no option `{key}`");
    match key {
        "make_trail" => code.replace(at..code.operand_end(at + 2), "trail: 200", cause),
        _ => code.replace(at..at + 1, own_property_for(key)?, cause),
    }
}

/// VPython's members of bodies and vectors. A map may have them too, so this is only for a line that has failed on one.
pub fn vpython_member(code: &Code, at: usize) -> Option<Slip> {
    let member = code.at(at);
    let own = match member {
        _ if code.before(at) != "." || code.arguments(at).is_some() => None,
        "pos" | "vel" => own_member_for(member, true),
        "mag" | "mag2" | "hat" => own_member_for(member, false),
        _ => None,
    }?;
    code.replace(at..at + 1, own, format!("unknown property `{member}`"))
}

/// A colour's name without quotes.
pub fn bare_color(code: &Code, at: usize) -> Option<Slip> {
    let name = code.at(at);
    let is_color = csscolorparser::parse(name).is_ok() && !name.chars().all(|letter| letter.is_ascii_hexdigit());
    code.replace(at..at + 1, format!("\"{name}\""), format!("unknown name `{name}`; a colour's name goes in quotes"))
        .filter(|_| is_color && words::find(name).is_none() && !code.has_function(name))
}

/// Returns what to write for a member that a volume, a vector, an array or a text does not have.
pub fn own_member_for(member: &str, of_volume: bool) -> Option<String> {
    match member {
        "x" | "y" | "z" if of_volume => Some(format!("position.{member}")),
        _ if of_volume => own_property_for(member).map(String::from),
        "mag2" => Some("length**2".into()),
        "mag" | "magnitude" => Some("length".into()),
        "hat" | "norm" | "normalized" => Some("unit".into()),
        "length" | "size" => Some("len()".into()),
        _ => None,
    }
}
