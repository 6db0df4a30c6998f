//! The REPL. `run` reads each input, runs it and shows its value, and carries on after any error.

mod editor;
mod helper;
mod transcript;

pub use transcript::Transcript;

use super::launch::Launcher;
use super::report::{failure_message, report, to_failure};
use super::signals;
use super::terminal::print_to_stderr;
use crate::base::suggest::did_you_mean;
use crate::script::live::POLL_INTERVAL;
use crate::script::syntax::{before_statement_at, is_incomplete};
use crate::script::{Failure, Origin, Runtime, Source};
use anyhow::{Context, anyhow};
use editor::{Editor, EditorInput};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

const COMMAND_HELP: &str = "\
:load FILE    runs a script here
:save FILE    writes the input that succeeded, as a script; :save! replaces a file that is there
:reset        forgets all variables, functions and objects
:quit         leaves, as Ctrl-D does";

struct Repl<'a> {
    launcher: &'a Launcher<'a>,
    runtime: &'a mut Runtime,
    transcript: Transcript,
    /// The files that `:save` has written, and so may write again.
    saved: Vec<PathBuf>,
}

pub fn run(launcher: &Launcher, runtime: &mut Runtime, transcript: Transcript) -> anyhow::Result<()> {
    launcher.watchdog.set_timer(false);
    let editor = Editor::start(launcher.interrupt.clone(), launcher.live.is_some())?;
    if std::io::stdin().is_terminal() {
        print_to_stderr(format_args!(
            "simrun {}. Type help for the words, :help for commands, and Ctrl-D to leave.",
            env!("CARGO_PKG_VERSION")
        ));
    }
    if launcher.arguments.window {
        report(&runtime.interact());
    }
    let mut repl = Repl { launcher, runtime, transcript, saved: Vec::new() };
    while !signals::is_terminated() {
        let EditorInput { code, is_last } = repl.next_entry(&editor)?;
        let is_exit = ["exit", "quit"].contains(&code.trim())
            && !repl.runtime.user_names().iter().any(|name| name == code.trim());
        if is_exit || !repl.execute(&code) || is_last {
            break;
        }
    }
    Ok(())
}

impl Repl<'_> {
    /// Waits for the next input. Meanwhile the scene keeps playing in the window, if one is open.
    fn next_entry(&mut self, editor: &Editor) -> anyhow::Result<EditorInput> {
        let Launcher { live, terminal, interrupt, .. } = self.launcher;
        editor.requests.send(self.runtime.user_names())?;
        live.iter().for_each(|live| live.refresh());
        terminal.above_prompt.replace(editor.above_prompt.clone());
        let mut entry = None;
        while let Some(live) = live.as_ref().filter(|live| live.is_open() && entry.is_none()) {
            if interrupt.check().is_err() {
                interrupt.acknowledge().into_iter().for_each(|limit| terminal.print_error(&format!("error: {limit}")));
                live.set_paused(true);
                interrupt.clear();
            }
            failure_message(&self.runtime.step(POLL_INTERVAL)).into_iter().for_each(|line| terminal.print_error(&line));
            entry = editor.entries.try_recv().ok();
        }
        terminal.above_prompt.take();
        Ok(entry.map_or_else(|| editor.entries.recv(), Ok)??)
    }

    /// Runs one input, and returns whether the REPL should continue.
    fn execute(&mut self, code: &str) -> bool {
        self.launcher.interrupt.clear();
        self.launcher.watchdog.set_timer(true);
        let outcome = match code.trim().strip_prefix(':') {
            Some(command) => self.command(command),
            None => split_statements(self.runtime, code)
                .iter()
                .try_for_each(|piece| self.evaluate(Source::new(Origin::Typed("<repl>"), piece))),
        };
        self.launcher.watchdog.set_timer(false);
        self.launcher.interrupt.clear();
        report(&outcome);
        !matches!(outcome, Err(Failure::Finished))
    }

    fn evaluate(&mut self, source: Source) -> Result<(), Failure> {
        let (code, is_typed) = (source.text.clone(), source.folder().is_none());
        let outcome = if is_typed { self.runtime.eval_or_undo(source) } else { self.runtime.eval(source) };
        // What ran before an error and was not undone stays in effect, and later input may need it.
        self.transcript
            .add(before_statement_at(&code, self.runtime.failed_at.filter(|_| outcome.is_err()).unwrap_or(0)));
        if let Some(value) = outcome?.filter(|_| is_typed && !code.trim_end().ends_with(';')) {
            self.runtime.session.print(&value);
        }
        let first_word = code.trim().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
        if first_word != Some("help") || code.contains(';') {
            self.transcript.add(&code);
        }
        Ok(())
    }

    fn command(&mut self, line: &str) -> Result<(), Failure> {
        let (name, file) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let file = Path::new(file.trim().trim_matches(['"', '\'']));
        match name {
            "load" | "save" | "save!" if file.as_os_str().is_empty() => {
                Err(to_failure(anyhow!("`:{name}` needs the name of a file")))
            }
            "load" => self.evaluate(
                Source::read(&*self.launcher.host.files, file)
                    .with_context(|| format!("cannot read {}", file.display()))
                    .map_err(to_failure)?,
            ),
            "save" | "save!" => self.save(file, name == "save!").map_err(to_failure),
            "reset" => self.reset(),
            "help" => {
                self.runtime.session.print(COMMAND_HELP);
                Ok(())
            }
            "quit" | "q" => Err(Failure::Finished),
            _ => Err(to_failure(anyhow!(
                "there is no command `:{name}`; `:help` lists them{}",
                did_you_mean(&format!(":{name}"), helper::COMMANDS)
            ))),
        }
    }

    fn save(&mut self, file: &Path, may_replace: bool) -> anyhow::Result<()> {
        if file.exists() && !may_replace && !self.saved.iter().any(|saved| saved == file) {
            anyhow::bail!("{0} exists already; `:save! {0}` replaces it", file.display());
        }
        self.launcher
            .host
            .files
            .write(file, self.transcript.script().as_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
        self.saved.push(file.into());
        Ok(())
    }

    /// Starts again with an empty runtime. The outputs that the command line named stay open.
    fn reset(&mut self) -> Result<(), Failure> {
        let old = std::mem::replace(self.runtime, self.launcher.runtime());
        self.runtime.session.take_outputs_of(&old.session);
        self.transcript = Transcript::default();
        old.session.outputs.finish().map_err(|error| to_failure(error.into()))
    }
}

/// Splits pasted lines into statements if they do not parse as a whole, so that they need no more semicolons than typed
/// lines do.
fn split_statements(runtime: &mut Runtime, code: &str) -> Vec<String> {
    if !code.trim().contains('\n') || runtime.parses(Source::new(Origin::Typed("<repl>"), code)) {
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
