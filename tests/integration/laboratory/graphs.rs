//! Graphs, read back from the SVG that `--plot` writes.

use crate::common::Scratch;

fn svg_of(scratch: &Scratch, scene: &str) -> String {
    scratch.eval(scene, &["--plot", "graph.svg", "--size", "800x600"]).succeeds();
    std::fs::read_to_string(scratch.path("graph.svg")).unwrap()
}

fn values_of(svg: &str, element: &str, attribute: &str) -> Vec<f64> {
    let value = |line: &str| line.split_once(&format!(" {attribute}=\""))?.1.split('"').next()?.parse().ok();
    svg.lines().filter(|line| line.contains(element)).filter_map(value).collect()
}

#[test]
fn a_trace_against_another_draws_a_phase_portrait() {
    let scene = r#"
        fn F3() { trace("v", cos(TAU * time), #{ against: "x", style: "dots" }); trace("x", sin(TAU * time)); }
        run(60);"#;
    let svg = svg_of(&Scratch::default(), scene);
    let [xs, ys] = ["cx", "cy"].map(|name| {
        let values = values_of(&svg, "<circle", name);
        let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap());
        values.iter().map(|value| (2.0 * value - low - high) / (high - low)).collect::<Vec<_>>()
    });
    assert_eq!(xs.len(), 60);
    assert!(xs.iter().zip(&ys).all(|(x, y)| (x.hypot(*y) - 1.0).abs() < 1e-3), "{xs:?} {ys:?}");
    assert!(svg.contains(">v</text>") && svg.contains(">x</text>") && svg.contains(">time (s)</text>"));
}

#[test]
fn a_curve_replaces_that_of_its_name_and_logarithmic_axes_straighten_a_power_law() {
    let scene = r#"
        plot([1, 2, 3, 4, 5], [5, 4, 3, 2, 1], #{ name: "law", style: "dots" });
        plot([1, 10, 100, 0, 5], [1, 1e3, 1e6, 1, ()], #{ name: "law", style: "dots", log: "xy" });"#;
    let svg = svg_of(&Scratch::default(), scene);
    for name in ["cx", "cy"] {
        let [a, b, c] = values_of(&svg, "<circle", name)[..] else { panic!("{svg}") };
        assert!((a - 2.0 * b + c).abs() < 0.05 && (a - c).abs() > 300.0, "{a} {b} {c}");
    }
}

#[test]
fn a_line_joins_the_dots_and_a_script_saves_the_graph_as_the_option_does() {
    let (scratch, scene) = (
        Scratch::default(),
        r#"plot([1, 2, 3], [1, 4, 9], #{ style: "dots" }); plot([1, 3], [0, 8]); save_plot("own.svg");"#,
    );
    let svg = svg_of(&scratch, scene);
    assert_eq!(values_of(&svg, "<circle", "cx").len(), 3);
    assert_eq!(std::fs::read_to_string(scratch.path("own.svg")).unwrap(), svg);
    scratch.eval(r#"save_plot("empty.png");"#, &[]).ends_with(1, "there is no graph");
    scratch.eval(r#"plot([1], [1]); save_plot("graph.csv");"#, &[]).ends_with(1, "must end in .png, .svg");
}

#[test]
fn bars_are_as_high_as_their_counts() {
    let svg = svg_of(&Scratch::default(), "histogram([0, 1, 1, 1, 3, 3], #{ bins: 4, range: [0, 4] });");
    let [_paper, one, three, two] = values_of(&svg, "<rect", "height")[..] else { panic!("{svg}") };
    assert!((three - 3.0 * one).abs() < 0.05 && (two - 2.0 * one).abs() < 0.05 && svg.contains(">count</text>"));
}

#[test]
fn labels_stay_text_and_the_svg_looks_like_the_png() {
    let scratch = Scratch::default();
    let scene =
        r#"plot([0, 1, 2], [0, 1, 4], #{ name: "<b>R&D</b>\x01", x_label: "θ (°)", y_label: "a \"b\"", errors: 1 });"#;
    let svg = svg_of(&scratch, scene);
    assert!(svg.contains(">&lt;b&gt;R&amp;D&lt;/b&gt; </text>") && svg.contains(">θ (°)</text>"), "{svg}");
    scratch.eval(scene, &["--plot", "graph.png", "--size", "800x600"]).succeeds();
    let compare = r#"
        let gap = blur(picture("graph.svg", 800), 2) - blur(picture("graph.png"), 2);
        assert(gap.max.g < 0.15 && gap.min.g > -0.15, `${gap.min} ${gap.max}`);"#;
    scratch.eval(compare, &[]).succeeds();
}

#[test]
fn extreme_values_and_sizes_still_give_a_graph() {
    let scratch = Scratch::default();
    let scene = r#"
        plot([], [], #{ panel: 1 }); plot([1], [1e-320], #{ panel: 2, log: "xy" }); histogram([], #{ panel: 3, log: true });
        plot([-1e308, 1e299, INF], [1e299, -1e299, 0], #{ panel: 4, errors: 1e308 }); plot([5, 5], [-1, 0], #{ log: true });"#;
    let svg = svg_of(&scratch, scene);
    assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    for size in ["1x1", "40x900", "900x30"] {
        scratch.eval(scene, &["--plot", "graph.png", "--size", size]).succeeds();
    }
}

#[test]
fn a_trace_against_nothing_gets_a_warning() {
    let outcome = Scratch::default().eval(r#"trace("v", 1, #{ against: "y" });"#, &["--plot", "graph.png"]);
    outcome.ends_with(0, r#""v" is plotted against "y", but no number was traced"#);
}
