//! The REPL: reads input, runs it, shows its value, and outlives every error.

use super::report;
use super::terminal::tell;
use crate::script::{Failure, Origin, Runtime, Source, help, is_incomplete};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use std::io::IsTerminal;
use std::path::PathBuf;

const HISTORY_LENGTH: usize = 5000;

#[derive(Default)]
struct Completions {
    /// The script's own variables and functions.
    own: Vec<String>,
}

impl Completer for Completions {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let before = line[..cursor].trim_end_matches(|ch: char| ch.is_alphanumeric() || ch == '_' || ch == ':');
        let typed = &line[before.len()..cursor];
        let after_dot = before.ends_with('.') && !before.ends_with("..");
        let mut names = help::completions(after_dot);
        names.extend(self.own.iter().filter(|_| !after_dot).cloned());
        names.retain(|name| name.starts_with(typed));
        names.sort();
        names.dedup();
        Ok((before.len(), names))
    }
}

impl rustyline::hint::Hinter for Completions {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completions {}
impl rustyline::validate::Validator for Completions {}
impl rustyline::Helper for Completions {}

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("simrun");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

pub fn run(runtime: &mut Runtime) -> anyhow::Result<()> {
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH)?.build();
    let mut editor = Editor::<Completions, FileHistory>::with_config(config)?;
    let is_terminal = std::io::stdin().is_terminal();
    // History is a comfort: a file that cannot be read or written must not keep anyone from working.
    let history = is_terminal.then(history_file).flatten().inspect(|path| drop(editor.load_history(path)));
    if is_terminal {
        tell(format_args!("simrun {}. Type help for the words, and Ctrl-D to leave.", env!("CARGO_PKG_VERSION")));
    }
    let mut input = String::new();
    loop {
        editor.set_helper(Some(Completions { own: runtime.own_names() }));
        let prompt = if input.is_empty() { "simrun> " } else { "   ...> " };
        let is_last = match editor.readline(if is_terminal { prompt } else { "" }) {
            Ok(line) => {
                input += &line;
                false
            }
            Err(ReadlineError::Interrupted) => {
                input.clear();
                continue;
            }
            Err(ReadlineError::Eof) => true,
            Err(error) => return Err(error.into()),
        };
        if !is_last && is_incomplete(&input) {
            input.push('\n');
            continue;
        }
        let code = std::mem::take(&mut input);
        editor.add_history_entry(code.trim_end())?;
        if let Some(path) = &history {
            editor.append_history(path).ok();
        }
        let is_farewell =
            ["exit", "quit"].contains(&code.trim()) && !runtime.own_names().iter().any(|name| name == code.trim());
        if is_farewell || !answer(runtime, &code) || is_last {
            return Ok(());
        }
    }
}

/// Pasted lines need no semicolons either: if they do not parse as a whole, each statement runs by itself.
fn pieces(runtime: &mut Runtime, code: &str) -> Vec<String> {
    let mut parses = |code: &str| runtime.check(Source::new(Origin::Typed("<repl>"), code)).is_ok();
    if !code.trim().contains('\n') || parses(code) {
        return vec![code.into()];
    }
    let mut pieces: Vec<String> = Vec::new();
    for line in code.split_inclusive('\n') {
        match pieces.last_mut() {
            Some(piece)
                if is_incomplete(piece)
                    || [".", "else", "catch"].iter().any(|start| line.trim_start().starts_with(start)) =>
            {
                *piece += line
            }
            _ => pieces.push(line.into()),
        }
    }
    pieces
}

/// Returns whether the REPL goes on.
fn answer(runtime: &mut Runtime, code: &str) -> bool {
    runtime.session.interrupt.clear();
    for piece in pieces(runtime, code) {
        let outcome = runtime.eval(Source::new(Origin::Typed("<repl>"), &piece));
        runtime.session.interrupt.clear();
        report(&outcome);
        match outcome {
            Ok(Some(value)) if !piece.trim_end().ends_with(';') => runtime.session.print(&value),
            Ok(_) => {}
            Err(failure) => return !matches!(failure, Failure::Finished),
        }
    }
    true
}
