//! `Editor`: the REPL's line editor. It has a thread of its own, so that a window can play while it waits for input.

use super::helper::Helper;
use crate::base::interrupt::Interrupt;
use crate::script::syntax::is_incomplete;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, ExternalPrinter};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};

const HISTORY_LENGTH: usize = 5000;

pub struct EditorInput {
    pub code: String,
    /// Whether the input has ended.
    pub is_last: bool,
}

pub struct Editor {
    /// Each message asks for one input, and carries the script's names for completion.
    pub requests: Sender<Vec<String>>,
    pub entries: Receiver<rustyline::Result<EditorInput>>,
    /// Takes lines that are to appear above the prompt, if that is on a terminal.
    pub above_prompt: Option<Sender<String>>,
}

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("simrun");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

impl Editor {
    /// At the prompt, Ctrl-C arrives as a key and not as a signal, so the editor raises `interrupt` itself.
    pub fn start(interrupt: Interrupt, has_screen: bool) -> anyhow::Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH)?.build();
        let mut editor = rustyline::Editor::<Helper, FileHistory>::with_config(config)?;
        // History is optional, so a file that cannot be read or written is ignored.
        let history =
            std::io::stdin().is_terminal().then(history_file).flatten().inspect(|path| drop(editor.load_history(path)));
        // Printing above the prompt can block on the editor, so it gets its own thread rather than block the script's.
        let above_prompt = has_screen.then(|| editor.create_external_printer().ok()).flatten().map(|mut printer| {
            let (sender, lines) = channel::<String>();
            let print = move || {
                lines.iter().try_for_each(|first| {
                    printer.print([first].into_iter().chain(lines.try_iter()).map(|line| line + "\n").collect())
                })
            };
            std::thread::Builder::new().name("printer".into()).spawn(print).map(|_| sender)
        });
        let ((requests, asked), (answers, entries)) = (channel(), channel());
        std::thread::Builder::new().name("editor".into()).spawn(move || {
            for own in asked {
                editor.set_helper(Some(Helper { user_names: own }));
                let entry = read_entry(&mut editor, &interrupt);
                if let Some(path) = &history {
                    editor.append_history(path).ok();
                }
                answers.send(entry).ok();
            }
        })?;
        Ok(Self { requests, entries, above_prompt: above_prompt.transpose()? })
    }
}

fn read_entry(
    editor: &mut rustyline::Editor<Helper, FileHistory>,
    interrupt: &Interrupt,
) -> rustyline::Result<EditorInput> {
    let mut code = String::new();
    loop {
        let prompt = if code.is_empty() { "simrun> " } else { "   ...> " };
        let is_last = match editor.readline(if std::io::stdin().is_terminal() { prompt } else { "" }) {
            Ok(line) => {
                code += &line;
                false
            }
            Err(ReadlineError::Interrupted) => {
                interrupt.raise();
                code.clear();
                continue;
            }
            Err(ReadlineError::Eof) => true,
            Err(error) => return Err(error),
        };
        if is_last || code.trim_start().starts_with(':') || !is_incomplete(&code) {
            editor.add_history_entry(code.trim_end())?;
            return Ok(EditorInput { code, is_last });
        }
        code.push('\n');
    }
}
