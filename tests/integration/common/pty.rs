//! The REPL on a pseudo-terminal.

use super::{PATIENCE, SIMRUN, Scratch};
use rexpect::reader::Options;
use rexpect::session::PtySession;
use std::process::Command;

pub const PROMPT: &str = "simrun> ";
pub const CONTINUATION: &str = "...> ";
pub const UP: &str = "\x1b[A";
pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";
/// The line editor turns bracketed paste on as it starts to read a line and off as it ends, which marks both moments.
pub const STARTS_READING: &str = "\x1b[?2004h";
pub const ENDS_READING: &str = "\x1b[?2004l";

pub struct Repl(pub PtySession);

impl Repl {
    /// The folder also holds the history.
    pub fn spawn(scratch: &Scratch, arguments: &[&str]) -> Self {
        Self::spawn_with(scratch, arguments, &[("SIMRUN_NO_WINDOW", "1")])
    }

    pub fn spawn_with(scratch: &Scratch, arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        let mut command = Command::new(SIMRUN);
        command.args(arguments).current_dir(scratch.root()).env("TERM", "xterm");
        command.env("XDG_STATE_HOME", scratch.root()).env("HOME", scratch.root());
        for name in ["WAYLAND_DISPLAY", "SIMRUN_NO_WINDOW", "KITTY_WINDOW_ID", "TERM_PROGRAM", "NO_COLOR"] {
            command.env_remove(name);
        }
        command.envs(variables.iter().copied());
        let options = Options::new().timeout_ms(Some(PATIENCE.as_millis() as u64));
        Self(rexpect::spawn_with_options(command, options).unwrap())
    }

    pub fn open(scratch: &Scratch) -> Self {
        let mut repl = Self::spawn(scratch, &[]);
        repl.await_prompt(PROMPT);
        repl
    }

    pub fn press(&mut self, keys: &str) {
        assert_eq!(self.0.send(keys).unwrap(), keys.len());
        self.0.flush().unwrap();
    }

    /// Returns what came before the text.
    #[track_caller]
    pub fn await_text(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    #[track_caller]
    pub fn await_prompt(&mut self, prompt: &str) -> String {
        let before = self.await_text(STARTS_READING);
        self.await_text(prompt);
        without_escapes(&before).trim().to_owned()
    }

    /// Types the keys and Enter, and waits until the line is taken.
    #[track_caller]
    pub fn submit(&mut self, keys: &str) {
        self.press(&format!("{keys}\r"));
        self.await_text(ENDS_READING);
    }

    /// Returns the answer, without the echo of what was typed.
    #[track_caller]
    pub fn ask(&mut self, keys: &str) -> String {
        self.submit(keys);
        self.await_prompt(PROMPT)
    }

    #[track_caller]
    pub fn begin(&mut self, line: &str) {
        self.submit(line);
        self.await_prompt(CONTINUATION);
    }

    #[track_caller]
    pub fn leave(mut self) {
        self.press(CTRL_D);
        self.0.exp_eof().unwrap();
        let status = self.0.process().wait().unwrap();
        assert!(matches!(status, rexpect::process::WaitStatus::Exited(_, 0)), "{status:?}");
    }
}

pub fn without_escapes(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next();
    let rest = pieces.filter_map(|piece| piece.split_once(char::is_alphabetic).map(|(_, after)| after));
    first.into_iter().chain(rest).collect::<String>().replace('\r', "")
}

#[track_caller]
pub fn assert_has(answer: &str, text: &str) {
    assert!(answer.contains(text), "no {text:?} in:\n{answer}");
}
