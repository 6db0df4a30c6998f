//! Draws 500 shadowed balls and cubes at 1280x720, as they fall and pile up: `cargo bench --bench render`.

mod common;

const PILE: &str = r#"
    ground(); gravity(9.81); yes dynamic;
    for i in 0..500 {
        let options = #{ mass: 1, rota: [random(), random(), random()] };
        options.position = [i % 10 - 4.5 + 0.2 * random(), 1 + div(i, 100), div(i, 10) % 10 - 4.5 + 0.2 * random()];
        if random() < 0.5 { ball(0.36, options) } else { cube(0.56, options) };
    }
"#;

fn main() {
    for (name, view) in
        [("framed by itself", ""), ("filling the frame", "view(#{ eye: [2, 6, 8], aim: [0, 0.5, 0] });")]
    {
        let mut simrun = common::scene(&format!("{PILE}{view}"));
        let times = (0..120).map(|_| {
            simrun.run(1).unwrap();
            common::timed(|| simrun.frame())
        });
        common::report(&format!("500 volumes, {name}"), times);
    }
}
