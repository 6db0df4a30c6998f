//! `Helper` gives the line editor its completion, hints and highlighting.

use crate::script::help::{self, is_in_name};
use crate::script::syntax::{TokenClass, classify};
use rustyline::Context;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter, HistoryHinter};
use std::borrow::Cow;

pub const COMMANDS: [&str; 5] = [":load", ":save", ":reset", ":help", ":quit"];

pub struct Helper {
    /// The script's own variables and functions.
    pub user_names: Vec<String>,
}

impl Helper {
    /// Returns where the last word of `line` starts, and its possible completions.
    fn candidates(&self, line: &str) -> (usize, Vec<String>) {
        let commands = COMMANDS.iter().filter(|command| line.starts_with(':') && command.starts_with(line));
        let (start, mut names) = help::complete(line, &self.user_names);
        names.extend(commands.map(|command| command.to_string()));
        (start, names)
    }
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, context: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        if line.starts_with(":load ") || line.starts_with(":save ") || line[..cursor].matches('"').count() % 2 == 1 {
            return FilenameCompleter::new().complete(line, cursor, context);
        }
        let (start, mut names) = self.candidates(&line[..cursor]);
        names.sort();
        names.dedup();
        Ok((start, names.into_iter().map(|name| Pair { display: name.clone(), replacement: name }).collect()))
    }
}

pub enum Suggestion {
    /// The rest of the line, which the right arrow key accepts.
    Rest(String),
    /// The parameters of the function that is being called, which are only shown.
    Parameters(&'static str),
}

impl Hint for Suggestion {
    fn display(&self) -> &str {
        match self {
            Self::Rest(text) => text,
            Self::Parameters(text) => text,
        }
    }

    fn completion(&self) -> Option<&str> {
        if let Self::Rest(text) = self { Some(text) } else { None }
    }
}

impl Hinter for Helper {
    type Hint = Suggestion;

    fn hint(&self, line: &str, cursor: usize, context: &Context) -> Option<Suggestion> {
        // Without colour, a hint could not be told from what was typed.
        if cursor < line.len() || line.len() < 2 || !has_color() {
            return None;
        }
        let called = line.strip_suffix('(').map(|before| before.split_at(before.trim_end_matches(is_in_name).len()));
        let is_phrase = |before: &str| before.ends_with(' ') && before.trim_end().ends_with(is_in_name);
        if let Some(parameters) =
            called.filter(|(before, _)| !is_phrase(before)).and_then(|(_, name)| help::parameters(name))
        {
            return Some(Suggestion::Parameters(parameters));
        }
        let only_candidate = || {
            let (start, mut names) = self.candidates(line);
            names.dedup();
            if let [only] = &names[..] { Some(only[line.len() - start..].to_string()) } else { None }
        };
        HistoryHinter::new()
            .hint(line, cursor, context)
            .filter(|rest| !rest.contains('\n'))
            .or_else(only_candidate)
            .map(Suggestion::Rest)
    }
}

fn has_color() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let mut colored = line.to_string();
        for (span, class) in classify(line).into_iter().rev().filter(|_| has_color()) {
            let code = match class {
                TokenClass::Keyword => 35,
                TokenClass::Word => 36,
                TokenClass::Number => 33,
                TokenClass::Text => 32,
                TokenClass::Comment => 2,
            };
            colored.replace_range(span.clone(), &format!("\x1b[{code}m{}\x1b[0m", &line[span]));
        }
        colored.into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("\x1b[2m{hint}\x1b[0m").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor && has_color()
    }
}

impl rustyline::validate::Validator for Helper {}
impl rustyline::Helper for Helper {}
