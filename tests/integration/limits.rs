//! The limits of a run, and what a script may write.

use crate::common::Scratch;

#[test]
fn what_is_too_large_is_refused_with_its_limit() {
    let scratch = Scratch::default();
    for (code, message) in [
        ("image(9000, 9000)", "64 megapixels"),
        ("grid(100000, 100000, 1, 1)", "4194304"),
        ("dynamic(10001)", "10000"),
        ("fn down(n) { down(n + 1) } down(0)", "nested"),
        (&format!("{}1{}", "(".repeat(5000), ")".repeat(5000)), "nested too deeply"),
        ("let code = \"eval(code)\"; eval(code)", "nested"),
        ("let a = []; a.pad(1 << 60, 0)", "--max-memory"),
        ("let s = \"\"; s.pad(1 << 60, 'x')", "--max-memory"),
        ("blob(1 << 60)", "--max-memory"),
    ] {
        scratch.eval(code, &[]).ends_with(1, message);
    }
    for code in ["image(8000, 8000)", "grid(2000, 2000, 1, 1)", "blob(400_000_000)"] {
        scratch.eval(code, &["--max-memory", "300M"]).ends_with(1, "this needs");
    }
    scratch.eval("1", &["--max-memory", "lots"]).ends_with(2, "500M");
    scratch.eval("1", &["--max-seconds", "0"]).ends_with(2, "positive");
}

#[test]
fn padding_works_as_in_rhai() {
    let code = r#"let a = [1]; a.pad(3, 0); a.pad(-1, 0); let s = "é"; s.pad(4, "ab"); s.pad(5, '!'); s.pad(9, "");
        let b = blob(1, 258); b.pad(2, 7); sleep(0); sleep(-1.0); print(`${a} ${s} ${b.to_array()}`);"#;
    assert_eq!(Scratch::default().eval(code, &[]).succeeds(), "[1, 0, 0] éaba! [2, 7]\n");
}

#[test]
fn memory_that_grows_ends_the_script_whatever_it_catches() {
    for growth in
        ["a.push([1, 2, 3])", "a += a + [1]", "s += s + \"x\"", "ball(1)", "a.push(picture(99, 99, |x, y| x))"]
    {
        let code = format!("let a = []; let s = \"\"; loop {{ try {{ {growth}; }} catch {{}} }}");
        Scratch::default().eval(&code, &["--max-memory", "200M", "--max-seconds", "100"]).ends_with(1, "--max-memory");
    }
}

#[test]
fn time_runs_out_in_scripts_and_in_native_work() {
    for code in [
        "loop { try { loop {} } catch {} }",
        "sleep(1e9)",
        "dynamic(10000); image(2000, 2000, #{ dynamic: 1, speed: |x, y| sin(x) }); yes dynamic; yes image; run(99999)",
    ] {
        Scratch::default().eval(code, &["--max-seconds", "0.3"]).ends_with(1, "time limit of 0.3 s");
    }
}

/// One call into Rhai, which compares a long text with itself a million times.
const UNSTOPPABLE: &str = "let s = \"\"; s.pad(1 << 24, 'x'); let a = []; a.pad(1 << 20, s); a.sort();";

#[test]
fn work_that_cannot_be_stopped_loses_no_output() {
    let scratch = Scratch::default();
    let code = format!("image(4, 4); fn F3() {{ trace(\"n\", frame); if frame == 3 {{ {UNSTOPPABLE} }} }} run(9);");
    let options = ["--max-seconds", "3", "--threads", "1", "--out", "film.gif", "--csv", "n.csv", "--plot", "n.png"];
    scratch.eval(&code, &options).ends_with(1, "time limit");
    assert_eq!(scratch.names_in("."), ["film.gif", "n.csv", "n.png"]);
    assert_eq!(std::fs::read_to_string(scratch.path("n.csv")).unwrap().lines().count(), 5);
}

