//! Tables that are read, fits among the outputs of a run, and graphs.

mod graphs;
mod tables;

use crate::common::{Scratch, in_repository};
use std::fs;

#[test]
fn a_simulation_is_fitted_to_a_table_with_decimal_commas() {
    let scratch = Scratch::default();
    let row = |step: i32| {
        let time = f64::from(step) / 10.0;
        format!("{time:.1};{:.4}\r\n", 10.0 * (1.0 - (-0.8 * time).exp())).replace('.', ",")
    };
    scratch.write("glide.csv", format!("\u{feff}time (s);distance (m)\r\n{}", (1..=20).map(row).collect::<String>()));
    scratch.write("glide.rhai", include_str!("glide.rhai"));
    scratch.run(&["glide.rhai"]).succeeds();
}

#[test]
fn the_frames_of_a_fit_reach_no_output_and_do_not_count() {
    let scratch = Scratch::default();
    let scene = r#"
        let b = ball(1, #{ mass: 1 }); yes dynamic;
        fn F3() { trace("x", b.position.x); if simulating { plot([0], [0], #{ name: "hidden" }); } }
        let best = fit(|p| { b.speed = [p.v, 0, 0]; run(60); [b.position.x - 6] }, #{ v: 1 });
        b.speed = [best.values.v, 0, 0];
        run(9);"#;
    let options = ["--frames", "2", "--out", "frames", "--size", "320x240", "--csv", "x.csv", "--plot", "x.svg"];
    scratch.eval(scene, &options).succeeds();
    assert_eq!(scratch.names_in("frames").len(), 2);
    scratch.eval(r#"let t = table("x.csv"); assert_near(t.x + t.frame, [0.1, 0.2, 0, 1], 1e-9);"#, &[]).succeeds();
    assert!(!fs::read_to_string(scratch.path("x.svg")).unwrap().contains("hidden"));
}

#[test]
fn the_example_recovers_the_terminal_speed_of_its_data() {
    let script = in_repository("scripts/drag_fit.rhai");
    let printed = Scratch::default().run(&[script.to_str().unwrap(), "--frames", "1"]).succeeds();
    let speed: f64 = printed.split_once("terminal speed ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    assert!((speed - 8.5).abs() < 0.1, "{printed}");
}

#[test]
fn a_decay_is_found_from_a_time_constant_that_is_far_too_long() {
    let fit = |readings: &str, start: &str| {
        let closure = format!("|p| {readings}.map(|y, t| p.a * exp(-t / p.tau) - y)");
        Scratch::default().eval(&format!("print(fixed(fit({closure}, #{{ {start} }}).values.tau, 1));"), &[])
    };
    for start in ["a: 1, tau: 20", "a: 5, tau: 50", "a: 5, tau: 100"] {
        assert_eq!(fit("[5.02, 3.01, 1.86, 1.1, 0.69, 0.4]", start).succeeds(), "2.0\n", "{start}");
    }
    fit("[1, 2, 3, 4, 5, 6]", "a: 1, tau: 2").ends_with(1, "`tau` ran away");
}
