//! Steps a swinging chain of 1,000 links, with built-in hinges and with symbolic pivots: `cargo bench --bench constraints`.

mod common;

const CHAIN: &str = r#"
    import "joints" as joints;
    gravity(9.81); yes dynamic; yes planar; no collision; no sleep;
    let last = WORLD;
    for i in 0..1000 {
        let at = vec(0.6 * i, -0.8 * i, 0);
        let bar = rect(1, 0.2, #{ mass: 1, position: at + vec(0.3, -0.4, 0), angle: atan(-0.8, 0.6) });
        JOIN;
        last = bar;
    }
"#;

fn main() {
    let kinds = [
        ("hinges", r#"anc(bar, last, #{ kind: "hinge", at: at })"#),
        ("symbolic pivots", "joints::pivot(bar, last, at)"),
    ];
    let [built_in, symbolic] = kinds.map(|(name, join)| {
        let mut simrun = common::scene(&CHAIN.replace("JOIN", join));
        common::report(&format!("1,000 {name}"), (0..120).map(|_| common::timed(|| simrun.run(1).unwrap())))
    });
    println!("ratio: {:.2}", symbolic / built_in);
}