#[test]
fn a_crowd_in_one_place_can_be_stopped_and_leaves_a_sound_world() {
    let input = "gravity(9.81); ground(); yes dynamic; let b = ball(0.5, #{ mass: 1, position: [9, 0.5, 0] }); run(1);
        let crowd = []; for i in 0..900 { crowd.push(torus(1, 0.3, #{ mass: 1, position: [0, 5, 0] })); }
        run(99);
        remove(crowd); run(30); print(`height ${fixed(b.position.y, 2)}, ${contacts().len()} contact`);\n";
    let scratch = Scratch::default();
    let outcome = crate::common::Outcome::of(scratch.simrun().args(["-i", "--max-seconds", "3"]).write_stdin(input));
    assert!(outcome.stderr.contains("time limit") && outcome.stdout.contains("height 0.50, 1 contact"), "{outcome:?}");
}

#[test]
fn a_limit_closes_the_outputs_and_the_repl_goes_on() {
    let scratch = Scratch::default();
    let code = "image(4, 4); fn F3() { trace(\"n\", frame); if frame == 3 { loop {} } } run(9);";
    scratch.eval(code, &["--max-seconds", "2", "--out", "film.gif", "--csv", "n.csv"]).ends_with(1, "time limit");
    assert_eq!(scratch.names_in("."), ["film.gif", "n.csv"]);
    assert_eq!(std::fs::read_to_string(scratch.path("n.csv")).unwrap().lines().count(), 5);

    let outcome = crate::common::Outcome::of(
        scratch.simrun().args(["-i", "--max-seconds", "1"]).write_stdin("let a = 7;\nloop {}\na\n"),
    );
    assert!(outcome.stderr.contains("time limit") && outcome.stdout.contains('7'), "{outcome:?}");
}

#[test]
fn deeply_nested_values_do_not_overflow_the_stack() {
    let code = "let a = []; for i in 0..3000 { let outer = []; outer.push(take(a)); a = take(outer); } print(a.len()); `${a}`; a == a";
    assert_eq!(Scratch::default().eval(code, &[]).succeeds(), "1\n");

    let chain = "let f = || 0; for i in 0..CLOSURES { let g = f; f = || g; }";
    let scratch = Scratch::default();
    let input = format!("{}\n:reset\nprint(6 * 7)\n", chain.replace("CLOSURES", "1_000_000"));
    assert!(crate::common::Outcome::of(scratch.simrun().arg("-i").write_stdin(input)).succeeds().contains("42"));
    scratch.eval(&chain.replace("CLOSURES", "1 << 40"), &["--max-memory", "200M"]).ends_with(1, "--max-memory");
}

#[test]
fn a_script_writes_only_pictures_films_meshes_and_tables() {
    let scratch = Scratch::default();
    for name in ["run.sh", ".bashrc", "scene.rhai", "Makefile"] {
        for (code, reason) in [
            ("save(image(2, 2), NAME)", "a picture's name must end in .png"),
            ("save(ball(1), NAME)", "volumes are saved under a name that ends in .obj"),
            ("row(NAME, #{ a: 1 })", "a table's name must end in .csv"),
        ] {
            let outcome = scratch.eval(&code.replace("NAME", &format!("{name:?}")), &[]);
            outcome.ends_with(1, &format!("cannot write {name}: {reason}"));
        }
    }
    assert!(scratch.names_in(".").is_empty());
}

#[cfg(unix)]
#[test]
fn a_path_that_leaves_the_folder_and_comes_back_touches_nothing_outside() {
    let scratch = Scratch::default();
    scratch.write("work/old.png", "");
    std::os::unix::fs::symlink("work/old.png", scratch.path("link.png")).unwrap();
    for path in ["../new/../work/a.png", "../link.png"] {
        let mut command = crate::common::simrun_in(&scratch.path("work"));
        crate::common::Outcome::of(command.args(["-e", &format!("save(image(2, 2), {path:?})")]))
            .ends_with(1, "outside");
    }
    assert_eq!(scratch.names_in("."), ["link.png", "work"]);
    assert!(scratch.path("link.png").is_symlink());
}
