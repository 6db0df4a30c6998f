//! The REPL, driven through a real pseudo-terminal.

use crate::common::Scratch;
use crate::common::pty::*;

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
    assert_has(&repl.ask("let = 1"), "expected name of a variable");
    repl.ask("yes dynamic; fn F2() { if frame == 2 { throw 1 } }");
    assert_has(&repl.ask("run(5)"), "frame 2");
    assert_eq!(repl.ask("[b.mass, frame]"), "[2.0, 2]");
    repl.leave();
}

#[test]
fn an_input_that_fails_for_an_unknown_name_leaves_nothing() {
    let scratch = Scratch::default();
    scratch.write("floor.rhai", "ground();");
    let mut repl = Repl::open(&scratch);
    repl.ask("let all = []; let count = 0; fn make() { count += 1; all.push(ball(1)); nothing(); }");
    let inputs = [
        ("b = ball(0.1)", "write `let b = ball(0.1)`"),
        ("let c = cube(random(1, 2)); gravity(9.81); all.push(c); prnt(c)", "were undone too"),
        ("spring(ball(1), missing)", "unknown name `missing`"),
        ("import \"floor\" as floor; rigs::car()", "no module is imported as `rigs`"),
        ("make()", "unknown function `nothing`"),
    ];
    for (input, message) in inputs {
        assert_has(&repl.ask(input), message);
        assert_eq!(repl.ask("[volumes(), all, count, gravity.y, is_def_var(\"c\")]"), "[[], [], 0, 0.0, false]");
    }
    repl.ask("import \"floor\" as floor");
    let answer = repl.ask("print([ball(1), random()])");
    assert!(answer.starts_with("[vol(2), "), "{answer}");
    repl.ask(":save sitting.rhai");
    assert_eq!(scratch.run(&["sitting.rhai"]).succeeds().trim(), answer);
    repl.leave();
}

#[test]
fn an_input_that_has_run_frames_is_not_undone() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    assert_has(&repl.ask("let b = ball(1, #{ mass: 1 }); yes dynamic; run(3); prnt(b)"), "did you mean `print`");
    assert_eq!(repl.ask("[b, frame]"), "[vol(1), 3]");
    repl.leave();
}

#[test]
fn pasted_lines_warn_once() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    let answer = repl.ask("\x1b[200~let c = 3*10^8;\nc\x1b[201~");
    assert_eq!(answer.matches("warning: ").count(), 1, "{answer}");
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
    assert_has(&repl.ask("help else"), "else if");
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

#[test]
fn whole_phrases_are_completed() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    repl.ask("let b = ball(1, #{ limit_force: 7 });");
    assert_eq!(repl.ask("limit f\to\tb)"), "7.0");
    assert_eq!(repl.ask("yes dy\t"), "");
}

#[test]
fn input_is_highlighted_and_a_call_hints_at_its_parameters() {
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    repl.press("let b = cone(");
    repl.await_text("\x1b[35mlet\x1b[0m b = \x1b[36mcone\x1b[0m(\x1b[2mradius, height, options)");
}

#[test]
fn a_saved_sitting_runs_as_it_was_typed() {
    let scratch = Scratch::default();
    scratch.write("start.rhai", "let log = []");
    let mut repl = Repl::open(&scratch);
    let lines = [
        ":load start.rhai",
        "fn step(n) { n + 1 }",
        "run(1)  // before there is a callback",
        "let two = 2; no_such_thing()",
        "fn F2() { log.push(step(frame)); }",
        "run(two)",
        "fn step(n) { -n }",
        "fn F2() { log.push(10 * step(frame)); }",
        "help run",
        "let point = #{ x: 1 }",
        "run(1)",
    ];
    lines.iter().for_each(|line| drop(repl.ask(line)));
    assert_eq!(repl.ask("print(log)"), "[2, 3, -30]");
    assert!(repl.ask(":save start.rhai").contains("exists already"));
    assert_eq!(repl.ask(":save sitting.rhai"), "");
    assert_eq!(scratch.run(&["sitting.rhai"]).succeeds(), "[2, 3, -30]\n");

    repl.ask(":reset");
    assert_has(&repl.ask("log"), "unknown name `log`");
    assert_eq!(repl.ask("frame"), "0");
}

#[test]
fn show_draws_in_half_blocks_or_with_kitty_graphics() {
    let scratch = Scratch::default();
    let code = ["-e", "image(8, 8, \"#ff8000\"); show();"];
    Repl::spawn(&scratch, &code).await_text("\x1b[38;2;255;128;0;48;2;255;128;0m");
    let mut kitty = Repl::spawn_with(&scratch, &code, &[("TERM", "xterm-kitty")]);
    kitty.await_text("\x1b_Ga=T,f=100");
    // The first bytes of a PNG file.
    kitty.await_text("m=0;iVBORw0KGgo");
}
