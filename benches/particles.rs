//! Steps 100,000 particles that fall on scenery, bounce and come to rest: `cargo bench --bench particles`.

mod common;

const RAIN: &str = r#"
    gravity(9.81); yes dynamic;
    ground(); ball(1, #{ position: [-1.5, 0.6, 0] }); box(2, 0.3, 2, #{ position: [1.5, 0.8, 0], angle: 0.4 });
    cylinder(0.5, 1, #{ position: [0, 0.5, 2] });
    let points = [];
    for i in 0..100000 { points.push([random(-3, 3), random(2, 8), random(-3, 3)]); }
    particles(points, #{ mass: 10, bounce: 0.3 });
"#;

fn main() {
    let mut simrun = common::scene(RAIN);
    common::report("100,000 particles", (0..180).map(|_| common::timed(|| simrun.run(1).unwrap())));
}
