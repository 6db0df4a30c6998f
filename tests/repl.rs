//! The REPL, driven through a real pseudo-terminal.

#![cfg(unix)]

mod common;

use common::{PATIENCE, SIMRUN, Scratch};
use rexpect::reader::Options;
use rexpect::session::PtySession;
use std::process::Command;

const PROMPT: &str = "simrun> ";
const CONTINUATION: &str = "...> ";
const UP: &str = "\x1b[A";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
/// The line editor turns bracketed paste on as it starts to read a line and off as it ends, which marks both moments.
const STARTS_READING: &str = "\x1b[?2004h";
const ENDS_READING: &str = "\x1b[?2004l";

struct Repl(PtySession);

impl Repl {
    /// The folder also holds the history.
    fn spawn(scratch: &Scratch, arguments: &[&str]) -> Self {
        let mut command = Command::new(SIMRUN);
        command.args(arguments).current_dir(scratch.root()).env("TERM", "xterm");
        command.env("XDG_STATE_HOME", scratch.root()).env("HOME", scratch.root());
        let options = Options::new().timeout_ms(Some(PATIENCE.as_millis() as u64));
        Self(rexpect::spawn_with_options(command, options).unwrap())
    }

    fn open(scratch: &Scratch) -> Self {
        let mut repl = Self::spawn(scratch, &[]);
        repl.await_prompt(PROMPT);
        repl
    }

    fn press(&mut self, keys: &str) {
        assert_eq!(self.0.send(keys).unwrap(), keys.len());
        self.0.flush().unwrap();
    }

    /// Returns what came before the text.
    #[track_caller]
    fn await_text(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    #[track_caller]
    fn await_prompt(&mut self, prompt: &str) -> String {
        let before = self.await_text(STARTS_READING);
        self.await_text(prompt);
        without_escapes(&before).trim().to_owned()
    }

    /// Types the keys and Enter, and waits until the line is taken.
    #[track_caller]
    fn submit(&mut self, keys: &str) {
        self.press(&format!("{keys}\r"));
        self.await_text(ENDS_READING);
    }

    /// Returns the answer, without the echo of what was typed.
    #[track_caller]
    fn ask(&mut self, keys: &str) -> String {
        self.submit(keys);
        self.await_prompt(PROMPT)
    }

    #[track_caller]
    fn begin(&mut self, line: &str) {
        self.submit(line);
        self.await_prompt(CONTINUATION);
    }

    #[track_caller]
    fn leave(mut self) {
        self.press(CTRL_D);
        self.0.exp_eof().unwrap();
        let status = self.0.process().wait().unwrap();
        assert!(matches!(status, rexpect::process::WaitStatus::Exited(_, 0)), "{status:?}");
    }
}

fn without_escapes(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next();
    let rest = pieces.filter_map(|piece| piece.split_once(char::is_alphabetic).map(|(_, after)| after));
    first.into_iter().chain(rest).collect::<String>().replace('\r', "")
}

#[track_caller]
fn assert_has(answer: &str, text: &str) {
    assert!(answer.contains(text), "no {text:?} in:\n{answer}");
}

#[test]
fn values_are_shown_unless_a_semicolon_follows() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    assert_eq!(repl.ask("let b = ball(0.5)"), "");
    assert_eq!(repl.ask("speed vol(b) = 1, 2"), "");
    assert_eq!(repl.ask("speed vol(b)"), "vec(1, 2, 0)");
    assert_eq!(repl.ask(r#"[b, "text", 1.5]"#), r#"[vol(1), "text", 1.5]"#);
    assert_eq!(repl.ask("b.mass;"), "");
    repl.leave();
}

#[test]
fn unfinished_input_goes_on_over_several_lines() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    repl.begin("fn twice(x) {");
    repl.begin("2 * x");
    assert_eq!(repl.ask("}"), "");
    repl.begin("twice(20) +");
    assert_eq!(repl.ask("2"), "42");
    repl.leave();
}

#[test]
fn pasted_lines_need_no_semicolons() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    assert_eq!(repl.ask("\x1b[200~let a = 6\nlet b = 7\na * b\x1b[201~"), "42");
    repl.leave();
}

#[test]
fn functions_share_variables_across_lines_and_can_be_redefined() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    for line in ["fn F1() { total += 1 }", "let total = 0", "run(2)", "fn F1() { total += 10 }", "run(2)"] {
        assert_eq!(repl.ask(line), "");
    }
    assert_eq!(repl.ask("total"), "22");
    repl.leave();
}

#[test]
fn an_error_loses_no_variable_and_no_object() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    assert_has(&repl.ask("let b = ball(1, #{ mass: 2 }); b.mas = 3"), "did you mean `mass`");
    assert_has(&repl.ask("let = 1"), "error: ");
    repl.ask("yes dynamic; fn F2() { if frame == 2 { throw 1 } }");
    assert_has(&repl.ask("run(5)"), "frame 2");
    assert_eq!(repl.ask("[b.mass, frame]"), "[2.0, 2]");
    repl.leave();
}

#[test]
fn ctrl_c_stops_running_code_and_loses_nothing() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    repl.ask("yes dynamic");
    for (name, endless) in [("a", "loop {}"), ("b", "run(1000000000000)")] {
        repl.submit(&format!(r#"let {name} = ball(1, #{{ mass: 2 }}); print("running"); {endless}"#));
        repl.await_text("running");
        repl.press(CTRL_C);
        assert_has(&repl.await_prompt(PROMPT), "interrupted");
    }
    assert_eq!(repl.ask("run(1); a.mass + b.mass"), "4.0");
    repl.leave();
}

#[test]
fn ctrl_c_drops_unfinished_input() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    repl.begin("if true {");
    repl.press(&format!("half a line{CTRL_C}"));
    repl.await_prompt(PROMPT);
    assert_eq!(repl.ask("1 + 1"), "2");
    repl.leave();
}

#[test]
fn tab_completes_words_properties_and_variables() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    repl.ask("let zeppelin = ball(1)");
    assert_eq!(repl.ask("zepp\t"), "vol(1)");
    assert_eq!(repl.ask("zeppelin.posit\t"), "vec(0, 0, 0)");
    assert_eq!(repl.ask("gravi\t"), "vec(0, 0, 0)");
    assert_eq!(repl.ask("posit\t vol(1)"), "vec(0, 0, 0)");
    repl.leave();
}

#[test]
fn history_recalls_whole_inputs_also_after_a_restart() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    repl.begin("6 *");
    assert_eq!(repl.ask("7"), "42");
    assert_eq!(repl.ask(UP), "42");
    repl.leave();

    let mut repl = Repl::open(&scratch);
    assert_eq!(repl.ask(UP), "42");
    repl.leave();
}

#[test]
fn help_lists_the_words_and_explains_one() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    assert_has(&repl.ask("help"), "brush");
    let answer = repl.ask("help limit speed");
    assert_has(&answer, "limit speed vol(id)");
    assert_has(&answer, "Example");
    repl.leave();
}

#[test]
fn interactive_opens_the_repl_in_the_world_of_the_scene() {
    let scratch = Scratch::default();
    scratch.write("scene.rhai", "let b = ball(1, #{ mass: 3 });");
    let mut repl = Repl::spawn(&scratch, &["scene.rhai", "-i"]);
    repl.await_prompt(PROMPT);
    assert_eq!(repl.ask("b.mass"), "3.0");
    repl.leave();
}

#[test]
fn a_long_run_shows_its_progress_on_a_terminal() {
    let scratch = Scratch::default();
    let mut repl = Repl::spawn(&scratch, &["-e", "ball(1, #{ mass: 1 }); yes dynamic; run(1000000000000)"]);
    repl.await_text(" left");
    repl.press(CTRL_C);
    repl.await_text("interrupted");
}
